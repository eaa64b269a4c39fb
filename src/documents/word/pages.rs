//! Which of a document's headers and footers are drawn. Word keeps those that are switched off, too.

use std::collections::BTreeMap;

use crate::documents::ReadError;
use crate::documents::xml::{Element, Xml};

/// A `sectPr`.
#[derive(Default)]
pub struct PageSetup {
    /// Relationships, by whether they are footers and by the pages that they are for.
    parts: BTreeMap<(bool, Pages), String>,
    has_title_page: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pages {
    First,
    Usual,
    Even,
}

impl PageSetup {
    pub fn read(xml: &mut Xml, parent: &Element) -> Result<Self, ReadError> {
        let mut setup = Self::default();
        while let Some(property) = xml.child(parent)? {
            match (property.name(), property.relationship()) {
                ("titlePg", _) => setup.has_title_page = property.is_on(),
                (name @ ("headerReference" | "footerReference"), Some(id)) => {
                    let pages = match property.get("type").as_deref() {
                        Some("first") => Pages::First,
                        Some("even") => Pages::Even,
                        _ => Pages::Usual,
                    };
                    setup.parts.insert((name == "footerReference", pages), id.into_owned());
                }
                _ => {}
            }
        }
        Ok(setup)
    }
}

/// The relationships of those that are drawn, with repeats. A section has those of the last where it names none.
pub fn drawn(sections: &[PageSetup], has_even_pages: bool) -> Vec<&str> {
    let (mut current, mut ids) = (BTreeMap::new(), Vec::new());
    for section in sections {
        current.extend(&section.parts);
        let shown = current.iter().filter(|((_, pages), _)| match pages {
            Pages::First => section.has_title_page,
            Pages::Usual => true,
            Pages::Even => has_even_pages,
        });
        ids.extend(shown.map(|(_, id)| id.as_str()));
    }
    ids
}

/// Whether the document's settings give even pages their own.
pub fn has_even_pages(xml: &mut Xml, settings: &Element) -> Result<bool, ReadError> {
    while let Some(setting) = xml.child(settings)? {
        if setting.name() == "evenAndOddHeaders" {
            return Ok(setting.is_on());
        }
    }
    Ok(false)
}
