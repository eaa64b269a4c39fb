//! Reads a Word document as it would print with its tracked changes accepted.

mod body;
mod equation;
mod fields;
mod numbering;
mod numerals;
mod styles;
mod table;

use foldhash::HashMap;

use super::package::{Package, Relationship, part_of_kind};
use super::views::text_of;
use super::xml::{Element, Xml};
use super::{Block, Document, ReadError, ReadOptions, slides};
use body::{Body, Context};
use numbering::Numbering;
use styles::Styles;

pub(super) use equation::linear;
pub(super) use numerals::numeral;

const PROMPTS_SHOWN: &str = "some of the form's controls are not filled in, and show their prompts";

pub fn read(
    package: &mut Package,
    links: &[Relationship],
    xml: &mut Xml,
    root: &Element,
    options: ReadOptions,
) -> Result<Document, ReadError> {
    let styles = linked(package, links, "styles", Styles::read)?;
    let numbering = linked(package, links, "numbering", Numbering::read)?;
    let mut body = Body::new(&styles, numbering, options);
    for link in links.iter().filter(|link| link.kind == "diagramData") {
        body.diagrams.insert(link.id.clone(), slides::diagram(package, &link.part, &mut body.budget)?);
    }
    let mut blocks = body.story(xml, root, Context::default())?;

    // Only the notes that the text still refers to are read.
    let numbers: HashMap<_, usize> = std::mem::take(&mut body.notes).into_iter().zip(1..).collect();
    let mut notes = Vec::new();
    for kind in
        ["footnotes", "endnotes"].into_iter().filter(|kind| numbers.keys().any(|(used, _)| used == kind))
    {
        linked(package, links, kind, |xml, root| {
            while let Some(note) = xml.child(root)? {
                if let Some(number) = note.number("id").and_then(|id| numbers.get(&(kind, id))) {
                    notes.push((*number, text_of(&body.story(xml, &note, Context::default())?)));
                }
            }
            Ok(())
        })?;
    }
    notes.sort();
    let note = |(number, text)| Block::Paragraph { label: Some(format!("[^{number}]:")), depth: 0, text };
    blocks.extend(notes.into_iter().map(note));
    Ok(Document {
        blocks,
        warnings: body.shows_prompts.then(|| PROMPTS_SHOWN.to_owned()).into_iter().collect(),
    })
}

/// Reads the part of this kind, if there is one.
fn linked<T: Default>(
    package: &mut Package,
    links: &[Relationship],
    kind: &str,
    read: impl FnOnce(&mut Xml, &Element) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    let Some(name) = part_of_kind(links, kind) else { return Ok(T::default()) };
    let text = package.text(name)?;
    if text.trim().is_empty() {
        return Ok(T::default());
    }
    let (mut xml, root) = Xml::open(name, &text)?;
    read(&mut xml, &root)
}
