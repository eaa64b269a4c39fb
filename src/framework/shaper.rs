//! Turns outlines into shapes.

use foldhash::HashMap;

use super::documents::{Documents, Schema};
use super::outline::{ALL, ARRAY, BOOLEAN, Demand, INTEGER, NULL, NUMBER, OBJECT, Outline, STRING};
use crate::facts::{Clock, Field, Kind, Layout, Shape, ShapeId, Shapes, Value};
use crate::limits;

/// Merging recursive schemas may never repeat itself. Past this many shapes, the validator takes over.
const MOST_SHAPES: usize = 20_000;

pub struct Shaper<'a> {
    documents: Documents<'a>,
    shapes: Shapes,
    known: HashMap<Demand<'a>, ShapeId>,
    /// Shapes with an id and no content yet, and their depth.
    pending: Vec<(ShapeId, Demand<'a>, usize)>,
}

impl<'a> Shaper<'a> {
    pub fn new(documents: Documents<'a>) -> Self {
        let known = [(Demand::Nothing, ShapeId::ANY)].into_iter().collect();
        Self { documents, shapes: Shapes::new(), known, pending: Vec::new() }
    }

    pub fn shape_of(&mut self, root: Schema<'a>) -> ShapeId {
        self.id(Demand::of(self.documents, root), 0)
    }

    pub fn finish(mut self) -> Shapes {
        while !self.pending.is_empty() {
            for (id, demand, depth) in std::mem::take(&mut self.pending) {
                let shape = if depth > limits::NESTING || self.known.len() > MOST_SHAPES {
                    Shape { complete: false, ..Shape::any() }
                } else {
                    self.shape(demand.outline(self.documents), depth + 1)
                };
                self.shapes.set(id, shape);
            }
        }
        self.shapes
    }

    fn id(&mut self, demand: Demand<'a>, depth: usize) -> ShapeId {
        *self.known.entry(demand).or_insert_with_key(|demand| {
            let id = self.shapes.reserve();
            self.pending.push((id, demand.clone(), depth));
            id
        })
    }

    fn shape(&mut self, mut outline: Outline<'a>, depth: usize) -> Shape {
        let types = outline.meant_types();
        let unconstrained = types == ALL && outline.required.is_empty() && !outline.closed;
        let mut layout = Layout::default();
        let kind = match types & !NULL {
            BOOLEAN => Kind::Bool,
            INTEGER => Kind::Integer,
            NUMBER => Kind::Number,
            STRING if outline.date => Kind::Date,
            STRING => Kind::Text,
            ARRAY => Kind::List(self.id(outline.items, depth)),
            OBJECT => {
                for name in &outline.required {
                    if !outline.fields.iter().any(|(declared, _)| declared == name) {
                        outline.fields.push((name, Demand::Nothing));
                        outline.complete = false;
                    }
                }
                let said = |name, keyword| outline.words.get(&(name, keyword)).map(|text| (*text).into());
                let field = |(name, demand): (&'a str, _)| Field {
                    name: name.into(),
                    title: said(name, "title"),
                    description: said(name, "description"),
                    shape: self.id(demand, depth),
                    required: outline.required.contains(&name),
                };
                layout = Layout::new(outline.fields.into_iter().map(field).collect(), outline.closed);
                Kind::Object
            }
            _ => Kind::Any,
        };
        let as_date = |choice: &Value<'_>| Some(Value::Date(choice.as_text()?.parse().ok()?));
        let choices = match (kind, outline.choices) {
            (Kind::Date, Some(choices)) => Some(choices.iter().filter_map(as_date).collect()),
            (_, choices) => choices,
        };
        let format = outline.format.filter(|_| kind == Kind::Text);
        let (clock, is_instant) = (format.and_then(Clock::of_format), format == Some("date-time"));
        let complete = outline.complete && (kind != Kind::Any || unconstrained);
        Shape { kind, nullable: types & NULL != 0, choices, clock, is_instant, layout, complete }
    }
}
