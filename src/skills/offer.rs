//! Picks the skills for an episode's brief, and hears what the agent did with them.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::document::{Document, FILE};
use super::search::Query;
use super::survey::Shelf;
use super::{Use, limits};
use crate::diagnostic::{Diagnostic, clip, listing};
use crate::episode::find_episode;
use crate::store::skills::VersionRow;
use crate::store::{EpisodeId, Snapshot, State, Store};
use crate::workspace::{Definitions, Files};
use crate::{Environment, Error, Report, Task, templates};

/// Which skills the briefs of new episodes may carry.
#[derive(Clone, Debug, Default)]
pub struct Offering {
    is_cold: bool,
    /// A candidate's folder. It counts as active, so it is for a trial's own store alone.
    stand_in: Option<PathBuf>,
}

/// A skill in an episode's brief.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Carried {
    /// The skill's name.
    pub name: String,
    /// The version's id.
    pub version: String,
    /// What the agent says that it did with it.
    pub said: Option<Use>,
}

impl Offering {
    /// The active skills, which is the default.
    pub fn active() -> Self {
        Self::default()
    }

    /// None at all.
    pub fn none() -> Self {
        Self { is_cold: true, stand_in: None }
    }

    #[cfg(feature = "client")]
    pub(super) fn with_candidate(folder: PathBuf) -> Self {
        Self { is_cold: false, stand_in: Some(folder) }
    }
}

/// The part of the brief that holds the skills, in Markdown. It runs in the transaction that starts the episode.
pub fn offer(
    store: &Store,
    workspace: &Definitions,
    offering: &Offering,
    episode: EpisodeId,
    task: &Task,
    start: &Report,
) -> Result<String, Error> {
    // What is wrong with `skills/` is for `iwe skills` to say, and holds up no episode.
    let Some(shelf) = Shelf::of(workspace).ok().filter(|_| !offering.is_cold) else {
        return Ok(String::new());
    };
    let shelf = Shelf { stand_in: offering.stand_in.as_deref(), ..shelf };
    let is_settled = shelf.is_settled(store)?;
    if !is_settled {
        shelf.survey(store, false)?;
    }
    let active = store.count_active_skills(limits::RANKED + 1)?;
    if active == 0 {
        return Ok(String::new());
    }
    let (query, is_large) = (Query::new(task, start), active > limits::RANKED);
    let mut best = query.best(store, is_large)?;
    if is_settled && !best.iter().all(|skill| shelf.still_holds(skill)) {
        shelf.survey(store, false)?;
        best = query.best(store, is_large)?;
    }

    let (no_files, mut skills) = (Snapshot::new(Files::new()).digest(), Vec::new());
    for (rank, version) in (1..).zip(best.iter().filter_map(|skill| skill.active.as_ref())) {
        store.put_selection(episode, rank, version)?;
        let version = store.skill_version(version)?;
        let has_files = store.snapshot_digest(version.files)? != no_files;
        skills.push(entry(&version, has_files.then(|| shelf.path(&version.name)))?);
    }
    Ok(section(Some(episode), &skills).map(|text| format!("\n\n{text}")).unwrap_or_default())
}

fn entry(version: &VersionRow, folder: Option<PathBuf>) -> Result<serde_json::Value, Error> {
    let text = format!("{}\n\n{}", version.description, Document::parse(FILE, &version.text)?.body());
    let folder = folder.map(|folder| folder.to_string_lossy().into_owned());
    Ok(json!({"name": version.name, "text": text.trim_end(), "folder": folder}))
}

/// With an episode, it says how to report on the skills.
fn section(episode: Option<EpisodeId>, skills: &[serde_json::Value]) -> Option<String> {
    let context = || json!({"episode": episode.map(|id| id.to_string()), "skills": skills});
    (!skills.is_empty()).then(|| templates::render("skills", context()))
}

/// An episode's skills, with no path or command.
pub fn plain_section(store: &Store, episode: EpisodeId) -> Result<Option<String>, Error> {
    let selections = store.selections_of(episode)?;
    let skills = selections.iter().map(|own| entry(&store.skill_version(&own.version)?, None));
    Ok(section(None, &skills.collect::<Result<Vec<_>, _>>()?))
}

fn carried(store: &Store, episode: EpisodeId) -> Result<Vec<Carried>, Error> {
    let selections = store.selections_of(episode)?.into_iter();
    selections
        .map(|own| {
            Ok(Carried {
                name: store.skill_version(&own.version)?.name,
                version: own.version,
                said: own.said,
            })
        })
        .collect()
}

impl Environment {
    /// Says which skills the briefs of the episodes that start from now on may carry.
    #[must_use]
    pub fn with_skills(mut self, offering: Offering) -> Self {
        self.offering = offering;
        self
    }

    /// The skills in an episode's brief, the best fit first.
    pub fn skills_of(&mut self, episode: &str) -> Result<Vec<Carried>, Error> {
        self.read(|store, _| carried(store, find_episode(store, episode)?.id))
    }

    /// An episode's skills for a model with no tools, to go before its [`prompt`](Self::prompt). Empty if it has none.
    pub fn skills_prompt(&mut self, episode: &str) -> Result<String, Error> {
        self.read(|store, _| {
            let skills = plain_section(store, find_episode(store, episode)?.id)?;
            Ok(skills.map(|text| text + "\n\n## Task\n\n").unwrap_or_default())
        })
    }

    /// Records what the agent did with a skill in its brief. Its last word counts, until the episode ends.
    pub fn report_skill(&mut self, episode: &str, skill: &str, said: Use) -> Result<Vec<Carried>, Error> {
        let id = self.read(|store, _| find_episode(store, episode))?.id;
        self.write(|store, _| {
            if store.last_step(id)?.state != State::Open {
                let help = "say what you did with a skill before you submit".to_owned();
                return Err(Diagnostic::error("ended", format!("episode {id} has ended"))
                    .with_help(help)
                    .into());
            }
            let skills = carried(store, id)?;
            let own =
                skills.iter().find(|own| own.name == skill || own.version == skill).ok_or_else(|| {
                    let help = (!skills.is_empty())
                        .then(|| format!("it has {}", listing(skills.iter().map(|own| &own.name))));
                    Diagnostic::error(
                        "unknown_skill",
                        format!("the brief of {id} has no skill `{}`", clip(skill)),
                    )
                    .with_help(help)
                })?;
            store.put_use(id, &own.version, said)?;
            carried(store, id)
        })
    }
}
