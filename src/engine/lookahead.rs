//! Brings into the cache what a block of records is about to read. It changes no result.
//!
//! A probe is a chain of reads that each wait for memory. Taking the whole block along one link at a time
//! lets those waits overlap. The block before shows which probes are worth it.

use std::mem;

use smallvec::SmallVec;

use super::index::{Group, Members};
use super::rules::BLOCK;
use super::{Evaluator, Row};
use crate::policy::{CollectionId, Expr, IndexId, SUBJECT};

/// Up to this many rows stay in the cache anyway.
const CACHED_ROWS: usize = 8192;
/// Members of one group that are fetched ahead.
const FIRST_MEMBERS: usize = 16;

/// What a block did with one index.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage<'a> {
    /// Probes whose row did not follow the one before, and the keys of the last.
    pub jumps: usize,
    pub keys: &'a [Expr],
    /// Groups that had their shared work done.
    pub new_memos: usize,
}

impl Evaluator<'_> {
    /// `rows` are sound.
    pub(super) fn look_ahead(&mut self, collection: CollectionId, rows: &[(usize, Row)]) {
        let (program, data) = (self.program, self.data);
        for (index, plan) in program.indexes.iter().enumerate() {
            let table = &data.tables[plan.collection];
            if table.len() <= CACHED_ROWS {
                continue;
            }
            let Usage { jumps, new_memos, .. } = self.usage[index];
            if jumps >= BLOCK / 2 {
                table.fetch(&self.likely_rows(collection, rows, index));
            }
            if plan.collection == collection && plan.is_read_by_members && new_memos > 1 {
                let own = rows.iter().map(|(_, row)| data.indexes[index].group_of(*row));
                let groups =
                    own.filter_map(|own| if let Members::Many(group) = own { Some(group) } else { None });
                let new: SmallVec<_, BLOCK> =
                    groups.filter(|group| group.is_new()).map(Group::rows).collect();
                let members = new.iter().flat_map(|rows| rows.iter().copied().take(FIRST_MEMBERS));
                table.fetch(&members.collect::<Vec<_>>());
            }
            self.usage[index] = Usage::default();
        }
    }

    fn likely_rows(
        &mut self,
        collection: CollectionId,
        rows: &[(usize, Row)],
        index: IndexId,
    ) -> SmallVec<Row, BLOCK> {
        let parts = mem::take(&mut self.usage[index].keys);
        if !parts.iter().all(|part| matches!(part, Expr::Path(SUBJECT, _))) {
            return SmallVec::new();
        }
        let key = |(_, row): &(usize, Row)| {
            self.set_subject(collection, *row);
            self.key(parts).ok()
        };
        let keys: SmallVec<_, BLOCK> = rows.iter().filter_map(key).collect();
        self.data.indexes[index].fetch(&keys)
    }
}
