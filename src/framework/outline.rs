//! What a schema says about one level of a value, with `$ref`, `allOf` and `anyOf` folded in.
//!
//! INVARIANT: an outline is never stricter than its schema. Where it is looser, it is not `complete`.

use foldhash::HashMap;

use super::documents::{Documents, Schema};
use super::lint::ANNOTATIONS;
use crate::facts::{Clock, Content, Value};

/// In the order of the bits below.
pub const TYPE_NAMES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
pub const NULL: u8 = 1;
pub const BOOLEAN: u8 = 1 << 1;
pub const INTEGER: u8 = 1 << 2;
pub const NUMBER: u8 = 1 << 3 | INTEGER;
pub const STRING: u8 = 1 << 4;
pub const ARRAY: u8 = 1 << 5;
pub const OBJECT: u8 = 1 << 6;
pub const ALL: u8 = 0x7f;

/// Schemas that one outline may visit, which ends a cycle of references.
const VISITS: usize = 500;

/// The schemas that bear on one value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Demand<'a> {
    Nothing,
    Schema(Schema<'a>),
    Both(Box<[Demand<'a>; 2]>),
    Either(Box<[Demand<'a>; 2]>),
}

#[derive(Clone)]
pub struct Outline<'a> {
    pub types: u8,
    /// What the other keywords make plain, for where `type` is left out.
    implied: u8,
    /// Null is left to `types`.
    pub choices: Option<Vec<Value<'static>>>,
    pub date: bool,
    /// Any other `format`, which the validator checks.
    pub format: Option<&'a str>,
    pub items: Demand<'a>,
    pub fields: Vec<(&'a str, Demand<'a>)>,
    /// Titles and descriptions, by field name and keyword.
    pub words: HashMap<(&'a str, &'a str), &'a str>,
    pub required: Vec<&'a str>,
    pub closed: bool,
    pub complete: bool,
}

impl<'a> Demand<'a> {
    /// Looks through a schema that is only a `$ref`, so that its uses share one shape.
    pub fn of(documents: Documents<'a>, schema: Schema<'a>) -> Self {
        let target = |schema: &Schema<'a>| {
            let bare =
                schema.members().all(|(keyword, _)| keyword == "$ref" || ANNOTATIONS.contains(&keyword));
            documents.resolve(schema.child("$ref").filter(|_| bare)?).ok()?
        };
        Self::Schema(std::iter::successors(Some(schema), target).take(VISITS).last().unwrap_or(schema))
    }

    fn both(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (a, b) if a == b => a,
            (a, b) => Self::Both(Box::new([a, b])),
        }
    }

    fn either(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, _) | (_, Self::Nothing) => Self::Nothing,
            (a, b) if a == b => a,
            (a, b) => Self::Either(Box::new([a, b])),
        }
    }

    pub fn outline(&self, documents: Documents<'a>) -> Outline<'a> {
        Outliner { documents, visits: 0 }.demand(self)
    }
}

struct Outliner<'a> {
    documents: Documents<'a>,
    visits: usize,
}

impl<'a> Outliner<'a> {
    fn demand(&mut self, demand: &Demand<'a>) -> Outline<'a> {
        match demand {
            Demand::Nothing => Outline::any(),
            Demand::Schema(schema) => self.schema(*schema, 0),
            Demand::Both(pair) => self.demand(&pair[0]).both(self.demand(&pair[1])),
            Demand::Either(pair) => self.demand(&pair[0]).either(self.demand(&pair[1])),
        }
    }

    fn schema(&mut self, schema: Schema<'a>, depth: usize) -> Outline<'a> {
        self.visits += 1;
        if self.visits > VISITS
            || depth > crate::limits::NESTING
            || !matches!(schema.tree.content, Content::Map(_))
        {
            return Outline { complete: schema.tree.scalar() == Some(Value::Bool(true)), ..Outline::any() };
        }
        let mut outline = Outline::any();
        let mut parts = Vec::new();
        for (keyword, value) in schema.members() {
            let mut branches = value.elements().map(|branch| self.schema(branch, depth + 1));
            match keyword {
                "allOf" => parts.extend(branches),
                "anyOf" | "oneOf" => parts.extend(branches.by_ref().reduce(Outline::either)),
                "$ref" => {
                    let target = self.documents.resolve(value).ok().flatten();
                    parts.extend(target.map(|target| self.schema(target, depth + 1)));
                }
                _ if self.read_keyword(&mut outline, schema, keyword, value).is_some() => continue,
                _ => {}
            }
            outline.complete = false;
        }
        outline.implied = match &outline {
            Outline { fields, .. } if !fields.is_empty() => OBJECT,
            Outline { items, .. } if *items != Demand::Nothing => ARRAY,
            Outline { date: true, .. } => STRING,
            Outline { format: Some(name), .. } if Clock::of_format(name).is_some() => STRING,
            _ => ALL,
        };
        parts.into_iter().fold(outline, Outline::both)
    }

    /// `None` if the outline cannot say all that the keyword does.
    fn read_keyword(
        &self,
        outline: &mut Outline<'a>,
        schema: Schema<'a>,
        keyword: &str,
        value: Schema<'a>,
    ) -> Option<()> {
        match (keyword, &value.tree.content) {
            ("type", Content::List(_)) => {
                outline.types &=
                    value.elements().try_fold(0, |types, name| Some(types | type_bits(name)?))?;
            }
            ("type", _) => outline.types &= type_bits(value)?,
            ("enum", Content::List(_)) => {
                outline.choose(value.elements().map(|v| v.tree.scalar()).collect::<Option<_>>()?)
            }
            ("const", _) => outline.choose(vec![value.tree.scalar()?]),
            ("format", _) if value.tree.as_text() == Some("date") => outline.date = true,
            ("format", _) => {
                outline.format = value.tree.as_text();
                return None;
            }
            ("items", Content::Map(_)) if schema.child("prefixItems").is_none() => {
                outline.items = Demand::of(self.documents, value);
            }
            ("properties", Content::Map(_)) => {
                outline.fields =
                    value.members().map(|(name, field)| (name, Demand::of(self.documents, field))).collect();
                for (name, field) in value.members() {
                    let said = |keyword| Some(((name, keyword), field.tree.get(keyword)?.as_text()?));
                    outline.words.extend(["title", "description"].into_iter().filter_map(said));
                }
            }
            ("required", Content::List(names)) => {
                let is_text =
                    |name: &&'a crate::facts::Tree<'a>| name.scalar().is_some_and(|v| v.as_text().is_some());
                outline.required =
                    names.iter().map(|name| Some(name).filter(is_text)?.as_text()).collect::<Option<_>>()?;
            }
            ("additionalProperties", _) if schema.child("patternProperties").is_none() => {
                let Value::Bool(open) = value.tree.scalar()? else { return None };
                outline.closed = !open;
            }
            ("$schema", _)
                if value.tree.as_text() == Some("https://json-schema.org/draft/2020-12/schema") => {}
            _ if ANNOTATIONS.contains(&keyword) || keyword.starts_with("x-") => {}
            _ => return None,
        }
        Some(())
    }
}

fn type_bits(name: Schema<'_>) -> Option<u8> {
    let bit = 1 << TYPE_NAMES.iter().position(|known| name.tree.as_text() == Some(known))?;
    Some(if bit == NUMBER & !INTEGER { NUMBER } else { bit })
}

impl<'a> Outline<'a> {
    fn any() -> Self {
        let (fields, words, required) = Default::default();
        Self {
            types: ALL,
            implied: ALL,
            choices: None,
            date: false,
            format: None,
            items: Demand::Nothing,
            fields,
            words,
            required,
            closed: false,
            complete: true,
        }
    }

    /// Authors leave out `type` where other keywords make it plain.
    pub fn meant_types(&self) -> u8 {
        if self.types == ALL { self.implied } else { self.types }
    }

    fn choose(&mut self, mut choices: Vec<Value<'static>>) {
        choices.retain(|choice| {
            self.choices.as_ref().is_none_or(|earlier| choice.is_null() || earlier.contains(choice))
        });
        self.types &= choices.iter().fold(0, |types, choice| match choice {
            Value::Null => types | NULL,
            Value::Bool(_) => types | BOOLEAN,
            Value::Number(number) => types | if number.is_integer() { INTEGER } else { NUMBER },
            _ => types | STRING,
        });
        choices.retain(|choice| !choice.is_null());
        self.choices = Some(choices);
    }

    fn both(mut self, other: Self) -> Self {
        if let Some(choices) = other.choices {
            self.choose(choices.into_iter().chain([Value::Null]).collect());
        }
        for (name, demand) in other.fields {
            match self.fields.iter_mut().find(|(own, _)| *own == name) {
                Some((_, own)) => *own = own.clone().both(demand),
                None => self.fields.push((name, demand)),
            }
        }
        self.required.extend(other.required);
        self.words.extend(other.words);
        Self {
            types: self.types & other.types,
            implied: Some(self.implied & other.implied).filter(|types| *types != 0).unwrap_or(self.implied),
            date: self.date || other.date,
            format: self.format.or(other.format),
            items: self.items.both(other.items),
            closed: self.closed || other.closed,
            complete: false,
            ..self
        }
    }

    fn either(mut self, mut other: Self) -> Self {
        let implied = self.meant_types() | other.meant_types();
        self.borrow_moot_parts(&other);
        other.borrow_moot_parts(&self);
        // A field that only one side declares keeps its type only if the other side refuses it.
        for (name, own) in &mut self.fields {
            match other.fields.iter().position(|(theirs, _)| theirs == name) {
                Some(position) => *own = own.clone().either(other.fields.remove(position).1),
                None if other.closed => {}
                None => *own = Demand::Nothing,
            }
        }
        let closed = self.closed;
        let theirs = other.fields.into_iter();
        self.fields
            .extend(theirs.map(|(name, demand)| (name, if closed { demand } else { Demand::Nothing })));
        self.words.extend(other.words);
        self.required.retain(|name| other.required.contains(name));
        Self {
            types: self.types | other.types,
            implied,
            choices: self.choices.zip(other.choices).map(|(a, b)| [a, b].concat()),
            date: self.date && other.date,
            format: self.format.filter(|_| self.format == other.format),
            items: self.items.either(other.items),
            closed: self.closed && other.closed,
            complete: false,
            ..self
        }
    }

    /// A branch says nothing about types that it does not admit, so it can agree with the other on them.
    fn borrow_moot_parts(&mut self, other: &Self) {
        if self.types & !NULL == 0 {
            self.choices = Some(Vec::new());
        }
        if self.types & STRING == 0 {
            (self.date, self.format) = (other.date, other.format);
        }
        if self.types & ARRAY == 0 {
            self.items = other.items.clone();
        }
        if self.types & OBJECT == 0 {
            (self.fields, self.required, self.closed) =
                (other.fields.clone(), other.required.clone(), other.closed);
        }
    }
}
