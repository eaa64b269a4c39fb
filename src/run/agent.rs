//! What a run asks of an agent.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Row;
use super::brake::Brake;
use crate::ledger::{Cost, Payer};
use crate::model::Usage;
use crate::workspace::Definitions;
use crate::{Environment, Error, Task};

/// Does the work of tasks. One agent serves all of a run's jobs at once.
pub trait Agent: Sync {
    /// The model whose tokens it spends. Where there is an economy, a run is refused unless it has a price.
    fn model(&self) -> Option<&str> {
        None
    }

    /// Changes when the agent does, so that a comparison does not set one agent's work against another's.
    fn identity(&self) -> String {
        self.model().unwrap_or_default().to_owned()
    }

    /// Whether that model may be the only judge of its own work. If not, such a run is refused.
    fn may_judge_itself(&self) -> bool {
        false
    }

    /// Makes or mends the files in `turn.dir`, for the run to judge. It may step, submit or escalate itself.
    fn work(&self, turn: &mut Turn<'_>) -> Result<(), Fault>;
}

/// One go at an open episode.
#[non_exhaustive]
pub struct Turn<'a> {
    /// The episode's environment.
    pub environment: &'a mut Environment,
    /// The episode's id.
    pub episode: &'a str,
    /// Its task, as it was when the episode began.
    pub task: &'a Task,
    /// The agent's name.
    pub agent: &'a str,
    /// The episode's outputs folder.
    pub dir: &'a Path,
    /// The file that holds its brief.
    pub brief: PathBuf,
    /// The step that is to judge this turn, from 1.
    pub step: u32,
    /// The steps that may be taken, that one included.
    pub steps_left: u32,
    /// The last step's findings, worst first, and the note of a reviewer who sent the work back. Markdown.
    pub feedback: String,
    pub(super) workspace: &'a Definitions,
    pub(super) notes: &'a Notes,
    pub(super) brake: &'a Brake<'a>,
    pub(super) row: &'a mut Row,
}

/// Why a turn came to nothing. It takes no step, and leaves the episode open for a later run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub(super) message: String,
    pub(super) is_general: bool,
}

impl Fault {
    /// One that other tasks may well meet too, such as an outage. A few in a row stop the run.
    pub fn general(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_general: true }
    }

    /// One that lies with this task alone, such as a prompt that is too long.
    pub fn of_task(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_general: false }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::general(error.headline())
    }
}

impl Turn<'_> {
    /// Counts a model's tokens, and charges them to the agent where there is an economy. A `key` that
    /// was charged before changes nothing.
    pub fn spend(&mut self, key: &str, model: &str, input: u64, output: u64) -> Result<(), Error> {
        if self.brake.economy.is_some() {
            let cost = Cost::tokens(key, Payer::agent(self.agent), model, input, output);
            if self.environment.cost(cost.in_episode(self.episode))?.repeated {
                return Ok(());
            }
        }
        self.row.tokens.add(Usage { input_tokens: input, output_tokens: output, ..Usage::default() });
        Ok(())
    }
}

/// A folder beside an episode's outputs, for what a run keeps of its turns.
pub struct Notes(pub PathBuf);

impl Notes {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        fs::remove_file(self.path(name)).map_err(|error| Error::unwritable(&self.path(name), &error))
    }

    /// The file is whole or absent, whenever the process dies.
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        let (path, partial) = (self.path(name), self.path("partial"));
        let write = || {
            fs::create_dir_all(&self.0)?;
            fs::File::create(&partial)?.write_all(text.as_bytes())?;
            fs::rename(&partial, &path)
        };
        write().map_err(|error| Error::unwritable(&path, &error))?;
        Ok(path)
    }
}
