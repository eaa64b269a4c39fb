//! A file as a person reads it, cut down to its start and what surrounds its marked places.

use std::collections::BTreeMap;

use serde::Serialize;

use super::limits::{DELIVERED, MARKED, REACH, UNMARKED};
use crate::Location;
use crate::diagnostic::Within;
use crate::documents::{Block, Document, ReadOptions, Table, TableOrigin};
use crate::materials::{decode_text, is_packed};

/// Rows that are shown on each side of a marked one.
const AROUND: u32 = 3;

/// By file: where the records that rules read start, and the values that are cited, each with a number.
#[derive(Default)]
pub struct Marks {
    places: BTreeMap<String, Vec<(Location, Option<usize>)>>,
    cited: usize,
}

#[derive(Serialize)]
pub struct Passages {
    file: String,
    parts: Vec<Part>,
    /// Why it cannot be shown.
    problem: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Part {
    Heading(Stretch),
    Paragraph(Stretch),
    Table { sheet: Option<String>, rows: Vec<Line> },
    Lines { rows: Vec<Line> },
    Gap,
}

#[derive(Serialize)]
struct Line {
    /// From 1.
    number: u32,
    follows_gap: bool,
    is_read: bool,
    cells: Vec<Stretch>,
}

#[derive(Default, Serialize)]
struct Stretch {
    text: String,
    marks: Vec<usize>,
    /// Rows and columns, of a cell.
    spans: [u32; 2],
}

/// The marks in one table, in the paragraphs, or in a text.
struct Region<'m> {
    marks: Vec<&'m (Location, Option<usize>)>,
    /// The rows that are shown in any case.
    first: u32,
}

impl Marks {
    pub fn touch(&mut self, file: &str) -> &mut Vec<(Location, Option<usize>)> {
        self.places.entry(file.to_owned()).or_default()
    }

    pub fn read(&mut self, location: Location) {
        self.touch(&location.file.clone()).push((location, None));
    }

    pub fn cite(&mut self, location: Location) -> usize {
        self.cited += 1;
        let number = self.cited;
        self.touch(&location.file.clone()).push((location, Some(number)));
        number
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.places.keys().map(String::as_str)
    }

    pub fn count_in(&self, file: &str) -> usize {
        self.places.get(file).into_iter().flatten().filter(|(_, number)| number.is_some()).count()
    }
}

impl Passages {
    pub fn read(file: &str, bytes: &[u8], marks: &Marks) -> Self {
        let marks = marks.places.get(file).map_or(&[][..], Vec::as_slice);
        // A file that is given only to be read is shown at more length.
        Self::new(file, bytes, marks, if marks.is_empty() { UNMARKED } else { MARKED })
    }

    pub fn whole(file: &str, bytes: &[u8]) -> Self {
        Self::new(file, bytes, &[], DELIVERED)
    }

    fn new(file: &str, bytes: &[u8], marks: &[(Location, Option<usize>)], first: u32) -> Self {
        let region =
            |within| Region { marks: marks.iter().filter(|(at, _)| at.within == within).collect(), first };
        let parts = match is_packed(file) {
            true => Document::read(file, bytes, ReadOptions::default())
                .map(|document| parts_of(&document, region))
                .map_err(|error| error.message),
            false => decode_text(bytes)
                .ok()
                .filter(|text| !text.contains('\0'))
                .map(|text| vec![region(Within::Text).lines(&text)])
                .ok_or_else(|| "it is neither text nor a document that can be read".to_owned()),
        };
        Self {
            file: file.to_owned(),
            problem: parts.as_ref().err().cloned(),
            parts: parts.unwrap_or_default(),
        }
    }
}

fn parts_of<'m>(document: &Document, region: impl Fn(Within) -> Region<'m>) -> Vec<Part> {
    let (paragraphs, mut number, mut parts) = (region(Within::Paragraphs), 0, Vec::new());
    for block in &document.blocks {
        let part = match block {
            Block::Table(table) => match table.origin {
                TableOrigin::Sheet => region(Within::Sheet(table.name.as_str().into())).table(table),
                TableOrigin::Numbered(number) => region(Within::Table(number)).table(table),
            },
            Block::Code { text, .. } | Block::Margin { text } => {
                Part::Paragraph(Stretch { text: text.clone(), ..Stretch::default() })
            }
            Block::Heading { label, text, .. } | Block::Paragraph { label, text, .. } => {
                number += 1;
                let text = label.as_ref().map_or_else(|| text.clone(), |label| format!("{label} {text}"));
                let stretch = Stretch { text, marks: paragraphs.cited(number, None), ..Stretch::default() };
                match block {
                    _ if !paragraphs.shows(number) => Part::Gap,
                    Block::Heading { .. } => Part::Heading(stretch),
                    _ => Part::Paragraph(stretch),
                }
            }
        };
        if !matches!((&part, parts.last()), (Part::Gap, Some(Part::Gap))) {
            parts.push(part);
        }
    }
    parts
}

impl Region<'_> {
    fn shows(&self, row: u32) -> bool {
        row <= self.first || self.marks.iter().any(|(at, _)| at.line.abs_diff(row) <= AROUND)
    }

    fn cited(&self, row: u32, column: Option<u32>) -> Vec<usize> {
        let is_here = |at: &Location| at.line == row && column.is_none_or(|column| at.column == column);
        self.marks.iter().filter(|(at, _)| is_here(at)).filter_map(|(_, number)| *number).collect()
    }

    /// Rows that are left out at the end leave one with no cells.
    fn rows<T>(
        &self,
        rows: impl Iterator<Item = (u32, T)>,
        cells: impl Fn(u32, T) -> Vec<Stretch>,
    ) -> Vec<Line> {
        let (mut lines, mut follows_gap) = (Vec::new(), false);
        for (number, row) in rows {
            if self.shows(number) {
                let is_read = self.marks.iter().any(|(at, cited)| at.line == number && cited.is_none());
                lines.push(Line { number, follows_gap, is_read, cells: cells(number, row) });
            }
            follows_gap = !self.shows(number);
        }
        lines.extend(follows_gap.then(|| Line { number: 0, follows_gap, is_read: false, cells: Vec::new() }));
        lines
    }

    fn table(&self, table: &Table) -> Part {
        // A sheet keeps only its filled cells, so each is put in its column, among the columns that have any.
        let shown = table.rows.iter().filter(|row| self.shows(row.index + 1));
        let columns: std::collections::BTreeSet<_> =
            shown.flat_map(|row| &row.cells).map(|cell| cell.column).collect();
        let is_sheet = table.origin == TableOrigin::Sheet;
        let rows = self.rows(table.rows.iter().map(|row| (row.index + 1, row)), |number, row| {
            let (mut cells, mut next) = (Vec::new(), 0);
            for cell in &row.cells {
                let end = cell.column + cell.column_span.max(1);
                let mut spans = [cell.row_span, cell.column_span];
                if is_sheet {
                    let skipped = columns.range(next.min(cell.column)..cell.column).count() as u32;
                    cells
                        .extend((skipped > 0).then(|| Stretch { spans: [1, skipped], ..Stretch::default() }));
                    spans = [1, columns.range(cell.column..end).count() as u32];
                }
                cells.push(Stretch {
                    text: cell.text.clone(),
                    marks: self.cited(number, Some(cell.column + 1)),
                    spans,
                });
                next = end;
            }
            cells
        });
        Part::Table { sheet: is_sheet.then(|| table.name.clone()), rows }
    }

    fn lines(&self, text: &str) -> Part {
        let lines = (1..).zip(text.lines());
        Part::Lines { rows: self.rows(lines, |number, line| self.line(number, line)) }
    }

    /// Its cited values, and what lies between them.
    fn line(&self, number: u32, line: &str) -> Vec<Stretch> {
        let offset =
            |column: u32| line.char_indices().nth(column as usize - 1).map_or(line.len(), |(at, _)| at);
        let cited = self.marks.iter().filter(|(at, cited)| at.line == number && cited.is_some());
        let end = |at: &Location| if at.end_line == number { offset(at.end_column) } else { line.len() };
        let ranges: BTreeMap<_, _> = cited.map(|(at, _)| (at.column, offset(at.column)..end(at))).collect();
        let (mut stretches, mut done) = (Vec::new(), 0);
        for (column, range) in ranges {
            let start = range.start.max(done);
            stretches.push(shortened(&line[done..start]));
            done = range.end.max(start);
            let (text, marks) = (line[start..done].to_owned(), self.cited(number, Some(column)));
            stretches.push(Stretch { text, marks, ..Stretch::default() });
        }
        stretches.push(shortened(&line[done..]));
        stretches
    }
}

fn shortened(text: &str) -> Stretch {
    let (head, tail) = (text.char_indices().nth(REACH), text.char_indices().nth_back(REACH));
    let text = match head.zip(tail).filter(|_| text.len() > 20 * REACH) {
        Some(((head, _), (tail, _))) => format!("{} … {}", &text[..head], &text[tail..]),
        None => text.to_owned(),
    };
    Stretch { text, ..Stretch::default() }
}
