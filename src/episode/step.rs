//! Steps, and the three ways in which an episode ends.

use blake3::Hash;
use serde::Serialize;

use super::{Attempt, Draft, Environment, Scope, capture_folder, find_episode, merit, opened};
use crate::diagnostic::Diagnostic;
use crate::flow::{Cause, Outcome, pass_gate};
use crate::ledger::{self, Payment};
use crate::store::{EpisodeId, EpisodeRow, NewStep, OpenQuestion, State, StepRow};
use crate::{Error, Number, Report, Verdict};

/// One judged and recorded version of an episode's outputs.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The episode's id.
    pub episode: String,
    /// Counted from 1.
    pub step: u32,
    /// The change in points since the step before.
    pub reward: Number,
    /// Whether the episode has ended.
    pub done: bool,
    /// Further steps that may be taken.
    pub steps_left: u32,
    /// How it ended, if it has.
    #[serde(flatten)]
    pub ending: Option<Ending>,
    /// The `judge` questions that have no answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<OpenQuestion>,
    /// The report on the subjects.
    pub report: Report,
}

/// The end of an episode, which freezes its outputs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ending {
    /// `Review` where it waits for a person, and otherwise the report's.
    pub verdict: Verdict,
    /// The sum of the rewards, plus the `hitl` reward if it was accepted with more points than it began with.
    #[serde(rename = "return")]
    pub total: Number,
    /// What it earned.
    pub payment: Payment,
}

pub(super) struct Recent {
    episode: EpisodeRow,
    digest: Hash,
    scope: Scope,
    start: Draft,
    /// The points of step 0.
    began: Number,
}

#[derive(Clone, Copy)]
enum Action<'a> {
    Step,
    Submit,
    Escalate(&'a str),
}

impl Environment {
    /// Judges and records the episode's folder. At the task's `max_steps`, it is submitted as it stands.
    pub fn step(&mut self, episode: &str) -> Result<Step, Error> {
        self.advance(episode, Action::Step)
    }

    /// Takes a last step, and ends the episode.
    pub fn submit(&mut self, episode: &str) -> Result<Step, Error> {
        self.advance(episode, Action::Submit)
    }

    /// Takes a last step, and ends the episode by asking for a person.
    pub fn escalate(&mut self, episode: &str, why: &str) -> Result<Step, Error> {
        if why.trim().is_empty() {
            return Err(Diagnostic::error("usage", "say why a person is needed").into());
        }
        self.advance(episode, Action::Escalate(why))
    }

    fn recall(&mut self, name: &str) -> Result<Recent, Error> {
        if let Some(recent) =
            self.recent.take().filter(|recent| EpisodeId::parse(name) == Some(recent.episode.id))
        {
            return Ok(recent);
        }
        self.read(|store, stages| {
            let episode = find_episode(store, name)?;
            still_open(episode.id, &store.last_step(episode.id)?)?;
            let stage = stages.of(store, &episode)?;
            let (scope, start) = (
                Scope::new(&stage.workspace().program, &episode.task)?,
                stage.read(store.outputs(episode.id, 0)?),
            );
            let (digest, began) =
                (store.snapshot_digest(episode.workspace)?, store.starting_points(episode.id)?);
            Ok(Recent { episode, digest, scope, start, began })
        })
    }

    fn advance(&mut self, name: &str, action: Action<'_>) -> Result<Step, Error> {
        let recent = self.recall(name)?;

        let Recent { episode, digest, scope, start, began } = self.recent.insert(recent);
        let store = opened(&mut self.store, &self.state)?;
        let stage =
            self.stages.get(*digest, episode.today, || Ok(store.snapshot(episode.workspace)?.files))?;

        let outputs = capture_folder(stage, &self.state, episode.id)?;
        let attempt = Attempt { scope, start, current: &stage.read(outputs.clone()) };
        let appraisal = stage.consult(store, self.judge.as_deref(), attempt)?;
        let (json, manifest) = (appraisal.graded.report.to_json(), &stage.workspace().manifest);
        // The reward rests on the step before, which is known for sure only to the one writer.
        let (row, payment) = store.write(|store| {
            let last = store.last_step(episode.id)?;
            still_open(episode.id, &last)?;
            let (state, why) = match action {
                Action::Step if last.steps_left(episode.task.max_steps) > 1 => (State::Open, None),
                Action::Escalate(why) => (State::Waiting, Some(why.to_owned())),
                _ => (appraisal.ending(&last), None),
            };
            let (cause, appraisal, outputs) = (Cause::Agent, &appraisal, &outputs);
            let (state, why) =
                pass_gate(store, episode, Outcome { state, why, cause, stage, appraisal, outputs })?;
            let row = StepRow {
                step: last.step + 1,
                why,
                ..appraisal.after(&last, state, began, &manifest.rewards.hitl)
            };
            store.put_step(episode.id, NewStep { row: &row, outputs, report: &json })?;
            let settle =
                || ledger::settle(store, manifest.economy.as_ref(), episode, &merit(store, episode.id)?);
            Ok((row, (state != State::Open).then(settle).transpose()?))
        })?;

        let steps_left = row.steps_left(episode.task.max_steps);
        let ending =
            payment.map(|payment| Ending { verdict: row.state.verdict(), total: row.total, payment });
        Ok(Step {
            episode: episode.id.to_string(),
            step: row.step,
            reward: row.reward,
            done: ending.is_some(),
            steps_left,
            ending,
            questions: row.unanswered.map(|unanswered| unanswered.questions).unwrap_or_default(),
            report: appraisal.graded.report,
        })
    }
}

pub fn still_open(id: EpisodeId, last: &StepRow) -> Result<(), Diagnostic> {
    if last.state == State::Open {
        return Ok(());
    }
    let message = format!("episode {id} ended at step {}, and is {}", last.step, last.state);
    let help =
        if last.state == State::Waiting { "a person decides next" } else { "start another with `iwe start`" };
    Err(Diagnostic::error("ended", message).with_help(help.to_owned()))
}
