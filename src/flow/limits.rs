//! The limits of a workflow and a run. `docs/limits.md` lists them.

/// Stages of one workflow.
pub const STAGES: usize = 2_000;
/// Nodes of one stage.
pub const NODES: usize = 10_000;
/// Times that a stage may send the work back.
pub const ROUNDS: u32 = 100;
/// Tools declared for one episode.
pub const TOOLS: usize = 100;
/// Bytes of a reason for sending back or redoing.
pub const REASON: usize = 16 << 10;
