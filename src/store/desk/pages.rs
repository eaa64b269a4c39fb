//! Parts of the history.
//!
//! INVARIANT: each query here walks an index from a given id, so none grows slower with the store.

use std::collections::BTreeMap;
use std::str::FromStr;

use blake3::Hash;
use rusqlite::{OptionalExtension, Params, params};
use serde::Serialize;

use crate::store::steps::convert;
use crate::store::{EpisodeId, Store};
use crate::{Error, Number};

/// Which episodes to list, from the newest.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    pub agent: Option<&'a str>,
    pub task: Option<&'a str>,
    pub before: Option<EpisodeId>,
}

/// An entry of the ledger.
#[derive(Serialize)]
pub struct Booked {
    pub entry: i64,
    pub at: String,
    pub kind: String,
    pub amount: Number,
    /// What it added to the balance.
    pub change: Number,
    pub episode: Option<String>,
    /// Its task, or a cost's key.
    pub what: Option<String>,
    pub channel: Option<String>,
    pub why: Option<String>,
}

/// How a rule has fared in some episodes.
#[derive(Clone, Default, Serialize)]
pub struct RuleTally {
    /// Episodes in which it gave a finding.
    pub episodes: u32,
    /// Of those, the ones whose last step still had one.
    pub unmended: u32,
    /// People's decisions on versions that it held up.
    pub decided: u32,
    /// Of those, the approvals.
    pub overruled: u32,
}

impl EpisodeId {
    pub fn previous(self) -> Self {
        Self(self.0 - 1)
    }
}

impl Store {
    pub fn newest_episodes(
        &self,
        Choice { agent, task, before }: Choice<'_>,
        count: u32,
    ) -> Result<Vec<EpisodeId>, Error> {
        let agent = agent.map(|name| self.agent_named(name)).transpose()?;
        // Each choice has a query plan of its own.
        let of_agent = if agent.is_some() { "agent = ?1" } else { "?1 IS NULL" };
        let of_task = if task.is_some() { "task = ?2" } else { "?2 IS NULL" };
        let sql = format!(
            "SELECT id FROM episodes WHERE {of_agent} AND {of_task} AND id < ?3 ORDER BY id DESC LIMIT ?4"
        );
        self.ids(&sql, params![agent, task, before.map_or(i64::MAX, |id| id.0), count])
    }

    /// Oldest first.
    pub fn queue_after(&self, after: Option<EpisodeId>, count: u32) -> Result<Vec<EpisodeId>, Error> {
        let sql = "SELECT episode FROM queue WHERE episode > ? ORDER BY episode LIMIT ?";
        self.ids(sql, params![after.map_or(0, |id| id.0), count])
    }

    fn ids(&self, sql: &str, values: impl Params) -> Result<Vec<EpisodeId>, Error> {
        let mut select = self.0.prepare_cached(sql)?;
        Ok(select.query_map(values, |row| row.get(0).map(EpisodeId))?.collect::<Result<_, _>>()?)
    }

    /// Visits an agent's entries from the newest, for as long as `visit` says to go on.
    pub fn entries_backwards(&self, agent: &str, mut visit: impl FnMut(Booked) -> bool) -> Result<(), Error> {
        let agent = self.agent_named(agent)?;
        let mut select = self.0.prepare_cached(
            "SELECT id, at, kind, amount,
                 CASE 'cash' WHEN debit THEN amount WHEN credit THEN '-' || amount ELSE '0' END,
                 'e' || episode, coalesce(task, key), channel, why
             FROM entries WHERE agent = ? ORDER BY id DESC",
        )?;
        let mut rows = select.query([agent])?;
        while let Some(row) = rows.next()? {
            let booked = Booked {
                entry: row.get(0)?,
                at: row.get(1)?,
                kind: row.get(2)?,
                amount: convert(row, 3, Number::from_str)?,
                change: convert(row, 4, Number::from_str)?,
                episode: row.get(5)?,
                what: row.get(6)?,
                channel: row.get(7)?,
                why: row.get(8)?,
            };
            if !visit(booked) {
                break;
            }
        }
        Ok(())
    }

    /// By rule, over the episodes from `first` on.
    pub fn rule_tallies(&self, first: EpisodeId) -> Result<BTreeMap<String, RuleTally>, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT rule, sum(fired), sum(unmended), sum(decided), sum(overruled) FROM (
                 SELECT value ->> 'rule' AS rule, 1 AS fired, 0 AS decided, 0 AS overruled,
                     max(step) = (SELECT max(step) FROM steps WHERE episode = own.episode) AS unmended
                 FROM steps AS own, json_each(own.report, '$.findings') WHERE episode >= ?1 GROUP BY 1, episode
                 UNION ALL
                 SELECT value ->> 'rule', 0, 1, kind = 'approve', 0
                 FROM decisions INDEXED BY decisions_by_step, json_each(report, '$.findings')
                 WHERE episode >= ?1 AND kind != 'answer' AND value ->> 'severity' != 'warning'
                 GROUP BY 1, decisions.id
             ) GROUP BY rule",
        )?;
        let tally = |row: &rusqlite::Row<'_>| {
            let (rule, episodes, unmended, decided, overruled) = row.try_into()?;
            Ok((rule, RuleTally { episodes, unmended, decided, overruled }))
        };
        Ok(select.query_map([first.0], tally)?.collect::<Result<_, _>>()?)
    }

    /// Whether the last decision on this version of a record was to reject it.
    pub fn is_rejected(&self, version: Hash) -> Result<bool, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT rules IS NULL FROM decided_versions JOIN decisions ON id = decision
             WHERE version = ? ORDER BY at DESC, id DESC LIMIT 1",
        )?;
        Ok(select.query_row([version.as_bytes()], |row| row.get(0)).optional()?.unwrap_or(false))
    }

    /// The ids of the runs that were added last, from the newest.
    pub fn newest_runs(&self, skipped: u32, count: u32) -> Result<Vec<String>, Error> {
        let mut select = self.0.prepare_cached("SELECT id FROM runs ORDER BY rowid DESC LIMIT ? OFFSET ?")?;
        Ok(select.query_map([count, skipped], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// It changes whenever another connection has written.
    pub fn write_mark(&self) -> Result<i64, Error> {
        Ok(self.0.query_row("SELECT data_version FROM pragma_data_version", [], |row| row.get(0))?)
    }

    /// It changes whenever a judge or a person has spoken.
    pub fn opinion_mark(&self) -> Result<(Option<i64>, Option<i64>), Error> {
        let sql = "SELECT (SELECT max(id) FROM decisions), (SELECT max(id) FROM replies)";
        Ok(self.0.query_row(sql, [], |row| row.try_into())?)
    }
}
