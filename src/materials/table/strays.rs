//! What to say of a column that names no field.

use super::{Column, Role};
use crate::diagnostic::{clip, did_you_mean, listing};
use crate::facts::Kind;
use crate::materials::header::{Header, Heading};
use crate::materials::labels::Labels;
use crate::materials::unit::{Unit, bracketed};
use crate::materials::{Target, Unreadable};

/// Characters of the longest word in a heading's brackets that is taken for a unit.
const UNIT_CHARS: usize = 8;

impl Column<'_> {
    pub(super) fn is_stray(&self) -> bool {
        matches!(self.role, Role::Undeclared | Role::Unit) && !self.label.is_empty()
    }
}

/// A material is seldom its user's to change, so its spare columns are better ignored than removed.
pub fn hint(columns: &[Column<'_>], labels: &Labels, target: Target<'_>) -> Option<String> {
    let layout = &target.shapes[labels.shape].layout;
    let strays: Vec<_> = columns.iter().filter(|own| own.is_stray()).map(|own| &*own.label).collect();
    let first = strays.first().filter(|_| target.mapping.is_material && layout.closed)?;
    let fields = did_you_mean(first, layout.names())
        .unwrap_or_else(|| format!("the fields are {}.", listing(layout.names())));
    let strays: Vec<_> = strays.iter().take(16).map(|label| clip(label)).collect();
    Some(format!("{fields} To leave it unread, give the collection `ignore: {strays:?}`"))
}

/// Refuses `Length (m)` where `length` has no column and another unit or none, which would leave it absent.
pub fn check_unit(
    heading: &Heading,
    header: &Header,
    labels: &Labels,
    target: Target<'_>,
) -> Result<(), Unreadable> {
    let label = heading.texts.last().map_or("", String::as_str);
    let Some((stem, unit)) = bracketed(label) else { return Ok(()) };
    let Some(found) = labels.find(&stem).filter(|found| !header.fields.contains(&found.field)) else {
        return Ok(());
    };
    let field = &labels.fields[found.field];
    let is_number = matches!(target.shapes[field.shape].kind, Kind::Number | Kind::Integer);
    if !is_number || unit.contains(' ') || unit.chars().count() > UNIT_CHARS {
        return Ok(());
    }
    let (name, label) = (field.path.join("."), clip(label));
    let known = field.unit.filter(|own| *own != Unit::default()).map(Unit::name);
    let (holds, mend) = match field.spelt_unit.clone().or(known) {
        Some(own) => (format!("is in `{own}`"), format!("write it in `{own}`")),
        None => (
            "declares no unit".to_owned(),
            format!("if that is its unit, give the collection `fields: {{ {name}: {{ unit: {unit:?} }} }}`"),
        ),
    };
    let message = format!("the heading `{label}` gives `{unit}`, but `{name}` {holds}");
    let hint = format!("{mend}; if it is another field, give the collection `ignore: [{label:?}]`");
    Err(Unreadable::at(heading.span.start as usize, message).with_hint(hint))
}
