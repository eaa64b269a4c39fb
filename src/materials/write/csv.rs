//! Writes CSV and TSV.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Write;

use super::edits::{Edits, Fate, Slot};
use crate::facts::{Kind, Record, ShapeId, Shapes, Value};
use crate::materials::cell::DecimalMark;
use crate::materials::csv::{Rows, find_header};
use crate::materials::table::Columns;
use crate::materials::{Target, Unreadable};

/// Field names from the record down.
type Path<'a> = Vec<Cow<'a, str>>;

struct Table<'a> {
    /// Each with whether it is declared to hold numbers.
    columns: Vec<(Path<'a>, bool)>,
    separator: char,
    /// `None` if the file does not settle it.
    mark: Option<DecimalMark>,
    quotes_all: bool,
}

pub fn document(records: &[Record], separator: char, target: Target<'_>) -> String {
    let (layout, mut paths) = (&target.shapes[target.shape].layout, Vec::new());
    declared(target.shapes, &mut vec![target.shape], &[], records, &mut paths);
    let members = records.iter().filter_map(|record| match record.value() {
        Value::Object(object) => Some(object.members()),
        _ => None,
    });
    let undeclared: BTreeSet<_> =
        members.flatten().map(|(name, _)| name).filter(|name| layout.slot(name).is_none()).collect();
    paths.extend(undeclared.into_iter().map(|name| vec![name.into()]));
    let columns = paths.into_iter().map(|path| (path, false)).collect();
    let table = Table { columns, separator, mark: Some(DecimalMark::Point), quotes_all: false };

    let mut out = String::new();
    for (at, (path, _)) in table.columns.iter().enumerate() {
        table.push_cell(&mut out, at, &path.join("."));
    }
    out.push('\n');
    for record in records {
        table.push_row(&mut out, record);
        out.push('\n');
    }
    out
}

/// The columns of the last of `within`. An object that dotted columns could not hold gets one cell of JSON.
fn declared<'s>(
    shapes: &'s Shapes,
    within: &mut Vec<ShapeId>,
    parent: &[Cow<'s, str>],
    records: &[Record],
    paths: &mut Vec<Path<'s>>,
) {
    for field in &shapes[within[within.len() - 1]].layout.fields {
        let (path, layout) = ([parent, &[Cow::Borrowed(&*field.name)]].concat(), &shapes[field.shape].layout);
        let fits = |record: &Record| match value_at(record, &path) {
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

pub fn splice(
    edits: &mut Edits<'_>,
    slots: &[Slot<'_>],
    added: &[&Record],
    target: Target<'_>,
) -> Result<(), Unreadable> {
    let text = edits.text;
    let (separator, header, start) = find_header(text, target)?;
    let columns = Columns::new(&header, target)?;
    let rows = Rows::new(text, start..text.len(), separator).map_while(Result::ok);
    let is_numeric = |kind| matches!(kind, Kind::Number | Kind::Integer);
    let table = Table {
        columns: columns
            .0
            .iter()
            .map(|column| (column.path.clone(), is_numeric(column.shape.kind)))
            .collect(),
        separator: separator.into(),
        mark: columns.decimal_mark(rows, (separator != b';').then_some(DecimalMark::Point)),
        quotes_all: header.iter().all(|cell| text[cell.span.range()].starts_with('"')),
    };
    let write = |record: &Record| {
        let mut row = String::new();
        table.push_row(&mut row, record);
        row
    };
    // An empty last cell is placed after its row's line end.
    let trimmed = |end: usize| text[..end].trim_end_matches(['\r', '\n']).len();
    for Slot { span, fate } in slots {
        match fate {
            Fate::Keep => {}
            Fate::Replace(record) => {
                edits.replace(edits.line_start(span.start)..edits.line_end(trimmed(span.end)), write(record));
            }
            Fate::Remove => edits.remove_lines(span.start..trimmed(span.end)),
        }
    }
    let end = slots.last().map_or(start, |last| last.span.end);
    edits.add_lines(trimmed(end), added.iter().map(|record| write(record)));
    Ok(())
}

fn value_at<'r>(record: &'r Record, path: &[Cow<'_, str>]) -> Value<'r> {
    path.iter().fold(record.value(), |value, name| match value {
        Value::Object(object) => object.get(name).unwrap_or_default(),
        _ => Value::Null,
    })
}

impl Table<'_> {
    fn push_row(&self, out: &mut String, record: &Record) {
        let (is_object, mut cell) = (matches!(record.value(), Value::Object(_)), String::new());
        for (at, (path, is_numeric)) in self.columns.iter().enumerate() {
            // What has no fields goes in the first cell.
            let value = if at == 0 && !is_object { record.value() } else { value_at(record, path) };
            cell.clear();
            if !value.is_null() {
                _ = write!(cell, "{value}");
            }
            if let (Value::Number(_), true, Some(point)) = (&value, is_numeric, cell.find('.')) {
                // Three decimals could be read as a group of thousands.
                if self.mark.is_none() && cell.len() - point == 4 {
                    cell.push('0');
                }
                if self.mark.map_or(self.separator == ';', |mark| mark == DecimalMark::Comma) {
                    cell.replace_range(point..=point, ",");
                }
            }
            self.push_cell(out, at, &cell);
        }
    }

    fn push_cell(&self, out: &mut String, column: usize, text: &str) {
        if column > 0 {
            out.push(self.separator);
        }
        if self.quotes_all || text.contains([self.separator, '"', '\n', '\r']) || text.trim() != text {
            out.extend(["\"", &text.replace('"', "\"\""), "\""]);
        } else {
            out.push_str(text);
        }
    }
}
