//! A store has nothing more often than it was asked for, and a refusal leaves no trace.

use std::collections::{BTreeMap, BTreeSet};

use iwe::ledger::EntryKind;
use iwe::review::Action;

use super::{Audit, Check};
use crate::journal::Operation;
use crate::world::{self, money, person};

impl Audit<'_> {
    pub(super) fn doubles(&self, store: usize) {
        let seen = self.stores[store];
        let episodes =
            seen.episodes.values().map(|own| (&own.all.episode.task, person(&own.all.episode.agent)));
        for (own, count) in counted(episodes) {
            let asked = self.attempts(
                |it| matches!(it, Operation::Start { task, agent } if (task, person(agent)) == own),
            );
            self.require(count <= asked, Check::DoubledEpisode, store, format_args!("{own:?}"));
        }
        for (id, episode) in &seen.episodes {
            let tried =
                || self.tried_on(episode).filter(|entry| entry.may_be_done()).map(|entry| &entry.operation);
            let asked = tried().filter(|it| matches!(it, Operation::Advance { .. })).count();
            self.require(episode.all.history.len() <= asked + 1, Check::DoubledStep, store, id);
            for (note, count) in counted(episode.all.decisions.iter().filter_map(|own| own.note.as_ref())) {
                // Answers may leave the episode waiting, so that their retry is recorded too.
                let asked = tried().filter_map(|it| match it {
                    Operation::Decide { mark, action, .. } if mark == note => Some(*action == Action::Answer),
                    _ => None,
                });
                let most =
                    asked.enumerate().filter(|(earlier, may_recur)| *earlier == 0 || *may_recur).count();
                self.require(count <= most, Check::DoubledDecision, store, format_args!("{id}: {note}"));
            }
        }
        for run in &seen.runs {
            let events =
                seen.events(&run.run).filter_map(|(node, event)| Some((&node.node, event.why.as_ref()?)));
            for ((_, why), count) in counted(events.filter(|(_, why)| why.starts_with("mark-"))) {
                let asked = self.attempts(|it| {
                    matches!(it, Operation::SendBack { mark, .. } | Operation::Redo { mark, .. } if mark == why)
                });
                self.require(count <= asked, Check::DoubledEvent, store, why);
            }
        }
        self.doubled_costs(store);
        self.doubled_answers(store);
    }

    fn doubled_costs(&self, store: usize) {
        let mut booked = BTreeSet::new();
        for (payer, line) in self.stores[store].lines() {
            let Some(own) = &line.key else { continue };
            let asked = self.attempts(|it| match (it, line.kind) {
                (Operation::Cost { agent, key, .. }, EntryKind::Cost)
                | (Operation::Reverse { agent, key }, EntryKind::Reversal) => {
                    key == own && person(agent) == payer
                }
                _ => false,
            });
            let is_right = asked > 0 && money(&line.amount) == world::cost(payer, own);
            let is_first = booked.insert((payer, own, line.kind.as_str()));
            self.require(is_right && is_first, Check::DoubledCost, store, format_args!("{payer}: {line:?}"));
        }
    }

    /// No two callers are told that one step or one charge was theirs.
    fn doubled_answers(&self, store: usize) {
        let mut told = BTreeSet::new();
        for entry in self.journal.iter().filter(|entry| entry.store == store) {
            let (check, what) = match (&entry.operation, entry.answer()) {
                (Operation::Start { .. }, Some(answer)) => {
                    (Check::DoubledEpisode, answer["episode"].to_string())
                }
                (Operation::Advance { episode, .. }, Some(answer)) => {
                    (Check::DoubledStep, format!("{episode}, step {}", answer["step"]))
                }
                (Operation::Cost { agent, key, .. }, Some(answer)) if answer["repeated"] == false => {
                    (Check::DoubledCost, format!("{key} of {}", person(agent)))
                }
                _ => continue,
            };
            self.require(
                told.insert((check, what.clone())),
                check,
                store,
                format_args!("two were told of {what}"),
            );
        }
    }
}

fn counted<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
