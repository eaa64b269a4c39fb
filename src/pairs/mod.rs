//! Training data from the work that was judged.

#[cfg(feature = "web")]
pub mod browse;
pub mod context;
pub mod exporter;
mod files;
mod filters;
mod rows;
mod sources;
mod spool;
mod summary;
mod unapproved;
mod versions;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

pub use rows::PairFormat;
pub use summary::PairSummary;

use crate::diagnostic::Diagnostic;
use crate::{Environment, Error, Number};
use exporter::Exporter;

/// Which rows to export, and how. By default: every pair of every episode, as TRL takes them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PairOptions {
    /// The shape of a row.
    pub format: PairFormat,
    /// If any are given, only pairs that one of these rules decided.
    pub rules: Vec<String>,
    /// If any are given, only these agents' episodes.
    pub agents: Vec<String>,
    /// If any are given, only these tasks.
    pub tasks: Vec<String>,
    /// Only pairs whose sides are at least this many points apart.
    pub min_margin: Option<Number>,
    /// Only pairs whose `chosen` is accepted.
    pub accepted_only: bool,
    /// Also pair the last versions of a task's episodes with each other.
    pub across_episodes: bool,
    /// Pair the records in this folder with the present outputs, and read no episodes.
    pub drafts: Option<PathBuf>,
    /// Set some tasks aside for testing.
    pub split: Option<Split>,
}

/// A train/test split by task, in which no subject is on both sides.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The share of tasks to test on, between 0 and 1.
    pub test_share: f64,
    /// The same seed and tasks give the same split.
    pub seed: u64,
}

impl Environment {
    /// Writes rows as JSON Lines, one at a time. A split needs [`Self::export_pairs`].
    pub fn write_pairs(&mut self, options: &PairOptions, mut out: impl Write) -> Result<PairSummary, Error> {
        if options.split.is_some() {
            return Err(Diagnostic::error(
                "usage",
                "a split makes two files, so it needs a path to write to",
            )
            .into());
        }
        self.pairs(options, &mut out, &mut io::sink())
    }

    fn pairs(
        &mut self,
        options: &PairOptions,
        train: &mut dyn Write,
        test: &mut dyn Write,
    ) -> Result<PairSummary, Error> {
        if options.split.is_some_and(|split| !(split.test_share > 0.0 && split.test_share < 1.0)) {
            return Err(
                Diagnostic::error("usage", "the share of tasks to test on lies between 0 and 1").into()
            );
        } else if options.drafts.is_some() && (options.across_episodes || !options.agents.is_empty()) {
            return Err(
                Diagnostic::error("usage", "drafts come from no episode, so they have no agent").into()
            );
        }
        let mut exporter = Exporter::new(options, train)?;
        exporter.dropped = self.read(|store, _| store.dropped_pairs())?;
        self.stages().opinions = Arc::new(self.read(|store, _| store.opinions())?);
        let exported = match &options.drafts {
            Some(folder) => exporter.drafts(self, folder),
            None => self.read(|store, stages| exporter.episodes(store, stages)),
        };
        self.stages().opinions = Arc::default();
        exported?;
        exporter.names.check(options)?;
        let Exporter { spool, mut summary, out, .. } = exporter;
        summary.test_rows = options.split.map(|split| spool.deal(split, out, test)).transpose()?;
        Ok(summary)
    }
}
