//! Scans that compare a group's records with outer values: running totals, windows, overlaps and "all but this one".

use std::cmp::Ordering;

use foldhash::HashMap;

use super::Row;
use super::evaluate::{Evaluated, Evaluator};
use super::scan::Start;
use super::table::Table;
use super::tree::{Shape, Tree};
use crate::facts::{Fault, Key, Number, Stored, Sum, Value};
use crate::policy::{Aggregate, Expr, Measured, Ranges, Region, Scan};

/// Up to this many records are quicker to go through than to arrange.
pub const FEW_RECORDS: usize = 12;

/// A group's records, arranged for one scan.
pub struct Arranged {
    tree: Tree,
    /// By position.
    rows: Vec<Row>,
    /// By measure.
    scales: Vec<Scale>,
    /// By position, the number of elements before it and their sum, where the scan needs them.
    counts: Vec<u64>,
    sums: Vec<Number>,
}

enum Scale {
    /// The distinct values, in order. Their ranks start at 1, as 0 is for a value that is absent.
    Ordered(Vec<Value<'static>>),
    /// Each distinct value's class, and the positions of each class, one class after another.
    Classes { by_key: HashMap<Key, u32>, starts: Vec<u32>, positions: Vec<u32> },
}

/// What one record adds to a scan.
#[derive(Default)]
struct Contribution<'a> {
    count: u64,
    sum: Sum,
    best: Value<'a>,
}

impl<'a> Evaluator<'a> {
    /// After a fault, the scan is run as written, since it may never have come to that value.
    pub(super) fn arrange(
        &mut self,
        scan: &'a Scan,
        ranges: &'a Ranges,
        table: &'a Table,
        group: &[Row],
    ) -> Evaluated<Arranged> {
        let (mut rows, mut counts, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (mut measured, mark) = (vec![Vec::new(); ranges.measures.len()], self.scratch.mark());
        for &row in group {
            self.spend(1)?;
            self.scratch.release(mark);
            self.vars[scan.loops[0].var] = table.record(row).stored();
            if !self.all_hold(&ranges.fixed)? {
                continue;
            }
            if ranges.is_complete {
                let Contribution { count, sum, best } = self.contribution(scan)?;
                if count == 0 {
                    continue;
                }
                counts.push(count);
                values.push(if best.is_null() { Value::Number(sum.total()?) } else { best });
            }
            rows.push(row);
            for (measure, values) in ranges.measures.iter().zip(&mut measured) {
                values.push(unless_absent(self.value(&measure.expr))?.unwrap_or_default());
            }
        }

        let of_measure = |(values, measure): (Vec<_>, &Measured)| {
            if measure.is_ordered { ordered(&values) } else { classed(&values) }
        };
        let (columns, mut scales): (Vec<_>, Vec<_>) =
            measured.into_iter().zip(&ranges.measures).map(of_measure).unzip();
        let priorities = match scan.aggregate {
            Aggregate::Min if ranges.is_complete => ordered(&values).0,
            Aggregate::Max if ranges.is_complete => ordered(&values).0.iter().map(|rank| !rank).collect(),
            _ => rows.clone(),
        };
        // A class of a few, such as one record's key, is cut out of a region at little cost wherever it lies.
        let splits = |at: &usize| match &scales[*at] {
            Scale::Ordered(_) => true,
            Scale::Classes { starts, .. } => {
                starts.windows(2).any(|class| (class[1] - class[0]) as usize > 4 * FEW_RECORDS)
                    && !ranges
                        .measures
                        .iter()
                        .any(|other| other.is_ordered && other.expr == ranges.measures[*at].expr)
            }
        };
        let columns: Vec<_> = columns.iter().map(Vec::as_slice).collect();
        let splits: Vec<_> = (0..columns.len()).filter(splits).map(|at| columns[at]).collect();
        let (tree, points) = Tree::new(&columns, &splits, &priorities);
        let points = || points.iter().map(|point| *point as usize);
        for (scale, classes) in scales.iter_mut().zip(columns) {
            if let Scale::Classes { starts, positions, .. } = scale {
                let mut next = starts.clone();
                for (position, class) in (0..).zip(points().map(|point| classes[point] as usize)) {
                    positions[next[class] as usize] = position;
                    next[class] += 1;
                }
            }
        }

        let rows = points().map(|point| rows[point]).collect();
        let mut arranged = Arranged { tree, rows, scales, counts: vec![0], sums: vec![Number::ZERO] };
        if ranges.is_complete && matches!(scan.aggregate, Aggregate::Count | Aggregate::Sum | Aggregate::Mean)
        {
            for (position, point) in points().enumerate() {
                arranged.counts.push(arranged.counts[position] + counts[point]);
                if scan.aggregate != Aggregate::Count {
                    arranged.sums.push(arranged.sums[position].add(&values[point].clone().into_number()?)?);
                }
            }
        }
        Ok(arranged)
    }

    fn contribution(&mut self, scan: &'a Scan) -> Evaluated<Contribution<'a>> {
        let mut added = Contribution::default();
        let wanted = if scan.aggregate == Aggregate::Min { Ordering::Less } else { Ordering::Greater };
        self.elements(scan, Start::Bound, |evaluator, element| {
            let value = evaluator.scratch.value(element);
            added.count += 1;
            match scan.aggregate {
                Aggregate::Sum | Aggregate::Mean => added.sum.add(&value.into_number()?)?,
                Aggregate::Min | Aggregate::Max
                    if added.best.is_null() || value.order(&added.best) == Some(wanted) =>
                {
                    added.best = value
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(added)
    }

    #[inline(never)]
    pub(super) fn scan_arranged(
        &mut self,
        scan: &'a Scan,
        ranges: &'a Ranges,
        arranged: &'a Arranged,
        group: &[Row],
    ) -> Evaluated<Stored<'a>> {
        let Arranged { tree, rows, counts, sums, .. } = arranged;
        if rows.is_empty() {
            return self.aggregate(scan, Start::Nothing);
        }
        let Ok(shape) = self.shape(&ranges.region, scan, arranged) else {
            return self.aggregate(scan, Start::Rows(group));
        };
        let in_order = || tree.in_order(&shape).map(|position| rows[position]);
        match scan.aggregate {
            Aggregate::Any => self.aggregate(scan, Start::Drawn(&mut in_order())),
            Aggregate::Min | Aggregate::Max if ranges.is_complete => {
                self.aggregate(scan, Start::Drawn(&mut in_order().take(1)))
            }
            aggregate if ranges.is_complete => {
                let (mut count, mut sum, mut added) = (0, Sum::default(), Ok(()));
                tree.runs(&shape, &mut |run| {
                    count += (counts[run.end] - counts[run.start]) as i64;
                    if aggregate != Aggregate::Count {
                        added = added.and_then(|()| sum.add(&sums[run.end].sub(&sums[run.start])?));
                    }
                });
                if added.is_err() {
                    // Added in their own order, they may not overflow.
                    self.aggregate(scan, Start::Rows(group))
                } else if aggregate == Aggregate::Count {
                    Ok(self.scratch.number(count))
                } else {
                    self.total(aggregate, &sum, count)
                }
            }
            _ => {
                let mut within = Vec::new();
                tree.runs(&shape, &mut |run| within.extend_from_slice(&rows[run]));
                if 2 * within.len() > group.len() {
                    return self.aggregate(scan, Start::Rows(group));
                }
                within.sort_unstable();
                self.aggregate(scan, Start::Rows(&within))
            }
        }
    }

    /// The region for the present outer values. Where one is absent, a guard decides, so any answer will do.
    fn shape(&mut self, region: &'a Region, scan: &'a Scan, arranged: &'a Arranged) -> Evaluated<Shape<'a>> {
        let mut shapes = |parts: &'a [Region]| {
            parts.iter().map(|part| self.shape(part, scan, arranged)).collect::<Evaluated<_>>()
        };
        let shape = match region {
            Region::All(parts) => shapes(parts).map(Shape::All),
            Region::Any(parts) => shapes(parts).map(Shape::Any),
            Region::Outer(test) => self.test(test).map(Shape::Fixed),
            Region::Bound { measure, test: expr } | Region::Match { measure, value: expr, .. } => {
                match &arranged.scales[*measure] {
                    Scale::Ordered(values) => self.bound(*measure, expr, scan, values),
                    Scale::Classes { by_key, starts, positions } => self.value(expr).map(|value| {
                        let class = by_key.get(&Key::of(&value)).map(|class| *class as usize);
                        let span =
                            class.map_or(0..0, |class| starts[class] as usize..starts[class + 1] as usize);
                        Shape::Among {
                            positions: &positions[span],
                            is_inside: matches!(region, Region::Match { is_equal: true, .. }),
                        }
                    }),
                }
            }
        };
        Ok(unless_absent(shape)?.unwrap_or(Shape::Fixed(false)))
    }

    /// Finds where the test's answer changes by asking it, so that it needs no algebra.
    fn bound(
        &mut self,
        dimension: usize,
        test: &'a Expr,
        scan: &'a Scan,
        values: &[Value<'a>],
    ) -> Evaluated<Shape<'a>> {
        let Some(first) = values.first() else { return Ok(Shape::Fixed(false)) };
        let mut holds = |value: &Value<'a>| {
            self.vars[scan.loops[0].var] = self.scratch.keep(value.clone());
            self.spend(1).and_then(|()| self.test(test))
        };
        let (at_first, mut asked) = (holds(first)?, Ok(()));
        let agrees = |value: &_| holds(value).inspect_err(|fault| asked = Err(*fault)) == Ok(at_first);
        let change = 1 + values.partition_point(agrees) as u32;
        asked?;
        let ranks = if at_first { 1..change } else { change..u32::MAX };
        Ok(Shape::Within { dimension, ranks })
    }
}

fn unless_absent<T>(result: Evaluated<T>) -> Evaluated<Option<T>> {
    if let Err(Fault::Absent) = result { Ok(None) } else { result.map(Some) }
}

fn ordered(values: &[Value<'_>]) -> (Vec<u32>, Scale) {
    let mut points: Vec<_> = (0..values.len()).filter(|point| !values[*point].is_null()).collect();
    points.sort_by(|a, b| values[*a].order(&values[*b]).unwrap_or(Ordering::Equal));
    let (mut ranks, mut firsts) = (vec![0; values.len()], Vec::new());
    for equals in points.chunk_by(|a, b| values[*a] == values[*b]) {
        firsts.push(values[equals[0]].detach().unwrap_or_default());
        equals.iter().for_each(|point| ranks[*point] = firsts.len() as u32);
    }
    (ranks, Scale::Ordered(firsts))
}

/// The positions are yet to be filled in.
fn classed(values: &[Value<'_>]) -> (Vec<u32>, Scale) {
    let (mut by_key, mut starts) = (HashMap::default(), vec![0]);
    let class_of = |value| {
        let class = *by_key.entry(Key::of(value)).or_insert_with(|| {
            starts.push(0);
            starts.len() as u32 - 2
        });
        starts[class as usize + 1] += 1;
        class
    };
    let classes = values.iter().map(class_of).collect();
    (1..starts.len()).for_each(|class| starts[class] += starts[class - 1]);
    (classes, Scale::Classes { by_key, starts, positions: vec![0; values.len()] })
}
