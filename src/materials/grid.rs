//! A document's tables and paragraphs as cells, and a listing of them in which each has a place.
//!
//! A sheet has no bytes to point at. Spans point into the listing instead, which also gives findings
//! their excerpts.

use super::Unreadable;
use super::asides::is_note;
use super::cell::Cell;
use super::labels::loosely;
use super::limits;
use super::unit::Unit;
use crate::diagnostic::{Location, Span, Within};
use crate::documents::{self, Block, Document, TableOrigin};

pub struct Grid<'d> {
    pub tables: Vec<Sheet<'d>>,
    /// Each with the unit that a note gives its amounts.
    pub paragraphs: Vec<(Cell<'d>, Option<Unit>)>,
    pub listing: Listing,
}

/// A sheet, or a Word table.
pub struct Sheet<'d> {
    pub table: &'d documents::Table,
    /// A cell that is merged downwards is in each of its rows.
    pub rows: Vec<Vec<Cell<'d>>>,
    /// The unit that its caption gives, or a paragraph next to it.
    pub note: Option<Unit>,
    pub gap: Gap,
}

/// What stands between a table and the one before it, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Nothing,
    /// A line such as `续表`.
    Continued,
    Prose,
    /// They are sheets.
    Sheet,
    Heading,
}

impl Gap {
    fn then(self, text: &str, is_heading: bool) -> Self {
        const MARKS: [&str; 9] =
            ["续表", "續表", "续上", "接上", "续前", "(续", "转下页", "continued", "cont'd"];
        let line = if text.len() < 160 { loosely(text) } else { String::new() };
        // Not `手续表`, nor `对接上级`.
        let is_mark = |mark: &&str| {
            let before = line.split_once(mark).map(|(before, _)| before);
            before.is_some_and(|before| mark.starts_with('(') || !before.ends_with(char::is_alphabetic))
        };
        match self {
            _ if MARKS.iter().any(is_mark) && !line.contains("续建") => Self::Continued,
            _ if is_heading => Self::Heading,
            _ if line.is_empty() || Unit::noted(text).is_none() || !is_note(text) => self.max(Self::Prose),
            _ => self,
        }
    }
}

/// A line for each row and paragraph. The first is empty, and stands for the file as a whole.
pub struct Listing {
    pub text: String,
    parts: Vec<Within>,
    /// In the order of the text.
    marks: Vec<Mark>,
}

struct Mark {
    offset: u32,
    part: u32,
    row: u32,
    column: u32,
}

impl<'d> Grid<'d> {
    pub fn new(
        document: &'d Document,
        wanted: impl Fn(&documents::Table) -> bool,
    ) -> Result<Self, Unreadable> {
        let mut grid = Self { tables: Vec::new(), paragraphs: Vec::new(), listing: Listing::new() };
        let (mut notes, mut gap) = (Notes::default(), Gap::Nothing);
        for block in &document.blocks {
            match block {
                Block::Table(table) if wanted(table) => {
                    let note = notes.caption.take().or(notes.standing.take()).or(Unit::noted(&table.name));
                    let above = std::mem::replace(&mut gap, Gap::Nothing);
                    let gap = if table.origin == TableOrigin::Sheet { Gap::Sheet } else { above };
                    grid.tables.push(Sheet { table, rows: grid.listing.add_table(table)?, note, gap });
                    (notes.standing, notes.trailing, notes.follows_table) = (None, None, true);
                }
                Block::Table(_) | Block::Code { .. } | Block::Margin { .. } => {}
                Block::Heading { text, .. } | Block::Paragraph { text, .. } => {
                    let span = grid.listing.add(text, 0, grid.paragraphs.len() as u32, 0);
                    grid.listing.text.push('\n');
                    let is_heading = matches!(block, Block::Heading { .. });
                    notes.read(text, is_heading, &mut grid.tables);
                    gap = gap.then(text, is_heading);
                    grid.paragraphs.push((Cell::new(text.into(), span, 0), notes.standing));
                }
            }
        }
        notes.end_section(&mut grid.tables);
        let own = grid.tables.iter_mut().map(|sheet| &mut sheet.note);
        own.chain(grid.paragraphs.iter_mut().map(|(_, note)| note))
            .for_each(|note| *note = note.or(notes.general));
        Ok(grid)
    }
}

/// The units that paragraphs have given so far.
#[derive(Default)]
struct Notes {
    /// From the last paragraph, for a table just below it.
    caption: Option<Unit>,
    /// From a line such as `单位：万元`, which holds to the end of the next table or of its section.
    standing: Option<Unit>,
    /// Such a line just below a table. It is that table's, unless another follows in the section.
    trailing: Option<Unit>,
    /// For the whole document.
    general: Option<Unit>,
    follows_table: bool,
}

impl Notes {
    fn end_section(&mut self, tables: &mut [Sheet<'_>]) {
        let (standing, trailing) = (self.standing.take(), self.trailing.take());
        match tables.last_mut() {
            Some(last) => last.note = last.note.or(trailing),
            // One on the cover is about all that follows.
            None => self.general = self.general.or(standing),
        }
    }

    fn read(&mut self, text: &str, is_heading: bool, tables: &mut [Sheet<'_>]) {
        let (note, follows_table) = (Unit::noted(text), std::mem::take(&mut self.follows_table));
        if is_heading {
            self.end_section(tables);
        }
        if ["本报告", "本文", "全文", "所有金额", "金额均"].iter().any(|words| text.contains(words))
        {
            self.general = self.general.or(note);
        }
        match tables.last_mut().filter(|_| follows_table && is_note(text) && !text.starts_with(['单', '金']))
        {
            Some(above) => (above.note, self.caption) = (above.note.or(note), None),
            None => {
                self.caption = note;
                self.trailing = self.trailing.or(note.filter(|_| follows_table && is_note(text)));
                self.standing = note.filter(|_| text.contains("单位")).or(self.standing);
            }
        }
    }
}

impl Sheet<'_> {
    /// As a message names it.
    pub fn describe(&self) -> String {
        match self.table.origin {
            TableOrigin::Sheet => format!("the sheet `{}`", self.table.name),
            TableOrigin::Numbered(number) => format!("table {number}"),
        }
    }

    pub fn start(&self) -> usize {
        self.rows.iter().flatten().next().map_or(0, |cell| cell.span.start as usize)
    }
}

impl Listing {
    pub fn new() -> Self {
        Self { text: "\n".to_owned(), parts: vec![Within::Paragraphs], marks: Vec::new() }
    }

    fn add(&mut self, text: &str, part: usize, row: u32, column: u32) -> Span {
        let start = self.text.len();
        self.marks.push(Mark { offset: start as u32, part: part as u32, row, column });
        for (at, line) in text.split(['\n', '\r']).enumerate() {
            self.text.extend([if at == 0 { "" } else { " " }, line]);
        }
        (start..self.text.len()).into()
    }

    fn add_table<'d>(&mut self, table: &'d documents::Table) -> Result<Vec<Vec<Cell<'d>>>, Unreadable> {
        self.parts.push(match table.origin {
            TableOrigin::Sheet => Within::Sheet(table.name.as_str().into()),
            TableOrigin::Numbered(number) => Within::Table(number),
        });
        let (mut rows, mut present) =
            (Vec::with_capacity(table.rows.len()), Vec::<(u32, &documents::Cell)>::new());
        for row in &table.rows {
            present.retain(|(top, cell)| row.index.saturating_sub(*top) < cell.row_span);
            present.extend(row.cells.iter().map(|cell| (row.index, cell)));
            present.sort_by_key(|(_, cell)| cell.column);
            let mut cells = Vec::with_capacity(present.len());
            for &(top, cell) in &present {
                self.text.push_str(if cells.is_empty() { "" } else { " | " });
                cells.push(Cell {
                    text: cell.text.trim().into(),
                    span: self.add(&cell.text, self.parts.len() - 1, top, cell.column),
                    column: cell.column,
                    width: cell.column_span.max(1),
                    kind: cell.kind,
                    is_inherited: top != row.index,
                });
            }
            self.text.push('\n');
            if self.text.len() + self.marks.len() * size_of::<Cell<'_>>() > limits::GRID_BYTES {
                let message =
                    format!("its cells take more than the limit of {} MiB", limits::GRID_BYTES >> 20);
                return Err(Unreadable::at(0, message).with_hint("save the table as CSV"));
            }
            rows.push(cells);
        }
        Ok(rows)
    }

    pub fn locate(&self, file: &str, offset: u64) -> Location {
        let after = self.marks.partition_point(|mark| u64::from(mark.offset) <= offset);
        match after.checked_sub(1).map(|at| &self.marks[at]) {
            Some(mark) => {
                Location::inside(file, self.parts[mark.part as usize].clone(), mark.row, mark.column)
            }
            None => Location::inside(file, Within::File, 0, 0),
        }
    }
}
