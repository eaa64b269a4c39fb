//! What calamine keeps to itself of an xls: each cell's number format, and each sheet's header and footer.

use std::io::{self, Cursor, Read};

use encoding_rs::UTF_16LE;
use foldhash::HashMap;

use super::formats::Format;
use crate::documents::text::{decode, encoding_of};

// The types of record, by their names in [MS-XLS].
const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000a;
const HEADER: u16 = 0x0014;
const FOOTER: u16 = 0x0015;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00bd;
const XF: u16 = 0x00e0;
const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const BOF: u16 = 0x0809;

/// The version of Excel 97 and later, whose text is Unicode.
const BIFF8: u16 = 0x0600;
/// The built-in formats that change a number's meaning.
const BUILT_IN: [(u16, &str); 2] = [(9, "0%"), (10, "0.00%")];

#[derive(Default)]
pub struct Formats {
    stream: Vec<u8>,
    by_id: HashMap<u16, Option<Format>>,
    /// The format's id for each style.
    styles: Vec<u16>,
    /// Where each sheet's records start.
    sheets: Vec<usize>,
}

impl Formats {
    pub fn read(bytes: &[u8]) -> io::Result<Self> {
        let (mut file, mut own) = (cfb::CompoundFile::open(Cursor::new(bytes))?, Self::default());
        file.open_stream("Workbook").or_else(|_| file.open_stream("Book"))?.read_to_end(&mut own.stream)?;
        own.by_id.extend(BUILT_IN.map(|(id, code)| (id, Format::parse(code))));
        let is_unicode = word(&own.stream, 4) == Some(BIFF8);
        for (kind, data) in records(&own.stream) {
            match (kind, word(data, 0), word(data, 2)) {
                (FORMAT, Some(id), _) => {
                    _ = own.by_id.insert(id, Format::parse(&code(&data[2..], is_unicode)))
                }
                (XF, _, id) => own.styles.push(id.unwrap_or(0)),
                (BOUND_SHEET, Some(low), Some(high)) => {
                    own.sheets.push(usize::from(high) << 16 | usize::from(low))
                }
                _ => {}
            }
        }
        Ok(own)
    }

    /// A sheet's header and footer, with their codes.
    pub fn margins(&self, sheet: usize) -> impl Iterator<Item = String> {
        let is_unicode = word(&self.stream, 4) == Some(BIFF8);
        let own = self.records_of(sheet).filter(|(kind, _)| [HEADER, FOOTER].contains(kind));
        own.map(move |(_, data)| code(data, is_unicode))
    }

    fn records_of(&self, sheet: usize) -> impl Iterator<Item = (u16, &[u8])> {
        records(self.sheets.get(sheet).and_then(|start| self.stream.get(*start..)).unwrap_or_default())
    }

    /// By row and column, the numbers whose format changes their meaning.
    pub fn of_sheet(&self, sheet: usize) -> HashMap<(u32, u32), &Format> {
        let mut found = HashMap::default();
        for (kind, data) in self.records_of(sheet) {
            let count = match kind {
                NUMBER | RK | FORMULA => 1,
                MUL_RK => data.len().saturating_sub(6) / 6,
                _ => 0,
            };
            found.extend((0..count).filter_map(|at| {
                let id = self.styles.get(usize::from(word(data, 4 + 6 * at)?))?;
                let place = (word(data, 0)?.into(), u32::from(word(data, 2)?) + at as u32);
                Some((place, self.by_id.get(id)?.as_ref()?))
            }));
        }
        found
    }
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().copied().map(u16::from_le_bytes)
}

/// The type and data of each record from a `BOF` to its `EOF`, without those of the charts in between.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    let all = std::iter::from_fn(move || {
        let (kind, data) = (word(rest, 0)?, rest.get(4..)?.get(..word(rest, 2)?.into())?);
        rest = &rest[4 + data.len()..];
        depth += i64::from(kind == BOF) - i64::from(kind == EOF);
        (depth > 0).then_some((depth, kind, data))
    });
    all.filter_map(|(depth, kind, data)| (depth == 1).then_some((kind, data)))
}

/// The text of a `Format`, `Header` or `Footer` record, which follows its length.
fn code(data: &[u8], is_unicode: bool) -> String {
    match (is_unicode, data) {
        (true, [_, _, flags, text @ ..]) if flags & 1 == 1 => decode(text, UTF_16LE).0,
        (true, [_, _, _, text @ ..]) => text.iter().copied().map(char::from).collect(),
        (false, [_, text @ ..]) => decode(text, encoding_of(text, true)).0,
        _ => String::new(),
    }
}
