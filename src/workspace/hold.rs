//! The lock that keeps an apply's renames and readers apart.
//!
//! It is on `outputs/`, since people lock the workspace's folder for ends of their own, as with `flock . iwe check`.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::OUTPUTS;

const LONGEST_WAIT: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(2);

/// It lasts until it is dropped.
#[derive(Default)]
pub struct Hold(Option<File>);

impl Hold {
    /// For a reader of the workspace in `root`.
    pub(super) fn shared(root: &Path) -> io::Result<Self> {
        let outputs = root.join(OUTPUTS);
        if outputs.exists() {
            return Self::within(LONGEST_WAIT, &outputs, File::try_lock_shared);
        }
        let above = Self::within(LONGEST_WAIT, root, File::try_lock_shared)?;
        // An apply may have made it meanwhile.
        if outputs.exists() { Self::within(LONGEST_WAIT, &outputs, File::try_lock_shared) } else { Ok(above) }
    }

    pub(super) fn alone(folder: &Path) -> io::Result<Self> {
        Self::within(LONGEST_WAIT, folder, File::try_lock)
    }

    /// A system that cannot lock a folder must still be able to read it.
    fn within(
        wait: Duration,
        folder: &Path,
        lock: fn(&File) -> Result<(), TryLockError>,
    ) -> io::Result<Self> {
        let (Ok(file), began) = (File::open(folder), Instant::now()) else { return Ok(Self(None)) };
        loop {
            match lock(&file) {
                Err(TryLockError::WouldBlock) if began.elapsed() < wait => std::thread::sleep(PAUSE),
                Err(TryLockError::WouldBlock) => {
                    let (folder, seconds) = (folder.display(), wait.as_secs());
                    let message = format!("another process has kept `{folder}` locked for {seconds} s");
                    return Err(io::Error::new(io::ErrorKind::TimedOut, message));
                }
                locked => return Ok(Self(locked.is_ok().then_some(file))),
            }
        }
    }
}

impl Drop for Hold {
    /// Closing would not release it while a forked process has the handle too.
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| _ = folder.unlock());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_is_never_released_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let other = Hold::alone(folder.path()).unwrap();
        let read = || Hold::within(PAUSE, folder.path(), File::try_lock_shared).map(drop);
        assert!(read().unwrap_err().to_string().starts_with("another process has kept"));
        drop(other);
        assert!(read().is_ok());
    }
}
