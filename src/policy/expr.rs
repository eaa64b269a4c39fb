//! Checked expressions: names are expanded, and fields are slots.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashSet;
use regex::Regex;

use super::{CollectionId, IndexId, Ranges, RuleId, Site};
use crate::facts::{Key, Number, ShapeId, Value};

/// A variable's place in the evaluator. Each loop of a rule has its own.
pub type Var = usize;
/// The record being judged, or indexed.
pub const SUBJECT: Var = 0;
/// A result's place among those kept for each group of an index.
pub type MemoId = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(Value<'static>),
    /// A variable, and fields within it.
    Path(Var, Vec<FieldRef>),
    Apply(Op, Vec<Expr>),
    Scan(Box<Scan>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldRef {
    pub shape: ShapeId,
    pub slot: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Today,
    Score,
    Passes(RuleId),
    /// Stands only as the source of a loop.
    Collection(CollectionId),
    /// A rule's `let`, worked out at its first use.
    Named(usize),
    /// Passes null along, as `?.` does. The type checker tells `.` from it.
    Field(FieldRef),
    Element,
    Lookup(CollectionId),
    List,
    Not,
    And,
    Or,
    Default,
    /// Value, condition, value, condition, and so on, then the last value.
    If,
    Compare(Comparison),
    InList,
    InSet(Arc<HashSet<Key>>),
    Arithmetic(Vec<Operator>),
    Matches(Pattern),
    FindAll(Pattern),
    Call(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Abs,
    Round,
    Least,
    Greatest,
    Len,
    Join,
    Split,
    Text,
    Concat,
    Lower,
    Upper,
    Trim,
    StartsWith,
    EndsWith,
    /// `needle in text`.
    InText,
    Number,
    Normalize,
    Similarity,
    Date,
    DaysBetween,
    Year,
    Month,
    Day,
    Weekday,
    DateOfParts,
    AddDays,
    AddMonths,
    MonthsBetween,
    EndOfMonth,
    Hour,
    Minute,
    DatePart,
    TimePart,
    DateTime,
    MinutesBetween,
    AddMinutes,
    /// Text of one width, by which dates and times with offsets compare.
    Instant,
    /// A date and time behind its `Instant`, so that it sorts and keeps its own spelling.
    Ranked,
    /// Undoes that, also in each element of a list.
    Unranked,
    Floor,
    Ceil,
    Pow,
    Replace,
    Slice,
    Range,
    /// Of a sorted list.
    Median,
}

#[derive(Clone, Debug)]
pub struct Pattern(pub Arc<Regex>);

/// A sequence, and what is made of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    pub aggregate: Aggregate,
    /// Filters that need no loop variable. If one fails, the sequence is empty.
    pub guards: Vec<Expr>,
    /// Outermost first, and at least one.
    pub loops: Vec<Loop>,
    pub element: Expr,
    pub reuse: Option<(MemoId, Reuse)>,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Any,
    /// Planning turns it into `not any(not …)`.
    All,
    Count,
    Sum,
    Min,
    Max,
    Mean,
    List,
    Distinct,
    Sorted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub var: Var,
    pub source: Source,
    pub filters: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    List(Expr),
    /// Planning makes one of these two of every loop over a collection.
    Group(Probe),
    Found(Box<Found>),
}

/// The records of a collection whose indexed values equal `keys`.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub index: IndexId,
    pub keys: Vec<Expr>,
    /// The keys are the subject's own in this index, so its group is known without hashing.
    pub own: bool,
    /// The index is a search, in which a record stands under each of its elements.
    pub is_searched: bool,
}

/// The records that any of several searches finds. The loop's filters still have the last word.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub indexes: Vec<IndexId>,
    /// For each index, the [tuples](Expr::as_tuples) that are sought in it.
    pub wanted: Vec<Expr>,
    /// One text is sought, each record has one, and any filter only leaves out the subject.
    pub is_plain: bool,
    /// A count may stop here.
    pub enough: usize,
}

/// What is worked out once for each group of a scan's [anchor](Scan::anchor).
#[derive(Clone, Debug, PartialEq)]
pub enum Reuse {
    Result,
    /// For `any`: a record that passes, if one does.
    Witness,
    /// For `any`, where one filter compares the record, on this `side`, with an outer value: records
    /// that pass it if any does.
    Candidates {
        filter: usize,
        side: usize,
        pick: Pick,
    },
    Ranges(Box<Ranges>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Least,
    Greatest,
    TwoThatDiffer,
}

impl Expr {
    pub const TRUE: Self = Self::Const(Value::Bool(true));

    pub fn var(var: Var) -> Self {
        Self::Path(var, Vec::new())
    }

    pub fn compare(comparison: Comparison, left: Self, right: Self) -> Self {
        Self::Apply(Op::Compare(comparison), vec![left, right])
    }

    pub fn field(self, field: FieldRef) -> Self {
        match self {
            Self::Path(var, mut fields) => {
                fields.push(field);
                Self::Path(var, fields)
            }
            base => Self::Apply(Op::Field(field), vec![base]),
        }
    }

    /// The opposite condition, with the same order of evaluation.
    pub fn negated(self) -> Self {
        match self {
            Self::Apply(Op::Not, mut args) => args.swap_remove(0),
            Self::Apply(Op::Compare(comparison), args) => {
                Self::Apply(Op::Compare(comparison.opposite()), args)
            }
            Self::Apply(Op::And, args) => Self::Apply(Op::Or, args.into_iter().map(Self::negated).collect()),
            Self::Apply(Op::Or, args) => Self::Apply(Op::And, args.into_iter().map(Self::negated).collect()),
            other => Self::Apply(Op::Not, vec![other]),
        }
    }

    /// The expression behind any `let` names.
    pub fn unnamed(&self) -> &Self {
        match self {
            Self::Apply(Op::Named(_), args) => args[0].unnamed(),
            other => other,
        }
    }

    /// The loops and the parts of `[[part, …] for …]`, or of one `[part, …]`, as a search files and seeks them.
    pub fn as_tuples(&self) -> (&[Loop], &[Self]) {
        match self {
            Self::Scan(scan) => (&scan.loops, scan.element.as_tuples().1),
            Self::Apply(_, parts) => (&[], parts),
            _ => unreachable!("planning makes tuples of no other form"),
        }
    }

    /// Direct subexpressions, in the order of the source.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (args, scan) = match self {
            Self::Apply(_, args) => (args.as_slice(), None),
            Self::Scan(scan) => (&[][..], Some(scan)),
            _ => (&[][..], None),
        };
        args.iter().chain(scan.into_iter().flat_map(|scan| scan.children()))
    }

    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Apply(_, args) => args.iter_mut().collect(),
            Self::Scan(scan) => scan.children_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether this, or anything within it, meets `test`.
    pub fn contains(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.contains(test))
    }

    pub fn visit(&self, mut visitor: impl FnMut(&Self)) {
        self.contains(&mut |expr| {
            visitor(expr);
            false
        });
    }

    /// The number of terms, and of levels.
    pub fn size(&self) -> (usize, usize) {
        self.children()
            .map(Self::size)
            .fold((1, 1), |(terms, depth), child| (terms + child.0, depth.max(child.1 + 1)))
    }

    /// The variables read here and bound elsewhere, leaving out those within the expressions of `except`.
    pub fn free_vars(&self, except: &[Self]) -> Vec<Var> {
        let mut vars = match self {
            _ if except.contains(self) => return Vec::new(),
            Self::Path(var, _) => vec![*var],
            Self::Apply(Op::Score | Op::Passes(_), _) => vec![SUBJECT],
            _ => self.children().flat_map(|child| child.free_vars(except)).collect(),
        };
        if let Self::Scan(scan) = self {
            vars.retain(|var| scan.loops.iter().all(|bound| bound.var != *var));
        }
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    pub fn substitute(&mut self, var: Var, replacement: &Self) {
        match self {
            Self::Path(own, fields) if *own == var => {
                *self = fields.iter().copied().fold(replacement.clone(), Self::field)
            }
            // A name's expression may hold a copy of the very loop that binds `var`.
            Self::Scan(scan) if scan.loops.iter().any(|bound| bound.var == var) => {}
            _ => self.children_mut().into_iter().for_each(|child| child.substitute(var, replacement)),
        }
    }

    /// Whether evaluating this can fault on ordinary data, so that skipping it would hide a finding.
    pub fn may_divide_by_zero(&self) -> bool {
        self.contains(&mut |expr| {
            if let Self::Apply(Op::Call(Function::Pow), args) = expr {
                return !matches!(&args[1], Self::Const(Value::Number(n)) if n.is_integer() && *n >= Number::ZERO);
            }
            let Self::Apply(Op::Arithmetic(operators), args) = expr else { return false };
            let safe = |divisor: &Self| matches!(divisor, Self::Const(Value::Number(number)) if *number != Number::ZERO);
            operators.iter().zip(&args[1..]).any(|(op, by)| matches!(op, Operator::Divide | Operator::Remainder) && !safe(by))
        })
    }

    pub fn fields_read(&self) -> Vec<FieldRef> {
        let mut read = Vec::new();
        self.visit(|expr| match expr {
            Self::Path(_, fields) => read.extend(fields),
            Self::Apply(Op::Field(field), _) => read.push(*field),
            _ => {}
        });
        read
    }

    pub fn reads_collections(&self) -> bool {
        self.contains(&mut |expr| match expr {
            Self::Scan(scan) => scan.loops.iter().any(|each| !each.source.indexes().is_empty()),
            _ => matches!(expr, Self::Apply(Op::Collection(_) | Op::Lookup(_), _)),
        })
    }
}

impl From<Scan> for Expr {
    fn from(scan: Scan) -> Self {
        Self::Scan(Box::new(scan))
    }
}

impl Scan {
    pub fn new(aggregate: Aggregate, loops: Vec<Loop>, element: Expr, site: Site) -> Self {
        Self { aggregate, guards: Vec::new(), loops, element, reuse: None, site }
    }

    /// The probe that decides which records the scan sees: its first loop's, or that of the scan it loops over.
    pub fn anchor(&self) -> Option<&Probe> {
        match &self.loops[0].source {
            Source::Group(probe) => Some(probe),
            Source::Found(_) => None,
            Source::List(list) => match list.unnamed() {
                Expr::Scan(inner) if inner.guards.is_empty() => inner.anchor(),
                _ => None,
            },
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let loops = self.loops.iter().flat_map(|each| each.source.exprs().iter().chain(&each.filters));
        [&self.element].into_iter().chain(&self.guards).chain(loops)
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let loops = self
            .loops
            .iter_mut()
            .flat_map(|each| each.source.exprs_mut().iter_mut().chain(&mut each.filters));
        [&mut self.element].into_iter().chain(&mut self.guards).chain(loops)
    }
}

impl Source {
    pub fn exprs(&self) -> &[Expr] {
        match self {
            Self::List(list) => std::slice::from_ref(list),
            Self::Group(probe) => &probe.keys,
            Self::Found(found) => &found.wanted,
        }
    }

    pub fn exprs_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::List(list) => std::slice::from_mut(list),
            Self::Group(probe) => &mut probe.keys,
            Self::Found(found) => &mut found.wanted,
        }
    }

    pub fn indexes(&self) -> &[IndexId] {
        match self {
            Self::List(_) => &[],
            Self::Group(probe) => std::slice::from_ref(&probe.index),
            Self::Found(found) => &found.indexes,
        }
    }

    /// The collection that an unplanned loop runs over.
    pub fn collection(&self) -> Option<CollectionId> {
        if let Self::List(Expr::Apply(Op::Collection(collection), _)) = self {
            Some(*collection)
        } else {
            None
        }
    }
}

impl Comparison {
    #[inline]
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }

    /// The same test with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            same => same,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}
