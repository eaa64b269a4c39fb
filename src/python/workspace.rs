//! A loaded workspace, and a live check of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use super::bundle::Bundle;
use super::documents::{Made, RenderChoices};
use super::errors::{parse, usage};
use super::json::{Records, Shown, shown_report, to_json};
use super::threads::work;
use crate::parallel::lock;
use crate::{Change, Environment, Error, Inputs, review};

/// JSON by collection, a folder in place of `outputs/`, and `today`.
pub(super) type Given = (BTreeMap<String, Records>, Option<PathBuf>, Option<String>);
type Packed<Bytes> = (BTreeMap<String, Bytes>, BTreeSet<String>);

#[pyclass(frozen, module = "iwe._native")]
pub struct Workspace {
    pub(super) loaded: crate::Workspace,
    pub(super) home: Home,
}

pub(super) enum Home {
    Folder(PathBuf),
    /// It was unpickled.
    Memory(Arc<Bundle>),
}

#[pymethods]
impl Workspace {
    #[staticmethod]
    fn load(py: Python<'_>, folder: Option<PathBuf>) -> PyResult<Self> {
        work(py, || {
            let folder = folder.map_or_else(|| crate::Workspace::find("."), Ok)?;
            let loaded = crate::Workspace::load(&folder)?;
            Ok(Self { loaded, home: Home::Folder(std::path::absolute(&folder).unwrap_or(folder)) })
        })
    }

    #[staticmethod]
    fn init(py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        work(py, || crate::Workspace::init(folder).map(drop))
    }

    #[staticmethod]
    fn unpack(py: Python<'_>, packed: Packed<PyBackedBytes>) -> PyResult<Self> {
        work(py, || {
            let files =
                packed.0.iter().map(|(name, bytes)| (name.clone(), Arc::new(bytes.to_vec()))).collect();
            let bundle = Bundle { files, folders: packed.1.clone() };
            Ok(Self { loaded: bundle.load()?, home: Home::Memory(Arc::new(bundle)) })
        })
    }

    fn pack<'py>(&self, py: Python<'py>) -> PyResult<Packed<Bound<'py, PyBytes>>> {
        let bundle = match &self.home {
            Home::Folder(root) => Arc::new(work(py, || Bundle::of(&self.loaded.0, root))?),
            Home::Memory(bundle) => Arc::clone(bundle),
        };
        let files = bundle.files.iter().map(|(name, bytes)| (name.clone(), PyBytes::new(py, bytes)));
        Ok((files.collect(), bundle.folders.clone()))
    }

    fn name(&self) -> &str {
        self.loaded.name()
    }

    fn folder(&self) -> Option<&PathBuf> {
        if let Home::Folder(folder) = &self.home { Some(folder) } else { None }
    }

    fn warnings(&self) -> String {
        to_json(&self.loaded.warnings())
    }

    fn explain(&self, py: Python<'_>) -> PyResult<String> {
        work(py, || Ok(self.loaded.explain().to_string()))
    }

    fn tasks(&self, py: Python<'_>) -> PyResult<String> {
        work(py, || Ok(to_json(&self.loaded.0.tasks()?)))
    }

    /// With the report comes each reason why the judge left questions unanswered.
    fn check(
        &self,
        py: Python<'_>,
        given: Given,
        state: Option<PathBuf>,
        judge: bool,
    ) -> PyResult<(Shown, Vec<String>)> {
        work(py, || {
            let (workspace, inputs) = (&self.loaded, inputs(given)?);
            let (report, reasons) = match (self.store(state), judge) {
                (Some(store), true) => {
                    store.with_server_judge()?.check_and_judge(workspace, inputs, &mut |_, _| ())?
                }
                (Some(store), false) => (store.check(workspace, inputs)?, Vec::new()),
                (None, true) => return Err(no_store()),
                (None, false) => {
                    let mut report = workspace.check_with(inputs)?;
                    report.quotes = review::quotes(&report)?;
                    (report, Vec::new())
                }
            };
            Ok((shown_report(&report), reasons))
        })
    }

    fn render(&self, py: Python<'_>, choices: RenderChoices) -> PyResult<Made> {
        work(py, || match &self.home {
            Home::Folder(_) => choices.make(|options| self.loaded.render(options)),
            Home::Memory(bundle) => {
                let copy = bundle.on_disk()?;
                choices.make(|options| crate::Workspace::load(copy.path())?.render(options))
            }
        })
    }

    fn checker(&self, py: Python<'_>, given: Given, state: Option<PathBuf>) -> PyResult<Checker> {
        work(py, || Ok(Checker(Mutex::new(self.loaded.checker_with(self.informed(given, state)?)?))))
    }
}

impl Workspace {
    /// Where judges' answers and people's approvals are kept, if anywhere.
    fn store(&self, state: Option<PathBuf>) -> Option<Environment> {
        let environment = Environment::new(self.folder().or(state.as_ref())?);
        Some(state.into_iter().fold(environment, Environment::with_state))
    }

    pub(super) fn informed(&self, given: Given, state: Option<PathBuf>) -> Result<Inputs, Error> {
        self.store(state)
            .iter()
            .try_fold(inputs(given)?, |inputs, store| store.informed(&self.loaded, inputs))
    }
}

pub(super) fn no_store() -> Error {
    usage("an unpickled workspace has no folder, so give `state` for its store".to_owned())
}

fn inputs((json, outputs, today): Given) -> Result<Inputs, Error> {
    let inputs =
        json.into_iter().fold(Inputs::new(), |inputs, (collection, json)| inputs.json(collection, json.0));
    let today = today.map(|day| parse("today", &day)).transpose()?;
    Ok(today.into_iter().fold(outputs.into_iter().fold(inputs, Inputs::outputs), Inputs::today))
}

#[pyclass(frozen, module = "iwe._native")]
pub struct Checker(Mutex<crate::Checker>);

#[pymethods]
impl Checker {
    fn put(&self, py: Python<'_>, collection: &str, record: Records) -> PyResult<Shown> {
        work(py, || lock(&self.0).put_json(collection, record.0).map(shown_change))
    }

    fn remove(&self, py: Python<'_>, collection: &str, key: &str) -> PyResult<Shown> {
        work(py, || lock(&self.0).remove(collection, key).map(shown_change))
    }

    fn report(&self, py: Python<'_>) -> PyResult<Shown> {
        work(py, || Ok(shown_report(lock(&self.0).report())))
    }
}

fn shown_change(change: Change) -> Shown {
    let findings = change.added.iter().chain(&change.removed);
    (to_json(&change), findings.map(|finding| format!("{finding}\n")).collect())
}
