//! The names that a template sees. Reading a record is noted, since a file is as sound as what it shows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex};

use minijinja::value::{Enumerator, Object, ObjectRepr, Serde};
use minijinja::{Value, context};

use super::literal;
use super::records::{DOCUMENT, Records, verdict_of};
use super::template::{number_value, text_of};
use crate::Finding;
use crate::facts::{self, ShapeId, Shapes};
use crate::parallel::lock;

/// A collection, and a position in it.
pub type EntryId = (usize, usize);

/// The root of one file's names.
pub struct Context {
    records: Arc<Records>,
    own: Option<EntryId>,
    draft: bool,
    /// Collections read whole, and single records.
    seen: Mutex<BTreeSet<(usize, Option<usize>)>>,
}

impl Context {
    pub fn new(records: &Arc<Records>, own: Option<EntryId>, draft: bool) -> Arc<Self> {
        Arc::new(Self { records: Arc::clone(records), own, draft, seen: Mutex::default() })
    }

    /// The findings on all that the file is about, or has read so far. Some may come twice.
    pub fn findings<'r>(&self, records: &'r Records) -> Vec<&'r Finding> {
        let mut seen = lock(&self.seen).clone();
        seen.extend(self.own.map(|(collection, at)| (collection, Some(at))));
        let mut findings: Vec<_> = records.general.iter().collect();
        for (collection, at) in seen {
            let collection = &records.collections[collection];
            let entries = at.map_or(&collection.entries[..], |at| &collection.entries[at..=at]);
            findings.extend(collection.problems.iter().chain(entries.iter().flat_map(|own| &own.findings)));
        }
        if self.own.is_none() {
            let collections = records.collections.iter().filter(|own| own.framework != DOCUMENT);
            let subjects = collections.flat_map(|own| &own.entries).filter(|entry| entry.is_subject);
            findings.extend(subjects.flat_map(|entry| &entry.findings));
        }
        findings
    }

    fn record(&self, (collection, at): EntryId) -> Value {
        let collection = &self.records.collections[collection];
        let entry = &collection.entries[at];
        let make = || match entry.record.value() {
            facts::Value::Object(object) => {
                let result = context! {
                    verdict => verdict_of(&entry.findings).as_str(),
                    score => entry.score.as_ref().map(number_value),
                    findings => entry.findings.iter().map(finding_value).collect::<Value>(),
                };
                let fields = Fields::new(object, collection.shape, &self.records.shapes);
                Value::from_object(Fields { result: Some(result), ..fields })
            }
            other => convert(&other, collection.shape, &self.records.shapes),
        };
        entry.value.get_or_init(make).clone()
    }
}

impl Object for Context {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        self.get_value_by_str(name.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        if let Some(collection) = self.records.collection_named(name) {
            return Some(Value::from_object(Listing { context: Arc::clone(self), collection }));
        }
        let field = || self.record(self.own?).as_object()?.get_value_by_str(name);
        match name {
            "today" => Some(self.records.today.to_string().into()),
            "record" => Some(self.record(self.own?)),
            "draft" => field().or(Some(self.draft.into())),
            "workspace" => field().or_else(|| Some(text_value(&self.records.workspace))),
            _ if self.records.collections[self.own?.0].framework == name => Some(self.record(self.own?)),
            _ => field(),
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("records")
    }
}

/// A collection: its records in order, or one by its key.
#[derive(Debug)]
pub struct Listing {
    context: Arc<Context>,
    collection: usize,
}

impl Object for Listing {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    /// As in policies, a key that is not there gives nothing, and never a record by its position.
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        if key.is_undefined() {
            return key.get_attr("").err().map(Value::from);
        }
        let key = text_of(key).ok();
        Some(key.and_then(|key| self.get_value_by_str(&literal::reveal(&key))).unwrap_or(Value::from(())))
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        let at = self.context.records.collections[self.collection].position_of(key)?;
        lock(&self.context.seen).insert((self.collection, Some(at)));
        Some(self.context.record((self.collection, at)))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        lock(&self.context.seen).insert((self.collection, None));
        let (own, count) =
            (Arc::clone(self), self.context.records.collections[self.collection].entries.len());
        Enumerator::RevIter(Box::new((0..count).map(move |at| own.context.record((own.collection, at)))))
    }
}

/// A record, or an object within one. A field that is declared but absent is `none`; any other is undefined.
#[derive(Debug)]
pub struct Fields {
    /// With the position of each in the framework.
    values: BTreeMap<Box<str>, (usize, Value)>,
    /// A whole record's verdict, score and findings.
    pub result: Option<Value>,
}

impl Fields {
    fn new(object: facts::Object<'_>, shape: ShapeId, shapes: &Shapes) -> Self {
        let layout = &shapes[shape].layout;
        let mut values: BTreeMap<Box<str>, _> =
            layout.names().enumerate().map(|(slot, name)| (name.into(), (slot, Value::from(())))).collect();
        for (name, value) in object.members() {
            let slot = layout.slot(name);
            let shape = slot.map_or(ShapeId::ANY, |slot| layout.fields[slot].shape);
            values.insert(name.into(), (slot.unwrap_or(usize::MAX), convert(&value, shape, shapes)));
        }
        Self { values, result: None }
    }
}

impl Object for Fields {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        self.get_value_by_str(name.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        self.values.get(name).map(|(_, value)| value.clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let mut present: Vec<_> = self.values.iter().filter(|(_, (_, value))| !value.is_none()).collect();
        present.sort_by_key(|(_, (slot, _))| *slot);
        Enumerator::Values(present.into_iter().map(|(name, _)| text_value(name)).collect())
    }
}

fn convert(value: &facts::Value<'_>, shape: ShapeId, shapes: &Shapes) -> Value {
    match value {
        facts::Value::Null => Value::from(()),
        facts::Value::Bool(flag) => Value::from(*flag),
        facts::Value::Number(number) => number_value(number),
        facts::Value::Date(date) => Value::from(date.to_string()),
        facts::Value::Object(object) => Value::from_object(Fields::new(*object, shape, shapes)),
        other => other.as_text().map_or_else(
            || other.elements().map(|item| convert(&item, shapes[shape].items(), shapes)).collect(),
            text_value,
        ),
    }
}

fn text_value(text: &str) -> Value {
    Value::from(&*literal::admit(text))
}

fn finding_value(finding: &Finding) -> Value {
    context! {
        rule => text_value(&finding.rule),
        layer => Serde(finding.layer),
        severity => finding.severity.as_str(),
        pointer => text_value(&finding.pointer),
        message => text_value(&finding.message),
        hint => finding.hint.as_deref().map(text_value),
        reviewer => finding.reviewer.as_deref().map(text_value),
    }
}
