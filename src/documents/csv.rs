//! Cuts CSV into rows of cells that know their places.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::ReadError;
use super::limits::COLUMNS;
use super::problem::Unreadable;
use crate::diagnostic::Span;
use crate::limits;

pub const SEPARATORS: [u8; 4] = *b",;\t|";
/// How much of a file's top tells its separator.
const SAMPLE_BYTES: usize = 1 << 20;
const SAMPLE_ROWS: usize = 50;

pub struct Field<'t> {
    pub text: Cow<'t, str>,
    pub span: Span,
    pub column: usize,
}

/// Every row, where no framework says which is the header.
pub fn rows(text: &str) -> Rows<'_, Field<'_>> {
    // The right separator cuts the most rows to one width. Of two that do, it gives the wider rows.
    let regularity = |separator: &u8| {
        let rows = Rows::<Field>::new(text, 0..text.floor_char_boundary(SAMPLE_BYTES), *separator);
        let mut widths: Vec<_> = rows.take(SAMPLE_ROWS).map_while(Result::ok).map(|row| row.len()).collect();
        widths.retain(|width| *width > 1);
        widths.sort_unstable();
        widths.chunk_by(usize::eq).map(|alike| (alike.len(), alike[0])).max()
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(regularity).unwrap_or(b',');
    Rows::new(text, 0..text.len(), separator)
}

pub struct Rows<'t, C> {
    text: &'t str,
    pub offset: usize,
    reader: csv_core::Reader,
    /// Where the parser writes. Cells are cut from the text instead, to keep their places.
    scratch: [u8; 256],
    /// The cells of the last row, and so likely of the next.
    width: usize,
    cell: PhantomData<fn() -> C>,
}

impl<'t, C> Rows<'t, C> {
    pub fn new(text: &'t str, range: Range<usize>, separator: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator).build();
        Self {
            text: &text[..range.end],
            offset: range.start,
            reader,
            scratch: [0; 256],
            width: 0,
            cell: PhantomData,
        }
    }

    /// Cuts what is left into runs of whole rows, of about so many bytes.
    pub fn into_blocks(mut self, bytes: usize) -> Result<Vec<Range<usize>>, Unreadable> {
        let (mut blocks, mut start, mut row_start) = (Vec::new(), self.offset, self.offset);
        while self.text.len() - start > bytes {
            // Without quotes, every line break ends a row.
            let ahead = &self.text.as_bytes()[start..start + bytes];
            if self.offset == start
                && memchr::memchr(b'"', ahead).is_none()
                && let Some(end) = memchr::memrchr(b'\n', ahead)
            {
                blocks.push(start..start + end + 1);
                (start, row_start, self.offset) = (start + end + 1, start + end + 1, start + end + 1);
                continue;
            }
            let Some(ends_row) = self.next_field() else { break };
            if self.offset - row_start > limits::RECORD_BYTES {
                return Err(Unreadable::too_large(row_start));
            } else if ends_row {
                row_start = self.offset;
                if self.offset - start >= bytes {
                    blocks.push(std::mem::replace(&mut start, self.offset)..self.offset);
                }
            }
        }
        blocks.push(start..self.text.len());
        Ok(blocks)
    }

    /// Moves past a field, and tells whether it ends its row.
    fn next_field(&mut self) -> Option<bool> {
        // The parser sees a quote only at a field's very start, but people type `a, "b, c"`.
        let unpadded = self.text[self.offset..].trim_start_matches(' ');
        if unpadded.starts_with('"') {
            self.offset = self.text.len() - unpadded.len();
        }
        loop {
            let input = &self.text.as_bytes()[self.offset..];
            let (result, read, _) = self.reader.read_field(input, &mut self.scratch);
            self.offset += read;
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::Field { record_end } => return Some(record_end),
                ReadFieldResult::End => return None,
            }
        }
    }

    fn cell(&self, consumed: Range<usize>, ends_row: bool, column: usize) -> Result<Field<'t>, Unreadable> {
        let raw = &self.text[consumed.start..consumed.end - usize::from(!ends_row)];
        let unpadded = raw.trim_start();
        let (start, raw) = (consumed.start + raw.len() - unpadded.len(), unpadded.trim_end());
        let text = match raw.strip_prefix('"').map(unquote) {
            None => Cow::Borrowed(raw),
            Some(Some(text)) => text,
            // The parser forgives this, and would take the rows below for part of the cell.
            Some(None) => {
                let problem = Unreadable::at(start, "this quote is not closed at the end of its cell");
                return Err(problem.with_hint("quote the whole cell, and double each quote inside it"));
            }
        };
        Ok(Field { text, span: (start..start + raw.len()).into(), column })
    }
}

/// The text after an opening quote, if it is closed and every quote within is doubled.
fn unquote(rest: &str) -> Option<Cow<'_, str>> {
    let inner = rest.strip_suffix('"')?;
    let (mut quotes, mut text, mut from) = (memchr::memchr_iter(b'"', inner.as_bytes()), String::new(), 0);
    while let Some(first) = quotes.next() {
        let second = quotes.next().filter(|second| *second == first + 1)?;
        text.reserve(inner.len() - from);
        text.push_str(&inner[from..second]);
        from = second + 1;
    }
    Some(if from == 0 { inner.into() } else { (text + &inner[from..]).into() })
}

impl<'t, C: From<Field<'t>>> Iterator for Rows<'t, C> {
    type Item = Result<Vec<C>, Unreadable>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row = Vec::with_capacity(self.width);
        loop {
            let start = self.offset;
            let ends_row = self.next_field()?;
            match self.cell(start..self.offset, ends_row, row.len()) {
                Ok(_) if row.len() == COLUMNS as usize => {
                    return Some(Err(Unreadable::from(ReadError::too_wide()).shifted(start as u64)));
                }
                Ok(cell) => row.push(cell.into()),
                Err(problem) => return Some(Err(problem)),
            }
            if ends_row {
                self.width = row.len();
                return Some(Ok(row));
            }
        }
    }
}
