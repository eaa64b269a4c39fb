//! The records of every collection, checked against their frameworks, and the indexes over them.

use std::borrow::Cow;
use std::sync::Arc;

use super::index::{Index, Members};
use super::readers::Readers;
use super::search::Search;
use super::{GRAIN, Opinions, Row, Table};
use crate::diagnostic::clip;
use crate::facts::{Batch, Date, Fault, Flaw, Key, Value, pointer};
use crate::policy::{CollectionId, IndexId, IndexRole, Program};

pub struct Dataset {
    pub tables: Vec<Table>,
    pub(super) indexes: Vec<Index>,
    /// By index. Where there is one, its place in `indexes` stays empty.
    pub(super) searches: Vec<Option<Search>>,
    pub today: Date,
    pub opinions: Arc<Opinions>,
    pub(super) empty: Batch,
    pub(super) readers: Option<Readers>,
}

/// What a verdict depends on besides the workspace.
#[derive(Clone)]
pub struct Circumstances {
    pub today: Date,
    pub opinions: Arc<Opinions>,
}

impl From<Date> for Circumstances {
    fn from(today: Date) -> Self {
        Self { today, opinions: Arc::default() }
    }
}

/// Whether a dataset notes who reads what, as edits need.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracking {
    Off,
    On,
}

impl Dataset {
    pub fn new(
        program: &Program,
        tables: Vec<Table>,
        Circumstances { today, opinions }: Circumstances,
        tracking: Tracking,
    ) -> Self {
        let indexes = program.indexes.iter().map(|plan| Index::new(plan.memos)).collect();
        let mut data = Self {
            tables,
            indexes,
            searches: program.indexes.iter().map(|_| None).collect(),
            opinions,
            readers: (tracking == Tracking::On).then(Readers::default),
            ..Self::without_records(program, today)
        };
        data.build_indexes(program);
        data
    }

    pub(super) fn without_records(program: &Program, today: Date) -> Self {
        Self {
            tables: Vec::new(),
            indexes: Vec::new(),
            searches: Vec::new(),
            today,
            opinions: Arc::default(),
            empty: Batch::empty(&program.shapes),
            readers: None,
        }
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

    /// The rows whose records have this key, sound or not.
    pub fn rows_with(&self, program: &Program, collection: CollectionId, key: Key) -> Vec<Row> {
        let Some(index) = program.collections[collection].key_index.map(|index| &self.indexes[index]) else {
            return Vec::new();
        };
        index
            .row_with(key, 0)
            .filter(|_| key != Key::NONE)
            .map_or(Members::None, |row| index.group_of(row))
            .rows()
            .to_vec()
    }

    /// Why a record is not sound.
    pub fn flaws(&self, program: &Program, collection: CollectionId, row: Row) -> Cow<'_, [Flaw]> {
        let (table, definition) = (&self.tables[collection], &program.collections[collection]);
        if table.is_sound(row) || table.is_vacant(row) {
            return Cow::Borrowed(&[]);
        }
        let mut flaws = Cow::Borrowed(table.flaws(row));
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
                flaws.to_mut().push(Flaw::missing_key(name));
            }
            _ => {}
        }
        flaws
    }
}
