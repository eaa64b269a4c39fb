//! Which fields of a record are read on behalf of others, so that an edit to any other field stays its own.

use std::collections::BTreeSet;

use crate::facts::ShapeId;
use crate::policy::{Aggregate, Body, Expr, FieldRef, IndexId, IndexSet, Op, Program, Reuse, SUBJECT, Test};

impl Program {
    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let of_rules = self
            .rules
            .iter()
            .flat_map(|rule| [rule.body.deciding_exprs(), rule.body.wording_exprs()].concat());
        of_rules.chain(self.indexes.iter().flat_map(|index| index.exprs()))
    }

    pub(super) fn probes_of(&self, body: &Body) -> IndexSet {
        let mut probes = IndexSet::default();
        body.deciding_exprs().into_iter().for_each(|expr| self.note_probes(expr, &mut probes));
        if let Body::Checks { checks, .. } = body {
            for check in checks {
                if let Test::Unique(_, index) = check.test {
                    probes.insert(index);
                }
            }
        }
        probes
    }

    fn note_probes(&self, expr: &Expr, probes: &mut IndexSet) {
        expr.visit(|expr| match expr {
            Expr::Apply(Op::Lookup(collection), _) => {
                self.collections[*collection].key_index.into_iter().for_each(|index| probes.insert(index))
            }
            Expr::Scan(scan) => {
                scan.loops
                    .iter()
                    .flat_map(|each| each.source.indexes())
                    .for_each(|index| probes.insert(*index));
                if let Some((_, Reuse::Ranges(ranges))) = &scan.reuse {
                    ranges.exprs().into_iter().for_each(|expr| self.note_probes(expr, probes));
                }
            }
            _ => {}
        });
    }

    /// The slots of a shape that are read from anything but the subject. `None` stands for all of them.
    pub fn exposed_slots(&self, shape: ShapeId) -> Option<BTreeSet<usize>> {
        let mut slots = BTreeSet::new();
        let mut note = |fields: &[FieldRef]| {
            slots.extend(fields.iter().filter(|field| field.shape == shape).map(|field| field.slot))
        };
        for expr in self.exprs() {
            expr.visit(|expr| match expr {
                Expr::Path(var, fields) if *var != SUBJECT => note(fields),
                Expr::Apply(Op::Field(field), _) => note(&[*field]),
                _ => {}
            });
        }
        (!self.reads_whole_records).then_some(slots)
    }

    /// The slots that an index's keys and scans read of its records. `None` if a scan passes records on whole.
    pub fn scanned_slots(&self, index: IndexId) -> Option<BTreeSet<usize>> {
        let plan = &self.indexes[index];
        let own_fields =
            plan.keys.iter().flat_map(Expr::fields_read).chain(self.collections[plan.collection].key);
        let shape = self.collections[plan.collection].shape;
        let mut slots: Vec<_> =
            own_fields.filter(|field| field.shape == shape).map(|field| Some(field.slot)).collect();
        for expr in self.exprs() {
            expr.visit(|expr| {
                let Expr::Scan(scan) = expr else { return };
                let over_index = scan.loops.iter().filter(|each| each.source.indexes().contains(&index));
                for each in over_index {
                    let counted = scan.aggregate == Aggregate::Count && scan.element == Expr::var(each.var);
                    scan.children().skip(counted.into()).for_each(|child| {
                        child.visit(|expr| {
                            if let Expr::Path(var, fields) = expr
                                && *var == each.var
                            {
                                slots.push(fields.first().map(|field| field.slot));
                            }
                        });
                    });
                }
            });
        }
        slots.into_iter().collect()
    }
}
