//! Reads a file of cases, and builds the records that each one gives.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::given;
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Position, SourceFile, did_you_mean};
use crate::engine::Dataset;
use crate::facts::{Builder, Content, Date, Flaw, Number, Record, Tree};
use crate::materials;
use crate::policy::{CollectionId, Program};
use crate::workspace::{Definitions, Feed};
use crate::{Verdict, workspace};

pub struct Case {
    pub name: String,
    pub at: Location,
    pub today: Option<Date>,
    /// Whether the workspace's other outputs are left out.
    pub alone: bool,
    pub given: Vec<(CollectionId, Record)>,
    pub without: Vec<(CollectionId, String)>,
    pub expect: Expectation,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    pub verdict: Option<Verdict>,
    /// Exactly the rules that give a finding.
    pub findings: Option<BTreeSet<String>>,
    pub score: Option<Number>,
    pub points: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCase {
    name: String,
    today: Option<Date>,
    #[serde(default)]
    alone: bool,
    #[serde(default)]
    given: BTreeMap<String, Vec<WrittenRecord>>,
    #[serde(default)]
    without: BTreeMap<String, Vec<String>>,
    expect: Expectation,
}

/// Values are taken from the tree instead, where they keep their text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRecord {
    record: Option<IgnoredAny>,
    from: Option<String>,
    #[serde(default, rename = "set")]
    _set: BTreeMap<String, IgnoredAny>,
    #[serde(default)]
    remove: Vec<String>,
}

pub fn parse(
    file: &SourceFile,
    tree: &Tree<'_>,
    workspace: &Definitions,
    data: &Dataset,
    diagnostics: &mut Diagnostics,
) -> Vec<Case> {
    if report_bare_records(file, tree, workspace, diagnostics) {
        return Vec::new();
    }
    let written: Option<Vec<WrittenCase>> = workspace::deserialize(file, tree, "test", diagnostics);
    let reader = Reader { file, program: &workspace.program, feeds: &workspace.feeds, data };
    written
        .into_iter()
        .flatten()
        .zip(tree.elements())
        .map(|(case, tree)| reader.case(case, tree, diagnostics))
        .collect()
}

/// A record that stands without `record:` would otherwise get an error for each of its fields.
fn report_bare_records(
    file: &SourceFile,
    cases: &Tree<'_>,
    workspace: &Definitions,
    diagnostics: &mut Diagnostics,
) -> bool {
    let (program, errors) = (&workspace.program, diagnostics.errors());
    for given in cases.elements().iter().filter_map(|case| case.get("given")).flat_map(Tree::members) {
        let Some(collection) = program.collection_named(&given.name) else { continue };
        let layout = &program.shapes[program.collections[collection].shape].layout;
        let is_bare = |record: &&Tree<'_>| {
            let mut names = record.members().iter().map(|member| &*member.name);
            record.get("record").is_none()
                && names.any(|name| !["from", "set", "remove"].contains(&name) && layout.slot(name).is_some())
        };
        for record in given.value.elements().iter().filter(is_bare) {
            let help = "write `record: { … }` for a whole one, or `from: KEY` with `set: { … }`".to_owned();
            let error = Diagnostic::error("test", "a record's own fields cannot stand here");
            diagnostics.push(error.within(file, record.span).with_help(help));
        }
    }
    diagnostics.errors() > errors
}

struct Reader<'a> {
    file: &'a SourceFile,
    program: &'a Program,
    feeds: &'a [Feed],
    data: &'a Dataset,
}

impl Reader<'_> {
    fn case(&self, written: WrittenCase, tree: &Tree<'_>, diagnostics: &mut Diagnostics) -> Case {
        let (mut given, mut without) = (Vec::new(), Vec::new());
        for (name, records) in &written.given {
            let place = tree.nearest(&format!("/given/{name}"));
            let Some(collection) = diagnostics.keep(self.collection(name, place)) else { continue };
            let built = records
                .iter()
                .zip(place.elements())
                .map(|(record, tree)| self.record(collection, record, tree));
            given.extend(
                built.filter_map(|record| diagnostics.keep(record)).map(|record| (collection, record)),
            );
        }
        for (name, keys) in written.without {
            let place = tree.nearest(&format!("/without/{name}"));
            let Some(collection) = diagnostics.keep(self.collection(&name, place)) else { continue };
            for (key, place) in keys.into_iter().zip(place.elements()) {
                without.extend(
                    diagnostics.keep(self.existing(collection, &key, place)).map(|_| (collection, key)),
                );
            }
        }
        self.check_expectation(&written.expect, tree.nearest("/expect"), diagnostics);
        let WrittenCase { name, today, alone, expect, .. } = written;
        Case { name, at: self.file.locate(tree.span), today, alone, given, without, expect }
    }

    fn check_expectation(&self, expect: &Expectation, tree: &Tree<'_>, diagnostics: &mut Diagnostics) {
        if let Expectation { verdict: None, findings: None, score: None, points: None } = expect {
            let help = "give a `verdict`, `findings`, a `score` or `points`".to_owned();
            diagnostics
                .push(self.error(tree, "this case expects nothing, so it could never fail").with_help(help));
        }
        let rules = || self.program.rules.iter().map(|rule| rule.name.as_str()).chain(Flaw::RULES);
        for place in tree.nearest("/findings").elements() {
            if let Some(name) = place.as_text().filter(|name| !rules().any(|rule| rule == *name)) {
                diagnostics.push(
                    self.error(place, format!("there is no rule `{name}`"))
                        .with_help(did_you_mean(name, rules())),
                );
            }
        }
    }

    fn collection(&self, name: &str, place: &Tree<'_>) -> Result<CollectionId, Diagnostic> {
        self.program.collection_named(name).ok_or_else(|| {
            let names = self.program.collections.iter().map(|collection| &collection.name);
            self.error(place, format!("there is no collection `{name}`")).with_help(did_you_mean(name, names))
        })
    }

    fn existing(&self, collection: CollectionId, key: &str, place: &Tree<'_>) -> Result<&Record, Diagnostic> {
        let (table, definition) = (&self.data.tables[collection], &self.program.collections[collection]);
        let mut records = (0..table.len()).map(|row| table.record(row as u32));
        let found = records.find(|record| given::key_text(definition, record).is_some_and(|own| own == key));
        found.ok_or_else(|| self.error(place, format!("`{}` has no record `{key}`", definition.name)))
    }

    fn record(
        &self,
        collection: CollectionId,
        written: &WrittenRecord,
        tree: &Tree<'_>,
    ) -> Result<Record, Diagnostic> {
        let shape = self.program.collections[collection].shape;
        let mut record = match (&written.record, &written.from) {
            (Some(_), None) => tree.nearest("/record").clone(),
            (None, Some(key)) => {
                Tree::from_value(&self.existing(collection, key, tree.nearest("/from"))?.value(), tree.span)
            }
            _ => return Err(self.error(tree, "give either a whole `record`, or the key to start `from`")),
        };
        for member in tree.get("set").map_or(&[][..], Tree::members) {
            let changed = given::change(
                &mut record,
                &member.name,
                Some(member.value.clone()),
                &self.program.shapes,
                shape,
            );
            changed.map_err(|(message, help)| {
                Diagnostic::error("test", message).within(self.file, member.name_span).with_help(help)
            })?;
        }
        for (path, place) in written.remove.iter().zip(tree.nearest("/remove").elements()) {
            let changed = given::change(&mut record, path, None, &self.program.shapes, shape);
            changed.map_err(|(message, help)| self.error(place, message).with_help(help))?;
        }
        if !matches!(record.content, Content::Map(_)) {
            return Err(self.error(tree, "a record is a map of fields"));
        }
        if self.feeds[collection].mapping.is_document && record.get("text").is_none() {
            record = materials::document::from_markdown(&record)
                .map_err(|problem| self.error(tree, problem.message))?;
        }
        let mut builder = Builder::new(&self.program.shapes);
        builder.add_tree(&record, shape, Position::default());
        Record::all_of([builder.take()]).pop().ok_or_else(|| self.error(tree, "this is no record"))
    }

    fn error(&self, place: &Tree<'_>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("test", message).within(self.file, place.span)
    }
}
