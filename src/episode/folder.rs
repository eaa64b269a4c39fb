//! An episode's own folder, within the state folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Environment, Stage, absolute};
use crate::diagnostic::Diagnostic;
use crate::replace::create_files;
use crate::store::{self, EpisodeId};
use crate::workspace::{Files, OUTPUTS};

const EPISODES: &str = "episodes";
const UNCLAIMED: &str = "unclaimed";

impl Environment {
    /// The state folder and the episode whose folder `path` lies in, if it does.
    pub fn episode_at(path: impl AsRef<Path>) -> Option<(PathBuf, String)> {
        absolute(path.as_ref()).ancestors().find_map(|folder| {
            let id = EpisodeId::parse(folder.file_name()?.to_str()?)?;
            let state = folder.parent().filter(|parent| parent.ends_with(EPISODES))?.parent()?;
            state.join(store::FILE).is_file().then(|| (state.to_owned(), id.to_string()))
        })
    }

    /// The episode's own folder, which holds its `outputs/`.
    pub(crate) fn folder_of(&self, id: EpisodeId) -> PathBuf {
        episode_folder(&self.state, id)
    }
}

pub fn episode_folder(state: &Path, id: EpisodeId) -> PathBuf {
    state.join(EPISODES).join(id.to_string())
}

/// What the episode's folder holds now. One that is gone holds nothing.
pub fn capture_folder(stage: &Stage, state: &Path, id: EpisodeId) -> Result<Files, Diagnostic> {
    let folder = episode_folder(state, id).join(OUTPUTS);
    stage
        .workspace()
        .capture_outputs(&folder)
        .or_else(|error| if folder.is_dir() { Err(error) } else { Ok(Files::new()) })
}

/// Clears the place of a new episode. A folder there may be all that is left of somebody's work, as
/// when the store was put back from a backup, so it is kept.
pub fn clear_folder(state: &Path, id: EpisodeId) -> io::Result<()> {
    set_aside(&episode_folder(state, id), &state.join(UNCLAIMED), &format!("{id}-"))
}

/// Lets an episode go on from the outputs of a step. What its folder held may never have been recorded,
/// so it is kept.
pub fn restore_folder(folder: &Path, step: u32, outputs: &Files) -> io::Result<()> {
    set_aside(&folder.join(OUTPUTS), folder, &format!("before-step-{step}-"))?;
    fs::create_dir_all(folder.join(OUTPUTS))?;
    create_files(folder, outputs)
}

/// Moves `path`, if it is there, into a new folder under `parent`.
fn set_aside(path: &Path, parent: &Path, prefix: &str) -> io::Result<()> {
    let Some(name) = path.file_name().filter(|_| path.exists()) else { return Ok(()) };
    fs::create_dir_all(parent)?;
    fs::rename(path, tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?.keep().join(name))
}
