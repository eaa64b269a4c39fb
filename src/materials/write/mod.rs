//! Writers: from records to a new file, or into a file that is otherwise left as it was.

mod comments;
mod csv;
mod edits;
mod encoding;
mod inline;
mod json;
mod markdown;
mod merge;
#[cfg(test)]
mod tests;
mod yaml;
mod yaml_splice;

pub use merge::splice;

use super::document::MARKDOWN;
use super::{Format, Target};
use crate::facts::{Record, Value};

/// A new file, in the format that `name` ends in, that holds these records.
pub fn write_records(name: &str, records: &[Record], target: Target<'_>) -> Result<Vec<u8>, String> {
    require_whole(records)?;
    if target.mapping.is_document {
        return document(name, records);
    }
    match format_of(name)? {
        Format::Json => json::document(records).map_err(|error| error.to_string()),
        Format::JsonLines => json::lines(records).map_err(|error| error.to_string()),
        Format::Yaml => Ok(yaml::document(records).into_bytes()),
        Format::Markdown => Ok(markdown::document(records, target.mapping).into_bytes()),
        Format::Csv => {
            let separator = if name.to_ascii_lowercase().ends_with(".tsv") { '\t' } else { ',' };
            Ok(csv::document(records, separator, target).into_bytes())
        }
    }
}

/// Only Markdown can be written from a document's record.
fn document(name: &str, records: &[Record]) -> Result<Vec<u8>, String> {
    let text = match (Format::of(name), records.first().map(Record::value)) {
        (Some(Format::Markdown), Some(Value::Object(object))) if records.len() == 1 => object.get(MARKDOWN),
        _ => None,
    };
    text.map(|text| text.to_string().into_bytes())
        .ok_or_else(|| format!("`{name}` is a document, which must be given as a file"))
}

fn format_of(name: &str) -> Result<Format, String> {
    Format::of(name).ok_or_else(|| {
        format!(
            "records cannot be written to `{name}`; end its name in .json, .jsonl, .yaml, .csv, .tsv or .md"
        )
    })
}

fn require_whole<'r>(records: impl IntoIterator<Item = &'r Record>) -> Result<(), String> {
    if records.into_iter().any(Record::is_condensed) {
        return Err("a condensed record has lost some fields; read it whole before writing it".to_owned());
    }
    Ok(())
}
