//! Excel's old format, through calamine.

use std::io::Cursor;

use calamine::{Data, Reader, Xls, XlsError, XlsOptions};

use super::biff::Formats;
use super::excel::{cell, uncomputed, wanted_sheets};
use super::{Book, Region};
use crate::documents::{Document, ReadError, ReadOptions, limits, margins};

pub fn xls(bytes: &[u8], options: ReadOptions) -> Result<Document, ReadError> {
    let refused = |error| match error {
        XlsError::Password => ReadError::encrypted(),
        XlsError::CellLimitExceeded { .. } => ReadError::too_many_pieces(),
        error => ReadError::damaged(error),
    };
    // Each sheet is laid out whole, so its empty cells count too.
    let mut bounded = XlsOptions::default();
    bounded.max_cells = limits::PIECES;
    let mut workbook = Xls::new_with_options(Cursor::new(bytes), bounded).map_err(refused)?;
    let (mut book, is_1904) = (Book::default(), workbook.has_1904_epoch());
    let formats = Formats::read(bytes).map_err(ReadError::damaged)?;
    let names = workbook.sheet_names();
    for name in wanted_sheets(&workbook, &mut book, options) {
        let sheet = names.iter().position(|own| *own == name).unwrap_or_default();
        let format_at = formats.of_sheet(sheet);
        book.document.blocks.extend(formats.margins(sheet).map(|coded| margins::of_sheet(&coded)));
        let formulas = workbook.worksheet_formula(&name).map_err(refused)?;
        let (top, left) = formulas.start().unwrap_or_default();
        let range = workbook.worksheet_range(&name).map_err(refused)?;
        for (row, column, formula) in formulas.used_cells() {
            let (row, column) = (top + row as u32, left + column as u32);
            if range.get_value((row, column)).is_none_or(|value| *value == Data::Empty) {
                book.add(row, uncomputed(column, formula))?;
            }
        }
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let (row, column) = (top + row as u32, left + column as u32);
            book.add(row, cell(column, value.clone(), format_at.get(&(row, column)).copied(), is_1904))?;
        }
        let merged = workbook.merge_cells_by_sheet_name(&name).map_err(refused)?;
        book.end_sheet(
            &name,
            merged.into_iter().map(|region| Region { start: region.start, end: region.end }).collect(),
        );
    }
    Ok(book.document)
}
