//! Works through a workflow's run, as far as it goes without a person.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};

use serde::Serialize;

use super::{Agent, Brake, Claims, Outcome, Row, Run, Summary, Worker};
use crate::diagnostic::{Diagnostic, clip, listing};
use crate::flow::{ANYONE, Node, RunStatus, is_among};
use crate::parallel::lock;
use crate::store::{EpisodeId, State, is_same_name};
use crate::{Environment, Error, Number};

/// Which run of a workflow is to be worked on, in whose names, and within what bounds.
///
/// Doing it again carries on: open episodes are continued, and a node that was rejected gets another try.
#[derive(Clone, Debug)]
#[must_use]
pub struct FlowRun {
    run: String,
    roles: BTreeMap<String, String>,
    jobs: usize,
    budget: Option<Number>,
}

/// What came of a [`FlowRun`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FlowSummary {
    /// For each agent that was given a node.
    pub agents: Vec<Summary>,
    /// Where the run was left.
    pub status: RunStatus,
}

/// A node to work on, with the position of its agent.
struct Job {
    node: String,
    agent: usize,
}

#[derive(Default)]
struct Schedule {
    queue: VecDeque<Job>,
    busy: HashSet<String>,
    /// Each node's number of events when it was last tried, so that it is tried once a round.
    tried: HashMap<String, usize>,
    rows: Vec<(usize, Row)>,
    error: Option<Error>,
}

impl FlowRun {
    /// One node at a time, each in the name of its role's first holder.
    pub fn new(run: impl Into<String>) -> Self {
        Self { run: run.into(), roles: BTreeMap::new(), jobs: 1, budget: None }
    }

    /// Works on a role's stages in this agent's name. It must hold the role.
    pub fn role(mut self, role: impl Into<String>, agent: impl Into<String>) -> Self {
        self.roles.insert(role.into(), agent.into());
        self
    }

    /// How many nodes are worked at once, from 1 to 256.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs, ..self }
    }

    /// No turn begins once the costs of all its agents together have grown by this much.
    pub fn budget(self, budget: Number) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// As [`Run::work`]. `progress` gets each node's row as it is put down.
    pub fn work(
        &self,
        environment: impl Fn() -> Result<Environment, Error>,
        agent: &dyn Agent,
        progress: impl Fn(&Row) + Sync,
    ) -> Result<FlowSummary, Error> {
        let mut own = environment()?;
        let (workspace, (names, cast)) = (own.workspace()?, self.cast(&own.run_status(&self.run)?)?);
        let economy = workspace.0.manifest.economy.as_ref();
        let run = |name: &String| Run {
            jobs: self.jobs,
            budget: self.budget.clone(),
            team: names.clone(),
            ..Run::new(name)
        };
        let (runs, mut desks) = (names.iter().map(run).collect::<Vec<_>>(), Vec::new());
        for run in &runs {
            run.check(&own, economy, agent)?;
            desks.push((Brake::new(run, economy, &mut own)?, Claims::new(&run.agent, &mut own)?));
        }

        let (schedule, changed) = (Mutex::new(Schedule::default()), Condvar::new());
        let job = |environment: Environment| {
            let (brake, claims) = &desks[0];
            let mut worker = Worker { environment, workspace: &workspace.0, agent, brake, claims };
            while let Some(job) = self.next(&schedule, &changed, &cast, &mut worker.environment) {
                let _done = Done { schedule: &schedule, changed: &changed, node: &job.node };
                (worker.brake, worker.claims) = (&desks[job.agent].0, &desks[job.agent].1);
                match self.take(&mut worker, &job.node).inspect(&progress) {
                    Ok(row) => lock(&schedule).put_down(&job, row),
                    Err(error) => _ = lock(&schedule).error.get_or_insert(error),
                }
            }
        };
        let environments: Vec<_> = (0..self.jobs).map(|_| environment()).collect::<Result<_, _>>()?;
        std::thread::scope(|scope| environments.into_iter().for_each(|own| _ = scope.spawn(|| job(own))));

        let Schedule { mut rows, error, .. } = std::mem::take(&mut *lock(&schedule));
        error.map_or(Ok(()), Err)?;
        let mut agents = Vec::new();
        for (at, (brake, _)) in desks.iter().enumerate() {
            let rows: Vec<_> = rows.extract_if(.., |(agent, _)| *agent == at).map(|(_, row)| row).collect();
            if !rows.is_empty() {
                agents.push(Summary::new(&names[at], rows, brake, &mut own)?);
            }
        }
        Ok(FlowSummary { agents, status: own.run_status(&self.run)? })
    }

    /// The agents' names, and for each stage the position of its own.
    fn cast(&self, status: &RunStatus) -> Result<(Vec<String>, BTreeMap<String, usize>), Diagnostic> {
        if let Some(role) = self.roles.keys().find(|role| status.stages.iter().all(|own| own.role != **role))
        {
            return Err(Diagnostic::error(
                "unknown_name",
                format!("no stage is for the role `{}`", clip(role)),
            ));
        }
        let (mut names, mut cast) = (Vec::new(), BTreeMap::new());
        for stage in &status.stages {
            let first = stage.agents.iter().find(|name| *name != ANYONE).unwrap_or(&stage.role);
            let name = self.roles.get(&stage.role).unwrap_or(first);
            if !is_among(&stage.agents, name) {
                let message = format!("`{}` does not hold the role `{}` in this run", clip(name), stage.role);
                let help = format!(
                    "it is held by {}; roles are given with `iwe flow --start`",
                    listing(&stage.agents)
                );
                return Err(Diagnostic::error("other_role", message).with_help(help));
            }
            let at = names.iter().position(|own: &String| is_same_name(own, name)).unwrap_or(names.len());
            names.extend((at == names.len()).then(|| name.clone()));
            cast.insert(stage.stage.clone(), at);
        }
        Ok((names, cast))
    }

    /// Waits for a node. `None` once there is none, and no job is at work that could open the way to one.
    fn next(
        &self,
        schedule: &Mutex<Schedule>,
        changed: &Condvar,
        cast: &BTreeMap<String, usize>,
        environment: &mut Environment,
    ) -> Option<Job> {
        let mut schedule = lock(schedule);
        while schedule.error.is_none() {
            if schedule.queue.is_empty() {
                match environment.run_status(&self.run) {
                    Ok(status) => schedule.refill(status, cast),
                    Err(error) => schedule.error = Some(error),
                }
            }
            if let Some(job) = schedule.queue.pop_front() {
                schedule.busy.insert(job.node.clone());
                return Some(job);
            } else if schedule.busy.is_empty() {
                break;
            }
            schedule = changed.wait(schedule).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn take(&self, worker: &mut Worker<'_>, node: &str) -> Result<Row, Error> {
        let (task, agent) = (format!("{}/{node}", self.run), worker.brake.run.agent.clone());
        let in_hand = |environment: &mut Environment| {
            own_episode(&environment.node(&self.run, node)?, &agent, environment)
        };
        match worker.take_from(&task, in_hand) {
            // The other nodes can go on, though this one was sent back, taken, or is not for this agent.
            Err(Error::Invalid(refusals)) if refusals.iter().all(|own| MOVED.contains(&own.code())) => {
                let outcome =
                    if refusals[0].code() == "own_work" { Outcome::Failed } else { Outcome::Superseded };
                Ok(Row { note: Some(refusals[0].message().to_owned()), ..Row::new(&task, outcome) })
            }
            // The stages that follow cannot wait for the end of the run.
            Ok(row) if row.awaits_judge && worker.environment.required_judge().is_ok() => {
                worker.environment.judge_waiting(&mut |_, _| ()).map(|_| Row { awaits_judge: false, ..row })
            }
            row => row,
        }
    }
}

/// The codes with which one node is refused.
const MOVED: [&str; 5] = ["gate", "passed", "stale", "unknown_name", "own_work"];

/// The agent's latest episode that could still pass the node, or anyone's that waits.
fn own_episode(node: &Node, agent: &str, environment: &mut Environment) -> Result<Option<EpisodeId>, Error> {
    environment.read(|store, _| {
        for id in node.episodes.iter().rev().filter_map(|name| EpisodeId::parse(name)) {
            let is_own = store.episode(id)?.is_some_and(|episode| is_same_name(&episode.agent, agent));
            if is_own || store.last_step(id)?.state != State::Open {
                return Ok(Some(id));
            }
        }
        Ok(None)
    })
}

impl Schedule {
    fn put_down(&mut self, job: &Job, row: Row) {
        if row.outcome == Outcome::Superseded {
            self.tried.remove(&job.node);
        }
        self.rows.push((job.agent, row));
    }

    fn refill(&mut self, status: RunStatus, cast: &BTreeMap<String, usize>) {
        let next: HashSet<_> = status.next.iter().collect();
        for node in
            status.nodes.iter().filter(|node| next.contains(&node.node) && !self.busy.contains(&node.node))
        {
            if self.tried.insert(node.node.clone(), node.events.len()) != Some(node.events.len()) {
                self.queue.extend(cast.get(&node.stage).map(|&agent| Job { node: node.node.clone(), agent }));
            }
        }
    }
}

/// Wakes the other jobs when one is done with its node, even by a panic.
struct Done<'a> {
    schedule: &'a Mutex<Schedule>,
    changed: &'a Condvar,
    node: &'a str,
}

impl Drop for Done<'_> {
    fn drop(&mut self) {
        lock(self.schedule).busy.remove(self.node);
        self.changed.notify_all();
    }
}

impl FlowSummary {
    /// As [`Summary::has_failed`], of any agent.
    pub fn has_failed(&self) -> bool {
        self.agents.iter().any(Summary::has_failed)
    }
}
