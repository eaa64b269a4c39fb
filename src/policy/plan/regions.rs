//! Reads a scan's comparisons with outer values as a region, from which a sorted group can answer.

use std::mem;

use super::rewrite::can_copy;
use super::sharing::is_fixed;
use crate::facts::{Number, Value};
use crate::policy::{
    Aggregate, Comparison, Expr, Function, Measured, Op, Operator, Ranges, Region, Scan, Source,
};

/// Past this many, a tree tells records apart too poorly to be worth building.
const MOST_MEASURES: usize = 6;

pub fn find(scan: &Scan) -> Option<Ranges> {
    let (first, inner) = scan.loops.split_first()?;
    let Source::Group(probe) = &first.source else { return None };
    if first.filters.iter().any(|filter| filter.may_divide_by_zero() || !can_copy(filter)) {
        return None;
    }
    let mut reader = Reader { scan, keys: &probe.keys, measures: Vec::new() };
    let (fixed, varying): (Vec<_>, Vec<_>) =
        first.filters.iter().cloned().partition(|filter| reader.is_fixed(filter));
    let region_of = |filter: &Expr| {
        let known = reader.measures.len();
        let region = reader.region(filter).filter(|_| reader.measures.len() <= MOST_MEASURES);
        if region.is_none() {
            reader.measures.truncate(known);
        }
        region
    };
    let parts: Vec<_> = varying.iter().filter_map(region_of).collect();
    let mut rest =
        inner.iter().flat_map(|each| each.source.exprs().iter().chain(&each.filters)).chain([&scan.element]);
    let is_complete = parts.len() == varying.len()
        && !matches!(scan.aggregate, Aggregate::List | Aggregate::Distinct | Aggregate::Sorted)
        && rest.all(|expr| reader.is_fixed(expr));
    let region = Region::All(parts);
    (is_complete || region.sides() > 0).then_some(Ranges {
        fixed,
        measures: reader.measures,
        region,
        is_complete,
    })
}

struct Reader<'a> {
    scan: &'a Scan,
    keys: &'a [Expr],
    measures: Vec<Measured>,
}

impl Reader<'_> {
    fn is_fixed(&self, expr: &Expr) -> bool {
        is_fixed(expr, self.scan, self.keys)
    }

    fn is_outer(&self, expr: &Expr) -> bool {
        !expr.free_vars(&[]).contains(&self.scan.loops[0].var)
    }

    fn measure(&mut self, expr: &Expr, is_ordered: bool) -> usize {
        let measure = Measured { expr: expr.clone(), is_ordered };
        self.measures.iter().position(|known| *known == measure).unwrap_or_else(|| {
            self.measures.push(measure);
            self.measures.len() - 1
        })
    }

    fn region(&mut self, test: &Expr) -> Option<Region> {
        match test {
            _ if self.is_outer(test) => Some(Region::Outer(test.clone())),
            _ if self.is_fixed(test) => {
                Some(Region::Match { measure: self.measure(test, false), value: Expr::TRUE, is_equal: true })
            }
            Expr::Apply(op @ (Op::And | Op::Or), args) => {
                let parts = args.iter().map(|arg| self.region(arg)).collect::<Option<_>>()?;
                Some(if *op == Op::And { Region::All(parts) } else { Region::Any(parts) })
            }
            Expr::Apply(Op::Not, args)
                if matches!(args[0], Expr::Apply(Op::Not | Op::And | Op::Or | Op::Compare(_), _)) =>
            {
                self.region(&args[0].clone().negated())
            }
            Expr::Apply(Op::Compare(comparison), sides) => {
                match (self.is_outer(&sides[0]), self.is_outer(&sides[1])) {
                    (false, true) => self.compared(&sides[0], *comparison, &sides[1]),
                    (true, false) => self.compared(&sides[1], comparison.mirrored(), &sides[0]),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn compared(&mut self, own: &Expr, comparison: Comparison, outer: &Expr) -> Option<Region> {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let halves = match (own, comparison) {
            (_, Equal | NotEqual) if self.is_fixed(own) => {
                let measure = self.measure(own, false);
                return Some(Region::Match { measure, value: outer.clone(), is_equal: comparison == Equal });
            }
            (_, Equal) => [(own.clone(), LessOrEqual), (own.clone(), GreaterOrEqual)],
            (Expr::Apply(Op::Call(Function::Abs), args), Less | LessOrEqual | Greater | GreaterOrEqual)
                if !self.is_fixed(own) =>
            {
                let zero = Expr::Const(Value::Number(Number::ZERO));
                let negative =
                    Expr::Apply(Op::Arithmetic(vec![Operator::Subtract]), vec![zero, args[0].clone()]);
                [(args[0].clone(), comparison), (negative, comparison)]
            }
            (_, NotEqual) => return None,
            _ => {
                let mut own = own.clone();
                let driver = mem::replace(self.driver(&mut own)?, Expr::var(self.scan.loops[0].var));
                let test = Expr::compare(comparison, own, outer.clone());
                return Some(Region::Bound { measure: self.measure(&driver, true), test });
            }
        };
        // Beside `==`, null is a value like any other, and no bound can stand for it.
        if comparison == Equal
            && !matches!(
                own,
                Expr::Apply(Op::Arithmetic(_) | Op::Call(Function::Abs | Function::DaysBetween), _)
            )
        {
            return None;
        }
        let parts = halves
            .iter()
            .map(|(own, comparison)| self.compared(own, *comparison, outer))
            .collect::<Option<_>>()?;
        Some(if matches!(comparison, Greater | GreaterOrEqual) {
            Region::Any(parts)
        } else {
            Region::All(parts)
        })
    }

    /// The one part of `expr` that reads the record, if `expr` only grows with it or only shrinks.
    fn driver<'e>(&self, expr: &'e mut Expr) -> Option<&'e mut Expr> {
        if self.is_fixed(expr) {
            return Some(expr);
        }
        let Expr::Apply(op, args) = expr else { return None };
        let mut reading = (0..args.len()).filter(|at| !self.is_outer(&args[*at]));
        let (Some(at), None) = (reading.next(), reading.next()) else { return None };
        // A divisor is a constant here, as any other may be zero.
        let keeps_order = match op {
            Op::Arithmetic(operators) => !operators.contains(&Operator::Remainder),
            Op::Call(Function::DaysBetween | Function::Least | Function::Greatest) => true,
            Op::Call(Function::Round) => at == 0,
            _ => false,
        };
        self.driver(&mut args[at]).filter(|_| keeps_order)
    }
}
