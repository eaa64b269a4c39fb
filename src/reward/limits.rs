//! Limits on completions, and on the memory that scoring them takes. `docs/limits.md` lists them.

/// Bytes of one completion, reasoning included.
pub const COMPLETION_BYTES: usize = 16 << 20;
/// Threads that score one batch. Each holds the whole workspace in memory.
pub const THREADS: usize = 8;
/// Bytes of workspace files that those threads may hold between them. One thread is always allowed.
pub const HELD_BYTES: usize = 1 << 30;
/// Bytes of completions after which a thread loads the workspace afresh, to forget the keys that they made up.
pub const BYTES_BEFORE_RELOAD: usize = 1 << 30;
/// A judge's answers that are remembered. Past it, all are forgotten.
pub const KEPT_ANSWERS: usize = 250_000;
/// Bytes of work that a judge must have room for, before work can be blamed for its length.
pub const MODEST_WORK_BYTES: usize = 4 << 10;
