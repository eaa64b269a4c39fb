//! Changes to a file that is otherwise left as it was.

use std::borrow::Cow;

use super::new::paths_for;
use super::{Table, power_of, totals, value_at};
use crate::documents::csv::Rows;
use crate::facts::Record;
use crate::materials::cell::Cell;
use crate::materials::csv::Top;
use crate::materials::write::edits::{Edits, Fate, Slot};
use crate::materials::{Target, Unreadable};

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
    top.with_table(text, target, |read| totals::update(edits, &top, (read, &table), slots, added))?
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
}
