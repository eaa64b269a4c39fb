//! Finds the part of a scan that depends only on its group, and so is worked out once for it.

use super::regions;
use crate::policy::{Aggregate, Comparison, Expr, Op, Pick, Reuse, Scan, Source};

/// Whether an expression within a scan depends only on its group, where the outer side of each equality
/// is as fixed as the inner.
pub fn is_fixed(expr: &Expr, scan: &Scan, keys: &[Expr]) -> bool {
    expr.free_vars(keys).iter().all(|var| scan.loops.iter().any(|each| each.var == *var))
}

pub fn find(scan: &Scan) -> Option<Reuse> {
    whole_or_one_comparison(scan)
        .or_else(|| regions::find(scan).map(|ranges| Reuse::Ranges(Box::new(ranges))))
}

fn whole_or_one_comparison(scan: &Scan) -> Option<Reuse> {
    let keys = &scan.anchor()?.keys;
    let only_group = |expr: &Expr| is_fixed(expr, scan, keys);
    let mut parts = scan
        .loops
        .iter()
        .flat_map(|each| each.source.exprs().iter().chain(&each.filters))
        .chain([&scan.element]);
    let seeks_record = scan.aggregate == Aggregate::Any && matches!(scan.loops[0].source, Source::Group(_));

    if parts.all(only_group) {
        return Some(if seeks_record { Reuse::Witness } else { Reuse::Result });
    }
    let [only] = scan.loops.as_slice() else { return None };
    let mut outer_filters = only.filters.iter().enumerate().filter(|(_, filter)| !only_group(filter));
    let (Some((filter, Expr::Apply(Op::Compare(comparison), sides))), None) =
        (outer_filters.next(), outer_filters.next())
    else {
        return None;
    };
    if !seeks_record || only.filters.iter().any(Expr::may_divide_by_zero) {
        return None;
    }
    let side = (0..2)
        .find(|side| only_group(&sides[*side]) && !sides[1 - side].free_vars(&[]).contains(&only.var))?;
    let pick = match (comparison, side) {
        (Comparison::Equal, _) => return None,
        (Comparison::NotEqual, _) => Pick::TwoThatDiffer,
        (Comparison::Less | Comparison::LessOrEqual, 0)
        | (Comparison::Greater | Comparison::GreaterOrEqual, 1) => Pick::Least,
        _ => Pick::Greatest,
    };
    Some(Reuse::Candidates { filter, side, pick })
}
