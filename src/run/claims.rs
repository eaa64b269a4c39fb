//! Keeps two runs off one agent's task, and finds the episode that it has there.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::sync::Mutex;

use crate::parallel::lock;
use crate::store::{EpisodeId, State, folded, is_same_name};
use crate::{Environment, Error};

pub struct Claims<'a> {
    agent: &'a str,
    folder: PathBuf,
    known: Mutex<Known>,
}

/// The agent's episodes by task, among the first `count` of the store.
#[derive(Default)]
struct Known {
    count: u64,
    episodes: HashMap<String, Vec<EpisodeId>>,
}

impl<'a> Claims<'a> {
    pub fn new(agent: &'a str, environment: &mut Environment) -> Result<Self, Error> {
        // The store makes its folder first, with what belongs there.
        environment.write(|_, _| Ok(()))?;
        let folder = environment.state().join("claims");
        fs::create_dir_all(&folder).map_err(|error| Error::unwritable(&folder, &error))?;
        Ok(Self { agent, folder, known: Mutex::default() })
    }

    /// A lock that lasts until it is dropped, or the process dies. `None` if another run holds it.
    pub fn claim(&self, task: &str) -> Result<Option<File>, Error> {
        let name = blake3::hash(format!("{}\n{task}", folded(self.agent)).as_bytes()).to_hex();
        let path = self.folder.join(&name[..32]);
        let file = File::create(&path).map_err(|error| Error::unwritable(&path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::unwritable(&path, &error)),
        }
    }

    /// The agent's latest open episode of a task, or else its latest. Ask only once the task is claimed.
    pub fn episode(&self, task: &str, environment: &mut Environment) -> Result<Option<EpisodeId>, Error> {
        let mut known = lock(&self.known);
        environment.read(|store, _| {
            // Episodes are numbered without gaps, so each is read once in a run.
            let after = |count: u64| EpisodeId::parse(&format!("e{}", count + 1));
            while let Some(row) = after(known.count).map(|id| store.episode(id)).transpose()?.flatten() {
                known.count += 1;
                if is_same_name(&row.agent, self.agent) {
                    known.episodes.entry(row.task.id).or_default().push(row.id);
                }
            }
            let episodes = known.episodes.get(task).map_or(&[][..], Vec::as_slice);
            for &id in episodes.iter().rev() {
                if store.last_step(id)?.state == State::Open {
                    return Ok(Some(id));
                }
            }
            Ok(episodes.last().copied())
        })
    }
}
