//! The report as SARIF 2.1.0.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;

use super::{Finding, Report, json, stream};
use crate::diagnostic::Within;
use crate::facts::Flaw;
use crate::{Layer, Location, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let built_in = Flaw::RULES.map(|name| json!({"id": name, "properties": {"layer": Layer::Framework}}));
    let written = report.workspace.0.program.rules.iter().map(|rule| {
        let description = if rule.intent.is_empty() { &rule.name } else { &rule.intent };
        json!({"id": rule.name, "shortDescription": {"text": description}, "help": {"text": rule.source}, "properties": {"layer": rule.layer}})
    });
    let rules: Vec<_> = built_in.into_iter().chain(written).collect();
    let run = json!({
        "tool": {"driver": {"name": "iwe", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "properties": {"verdict": report.verdict(), "points": report.points(), "maxPoints": report.max_points(), "quality": report.quality()},
    });
    json::write_unclosed(&json!({"$schema": SCHEMA, "version": "2.1.0"}), out)?;
    out.write_all(b",\"runs\":[")?;
    json::write_unclosed(&run, out)?;
    out.write_all(b",\"results\":[\n")?;
    stream::findings(report, out, ",\n", |finding, buffer| {
        Ok(serde_json::to_writer(buffer, &SarifResult::of(finding))?)
    })?;
    out.write_all(b"\n]}]}\n")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult<'f> {
    rule_id: &'f str,
    kind: &'static str,
    level: &'static str,
    message: Message,
    locations: Vec<SarifLocation>,
    partial_fingerprints: Fingerprints,
    properties: Properties<'f>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifLocation {
    physical_location: PhysicalLocation,
    /// A cell, which has no lines to make a region of.
    #[serde(skip_serializing_if = "Option::is_none")]
    logical_locations: Option<serde_json::Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<Region>,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
    end_line: u32,
    end_column: u32,
}

/// Names a finding by its record rather than by its line, which moves.
#[derive(Serialize)]
struct Fingerprints {
    #[serde(rename = "iweField/v1")]
    field: String,
}

#[derive(Serialize)]
struct Properties<'f> {
    layer: Layer,
    collection: Option<&'f str>,
    key: Option<&'f str>,
    pointer: &'f str,
}

impl<'f> SarifResult<'f> {
    fn of(finding: &'f Finding) -> Self {
        // The standard allows a level other than `none` only on a result that fails.
        let (kind, level) = match finding.severity {
            Severity::Review => ("review", "none"),
            severity => ("fail", severity.as_str()),
        };
        let text = finding
            .hint
            .as_ref()
            .map_or_else(|| finding.message.clone(), |hint| format!("{}\n{hint}", finding.message));
        let (collection, key) = (finding.collection.as_deref(), finding.key.as_deref());
        let field =
            [&finding.rule, collection.unwrap_or_default(), key.unwrap_or_default(), &finding.pointer]
                .join(":");
        Self {
            rule_id: &finding.rule,
            kind,
            level,
            message: Message { text: as_plain_text(text) },
            locations: finding.at.iter().map(SarifLocation::of).collect(),
            partial_fingerprints: Fingerprints { field },
            properties: Properties { layer: finding.layer, collection, key, pointer: &finding.pointer },
        }
    }
}

/// In a SARIF message, `[text](target)` is a link, which an agent's text must not become.
fn as_plain_text(text: String) -> String {
    if text.contains("](") {
        text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        text
    }
}

impl SarifLocation {
    fn of(at: &Location) -> Self {
        let region = Region {
            start_line: at.line,
            start_column: at.column,
            end_line: at.end_line,
            end_column: at.end_column,
        };
        let artifact_location = Artifact { uri: utf8_percent_encode(&at.file, PATH).to_string() };
        let region = (at.within == Within::Text).then_some(region);
        let logical = || json!([{"fullyQualifiedName": at.to_string(), "kind": "element", "properties": at}]);
        Self {
            logical_locations: (!matches!(at.within, Within::Text | Within::File)).then(logical),
            physical_location: PhysicalLocation { artifact_location, region },
        }
    }
}
