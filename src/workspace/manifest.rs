//! `iwe.yaml`.

use std::collections::BTreeMap;

use garde::Validate;
use serde::Deserialize;

use super::Economy;
use super::settings::{deserialize, validate};
use crate::diagnostic::{Diagnostics, SourceFile};
use crate::engine::Rewards;
use crate::facts::Tree;
use crate::materials::{Arrangement, DateOrder, DecimalMark, FieldMapping, Totals};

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
    pub economy: Option<Economy>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CollectionEntry {
    pub framework: String,
    pub from: String,
    pub key: Option<String>,
    #[serde(default)]
    pub optional: bool,
    pub sheet: Option<String>,
    pub table: Option<String>,
    pub layout: Option<Arrangement>,
    pub entity: Option<String>,
    pub dates: Option<DateOrder>,
    pub first_year: Option<u32>,
    pub decimal: Option<DecimalMark>,
    pub totals: Option<Totals>,
    #[serde(default)]
    pub ignore: Vec<String>,
    #[serde(default)]
    pub fields: BTreeMap<String, FieldMapping>,
}

fn known_format(format: &u32, (): &()) -> garde::Result {
    if *format == 1 { Ok(()) } else { Err(garde::Error::new("must be 1; a later one needs a newer iwe")) }
}

impl Manifest {
    pub fn parse(file: &SourceFile, tree: &Tree<'_>, diagnostics: &mut Diagnostics) -> Option<Self> {
        let manifest: Self = deserialize(file, tree, "manifest", diagnostics)?;
        validate(&manifest, file, tree, "manifest", diagnostics);
        Some(manifest)
    }
}
