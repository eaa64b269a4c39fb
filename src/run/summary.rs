//! What came of a run.

use std::collections::HashMap;
use std::fmt;

use serde::{Serialize, Serializer};

use super::Brake;
use crate::diagnostic::plural;
use crate::episode::find_episode;
use crate::ledger::{self, EntryKind};
use crate::model::Usage;
use crate::store::{EpisodeRow, State, Store};
use crate::{Environment, Error, Number, Payment, Verdict};

/// A run's tasks as it left them. In JSON, its money is decimal strings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The agent's name.
    pub agent: String,
    /// In the order in which they were given.
    pub tasks: Vec<Row>,
    /// Why it stopped early, if it did.
    pub stopped: Option<Stop>,
    /// What the agent was charged while it ran, where there is an economy.
    #[serde(serialize_with = "money")]
    pub spent: Option<Number>,
    /// The agent's balance now, where there is an economy.
    #[serde(serialize_with = "money")]
    pub balance: Option<Number>,
}

/// One task of a [`Summary`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The task's id.
    pub task: String,
    /// What this run did with it.
    pub outcome: Outcome,
    /// The agent's episode of it.
    pub episode: Option<String>,
    /// How that ended, if it has.
    pub verdict: Option<Verdict>,
    /// The episode's return so far.
    #[serde(rename = "return")]
    pub total: Number,
    /// What the episode earned, if it has ended.
    pub payment: Option<Payment>,
    /// What the agent was charged for the episode, where there is an economy. Only a summary's rows have it.
    #[serde(serialize_with = "money")]
    pub cost: Option<Number>,
    /// The episode's steps.
    pub steps: u32,
    /// The tokens that the ledger has for the episode. Without an economy, those of this run.
    #[serde(flatten)]
    pub tokens: Usage,
    /// Why it failed, or what else should be known.
    pub note: Option<String>,
    /// The `judge` questions that its ended episode has no answer to.
    pub unanswered: usize,
    /// Whether the agent ended it, with questions that the run's judge was never asked.
    #[serde(skip)]
    pub(super) awaits_judge: bool,
}

/// What a run did with a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It brought the episode to an end, with whatever verdict.
    Done,
    /// The agent's episode had ended before.
    Skipped,
    /// Another run was at work on it.
    Busy,
    /// A turn came to nothing. The episode is open.
    Failed,
    /// The run stopped with the episode open.
    Stopped,
    /// The run had stopped before it came to the task.
    NotStarted,
    /// In a workflow: the work was sent back, or the node moved on, so the episode could no longer pass.
    Superseded,
}

/// Why a run stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// Its budget was spent.
    Budget,
    /// The agent's balance was 0 or less.
    Bankrupt,
    /// Several tasks failed one after another.
    Failures,
    /// The server counted no tokens, so that the budget could not be kept.
    Unmetered,
}

impl Summary {
    pub(super) fn new(
        agent: &str,
        mut tasks: Vec<Row>,
        brake: &Brake<'_>,
        environment: &mut Environment,
    ) -> Result<Self, Error> {
        if tasks.iter().any(|row| row.awaits_judge) && environment.required_judge().is_ok() {
            environment.judge_waiting(&mut |_, _| ())?;
        }
        let mut by_episode: HashMap<_, _> =
            tasks.iter_mut().filter_map(|row| Some((row.episode.clone()?, row))).collect();
        // Judges and reviewers may have answered since a row was written.
        environment.read(|store, _| {
            by_episode.iter_mut().try_for_each(|(name, row)| row.describe(store, &find_episode(store, name)?))
        })?;
        if brake.economy.is_some() && brake.has_account(environment)? {
            for row in by_episode.values_mut() {
                (row.cost, row.tokens) = (Some(Number::ZERO), Usage::default());
            }
            for line in environment.statement(agent)?.entries {
                if let Some(row) = line.episode.as_ref().and_then(|name| by_episode.get_mut(name)) {
                    row.charge(&line);
                }
            }
        }
        for row in by_episode.into_values().filter(|row| row.unanswered > 0) {
            let questions = plural(row.unanswered, "`judge` question");
            row.note.get_or_insert(format!("it waits for the answer to {questions}; see `iwe review`"));
        }
        let (balance, spent) = brake.funds(environment)?.unzip();
        Ok(Self { agent: agent.to_owned(), tasks, stopped: brake.stop(), spent, balance })
    }

    /// Whether a server or a command failed, as opposed to work being rejected or money running out.
    pub fn has_failed(&self) -> bool {
        self.stopped == Some(Stop::Unmetered) || self.tasks.iter().any(|row| row.outcome == Outcome::Failed)
    }
}

impl Row {
    pub(super) fn new(task: &str, outcome: Outcome) -> Self {
        Self {
            task: task.to_owned(),
            outcome,
            episode: None,
            verdict: None,
            total: Number::ZERO,
            payment: None,
            cost: None,
            steps: 0,
            tokens: Usage::default(),
            note: None,
            unanswered: 0,
            awaits_judge: false,
        }
    }

    pub(super) fn describe(&mut self, store: &Store, episode: &EpisodeRow) -> Result<(), Error> {
        let last = store.last_step(episode.id)?;
        let has_ended = last.state != State::Open;
        self.episode = Some(episode.id.to_string());
        self.verdict = has_ended.then(|| last.state.verdict());
        self.payment = has_ended.then(|| ledger::payment_of(store, episode)).transpose()?;
        self.unanswered = last.unanswered.filter(|_| has_ended).map_or(0, |open| open.questions.len());
        (self.total, self.steps) = (last.total, last.step);
        Ok(())
    }

    fn charge(&mut self, line: &ledger::Line) {
        match line.kind {
            EntryKind::Cost => self.cost = self.cost.as_ref().map(|cost| cost.plus(&line.amount)),
            EntryKind::Reversal => self.cost = self.cost.as_ref().map(|cost| cost.minus(&line.amount)),
            _ => {}
        }
        if let (EntryKind::Cost, Some(tokens)) = (line.kind, &line.tokens) {
            self.tokens.add(Usage {
                input_tokens: tokens.input,
                output_tokens: tokens.output,
                ..Usage::default()
            });
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NotStarted { f.pad("not started") } else { self.serialize(f) }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Budget => "the budget is spent",
            Self::Bankrupt => "the agent is bankrupt",
            Self::Failures => "several tasks failed in a row",
            Self::Unmetered => "the server counts no tokens, so the budget cannot be kept",
        })
    }
}

fn money<S: Serializer>(amount: &Option<Number>, serializer: S) -> Result<S::Ok, S::Error> {
    amount.as_ref().map(Number::to_string).serialize(serializer)
}
