//! Conditions, null guards, and the many spellings of each.

use super::{Generator, Scope, Type};
use crate::policies::ast::Expr;

const OPPOSITES: [(&str, &str); 4] = [("==", "!="), ("<", ">="), (">", "<="), ("in", "not in")];
pub const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl Generator<'_> {
    pub(super) fn condition(&mut self, scope: &Scope, depth: usize) -> Expr {
        let Some(less) = depth.checked_sub(1) else { return self.comparison(scope, 0) };
        match self.dice.below(20) {
            0..=6 => self.quantified(scope, less),
            7..=11 => self.comparison(scope, depth),
            12..=14 => self.membership(scope, less),
            15..=17 => {
                let mut guarded = scope.clone();
                let both = self.assumed(&mut guarded, less).op("and", self.condition(&guarded, less));
                if self.dice.percent(50) { self.negated(both) } else { both }
            }
            18 => self.value(scope, &Type::Bool, less),
            _ if self.dice.percent(50) => {
                Expr::Between([(); 3].map(|()| self.value(scope, &Type::Number, less)).into())
            }
            _ => self.value(scope, &Type::Text, less).op("in", self.leaf(scope, &Type::Text)),
        }
    }

    fn comparison(&mut self, scope: &Scope, depth: usize) -> Expr {
        let (left, operator, right) = match self.dice.below(10) {
            0 => {
                let ty = self.any_type(scope);
                (self.value(scope, &ty, depth), self.dice.pick(&["==", "!="]), self.value(scope, &ty, depth))
            }
            1 | 2 => {
                let ty = self.scalar_type();
                (self.maybe(scope, &ty, depth), self.dice.pick(&["==", "!="]), self.leaf(scope, &ty))
            }
            _ => {
                let ty = if depth > 0 && self.dice.percent(70) { Type::Number } else { self.scalar_type() };
                (self.value(scope, &ty, depth), self.dice.pick(&COMPARISONS), self.leaf(scope, &ty))
            }
        };
        self.either_way(left, operator, right)
    }

    pub(super) fn either_way(&mut self, left: Expr, operator: &'static str, right: Expr) -> Expr {
        if self.dice.percent(50) { left.op(operator, right) } else { right.op(operator, left) }
    }

    fn membership(&mut self, scope: &Scope, depth: usize) -> Expr {
        let mut ty = if self.dice.percent(15) { Type::Thing } else { self.scalar_type() };
        if !scope.can_make(&ty) {
            ty = Type::Text;
        }
        let list = if ty.has_order() && self.dice.percent(20) {
            // Long enough to be hashed, with few values so that some are left out.
            let choices = [(); 3].map(|()| self.leaf(&scope.emptied(), &ty));
            Expr::List(self.dice.several(7, 12, |dice| dice.pick(&choices)))
        } else {
            self.value(scope, &ty.clone().list(), depth + 1)
        };
        self.value(scope, &ty, depth.min(1)).op(self.dice.pick(&["in", "not in"]), list)
    }

    /// A condition. What it shows to be present where it holds is added to the scope.
    pub(super) fn assumed(&mut self, scope: &mut Scope, depth: usize) -> Expr {
        if self.dice.percent(50) { self.guard(scope, depth).0 } else { self.condition(scope, depth) }
    }

    /// A null guard, and the value that it adds to the scope.
    pub(super) fn guard(&mut self, scope: &mut Scope, depth: usize) -> (Expr, Expr, Type) {
        let named = scope.nullable.last().filter(|_| self.dice.percent(50)).cloned();
        let (value, ty) = named.unwrap_or_else(|| {
            let ty = self.element_type(scope);
            (self.maybe(scope, &ty, depth), ty)
        });
        let tested = match ty {
            Type::Thing if self.dice.percent(30) => Expr::OptionalField(value.clone().into(), "limit"),
            _ => value.clone(),
        };
        let guard = if self.dice.percent(75) {
            self.either_way(tested, "!=", Expr::Null)
        } else {
            Expr::Not(self.either_way(tested, "==", Expr::Null).into())
        };
        scope.add(value.clone(), ty.clone());
        (guard, value, ty)
    }

    /// The opposite, with `not` pushed in some of the way.
    pub(super) fn negated(&mut self, condition: Expr) -> Expr {
        if self.dice.percent(25) {
            return Expr::Not(condition.into());
        }
        match condition {
            Expr::Not(inner) => *inner,
            Expr::Binary(left, "and", right) => self.negated(*left).op("or", self.negated(*right)),
            Expr::Binary(left, "or", right) => self.negated(*left).op("and", self.negated(*right)),
            Expr::Binary(left, operator, right) if operator != "??" => {
                let (a, b) = OPPOSITES.into_iter().find(|(a, b)| [*a, *b].contains(&operator)).unwrap();
                left.op(if a == operator { b } else { a }, *right)
            }
            other => Expr::Not(other.into()),
        }
    }
}
