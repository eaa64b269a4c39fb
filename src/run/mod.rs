//! Works through tasks with a model or a command as the agent.
//!
//! An [`Agent`] only does the work. A [`Run`] starts the episodes, has each turn judged, and submits:
//!
//! ```
//! # let state = tempfile::tempdir().unwrap();
//! use iwe::Environment;
//! use iwe::run::{Agent, Fault, Run, Turn};
//!
//! struct Timid;
//!
//! impl Agent for Timid {
//!     fn work(&self, turn: &mut Turn<'_>) -> Result<(), Fault> {
//!         turn.environment.escalate(turn.episode, "I would sooner not.")?;
//!         Ok(())
//!     }
//! }
//!
//! let environment = || Ok(Environment::new("workspaces/ict-review").with_state(state.path()));
//! let summary = Run::new("timid").tasks(["file-0007"]).work(environment, &Timid)?;
//! assert_eq!(summary.tasks[0].verdict, Some(iwe::Verdict::Review));
//! # Ok::<(), iwe::Error>(())
//! ```

mod agent;
mod brake;
mod claims;
mod command;
mod feedback;
mod flow;
mod limits;
mod lost;
mod model;
mod process;
mod summary;
mod worker;

use std::collections::HashSet;
use std::sync::Mutex;

pub use agent::{Agent, Fault, Turn};
pub use command::CommandAgent;
pub use flow::{FlowRun, FlowSummary};
pub use model::ModelAgent;
pub use summary::{Outcome, Row, Stop, Summary};

use crate::diagnostic::{Diagnostic, clip};
use crate::episode::check_name;
use crate::parallel::lock;
use crate::workspace::Economy;
use crate::{Environment, Error, Number, Task};
use brake::Brake;
use claims::Claims;
use worker::Worker;

/// Which tasks are to be done, in whose name, and within what bounds.
///
/// Doing a run again carries it on: the agent's open episodes are continued, and its ended ones skipped.
#[derive(Clone, Debug)]
#[must_use]
pub struct Run {
    agent: String,
    tasks: Option<Vec<String>>,
    jobs: usize,
    budget: Option<Number>,
    /// In a workflow, all the agents that share the budget.
    team: Vec<String>,
}

impl Run {
    /// Every task, one at a time, for the agent of this name.
    pub fn new(agent: impl Into<String>) -> Self {
        Self { agent: agent.into(), tasks: None, jobs: 1, budget: None, team: Vec::new() }
    }

    /// Only these tasks, in this order.
    pub fn tasks(self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tasks: Some(ids.into_iter().map(Into::into).collect()), ..self }
    }

    /// How many tasks are worked at once, from 1 to 256.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs, ..self }
    }

    /// No turn begins once the agent's costs have grown by this much.
    pub fn budget(self, budget: Number) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// Does the run. `environment` is called once for each job, and must give the same store each time.
    ///
    /// An error means that the workspace is broken or the run refused. A [`Fault`] is part of the summary.
    pub fn work(
        &self,
        environment: impl Fn() -> Result<Environment, Error>,
        agent: &dyn Agent,
    ) -> Result<Summary, Error> {
        self.watch(environment, agent, |_, _| ())
    }

    /// As [`work`](Self::work). `progress` gets the number of tasks: once at first, and then with each
    /// task's row as it is put down.
    pub fn watch(
        &self,
        environment: impl Fn() -> Result<Environment, Error>,
        agent: &dyn Agent,
        progress: impl Fn(usize, Option<&Row>) + Sync,
    ) -> Result<Summary, Error> {
        let mut own = environment()?;
        let workspace = own.workspace()?;
        let (tasks, economy) = (self.choose(workspace.0.tasks()?)?, workspace.0.manifest.economy.as_ref());
        self.check(&own, economy, agent)?;
        let (brake, claims) = (Brake::new(self, economy, &mut own)?, Claims::new(&self.agent, &mut own)?);
        let worker = |_| {
            Ok(Worker {
                environment: environment()?,
                workspace: &workspace.0,
                agent,
                brake: &brake,
                claims: &claims,
            })
        };
        let workers: Vec<_> = (0..self.jobs.min(tasks.len())).map(worker).collect::<Result<_, Error>>()?;

        progress(tasks.len(), None);
        let (queue, rows) = (Mutex::new(tasks.iter().enumerate()), Mutex::new(Vec::new()));
        let next = || lock(&queue).next();
        let job = |mut worker: Worker<'_>| {
            while let Some((position, task)) = next() {
                let row = worker.take(task);
                match &row {
                    Ok(row) => progress(tasks.len(), Some(row)),
                    // The other jobs finish the tasks in hand, and take no more.
                    Err(_) => lock(&queue).by_ref().for_each(drop),
                }
                lock(&rows).push((position, row));
            }
        };
        std::thread::scope(|scope| workers.into_iter().for_each(|worker| _ = scope.spawn(|| job(worker))));
        let mut rows = std::mem::take(&mut *lock(&rows));
        rows.sort_by_key(|(position, _)| *position);
        let rows = rows.into_iter().map(|(_, row)| row).collect::<Result<_, _>>()?;
        Summary::new(&self.agent, rows, &brake, &mut own)
    }

    fn check(
        &self,
        environment: &Environment,
        economy: Option<&Economy>,
        agent: &dyn Agent,
    ) -> Result<(), Diagnostic> {
        check_name("an agent", &self.agent)?;
        if !(1..=limits::JOBS).contains(&self.jobs) {
            return Err(Diagnostic::error("usage", format!("a run has 1 to {} jobs", limits::JOBS)));
        } else if let Some(objection) = self.budget.as_ref().and_then(Economy::objection_to) {
            return Err(Diagnostic::error("amount", format!("the budget {objection}")));
        } else if self.budget.is_some() && economy.is_none() {
            let message = "the workspace has no economy, so a budget cannot be kept";
            let help = "add an `economy` to iwe.yaml, with the model's price".to_owned();
            return Err(Diagnostic::error("no_economy", message).with_help(help));
        }
        let is_the_panel =
            |model: &&str| environment.required_judge().is_ok_and(|judge| judge.models() == [*model]);
        if let Some(model) = agent.model().filter(is_the_panel).filter(|_| !agent.may_judge_itself()) {
            let message = format!("`{}` would be the only judge of its own work", clip(model));
            let help = "name another model in IWE_JUDGE_MODEL, or allow it with `--self-judge`".to_owned();
            return Err(Diagnostic::error("own_work", message).with_help(help));
        }
        economy.zip(agent.model()).map_or(Ok(()), |(economy, model)| economy.price_of(model).map(drop))
    }

    fn choose(&self, all: Vec<Task>) -> Result<Vec<String>, Diagnostic> {
        let all: Vec<_> = all.into_iter().map(|task| task.id).collect();
        let Some(wanted) = &self.tasks else { return Ok(all) };
        let (known, mut seen) = (all.iter().collect::<HashSet<_>>(), HashSet::new());
        if let Some(id) = wanted.iter().find(|id| !known.contains(id)) {
            return Err(Task::unknown(id, &all));
        }
        Ok(wanted.iter().filter(|id| seen.insert(*id)).cloned().collect())
    }
}
