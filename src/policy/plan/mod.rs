//! The planner. It turns what ties a scan to outer values into index probes, and marks work that a group can share.
//!
//! INVARIANT: planning changes no result, and hides no division by zero. It may skip records that a filter
//! rules out, and with them an overflow or the budget that they would have spent. Those two are limits of ours,
//! not flaws of the data: the result is the one that exact arithmetic without limits gives.

mod exposure;
mod links;
mod regions;
mod rewrite;
mod sharing;
mod sources;
mod thresholds;

use std::sync::Arc;

use super::{
    Body, CollectionId, Comparison, Expr, FieldRef, IndexPlan, IndexRole, Op, Program, Reuse, SUBJECT, Scan,
    Source, Test, Var, Wording,
};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile};
use crate::facts::{Key, Number};

/// A constant list longer than this is searched by hash.
const SHORT_LIST: usize = 8;

pub fn plan(program: &mut Program, files: &[SourceFile], diagnostics: &mut Diagnostics) {
    let mut indexes = Vec::new();
    for (id, collection) in program.collections.iter_mut().enumerate() {
        collection.rules =
            (0..program.rules.len()).filter(|rule| program.rules[*rule].collection == Some(id)).collect();
        collection.key_index = collection.key.map(|key| {
            indexes.push(IndexPlan::new(id, vec![Expr::Path(SUBJECT, vec![key])], IndexRole::Key));
            indexes.len() - 1
        });
    }
    let first_index_var = program.vars;
    let keys: Vec<_> = program.collections.iter().map(|collection| collection.key).collect();
    for rule in &mut program.rules {
        let key = rule.collection.and_then(|id| keys[id]);
        let mut planner = Planner {
            indexes: &mut indexes,
            keys: &keys,
            first_index_var,
            vars: first_index_var + links::DEEPEST,
            likeness: None,
            subject: rule.collection,
            repeated: rule.collection.is_some() && !key.is_some_and(|key| is_for_one(&rule.body, key)),
            all_pairs: Vec::new(),
        };
        planner.body(&mut rule.body);
        program.vars = program.vars.max(planner.vars);
        program.compares_all_pairs |= !planner.all_pairs.is_empty();
        for (site, collection) in planner.all_pairs {
            let message = format!(
                "`{}` compares every pair of records, as it scans all of `{}` for each",
                rule.name, program.collections[collection].name
            );
            let help =
                "narrow the scan with an equality such as `q.client == p.client`, placed before any division"
                    .to_owned();
            diagnostics.push(site.mark(files, Diagnostic::warning("all_pairs", message).with_help(help)));
        }
    }
    program.indexes = indexes;
    for id in 0..program.rules.len() {
        program.rules[id].probes = program.probes_of(&program.rules[id].body);
    }
    for id in 0..program.collections.len() {
        program.collections[id].exposed = program.exposed_slots(program.collections[id].shape);
    }
}

/// Whether the first `when` names one record by its key, so that the rest runs just once.
fn is_for_one(body: &Body, key: FieldRef) -> bool {
    let Body::Checks { conditions, .. } = body else { return false };
    let Some(Expr::Apply(Op::Compare(Comparison::Equal), sides)) = conditions.first() else { return false };
    sides.contains(&Expr::Path(SUBJECT, vec![key])) && sides.iter().any(|side| matches!(side, Expr::Const(_)))
}

struct Planner<'a> {
    indexes: &'a mut Vec<IndexPlan>,
    /// By collection.
    keys: &'a [Option<FieldRef>],
    /// The searches' own variables start here.
    first_index_var: Var,
    vars: usize,
    /// A similarity that the rule has compared a best match with.
    likeness: Option<Number>,
    /// The collection of the record that `SUBJECT` holds.
    subject: Option<CollectionId>,
    /// Whether the expression at hand runs once for each of many records.
    repeated: bool,
    all_pairs: Vec<(super::Site, CollectionId)>,
}

impl Planner<'_> {
    fn body(&mut self, body: &mut Body) {
        match body {
            Body::Checks { conditions, checks } => {
                conditions.iter_mut().for_each(|condition| self.expr(condition));
                for check in checks {
                    match (&mut check.test, self.subject) {
                        (Test::Require(condition), _) => self.expr(condition),
                        (Test::Unique(keys, index), subject) => {
                            keys.iter_mut().for_each(|key| self.expr(key));
                            *index = self.index(
                                subject.unwrap_or_default(),
                                keys.clone(),
                                IndexRole::Unique(conditions.clone()),
                            );
                        }
                    }
                    self.wording(&mut check.wording);
                }
            }
            Body::Rubric(rubric) => {
                let measures = rubric
                    .criteria
                    .iter_mut()
                    .map(|each| &mut each.measure)
                    .chain(rubric.caps.iter_mut().map(|each| &mut each.measure));
                measures.flat_map(|measure| measure.exprs_mut()).for_each(|expr| self.expr(expr));
            }
            Body::Review { condition, wording, .. } => {
                self.expr(condition);
                self.wording(wording);
            }
        }
    }

    /// Wording runs only for findings that are shown, so its cost draws no warning.
    fn wording(&mut self, wording: &mut Wording) {
        let warned = self.all_pairs.len();
        wording.exprs_mut().for_each(|expr| self.expr(expr));
        self.all_pairs.truncate(warned);
    }

    fn expr(&mut self, expr: &mut Expr) {
        self.likeness = thresholds::expose_search(expr, &mut self.vars).or(self.likeness.take());
        rewrite::expose_scan(expr, &mut self.vars);
        let near = self.likeness.as_ref().filter(|_| matches!(expr, Expr::Scan(_)));
        let near = near.and_then(|bound| thresholds::best_above(expr, bound, &mut self.vars));
        match expr {
            Expr::Scan(scan) => self.scan(scan),
            Expr::Apply(op @ Op::InList, args) if matches!(&args[1], Expr::Const(list) if list.list_len() > Some(SHORT_LIST)) =>
            {
                if let Some(Expr::Const(list)) = args.pop() {
                    *op = Op::InSet(Arc::new(list.elements().map(|element| Key::of(&element)).collect()));
                }
                self.expr(&mut args[0]);
            }
            _ => expr.children_mut().into_iter().for_each(|child| self.expr(child)),
        }
        // A best match that is near is found by search. Only where there is none are all records tried.
        if let Some(mut near) = near {
            self.scan(&mut near);
            *expr = Expr::Apply(Op::Default, vec![near.into(), std::mem::replace(expr, Expr::TRUE)]);
        }
        sources::stop_counting_early(expr);
    }

    fn scan(&mut self, scan: &mut Scan) {
        rewrite::normalize(scan, &mut self.vars);
        for position in 0..scan.loops.len() {
            if let Some(collection) = scan.loops[position].source.collection() {
                scan.loops[position].source = self.source(collection, &mut scan.loops[position..]);
            }
        }
        // A list that the scan starts from is planned first, as its probe may be this scan's anchor.
        let (was_repeated, warned) = (self.repeated, self.all_pairs.len());
        if let Source::List(list) = &mut scan.loops[0].source {
            self.expr(list);
        }
        if let (Some(reuse), Some(anchor)) = (sharing::find(scan), scan.anchor()) {
            let index = &mut self.indexes[anchor.index];
            scan.reuse = Some((index.memos, reuse));
            index.memos += 1;
            self.all_pairs.truncate(warned);
        }
        let is_shared = match &mut scan.reuse {
            Some((_, Reuse::Ranges(ranges))) => {
                // These are copies, whose originals draw any warning.
                ranges.exprs_mut().into_iter().for_each(|expr| self.expr(expr));
                self.all_pairs.truncate(warned);
                ranges.is_complete || ranges.region.sides() > 1
            }
            reuse => reuse.is_some(),
        };

        scan.guards.iter_mut().for_each(|guard| self.expr(guard));
        for (position, each) in scan.loops.iter_mut().enumerate() {
            match &mut each.source {
                Source::List(list) if position > 0 => self.expr(list),
                Source::List(_) => {}
                Source::Found(_) => self.repeated = true,
                Source::Group(probe) => {
                    let narrowed = probe.keys.iter().any(|key| !key.free_vars(&[]).is_empty());
                    if self.repeated && !narrowed && (position > 0 || !is_shared) {
                        self.all_pairs.push((scan.site, self.indexes[probe.index].collection));
                    }
                    probe.keys.iter_mut().for_each(|key| self.expr(key));
                    self.repeated = true;
                }
            }
            each.filters.iter_mut().for_each(|filter| self.expr(filter));
        }
        self.expr(&mut scan.element);
        self.repeated = was_repeated;
    }
}
