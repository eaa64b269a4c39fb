//! Expressions of a given type.

use super::{Generator, Scope, Type};
use crate::policies::ast::Expr;
use crate::policies::data::{COLLECTIONS, NUMBERS, TEXTS};

impl Generator<'_> {
    /// A value that is never null. The scope must be able to make one.
    pub(super) fn value(&mut self, scope: &Scope, ty: &Type, depth: usize) -> Expr {
        if depth == 0 || self.dice.percent(15) {
            return self.leaf(scope, ty);
        }
        let depth = depth - 1;
        match (self.dice.below(14), ty) {
            (0, _) => self.defined(scope, ty, false, depth),
            (1, _) => self.maybe(scope, ty, depth).op("??", self.value(scope, ty, depth)),
            (2, _) => self.choice(scope, ty, depth),
            (_, Type::Bool) => self.condition(scope, depth + 1),
            (_, Type::Number) => self.number(scope, depth),
            (_, Type::Text) => self.text(scope, depth),
            (_, Type::List(element)) => self.list(scope, element, depth),
            (3..=6, Type::Date) => {
                let function = self.dice.pick(&["add_days", "add_months"]);
                Expr::call(function, [self.value(scope, ty, depth), self.count()])
            }
            _ => self.leaf(scope, ty),
        }
    }

    pub(super) fn leaf(&mut self, scope: &Scope, ty: &Type) -> Expr {
        let literal = if *ty == Type::Thing.list() { 50 } else { 12 };
        let must_read = ty.holds_records() && !(*ty == Type::Thing.list() && scope.reads_collections);
        if (must_read || !self.dice.percent(literal))
            && let Some(path) = self.path(scope, ty, false)
        {
            return path;
        }
        match ty {
            Type::Bool => Expr::Bool(self.dice.percent(50)),
            Type::Number if self.dice.percent(10) => Expr::Negate(Expr::Number("2").into()),
            Type::Number => Expr::Number(self.dice.pick(&NUMBERS)),
            Type::Text => Expr::Text(self.dice.pick(&TEXTS)),
            Type::Date if self.dice.percent(30) => Expr::name("today"),
            Type::Date => Expr::Date(self.dice.pick(&[1, 2, 3])),
            Type::List(element) if **element == Type::Thing && scope.reads_collections => {
                Expr::name(self.collection())
            }
            Type::List(element) => {
                Expr::List((0..self.dice.between(1, 3)).map(|_| self.leaf(scope, element)).collect())
            }
            Type::Thing | Type::Part => unreachable!("no record is in scope"),
        }
    }

    /// Mostly one collection, so that rules often scan their own.
    pub(super) fn collection(&mut self) -> &'static str {
        if self.dice.percent(50) { COLLECTIONS[0] } else { self.dice.pick(&COLLECTIONS) }
    }

    fn path(&mut self, scope: &Scope, ty: &Type, optional: bool) -> Option<Expr> {
        let paths = scope.paths(ty, optional);
        let newest = paths.len().checked_sub(1)?;
        let from = if self.dice.percent(40) { newest } else { self.dice.below(paths.len()) };
        Some(self.dice.pick(&paths[from]))
    }

    /// A value that may be null.
    pub(super) fn maybe(&mut self, scope: &Scope, ty: &Type, depth: usize) -> Expr {
        let less = depth.saturating_sub(1);
        let made = match self.dice.below(12) {
            0..=3 => self.path(scope, ty, true),
            4 | 5 => scope.nullable.iter().rfind(|(_, own)| own == ty).map(|(name, _)| name.clone()),
            6 | 7 => self.optional_field(scope, ty, less),
            8 if depth > 0 && scope.can_make(ty) => Some(self.defined(scope, ty, true, less)),
            9 | 10 if depth > 0 && ty.has_order() => {
                let functions =
                    if *ty == Type::Number { &["min", "max", "mean", "median"][..] } else { &["min", "max"] };
                let function = self.dice.pick(functions);
                Some(self.aggregate(scope, function, ty, less))
            }
            _ => None,
        };
        made.or_else(|| self.path(scope, ty, true)).unwrap_or_else(|| self.picked(scope, ty, less))
    }

    fn optional_field(&mut self, scope: &Scope, ty: &Type, depth: usize) -> Option<Expr> {
        let owner = self.dice.pick(&[Type::Thing, Type::Thing, Type::Part]);
        let names: Vec<_> =
            owner.fields().iter().filter(|field| field.ty == *ty).map(|field| field.name).collect();
        (!names.is_empty() && scope.can_make(&owner.clone().list()))
            .then(|| Expr::OptionalField(self.maybe(scope, &owner, depth).into(), self.dice.pick(&names)))
    }

    /// A look-up, or an element of a list.
    fn picked(&mut self, scope: &Scope, ty: &Type, depth: usize) -> Expr {
        if *ty == Type::Thing && scope.reads_collections && self.dice.percent(80) {
            return Expr::Lookup(self.collection(), self.value(scope, &Type::Text, depth).into());
        }
        let mut list = self.value(scope, &ty.clone().list(), depth);
        // Behind a name there may be a collection, which takes a key and not a position.
        if *ty == Type::Thing && matches!(list, Expr::Name(_) | Expr::Call(..)) {
            list = Expr::call("distinct", [list]);
        }
        let position = match self.dice.below(4) {
            0 => Expr::Negate(Expr::Number("1").into()),
            1 => self.leaf(scope, &Type::Number),
            _ => Expr::Number(self.dice.pick(&["0", "0", "1"])),
        };
        Expr::Element(list.into(), position.into())
    }

    fn choice(&mut self, scope: &Scope, ty: &Type, depth: usize) -> Expr {
        let mut guarded = scope.clone();
        let condition = self.assumed(&mut guarded, depth);
        let (then, otherwise) = (self.value(&guarded, ty, depth), self.value(scope, ty, depth));
        if self.dice.percent(50) {
            Expr::If([then, condition, otherwise].into())
        } else {
            Expr::If([otherwise, self.negated(condition), then].into())
        }
    }

    pub(super) fn number(&mut self, scope: &Scope, depth: usize) -> Expr {
        let operand = |this: &mut Self| this.value(scope, &Type::Number, depth);
        match self.dice.below(16) {
            0..=2 => operand(self).op(self.dice.pick(&["+", "-", "*"]), operand(self)),
            3 | 4 => operand(self).op(self.dice.pick(&["/", "%"]), self.leaf(scope, &Type::Number)),
            5 => match self.dice.below(5) {
                0 => Expr::Negate(operand(self).into()),
                1 => Expr::call("abs", [operand(self)]),
                2 => Expr::call(
                    self.dice.pick(&["round", "floor", "ceil"]),
                    [operand(self), Expr::Number(self.dice.pick(&["0", "1"]))],
                ),
                3 => operand(self).op("/", operand(self)),
                _ => Expr::call(self.dice.pick(&["min", "max"]), [operand(self), operand(self)]),
            },
            6 => match self.dice.below(3) {
                0 => Expr::call("len", [self.value(scope, &Type::Text, depth)]),
                1 => self.value(scope, &Type::Date, depth).field(self.dice.pick(&["day", "weekday"])),
                _ => Expr::call("days_between", [(); 2].map(|()| self.leaf(scope, &Type::Date))),
            },
            7..=9 => {
                let element = self.element_type(scope);
                Expr::call("len", [self.value(scope, &element.list(), depth + 1)])
            }
            10..=12 => {
                let element = self.element_type(scope);
                self.aggregate(scope, "count", &element, depth)
            }
            _ => self.aggregate(scope, "sum", &Type::Number, depth),
        }
    }

    fn text(&mut self, scope: &Scope, depth: usize) -> Expr {
        let operand = |this: &mut Self| this.value(scope, &Type::Text, depth);
        match self.dice.below(6) {
            0 => operand(self).op("+", operand(self)),
            4 => Expr::call("slice", [operand(self), self.count(), self.count()]),
            5 => Expr::call("replace", [operand(self), Expr::Text("a"), self.leaf(scope, &Type::Text)]),
            1 => Expr::call("join", [self.value(scope, &Type::Text.list(), depth), Expr::Text("")]),
            _ => Expr::call("lower", [operand(self)]),
        }
    }

    /// A small number, of either sign and not always whole.
    fn count(&mut self) -> Expr {
        let number = Expr::Number(self.dice.pick(&NUMBERS));
        if self.dice.percent(30) { Expr::Negate(number.into()) } else { number }
    }

    /// A type of which `scope` can make a list.
    pub(super) fn element_type(&mut self, scope: &Scope) -> Type {
        let record = self.dice.pick(&[Type::Thing, Type::Thing, Type::Thing, Type::Part]);
        if self.dice.percent(45) && scope.can_make(&record.clone().list()) {
            record
        } else {
            self.scalar_type()
        }
    }

    pub(super) fn list(&mut self, scope: &Scope, element: &Type, depth: usize) -> Expr {
        match self.dice.below(10) {
            0 => {
                let ty = element.clone().list();
                self.value(scope, &ty, depth).op("+", self.value(scope, &ty, depth))
            }
            5 => Expr::call(
                "slice",
                [self.value(scope, &element.clone().list(), depth), self.count(), self.count()],
            ),
            6 if *element == Type::Number => Expr::call("range", [self.count()]),
            1 | 2 => self.aggregate(scope, "distinct", element, depth),
            3 | 4 if element.has_order() => self.aggregate(scope, "sorted", element, depth),
            _ => Expr::List(vec![self.sequence_of(scope, element, depth)]),
        }
    }
}
