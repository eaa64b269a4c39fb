//! Rewards for training: a model's completion is judged alone, as an episode of its task would judge it.
//!
//! ```
//! let workspace = iwe::Workspace::load("workspaces/ict-review")?;
//! let scorer = iwe::reward::Scorer::new(&workspace)?;
//! assert!(scorer.prompt("file-0007")?.contains("P-2026-0000007"));
//! assert_eq!(scorer.score("file-0007", "I give up.")?.reward, 0.0);
//! # Ok::<(), iwe::Error>(())
//! ```

mod answer;
mod completion;
mod documents;
mod files;
mod limits;
mod panel;
mod prompt;
mod scored;
mod scorer;
mod worker;

pub use crate::episode::Answered;
pub(crate) use answer::Answer;
pub use completion::escalation;
#[cfg(feature = "client")]
pub(crate) use completion::plea;
pub(crate) use files::blank_files;
pub use scored::Scored;
pub use scorer::Scorer;
