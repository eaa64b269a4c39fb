//! Running sums of what episodes show of each version. They catch up when a record is asked for, so a
//! step only notes that its episode has changed.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::Use;
use crate::episode::merit;
use crate::ledger::Merit;
use crate::store::skills::{Selection, Tallied};
use crate::store::{EpisodeId, State, Store};
use crate::{Error, Number};

/// Decided episodes, and their returns, steps and costs.
#[derive(Clone, Deserialize, Serialize)]
pub struct Sums(pub i64, pub [Number; 3]);

#[derive(Default, Deserialize, Serialize)]
pub struct VersionTally {
    pub selected: i64,
    pub applied: i64,
    pub fallen_back: i64,
    pub decided: Decided,
    /// Of the episodes that carried it.
    pub with: Sums,
    /// Of every episode of their tasks.
    pub all: Sums,
}

/// Counts among the decided episodes alone.
#[derive(Default, Deserialize, Serialize)]
pub struct Decided {
    pub applied: i64,
    pub fallen_back: i64,
    pub completed: i64,
    pub completed_applications: i64,
}

#[derive(Default, Deserialize, Serialize)]
struct TaskTally {
    all: Sums,
    /// Those that were ever selected for it.
    versions: BTreeSet<String>,
}

/// What one episode has added.
#[derive(Default, Deserialize, Serialize)]
struct Share {
    selections: Vec<Selection>,
    /// Of no episode, while it is undecided.
    sums: Sums,
    has_gained: bool,
}

impl Tallied for VersionTally {
    const KIND: &str = "version";
}

impl Tallied for TaskTally {
    const KIND: &str = "task";
}

impl Tallied for Share {
    const KIND: &str = "episode";
}

impl Default for Sums {
    fn default() -> Self {
        Self(0, [Number::ZERO; 3])
    }
}

impl Sums {
    /// `sign` is 1 or -1.
    pub fn add(&mut self, other: &Self, sign: i64) {
        self.0 += sign * other.0;
        for (own, other) in self.1.iter_mut().zip(&other.1) {
            *own = if sign < 0 { own.minus(other) } else { own.plus(other) };
        }
    }
}

impl Share {
    fn of(store: &Store, id: EpisodeId) -> Result<Self, Error> {
        let (last, selections) = (store.last_step(id)?, store.selections_of(id)?);
        if last.state == State::Open || last.is_queued() {
            return Ok(Self { selections, ..Self::default() });
        }
        Ok(Self {
            has_gained: !selections.is_empty() && matches!(merit(store, id)?, Merit::Earned { .. }),
            sums: Sums(1, [last.total, i64::from(last.step).into(), store.agents_cost(id)?]),
            selections,
        })
    }
}

impl VersionTally {
    fn add(&mut self, share: &Share, said: Option<Use>, sign: i64) {
        let [applied, fell_back] =
            [Use::Applied, Use::FellBack].map(|kind| sign * i64::from(said == Some(kind)));
        let (is_decided, has_gained) = (share.sums.0, i64::from(share.has_gained));
        self.selected += sign;
        self.applied += applied;
        self.fallen_back += fell_back;
        self.decided.applied += is_decided * applied;
        self.decided.fallen_back += is_decided * fell_back;
        self.decided.completed += has_gained * (sign - fell_back);
        self.decided.completed_applications += has_gained * applied;
        self.with.add(&share.sums, sign);
    }
}

/// For the store's writer: replaces the share of each episode that has changed.
pub fn catch_up(store: &Store) -> Result<(), Error> {
    let (mut tasks, mut versions) = (HashMap::<_, TaskTally>::new(), HashMap::<_, VersionTally>::new());
    for (id, task) in store.take_untallied()? {
        let (name, task) = (id.to_string(), loaded(store, &mut tasks, &task)?);
        let (old, new) = (store.tally::<Share>(&name)?, Share::of(store, id)?);
        for (share, sign) in [(&old, -1), (&new, 1)] {
            for Selection { version, said } in &share.selections {
                let tally = loaded(store, &mut versions, version)?;
                tally.add(share, *said, sign);
                if task.versions.insert(version.clone()) {
                    tally.all.add(&task.all, 1);
                }
            }
            task.all.add(&share.sums, sign);
            for version in &task.versions {
                loaded(store, &mut versions, version)?.all.add(&share.sums, sign);
            }
        }
        store.put_tally(&name, &new)?;
    }
    tasks.iter().try_for_each(|(name, tally)| store.put_tally(name, tally))?;
    versions.iter().try_for_each(|(name, tally)| store.put_tally(name, tally))
}

fn loaded<'m, T: Tallied>(
    store: &Store,
    held: &'m mut HashMap<String, T>,
    name: &str,
) -> Result<&'m mut T, Error> {
    Ok(match held.entry(name.to_owned()) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(store.tally(name)?),
    })
}
