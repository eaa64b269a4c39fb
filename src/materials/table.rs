//! From a header and rows of cells to records, for CSV, sheets and Word tables alike.

mod breaks;
mod strays;
mod totals;

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::cell::{Cell, Reader};
use super::header::{Header, Heading};
use super::labels::{Labels, TITLE, loosely};
use super::mapping::{DecimalMark, Totals};
use super::unit::Unit;
use super::usage::{Evidence, Usage};
use super::{Target, Unreadable};
use crate::diagnostic::{Span, clip, listing, plural};
use crate::facts::{Content, Member, Tree};

/// Goes through the rows below the header. It is called only once something is in doubt.
pub type EachRow<'a> = &'a (dyn Fn(&mut dyn FnMut(&[Cell<'_>])) + Sync);

pub struct Table<'a> {
    pub columns: Vec<Column<'a>>,
    /// The filled cells of each row of the header.
    header_rows: Vec<Vec<String>>,
    labels: &'a Labels,
    /// The unit that a note gives the whole table.
    note: Option<Unit>,
    /// For CSV, whose rows give every cell: how many they must have.
    width: Option<Range<usize>>,
    /// For a cell under no heading.
    unnamed: Reader<'a>,
    /// For a material whose framework is closed, and refuses some of its columns.
    stray_hint: Option<String>,
    totals: Option<Totals>,
    each_row: EachRow<'a>,
    separator: Option<u8>,
    /// The collection's `decimal`.
    given_mark: Option<DecimalMark>,
    /// The evidence of all the numbers, and the usage of each column.
    survey: OnceLock<(Evidence, Vec<Usage>)>,
    /// Where the rows start that are the sum of those above.
    sums: OnceLock<HashSet<u32>>,
}

pub struct Column<'a> {
    columns: Range<u32>,
    label: String,
    /// Field names from the record down.
    pub path: Vec<String>,
    pub reader: Reader<'a>,
    role: Role,
}

impl Column<'_> {
    pub fn is_ignored(&self) -> bool {
        self.role == Role::Ignored
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Declared,
    Undeclared,
    /// Undeclared, and headed `序号` or the like.
    Serial,
    /// Undeclared, and headed `单位`.
    Unit,
    Ignored,
}

/// A table as its reader found it.
pub struct Outline<'a, 't> {
    pub header: &'a Header,
    /// At least those down to the header's last.
    pub rows: &'a [Vec<Cell<'t>>],
    /// The unit that a note gives the whole table.
    pub note: Option<Unit>,
    /// For CSV.
    pub separator: Option<u8>,
}

impl<'a> Table<'a> {
    pub fn new(
        Outline { header, rows, note, separator }: Outline<'_, '_>,
        labels: &'a Labels,
        target: Target<'a>,
        each_row: EachRow<'a>,
    ) -> Result<Self, Unreadable> {
        let ignored: Vec<_> = target.mapping.ignore.iter().map(|label| loosely(label)).collect();
        let is_ignored = |heading: &Heading| {
            heading
                .texts
                .iter()
                .chain([&heading.texts.join(".")])
                .any(|text| ignored.contains(&loosely(text)))
        };
        let mut surest = HashMap::default();
        for found in header.headings.iter().filter(|own| !is_ignored(own)).filter_map(|own| own.found) {
            surest.entry(found.field).and_modify(|rank| *rank = found.rank.min(*rank)).or_insert(found.rank);
        }
        let (mut columns, mut taken) = (Vec::new(), HashSet::default());
        for heading in &header.headings {
            // A column gives way to one that names the field much more plainly.
            let found = heading.found.filter(|found| {
                surest.get(&found.field).is_some_and(|rank| found.rank < TITLE.max(rank + 2))
            });
            let (field, label) = (found.map(|found| &labels.fields[found.field]), heading.texts.join("."));
            let role = match loosely(&label).as_str() {
                _ if is_ignored(heading) => Role::Ignored,
                _ if field.is_some() => Role::Declared,
                "序号" | "序" | "no." | "#" if target.shapes[labels.shape].layout.closed => Role::Ignored,
                "序号" | "序" | "no." | "#" => Role::Serial,
                "单位" | "金额单位" | "unit" => Role::Unit,
                _ => Role::Undeclared,
            };
            let path = match (field, heading.texts.last()) {
                (Some(field), _) => field.path.clone(),
                (None, None) => vec![unnamed(heading.columns.start)],
                (None, Some(last)) if heading.found.is_some() || taken.contains(&vec![last.clone()]) => {
                    vec![label.clone()]
                }
                (None, Some(last)) => vec![last.clone()],
            };
            if role != Role::Ignored && !taken.insert(path.clone()) {
                let message = format!("two columns are named `{}`", clip(&path.join(".")));
                return Err(Unreadable::at(heading.span.start as usize, message)
                    .with_hint(format!("rename one, or give the collection `ignore: [{}]`", clip(&label))));
            }
            if role == Role::Undeclared && heading.found.is_none() {
                strays::check_unit(heading, header, labels, target)?;
            }
            let (own, group) = heading.units();
            let reader = Reader::new(target, field, &label, own, group.or(note));
            columns.push(Column { columns: heading.columns.clone(), label, path, reader, role });
        }
        let named =
            header.headings.iter().rposition(|heading| !heading.texts.is_empty()).map_or(0, |at| at + 1);
        let filled = |row: &Vec<Cell<'_>>| own_texts(row).map(str::to_owned).collect();
        Ok(Self {
            width: separator.map(|_| named..columns.len()),
            stray_hint: strays::hint(&columns, labels, target),
            columns,
            header_rows: rows[header.rows.clone()].iter().map(filled).collect(),
            labels,
            note,
            unnamed: Reader::new(target, None, "", None, None),
            totals: target.mapping.totals,
            each_row,
            separator,
            given_mark: target.mapping.decimal,
            survey: OnceLock::new(),
            sums: OnceLock::new(),
        })
    }

    pub fn no_header(target: Target<'_>) -> Unreadable {
        let names = listing(target.shapes[target.shape].layout.names());
        Unreadable::at(0, "no header row names the framework's fields").with_hint(format!(
            "the fields are {names}; give each a `title` in the framework, or `labels` in the collection's `fields`"
        ))
    }

    /// The decimal mark, if the number cells that show it all agree.
    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        self.given_mark.or_else(|| self.survey().0.mark(self.separator))
    }

    pub fn usage(&self, column: usize) -> Usage {
        let usage = self.survey().1[column];
        Usage { mark: self.given_mark.or(usage.mark), ..usage }
    }

    fn survey(&self) -> &(Evidence, Vec<Usage>) {
        self.survey.get_or_init(|| {
            let mut found = vec![Evidence::default(); self.columns.len()];
            (self.each_row)(&mut |row| {
                for (at, cell) in self.numeric_cells(row).filter(|(at, _)| !self.columns[*at].is_ignored()) {
                    found[at] = found[at].and(self.columns[at].reader.evidence(cell));
                }
            });
            let whole = found.iter().copied().fold(Evidence::default(), Evidence::and);
            let columns = found.iter().zip(&self.columns);
            (whole, columns.map(|(own, column)| own.usage(&column.label, whole, self.separator)).collect())
        })
    }

    #[inline]
    fn position(&self, cell: &Cell<'_>) -> Option<usize> {
        let heads = |at: &usize| self.columns.get(*at).is_some_and(|own| own.columns.contains(&cell.column));
        Some(cell.column as usize).filter(heads).or_else(|| {
            Some(self.columns.partition_point(|own| own.columns.end <= cell.column)).filter(heads)
        })
    }

    fn numeric_cells<'r, 't>(&self, row: &'r [Cell<'t>]) -> impl Iterator<Item = (usize, &'r Cell<'t>)> {
        let placed =
            row.iter().filter(|cell| cell.is_own()).filter_map(|cell| Some((self.position(cell)?, cell)));
        placed.filter(|(at, _)| self.columns[*at].reader.is_numeric())
    }

    /// `None` for a row that is no record: a blank one, the header repeated, a note or a total.
    pub fn record<'r>(&'r self, row: &'r [Cell<'_>]) -> Option<Tree<'r>> {
        let role = |cell: &Cell<'_>| self.position(cell).map_or(Role::Undeclared, |at| self.columns[at].role);
        let first =
            row.iter().find(|cell| cell.is_own() && !matches!(role(cell), Role::Serial | Role::Ignored))?;
        let span = row.first()?.span.to(row.last()?.span);
        let refusal =
            |message, hint: &str| Some(Tree { span, content: Content::unreadable(message, hint.to_owned()) });
        if self.header_rows.iter().any(|header| own_texts(row).eq(header)) {
            return None;
        } else if self.is_aside(row, first) {
            let message =
                format!("this row gives the unit `{}` to a part of the table", self.other_unit(row)?.name());
            return refusal(
                message,
                "put the unit in each number or its heading, or give that part a sheet or file of its own",
            );
        } else if self.is_other_header(row, first) {
            let message = "a second table starts here, with other headings".to_owned();
            return refusal(message, "give it the same header, or a sheet or file of its own");
        }
        match self.is_total(row) {
            Ok(false) => {}
            Ok(true) => return None,
            Err(label) => {
                let message = format!(
                    "the row `{}` looks like a total, but is not the sum of those above",
                    clip(label)
                );
                return refusal(message, "give the collection `totals: skip` or `totals: keep`");
            }
        }
        if let Some(width) = &self.width
            && (row.len() < width.start || row.iter().skip(width.end).any(Cell::is_filled))
        {
            let message =
                format!("this row has {}, but the header has {}", plural(row.len(), "cell"), width.end);
            let hint =
                "give every column a cell, even an empty one, and quote a cell that holds the separator";
            return refusal(message, hint);
        }
        let mut members = Vec::with_capacity(row.len());
        for cell in row {
            let Some((at, column)) = self.position(cell).map(|at| (at, &self.columns[at])) else {
                members.extend(self.unnamed.read(cell, &|| Usage::POINT).map(|content| Member {
                    name: unnamed(cell.column).into(),
                    name_span: cell.span,
                    value: Tree { span: cell.span, content },
                }));
                continue;
            };
            let may_be_unit =
                column.role == Role::Unit || column.role == Role::Undeclared && cell.text == "万元";
            if may_be_unit && Unit::parse(&cell.text).is_some_and(Unit::is_multiple) {
                let message = format!("this row gives `{}` in a column of its own", clip(&cell.text));
                return refusal(
                    message,
                    "declare that column in the framework, or put the unit in the number's heading",
                );
            } else if column.role != Role::Ignored
                && let Some(content) = column.reader.read(cell, &|| self.usage(at))
            {
                if let Some(hint) = self.stray_hint.as_ref().filter(|_| column.is_stray()) {
                    let message = format!("the framework has no field `{}`", clip(&column.label));
                    return Some(Tree {
                        span: cell.span,
                        content: Content::unreadable(message, hint.clone()),
                    });
                }
                insert(&mut members, &column.path, content, cell.span);
            }
        }
        Some(Tree { span, content: Content::Map(members) })
    }
}

fn unnamed(column: u32) -> String {
    format!("column {}", column + 1)
}

fn own_texts<'r>(row: &'r [Cell<'_>]) -> impl Iterator<Item = &'r str> {
    row.iter().filter(|cell| cell.is_own()).map(|cell| cell.text.trim())
}

/// Adds a value at a path of field names.
pub fn insert<'r>(members: &mut Vec<Member<'r>>, path: &'r [String], content: Content<'r>, span: Span) {
    let member =
        |name: &'r str, content| Member { name: name.into(), name_span: span, value: Tree { span, content } };
    match path {
        [] => {}
        [name] => members.push(member(name, content)),
        [name, rest @ ..] => {
            let parent = members.iter_mut().find_map(|member| match &mut member.value.content {
                Content::Map(inner) if member.name == **name => Some(inner),
                _ => None,
            });
            if let Some(inner) = parent {
                return insert(inner, rest, content, span);
            }
            let mut inner = Vec::new();
            insert(&mut inner, rest, content, span);
            members.push(member(name, Content::Map(inner)));
        }
    }
}
