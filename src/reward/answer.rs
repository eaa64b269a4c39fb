//! A completion's answer, read into records.

use std::borrow::Cow;
use std::sync::Arc;

use jiter::{Jiter, JiterError};
use smallvec::SmallVec;

use super::completion::{self, Malformed};
use super::documents;
use crate::diagnostic::{clip, listing};
use crate::episode::{Draft, Scope, Stage, Subject};
use crate::facts::{Record, Value};
use crate::materials::{self, Source, document};
use crate::policy::CollectionId;
use crate::workspace::Definitions;

pub struct Answer<'c> {
    pub(super) parts: SmallVec<Part<'c>, 1>,
}

/// What an answer holds of one collection.
pub(super) struct Part<'c> {
    pub collection: CollectionId,
    /// One record, or a list of them, as it was written.
    pub json: Cow<'c, str>,
    pub records: Vec<Record>,
    source: Arc<Source>,
}

impl<'c> Answer<'c> {
    pub fn read(workspace: &Definitions, scope: &Scope, completion: &'c str) -> Result<Self, Malformed<'c>> {
        let reply = completion::reply(completion)?;
        let read = |json| Self::of_json(workspace, scope, json);
        if let Some(Ok(answer)) = completion::likely_json(reply).map(read) {
            return Ok(answer);
        }
        if let Some(path) = documents::sole_document(workspace, scope)
            && let Some(collection) = scope.collections().first()
        {
            let json =
                serde_json::json!({document::KEY: path, document::MARKDOWN: documents::markdown_in(reply)?});
            return Ok(Self { parts: [Part::read(workspace, *collection, json.to_string().into())?].into() });
        }
        let program = &workspace.program;
        let names =
            scope.collections().into_iter().map(|id| &program.collections[id]).flat_map(|collection| {
                [collection.name.as_str()]
                    .into_iter()
                    .chain(collection.key.map(|key| program.field_name(key)))
            });
        read(completion::json_in(reply, &names.collect::<Vec<_>>())?)
    }

    fn of_json(workspace: &Definitions, scope: &Scope, json: &'c str) -> Result<Self, Malformed<'c>> {
        let program = &workspace.program;
        let output =
            |name: &str| program.collection_named(name).filter(|id| program.collections[*id].is_output);
        let mut collections =
            scope.named.iter().map(|subject| subject.collection).chain(scope.open.iter().copied());
        let only = collections.next().filter(|first| collections.all(|other| other == *first));
        let is_record_of = |id: &CollectionId| {
            let layout = &program.shapes[program.collections[*id].shape].layout;
            let mut jiter = Jiter::new(json.as_bytes());
            !matches!(jiter.next_object(), Ok(Some(name)) if output(name).is_some() && layout.slot(name).is_none())
        };
        if let Some(collection) = only.filter(is_record_of) {
            return Ok(Self { parts: [Part::read(workspace, collection, json.into())?].into() });
        }

        let expected = || {
            let names = scope.collections().into_iter().map(|id| &program.collections[id].name);
            format!("expected a JSON object with the records of {} under those names", listing(names))
        };
        let mut parts = SmallVec::<Part<'c>, 1>::new();
        for (name, json) in members(json)
            .map_err(|error| Malformed::Other(format!("{}: {}", expected(), error.error_type)))?
        {
            let collection = output(&name)
                .ok_or_else(|| Malformed::Other(format!("{}, found `{}`", expected(), clip(&name))))?;
            if parts.iter().any(|part| part.collection == collection) {
                return Err(Malformed::Several);
            }
            parts.push(Part::read(workspace, collection, json.into())?);
        }
        Ok(Self { parts })
    }

    /// What a step would read, had this been written to an episode's folder. `is_verbatim` says by
    /// collection whether its files hold JSON just as it is given.
    pub(super) fn into_draft(
        self,
        stage: &Stage,
        start: &Draft,
        is_verbatim: &[bool],
    ) -> Result<Draft, Malformed<'c>> {
        let workspace = stage.workspace();
        if !self.parts.iter().all(|part| is_verbatim[part.collection]) {
            return Ok(stage.read(self.files(stage, start)?));
        }
        let mut draft = Draft::default();
        for Part { collection, records, source, .. } in self.parts {
            for record in records {
                draft.add(Subject::of(workspace, collection, &record).ok_or(collection), record, &source);
            }
        }
        Ok(draft)
    }
}

impl<'c> Part<'c> {
    fn read(
        workspace: &Definitions,
        collection: CollectionId,
        json: Cow<'c, str>,
    ) -> Result<Self, Malformed<'c>> {
        let reading =
            materials::read_memory(String::new(), json.as_ref().to_owned(), workspace.target(collection));
        if let Some(problem) = reading.problems.into_iter().next() {
            return Err(Malformed::Broken(json, problem.message));
        } else if !reading.records.iter().all(|record| matches!(record.value(), Value::Object(_))) {
            return Err(Malformed::Other("each record of the answer must be a JSON object".to_owned()));
        }
        Ok(Self { collection, json, records: reading.records, source: Arc::new(reading.source) })
    }
}

/// An object's names, each with the text of its value.
fn members(json: &str) -> Result<Vec<(String, &str)>, JiterError> {
    let (mut jiter, mut members) = (Jiter::new(json.as_bytes()), Vec::new());
    let mut next = jiter.next_object()?.map(str::to_owned);
    while let Some(name) = next {
        members.push((name, next_value(&mut jiter, json)?));
        next = jiter.next_key()?.map(str::to_owned);
    }
    jiter.finish().map(|()| members)
}

pub(super) fn next_value<'j>(jiter: &mut Jiter<'_>, json: &'j str) -> Result<&'j str, JiterError> {
    let (peek, start) = (jiter.peek()?, jiter.current_index());
    jiter.known_skip(peek).map(|()| &json[start..jiter.current_index()])
}
