//! A workspace as its files, for a process that shares no disk with it.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use tempfile::TempDir;

use crate::workspace::{Definitions, Files, OUTPUTS, Pattern};
use crate::{Error, Workspace};

/// What a check does not read, but tasks and rendering do.
const FOLDERS: [&str; 3] = ["tasks", "templates", "styles"];

pub struct Bundle {
    pub files: Files,
    /// Those that tasks name, which must exist even if nothing in them is read.
    pub folders: BTreeSet<String>,
}

impl Bundle {
    pub fn of(workspace: &Definitions, root: &Path) -> Result<Self, Error> {
        let (mut files, mut named) = (workspace.capture()?, BTreeSet::new());
        for pattern in FOLDERS.iter().filter_map(|folder| Pattern::parse(&format!("{folder}/**")).ok()) {
            files.extend(
                workspace.capture_named(workspace.folder.matching(&pattern)?.iter().map(String::as_str))?,
            );
        }
        files.extend(skills(workspace, root).flatten());
        let tasks = workspace.tasks()?;
        let starts: BTreeSet<_> = tasks.iter().filter_map(|task| task.start.as_deref()).collect();
        for start in starts {
            let folder = named.insert(Pattern::literal(start).text()).then(|| Pattern::literal(start).text());
            for (name, bytes) in workspace.capture_start(start, &Default::default())? {
                files.extend(folder.as_ref().map(|folder| (name.replacen(OUTPUTS, folder, 1), bytes)));
            }
        }
        let materials: BTreeSet<_> =
            tasks.iter().flat_map(|task| &task.materials).map(String::as_str).collect();
        files.extend(workspace.capture_named(materials.iter().copied())?);
        named.extend(materials.into_iter().map(|path| Pattern::literal(path).text()));
        named.retain(|name| !files.contains_key(name));
        Ok(Self { files, folders: named })
    }

    pub fn load(&self) -> Result<Workspace, Error> {
        // Files in memory have no folders, so an empty file stands for each.
        let folders = self.folders.iter().map(|name| (name.clone(), Default::default()));
        Workspace::from_files(self.files.clone().into_iter().chain(folders).collect())
    }

    /// For what needs a folder. It goes when it is dropped.
    pub fn on_disk(&self) -> Result<TempDir, Error> {
        let copy = TempDir::new().and_then(|copy| self.write(copy.path()).map(|()| copy));
        copy.map_err(|error| Error::unwritable(&std::env::temp_dir(), &error))
    }

    fn write(&self, root: &Path) -> io::Result<()> {
        self.folders.iter().try_for_each(|name| fs::create_dir_all(root.join(name)))?;
        self.files.iter().try_for_each(|(name, bytes)| {
            let path = root.join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, &**bytes))
        })
    }
}

/// Each skill's files, with its hidden id. A folder that cannot be read is offered to no episode here either.
fn skills(workspace: &Definitions, root: &Path) -> impl Iterator<Item = Files> {
    fs::read_dir(root.join("skills")).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        let mut names =
            workspace.folder.matching(&Pattern::parse(&format!("skills/{name}/**")).ok()?).ok()?;
        names.push(format!("skills/{name}/.skill-id"));
        workspace.capture_named(names.iter().map(String::as_str)).ok()
    })
}
