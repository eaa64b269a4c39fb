//! Balances and the leaderboard, from the running totals alone.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use super::Channel;
use crate::diagnostic::{Diagnostic, clip, did_you_mean};
use crate::store::ledger::{Totals, WORKSPACE, account, count};
use crate::store::{Store, damaged};
use crate::{Environment, Error, Number};

const MILLIS_AN_HOUR: Number = Number::scaled(3_600_000, 0);

/// The leaderboard.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ledger {
    /// That of every amount. `None` until something is booked.
    pub currency: Option<String>,
    /// By balance, highest first.
    pub agents: Vec<Standing>,
    /// What the workspace itself has spent, as on its judge.
    #[serde(serialize_with = "Number::as_text")]
    pub workspace_cost: Number,
}

/// How an agent is doing. In JSON, its money is decimal strings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its name.
    pub agent: String,
    /// Its opening balance, plus `income`, less `cost`.
    #[serde(serialize_with = "Number::as_text")]
    pub balance: Number,
    /// What it was paid.
    #[serde(serialize_with = "Number::as_text")]
    pub income: Number,
    /// What it was charged, less reversals.
    #[serde(serialize_with = "Number::as_text")]
    pub cost: Number,
    /// What waits for a person or a judge. It is no part of the balance.
    #[serde(serialize_with = "Number::as_text")]
    pub held: Number,
    /// What its balance makes it.
    pub status: Status,
    /// (`income` − `cost`) ÷ `cost`, to four places, once it has a cost.
    pub return_on_cost: Option<Number>,
    /// `income` ÷ the hours for which its decided episodes were open, to two places.
    #[serde(serialize_with = "Number::as_text_or_null")]
    pub pay_per_hour: Option<Number>,
    /// Over its decided episodes, to four places. One that was rejected, or gained nothing, counts as 0.
    pub mean_quality: Option<Number>,
    /// Tasks that it was paid for.
    pub tasks: u64,
    /// Its episodes that were accepted or rejected.
    pub episodes: u64,
    /// `cost`, by channel.
    #[serde(serialize_with = "each_as_text")]
    pub costs: BTreeMap<Channel, Number>,
}

/// What an agent's balance makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// At 0 or less. It cannot start a priced task.
    Bankrupt,
    /// Under 100.
    Struggling,
    /// Under 500.
    Stable,
    /// At 500 or more.
    Thriving,
}

impl Environment {
    /// The leaderboard. It takes no longer as the entries grow.
    pub fn ledger(&mut self) -> Result<Ledger, Error> {
        let ledger = self.read(|store, _| Ledger::read(store))?;
        self.vouch_for(&ledger).map(|()| ledger)
    }

    /// A folder that was mistyped must not pass for one with empty books.
    pub(super) fn vouch_for(&self, ledger: &Ledger) -> Result<(), Error> {
        if ledger.currency.is_none() { self.workspace().map(drop) } else { Ok(()) }
    }

    /// One agent's balance, with the rest of its row of the leaderboard. An agent has an account from its
    /// first episode or cost.
    pub fn balance(&mut self, agent: &str) -> Result<Standing, Error> {
        self.read(|store, _| Standing::read(store, agent))
    }
}

impl Ledger {
    pub(super) fn read(store: &Store) -> Result<Self, Error> {
        let mut totals = store.all_totals()?;
        let workspace_cost =
            Number::ZERO.minus(&totals.remove(WORKSPACE).unwrap_or_default().get(account::CASH));
        let mut agents: Vec<_> = totals
            .into_iter()
            .map(|(agent, totals)| Standing::new(agent, &totals))
            .collect::<Result<_, _>>()?;
        agents.sort_by(|a, b| b.balance.cmp(&a.balance));
        Ok(Self { currency: store.currency()?, agents, workspace_cost })
    }
}

impl Standing {
    pub(super) fn read(store: &Store, agent: &str) -> Result<Self, Error> {
        if let Some(totals) = store.totals(agent)?.filter(|_| agent != WORKSPACE) {
            return Self::new(store.agent_named(agent)?, &totals);
        }
        let help = did_you_mean(agent, store.all_totals()?.keys().filter(|name| *name != WORKSPACE))
            .unwrap_or_else(|| {
                "in a workspace with an `economy`, a first episode or cost opens one".to_owned()
            });
        let message = format!("the agent `{}` has no account", clip(agent));
        Err(Diagnostic::error("unknown_agent", message).with_help(help).into())
    }

    fn new(agent: String, totals: &Totals) -> Result<Self, Error> {
        let costs: BTreeMap<_, _> =
            Channel::ALL.iter().map(|channel| (*channel, totals.get(channel.as_str()))).collect();
        let cost = costs.values().try_fold(Number::ZERO, |sum, cost| sum.add(cost)).map_err(damaged)?;
        let (balance, income) = (totals.get(account::CASH), Number::ZERO.minus(&totals.get(account::INCOME)));
        let ratio = |over: Option<Number>, under: &Number, places| over?.div(under).ok()?.round(places).ok();
        let whole = |name| totals.get(name).to_i64().unwrap_or_default().unsigned_abs();
        Ok(Self {
            agent,
            held: totals.get(account::HELD),
            status: Status::of(&balance),
            return_on_cost: ratio(income.sub(&cost).ok(), &cost, 4),
            pay_per_hour: ratio(income.mul(&MILLIS_AN_HOUR).ok(), &totals.get(count::MILLIS), 2),
            mean_quality: ratio(Some(totals.get(count::QUALITY)), &totals.get(count::EPISODES), 4),
            tasks: whole(count::TASKS),
            episodes: whole(count::EPISODES),
            balance,
            income,
            cost,
            costs,
        })
    }
}

impl Status {
    /// That of an agent with this balance.
    pub fn of(balance: &Number) -> Self {
        match balance {
            _ if *balance <= Number::ZERO => Self::Bankrupt,
            _ if *balance < Number::HUNDRED => Self::Struggling,
            _ if *balance < 500.into() => Self::Stable,
            _ => Self::Thriving,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn each_as_text<S: Serializer>(costs: &BTreeMap<Channel, Number>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(costs.iter().map(|(channel, cost)| (channel, cost.to_string())))
}
