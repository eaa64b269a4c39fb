//! What a condition tells about null.

use super::Checker;
use crate::facts::Value;
use crate::policy::{Comparison, Expr, Op, Var};

impl Checker<'_> {
    /// Notes what cannot be null where `condition` comes out as `outcome`.
    pub(super) fn assume(&mut self, condition: &Expr, outcome: bool) {
        let Expr::Apply(op, args) = condition.unnamed() else { return };
        match (op, outcome, args.as_slice()) {
            (Op::Not, _, [inner]) => self.assume(inner, !outcome),
            (Op::And, true, _) | (Op::Or, false, _) => args.iter().for_each(|arg| self.assume(arg, outcome)),
            (Op::Compare(Comparison::NotEqual), true, _) | (Op::Compare(Comparison::Equal), false, _) => {
                if let [value, Expr::Const(Value::Null)] | [Expr::Const(Value::Null), value] = args.as_slice()
                {
                    self.assume_present(value);
                }
            }
            _ => {}
        }
    }

    pub(super) fn is_guarded(&self, value: &Expr) -> bool {
        self.scope.guards.iter().any(|guarded| alike(guarded, value, &mut Vec::new()))
    }

    /// If `a?.b` is there, so is `a`.
    fn assume_present(&mut self, value: &Expr) {
        match value.unnamed() {
            Expr::Apply(Op::Field(_), base) => self.assume_present(&base[0]),
            Expr::Path(var, fields) => {
                self.scope
                    .guards
                    .extend((0..fields.len()).map(|len| Expr::Path(*var, fields[..len].to_vec())));
            }
            _ => {}
        }
        self.scope.guards.push(value.unnamed().clone());
    }

    /// Forgets, afterwards, what `check` assumed and the variables that it bound.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (guards, locals) = (self.scope.guards.len(), self.scope.locals.len());
        let result = check(self);
        self.scope.guards.truncate(guards);
        self.scope.locals.truncate(locals);
        result
    }
}

/// Equal but for the variables of their loops, which are new at each use of a constant or a `def`.
/// `bound` pairs those of the loops around them.
fn alike(a: &Expr, b: &Expr, bound: &mut Vec<(Var, Var)>) -> bool {
    let (a, b, outer) = (a.unnamed(), b.unnamed(), bound.len());
    let same_head = match (a, b) {
        (Expr::Const(a), Expr::Const(b)) => a == b,
        (Expr::Path(a, a_fields), Expr::Path(b, b_fields)) => {
            let pair = bound.iter().rfind(|pair| pair.0 == *a || pair.1 == *b);
            a_fields == b_fields && pair.map_or(a == b, |pair| *pair == (*a, *b))
        }
        (Expr::Apply(a, a_args), Expr::Apply(b, b_args)) => a == b && a_args.len() == b_args.len(),
        (Expr::Scan(a), Expr::Scan(b)) => {
            bound.extend(a.loops.iter().zip(&b.loops).map(|(a, b)| (a.var, b.var)));
            let [a_filters, b_filters] = [a, b].map(|scan| scan.loops.iter().map(|each| each.filters.len()));
            a.aggregate == b.aggregate && a_filters.eq(b_filters)
        }
        _ => false,
    };
    let same = same_head && a.children().zip(b.children()).all(|(a, b)| alike(a, b, bound));
    bound.truncate(outer);
    same
}

/// Every `when` is evaluated before the first `require`. One that leans on a `require` above it to
/// rule out null is therefore made to hold where that `require` is about to fail.
pub fn independent_of(required: &[Expr], condition: Expr) -> Expr {
    let is_read = |guarded: &&Expr| {
        condition.contains(&mut |expr| match (expr, guarded) {
            (Expr::Path(var, fields), Expr::Path(other, prefix)) => {
                var == other && !prefix.is_empty() && fields.starts_with(prefix)
            }
            _ => alike(expr, guarded, &mut Vec::new()),
        })
    };
    let is_null =
        |guarded: &Expr| Expr::compare(Comparison::Equal, guarded.clone(), Expr::Const(Value::Null));
    let mut ways: Vec<_> = required.iter().filter(is_read).map(is_null).collect();
    if ways.is_empty() {
        return condition;
    }
    ways.push(condition);
    Expr::Apply(Op::Or, ways)
}
