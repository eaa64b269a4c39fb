//! The ledger's rows.

mod entry;
mod totals;

use rusqlite::types::Type;
use rusqlite::{OptionalExtension, Params, Row, params};
use serde::de::DeserializeOwned;

pub use entry::{Channel, Entry, EntryKind, Posted, Tokens, WORKSPACE, account};
pub use totals::{Effort, Totals, count};

use super::steps::{convert, word};
use super::{EpisodeId, Store};
use crate::Error;

const ENTRY: &str = "SELECT id, at, agent, kind, debit, credit, amount, episode, why, task, quality, once, \
    key, channel, model, input_tokens, output_tokens FROM entries";

impl Store {
    pub fn currency(&self) -> Result<Option<String>, Error> {
        let mut select = self.0.prepare_cached("SELECT name FROM currency")?;
        Ok(select.query_row([], |row| row.get(0)).optional()?)
    }

    pub fn put_currency(&self, name: &str) -> Result<(), Error> {
        self.0.execute("INSERT INTO currency VALUES (1, ?)", [name])?;
        Ok(())
    }

    /// Appends an entry, and adds it to the totals.
    pub fn post(&self, entry: &Entry) -> Result<(), Error> {
        let ((debit, credit), tokens) = (entry.accounts(), entry.tokens.as_ref());
        let agent = self.enrol(&entry.agent)?;
        let values = params![
            entry.at,
            agent,
            entry.kind.as_str(),
            debit,
            credit,
            entry.amount.to_string(),
            entry.episode.map(|episode| episode.0),
            entry.why,
            entry.task,
            entry.quality.as_ref().map(ToString::to_string),
            entry.once,
            entry.key,
            entry.channel.map(Channel::as_str),
            tokens.map(|tokens| &tokens.model),
            tokens.map(|tokens| tokens.input.cast_signed()),
            tokens.map(|tokens| tokens.output.cast_signed()),
        ];
        let sql = "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.0.prepare_cached(sql)?.execute(values)?;
        self.add_totals(&agent, &entry.changes())
    }

    /// The agent's cost, or its reversal, with this key.
    pub fn keyed_entry(&self, kind: EntryKind, agent: &str, key: &str) -> Result<Option<Entry>, Error> {
        let agent = self.agent_named(agent)?;
        self.first_entry("WHERE key = ? AND kind = ? AND agent = ?", [key, kind.as_str(), &agent])
    }

    /// Two at most of the costs with this key, whoever paid them.
    pub fn costs_with_key(&self, key: &str) -> Result<Vec<Entry>, Error> {
        let mut select = self.0.prepare(&format!("{ENTRY} WHERE key = ? AND kind = 'cost' LIMIT 2"))?;
        Ok(select.query_map([key], |row| Ok(posted(row)?.entry))?.collect::<Result<_, _>>()?)
    }

    /// The last hold, release, void or payment of an episode.
    pub fn last_settlement(&self, episode: EpisodeId) -> Result<Option<Entry>, Error> {
        self.first_entry("WHERE episode = ? AND task IS NOT NULL ORDER BY id DESC", [episode.0])
    }

    /// A payment for a task, to this agent or else to any.
    pub fn payment_for(&self, task: &str, agent: Option<&str>) -> Result<Option<Entry>, Error> {
        match agent {
            Some(agent) => {
                self.first_entry("WHERE kind = 'payment' AND task = ? AND agent = ?", [task, agent])
            }
            None => self.first_entry("WHERE kind = 'payment' AND task = ?", [task]),
        }
    }

    /// A task's holds that still stand.
    pub fn holds_for(&self, task: &str) -> Result<Vec<Entry>, Error> {
        let filter = "AS hold WHERE kind = 'hold' AND task = ? AND id = \
            (SELECT max(id) FROM entries WHERE episode = hold.episode AND task IS NOT NULL) ORDER BY id";
        let mut select = self.0.prepare_cached(&format!("{ENTRY} {filter}"))?;
        Ok(select.query_map([task], |row| Ok(posted(row)?.entry))?.collect::<Result<_, _>>()?)
    }

    /// Visits an agent's entries, or all, oldest first.
    pub fn each_entry(
        &self,
        agent: Option<&str>,
        mut visit: impl FnMut(Posted) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let agent = agent.map(|name| self.agent_named(name)).transpose()?;
        let filter = if agent.is_some() { "WHERE agent = ?" } else { "" };
        let mut select = self.0.prepare(&format!("{ENTRY} {filter} ORDER BY id"))?;
        select.query_map(rusqlite::params_from_iter(agent), posted)?.try_for_each(|posted| visit(posted?))
    }

    fn first_entry(&self, filter: &str, values: impl Params) -> Result<Option<Entry>, Error> {
        let mut select = self.0.prepare_cached(&format!("{ENTRY} {filter} LIMIT 1"))?;
        Ok(select.query_row(values, posted).optional()?.map(|posted| posted.entry))
    }

    /// Whether an episode stands as it did before the store had a ledger.
    pub fn predates_ledger(&self, episode: EpisodeId) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM before_ledger WHERE episode = ?1 \
            AND step = (SELECT max(step) FROM steps WHERE episode = ?1)";
        Ok(self.0.prepare_cached(sql)?.exists([episode.0])?)
    }
}

fn posted(row: &Row<'_>) -> rusqlite::Result<Posted> {
    let number = |column| row.get(column).map(i64::cast_unsigned);
    let tokens = |model| Ok::<_, rusqlite::Error>(Tokens { model, input: number(15)?, output: number(16)? });
    let entry = Entry {
        at: row.get(1)?,
        agent: row.get(2)?,
        kind: parsed(row, 3)?,
        amount: parsed(row, 6)?,
        episode: row.get::<_, Option<_>>(7)?.map(EpisodeId),
        why: row.get(8)?,
        task: row.get(9)?,
        quality: parsed_or_null(row, 10)?,
        once: row.get(11)?,
        key: row.get(12)?,
        channel: parsed_or_null(row, 13)?,
        tokens: row.get::<_, Option<_>>(14)?.map(tokens).transpose()?,
    };
    Ok(Posted { id: number(0)?, debit: row.get(4)?, credit: row.get(5)?, entry })
}

/// A number or a word, from its text.
fn parsed<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    convert(row, column, word)
}

fn parsed_or_null<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<T>> {
    (row.get_ref(column)?.data_type() != Type::Null).then(|| parsed(row, column)).transpose()
}
