//! A value on one line, in brackets: JSON, and YAML's flow style.

use crate::facts::Value;

pub struct Inline {
    colon: &'static str,
    comma: &'static str,
    /// Just inside braces.
    padding: &'static str,
    /// Writes a name or a text.
    text: fn(&mut String, &str),
}

impl Inline {
    /// Spaced as `model` is.
    pub fn json(model: &str) -> Self {
        let is_spaced = model.split_once("\":").is_some_and(|(_, rest)| rest.starts_with(' '));
        let (colon, comma) = if is_spaced { (": ", ", ") } else { (":", ",") };
        let text = |out: &mut String, text: &str| out.push_str(&serde_json::Value::from(text).to_string());
        Self { colon, comma, padding: if model.starts_with("{ ") { " " } else { "" }, text }
    }

    pub fn yaml(model: &str) -> Self {
        let text = |out: &mut String, text: &str| super::yaml::text(out, text, true);
        Self { colon: ": ", comma: ", ", text, ..Self::json(model) }
    }

    pub fn write(&self, value: &Value<'_>) -> String {
        let mut out = String::new();
        self.push(&mut out, value);
        out
    }

    fn push(&self, out: &mut String, value: &Value<'_>) {
        match value {
            Value::Object(object) if object.members().next().is_some() => {
                for (at, (name, value)) in object.members().enumerate() {
                    out.extend(if at == 0 { ["{", self.padding] } else { [self.comma, ""] });
                    (self.text)(out, name);
                    out.push_str(self.colon);
                    self.push(out, &value);
                }
                out.extend([self.padding, "}"]);
            }
            list if list.list_len().is_some_and(|len| len > 0) => {
                for (at, element) in list.elements().enumerate() {
                    out.push_str(if at == 0 { "[" } else { self.comma });
                    self.push(out, &element);
                }
                out.push(']');
            }
            Value::Date(_) | Value::Text(_) | Value::OwnedText(_) => (self.text)(out, &value.to_string()),
            other => out.push_str(&other.to_string()),
        }
    }
}
