//! The types of the policy language.

use std::fmt;

use crate::facts::{self, Clock, ShapeId, Shapes, Value};
use crate::limits;
use crate::policy::Site;

#[derive(Clone)]
pub struct Type {
    pub kind: Kind,
    pub nullable: bool,
    pub known: Known,
}

#[derive(Clone)]
pub enum Kind {
    /// Fits anywhere: null, an element of `[]`, or something already reported as wrong.
    Unknown,
    /// A field for which the framework gives no single type.
    Untyped,
    Bool,
    Number,
    Text,
    Date,
    List(Box<Type>),
    Record(ShapeId),
}

/// What is known of a value beyond its kind, to catch a literal that an `enum` or a time can never equal.
#[derive(Clone)]
pub enum Known {
    Nothing,
    Enum(ShapeId),
    Clock(Clock),
    /// Text with `format: date-time`.
    Instant,
    Literals(Vec<(Value<'static>, Site)>),
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, nullable: false, known: Known::Nothing }
    }
}

impl Type {
    pub fn of_shape(shapes: &Shapes, id: ShapeId) -> Self {
        Self::nested(shapes, id, 0)
    }

    fn nested(shapes: &Shapes, id: ShapeId, depth: usize) -> Self {
        let shape = &shapes[id];
        let kind = match shape.kind {
            facts::Kind::Bool => Kind::Bool,
            facts::Kind::Integer | facts::Kind::Number => Kind::Number,
            facts::Kind::Text => Kind::Text,
            facts::Kind::Date => Kind::Date,
            facts::Kind::Object => Kind::Record(id),
            facts::Kind::List(items) if depth < limits::NESTING => {
                Kind::List(Box::new(Self::nested(shapes, items, depth + 1)))
            }
            facts::Kind::List(_) | facts::Kind::Any => Kind::Untyped,
        };
        let known = match shape.clock {
            Some(clock) => Known::Clock(clock),
            None if shape.choices.is_some() => Known::Enum(id),
            None if shape.is_instant => Known::Instant,
            None => Known::Nothing,
        };
        Self { kind, nullable: shape.nullable, known }
    }

    pub fn of_clock(clock: Clock) -> Self {
        Self { known: Known::Clock(clock), ..Kind::Text.into() }
    }

    /// Whether this is sure to be a date and time with an offset.
    pub fn is_instant(&self) -> bool {
        match &self.known {
            Known::Literals(literals) => !literals.is_empty() && are_instants(literals),
            known => matches!(known, Known::Instant),
        }
    }

    /// The kind of time that a function is sure to find in this.
    pub fn read_as_clock(&self) -> Option<Clock> {
        Clock::ALL.into_iter().find(|clock| match &self.known {
            Known::Clock(own) => own == clock,
            Known::Literals(literals) => {
                let reads =
                    |value: &Value<'_>| value.as_text().and_then(|text| clock.respell(text)).is_some();
                !literals.is_empty() && literals.iter().all(|(value, _)| reads(value))
            }
            _ => false,
        })
    }

    pub fn of_literal(value: &Value<'static>, site: Site) -> Self {
        let kind = match value {
            Value::Null => {
                return Self { kind: Kind::Unknown, nullable: true, known: Known::Literals(Vec::new()) };
            }
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Number,
            Value::Date(_) => Kind::Date,
            _ => Kind::Text,
        };
        Self { kind, nullable: false, known: Known::Literals(vec![(value.clone(), site)]) }
    }

    /// The type of no value at all, which [`Self::either`] leaves no trace of.
    pub fn never() -> Self {
        Self { kind: Kind::Unknown, nullable: false, known: Known::Literals(Vec::new()) }
    }

    pub fn list_of(element: Self) -> Self {
        Kind::List(Box::new(element)).into()
    }

    pub fn or_null(self, nullable: bool) -> Self {
        Self { nullable: self.nullable || nullable, ..self }
    }

    /// The type of a value that is one or the other. The kinds must [agree](Kind::agrees).
    pub fn either(self, other: Self, shapes: &Shapes) -> Self {
        let kind = match (self.kind, other.kind) {
            (Kind::List(a), Kind::List(b)) => Kind::List(Box::new(a.either(*b, shapes))),
            (Kind::Unknown, kind) | (kind, _) => kind,
        };
        let known = match (self.known, other.known) {
            (Known::Literals(mut a), Known::Literals(b)) => {
                a.extend(b);
                Known::Literals(a)
            }
            (Known::Enum(a), Known::Enum(b)) if a == b => Known::Enum(a),
            (Known::Enum(shape), Known::Literals(literals))
            | (Known::Literals(literals), Known::Enum(shape))
                if shapes[shape]
                    .choices
                    .as_ref()
                    .is_some_and(|all| literals.iter().all(|(value, _)| all.contains(value))) =>
            {
                Known::Enum(shape)
            }
            (Known::Instant, Known::Instant) => Known::Instant,
            (Known::Instant, Known::Literals(literals)) | (Known::Literals(literals), Known::Instant)
                if are_instants(&literals) =>
            {
                Known::Instant
            }
            (Known::Clock(a), Known::Clock(b)) if a == b => Known::Clock(a),
            (Known::Clock(clock), Known::Literals(literals))
            | (Known::Literals(literals), Known::Clock(clock))
                if literals.iter().all(|(value, _)| value.as_text().is_some_and(|text| clock.fits(text))) =>
            {
                Known::Clock(clock)
            }
            _ => Known::Nothing,
        };
        Self { kind, nullable: self.nullable || other.nullable, known }
    }
}

fn are_instants(literals: &[(Value<'static>, Site)]) -> bool {
    literals.iter().all(|(value, _)| value.as_text().and_then(facts::instant).is_some())
}

impl Kind {
    pub fn agrees(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::List(a), Self::List(b)) => a.kind.agrees(&b.kind),
            (Self::Record(a), Self::Record(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    pub fn has_order(&self) -> bool {
        matches!(self, Self::Unknown | Self::Number | Self::Text | Self::Date)
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Record(_))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "null",
            Self::Untyped => "a value of no single type",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::Text => "text",
            Self::Date => "a date",
            Self::Record(_) => "a record",
            Self::List(element) => match element.kind {
                Self::Bool => "a list of bools",
                Self::Number => "a list of numbers",
                Self::Text => "a list of texts",
                Self::Date => "a list of dates",
                Self::Record(_) => "a list of records",
                _ => "a list",
            },
        })
    }
}
