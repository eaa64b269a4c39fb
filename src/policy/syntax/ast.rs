//! A policy as it was written.

use crate::facts::Value;
use crate::policy::{Comparison, Layer, Operator, Site};

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub site: Site,
}

pub enum Item<'a> {
    Definition(Definition<'a>),
    Rule(Rule<'a>),
}

/// A `def`, or a `let` at the top of a file, which has no parameters.
pub struct Definition<'a> {
    pub name: Name<'a>,
    pub parameters: Option<Vec<Name<'a>>>,
    /// `None` if it did not parse.
    pub body: Option<Expr<'a>>,
    pub site: Site,
}

pub struct Rule<'a> {
    pub layer: Layer,
    pub name: Name<'a>,
    /// The variable and the collection.
    pub subject: Option<(Name<'a>, Name<'a>)>,
    pub intent: String,
    pub clauses: Vec<Clause<'a>>,
    pub site: Site,
}

pub struct Clause<'a> {
    pub keyword: Name<'a>,
    pub kind: ClauseKind<'a>,
    pub site: Site,
    pub intent: String,
}

pub enum ClauseKind<'a> {
    Let(Name<'a>, Expr<'a>),
    When(Expr<'a>),
    Require(Expr<'a>),
    Unique(Vec<Expr<'a>>),
    At(Expr<'a>),
    Message(Template<'a>),
    Hint(Template<'a>),
    Severity {
        warning: bool,
    },
    Owner(String),
    Sunset(String, Site),
    Reviewer(String),
    Criterion(Name<'a>, Expr<'a>, Measure<'a>),
    Cap(Expr<'a>, Measure<'a>),
    AcceptAt(Expr<'a>),
    ReviewAt(Expr<'a>),
    /// It did not parse. It may still have named something.
    Broken(Option<Name<'a>>),
}

pub enum Measure<'a> {
    Computed(Expr<'a>),
    /// The question, and the values that it is about.
    Judged(String, Vec<Expr<'a>>),
}

pub type Template<'a> = Vec<Piece<'a>>;

pub enum Piece<'a> {
    Text(String),
    Hole(Expr<'a>),
}

pub struct Expr<'a> {
    pub site: Site,
    pub kind: ExprKind<'a>,
}

pub enum ExprKind<'a> {
    Literal(Value<'static>),
    Name(&'a str),
    Field {
        base: Box<Expr<'a>>,
        name: Name<'a>,
        optional: bool,
    },
    Subscript(Box<Expr<'a>>, Box<Expr<'a>>),
    Call(Name<'a>, Vec<Expr<'a>>),
    List(Vec<Expr<'a>>),
    /// Stands only as the one argument of a call, or the one element of a list.
    Sequence(Box<Expr<'a>>, Vec<Loop<'a>>),
    Not(Box<Expr<'a>>),
    Negate(Box<Expr<'a>>),
    And(Vec<Expr<'a>>),
    Or(Vec<Expr<'a>>),
    Default(Vec<Expr<'a>>),
    /// One operand more than operators.
    Compare(Vec<Expr<'a>>, Vec<Relation>),
    Arithmetic(Vec<Expr<'a>>, Vec<Operator>),
    /// Value, condition, value, condition, and so on, then the last value.
    If(Vec<Expr<'a>>),
}

#[derive(Clone, Copy)]
pub enum Relation {
    Compare(Comparison),
    In,
    NotIn,
}

pub struct Loop<'a> {
    pub variable: Name<'a>,
    pub source: Expr<'a>,
    pub filters: Vec<Expr<'a>>,
}
