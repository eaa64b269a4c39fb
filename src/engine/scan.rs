//! Sequences and their aggregates, with the work for a group done once.

use std::cmp::Ordering;
use std::hint::black_box;
use std::mem;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::Row;
use super::evaluate::{Evaluated, Evaluator, RAN_OUT};
use super::index::{Group, Members, Memo};
use super::readers::Reader;
use crate::facts::{Fault, Key, Stored, Sum, Value};
use crate::limits;
use crate::policy::{Aggregate, Loop, MemoId, Pick, Probe, Reuse, Scan, Source};

/// Steps charged for each element that is kept in memory.
pub(super) const KEPT_ELEMENT: usize = 4;
/// Up to this many, distinct values are told apart by comparing them.
const FEW: usize = 8;

/// What the first loop runs over.
#[derive(Clone, Copy)]
enum Start<'r> {
    Source,
    Rows(&'r [Row]),
    Nothing,
}

impl<'a> Evaluator<'a> {
    #[inline(never)]
    pub(super) fn scan(&mut self, scan: &'a Scan) -> Evaluated<Stored<'a>> {
        if !self.all_hold(&scan.guards)? {
            return self.aggregate(scan, Start::Nothing);
        }
        let Some(((memo, reuse), anchor)) = scan.reuse.and_then(|reuse| Some((reuse, scan.anchor()?))) else {
            return self.aggregate(scan, Start::Source);
        };
        let members = self.members(anchor)?;
        let start = || {
            if matches!(scan.loops[0].source, Source::Group(_)) {
                Start::Rows(members.rows())
            } else {
                Start::Source
            }
        };
        let Members::Many(group) = members else { return self.aggregate(scan, start()) };
        match self.memo(anchor, group, memo, |evaluator| evaluator.share(scan, reuse, anchor, group, start()))
        {
            Memo::Result(value) => Ok(self.scratch.lend(value)),
            Memo::Rows(rows) => self.aggregate(scan, Start::Rows(rows)),
            Memo::Unshared => self.aggregate(scan, start()),
            Memo::Fault(fault) => Err(*fault),
        }
    }

    /// Shared work has its own budget and names, so that it does not matter which record asks first.
    fn memo(
        &mut self,
        anchor: &Probe,
        group: Group<'a>,
        memo: MemoId,
        work: impl FnOnce(&mut Self) -> Evaluated<Memo>,
    ) -> &'a Memo {
        group.memo(memo).get_or_init(|| {
            let own = (mem::replace(&mut self.steps, limits::SHARED_STEPS), mem::take(&mut self.names));
            let reader = self.read_as(Reader::Group(anchor.index as u32, group.rows()[0]));
            let memo = work(self).unwrap_or_else(Memo::Fault);
            self.reader = reader;
            (self.steps, self.names) = own;
            memo
        })
    }

    fn share(
        &mut self,
        scan: &'a Scan,
        reuse: Reuse,
        anchor: &Probe,
        group: Group<'_>,
        start: Start<'_>,
    ) -> Evaluated<Memo> {
        // A group's records lie far apart. Touching the first few lets their reads from memory overlap.
        let table = &self.data.tables[self.program.indexes[anchor.index].collection];
        group.rows().iter().take(2 * FEW).for_each(|row| _ = black_box(table.record(*row).stored()));
        Ok(match reuse {
            Reuse::Result => {
                let result = self.aggregate(scan, start)?;
                self.scratch.value(result).detach().map_or(Memo::Unshared, Memo::Result)
            }
            Reuse::Witness => {
                let found = self.each(&scan.loops, start, &mut |_| Ok(true))?;
                Memo::Rows(found.then(|| group.rows()[self.stops[scan.loops[0].var]]).into_iter().collect())
            }
            Reuse::Candidates { filter, side, pick } => {
                Memo::Rows(self.candidates(&scan.loops[0], anchor, group, (filter, side), pick)?)
            }
        })
    }

    /// Among the rows that pass every filter but the comparison, those that are likeliest to pass that too.
    fn candidates(
        &mut self,
        each: &'a Loop,
        anchor: &Probe,
        group: Group<'_>,
        (filter, side): (usize, usize),
        pick: Pick,
    ) -> Evaluated<Vec<Row>> {
        let table = &self.data.tables[self.program.indexes[anchor.index].collection];
        let measure = each.filters[filter].children().nth(side).ok_or(Fault::Absent)?;
        let (mut best, mark) = (None::<(Row, Value<'a>)>, self.scratch.mark());
        for &row in group.rows() {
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
    fn aggregate(&mut self, scan: &'a Scan, start: Start<'_>) -> Evaluated<Stored<'a>> {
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
        Ok(match (scan.aggregate, sum.small(), count) {
            (Aggregate::Sum, Some(small), _) => self.scratch.number(small),
            (Aggregate::Sum, None, _) => self.scratch.keep(Value::Number(sum.total()?)),
            (_, _, 0) => self.scratch.null(),
            _ => self.scratch.keep(Value::Number(sum.total()?.div(&count.into())?)),
        })
    }

    #[inline(never)]
    fn count(&mut self, scan: &'a Scan, start: Start<'_>) -> Evaluated<Stored<'a>> {
        let mut count = 0;
        self.elements(scan, start, |_, _| {
            count += 1;
            Ok(())
        })?;
        Ok(self.scratch.number(count))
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
    fn elements(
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
            (Source::List(list), _) => {
                let list = self.eval(list)?;
                self.find_element(list, |evaluator, position, element| {
                    evaluator.bind(loops, position, element, visit)
                })?
            }
            (Source::Group(probe), start) => {
                let members = if let Start::Rows(_) = start { Members::None } else { self.members(probe)? };
                let rows = if let Start::Rows(rows) = start { rows } else { members.rows() };
                let (table, mark) =
                    (&self.data.tables[self.program.indexes[probe.index].collection], self.scratch.mark());
                for (position, row) in rows.iter().enumerate() {
                    self.spend(1)?;
                    self.scratch.release(mark);
                    if self.bind(loops, position, table.record(*row).stored(), visit)? {
                        return Ok(true);
                    }
                }
                false
            }
        };
        if !stopped {
            self.stops[loops[0].var] = RAN_OUT;
        }
        Ok(stopped)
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
