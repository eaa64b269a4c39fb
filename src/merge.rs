//! Joins another store's history to this one's.

use std::collections::{BTreeMap, btree_map};
use std::path::Path;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, clip};
use crate::episode::{clear_folder, episode_folder, find_episode, merit, restore_folder};
use crate::store::ledger::{Entry, EntryKind};
use crate::store::{self, Arrival, EpisodeId, Import, State, Store};
use crate::{Environment, Error, ledger};

/// What one merge brought.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Merged {
    /// Episodes that were new here.
    pub added: usize,
    /// Episodes that were here, and had gone further there.
    pub continued: usize,
    /// Costs and reversals that were new here.
    pub costs: usize,
    /// Each episode's id here, by its id there.
    pub episodes: BTreeMap<String, String>,
    /// What could not be joined, and was left as it is in both stores.
    pub conflicts: Vec<String>,
}

impl Environment {
    /// Copies the episodes, answers, decisions, runs and costs of the store in `other`, which is a state folder, a
    /// workspace or a `store.db`. It is one transaction, and doing it again adds only what is new.
    ///
    /// Payments are worked out afresh, so no task is paid twice.
    pub fn merge(&mut self, other: impl AsRef<Path>) -> Result<Merged, Error> {
        let (other, state) = (other.as_ref(), self.state().to_owned());
        let parent = other.parent().filter(|_| other.ends_with(store::FILE));
        let folders = [other, &other.join(".iwe"), parent.unwrap_or(other)].map(Path::to_owned);
        let folder = folders.iter().find(|folder| folder.join(store::FILE).is_file()).ok_or_else(|| {
            let help = format!("name a state folder, which holds a `{}`", store::FILE);
            Diagnostic::error("no_store", format!("there is no store in `{}`", other.display()))
                .with_help(help)
        })?;
        let from = Store::open(folder)?;
        self.write(|into, _| from.read(|from| merge(from, into, &state)))
    }
}

fn merge(from: &Store, into: &Store, state: &Path) -> Result<Merged, Error> {
    if let Some(currency) = from.currency()? {
        ledger::keep_currency(into, &currency)?;
    }
    let (mut import, mut merged) = (Import::new(from, into), Merged::default());
    let (mut ids, mut moved, diverged) = (BTreeMap::new(), Vec::new(), import.diverged_runs()?);
    for run in &diverged {
        let conflict = "went on differently in the two stores, and stays as it is here";
        merged.conflicts.push(format!("the run `{}` {conflict}", clip(run)));
    }
    for theirs in from.episode_ids()? {
        let Some((ours, arrival)) = import.episode(theirs, &diverged)? else { continue };
        ids.insert(theirs, ours);
        match arrival {
            Arrival::New => {
                merged.added += 1;
                clear_folder(state, ours).map_err(|error| Error::unwritable(state, &error))?;
            }
            Arrival::Continued => merged.continued += 1,
            Arrival::Known => continue,
            Arrival::Diverged => {
                merged.conflicts.push(format!(
                    "episode {ours}, which is {theirs} there, went on differently in the two stores"
                ));
                continue;
            }
        }
        let was_paid = from.last_settlement(theirs)?.is_some_and(|last| last.kind == EntryKind::Payment);
        let predates_ledger = from.predates_ledger(theirs)? && from.effort(theirs)?.is_none();
        moved.push((!was_paid, into.last_step(ours)?.at, ours, predates_ledger));
    }
    import.replies()?;
    into.merge_skills(from, &ids)?;
    import.runs(&ids, &diverged)?;
    from.each_entry(None, |posted| carry_over(into, posted.entry, &ids, &mut merged))?;

    // Those that were paid there come first, so that a task's pay changes hands only if it was paid here too.
    moved.sort();
    let mut economies = BTreeMap::new();
    for (.., id, predates_ledger) in moved {
        let (episode, last) = (find_episode(into, &id.to_string())?, into.last_step(id)?);
        if last.state == State::Open || last.is_queued() {
            let folder = episode_folder(state, id);
            restore_folder(&folder, last.step, &into.outputs(id, last.step)?)
                .map_err(|error| Error::unwritable(&folder, &error))?;
        }
        if let btree_map::Entry::Vacant(unread) = economies.entry(episode.workspace) {
            unread.insert(ledger::economy_in(into, episode.workspace)?);
        }
        if !predates_ledger {
            ledger::settle(into, economies[&episode.workspace].as_ref(), &episode, &merit(into, id)?)?;
        }
    }
    merged.episodes = ids.iter().map(|(theirs, ours)| (theirs.to_string(), ours.to_string())).collect();
    Ok(merged)
}

/// An account is opened once and a cost is charged once. The other entries follow from the episodes.
fn carry_over(
    into: &Store,
    entry: Entry,
    ids: &BTreeMap<EpisodeId, EpisodeId>,
    merged: &mut Merged,
) -> Result<(), Error> {
    let entry = Entry { episode: entry.episode.and_then(|theirs| ids.get(&theirs).copied()), ..entry };
    let Some(key) = &entry.key else {
        let is_new = entry.kind == EntryKind::Opening && into.totals(&entry.agent)?.is_none();
        return if is_new { into.post(&entry) } else { Ok(()) };
    };
    // A cost has no episode in a store that left its run out.
    let is_same = |cost: &Entry| {
        cost.is_as_much(&entry) && cost.episode.zip(entry.episode).is_none_or(|(ours, theirs)| ours == theirs)
    };
    let cost = into.keyed_entry(EntryKind::Cost, &entry.agent, key)?;
    if cost.as_ref().is_some_and(|cost| !is_same(cost)) {
        let conflict = || format!("the key `{}` is that of another cost here", clip(key));
        merged.conflicts.extend((entry.kind == EntryKind::Cost).then(conflict));
    } else if into.keyed_entry(entry.kind, &entry.agent, key)?.is_none() {
        // A reversal gives back what was charged here.
        let entry = Entry { amount: cost.map_or_else(|| entry.amount.clone(), |cost| cost.amount), ..entry };
        into.post(&entry)?;
        merged.costs += 1;
    }
    Ok(())
}
