//! Chooses how a loop over a collection gets its records, and the indexes that this takes.

use std::mem;

use super::links::{self, Link, Tuples};
use super::{Planner, thresholds};
use crate::policy::{
    Aggregate, CollectionId, Comparison, Expr, Found, IndexId, IndexPlan, IndexRole, Loop, Op, Probe,
    SUBJECT, Source, Var,
};

impl Planner<'_> {
    /// The first of `loops` runs over the collection.
    pub(super) fn source(&mut self, collection: CollectionId, loops: &mut [Loop]) -> Source {
        let (mut own, keys) = take_equalities(&mut loops[0]);
        let finds_one =
            self.keys[collection].is_some_and(|key| own.contains(&Expr::Path(SUBJECT, vec![key])));
        if let Some(links) = links::find(loops, (&own, &keys), &mut self.vars).filter(|_| !finds_one) {
            return self.linked(collection, links, &mut loops[0]);
        }
        let is_own = self.subject == Some(collection)
            && own.iter().map(Expr::unnamed).eq(keys.iter().map(Expr::unnamed));
        self.keys_of(collection, own.iter_mut());
        let index = self.index(collection, own, IndexRole::Equality);
        self.indexes[index].is_read_by_members |= is_own;
        Source::Group(Probe { index, keys, own: is_own, is_searched: false })
    }

    fn linked(&mut self, collection: CollectionId, links: Vec<Link>, each: &mut Loop) -> Source {
        let indexes: Vec<_> = links.iter().map(|link| self.search_index(collection, link)).collect();
        let mut is_plain = false;
        if let [Link { own, outer, likeness, .. }] = &links[..]
            && outer.loops.is_empty()
        {
            let Some(likeness) = likeness else {
                return Source::Group(Probe {
                    index: indexes[0],
                    keys: outer.parts.clone(),
                    own: false,
                    is_searched: true,
                });
            };
            if own.loops.is_empty() {
                each.filters.retain(|filter| Some(filter) != likeness.exactly.as_ref());
                is_plain =
                    each.filters.iter().all(|filter| self.leaves_out_subject(filter, collection, each.var));
            }
        }
        let plan = |Link { mut outer, .. }| {
            outer.exprs_mut().for_each(|expr| self.expr(expr));
            outer.expr()
        };
        let wanted = links.into_iter().map(plan).collect();
        Source::Found(Box::new(Found { indexes, wanted, is_plain, enough: usize::MAX }))
    }

    fn search_index(&mut self, collection: CollectionId, link: &Link) -> IndexId {
        let mut own = link.indexed(self.first_index_var);
        let last_read = |tuples: &Tuples| tuples.parts.last().map(Expr::fields_read);
        let seeks_own = self.subject.is_none_or(|subject| subject == collection)
            && last_read(&own) == last_read(&link.outer);
        self.keys_of(collection, own.exprs_mut());
        let role = link
            .likeness
            .as_ref()
            .map_or(IndexRole::Elements, |likeness| IndexRole::Texts(likeness.threshold));
        let index = self.index(collection, vec![own.expr()], role);
        self.indexes[index].is_sought_by_members |= seeks_own && self.repeated;
        index
    }

    /// Whether this is `q != p`, or the same of their keys.
    fn leaves_out_subject(&self, filter: &Expr, collection: CollectionId, var: Var) -> bool {
        let (Expr::Apply(Op::Compare(Comparison::NotEqual), sides), Some(key)) =
            (filter, self.keys[collection])
        else {
            return false;
        };
        let compares = |fields: Vec<_>| {
            [var, SUBJECT].iter().all(|var| sides.contains(&Expr::Path(*var, fields.clone())))
        };
        self.subject == Some(collection) && (compares(vec![key]) || compares(Vec::new()))
    }

    /// Plans what an index works out for each record.
    fn keys_of<'e>(&mut self, collection: CollectionId, keys: impl Iterator<Item = &'e mut Expr>) {
        let outer = (self.subject.replace(collection), mem::replace(&mut self.repeated, true));
        keys.for_each(|key| self.expr(key));
        (self.subject, self.repeated) = outer;
    }

    pub(super) fn index(&mut self, collection: CollectionId, keys: Vec<Expr>, role: IndexRole) -> IndexId {
        let serves = |index: &IndexPlan| {
            index.collection == collection
                && index.keys == keys
                && (index.role == role || index.role == IndexRole::Key && role == IndexRole::Equality)
        };
        self.indexes.iter().position(serves).unwrap_or_else(|| {
            self.indexes.push(IndexPlan::new(collection, keys, role));
            self.indexes.len() - 1
        })
    }
}

/// Lets a count of found records that is compared with a constant stop once it is past that.
pub fn stop_counting_early(test: &mut Expr) -> Option<()> {
    let (_, _, bound) = thresholds::against_number(test)?;
    let enough = usize::try_from(bound.round(0).ok()?.to_i64()?).ok()? + 1;
    let Expr::Apply(_, sides) = test else { return None };
    let side = sides
        .iter_mut()
        .find(|side| matches!(side.unnamed(), Expr::Scan(_)) && !side.may_divide_by_zero())?;
    // A name is left out, as its other uses want the whole count.
    let Expr::Scan(mut scan) = side.unnamed().clone() else { return None };
    let (Aggregate::Count, Source::Found(found)) = (scan.aggregate, &mut scan.loops[0].source) else {
        return None;
    };
    found.enough = enough;
    *side = Expr::Scan(scan);
    Some(())
}

/// Takes the equalities out of a loop's filters, up to the first filter that may fault. It gives the
/// record's sides, which now read it as the subject, and the outer ones.
fn take_equalities(each: &mut Loop) -> (Vec<Expr>, Vec<Expr>) {
    let (mut pairs, mut blocked) = (Vec::new(), false);
    each.filters.retain(|filter| {
        blocked |= filter.may_divide_by_zero();
        let pair = equality(filter, each.var).filter(|_| !blocked);
        pair.map(|pair| pairs.push(pair)).is_none()
    });
    // Scans that name the same fields in another order share an index.
    pairs.sort_by_key(|(own, _)| if let Expr::Path(_, fields) = own { Some(fields.clone()) } else { None });
    pairs.iter_mut().for_each(|(own, _)| own.substitute(each.var, &Expr::var(SUBJECT)));
    pairs.into_iter().unzip()
}

/// The side of `a == b` that reads only `var`, and the side that does not read it.
fn equality(filter: &Expr, var: Var) -> Option<(Expr, Expr)> {
    let Expr::Apply(Op::Compare(Comparison::Equal), sides) = filter else { return None };
    let splits = |(inner, outer): &(&Expr, &Expr)| {
        inner.free_vars(&[]) == [var] && !outer.free_vars(&[]).contains(&var)
    };
    [(&sides[0], &sides[1]), (&sides[1], &sides[0])]
        .into_iter()
        .find(splits)
        .map(|(inner, outer)| (inner.clone(), outer.clone()))
}
