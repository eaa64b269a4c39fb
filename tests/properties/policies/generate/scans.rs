//! Sequences, with the filters that the planner looks for.

use super::conditions::COMPARISONS;
use super::{Generator, Scope, Type};
use crate::policies::ast::{Expr, Loop};

/// Past this many open loops, no more run over a collection.
const MOST_LOOPS: usize = 3;

/// The scopes around one loop.
struct Frame {
    /// Without its variable.
    outer: Scope,
    /// With its variable alone.
    own: Scope,
    /// With both.
    inner: Scope,
}

impl Generator<'_> {
    /// `function` of a sequence or a list, whose elements are of this type.
    pub(super) fn aggregate(&mut self, scope: &Scope, function: &str, element: &Type, depth: usize) -> Expr {
        let argument = if self.dice.percent(70) {
            self.sequence_of(scope, element, depth)
        } else {
            self.value(scope, &element.clone().list(), depth + 1)
        };
        Expr::call(function, [argument])
    }

    pub(super) fn sequence_of(&mut self, scope: &Scope, element: &Type, depth: usize) -> Expr {
        let (loops, frame) = self.loops(scope, Some(element).filter(|ty| ty.holds_records()), depth);
        let from =
            if self.dice.percent(65) && frame.own.can_make(element) { &frame.own } else { &frame.inner };
        let depth = if self.dice.percent(55) { 0 } else { depth.max(1) };
        Expr::Sequence(self.value(from, element, depth).into(), loops)
    }

    /// `any` or `all`.
    pub(super) fn quantified(&mut self, scope: &Scope, depth: usize) -> Expr {
        if scope.reads_collections && self.dice.percent(12) {
            return self.race(scope);
        }
        let (loops, mut frame) = self.loops(scope, None, depth);
        let mut body = self.filter(&mut frame, depth, 25);
        while self.dice.percent(30) {
            body = body.op("and", self.filter(&mut frame, depth, 40));
        }
        let (function, body) =
            if self.dice.percent(50) { ("any", body) } else { ("all", self.negated(body)) };
        let sequence = Expr::Sequence(body.into(), loops);
        Expr::call(function, [if self.dice.percent(12) { Expr::List(vec![sequence]) } else { sequence }])
    }

    /// A search that may end before a zero divisor, or after it, if a list is not built as written.
    fn race(&mut self, scope: &Scope) -> Expr {
        let (variable, record) = (self.fresh("q"), self.fresh("q"));
        let two_over = |divisor| Expr::Number("2").op("/", divisor);
        let (mut element, mut tested) =
            (Expr::name(&record).field(self.dice.pick(&["n", "m"])), Expr::name(&variable));
        if self.dice.percent(50) {
            element = two_over(element);
        } else {
            tested = two_over(tested);
        }
        let filter = Expr::name(&record).field("link").op("==", self.leaf(scope, &Type::Text));
        let filters = self.dice.percent(40).then_some(filter).into_iter().collect();
        let records = Loop { variable: record, source: Expr::name(self.collection()), filters };
        let list = Expr::List(vec![Expr::Sequence(element.into(), vec![records])]);
        let source = if self.dice.percent(60) { Expr::call("sorted", [list]) } else { list };
        let other = self.leaf(scope, &Type::Number);
        if self.dice.percent(25) {
            return two_over(other).op("in", source);
        }
        let body = tested.op(self.dice.pick(&COMPARISONS), other);
        let sequence = Expr::Sequence(body.into(), vec![Loop { variable, source, filters: Vec::new() }]);
        Expr::call(self.dice.pick(&["any", "all"]), [sequence])
    }

    /// One of the loops runs over `records`, if that is given.
    fn loops(&mut self, scope: &Scope, mut records: Option<&Type>, depth: usize) -> (Vec<Loop>, Frame) {
        let (mut loops, mut outer) = (Vec::new(), scope.clone());
        loop {
            let scans = outer.reads_collections && outer.loops < MOST_LOOPS && self.dice.percent(65);
            let ty = match records.take() {
                Some(ty) => ty.clone(),
                None if scans => Type::Thing,
                None if outer.loops >= MOST_LOOPS => self.scalar_type(),
                None => self.element_type(&outer),
            };
            let nested = if self.dice.percent(if ty == Type::Thing { 25 } else { 60 }) { depth } else { 0 };
            let source = self.value(&outer, &ty.clone().list(), nested);
            let variable = self.fresh("q");
            outer.loops += 1;
            let mut frame = Frame { own: outer.emptied(), inner: outer.clone(), outer };
            frame.own.add(Expr::name(&variable), ty.clone());
            frame.inner.add(Expr::name(&variable), ty);
            let filters = self.filters(&mut frame, depth);
            loops.push(Loop { variable, source, filters });
            if frame.inner.loops >= MOST_LOOPS || !self.dice.percent(20) {
                return (loops, frame);
            }
            outer = frame.inner;
        }
    }

    fn filters(&mut self, frame: &mut Frame, depth: usize) -> Vec<Expr> {
        let mut filters: Vec<Expr> = Vec::new();
        for _ in 0..self.dice.pick(&[0, 0, 1, 1, 1, 1, 2, 2, 3]) {
            let mut filter = self.filter(frame, depth, 55);
            if let Some(earlier) = filters.pop_if(|_| self.dice.percent(60)) {
                filter = earlier.op("and", filter);
            }
            if self.dice.percent(15) {
                filter = Expr::Not(self.negated(filter).into());
            }
            filters.push(filter);
        }
        filters
    }

    /// `equalities` is the share, in percent, that tie the variable to outer values by `==`.
    fn filter(&mut self, frame: &mut Frame, depth: usize, equalities: usize) -> Expr {
        if self.dice.percent(equalities) {
            return self.link(frame, "==", depth);
        }
        match self.dice.below(20) {
            0..=8 => {
                let operator = self.dice.pick(&COMPARISONS[1..]);
                self.link(frame, operator, depth)
            }
            9..=12 => {
                let side = if self.dice.percent(65) { &mut frame.own } else { &mut frame.outer };
                let (guard, value, ty) = self.guard(side, depth.min(1));
                frame.inner.add(value, ty);
                guard
            }
            13 | 14 => self.condition(&frame.own, depth),
            15 => self.condition(&frame.outer, depth),
            16 => {
                let side = self.dice.pick(&[&frame.own, &frame.outer, &frame.inner]);
                let quotient = Expr::Number("2").op("/", self.leaf(side, &Type::Number));
                quotient.op(self.dice.pick(&COMPARISONS), self.leaf(&frame.inner, &Type::Number))
            }
            _ => self.assumed(&mut frame.inner, depth),
        }
    }

    /// Compares something of the variable's with something from outside its loop.
    fn link(&mut self, frame: &Frame, operator: &'static str, depth: usize) -> Expr {
        let takes_anything = matches!(operator, "==" | "!=");
        let mut ty = if takes_anything && self.dice.percent(12) {
            self.any_type(&frame.outer)
        } else {
            self.scalar_type()
        };
        if frame.own.paths(&ty, false).is_empty() {
            let readable = |ty: &Type| !frame.own.paths(ty, false).is_empty();
            ty = [Type::Number, Type::Text].into_iter().find(readable).unwrap_or(Type::Date);
        }
        // The same field on both sides is the usual way to group.
        if self.dice.percent(30)
            && let (Some(own), Some(outer)) =
                (frame.own.paths(&Type::Thing, false).pop(), frame.outer.paths(&Type::Thing, false).first())
        {
            let fields = ["group", "group", "m", "n", "id", "due", "flag", "label", "limit", "spare"];
            let field = self.dice.pick(if takes_anything { &fields } else { &fields[..6] });
            return self.either_way(own[0].clone().field(field), operator, outer[0].clone().field(field));
        }
        let [own, outer] = [&frame.own, &frame.outer].map(|scope| match self.dice.below(10) {
            0 | 1 if takes_anything => self.maybe(scope, &ty, depth.min(1)),
            2 | 3 => self.value(scope, &ty, depth.min(2)),
            _ => self.leaf(scope, &ty),
        });
        self.either_way(own, operator, outer)
    }
}
