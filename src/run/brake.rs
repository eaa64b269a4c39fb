//! When a run stops: at its budget, at bankruptcy, or after a string of failures.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Run, Stop, limits};
use crate::ledger::Status;
use crate::store::is_same_name;
use crate::workspace::Economy;
use crate::{Environment, Error, Number};

pub struct Brake<'a> {
    pub run: &'a Run,
    pub economy: Option<&'a Economy>,
    /// The agent's costs when the run began.
    earlier: Number,
    /// Those of its team mates, together.
    mates_earlier: Number,
    failures: AtomicUsize,
    stop: OnceLock<Stop>,
}

impl<'a> Brake<'a> {
    pub fn new(
        run: &'a Run,
        economy: Option<&'a Economy>,
        environment: &mut Environment,
    ) -> Result<Self, Error> {
        let mates_earlier = mates_costs(run, environment)?;
        let fresh = Self {
            run,
            economy,
            earlier: Number::ZERO,
            mates_earlier,
            failures: 0.into(),
            stop: OnceLock::new(),
        };
        Ok(Self { earlier: fresh.funds(environment)?.map_or(Number::ZERO, |(_, spent)| spent), ..fresh })
    }

    /// Whether more may be spent. Once the answer is no, it stays so.
    pub fn allows(&self, environment: &mut Environment) -> Result<bool, Error> {
        if let Some((balance, spent)) = self.funds(environment)? {
            if Status::of(&balance) == Status::Bankrupt {
                self.pull(Stop::Bankrupt);
            } else if let Some(budget) = &self.run.budget
                && spent.plus(&mates_costs(self.run, environment)?.minus(&self.mates_earlier)) >= *budget
            {
                self.pull(Stop::Budget);
            }
        }
        Ok(self.stop().is_none())
    }

    /// The agent's balance, and what it has spent since the run began.
    pub fn funds(&self, environment: &mut Environment) -> Result<Option<(Number, Number)>, Error> {
        let Some(economy) = self.economy else { return Ok(None) };
        if !self.has_account(environment)? {
            return Ok(Some((economy.opening_balance(), Number::ZERO)));
        }
        let standing = environment.balance(&self.run.agent)?;
        Ok(Some((standing.balance, standing.cost.minus(&self.earlier))))
    }

    pub fn has_account(&self, environment: &mut Environment) -> Result<bool, Error> {
        environment.read(|store, _| Ok(store.totals(&self.run.agent)?.is_some()))
    }

    pub fn count_failure(&self) {
        if self.failures.fetch_add(1, Relaxed) + 1 >= limits::FAILURES {
            self.pull(Stop::Failures);
        }
    }

    pub fn count_success(&self) {
        self.failures.store(0, Relaxed);
    }

    pub fn pull(&self, why: Stop) {
        _ = self.stop.set(why);
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop.get().copied()
    }
}

fn mates_costs(run: &Run, environment: &mut Environment) -> Result<Number, Error> {
    let mut costs = Number::ZERO;
    for mate in run.team.iter().filter(|name| !is_same_name(name, &run.agent)) {
        if environment.read(|store, _| store.totals(mate))?.is_some() {
            costs = costs.plus(&environment.balance(mate)?.cost);
        }
    }
    Ok(costs)
}
