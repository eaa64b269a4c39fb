//! Reads a presentation. Each slide is a section: its title, its shapes and tables, and its notes.

use foldhash::HashSet;

use super::limits::Budget;
use super::package::{Package, Relationship, part_of_kind, parts_by_id};
use super::symbols::Font;
use super::to_markdown::BULLET;
use super::views::text_of;
use super::word::{linear, numeral};
use super::xml::{Element, Xml};
use super::{Block, Cell, CellKind, Document, ReadError, ReadOptions, Row};

/// The placeholders that stand in a page's header or footer.
const MARGINS: [&str; 4] = ["sldNum", "dt", "ftr", "hdr"];

pub fn read(
    package: &mut Package,
    links: &[Relationship],
    xml: &mut Xml,
    root: &Element,
    options: ReadOptions,
) -> Result<Document, ReadError> {
    let (parts, mut document, mut budget, mut number) =
        (parts_by_id(links), Document::default(), Budget::default(), 0);
    let mut templates = HashSet::default();
    while let Some(entry) = xml.descendant(root)? {
        let Some(id) = entry.relationship().filter(|_| entry.name() == "sldId") else { continue };
        number += 1;
        let part =
            parts.get(&*id).ok_or_else(|| ReadError::damaged(format_args!("slide {number} is missing")))?;
        let slide = Slide::read(package, part, &mut budget)?;
        if slide.hidden && !options.hidden {
            document.warnings.push(format!("the hidden slide {number} is left out"));
            continue;
        }
        let text = slide.title.unwrap_or_else(|| format!("Slide {number}"));
        document.blocks.push(Block::Heading { level: 1, label: None, text });
        document.blocks.extend(slide.blocks.into_iter().chain(slide.margins));
        let (shows_template, links) = (slide.shows_template, package.relationships(part)?);
        if shows_template {
            document.blocks.extend(template(package, &links, &mut templates, &mut budget)?);
        }
        for link in links.iter().filter(|link| link.kind == "diagramData") {
            document.blocks.extend(diagram(package, &link.part, &mut budget)?);
        }
        if let Some(part) = part_of_kind(&links, "notesSlide") {
            let notes = Slide::read(package, part, &mut budget)?;
            let text = text_of(&notes.blocks);
            document.blocks.extend(notes.margins);
            if !text.is_empty() {
                document.blocks.push(Block::Paragraph { label: Some("Notes:".to_owned()), depth: 0, text });
            }
        }
    }
    Ok(document)
}

/// What a slide's layout and master draw on it, unless they are among those `seen`.
fn template(
    package: &mut Package,
    links: &[Relationship],
    seen: &mut HashSet<String>,
    budget: &mut Budget,
) -> Result<Vec<Block>, ReadError> {
    let mut draw = |package: &mut Package, part: Option<&str>| {
        let Some(part) = part.filter(|part| seen.insert((*part).to_owned())) else { return Ok(None) };
        let slide = Slide::read(package, part, budget)?;
        Ok::<_, ReadError>(Some((Block::Margin { text: text_of(&slide.blocks) }, slide.shows_template)))
    };
    let layout = part_of_kind(links, "slideLayout");
    let (Some(layout), Some((own, shows_master))) = (layout, draw(package, layout)?) else {
        return Ok(Vec::new());
    };
    let links = package.relationships(layout)?;
    let master = draw(package, part_of_kind(&links, "slideMaster").filter(|_| shows_master))?;
    Ok([own].into_iter().chain(master.map(|(block, _)| block)).collect())
}

/// The text of a SmartArt, which Word stores in the same way.
pub fn diagram(package: &mut Package, part: &str, budget: &mut Budget) -> Result<Vec<Block>, ReadError> {
    Ok(Slide::read(package, part, budget)?.blocks)
}

/// A slide, its notes, its layout, its master or one of its diagrams.
struct Slide<'a> {
    title: Option<String>,
    blocks: Vec<Block>,
    margins: Vec<Block>,
    hidden: bool,
    /// Whether it is a layout or a master, whose placeholders are not drawn.
    is_template: bool,
    /// Whether the shapes of its layout or master are drawn on it.
    shows_template: bool,
    budget: &'a mut Budget,
}

impl<'a> Slide<'a> {
    fn read(package: &mut Package, part: &str, budget: &'a mut Budget) -> Result<Self, ReadError> {
        let text = package.text(part)?;
        let (mut xml, root) = Xml::open(part, &text)?;
        let mut slide = Self {
            title: None,
            blocks: Vec::new(),
            margins: Vec::new(),
            hidden: root.flag("show") == Some(false),
            is_template: matches!(root.name(), "sldLayout" | "sldMaster"),
            shows_template: root.flag("showMasterSp") != Some(false),
            budget,
        };
        slide.shapes(&mut xml, &root)?;
        Ok(slide)
    }

    fn shapes(&mut self, xml: &mut Xml, parent: &Element) -> Result<(), ReadError> {
        let mut role = None;
        while let Some(child) = xml.child(parent)? {
            match child.name() {
                "nvSpPr" | "nvGrpSpPr" | "nvGraphicFramePr" => {
                    while let Some(property) = xml.descendant(&child)? {
                        match property.name() {
                            "cNvPr" if property.flag("hidden") == Some(true) => return Ok(()),
                            "ph" if self.is_template => return Ok(()),
                            "ph" => {
                                role = Some(property.get("type").map_or("content".to_owned(), Into::into))
                            }
                            _ => {}
                        }
                    }
                }
                "txBody" | "t" => {
                    let blocks = self.paragraphs(xml, &child, role.as_deref())?;
                    match role.as_deref() {
                        Some(role) if MARGINS.contains(&role) => {
                            self.margins.push(Block::Margin { text: text_of(&blocks) })
                        }
                        Some("title" | "ctrTitle") if self.title.is_none() && !blocks.is_empty() => {
                            self.title = Some(text_of(&blocks).replace('\n', " "));
                        }
                        _ => self.blocks.extend(blocks),
                    }
                }
                "tbl" => self.table(xml, &child)?,
                "Fallback" => {}
                _ => self.shapes(xml, &child)?,
            }
        }
        Ok(())
    }

    /// A content placeholder has bullets unless a paragraph says otherwise.
    fn paragraphs(
        &mut self,
        xml: &mut Xml,
        body: &Element,
        role: Option<&str>,
    ) -> Result<Vec<Block>, ReadError> {
        let bulleted = role == Some("content");
        let is_margin = self.is_template || role.is_some_and(|role| MARGINS.contains(&role));
        let (mut blocks, mut counters) = (Vec::new(), [None; 9]);
        while let Some(paragraph) = xml.child(body)? {
            let (mut text, mut depth, mut font) = (String::new(), 0, Font::Ordinary);
            let (mut has_bullet, mut numbering, mut symbol_font) = (bulleted, None, Font::Ordinary);
            while let Some(part) = xml.descendant(&paragraph)? {
                match part.name() {
                    "pPr" => depth = part.number("lvl").unwrap_or(0u8).min(8),
                    "buNone" => has_bullet = false,
                    "buChar" | "buBlip" => has_bullet = true,
                    "buAutoNum" => numbering = Some(part),
                    // The slide's number and the date are worked out when it is shown.
                    "fld"
                        if is_margin
                            && part
                                .get("type")
                                .is_some_and(|kind| kind == "slidenum" || kind.starts_with("datetime")) =>
                    {
                        while xml.child(&part)?.is_some() {}
                    }
                    "r" | "fld" => (font, symbol_font) = Default::default(),
                    "latin" => font = Font::named(&part.get("typeface").unwrap_or_default()),
                    "sym" => symbol_font = Font::named(&part.get("typeface").unwrap_or_default()),
                    "t" => {
                        let font_of =
                            |sign| if ('\u{f000}'..='\u{f0ff}').contains(&sign) { symbol_font } else { font };
                        text.extend(
                            xml.text(&part)?.chars().map(|sign| font.drawn(font_of(sign).drawn(sign))),
                        );
                    }
                    "br" => text.push('\n'),
                    "oMath" => text.push_str(&linear(xml, &part, self.budget)?),
                    _ => {}
                }
            }
            if text.trim().is_empty() {
                continue;
            }
            let last: Option<u32> = counters[usize::from(depth)];
            counters[usize::from(depth)..].fill(None);
            let label = numbering.map(|numbering| {
                let number =
                    last.map_or(numbering.number("startAt").unwrap_or(1), |last| last.saturating_add(1));
                counters[usize::from(depth)] = Some(number);
                item_number(number, &numbering.get("type").unwrap_or_default())
            });
            let label = label.or_else(|| has_bullet.then(|| BULLET.to_owned()));
            self.budget.spend(&text)?;
            blocks.push(Block::Paragraph { label, depth, text: text.trim().to_owned() });
        }
        Ok(blocks)
    }

    /// Every row has a cell for each column, even where a merged one covers it.
    fn table(&mut self, xml: &mut Xml, table: &Element) -> Result<(), ReadError> {
        let (mut rows, mut index) = (Vec::new(), 0);
        while let Some(row) = xml.child(table)? {
            let (mut cells, mut column) = (Vec::new(), 0);
            while let Some(cell) = xml.child(&row)? {
                if cell.name() != "tc" {
                    continue;
                }
                if cell.flag("hMerge") != Some(true) && cell.flag("vMerge") != Some(true) {
                    let body = xml.child(&cell)?.filter(|body| body.name() == "txBody");
                    let blocks = body.map(|body| self.paragraphs(xml, &body, None)).transpose()?;
                    let [row_span, column_span] = ["rowSpan", "gridSpan"]
                        .map(|name| cell.number::<u16>(name).unwrap_or(1).max(1).into());
                    let text = text_of(&blocks.unwrap_or_default());
                    self.budget.spend("")?;
                    cells.push(Cell { column, row_span, column_span, kind: CellKind::Text, text });
                }
                column += 1;
            }
            if !cells.is_empty() {
                rows.push(Row { index, cells });
            }
            index += u32::from(row.name() == "tr");
        }
        self.blocks.push(Block::table(rows));
        Ok(())
    }
}

/// `scheme` names a system and its punctuation, as `alphaLcParenR` does.
fn item_number(number: u32, scheme: &str) -> String {
    let systems = [
        ("alphaLc", "lowerLetter"),
        ("alphaUc", "upperLetter"),
        ("romanLc", "lowerRoman"),
        ("romanUc", "upperRoman"),
        ("circleNum", "decimalEnclosedCircle"),
        ("ea1", "chineseCounting"),
    ];
    let system =
        systems.iter().find(|(start, _)| scheme.starts_with(start)).map_or("decimal", |(_, system)| system);
    let number = numeral(number, system);
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({number})"),
        _ if scheme.ends_with("ParenR") => format!("{number})"),
        _ if scheme.ends_with("Plain") => number,
        _ => format!("{number}."),
    }
}
