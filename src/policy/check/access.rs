//! Fields, elements and look-ups.

use super::types::{Kind, Known, Type};
use super::{Checker, Typed, habits};
use crate::diagnostic::{clip, did_you_mean, listing};
use crate::facts::{Clock, ShapeId, Value};
use crate::policy::syntax::ast::{self, Name};
use crate::policy::{Aggregate, CollectionId, Expr, FieldRef, Function, Op, Site};

const DATE_PARTS: [(&str, Function); 4] = [
    ("year", Function::Year),
    ("month", Function::Month),
    ("day", Function::Day),
    ("weekday", Function::Weekday),
];

/// The collection that this is, as opposed to a list drawn from one.
pub fn whole_collection(expr: &Expr) -> Option<CollectionId> {
    let Expr::Scan(scan) = expr.unnamed() else { return None };
    scan.loops[0].source.collection().filter(|_| scan.aggregate == Aggregate::List)
}

impl<'a> Checker<'a> {
    pub(super) fn field(&mut self, written: &'a ast::Expr<'a>, name: Name<'a>, optional: bool) -> Typed {
        let base = if optional { self.expr(written) } else { self.present(written) };
        let nullable = base.ty.nullable;
        let field = match &base.ty.kind {
            // A guard on this field must still cover its base, where a `def` is checked without arguments.
            Kind::Unknown if optional => return Typed { expr: base.expr, ..Typed::wrong() },
            Kind::Unknown => return Typed::wrong(),
            Kind::Record(shape) => self.record_field(base.expr, *shape, name.text, name.site),
            Kind::Text if let Known::Clock(clock) = base.ty.known => self.clock_part(base.expr, clock, name),
            Kind::Text if let Known::Instant = base.ty.known => {
                self.clock_part(base.expr, Clock::DateTime, name)
            }
            Kind::Date => match DATE_PARTS.iter().find(|(part, _)| *part == name.text) {
                Some((_, part)) => Typed::new(Expr::Apply(Op::Call(*part), vec![base.expr]), Kind::Number),
                None => {
                    let help = match name.text {
                        "week" => habits::WEEK.to_owned(),
                        _ => format!("a date has {}", listing(DATE_PARTS.map(|(part, _)| part))),
                    };
                    return self.error(
                        "unknown_field",
                        name.site,
                        format!("a date has no `{}`", name.text),
                        help,
                    );
                }
            },
            other => {
                let source = clip(&self.source(written.site)).into_owned();
                let help = match other {
                    Kind::List(_) => {
                        Some(format!("for each element's, write `x.{} for x in {source}`", name.text))
                    }
                    Kind::Untyped => Some("declare its `type` and `properties` in its framework".to_owned()),
                    Kind::Text => {
                        Some("text is a date only where its framework says `format: date`, and a time where it says `time-local`, `date-time-local` or `date-time`".to_owned())
                    }
                    _ => None,
                };
                return self.error(
                    "type",
                    name.site,
                    format!("`{source}` is {other}, which has no fields"),
                    help,
                );
            }
        };
        Typed { ty: field.ty.or_null(nullable), ..field }
    }

    fn record_field(&mut self, base: Expr, shape: ShapeId, name: &str, site: Site) -> Typed {
        let layout = &self.shapes[shape].layout;
        let Some(slot) = layout.slot(name) else {
            let help = did_you_mean(name, layout.names()).unwrap_or_else(|| match layout.fields.len() {
                0 => "declare it under `properties`".to_owned(),
                _ => format!("the fields here are {}", listing(layout.names())),
            });
            return self.error(
                "unknown_field",
                site,
                format!("the framework declares no field `{name}` here"),
                help,
            );
        };
        let field = &layout.fields[slot];
        Typed::new(
            base.field(FieldRef { shape, slot }),
            Type::of_shape(self.shapes, field.shape).or_null(!field.required),
        )
    }

    pub(super) fn subscript(&mut self, written: &'a ast::Expr<'a>, index: &'a ast::Expr<'a>) -> Typed {
        let base = self.present(written);
        if let Some(collection) = whole_collection(&base.expr) {
            return self.lookup(collection, index, written.site);
        }
        match base.ty.kind {
            Kind::Record(shape) => match self.expr(index) {
                Typed { expr: Expr::Const(Value::OwnedText(name)), .. } => {
                    self.record_field(base.expr, shape, &name, index.site)
                }
                Typed { ty: Type { kind: Kind::Unknown, nullable: false, .. }, .. } => Typed::wrong(),
                _ => self.error("type", index.site, "a field must be named by text in quotes", None),
            },
            Kind::List(element) => {
                let position = self.demand(index, &Kind::Number);
                Typed::new(Expr::Apply(Op::Element, vec![base.expr, position]), element.or_null(true))
            }
            Kind::Unknown => Typed { ty: Kind::Unknown.into(), ..self.expr(index) },
            other => self.mismatch(written.site, "a list, a record or a collection", &other),
        }
    }

    fn lookup(&mut self, id: CollectionId, written: &'a ast::Expr<'a>, site: Site) -> Typed {
        let (collection, key) = (&self.collections[id], self.present(written));
        match collection.key {
            _ if collection.shape == ShapeId::ANY => return Typed::wrong(),
            Some(field) => {
                let expected =
                    Type::of_shape(self.shapes, self.shapes[field.shape].layout.fields[field.slot].shape);
                self.demand_comparable(&expected, &key.ty, written.site);
            }
            None => {
                let help = "give it a `key` in iwe.yaml".to_owned();
                return self.error(
                    "type",
                    site,
                    format!("`{}` has no key to look a record up by", collection.name),
                    help,
                );
            }
        }
        Typed::new(Expr::Apply(Op::Lookup(id), vec![key.expr]), self.record_type(id).or_null(true))
    }
}
