//! The limits on reading tables. `docs/limits.md` lists them for users.

pub use crate::limits::{NESTING, RECORD_BYTES};

/// How far down a table its header may stand, in rows that are not empty.
pub const HEADER_ROWS: usize = 50;
/// Fields that a heading may name, past which no more nested ones are added.
pub const LABELLED_FIELDS: usize = 4096;
/// Bytes of memory for the cells of one workbook or Word file, with merged cells repeated in their rows.
pub const GRID_BYTES: usize = 1 << 30;
