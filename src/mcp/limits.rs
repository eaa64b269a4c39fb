//! The limits of the protocol. Those of the replies are a seat's. `docs/limits.md` lists both for users.

/// Bytes of one message. A file at its own limit fits, however it is escaped.
pub const MESSAGE_BYTES: usize = 64 << 20;
/// Problems listed by a call that failed.
pub const PROBLEMS: usize = 5;
/// Bytes of each one's message or help.
pub const PROBLEM_BYTES: usize = 1_000;
