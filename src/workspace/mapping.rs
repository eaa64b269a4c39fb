//! Turns a collection's entry in the manifest into what its readers go by, and finds the slips in it.

use super::manifest::{CollectionEntry, Manifest};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, did_you_mean, listing};
use crate::facts::{Kind, Shape, ShapeId, Shapes, Tree};
use crate::materials::{FieldMapping, Mapping, document};

impl CollectionEntry {
    /// `is_document` is for the built-in framework.
    pub(super) fn mapping(&self, manifest: &Manifest, is_document: bool) -> Mapping {
        Mapping {
            is_document,
            key: self.key.clone().or_else(|| is_document.then(|| document::KEY.to_owned())),
            entity: self.entity().to_owned(),
            other_entities: manifest.collections.values().map(|other| other.entity().to_owned()).collect(),
            sheet: self.sheet.clone(),
            table: self.table.clone(),
            layout: self.layout,
            dates: self.dates,
            first_year: self.first_year,
            decimal: self.decimal,
            totals: self.totals,
            ignore: self.ignore.clone(),
            fields: self.fields.clone(),
            ..Mapping::default()
        }
    }

    fn entity(&self) -> &str {
        self.entity.as_deref().or(self.framework.rsplit('/').next()).unwrap_or_default()
    }
}

/// Reports each setting that could have no effect. `entry` is the collection's part of the manifest.
pub fn check(
    mapping: &Mapping,
    (shapes, shape): (&Shapes, ShapeId),
    (file, entry): (&SourceFile, &Tree<'_>),
    diagnostics: &mut Diagnostics,
) {
    let mut error = |span, (message, help): (String, Option<String>)| {
        diagnostics.push(Diagnostic::error("manifest", message).within(file, span).with_help(help));
    };
    if mapping.is_document {
        let is_moot = |name: &str| match name {
            "key" => mapping.key.as_deref() != Some(document::KEY),
            _ => !["framework", "from", "optional"].contains(&name),
        };
        for member in entry.members().iter().filter(|member| is_moot(&member.name)) {
            let message = format!("`{}` does not apply to the built-in `document` framework", member.name);
            error(member.name_span, (message, Some("each file is one record, keyed by its path".to_owned())));
        }
        return;
    }
    if mapping.first_year.is_some_and(|year| !(1000..=9900).contains(&year)) {
        error(entry.nearest("/first_year").span, ("`first_year` must be from 1000 to 9900".to_owned(), None));
    }
    for member in entry.get("fields").map_or(&[][..], Tree::members) {
        let checked = field_named(shapes, shape, &member.name).and_then(|field| {
            mapping
                .fields
                .get(&*member.name)
                .map_or(Ok(()), |own| check_field(own, field, &member.name, shapes))
        });
        checked.unwrap_or_else(|slip| error(member.name_span, slip));
    }
}

/// A message and a suggestion.
type Slip = (String, Option<String>);

fn field_named<'s>(shapes: &'s Shapes, within: ShapeId, dotted: &str) -> Result<&'s Shape, Slip> {
    let own = &shapes[within];
    let layout = if let Kind::List(items) = own.kind { &shapes[items].layout } else { &own.layout };
    let (name, rest) =
        dotted.split_once('.').filter(|_| layout.slot(dotted).is_none()).unwrap_or((dotted, ""));
    let Some(slot) = layout.slot(name) else {
        return Err((
            format!("the framework declares no field `{name}`"),
            did_you_mean(name, layout.names()),
        ));
    };
    let shape = layout.fields[slot].shape;
    if rest.is_empty() { Ok(&shapes[shape]) } else { field_named(shapes, shape, rest) }
}

fn check_field(settings: &FieldMapping, field: &Shape, name: &str, shapes: &Shapes) -> Result<(), Slip> {
    if (settings.unit.is_some() || settings.written_in.is_some())
        && !matches!(field.kind, Kind::Number | Kind::Integer)
    {
        return Err((format!("`{name}` is not declared as a number, so it has no unit"), None));
    }
    match settings.separator.as_deref() {
        Some(_) if !matches!(field.kind, Kind::List(_)) => {
            return Err((format!("`{name}` is not declared as a list, so it has no separator"), None));
        }
        Some("") => return Err((format!("the separator of `{name}` is empty"), None)),
        _ => {}
    }
    let Some(choices) = field.choices.as_ref().or(shapes[field.items()].choices.as_ref()) else {
        return Ok(());
    };
    let is_choice =
        |value: &&String| value.is_empty() || choices.iter().any(|choice| choice.to_string() == **value);
    settings.values.values().find(|value| !is_choice(value)).map_or(Ok(()), |value| {
        let help = format!("`values` leads from a file's spelling to one of {}", listing(choices));
        Err((format!("`{value}` is no value of `{name}`"), Some(help)))
    })
}
