//! The store: one SQLite file that keeps what every verdict rested on.
//!
//! INVARIANT: a write is one transaction, and is on disk before it is acknowledged.

mod agents;
mod content;
mod decisions;
pub mod desk;
mod episodes;
pub mod flows;
mod import;
mod import_runs;
pub mod ledger;
mod replies;
pub mod skills;
mod steps;

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub use agents::{folded, is_same_name};
pub use content::{Snapshot, SnapshotId};
pub use decisions::{Action, DecisionId, DecisionRow};
pub use episodes::{EpisodeId, EpisodeRow, NewEpisode, State};
pub use import::{Arrival, Import};
pub use replies::{Hearing, NewReply, RecordedAnswer};
pub use steps::{NewStep, OpenQuestion, StepRow, Unanswered};

use crate::Error;
use crate::diagnostic::Diagnostic;

pub const FILE: &str = "store.db";

/// Each takes the store from its position here to the next version. Released ones never change.
const MIGRATIONS: &[&str] = &[
    include_str!("schema/1.sql"),
    include_str!("schema/2.sql"),
    include_str!("schema/3.sql"),
    include_str!("schema/4.sql"),
    include_str!("schema/5.sql"),
    include_str!("schema/6.sql"),
    include_str!("schema/7.sql"),
];

/// How long a writer waits for its turn. Another may be storing a large snapshot.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Store(Connection);

impl Store {
    /// Opens the store in `folder`, which is made if need be.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let unwritable = |error| Error::unwritable(folder, &error);
        let (path, is_new) = (folder.join(FILE), !folder.exists());
        fs::create_dir_all(folder).map_err(unwritable)?;
        if is_new {
            fs::write(folder.join(".gitignore"), "*\n").map_err(unwritable)?;
        }
        let mut store = Self::connect(Connection::open(path)?)?;
        if store.version()? < MIGRATIONS.len() {
            // SQLite does not wait its turn to change the journal mode.
            let turn = File::create(folder.join("migration.lock")).map_err(unwritable)?;
            turn.lock().map_err(unwritable)?;
            store.0.pragma_update(None, "journal_mode", "WAL")?;
            store.migrate(MIGRATIONS)?;
        }
        Ok(store)
    }

    /// Opens the store in `folder` without changing it. `None` if there is none, or it is of the first
    /// format, which has no answers or decisions.
    pub fn look_into(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let store = Self::connect(Connection::open(path)?)?;
        Ok((store.version()? > 1).then_some(store))
    }

    /// A store with nothing in it, for reading where none has been made.
    pub fn empty() -> Result<Self, Error> {
        let mut store = Self::connect(Connection::open_in_memory()?)?;
        store.migrate(MIGRATIONS)?;
        Ok(store)
    }

    fn connect(connection: Connection) -> Result<Self, Error> {
        connection.busy_timeout(PATIENCE)?;
        connection.set_prepared_statement_cache_capacity(128);
        // With NORMAL, a power cut can lose an acknowledged step.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216",
        )?;
        Ok(Self(connection))
    }

    fn version(&self) -> Result<usize, Error> {
        let version: u32 = self.0.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version as usize > MIGRATIONS.len() {
            let message =
                format!("the store has format {version}, but this iwe reads up to {}", MIGRATIONS.len());
            return Err(Diagnostic::error("newer_store", message)
                .with_help("upgrade iwe; the store was left as it is".to_owned())
                .into());
        }
        Ok(version as usize)
    }

    fn migrate(&mut self, migrations: &[&str]) -> Result<(), Error> {
        self.write(|store| {
            for (version, migration) in (1_u32..).zip(migrations).skip(store.version()?) {
                store.0.execute_batch(migration)?;
                if version == 7 {
                    store.enrol_earlier_agents()?;
                }
                store.0.pragma_update(None, "user_version", version)?;
            }
            Ok(())
        })
    }

    /// Runs `work` as the only writer. All that it does is kept, or none.
    pub fn write<T>(&mut self, work: impl FnOnce(&Self) -> Result<T, Error>) -> Result<T, Error> {
        self.transaction(TransactionBehavior::Immediate, work)
    }

    /// Runs `work` on the store as it is now, while others go on writing.
    pub fn read<T>(&self, work: impl FnOnce(&Self) -> Result<T, Error>) -> Result<T, Error> {
        self.transaction(TransactionBehavior::Deferred, work)
    }

    fn transaction<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let transaction = rusqlite::Transaction::new_unchecked(&self.0, behavior)?;
        let result = work(self)?;
        transaction.commit()?;
        Ok(result)
    }
}

/// For names that no other store may hit on. A seeded generator would repeat itself in a forked process.
pub fn unique() -> u64 {
    RandomState::new().hash_one((SystemTime::now(), std::process::id()))
}

pub fn damaged(what: impl std::fmt::Display) -> Error {
    Diagnostic::error("store", format!("the store is damaged: {what}")).into()
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let help = match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                Some("the disk may be full; nothing was recorded, so free some space and try again")
            }
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
                Some("put it in a folder that you can write, with `--state DIR` or IWE_STATE")
            }
            _ => None,
        };
        Diagnostic::error("store", format!("the store cannot be used: {error}"))
            .with_help(help.map(str::to_owned))
            .into()
    }
}

#[cfg(test)]
mod tests {
    use super::{MIGRATIONS, Store};

    #[test]
    fn a_migration_that_fails_leaves_the_store_as_it_was() {
        let mut store = Store::empty().unwrap();
        let (added, broken) = ("CREATE TABLE added (x)", "CREATE TABLE episodes (x)");
        assert!(store.migrate(&[MIGRATIONS, &[added, broken]].concat()).is_err());
        assert_eq!(store.version().unwrap(), MIGRATIONS.len());
        store.migrate(&[MIGRATIONS, &[added]].concat()).unwrap();
        assert!(store.version().unwrap_err().to_string().contains("upgrade iwe"));
    }
}
