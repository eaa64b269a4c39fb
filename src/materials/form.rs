//! One record from a form: each value stands beside its label, and each list is a table.

use std::collections::BTreeMap;
use std::ops::Range;

use super::asides::noted_unit;
use super::cell::{Cell, Reader};
use super::grid::{Grid, Sheet};
use super::labels::{Found, Labelled, Labels, loosely};
use super::mapping::Take;
use super::office::{Headed, fitting, is_chosen};
use super::sequel::{self, Choice};
use super::table::insert;
use super::unit::Unit;
use super::usage::{Evidence, Usage};
use super::{Target, Unreadable, boxes, phrases};
use crate::diagnostic::{Span, clip};
use crate::documents::CellKind;
use crate::facts::{Content, Kind, Number, Tree};

pub struct Form<'a> {
    target: Target<'a>,
    labels: &'a Labels,
    span: Span,
    /// By field: every value given for it, with its text.
    values: BTreeMap<usize, Vec<(Tree<'static>, String)>>,
    /// By field: what its numbers show, as far as they have been seen.
    evidence: BTreeMap<usize, Evidence>,
    /// Whether a value depended on the others.
    has_asked: std::cell::Cell<bool>,
}

impl<'a> Form<'a> {
    pub fn read(grid: &Grid<'_>, target: Target<'a>) -> Result<Self, Unreadable> {
        let form = Self::read_knowing(grid, target, BTreeMap::new())?;
        // What settles a number may stand after it.
        if form.has_asked.get() { Self::read_knowing(grid, target, form.evidence) } else { Ok(form) }
    }

    fn read_knowing(
        grid: &Grid<'_>,
        target: Target<'a>,
        evidence: BTreeMap<usize, Evidence>,
    ) -> Result<Self, Unreadable> {
        let (labels, span) = (target.labels(), (0..grid.listing.text.len()).into());
        let mut form =
            Self { target, labels, span, values: BTreeMap::new(), evidence, has_asked: false.into() };
        // By where a table starts, those of its rows that belong to lists.
        let mut listed = BTreeMap::new();
        for (at, field) in labels.fields.iter().enumerate() {
            form.list(grid, at, field, &mut listed)?;
        }
        for sheet in &grid.tables {
            let mut lists: Vec<Range<usize>> = listed.remove(&sheet.start()).unwrap_or_default();
            lists.sort_by_key(|list| list.start);
            let (mut parts, mut from, end) = (Vec::new(), 0, sheet.rows.len());
            for list in lists.into_iter().chain(std::iter::once(end..end)) {
                parts.push(&sheet.rows[from..list.start.max(from)]);
                from = from.max(list.end);
            }
            let note = noted_unit(&parts[0][..parts[0].len().min(1)], parts.iter().copied().flatten())
                .or(sheet.note);
            for rows in parts {
                (0..rows.len()).for_each(|at| form.row(&rows[at..], Setting { sheet: Some(sheet), note }));
            }
        }
        for (paragraph, note) in &grid.paragraphs {
            form.phrases(paragraph, Setting { sheet: None, note: *note });
        }
        Ok(form)
    }

    /// How many fields it gives.
    pub fn known(&self) -> usize {
        self.values.len()
    }

    fn list(
        &mut self,
        grid: &Grid<'_>,
        at: usize,
        field: &Labelled,
        listed: &mut BTreeMap<usize, Vec<Range<usize>>>,
    ) -> Result<(), Unreadable> {
        let (Some(labels), choice) = (&field.elements, field.settings.table.as_deref()) else {
            return Ok(());
        };
        let mut tables = fitting(grid, choice, labels, self.target);
        tables.retain(|Headed { header, .. }| {
            header.fields.len() >= labels.fields.len().min(2)
                && (labels.suffice(&header.fields) || !header.alternates())
        });
        for table in &mut tables {
            listed.entry(table.sheet.start()).or_default().push(table.make_list(self.target));
        }
        let setting = &format!("`{}` a `table:` in the collection's `fields`,", field.path[0]);
        sequel::join(grid, &mut tables, Choice { value: choice, setting }, labels, self.target)?;
        let (mut elements, Some(first)) = (Vec::new(), tables.first()) else { return Ok(()) };
        for table in &tables {
            for sheet in &table.sequels {
                listed.entry(sheet.start()).or_default().push(0..sheet.rows.len());
            }
            table.each_record(labels, self.target, &mut |tree| {
                elements.push(tree.into_owned());
                Ok(())
            })?;
        }
        let list = Tree { span: first.header.headings[0].span, content: Content::List(elements) };
        self.values.insert(at, vec![(list, first.sheet.describe())]);
        Ok(())
    }

    /// Reads the first of `rows`.
    fn row(&mut self, rows: &[Vec<Cell<'_>>], setting: Setting<'_>) {
        let (row, labels) = (&rows[0], self.labels);
        if row.first().is_some_and(|first| loosely(&first.text) == "序号") {
            return;
        }
        let (mut group, mut at) = (None, 0);
        while let Some(cell) = row.get(at) {
            at += 1;
            let find = |cell: &Cell<'_>| {
                let within = group.and_then(|group| labels.walk([group, &*cell.text].into_iter()));
                within.or_else(|| labels.find(&cell.text)).filter(|_| cell.kind == CellKind::Text)
            };
            let Some(found) = find(cell) else {
                if cell.is_own() {
                    self.phrases(cell, setting);
                }
                continue;
            };
            let beside =
                |at: usize| row.get(at).filter(|next| next.column == row[at - 1].column + row[at - 1].width);
            if self.target.shapes[labels.fields[found.field].shape].kind == Kind::Object {
                group = Some(&*cell.text);
            } else if beside(at).is_some_and(|next| find(next).is_some()) {
                return self.labels_above(rows, setting);
            } else if let Some(value) = beside(at) {
                let mut value = value.clone();
                at += 1;
                while let Some(more) = beside(at)
                    .filter(|more| [&value, more].map(|own| boxes::has_boxes(&own.text)) == [true; 2])
                {
                    (value.text, at) = (format!("{} {}", value.text, more.text).into(), at + 1);
                }
                // A remark may follow the unit, as in `万元（含税）`.
                let unit = row[at..]
                    .iter()
                    .find(|next| next.is_filled())
                    .filter(|next| find(next).is_none())
                    .and_then(|next| {
                        Unit::parse(&next.text)
                            .or_else(|| Unit::parse(next.text.split(['(', '（', '，']).next()?))
                    });
                self.give(found, &cell.text, &value, unit, setting);
                // Records that stand in columns, or two years' figures, must not pass for one.
                while let Some(rival) = beside(at).filter(|next| self.is_rival(found, &value, next)) {
                    self.give(found, &cell.text, rival, None, setting);
                    at += 1;
                }
            }
        }
    }

    /// Whether the cell beside a value holds another: a second number, or a key that differs only in its digits.
    fn is_rival(&self, found: Found, value: &Cell<'_>, next: &Cell<'_>) -> bool {
        let field = &self.labels.fields[found.field];
        let reader = Reader::new(self.target, Some(field), "", None, None);
        if reader.is_numeric() {
            let is_alike = (value.kind == CellKind::Percent) == (next.kind == CellKind::Percent);
            return is_alike && matches!(reader.read(next, &|| Usage::POINT), Some(Content::Number(_)));
        }
        let stem = |cell: &Cell<'_>| cell.text.replace(char::is_numeric, "");
        field.path == self.target.mapping.key.as_slice() && next.is_own() && stem(value) == stem(next)
    }

    /// Labels side by side head a table. It is part of the form if it has just one row of values.
    fn labels_above(&mut self, rows: &[Vec<Cell<'_>>], setting: Setting<'_>) {
        let [labels, values] = rows else { return };
        for label in labels {
            let below =
                values.binary_search_by_key(&label.column, |value| value.column).map(|at| &values[at]);
            if let (Some(found), Ok(value)) = (self.labels.find(&label.text), below)
                && value.is_own()
                && self.labels.find(&value.text).is_none()
            {
                self.give(found, &label.text, value, None, setting);
            }
        }
    }

    fn phrases(&mut self, cell: &Cell<'_>, setting: Setting<'_>) {
        let labels = self.labels;
        for (label, value) in phrases::labelled(&cell.text, |label| labels.find(label).is_some()) {
            let Some(found) = labels.find(label) else { continue };
            let shape = &self.target.shapes[labels.fields[found.field].shape];
            let is_prose = shape.kind == Kind::Text && shape.choices.is_none();
            let text = cell.text[value.clone()].trim_end_matches(|c| c == '。' && !is_prose);
            let start = cell.span.start as usize + value.start;
            self.give(
                found,
                label,
                &Cell::new(text.into(), (start..start + text.len()).into(), 0),
                None,
                setting,
            );
        }
    }

    fn give(&mut self, found: Found, label: &str, cell: &Cell<'_>, unit: Option<Unit>, setting: Setting<'_>) {
        let (field, mapping) = (&self.labels.fields[found.field], self.target.mapping);
        let choice = field.settings.table.as_deref().or(mapping.table.as_deref());
        let is_elsewhere = |choice| !setting.sheet.is_some_and(|sheet| is_chosen(sheet, choice));
        let is_whole = field.elements.is_some() || self.target.shapes[field.shape].kind == Kind::Object;
        if is_whole
            || choice.is_some_and(is_elsewhere)
            || mapping.ignore.iter().any(|own| loosely(own) == loosely(label))
        {
            return;
        }
        let reader =
            Reader::new(self.target, Some(field), label, unit.or(Unit::split_label(label).1), setting.note);
        if reader.is_numeric() {
            let own = self.evidence.entry(found.field).or_default();
            *own = own.and(reader.evidence(cell));
        }
        let around = || {
            self.has_asked.set(true);
            let whole = self.evidence.values().copied().fold(Evidence::default(), Evidence::and);
            let usage =
                self.evidence.get(&found.field).copied().unwrap_or_default().usage(label, whole, None);
            Usage { mark: mapping.decimal.or(usage.mark), ..usage }
        };
        if let Some(content) = reader.read(cell, &around) {
            let value = Tree { span: cell.span, content }.into_owned();
            self.values.entry(found.field).or_default().push((value, cell.text.trim().to_owned()));
        }
    }

    pub fn into_record(self) -> Result<Tree<'a>, Unreadable> {
        if self.values.is_empty() {
            let hint = "give each field a `title` in the framework, or `labels` in the collection's `fields`";
            return Err(Unreadable::at(0, "no label in this form names a field").with_hint(hint));
        }
        let mut members = Vec::new();
        for (at, values) in self.values {
            let field = &self.labels.fields[at];
            if let Some(Tree { span, content }) = settle(field, values) {
                insert(&mut members, &field.path, content, span);
            }
        }
        Ok(Tree { span: self.span, content: Content::Map(members) })
    }
}

/// What surrounds a value.
#[derive(Clone, Copy)]
struct Setting<'g> {
    sheet: Option<&'g Sheet<'g>>,
    note: Option<Unit>,
}

/// The one value of a field that may have been given several times.
fn settle(field: &Labelled, mut values: Vec<(Tree<'static>, String)>) -> Option<Tree<'static>> {
    values.sort_by_key(|(value, _)| value.span.start);
    if field.settings.take == Some(Take::Last) {
        values.reverse();
    }
    let mut values = values.into_iter();
    let (first, text) = values.next()?;
    let differs = |(other, other_text): &(Tree<'_>, String)| match (&first.content, &other.content) {
        (Content::Number(a), Content::Number(b)) => a.parse::<Number>().ok() != b.parse().ok(),
        (Content::Unreadable(_), _) | (_, Content::Unreadable(_)) => text != *other_text,
        _ => first.to_json() != other.to_json(),
    };
    let Some((other, other_text)) = values.find(differs).filter(|_| field.settings.take.is_none()) else {
        return Some(first);
    };
    let name = field.path.join(".");
    let content = Content::unreadable(
        format!("`{name}` is given as both `{}` and `{}`", clip(&text), clip(&other_text)),
        format!(
            "mend the file, or give `{name}` a `table:`, or `take: first` or `last`, in the collection's `fields`"
        ),
    );
    Some(Tree { span: other.span, content })
}
