//! The few properties that change what a paragraph or a run says, and the styles that hand them down.

use foldhash::HashMap;

use super::pages::PageSetup;
use crate::documents::ReadError;
use crate::documents::symbols::Font;
use crate::documents::xml::{Element, Xml};

/// A chain of `basedOn` is followed this far, which also ends a circle.
const ANCESTORS: usize = 32;
/// The outline level of body text.
const BODY_LEVEL: u8 = 9;

#[derive(Clone, Copy, Default)]
pub struct Properties {
    /// From 0.
    outline: Option<u8>,
    pub list: Option<u32>,
    pub list_level: Option<u8>,
    pub run: RunProperties,
}

#[derive(Clone, Copy, Default)]
pub struct RunProperties {
    pub hidden: Option<bool>,
    pub font: Option<Font>,
}

/// A paragraph's `pPr`.
#[derive(Default)]
pub struct ParagraphProperties {
    pub style: Option<String>,
    pub own: Properties,
    /// Its end is deleted, so it runs on into the next.
    pub runs_on: bool,
    /// Of the section that it ends.
    pub section: Option<PageSetup>,
}

#[derive(Default)]
pub struct Styles {
    by_id: HashMap<String, Style>,
    /// Of a paragraph that names none.
    default: String,
    document: RunProperties,
}

#[derive(Default)]
struct Style {
    based_on: Option<String>,
    properties: Properties,
}

impl Properties {
    pub fn or(self, base: Self) -> Self {
        Self {
            outline: self.outline.or(base.outline),
            list: self.list.or(base.list),
            list_level: self.list_level.or(base.list_level),
            run: self.run.or(base.run),
        }
    }

    pub fn heading_level(self) -> Option<u8> {
        self.outline.filter(|level| *level < BODY_LEVEL).map(|level| level + 1)
    }
}

impl RunProperties {
    pub fn or(self, base: Self) -> Self {
        Self { hidden: self.hidden.or(base.hidden), font: self.font.or(base.font) }
    }

    pub fn read(xml: &mut Xml, parent: &Element, styles: &Styles) -> Result<Self, ReadError> {
        let (mut own, mut inherited) = (Self::default(), Self::default());
        while let Some(property) = xml.child(parent)? {
            match property.name() {
                "vanish" => own.hidden = Some(property.is_on()),
                "rFonts" => {
                    own.font =
                        property.get("ascii").or_else(|| property.get("hAnsi")).map(|name| Font::named(&name))
                }
                "rStyle" => inherited = styles.of(&property.get("val").unwrap_or_default()).run,
                _ => {}
            }
        }
        Ok(own.or(inherited))
    }
}

impl ParagraphProperties {
    pub fn read(xml: &mut Xml, parent: &Element) -> Result<Self, ReadError> {
        let mut found = Self::default();
        while let Some(property) = xml.child(parent)? {
            match property.name() {
                "pStyle" => found.style = property.get("val").map(Into::into),
                "sectPr" => found.section = Some(PageSetup::read(xml, &property)?),
                "outlineLvl" => found.own.outline = property.number("val"),
                "numPr" | "rPr" => {
                    while let Some(inner) = xml.child(&property)? {
                        match (property.name(), inner.name()) {
                            ("numPr", "numId") => found.own.list = inner.number("val"),
                            ("numPr", "ilvl") => found.own.list_level = inner.number("val"),
                            ("rPr", "del" | "moveFrom") => found.runs_on = true,
                            ("rPr", "vanish") => found.own.run.hidden = Some(inner.is_on()),
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(found)
    }
}

impl Styles {
    pub fn read(xml: &mut Xml, root: &Element) -> Result<Self, ReadError> {
        let mut styles = Self::default();
        while let Some(element) = xml.child(root)? {
            match element.name() {
                "style" => styles.add(xml, &element)?,
                "docDefaults" => {
                    while let Some(defaults) = xml.descendant(&element)? {
                        if defaults.name() == "rPr" {
                            styles.document = RunProperties::read(xml, &defaults, &styles)?;
                        }
                    }
                }
                _ => {}
            }
        }
        let inherited = |style: &Style| {
            let chain =
                std::iter::successors(Some(style), |style| styles.by_id.get(style.based_on.as_ref()?));
            chain.take(ANCESTORS).fold(Properties::default(), |found, base| found.or(base.properties))
        };
        let settled =
            |(id, style): (&String, _)| (id.clone(), Style { based_on: None, properties: inherited(style) });
        styles.by_id = styles.by_id.iter().map(settled).collect();
        Ok(styles)
    }

    fn add(&mut self, xml: &mut Xml, element: &Element) -> Result<(), ReadError> {
        let id = element.get("styleId").unwrap_or_default().into_owned();
        if element.flag("default") == Some(true) && element.get("type").as_deref() == Some("paragraph") {
            self.default.clone_from(&id);
        }
        let (mut style, mut named_level, mut run) = (Style::default(), None, RunProperties::default());
        while let Some(part) = xml.child(element)? {
            match part.name() {
                "name" => named_level = outline_of_name(&part.get("val").unwrap_or_default()),
                "basedOn" => style.based_on = part.get("val").map(Into::into),
                "pPr" => style.properties = ParagraphProperties::read(xml, &part)?.own,
                "rPr" => run = RunProperties::read(xml, &part, self)?,
                _ => {}
            }
        }
        style.properties.run = run;
        style.properties.outline = named_level.or(style.properties.outline);
        self.by_id.insert(id, style);
        Ok(())
    }

    /// Some programs name a built-in style without defining it.
    pub fn of(&self, id: &str) -> Properties {
        let undefined = || Properties { outline: outline_of_name(id), ..Properties::default() };
        self.by_id.get(id).map_or_else(undefined, |style| style.properties)
    }

    pub fn of_paragraph(&self, id: Option<&str>) -> Properties {
        self.of(id.unwrap_or(&self.default)).or(Properties { run: self.document, ..Properties::default() })
    }
}

fn outline_of_name(name: &str) -> Option<u8> {
    // A style's aliases may follow its name.
    let name = name.split(',').next()?.to_lowercase();
    let level = ["heading", "标题", "標題", "見出し"].iter().find_map(|word| name.strip_prefix(word));
    match (&*name, level) {
        ("title" | "标题" | "標題", _) => Some(0),
        (_, Some(level)) => level.trim().parse::<u8>().ok()?.checked_sub(1),
        _ => None,
    }
}
