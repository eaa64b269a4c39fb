//! Episodes, money and pairs. Nothing here can decide a review.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::ValueEnum;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde::Serialize;
use tempfile::TempDir;

use super::documents::{Made, RenderChoices};
use super::errors::{parse, raise, usage};
use super::json::{Shown, shown, to_json};
use super::threads::work;
use super::workspace::{Home, Workspace, no_store};
use crate::diagnostic::{clip, listing};
use crate::episode::find_episode;
use crate::ledger::{Cost, Payer, Spent, Tokens, payment_of};
use crate::parallel::lock;
use crate::{Date, Error, PairFormat, PairOptions, Split, Step};

#[pyclass(frozen, module = "iwe._native")]
pub struct Environment {
    environment: Mutex<crate::Environment>,
    folder: PathBuf,
    /// Where an unpickled workspace was written.
    copy: Option<TempDir>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PairChoices {
    format: String,
    rules: Vec<String>,
    agents: Vec<String>,
    tasks: Vec<String>,
    min_margin: Option<String>,
    accepted_only: bool,
    across_episodes: bool,
    drafts: Option<PathBuf>,
    split: Option<f64>,
    seed: u64,
}

#[pymethods]
impl Environment {
    #[new]
    fn new(
        py: Python<'_>,
        workspace: &Workspace,
        state: Option<PathBuf>,
        today: Option<&str>,
    ) -> PyResult<Self> {
        work(py, || {
            let (folder, copy) = match &workspace.home {
                Home::Folder(folder) => (folder.clone(), None),
                Home::Memory(_) if state.is_none() => return Err(no_store()),
                Home::Memory(bundle) => {
                    let copy = bundle.on_disk()?;
                    (copy.path().to_owned(), Some(copy))
                }
            };
            let today = today.map(|day| parse("today", day)).transpose()?;
            Ok(Self { environment: Mutex::new(open(&folder, state, today)?), folder, copy })
        })
    }

    fn start(&self, py: Python<'_>, task: &str, agent: &str) -> PyResult<Shown> {
        self.with(py, |environment| {
            // A copy has none of the materials that only a workflow names.
            let run = task.split_once('/').filter(|_| self.copy.is_some()).map(|(run, _)| run);
            if run.is_some_and(|run| environment.run_status(run).is_ok()) {
                return Err(only_a_copy("open a node"));
            }
            environment.start(task, agent).map(|started| shown(&started, &started.report))
        })
    }

    fn prompt(&self, py: Python<'_>, episode: &str) -> PyResult<String> {
        work(py, || lock(&self.environment).prompt(episode))
    }

    fn answer(&self, py: Python<'_>, episode: &str, completion: &Bound<'_, PyString>) -> PyResult<String> {
        let completion = completion.to_string_lossy();
        self.call(py, |environment| environment.answer(episode, &completion))
    }

    fn step(&self, py: Python<'_>, episode: &str) -> PyResult<Shown> {
        self.advance(py, |environment| environment.step(episode))
    }

    fn submit(&self, py: Python<'_>, episode: &str) -> PyResult<Shown> {
        self.advance(py, |environment| environment.submit(episode))
    }

    fn escalate(&self, py: Python<'_>, episode: &str, why: &str) -> PyResult<Shown> {
        self.advance(py, |environment| environment.escalate(episode, why))
    }

    fn apply(&self, py: Python<'_>, episode: &str) -> PyResult<String> {
        self.original("apply work")?.call(py, |environment| environment.apply(episode))
    }

    fn render(&self, py: Python<'_>, episode: &str, choices: RenderChoices) -> PyResult<Made> {
        work(py, || choices.make(|options| lock(&self.environment).render(episode, options)))
    }

    fn episodes(&self, py: Python<'_>) -> PyResult<String> {
        self.call(py, crate::Environment::episodes)
    }

    fn history(&self, py: Python<'_>, episode: &str) -> PyResult<String> {
        self.call(py, |environment| environment.history(episode))
    }

    fn payment(&self, py: Python<'_>, episode: &str) -> PyResult<String> {
        self.call(py, |environment| {
            environment.read(|store, _| payment_of(store, &find_episode(store, episode)?))
        })
    }

    fn merge(&self, py: Python<'_>, other: PathBuf) -> PyResult<String> {
        self.call(py, |environment| environment.merge(other))
    }

    /// SQLite moves its log into the store's file when the last connection closes.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |environment| {
            let state = environment.state().to_owned();
            *environment = mem::replace(environment, crate::Environment::new(&self.folder)).with_state(state);
            Ok(())
        })
    }

    /// `spent` is an amount, or a model with its tokens read and written.
    fn cost(
        &self,
        py: Python<'_>,
        heading: (String, String, String, Option<String>),
        spent: SpentAs,
    ) -> PyResult<String> {
        let (key, agent, channel, episode) = heading;
        self.call(py, |environment| {
            let spent = match spent {
                SpentAs::Amount(amount) => Spent::Amount(parse("amount", &amount)?),
                SpentAs::Tokens(model, input, output) => Spent::Tokens(Tokens { model, input, output }),
            };
            let cost = Cost::new(key, Payer::Agent(agent), channel.parse()?, spent);
            environment.cost(episode.into_iter().fold(cost, Cost::in_episode))
        })
    }

    fn ledger(&self, py: Python<'_>) -> PyResult<String> {
        self.call(py, crate::Environment::ledger)
    }

    fn balance(&self, py: Python<'_>, agent: &str) -> PyResult<String> {
        self.call(py, |environment| environment.balance(agent))
    }

    fn verify(&self, py: Python<'_>) -> PyResult<String> {
        self.call(py, crate::Environment::verify)
    }

    /// The rows as JSON Lines or, where they go to `out`, the summary.
    fn pairs(&self, py: Python<'_>, choices: PairChoices, out: Option<PathBuf>) -> PyResult<String> {
        work(py, || {
            let (options, mut rows) = (choices.options()?, Vec::new());
            match out {
                Some(path) => return Ok(to_json(&lock(&self.environment).export_pairs(&options, path)?)),
                None => lock(&self.environment).write_pairs(&options, &mut rows)?,
            };
            Ok(String::from_utf8_lossy(&rows).into_owned())
        })
    }
}

#[derive(FromPyObject)]
enum SpentAs {
    Amount(String),
    Tokens(String, u64, u64),
}

impl Environment {
    pub(super) fn with<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut crate::Environment) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        work(py, || call(&mut lock(&self.environment)))
    }

    /// For what needs the workspace's own folder.
    pub(super) fn original(&self, action: &str) -> PyResult<&Self> {
        match self.copy {
            Some(_) => Err(Python::attach(|py| raise(py, only_a_copy(action)))),
            None => Ok(self),
        }
    }

    /// With the same settings, for another thread.
    pub(super) fn another(&self) -> Result<crate::Environment, Error> {
        let own = lock(&self.environment);
        open(&self.folder, Some(own.state().to_owned()), own.fixed_today())
    }

    pub(super) fn call<T: Serialize>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut crate::Environment) -> Result<T, Error> + Send,
    ) -> PyResult<String> {
        self.with(py, |environment| call(environment).map(|result| to_json(&result)))
    }

    fn advance(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut crate::Environment) -> Result<Step, Error> + Send,
    ) -> PyResult<Shown> {
        self.with(py, |environment| call(environment).map(|step| shown(&step, &step.report)))
    }
}

fn open(folder: &Path, state: Option<PathBuf>, today: Option<Date>) -> Result<crate::Environment, Error> {
    let environment = crate::Environment::new(folder).with_server_judge()?;
    let environment = state.into_iter().fold(environment, crate::Environment::with_state);
    Ok(today.into_iter().fold(environment, crate::Environment::with_today))
}

fn only_a_copy(action: &str) -> Error {
    usage(format!("an unpickled workspace is a copy, so it cannot {action}"))
}

impl PairChoices {
    fn options(self) -> Result<PairOptions, Error> {
        let format = PairFormat::from_str(&self.format, false).map_err(|_| {
            let formats = PairFormat::value_variants().iter().filter_map(PairFormat::to_possible_value);
            let names = listing(formats.map(|format| format.get_name().to_owned()));
            usage(format!("`{}` is no format of pairs; they are {names}", clip(&self.format)))
        })?;
        Ok(PairOptions {
            format,
            rules: self.rules,
            agents: self.agents,
            tasks: self.tasks,
            min_margin: self.min_margin.map(|margin| parse("min_margin", &margin)).transpose()?,
            accepted_only: self.accepted_only,
            across_episodes: self.across_episodes,
            drafts: self.drafts,
            split: self.split.map(|test_share| Split { test_share, seed: self.seed }),
        })
    }
}
