//! Scores completions for a workspace's tasks, a batch at a time.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::panel::{Due, Heard, Panel};
use super::worker::{Job, Setting, Worker};
use super::{Scored, limits};
use crate::diagnostic::Diagnostic;
use crate::episode::Scope;
use crate::judge::Judge;
use crate::parallel::lock;
use crate::workspace::{Files, local_date};
use crate::{Date, Error, Task, Workspace};

/// Completions that a thread takes at a time. Fewer than twice as many are not worth a second thread.
const SHARE: usize = 16;

/// Judges completions, each alone, as the first step of an episode of its task would be. It records nothing.
///
/// It stands on the workspace's files as they were when it was made, and any number of threads may share it.
pub struct Scorer {
    workspace: Workspace,
    files: Files,
    today: Date,
    tasks: Vec<Task>,
    /// By task.
    settings: Vec<Setting>,
    positions: HashMap<String, usize>,
    panel: Option<Panel>,
    threads: usize,
    idle: Mutex<Vec<Worker>>,
}

impl Scorer {
    /// Reads the workspace's records, tasks and `start` folders. `today` is the local date.
    pub fn new(workspace: &Workspace) -> Result<Self, Error> {
        Self::on(workspace, local_date())
    }

    /// Like [`Self::new`], on another day.
    pub fn on(workspace: &Workspace, today: Date) -> Result<Self, Error> {
        let (tasks, files) = (workspace.0.tasks()?, workspace.0.capture()?);
        let mut worker = Worker::new(files.clone(), today, None)?;
        let (stage, mut folders, mut settings) = (&mut worker.stage, BTreeMap::new(), Vec::new());
        let blank = stage.start_folder(Files::new())?;
        for (id, task) in tasks.iter().enumerate() {
            if let Some(name) = task.start.as_deref().filter(|name| !folders.contains_key(name)) {
                folders.insert(name, stage.start_folder(workspace.0.capture_start(name, &Files::new())?)?);
            }
            let start = task.start.as_deref().map(|name| &folders[name]).or(task.blank.then_some(&blank));
            let (start, scope) = (start.cloned(), Scope::new(&stage.workspace().program, task)?);
            stage.check_start(&scope, start.as_deref())?;
            settings.push(Setting { id, scope, start, has_criteria: !task.criteria.is_empty() });
        }
        let bytes: usize = files.values().map(|bytes| bytes.len()).sum();
        Ok(Self {
            workspace: workspace.clone(),
            settings,
            positions: tasks.iter().map(|task| task.id.clone()).zip(0..).collect(),
            panel: None,
            threads: (limits::HELD_BYTES / bytes.max(1)).clamp(1, limits::THREADS),
            idle: Mutex::new(vec![worker]),
            files,
            today,
            tasks,
        })
    }

    /// Has this judge answer `judge` questions. Without one, a score is the low end of its range.
    #[must_use]
    pub fn with_judge(self, judge: Arc<dyn Judge>) -> Self {
        Self { panel: Some(Panel::new(judge)), ..self }
    }

    /// Whether a policy or a task has `judge` questions, and there is no judge to answer them.
    pub fn lacks_judge(&self) -> bool {
        self.panel.is_none()
            && (self.workspace.0.program.asks_questions()
                || self.settings.iter().any(|task| task.has_criteria))
    }

    /// The workspace's tasks.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The day on which it judges.
    pub fn today(&self) -> Date {
        self.today
    }

    /// All that a model with no access to files needs for a task.
    pub fn prompt(&self, task: &str) -> Result<String, Error> {
        let (setting, mut held) = (self.setting(task)?, None);
        let task = &self.tasks[setting.id];
        let materials = self.workspace.0.capture_named(task.materials.iter().map(String::as_str))?;
        let worker = self.worker_for(setting, &mut held)?;
        let start = worker.start(setting);
        let prompt = worker.stage.prompt(task, &setting.scope, &start, &materials);
        self.release(held);
        Ok(prompt)
    }

    /// Scores one completion. Bad work is never an error, but an unknown task is.
    pub fn score(&self, task: &str, completion: &str) -> Result<Scored, Error> {
        self.score_all(&[(task, completion)]).map(|mut scored| scored.swap_remove(0))
    }

    /// Scores pairs of a task's id and a completion, on several cores. The results are in the same order.
    pub fn score_all(&self, batch: &[(&str, &str)]) -> Result<Vec<Scored>, Error> {
        let job = |(at, (task, completion))| Ok(Job { at, setting: self.setting(task)?, completion });
        let mut jobs: Vec<_> =
            batch.iter().copied().enumerate().map(job).collect::<Result<_, Diagnostic>>()?;
        // A stage is set once for a run of one task's completions.
        jobs.sort_by_key(|job| job.setting.id);
        let (mut ordered, mut due) = (vec![None; batch.len()], BTreeMap::new());
        self.run(&jobs, &Heard::default(), |at, scored, queries| {
            ordered[at] = Some(scored);
            due.extend((!queries.is_empty()).then_some((at, queries)));
        })?;
        if let Some(panel) = self.panel.as_ref().filter(|_| !due.is_empty()) {
            let heard = panel.hear(due.values().flatten())?;
            jobs.retain(|job| due.contains_key(&job.at));
            self.run(&jobs, &heard, |at, scored, queries| {
                let [outage, unjudged] = [false, true].map(|is_fault_of_work| {
                    let mut silences = queries.iter().filter_map(|due| heard.silence(due));
                    silences.find(|own| own.is_fault_of_work == is_fault_of_work).map(|own| own.why.clone())
                });
                ordered[at] = Some(Scored { outage, unjudged, ..scored });
            })?;
        }
        Ok(ordered.into_iter().flatten().collect())
    }

    /// `take` gets each job's result, with its questions if there is a judge for them.
    fn run(
        &self,
        jobs: &[Job<'_>],
        heard: &Heard,
        mut take: impl FnMut(usize, Scored, Vec<Due>),
    ) -> Result<(), Error> {
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let share = || {
            let (mut held, mut done) = (None, Vec::new());
            while let Some(jobs) = jobs.chunks(SHARE).nth(next.fetch_add(1, Ordering::Relaxed)) {
                for run in jobs.chunk_by(|a, b| a.setting.id == b.setting.id) {
                    let worker = self.worker_for(run[0].setting, &mut held)?;
                    if self.panel.is_some() {
                        worker.stage.opinions = Arc::clone(&heard.opinions);
                    }
                    worker.score(run, self.panel.is_some(), &mut done);
                }
            }
            self.release(held);
            Ok::<_, Error>(done)
        };
        let work = || {
            let done = share();
            lock(&results).push(done);
        };
        match self.threads.min(jobs.len() / SHARE) {
            0 | 1 => work(),
            // This thread starts at once, while the others are woken.
            threads => rayon::in_place_scope(|scope| {
                (1..threads.min(rayon::current_num_threads())).for_each(|_| scope.spawn(|_| work()));
                work();
            }),
        }
        for done in lock(&results).drain(..) {
            done?.into_iter().for_each(|(at, scored, queries)| take(at, scored, queries));
        }
        Ok(())
    }

    fn setting(&self, task: &str) -> Result<&Setting, Diagnostic> {
        let unknown = || Task::unknown(task, self.tasks.iter().map(|task| &task.id));
        self.positions.get(task).map(|id| &self.settings[*id]).ok_or_else(unknown)
    }

    /// The worker that this thread holds if it suits the task, or else an idle one that does, or a new one.
    fn worker_for<'w>(
        &self,
        setting: &Setting,
        held: &'w mut Option<Worker>,
    ) -> Result<&'w mut Worker, Error> {
        let criteria_of = setting.has_criteria.then_some(setting.id);
        let suits = |worker: &Worker| worker.criteria_of == criteria_of;
        if !held.as_ref().is_some_and(suits) {
            self.release(held.take());
            let mut idle = lock(&self.idle);
            *held = idle.iter().rposition(suits).map(|at| idle.remove(at));
        }
        match held {
            Some(worker) => Ok(worker),
            None => {
                let files = self.files.clone().into_iter().chain(self.tasks[setting.id].criteria_file());
                Ok(held.insert(Worker::new(files.collect(), self.today, criteria_of)?))
            }
        }
    }

    fn release(&self, worker: Option<Worker>) {
        let mut idle = lock(&self.idle);
        idle.extend(worker.filter(|worker| worker.wear < limits::BYTES_BEFORE_RELOAD));
        if idle.len() > self.threads {
            idle.remove(0);
        }
    }
}

impl fmt::Debug for Scorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scorer")
            .field("workspace", &self.workspace)
            .field("today", &self.today)
            .finish_non_exhaustive()
    }
}
