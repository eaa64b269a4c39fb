//! Which field of the subject a finding points at.

use crate::policy::{Aggregate, Expr, Op, SUBJECT, Segment, Var};

type Pointer = Vec<Segment>;

/// The field that an `at` clause names.
pub fn named_field(expr: &Expr) -> Option<Pointer> {
    Search { loops: Vec::new(), through_names: false }.field(expr)
}

/// The first field that a clause reads: in its own text if it reads any there, and else through its `let`s.
pub fn first_field(exprs: &[Expr]) -> Pointer {
    let search = |through_names| {
        exprs.iter().find_map(|expr| Search { loops: Vec::new(), through_names }.first(expr, SUBJECT))
    };
    search(false).or_else(|| search(true)).unwrap_or_default()
}

struct Search {
    /// Variables that range over a list within the subject.
    loops: Vec<(Var, Pointer)>,
    through_names: bool,
}

impl Search {
    fn field(&self, expr: &Expr) -> Option<Pointer> {
        let (mut pointer, last) = match expr.unnamed() {
            Expr::Path(var, fields) => {
                let root = if *var == SUBJECT {
                    &Vec::new()
                } else {
                    &self.loops.iter().find(|(own, _)| own == var)?.1
                };
                return Some(
                    root.iter().cloned().chain(fields.iter().copied().map(Segment::Field)).collect(),
                );
            }
            Expr::Apply(Op::Field(field), args) => (self.field(&args[0])?, Segment::Field(*field)),
            Expr::Apply(Op::Element, args) => {
                (self.field(&args[0])?, Segment::Element(Box::new([args[0].clone(), args[1].clone()])))
            }
            _ => return None,
        };
        pointer.push(last);
        Some(pointer)
    }

    /// The first field read that lies within what `root` stands for.
    fn first(&mut self, expr: &Expr, root: Var) -> Option<Pointer> {
        let within_root = |pointer: &Pointer| match root {
            SUBJECT => !pointer.is_empty(),
            _ => pointer.iter().any(|segment| matches!(segment, Segment::StoppedAt(var) if *var == root)),
        };
        if let Some(pointer) = self.field(expr) {
            return Some(pointer).filter(within_root);
        }
        match expr {
            Expr::Apply(Op::Named(_), _) if !self.through_names => return None,
            Expr::Scan(scan) => {
                let outer = self.loops.len();
                for each in &scan.loops {
                    if let Some(mut pointer) = each.source.exprs().first().and_then(|list| self.field(list)) {
                        pointer.push(Segment::StoppedAt(each.var));
                        self.loops.push((each.var, pointer));
                    }
                }
                if let Some((var, element)) =
                    self.loops[outer..].last().cloned().filter(|_| scan.aggregate == Aggregate::All)
                {
                    return self.first(&scan.element, var).or(Some(element)).filter(within_root);
                }
            }
            _ => {}
        }
        expr.children().find_map(|child| self.first(child, root))
    }
}
