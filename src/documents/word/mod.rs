//! Reads a Word document as it would print with its tracked changes accepted.

mod body;
mod equation;
mod fields;
mod numbering;
mod numerals;
mod pages;
mod styles;
mod table;

use foldhash::{HashMap, HashSet};

use super::package::{Package, Relationship, part_of_kind, parts_by_id};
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
    read_diagrams(package, links, &mut body)?;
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
    blocks.extend(margins(package, links, &mut body)?);
    Ok(Document {
        blocks,
        warnings: body.shows_prompts.then(|| PROMPTS_SHOWN.to_owned()).into_iter().collect(),
    })
}

fn read_diagrams(package: &mut Package, links: &[Relationship], body: &mut Body) -> Result<(), ReadError> {
    for link in links.iter().filter(|link| link.kind == "diagramData") {
        body.diagrams.insert(link.id.clone(), slides::diagram(package, &link.part, &mut body.budget)?);
    }
    Ok(())
}

/// The headers and footers of the sections that `body` has read.
fn margins(package: &mut Package, links: &[Relationship], body: &mut Body) -> Result<Vec<Block>, ReadError> {
    let (sections, parts) = (std::mem::take(&mut body.sections), parts_by_id(links));
    let has_even_pages = linked(package, links, "settings", pages::has_even_pages)?;
    let drawn = pages::drawn(&sections, has_even_pages).into_iter().filter_map(|id| parts.get(id));
    let (mut blocks, mut seen) = (Vec::new(), HashSet::default());
    for part in drawn.filter(|part| seen.insert(**part)) {
        let own_links = package.relationships(part)?;
        read_diagrams(package, &own_links, body)?;
        let story = read_part(package, part, |xml, root| body.story(xml, root, Context::margin()))?;
        blocks.push(Block::Margin { text: text_of(&story) });
    }
    Ok(blocks)
}

/// Reads the part of this kind, if there is one.
fn linked<T: Default>(
    package: &mut Package,
    links: &[Relationship],
    kind: &str,
    read: impl FnOnce(&mut Xml, &Element) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    part_of_kind(links, kind).map_or_else(|| Ok(T::default()), |name| read_part(package, name, read))
}

fn read_part<T: Default>(
    package: &mut Package,
    name: &str,
    read: impl FnOnce(&mut Xml, &Element) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    let text = package.text(name)?;
    if text.trim().is_empty() {
        return Ok(T::default());
    }
    let (mut xml, root) = Xml::open(name, &text)?;
    read(&mut xml, &root)
}
