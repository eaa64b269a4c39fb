//! Rules of every layer, and their clauses.

use super::conditions::COMPARISONS;
use super::{Generator, Scope, Type};
use crate::policies::ast::{Clause, Expr, Layer, Rule, SUBJECT};
use crate::policies::data::COLLECTIONS;

fn when(condition: Expr) -> Clause {
    Clause::When { condition, leans_on: None }
}

fn scope_of(layer: Layer, collection: Option<&str>) -> Scope {
    let mut scope = Scope::new(layer != Layer::Validator);
    if collection.is_some() {
        scope.add(Expr::name(SUBJECT), Type::Thing);
    }
    scope
}

impl Generator<'_> {
    pub(super) fn rules(&mut self) -> Vec<Rule> {
        let mut rules = Vec::new();
        let counts = [
            (Layer::Validator, self.dice.below(2)),
            (Layer::Assertion, self.dice.between(1, 5)),
            (Layer::Rubric, self.dice.below(2)),
            (Layer::Hitl, self.dice.below(2)),
        ];
        for layer in counts.into_iter().flat_map(|(layer, count)| vec![layer; count]) {
            let whole = layer == Layer::Assertion && self.dice.percent(10);
            let collection = if self.dice.percent(60) { COLLECTIONS[0] } else { self.collection() };
            let collection = (!whole).then_some(collection);
            let mut scope = scope_of(layer, collection);
            let checks = matches!(layer, Layer::Validator | Layer::Assertion);
            if !checks {
                let own = |rule: &&Rule| rule.collection == collection && rule.layer != Layer::Rubric;
                rules
                    .iter()
                    .filter(own)
                    .for_each(|rule| scope.add(Expr::Passes(rule.name.clone()), Type::Bool));
            }
            if layer == Layer::Hitl {
                scope.add(Expr::name("score"), Type::Number);
            }
            let mut clauses = self.names(&mut scope);
            clauses.extend(match layer {
                Layer::Rubric => self.rubric(&scope),
                Layer::Hitl => self.review(&mut scope),
                _ => self.checks(&mut scope, layer, collection),
            });
            let warning = checks && self.dice.percent(15);
            rules.push(Rule { name: self.fresh("r"), layer, collection, warning, clauses });
        }
        rules
    }

    fn depth(&mut self) -> usize {
        self.dice.pick(&[1, 1, 1, 2, 2, 2, 3])
    }

    fn names(&mut self, scope: &mut Scope) -> Vec<Clause> {
        let count = self.dice.pick(&[0, 0, 0, 1, 1, 2]);
        let bind = |_| {
            let (name, depth) = (self.fresh("v"), self.dice.between(1, 2));
            let element = self.element_type(scope);
            let (value, ty) = match self.dice.below(6) {
                0 => {
                    let value = self.maybe(scope, &element, depth);
                    scope.nullable.push((Expr::name(&name), element));
                    return Clause::Let(name, value);
                }
                1 | 2 => {
                    let ty = self.any_type(scope);
                    (self.value(scope, &ty, depth), ty)
                }
                _ => (self.list(scope, &element, depth - 1), element.list()),
            };
            scope.add(Expr::name(&name), ty);
            Clause::Let(name, value)
        };
        (0..count).map(bind).collect()
    }

    fn checks(&mut self, scope: &mut Scope, layer: Layer, collection: Option<&str>) -> Vec<Clause> {
        let mut clauses = Vec::new();
        while self.dice.percent(25) {
            clauses.push(when(self.assumed(scope, 1)));
        }
        // Messages, and other records' `unique` values, cannot count on a `require`.
        let applying = scope.clone();
        if collection.is_some() && self.dice.percent(10) {
            clauses.extend(self.leaning_when(scope, layer));
        }
        for _ in 0..self.dice.pick(&[1, 1, 1, 2, 3]) {
            if layer == Layer::Assertion && collection.is_some() && self.dice.percent(15) {
                clauses.push(Clause::Unique(
                    (0..self.dice.between(1, 2)).map(|_| self.key(&applying)).collect(),
                ));
            } else {
                if self.dice.percent(10) {
                    clauses.push(Clause::Require(self.guard(scope, 1).0));
                }
                clauses.push(Clause::Require(self.requirement(scope)));
            }
        }
        if self.dice.percent(10) {
            let ty = self.any_type(&applying);
            clauses.push(Clause::Message(self.value(&applying, &ty, 1)));
        }
        if collection.is_some() && self.dice.percent(8) {
            // It may fault, which shows whether it ran before the checks above it.
            let [n, m] = ["n", "m"].map(|field| Expr::name(SUBJECT).field(field));
            clauses.push(when(n.op("/", m).op(">=", Expr::Number("1"))));
        }
        clauses
    }

    fn requirement(&mut self, scope: &Scope) -> Expr {
        let depth = self.depth();
        if self.dice.percent(3) {
            // Only outside every loop is an overflow sure to be met, whatever the plan.
            let scaled = self.value(scope, &Type::Number, depth).op("*", Expr::Number("5e29"));
            return scaled.op(">", Expr::Number("0"));
        }
        self.condition(scope, depth)
    }

    /// A `require` that rules out null, and a `when` below it that counts on that.
    fn leaning_when(&mut self, scope: &mut Scope, layer: Layer) -> [Clause; 2] {
        let bare = scope_of(layer, Some(SUBJECT));
        let ty = self.scalar_type();
        let (other, depth) = (self.leaf(&bare, &ty), self.dice.below(2));
        let value = self.maybe(&bare, &ty, depth);
        scope.add(value.clone(), ty);
        let condition = value.clone().op(self.dice.pick(&COMPARISONS), other);
        [
            Clause::Require(value.clone().op("!=", Expr::Null)),
            Clause::When { condition, leans_on: Some(value) },
        ]
    }

    fn key(&mut self, scope: &Scope) -> Expr {
        let (ty, depth) = (self.any_type(scope), self.dice.below(3));
        if self.dice.percent(30) { self.maybe(scope, &ty, depth) } else { self.value(scope, &ty, depth) }
    }

    fn rubric(&mut self, scope: &Scope) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for position in 0..self.dice.between(1, 4) {
            let points =
                if position > 0 && self.dice.percent(30) { -10 } else { self.dice.pick(&[7, 20, 50]) };
            let share = match self.dice.below(8) {
                0 => None,
                1 => Some(self.value(scope, &Type::Number, 1).op("/", Expr::Number("3"))),
                2 => Some(Expr::name(SUBJECT).field("m").op("/", Expr::Number("3"))),
                _ => Some(self.value(scope, &Type::Bool, 1)),
            };
            clauses.push(Clause::Criterion(self.fresh("c"), points, share));
        }
        while self.dice.percent(30) {
            let condition = self.dice.percent(75).then(|| self.condition(scope, 1));
            clauses.push(Clause::Cap(self.dice.pick(&[0, 50, 60, 90]), condition));
        }
        if self.dice.percent(50) {
            let (accept, review) = self.dice.pick(&[(50, 50), (100, 0), (60, 20), (0, 0)]);
            clauses.push(Clause::Bands { accept, review });
        }
        clauses
    }

    fn review(&mut self, scope: &mut Scope) -> Vec<Clause> {
        let mut clauses = Vec::new();
        if self.dice.percent(30) {
            let bar = Expr::Number(self.dice.pick(&["50", "100"]));
            clauses.push(when(Expr::name("score").op(self.dice.pick(&COMPARISONS), bar)));
        }
        if self.dice.percent(30) {
            clauses.push(when(self.assumed(scope, 1)));
        }
        let depth = self.dice.below(3);
        clauses.push(when(self.value(scope, &Type::Bool, depth)));
        clauses
    }
}
