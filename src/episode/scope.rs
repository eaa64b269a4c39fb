//! What a task lets an agent touch.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Draft, Subject};
use crate::diagnostic::Diagnostic;
use crate::facts::{Record, Value, pointer};
use crate::policy::{CollectionId, Program};
use crate::workspace::{Subjects, Task};

/// Changes outside `may_change` that are listed for one record.
const LISTED_CHANGES: usize = 20;

pub struct Scope {
    pub named: Vec<Subject>,
    /// The collections in which the agent names the subjects.
    pub open: Vec<CollectionId>,
    pub may_change: Option<Vec<String>>,
}

impl Scope {
    pub fn new(program: &Program, task: &Task) -> Result<Self, Diagnostic> {
        let mut scope = Self { named: Vec::new(), open: Vec::new(), may_change: task.may_change.clone() };
        let mut seen = HashSet::default();
        for (name, subjects) in &task.subjects {
            let collection = program.collection_named(name).filter(|id| program.collections[*id].is_output);
            let collection = collection.ok_or_else(|| {
                Diagnostic::error("task", format!("`{name}` is no longer a collection under `outputs/`"))
            })?;
            let subject = |name: &String| Subject {
                collection,
                key: program.key_from_text(collection, name),
                name: name.clone(),
            };
            match subjects {
                Subjects::Keys(keys) => {
                    scope.named.extend(keys.iter().map(subject).filter(|subject| seen.insert(subject.id())))
                }
                Subjects::Any => scope.open.push(collection),
            }
        }
        Ok(scope)
    }

    pub fn collections(&self) -> BTreeSet<CollectionId> {
        self.named.iter().map(|subject| subject.collection).chain(self.open.iter().copied()).collect()
    }

    /// A starting record stays a subject, so deleting it loses its points. A record that the
    /// workspace has already is someone else's, so copying it earns none.
    pub fn subjects(
        &self,
        start: &Draft,
        current: &Draft,
        is_taken: impl Fn(&Subject) -> bool,
    ) -> Vec<Subject> {
        let new = current
            .keys
            .iter()
            .filter(|(subject, _)| start.records(subject).is_empty() && !is_taken(subject));
        let chosen = start
            .keys
            .iter()
            .chain(new)
            .map(|(subject, _)| subject)
            .filter(|subject| self.open.contains(&subject.collection));
        self.named.iter().chain(chosen).cloned().collect()
    }

    /// Pointers to what `record` has changed, though it may not.
    pub fn trespasses(&self, start: &[Record], record: &Record) -> Vec<String> {
        let mut found = Vec::new();
        if let (Some(allowed), Some(start)) = (&self.may_change, start.first()) {
            compare(Some(start.value()), Some(record.value()), "", allowed, &mut found);
        }
        found
    }
}

fn compare(
    old: Option<Value<'_>>,
    new: Option<Value<'_>>,
    at: &str,
    allowed: &[String],
    found: &mut Vec<String>,
) {
    if found.len() >= LISTED_CHANGES || allowed.iter().any(|pattern| covers(pattern, at)) {
        return;
    }
    let mut within = |segment: &str, old, new| compare(old, new, &pointer::join(at, segment), allowed, found);
    match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            let names: BTreeSet<_> = old.members().chain(new.members()).map(|(name, _)| name).collect();
            names.into_iter().for_each(|name| within(name, old.get(name), new.get(name)));
        }
        (Some(Value::List(old)), Some(Value::List(new))) => {
            (0..old.len().max(new.len()))
                .for_each(|position| within(&position.to_string(), old.get(position), new.get(position)));
        }
        // An object that comes or goes is its fields coming or going.
        (Some(Value::Object(object)), None) | (None, Some(Value::Object(object)))
            if object.members().next().is_some() =>
        {
            object.members().for_each(|(name, value)| within(name, None, Some(value)));
        }
        (old, new) => found.extend((old != new).then(|| at.to_owned())),
    }
}

/// `*` stands for any one field or position.
fn covers(pattern: &str, at: &str) -> bool {
    let mut segments = at.split('/');
    pattern.split('/').all(|wanted| segments.next().is_some_and(|segment| wanted == segment || wanted == "*"))
}
