//! The whole of JSON Schema, for frameworks that ask more than a shape can say.

use std::collections::BTreeMap;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Retrieve, Uri, ValidationError};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::adapter::Stored;
use super::documents::{Documents, Schema};
use super::tracing;
use crate::diagnostic::{Diagnostic, clip};
use crate::facts::{Clock, Flaw, Value, pointer};
use crate::limits;

const BASE: &str = "iwe:///";
const FORMATS: &str = "the usual ones are `date`, `time-local`, `date-time-local`, `date-time`, `email`, `uri` and \
    `uuid`; for any other text, give a `pattern`";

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
        let options = Clock::ALL.into_iter().fold(jsonschema::options_for::<Stored>(), |options, clock| {
            options.with_format(clock.format(), move |text| clock.fits(text))
        });
        options
            .with_base_uri(format!("{BASE}{}", path.collect::<Vec<_>>().join("/")))
            .with_retriever(Siblings(documents.roots().map(as_json).collect()))
            .should_validate_formats(true)
            .should_ignore_unknown_formats(false)
            .build(&root.tree.to_json())
            .map(Self)
            .map_err(|error| {
                let place = root.at(root.tree.nearest(error.instance_path().as_str()));
                match error.to_string().starts_with("Unknown format") {
                    true => place.error("there is no such format").with_help(FORMATS.to_owned()),
                    false => place.error(format!("this is not valid JSON Schema: {error}")),
                }
            })
    }

    pub fn accepts(&self, record: Value<'_>) -> bool {
        self.0.is_valid(record)
    }

    /// For a record that it does not accept.
    pub fn flaws(&self, record: Value<'_>) -> Vec<Flaw> {
        let errors = || self.0.iter_errors(record).flat_map(|error| flaws_of(&error));
        tracing::bounded(|| errors().take(limits::RECORD_FLAWS).collect()).unwrap_or_else(|| {
            let message = "this record breaks its framework, within too many alternatives to say where";
            let hint = "look at its most deeply nested values";
            vec![Flaw::schema(String::new(), message.to_owned(), Some(hint.to_owned()))]
        })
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
        ValidationErrorKind::Format { format } if format.contains("time") => {
            let (message, hint) = misfit_time(format, error.instance().as_str().unwrap_or_default());
            vec![Flaw::schema(at.to_owned(), message, hint)]
        }
        _ => {
            let shown = clip(&error.instance().to_string()).into_owned();
            vec![Flaw::schema(at.to_owned(), error.masked_with(shown).to_string(), None)]
        }
    }
}

/// A message and a hint.
fn misfit_time(format: &str, text: &str) -> (String, Option<String>) {
    let (expected, hint) = match Clock::of_format(format) {
        Some(clock) => (clock.describe(), clock.respell(text).map(|spelt| format!("write `{spelt}`"))),
        None => (
            match format {
                "time" => "a time with its offset, in the form 07:30:00+08:00",
                _ => "a date and time with its offset, in the form 2026-05-01T07:30:00+08:00",
            },
            Some(format!("where times have no zone, the framework should say `format: {format}-local`")),
        ),
    };
    (format!("expected {expected}, found {:?}", clip(text)), hint)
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
