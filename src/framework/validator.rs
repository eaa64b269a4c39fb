//! The whole of JSON Schema, for frameworks that ask more than a shape can say.

use std::collections::BTreeMap;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Retrieve, Uri, ValidationError};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::adapter::Stored;
use super::documents::{Documents, Schema};
use crate::diagnostic::{Diagnostic, clip};
use crate::facts::{Flaw, Value, pointer};
use crate::limits;

const BASE: &str = "iwe:///";

pub struct Validator(jsonschema::Validator<Stored>);

impl Validator {
    pub fn build(documents: Documents<'_>, root: Schema<'_>) -> Result<Self, Diagnostic> {
        let as_json = |root: Schema<'_>| (format!("{BASE}{}", root.document.file.name), root.tree.to_json());
        let path = root
            .document
            .file
            .name
            .split('/')
            .map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string());
        jsonschema::options_for::<Stored>()
            .with_base_uri(format!("{BASE}{}", path.collect::<Vec<_>>().join("/")))
            .with_retriever(Siblings(documents.roots().map(as_json).collect()))
            .should_validate_formats(true)
            .should_ignore_unknown_formats(false)
            .build(&root.tree.to_json())
            .map(Self)
            .map_err(|error| {
                let place = root.at(root.tree.nearest(error.instance_path().as_str()));
                place.error(format!("this is not valid JSON Schema: {error}"))
            })
    }

    pub fn accepts(&self, record: Value<'_>) -> bool {
        self.0.is_valid(record)
    }

    pub fn flaws<'a>(&'a self, record: Value<'a>) -> impl Iterator<Item = Flaw> {
        self.0.iter_errors(record).flat_map(|error| flaws_of(&error)).take(limits::RECORD_FLAWS)
    }
}

fn flaws_of(error: &ValidationError<'_>) -> Vec<Flaw> {
    let at = error.instance_path().as_str();
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            vec![Flaw::missing_field(at, property.as_str().unwrap_or_default())]
        }
        ValidationErrorKind::AdditionalProperties { unexpected }
        | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            let flaw = |name: &String| {
                let message = format!("the framework does not allow the field `{}` here", clip(name));
                Flaw::schema(pointer::join(at, name), message, None)
            };
            unexpected.iter().map(flaw).collect()
        }
        _ => {
            let shown = clip(&error.instance().to_string()).into_owned();
            vec![Flaw::schema(at.to_owned(), error.masked_with(shown).to_string(), None)]
        }
    }
}

/// Serves the workspace's other frameworks, and nothing else.
struct Siblings(BTreeMap<String, serde_json::Value>);

impl Retrieve for Siblings {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<serde_json::Value, Box<dyn std::error::Error + Send + Sync>> {
        let name = percent_decode_str(uri.as_str()).decode_utf8_lossy().replacen("iwe:/f", "iwe:///f", 1);
        self.0.get(&name).cloned().ok_or_else(|| "it is not a file under `frameworks/`".into())
    }
}
