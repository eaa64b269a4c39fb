//! The running sums behind skills' records.

use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::store::steps::convert;
use crate::store::{EpisodeId, Store, damaged};

/// What is kept under a name. One that is not there yet is the default.
pub trait Tallied: Default + Serialize + DeserializeOwned {
    const KIND: &str;
}

impl Store {
    pub fn tally<T: Tallied>(&self, name: &str) -> Result<T, Error> {
        let mut select =
            self.0.prepare_cached("SELECT tally FROM skill_tallies WHERE kind = ? AND name = ?")?;
        let found =
            select.query_row([T::KIND, name], |row| convert(row, 0, |json| serde_json::from_str(json)));
        Ok(found.optional()?.unwrap_or_default())
    }

    pub fn put_tally<T: Tallied>(&self, name: &str, tally: &T) -> Result<(), Error> {
        let values = params![T::KIND, name, serde_json::to_string(tally).map_err(damaged)?];
        Ok(self.0.prepare_cached("REPLACE INTO skill_tallies VALUES (?, ?, ?)")?.execute(values).map(drop)?)
    }

    /// The episodes that have changed since this was last called, with their tasks. Until a skill has been
    /// selected, they are left for later.
    pub fn take_untallied(&self) -> Result<Vec<(EpisodeId, String)>, Error> {
        if !self.0.prepare_cached("SELECT 1 FROM skill_selections")?.exists([])? {
            return Ok(Vec::new());
        }
        let sql = "DELETE FROM untallied RETURNING episode, (SELECT task FROM episodes WHERE id = episode)";
        let read = |row: &rusqlite::Row<'_>| Ok((EpisodeId(row.get(0)?), row.get(1)?));
        Ok(self.0.prepare_cached(sql)?.query_map([], read)?.collect::<Result<_, _>>()?)
    }
}
