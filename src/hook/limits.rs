//! The hook's limits. `docs/limits.md` lists them for users.

/// Bytes of an event, which holds all that a tool wrote.
pub const EVENT_BYTES: u64 = 256 << 20;
/// Bytes of the text in a reply, as JSON. Claude Code passes on no more than 10,000 characters.
pub const REPLY_BYTES: usize = 9_000;
/// Bytes of the reason why the hook could not answer.
pub const COMPLAINT_BYTES: usize = 1_000;
/// Stops that are blocked before the agent is let go.
pub const BLOCKS: u32 = 3;
