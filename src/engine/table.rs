//! The records of one collection, and which of them fit their framework.

use std::collections::BTreeMap;
use std::hint::black_box;

use foldhash::HashMap;

use super::GRAIN;
use crate::facts::{Flaw, Key, Record};
use crate::framework::Framework;
use crate::parallel;

/// A record's position in its table.
pub type Row = u32;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    /// The record fits its framework and has a key of its own. No rule sees any other.
    Sound,
    Unsound,
    /// The record was removed. The row waits for its key to come back, so an undone edit keeps the order.
    Vacant,
}

pub struct Table {
    records: Vec<Record>,
    status: Vec<Status>,
    flaws: BTreeMap<Row, Vec<Flaw>>,
    vacated: HashMap<Key, Vec<Row>>,
    present: usize,
}

impl Table {
    pub fn new(records: Vec<Record>, framework: &Framework) -> Self {
        let flawed = |block: usize| {
            let rows = (block * 4 * GRAIN..records.len()).take(4 * GRAIN);
            rows.map(|row| (row as Row, framework.flaws(&records[row])))
                .filter(|(_, flaws)| !flaws.is_empty())
                .collect::<Vec<_>>()
        };
        let flaws: BTreeMap<_, _> =
            parallel::map(records.len().div_ceil(4 * GRAIN), 1, flawed).into_iter().flatten().collect();
        let mut status = vec![Status::Sound; records.len()];
        flaws.keys().for_each(|row| status[*row as usize] = Status::Unsound);
        Self { present: records.len(), records, status, flaws, vacated: HashMap::default() }
    }

    /// Rows, vacant ones included.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn has_records(&self) -> bool {
        self.present > 0
    }

    #[inline]
    pub fn record(&self, row: Row) -> &Record {
        &self.records[row as usize]
    }

    /// Brings records into the cache, with their waits for memory overlapping.
    pub fn fetch(&self, rows: &[Row]) {
        rows.iter().for_each(|row| _ = black_box(self.record(*row).is_condensed()));
        rows.iter().for_each(|row| self.record(*row).fetch());
    }

    #[inline]
    pub fn is_sound(&self, row: Row) -> bool {
        self.status[row as usize] == Status::Sound
    }

    #[inline]
    pub fn is_vacant(&self, row: Row) -> bool {
        self.status[row as usize] == Status::Vacant
    }

    pub(super) fn mark_unsound(&mut self, row: Row) {
        self.status[row as usize] = Status::Unsound;
    }

    /// How a record breaks its framework, leaving its key aside.
    pub(super) fn flaws(&self, row: Row) -> &[Flaw] {
        self.flaws.get(&row).map_or(&[], Vec::as_slice)
    }

    /// Gives a key these records in place of those in `rows`, and returns their rows.
    pub(super) fn replace(
        &mut self,
        key: Key,
        rows: &[Row],
        records: Vec<Record>,
        framework: &Framework,
    ) -> Vec<Row> {
        let mut own = [rows, &self.vacated.remove(&key).unwrap_or_default()].concat();
        for row in rows {
            self.status[*row as usize] = Status::Vacant;
            self.flaws.remove(row);
        }
        let count = records.len();
        for (position, record) in records.into_iter().enumerate() {
            let flaws = framework.flaws(&record);
            if position == own.len() {
                own.push(self.records.len() as Row);
                self.records.push(record);
                self.status.push(Status::Vacant);
            } else {
                self.records[own[position] as usize] = record;
            }
            self.status[own[position] as usize] =
                if flaws.is_empty() && count == 1 { Status::Sound } else { Status::Unsound };
            self.flaws.extend((!flaws.is_empty()).then_some((own[position], flaws)));
        }
        self.present = self.present + count - rows.len();
        self.vacated.extend((own.len() > count).then(|| (key, own.split_off(count))));
        own
    }
}
