//! From a header and rows of cells to records.

use std::borrow::Cow;

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;

use super::cell::{Cell, DecimalMark};
use super::{Target, Unreadable};
use crate::diagnostic::{Span, listing, plural};
use crate::facts::{Content, Kind, Member, Shape, ShapeId, Shapes, Tree};

pub struct Columns<'a>(pub(super) Vec<Column<'a>>);

pub(super) struct Column<'a> {
    heading: &'a str,
    /// Field names from the record down. `resources.vcpu` has two.
    pub path: Vec<Cow<'a, str>>,
    pub shape: &'a Shape,
}

impl<'a> Columns<'a> {
    pub fn new(header: &'a [Cell<'_>], target: Target<'a>) -> Result<Self, Unreadable> {
        let (mut columns, mut taken) = (Vec::new(), HashSet::default());
        for (position, cell) in header.iter().enumerate() {
            let heading = cell.text.trim();
            let (path, shape) = find_field(target.shapes, target.shape, heading).unwrap_or_else(|| {
                let name = if heading.is_empty() {
                    format!("column {}", position + 1).into()
                } else {
                    heading.into()
                };
                (vec![name], ShapeId::ANY)
            });
            if !taken.insert(path.clone()) {
                return Err(Unreadable::at(
                    cell.span.start as usize,
                    format!("two columns are named `{}`", path.join(".")),
                ));
            }
            columns.push(Column { heading, path, shape: &target.shapes[shape] });
        }
        Ok(Self(columns))
    }

    /// How many of a row's cells name a field.
    pub fn count_known(row: &[Cell<'_>], target: Target<'_>) -> usize {
        row.iter()
            .filter(|cell| {
                cell.text.len() < 1024 && find_field(target.shapes, target.shape, &cell.text).is_some()
            })
            .count()
    }

    pub fn no_header(target: Target<'_>) -> Unreadable {
        let names = listing(target.shapes[target.shape].layout.names());
        Unreadable::at(0, "no header row names the framework's fields")
            .with_hint(format!("the fields are {names}"))
    }

    /// The decimal mark, if the number cells that show it all agree; `usual` if none shows it.
    pub fn decimal_mark<'t>(
        &self,
        rows: impl Iterator<Item = Vec<Cell<'t>>>,
        usual: Option<DecimalMark>,
    ) -> Option<DecimalMark> {
        let cells = rows.flat_map(|row| self.0.iter().zip(row));
        let numbers = cells.filter(|(column, _)| matches!(column.shape.kind, Kind::Number | Kind::Integer));
        let mut marks = numbers.filter_map(|(_, cell)| cell.decimal_mark());
        marks.next().map_or(usual, |first| marks.all(|mark| mark == first).then_some(first))
    }

    /// `None` for a blank row, and for the header repeated.
    pub fn record<'r>(
        &'r self,
        row: &'r [Cell<'_>],
        mark: &dyn Fn() -> Option<DecimalMark>,
    ) -> Option<Tree<'r>> {
        let filled = row.iter().rposition(|cell| !cell.text.trim().is_empty())? + 1;
        if row.iter().map(|cell| cell.text.trim()).eq(self.0.iter().map(|column| column.heading)) {
            return None;
        }
        let span = row.first()?.span.to(row.last()?.span);
        let named = self.0.iter().rposition(|column| !column.heading.is_empty()).map_or(0, |last| last + 1);
        if filled > self.0.len() || row.len() < named {
            let message =
                format!("this row has {}, but the header has {}", plural(row.len(), "cell"), self.0.len());
            let hint =
                "give every column a cell, even an empty one, and quote a cell that holds the separator";
            return Some(Tree {
                span,
                content: Content::Unreadable(Box::new((message, Some(hint.to_owned())))),
            });
        }
        let mut members = Vec::with_capacity(row.len());
        for (column, cell) in self.0.iter().zip(row).filter(|(_, cell)| !cell.text.trim().is_empty()) {
            insert(&mut members, &column.path, cell.read(column.shape, mark), cell.span);
        }
        Some(Tree { span, content: Content::Map(members) })
    }
}

fn insert<'r>(members: &mut Vec<Member<'r>>, path: &'r [Cow<'_, str>], content: Content<'r>, span: Span) {
    let member =
        |name: &'r str, content| Member { name: name.into(), name_span: span, value: Tree { span, content } };
    match path {
        [] => {}
        [name] => members.push(member(name, content)),
        [name, rest @ ..] => {
            let parent = members.iter_mut().find_map(|member| match &mut member.value.content {
                Content::Map(inner) if member.name == *name => Some(inner),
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

/// The field that a heading names, whatever its letter case and spacing.
fn find_field<'s>(
    shapes: &'s Shapes,
    within: ShapeId,
    heading: &str,
) -> Option<(Vec<Cow<'s, str>>, ShapeId)> {
    let loosely = |name: &str| -> String {
        name.nfkc()
            .filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-'))
            .flat_map(char::to_lowercase)
            .collect()
    };
    let layout = &shapes[within].layout;
    let named = |heading: &str| {
        layout.slot(heading).map(|slot| &layout.fields[slot]).or_else(|| {
            let heading = loosely(heading);
            let mut alike = layout.fields.iter().filter(|field| loosely(&field.name) == heading);
            alike.next().filter(|_| alike.next().is_none())
        })
    };
    if let Some(field) = named(heading) {
        return Some((vec![Cow::Borrowed(&field.name)], field.shape));
    }
    let (outer, inner) =
        heading.split_once('.').filter(|_| heading.matches('.').count() < crate::limits::NESTING)?;
    let field = named(outer)?;
    let (mut path, shape) = find_field(shapes, field.shape, inner)?;
    path.insert(0, Cow::Borrowed(&field.name));
    Some((path, shape))
}
