//! Reads a cell as the type that its framework declares.

use std::borrow::Cow;

use super::labels::{Labelled, loosely};
use super::mapping::Mapping;
use super::scale::{Scale, Units};
use super::unit::{Unit, bracketed};
use super::usage::{Around, Evidence, Usage};
use super::{Target, boxes, dates, json, spelling};
use crate::diagnostic::{Span, clip, listing};
use crate::documents::CellKind;
use crate::facts::{Content, Kind, Shape, ShapeId, Tree, Value};

/// What people put between the elements of a list.
const SEPARATORS: [char; 8] = [',', ';', '|', '/', '\n', '、', '，', '；'];
/// What people write for no value. It is not taken as none, as it may as well mean that one is still due.
const PLACEHOLDERS: [&str; 7] = ["n/a", "na", "none", "null", "nan", "tbd", "待定"];

/// A cell of CSV, a sheet or a Word table, or a value in a form.
#[derive(Clone)]
pub struct Cell<'t> {
    pub text: Cow<'t, str>,
    pub span: Span,
    /// Counted from 0.
    pub column: u32,
    pub width: u32,
    pub kind: CellKind,
    /// Whether it is a merged cell that starts in a row above.
    pub is_inherited: bool,
}

impl<'t> Cell<'t> {
    pub fn new(text: Cow<'t, str>, span: Span, column: usize) -> Self {
        Self { text, span, column: column as u32, width: 1, kind: CellKind::Text, is_inherited: false }
    }

    #[inline]
    pub fn is_filled(&self) -> bool {
        !self.text.trim_start().is_empty()
    }

    /// Whether it says something that the row above does not.
    pub fn is_own(&self) -> bool {
        !self.is_inherited && self.is_filled()
    }

    pub fn is_placeholder(&self) -> bool {
        PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(self.text.trim()))
    }

    /// Whether it holds only a stroke, which stands for no value.
    pub fn is_struck(&self) -> bool {
        self.text.chars().all(|c| matches!(c, '-' | '—' | '–' | '－' | '/' | '／' | '\\' | ' '))
    }
}

/// How the cells of one field are read.
pub struct Reader<'a> {
    pub shape: &'a Shape,
    elements: &'a Shape,
    pub scale: Scale,
    /// By loose spelling.
    values: Vec<(String, &'a str)>,
    separator: Option<&'a str>,
    mapping: &'a Mapping,
}

impl<'a> Reader<'a> {
    /// `field` is `None` for one that the framework does not declare.
    pub fn new(
        target: Target<'a>,
        field: Option<&'a Labelled>,
        label: &str,
        heading: Option<Unit>,
        note: Option<Unit>,
    ) -> Self {
        let shape = &target.shapes[field.map_or(ShapeId::ANY, |field| field.shape)];
        let (unit, spelt) = field.map_or((None, None), |field| (field.unit, field.spelt_unit.as_deref()));
        // `Dose (mg/kg)` is not in kg.
        let is_own =
            unit == Some(Unit::OTHER) && bracketed(label).is_some_and(|(_, own)| Some(&*own) == spelt);
        let heading = if is_own { unit } else { heading };
        let written_in = field.and_then(|field| field.settings.written_in);
        let values = field.iter().flat_map(|field| &field.settings.values);
        Self {
            shape,
            elements: &target.shapes[shape.items()],
            scale: Scale::new(Units { field: unit, heading, note, written_in }, spelt, label),
            values: values.map(|(spelling, value)| (loosely(spelling), value.as_str())).collect(),
            separator: field.and_then(|field| field.settings.separator.as_deref()),
            mapping: target.mapping,
        }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.shape.kind, Kind::Number | Kind::Integer)
    }

    /// What a number cell shows of how its neighbours are written.
    pub fn evidence(&self, cell: &Cell<'_>) -> Evidence {
        let text = cell.text.trim();
        let evidence = Evidence::of(self.scale.without_spelt_unit(text).as_deref().unwrap_or(text));
        if cell.kind == CellKind::Text { evidence } else { evidence.of_currency() }
    }

    /// `None` for a cell that gives no value. What cannot be read as the declared type stays text, for
    /// the framework to refuse.
    pub fn read<'r>(&'r self, cell: &'r Cell<'_>, around: Around<'_>) -> Option<Content<'r>> {
        let written = Some(cell.text.trim()).filter(|text| !text.is_empty())?;
        let respelt = self.respelt(written);
        let text = respelt.unwrap_or(written);
        let shape = self.shape;
        let typed = match (cell.kind, shape.kind) {
            (CellKind::Error, _) => Some(spelling::error(written)),
            (CellKind::Uncomputed, _) => Some(Content::unreadable(
                format!("the formula `{}` has no stored value", clip(written)),
                "open the file in a spreadsheet program and save it, or type the value".to_owned(),
            )),
            _ if text.is_empty() => return None,
            (CellKind::Scaled, Kind::Integer | Kind::Number) if !self.scale.is_in_multiples() => {
                Some(Content::unreadable(
                    format!(
                        "this cell's format divides it to `{}`, but nothing names that unit",
                        clip(written)
                    ),
                    "put the unit in its heading, or give the cell a plain format".to_owned(),
                ))
            }
            (CellKind::Percent, Kind::Integer | Kind::Number) if self.scale.is_in_percent() => {
                Some(Content::Number(format!("{text}e2").into()))
            }
            (CellKind::Number | CellKind::Percent | CellKind::Scaled, Kind::Integer | Kind::Number) => {
                spelling::number(text, &self.scale, &|| Usage::POINT)
            }
            (_, Kind::Integer | Kind::Number) => spelling::number(text, &self.scale, around),
            (_, Kind::Bool) => spelling::bool(text).map(Content::Bool),
            (_, Kind::Date) => dates::date(text, self.mapping),
            (kind, _) if let Some(clock) = shape.clock => {
                dates::clock(text, clock, self.mapping, kind != CellKind::Date)
            }
            (_, Kind::Text) if shape.is_instant => dates::instant(text, self.mapping),
            (_, Kind::List(_)) if self.is_plain_list(cell, text) => Some(self.list(text, cell.span)),
            (_, Kind::List(_) | Kind::Object) => json::parse_tree(text).ok().map(|mut tree| {
                tree.move_spans(&|_| cell.span);
                tree.content
            }),
            (_, Kind::Any) if shape.choices.is_some() || !shape.complete => Some(Content::Plain(text.into())),
            (_, Kind::Text) if shape.choices.is_some() => choice(text, shape),
            (CellKind::Text, Kind::Text) if respelt.is_none() => Some(spelling::text(&cell.text)),
            (_, Kind::Text | Kind::Any) => Some(Content::Text(respelt.unwrap_or(&cell.text).into())),
        };
        if typed.is_some() {
            return typed;
        }
        match boxes::options(text).filter(|_| !self.is_numeric() && shape.kind != Kind::Date) {
            Some(options) => self.ticked(&options, cell.span),
            None if shape.kind != Kind::Text && cell.is_placeholder() => Some(Content::unreadable(
                format!("expected {}, found \"{text}\"", shape.kind.describe()),
                format!(
                    "if it means no value, leave the cell empty, or give the field `values: {{ {text}: \"\" }}`"
                ),
            )),
            None => (!cell.is_struck()).then(|| Content::Text(respelt.unwrap_or(&cell.text).into())),
        }
    }

    /// Whether a cell gives single values in words, as opposed to JSON, boxes or nothing.
    fn is_plain_list(&self, cell: &Cell<'_>, text: &str) -> bool {
        !matches!(self.elements.kind, Kind::List(_) | Kind::Object)
            && !text.starts_with(['[', '{'])
            && (self.elements.choices.is_some() && text != "null" || !cell.is_placeholder())
            && !cell.is_struck()
            && boxes::options(text).is_none()
    }

    /// Without a `separator`, a cell is parted only where each part is one of an `enum`'s values.
    fn list<'r>(&'r self, text: &'r str, span: Span) -> Content<'r> {
        let respelt = |part: &'r str| self.respelt(part.trim()).unwrap_or(part.trim());
        let is_choice =
            |part| self.elements.choices.is_some() && choice(respelt(part), self.elements).is_some();
        let parts: Vec<_> = match (self.separator, text.chars().find(|c| SEPARATORS.contains(c))) {
            (Some(separator), _) => text.split(separator).collect(),
            (None, Some(_)) if is_choice(text) => vec![text],
            (None, Some(_)) if text.split_terminator(SEPARATORS).all(is_choice) => {
                text.split(SEPARATORS).collect()
            }
            (None, Some(mark)) => {
                return Content::unreadable(
                    format!("`{}` could be one element of a list, or several", clip(text)),
                    format!(
                        "write it as JSON, or give the field `separator: {:?}` under the collection's `fields`",
                        mark.to_string()
                    ),
                );
            }
            (None, None) => vec![text],
        };
        let element = |part: &'r str| match self.elements.kind {
            Kind::Text => choice(part, self.elements).unwrap_or(Content::Text(part.into())),
            Kind::Date => dates::date(part, self.mapping).unwrap_or(Content::Text(part.into())),
            _ => Content::Plain(part.into()),
        };
        let parts = parts.into_iter().map(respelt).filter(|part| !part.is_empty());
        Content::List(parts.map(|part| Tree { span, content: element(part) }).collect())
    }

    fn respelt(&self, text: &str) -> Option<&'a str> {
        let text = loosely((!self.values.is_empty()).then_some(text)?);
        self.values.iter().find(|(spelling, _)| *spelling == text).map(|(_, value)| *value)
    }

    fn ticked<'r>(&'r self, options: &[(&'r str, bool)], span: Span) -> Option<Content<'r>> {
        let respelt = |words: &'r str| self.respelt(words).unwrap_or(words);
        let chosen = |words, shape| choice(respelt(words), shape).unwrap_or(Content::Text(words.into()));
        let ticked: Vec<_> =
            options.iter().filter(|(_, is_ticked)| *is_ticked).map(|(words, _)| *words).collect();
        Some(match (self.shape.kind, options, &ticked[..]) {
            (Kind::List(_), ..) => Content::List(
                ticked.iter().map(|words| Tree { span, content: chosen(words, self.elements) }).collect(),
            ),
            (Kind::Bool, [("", is_ticked)], _) => Content::Bool(*is_ticked),
            (Kind::Bool, [(words, is_ticked)], _) if spelling::bool(respelt(words)) == Some(true) => {
                Content::Bool(*is_ticked)
            }
            (_, _, []) => return None,
            (Kind::Bool, _, [words]) => {
                spelling::bool(respelt(words)).map_or(Content::Text((*words).into()), Content::Bool)
            }
            (_, _, [words]) => chosen(words, self.shape),
            _ => Content::unreadable(
                format!("more than one box is ticked: {}", listing(ticked.iter().map(|words| clip(words)))),
                "leave only one ticked".to_owned(),
            ),
        })
    }
}

/// An `enum` value in any letter case.
fn choice<'t>(text: &'t str, shape: &Shape) -> Option<Content<'t>> {
    let Some(choices) = &shape.choices else { return Some(Content::Text(text.into())) };
    let choices = choices.iter().filter_map(Value::as_text);
    if choices.clone().any(|choice| choice == text) {
        return Some(Content::Text(text.into()));
    }
    let folded = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let mut alike = choices.filter(|choice| folded(choice) == folded(text));
    alike.next().filter(|_| alike.next().is_none()).map(|choice| Content::Text(choice.to_owned().into()))
}
