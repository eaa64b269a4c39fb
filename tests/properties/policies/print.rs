//! Policies as `.iwe` text, with only the brackets that precedence needs.

use std::fmt::{self, Display, Formatter};

use super::ast::{Clause, Definition, Expr, Policy, Rule, SUBJECT};

const OR: u8 = 1;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATE: u8 = 8;
const TIGHTEST: u8 = 9;

fn precedence(expr: &Expr) -> u8 {
    match expr {
        Expr::If(_) => 0,
        Expr::Binary(_, "or", _) => OR,
        Expr::Binary(_, "and", _) => 2,
        Expr::Not(_) => NOT,
        Expr::Binary(_, "+" | "-", _) => 5,
        Expr::Binary(_, "*" | "/" | "%", _) => 6,
        Expr::Binary(_, "??", _) => 7,
        Expr::Binary(..) | Expr::Between(_) => COMPARISON,
        Expr::Negate(_) => NEGATE,
        _ => TIGHTEST,
    }
}

/// An expression in a place that needs this precedence.
fn at(least: u8, expr: &Expr) -> String {
    if precedence(expr) < least { format!("({expr})") } else { expr.to_string() }
}

fn commas(parts: &[impl ToString]) -> String {
    parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => write!(f, "null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Date(day) => write!(f, "date(\"2026-05-{day:02}\")"),
            Self::Name(name) => write!(f, "{name}"),
            Self::Field(base, name) => write!(f, "{}.{name}", at(TIGHTEST, base)),
            Self::OptionalField(base, name) => write!(f, "{}?.{name}", at(TIGHTEST, base)),
            Self::Lookup(collection, key) => write!(f, "{collection}[{key}]"),
            Self::Element(list, position) => write!(f, "{}[{position}]", at(TIGHTEST, list)),
            Self::Not(inner) => write!(f, "not {}", at(NOT, inner)),
            Self::Negate(inner) => write!(f, "-{}", at(NEGATE, inner)),
            Self::Binary(left, operator, right) => {
                let own = precedence(self);
                // Comparisons would chain.
                write!(f, "{} {operator} {}", at(own + u8::from(own == COMPARISON), left), at(own + 1, right))
            }
            Self::Between(parts) => {
                let [low, middle, high] = parts.each_ref().map(|part| at(COMPARISON + 1, part));
                write!(f, "{low} < {middle} <= {high}")
            }
            Self::If(parts) => write!(f, "{} if {} else {}", at(OR, &parts[0]), at(OR, &parts[1]), parts[2]),
            Self::Call(name, args) => write!(f, "{name}({})", commas(args)),
            Self::Passes(rule) => write!(f, "passes({rule})"),
            Self::List(elements) => write!(f, "[{}]", commas(elements)),
            Self::Sequence(element, loops) => {
                write!(f, "{element}")?;
                loops.iter().try_for_each(|each| {
                    write!(f, " for {} in {}", each.variable, at(OR, &each.source))?;
                    each.filters.iter().try_for_each(|filter| write!(f, " if {}", at(OR, filter)))
                })
            }
        }
    }
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let measure = |measure: &Option<Expr>| {
            measure
                .as_ref()
                .map_or_else(|| format!("judge \"Is it clear?\" of {SUBJECT}.id"), Expr::to_string)
        };
        match self {
            Self::Let(name, value) => write!(f, "let {name} = {value}"),
            Self::When { condition, .. } => write!(f, "when {condition}"),
            Self::Require(condition) => write!(f, "require {condition}"),
            Self::Unique(keys) => write!(f, "unique {}", commas(keys)),
            Self::Message(hole) => write!(f, "message \"it is {{{hole}}}\""),
            Self::Criterion(name, points, share) => {
                write!(f, "criterion {name} {points} = {}", measure(share))
            }
            Self::Cap(limit, condition) => write!(f, "cap {limit} when {}", measure(condition)),
            Self::Bands { accept, review } => write!(f, "accept at {accept}\n  review at {review}"),
        }
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let subject = self.collection.map(|name| format!(" for {SUBJECT} in {name}")).unwrap_or_default();
        writeln!(f, "{} {}{subject} {{", format!("{:?}", self.layer).to_lowercase(), self.name)?;
        self.clauses.iter().try_for_each(|clause| writeln!(f, "  {clause}"))?;
        writeln!(f, "{}}}", if self.warning { "  severity warning\n" } else { "" })
    }
}

impl Display for Policy {
    /// Backwards, so that everything is used before it is defined.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.rules.iter().rev().try_for_each(|rule| write!(f, "{rule}"))?;
        self.definitions.iter().rev().try_for_each(|Definition { name, parameters, body }| {
            if parameters.is_empty() {
                writeln!(f, "let {name} = {body}")
            } else {
                writeln!(f, "def {name}({}) = {body}", commas(parameters))
            }
        })
    }
}
