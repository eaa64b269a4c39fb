//! Slips that JSON Schema would let by in silence, each of which is a check that never runs.

use super::documents::{Documents, Schema};
use super::outline::TYPE_NAMES;
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean, listing};
use crate::facts::{Tree, Value};

/// Keywords that ask nothing of a record.
#[rustfmt::skip]
pub const ANNOTATIONS: &[&str] = &[
    "title", "description", "default", "examples", "example", "deprecated", "readOnly", "writeOnly", "$comment",
    "$defs", "definitions",
];
#[rustfmt::skip]
const HOLD_SCHEMAS: &[&str] = &[
    "items", "contains", "additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties",
    "not", "if", "then", "else", "contentSchema", "allOf", "anyOf", "oneOf", "prefixItems",
];
const HOLD_NAMED_SCHEMAS: &[&str] =
    &["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "$schema", "$id", "$ref", "$anchor", "$dynamicRef", "$dynamicAnchor", "$vocabulary", "type", "enum", "const",
    "format", "required", "dependentRequired", "dependencies", "additionalItems", "multipleOf", "minimum", "maximum",
    "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "pattern", "minItems", "maxItems",
    "uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties", "contentEncoding",
    "contentMediaType",
];

/// A closed object cannot hold a required field that it does not declare.
fn check_required(schema: Schema<'_>, diagnostics: &mut Diagnostics) {
    let closed = schema.tree.get("additionalProperties").and_then(Tree::scalar) == Some(Value::Bool(false));
    let Some(required) =
        schema.child("required").filter(|_| closed && schema.child("patternProperties").is_none())
    else {
        return;
    };
    let declared = || schema.child("properties").into_iter().flat_map(Schema::members).map(|(name, _)| name);
    for entry in required.elements() {
        if let Some(name) = entry.tree.as_text().filter(|name| !declared().any(|field| field == *name)) {
            let error = entry.error(format!(
                "`{name}` is required but not among the `properties`, so no record could pass"
            ));
            diagnostics.push(error.with_help(did_you_mean(name, declared())));
        }
    }
}

pub fn check<'a>(documents: Documents<'a>, schema: Schema<'a>, diagnostics: &mut Diagnostics) {
    walk(documents, schema, true, diagnostics);
}

/// A schema that is only tested, as under `not`, may be one that nothing passes.
fn walk<'a>(documents: Documents<'a>, schema: Schema<'a>, binding: bool, diagnostics: &mut Diagnostics) {
    if binding {
        check_required(schema, diagnostics);
    }
    for member in schema.tree.members() {
        let (keyword, value) = (member.name.as_ref(), schema.at(&member.value));
        let binding = binding && !["not", "if", "anyOf", "oneOf"].contains(&keyword);
        if HOLD_NAMED_SCHEMAS.contains(&keyword) {
            value.members().for_each(|(_, inner)| walk(documents, inner, binding, diagnostics));
        } else if HOLD_SCHEMAS.contains(&keyword) {
            value.elements().chain([value]).for_each(|inner| walk(documents, inner, binding, diagnostics));
        } else if keyword == "$ref" {
            diagnostics.keep(documents.resolve(value));
        } else if keyword == "type" {
            value.elements().chain([value]).for_each(|name| check_type_name(name, diagnostics));
        } else if !ANNOTATIONS.contains(&keyword) && !OTHERS.contains(&keyword) && !keyword.starts_with("x-")
        {
            let known = [ANNOTATIONS, HOLD_SCHEMAS, HOLD_NAMED_SCHEMAS, OTHERS].concat();
            let message = format!("`{keyword}` is no JSON Schema keyword, so it would check nothing");
            let diagnostic = match did_you_mean(keyword, known) {
                Some(help) => Diagnostic::error("unknown_keyword", message).with_help(help),
                None => Diagnostic::warning("unknown_keyword", message).with_help(match keyword {
                    "unit" | "labels" | "written_in" => {
                        "it goes in iwe.yaml, under the collection's `fields`".to_owned()
                    }
                    "nullable" => "add null to the type, as in `type: [string, \"null\"]`".to_owned(),
                    _ => format!("a field belongs under `properties`; a note of your own is `x-{keyword}`"),
                }),
            };
            diagnostics.push(diagnostic.within(schema.document.file, member.name_span));
        }
    }
}

fn check_type_name(name: Schema<'_>, diagnostics: &mut Diagnostics) {
    let Some(text) = name.tree.as_text().filter(|text| !TYPE_NAMES.contains(text)) else { return };
    let help = match text {
        "date" => "a date is `type: string` with `format: date`".to_owned(),
        "time" | "datetime" => {
            "a time is `type: string` with `format: time-local` or `date-time-local`".to_owned()
        }
        _ => {
            did_you_mean(text, TYPE_NAMES).unwrap_or_else(|| format!("the types are {}", listing(TYPE_NAMES)))
        }
    };
    diagnostics.push(name.error(format!("there is no type `{text}`")).with_help(help));
}
