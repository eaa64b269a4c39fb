//! Builds every index of a dataset.

use std::collections::BTreeMap;

use super::index::{Index, Members};
use super::search::Search;
use super::{Dataset, Evaluator, GRAIN, Row};
use crate::facts::{Fault, Key};
use crate::parallel;
use crate::policy::{CollectionId, IndexId, Program};

/// Each row's key in one index.
struct Column {
    index: IndexId,
    keys: Vec<Key>,
    faults: BTreeMap<Row, Fault>,
}

impl Dataset {
    pub(super) fn build_indexes(&mut self, program: &Program) {
        let plans = &program.indexes;
        let (dependent, local): (Vec<_>, Vec<_>) =
            (0..plans.len()).partition(|index| plans[*index].reads_others() || plans[*index].is_search());
        let of_collection = |collection| {
            let indexes: Vec<_> =
                local.iter().copied().filter(|index| plans[*index].collection == collection).collect();
            self.columns(program, collection, &indexes)
        };
        self.install(program, (0..self.tables.len()).flat_map(of_collection).collect());

        // A record that shares its key, or has none, is not sound, so it leaves the other indexes.
        for (collection, keys) in
            program.collections.iter().enumerate().filter_map(|(id, each)| Some((id, each.key_index?)))
        {
            let rows = 0..self.tables[collection].len() as Row;
            let unsound: Vec<_> =
                rows.filter(|row| !matches!(self.indexes[keys].group_of(*row), Members::One(_))).collect();
            unsound.iter().for_each(|row| self.tables[collection].mark_unsound(*row));
            for &index in
                local.iter().filter(|index| **index != keys && plans[**index].collection == collection)
            {
                self.indexes[index].remove(&unsound);
            }
        }
        for index in dependent {
            if plans[index].is_search() {
                self.searches[index] = Some(Search::build(program, self, index));
            } else {
                self.install(program, self.columns(program, plans[index].collection, &[index]));
            }
        }
    }

    /// Visits each record once for all the indexes, while it is in the cache.
    fn columns(&self, program: &Program, collection: CollectionId, indexes: &[IndexId]) -> Vec<Column> {
        let rows = self.tables[collection].len();
        let column = |index: &IndexId| Column {
            index: *index,
            keys: parallel::map(rows, 64 * GRAIN, |_| Key::NONE),
            faults: BTreeMap::new(),
        };
        let mut columns: Vec<_> = indexes.iter().map(column).collect();
        let mut blocks: Vec<_> = (0..rows).step_by(4 * GRAIN).map(|first| (first, Vec::new())).collect();
        for column in &mut columns {
            blocks
                .iter_mut()
                .zip(column.keys.chunks_mut(4 * GRAIN))
                .for_each(|((_, slices), slice)| slices.push(slice));
        }
        let faults = parallel::consume(blocks, 1, |(first, slices)| {
            let (mut evaluator, mut faults) = (Evaluator::new(program, self), Vec::new());
            for (column, slice) in slices.into_iter().enumerate() {
                for (row, key) in (first as Row..).zip(slice) {
                    match evaluator.key_of(indexes[column], row) {
                        Ok(found) => *key = found,
                        Err(fault) => faults.push((column, row, fault)),
                    }
                }
            }
            faults
        });
        for (column, row, fault) in faults.into_iter().flatten() {
            columns[column].faults.insert(row, fault);
        }
        columns
    }

    fn install(&mut self, program: &Program, columns: Vec<Column>) {
        let build = |Column { index, keys, faults }| {
            (index, Index::build(keys, faults, program.indexes[index].memos))
        };
        for (id, index) in parallel::consume(columns, self.task_grain(), build) {
            self.indexes[id] = index;
        }
    }
}
