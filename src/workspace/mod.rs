//! A workspace: its folder, its compiled definitions, and the reading of its records.

mod brief;
mod capture;
mod economy;
mod folder;
mod guide;
mod hold;
mod inputs;
mod journal;
mod load;
mod manifest;
mod mapping;
mod reading;
mod scaffold;
mod settings;
mod tasks;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use brief::Brief;
pub use capture::{is_definition, is_output};
pub use economy::{Economy, Pay};
pub use folder::{Files, Folder, Pattern};
pub use inputs::{Inputs, local_date};
pub use journal::replace_outputs;
pub use load::OUTPUTS;
pub use manifest::{FILE as MANIFEST, Manifest};
pub use reading::{Collected, FileProblem};
pub use settings::{deserialize, validate};
pub use tasks::{Criterion, Subjects, Task, not_negative, usual_steps};

use crate::cases::{self, TestRun};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::engine::{Condenser, Tracking};
use crate::framework::Framework;
use crate::materials::{Mapping, Target};
use crate::policy::{CollectionId, Program};
use crate::report::Judged;
use crate::{Checker, Error, Report};

/// A loaded workspace: frameworks and policies, checked and compiled once.
///
/// It is `Send + Sync` and cheap to clone. Records are read afresh by each check.
#[derive(Clone)]
pub struct Workspace(pub(crate) Arc<Definitions>);

pub struct Definitions {
    pub folder: Folder,
    pub manifest: Manifest,
    pub program: Program,
    /// By collection.
    pub feeds: Vec<Feed>,
    pub framework_files: Vec<SourceFile>,
    pub policy_files: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// Where a collection's records come from, and what they must look like.
pub struct Feed {
    pub pattern: Pattern,
    pub framework: Framework,
    pub optional: bool,
    pub mapping: Mapping,
}

impl Definitions {
    pub fn target(&self, collection: CollectionId) -> Target<'_> {
        let Feed { framework, mapping, .. } = &self.feeds[collection];
        Target { shapes: &self.program.shapes, shape: framework.shape, mapping, path: None, condense: None }
    }
}

impl Workspace {
    /// Loads the workspace in `folder`, reporting all that is wrong with it at once.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, Error> {
        load::open(folder.as_ref()).map(|definitions| Self(Arc::new(definitions)))
    }

    /// The nearest folder, from `start` upwards, that holds an `iwe.yaml`.
    pub fn find(start: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let start = std::path::absolute(&start).unwrap_or_else(|_| start.as_ref().to_owned());
        let found = start.ancestors().find(|folder| folder.join(manifest::FILE).is_file());
        found.map(Path::to_owned).ok_or_else(|| {
            let help = "name a workspace's folder, or make one with `iwe init`".to_owned();
            Diagnostic::error("no_workspace", "there is no iwe.yaml in this folder or above it")
                .with_help(help)
                .into()
        })
    }

    /// Writes a small workspace that passes into `folder`, and returns the paths of its files from there.
    /// It overwrites nothing.
    pub fn init(folder: impl AsRef<Path>) -> Result<Vec<&'static str>, Error> {
        Ok(scaffold::write(folder.as_ref())?)
    }

    /// The name in its manifest.
    pub fn name(&self) -> &str {
        &self.0.manifest.name
    }

    /// What loaded but deserves a look, such as a rule that compares every pair of records.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Judges the files under `outputs/`.
    pub fn check(&self) -> Result<Report, Error> {
        self.check_with(Inputs::new())
    }

    /// Judges other outputs, or on another day.
    pub fn check_with(&self, inputs: Inputs) -> Result<Report, Error> {
        let given = inputs.circumstances(&self.0.program);
        // An approval is of a whole record.
        let condenser =
            Condenser::new(&self.0.program, given.today).filter(|_| given.opinions.versions.is_empty());
        let collected = reading::collect(&self.0, inputs, condenser.as_ref())?;
        Report::of(Judged::new(self.clone(), collected, given, Tracking::Off))
    }

    /// Judges the files under `outputs/`, and stays loaded for edits.
    pub fn checker(&self) -> Result<Checker, Error> {
        self.checker_with(Inputs::new())
    }

    /// Like [`Self::checker`], from other outputs or on another day.
    pub fn checker_with(&self, inputs: Inputs) -> Result<Checker, Error> {
        Report::of(self.judge_whole(inputs, Tracking::On)?).map(Checker::new)
    }

    /// A judgement that keeps every record whole.
    pub(crate) fn judge_whole(&self, inputs: Inputs, tracking: Tracking) -> Result<Judged, Error> {
        let given = inputs.circumstances(&self.0.program);
        Ok(Judged::new(self.clone(), reading::collect(&self.0, inputs, None)?, given, tracking))
    }

    pub(crate) fn from_files(files: Files) -> Result<Self, Error> {
        load::load(Folder::Held(files)).map(|definitions| Self(Arc::new(definitions)))
    }

    /// A collection's records as they are read from its files, with their mapping applied.
    ///
    /// It fails as [`Self::check`] does where a material is broken. An output that breaks its framework is left out.
    pub fn records(&self, collection: &str) -> Result<Vec<serde_json::Value>, Error> {
        self.records_and_omissions(collection).map(|(records, _)| records)
    }

    /// Also counts the records that are left out, and the files or parts of files that could not be read.
    pub(crate) fn records_and_omissions(
        &self,
        collection: &str,
    ) -> Result<(Vec<serde_json::Value>, [usize; 2]), Error> {
        let id = self
            .0
            .program
            .collection_named(collection)
            .ok_or_else(|| reading::unknown(&self.0, collection))?;
        let judged = self.judge_whole(Inputs::new(), Tracking::Off)?;
        if judged.has_broken_materials() {
            return Err(Report::broken(judged));
        }
        let table = &judged.judgement.data.tables[id];
        let sound = (0..table.len() as u32).filter(|row| table.is_sound(*row));
        let records: Vec<_> = sound.map(|row| serde_json::json!(table.record(row).value())).collect();
        let unread = judged.problems.iter().filter(|problem| problem.collection == id).count();
        let omissions = [table.len() - records.len(), unread];
        Ok((records, omissions))
    }

    /// Describes the frameworks and rules to a person or an agent.
    pub fn explain(&self) -> Brief {
        Brief::new(&self.0)
    }

    /// Runs the cases under `tests/`. `inputs` gives the records that they start from.
    pub fn test(&self, inputs: Inputs) -> Result<TestRun, Error> {
        let today = inputs.day(&self.0.program);
        cases::run(self, &reading::collect(&self.0, inputs, None)?, today)
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").field("name", &self.name()).finish_non_exhaustive()
    }
}
