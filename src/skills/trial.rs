//! Runs tasks cold and then warm, each side in a store of its own.

mod comparison;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub use comparison::{Comparison, Measures, Pair, Ruling, Side};

use super::catalog::{ancestry, status};
use super::decide::install;
use super::folder::Package;
use super::reference::find_candidate;
use super::{Action, Offering, Status, digest};
use crate::diagnostic::Diagnostic;
use crate::episode::now;
use crate::run::{Agent, Row, Run};
use crate::store::skills::VersionRow;
use crate::store::{Snapshot, State, Store};
use crate::{Environment, Error, Number, Subjects, Task};

const SIDES: [&str; 2] = ["cold", "warm"];

/// Compares an agent's work without skills and with the active ones or, for a candidate, without it and with it.
///
/// Nobody is paid for it. Doing it again carries it on, while the agent, the skills and the workspace are the same.
#[derive(Clone, Debug)]
#[must_use]
pub struct Trial {
    agent: String,
    run: Run,
    tasks: Option<Vec<String>>,
    candidate: Option<String>,
}

/// What a trial stands on.
struct Setting {
    folder: PathBuf,
    /// A digest of the active versions.
    active: String,
    candidate: Option<VersionRow>,
    /// The tasks that say nothing about the candidate.
    seen: BTreeSet<String>,
}

impl Trial {
    /// Every task, one at a time, for the agent of this name.
    pub fn new(agent: impl Into<String>) -> Self {
        let agent = agent.into();
        Self { run: Run::new(&agent), agent, tasks: None, candidate: None }
    }

    /// Only these tasks, and any that it has done before.
    pub fn tasks(self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tasks: Some(ids.into_iter().map(Into::into).collect()), ..self }
    }

    /// How many tasks are worked at once.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { run: self.run.jobs(jobs), ..self }
    }

    /// What each side may spend.
    pub fn budget(self, budget: Number) -> Self {
        Self { run: self.run.budget(budget), ..self }
    }

    /// Tries this candidate against the active skills, and makes it active if it does better.
    pub fn candidate(self, reference: impl Into<String>) -> Self {
        Self { candidate: Some(reference.into()), ..self }
    }

    /// Does the trial. The arguments are those of [`Run::watch`], and `progress` follows each side in turn.
    pub fn watch(
        &self,
        environment: impl Fn() -> Result<Environment, Error>,
        agent: &dyn Agent,
        progress: impl Fn(usize, Option<&Row>) + Sync,
    ) -> Result<Comparison, Error> {
        let mut own = environment()?;
        let (all, today) = (own.tasks()?, own.today());
        let setting = self.setting(&mut own, agent, &all)?;
        let offerings = match &setting.candidate {
            Some(candidate) => [Offering::active(), Offering::with_candidate(setting.stand_in(candidate))],
            None => [Offering::none(), Offering::active()],
        };
        let side = |at: usize| {
            let state = setting.folder.join(SIDES[at]);
            Ok(environment()?.with_state(state).with_today(today).with_skills(offerings[at].clone()))
        };

        let known: Vec<_> = all.into_iter().map(|task| task.id).collect();
        let (left_out, mut tasks): (Vec<_>, Vec<_>) = self
            .tasks
            .as_ref()
            .unwrap_or(&known)
            .iter()
            .cloned()
            .partition(|task| setting.seen.contains(task));
        // Results that are in cannot be dropped by naming fewer tasks.
        let done = side(0)?.episodes()?.into_iter().filter(|episode| episode.state != State::Open);
        tasks.extend(
            done.map(|episode| episode.task)
                .filter(|task| known.contains(task) && !setting.seen.contains(task)),
        );

        let cold = self.run.clone().tasks(tasks).watch(|| side(0), agent, &progress)?;
        let ended = cold.tasks.iter().filter(|row| row.verdict.is_some()).map(|row| &row.task);
        let warm = self.run.clone().tasks(ended).watch(|| side(1), agent, &progress)?;

        let (mut stores, mut pairs) = ([side(0)?, side(1)?], Vec::new());
        let colds: HashMap<_, _> = cold.tasks.iter().map(|row| (&row.task, row)).collect();
        for row in warm.tasks.iter().filter(|row| row.verdict.is_some()) {
            let (cold, warm) =
                (Side::new(&mut stores[0], colds[&row.task])?, Side::new(&mut stores[1], row)?);
            pairs.push(Pair { task: row.task.clone(), cold, warm });
        }
        let mut comparison = Comparison::new(setting.folder.clone(), pairs, left_out, [&cold, &warm]);
        if let Some(candidate) = &setting.candidate {
            let earlier = own.read(|store, _| store.skill_trials(&candidate.id))?;
            let ruling = Ruling::new(candidate, &comparison, warm.tasks.len(), &earlier);
            setting.conclude(&mut own, ruling, &mut comparison)?;
        }
        Ok(comparison)
    }

    /// As [`watch`](Self::watch), with no progress.
    pub fn work(
        &self,
        environment: impl Fn() -> Result<Environment, Error>,
        agent: &dyn Agent,
    ) -> Result<Comparison, Error> {
        self.watch(environment, agent, |_, _| ())
    }

    /// The tasks that its proposer had begun when it was proposed, in earlier trials too. With none named, it
    /// may have come from the agent that tries it.
    fn seen_before(
        &self,
        store: &Store,
        trials: &Path,
        candidate: &VersionRow,
    ) -> Result<Vec<String>, Error> {
        let (agent, at) = (candidate.origin.agent.as_ref().unwrap_or(&self.agent), &candidate.origin.at);
        let mut seen = store.tasks_begun_by(agent, at)?;
        for trial in trials.read_dir().into_iter().flatten().flatten() {
            for side in SIDES {
                if let Some(store) = Store::look_into(&trial.path().join(side))? {
                    seen.extend(store.tasks_begun_by(agent, at)?);
                }
            }
        }
        Ok(seen)
    }

    fn setting(&self, own: &mut Environment, agent: &dyn Agent, tasks: &[Task]) -> Result<Setting, Error> {
        let (workspace, trials) =
            (Snapshot::new(own.workspace()?.0.capture()?).digest(), own.state().join("trials"));
        own.with_shelf(|store, _| {
            let candidate = self.candidate.as_ref().map(|name| find_candidate(store, name)).transpose()?;
            if candidate.is_none() && store.count_active_skills(1)? == 0 {
                return Err(Diagnostic::error(
                    "no_skills",
                    "no skill is active, so both sides would be the same",
                )
                .into());
            }
            let (active, id) = (active_digest(store)?, candidate.as_ref().map_or("", |row| &row.id));
            let identity = agent.identity();
            let names = [&self.agent, &identity, &active, id].map(str::as_bytes);
            let folder = trials.join(digest(names.into_iter().chain([&workspace.as_bytes()[..]])));
            let mut setting = Setting { folder, active, candidate: None, seen: BTreeSet::new() };
            if let Some(candidate) = candidate {
                super::document::check_name(&candidate.name)?;
                Package::of(store, &candidate)?.write(
                    &setting.stand_in(&candidate),
                    &candidate.skill,
                    &candidate.name,
                )?;
                let sources = ancestry(store, &candidate)?.into_iter().flat_map(|row| row.origin.tasks);
                let sources = sources.chain(self.seen_before(store, &trials, &candidate)?);
                (setting.seen, setting.candidate) =
                    (with_siblings(sources.collect(), tasks), Some(candidate));
            }
            Ok(setting)
        })
    }
}

impl Setting {
    fn stand_in(&self, candidate: &VersionRow) -> PathBuf {
        self.folder.join("candidate").join(&candidate.name)
    }

    /// Keeps the result, and makes the candidate active if it has earned that.
    fn conclude(
        &self,
        own: &mut Environment,
        mut ruling: Ruling,
        comparison: &mut Comparison,
    ) -> Result<(), Error> {
        own.with_shelf(|store, shelf| {
            let candidate = store.skill_version(&ruling.version)?;
            if status(store, &candidate)? != Status::Candidate || active_digest(store)? != self.active {
                (ruling.activated, ruling.why) = (false, "the skills changed while it was tried".to_owned());
            } else if ruling.activated {
                let why = format!("with the agent `{}`, {}", comparison.agent, ruling.why);
                store.put_skill_event(&candidate.id, Action::Proved, None, Some(&why))?;
                install(store, shelf, &candidate)?;
            }
            comparison.candidate = Some(ruling);
            store.put_skill_trial(&candidate.id, &now(), &serde_json::json!(comparison).to_string())
        })
    }
}

fn active_digest(store: &Store) -> Result<String, Error> {
    Ok(digest(store.active_skills()?.iter().filter_map(|skill| skill.active.as_deref()).map(str::as_bytes)))
}

/// A task about the same record has the same answer.
fn with_siblings(mut sources: BTreeSet<String>, tasks: &[Task]) -> BTreeSet<String> {
    fn subjects(task: &Task) -> impl Iterator<Item = (&String, &String)> {
        task.subjects.iter().flat_map(|(collection, subjects)| {
            let keys = if let Subjects::Keys(keys) = subjects { &keys[..] } else { &[] };
            keys.iter().map(move |key| (collection, key))
        })
    }
    let seen: BTreeSet<_> =
        tasks.iter().filter(|task| sources.contains(&task.id)).flat_map(subjects).collect();
    let siblings = tasks.iter().filter(|task| subjects(task).any(|subject| seen.contains(&subject)));
    sources.extend(siblings.map(|task| task.id.clone()));
    sources
}
