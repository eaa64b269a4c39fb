//! `iwe.yaml`.

use std::collections::BTreeMap;

use garde::Validate;
use serde::Deserialize;

use super::settings::{deserialize, validate};
use crate::diagnostic::{Diagnostics, SourceFile};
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
        let manifest: Self = deserialize(file, tree, "manifest", diagnostics)?;
        validate(&manifest, file, tree, "manifest", diagnostics);
        Some(manifest)
    }
}
