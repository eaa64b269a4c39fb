//! Steps, as rows.

use std::str::FromStr;

use rusqlite::types::Type;
use rusqlite::{Row, ToSql, params, params_from_iter};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{EpisodeId, Snapshot, State, Store, damaged};
use crate::workspace::Files;
use crate::{Error, Number, Verdict};

/// Outputs up to this size stay in their step's row, which spares a step several writes.
const INLINE_BYTES: usize = 64 << 10;

/// Of both `steps` and `decisions`.
pub(super) const STANDING: &str =
    "step, at, state, verdict, points, reward, total, why, reopened, baseline, unanswered";

#[derive(Clone)]
pub struct StepRow {
    pub step: u32,
    pub at: String,
    pub state: State,
    pub verdict: Verdict,
    pub points: Number,
    pub reward: Number,
    /// The return so far.
    pub total: Number,
    pub why: Option<String>,
    /// The step from which its budget is counted.
    pub reopened: u32,
    /// The start's points under the same answers, where the policy has questions.
    pub baseline: Option<Number>,
    pub unanswered: Option<Unanswered>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Unanswered {
    pub questions: Vec<OpenQuestion>,
    /// If every one went the work's way.
    pub points: Number,
    pub quality: Number,
}

/// A `judge` question that is due, and has no answer.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct OpenQuestion {
    /// The same for the same question about the same content.
    pub id: String,
    /// The collection of the subject that it is asked of.
    pub collection: String,
    /// That subject's key.
    pub key: String,
    /// The criterion's name, or `cap`.
    pub criterion: String,
    /// What is asked.
    pub question: String,
    /// Why it has no answer.
    pub why: String,
}

pub struct NewStep<'a> {
    pub row: &'a StepRow,
    pub outputs: &'a Files,
    pub report: &'a str,
}

impl StepRow {
    /// Whether a person has sent the episode back, at this step or an earlier one.
    pub fn was_sent_back(&self) -> bool {
        self.reopened > 0
    }

    pub fn steps_left(&self, max_steps: u32) -> u32 {
        if self.state == State::Open { max_steps.saturating_sub(self.step - self.reopened) } else { 0 }
    }

    /// Whether a person or a judge has yet to answer.
    pub fn is_queued(&self) -> bool {
        self.state == State::Waiting || self.state == State::Accepted && self.unanswered.is_some()
    }
}

impl Store {
    pub fn put_step(
        &self,
        id: EpisodeId,
        NewStep { row, outputs, report }: NewStep<'_>,
    ) -> Result<(), Error> {
        let (snapshot, inline) = if outputs.values().map(|bytes| bytes.len()).sum::<usize>() > INLINE_BYTES {
            (Some(self.put_snapshot(&Snapshot::new(outputs.clone()))?), None)
        } else {
            (None, Some(postcard::to_allocvec(outputs).map_err(damaged)?))
        };
        let values = params![id.0, snapshot, inline, report];
        self.put_standing("steps (episode, outputs_snapshot, outputs, report", values, id, row).map(drop)
    }

    /// `head` names a table and its first columns, which take `values`. Gives the new row's id.
    pub(super) fn put_standing(
        &self,
        head: &str,
        values: &[&dyn ToSql],
        id: EpisodeId,
        row: &StepRow,
    ) -> Result<i64, Error> {
        let [points, reward, total] = [&row.points, &row.reward, &row.total].map(Number::to_string);
        let (state, baseline) = (row.state.to_string(), row.baseline.as_ref().map(Number::to_string));
        let unanswered = row.unanswered.as_ref().map(serde_json::to_string).transpose().map_err(damaged)?;
        let standing = params![
            row.step,
            row.at,
            state,
            row.verdict.as_str(),
            points,
            reward,
            total,
            row.why,
            row.reopened,
            baseline,
            unanswered
        ];
        let sql = format!(
            "INSERT INTO {head}, {STANDING}) VALUES (?{})",
            ", ?".repeat(values.len() + standing.len() - 1)
        );
        let inserted =
            self.0.prepare_cached(&sql)?.insert(params_from_iter(values.iter().chain(standing)))?;
        if row.is_queued() {
            self.set_queued(id, true)?;
        }
        Ok(inserted)
    }

    /// Where the episode stands: its last step, as any decision on that step left it.
    pub fn last_step(&self, id: EpisodeId) -> Result<StepRow, Error> {
        let sql = format!("SELECT {STANDING} FROM steps WHERE episode = ? ORDER BY step DESC LIMIT 1");
        let last = self.0.prepare_cached(&sql)?.query_row([id.0], step_row)?;
        let decided = if last.is_queued() { self.last_decision(id, last.step)? } else { None };
        Ok(decided.unwrap_or(last))
    }

    /// From step 0 on, as they were taken.
    pub fn steps(&self, id: EpisodeId) -> Result<Vec<StepRow>, Error> {
        let sql = format!("SELECT {STANDING} FROM steps WHERE episode = ? ORDER BY step");
        Ok(self.0.prepare_cached(&sql)?.query_map([id.0], step_row)?.collect::<Result<_, _>>()?)
    }

    pub fn starting_points(&self, id: EpisodeId) -> Result<Number, Error> {
        let mut select = self.0.prepare_cached("SELECT points FROM steps WHERE episode = ? AND step = 0")?;
        Ok(select.query_row([id.0], |row| convert(row, 0, Number::from_str))?)
    }

    pub fn outputs(&self, id: EpisodeId, step: u32) -> Result<Files, Error> {
        let mut select = self
            .0
            .prepare_cached("SELECT outputs_snapshot, outputs FROM steps WHERE episode = ? AND step = ?")?;
        match select
            .query_row(params![id.0, step], |row| Ok((row.get(0)?, row.get::<_, Option<Vec<u8>>>(1)?)))?
        {
            (Some(snapshot), _) => Ok(self.snapshot(snapshot)?.files),
            (None, inline) => postcard::from_bytes(&inline.unwrap_or_default()).map_err(damaged),
        }
    }

    /// A step's report as the agent got it.
    pub fn own_report(&self, id: EpisodeId, step: u32) -> Result<serde_json::Value, Error> {
        let mut select = self.0.prepare_cached("SELECT report FROM steps WHERE episode = ? AND step = ?")?;
        Ok(select.query_row(params![id.0, step], |row| convert(row, 0, |json| serde_json::from_str(json)))?)
    }

    /// A step's report, or as much of it as `T` asks for. A decision's report takes its place.
    pub fn report<T: DeserializeOwned>(&self, id: EpisodeId, step: u32) -> Result<T, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT coalesce((SELECT report FROM decisions WHERE episode = ?1 AND step = ?2 ORDER BY id DESC), report)
             FROM steps WHERE episode = ?1 AND step = ?2",
        )?;
        Ok(select.query_row(params![id.0, step], |row| convert(row, 0, |json| serde_json::from_str(json)))?)
    }
}

pub(super) fn word<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.into())
}

pub(super) fn step_row(row: &Row<'_>) -> rusqlite::Result<StepRow> {
    let is_there = |column| row.get_ref(column).is_ok_and(|value| value.data_type() != Type::Null);
    Ok(StepRow {
        step: row.get(0)?,
        at: row.get(1)?,
        state: convert(row, 2, word)?,
        verdict: convert(row, 3, word)?,
        points: convert(row, 4, Number::from_str)?,
        reward: convert(row, 5, Number::from_str)?,
        total: convert(row, 6, Number::from_str)?,
        why: row.get(7)?,
        reopened: row.get(8)?,
        baseline: is_there(9).then(|| convert(row, 9, Number::from_str)).transpose()?,
        unanswered: is_there(10).then(|| convert(row, 10, |json| serde_json::from_str(json))).transpose()?,
    })
}

pub(super) fn convert<T, E>(
    row: &Row<'_>,
    column: usize,
    parse: impl Fn(&str) -> Result<T, E>,
) -> rusqlite::Result<T>
where
    E: std::error::Error + Send + Sync + 'static,
{
    parse(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
