//! Walks the content of a document, a cell, a text box or a note.
//!
//! An element that is not known is walked through, so that a wrapper never hides the text in it.

use std::mem::{replace, take};

use foldhash::HashMap;

use super::equation;
use super::fields::{self, Fields};
use super::numbering::Numbering;
use super::pages::PageSetup;
use super::styles::{ParagraphProperties, RunProperties, Styles};
use super::table::{CellProperties, Grid};
use crate::documents::limits::Budget;
use crate::documents::symbols::{Font, check_box, is_box};
use crate::documents::to_markdown::BULLET;
use crate::documents::xml::{Element, Xml};
use crate::documents::{Block, ReadError, ReadOptions};

pub struct Body<'a> {
    styles: &'a Styles,
    numbering: Numbering,
    options: ReadOptions,
    pub budget: Budget,
    /// The text of each SmartArt, by its relationship.
    pub diagrams: HashMap<String, Vec<Block>>,
    flow: Flow,
    /// The table whose rows are being read.
    grid: Grid,
    /// The kind and id of each note that is referred to, in order.
    pub notes: Vec<(&'static str, i64)>,
    pub shows_prompts: bool,
    pub sections: Vec<PageSetup>,
}

/// One run of paragraphs, as far as it has been read.
#[derive(Default)]
struct Flow {
    blocks: Vec<Block>,
    line: String,
    /// The text boxes anchored in the line, which follow it.
    boxes: Vec<Block>,
    fields: Fields,
}

/// What an element inherits from those around it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    run: RunProperties,
    /// Nothing in it is text, whatever its own properties say.
    muted: bool,
    in_cell: bool,
    /// In a cell that a merge covers, whose paragraphs are not counted.
    covered: bool,
    in_margin: bool,
    /// In a simple field that counts pages.
    counts_pages: bool,
}

impl Context {
    /// For a page's header or footer.
    pub fn margin() -> Self {
        Self { in_margin: true, ..Self::default() }
    }

    fn hides(self) -> bool {
        self.muted || self.run.hidden == Some(true)
    }
}

type Walked = Result<(), ReadError>;

impl<'a> Body<'a> {
    pub fn new(styles: &'a Styles, numbering: Numbering, options: ReadOptions) -> Self {
        let (budget, diagrams, flow, grid, notes, shows_prompts, sections) = Default::default();
        Self { styles, numbering, options, budget, diagrams, flow, grid, notes, shows_prompts, sections }
    }

    /// The blocks within `parent`, apart from those around it.
    pub fn story(
        &mut self,
        xml: &mut Xml,
        parent: &Element,
        context: Context,
    ) -> Result<Vec<Block>, ReadError> {
        let outer = take(&mut self.flow);
        self.children(xml, parent, context)?;
        self.end_line(None, None)?;
        Ok(replace(&mut self.flow, outer).blocks)
    }

    fn children(&mut self, xml: &mut Xml, parent: &Element, context: Context) -> Walked {
        while let Some(child) = xml.child(parent)? {
            if matches!(child.name(), "docPr" | "cNvPr") && child.flag("hidden") == Some(true) {
                break;
            }
            self.element(xml, &child, context)?;
        }
        Ok(())
    }

    fn element(&mut self, xml: &mut Xml, element: &Element, context: Context) -> Walked {
        match element.name() {
            "p" => self.paragraph(xml, element, context),
            "r" => self.run(xml, element, context),
            "tbl" => self.table(xml, element, context),
            "tr" => self.row(xml, element, context),
            "tc" => self.cell(xml, element, context),
            "sdt" => self.control(xml, element, context),
            "AlternateContent" => self.first_that_has_text(xml, element, context),
            "txbxContent" | "txBody" => {
                let blocks = self.story(xml, element, Context { muted: context.hides(), ..context })?;
                self.flow.boxes.extend(blocks);
                Ok(())
            }
            "del" | "moveFrom" | "rt" => Ok(()),
            "sectPr" => PageSetup::read(xml, element).map(|setup| self.sections.push(setup)),
            "fldSimple" if element.get("instr").is_some_and(|own| fields::counts_pages(&own)) => {
                self.children(xml, element, Context { counts_pages: true, ..context })
            }
            name if name.ends_with("Pr") => Ok(()),
            _ if self.inline(xml, element, context)? => Ok(()),
            _ => self.children(xml, element, context),
        }
    }

    /// Adds what `element` draws in the line, if it is such an element.
    fn inline(&mut self, xml: &mut Xml, element: &Element, context: Context) -> Result<bool, ReadError> {
        let plain = Context { run: RunProperties { font: None, ..context.run }, ..context };
        match element.name() {
            "t" => self.push(&xml.text(element)?, context),
            "tab" | "ptab" => self.push("\t", plain),
            "br" | "cr" => self.push("\n", plain),
            "noBreakHyphen" => self.push("-", plain),
            "sym" => {
                let code =
                    element.get("char").and_then(|hex| char::from_u32(u32::from_str_radix(&hex, 16).ok()?));
                let font = Font::named(&element.get("font").unwrap_or_default());
                self.push(&code.map(|code| font.drawn(code).to_string()).unwrap_or_default(), plain);
            }
            "instrText" => self.flow.fields.instruct(&xml.text(element)?),
            "fldChar" => {
                let drawn = self.flow.fields.mark(xml, element)?;
                self.push(&drawn.unwrap_or_default(), plain);
            }
            "fldSimple" => match element.get("instr").and_then(|instruction| fields::drawn(&instruction)) {
                Some(drawn) => self.push(&drawn, plain),
                None => return Ok(false),
            },
            "oMath" | "oMathPara" => {
                let equation = equation::linear(xml, element, &mut self.budget)?;
                self.push(&equation, plain);
            }
            "footnoteReference" => self.refer("footnotes", element, plain),
            "endnoteReference" => self.refer("endnotes", element, plain),
            // WordArt.
            "textpath" if !context.hides() => {
                self.flow
                    .boxes
                    .extend(element.get("string").filter(|text| !text.is_empty()).map(Block::plain));
            }
            // SmartArt.
            "relIds" if !context.hides() => {
                self.flow
                    .boxes
                    .extend(element.get("dm").and_then(|id| self.diagrams.remove(&*id)).unwrap_or_default());
            }
            "altChunk" => {
                let message = "the file has content in another format, which Word merges only on opening";
                return Err(ReadError::new(message, "open it in Word, and save it again"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn push(&mut self, text: &str, context: Context) {
        // The number that a header stores is that of no page in particular.
        let is_page_number = context.in_margin
            && (context.counts_pages || self.flow.fields.count_pages())
            && !text.contains(char::is_alphabetic);
        if !context.hides() && !self.flow.fields.hide_text() && !is_page_number {
            context.run.font.unwrap_or_default().push(text, &mut self.flow.line);
        }
    }

    fn refer(&mut self, kind: &'static str, reference: &Element, context: Context) {
        if let Some(id) = reference.number("id").filter(|_| !context.hides()) {
            self.notes.push((kind, id));
            self.push(&format!("[^{}]", self.notes.len()), context);
        }
    }

    fn run(&mut self, xml: &mut Xml, run: &Element, mut context: Context) -> Walked {
        while let Some(child) = xml.child(run)? {
            if child.name() == "rPr" {
                context.run = RunProperties::read(xml, &child, self.styles)?.or(context.run);
            } else {
                self.element(xml, &child, context)?;
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, xml: &mut Xml, paragraph: &Element, mut context: Context) -> Walked {
        let mut properties = ParagraphProperties::default();
        let mut inherited = self.styles.of_paragraph(None);
        while let Some(child) = xml.child(paragraph)? {
            if child.name() == "pPr" {
                properties = ParagraphProperties::read(xml, &child)?;
                inherited = self.styles.of_paragraph(properties.style.as_deref());
            } else {
                context.run = inherited.run;
                self.element(xml, &child, context)?;
            }
        }
        // A field that is never closed must not swallow the rest of the document.
        if self.flow.fields.hide_text() {
            self.flow.fields = Fields::default();
        }
        self.sections.extend(properties.section.take());
        if properties.runs_on {
            return Ok(());
        }
        let all = properties.own.or(inherited);
        let is_hidden = context.muted || all.run.hidden == Some(true);
        let is_drawn = !(context.covered || is_hidden && self.flow.line.is_empty());
        let item = is_drawn.then(|| self.numbering.next(all, properties.style.as_deref(), self.styles));
        let mut item = item.flatten();
        // A column of serial numbers is often empty paragraphs of a list.
        if context.in_cell
            && self.flow.line.trim().is_empty()
            && let Some((number, _)) = item.take_if(|(label, _)| label != BULLET)
        {
            self.flow.line = number;
        }
        self.end_line(all.heading_level(), item)
    }

    fn end_line(&mut self, level: Option<u8>, item: Option<(String, u8)>) -> Walked {
        let Flow { blocks, line, boxes, .. } = &mut self.flow;
        let text = line.trim().to_owned();
        line.clear();
        if !text.is_empty() {
            let (label, depth) = item.unzip();
            self.budget.spend_on(1, text.len() + label.as_ref().map_or(0, String::len))?;
            blocks.push(match level {
                Some(level) => Block::Heading { level, label, text },
                None => Block::Paragraph { label, depth: depth.unwrap_or(0), text },
            });
        }
        blocks.append(boxes);
        Ok(())
    }

    fn table(&mut self, xml: &mut Xml, table: &Element, context: Context) -> Walked {
        self.end_line(None, None)?;
        let outer = take(&mut self.grid);
        self.children(xml, table, context)?;
        replace(&mut self.grid, outer).finish(&mut self.flow.blocks);
        Ok(())
    }

    fn row(&mut self, xml: &mut Xml, row: &Element, context: Context) -> Walked {
        self.budget.spend("")?;
        self.grid.start_row();
        while let Some(child) = xml.child(row)? {
            if child.name() != "trPr" {
                self.element(xml, &child, context)?;
            } else if !self.grid.keeps_row(xml, &child)? {
                break;
            }
        }
        Ok(())
    }

    fn cell(&mut self, xml: &mut Xml, cell: &Element, context: Context) -> Walked {
        let (outer, mut properties) = (take(&mut self.flow), CellProperties::default());
        while let Some(child) = xml.child(cell)? {
            if child.name() == "tcPr" {
                properties = CellProperties::read(xml, &child)?;
            } else if !properties.deleted {
                self.element(
                    xml,
                    &child,
                    Context { in_cell: true, covered: properties.joins_above, ..context },
                )?;
            }
        }
        self.end_line(None, None)?;
        let blocks = replace(&mut self.flow, outer).blocks;
        if !properties.deleted {
            self.budget.spend_on(usize::from(blocks.is_empty()), 0)?;
            self.grid.add(&properties, blocks);
        }
        Ok(())
    }

    /// A content control.
    fn control(&mut self, xml: &mut Xml, control: &Element, mut context: Context) -> Walked {
        let (before, mut ticked, mut is_prompt) = (self.progress(), None, false);
        while let Some(child) = xml.child(control)? {
            if child.name() != "sdtPr" {
                self.element(xml, &child, context)?;
                continue;
            }
            while let Some(property) = xml.descendant(&child)? {
                match property.name() {
                    "showingPlcHdr" => is_prompt = property.is_on(),
                    "checkbox" => ticked = Some(false),
                    "checked" => ticked = Some(property.is_on()),
                    _ => {}
                }
            }
            if is_prompt && ticked.is_none() {
                context.muted |= !self.options.prompts;
                self.shows_prompts |= self.options.prompts;
            }
        }
        // A check box may be drawn with any two characters of any font.
        let drawn = self.flow.line.get(before.0..).unwrap_or_default();
        if let Some(ticked) = ticked.filter(|_| drawn.chars().count() == 1 && !drawn.starts_with(is_box)) {
            self.flow.line.replace_range(before.0.., check_box(ticked));
        }
        Ok(())
    }

    /// The same content is stored once for new programs and once for old ones.
    fn first_that_has_text(&mut self, xml: &mut Xml, choices: &Element, context: Context) -> Walked {
        let before = self.progress();
        while let Some(choice) = xml.child(choices)? {
            // A drawing is understood as it is, even where it turns out to be hidden.
            let is_understood = matches!(choice.get("Requires").as_deref(), Some("wps" | "wpg" | "wpc"));
            self.children(xml, &choice, context)?;
            if is_understood || self.progress() != before {
                break;
            }
        }
        Ok(())
    }

    fn progress(&self) -> (usize, usize, usize) {
        (self.flow.line.len(), self.flow.blocks.len(), self.flow.boxes.len())
    }
}
