//! The structure that a framework declares, which gives every field a slot and a type.

use std::ops::Index;

use foldhash::{HashMap, HashSet};

use super::{Clock, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShapeId(pub(super) u32);

impl ShapeId {
    pub const ANY: Self = Self(0);
}

/// Every shape of a workspace. They refer to each other by id, as a framework may be recursive.
#[derive(Debug)]
pub struct Shapes(Vec<Shape>);

#[derive(Debug)]
pub struct Shape {
    pub kind: Kind,
    pub nullable: bool,
    /// The values of an `enum`, other than null.
    pub choices: Option<Vec<Value<'static>>>,
    /// For text that holds a time.
    pub clock: Option<Clock>,
    /// Whether it is text with `format: date-time`.
    pub is_instant: bool,
    /// Empty, unless the kind is `Object`.
    pub layout: Layout,
    /// Whether the schema asks for nothing here beyond what this shape says.
    pub complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Any,
    Bool,
    Integer,
    Number,
    Text,
    Date,
    List(ShapeId),
    Object,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// In the framework's order. A field's position is its slot.
    pub fields: Vec<Field>,
    /// Whether undeclared fields are refused.
    pub closed: bool,
    slots: HashMap<Box<str>, usize>,
    /// Each name as JSON, for a reader to recognise without decoding it.
    pub(super) quoted: Vec<Box<[u8]>>,
}

#[derive(Debug)]
pub struct Field {
    pub name: Box<str>,
    /// What a heading or a label may call it.
    pub title: Option<Box<str>>,
    /// It may name the unit.
    pub description: Option<Box<str>>,
    pub shape: ShapeId,
    pub required: bool,
}

impl Shapes {
    pub fn new() -> Self {
        Self(vec![Shape::any()])
    }

    /// An id for a shape that is yet to be [`set`](Self::set).
    pub fn reserve(&mut self) -> ShapeId {
        self.0.push(Shape::any());
        ShapeId(self.0.len() as u32 - 1)
    }

    pub fn set(&mut self, id: ShapeId, shape: Shape) {
        self.0[id.0 as usize] = shape;
    }

    pub fn ids(&self) -> impl Iterator<Item = ShapeId> {
        (0..self.0.len() as u32).map(ShapeId)
    }

    /// A field that only one of two shapes declares, or that they give different types, at any depth.
    pub fn first_difference(&self, a: ShapeId, b: ShapeId) -> Option<&str> {
        let (mut pending, mut seen) = (vec![("", a, b)], HashSet::default());
        while let Some((name, a, b)) = pending.pop() {
            match (self[a].kind, self[b].kind) {
                _ if a == b || !seen.insert((a, b)) => continue,
                (Kind::List(a), Kind::List(b)) => pending.push((name, a, b)),
                (Kind::Integer | Kind::Number, Kind::Integer | Kind::Number) => {}
                (a, b) if a != b => return Some(name),
                _ => {}
            }
            for (one, other) in [(&self[a].layout, &self[b].layout), (&self[b].layout, &self[a].layout)] {
                for field in &one.fields {
                    let Some(slot) = other.slot(&field.name) else { return Some(&field.name) };
                    pending.push((&field.name, field.shape, other.fields[slot].shape));
                }
            }
        }
        None
    }

    /// The shapes within `root`, itself included, each once.
    pub fn reachable(&self, root: ShapeId) -> impl Iterator<Item = &Shape> {
        let mut seen = vec![false; self.0.len()];
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let id = std::iter::from_fn(|| pending.pop())
                .find(|id| !std::mem::replace(&mut seen[id.0 as usize], true))?;
            let shape = &self[id];
            pending.push(shape.items());
            pending.extend(shape.layout.fields.iter().map(|field| field.shape));
            Some(shape)
        })
    }
}

impl Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.0[id.0 as usize]
    }
}

impl Shape {
    pub fn any() -> Self {
        Self {
            kind: Kind::Any,
            nullable: true,
            choices: None,
            clock: None,
            is_instant: false,
            layout: Layout::default(),
            complete: true,
        }
    }

    /// The shape of a list's elements.
    #[inline]
    pub fn items(&self) -> ShapeId {
        match self.kind {
            Kind::List(items) => items,
            _ => ShapeId::ANY,
        }
    }
}

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Bool => "true or false",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::Text => "text",
            Self::Date => "a date in the form 2026-05-01",
            Self::List(_) => "a list",
            Self::Object => "an object",
        }
    }
}

impl Layout {
    pub fn new(fields: Vec<Field>, closed: bool) -> Self {
        let slots = fields.iter().enumerate().map(|(slot, field)| (field.name.clone(), slot)).collect();
        let quote = |field: &Field| serde_json::Value::from(&*field.name).to_string().into_bytes().into();
        Self { quoted: fields.iter().map(quote).collect(), fields, closed, slots }
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.slots.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|field| &*field.name)
    }
}
