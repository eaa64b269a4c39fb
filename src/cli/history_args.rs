//! The arguments of the commands that use the store.

use std::path::PathBuf;

use crate::{Diagnostic, Environment, Error, Number, PairFormat, PairOptions, Split};
use clap::{Args, ValueHint};

use super::args::Folder;

const STATE_VARIABLE: &str = "IWE_STATE";

#[derive(Args)]
pub struct EpisodeArgs {
    #[command(flatten)]
    folder: Folder,
    /// The episode [default: the one whose folder this is]
    #[arg(long, value_name = "ID")]
    episode: Option<String>,
}

#[derive(Args)]
pub struct PairArgs {
    /// The shape of a row
    #[arg(long = "as", value_enum, default_value_t, value_name = "FORMAT")]
    shape: PairFormat,
    /// Write to this file or folder instead of standard output
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub out: Option<PathBuf>,
    /// Pair the records in this folder with the present outputs, and read no episodes
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    drafts: Option<PathBuf>,
    /// Only pairs that this rule decided; may be repeated
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// Only this agent's episodes; may be repeated
    #[arg(long, value_name = "NAME")]
    agent: Vec<String>,
    /// Only this task; may be repeated
    #[arg(long, value_name = "ID")]
    task: Vec<String>,
    /// Only pairs at least this many points apart
    #[arg(long, value_name = "POINTS", alias = "margin")]
    min_margin: Option<Number>,
    /// Only pairs whose chosen side is accepted
    #[arg(long, alias = "accepted")]
    accepted_only: bool,
    /// Also pair the last versions of a task's episodes with each other
    #[arg(long, alias = "across")]
    across_episodes: bool,
    /// Set this share of tasks aside, as NAME.test.jsonl beside NAME.train.jsonl
    #[arg(long, value_name = "SHARE", requires = "out")]
    split: Option<f64>,
    /// The seed of the split
    #[arg(long, default_value_t = 0, requires = "split")]
    seed: u64,
}

pub fn bare_episode(word: impl std::fmt::Display) -> String {
    format!("a bare `{word}` names a workspace's folder; write `--episode {word}`")
}

impl Folder {
    /// The one that is given, or else the one whose folder this is.
    pub fn episode(&self, given: Option<&String>) -> Result<String, Error> {
        let here =
            || Environment::episode_at(".").filter(|_| self.workspace.is_none() && self.state.is_none());
        given.cloned().or_else(|| here().map(|(_, episode)| episode)).ok_or_else(|| {
            let stray = self.workspace.as_ref().filter(|word| !word.exists()).map(|word| word.display());
            let help = stray.map(bare_episode);
            Diagnostic::error("usage", "give `--episode ID`, or run this inside an episode's folder")
                .with_help(help)
                .into()
        })
    }

    /// The store is that of `--state`, of the episode whose folder this is, of IWE_STATE, or the workspace's.
    pub fn environment(&self) -> Result<Environment, Error> {
        let here = Environment::episode_at(".").filter(|_| self.workspace.is_none()).map(|(state, _)| state);
        let variable = std::env::var_os(STATE_VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from);
        Ok(match self.state.clone().or(here).or(variable) {
            // Steps stand on their snapshots, so they need no workspace.
            Some(state) => Environment::new(self.path().unwrap_or_else(|_| ".".into())).with_state(state),
            None => Environment::new(self.path()?),
        })
    }
}

impl EpisodeArgs {
    pub fn resolve(&self) -> Result<(Environment, String), Error> {
        let episode = self.folder.episode(self.episode.as_ref())?;
        Ok((self.folder.environment()?, episode))
    }
}

impl PairArgs {
    pub fn options(&self, folder: &Folder) -> PairOptions {
        PairOptions {
            format: self.shape,
            rules: self.rule.clone(),
            agents: self.agent.clone(),
            tasks: self.task.clone(),
            min_margin: self.min_margin.clone(),
            accepted_only: self.accepted_only,
            across_episodes: self.across_episodes,
            drafts: self.drafts.as_deref().map(|drafts| folder.nearby(drafts)),
            split: self.split.map(|test_share| Split { test_share, seed: self.seed }),
        }
    }
}
