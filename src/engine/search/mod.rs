//! Indexes that file a record under any number of terms: its elements' values, or texts that need only be alike.

mod lists;
mod merge;
mod seeking;
mod sieve;
mod texts;

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Dataset, Evaluator, GRAIN, Row};
use crate::facts::{Fault, Key};
use crate::parallel;
use crate::policy::{IndexId, IndexRole, Program};
use lists::Lists;
use merge::Merge;
use texts::Texts;

/// In order, and each once.
type Rows = SmallVec<Row, 4>;
pub type Terms = SmallVec<Term, 1>;

/// What a record is filed or sought under.
#[derive(Clone)]
pub struct Term {
    /// Stands for all the rest. Readers are noted under it.
    key: Key,
    /// The values that must be equal.
    group: Key,
    /// The text that must be alike, normalized.
    letters: Box<str>,
    bigrams: usize,
}

pub struct Search {
    filing: Filing,
    /// By row, the keys of its terms. Only edits need them.
    keys: Vec<SmallVec<Key, 1>>,
    /// Rows whose terms could not be evaluated.
    faults: BTreeMap<Row, Fault>,
}

enum Filing {
    Lists(Lists),
    Texts(Box<Texts>),
}

impl Search {
    pub fn build(program: &Program, data: &Dataset, index: IndexId) -> Self {
        let plan = &program.indexes[index];
        let (rows, evaluator) = (data.tables[plan.collection].len(), || Evaluator::new(program, data));
        let by_row = parallel::map_with(rows, 4 * GRAIN, evaluator, |evaluator, row| {
            evaluator.terms_of(index, row as Row)
        });
        let faults =
            (0..).zip(&by_row).filter_map(|(row, terms)| Some((row, *terms.as_ref().err()?))).collect();
        let keys = if data.readers.is_some() { by_row.iter().map(keys_of).collect() } else { Vec::new() };
        let terms = (0..)
            .zip(by_row)
            .flat_map(|(row, terms)| terms.into_iter().flatten().map(move |term| (row, term)));
        let filing = match plan.role {
            IndexRole::Texts(threshold) => {
                let mut texts = Texts::new(threshold, terms);
                if plan.is_sought_by_members {
                    texts.pair_up();
                }
                Filing::Texts(Box::new(texts))
            }
            _ => Filing::Lists(Lists::new(plan.memos, rows, terms.map(|(row, term)| (row, term.key)))),
        };
        Self { filing, keys, faults }
    }

    /// A record whose terms faulted could be one that is sought, so every search faults.
    pub fn any_fault(&self) -> Option<Fault> {
        self.faults.values().next().copied()
    }

    pub fn keys(&self, row: Row) -> &[Key] {
        self.keys.get(row as usize).map_or(&[], |keys| keys)
    }

    /// The rows that a reader of this key was given.
    pub fn rows_read(&self, key: Key) -> Vec<Row> {
        let mut merge = Merge::default();
        match &self.filing {
            Filing::Lists(lists) => merge.add_rows(lists.rows(key)),
            Filing::Texts(texts) => {
                texts.text(key).into_iter().for_each(|text| merge.add_texts(texts.like(text)))
            }
        }
        merge.collect()
    }

    /// Drops what was worked out for the rows of a key.
    pub fn forget(&mut self, key: Key) {
        if let Filing::Lists(lists) = &mut self.filing {
            lists.forget(key);
        }
    }

    /// Files a row anew, and gives the keys whose readers are then out of date. `is_shown` says that
    /// what they read of it has changed, and `is_read` whether a key has readers.
    pub fn refile(
        &mut self,
        row: Row,
        terms: Result<Terms, Fault>,
        is_shown: bool,
        is_read: impl Fn(Key) -> bool,
    ) -> Vec<Key> {
        self.faults.remove(&row);
        self.faults.extend(terms.as_ref().err().map(|fault| (row, *fault)));
        self.keys.resize_with(self.keys.len().max(row as usize + 1), SmallVec::new);
        let old = std::mem::replace(&mut self.keys[row as usize], keys_of(&terms));
        let new = &self.keys[row as usize];
        let has_moved = old != *new;
        if !has_moved && !is_shown {
            return Vec::new();
        }
        let touched = old.iter().chain(new.iter().filter(|_| has_moved)).copied();
        match &mut self.filing {
            Filing::Lists(lists) => {
                if has_moved {
                    old.iter().for_each(|key| lists.remove(row, *key));
                    new.iter().for_each(|key| lists.insert(row, *key));
                }
                touched.collect()
            }
            Filing::Texts(texts) => {
                texts.settle(is_read);
                if has_moved {
                    old.iter().for_each(|key| texts.remove(row, *key));
                    terms.into_iter().flatten().for_each(|text| texts.insert(row, text));
                }
                // Likeness goes both ways, so those who would find a text are those whose own it finds.
                let alike = touched.filter_map(|key| texts.text(key)).flat_map(|text| texts.like(text));
                alike.map(|entry| entry.text.key).collect()
            }
        }
    }
}

fn keys_of(terms: &Result<Terms, Fault>) -> SmallVec<Key, 1> {
    terms.iter().flatten().map(|term| term.key).collect()
}

fn add_row(rows: &mut Rows, row: Row) {
    if rows.last() < Some(&row) {
        rows.push(row);
    } else if let Err(at) = rows.binary_search(&row) {
        rows.insert(at, row);
    }
}

fn remove_row(rows: &mut Rows, row: Row) {
    if let Ok(at) = rows.binary_search(&row) {
        rows.remove(at);
    }
}
