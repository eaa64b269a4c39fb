//! Scans that tie a record to outer values by more than an equality: ranges, elements and near texts.
//! Each form that an index serves stands beside forms that look like it and that no index can serve.

use super::Generator;
use super::conditions::COMPARISONS;
use crate::dice::Dice;
use crate::policies::ast::{Clause, Expr, Layer, Loop, Policy, Rule, SUBJECT};

/// Short texts meet most of these exactly. Two thirds is there as its quotient, and to nine places on either side.
const THRESHOLDS: [&str; 14] = [
    "0",
    "0.25",
    "0.4",
    "0.5",
    "0.5",
    "0.75",
    "0.8",
    "0.8",
    "0.9",
    "1",
    "1.5",
    "0.6666666666666666666666666667",
    "0.666666666",
    "0.666666667",
];

pub fn policy(dice: &mut Dice) -> Policy {
    let mut generator = Generator { dice, definitions: Vec::new(), names: 0 };
    let mut rules = vec![generator.tied_assertion(), generator.tied_assertion()];
    // A score shows a value's last digits, where a condition would show only which side of a limit it is on.
    let value = generator.tied_number(&Side::of(SUBJECT));
    let share = value.op("%", Expr::Number("97")).op("/", Expr::Number("97"));
    let clauses = vec![Clause::Criterion("digits".to_owned(), 100, Some(share))];
    let (name, collection) = ("quality".to_owned(), Some("items"));
    rules.push(Rule { name, layer: Layer::Rubric, collection, warning: false, clauses });
    Policy { definitions: Vec::new(), rules }
}

/// A record, and the elements of it that loops have bound.
#[derive(Clone)]
struct Side {
    record: Expr,
    part: Option<Expr>,
    tag: Option<Expr>,
    /// Whether it is within a filter that scans a collection.
    is_nested: bool,
}

impl Side {
    fn of(name: &str) -> Self {
        Self { record: Expr::name(name), part: None, tag: None, is_nested: false }
    }

    fn field(&self, name: &'static str) -> Expr {
        self.record.clone().field(name)
    }

    fn linked(&self, name: &'static str) -> Expr {
        Expr::OptionalField(Expr::Lookup("owners", self.field("link").into()).into(), name)
    }
}

fn over(function: &str, element: Expr, loops: Vec<Loop>) -> Expr {
    Expr::call(function, [Expr::Sequence(element.into(), loops)])
}

impl Generator<'_> {
    fn tied_assertion(&mut self) -> Rule {
        let (name, subject) = (self.fresh("r"), Side::of(SUBJECT));
        let (mut collection, mut clauses) = (Some(self.dice.pick(&["items", "items", "notes"])), Vec::new());
        let condition = match self.dice.below(10) {
            0 => {
                let filters = vec![self.search(&subject)];
                let source = Expr::name(collection.take().unwrap());
                let each = Loop { variable: SUBJECT.to_owned(), source, filters };
                over("count", subject.record, vec![each])
                    .op("%", Expr::Number("2"))
                    .op("==", Expr::Number("0"))
            }
            1 | 2 => self.best_match(&subject, &mut clauses),
            3 | 4 => {
                let (loops, own, _) = self.tied_loops(&subject);
                let limit = Expr::Number(self.dice.pick(&["0", "1", "1.5", "2", "3"]));
                let operator = self.dice.pick(&COMPARISONS);
                self.either_way(over("count", own.record, loops), operator, limit)
            }
            _ => self.search(&subject),
        };
        clauses.insert(clauses.len().min(1), Clause::Require(condition));
        Rule { name, layer: Layer::Assertion, collection, warning: false, clauses }
    }

    fn search(&mut self, outer: &Side) -> Expr {
        let (loops, own, outer) = self.tied_loops(outer);
        let last = if self.dice.percent(50) { self.tie(&own, &outer, 1) } else { self.bound(&own, &outer) };
        if self.dice.percent(60) { over("any", last, loops) } else { over("all", self.negated(last), loops) }
    }

    /// A test of the greatest similarity. `clauses` gets a name for it, and a later use of its value.
    fn best_match(&mut self, outer: &Side, clauses: &mut Vec<Clause>) -> Expr {
        let (loops, own, outer) = self.tied_loops(outer);
        let function = self.dice.pick(&["max", "max", "max", "min"]);
        let (name, best) = (self.fresh("v"), over(function, self.similarity(&own, &outer), loops));
        let digits = best.clone().op("??", Expr::Number("0")).op("%", Expr::Number("0.2"));
        clauses
            .extend([Clause::Let(name.clone(), best), Clause::Require(digits.op("<", Expr::Number("0.1")))]);
        let (best, limit) = (Expr::Name(name), Expr::Number(self.dice.pick(&THRESHOLDS)));
        let operator = self.dice.pick(&COMPARISONS);
        match self.dice.below(3) {
            0 => best.clone().op("==", Expr::Null).op("or", self.either_way(best, operator, limit)),
            _ => {
                let best = best.op("??", Expr::Number(self.dice.pick(&["0", "0.5", "1"])));
                self.either_way(best, operator, limit)
            }
        }
    }

    fn tied_number(&mut self, outer: &Side) -> Expr {
        let (loops, own, outer) = self.tied_loops(outer);
        let element = match self.dice.below(10) {
            0 => self.amount(&own).op("*", self.amount(&outer)),
            1 => Expr::Number("2").op("/", own.field("m")),
            _ => self.amount(&own),
        };
        let value =
            match self.dice.pick(&["count", "count", "sum", "sum", "min", "max", "mean", "distinct", ""]) {
                "count" if self.dice.percent(70) => return over("count", own.record, loops),
                function @ ("count" | "sum") => return over(function, element, loops),
                "distinct" => return Expr::call("len", [over("distinct", element, loops)]),
                "" => {
                    let list = Expr::List(vec![Expr::Sequence(element.into(), loops)]);
                    Expr::Element(list.into(), Expr::Number(self.dice.pick(&["0", "1", "3"])).into())
                }
                function => over(function, element, loops),
            };
        value.op("??", Expr::Number("50"))
    }

    /// A loop over a collection, with one over a list before it or after it at times.
    fn tied_loops(&mut self, outer: &Side) -> (Vec<Loop>, Side, Side) {
        let (variable, mut outer) = (self.fresh("q"), outer.clone());
        let mut own = Side { is_nested: outer.is_nested, ..Side::of(&variable) };
        let mut loops: Vec<_> =
            self.dice.percent(12).then(|| self.elements(&mut outer)).into_iter().collect();
        let mut filters: Vec<_> =
            (0..self.dice.pick(&[0, 1, 1, 1, 2, 2])).map(|_| self.tie(&own, &outer, 2)).collect();
        for (chance, field, operator) in [(25, "group", "=="), (35, "id", "!=")] {
            if self.dice.percent(chance) {
                let filter = self.either_way(own.field(field), operator, outer.field(field));
                filters.insert(self.dice.below(filters.len() + 1), filter);
            }
        }
        let source = Expr::name(self.dice.pick(&["items", "items", "items", "owners"]));
        loops.push(Loop { variable, source, filters });
        while self.dice.percent(18) && loops.len() < 3 {
            let side = if self.dice.percent(70) { &mut own } else { &mut outer };
            let mut each = self.elements(side);
            each.filters.extend(self.dice.percent(70).then(|| self.tie(&own, &outer, 1)));
            loops.push(each);
        }
        (loops, own, outer)
    }

    fn elements(&mut self, side: &mut Side) -> Loop {
        let variable = self.fresh("e");
        let (slot, source) = match self.dice.below(5) {
            0 | 1 => (&mut side.part, side.record.clone().field("parts")),
            2 | 3 => (&mut side.tag, side.record.clone().field("tags")),
            _ => {
                let tags = side.linked("tags").op("??", side.field("tags"));
                (&mut side.tag, tags)
            }
        };
        *slot = Some(Expr::name(&variable));
        Loop { variable, source, filters: Vec::new() }
    }

    fn tie(&mut self, own: &Side, outer: &Side, depth: usize) -> Expr {
        let (a, b) = if self.dice.percent(65) { (own, outer) } else { (outer, own) };
        match self.dice.below(if depth == 0 { 17 } else { 25 }) {
            0..=4 => self.bound(own, outer),
            5..=9 => self.alike(own, outer),
            10 | 11 => self.word(own).op(self.dice.pick(&["==", "==", "!="]), self.word(outer)),
            12 | 13 => self.word(b).op(self.dice.pick(&["in", "in", "in", "not in"]), a.field("tags")),
            14 | 15 => self.guarded(a, b),
            16 => match self.dice.below(4) {
                0 => Expr::Number("2").op("/", a.field("m")).op(">", self.amount(b)),
                1 => own.record.clone().op("!=", outer.record.clone()),
                _ => a.field("flag"),
            },
            17..=19 => self.tie(own, outer, depth - 1).op("or", self.tie(own, outer, depth - 1)),
            20 => {
                let both = self.tie(own, outer, depth - 1).op("and", self.tie(own, outer, depth - 1));
                if self.dice.percent(50) { self.negated(both) } else { both }
            }
            21 if !own.is_nested => {
                let each = Side { is_nested: true, ..own.clone() };
                if self.dice.percent(50) {
                    self.search(&each)
                } else {
                    self.tied_number(&each).op(">=", self.amount(outer))
                }
            }
            _ => {
                let (mut own, mut outer) = (own.clone(), outer.clone());
                let mut loops = Vec::new();
                while loops.is_empty() || loops.len() < 2 && self.dice.percent(30) {
                    let side = if self.dice.percent(60) { &mut own } else { &mut outer };
                    loops.push(self.elements(side));
                }
                let body = self.tie(&own, &outer, depth - 1);
                match self.dice.below(5) {
                    0 => over("all", body, loops),
                    1 => Expr::Not(over("all", self.negated(body), loops).into()),
                    _ => over("any", body, loops),
                }
            }
        }
    }

    fn bound(&mut self, own: &Side, outer: &Side) -> Expr {
        let (x, y) = (self.amount(own), self.amount(outer));
        let measure = match self.dice.below(16) {
            0 | 1 => {
                let (field, operator) =
                    (self.dice.pick(&["due", "id", "link"]), self.dice.pick(&COMPARISONS[2..]));
                return self.either_way(own.field(field), operator, outer.field(field));
            }
            2 => return Expr::Between([y, x, self.amount(outer).op("+", Expr::Number("3"))].into()),
            3 => Expr::call("days_between", [own.field("due"), outer.field("due")]),
            4 | 5 => Expr::call("abs", [self.either_way(x, "-", y)]),
            6 | 7 => {
                let operator = self.dice.pick(&["+", "-", "*"]);
                self.either_way(x, operator, y)
            }
            8 => Expr::call(self.dice.pick(&["min", "max"]), [x, y]),
            9 => Expr::call("round", [y.op("-", x).op("/", Expr::Number("3")), Expr::Number("0")]),
            // These three rise and fall as the record's value grows.
            10 => x.op("+", y).op("%", Expr::Number("3")),
            11 => x.clone().op("*", y.op("-", x)),
            12 => Expr::call("abs", [x.op("-", y)]).op("-", Expr::Number("2")),
            _ => x,
        };
        let (operator, limit) = (self.dice.pick(&COMPARISONS), self.amount(outer));
        self.either_way(measure, operator, limit)
    }

    /// A test of something of `a`'s that may be null.
    fn guarded(&mut self, a: &Side, b: &Side) -> Expr {
        let operator = self.dice.pick(&COMPARISONS);
        let (optional, test) = match self.dice.below(7) {
            0 => return a.field("limit").op(self.dice.pick(&["==", "!="]), b.field("limit")),
            1 => return self.amount(a).op("-", self.amount(b)).op("==", b.field("limit")),
            2 => (a.field("limit"), a.field("limit").op(operator, self.amount(b))),
            3 => (a.field("limit"), a.field("limit").op("-", self.amount(b)).op(operator, self.amount(b))),
            4 => (
                a.field("spare"),
                a.field("spare").field("qty").op("+", Expr::Number("1")).op(operator, self.amount(b)),
            ),
            5 => (a.linked("tags"), self.word(b).op("in", a.linked("tags"))),
            _ => {
                let similarity = Expr::call("similarity", [a.field("label"), self.prose(b)]);
                (a.field("label"), similarity.op(">=", Expr::Number(self.dice.pick(&THRESHOLDS))))
            }
        };
        match self.dice.percent(60) {
            true => optional.op("!=", Expr::Null).op("and", test),
            false => optional.op("==", Expr::Null).op("or", test),
        }
    }

    fn alike(&mut self, own: &Side, outer: &Side) -> Expr {
        let (similarity, limit) = (self.similarity(own, outer), Expr::Number(self.dice.pick(&THRESHOLDS)));
        let (measure, limit, usual) = match self.dice.below(10) {
            0 => (
                self.either_way(similarity, "*", Expr::Number("100")),
                Expr::Number(self.dice.pick(&["50", "80", "100"])),
                ">=",
            ),
            1 => (Expr::Number("1").op("-", similarity), limit, "<="),
            2 => (Expr::call("round", [similarity, Expr::Number(self.dice.pick(&["0", "1"]))]), limit, ">="),
            3 => (similarity, limit, "=="),
            _ => (similarity, limit, self.dice.pick(&[">", ">="])),
        };
        match self.dice.percent(75) {
            true => measure.op(usual, limit),
            false => limit.op(self.dice.pick(&COMPARISONS), measure),
        }
    }

    fn similarity(&mut self, own: &Side, outer: &Side) -> Expr {
        let mut texts = [self.prose(own), self.prose(outer)];
        self.dice.shuffle(&mut texts);
        Expr::call("similarity", texts)
    }

    fn amount(&mut self, side: &Side) -> Expr {
        match (self.dice.below(10), &side.part) {
            (0..=5, Some(part)) => part.clone().field("qty"),
            (6, _) => side.field("limit").op("??", Expr::Number("0")),
            (7, _) => side.linked("n").op("??", Expr::Number("1")),
            (8, _) => side.field("m"),
            _ => side.field("n"),
        }
    }

    fn word(&mut self, side: &Side) -> Expr {
        match (&side.tag, &side.part) {
            (Some(tag), _) if self.dice.percent(80) => tag.clone(),
            (_, Some(part)) if self.dice.percent(80) => part.clone().field("kind"),
            _ => side.field(self.dice.pick(&["id", "link", "link", "group"])),
        }
    }

    fn prose(&mut self, side: &Side) -> Expr {
        match &side.tag {
            Some(tag) if self.dice.percent(80) => tag.clone(),
            _ if self.dice.percent(15) => side.linked("label").op("??", side.field("link")),
            _ => side.field("label").op("??", Expr::Text("")),
        }
    }
}
