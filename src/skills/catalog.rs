//! Skills as they stand: their versions, records and lineage.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::time::Duration;

use serde::Serialize;
use similar::TextDiff;

use super::document::FILE;
use super::folder::Package;
use super::reference::find;
use super::survey::Shelf;
use super::{Action, Event, Kind, Record, tally};
use crate::diagnostic::Diagnostic;
use crate::store::skills::VersionRow;
use crate::store::{self, Store};
use crate::workspace::Files;
use crate::{Environment, Error};

/// Every version of every skill.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Catalog {
    /// By name, and then oldest first.
    pub versions: Vec<Version>,
    /// What is wrong in `skills/`. A folder with an error is offered to no episode.
    pub problems: Vec<Diagnostic>,
}

/// One version of a skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Version {
    /// Its id, which is the same in every store.
    pub id: String,
    /// Its skill's id, which outlasts any name.
    pub skill: String,
    /// Its skill's present name.
    pub name: String,
    /// From 1, among its skill's versions in this store.
    pub number: u32,
    /// Whether briefs carry it.
    pub status: Status,
    /// What it does, and when to use it.
    pub description: String,
    /// How it came about.
    pub kind: Kind,
    /// When, in RFC 3339.
    pub at: String,
    /// The agent that proposed it.
    pub agent: Option<String>,
    /// Why it was proposed.
    pub why: Option<String>,
    /// The ids of the versions that it was made from.
    pub parents: Vec<String>,
    /// Its source episodes, where this store has them.
    pub episodes: Vec<String>,
    /// The tasks that it was drawn from.
    pub tasks: Vec<String>,
    /// How it has fared.
    pub record: Record,
}

/// Where a version stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It is in `skills/`, and briefs may carry it.
    Active,
    /// It waits for a trial or a person.
    Candidate,
    /// A person turned it down.
    Rejected,
    /// It was active once, here or elsewhere.
    Retired,
}

/// A version in full.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Detail {
    /// The version.
    #[serde(flatten)]
    pub version: Version,
    /// Its `SKILL.md`.
    pub text: String,
    /// Its other files.
    pub files: Vec<String>,
    /// A unified diff from each parent, or from nothing.
    pub diff: String,
    /// Its skill's other versions and all its ancestors, oldest first.
    pub lineage: Vec<Version>,
    /// What was done with its skill's versions, oldest first.
    pub events: Vec<Event>,
    /// Its trials, oldest first, each as its comparison was given.
    pub trials: Vec<serde_json::Value>,
}

impl Version {
    /// `NAME@NUMBER`.
    pub fn label(&self) -> String {
        format!("{}@{}", self.name, self.number)
    }

    fn new(store: &Store, row: VersionRow, events: &[Event]) -> Result<Self, Error> {
        let (status, origin) = (status_among(&row, events), row.origin);
        let episodes = origin.episodes.iter().filter_map(|uid| store.episode_with_uid(uid).transpose());
        Ok(Self {
            status,
            record: Record::of(store, &row.id)?,
            episodes: episodes.map(|id| id.map(|id| id.to_string())).collect::<Result<_, _>>()?,
            id: row.id,
            skill: row.skill,
            name: row.name,
            number: row.number,
            description: row.description,
            kind: origin.kind,
            at: origin.at,
            agent: origin.agent,
            why: origin.why,
            parents: origin.parents,
            tasks: origin.tasks,
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Environment {
    /// Looks over `skills/`, and gives every version with its record.
    pub fn skills(&mut self) -> Result<Catalog, Error> {
        let workspace = self.workspace()?;
        let shelf = Shelf::of(&workspace.0)?;
        if !shelf.root.exists() && !self.state().join(store::FILE).exists() {
            return Ok(Catalog::default());
        }
        let problems =
            self.write(|store, _| tally::catch_up(store).and_then(|()| shelf.survey(store, true)))?;
        let versions = self.read(|store, _| describe(store, store.all_skill_versions()?))?;
        Ok(Catalog { versions, problems })
    }

    /// One version, with its text, diff and lineage.
    pub fn skill(&mut self, reference: &str) -> Result<Detail, Error> {
        self.change_skills(|store, _| Ok(find(store, reference)?.id))
    }

    /// Runs `work` as the only writer, once `skills/` has been looked over.
    pub(super) fn with_shelf<T>(
        &mut self,
        work: impl FnOnce(&Store, &Shelf<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let workspace = self.workspace()?;
        let shelf = Shelf::of(&workspace.0)?;
        self.write(|store, _| shelf.survey(store, false).and_then(|_| work(store, &shelf)))
    }

    /// The same, for work that gives a version's id.
    pub(super) fn change_skills(
        &mut self,
        work: impl FnOnce(&Store, &Shelf<'_>) -> Result<String, Error>,
    ) -> Result<Detail, Error> {
        let id = self.with_shelf(|store, shelf| tally::catch_up(store).and_then(|()| work(store, shelf)))?;
        self.read(|store, _| detail(store, store.skill_version(&id)?))
    }
}

fn describe(store: &Store, rows: Vec<VersionRow>) -> Result<Vec<Version>, Error> {
    let (mut versions, mut events) = (Vec::<Version>::new(), Vec::new());
    for row in rows {
        if versions.last().is_none_or(|last| last.skill != row.skill) {
            events = store.skill_events(&row.skill)?;
        }
        versions.push(Version::new(store, row, &events)?);
    }
    Ok(versions)
}

fn detail(store: &Store, row: VersionRow) -> Result<Detail, Error> {
    let (events, files) = (store.skill_events(&row.skill)?, all_files(store, &row)?);
    let mut diff = if row.origin.parents.is_empty() {
        self::diff(("", &Files::new()), (&row.label(), &files))
    } else {
        String::new()
    };
    for parent in &row.origin.parents {
        let parent = store.skill_version(parent)?;
        diff += &self::diff((&parent.label(), &all_files(store, &parent)?), (&row.label(), &files));
    }
    let mut lineage = ancestry(store, &row)?;
    lineage.retain(|ancestor| ancestor.skill != row.skill);
    lineage.extend(store.skill_versions(&row.skill)?.into_iter().filter(|other| other.id != row.id));
    lineage.sort_by(|a, b| a.origin.at.cmp(&b.origin.at));
    Ok(Detail {
        text: files.get(FILE).map(|text| String::from_utf8_lossy(text).into_owned()).unwrap_or_default(),
        files: files.into_keys().filter(|name| name != FILE).collect(),
        diff,
        lineage: describe(store, lineage)?,
        trials: store.skill_trials(&row.id)?,
        version: Version::new(store, row, &events)?,
        events,
    })
}

fn all_files(store: &Store, row: &VersionRow) -> Result<Files, Error> {
    let Package { document, mut files } = Package::of(store, row)?;
    files.files.insert(FILE.to_owned(), document.renamed(&row.name).into_bytes().into());
    Ok(files.files)
}

fn diff(old: (&str, &Files), new: (&str, &Files)) -> String {
    let names: BTreeSet<_> = old.1.keys().chain(new.1.keys()).collect();
    let of_file = |name: &String| {
        let [(from, before), (to, after)] = [old, new].map(|(label, files)| match files.get(name) {
            Some(bytes) => (format!("{label}/{name}"), str::from_utf8(bytes).ok()),
            None => ("/dev/null".to_owned(), Some("")),
        });
        let Some((before, after)) = before.zip(after) else {
            return format!("Binary files {from} and {to} differ\n");
        };
        let lines = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(before, after);
        lines.unified_diff().header(&from, &to).to_string()
    };
    names.into_iter().filter(|name| old.1.get(*name) != new.1.get(*name)).map(of_file).collect()
}

/// A version and all that it was made from, each after its parents.
pub fn ancestry(store: &Store, version: &VersionRow) -> Result<Vec<VersionRow>, Error> {
    let (mut seen, mut ordered) = (HashSet::from([version.id.clone()]), Vec::new());
    let mut path = vec![version.clone()];
    while let Some(row) = path.pop() {
        match row.origin.parents.iter().find(|parent| !seen.contains(*parent)).cloned() {
            Some(parent) => {
                path.extend([row, store.skill_version(&parent)?]);
                seen.insert(parent);
            }
            None => ordered.push(row),
        }
    }
    Ok(ordered)
}

pub fn status(store: &Store, row: &VersionRow) -> Result<Status, Error> {
    Ok(status_among(row, &store.skill_events(&row.skill)?))
}

fn status_among(row: &VersionRow, events: &[Event]) -> Status {
    match events.iter().rfind(|event| event.version == row.id).map(|event| event.action) {
        _ if row.is_active => Status::Active,
        Some(Action::Proposed | Action::Imported) => Status::Candidate,
        Some(Action::Rejected) => Status::Rejected,
        _ => Status::Retired,
    }
}
