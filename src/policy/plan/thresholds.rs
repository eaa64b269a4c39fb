//! Reads the many ways to ask whether texts are alike enough.

use super::rewrite;
use crate::facts::{Number, Value};
use crate::policy::{Aggregate, Comparison, Expr, Function, Op, Operator, Scan, Threshold};

/// The texts that a filter wants alike, a threshold that they then meet, and whether it asks just that.
pub fn of(filter: &Expr) -> Option<(&[Expr], Threshold, bool)> {
    let (measure, comparison, bound) = against_number(filter)?;
    let exact = bound.mul(&Threshold::ONE.into()).ok().and_then(|billionths| billionths.to_i64());
    if let (Some(texts), Some(billionths), Comparison::Greater | Comparison::GreaterOrEqual) =
        (texts_of(measure), exact, comparison)
    {
        return Some((texts, Threshold::new(billionths, comparison == Comparison::Greater)?, true));
    }
    let (texts, least) = match comparison {
        Comparison::NotEqual => return None,
        Comparison::Less | Comparison::LessOrEqual => least_similarity(measure, false, bound.to_f64())?,
        _ => least_similarity(measure, true, bound.to_f64())?,
    };
    // The filter has the last word, so a binary float will do, if it errs on the low side.
    Some((texts, Threshold::new((least.min(1.0) * Threshold::ONE as f64 - 2.0) as i64, false)?, false))
}

/// Undoes a percentage, a distance or a rounding, given that `measure` is at least `bound`, or else at most.
fn least_similarity(measure: &Expr, at_least: bool, bound: f64) -> Option<(&[Expr], f64)> {
    if let Some(texts) = texts_of(measure) {
        return at_least.then_some((texts, bound));
    }
    // Undoing a factor under 1 would magnify the error of a binary float.
    let modest = |expr| constant(expr).map(Number::to_f64).filter(|number| (1.0..=1000.0).contains(number));
    match measure {
        Expr::Apply(Op::Arithmetic(operators), args) => {
            match (&operators[..], modest(&args[0]), modest(&args[1])) {
                ([Operator::Multiply], None, Some(factor)) => {
                    least_similarity(&args[0], at_least, bound / factor)
                }
                ([Operator::Multiply], Some(factor), None) => {
                    least_similarity(&args[1], at_least, bound / factor)
                }
                ([Operator::Subtract], Some(whole), None) => {
                    least_similarity(&args[1], !at_least, whole - bound)
                }
                _ => None,
            }
        }
        Expr::Apply(Op::Call(Function::Round), args) => {
            let places = args.get(1).map_or(Some(0), |places| constant(places)?.to_i64())?;
            let half = 0.5 / 10_f64.powi(i32::from(u8::try_from(places).ok()?));
            least_similarity(&args[0], at_least, if at_least { bound - half } else { bound + half })
        }
        _ => None,
    }
}

/// Turns a test of `max(similarity(…) for …)` into the search that it amounts to, and gives the bound.
pub fn expose_search(test: &mut Expr, vars: &mut usize) -> Option<Number> {
    if let Expr::Apply(Op::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)), sides) = &*test {
        let null = sides.iter().position(|side| *side == Expr::Const(Value::Null))?;
        let exists = any(best_match(&sides[1 - null], vars)?, |_| Expr::TRUE);
        *test = if *comparison == Comparison::Equal { exists.negated() } else { exists };
        return None;
    }
    let (measure, comparison, bound) = against_number(test)?;
    let (best, default) = match measure.unnamed() {
        Expr::Apply(Op::Default, args) if args.len() == 2 => (&args[0], Some(constant(&args[1])?)),
        best => (best, None),
    };
    let (best, bound) = (best_match(best, vars)?, bound.clone());
    let is_upper_bound = matches!(comparison, Comparison::Less | Comparison::LessOrEqual);
    let reaching = if is_upper_bound { comparison.opposite() } else { comparison };
    let limit = Expr::Const(Value::Number(bound.clone()));
    let mut reached = any(best.clone(), |similarity| Expr::compare(reaching, similarity, limit));
    if default.is_some_and(|default| reaching.holds(default.cmp(&bound))) {
        reached = Expr::Apply(Op::Or, vec![reached, any(best, |_| Expr::TRUE).negated()]);
    }
    *test = if is_upper_bound { reached.negated() } else { reached };
    Some(bound)
}

/// For a `max(similarity(…) for …)` that a message shows: the same among the texts that reach `bound`.
pub fn best_above(expr: &Expr, bound: &Number, vars: &mut usize) -> Option<Scan> {
    let mut best = best_match(expr, vars)?;
    let limit = Expr::Const(Value::Number(bound.clone()));
    best.loops.last_mut()?.filters.push(Expr::compare(
        Comparison::GreaterOrEqual,
        best.element.clone(),
        limit,
    ));
    Some(best)
}

/// A copy of `max(similarity(…) for …)` with variables of its own, so that a finding shows none of them.
fn best_match(expr: &Expr, vars: &mut usize) -> Option<Scan> {
    let Expr::Scan(scan) = expr.unnamed() else { return None };
    if scan.aggregate != Aggregate::Max
        || !expr.reads_collections()
        || expr.may_divide_by_zero()
        || !rewrite::can_copy(expr)
    {
        return None;
    }
    let mut scan = (**scan).clone();
    rewrite::normalize(&mut scan, vars);
    texts_of(&scan.element)?;
    for at in 0..scan.loops.len() {
        let (old, new) = (scan.loops[at].var, std::mem::replace(vars, *vars + 1));
        scan.loops[at].var = new;
        scan.children_mut().for_each(|child| child.substitute(old, &Expr::var(new)));
    }
    Some(scan)
}

fn any(scan: Scan, condition: impl FnOnce(Expr) -> Expr) -> Expr {
    Scan { aggregate: Aggregate::Any, element: condition(scan.element), ..scan }.into()
}

/// A comparison with a constant number, turned so that the number stands on the right.
pub fn against_number(test: &Expr) -> Option<(&Expr, Comparison, &Number)> {
    let Expr::Apply(Op::Compare(comparison), sides) = test else { return None };
    match (constant(&sides[0]), constant(&sides[1])) {
        (None, Some(bound)) => Some((&sides[0], *comparison, bound)),
        (Some(bound), None) => Some((&sides[1], comparison.mirrored(), bound)),
        _ => None,
    }
}

fn texts_of(expr: &Expr) -> Option<&[Expr]> {
    if let Expr::Apply(Op::Call(Function::Similarity), texts) = expr { Some(texts) } else { None }
}

fn constant(expr: &Expr) -> Option<&Number> {
    if let Expr::Const(Value::Number(number)) = expr.unnamed() { Some(number) } else { None }
}
