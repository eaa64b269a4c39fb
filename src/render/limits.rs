//! The limits of rendering. `docs/limits.md` lists them for users.

/// Steps of a template for one file. Making or reading 64 bytes of text is a step too.
pub const FUEL: u64 = 30_000_000;
/// Bytes of one filled template.
pub const TEXT_BYTES: usize = 32 << 20;
/// Levels of lists, quotes and emphasis within each other, and of a value that is `set`.
pub const NESTING: usize = 32;
/// Operators, filters and brackets in one tag, and `elif`s of the `if`s that are open. minijinja recurses on each.
pub const CHAIN: usize = 500;
/// Files of one call.
pub const FILES: usize = 100_000;
/// Bytes of all the files of one call, which are held in memory.
pub const TOTAL_BYTES: usize = 2 << 30;
/// Bytes of a file's name, before what tells it from another and its extension.
pub const NAME_BYTES: usize = 160;
/// Columns of a table in a Word file, which is Word's own limit.
pub const WORD_COLUMNS: usize = 63;
