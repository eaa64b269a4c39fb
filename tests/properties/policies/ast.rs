//! Policies as the tests see them. Nothing here is shared with the engine.

pub type Name = String;

#[derive(Clone, Debug)]
pub enum Expr {
    Null,
    Bool(bool),
    /// As it is spelt.
    Number(&'static str),
    Text(&'static str),
    /// A day of May 2026.
    Date(u8),
    /// A variable, a `let`, a parameter, a collection, `today` or `score`.
    Name(Name),
    Field(Box<Expr>, &'static str),
    /// `?.`
    OptionalField(Box<Expr>, &'static str),
    Lookup(&'static str, Box<Expr>),
    Element(Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Box<Expr>, &'static str, Box<Expr>),
    /// `a < b <= c`
    Between(Box<[Expr; 3]>),
    /// The value, the condition and the other value.
    If(Box<[Expr; 3]>),
    /// A built-in function, or a `def`.
    Call(Name, Vec<Expr>),
    Passes(Name),
    List(Vec<Expr>),
    /// Stands only as the sole argument of a call, or the sole element of a list.
    Sequence(Box<Expr>, Vec<Loop>),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub variable: Name,
    pub source: Expr,
    pub filters: Vec<Expr>,
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub definitions: Vec<Definition>,
    /// In the order of their layers.
    pub rules: Vec<Rule>,
}

/// A `def`, or without parameters a `let`.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Expr,
}

/// What every rule calls its record.
pub const SUBJECT: &str = "p";

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    pub layer: Layer,
    pub collection: Option<&'static str>,
    pub warning: bool,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Validator,
    Assertion,
    Rubric,
    Hitl,
}

#[derive(Clone, Debug)]
pub enum Clause {
    Let(Name, Expr),
    /// `leans_on` is a value that the condition reads, and that only a `require` above it guards.
    When {
        condition: Expr,
        leans_on: Option<Expr>,
    },
    Require(Expr),
    Unique(Vec<Expr>),
    Message(Expr),
    /// `None` is a `judge` question.
    Criterion(Name, i64, Option<Expr>),
    Cap(i64, Option<Expr>),
    Bands {
        accept: i64,
        review: i64,
    },
}

impl Expr {
    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    pub fn call(function: &str, args: impl Into<Vec<Self>>) -> Self {
        Self::Call(function.to_owned(), args.into())
    }

    pub fn field(self, name: &'static str) -> Self {
        Self::Field(self.into(), name)
    }

    pub fn op(self, operator: &'static str, right: Self) -> Self {
        Self::Binary(self.into(), operator, right.into())
    }
}
