//! Works the books out again from their entries and the episodes, and says where they differ.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::settlement::{booked, economy_in, effort};
use super::{EntryKind, Ledger, Payment, PaymentStatus, Unpaid, limits, owner};
use crate::diagnostic::clip;
use crate::episode::merit;
use crate::store::ledger::{Entry, Posted, Totals, WORKSPACE};
use crate::store::{EpisodeId, EpisodeRow, SnapshotId, Store};
use crate::workspace::{Economy, Pay};
use crate::{Environment, Error};

/// What came of checking the books.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether nothing is wrong.
    pub ok: bool,
    /// Entries checked.
    pub entries: u64,
    /// Episodes checked.
    pub episodes: u64,
    /// What is wrong, up to the first 1,000.
    pub discrepancies: Vec<Discrepancy>,
    /// The leaderboard that was checked.
    #[serde(flatten)]
    pub ledger: Ledger,
}

/// One thing that is wrong with the books.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Discrepancy {
    /// `gap`, `unbalanced`, `entry`, `twice`, `payment` or `total`.
    pub code: &'static str,
    /// What is wrong, in one line.
    pub message: String,
}

impl Environment {
    /// Checks that the entries balance, that the totals are their sums, and that each episode has exactly what
    /// its steps, its task's price and its snapshot's economy make due. It reads every entry and episode.
    pub fn verify(&mut self) -> Result<Verification, Error> {
        let verification = self.read(|store, _| {
            let mut audit = Audit { currency: store.currency()?, ..Audit::default() };
            store.each_entry(None, |posted| audit.entry(store, posted))?;
            store.each_episode(|episode| audit.episode(store, &episode))?;
            audit.finish(store)
        })?;
        self.vouch_for(&verification.ledger).map(|()| verification)
    }
}

#[derive(Default)]
struct Audit {
    currency: Option<String>,
    entries: u64,
    last_id: u64,
    episodes: u64,
    /// By agent.
    totals: BTreeMap<String, Totals>,
    keys: HashSet<(EntryKind, String, String)>,
    /// The agents that entries name for each episode, until that episode is checked.
    claimed: BTreeMap<EpisodeId, Claim>,
    /// By task, oldest first.
    payments: HashMap<String, Vec<(Option<EpisodeId>, String)>>,
    /// Episodes come grouped by snapshot.
    economy: Option<(SnapshotId, Option<Economy>)>,
    found: Vec<Discrepancy>,
}

/// What the entries say of an episode.
#[derive(Default)]
struct Claim {
    agents: BTreeSet<String>,
    /// Its last hold, release, void or payment.
    last: Option<Entry>,
}

impl Audit {
    fn report(&mut self, code: &'static str, message: String) {
        if self.found.len() < limits::DISCREPANCIES {
            self.found.push(Discrepancy { code, message });
        }
    }

    fn entry(&mut self, store: &Store, Posted { id, debit, credit, entry }: Posted) -> Result<(), Error> {
        let kind = entry.kind.as_str();
        if id.checked_sub(1) != Some(self.last_id) {
            self.report("gap", format!("entries are missing before entry {id}"));
        }
        (self.last_id, self.entries) = (id, self.entries + 1);
        if (&*debit, &*credit) != entry.accounts() {
            let (debit, credit) = (clip(&debit), clip(&credit));
            let message = format!("entry {id} debits `{debit}` and credits `{credit}`, as no {kind} does");
            self.report("unbalanced", message);
        }
        if let Some(objection) = Economy::objection_to(&entry.amount) {
            self.report("entry", format!("the amount of entry {id} {objection}"));
        }
        if let Some(fault) = self.fault(store, &entry)? {
            self.report("entry", format!("entry {id}, {kind} of {}, {fault}", entry.amount));
        }
        if let Some(key) = &entry.key
            && !self.keys.insert((entry.kind, entry.agent.clone(), key.clone()))
        {
            self.report("twice", format!("entry {id} is a second {kind} with the key `{}`", clip(key)));
        }
        self.totals.entry(entry.agent.clone()).or_default().add(&entry.changes())?;
        if let (EntryKind::Payment, Some(task)) = (entry.kind, &entry.task) {
            self.payments.entry(task.clone()).or_default().push((entry.episode, entry.agent.clone()));
        }
        if let Some(episode) = entry.episode {
            let claim = self.claimed.entry(episode).or_default();
            if entry.agent != WORKSPACE || entry.task.is_some() {
                claim.agents.insert(entry.agent.clone());
            }
            if entry.task.is_some() {
                claim.last = Some(entry);
            }
        }
        Ok(())
    }

    /// Why an entry cannot follow those before it.
    fn fault(&self, store: &Store, entry: &Entry) -> Result<Option<&'static str>, Error> {
        let is_open = entry.agent == WORKSPACE || self.totals.contains_key(&entry.agent);
        let before = entry.episode.and_then(|episode| self.claimed.get(&episode)?.last.as_ref());
        let standing = before.and_then(booked);
        Ok(match entry.kind {
            EntryKind::Opening => is_open.then_some("opens an account that is open"),
            _ if !is_open => Some("is for an account that is not open"),
            EntryKind::Cost | EntryKind::Reversal
                if entry.key.is_none() || entry.channel.is_none() || entry.task.is_some() =>
            {
                Some("is not itemised as a cost is")
            }
            EntryKind::Cost => None,
            EntryKind::Reversal => {
                let key = entry.key.as_deref().unwrap_or_default();
                let cost = store.keyed_entry(EntryKind::Cost, &entry.agent, key)?;
                let undoes = |cost: Entry| (&cost.amount, cost.channel) == (&entry.amount, entry.channel);
                (!cost.is_some_and(undoes)).then_some("matches no cost")
            }
            _ if entry.episode.is_none() || entry.task.is_none() => Some("names no episode or no task"),
            EntryKind::Hold | EntryKind::Payment => {
                standing.map(|_| "is for an episode that is paid or held already")
            }
            EntryKind::Release | EntryKind::Void => {
                (standing != Some(Payment::held(entry.amount.clone()))).then_some("matches no hold")
            }
        })
    }

    fn episode(&mut self, store: &Store, episode: &EpisodeRow) -> Result<(), Error> {
        let (id, task) = (episode.id, &episode.task);
        let Claim { agents, last } = self.claimed.remove(&id).unwrap_or_default();
        self.episodes += 1;
        for other in agents.iter().filter(|agent| **agent != episode.agent) {
            let message = format!("{} has entries for episode {id}, which is another's", owner(other));
            self.report("payment", message);
        }
        if last.as_ref().is_some_and(|last| last.task.as_ref() != Some(&task.id)) {
            self.report("payment", format!("episode {id} is booked under another task than its own"));
        }
        if last.is_none() && store.predates_ledger(id)? && store.effort(id)?.is_none() {
            return Ok(());
        }
        let economy = match self.economy.take() {
            Some((snapshot, economy)) if snapshot == episode.workspace => economy,
            _ => economy_in(store, episode.workspace)?,
        };
        let merit = merit(store, id)?;
        let mut due = Payment::due(economy.as_ref(), task, &merit, &store.last_step(id)?);
        let mut code = "payment";
        if let Some(economy) = &economy {
            if self.currency.as_deref() != Some(economy.currency()) {
                let message =
                    format!("episode {id} is priced in `{}`, but the books are not", economy.currency());
                self.report("payment", message);
            }
            if let Some(effort) = effort(store, id, &merit)? {
                self.totals.entry(episode.agent.clone()).or_default().add(&effort.changes())?;
            }
            if due.status != PaymentStatus::None && self.is_taken(episode, economy.pay()) {
                (due, code) = (Payment::none(Unpaid::AlreadyPaid), "twice");
            }
        }
        self.economy = Some((episode.workspace, economy));
        let has = last.as_ref().and_then(booked);
        if has.as_ref() != Some(&due).filter(|due| due.status != PaymentStatus::None) {
            let has = has.map_or_else(|| "nothing".to_owned(), |has| has.to_string());
            self.report(code, format!("episode {id} has {has}, but should have {due}"));
        }
        Ok(())
    }

    /// Whether another episode was paid for the task first.
    fn is_taken(&self, episode: &EpisodeRow, pay: Pay) -> bool {
        let payments = self.payments.get(&episode.task.id).into_iter().flatten();
        payments
            .take_while(|(paid, _)| *paid != Some(episode.id))
            .any(|(_, agent)| pay == Pay::Once || *agent == episode.agent)
    }

    fn finish(mut self, store: &Store) -> Result<Verification, Error> {
        for id in std::mem::take(&mut self.claimed).into_keys() {
            self.report("payment", format!("there are entries for episode {id}, but no such episode"));
        }
        let (kept, summed, none) = (store.all_totals()?, std::mem::take(&mut self.totals), Totals::default());
        for agent in kept.keys().chain(summed.keys()).collect::<BTreeSet<_>>() {
            let [kept, summed] = [&kept, &summed].map(|totals| totals.get(agent).unwrap_or(&none));
            for name in kept.names().chain(summed.names()).collect::<BTreeSet<_>>() {
                let (kept, summed) = (kept.get(name), summed.get(name));
                if kept != summed {
                    let (name, owner) = (clip(name), owner(agent));
                    self.report(
                        "total",
                        format!("the total `{name}` of {owner} is {kept}, but adds up to {summed}"),
                    );
                }
            }
        }
        Ok(Verification {
            ok: self.found.is_empty(),
            entries: self.entries,
            episodes: self.episodes,
            discrepancies: self.found,
            ledger: Ledger::read(store)?,
        })
    }
}
