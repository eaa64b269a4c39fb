//! CSV as people save it: any usual separator, a title above the header, blank rows.

use std::ops::Range;

use super::asides::{closing_rows, noted_unit};
use super::cell::Cell;
use super::header::Header;
use super::limits::HEADER_ROWS;
use super::table::{Outline, Table};
use super::{CHUNK_BYTES, Cursor, Parsed, Target, Unreadable, formula};
use crate::documents::csv::{self, Field, SEPARATORS};
use crate::facts::Builder;
use crate::parallel;

/// How much of a file's end is searched for a note on its unit.
const TAIL_BYTES: usize = 2048;

type Rows<'t> = csv::Rows<'t, Cell<'t>>;

impl<'t> From<Field<'t>> for Cell<'t> {
    #[inline]
    fn from(field: Field<'t>) -> Self {
        Self::new(formula::unguarded(field.text), field.span, field.column)
    }
}

/// The top of a file, down to its header.
pub(super) struct Top<'t> {
    pub separator: u8,
    pub header: Header,
    pub rows: Vec<Vec<Cell<'t>>>,
    /// Where the rows below the header start.
    pub start: usize,
}

pub fn read_records(text: &str, target: Target<'_>) -> Result<Parsed, Unreadable> {
    if text.trim().is_empty() {
        return Err(Unreadable::empty_file());
    }
    let top = Top::find(text, target)?;
    top.with_table(text, target, |table| read_rows(text, &top, table, target))?
}

fn read_rows(text: &str, top: &Top<'_>, table: &Table<'_>, target: Target<'_>) -> Result<Parsed, Unreadable> {
    let (start, rows) = (top.start, |range: Range<usize>| Rows::new(text, range, top.separator));
    let read_block = |block: Range<usize>| {
        let (mut builder, mut cursor) = (Builder::new(target.shapes), Cursor::new(&text[block.clone()]));
        for row in rows(block.clone()) {
            if let Some(tree) = table.record(&row?) {
                builder.add_tree(
                    &tree,
                    target.shape,
                    cursor.advance_to(tree.span.start as usize - block.start),
                );
            }
        }
        Ok((builder.take(), block.start))
    };
    let blocks = rows(start..text.len()).into_blocks(CHUNK_BYTES)?;
    let batches: Vec<Result<_, Unreadable>> =
        parallel::map(blocks.len(), 1, |block| read_block(blocks[block].clone()));
    let (mut parsed, mut cursor) = (Parsed::default(), Cursor::new(text));
    for read in batches {
        let (batch, start) = read?;
        parsed.batches.push((batch, 0, cursor.advance_to(start)));
    }
    Ok(parsed)
}

impl<'t> Top<'t> {
    pub fn find(text: &'t str, target: Target<'_>) -> Result<Self, Unreadable> {
        let mut best: Option<Self> = None;
        for separator in SEPARATORS {
            let head = 0..text.floor_char_boundary(4 * CHUNK_BYTES);
            let (mut reader, mut rows, mut ends) = (Rows::new(text, head, separator), Vec::new(), Vec::new());
            while rows.len() < HEADER_ROWS + 2
                && let Some(Ok(row)) = reader.next()
            {
                rows.push(row);
                ends.push(reader.offset);
            }
            let known = best.as_ref().map_or(0, |top| top.header.fields.len());
            // A separator that is not there can give no header of several fields.
            if rows.iter().all(|row| row.len() <= known) {
                continue;
            }
            if let Some(header) = Header::find(&rows, target.labels(), target.shapes)
                && header.fields.len() > known
            {
                best = Some(Self { separator, start: ends[header.rows.end - 1], header, rows });
            }
        }
        best.ok_or_else(|| Table::no_header(target))
    }

    pub fn with_table<T>(
        &self,
        text: &str,
        target: Target<'_>,
        work: impl FnOnce(&Table<'_>) -> T,
    ) -> Result<T, Unreadable> {
        let from = |start: usize| Rows::new(text, start..text.len(), self.separator);
        let each_row = |visit: &mut dyn FnMut(&[Cell<'_>])| {
            from(self.start).map_while(Result::ok).for_each(|row| visit(&row));
        };
        let tail = text.floor_char_boundary(text.len().saturating_sub(TAIL_BYTES));
        let tail = text[..tail].rfind('\n').map_or(0, |end| end + 1).max(self.start);
        let last_rows: Vec<_> = from(tail).filter_map(Result::ok).collect();
        let note = noted_unit(&self.rows[..self.header.rows.start], closing_rows(last_rows.iter()));
        let outline =
            Outline { header: &self.header, rows: &self.rows, note, separator: Some(self.separator) };
        Table::new(outline, target.labels(), target, &each_row).map(|table| work(&table))
    }
}
