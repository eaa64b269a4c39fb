//! Episodes, as rows.

use std::fmt;
use std::str::FromStr;

use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use super::steps::convert;
use super::{Snapshot, SnapshotId, Store, damaged};
use crate::workspace::Task;
use crate::{Date, Error, Verdict};

/// Written `e1`, `e2` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EpisodeId(pub(super) i64);

/// Where an episode stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// It takes further steps.
    Open,
    /// It was accepted, by a person or with none needed.
    Accepted,
    /// It was rejected, by its report or by a person.
    Rejected,
    /// It was escalated, or submitted for review, and waits for a person.
    Waiting,
}

pub struct NewEpisode<'a> {
    pub task: &'a Task,
    pub agent: &'a str,
    pub today: Date,
    pub workspace: &'a Snapshot,
    pub materials: &'a Snapshot,
    pub origin: &'a str,
}

#[derive(Clone)]
pub struct EpisodeRow {
    pub id: EpisodeId,
    pub task: Task,
    pub agent: String,
    pub today: Date,
    pub workspace: SnapshotId,
    pub materials: SnapshotId,
    pub policy: String,
    pub applied: bool,
}

impl State {
    /// `Review` unless it is accepted or rejected.
    pub(crate) fn verdict(self) -> Verdict {
        match self {
            Self::Accepted => Verdict::Accept,
            Self::Rejected => Verdict::Reject,
            Self::Open | Self::Waiting => Verdict::Review,
        }
    }
}

impl EpisodeId {
    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix('e')?.parse().ok().map(Self).filter(|id| id.to_string() == text)
    }
}

impl fmt::Display for EpisodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Open => "open",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Waiting => "waiting",
        })
    }
}

const EPISODE: &str =
    "SELECT id, definition, agent, today, workspace, materials, policy, applied_at NOT NULL FROM episodes";

impl Store {
    pub fn put_episode(&self, new: &NewEpisode<'_>) -> Result<EpisodeId, Error> {
        let (workspace, materials) = (self.put_snapshot(new.workspace)?, self.put_snapshot(new.materials)?);
        let definition = serde_json::to_string(new.task).map_err(damaged)?;
        let values = params![
            new.task.id,
            self.enrol(new.agent)?,
            new.today.to_string(),
            definition,
            workspace,
            materials,
            new.workspace.policy(),
            new.origin
        ];
        let sql = "INSERT INTO episodes (task, agent, today, definition, workspace, materials, policy, origin, uid) VALUES (?, ?, ?, ?, ?, ?, ?, ?, hex(randomblob(16)))";
        Ok(EpisodeId(self.0.prepare_cached(sql)?.insert(values)?))
    }

    pub fn episode(&self, id: EpisodeId) -> Result<Option<EpisodeRow>, Error> {
        Ok(self
            .0
            .prepare_cached(&format!("{EPISODE} WHERE id = ?"))?
            .query_row([id.0], episode_row)
            .optional()?)
    }

    /// Visits every episode, those that share a snapshot and then a task together.
    pub fn each_episode(&self, mut visit: impl FnMut(EpisodeRow) -> Result<(), Error>) -> Result<(), Error> {
        let mut select = self.0.prepare(&format!("{EPISODE} ORDER BY workspace, today, task, id"))?;
        select.query_map([], episode_row)?.try_for_each(|episode| visit(episode?))
    }

    pub fn origin(&self, id: EpisodeId) -> Result<String, Error> {
        Ok(self.0.query_row("SELECT origin FROM episodes WHERE id = ?", [id.0], |row| row.get(0))?)
    }

    pub fn mark_applied(&self, id: EpisodeId, at: &str) -> Result<(), Error> {
        self.0.execute("UPDATE episodes SET applied_at = ? WHERE id = ?", params![at, id.0])?;
        Ok(())
    }
}

fn episode_row(row: &Row<'_>) -> rusqlite::Result<EpisodeRow> {
    Ok(EpisodeRow {
        id: EpisodeId(row.get(0)?),
        task: convert(row, 1, |json| serde_json::from_str(json))?,
        agent: row.get(2)?,
        today: convert(row, 3, Date::from_str)?,
        workspace: row.get(4)?,
        materials: row.get(5)?,
        policy: row.get(6)?,
        applied: row.get(7)?,
    })
}
