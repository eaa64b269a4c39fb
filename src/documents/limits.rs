//! The limits on one document. `docs/limits.md` lists them for users.

use super::ReadError;

/// Bytes of a file.
pub const FILE_BYTES: u64 = 512 << 20;
/// Bytes of the XML in a zipped file, unpacked. Pictures and other media are never unpacked.
pub const UNPACKED_BYTES: u64 = 1 << 30;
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
            let millions = PIECES / 1_000_000;
            Err(ReadError::too_large(format!(
                "has more than the limit of {millions} million cells and paragraphs"
            )))
        } else if self.bytes > TEXT_BYTES {
            Err(ReadError::too_large(format!("has more than the limit of {} MiB of text", TEXT_BYTES >> 20)))
        } else {
            Ok(())
        }
    }
}
