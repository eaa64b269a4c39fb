//! Tables that go on with an earlier one's rows, as where a Word table is cut at the end of a page.

use foldhash::HashSet;

use super::cell::{Cell, Reader};
use super::grid::{Gap, Grid, Sheet};
use super::header::Header;
use super::labels::Labels;
use super::mapping::EVERY;
use super::office::Headed;
use super::usage::Usage;
use super::{Target, Unreadable, asides, dates};
use crate::diagnostic::clip;
use crate::facts::{Content, Kind};

/// The setting that says which tables are meant.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub value: Option<&'a str>,
    /// As a hint names it.
    pub setting: &'a str,
}

impl Choice<'_> {
    pub fn ask(self, sheet: &Sheet<'_>, message: String) -> Unreadable {
        Unreadable::at(sheet.start(), message).with_hint(format!(
            "give {} with the one that is meant, or with \"{EVERY}\" to read them all",
            self.setting
        ))
    }
}

/// Gives each table its sequels. Several tables may be left only where every one is wanted.
pub fn join<'g, 'd>(
    grid: &'g Grid<'d>,
    tables: &mut Vec<Headed<'g, 'd>>,
    choice: Choice<'_>,
    labels: &Labels,
    target: Target<'_>,
) -> Result<(), Unreadable> {
    let mut joined = HashSet::default();
    for table in tables.iter_mut() {
        if !joined.contains(&table.sheet.start()) {
            table.sequels = sequels(grid, table, choice, labels, target)?;
            joined.extend(table.sequels.iter().map(|sheet| sheet.start()));
        }
    }
    tables.retain(|table| !joined.contains(&table.sheet.start()));
    match &tables[..] {
        [first, second, ..] if choice.value != Some(EVERY) => {
            let message = format!("{} and {} both fit", first.sheet.describe(), second.sheet.describe());
            Err(choice.ask(second.sheet, message))
        }
        _ => Ok(()),
    }
}

fn sequels<'g, 'd>(
    grid: &'g Grid<'d>,
    table: &Headed<'g, 'd>,
    choice: Choice<'_>,
    labels: &Labels,
    target: Target<'_>,
) -> Result<Vec<&'g Sheet<'d>>, Unreadable> {
    let (first, mut found, mut gap) = (table.sheet, Vec::new(), Gap::Nothing);
    let after = grid.tables.element_offset(first).map_or(grid.tables.len(), |at| at + 1);
    let width = |sheet: &Sheet<'_>| sheet.rows.iter().flatten().map(|cell| cell.column + cell.width).max();
    let own_width = width(first);
    for next in grid.tables[after..].iter().filter(|_| table.end == first.rows.len()) {
        gap = gap.max(next.gap);
        let header = Header::find(&next.rows, labels, target.shapes).filter(|own| own.fields.len() > 1);
        let texts = |header: &Header| header.headings.iter().map(|own| own.texts.clone()).collect::<Vec<_>>();
        let is_plain = match header {
            _ if gap == Gap::Heading => break,
            Some(header)
                if gap == Gap::Continued
                    && header.rows.start == 0
                    && texts(&header) == texts(&table.header)
                    && next.note.is_none_or(|note| Some(note) == first.note) =>
            {
                found.push(next);
                gap = Gap::Nothing;
                continue;
            }
            Some(_) => break,
            None => {
                let rows = next.rows.iter().filter(|row| !table.is_of_form(row, target));
                let fits: Vec<_> = rows.filter_map(|row| fits(&table.header, row, labels, target)).collect();
                let is_as_wide = width(next) == own_width || gap == Gap::Sheet && width(next) < own_width;
                let opens_form = next.rows.first().is_none_or(|row| table.is_of_form(row, target));
                match (gap, fits.first()) {
                    (Gap::Continued, _) => is_as_wide,
                    _ if !is_as_wide || opens_form => continue,
                    (Gap::Nothing, Some(true)) => true,
                    (Gap::Nothing, None) => false,
                    (Gap::Nothing, _) if fits.contains(&true) => false,
                    (_, Some(true)) if !fits.contains(&false) => false,
                    _ => continue,
                }
            }
        };
        if next.note.zip(first.note).is_some_and(|(own, other)| own != other) && is_plain {
            let message = format!("{} goes on from {} in another unit", next.describe(), first.describe());
            return Err(Unreadable::at(next.start(), message).with_hint("give it a header of its own"));
        } else if is_plain || choice.value == Some(EVERY) {
            found.push(next);
            gap = Gap::Nothing;
        } else if choice.value.is_none() {
            let message =
                format!("{} has no header, and may go on from {}", next.describe(), first.describe());
            return Err(choice.ask(next, message));
        }
    }
    Ok(found)
}

/// Whether a row has numbers and dates where the header wants them. `None` where it has nothing there.
fn fits(header: &Header, row: &[Cell<'_>], labels: &Labels, target: Target<'_>) -> Option<bool> {
    let typed = row.iter().filter(|cell| cell.is_own() && !cell.is_struck()).filter_map(|cell| {
        let field = &labels.fields[header.heading_at(cell.column)?.found?.field];
        match target.shapes[field.shape].kind {
            Kind::Number | Kind::Integer => {
                let reader = Reader::new(target, Some(field), "", None, None);
                Some(
                    !cell.is_placeholder()
                        && !matches!(reader.read(cell, &|| Usage::POINT), Some(Content::Text(_))),
                )
            }
            Kind::Date => Some(dates::date(&cell.text, target.mapping).is_some()),
            _ => None,
        }
    });
    typed.reduce(|one, other| one && other)
}

/// A table that lacks a column is passed over, unless it has a record that the one which is read has not.
pub fn check_passed_over(
    grid: &Grid<'_>,
    read: &Headed<'_, '_>,
    choice: Choice<'_>,
    target: Target<'_>,
) -> Result<(), Unreadable> {
    let (labels, mut known) = (target.labels(), None);
    let is_read = |sheet| read.sequels.iter().chain([&read.sheet]).any(|own| std::ptr::eq(*own, sheet));
    for sheet in grid.tables.iter().filter(|sheet| choice.value.is_none() && !is_read(*sheet)) {
        let header = Header::find(&sheet.rows, labels, target.shapes);
        let Some(header) = header.filter(|own| own.fields.len() > 1 && !own.alternates()) else { continue };
        let other = Headed::new(sheet, header);
        let known: &HashSet<_> = known.get_or_insert_with(|| keys(read, target).into_iter().collect());
        if let Some(key) =
            keys(&other, target).into_iter().find(|key| !known.is_empty() && !known.contains(key))
        {
            let (other, read) = (sheet.describe(), read.sheet.describe());
            let message = format!("{other} lacks a column, but has `{}`, which {read} has not", clip(key));
            return Err(choice.ask(sheet, message));
        }
    }
    Ok(())
}

fn keys<'t>(table: &'t Headed<'_, '_>, target: Target<'_>) -> Vec<&'t str> {
    let is_key = |field: usize| target.labels().fields[field].path == target.mapping.key.as_slice();
    let heading = table.header.headings.iter().find(|own| own.found.is_some_and(|found| is_key(found.field)));
    let rows = table.body().filter(|row| asides::total_label(row).is_none() && asides::is_full_row(row));
    let keys = rows.filter_map(|row| {
        row.iter().find(|cell| cell.is_own() && heading.is_some_and(|own| own.columns.contains(&cell.column)))
    });
    keys.map(|cell| &*cell.text).collect()
}
