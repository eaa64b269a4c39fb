//! What a condition tells about null.

use super::Checker;
use crate::facts::Value;
use crate::policy::{Comparison, Expr, Op};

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

/// Every `when` is evaluated before the first `require`. One that leans on a `require` above it to
/// rule out null is therefore made to hold where that `require` is about to fail.
pub fn independent_of(required: &[Expr], condition: Expr) -> Expr {
    let is_read = |guarded: &&Expr| {
        condition.contains(&mut |expr| match (expr, guarded) {
            (Expr::Path(var, fields), Expr::Path(other, prefix)) => {
                var == other && !prefix.is_empty() && fields.starts_with(prefix)
            }
            _ => expr == *guarded,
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
