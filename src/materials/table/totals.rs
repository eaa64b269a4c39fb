//! Tells a total from a record that is only named like one.

use foldhash::HashSet;

use super::{Role, Table};
use crate::documents::CellKind;
use crate::facts::{Content, Number};
use crate::materials::asides::{self, TotalLabel};
use crate::materials::cell::Cell;
use crate::materials::mapping::Totals;

impl Table<'_> {
    /// The error is the label of a row that may be a total or a record.
    pub(super) fn is_total<'r>(&self, row: &'r [Cell<'_>]) -> Result<bool, &'r str> {
        let Some((label, at)) = asides::total_label(row) else { return Ok(false) };
        let is_wordy = |(other, cell): (usize, &Cell<'_>)| {
            let column = self.position(cell).map(|at| &self.columns[at]);
            other > at
                && cell.is_own()
                && !cell.is_struck()
                && column.is_some_and(|column| column.role == Role::Declared && !column.reader.is_numeric())
        };
        let is_formula = |cell: &Cell<'_>| cell.kind == CellKind::Uncomputed && cell.text.starts_with("=SU");
        match self.totals {
            Some(Totals::Keep) => Ok(false),
            _ if label == TotalLabel::Sure => Ok(true),
            _ if row.iter().enumerate().any(is_wordy) => Ok(false),
            Some(Totals::Skip) => Ok(true),
            None if row.iter().any(is_formula) || self.sums().contains(&row[0].span.start) => Ok(true),
            None if self.numeric_cells(row).next().is_none() => Ok(false),
            None => Err(row[at].text.trim()),
        }
    }

    /// The rows labelled as totals in which a number is the sum of its column, or of the part since the last total.
    fn sums(&self) -> &HashSet<u32> {
        self.sums.get_or_init(|| {
            let zeros = vec![Number::ZERO; self.columns.len()];
            let (mut found, mut whole, mut part) = (HashSet::default(), zeros.clone(), zeros);
            (self.each_row)(&mut |row| {
                let number = |(at, cell): (usize, &Cell<'_>)| match self.columns[at]
                    .reader
                    .read(cell, &|| self.usage(at))?
                {
                    Content::Number(text) => Some((at, text.parse::<Number>().ok()?)),
                    _ => None,
                };
                let mut numbers = self.numeric_cells(row).filter_map(number);
                if asides::total_label(row).is_none() {
                    for (at, number) in numbers {
                        for sum in [&mut whole[at], &mut part[at]] {
                            *sum = sum.add(&number).unwrap_or(Number::ZERO);
                        }
                    }
                    return;
                }
                if numbers
                    .any(|(at, number)| number != Number::ZERO && (number == whole[at] || number == part[at]))
                {
                    found.insert(row[0].span.start);
                }
                part.fill(Number::ZERO);
            });
            found
        })
    }
}
