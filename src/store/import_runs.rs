//! Copies the runs of workflows from another store.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{OptionalExtension, params};

use super::flows::StageRef;
use super::import::Cells;
use super::{EpisodeId, Import};
use crate::Error;

/// Tells an event from another at its turn, in any store.
const EVENTS: &str = "SELECT concat_ws(' ', kind, at, uid), run, stage, key, turn, episode \
    FROM node_events LEFT JOIN episodes ON id = episode";

impl Import<'_> {
    /// The runs that went on differently in the two stores. Joined, their nodes would be paid in both and
    /// count in one.
    pub fn diverged_runs(&self) -> Result<BTreeSet<String>, Error> {
        let (from, into, mut diverged) = (self.from, self.into, BTreeSet::new());
        let mut ours = into.0.prepare(&format!("{EVENTS} WHERE (run, stage, key, turn) = (?, ?, ?, ?)"))?;
        let mut theirs = from.0.prepare(EVENTS)?;
        for event in theirs.query_map([], |row| row.try_into())? {
            let (what, run, stage, key, turn, pass): (String, String, String, String, i64, Option<i64>) =
                event?;
            let here = ours.query_row(params![run, stage, key, turn], |row| row.get::<_, String>(0));
            let differs = match (here.optional()?, pass) {
                (Some(here), _) => here != what,
                (None, Some(episode)) => self.has_diverged(EpisodeId(episode))?,
                (None, None) => false,
            };
            diverged.extend(differs.then_some(run));
        }

        // Each store shares a stage's price among the plan that it first saw opened.
        let mut plans =
            from.0.prepare("SELECT run, stage, min(plan) FROM node_episodes GROUP BY run, stage")?;
        for plan in plans.query_map([], |row| row.try_into())? {
            let (run, stage, theirs): (String, String, u32) = plan?;
            let ours = into.first_plan(StageRef { run: &run, stage: &stage })?;
            diverged.extend(ours.is_some_and(|ours| ours != theirs).then_some(run));
        }
        Ok(diverged)
    }

    /// All but the `diverged`, after the episodes, whose ids here are in `ids`.
    pub fn runs(
        &mut self,
        ids: &BTreeMap<EpisodeId, EpisodeId>,
        diverged: &BTreeSet<String>,
    ) -> Result<(), Error> {
        let (from, into) = (self.from, self.into);
        from.each_row("runs", &[], |row| {
            let row = self.with_snapshot(row, "workspace")?;
            into.put_row("INSERT OR IGNORE", "runs", &self.with_snapshot(row, "applied")?).map(drop)
        })?;
        let copy = |table: &str, row: Cells| {
            if diverged.contains(row.text("run")) {
                return Ok(None);
            }
            let ours = row.id("episode").and_then(|theirs| ids.get(&EpisodeId(theirs)));
            let row = row.with("episode", ours.map(|ours| ours.0));
            into.put_row("INSERT OR IGNORE", table, &row).map(|_| Some(row))
        };
        // An episode that was here already may have declared more tools since.
        let mut add_tools = into.0.prepare(
            "UPDATE node_episodes SET tools = (SELECT json_group_array(value) FROM
                (SELECT value FROM json_each(tools) UNION SELECT value FROM json_each(?1) ORDER BY value))
             WHERE episode = ?2 AND tools != ?1",
        )?;
        from.each_row("node_episodes", &[], |row| {
            let Some(row) = copy("node_episodes", row)? else { return Ok(()) };
            Ok(add_tools.execute([row.get("tools"), row.get("episode")]).map(drop)?)
        })?;
        from.each_row("node_events", &[], |row| copy("node_events", row).map(drop))
    }
}
