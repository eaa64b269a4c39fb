//! A compiled policy: its rules, and the indexes that they need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::{Expr, FieldRef, Threshold, Var};
use crate::closure::closure;
use crate::diagnostic::{Excerpt, Location, Severity};
use crate::facts::{Date, Key, Kind, Number, Record, ShapeId, Shapes, Stored, Value};

pub type CollectionId = usize;
pub type RuleId = usize;
pub type IndexId = usize;

/// Which kind of check a finding comes from, in the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    /// The file is readable, and each record fits its schema and has a key of its own.
    Framework,
    /// A rule about one record.
    Validator,
    /// A rule across records.
    Assertion,
    /// The score.
    Rubric,
    /// A threshold that calls in a person.
    Hitl,
}

impl Layer {
    /// The name used in policies and reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Framework => "framework",
            Self::Validator => "validator",
            Self::Assertion => "assertion",
            Self::Rubric => "rubric",
            Self::Hitl => "hitl",
        }
    }

    pub(super) fn from_keyword(keyword: &str) -> Option<Self> {
        [Self::Validator, Self::Assertion, Self::Rubric, Self::Hitl]
            .into_iter()
            .find(|layer| layer.as_str() == keyword)
    }
}

/// Some indexes. Past 64 they share places, so it may seem to hold more than it was given.
#[derive(Clone, Copy, Default)]
pub struct IndexSet(u64);

impl IndexSet {
    pub fn insert(&mut self, index: IndexId) {
        self.0 |= 1 << (index % 64);
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

pub struct Program {
    pub shapes: Arc<Shapes>,
    pub collections: Vec<Collection>,
    /// By layer and name, so that neither files nor their order matter.
    pub rules: Vec<Rule>,
    /// An index reads only those before it.
    pub indexes: Vec<IndexPlan>,
    /// The source of every constant and `def`, by name.
    pub definitions: BTreeMap<String, String>,
    /// The most variables that one rule needs.
    pub vars: usize,
    pub compares_all_pairs: bool,
    /// Whether the date matters: a rule reads `today`, or has a sunset.
    pub reads_today: bool,
    /// Whether a rule other than a validator compares or shows an object, and so reads fields without naming them.
    pub reads_whole_records: bool,
}

pub struct Collection {
    pub name: String,
    /// `ShapeId::ANY` where the framework did not load.
    pub shape: ShapeId,
    pub key: Option<FieldRef>,
    /// Whether the records are the agent's work, rather than materials.
    pub is_output: bool,
    /// Filled in by planning: the rules for each record, in order, and the index of keys.
    pub rules: Vec<RuleId>,
    pub key_index: Option<IndexId>,
    /// The slots read on behalf of other records, or `None` for all of them.
    pub exposed: Option<BTreeSet<usize>>,
}

pub struct Rule {
    pub name: String,
    pub layer: Layer,
    pub severity: Severity,
    /// `None` for an assertion about the whole workspace.
    pub collection: Option<CollectionId>,
    pub intent: String,
    pub owner: Option<String>,
    pub sunset: Option<Date>,
    pub source: String,
    /// Its deciding clauses, on one line.
    pub gist: String,
    pub location: Location,
    pub excerpt: Excerpt,
    /// The fields that its outcome depends on.
    pub reads: BTreeSet<FieldRef>,
    /// The indexes that it may probe. Filled in by planning.
    pub probes: IndexSet,
    pub body: Body,
}

pub enum Body {
    /// A validator or an assertion. It applies where every condition holds.
    Checks {
        conditions: Vec<Expr>,
        checks: Vec<Check>,
    },
    Rubric(Rubric),
    Review {
        condition: Expr,
        reviewer: Option<String>,
        wording: Wording,
    },
}

pub struct Check {
    pub test: Test,
    pub wording: Wording,
}

pub enum Test {
    Require(Expr),
    /// The index is set by planning.
    Unique(Vec<Expr>, IndexId),
}

/// How a finding is put, none of which is evaluated until one is shown.
#[derive(Default)]
pub struct Wording {
    /// The clause as written, on one line.
    pub source: String,
    /// Values within the clause, for a finding with no message.
    pub values: Vec<NamedValue>,
    pub message: Option<Vec<Piece>>,
    pub hint: Option<Vec<Piece>>,
    pub at: Vec<Segment>,
}

pub struct NamedValue {
    pub source: String,
    pub expr: Expr,
    /// The loops that must have stopped at an element for the value to exist.
    pub needs: Vec<Var>,
}

pub enum Piece {
    Text(String),
    Hole(Expr),
}

/// A step from the subject towards the field that a finding points at.
#[derive(Clone)]
pub enum Segment {
    Field(FieldRef),
    /// The element at which a loop stopped.
    StoppedAt(Var),
    /// A list, and a position in it.
    Element(Box<[Expr; 2]>),
}

pub struct Rubric {
    pub criteria: Vec<Criterion>,
    pub caps: Vec<Cap>,
    /// The sum of the positive points.
    pub total: Number,
    pub accept_at: Number,
    pub review_at: Number,
}

pub struct Criterion {
    pub name: String,
    pub points: Number,
    pub measure: Measure,
    pub intent: String,
}

pub struct Cap {
    pub limit: Number,
    pub source: String,
    pub measure: Measure,
    pub intent: String,
}

pub enum Measure {
    Computed(Expr),
    /// A question about the first value, with the second, if any, as evidence. A task's own has no values.
    Judged {
        question: String,
        values: Vec<Expr>,
    },
}

/// Groups the records of a collection by the values of `keys`, which read the record as the subject.
pub struct IndexPlan {
    pub collection: CollectionId,
    pub keys: Vec<Expr>,
    pub role: IndexRole,
    /// How many results each group keeps.
    pub memos: usize,
    /// Whether a record's rules read the group that it is in.
    pub is_read_by_members: bool,
    /// Whether the texts that are sought in it are likely to be its own.
    pub is_sought_by_members: bool,
}

#[derive(PartialEq)]
pub enum IndexRole {
    /// The collection's key. It holds broken records too, since they can share a key.
    Key,
    /// Equalities in a scan, where null equals null.
    Equality,
    /// A `unique` clause: only records that meet the conditions, and none with a null.
    Unique(Vec<Expr>),
    /// A search. Its one key gives any number of [tuples](Expr::as_tuples), and a record stands under each.
    Elements,
    /// The same, where a tuple ends in a text that need only be alike.
    Texts(Threshold),
}

impl Program {
    pub fn field_name(&self, field: FieldRef) -> &str {
        &self.shapes[field.shape].layout.fields[field.slot].name
    }

    /// The key of the record that a report, a task or a caller names by this text.
    pub fn key_from_text(&self, collection: CollectionId, text: &str) -> Key {
        let field =
            self.collections[collection].key.map(|key| self.shapes[key.shape].layout.fields[key.slot].shape);
        let typed = match field.map(|shape| self.shapes[shape].kind) {
            Some(Kind::Integer | Kind::Number) => text.parse().ok().map(Value::Number),
            Some(Kind::Date) => text.parse().ok().map(Value::Date),
            _ => None,
        };
        Key::of(&typed.unwrap_or(Value::Text(text)))
    }

    pub fn rubric_of(&self, collection: CollectionId) -> Option<&Rubric> {
        let mut rules = self.collections[collection].rules.iter().rev().map(|rule| &self.rules[*rule].body);
        rules.find_map(|body| if let Body::Rubric(rubric) = body { Some(rubric) } else { None })
    }

    pub fn asks_questions_of(&self, collection: CollectionId) -> bool {
        self.rubric_of(collection)
            .is_some_and(|rubric| rubric.measures().any(|each| each.question().is_some()))
    }

    pub fn asks_questions(&self) -> bool {
        (0..self.collections.len()).any(|collection| self.asks_questions_of(collection))
    }

    /// The source of each constant and `def` that these texts name, and of those that they name in turn.
    pub fn definitions_in<'a>(&'a self, texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        closure(texts, |text| {
            let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.filter_map(|word| self.definitions.get(word)).map(String::as_str).collect()
        })
    }

    pub fn collection_named(&self, name: &str) -> Option<CollectionId> {
        self.collections.iter().position(|collection| *collection.name == *name)
    }
}

impl Collection {
    /// Whether its records have outcomes.
    pub fn is_judged(&self) -> bool {
        self.is_output || !self.rules.is_empty()
    }

    /// Whether a rule about another record could tell two sound versions of this one apart.
    pub fn differs_for_others(&self, a: &Record, b: &Record) -> bool {
        match &self.exposed {
            Some(slots) => {
                slots.iter().any(|slot| a.stored().field(*slot).value() != b.stored().field(*slot).value())
            }
            None => a.value() != b.value(),
        }
    }

    /// A record's key, if it has one of a kind that a key can be.
    #[inline]
    pub fn key_of<'r>(&self, record: &'r Record) -> Option<Value<'r>> {
        Some(record.stored().field(self.key?.slot)).filter(|key| key.can_be_key()).map(Stored::value)
    }
}

impl Rule {
    pub fn reviewer(&self) -> Option<&str> {
        if let Body::Review { reviewer, .. } = &self.body { reviewer.as_deref() } else { None }
    }
}

impl Body {
    /// The fields that decide the outcome. Planning moves some of them into indexes, so this comes first.
    pub(super) fn fields_read(&self) -> BTreeSet<FieldRef> {
        self.deciding_exprs().into_iter().flat_map(Expr::fields_read).collect()
    }

    pub fn wording_exprs(&self) -> Vec<&Expr> {
        match self {
            Body::Checks { checks, .. } => checks.iter().flat_map(|check| check.wording.exprs()).collect(),
            Body::Rubric(_) => Vec::new(),
            Body::Review { wording, .. } => wording.exprs().collect(),
        }
    }

    pub fn deciding_exprs(&self) -> Vec<&Expr> {
        match self {
            Body::Checks { conditions, checks } => {
                conditions.iter().chain(checks.iter().flat_map(|check| check.test.exprs())).collect()
            }
            Body::Rubric(rubric) => rubric.measures().flat_map(Measure::exprs).collect(),
            Body::Review { condition, .. } => vec![condition],
        }
    }
}

impl IndexPlan {
    pub(super) fn new(collection: CollectionId, keys: Vec<Expr>, role: IndexRole) -> Self {
        let is_read_by_members = matches!(role, IndexRole::Unique(_));
        Self { collection, keys, role, memos: 0, is_read_by_members, is_sought_by_members: false }
    }

    pub fn is_search(&self) -> bool {
        matches!(self.role, IndexRole::Elements | IndexRole::Texts(_))
    }

    /// Its keys and its conditions.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let conditions =
            if let IndexRole::Unique(conditions) = &self.role { conditions.as_slice() } else { &[] };
        self.keys.iter().chain(conditions)
    }

    /// Whether it needs other indexes.
    pub fn reads_others(&self) -> bool {
        self.exprs().any(Expr::reads_collections)
    }
}

impl Rubric {
    /// The bands of a rubric that sets none.
    pub(super) const ACCEPT_AT: i64 = 85;
    pub(super) const REVIEW_AT: i64 = 60;

    /// The criteria's, and then the caps'.
    pub fn measures(&self) -> impl Iterator<Item = &Measure> {
        self.criteria.iter().map(|each| &each.measure).chain(self.caps.iter().map(|each| &each.measure))
    }
}

impl Test {
    pub fn exprs(&self) -> &[Expr] {
        match self {
            Self::Require(condition) => std::slice::from_ref(condition),
            Self::Unique(keys, _) => keys,
        }
    }
}

impl Measure {
    pub fn question(&self) -> Option<&str> {
        if let Self::Judged { question, .. } = self { Some(question) } else { None }
    }

    pub fn exprs(&self) -> &[Expr] {
        match self {
            Self::Computed(expr) => std::slice::from_ref(expr),
            Self::Judged { values, .. } => values,
        }
    }

    pub(super) fn exprs_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::Computed(expr) => std::slice::from_mut(expr),
            Self::Judged { values, .. } => values,
        }
    }
}

impl Wording {
    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let pieces = self.message.iter().chain(&self.hint).flatten();
        let holes = pieces.filter_map(|piece| if let Piece::Hole(expr) = piece { Some(expr) } else { None });
        let positions = self
            .at
            .iter()
            .flat_map(|segment| if let Segment::Element(pair) = segment { &pair[..] } else { &[] });
        self.values.iter().map(|value| &value.expr).chain(holes).chain(positions)
    }

    pub(super) fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let holes = self.message.iter_mut().chain(&mut self.hint).flatten().filter_map(|piece| match piece {
            Piece::Hole(expr) => Some(expr),
            Piece::Text(_) => None,
        });
        let positions = self.at.iter_mut().flat_map(|segment| match segment {
            Segment::Element(pair) => pair.as_mut_slice(),
            _ => &mut [],
        });
        self.values.iter_mut().map(|value| &mut value.expr).chain(holes).chain(positions)
    }
}
