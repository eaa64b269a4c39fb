//! `iwe.yaml`.

use std::collections::BTreeMap;

use garde::Validate;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, did_you_mean};
use crate::engine::Rewards;
use crate::facts::{Number, Tree};

pub const FILE: &str = "iwe.yaml";

#[derive(Deserialize, Validate)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[garde(custom(known_format))]
    format: u32,
    #[garde(length(chars, min = 1, max = 200))]
    pub name: String,
    #[garde(skip)]
    pub description: Option<String>,
    #[garde(skip)]
    #[serde(default)]
    pub collections: BTreeMap<String, CollectionEntry>,
    #[garde(dive)]
    #[serde(default)]
    pub rewards: Rewards,
    #[garde(dive)]
    economy: Option<Economy>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CollectionEntry {
    pub framework: String,
    pub from: String,
    pub key: Option<String>,
    #[serde(default)]
    pub optional: bool,
}

#[derive(Deserialize, Validate)]
#[serde(deny_unknown_fields)]
struct Economy {
    #[garde(inner(length(chars, min = 1, max = 16)))]
    currency: Option<String>,
    #[garde(skip)]
    #[serde(rename = "opening_balance")]
    _opening_balance: Option<Number>,
    #[garde(inner(custom(fraction)))]
    min_quality: Option<Number>,
    #[garde(skip)]
    #[serde(rename = "pay")]
    _pay: Option<Pay>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Pay {
    Once,
    EachAgent,
}

fn known_format(format: &u32, (): &()) -> garde::Result {
    if *format == 1 { Ok(()) } else { Err(garde::Error::new("must be 1; a later one needs a newer iwe")) }
}

fn fraction(number: &Number, (): &()) -> garde::Result {
    if (Number::ZERO..=Number::ONE).contains(number) {
        Ok(())
    } else {
        Err(garde::Error::new("must be from 0 to 1"))
    }
}

impl Manifest {
    pub fn parse(file: &SourceFile, tree: &Tree<'_>, diagnostics: &mut Diagnostics) -> Option<Self> {
        let manifest: Self = diagnostics.keep(deserialize(file, "manifest"))?;
        for (path, error) in manifest.validate().err().iter().flat_map(garde::Report::iter) {
            let place = tree.nearest(&format!("/{path}").replace('.', "/")).span;
            diagnostics.push(Diagnostic::error("manifest", format!("`{path}`: {error}")).within(file, place));
        }
        Some(manifest)
    }
}

/// Reads YAML into a type that denies unknown keys, with a suggestion for a misspelt one.
pub fn deserialize<T: DeserializeOwned>(file: &SourceFile, code: &'static str) -> Result<T, Diagnostic> {
    serde_yaml::from_str(&file.text).map_err(|error| {
        let text = error.to_string();
        let message = text.rsplit_once(" at line ").map_or(text.as_str(), |(message, _)| message);
        let mut quoted = message.split('`').skip(1).step_by(2);
        let help = quoted.next().and_then(|unknown| did_you_mean(unknown, quoted));
        let start = file.text.floor_char_boundary(error.location().map_or(0, |location| location.index()));
        let word = file.text[start..].find(|c: char| c.is_whitespace() || ":,}]".contains(c)).unwrap_or(0);
        Diagnostic::error(code, message).within(file, (start..start + word).into()).with_help(help)
    })
}
