//! Keeps a file's total rows true to the records that they add up.

use std::ops::Range;

use super::{Table, value_at};
use crate::diagnostic::clip;
use crate::documents::csv::Rows;
use crate::facts::{Content, Number, Record, Value};
use crate::materials::asides::total_label;
use crate::materials::cell::Cell;
use crate::materials::csv::Top;
use crate::materials::write::edits::{Edits, Fate, Slot};
use crate::materials::{Unreadable, spelling, table};

/// What one record has in a column, before the change and after it.
type Change = [Option<Number>; 2];

struct Total<'t> {
    cells: Vec<Cell<'t>>,
    label: usize,
    /// How many records stand above it.
    above: usize,
}

/// Rewrites each sum that the change moves. Any other figure that it may move is a reason to refuse it.
pub fn update(
    edits: &mut Edits<'_>,
    top: &Top<'_>,
    (read, table): (&table::Table<'_>, &Table<'_>),
    slots: &[Slot<'_>],
    added: &[&Record],
) -> Result<(), Unreadable> {
    let text = edits.text;
    // Each row, with its slot if it is a record.
    let rows = || {
        let mut slots = slots.iter().peekable();
        let rows = Rows::<Cell<'_>>::new(text, top.start..text.len(), top.separator).map_while(Result::ok);
        rows.map(move |row| {
            let end = row.last().map_or(0, |cell| cell.span.range().end);
            let slot = slots.next_if(|slot| slot.span.start < end);
            (row, slot)
        })
    };
    let (mut totals, mut above) = (Vec::new(), 0);
    for (cells, slot) in rows() {
        above += usize::from(slot.is_some());
        if slot.is_none()
            && let Some((_, label)) = total_label(&cells)
        {
            // New records follow the last one.
            totals.push(Total {
                cells,
                label,
                above: if above == slots.len() { above + added.len() } else { above },
            });
        }
    }

    let moves_rows = !added.is_empty() || !slots.iter().all(Slot::stays);
    for (at, column) in read.columns.iter().enumerate() {
        let in_cell = |cell: &Cell<'_>| {
            let around = || read.usage(at);
            let content = match column.reader.is_numeric() {
                true => column.reader.read(cell, &around),
                false => spelling::number(cell.text.trim(), &column.reader.scale, &around),
            };
            if let Some(Content::Number(number)) = content { number.parse::<Number>().ok() } else { None }
        };
        let in_record = |record: &Record| {
            let value = value_at(record, &table.columns[at].0);
            in_cell(&Cell::new(table.spelt(at, &value).into(), Default::default(), at))
        };
        let is_formula = |cell: &Cell<'_>| text[cell.span.range()].trim_start_matches('"').starts_with('=');
        let mut changes = None;
        for (position, total) in totals.iter().enumerate() {
            let Some(cell) = total.cells.get(at) else { continue };
            let refusal = |why: &str| {
                let label = clip(total.cells[total.label].text.trim());
                Err(Unreadable::at(
                    cell.span.range().start,
                    format!("`{}` in its row `{label}` {why}", clip(&cell.text)),
                ))
            };
            if is_formula(cell) && moves_rows {
                return refusal("is a formula, whose range would not follow the rows");
            }
            let Some(stated) = in_cell(cell) else { continue };
            let changes: &Vec<Change> = changes.get_or_insert_with(|| {
                let present = rows().filter_map(|(row, slot)| {
                    let (slot, old) = (slot?, row.get(at).and_then(in_cell));
                    let new = match slot.fate {
                        Fate::Keep => old.clone(),
                        Fate::Replace(_) if column.is_ignored() && slot.old.is_some() => old.clone(),
                        Fate::Replace(record) => in_record(record),
                        Fate::Remove => None,
                    };
                    Some([old, new])
                });
                present.chain(added.iter().map(|record| [None, in_record(record)])).collect()
            });
            let mut sums = reaches(&totals, position, changes.len()).map(|reach| sums(&changes[reach]));
            match sums.find(|[old, _]| *old == stated) {
                Some([old, new]) if old == new => {}
                Some([_, new]) => {
                    let mut written = String::new();
                    table.push_text(&mut written, &table.spelt(at, &Value::Number(new)));
                    edits.replace(cell.span.range(), written);
                }
                None if changes.iter().all(|[old, new]| old == new) => {}
                None => return refusal("is not the sum of its column, and would go stale"),
            }
        }
    }
    Ok(())
}

/// The records that a total may add up, likeliest first: its part above, all above, its part below, and all.
fn reaches(totals: &[Total<'_>], position: usize, records: usize) -> impl Iterator<Item = Range<usize>> {
    let own = totals[position].above;
    let before = position.checked_sub(1).map_or(0, |before| totals[before].above);
    let after = totals.get(position + 1).map_or(records, |after| after.above);
    [before..own, 0..own, own..after, 0..records].into_iter().filter(|reach| !reach.is_empty())
}

fn sums(changes: &[Change]) -> [Number; 2] {
    [0, 1].map(|side| {
        changes.iter().flat_map(|change| &change[side]).fold(Number::ZERO, |sum, own| sum.plus(own))
    })
}
