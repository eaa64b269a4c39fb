//! Who is who. Names that a reader could not tell apart, or would take for one, are one agent's.

use std::sync::LazyLock;

use caseless::Caseless;
use regex::Regex;
use rusqlite::OptionalExtension;
use unicode_normalization::UnicodeNormalization;

use super::Store;
use super::ledger::WORKSPACE;
use crate::Error;

static INVISIBLE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\p{Default_Ignorable_Code_Point}").ok());

/// A name without its case, width, Unicode form, invisible characters and spare spaces.
///
/// INVARIANT: stores keep what this gives, so a change needs a migration.
pub fn folded(name: &str) -> String {
    // Few names need the pattern, which takes longer to build than a step does.
    let invisible = if name.is_ascii() { None } else { INVISIBLE.as_ref() };
    let visible = invisible.map_or(name.into(), |invisible| invisible.replace_all(name, ""));
    let folded: String = visible.nfkd().default_case_fold().nfkc().collect();
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn is_same_name(one: &str, other: &str) -> bool {
    one == other || folded(one) == folded(other)
}

impl Store {
    /// The spelling that the store first saw of this name, or else the name itself.
    pub fn agent_named(&self, name: &str) -> Result<String, Error> {
        Ok(self.known_agent(name)?.unwrap_or_else(|| name.to_owned()))
    }

    /// As [`Self::agent_named`], for a row that is about to be written.
    pub(super) fn enrol(&self, name: &str) -> Result<String, Error> {
        match self.known_agent(name)? {
            Some(known) => Ok(known),
            None => self.put_agent(name).map(|()| name.to_owned()),
        }
    }

    fn known_agent(&self, name: &str) -> Result<Option<String>, Error> {
        if name == WORKSPACE {
            return Ok(Some(WORKSPACE.to_owned()));
        }
        let sql = "SELECT name FROM agents WHERE folded = ? ORDER BY name != ?, id LIMIT 1";
        Ok(self.0.prepare_cached(sql)?.query_row([&folded(name), name], |row| row.get(0)).optional()?)
    }

    fn put_agent(&self, name: &str) -> Result<(), Error> {
        let mut insert = self.0.prepare_cached("INSERT INTO agents (name, folded) VALUES (?, ?)")?;
        Ok(insert.execute([name, &folded(name)]).map(drop)?)
    }

    /// The part of migration 7 that SQL cannot do.
    pub(super) fn enrol_earlier_agents(&self) -> Result<(), Error> {
        let sql = "SELECT agent FROM (
                SELECT agent, 0 AS source, id FROM entries WHERE kind = 'opening'
                UNION ALL SELECT agent, 1, id FROM episodes
            ) GROUP BY agent ORDER BY min(source), min(id)";
        let mut select = self.0.prepare(sql)?;
        let mut refold = self.0.prepare(
            "UPDATE node_episodes SET agent = ? WHERE episode IN (SELECT id FROM episodes WHERE agent = ?)",
        )?;
        for name in select.query_map([], |row| row.get::<_, String>(0))? {
            let name = name?;
            self.put_agent(&name)?;
            refold.execute([&folded(&name), &name])?;
        }
        Ok(())
    }
}
