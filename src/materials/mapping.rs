//! What a collection's entry in the manifest says about reading its files.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

use super::labels::Labels;
use super::unit::{DeclaredUnit, Unit};

/// The `sheet` or `table` that stands for every one that fits.
pub const EVERY: &str = "*";

#[derive(Default)]
pub struct Mapping {
    /// Whether each file is one record of the built-in `document` framework.
    pub is_document: bool,
    /// Whether its files are given, and not an agent's work.
    pub is_material: bool,
    pub key: Option<String>,
    /// The type of its entity blocks in Markdown, and those of the other collections.
    pub entity: String,
    pub other_entities: Vec<String>,
    pub sheet: Option<String>,
    pub table: Option<String>,
    pub layout: Option<Arrangement>,
    pub dates: Option<DateOrder>,
    /// The first of the hundred years that two digits stand for.
    pub first_year: Option<u32>,
    pub decimal: Option<DecimalMark>,
    pub totals: Option<Totals>,
    pub ignore: Vec<String>,
    /// By the names from the record down, joined with dots.
    pub fields: BTreeMap<String, FieldMapping>,
    /// Worked out when the first table is read.
    pub labels: OnceLock<Labels>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldMapping {
    #[serde(default)]
    pub labels: Vec<String>,
    /// What the field holds.
    pub unit: Option<DeclaredUnit>,
    /// What a number means where its file names no unit.
    pub written_in: Option<Unit>,
    /// From a spelling in a file to the value that it stands for.
    #[serde(default)]
    pub values: BTreeMap<String, String>,
    /// What stands between a list's elements in one cell.
    pub separator: Option<String>,
    /// The table of a form that holds it.
    pub table: Option<String>,
    pub take: Option<Take>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrangement {
    /// A header, and a record on each row.
    Rows,
    /// One record, whose values stand beside their labels.
    Form,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// What becomes of a row that is labelled as a total.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Totals {
    Skip,
    Keep,
}

/// Which value stands where a form gives a label twice.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Take {
    First,
    Last,
}
