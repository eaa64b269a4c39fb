//! Lets `jsonschema` read stored records in place.

use std::borrow::Cow;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};

use super::tracing::may_open;
use crate::facts::{self, Number, Value};

pub struct Stored;

impl Json for Stored {
    type Node<'a> = Value<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), string: &str, read: impl FnOnce(Value<'_>) -> T) -> T {
        read(Value::Text(string))
    }
}

impl<'a> Node<'a, Stored> for Value<'a> {
    type Object = facts::Object<'a>;
    type Array = facts::List<'a>;
    type Number = Exact;

    fn as_object(&self) -> Option<facts::Object<'a>> {
        if let Self::Object(object) = self { may_open(|| object.id()).then_some(*object) } else { None }
    }

    fn as_array(&self) -> Option<Self::Array> {
        if let Self::List(list) = self { may_open(|| list.id()).then_some(*list) } else { None }
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Date(_) | Self::OwnedText(_) => Some(self.to_string().into()),
            _ => None,
        }
    }

    fn as_number(&self) -> Option<Exact> {
        if let Self::Number(number) = self { Some(Exact(number.clone())) } else { None }
    }

    fn as_boolean(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    fn is_null(&self) -> bool {
        Value::is_null(self)
    }

    fn json_type(&self) -> JsonType {
        match self {
            Self::Null => JsonType::Null,
            Self::Bool(_) => JsonType::Boolean,
            Self::Number(_) => JsonType::Number,
            Self::Date(_) | Self::Text(_) | Self::OwnedText(_) => JsonType::String,
            Self::List(_) | Self::Items(_) | Self::OwnedItems(_) => JsonType::Array,
            Self::Object(_) => JsonType::Object,
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(serde_json::to_value(self).unwrap_or_default())
    }

    fn identity(&self) -> Option<NodeIdentity> {
        // Scalars need one too, or a cycle of `$ref`s over a scalar would not end. They have no
        // children, so within one descent a single identity serves for all.
        let id = match self {
            Self::Object(object) => object.id(),
            Self::List(list) => list.id(),
            _ => 0,
        };
        Some(NodeIdentity::tagged((id >> 32) as usize, id as u32))
    }
}

impl<'a> Object<'a, Stored> for facts::Object<'a> {
    type Node = Value<'a>;
    type MemberName = &'a str;
    type MembersIter = Box<dyn Iterator<Item = (&'a str, Value<'a>)> + 'a>;

    fn len(&self) -> usize {
        facts::Object::members(*self).count()
    }

    fn get(&self, key: &Box<str>) -> Option<Value<'a>> {
        facts::Object::get(*self, key)
    }

    fn members(&self) -> Self::MembersIter {
        Box::new(facts::Object::members(*self))
    }
}

impl<'a> Array<'a, Stored> for facts::List<'a> {
    type Node = Value<'a>;
    type ElementsIter = Box<dyn Iterator<Item = Value<'a>> + 'a>;

    fn len(&self) -> usize {
        facts::List::len(*self)
    }

    fn elements(&self) -> Self::ElementsIter {
        Box::new(Value::List(*self).elements())
    }
}

pub struct Exact(Number);

impl JsonNumber for Exact {
    fn as_u64(&self) -> Option<u64> {
        self.as_i64()?.try_into().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.to_i64()
    }

    fn as_f64(&self) -> Option<f64> {
        Some(self.0.to_f64())
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.to_string().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.0.to_json())
    }

    fn is_integer(&self) -> bool {
        self.0.is_integer()
    }
}
