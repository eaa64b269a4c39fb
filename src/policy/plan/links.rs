//! Finds what ties a scanned record to outer values where no plain equality does: an equality with one of its
//! elements, `in`, a `similarity` threshold, or an `or` of those.

use super::rewrite::{can_copy, split};
use super::thresholds;
use crate::policy::{Aggregate, Comparison, Expr, Loop, Op, SUBJECT, Scan, Site, Source, Threshold, Var};

/// Lists within lists that one side of a link may run over.
pub const DEEPEST: usize = 4;

/// A record can pass only if some tuple of its own equals some outer one.
#[derive(Clone)]
pub struct Link {
    record: Var,
    pub own: Tuples,
    pub outer: Tuples,
    /// With this, the last parts are texts, which need only be alike.
    pub likeness: Option<Likeness>,
    /// Variables that depend on both sides.
    mixed: Vec<Var>,
}

#[derive(Clone)]
pub struct Likeness {
    pub threshold: Threshold,
    /// The filter, if it asks exactly what the threshold does.
    pub exactly: Option<Expr>,
}

#[derive(Clone, Default)]
pub struct Tuples {
    pub loops: Vec<Loop>,
    pub parts: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Own,
    Outer,
    Both,
}

/// Links, of which a record that passes `loops` meets at least one. The first loop is the record's.
/// `equal` pairs the sides of the equalities that were taken out of it, the record's as the subject's.
pub fn find(loops: &[Loop], equal: (&[Expr], &[Expr]), vars: &mut usize) -> Option<Vec<Link>> {
    let later = loops[1..].iter().flat_map(|each| each.source.exprs());
    if !loops.iter().flat_map(|each| &each.filters).chain(later).chain(equal.0).chain(equal.1).all(can_copy) {
        return None;
    }
    let tuples = |parts: &[Expr]| Tuples { loops: Vec::new(), parts: parts.to_vec() };
    let link = Link {
        record: loops[0].var,
        own: tuples(equal.0),
        outer: tuples(equal.1),
        likeness: None,
        mixed: Vec::new(),
    };
    Finder { fixed: equal.1, vars }.within(link, loops[0].filters.clone(), &loops[1..])
}

struct Finder<'a> {
    /// Outer values that are the same throughout the record's group.
    fixed: &'a [Expr],
    vars: &'a mut usize,
}

impl Finder<'_> {
    /// Goes through filters and then further loops, up to the first that may fault.
    fn within(&mut self, mut link: Link, filters: Vec<Expr>, loops: &[Loop]) -> Option<Vec<Link>> {
        let (mut conjuncts, mut filters, mut loops) = (Vec::new(), filters, loops.iter());
        loop {
            filters.into_iter().for_each(|filter| split(filter, &mut conjuncts));
            match loops.next() {
                Some(Loop { var, source: Source::List(list), filters: next })
                    if !list.may_divide_by_zero() =>
                {
                    link.enter(*var, list, scans_collection(list));
                    filters = next.clone();
                }
                _ => break,
            }
        }
        conjuncts.truncate(conjuncts.iter().position(Expr::may_divide_by_zero).unwrap_or(conjuncts.len()));
        for filter in &conjuncts {
            if let Expr::Apply(Op::Compare(Comparison::Equal), sides) = filter
                && let Some((own, outer)) = link.across(&sides[0], &sides[1])
            {
                link.own.parts.push(own);
                link.outer.parts.push(outer);
            }
        }
        let alike = conjuncts.iter().find_map(|filter| link.clone().alike(filter));
        let mut found = alike.into_iter().chain([link.clone()]).map(Link::trimmed);
        match found.find(|link| !link.outer.expr().free_vars(self.fixed).is_empty()) {
            Some(link) => Some(vec![link]).filter(|links| links[0].own.loops.len() <= DEEPEST),
            None => conjuncts.into_iter().find_map(|filter| self.inside(link.clone(), filter)),
        }
    }

    fn inside(&mut self, mut link: Link, filter: Expr) -> Option<Vec<Link>> {
        let mut any = |link, mut scan: Scan, condition| {
            scan.loops.last_mut()?.filters.push(condition);
            self.within(link, scan.guards, &scan.loops)
        };
        match filter {
            Expr::Scan(scan) if scan.aggregate == Aggregate::Any => any(link, (*scan).clone(), scan.element),
            Expr::Apply(Op::Not, args) => match &args[0] {
                Expr::Scan(scan) if scan.aggregate == Aggregate::All => {
                    any(link, (**scan).clone(), scan.element.clone().negated())
                }
                _ => None,
            },
            Expr::Apply(Op::InList, args) => {
                let element = std::mem::replace(self.vars, *self.vars + 1);
                link.enter(element, &args[1], link.side(&args[1]) == Side::Own && scans_collection(&args[1]));
                self.within(
                    link,
                    vec![Expr::compare(Comparison::Equal, Expr::var(element), args[0].clone())],
                    &[],
                )
            }
            Expr::Apply(Op::Or, branches) => {
                let each = branches.into_iter().map(|branch| self.within(link.clone(), vec![branch], &[]));
                each.collect::<Option<Vec<_>>>().map(|links| links.concat())
            }
            _ => None,
        }
    }
}

fn scans_collection(list: &Expr) -> bool {
    list.contains(&mut |expr| matches!(expr, Expr::Apply(Op::Collection(_), _)))
}

impl Link {
    fn side(&self, expr: &Expr) -> Side {
        let vars = expr.free_vars(&[]);
        let is_own = |var: &&Var| **var == self.record || self.own.loops.iter().any(|each| each.var == **var);
        match vars.iter().filter(is_own).count() {
            _ if vars.iter().any(|var| self.mixed.contains(var)) => Side::Both,
            0 => Side::Outer,
            own if own == vars.len() => Side::Own,
            _ => Side::Both,
        }
    }

    /// A list that may be as long as a collection is not gone through for each record.
    fn enter(&mut self, var: Var, list: &Expr, is_long: bool) {
        let each = Loop { var, source: Source::List(list.clone()), filters: Vec::new() };
        match self.side(list) {
            Side::Own if !is_long => self.own.loops.push(each),
            Side::Outer if !is_long => self.outer.loops.push(each),
            _ => self.mixed.push(var),
        }
    }

    /// The record's side and the outer one.
    fn across(&self, a: &Expr, b: &Expr) -> Option<(Expr, Expr)> {
        match (self.side(a), self.side(b)) {
            (Side::Own, Side::Outer) => Some((a.clone(), b.clone())),
            (Side::Outer, Side::Own) => Some((b.clone(), a.clone())),
            _ => None,
        }
    }

    fn alike(mut self, filter: &Expr) -> Option<Self> {
        let (texts, threshold, is_exact) = thresholds::of(filter)?;
        let (own, outer) = self.across(&texts[0], &texts[1])?;
        self.own.parts.push(own);
        self.outer.parts.push(outer);
        Some(Self {
            likeness: Some(Likeness { threshold, exactly: is_exact.then(|| filter.clone()) }),
            ..self
        })
    }

    fn trimmed(mut self) -> Self {
        for Tuples { loops, parts } in [&mut self.own, &mut self.outer] {
            for at in (0..loops.len()).rev() {
                let mut readers = loops[at + 1..].iter().flat_map(|each| each.source.exprs()).chain(&*parts);
                if !readers.any(|expr| expr.free_vars(&[]).contains(&loops[at].var)) {
                    loops.remove(at);
                }
            }
        }
        self
    }

    /// Its own tuples as an index sees them, with variables from `first_var` on, so that rules can share the index.
    pub fn indexed(&self, first_var: Var) -> Tuples {
        let mut tuples = self.own.clone();
        let renamed = self.own.loops.iter().map(|each| each.var).zip(first_var..);
        for (old, new) in [(self.record, SUBJECT)].into_iter().chain(renamed) {
            tuples.exprs_mut().for_each(|expr| expr.substitute(old, &Expr::var(new)));
        }
        tuples.loops.iter_mut().zip(first_var..).for_each(|(each, var)| each.var = var);
        tuples
    }
}

impl Tuples {
    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.loops.iter_mut().flat_map(|each| each.source.exprs_mut()).chain(&mut self.parts)
    }

    /// The form that [`Expr::as_tuples`] reads.
    pub fn expr(&self) -> Expr {
        let element = Expr::Apply(Op::List, self.parts.clone());
        if self.loops.is_empty() {
            return element;
        }
        Scan::new(Aggregate::List, self.loops.clone(), element, Site::default()).into()
    }
}
