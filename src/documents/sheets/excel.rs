//! What Excel's two formats share, as calamine gives them.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible};

use super::formats::Format;
use super::{Book, values};
use crate::documents::{Cell, CellKind, ReadOptions};

pub fn wanted_sheets<'a>(
    workbook: &impl Reader<Cursor<&'a [u8]>>,
    book: &mut Book,
    options: ReadOptions,
) -> Vec<String> {
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let wanted =
        sheets.filter(|sheet| book.wants(&sheet.name, sheet.visible != SheetVisible::Visible, options));
    wanted.map(|sheet| sheet.name.clone()).collect()
}

pub fn cell(column: u32, value: Data, format: Option<&Format>, is_1904: bool) -> Cell {
    let (kind, text) = match value {
        Data::Empty => (CellKind::Text, String::new()),
        Data::String(text) => (CellKind::Text, text),
        Data::Int(value) => (CellKind::Number, value.to_string()),
        Data::Float(value) => (CellKind::Number, values::number(value)),
        Data::Bool(value) => values::truth(value),
        Data::DateTime(value) => values::date(&value, is_1904),
        Data::DateTimeIso(text) => (CellKind::Date, values::iso_date(&text)),
        Data::DurationIso(text) => (CellKind::Date, values::iso_duration(&text)),
        Data::Error(error) => (CellKind::Error, error.to_string()),
    };
    let mut cell = Cell::new(column, kind, text);
    format.inspect(|format| format.apply(&mut cell));
    cell
}

pub fn uncomputed(column: u32, formula: &str) -> Cell {
    Cell::new(column, CellKind::Uncomputed, format!("={formula}"))
}
