//! A value as rules see it: borrowed from a record or a policy where possible, and owned where computed.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Date, Fault, List, Number, Object};
use crate::diagnostic::clip;

#[derive(Clone, Default)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Date(Date),
    Text(&'a str),
    List(List<'a>),
    Items(&'a [Value<'a>]),
    Object(Object<'a>),
    Number(Number),
    OwnedText(Arc<str>),
    OwnedItems(Arc<[Value<'a>]>),
}

impl<'a> Value<'a> {
    /// The same value, without touching a reference count that other threads share.
    #[inline(always)]
    pub fn lend(&'a self) -> Self {
        match self {
            Self::OwnedText(text) => Self::Text(text),
            Self::OwnedItems(items) => Self::Items(items),
            Self::Number(number) => Self::Number(number.clone()),
            other => other.clone(),
        }
    }

    /// A copy that outlives the records. Objects have none.
    pub fn detach(&self) -> Option<Value<'static>> {
        Some(match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Date(date) => Value::Date(*date),
            Self::Number(number) => Value::Number(number.clone()),
            Self::Text(_) | Self::OwnedText(_) => Value::OwnedText(self.as_text()?.into()),
            Self::Object(_) => return None,
            list => Value::OwnedItems(list.elements().map(|item| item.detach()).collect::<Option<_>>()?),
        })
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::OwnedText(text) => Some(text),
            _ => None,
        }
    }

    pub fn into_number(self) -> Result<Number, Fault> {
        if let Self::Number(number) = self { Ok(number) } else { Err(Fault::Absent) }
    }

    /// The number of elements, for any kind of list.
    #[inline]
    pub fn list_len(&self) -> Option<usize> {
        match self {
            Self::List(list) => Some(list.len()),
            Self::Items(items) => Some(items.len()),
            Self::OwnedItems(items) => Some(items.len()),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn element(&self, position: usize) -> Option<Self> {
        match self {
            Self::List(list) => list.get(position),
            Self::Items(items) => items.get(position).map(Value::lend),
            Self::OwnedItems(items) => items.get(position).cloned(),
            _ => None,
        }
    }

    pub fn elements(&self) -> impl Iterator<Item = Self> + use<'a> {
        let list = self.clone();
        (0..).map_while(move |position| list.element(position))
    }

    /// The fields of an object that are not null. To a rule, null and absent are the same.
    pub fn filled_members(object: Object<'a>) -> impl Iterator<Item = (&'a str, Self)> {
        object.members().filter(|(_, value)| !value.is_null())
    }

    /// The order of two numbers, dates or texts.
    #[inline(always)]
    pub fn order(&self, other: &Value<'_>) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(a), Value::Number(b)) => Some(a.cmp(b)),
            (Self::Date(a), Value::Date(b)) => Some(a.cmp(b)),
            _ => Some(self.as_text()?.cmp(other.as_text()?)),
        }
    }

    /// For a message: text in quotes, and anything long cut short.
    pub fn quoted(&self) -> String {
        match (self.as_text(), self.list_len()) {
            (Some(text), _) => serde_json::Value::from(clip(text)).to_string(),
            (_, Some(len)) if len > 40 => format!("a list of {len}"),
            _ => clip(&self.to_string()).into_owned(),
        }
    }

    fn equals_container(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(a), Self::Object(b)) => {
                let within = |a, b: Object<'a>| {
                    Self::filled_members(a).all(|(name, value)| b.get(name) == Some(value))
                };
                a.is(*b)
                    || within(*a, *b) && Self::filled_members(*a).count() == Self::filled_members(*b).count()
            }
            _ => {
                self.list_len().is_some()
                    && self.list_len() == other.list_len()
                    && self.elements().eq(other.elements())
            }
        }
    }
}

impl PartialEq for Value<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Null, _) | (_, Self::Null) => self.is_null() == other.is_null(),
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Date(a), Self::Date(b)) => a == b,
            (Self::Text(_) | Self::OwnedText(_), _) => self.as_text() == other.as_text(),
            _ => self.equals_container(other),
        }
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Self::Number((count as i64).into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::OwnedText(text.into())
    }
}

impl fmt::Display for Value<'_> {
    /// Text as it is, and lists and objects as JSON.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::OwnedText(text) => f.write_str(text),
            Self::Number(number) => number.fmt(f),
            Self::Date(date) => date.fmt(f),
            other => f.write_str(&serde_json::to_string(other).map_err(|_| fmt::Error)?),
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.quoted())
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) => number.serialize(serializer),
            Self::Date(_) | Self::Text(_) | Self::OwnedText(_) => serializer.collect_str(self),
            Self::Object(object) => serializer.collect_map(object.members()),
            list => serializer.collect_seq(list.elements()),
        }
    }
}
