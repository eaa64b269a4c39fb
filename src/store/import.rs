//! Copies rows from another store, under this one's ids.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::{DecisionId, EpisodeId, SnapshotId, Store};
use crate::Error;

/// How an episode's history here compares with its history in the other store.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    New,
    /// The other store had further steps or decisions, which are here now.
    Continued,
    /// There was nothing to add.
    Known,
    /// It went on differently in the two, and was left as it is here.
    Diverged,
}

pub struct Import<'s> {
    pub(super) from: &'s Store,
    pub(super) into: &'s Store,
    snapshots: HashMap<SnapshotId, SnapshotId>,
    decisions: HashMap<DecisionId, DecisionId>,
}

/// A row's columns by name.
pub(super) struct Cells(Vec<(String, Value)>);

impl Cells {
    pub fn get(&self, column: &str) -> &Value {
        self.0.iter().find(|(name, _)| name == column).map_or(&Value::Null, |(_, value)| value)
    }

    pub fn id(&self, column: &str) -> Option<i64> {
        if let Value::Integer(id) = self.get(column) { Some(*id) } else { None }
    }

    pub fn text(&self, column: &str) -> &str {
        if let Value::Text(text) = self.get(column) { text } else { "" }
    }

    pub fn with(mut self, column: &str, value: impl Into<Value>) -> Self {
        self.0.retain(|(name, _)| name != column);
        self.0.push((column.to_owned(), value.into()));
        self
    }
}

impl Store {
    /// Visits the rows of `SELECT * FROM {rest}`.
    pub(super) fn each_row(
        &self,
        rest: &str,
        values: &[i64],
        mut visit: impl FnMut(Cells) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut select = self.0.prepare_cached(&format!("SELECT * FROM {rest}"))?;
        let names: Vec<_> = select.column_names().map(str::to_owned).collect();
        let cells = |row: &rusqlite::Row<'_>| {
            (0..).zip(&names).map(|(at, name)| Ok((name.clone(), row.get(at)?))).collect()
        };
        select.query_map(params_from_iter(values), cells)?.try_for_each(|cells| visit(Cells(cells?)))
    }

    /// `verb` is `INSERT`, or `INSERT OR IGNORE`. Gives the id of the last row that was inserted.
    pub(super) fn put_row(&self, verb: &str, table: &str, Cells(cells): &Cells) -> Result<i64, Error> {
        // The names come from a file that somebody else made.
        let names: Vec<_> =
            cells.iter().map(|(name, _)| format!("\"{}\"", name.replace('"', "\"\""))).collect();
        let sql =
            format!("{verb} INTO {table} ({}) VALUES (?{})", names.join(", "), ", ?".repeat(names.len() - 1));
        self.0.prepare_cached(&sql)?.execute(params_from_iter(cells.iter().map(|(_, value)| value)))?;
        Ok(self.0.last_insert_rowid())
    }

    pub fn episode_ids(&self) -> Result<Vec<EpisodeId>, Error> {
        let mut select = self.0.prepare("SELECT id FROM episodes ORDER BY id")?;
        Ok(select.query_map([], |row| row.get(0).map(EpisodeId))?.collect::<Result<_, _>>()?)
    }

    /// Each step and decision in order, as a text that tells it from another, with a decision's id.
    fn events(&self, id: EpisodeId) -> Result<Vec<(String, Option<DecisionId>)>, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT concat_ws(' ', at, state, points, length(report), who), id FROM (
                SELECT step, NULL AS id, at, state, points, report, '' AS who FROM steps WHERE episode = ?1
                UNION ALL SELECT step, id, at, state, points, report, person FROM decisions WHERE episode = ?1
            ) ORDER BY step, id",
        )?;
        Ok(select.query_map([id.0], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }
}

impl<'s> Import<'s> {
    pub fn new(from: &'s Store, into: &'s Store) -> Self {
        Self { from, into, snapshots: HashMap::default(), decisions: HashMap::default() }
    }

    fn known(&self, theirs: EpisodeId) -> Result<Option<EpisodeId>, Error> {
        self.into.episode_with_uid(&self.from.episode_uid(theirs)?)
    }

    pub(super) fn has_diverged(&self, theirs: EpisodeId) -> Result<bool, Error> {
        let Some(ours) = self.known(theirs)? else { return Ok(false) };
        Ok(self.from.events(theirs)?.iter().zip(&self.into.events(ours)?).any(|(a, b)| a.0 != b.0))
    }

    /// Gives the episode's id here. One of a run in `left_out` is not copied, and may have none.
    pub fn episode(
        &mut self,
        theirs: EpisodeId,
        left_out: &BTreeSet<String>,
    ) -> Result<Option<(EpisodeId, Arrival)>, Error> {
        let (from, into, known) = (self.from, self.into, self.known(theirs)?);
        if from.node_episode(theirs)?.is_some_and(|node| left_out.contains(&node.run)) {
            return Ok(known.map(|ours| (ours, Arrival::Known)));
        }
        let mut select = from.0.prepare_cached("SELECT applied_at FROM episodes WHERE id = ?")?;
        let applied: Option<String> = select.query_row([theirs.0], |row| row.get(0))?;
        let ours = known.map_or_else(|| self.new_episode(theirs).map(EpisodeId), Ok)?;

        let (their_events, our_events) = (from.events(theirs)?, into.events(ours)?);
        let common = their_events.iter().zip(&our_events).take_while(|(a, b)| a.0 == b.0);
        self.decisions.extend(common.clone().filter_map(|(theirs, ours)| theirs.1.zip(ours.1)));
        if common.count() < their_events.len().min(our_events.len()) {
            return Ok(Some((ours, Arrival::Diverged)));
        }
        applied.map_or(Ok(()), |at| into.mark_applied(ours, &at))?;
        if their_events.len() <= our_events.len() {
            return Ok(Some((ours, Arrival::Known)));
        }
        let steps = our_events.iter().filter(|(_, decision)| decision.is_none()).count();
        self.history(theirs, ours, steps as i64)?;
        Ok(Some((ours, if known.is_some() { Arrival::Continued } else { Arrival::New })))
    }

    fn new_episode(&mut self, theirs: EpisodeId) -> Result<i64, Error> {
        let (from, into, mut ours) = (self.from, self.into, 0);
        from.each_row("episodes WHERE id = ?", &[theirs.0], |row| {
            let agent = into.enrol(row.text("agent"))?;
            let row = self.with_snapshot(row.with("agent", agent), "workspace")?;
            ours = into.put_row(
                "INSERT",
                "episodes",
                &self.with_snapshot(row, "materials")?.with("id", Value::Null),
            )?;
            Ok(())
        })?;
        from.each_row("before_ledger WHERE episode = ?", &[theirs.0], |row| {
            into.put_row("INSERT", "before_ledger", &row.with("episode", ours)).map(drop)
        })?;
        Ok(ours)
    }

    fn history(&mut self, theirs: EpisodeId, ours: EpisodeId, first_step: i64) -> Result<(), Error> {
        let (from, into) = (self.from, self.into);
        from.each_row("steps WHERE episode = ? AND step >= ?", &[theirs.0, first_step], |row| {
            into.put_row(
                "INSERT",
                "steps",
                &self.with_snapshot(row, "outputs_snapshot")?.with("episode", ours.0),
            )
            .map(drop)
        })?;
        from.each_row("decisions WHERE episode = ? ORDER BY id", &[theirs.0], |row| {
            let Some(id) = row.id("id").filter(|id| !self.decisions.contains_key(id)) else { return Ok(()) };
            let new =
                into.put_row("INSERT", "decisions", &row.with("id", Value::Null).with("episode", ours.0))?;
            self.decisions.insert(id, new);
            from.each_row("decided_versions WHERE decision = ?", &[id], |row| {
                into.put_row("INSERT", "decided_versions", &row.with("decision", new)).map(drop)
            })
        })?;
        into.set_queued(ours, into.last_step(ours)?.is_queued())
    }

    /// With the pairs that were dropped. After the episodes, since a person's answer belongs to a decision.
    pub fn replies(&self) -> Result<(), Error> {
        let (from, into) = (self.from, self.into);
        let mut find = into
            .0
            .prepare("SELECT 1 FROM replies WHERE question = ? AND author = ? AND at = ? AND met IS ?")?;
        from.each_row("replies ORDER BY id", &[], |row| {
            let decision = row.id("decision").map(|id| self.decisions.get(&id).copied());
            let is_known = find.exists(["question", "author", "at", "met"].map(|column| row.get(column)))?;
            if is_known || decision == Some(None) {
                return Ok(());
            }
            into.put_row(
                "INSERT",
                "replies",
                &row.with("id", Value::Null).with("decision", decision.flatten()),
            )
            .map(drop)
        })?;
        ["panels", "dropped_pairs"].into_iter().try_for_each(|table| {
            from.each_row(table, &[], |row| into.put_row("INSERT OR IGNORE", table, &row).map(drop))
        })
    }

    /// The content is checked against its digest on the way.
    pub(super) fn with_snapshot(&mut self, row: Cells, column: &str) -> Result<Cells, Error> {
        let Some(theirs) = row.id(column) else { return Ok(row) };
        if !self.snapshots.contains_key(&theirs) {
            let ours = match self.into.find_snapshot(self.from.snapshot_digest(theirs)?)? {
                Some(ours) => ours,
                None => self.into.put_snapshot(&self.from.snapshot(theirs)?)?,
            };
            self.snapshots.insert(theirs, ours);
        }
        Ok(row.with(column, self.snapshots[&theirs]))
    }
}
