//! An episode for a model with no access to files: a prompt goes out, and a completion comes back.

use std::fs;
use std::io;
use std::path::Path;

use serde::Serialize;

use super::step::still_open;
use super::{Environment, Scope, episode_folder, find_episode};
use crate::Error;
use crate::replace::create_files;
use crate::reward::{Answer, blank_files};
use crate::workspace::{Files, OUTPUTS};

/// What [`Environment::answer`] wrote.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Answered {
    /// The files, by their names in the workspace.
    pub files: Vec<String>,
    /// Why no answer could be taken from the completion. It is worth telling the model.
    pub malformed: Option<String>,
}

impl Environment {
    /// All that a model with no access to files needs for an episode, as it started.
    pub fn prompt(&mut self, episode: &str) -> Result<String, Error> {
        self.read(|store, stages| {
            let episode = find_episode(store, episode)?;
            let stage = stages.of(store, &episode)?;
            let scope = Scope::new(&stage.workspace().program, &episode.task)?;
            let start = stage.read(store.outputs(episode.id, 0)?);
            Ok(stage.prompt(&episode.task, &scope, &start, &store.snapshot(episode.materials)?.files))
        })
    }

    /// Replaces the outputs in an episode's folder with the answer in a model's completion, for the
    /// next step to judge. A completion that is malformed is no error here, and gives findings there.
    pub fn answer(&mut self, episode: &str, completion: &str) -> Result<Answered, Error> {
        let state = self.state.clone();
        self.read(|store, stages| {
            let episode = find_episode(store, episode)?;
            still_open(episode.id, &store.last_step(episode.id)?)?;
            let stage = stages.of(store, &episode)?;
            let (workspace, start) = (stage.workspace(), stage.read(store.outputs(episode.id, 0)?));
            let scope = Scope::new(&workspace.program, &episode.task)?;
            let written =
                Answer::read(workspace, &scope, completion).and_then(|answer| answer.files(stage, &start));
            let malformed = written.as_ref().err().map(ToString::to_string);
            let files = written.unwrap_or_else(|why| blank_files(workspace, &scope, &why));

            let folder = episode_folder(&state, episode.id);
            let unwritable = |error: io::Error| Error::unwritable(&folder, &error);
            fs::create_dir_all(folder.join(OUTPUTS)).map_err(unwritable)?;
            replace(&folder, &workspace.capture_outputs(&folder.join(OUTPUTS))?, &files)
                .map_err(unwritable)?;
            Ok(Answered { files: files.into_keys().collect(), malformed })
        })
    }
}

fn replace(folder: &Path, old: &Files, new: &Files) -> io::Result<()> {
    old.keys().try_for_each(|name| fs::remove_file(folder.join(name)))?;
    create_files(folder, new)
}
