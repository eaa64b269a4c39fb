//! Pairs for a person to look through, a few episodes at a time, and to drop.

use std::sync::Arc;

use serde::Serialize;

use super::exporter::markdown_of;
use super::unapproved::Unapproved;
use super::versions::revisions;
use crate::diagnostic::{Diagnostic, clip};
use crate::engine::{Opinions, Reviewed, version_digest};
use crate::episode::{Attempt, Draft, Scope, Stage, now};
use crate::store::desk::Choice;
use crate::store::{EpisodeId, EpisodeRow, Store, damaged};
use crate::{Environment, Error, Number};

/// A page ends with the episode that brings it to this many pairs, or after this many episodes.
const PAIRS: usize = 12;
const EPISODES: u32 = 60;

/// Two versions of a subject, as indented JSON or as Markdown.
#[derive(Serialize)]
pub struct Pair {
    pub id: String,
    episode: String,
    task: String,
    agent: String,
    step: u32,
    collection: String,
    key: String,
    rules: Vec<String>,
    margin: Number,
    pub chosen: String,
    pub rejected: String,
    dropped_by: Option<String>,
}

#[derive(Default, Serialize)]
pub struct PairPage {
    pub pairs: Vec<Pair>,
    /// The `before` of the next page.
    pub next: Option<String>,
}

impl Environment {
    /// The pairs of the newest episodes before this one, with those that were dropped.
    pub(crate) fn pair_page(&mut self, before: Option<EpisodeId>) -> Result<PairPage, Error> {
        self.read(|store, stages| {
            let mut page = PairPage::default();
            let ids = store.newest_episodes(Choice { before, ..Choice::default() }, EPISODES + 1)?;
            for (at, id) in ids.iter().enumerate() {
                if page.pairs.len() >= PAIRS || at == EPISODES as usize {
                    page.next = Some(ids[at - 1].to_string());
                    break;
                }
                let episode = store.episode(*id)?.ok_or_else(|| damaged("an episode is missing"))?;
                page.add(store, stages.of(store, &episode)?, &episode)?;
            }
            Ok(page)
        })
    }

    /// Keeps a pair out of every export, in the name of `by`. With `None`, puts it back.
    pub(crate) fn drop_pair(&mut self, pair: &str, by: Option<&str>) -> Result<(), Error> {
        if pair.len() != 32 || !pair.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
            return Err(Diagnostic::error("unknown_pair", format!("`{}` is no pair's id", clip(pair))).into());
        }
        self.write(|store, _| match by {
            Some(person) => store.drop_pair(pair, person, &now()),
            None => store.restore_pair(pair),
        })
    }
}

impl PairPage {
    fn add(&mut self, store: &Store, stage: &mut Stage, episode: &EpisodeRow) -> Result<(), Error> {
        let scope = Scope::new(&stage.workspace().program, &episode.task)?;
        let (start, mut last) = (stage.read(store.outputs(episode.id, 0)?), None);
        let unapproved = Unapproved::of(store, stage, episode.id)?;
        for step in 1..=store.last_step(episode.id)?.step {
            let (old, new) = (last.as_ref().unwrap_or(&start), stage.read(store.outputs(episode.id, step)?));
            stage.opinions = Arc::new(opinions_on(store, stage, &scope, [&start, old, &new])?);
            revisions(stage, &scope, [&start, old, &new], |stage, revision| {
                let revision = unapproved.unlabel(revision);
                let (workspace, subject) = (stage.workspace(), revision.subject);
                let Some(preference) = revision.preference(&workspace.program) else { return Ok(()) };
                let is_document = workspace.feeds[subject.collection].mapping.is_document;
                let [chosen, rejected] = [preference.chosen, preference.rejected]
                    .map(|side| if is_document { markdown_of(&side.json) } else { indented(&side.json) });
                let id = preference.id(&workspace.program, subject);
                if chosen != rejected && self.pairs.iter().all(|other| other.id != id) {
                    self.pairs.push(Pair {
                        dropped_by: store.dropper_of(&id)?,
                        id,
                        episode: episode.id.to_string(),
                        task: episode.task.id.clone(),
                        agent: episode.agent.clone(),
                        step,
                        collection: workspace.program.collections[subject.collection].name.clone(),
                        key: subject.name.clone(),
                        rules: preference.rules,
                        margin: preference.margin,
                        chosen,
                        rejected,
                    });
                }
                Ok::<_, Error>(())
            })?;
            last = Some(new);
        }
        Ok(())
    }
}

/// The answers and rejections that bear on two versions, without reading all the others.
fn opinions_on(
    store: &Store,
    stage: &mut Stage,
    scope: &Scope,
    [start, old, new]: [&Draft; 3],
) -> Result<Opinions, Error> {
    let mut opinions = Opinions::default();
    for current in [old, new] {
        let queries = stage.queries(Attempt { scope, start, current });
        opinions.answers.extend(store.answers(queries.iter().map(|query| query.id))?);
        for (subject, _) in &current.keys {
            let Some(record) = current.version(subject) else { continue };
            let version = version_digest(&stage.workspace().program, subject.collection, &record.value());
            opinions.versions.extend(store.is_rejected(version)?.then_some((version, Reviewed::Rejected)));
        }
    }
    Ok(opinions)
}

fn indented(json: &str) -> String {
    serde_json::from_str::<serde_json::Value>(json)
        .map_or_else(|_| json.to_owned(), |value| format!("{value:#}"))
}
