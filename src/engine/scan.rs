//! Sequences and their aggregates, with the work for a group done once.

use std::cmp::Ordering;
use std::{iter, mem};

use foldhash::HashSet;
use smallvec::SmallVec;

use super::evaluate::{Evaluated, Evaluator, RAN_OUT};
use super::index::{Members, Memo};
use super::ranges::FEW_RECORDS;
use super::readers::Reader;
use super::{Row, Table};
use crate::facts::{Fault, Key, Stored, Sum, Value};
use crate::limits;
use crate::policy::{Aggregate, Expr, IndexId, Loop, MemoId, Pick, Probe, Reuse, Scan, Source};

/// Steps charged for each element that is kept in memory.
pub(super) const KEPT_ELEMENT: usize = 4;
/// Up to this many, distinct values are told apart by comparing them.
const FEW: usize = 8;

/// What the first loop runs over.
pub(super) enum Start<'r> {
    Source,
    Rows(&'r [Row]),
    Drawn(&'r mut dyn Iterator<Item = Row>),
    /// Its variable is set, and has passed its filters.
    Bound,
    Nothing,
}

impl<'r> Start<'r> {
    /// For a scan whose anchor has given these rows.
    #[inline(always)]
    fn with(scan: &Scan, rows: &'r [Row]) -> Self {
        if matches!(scan.loops[0].source, Source::Group(_)) { Self::Rows(rows) } else { Self::Source }
    }
}

impl<'a> Evaluator<'a> {
    #[inline(never)]
    pub(super) fn scan(&mut self, scan: &'a Scan) -> Evaluated<Stored<'a>> {
        if !self.all_hold(&scan.guards)? {
            return self.aggregate(scan, Start::Nothing);
        }
        match scan.reuse.as_ref().and_then(|reuse| Some((reuse, scan.anchor()?))) {
            None => self.aggregate(scan, Start::Source),
            Some(((memo, reuse), anchor)) => self.scan_group(scan, *memo, reuse, anchor),
        }
    }

    #[inline(never)]
    fn scan_group(
        &mut self,
        scan: &'a Scan,
        memo: MemoId,
        reuse: &'a Reuse,
        anchor: &'a Probe,
    ) -> Evaluated<Stored<'a>> {
        let (members, (listed, memos)) = if anchor.is_searched {
            (Members::None, self.listed(anchor)?)
        } else {
            (self.members(anchor)?, (&[][..], &[][..]))
        };
        // A group's rows are read only where its memo does not answer.
        let rows = || if anchor.is_searched { listed } else { members.rows() };
        let kept = if let Members::Many(group) = members { Some(group.memo(memo)) } else { memos.get(memo) };
        let Some(kept) = kept else { return self.aggregate(scan, Start::with(scan, rows())) };
        match (kept.get_or_init(|| self.share(scan, reuse, anchor, rows())), reuse) {
            (Memo::Result(value), _) => Ok(self.scratch.lend(value)),
            (Memo::Rows(rows), _) => self.aggregate(scan, Start::Rows(rows)),
            (Memo::Arranged(arranged), Reuse::Ranges(ranges)) => {
                self.scan_arranged(scan, ranges, arranged, rows())
            }
            (Memo::Unshared | Memo::Arranged(_), _) => self.aggregate(scan, Start::with(scan, rows())),
            (Memo::Fault(fault), _) => Err(*fault),
        }
    }

    #[inline(always)]
    fn table_of(&self, index: IndexId) -> &'a Table {
        &self.data.tables[self.program.indexes[index].collection]
    }

    /// Shared work has its own budget and names, so that it does not matter which record asks first.
    fn share(&mut self, scan: &'a Scan, reuse: &'a Reuse, anchor: &Probe, rows: &[Row]) -> Memo {
        let own = (mem::replace(&mut self.steps, limits::SHARED_STEPS), mem::take(&mut self.names));
        let reader = self.read_as(Reader::Group(anchor.index as u32, rows[0]));
        let (table, start) = (self.table_of(anchor.index), Start::with(scan, rows));
        self.usage[anchor.index].new_memos += 1;
        let memo = match reuse {
            Reuse::Result => self
                .aggregate(scan, start)
                .map(|result| self.scratch.value(result).detach().map_or(Memo::Unshared, Memo::Result)),
            Reuse::Witness => self.each(&scan.loops, start, &mut |_| Ok(true)).map(|found| {
                Memo::Rows(found.then(|| rows[self.stops[scan.loops[0].var]]).into_iter().collect())
            }),
            &Reuse::Candidates { filter, side, pick } => {
                self.candidates(&scan.loops[0], table, rows, (filter, side), pick).map(Memo::Rows)
            }
            Reuse::Ranges(_) if rows.len() <= FEW_RECORDS => Ok(Memo::Unshared),
            Reuse::Ranges(ranges) => Ok(self
                .arrange(scan, ranges, table, rows)
                .map_or(Memo::Unshared, |arranged| Memo::Arranged(arranged.into()))),
        };
        self.reader = reader;
        (self.steps, self.names) = own;
        memo.unwrap_or_else(Memo::Fault)
    }

    /// Among the rows that pass every filter but the comparison, those that are likeliest to pass that too.
    fn candidates(
        &mut self,
        each: &'a Loop,
        table: &'a Table,
        rows: &[Row],
        (filter, side): (usize, usize),
        pick: Pick,
    ) -> Evaluated<Vec<Row>> {
        let measure = each.filters[filter].children().nth(side).ok_or(Fault::Absent)?;
        let (mut best, mark) = (None::<(Row, Value<'a>)>, self.scratch.mark());
        for &row in rows {
            self.spend(1)?;
            self.scratch.release(mark);
            self.vars[each.var] = table.record(row).stored();
            if !self.all_hold(&each.filters[..filter])? || !self.all_hold(&each.filters[filter + 1..])? {
                continue;
            }
            let value = self.value(measure)?;
            let better = match (&best, pick) {
                (None, _) => true,
                (Some((first, other)), Pick::TwoThatDiffer) if value != *other => {
                    return Ok(vec![*first, row]);
                }
                (_, Pick::TwoThatDiffer) => false,
                (Some((_, other)), Pick::Least) => value.order(other) == Some(Ordering::Less),
                (Some((_, other)), Pick::Greatest) => value.order(other) == Some(Ordering::Greater),
            };
            if better {
                best = Some((row, value));
            }
        }
        Ok(best.map(|(row, _)| row).into_iter().collect())
    }

    #[inline(always)]
    pub(super) fn aggregate(&mut self, scan: &'a Scan, start: Start<'_>) -> Evaluated<Stored<'a>> {
        match scan.aggregate {
            Aggregate::Any => {
                self.each(&scan.loops, start, &mut |_| Ok(true)).map(|found| self.scratch.bool(found))
            }
            Aggregate::Sum | Aggregate::Mean => self.sum(scan, start),
            Aggregate::Count => self.count(scan, start),
            Aggregate::Min => self.extreme(scan, start, Ordering::Less),
            Aggregate::Max => self.extreme(scan, start, Ordering::Greater),
            Aggregate::List | Aggregate::Distinct | Aggregate::Sorted => self.collect(scan, start),
            Aggregate::All => unreachable!("planning turns `all` into `any`"),
        }
    }

    #[inline(never)]
    fn sum(&mut self, scan: &'a Scan, start: Start<'_>) -> Evaluated<Stored<'a>> {
        let (mut sum, mut count) = (Sum::default(), 0);
        self.elements(scan, start, |evaluator, value| {
            count += 1;
            if sum.try_add(value.as_small()) {
                Ok(())
            } else {
                sum.add(&evaluator.scratch.value(value).into_number()?)
            }
        })?;
        self.total(scan.aggregate, &sum, count)
    }

    #[inline(always)]
    pub(super) fn total(&mut self, aggregate: Aggregate, sum: &Sum, count: i64) -> Evaluated<Stored<'a>> {
        Ok(match (aggregate, sum.small(), count) {
            (Aggregate::Sum, Some(small), _) => self.scratch.number(small),
            (Aggregate::Sum, None, _) => self.scratch.keep(Value::Number(sum.total()?)),
            (_, _, 0) => self.scratch.null(),
            _ => self.scratch.keep(Value::Number(sum.total()?.div(&count.into())?)),
        })
    }

    #[inline(never)]
    fn count(&mut self, scan: &'a Scan, start: Start<'_>) -> Evaluated<Stored<'a>> {
        let (mut count, mut enough) = (0, usize::MAX);
        if let (Source::Found(found), Start::Source) = (&scan.loops[0].source, &start) {
            if let ([only], true, Expr::Path(..) | Expr::Const(_)) =
                (&scan.loops[..], found.is_plain, &scan.element)
            {
                let count = self.count_found(found, (!only.filters.is_empty()).then_some(self.row))?;
                return Ok(self.scratch.number(count as i64));
            }
            enough = found.enough;
        }
        let mut visit = |evaluator: &mut Self| {
            count += 1;
            evaluator.eval(&scan.element).map(|_| count >= enough)
        };
        if self.each(&scan.loops, start, &mut visit)? {
            scan.loops.iter().for_each(|each| self.stops[each.var] = RAN_OUT);
        }
        Ok(self.scratch.number(count as i64))
    }

    #[inline(never)]
    fn extreme(&mut self, scan: &'a Scan, start: Start<'_>, wanted: Ordering) -> Evaluated<Stored<'a>> {
        let mut best = self.scratch.null();
        self.elements(scan, start, |evaluator, value| {
            if best.is_null() || evaluator.scratch.order(value, best) == Some(wanted) {
                evaluator.scratch.pin(value);
                best = value;
            }
            Ok(())
        })?;
        Ok(best)
    }

    #[inline(never)]
    fn collect(&mut self, scan: &'a Scan, start: Start<'_>) -> Evaluated<Stored<'a>> {
        let (mut handles, mut seen) = (SmallVec::<_, FEW>::new(), None::<HashSet<Key>>);
        self.elements(scan, start, |evaluator, value| {
            let key = |handle: &Stored<'a>| Key::of(&evaluator.scratch.value(*handle));
            let is_new = match scan.aggregate {
                Aggregate::Distinct if handles.len() < FEW => {
                    !handles.iter().any(|other| evaluator.scratch.equal(*other, value))
                }
                Aggregate::Distinct => {
                    seen.get_or_insert_with(|| handles.iter().map(key).collect()).insert(key(&value))
                }
                _ => true,
            };
            if is_new {
                evaluator.spend(KEPT_ELEMENT)?;
                evaluator.scratch.pin(value);
                handles.push(value);
            }
            Ok(())
        })?;
        if scan.aggregate == Aggregate::Sorted {
            handles
                .sort_by(|a, b| self.scratch.order(*a, *b).unwrap_or_else(|| b.is_null().cmp(&a.is_null())));
        }
        let values = handles.iter().map(|handle| self.scratch.value(*handle)).collect();
        Ok(self.scratch.keep(Value::OwnedItems(values)))
    }

    #[inline(always)]
    pub(super) fn elements(
        &mut self,
        scan: &'a Scan,
        start: Start<'_>,
        mut take: impl FnMut(&mut Self, Stored<'a>) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let mut visit = |evaluator: &mut Self| {
            let value = evaluator.eval(&scan.element)?;
            take(evaluator, value).map(|()| false)
        };
        self.each(&scan.loops, start, &mut visit).map(|_| ())
    }

    /// Calls `visit` for each binding of the loops that passes their filters, until it returns true.
    /// The variables are then left as they were, for a finding to show.
    fn each(
        &mut self,
        loops: &'a [Loop],
        start: Start<'_>,
        visit: &mut impl FnMut(&mut Self) -> Evaluated<bool>,
    ) -> Evaluated<bool> {
        let stopped = match (&loops[0].source, start) {
            (_, Start::Nothing) => false,
            (_, Start::Bound) if loops.len() == 1 => visit(self)?,
            (_, Start::Bound) => self.each(&loops[1..], Start::Source, visit)?,
            (Source::List(list), _) => {
                let list = self.eval(list)?;
                self.find_element(list, |evaluator, position, element| {
                    evaluator.bind(loops, position, element, visit)
                })?
            }
            (_, start) => self.each_record(loops, start, visit)?,
        };
        if !stopped {
            self.stops[loops[0].var] = RAN_OUT;
        }
        Ok(stopped)
    }

    /// Kept apart, so that a loop over a list, which is the commonest, has a small frame.
    #[inline(never)]
    fn each_record(
        &mut self,
        loops: &'a [Loop],
        start: Start<'_>,
        visit: &mut impl FnMut(&mut Self) -> Evaluated<bool>,
    ) -> Evaluated<bool> {
        let (members, mut found);
        let (rows, mut drawn): (_, Option<&mut dyn Iterator<Item = Row>>) = match (&loops[0].source, start) {
            (_, Start::Rows(rows)) => (rows, None),
            (_, Start::Drawn(rows)) => (&[][..], Some(rows)),
            (Source::Group(probe), _) if probe.is_searched => (self.listed(probe)?.0, None),
            (Source::Group(probe), _) => {
                members = self.members(probe)?;
                (members.rows(), None)
            }
            (Source::Found(source), _) => {
                found = self.found(source)?;
                (&[][..], Some(&mut found))
            }
            (Source::List(_), _) => unreachable!("`each` goes through lists itself"),
        };
        let (table, mark) = (self.table_of(loops[0].source.indexes()[0]), self.scratch.mark());
        for (position, row) in
            rows.iter().copied().chain(iter::from_fn(|| drawn.as_mut()?.next())).enumerate()
        {
            self.spend(1)?;
            self.scratch.release(mark);
            if self.bind(loops, position, table.record(row).stored(), visit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn bind(
        &mut self,
        loops: &'a [Loop],
        position: usize,
        value: Stored<'a>,
        visit: &mut impl FnMut(&mut Self) -> Evaluated<bool>,
    ) -> Evaluated<bool> {
        let (each, inner) = (&loops[0], &loops[1..]);
        (self.vars[each.var], self.stops[each.var]) = (value, position);
        Ok(self.all_hold(&each.filters)?
            && if inner.is_empty() { visit(self)? } else { self.each(inner, Start::Source, visit)? })
    }
}
