//! The books add up, and each task is paid just what accepted work has earned.

use std::collections::{BTreeMap, BTreeSet};

use bigdecimal::BigDecimal;
use iwe::ledger::EntryKind;
use iwe::review::Action;
use iwe::{PaymentStatus, State};

use super::{Audit, Check};
use crate::journal::Operation;
use crate::seen::Episode;
use crate::world::{self, JUDGE_FEE, STAGES, money, node_in, person};

impl<'a> Audit<'a> {
    pub(super) fn money(&self, store: usize) {
        let seen = self.stores[store];
        let (mut paid, mut stages) = (BTreeSet::new(), BTreeMap::<_, BigDecimal>::new());
        for (payee, line) in seen.lines().filter(|(_, line)| line.kind == EntryKind::Payment) {
            let (episode, amount) = (&seen.episodes[line.episode.as_ref().unwrap()], money(&line.amount));
            let is_earned =
                payee == person(&episode.all.episode.agent) && self.wages(episode).contains(&amount);
            self.require(is_earned, Check::UnearnedPayment, store, format_args!("{line:?}"));
            self.require(paid.insert(claim(episode)), Check::DoubledPayment, store, format_args!("{line:?}"));
            if let Some((run, stage, _)) = node_in(&episode.all.episode.task) {
                *stages.entry((run, stage)).or_default() += amount;
            }
        }
        for ((run, stage), sum) in stages {
            let what = format_args!("{sum} for stage {stage} of {run}");
            self.require(sum <= money(STAGES[stage].value), Check::DoubledPayment, store, what);
        }
        for (id, episode) in &seen.episodes {
            // A note on a topic that joined the plan later has no price.
            let is_priced = !matches!(node_in(&episode.all.episode.task), Some((_, 1, _)));
            let is_unpaid = is_priced && !self.wages(episode).is_empty() && !paid.contains(&claim(episode));
            self.require(
                !is_unpaid,
                Check::LostPayment,
                store,
                format_args!("nobody was paid for the task of {id}"),
            );
            let is_unearned = is_accepted(episode) && !self.deserves_accept(episode);
            self.require(!is_unearned, Check::UnearnedAccept, store, id);
            for by in episode.all.decisions.iter().filter_map(|own| own.by.as_deref()) {
                self.require(person(by) != person(&episode.all.episode.agent), Check::OwnWork, store, id);
            }
        }
        self.books(store);
    }

    /// Sound work, with an approval that was really given wherever one is needed.
    pub(super) fn deserves_accept(&self, episode: &'a Episode) -> bool {
        let (own, records) = (&episode.all.episode, self.records(episode));
        let needs_person = own.why.is_some()
            || node_in(&own.task).map_or(records.iter().any(|job| job.risky), |(_, stage, _)| stage == 3);
        let note = episode.all.decisions.last().and_then(|last| last.note.as_ref());
        let is_approved = self.tried_on(episode).filter(|entry| entry.may_be_done()).any(|entry| {
            matches!(&entry.operation, Operation::Decide { action: Action::Approve, step, mark, .. }
                if *step == own.steps && Some(mark) == note)
        });
        world::is_sound(&own.task, records) && (is_approved || !needs_person)
    }

    /// The amounts that it may be paid.
    fn wages(&self, episode: &'a Episode) -> Vec<BigDecimal> {
        let task = &episode.all.episode.task;
        match node_in(task) {
            _ if !is_accepted(episode) || !self.deserves_accept(episode) => Vec::new(),
            None => world::wage(task, &self.records(episode)[0]).into_iter().collect(),
            Some((_, 1, _)) => (1..=3).map(|topics| money(STAGES[1].value / topics)).collect(),
            Some((_, stage, _)) => vec![money(STAGES[stage].value)],
        }
    }

    fn books(&self, store: usize) {
        let (seen, mut people) = (self.stores[store], BTreeSet::new());
        self.require(
            seen.discrepancies.is_empty(),
            Check::Books,
            store,
            format_args!("{:?}", seen.discrepancies),
        );
        for account in &seen.accounts {
            let (own, agent) = (&account.standing, person(&account.standing.agent));
            let sum = |kind| -> BigDecimal {
                account.entries.iter().filter(|line| line.kind == kind).map(|line| money(&line.amount)).sum()
            };
            let (income, cost) = (sum(EntryKind::Payment), sum(EntryKind::Cost) - sum(EntryKind::Reversal));
            let episodes =
                seen.episodes.values().filter(|episode| person(&episode.all.episode.agent) == agent);
            let holds = episodes.filter_map(|episode| episode.queued.as_ref());
            let held =
                holds.filter(|own| own.status == PaymentStatus::Held).map(|own| money(&own.amount)).sum();
            let adds_up = [&own.balance, &own.income, &own.cost, &own.held].map(money)
                == [money(10) + &income - &cost, income, cost, held];
            self.require(people.insert(agent) && adds_up, Check::Books, store, format_args!("{own:?}"));
        }
        let is_billed = seen.judge_costs.len() >= seen.judge_replies
            && seen.judge_costs.iter().all(|line| money(&line.amount) == money(JUDGE_FEE));
        self.require(is_billed, Check::LostCost, store, "a judge's reply is not in the books");
    }
}

pub(super) fn is_accepted(episode: &Episode) -> bool {
    episode.all.episode.state == State::Accepted && episode.queued.is_none()
}

/// What is paid once.
fn claim(episode: &Episode) -> (&str, Option<&'static str>) {
    let own = &episode.all.episode;
    (&own.task, own.task.starts_with("each_agent").then(|| person(&own.agent)))
}
