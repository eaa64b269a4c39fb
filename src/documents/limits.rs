//! The limits on one document. `docs/limits.md` lists them for users.

use super::ReadError;

/// Bytes of a file.
pub const FILE_BYTES: u64 = 512 << 20;
/// Bytes of the XML in a zipped file, or of a PDF's streams, unpacked. Pictures and other media are never unpacked.
pub const UNPACKED_BYTES: u64 = 1 << 30;
/// Bytes of the commands that draw one page of a PDF, unpacked.
#[cfg(feature = "pdf")]
pub const PAGE_BYTES: u64 = 64 << 20;
/// Line ends and marks in Markdown. Its parser keeps a node or two for each.
pub const MARKS: usize = 5_000_000;
/// Columns of a sheet: more than any program has, and few enough to keep a list of.
pub const COLUMNS: u32 = 1 << 20;
/// Levels of XML elements, or of Markdown's lists and quotes.
pub const NESTING: usize = 256;
/// Cells and paragraphs.
pub const PIECES: usize = 20_000_000;
/// Bytes of text, with shared strings and repeated cells written out.
pub const TEXT_BYTES: usize = 1 << 30;
/// Places in the grids of all its tables, empty ones included.
pub const GRID_PLACES: usize = 100_000_000;
/// Sections of a document that is split into files.
pub const SPLIT_FILES: usize = 10_000;

/// Refuses Markdown before it is parsed.
pub fn check_marks(markdown: &str) -> Result<(), ReadError> {
    let is_mark = |byte: &u8| b"\n\r*_~`[]<>|&\\-+".contains(byte);
    if markdown.len() > MARKS && markdown.bytes().filter(is_mark).count() > MARKS {
        let millions = MARKS / 1_000_000;
        return Err(ReadError::too_large(format!(
            "has more than the limit of {millions} million lines and marks of Markdown"
        )));
    }
    Ok(())
}

/// What a document has used up so far.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    pieces: usize,
    bytes: usize,
}

impl Budget {
    /// Counts one cell or paragraph.
    pub fn spend(&mut self, text: &str) -> Result<(), ReadError> {
        self.spend_on(1, text.len())
    }

    /// Whether this many more would fit.
    pub fn check(mut self, pieces: usize) -> Result<(), ReadError> {
        self.spend_on(pieces, 0)
    }

    pub fn spend_on(&mut self, pieces: usize, bytes: usize) -> Result<(), ReadError> {
        self.pieces = self.pieces.saturating_add(pieces);
        self.bytes = self.bytes.saturating_add(bytes);
        if self.pieces > PIECES {
            Err(ReadError::too_many_pieces())
        } else if self.bytes > TEXT_BYTES {
            Err(ReadError::too_large(format!("has more than the limit of {} MiB of text", TEXT_BYTES >> 20)))
        } else {
            Ok(())
        }
    }
}
