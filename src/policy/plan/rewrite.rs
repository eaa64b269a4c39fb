//! Brings the many ways to write a scan into one form, in which its equalities can be seen.

use std::mem;

use crate::policy::{Aggregate, Comparison, Expr, Function, Loop, Op, Scan, Source, Var};

/// Whether a plan may hold copies of this. Each copy is planned in turn, so their number multiplies with each level.
pub fn can_copy(expr: &Expr) -> bool {
    fn levels(expr: &Expr) -> usize {
        let scans_collection = matches!(expr, Expr::Scan(scan) if scan.loops.iter().any(|each| each.source.collection().is_some()));
        usize::from(scans_collection) + expr.children().map(levels).max().unwrap_or(0)
    }
    levels(expr) <= 2
}

/// Rewrites `all`, and `len` or `in` of a list drawn from a collection, as the scans that they amount to.
pub fn expose_scan(expr: &mut Expr, vars: &mut usize) {
    let over = |list: &Expr, aggregate, var, element| {
        let Expr::Scan(inner) = list.unnamed() else { return None };
        let loops = vec![Loop { var, source: Source::List(list.clone()), filters: Vec::new() }];
        let scan = Scan::new(aggregate, loops, element, inner.site);
        let gains = if aggregate == Aggregate::Count {
            // `len` also takes the text that `min` or `max` gives.
            !matches!(inner.aggregate, Aggregate::Min | Aggregate::Max) && list.reads_collections()
        } else {
            can_fuse(list, aggregate).is_some()
        };
        gains.then(|| scan.into())
    };
    let exposed = match expr {
        Expr::Scan(scan) if scan.aggregate == Aggregate::All => {
            scan.aggregate = Aggregate::Any;
            scan.element = mem::replace(&mut scan.element, Expr::TRUE).negated();
            Some(mem::replace(expr, Expr::TRUE).negated())
        }
        Expr::Apply(Op::Call(Function::Len), args) => {
            over(&args[0], Aggregate::Count, *vars, Expr::var(*vars))
        }
        Expr::Apply(Op::InList, args) if !args[0].may_divide_by_zero() => over(
            &args[1],
            Aggregate::Any,
            *vars,
            Expr::compare(Comparison::Equal, Expr::var(*vars), args[0].clone()),
        ),
        _ => None,
    };
    if let Some(exposed) = exposed {
        *vars += 1;
        *expr = exposed;
    }
}

pub fn normalize(scan: &mut Scan, vars: &mut usize) {
    let mut position = 0;
    while position < scan.loops.len() {
        position += usize::from(!fuse(scan, position, vars));
    }
    if let (Aggregate::Any, Some(last)) = (scan.aggregate, scan.loops.last_mut()) {
        last.filters.push(mem::replace(&mut scan.element, Expr::TRUE));
    }
    lift_filters(scan);
    nest_inner_collection(scan);
}

/// The scan that makes `list`, if a consumer may run its loops in place of its result.
fn can_fuse(list: &Expr, consumer: Aggregate) -> Option<&Scan> {
    let Expr::Scan(inner) = list.unnamed() else { return None };
    let same_elements = inner.aggregate == Aggregate::List;
    let same_members =
        matches!(inner.aggregate, Aggregate::Distinct | Aggregate::Sorted) && consumer == Aggregate::Any;
    let whole_collection = inner.loops[0].source.collection().is_some();
    ((same_elements || same_members)
        && (whole_collection || list.reads_collections())
        && !list.may_divide_by_zero())
    .then_some(inner)
}

/// Turns `for v in [e for x in xs]` into `for x in xs`, with `e` in place of `v`.
fn fuse(scan: &mut Scan, position: usize, vars: &mut usize) -> bool {
    let Loop { var, source: Source::List(list), .. } = &scan.loops[position] else { return false };
    let Some(inner) = can_fuse(list, scan.aggregate) else { return false };
    // Another order could meet a fault before, or after, the element that ends an `any`.
    let reorders = inner.aggregate == Aggregate::Sorted && scan.children().any(Expr::may_divide_by_zero);
    let (var, mut uses) = (*var, 0);
    scan.children().for_each(|child| {
        child.visit(|expr| uses += usize::from(matches!(expr, Expr::Path(own, _) if *own == var)))
    });
    if reorders || uses > 1 && !matches!(inner.element, Expr::Path(..)) {
        return false;
    }

    // The same list may be looped over twice at once, so its variables are renamed. Where it only
    // filters, the outer name is kept, for a finding to show the record that it stopped at.
    let mut inner = inner.clone();
    for at in 0..inner.loops.len() {
        let old = inner.loops[at].var;
        let new = if inner.element == Expr::var(old) { var } else { mem::replace(vars, *vars + 1) };
        inner.loops[at].var = new;
        inner.children_mut().for_each(|child| child.substitute(old, &Expr::var(new)));
    }
    if inner.element != Expr::var(var) {
        scan.children_mut().for_each(|child| child.substitute(var, &inner.element));
    }
    if let Some(last) = inner.loops.last_mut() {
        last.filters.append(&mut scan.loops[position].filters);
    }
    scan.loops.splice(position..=position, inner.loops);
    true
}

/// Splits filters at `and`, and moves each up to the loop that binds the last variable it reads,
/// but never past something that may fault.
fn lift_filters(scan: &mut Scan) {
    let vars: Vec<Var> = scan.loops.iter().map(|each| each.var).collect();
    let mut floor = None;
    for position in 0..scan.loops.len() {
        if scan.loops[position].source.exprs().iter().any(Expr::may_divide_by_zero) {
            floor = Some(position);
        }
        let mut conjuncts = Vec::new();
        mem::take(&mut scan.loops[position].filters)
            .into_iter()
            .for_each(|filter| split(filter, &mut conjuncts));
        for filter in conjuncts {
            if filter.may_divide_by_zero() {
                floor = Some(position);
            }
            let read = filter.free_vars(&[]);
            match vars.iter().rposition(|var| read.contains(var)).max(floor) {
                Some(target) => scan.loops[target].filters.push(filter),
                None => scan.guards.push(filter),
            }
        }
    }
}

pub fn split(filter: Expr, conjuncts: &mut Vec<Expr>) {
    match filter {
        Expr::Apply(Op::And, args) => args.into_iter().for_each(|arg| split(arg, conjuncts)),
        Expr::Apply(Op::Not, mut args)
            if matches!(args[0], Expr::Apply(Op::Not | Op::Or | Op::Compare(_), _)) =>
        {
            split(args.swap_remove(0).negated(), conjuncts);
        }
        filter if filter == Expr::TRUE => {}
        filter => conjuncts.push(filter),
    }
}

/// Gives a later loop over a collection a scan of its own, whose result its groups can share.
fn nest_inner_collection(scan: &mut Scan) {
    let later = (1..scan.loops.len()).find(|position| scan.loops[*position].source.collection().is_some());
    let Some(position) =
        later.filter(|_| matches!(scan.aggregate, Aggregate::Any | Aggregate::Count | Aggregate::Sum))
    else {
        return;
    };
    let (loops, element) = (scan.loops.split_off(position), mem::replace(&mut scan.element, Expr::TRUE));
    let inner = Scan::new(scan.aggregate, loops, element, scan.site).into();
    if scan.aggregate == Aggregate::Any {
        scan.loops[position - 1].filters.push(inner);
    } else {
        (scan.aggregate, scan.element) = (Aggregate::Sum, inner);
    }
}
