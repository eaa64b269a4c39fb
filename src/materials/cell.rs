//! Reads a cell as the type that its framework declares, in the spellings that people use.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::json;
use crate::diagnostic::{Span, clip};
use crate::facts::{Content, Date, Kind, Number, Shape, Tree, Value};

pub struct Cell<'t> {
    pub text: Cow<'t, str>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl Cell<'_> {
    /// What cannot be read as the declared type stays text, for the framework to refuse.
    pub fn read(&self, shape: &Shape, mark: &dyn Fn() -> Option<DecimalMark>) -> Content<'_> {
        let text = self.text.trim();
        let typed = match shape.kind {
            Kind::Bool => bool(text).map(Content::Bool),
            Kind::Integer | Kind::Number => number(text, mark),
            Kind::Date => date(text),
            Kind::List(_) | Kind::Object => {
                json::parse_tree(text).ok().map(|tree| placed(tree, self.span).content)
            }
            Kind::Any if shape.choices.is_some() || !shape.complete => Some(Content::Plain(text.into())),
            Kind::Text => shape.choices.as_deref().and_then(|choices| choice(text, choices)),
            Kind::Any => None,
        };
        typed.unwrap_or(Content::Text(Cow::Borrowed(&self.text)))
    }

    /// The decimal mark, if this number can be read in only one way.
    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        let text = self.text.trim();
        if text.parse::<Number>().is_ok() && !may_be_grouped(text) {
            return text.contains('.').then_some(DecimalMark::Point);
        }
        match readings(text) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

fn ambiguous<'t>(text: &str, one: impl std::fmt::Display, other: impl std::fmt::Display) -> Content<'t> {
    let message = format!("`{}` is ambiguous: it could be {one} or {other}", clip(text));
    Content::Unreadable(Box::new((
        message,
        Some("write the one that is meant, in a form that has one reading".to_owned()),
    )))
}

fn placed(mut tree: Tree<'_>, span: Span) -> Tree<'_> {
    tree.move_spans(&|_| span);
    tree
}

fn bool(text: &str) -> Option<bool> {
    let is = |words: [&str; 5]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    is(["true", "yes", "y", "1", "是"])
        .then_some(true)
        .or(is(["false", "no", "n", "0", "否"]).then_some(false))
}

/// An `enum` value in any letter case.
fn choice<'t>(text: &'t str, choices: &[Value<'_>]) -> Option<Content<'t>> {
    let choices = choices.iter().filter_map(Value::as_text);
    if choices.clone().any(|choice| choice == text) {
        return Some(Content::Text(text.into()));
    }
    let mut alike = choices.filter(|choice| choice.to_lowercase() == text.to_lowercase());
    alike.next().filter(|_| alike.next().is_none()).map(|choice| Content::Text(choice.to_owned().into()))
}

/// The number with a decimal point, and with a decimal comma.
fn readings(text: &str) -> (Option<Number>, Option<Number>) {
    let read = |mark: char, group: char| {
        let respelt = text.nfkc().map(|c| match c {
            _ if c == mark => '.',
            _ if c == group || matches!(c, ' ' | '\'' | '’') => ',',
            _ => c,
        });
        Number::from_written(&respelt.collect::<String>()).ok()
    };
    (read('.', ','), read(',', '.'))
}

fn may_be_grouped(text: &str) -> bool {
    text.len().checked_sub(4).is_some_and(|at| text.as_bytes()[at] == b'.')
}

fn number<'t>(text: &'t str, mark: &dyn Fn() -> Option<DecimalMark>) -> Option<Content<'t>> {
    if !may_be_grouped(text) && text.parse::<Number>().is_ok() {
        return Some(Content::Number(text.into()));
    }
    let number = match readings(text) {
        (Some(point), Some(comma)) if point != comma => match mark() {
            Some(DecimalMark::Point) => point,
            Some(DecimalMark::Comma) => comma,
            None => return Some(ambiguous(text, point, comma)),
        },
        (point, comma) => point.or(comma)?,
    };
    Some(Content::Number(number.to_string().into()))
}

fn date(text: &str) -> Option<Content<'_>> {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    if text.parse::<Date>().is_ok() {
        return Some(Content::Text(text.into()));
    }
    let spelt = text.nfkc().collect::<String>().to_lowercase();
    // Spreadsheets add a midnight to dates. Any other time would be lost, so it is refused.
    let midnights = ["t00:00:00", " 00:00:00", " 0:00:00", " 00:00", " 0:00"];
    let spelt = midnights.iter().find_map(|time| spelt.strip_suffix(time)).unwrap_or(&spelt);
    let parts = spelt.split(['-', '/', '.', ',', ' ', '年', '月', '日']).filter(|part| !part.is_empty());
    let digits = |part: &str| part.parse::<u32>().ok();
    let month = |part: &str| {
        (1..).zip(MONTHS).find(|(_, name)| part.len() >= 3 && name.starts_with(part)).map(|(n, _)| n)
    };
    let date = match *parts.collect::<Vec<_>>() {
        [all] if all.len() == 8 => digits(all).and_then(|n| Date::new(n / 10_000, n / 100 % 100, n % 100)),
        [year, m, day] if year.len() == 4 && digits(year).is_some() => {
            Date::new(digits(year)?, digits(m).or(month(m))?, digits(day)?)
        }
        [a, b, year] if year.len() == 4 => {
            let reading =
                |m: &str, day: &str| Date::new(digits(year)?, digits(m).or(month(m))?, digits(day)?);
            match (reading(b, a), reading(a, b)) {
                (Some(one), Some(other)) if one != other => return Some(ambiguous(text, one, other)),
                (one, other) => one.or(other),
            }
        }
        _ => None,
    };
    Some(Content::Text(date?.to_string().into()))
}
