//! The limits of a run. `docs/limits.md` lists them for users.

use std::time::Duration;

/// Tasks worked at once.
pub const JOBS: usize = 256;
/// Tasks that may fail one after another before a run stops.
pub const FAILURES: usize = 3;
/// One turn of a command, unless the user says otherwise.
pub const TURN: Duration = Duration::from_secs(1800);
/// What a command may print in one turn.
pub const LOG_BYTES: u64 = 256 << 20;
