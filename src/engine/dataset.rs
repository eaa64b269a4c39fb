//! The records of every collection, checked against their frameworks, and the indexes over them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::GRAIN;
use super::index::{Index, Members};
use crate::diagnostic::clip;
use crate::facts::{Batch, Date, Fault, Flaw, Record, Value, pointer};
use crate::framework::Framework;
use crate::parallel;
use crate::policy::{CollectionId, IndexId, IndexRole, Program};

/// A record's position in its table.
pub type Row = u32;

pub struct Dataset {
    pub tables: Vec<Table>,
    pub(super) indexes: Vec<Index>,
    pub today: Date,
    pub(super) empty: Batch,
}

pub struct Table {
    records: Vec<Record>,
    /// Whether a record fits its framework and has a key of its own. No rule sees any other.
    sound: Vec<bool>,
    flaws: BTreeMap<Row, Vec<Flaw>>,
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
        let mut sound = vec![true; records.len()];
        flaws.keys().for_each(|row| sound[*row as usize] = false);
        Self { records, sound, flaws }
    }

    pub(super) fn mark_unsound(&mut self, row: Row) {
        self.sound[row as usize] = false;
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn record(&self, row: Row) -> &Record {
        &self.records[row as usize]
    }

    #[inline]
    pub fn is_sound(&self, row: Row) -> bool {
        self.sound[row as usize]
    }
}

impl Dataset {
    pub fn new(program: &Program, tables: Vec<Table>, today: Date) -> Self {
        let indexes = program.indexes.iter().map(|plan| Index::new(plan.memos)).collect();
        let mut data = Self { tables, indexes, ..Self::without_records(program, today) };
        data.build_indexes(program);
        data
    }

    pub(super) fn without_records(program: &Program, today: Date) -> Self {
        Self { tables: Vec::new(), indexes: Vec::new(), today, empty: Batch::empty(&program.shapes) }
    }

    /// The grain for a handful of tasks that each run over whole tables.
    pub(super) fn task_grain(&self) -> usize {
        if self.tables.iter().map(Table::len).sum::<usize>() > 8 * GRAIN { 1 } else { usize::MAX }
    }

    /// The sound records with the key of `row`. A record whose own key faulted could be one of them.
    #[inline(always)]
    pub(super) fn members(
        &self,
        program: &Program,
        id: IndexId,
        row: Option<Row>,
    ) -> Result<Members<'_>, Fault> {
        let (plan, index) = (&program.indexes[id], &self.indexes[id]);
        if let Some(fault) = index.any_fault() {
            return Err(fault);
        }
        Ok(match (row, &plan.role) {
            (Some(row), IndexRole::Key) if self.tables[plan.collection].is_sound(row) => Members::One(row),
            (None, _) | (_, IndexRole::Key) => Members::None,
            (Some(row), _) => index.group_of(row),
        })
    }

    pub fn key<'a>(&'a self, program: &Program, collection: CollectionId, row: Row) -> Option<Value<'a>> {
        program.collections[collection].key_of(self.tables[collection].record(row))
    }

    /// Why a record is not sound.
    pub fn flaws(&self, program: &Program, collection: CollectionId, row: Row) -> Cow<'_, [Flaw]> {
        let (table, definition) = (&self.tables[collection], &program.collections[collection]);
        if table.is_sound(row) {
            return Cow::Borrowed(&[]);
        }
        let mut flaws = Cow::Borrowed(table.flaws.get(&row).map_or(&[][..], Vec::as_slice));
        let (Some(field), Some(index)) = (definition.key, definition.key_index) else { return flaws };
        let name = program.field_name(field);
        let at = pointer::join("", name);
        match (self.indexes[index].group_of(row), self.key(program, collection, row)) {
            (Members::Many(group), Some(key)) => flaws.to_mut().push(Flaw {
                rule: Flaw::DUPLICATE_KEY,
                pointer: at,
                message: format!("{} records have the key `{}`", group.rows().len(), clip(&key.to_string())),
                hint: Some(format!("each record needs its own `{name}`; remove the copies")),
            }),
            (Members::None, _) if !flaws.iter().any(|flaw| flaw.pointer.is_empty() || flaw.pointer == at) => {
                flaws.to_mut().push(Flaw::schema(
                    at,
                    format!("this record has no `{name}`, which is its key"),
                    None,
                ));
            }
            _ => {}
        }
        flaws
    }
}
