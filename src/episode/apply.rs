//! Writes accepted work into the workspace's outputs.

mod difference;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::{Draft, Environment, Scope, Stage, Subject, find_episode, new_errors, now, opened};
use crate::diagnostic::{Diagnostic, Severity, listing};
use crate::facts::{Key, Record};
use crate::materials::{Bytes, Source};
use crate::policy::CollectionId;
use crate::report::{Lead, Narrator};
use crate::store::{State, damaged};
use crate::workspace::{Definitions, Files, MANIFEST, replace_outputs};
use crate::{Error, materials};

/// What [`Environment::apply`] wrote.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Applied {
    /// The episode's id.
    pub episode: String,
    /// The files that changed, from the workspace's folder.
    pub files: Vec<String>,
    /// How many records were written.
    pub records: usize,
}

/// Records by collection and key. As JSON values, they compare alike under any version of their framework.
type Origin = BTreeMap<String, BTreeMap<String, serde_json::Value>>;

/// By file and collection: keys, each with its new record or with none.
pub type Changes = BTreeMap<(String, CollectionId), Vec<(Key, Option<Record>)>>;

pub(super) fn origin_of(stage: &Stage, subjects: &[Subject]) -> String {
    let mut origin = Origin::new();
    for subject in subjects {
        let collection =
            origin.entry(stage.workspace().program.collections[subject.collection].name.clone()).or_default();
        collection.insert(subject.name.clone(), original(stage, subject));
    }
    serde_json::json!(origin).to_string()
}

/// What the stage's own outputs hold of a subject.
fn original(stage: &Stage, subject: &Subject) -> serde_json::Value {
    let records = stage.original(subject);
    let source =
        records.first().and_then(Record::origin).map(|(origin, _)| &*stage.judged.sources[origin.source]);
    version(stage, subject, &records, source)
}

/// A document goes by its bytes, since its record leaves out its pictures and its looks.
fn version(
    stage: &Stage,
    subject: &Subject,
    records: &[Record],
    source: Option<&Source>,
) -> serde_json::Value {
    match document_bytes(stage, subject, source) {
        Some(bytes) => blake3::hash(bytes).to_string().into(),
        None => as_json(records),
    }
}

fn document_bytes<'s>(stage: &Stage, subject: &Subject, source: Option<&'s Source>) -> Option<&'s Bytes> {
    source?.document_bytes().filter(|_| stage.workspace().feeds[subject.collection].mapping.is_document)
}

fn as_json(records: &[Record]) -> serde_json::Value {
    serde_json::json!(records.iter().map(Record::value).collect::<Vec<_>>())
}

fn refusal(message: String, help: &str) -> Error {
    Diagnostic::error("refused", message).with_help(help.to_owned()).into()
}

impl Environment {
    /// A lock that lasts until it is dropped.
    pub(crate) fn turn_to_apply(&self) -> Result<File, Error> {
        // The manifest stands for the workspace, so that those who apply take turns whatever their store.
        let turn =
            File::open(self.folder.join(MANIFEST)).and_then(|manifest| manifest.lock().map(|()| manifest));
        turn.map_err(|error| {
            self.workspace().err().unwrap_or_else(|| Error::unwritable(&self.folder, &error))
        })
    }

    /// Writes an accepted episode's subjects into `outputs/`, and leaves all else there as it was.
    ///
    /// It refuses where they have changed there since the episode began, or would cause a new error
    /// under the present policies.
    pub fn apply(&mut self, episode: &str) -> Result<Applied, Error> {
        let _turn = self.turn_to_apply()?;
        let (episode, origin, start, frozen) = self.read(|store, _| {
            let episode = find_episode(store, episode)?;
            let last = store.last_step(episode.id)?;
            if store.snapshot_has(episode.workspace, super::gate::FILE)? {
                return Err(refusal(
                    format!("episode {} is one node of a run, and has later gates to pass", episode.id),
                    "once every stage has passed, use `iwe flow --run ID --apply`",
                ));
            } else if last.state != State::Accepted {
                return Err(refusal(
                    format!("episode {} is {}", episode.id, last.state),
                    "only accepted work can be applied",
                ));
            } else if last.is_queued() {
                return Err(refusal(
                    format!("episode {} has questions that are still open", episode.id),
                    "`iwe review` lists them",
                ));
            } else if episode.applied {
                return Err(refusal(
                    format!("episode {} has been applied already", episode.id),
                    "start another to change its subjects again",
                ));
            }
            let origin: Origin = serde_json::from_str(&store.origin(episode.id)?).map_err(damaged)?;
            let (start, frozen) = (store.outputs(episode.id, 0)?, store.outputs(episode.id, last.step)?);
            Ok((episode, origin, start, frozen))
        })?;

        let (present, today) = (self.known.snapshot(&self.workspace()?.0)?, self.today());
        let stage = self.stages.get(present.digest(), today, || Ok(present.files.clone()))?;
        let (start, frozen) = (stage.read(start), stage.read(frozen));
        let mut subjects =
            Scope::new(&stage.workspace().program, &episode.task)?.subjects(&start, &frozen, |_| false);
        if let Some(lost) = subjects.iter().find(|subject| frozen.version(subject).is_none()) {
            return Err(refusal(
                format!("`{}` can no longer be found in the episode's outputs", lost.name),
                "the manifest has changed; start the task again",
            ));
        }
        subjects.retain(|subject| {
            // A flaw, such as a repeated field, does not show in a record's value.
            stage.original(subject).iter().any(|record| record.flaws().len() > 0)
                || original(stage, subject)
                    != version(stage, subject, frozen.records(subject), frozen.source(subject))
        });
        let files = write(&self.folder, stage, &present.files, &subjects, &origin, &frozen)?;
        // Were this cut short, applying again would find nothing left to write, and come here.
        opened(&mut self.store, &self.state)?.write(|store| store.mark_applied(episode.id, &now()))?;
        Ok(Applied { episode: episode.id.to_string(), files, records: subjects.len() })
    }
}

/// Gives the subjects their records in `draft`, if they are still as in `origin`. Gives the files that changed.
fn write(
    root: &Path,
    stage: &mut Stage,
    present: &Files,
    subjects: &[Subject],
    origin: &Origin,
    draft: &Draft,
) -> Result<Vec<String>, Error> {
    check_unchanged(stage, subjects, origin)?;
    check_harmless(stage, subjects, draft)?;
    let changed = spliced(stage, present, subjects, draft)?;
    replace_outputs(root, present, &changed).map_err(|error| Error::unwritable(root, &error))?;
    Ok(changed.into_keys().collect())
}

fn check_unchanged(stage: &Stage, subjects: &[Subject], origin: &Origin) -> Result<(), Error> {
    let has_changed = |subject: &&Subject| {
        let collection = origin.get(&stage.workspace().program.collections[subject.collection].name);
        *collection.and_then(|records| records.get(&subject.name)).unwrap_or(&as_json(&[]))
            != original(stage, subject)
    };
    let changed: Vec<_> = subjects.iter().filter(has_changed).map(|subject| &subject.name).collect();
    if changed.is_empty() {
        return Ok(());
    }
    Err(refusal(
        format!("{} changed in `outputs/` after the episode began", listing(changed)),
        "start the task again from what is there now",
    ))
}

fn check_harmless(stage: &mut Stage, subjects: &[Subject], frozen: &Draft) -> Result<(), Error> {
    stage.lay(&[], frozen);
    let before = stage.lay(subjects, frozen);
    stage.show(frozen, Vec::new());
    let (judged, mut leads) = (&stage.judged, Vec::new());
    let is_new = |failure: &&crate::engine::Failure| {
        failure.severity == Severity::Error
            && !before
                .failures
                .iter()
                .any(|old| (old.rule(), old.severity) == (failure.rule(), failure.severity))
    };
    leads.extend(judged.judgement.failures.iter().filter(is_new).copied().map(Lead::Workspace));
    for (&(collection, row), old) in &before.rows {
        let now = judged.judgement.state(judged.program(), collection, row);
        let rules: Vec<_> = new_errors(old.outcome.as_ref(), now.outcome.as_ref()).collect();
        let wanted = |lead: &Lead| {
            if let Lead::Failure(_, _, failure) = lead { rules.contains(&failure.rule()) } else { true }
        };
        leads.extend(Lead::of_state(collection, row, now).filter(wanted));
    }
    let mut narrator = Narrator::new(judged);
    let refuse = |lead: &Lead| {
        Diagnostic::error(
            "refused",
            format!("applying this would cause a new error: {}", narrator.finding(lead)),
        )
    };
    if leads.is_empty() { Ok(()) } else { Err(Error::Invalid(leads.iter().take(10).map(refuse).collect())) }
}

/// The files that change, with their new content. A record stays in its file, and a new one goes where the agent put it.
fn spliced(stage: &Stage, present: &Files, subjects: &[Subject], frozen: &Draft) -> Result<Files, Error> {
    let (mut changed, mut changes) = (Files::new(), Changes::new());
    for subject in subjects {
        if let Some(bytes) = document_bytes(stage, subject, frozen.source(subject)) {
            // Copying it whole would carry in, or wipe out, records that were not judged.
            let feeds = &stage.workspace().feeds;
            if feeds.iter().any(|feed| !feed.mapping.is_document && feed.pattern.matches(&subject.name)) {
                let message =
                    format!("`{}` is a document, and also holds another collection's records", subject.name);
                return Err(refusal(message, "keep the records in a file of their own"));
            }
            changed.insert(subject.name.clone(), Arc::clone(bytes));
            continue;
        }
        let original = stage.original(subject);
        let mut files: Vec<_> = original
            .iter()
            .filter_map(|record| Some(&stage.judged.sources[record.origin()?.0.source].name))
            .collect();
        files.dedup();
        files.extend(frozen.source(subject).map(|source| &source.name).filter(|_| original.is_empty()));
        for (position, file) in files.into_iter().enumerate() {
            changes
                .entry((file.clone(), subject.collection))
                .or_default()
                .push((subject.key, frozen.version(subject).filter(|_| position == 0).cloned()));
        }
    }
    rewrite(stage.workspace(), present, changed, changes)
}

/// Adds to `changed` each file as its changes leave it.
pub fn rewrite(
    workspace: &Definitions,
    present: &Files,
    mut changed: Files,
    changes: Changes,
) -> Result<Files, Error> {
    for ((name, collection), changes) in changes {
        let (name, target) = (&name, workspace.target(collection));
        // Several collections may share a file.
        let bytes = match changed.get(name).or(present.get(name)).filter(|old| !old.trim_ascii().is_empty()) {
            Some(old) => materials::splice(
                name,
                old,
                target,
                &|record| Subject::of(workspace, collection, record).map(|own| own.key),
                &changes,
            ),
            None => materials::write_records(
                name,
                &changes.into_iter().filter_map(|(_, record)| record).collect::<Vec<_>>(),
                target,
            ),
        };
        changed.insert(name.clone(), bytes.map_err(|reason| refusal(reason, "nothing was written"))?.into());
    }
    Ok(changed)
}
