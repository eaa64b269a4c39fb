//! Judges an AI agent's work against a workspace: a folder of schemas, policies and materials.
//!
//! Load a [`Workspace`] once, then check its files, or records held in memory, as often as you like:
//!
//! ```
//! use iwe::{Inputs, Verdict, Workspace};
//!
//! let workspace = Workspace::load("workspaces/ict-review")?;
//! assert_eq!(workspace.check()?.verdict(), Verdict::Accept);
//!
//! let draft = Inputs::new().json("projects", r#"[{"id": "P-2026-0000001"}]"#);
//! let report = workspace.check_with(draft)?;
//! assert_eq!(report.verdict(), Verdict::Reject);
//! for finding in report.findings() {
//!     println!("{} at {}: {}", finding.rule, finding.pointer, finding.message);
//! }
//! # Ok::<(), iwe::Error>(())
//! ```
//!
//! Work that is wrong, malformed or missing gives a [`Report`]. An [`Error`] means that the workspace
//! itself is broken, and that nothing should be rewarded or paid on its word.

mod cases;
mod diagnostic;
mod engine;
mod error;
mod facts;
mod framework;
mod limits;
mod materials;
mod parallel;
mod policy;
mod report;
mod workspace;

pub use cases::{CaseResult, Coverage, TestRun};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use engine::Verdict;
pub use error::Error;
pub use facts::{Date, DateError, Number, NumberError};
pub use policy::Layer;
pub use report::{Finding, Format, RecordResult, Report};
pub use workspace::{Brief, Inputs, Workspace};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
