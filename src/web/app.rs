//! What all requests share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use blake3::Hash;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::{Holder, Options, limits};
use crate::desk::{Overview, Secret, fingerprint};
use crate::episode::check_name;
use crate::parallel::lock;
use crate::seat::Converted;
use crate::store::Store;
use crate::{Date, Environment, Error, Workspace};

/// The files, the opinions and the day that a check rests on.
type Footing = (u64, (Option<i64>, Option<i64>), Date);

pub struct App {
    pub options: Options,
    /// The workspace's, as it was when the server started.
    pub name: String,
    pub agents: Pool,
    pub people: Pool,
    pub converted: Converted,
    folder: PathBuf,
    state: PathBuf,
    owner: Hash,
    /// It never writes, so it sees every write as another's.
    watcher: Mutex<Store>,
    overview: Mutex<Option<(Footing, Arc<Overview>)>>,
    /// By name: a page's content, and until when it may be shown though the store has changed.
    kept: Mutex<BTreeMap<String, (Value, Instant)>>,
}

/// Environments that keep their stages loaded between requests.
pub struct Pool {
    pub lanes: Arc<Semaphore>,
    idle: Mutex<Vec<Environment>>,
}

impl App {
    pub fn new(folder: &Path, options: Options, owner: Hash) -> Result<Self, Error> {
        check_name("the owner", &options.owner)?;
        let name = Workspace::load(folder)?.name().to_owned();
        let state =
            options.state.iter().fold(Environment::new(folder), Environment::with_state).state().to_owned();
        let pool = |lanes| Pool { lanes: Arc::new(Semaphore::new(lanes)), idle: Mutex::default() };
        let watcher = Mutex::new(Store::open(&state)?);
        let real = |path: &Path| path.canonicalize().map_err(|error| Error::unwritable(path, &error));
        Ok(Self {
            options,
            name,
            agents: pool(limits::AGENT_LANES),
            people: pool(limits::PEOPLE_LANES),
            converted: Converted::default(),
            folder: real(folder)?,
            state: real(&state)?,
            owner,
            watcher,
            overview: Mutex::default(),
            kept: Mutex::default(),
        })
    }

    pub fn environment(&self) -> Environment {
        let environment = Environment::new(&self.folder).with_state(&self.state);
        let environment = self.options.today.into_iter().fold(environment, Environment::with_today);
        self.options.judge.clone().into_iter().fold(environment, Environment::with_judge)
    }

    /// One that panics is not used again.
    pub fn lend<T>(&self, pool: &Pool, work: impl FnOnce(&mut Environment) -> T) -> T {
        let idle = lock(&pool.idle).pop();
        let mut environment = idle.unwrap_or_else(|| self.environment());
        let result = work(&mut environment);
        lock(&pool.idle).push(environment);
        result
    }

    pub fn holder(&self, secret: &Secret) -> Result<Option<Holder>, Error> {
        if secret.digest() == self.owner {
            return Ok(Some(Holder::Owner { name: self.options.owner.clone() }));
        }
        Ok(lock(&self.watcher).token(secret.digest())?.map(|token| token.holder))
    }

    /// It changes when the store or the workspace does.
    pub fn version(&self) -> Result<String, Error> {
        let files = fingerprint(&self.folder, &self.state);
        Ok(format!("{files:x}-{}", lock(&self.watcher).write_mark()?))
    }

    /// Content that is slow to make, with the `version` that it is of. While others write, it is made
    /// again only so often that this takes a small share of the time.
    pub fn kept(&self, name: &str, make: impl FnOnce() -> Result<Value, Error>) -> Result<Value, Error> {
        let (version, began) = (self.version()?, Instant::now());
        let is_good = |(content, until): &&(Value, Instant)| content["version"] == version || began < *until;
        if let Some((content, _)) = lock(&self.kept).get(name).filter(is_good) {
            return Ok(content.clone());
        }
        let (mut content, mut kept) = (make()?, lock(&self.kept));
        content["version"] = version.into();
        if kept.len() >= limits::KEPT {
            kept.pop_last();
        }
        kept.insert(name.to_owned(), (content.clone(), began + began.elapsed() * limits::RESPITE));
        Ok(content)
    }

    /// The check is made again only when it could come out otherwise.
    pub fn overview(&self, environment: &Environment) -> Result<Arc<Overview>, Error> {
        let opinions = lock(&self.watcher).opinion_mark()?;
        let footing = (fingerprint(&self.folder, &self.state), opinions, environment.today());
        let mut kept = lock(&self.overview);
        let overview = match kept.take().filter(|(own, _)| *own == footing) {
            Some((_, overview)) => overview,
            None => Arc::new(environment.overview()?),
        };
        *kept = Some((footing, Arc::clone(&overview)));
        Ok(overview)
    }
}
