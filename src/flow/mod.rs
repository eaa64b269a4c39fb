//! Workflows: the runtime holds the process, and agents only do the work.
//!
//! A *run* of a workflow has a *node* for each stage, or for each record of a stage's plan. A node is worked
//! on in an ordinary episode, which sees only the registered deliverables of what the node builds on.
//!
//! ```
//! # let state = tempfile::tempdir().unwrap();
//! use iwe::flow::NodeState;
//!
//! let mut environment = iwe::Environment::new("workspaces/equity-research").with_state(state.path());
//! let run = environment.start_run("research", &[("director".into(), "my-agent".into())])?.run;
//! assert!(environment.open_node(&run, "outline", "my-agent").is_err());
//!
//! let started = environment.open_node(&run, "framing", "my-agent")?;
//! // Here the agent writes in `started.dir`, and `submit` takes its work to the gate.
//! assert_eq!(environment.run_status(&run)?.nodes[0].state, NodeState::Open);
//! # Ok::<(), iwe::Error>(())
//! ```
//!
//! A surface that agents can reach may offer `workflows`, `runs`, `run_status`, `open_node`, `declare_tools`
//! and `send_back`. `start_run`, `redo` and `apply_run` are for whoever orders the work and pays for it.

mod apply;
mod back;
mod board;
mod check;
mod definition;
mod graph;
mod limits;
mod load;
mod mermaid;
mod open;
mod passing;
mod run;
mod status;
mod view;

pub use apply::AppliedRun;
pub use definition::{BackTo, Gate, Stage, Workflow};
pub(crate) use load::workflows;
pub(crate) use passing::{Cause, Outcome, check_outsider, pass_gate};
pub use status::{
    Edge, EdgeKind, Node, NodeEvent, NodeState, Registered, RunStatus, RunSummary, StageStatus,
};
#[cfg(feature = "client")]
pub(crate) use {definition::ANYONE, limits::REASON, run::is_among};

pub use crate::store::flows::{Deliverable, EventKind};
