//! Limits of size and time. `docs/limits.md` lists them for users.

use std::time::Duration;

/// Bytes of one request: about two million tokens of English.
pub const REQUEST_BYTES: usize = 8 << 20;
/// No server cuts a prompt to fewer tokens. One that counts fewer may be leaving out what it had cached.
pub const SMALLEST_CONTEXT: u64 = 1000;
/// Bytes of one reply.
pub const REPLY_BYTES: u64 = 16 << 20;
/// Bytes of a server's own words that a message quotes.
pub const QUOTED_BYTES: usize = 400;

/// To open a connection.
pub const CONNECT: Duration = Duration::from_secs(10);
/// For one attempt, unless the user says otherwise.
pub const TIMEOUT: Duration = Duration::from_secs(600);
/// The most that the user may say.
pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(86_400);
