//! Skills and their versions, as rows.

mod events;
mod index;
mod merge;
mod tallies;
mod usage;

use rusqlite::{OptionalExtension, Params, Row, params};
use serde::{Deserialize, Serialize};

pub use events::{Action, Event};
pub use index::Hit;
pub use tallies::Tallied;
pub use usage::{Selection, Use};

use super::steps::convert;
use super::{Snapshot, SnapshotId, Store, damaged};
use crate::Error;

#[derive(Clone)]
pub struct SkillRow {
    pub id: String,
    pub name: String,
    pub active: Option<String>,
    pub stamp: Option<[u8; 32]>,
}

#[derive(Clone)]
pub struct VersionRow {
    pub id: String,
    pub skill: String,
    /// The skill's present name.
    pub name: String,
    pub number: u32,
    pub is_active: bool,
    pub description: String,
    pub origin: Origin,
    pub files: SnapshotId,
    pub text: String,
}

pub struct NewVersion<'a> {
    pub id: &'a str,
    pub skill: &'a str,
    /// For a skill that is new.
    pub name: &'a str,
    pub description: &'a str,
    pub origin: &'a Origin,
    pub files: &'a Snapshot,
    pub text: &'a str,
}

/// How a version came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// It was written or edited in `skills/`, or came without a lineage.
    Written,
    /// It was proposed as a new version of its skill.
    Fix,
    /// It is a new skill, made from others.
    Derive,
    /// It is a new skill, drawn from episodes.
    Capture,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Origin {
    pub kind: Kind,
    pub at: String,
    pub agent: Option<String>,
    pub why: Option<String>,
    pub parents: Vec<String>,
    /// By the names that episodes have in every store.
    pub episodes: Vec<String>,
    pub tasks: Vec<String>,
}

impl VersionRow {
    pub fn label(&self) -> String {
        format!("{}@{}", self.name, self.number)
    }
}

impl Store {
    pub fn skill(&self, id: &str) -> Result<Option<SkillRow>, Error> {
        Ok(self.skills_where("id = ?", [id])?.pop())
    }

    /// The one that has the folder, or else the newest.
    pub fn skill_named(&self, name: &str) -> Result<Option<SkillRow>, Error> {
        Ok(self.skills_where("name = ? ORDER BY active IS NULL, place DESC LIMIT 1", [name])?.pop())
    }

    /// By name.
    pub fn active_skills(&self) -> Result<Vec<SkillRow>, Error> {
        self.skills_where("active IS NOT NULL ORDER BY name", [])
    }

    pub fn skill_names(&self) -> Result<Vec<String>, Error> {
        Ok(self.skills_where("true", [])?.into_iter().map(|skill| skill.name).collect())
    }

    fn skills_where(&self, filter: &str, values: impl Params) -> Result<Vec<SkillRow>, Error> {
        let read = |row: &Row<'_>| {
            Ok(SkillRow { id: row.get(0)?, name: row.get(1)?, active: row.get(2)?, stamp: row.get(3)? })
        };
        let sql = format!("SELECT id, name, active, stamp FROM skills WHERE {filter}");
        Ok(self.0.prepare_cached(&sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    /// A version that is here already stays as it is. Gives whether it was new.
    pub fn put_skill_version(&self, new: &NewVersion<'_>) -> Result<bool, Error> {
        self.put_skill(new.skill, new.name)?;
        let origin = serde_json::to_string(new.origin).map_err(damaged)?;
        let values =
            params![new.id, new.skill, new.description, origin, self.put_snapshot(new.files)?, new.text];
        let sql = "INSERT INTO skill_versions VALUES \
            (?1, ?2, (SELECT count(*) + 1 FROM skill_versions WHERE skill = ?2), ?3, ?4, ?5, ?6) \
            ON CONFLICT (id) DO NOTHING";
        Ok(self.0.prepare_cached(sql)?.execute(values)? > 0)
    }

    fn put_skill(&self, id: &str, name: &str) -> Result<(), Error> {
        let sql = "INSERT INTO skills (id, name) VALUES (?, ?) ON CONFLICT (id) DO NOTHING";
        Ok(self.0.prepare_cached(sql)?.execute([id, name]).map(drop)?)
    }

    pub fn find_skill_version(&self, id: &str) -> Result<Option<VersionRow>, Error> {
        Ok(self.versions_where("v.id = ?", [id])?.pop())
    }

    pub fn skill_version(&self, id: &str) -> Result<VersionRow, Error> {
        self.find_skill_version(id)?.ok_or_else(|| damaged("a skill's version is missing"))
    }

    /// Oldest first.
    pub fn skill_versions(&self, skill: &str) -> Result<Vec<VersionRow>, Error> {
        self.versions_where("skill = ? ORDER BY number", [skill])
    }

    /// By name, and then oldest first.
    pub fn all_skill_versions(&self) -> Result<Vec<VersionRow>, Error> {
        self.versions_where("true ORDER BY name, place, number", [])
    }

    fn versions_where(&self, filter: &str, values: impl Params) -> Result<Vec<VersionRow>, Error> {
        let sql = format!(
            "SELECT v.id, skill, name, number, active IS v.id, description, origin, files, text \
             FROM skill_versions v JOIN skills ON skills.id = skill WHERE {filter}"
        );
        Ok(self.0.prepare_cached(&sql)?.query_map(values, version_row)?.collect::<Result<_, _>>()?)
    }

    pub fn survey_mark(&self) -> Result<Option<String>, Error> {
        let mut select = self.0.prepare_cached("SELECT mark FROM skill_survey")?;
        Ok(select.query_row([], |row| row.get(0)).optional()?)
    }

    pub fn set_survey_mark(&self, mark: Option<&str>) -> Result<(), Error> {
        if self.survey_mark()?.as_deref() != mark {
            self.0.execute("DELETE FROM skill_survey", [])?;
            self.0.execute("INSERT INTO skill_survey SELECT 1, ?1 WHERE ?1 IS NOT NULL", [mark])?;
        }
        Ok(())
    }
}

fn version_row(row: &Row<'_>) -> rusqlite::Result<VersionRow> {
    Ok(VersionRow {
        id: row.get(0)?,
        skill: row.get(1)?,
        name: row.get(2)?,
        number: row.get(3)?,
        is_active: row.get(4)?,
        description: row.get(5)?,
        origin: convert(row, 6, |json| serde_json::from_str(json))?,
        files: row.get(7)?,
        text: row.get(8)?,
    })
}
