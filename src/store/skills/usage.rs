//! Which episodes carried which skills, and what those episodes cost.

use std::fmt;
use std::str::FromStr;

use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use crate::store::ledger::{EntryKind, WORKSPACE};
use crate::store::steps::{convert, word};
use crate::store::{EpisodeId, Store};
use crate::{Error, Number};

/// What an agent says that it did with a skill in its brief.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    /// It followed the skill.
    Applied,
    /// It set the skill aside, and did the work another way.
    FellBack,
}

#[derive(Deserialize, Serialize)]
pub struct Selection {
    pub version: String,
    pub said: Option<Use>,
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Store {
    pub fn put_selection(&self, episode: EpisodeId, rank: u32, version: &str) -> Result<(), Error> {
        let mut insert = self.0.prepare_cached("INSERT INTO skill_selections VALUES (?, ?, ?, NULL)")?;
        Ok(insert.execute(params![episode.0, rank, version]).map(drop)?)
    }

    pub fn put_use(&self, episode: EpisodeId, version: &str, said: Use) -> Result<(), Error> {
        let sql = "UPDATE skill_selections SET said = ? WHERE episode = ? AND version = ?";
        Ok(self.0.execute(sql, params![said.to_string(), episode.0, version]).map(drop)?)
    }

    /// The best fit first.
    pub fn selections_of(&self, episode: EpisodeId) -> Result<Vec<Selection>, Error> {
        let read = |row: &Row<'_>| {
            let said = row.get::<_, Option<String>>(1)?.map(|_| convert(row, 1, word)).transpose()?;
            Ok(Selection { version: row.get(0)?, said })
        };
        let sql = "SELECT version, said FROM skill_selections WHERE episode = ? ORDER BY rank";
        Ok(self.0.prepare_cached(sql)?.query_map([episode.0], read)?.collect::<Result<_, _>>()?)
    }

    /// What agents were charged for an episode, less reversals.
    pub fn agents_cost(&self, episode: EpisodeId) -> Result<Number, Error> {
        let sql = "SELECT kind, amount FROM entries WHERE key IS NOT NULL AND episode = ? AND agent != ?";
        let read =
            |row: &Row<'_>| Ok((convert::<EntryKind, _>(row, 0, word)?, convert(row, 1, Number::from_str)?));
        let mut cost = Number::ZERO;
        for entry in self.0.prepare_cached(sql)?.query_map(params![episode.0, WORKSPACE], read)? {
            let (kind, amount) = entry?;
            cost = if kind == EntryKind::Reversal { cost.minus(&amount) } else { cost.plus(&amount) };
        }
        Ok(cost)
    }

    pub fn tasks_of_agent(&self, agent: &str) -> Result<Vec<String>, Error> {
        let mut select = self.0.prepare("SELECT DISTINCT task FROM episodes WHERE agent = ?")?;
        Ok(select.query_map([self.agent_named(agent)?], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Those that the agent had started by this time.
    #[cfg(feature = "client")]
    pub fn tasks_begun_by(&self, agent: &str, at: &str) -> Result<Vec<String>, Error> {
        // A trial's store may be of a format that has no table of agents.
        let sql =
            "SELECT DISTINCT agent, task FROM episodes JOIN steps ON episode = id WHERE step = 0 AND at <= ?";
        let begun: Vec<(String, String)> =
            self.0.prepare(sql)?.query_map([at], |row| row.try_into())?.collect::<Result<_, _>>()?;
        Ok(begun
            .into_iter()
            .filter(|(by, _)| crate::store::is_same_name(by, agent))
            .map(|(_, task)| task)
            .collect())
    }

    /// The name that an episode has in every store.
    pub fn episode_uid(&self, id: EpisodeId) -> Result<String, Error> {
        let mut select = self.0.prepare_cached("SELECT uid FROM episodes WHERE id = ?")?;
        Ok(select.query_row([id.0], |row| row.get(0))?)
    }

    pub fn episode_with_uid(&self, uid: &str) -> Result<Option<EpisodeId>, Error> {
        let mut select = self.0.prepare_cached("SELECT id FROM episodes WHERE uid = ?")?;
        Ok(select.query_row([uid], |row| row.get(0).map(EpisodeId)).optional()?)
    }
}
