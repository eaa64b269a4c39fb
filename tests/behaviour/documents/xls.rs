//! Excel's old format, built record by record.

use std::io::{Cursor, Write};

use iwe::documents::CellKind;

use super::{cells, read, refusal};

fn record(kind: u16, words: &[u16], rest: &[u8]) -> Vec<u8> {
    let head = [kind, (2 * words.len() + rest.len()) as u16];
    head.iter().chain(words).flat_map(|word| word.to_le_bytes()).chain(rest.iter().copied()).collect()
}

fn number(row: u16, column: u16, style: u16, value: f64) -> Vec<u8> {
    record(0x203, &[row, column, style], &value.to_le_bytes())
}

/// Style 1 is the built-in percentage, style 2 shows 万元, and style 3 is a code of four digits.
fn xls(sheets: &[Vec<u8>]) -> Vec<u8> {
    let substream = |kind, records: &[u8]| {
        [&record(0x809, &[0x600, kind, 0, 0, 0, 0, 0, 0], &[]), records, &record(0xa, &[], &[])].concat()
    };
    let wide: Vec<u8> = "0\"万元\"".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut globals = record(0x41e, &[164, 5], &[&[1], &*wide].concat());
    globals.extend(record(0x41e, &[165, 4], b"\x000000"));
    globals.extend([0, 9, 164, 165].into_iter().flat_map(|format| record(0xe0, &[0, format], &[0; 16])));
    let bound = |start: usize, name: u8| record(0x85, &[start as u16, 0, 0], &[1, 0, name]);
    let mut start = substream(5, &globals).len() + sheets.len() * bound(0, 0).len();
    let sheets: Vec<_> = sheets.iter().map(|records| substream(0x10, records)).collect();
    for (sheet, name) in sheets.iter().zip((b'A'..=b'Z').rev()) {
        globals.extend(bound(start, name));
        start += sheet.len();
    }
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let stream = [substream(5, &globals), sheets.concat()].concat();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn a_footer_is_text() {
    let sheet = [record(0x15, &[8], b"\0&CAcme&P"), number(0, 0, 0, 7.0)].concat();
    assert_eq!(super::read("a.xls", xls(&[sheet])).text(), "Z\n7\nAcme");
}

#[test]
fn each_number_has_its_own_format() {
    let whole = |value: u16| [value << 2 | 2, 0];
    let several =
        record(0xbd, &[&[1, 0, 2][..], &whole(120), &[3], &whole(7), &[0], &whole(5), &[2]].concat(), &[]);
    let first = [number(0, 0, 1, 0.15), number(0, 1, 0, 0.15), several].concat();
    let document = read("a.xls", xls(&[first, number(0, 0, 2, 1.5)]));
    assert_eq!(cells(&document), ["0,0 0.15", "0,1 0.15", "1,0 120万元", "1,1 0007", "1,2 5", "0,0 1.5万元"]);
    let kinds = document.tables().next().unwrap().rows[0].cells.iter().map(|cell| cell.kind);
    assert!(kinds.eq([CellKind::Percent, CellKind::Number]));
    assert_eq!(document.warnings, [""; 0]);
}

#[test]
fn cells_far_apart_are_refused_before_they_are_laid_out() {
    let corners = [number(0, 0, 0, 1.0), number(65_535, 1000, 0, 1.0)].concat();
    assert_eq!(
        refusal("a.xls", xls(&[corners])),
        "the file has more than the limit of 20 million cells and paragraphs"
    );
}
