//! Holds the stores to the journal. It does its own arithmetic, and takes nothing from the engine's.

mod doubles;
mod gates;
mod losses;
mod money;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;

use crate::journal::{Entry, Operation, Outcome, Work};
use crate::seen::{Episode, Seen};
use crate::world::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// An operation failed other than by a refusal that races and cheats must meet.
    Fault,
    LostEpisode,
    LostStep,
    LostDecision,
    LostCost,
    LostPayment,
    LostEvent,
    /// A merge left out something that only one store had worked on.
    FalseConflict,
    DoubledEpisode,
    DoubledStep,
    DoubledDecision,
    DoubledCost,
    DoubledPayment,
    DoubledEvent,
    Books,
    UnearnedAccept,
    UnearnedPayment,
    UnearnedPass,
    /// A node counts, though it was built on other work than counts now.
    StalePass,
    /// Someone was on both sides of a review or a challenge.
    OwnWork,
}

const REFUSALS: [&str; 18] = [
    "ended",
    "not_waiting",
    "other_version",
    "has_errors",
    "unanswered",
    "unknown_question",
    "own_work",
    "other_role",
    "gate",
    "passed",
    "stale",
    "rounds",
    "plan",
    "refused",
    "unknown_name",
    "unknown_task",
    "unknown_cost",
    "reversed",
];

struct Audit<'a> {
    journal: &'a [Entry],
    stores: &'a [&'a Seen],
    works: HashMap<&'a str, &'a Work>,
    /// By an episode's uid: what may have been done to it, in any store.
    tried: HashMap<&'a str, Vec<&'a Entry>>,
    breaches: RefCell<Vec<(Check, String)>>,
}

pub fn audit(journal: &[Entry], stores: &[&Seen]) -> Vec<(Check, String)> {
    let mut audit =
        Audit { journal, stores, works: HashMap::new(), tried: HashMap::new(), breaches: RefCell::default() };
    for entry in journal {
        if let Operation::Advance { work: Some(work), .. } = &entry.operation {
            audit.works.insert(&work.mark, work);
        }
        if let Some(episode) = audit.episode_of(entry) {
            audit.tried.entry(&episode.uid).or_default().push(entry);
        }
        if let Outcome::Refused(code, _) = &entry.outcome {
            // The first merges may come before the other store is made.
            let is_early = code == "no_store" && entry.wave == 0;
            audit.require(
                is_early || REFUSALS.contains(&&**code),
                Check::Fault,
                entry.store,
                format_args!("{entry:?}"),
            );
        }
    }
    for store in 0..stores.len() {
        audit.losses(store);
        audit.doubles(store);
        audit.money(store);
        audit.gates(store);
    }
    audit.breaches.into_inner()
}

impl<'a> Audit<'a> {
    fn require(&self, holds: bool, check: Check, store: usize, what: impl Display) {
        if !holds {
            self.breaches.borrow_mut().push((check, format!("store {store}: {what}")));
        }
    }

    /// The episode that an entry is about, as the entry's own store has it.
    fn episode_of(&self, entry: &Entry) -> Option<&'a Episode> {
        let id = match &entry.operation {
            Operation::Start { .. } => entry.answer()?["episode"].as_str()?,
            Operation::Advance { episode, .. } | Operation::Decide { episode, .. } => episode,
            _ => return None,
        };
        self.stores[entry.store].episodes.get(id)
    }

    fn tried_on(&self, episode: &Episode) -> impl Iterator<Item = &'a Entry> {
        self.tried.get(&*episode.uid).into_iter().flatten().copied()
    }

    /// The operations of a kind that may have been done, in any store.
    fn attempts(&self, is_meant: impl Fn(&Operation) -> bool) -> usize {
        self.journal.iter().filter(|entry| entry.may_be_done() && is_meant(&entry.operation)).count()
    }

    /// What its last step judged.
    fn records(&self, episode: &'a Episode) -> &'a [Record] {
        let work = episode.marks.last().and_then(|mark| self.works.get(mark.as_deref()?));
        work.map_or(&episode.untouched, |work| &work.records)
    }
}
