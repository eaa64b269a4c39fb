//! Writes CSV and TSV: how a record becomes a row.

mod new;
mod splice;
mod totals;

use std::borrow::Cow;
use std::fmt::Write;

pub use new::document;
pub use splice::{add_columns, splice};

use crate::facts::{Number, Record, Value};
use crate::materials::cell::Reader;
use crate::materials::formula;
use crate::materials::mapping::DecimalMark;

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
    /// `kept` gives the cells that stay as they were written, by column.
    fn push_row<'k>(&self, out: &mut String, record: &Record, kept: impl Fn(usize) -> Option<&'k str>) {
        let is_object = matches!(record.value(), Value::Object(_));
        for (at, (path, _)) in self.columns.iter().enumerate() {
            if let Some(written) = kept(at) {
                out.extend((at > 0).then_some(self.separator));
                out.push_str(written);
                continue;
            }
            // What has no fields goes in the first cell.
            let value = if at == 0 && !is_object { record.value() } else { value_at(record, path) };
            self.push_cell(out, at, &self.spelt(at, &value));
        }
    }

    fn spelt(&self, column: usize, value: &Value<'_>) -> String {
        let (power, mut cell) = (self.columns[column].1, String::new());
        if !value.is_null() {
            _ = write!(cell, "{value}");
        }
        if let (Value::Number(number), Some(power)) = (value, power.filter(|power| *power != 0))
            && let Ok(written) = format!("{number}e{}", -power).parse::<Number>()
        {
            cell = written.to_string();
        }
        if let (Value::Number(_), Some(_), Some(point)) = (value, power, cell.find('.')) {
            // Three decimals could be read as a group of thousands.
            if self.mark.is_none() && cell.len() - point == 4 {
                cell.push('0');
            }
            if self.mark.map_or(self.separator == ';', |mark| mark == DecimalMark::Comma) {
                cell.replace_range(point..=point, ",");
            }
        }
        cell
    }

    fn push_cell(&self, out: &mut String, column: usize, text: &str) {
        if column > 0 {
            out.push(self.separator);
        }
        self.push_text(out, text);
    }

    fn push_text(&self, out: &mut String, text: &str) {
        let text = &*formula::guarded(text);
        if self.quotes_all || text.contains([self.separator, '"', '\n', '\r']) || text.trim() != text {
            out.extend(["\"", &text.replace('"', "\"\""), "\""]);
        } else {
            out.push_str(text);
        }
    }
}
