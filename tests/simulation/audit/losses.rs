//! What was acknowledged in a store is there, and so is what a merge was acknowledged to have brought.

use std::collections::BTreeSet;

use iwe::ledger::EntryKind;
use serde_json::{Value, json};

use super::{Audit, Check};
use crate::journal::{Entry, Operation};
use crate::seen::Episode;
use crate::world::{money, node_in, person};

impl<'a> Audit<'a> {
    pub(super) fn losses(&self, store: usize) {
        let merges = self.journal.iter().filter(|entry| entry.store == store).filter_map(|entry| match entry
            .operation
        {
            Operation::Merge { from } => Some((from, entry.wave, entry.answer()?["conflicts"].as_array()?)),
            _ => None,
        });
        let merges: Vec<_> = merges.collect();
        for entry in self.journal {
            let Some(answer) = entry.answer() else { continue };
            // Within a wave, the journal does not say what came first.
            let mut later =
                merges.iter().filter(|(from, wave, _)| *from == entry.store && *wave > entry.wave);
            if entry.store == store || later.any(|(.., conflicts)| !self.is_left_out(entry, conflicts)) {
                self.find(store, entry, answer);
            }
        }
        for (from, _, conflicts) in merges {
            for conflict in conflicts.iter().filter_map(Value::as_str) {
                self.require(self.stores_behind(from, conflict) > 1, Check::FalseConflict, store, conflict);
            }
        }
        for (id, episode) in &self.stores[store].episodes {
            self.require(
                !episode.has_wrong_brief,
                Check::LostEpisode,
                store,
                format_args!("{id} has another's brief"),
            );
        }
    }

    fn run_of(&self, entry: &'a Entry) -> Option<&'a str> {
        match &entry.operation {
            Operation::SendBack { run, .. } | Operation::Redo { run, .. } => Some(run),
            Operation::Start { task, .. } => Some(node_in(task)?.0),
            _ => Some(node_in(&self.episode_of(entry)?.all.episode.task)?.0),
        }
    }

    fn is_left_out(&self, entry: &'a Entry, conflicts: &[Value]) -> bool {
        let episode = self.episode_of(entry).map(|own| format!(" {} there", own.all.episode.episode));
        let is_named =
            |name: &str| conflicts.iter().any(|conflict| conflict.as_str().unwrap().contains(name));
        episode.as_deref().into_iter().chain(self.run_of(entry)).any(is_named)
    }

    /// How many stores may have changed the run or the episode that a conflict names.
    fn stores_behind(&self, from: usize, conflict: &str) -> usize {
        let id = conflict.split_once("which is ").and_then(|(_, rest)| rest.split(' ').next());
        let uid = id.and_then(|id| self.stores[from].episodes.get(id)).map(|episode| &episode.uid);
        let touches = |entry: &&'a Entry| match (&entry.operation, uid) {
            (Operation::JudgeWaiting, Some(_)) => true,
            (Operation::Start { .. }, Some(_)) => false,
            (_, Some(uid)) => self.episode_of(entry).is_some_and(|own| own.uid == *uid),
            (_, None) => self.run_of(entry).is_some_and(|run| conflict.contains(run)),
        };
        let entries = self.journal.iter().filter(|entry| entry.may_be_done()).filter(touches);
        entries.map(|entry| entry.store).collect::<BTreeSet<_>>().len()
    }

    fn find(&self, store: usize, entry: &'a Entry, answer: &Value) {
        let seen = self.stores[store];
        let episode = self.episode_of(entry).and_then(|own| seen.episodes.get(seen.ids.get(&own.uid)?));
        let has_line = |kind, agent: &str, key: &String| {
            seen.lines().any(|(payer, line)| {
                (payer, line.kind, line.key.as_ref()) == (person(agent), kind, Some(key))
            })
        };
        let (is_there, check) = match &entry.operation {
            Operation::Start { task, agent } => {
                let own = episode.map(|own| (&own.all.episode.task, person(&own.all.episode.agent)));
                (own == Some((task, person(agent))), Check::LostEpisode)
            }
            Operation::Advance { .. } => {
                (episode.is_some_and(|own| self.has_step(own, entry, answer)), Check::LostStep)
            }
            Operation::Decide { .. } => {
                (episode.is_some_and(|own| has_decision(own, answer)), Check::LostDecision)
            }
            Operation::JudgeWaiting if entry.store == store => {
                let is_kept =
                    |own: &Value| has_decision(&seen.episodes[own["episode"].as_str().unwrap()], own);
                (answer.as_array().unwrap().iter().all(is_kept), Check::LostDecision)
            }
            Operation::Cost { agent, key, .. } => (has_line(EntryKind::Cost, agent, key), Check::LostCost),
            Operation::Reverse { agent, key } => (has_line(EntryKind::Reversal, agent, key), Check::LostCost),
            Operation::StartRun => (seen.runs.iter().any(|own| answer["run"] == own.run), Check::LostEvent),
            Operation::SendBack { run, mark, .. } | Operation::Redo { run, mark, .. } => {
                // A node that has left the plan is not shown.
                let is_shown = !matches!(&entry.operation, Operation::Redo { node, .. }
                    if node.contains(':') && seen.events(run).all(|(own, _)| own.node != *node));
                (
                    !is_shown || seen.events(run).any(|(_, event)| event.why.as_ref() == Some(mark)),
                    Check::LostEvent,
                )
            }
            Operation::JudgeWaiting | Operation::Look { .. } | Operation::Merge { .. } => return,
        };
        self.require(is_there, check, store, format_args!("{entry:?}"));

        // In another store, another episode may have been paid first.
        if entry.store == store && answer["payment"]["status"] == "paid" {
            let (id, amount) = (episode.map(|own| &own.all.episode.episode), &answer["payment"]["amount"]);
            let is_paid = seen.lines().any(|(_, line)| {
                (line.kind, line.episode.as_ref()) == (EntryKind::Payment, id)
                    && money(&line.amount) == money(amount.as_str().unwrap())
            });
            self.require(is_paid, Check::LostPayment, store, format_args!("{entry:?}"));
        }
    }

    fn has_step(&self, episode: &Episode, entry: &Entry, answer: &Value) -> bool {
        let at = answer["step"].as_u64().unwrap() as usize;
        let Some(step) = episode.all.history.get(at) else { return false };
        // A rival may have written the folder, or a merge restored it, between this write and this step.
        let has_rival = self.tried_on(episode).any(|other| {
            other.store != entry.store || other.wave == entry.wave && other.worker != entry.worker
        });
        let judges_own = match &entry.operation {
            Operation::Advance { work: Some(work), .. } => episode.marks[at].as_ref() == Some(&work.mark),
            _ => true,
        };
        json!([step.points, step.reward]) == json!([answer["points"], answer["reward"]])
            && (has_rival || judges_own)
    }
}

fn has_decision(episode: &Episode, answer: &Value) -> bool {
    episode
        .all
        .decisions
        .iter()
        .any(|own| json!(own).as_object().unwrap().iter().all(|(field, value)| answer[field] == *value))
}
