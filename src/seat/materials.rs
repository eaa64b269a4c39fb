//! What an agent is given to read.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::limits::PAGE_BYTES;
use super::outputs::unlinked;
use super::short::cut;
use super::text::Text;
use super::{Excerpt, Page, Part, Seat};
use crate::diagnostic::{Diagnostic, clip, did_you_mean};
use crate::store::{Action, EpisodeRow};
use crate::workspace::{Files, Folder, OUTPUTS};
use crate::{Error, State};

const BRIEF: &str = "BRIEF.md";

/// A file that an agent can read.
#[derive(Debug, Serialize)]
pub struct Listed {
    pub(super) file: String,
    pub(super) bytes: usize,
}

/// A part of an episode's brief, and where the episode stands.
#[derive(Debug, Serialize)]
pub struct Briefing {
    state: State,
    steps_left: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    reviewer_note: Option<String>,
    brief: Excerpt,
}

impl Seat {
    /// The episode's brief, with the note of a reviewer who sent the work back.
    pub fn brief(&mut self, episode: &str, part: Part<'_>) -> Result<Briefing, Error> {
        let episode = self.own(episode)?;
        let (last, decisions) = self
            .environment
            .read(|store, _| Ok((store.last_step(episode.id)?, store.decisions(episode.id)?)))?;
        let sent_back = decisions.into_iter().rfind(|decision| matches!(decision.action, Action::Revise));
        Ok(Briefing {
            state: last.state,
            steps_left: last.steps_left(episode.task.max_steps),
            reviewer_note: sent_back
                .and_then(|decision| decision.note)
                .map(|note| cut(&note, PAGE_BYTES / 2)),
            brief: self.brief_text(&episode)?.excerpt(part)?,
        })
    }

    pub(super) fn brief_text(&mut self, episode: &EpisodeRow) -> Result<Text, Error> {
        if self.is_remote {
            return Ok(Text::read(
                BRIEF,
                self.environment.remote_brief(&episode.id.to_string())?.as_bytes(),
            )?);
        }
        let bytes = fs::read(unlinked(&self.environment.folder_of(episode.id), BRIEF)?)
            .map_err(|error| Diagnostic::error("unreadable", format!("`{BRIEF}` cannot be read: {error}")))?;
        Ok(Text::read(BRIEF, &bytes)?)
    }

    /// The task's materials and the files of the material collections, as they were when the episode began.
    pub fn materials(&mut self, episode: &str, page: Option<usize>) -> Result<Page<Listed>, Error> {
        let episode = self.own(episode)?;
        let files = self.material_files(&episode)?;
        let mut listed: Vec<_> =
            files.into_iter().map(|(file, bytes)| Listed { file, bytes: bytes.len() }).collect();
        listed.sort_by_key(|each| !episode.task.materials.contains(&each.file));
        Ok(Page::of(listed, page)?)
    }

    /// A part of one of [`Self::materials`]. Word files, workbooks, slides and PDF come as Markdown.
    pub fn material(&mut self, episode: &str, file: &str, part: Part<'_>) -> Result<Excerpt, Error> {
        let episode = self.own(episode)?;
        let text = self.converted.clone().get(episode.id, file, || {
            let files = self.material_files(&episode)?;
            // The brief gives whole paths.
            let path = Path::new(file.strip_prefix("./").unwrap_or(file));
            let is_meant = |name: &str| path == Path::new(name) || path.is_absolute() && path.ends_with(name);
            let found = files.iter().filter(|(name, _)| is_meant(name)).max_by_key(|(name, _)| name.len());
            let (name, bytes) = found.ok_or_else(|| {
                let help = did_you_mean(file, files.keys()).unwrap_or_else(|| "list them first".to_owned());
                let message = format!("`{}` is no material of episode {}", clip(file), episode.id);
                Diagnostic::error("unknown_material", message).with_help(help)
            })?;
            Ok(Text::read(name, bytes)?)
        })?;
        Ok(text.excerpt(part)?)
    }

    fn material_files(&mut self, episode: &EpisodeRow) -> Result<Files, Error> {
        let mut files = self.environment.read(|store, stages| {
            let (mut files, workspace) =
                (store.snapshot(episode.materials)?.files, stages.of(store, episode)?.workspace());
            let Folder::Held(held) = &workspace.folder else { unreachable!("a stage holds its files") };
            for feed in workspace.feeds.iter().filter(|feed| feed.pattern.within(OUTPUTS).is_none()) {
                let names = workspace.folder.matching(&feed.pattern)?;
                files.extend(
                    names.into_iter().filter_map(|name| Some((name.clone(), held.get(&name)?.clone()))),
                );
            }
            Ok(files)
        })?;
        // Even where a task lists them, the workspace's outputs may hold another task's answers.
        files.retain(|name, _| {
            let folder = name.split('/').next().unwrap_or_default();
            ![OUTPUTS, ".iwe"].iter().any(|withheld| withheld.eq_ignore_ascii_case(folder))
        });
        Ok(files)
    }
}
