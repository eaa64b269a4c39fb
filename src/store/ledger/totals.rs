//! The running totals, which change in the transaction that changes what they sum.

use std::collections::BTreeMap;

use rusqlite::{OptionalExtension, params};

use super::parsed;
use crate::store::{EpisodeId, Store, damaged};
use crate::{Error, Number};

/// The totals that are no money.
pub mod count {
    pub const TASKS: &str = "tasks";
    pub const EPISODES: &str = "episodes";
    pub const QUALITY: &str = "quality";
    pub const MILLIS: &str = "millis";
}

/// One agent's totals, by account or count. One that is absent is zero.
#[derive(Clone, Default)]
pub struct Totals(BTreeMap<String, Number>);

/// How good a decided episode was, and how long it was open.
#[derive(Clone, PartialEq)]
pub struct Effort {
    pub quality: Number,
    pub millis: i64,
}

impl Totals {
    pub fn get(&self, name: &str) -> Number {
        self.0.get(name).cloned().unwrap_or(Number::ZERO)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn add(&mut self, changes: &[(&str, Number)]) -> Result<(), Error> {
        for (name, change) in changes {
            self.0.insert((*name).to_owned(), self.get(name).add(change).map_err(damaged)?);
        }
        Ok(())
    }
}

impl Effort {
    /// What it adds to its agent's totals.
    pub fn changes(&self) -> [(&'static str, Number); 3] {
        [
            (count::EPISODES, Number::ONE),
            (count::QUALITY, self.quality.clone()),
            (count::MILLIS, self.millis.into()),
        ]
    }
}

impl Store {
    /// `None` if the agent has no account.
    pub fn totals(&self, agent: &str) -> Result<Option<Totals>, Error> {
        self.totals_as_spelt(&self.agent_named(agent)?)
    }

    fn totals_as_spelt(&self, agent: &str) -> Result<Option<Totals>, Error> {
        let mut select = self.0.prepare_cached("SELECT name, total FROM totals WHERE agent = ?")?;
        let totals: BTreeMap<_, _> =
            select.query_map([agent], |row| Ok((row.get(0)?, parsed(row, 1)?)))?.collect::<Result<_, _>>()?;
        Ok((!totals.is_empty()).then_some(Totals(totals)))
    }

    /// By agent.
    pub fn all_totals(&self) -> Result<BTreeMap<String, Totals>, Error> {
        let mut select = self.0.prepare_cached("SELECT agent, name, total FROM totals")?;
        let (mut rows, mut all) = (select.query([])?, BTreeMap::<_, Totals>::new());
        while let Some(row) = rows.next()? {
            all.entry(row.get(0)?).or_default().0.insert(row.get(1)?, parsed(row, 2)?);
        }
        Ok(all)
    }

    pub(super) fn add_totals(&self, agent: &str, changes: &[(&str, Number)]) -> Result<(), Error> {
        let mut totals = self.totals_as_spelt(agent)?.unwrap_or_default();
        totals.add(changes)?;
        let sql = "INSERT INTO totals VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET total = ?3";
        let mut put = self.0.prepare_cached(sql)?;
        for (name, _) in changes {
            put.execute([agent, name, &totals.get(name).to_string()])?;
        }
        Ok(())
    }

    pub fn effort(&self, episode: EpisodeId) -> Result<Option<Effort>, Error> {
        let mut select = self.0.prepare_cached("SELECT quality, millis FROM efforts WHERE episode = ?")?;
        Ok(select
            .query_row([episode.0], |row| Ok(Effort { quality: parsed(row, 0)?, millis: row.get(1)? }))
            .optional()?)
    }

    /// Counts an episode in its agent's totals, in place of whatever was counted for it.
    pub fn set_effort(&self, episode: EpisodeId, agent: &str, effort: Option<&Effort>) -> Result<(), Error> {
        let counted = self.effort(episode)?;
        if counted.as_ref() == effort {
            return Ok(());
        }
        if let Some(counted) = counted {
            self.0.execute("DELETE FROM efforts WHERE episode = ?", [episode.0])?;
            self.add_totals(agent, &counted.changes().map(|(name, by)| (name, Number::ZERO.minus(&by))))?;
        }
        if let Some(effort) = effort {
            let values = params![episode.0, effort.quality.to_string(), effort.millis];
            self.0.prepare_cached("INSERT INTO efforts VALUES (?, ?, ?)")?.execute(values)?;
            self.add_totals(agent, &effort.changes())?;
        }
        Ok(())
    }
}
