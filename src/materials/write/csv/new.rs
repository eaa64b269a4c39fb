//! A new file, and the columns that it needs.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Path, Table, power_of, value_at};
use crate::facts::{Record, ShapeId, Shapes, Value};
use crate::materials::Target;
use crate::materials::cell::Reader;
use crate::materials::mapping::DecimalMark;

pub fn document<'p>(records: &'p [Record], separator: char, target: Target<'p>) -> String {
    let paths = paths_for(&Vec::from_iter(records), target);
    let column = |path: Path<'p>| {
        let field = target.labels().fields.iter().find(|field| field.path == path);
        let power = power_of(&Reader::new(target, field, "", None, None));
        (path, power)
    };
    let (columns, mark) = (paths.into_iter().map(column).collect(), target.mapping.decimal);
    let table = Table {
        columns,
        ignored: Vec::new(),
        separator,
        mark: mark.or(Some(DecimalMark::Point)),
        quotes_all: false,
    };

    let mut out = String::new();
    for (at, (path, _)) in table.columns.iter().enumerate() {
        table.push_cell(&mut out, at, &path.join("."));
    }
    out.push('\n');
    for record in records {
        table.push_row(&mut out, record, |_| None);
        out.push('\n');
    }
    out
}

/// The columns of a new file for these records.
pub fn paths_for<'p>(records: &[&'p Record], target: Target<'p>) -> Vec<Path<'p>> {
    let (layout, mut paths) = (&target.shapes[target.shape].layout, Vec::new());
    declared(target.shapes, &mut vec![target.shape], &[], records, &mut paths);
    let members = records.iter().filter_map(|record| match record.value() {
        Value::Object(object) => Some(object.members()),
        _ => None,
    });
    let undeclared: BTreeSet<_> =
        members.flatten().map(|(name, _)| name).filter(|name| layout.slot(name).is_none()).collect();
    paths.extend(undeclared.into_iter().map(|name| vec![name.into()]));
    paths
}

/// The columns of the last of `within`. An object that dotted columns could not hold gets one cell of JSON.
fn declared<'s>(
    shapes: &'s Shapes,
    within: &mut Vec<ShapeId>,
    parent: &[Cow<'s, str>],
    records: &[&Record],
    paths: &mut Vec<Path<'s>>,
) {
    for field in &shapes[within[within.len() - 1]].layout.fields {
        let (path, layout) = ([parent, &[Cow::Borrowed(&*field.name)]].concat(), &shapes[field.shape].layout);
        let fits = |record: &&Record| match value_at(record, &path) {
            Value::Object(object) => {
                Value::filled_members(object).next().is_some()
                    && object.members().all(|(name, _)| layout.slot(name).is_some())
            }
            other => other.is_null(),
        };
        let spreads =
            !layout.fields.is_empty() && !field.name.contains('.') && !within.contains(&field.shape);
        if spreads && records.iter().all(fits) {
            within.push(field.shape);
            declared(shapes, within, &path, records, paths);
            within.pop();
        } else {
            paths.push(path);
        }
    }
}
