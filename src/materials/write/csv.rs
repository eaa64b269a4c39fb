//! Writes CSV and TSV.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Write;

use super::edits::{Edits, Fate, Slot};
use crate::documents::csv::Rows;
use crate::facts::{Number, Record, ShapeId, Shapes, Value};
use crate::materials::cell::{Cell, Reader};
use crate::materials::csv::Top;
use crate::materials::mapping::DecimalMark;
use crate::materials::{Target, Unreadable};

/// Field names from the record down.
type Path<'a> = Vec<Cow<'a, str>>;

struct Table<'a> {
    /// Each that is declared to hold numbers has the power of ten that its reader multiplies them by.
    columns: Vec<(Path<'a>, Option<i32>)>,
    /// The positions of those that are never read.
    ignored: Vec<usize>,
    separator: char,
    /// `None` if the file does not settle it.
    mark: Option<DecimalMark>,
    quotes_all: bool,
}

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
fn paths_for<'p>(records: &[&'p Record], target: Target<'p>) -> Vec<Path<'p>> {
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

/// Adds a column at the right for each field of `given` that has none.
pub fn add_columns(edits: &mut Edits<'_>, given: &[&Record], target: Target<'_>) -> Result<(), Unreadable> {
    let text = edits.text;
    let top = Top::find(text, target)?;
    let table = Table::of(&top, text, target)?;
    let mut lacking = paths_for(given, target);
    lacking.retain(|path| {
        given.iter().any(|record| !value_at(record, path).is_null())
            && !table.columns.iter().any(|(own, _)| own.starts_with(path) || path.starts_with(own))
    });
    if lacking.is_empty() {
        return Ok(());
    }
    let (header, width) = (&top.rows[top.header.rows.start], table.columns.len());
    let filled = |row: &[Cell<'_>]| -> Vec<_> {
        row.iter().filter(|cell| cell.is_own()).map(|cell| cell.text.trim().to_owned()).collect()
    };
    let (headings, start) = (filled(header), edits.line_start(header[0].span.start as usize));
    let mut rows = Rows::<Cell<'_>>::new(text, start..text.len(), top.separator);
    while let Some(row) = rows.next().transpose()? {
        // The header may be repeated further down.
        let (is_header, mut cells) = (filled(&row) == headings, String::new());
        for column in row.len()..width + lacking.len() {
            let path = column.checked_sub(width).filter(|_| is_header).map(|at| lacking[at].join("."));
            table.push_cell(&mut cells, column, &path.unwrap_or_default());
        }
        edits.insert(text[..rows.offset].trim_end_matches(['\r', '\n']).len(), cells);
    }
    Ok(())
}

pub fn splice(
    edits: &mut Edits<'_>,
    slots: &[Slot<'_>],
    added: &[&Record],
    target: Target<'_>,
) -> Result<(), Unreadable> {
    let text = edits.text;
    let top = Top::find(text, target)?;
    let table = Table::of(&top, text, target)?;
    // An empty last cell is placed after its row's line end.
    let trimmed = |end: usize| text[..end].trim_end_matches(['\r', '\n']).len();
    for Slot { span, old, fate } in slots {
        match fate {
            Fate::Keep => {}
            Fate::Replace(record) => {
                let line = edits.line_start(span.start)..edits.line_end(trimmed(span.end));
                let cells = Rows::<Cell<'_>>::new(text, line.clone(), top.separator).next().transpose()?;
                // A cell whose value stays keeps its spelling, and so does one that is never read.
                let kept = |at: usize| {
                    let (old, cell, path) = ((*old)?, cells.as_ref()?.get(at)?, &table.columns[at].0);
                    let is_same = value_at(old, path) == value_at(record, path) && old.flaws().len() == 0;
                    (is_same || table.ignored.contains(&at)).then(|| &text[cell.span.range()])
                };
                let mut row = String::new();
                table.push_row(&mut row, record, kept);
                edits.replace(line, row);
            }
            Fate::Remove => edits.remove_lines(span.start..trimmed(span.end)),
        }
    }
    let end = slots.last().map_or(top.start, |last| last.span.end);
    let write = |record: &&Record| {
        let mut row = String::new();
        table.push_row(&mut row, record, |_| None);
        row
    };
    edits.add_lines(trimmed(end), added.iter().map(write));
    Ok(())
}

fn power_of(reader: &Reader<'_>) -> Option<i32> {
    reader.is_numeric().then(|| reader.scale.power(None, false).unwrap_or(0))
}

fn value_at<'r>(record: &'r Record, path: &[Cow<'_, str>]) -> Value<'r> {
    path.iter().fold(record.value(), |value, name| match value {
        Value::Object(object) => object.get(name).unwrap_or_default(),
        _ => Value::Null,
    })
}

impl Table<'_> {
    fn of(top: &Top<'_>, text: &str, target: Target<'_>) -> Result<Self, Unreadable> {
        let header = &top.rows[top.header.rows.start];
        top.with_table(text, target, |read| Table {
            columns: (read.columns.iter())
                .map(|column| {
                    (column.path.iter().cloned().map(Cow::from).collect(), power_of(&column.reader))
                })
                .collect(),
            ignored: (0..read.columns.len()).filter(|at| read.columns[*at].is_ignored()).collect(),
            separator: top.separator.into(),
            mark: read.decimal_mark(),
            quotes_all: header.iter().all(|cell| text[cell.span.range()].starts_with('"')),
        })
    }

    /// `kept` gives the cells that stay as they were written, by column.
    fn push_row<'k>(&self, out: &mut String, record: &Record, kept: impl Fn(usize) -> Option<&'k str>) {
        let (is_object, mut cell) = (matches!(record.value(), Value::Object(_)), String::new());
        for (at, (path, power)) in self.columns.iter().enumerate() {
            if let Some(written) = kept(at) {
                out.extend((at > 0).then_some(self.separator));
                out.push_str(written);
                continue;
            }
            // What has no fields goes in the first cell.
            let value = if at == 0 && !is_object { record.value() } else { value_at(record, path) };
            cell.clear();
            if !value.is_null() {
                _ = write!(cell, "{value}");
            }
            if let (Value::Number(number), Some(power)) = (&value, power.filter(|power| *power != 0))
                && let Ok(written) = format!("{number}e{}", -power).parse::<Number>()
            {
                cell = written.to_string();
            }
            if let (Value::Number(_), Some(_), Some(point)) = (&value, power, cell.find('.')) {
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
