//! Changes records, and works out again only what depended on them.
//!
//! INVARIANT: afterwards, the judgement equals a fresh one of the same records.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::index::Members;
use super::readers::Reader;
use super::{Evaluator, Failure, GRAIN, Judgement, Outcome, Row, judge_rows};
use crate::facts::{Flaw, Key, Record};
use crate::framework::Framework;
use crate::policy::{CollectionId, IndexId, IndexSet, Layer, Program, RuleId};

/// The records that a key is to have: none, one, or several that then break the rule of one.
#[derive(Clone)]
pub struct Edit {
    pub collection: CollectionId,
    pub key: Key,
    pub records: Vec<Record>,
}

/// All that a row's findings and points come from.
#[derive(Clone, Default, PartialEq)]
pub struct RowState {
    /// `None` for a vacant row, and for a material without rules.
    pub outcome: Option<Outcome>,
    pub flaws: Vec<Flaw>,
}

/// How things stood before some edits.
pub struct Before {
    /// The rows that were edited, and the others whose state changed.
    pub rows: BTreeMap<(CollectionId, Row), RowState>,
    pub failures: Vec<Failure>,
    /// The edits that bring it back, row for row.
    pub undo: Vec<Edit>,
}

/// What is out of date.
#[derive(Default)]
struct Stale {
    /// In the order of the indexes, as each reads only earlier ones. The flag says that what other
    /// records read of this one has changed.
    entries: BTreeMap<(IndexId, Row), bool>,
    /// Each with the indexes that have changed under it.
    records: BTreeMap<(CollectionId, Row), IndexSet>,
    rules: BTreeSet<RuleId>,
}

impl Stale {
    fn mark(&mut self, collection: CollectionId, rows: impl IntoIterator<Item = Row>, index: IndexId) {
        rows.into_iter().for_each(|row| self.records.entry((collection, row)).or_default().insert(index));
    }
}

impl Judgement {
    pub fn state(&self, program: &Program, collection: CollectionId, row: Row) -> RowState {
        RowState {
            outcome: self.outcome(collection, row).cloned(),
            flaws: self.data.flaws(program, collection, row).into_owned(),
        }
    }

    /// The dataset must be tracked, each edit's collection must have a key, and no key may come twice.
    pub fn edit<'f>(
        &mut self,
        program: &Program,
        framework: impl Fn(CollectionId) -> &'f Framework,
        edits: Vec<Edit>,
    ) -> Before {
        let mut before = Before { rows: BTreeMap::new(), failures: self.failures.clone(), undo: Vec::new() };
        let mut stale = Stale::default();
        for edit in edits {
            let framework = framework(edit.collection);
            self.replace(program, framework, edit, &mut before, &mut stale);
        }
        while let Some(((index, row), shown)) = stale.entries.pop_first() {
            if program.indexes[index].is_search() {
                self.refile(program, index, row, shown, &mut stale);
            } else {
                self.rekey(program, index, row, shown, &mut stale);
            }
        }
        self.judge_again(program, stale, &mut before);
        before
    }

    fn replace(
        &mut self,
        program: &Program,
        framework: &Framework,
        edit: Edit,
        before: &mut Before,
        stale: &mut Stale,
    ) {
        let Edit { collection, key, records } = edit;
        let definition = &program.collections[collection];
        let Some(keys) = definition.key_index else { return };
        let old_rows = self.data.rows_with(program, collection, key);
        before
            .rows
            .extend(old_rows.iter().map(|row| ((collection, *row), self.state(program, collection, *row))));

        let table = &mut self.data.tables[collection];
        let old_records: Vec<_> = old_rows.iter().map(|row| table.record(*row).clone()).collect();
        let was_sound = old_rows.iter().any(|row| table.is_sound(*row));
        let new_rows = table.replace(key, &old_rows, records, framework);
        let shown = match (was_sound, new_rows.iter().find(|row| table.is_sound(**row))) {
            (true, Some(row)) => definition.differs_for_others(&old_records[0], table.record(*row)),
            (was_sound, sound) => was_sound || sound.is_some(),
        };
        before.undo.push(Edit { collection, key, records: old_records });

        let len = table.len();
        if definition.is_judged() {
            self.outcomes[collection].resize_with(len, Outcome::default);
        }
        let indexes =
            || (0..program.indexes.len()).filter(|index| program.indexes[*index].collection == collection);
        indexes()
            .filter(|index| !program.indexes[*index].is_search())
            .for_each(|index| self.data.indexes[index].grow_to(len));
        if old_rows != new_rows {
            self.data.indexes[keys].remove(&old_rows);
            new_rows.iter().for_each(|row| self.data.indexes[keys].insert(*row, Ok(key)));
        }
        if shown {
            self.outdate(program, keys, key, stale);
        }
        for row in old_rows.into_iter().chain(new_rows) {
            before.rows.entry((collection, row)).or_default();
            stale.mark(collection, [row], keys);
            stale.entries.extend(indexes().filter(|index| *index != keys).map(|index| ((index, row), shown)));
        }
    }

    fn rekey(&mut self, program: &Program, id: IndexId, row: Row, shown: bool, stale: &mut Stale) {
        let collection = program.indexes[id].collection;
        let new = Evaluator::new(program, &self.data).key_of(id, row);
        let index = &mut self.data.indexes[id];
        let (old, fault) = (index.entry(row), index.any_fault());
        if old != new {
            index.remove(&[row]);
            index.insert(row, new);
            stale.mark(collection, [row], id);
        }
        // One faulty key makes every probe of the index fault.
        if index.any_fault() != fault {
            stale.mark(collection, 0..self.data.tables[collection].len() as Row, id);
            for key in self.data.readers.as_mut().map(|readers| readers.keys_read(id)).unwrap_or_default() {
                self.outdate(program, id, key, stale);
            }
        }
        let keys = [old.ok().filter(|_| old != new), new.ok().filter(|_| old != new || shown)];
        keys.into_iter()
            .flatten()
            .filter(|key| *key != Key::NONE)
            .for_each(|key| self.outdate(program, id, key, stale));
    }

    fn refile(&mut self, program: &Program, id: IndexId, row: Row, shown: bool, stale: &mut Stale) {
        let terms = Evaluator::new(program, &self.data).terms_of(id, row);
        let (Some(search), Some(readers)) = (&mut self.data.searches[id], &mut self.data.readers) else {
            return;
        };
        readers.file_inbox();
        let fault = search.any_fault();
        let mut keys = search.refile(row, terms, shown, |key| readers.is_read(id, key));
        if search.any_fault() != fault {
            keys.extend(readers.keys_read(id));
        }
        keys.into_iter().for_each(|key| self.outdate(program, id, key, stale));
    }

    /// Marks all that was worked out from a group, and from that in turn.
    fn outdate(&mut self, program: &Program, index: IndexId, key: Key, stale: &mut Stale) {
        let mut pending = vec![(index, key)];
        while let Some((id, key)) = pending.pop() {
            let (plan, index) = (&program.indexes[id], &mut self.data.indexes[id]);
            let member = index.row_with(key, 0).filter(|_| key != Key::NONE);
            member.inspect(|row| index.forget_group_of(*row));
            self.data.searches[id].iter_mut().for_each(|search| search.forget(key));
            if plan.is_read_by_members {
                let members = member.map_or(Members::None, |row| index.group_of(row));
                stale.mark(plan.collection, members.rows().iter().copied(), id);
            }
            for reader in self.data.readers.as_mut().map(|readers| readers.take(id, key)).unwrap_or_default()
            {
                match reader {
                    Reader::Record(collection, row) => stale.mark(collection as usize, [row], id),
                    Reader::Workspace(rule) => _ = stale.rules.insert(rule as usize),
                    Reader::Entry(index, row) => _ = stale.entries.entry((index as usize, row)).or_default(),
                    Reader::Group(index, row) => {
                        let index = index as usize;
                        match &self.data.searches[index] {
                            Some(search) => pending.extend(search.keys(row).iter().map(|key| (index, *key))),
                            None => {
                                pending.extend(self.data.indexes[index].entry(row).map(|key| (index, key)))
                            }
                        }
                    }
                }
            }
        }
    }

    fn judge_again(&mut self, program: &Program, stale: Stale, before: &mut Before) {
        for collection in
            (0..program.collections.len()).filter(|collection| program.collections[*collection].is_judged())
        {
            let marked = stale.records.range((collection, 0)..(collection + 1, 0));
            // Most neighbours of an edit stay as they were, which a rule or two can show. Many are better judged in parallel.
            let mut evaluator =
                (1..=GRAIN).contains(&marked.clone().count()).then(|| Evaluator::new(program, &self.data));
            let stands = |&(&(_, row), &changed): &(&(CollectionId, Row), &IndexSet),
                          evaluator: &mut Evaluator<'_>| {
                let outcome = &self.outcomes[collection][row as usize];
                outcome.judged
                    && !before.rows.contains_key(&(collection, row))
                    && evaluator.outcome_stands(collection, row, outcome, changed)
            };
            let rows: Vec<_> = marked
                .filter(|each| !evaluator.as_mut().is_some_and(|evaluator| stands(each, evaluator)))
                .map(|((_, row), _)| *row)
                .collect();
            drop(evaluator);
            // A validator reads only its own record, so it still holds of one that was not edited.
            let is_valid = |row: Row| {
                let Outcome { failures, judged, .. } = &self.outcomes[collection][row as usize];
                *judged
                    && failures.iter().all(|failure| program.rules[failure.rule()].layer != Layer::Validator)
                    && !before.rows.contains_key(&(collection, row))
            };
            let outcomes = judge_rows(program, &self.data, collection, &rows, &is_valid);
            for (row, outcome) in rows.iter().zip(outcomes) {
                let slot = &mut self.outcomes[collection][*row as usize];
                if *slot != outcome {
                    let outcome = Some(mem::replace(slot, outcome));
                    before.rows.entry((collection, *row)).or_insert(RowState { outcome, flaws: Vec::new() });
                }
            }
        }
        for rule in stale.rules {
            self.failures.retain(|failure| failure.rule() != rule);
            self.failures.extend(Evaluator::new(program, &self.data).judge_workspace(rule).failure());
        }
        self.failures.sort_by_key(|failure| failure.rule());
        self.data.readers.iter_mut().for_each(|readers| readers.file_inbox());
    }
}
