//! A check that stays loaded, and follows edits.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::engine::{Before, Edit, RowState};
use crate::facts::{Key, Record};
use crate::policy::CollectionId;
use crate::report::{Judged, Lead, Narrator};
use crate::{Error, Finding, Number, Report, materials};

/// A workspace's records held in memory, judged again after each edit at a cost in proportion to the
/// records that it affects. It writes nothing.
///
/// ```
/// let workspace = iwe::Workspace::load("workspaces/ict-review")?;
/// let mut live = workspace.checker()?;
/// let change = live.remove("projects", "P-2026-0000001")?;
/// assert_eq!(change.added[0].rule, "every_filing_reviewed");
/// assert!(change.reward < iwe::Number::ZERO);
/// # Ok::<(), iwe::Error>(())
/// ```
#[derive(Debug)]
pub struct Checker {
    report: Report,
}

/// What one edit did. Findings are told apart by rule and record, so one whose message alone changed is in neither list.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Findings that appeared.
    pub added: Vec<Finding>,
    /// Findings that went, as they read before the edit.
    pub removed: Vec<Finding>,
    /// The change in the report's points.
    pub reward: Number,
}

impl Checker {
    pub(crate) fn new(report: Report) -> Self {
        Self { report }
    }

    /// The report on the records as they are now. It equals a fresh check of them.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Adds a record, or replaces those with its key.
    pub fn put(&mut self, collection: &str, record: &impl Serialize) -> Result<Change, Error> {
        let json = serde_json::to_string(record)
            .map_err(|error| usage(format!("this record cannot be written as JSON: {error}")))?;
        self.put_json(collection, json)
    }

    /// Like [`Self::put`], from JSON text. A record that breaks its framework gives findings. Text that
    /// is not one record with a key is refused and changes nothing, as is a broken material.
    pub fn put_json(&mut self, collection: &str, json: impl Into<String>) -> Result<Change, Error> {
        let (id, workspace) = (self.keyed_collection(collection)?, &self.report.workspace().0);
        let reading = materials::read_memory(collection.to_owned(), json.into(), workspace.target(id));
        if let Some(problem) = reading.problems.into_iter().next() {
            return Err(usage(problem.message).with_help(problem.hint).into());
        }
        let [record]: [Record; 1] =
            reading.records.try_into().map_err(|_| usage("give one record".to_owned()))?;
        let definition = &workspace.program.collections[id];
        let key = definition.key_of(&record).map(|key| Key::of(&key)).ok_or_else(|| {
            usage(format!(
                "this record has no `{}`, which is its key",
                definition.key.map_or("key", |key| workspace.program.field_name(key))
            ))
        })?;
        if let Some(flaw) =
            workspace.feeds[id].framework.flaws(&record).into_iter().next().filter(|_| !definition.is_output)
        {
            return Err(usage(format!(
                "this material breaks its framework at `{}`: {}",
                flaw.pointer, flaw.message
            ))
            .into());
        }
        Ok(self.apply(Edit { collection: id, key, records: vec![record] }))
    }

    /// Removes the records with this key. If there are none, nothing changes.
    pub fn remove(&mut self, collection: &str, key: &str) -> Result<Change, Error> {
        let id = self.keyed_collection(collection)?;
        let key = self.report.workspace().0.program.key_from_text(id, key);
        Ok(self.apply(Edit { collection: id, key, records: Vec::new() }))
    }

    fn keyed_collection(&self, name: &str) -> Result<CollectionId, Diagnostic> {
        let program = &self.report.workspace().0.program;
        let id = program.collection_named(name).ok_or_else(|| {
            let names = program.collections.iter().map(|collection| &collection.name);
            usage(format!("there is no collection `{name}`")).with_help(did_you_mean(name, names))
        })?;
        program.collections[id]
            .key
            .map(|_| id)
            .ok_or_else(|| usage(format!("`{name}` has no key to tell its records apart")))
    }

    fn apply(&mut self, edit: Edit) -> Change {
        let points = self.report.points();
        let (added, removed) = self.report.change(|judged| {
            let (collection, problems) = (edit.collection, judged.problems.clone());
            let general = judged.general_leads();
            let before = judged.edit(vec![edit]);
            judged.review_emptiness(collection);
            let (gone, new) = differences(judged, &before, general);
            let added = word(judged, &new);
            if gone.is_empty() {
                return (added, Vec::new());
            }
            // A finding has no words until it is shown, so those that went are read from the old state.
            let (redo, problems) =
                (judged.edit(before.undo).undo, std::mem::replace(&mut judged.problems, problems));
            let removed = word(judged, &gone);
            judged.edit(redo);
            judged.problems = problems;
            (added, removed)
        });
        Change { added, removed, reward: self.report.points().minus(&points) }
    }
}

fn usage(message: String) -> Diagnostic {
    Diagnostic::error("usage", message)
}

fn word(judged: &Judged, leads: &[Lead]) -> Vec<Finding> {
    if leads.is_empty() {
        return Vec::new();
    }
    let mut narrator = Narrator::new(judged);
    leads.iter().map(|lead| narrator.finding(lead)).collect()
}

/// The leads that went, and those that came.
fn differences(judged: &Judged, before: &Before, general: Vec<Lead>) -> (Vec<Lead>, Vec<Lead>) {
    let program = judged.program();
    let (mut gone, mut new) = (Vec::new(), Vec::new());
    let mut compare = |old: Vec<Lead>, now: Vec<Lead>| {
        let name = |lead: &Lead| (lead.heading(program).0, lead.collection());
        let [old_names, names] = [&old, &now].map(|leads| leads.iter().map(name).collect::<BTreeSet<_>>());
        gone.extend(old.into_iter().filter(|lead| !names.contains(&name(lead))));
        new.extend(now.into_iter().filter(|lead| !old_names.contains(&name(lead))));
    };
    compare(general, judged.general_leads());

    // Rows that share a key are compared as one.
    let mut by_key: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
    let mut first_rows = foldhash::HashMap::default();
    for (&(collection, row), old) in &before.rows {
        let key = judged.judgement.data.key(program, collection, row).map(|key| Key::of(&key));
        let first = key.map_or(row, |key| *first_rows.entry((collection, key)).or_insert(row));
        let (old_leads, leads) = by_key.entry((collection, first)).or_default();
        let of = |state: RowState| Lead::of_state(collection, row, state);
        old_leads.extend(of(old.clone()));
        leads.extend(of(judged.judgement.state(program, collection, row)));
    }
    by_key.into_values().for_each(|(old, now)| compare(old, now));
    (gone, new)
}
