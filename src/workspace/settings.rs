//! Reads a parsed manifest or file of tests into its type, with every mistake placed and in plain words.

use std::fmt::Display;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, Span, clip, did_you_mean, listing};
use crate::facts::{Content, Member, Tree, Value};

/// `None` comes with diagnostics. Serde stops at a mistake, so each is left out of the next attempt.
pub fn deserialize<T: DeserializeOwned>(
    file: &SourceFile,
    tree: &Tree<'_>,
    code: &'static str,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    let mut skipped = Vec::new();
    loop {
        let mistake = match T::deserialize(Node { tree, skipped: &skipped }) {
            Ok(value) => return skipped.is_empty().then_some(value),
            Err(mistake) => mistake,
        };
        let place = mistake.place.unwrap_or(tree.span);
        if !mistake.is_echo {
            let error = Diagnostic::error(code, mistake.message);
            diagnostics.push(error.within(file, place).with_help(mistake.help));
        }
        if mistake.place.is_none() || skipped.contains(&place) || diagnostics.is_full() {
            return None;
        }
        skipped.push(place);
    }
}

/// Reports each value that is out of its bounds.
pub fn validate(
    value: &impl garde::Validate<Context = ()>,
    file: &SourceFile,
    tree: &Tree<'_>,
    code: &'static str,
    diagnostics: &mut Diagnostics,
) {
    for (path, error) in value.validate().err().iter().flat_map(garde::Report::iter) {
        let place = tree.nearest(&format!("/{path}").replace('.', "/")).span;
        diagnostics.push(Diagnostic::error(code, format!("`{path}`: {error}")).within(file, place));
    }
}

#[derive(Debug, Default, thiserror::Error)]
#[error("{message}")]
struct Mistake {
    message: String,
    help: Option<String>,
    place: Option<Span>,
    /// A field is missing only because an earlier mistake was left out.
    is_echo: bool,
}

impl Mistake {
    fn unknown(kind: &str, name: &str, known: &[&str]) -> Self {
        let help = did_you_mean(name, known).or_else(|| Some(format!("the {kind}s are {}", listing(known))));
        Self { message: format!("there is no {kind} `{}` here", clip(name)), help, ..Self::default() }
    }

    fn at(self, place: Span) -> Self {
        Self { place: self.place.or(Some(place)), ..self }
    }
}

impl de::Error for Mistake {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format!("`{field}` is missing"))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("choice", name, known)
    }
}

#[derive(Clone, Copy)]
struct Node<'a> {
    tree: &'a Tree<'a>,
    skipped: &'a [Span],
}

impl<'a> Node<'a> {
    fn is_null(self) -> bool {
        self.tree.scalar().is_some_and(|value| value.is_null())
    }

    fn expected(self, wanted: &str) -> Mistake {
        let found = match (&self.tree.content, self.tree.as_text()) {
            _ if self.is_null() => "nothing".to_owned(),
            (_, Some(text)) => format!("`{}`", clip(text)),
            (Content::List(_), _) => "a list".to_owned(),
            _ => "a map".to_owned(),
        };
        de::Error::custom(format!("expected {wanted}, found {found}"))
    }

    fn text(self) -> Result<&'a str, Mistake> {
        let number = if let Content::Number(text) = &self.tree.content { Some(text.as_ref()) } else { None };
        self.tree.as_text().or(number).filter(|_| !self.is_null()).ok_or_else(|| self.expected("one value"))
    }

    fn members(self) -> impl Iterator<Item = &'a Member<'a>> {
        let kept = move |member: &&Member<'_>| {
            !self.skipped.iter().any(|place| [member.name_span, member.value.span].contains(place))
        };
        self.tree.members().iter().filter(kept)
    }

    fn read<'de, S: DeserializeSeed<'de>>(self, tree: &Tree<'_>, seed: S) -> Result<S::Value, Mistake> {
        seed.deserialize(Node { tree, skipped: self.skipped }).map_err(|mistake| mistake.at(tree.span))
    }
}

impl<'de> de::Deserializer<'de> for Node<'_> {
    type Error = Mistake;

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u64 f32 f64 char bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct identifier
    }

    /// Numbers and dates are read from their text too, so none passes through a float.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if let Content::List(_) = self.tree.content {
            self.deserialize_seq(visitor)
        } else {
            visitor.visit_str(self.text()?)
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_str(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let Some(Value::Bool(flag)) = self.tree.scalar() else {
            return Err(self.expected("`true` or `false`"));
        };
        visitor.visit_bool(flag)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_u32(self.text()?.parse().map_err(|_| self.expected("a whole number"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_enum(self.text()?.into_deserializer())
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if !matches!(self.tree.content, Content::List(_)) && !self.is_null() {
            return Err(self.expected("a list"));
        }
        let rest = self.tree.elements().iter().filter(|element| !self.skipped.contains(&element.span));
        visitor.visit_seq(Children { parent: self, rest, name: "", value: self.tree })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if !matches!(self.tree.content, Content::Map(_)) && !self.is_null() {
            return Err(self.expected("a map of fields"));
        }
        visitor.visit_map(Children { parent: self, rest: self.members(), name: "", value: self.tree })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        if !matches!(self.tree.content, Content::Map(_)) && !self.is_null() {
            let help = Some(format!("the fields are {}", listing(fields)));
            return Err(Mistake { help, ..self.expected("a map of fields") });
        }
        if let Some(unknown) = self.members().find(|member| !fields.contains(&&*member.name)) {
            return Err(Mistake::unknown("field", &unknown.name, fields).at(unknown.name_span));
        }
        let is_partial = self.members().count() < self.tree.members().len();
        self.deserialize_map(visitor).map_err(|mistake| match mistake.place {
            None => Mistake { is_echo: is_partial, ..mistake },
            Some(_) => mistake,
        })
    }
}

struct Children<'a, I> {
    parent: Node<'a>,
    rest: I,
    /// The last key read, and its value.
    name: &'a str,
    value: &'a Tree<'a>,
}

impl<'de, 'a, I: Iterator<Item = &'a Tree<'a>>> de::SeqAccess<'de> for Children<'a, I> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mistake> {
        self.rest.next().map(|element| self.parent.read(element, seed)).transpose()
    }
}

impl<'de, 'a, I: Iterator<Item = &'a Member<'a>>> de::MapAccess<'de> for Children<'a, I> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mistake> {
        let Some(member) = self.rest.next() else { return Ok(None) };
        (self.name, self.value) = (&member.name, &member.value);
        seed.deserialize((*member.name).into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mistake> {
        self.parent.read(self.value, seed).map_err(|mistake| match (self.name, &self.value.content) {
            (name, Content::List(_)) if mistake.help.is_none() && mistake.place == Some(self.value.span) => {
                Mistake { help: advice_on_list(name).map(str::to_owned), ..mistake }
            }
            _ => mistake,
        })
    }
}

/// For the settings that people expect to take a list.
fn advice_on_list(setting: &str) -> Option<&'static str> {
    Some(match setting {
        "key" => {
            "a key is one field; a material needs none, and `unique a, b` in an assertion keeps a pair apart"
        }
        "from" => "several files are named by a glob, such as \"materials/{a,b}.csv\"",
        "subjects" | "without" => "name the keys' collection, as in `{ claims: [C-1] }`",
        _ => return None,
    })
}
