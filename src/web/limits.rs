//! The server's limits. `docs/limits.md` lists them for users.

use std::time::Duration;

/// Bytes of a request's body.
pub const BODY_BYTES: usize = 16 << 20;
/// Bytes of the sign-in form, which anyone may send.
pub const FORM_BYTES: usize = 4 << 10;
/// How long a body may take to arrive.
pub const BODY_TIME: Duration = Duration::from_secs(120);
/// Requests that are worked on at once. Agents have lanes of their own, so that they never keep a person waiting.
pub const AGENT_LANES: usize = 8;
pub const PEOPLE_LANES: usize = 4;
/// Agents whose balances share a chart.
pub const CURVES: usize = 6;
/// Runs of workflows on a page.
pub const RUNS: u32 = 10;
/// Waiting episodes that are counted for the menu.
pub const COUNTED: u32 = 100;
/// Pages of skills that are kept, and for how many times as long as one took to make.
pub const KEPT: usize = 32;
pub const RESPITE: u32 = 10;
