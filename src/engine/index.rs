//! A hash index: the rows of a table, grouped by key.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::hint::black_box;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use smallvec::SmallVec;

use super::Row;
use super::ranges::Arranged;
use super::rules::BLOCK;
use crate::facts::{Fault, Key, Value};
use crate::policy::MemoId;

/// In `Index::membership`, a row that is not indexed, and one that shares its key with no other.
const OUTSIDE: u32 = u32::MAX;
const ALONE: u32 = u32::MAX - 1;

pub struct Index {
    /// By row.
    keys: Vec<Key>,
    /// By row: a position in `groups`, `ALONE` or `OUTSIDE`.
    membership: Vec<u32>,
    /// One row for each key.
    table: HashTable<Row>,
    hasher: RandomState,
    groups: Vec<SmallVec<Row, 6>>,
    /// Positions in `groups` that are not in use.
    spare_groups: Vec<u32>,
    /// By group, and then by scan.
    memos: Vec<OnceLock<Memo>>,
    /// Rows whose keys could not be evaluated.
    faults: BTreeMap<Row, Fault>,
    memos_per_group: usize,
}

/// Two or more rows with one key.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    index: &'a Index,
    id: usize,
}

impl<'a> Group<'a> {
    /// In order.
    #[inline]
    pub fn rows(self) -> &'a [Row] {
        &self.index.groups[self.id]
    }

    /// Whether nothing has been worked out for it yet.
    #[inline]
    pub fn is_new(self) -> bool {
        (0..self.index.memos_per_group).all(|memo| self.memo(memo).get().is_none())
    }

    #[inline]
    pub fn memo(self, memo: MemoId) -> &'a OnceLock<Memo> {
        &self.index.memos[self.id * self.index.memos_per_group + memo]
    }
}

/// What a scan worked out for a whole group.
pub enum Memo {
    Result(Value<'static>),
    /// The only rows that a scan needs to try.
    Rows(Vec<Row>),
    Arranged(Box<Arranged>),
    /// The result holds records, which cannot be kept.
    Unshared,
    Fault(Fault),
}

#[derive(Clone, Copy)]
pub enum Members<'a> {
    None,
    One(Row),
    Many(Group<'a>),
}

impl Members<'_> {
    #[inline]
    pub fn rows(&self) -> &[Row] {
        match self {
            Self::None => &[],
            Self::One(row) => std::slice::from_ref(row),
            Self::Many(group) => group.rows(),
        }
    }
}

impl Index {
    pub fn new(memos: usize) -> Self {
        Self::build(Vec::new(), BTreeMap::new(), memos)
    }

    pub fn build(keys: Vec<Key>, faults: BTreeMap<Row, Fault>, memos: usize) -> Self {
        let (membership, table) = (vec![OUTSIDE; keys.len()], HashTable::with_capacity(keys.len()));
        let mut index = Self {
            keys,
            membership,
            table,
            hasher: RandomState::default(),
            groups: Vec::new(),
            spare_groups: Vec::new(),
            memos: Vec::new(),
            faults,
            memos_per_group: memos,
        };
        for first in (0..index.keys.len()).step_by(BLOCK) {
            let rows = first..index.keys.len().min(first + BLOCK);
            index.fetch(&index.keys[rows.clone()]);
            rows.for_each(|row| index.enter(row as Row));
        }
        index
    }

    /// Brings what is filed under these keys into the cache, and gives the rows that probably have them.
    pub fn fetch(&self, keys: &[Key]) -> SmallVec<Row, BLOCK> {
        let likely = |key: &Key| self.table.find(self.hasher.hash_one(key), |_| true).copied();
        let rows: SmallVec<_, BLOCK> = keys.iter().filter_map(likely).collect();
        rows.iter().for_each(|row| _ = black_box((self.keys[*row as usize], self.membership[*row as usize])));
        let groups =
            || rows.iter().filter_map(|row| self.groups.get(self.membership[*row as usize] as usize));
        groups().for_each(|group| _ = black_box(group.len()));
        groups().for_each(|group| _ = black_box(group.last().copied()));
        rows
    }

    /// Files a row under its key.
    #[inline]
    fn enter(&mut self, row: Row) {
        let (keys, hasher) = (&self.keys, &self.hasher);
        let key = keys[row as usize];
        if key == Key::NONE {
            return;
        }
        let rehash = |other: &Row| hasher.hash_one(keys[*other as usize]);
        self.membership[row as usize] =
            match self.table.entry(hasher.hash_one(key), |other| keys[*other as usize] == key, rehash) {
                Entry::Vacant(entry) => {
                    entry.insert(row);
                    ALONE
                }
                Entry::Occupied(entry) => {
                    let first = *entry.get();
                    let group = &mut self.membership[first as usize];
                    if *group == ALONE {
                        *group = self.spare_groups.pop().unwrap_or_else(|| {
                            self.groups.push(SmallVec::new());
                            self.memos.resize_with(self.groups.len() * self.memos_per_group, OnceLock::new);
                            self.groups.len() as u32 - 1
                        });
                        self.groups[*group as usize].push(first);
                    }
                    let rows = &mut self.groups[*group as usize];
                    if rows.last() < Some(&row) {
                        rows.push(row)
                    } else {
                        rows.insert(rows.partition_point(|other| *other < row), row)
                    }
                    *group
                }
            };
    }

    /// Takes rows out, which must be in order. Each group is gone through once, however many leave it.
    pub fn remove(&mut self, rows: &[Row]) {
        let mut shrunk = BTreeMap::new();
        for &row in rows {
            self.faults.remove(&row);
            let (key, group) =
                (self.keys[row as usize], std::mem::replace(&mut self.membership[row as usize], OUTSIDE));
            if let Ok(entry) =
                self.table.find_entry(self.hasher.hash_one(key), |other| self.keys[*other as usize] == key)
            {
                entry.remove();
            }
            self.keys[row as usize] = Key::NONE;
            shrunk.extend((group < ALONE).then_some((group, key)));
        }
        for (group, key) in shrunk {
            self.forget(group as usize);
            let members = &mut self.groups[group as usize];
            members.retain(|member| rows.binary_search(member).is_err());
            if let Some(&first) = members.first() {
                self.table.insert_unique(self.hasher.hash_one(key), first, |other| {
                    self.hasher.hash_one(self.keys[*other as usize])
                });
            }
            if members.len() < 2 {
                members.drain(..).for_each(|last| self.membership[last as usize] = ALONE);
                self.spare_groups.push(group);
            }
        }
    }

    pub fn grow_to(&mut self, rows: usize) {
        self.keys.resize(rows, Key::NONE);
        self.membership.resize(rows, OUTSIDE);
    }

    /// A row's key, or why it has none.
    pub fn entry(&self, row: Row) -> Result<Key, Fault> {
        self.fault_of(row).map_or(Ok(self.keys[row as usize]), Err)
    }

    /// Files a row that is not in the index.
    pub fn insert(&mut self, row: Row, entry: Result<Key, Fault>) {
        self.faults.extend(entry.err().map(|fault| (row, fault)));
        self.keys[row as usize] = entry.unwrap_or(Key::NONE);
        self.enter(row);
        self.forget_group_of(row);
    }

    pub fn forget_group_of(&mut self, row: Row) {
        if self.membership[row as usize] < ALONE {
            self.forget(self.membership[row as usize] as usize);
        }
    }

    /// Drops what was worked out for a group.
    fn forget(&mut self, group: usize) {
        self.memos[group * self.memos_per_group..][..self.memos_per_group].fill_with(OnceLock::new);
    }

    /// A row with this key. `likely` is tried first: materials are often in the order of the outputs.
    #[inline(always)]
    pub fn row_with(&self, key: Key, likely: Row) -> Option<Row> {
        if self.keys.get(likely as usize) == Some(&key) {
            return Some(likely);
        }
        self.table.find(self.hasher.hash_one(key), |row| self.keys[*row as usize] == key).copied()
    }

    #[inline]
    pub fn group_of(&self, row: Row) -> Members<'_> {
        match self.membership[row as usize] {
            OUTSIDE => Members::None,
            ALONE => Members::One(row),
            group => Members::Many(Group { index: self, id: group as usize }),
        }
    }

    #[inline]
    pub fn any_fault(&self) -> Option<Fault> {
        if self.faults.is_empty() { None } else { self.faults.values().next().copied() }
    }

    pub fn fault_of(&self, row: Row) -> Option<Fault> {
        self.faults.get(&row).copied()
    }
}
