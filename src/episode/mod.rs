//! Episodes: a workspace as an environment that can be reset, and that remembers.

mod answer;
mod apply;
mod appraisal;
mod assessment;
mod clock;
mod count;
mod draft;
mod folder;
mod gate;
mod grader;
mod history;
mod known;
mod merit;
mod names;
mod render;
mod scope;
mod stage;
mod start;
mod starting;
mod step;
mod verdict;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use answer::Answered;
pub use apply::{Applied, Changes, rewrite};
pub use appraisal::{Appraisal, Attempt};
pub use assessment::{Assessment, new_errors};
pub use clock::now;
pub use count::strays;
pub use draft::{Draft, Subject};
pub use folder::{capture_folder, clear_folder, episode_folder, restore_folder};
pub use gate::Gate;
pub use history::{Episode, EpisodeHistory, RecordedStep};
pub use merit::merit;
pub use names::{check_line, check_name};
pub use scope::Scope;
pub use stage::{Stage, Stages};
pub use start::{Opening, Started};
pub use starting::StartFolder;
pub use step::{Ending, Step, still_open};
pub use verdict::Graded;

use crate::diagnostic::{Diagnostic, clip};
use crate::judge::Judge;
use crate::store::{self, EpisodeId, EpisodeRow, Store};
use crate::{Date, Error, Task, Workspace};

const STATE: &str = ".iwe";

/// A workspace with its store: episodes are started, stepped and ended here, and their history exported.
///
/// The store is made when the first episode starts. Any number of threads and processes may work on
/// one store at once, each with an `Environment` of its own.
///
/// ```
/// # let state = tempfile::tempdir().unwrap();
/// use iwe::{Environment, Verdict};
///
/// let mut environment = Environment::new("workspaces/ict-review").with_state(state.path());
/// let started = environment.start("file-0007", "my-agent")?;
/// assert_eq!(started.report.verdict(), Verdict::Reject);
///
/// // Here an agent reads `started.brief`, and edits the files in `started.dir`.
/// let step = environment.step(&started.episode)?;
/// assert_eq!((step.step, step.reward, step.done), (1, iwe::Number::ZERO, false));
/// # Ok::<(), iwe::Error>(())
/// ```
pub struct Environment {
    folder: PathBuf,
    state: PathBuf,
    today: Option<Date>,
    judge: Option<Arc<dyn Judge>>,
    pub(crate) offering: crate::skills::Offering,
    store: Option<Store>,
    stages: Stages,
    known: known::Known,
    /// What the last step needed of its episode, which never changes.
    recent: Option<step::Recent>,
}

impl Environment {
    /// For the workspace in `folder`, with its store in `.iwe/` there. Nothing is read yet.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let folder = absolute(folder.as_ref());
        Self {
            state: folder.join(STATE),
            folder,
            today: None,
            judge: None,
            offering: Default::default(),
            store: None,
            stages: Stages::default(),
            known: known::Known::default(),
            recent: None,
        }
    }

    /// Keeps the store, and the episodes' folders, in this folder instead.
    #[must_use]
    pub fn with_state(self, folder: impl AsRef<Path>) -> Self {
        Self { state: absolute(folder.as_ref()), store: None, recent: None, ..self }
    }

    /// Fixes `today` for the episodes that start from now on, in place of the local date.
    #[must_use]
    pub fn with_today(self, day: Date) -> Self {
        Self { today: Some(day), ..self }
    }

    /// Has this judge answer the `judge` questions of each step. Without one, they wait for a person.
    #[must_use]
    pub fn with_judge(self, judge: Arc<dyn Judge>) -> Self {
        Self { judge: Some(judge), ..self }
    }

    /// With the judge that the environment variables set up, if they do.
    #[cfg(feature = "client")]
    pub fn with_server_judge(self) -> Result<Self, Error> {
        Ok(crate::judge::ServerJudge::from_env()?
            .into_iter()
            .fold(self, |own, judge| own.with_judge(Arc::new(judge))))
    }

    /// The workspace's tasks.
    pub fn tasks(&self) -> Result<Vec<Task>, Error> {
        self.workspace()?.0.tasks()
    }

    /// As it is on disk now.
    pub(crate) fn workspace(&self) -> Result<Workspace, Error> {
        Workspace::load(&self.folder)
    }

    pub(crate) fn today(&self) -> Date {
        self.today.unwrap_or_else(crate::workspace::local_date)
    }

    pub(crate) fn fixed_today(&self) -> Option<Date> {
        self.today
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn state(&self) -> &Path {
        &self.state
    }

    pub(crate) fn required_judge(&self) -> Result<Arc<dyn Judge>, Diagnostic> {
        let help = "set IWE_JUDGE_MODEL, and IWE_JUDGE_URL for a server of your own".to_owned();
        self.judge.clone().ok_or_else(|| Diagnostic::error("no_judge", "no judge is set up").with_help(help))
    }

    /// The store is made if need be.
    pub(crate) fn parts(&mut self) -> Result<(&mut Store, &mut Stages), Error> {
        Ok((opened(&mut self.store, &self.state)?, &mut self.stages))
    }

    pub(crate) fn stages(&mut self) -> &mut Stages {
        &mut self.stages
    }

    /// Reads the store as it is now. Where none has been made, it is empty, and none is made.
    pub(crate) fn read<T>(
        &mut self,
        work: impl FnOnce(&Store, &mut Stages) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.store.is_none() && !self.state.join(store::FILE).exists() {
            return work(&Store::empty()?, &mut self.stages);
        }
        opened(&mut self.store, &self.state)?.read(|store| work(store, &mut self.stages))
    }

    /// Runs `work` as the store's only writer. The store is made if need be.
    pub(crate) fn write<T>(
        &mut self,
        work: impl FnOnce(&Store, &mut Stages) -> Result<T, Error>,
    ) -> Result<T, Error> {
        opened(&mut self.store, &self.state)?.write(|store| work(store, &mut self.stages))
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment")
            .field("folder", &self.folder)
            .field("state", &self.state)
            .finish_non_exhaustive()
    }
}

impl Stages {
    /// The stage that an episode stands on.
    pub fn of(&mut self, store: &Store, episode: &EpisodeRow) -> Result<&mut Stage, Error> {
        self.get(store.snapshot_digest(episode.workspace)?, episode.today, || {
            Ok(store.snapshot(episode.workspace)?.files)
        })
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn opened<'s>(store: &'s mut Option<Store>, state: &Path) -> Result<&'s mut Store, Error> {
    Ok(match store {
        Some(store) => store,
        None => store.insert(Store::open(state)?),
    })
}

pub fn find_episode(store: &Store, name: &str) -> Result<EpisodeRow, Error> {
    let found = EpisodeId::parse(name).map(|id| store.episode(id)).transpose()?.flatten();
    found.ok_or_else(|| {
        let help = "`iwe episodes` lists them; if it was started with `--state` or IWE_STATE, give the same"
            .to_owned();
        Diagnostic::error("unknown_episode", format!("there is no episode `{}`", clip(name)))
            .with_help(help)
            .into()
    })
}
