//! Reads workbooks and CSV. Each sheet becomes a heading and a table of its filled cells.

mod biff;
mod excel;
mod formats;
mod open_document;
mod values;
mod xls;
mod xlsx;

use super::limits::{Budget, COLUMNS};
use super::{Block, Cell, CellKind, Document, ReadError, ReadOptions, Row, Table, TableOrigin};

pub use open_document::ods;
pub use xls::xls;
pub use xlsx::xlsx;

pub fn csv(name: &str, text: &str) -> Result<Document, ReadError> {
    // A first line such as `sep=;` is a note to Excel, and no row.
    let is_note = |line: &str| line.starts_with("sep=") && line.trim_end_matches('\r').len() == 5;
    let text = text.split_once('\n').filter(|(first, _)| is_note(first)).map_or(text, |(_, rest)| rest);
    let mut book = Book::default();
    for (fields, row) in super::csv::rows(text).zip(0..) {
        for field in fields? {
            book.add(row, Cell::new(field.column as u32, CellKind::Text, field.text.into_owned()))?;
        }
    }
    let table = Table { name: name.to_owned(), origin: TableOrigin::Sheet, rows: book.rows };
    Ok(Document { blocks: vec![Block::Table(table)], warnings: Vec::new() })
}

/// A merged region: its first and last row and column.
struct Region {
    start: (u32, u32),
    end: (u32, u32),
}

/// Gathers a workbook, sheet by sheet.
#[derive(Default)]
struct Book {
    document: Document,
    budget: Budget,
    /// Of the sheet being read.
    rows: Vec<Row>,
}

impl Book {
    fn wants(&mut self, name: &str, hidden: bool, options: ReadOptions) -> bool {
        if hidden && !options.hidden {
            self.document.warnings.push(format!("the hidden sheet `{name}` is left out"));
        }
        !hidden || options.hidden
    }

    fn add(&mut self, row: u32, mut cell: Cell) -> Result<(), ReadError> {
        if cell.text.trim_start().is_empty() {
            return Ok(());
        }
        if cell.column >= COLUMNS {
            return Err(ReadError::too_wide());
        }
        self.budget.spend(&cell.text)?;
        if cell.kind == CellKind::Text && cell.text.contains('\r') {
            cell.text = cell.text.replace("\r\n", "\n").replace('\r', "\n");
        }
        match self.rows.last_mut() {
            Some(last) if last.index == row => last.cells.push(cell),
            last => {
                let mut cells = Vec::with_capacity(last.map_or(1, |last| last.cells.len()));
                cells.push(cell);
                self.rows.push(Row { index: row, cells });
            }
        }
        Ok(())
    }

    fn end_sheet(&mut self, name: &str, merged: Vec<Region>) {
        let mut rows = in_order(std::mem::take(&mut self.rows));
        for Region { start, end } in merged {
            if let Some(cell) = cell_at(&mut rows, start) {
                cell.row_span = end.0.saturating_sub(start.0).saturating_add(1);
                cell.column_span = end.1.min(COLUMNS).saturating_sub(start.1) + 1;
            }
        }
        let cells = rows.iter().flat_map(|row| row.cells.iter().map(|cell| (row.index, cell)));
        let mut uncomputed = cells.filter(|(_, cell)| cell.kind == CellKind::Uncomputed);
        if let Some((row, cell)) = uncomputed.next() {
            let place = format!("`{name}!{}{}`", values::column_name(cell.column), u64::from(row) + 1);
            let which = match uncomputed.count() {
                0 => format!("the formula in {place} has"),
                more => format!("the formula in {place} and {more} more have"),
            };
            self.document
                .warnings
                .push(format!("{which} no stored value: open the workbook and save it again"));
        }
        self.document.blocks.extend([
            Block::Heading { level: 1, label: None, text: name.to_owned() },
            Block::Table(Table { name: name.to_owned(), origin: TableOrigin::Sheet, rows }),
        ]);
    }
}

/// Programs other than Excel may write cells in any order, and one twice. The later one counts.
fn in_order(mut rows: Vec<Row>) -> Vec<Row> {
    if !rows.is_sorted_by(|a, b| a.index < b.index) {
        rows.sort_by_key(|row| row.index);
        rows.dedup_by(|later, earlier| {
            let same = later.index == earlier.index;
            if same {
                earlier.cells.append(&mut later.cells);
            }
            same
        });
    }
    for row in rows.iter_mut().filter(|row| !row.cells.is_sorted_by(|a, b| a.column < b.column)) {
        row.cells.reverse();
        row.cells.sort_by_key(|cell| cell.column);
        row.cells.dedup_by_key(|cell| cell.column);
    }
    rows
}

fn cell_at(rows: &mut [Row], (row, column): (u32, u32)) -> Option<&mut Cell> {
    let cells = &mut rows[rows.binary_search_by_key(&row, |row| row.index).ok()?].cells;
    let place = cells.binary_search_by_key(&column, |cell| cell.column).ok()?;
    cells.get_mut(place)
}
