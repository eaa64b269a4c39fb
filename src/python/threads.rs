//! Runs the engine without the GIL.

use std::process;
use std::sync::{Mutex, OnceLock};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::errors::raise;
use crate::Error;
use crate::diagnostic::Diagnostic;
use crate::parallel::lock;

/// The first process to run any work, which rayon's own threads belong to.
static FIRST: OnceLock<u32> = OnceLock::new();
/// The threads of a process that was forked from it.
static FORKED: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);

/// Other Python threads run meanwhile.
pub fn work<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    // Threads do not survive a fork, and `multiprocessing` forks. Work given to them would wait for ever.
    let result = match process::id() {
        id if id == *FIRST.get_or_init(|| id) => py.detach(work),
        id => forked_pool(id).and_then(|pool| py.detach(|| pool.install(work))),
    };
    result.map_err(|error| raise(py, error))
}

fn forked_pool(id: u32) -> Result<&'static ThreadPool, Error> {
    let mut forked = lock(&FORKED);
    if let Some((_, pool)) = forked.filter(|(owner, _)| *owner == id) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new()
        .build()
        .map_err(|error| Diagnostic::error("threads", format!("no thread can be started: {error}")))?;
    Ok(forked.insert((id, Box::leak(Box::new(pool)))).1)
}
