//! What an environment last read of its workspace, so that a start parses and hashes only what has changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::store::Snapshot;
use crate::workspace::{Definitions, Files, Folder, Pattern, is_definition};
use crate::{Error, Task};

#[derive(Default)]
pub struct Known {
    snapshot: Snapshot,
    tasks: Option<Tasks>,
    start: Files,
}

struct Tasks {
    /// Their own files, and the definitions that they were checked against.
    files: Files,
    definitions: Files,
    by_id: BTreeMap<String, Task>,
}

impl Known {
    /// The workspace as it is now.
    pub fn snapshot(&mut self, workspace: &Definitions) -> Result<Snapshot, Diagnostic> {
        self.snapshot = self.snapshot.followed_by(workspace.capture_again(&self.snapshot.files)?);
        Ok(self.snapshot.clone())
    }

    /// A task as it is now, with the snapshot that judges its episodes.
    pub fn task(&mut self, workspace: &Definitions, id: &str) -> Result<(Task, Snapshot), Error> {
        let snapshot = self.snapshot(workspace)?;
        let definitions = snapshot.files.iter().filter(|(name, _)| is_definition(name));
        let definitions: Files = definitions.map(|(name, bytes)| (name.clone(), Arc::clone(bytes))).collect();
        let files =
            workspace.capture_tasks(self.tasks.as_ref().map_or(&Files::new(), |known| &known.files))?;
        let exists = |path: &String| {
            workspace.folder.resolve(&Pattern::literal(path).text()).is_ok_and(|input| input.exists())
        };
        let still_holds = |known: &Tasks| {
            known.files == files
                && known.definitions == definitions
                && known.by_id.get(id).is_none_or(|task| task.materials.iter().chain(&task.start).all(exists))
        };
        let tasks = match self.tasks.take().filter(still_holds) {
            Some(known) => known,
            None => {
                let tasks = workspace.tasks_in(&Folder::Held(files.clone()))?;
                let by_id = tasks.into_iter().map(|task| (task.id.clone(), task)).collect();
                Tasks { files, definitions, by_id }
            }
        };
        let by_id = &self.tasks.insert(tasks).by_id;
        let task = by_id.get(id).ok_or_else(|| Task::unknown(id, by_id.keys()))?.clone();
        let snapshot = match task.criteria_file() {
            Some(criteria) => {
                snapshot.followed_by(snapshot.files.clone().into_iter().chain([criteria]).collect())
            }
            None => snapshot,
        };
        Ok((task, snapshot))
    }

    /// The files of a task's `start` folder.
    pub fn start(&mut self, workspace: &Definitions, folder: &str) -> Result<Files, Diagnostic> {
        self.start = workspace.capture_start(folder, &self.start)?;
        Ok(self.start.clone())
    }
}
