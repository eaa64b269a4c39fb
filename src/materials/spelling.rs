//! Numbers, bools and text in the spellings that people use.

use std::fmt::Display;

use unicode_normalization::UnicodeNormalization;

use super::mapping::DecimalMark;
use super::scale::{Doubt, Scale};
use super::unit::Unit;
use super::usage::Around;
use crate::diagnostic::clip;
use crate::facts::{Content, Number, amount_in_capitals};

/// What a spreadsheet saves as text for a formula that failed.
const ERRORS: [&str; 8] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"];

pub fn ambiguous<'t>(text: &str, one: impl Display, other: impl Display, setting: &str) -> Content<'t> {
    Content::unreadable(
        format!("`{}` is ambiguous: it could be {one} or {other}", clip(text)),
        format!("write it in a form that has one reading, or give the collection {setting}"),
    )
}

pub fn bool(text: &str) -> Option<bool> {
    let is = |words: [&str; 6]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    is(["true", "yes", "y", "1", "是", "有"])
        .then_some(true)
        .or(is(["false", "no", "n", "0", "否", "无"]).then_some(false))
}

/// The number with a decimal point, and with a decimal comma.
pub fn readings(text: &str) -> (Option<Number>, Option<Number>) {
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

pub fn may_be_grouped(text: &str) -> bool {
    text.len().checked_sub(4).is_some_and(|at| text.as_bytes()[at] == b'.')
}

pub fn number<'t>(text: &'t str, scale: &Scale, around: Around<'_>) -> Option<Content<'t>> {
    if scale.is_plain() && !may_be_grouped(text) && text.parse::<Number>().is_ok() {
        return Some(Content::Number(text.into()));
    }
    let (mut own, mut both) = (None, readings(text));
    if both == (None, None) {
        let spelt = scale.without_spelt_unit(text).and_then(|rest| with_unit(&rest));
        let Some((digits, unit)) = spelt.or_else(|| with_unit(text)) else { return in_capitals(text, scale) };
        (own, both) = (unit, readings(&digits));
    }
    let number = match both {
        (Some(point), Some(comma)) if point != comma => match around().mark {
            Some(DecimalMark::Point) => point,
            Some(DecimalMark::Comma) => comma,
            None => return Some(ambiguous(text, point, comma, "`decimal: point` or `comma`")),
        },
        (point, comma) => point.or(comma)?,
    };
    if let Some(own) = own.filter(|own| own.is_money() && scale.takes_any_measure())
        && let Some(first) = around().currency.filter(|first| *first != own.measure)
    {
        return Some(Content::unreadable(
            format!("this amount is in `{}`, but an earlier one of its field is in `{first}`", own.measure),
            "convert them to one currency, or give the currency a column of its own".to_owned(),
        ));
    }
    Some(scaled(
        &number,
        scale.power(own, text.ends_with(|c: char| c.is_numeric() || matches!(c, ')' | '-'))),
    ))
}

fn scaled(number: &Number, power: Result<i32, Doubt>) -> Content<'static> {
    match power {
        Ok(0) => Content::Number(number.to_string().into()),
        Ok(power) => Content::Number(format!("{number}e{power}").into()),
        Err((message, hint)) => Content::unreadable(message, hint),
    }
}

/// An amount in 大写, alone or beside its figure.
fn in_capitals(text: &str, scale: &Scale) -> Option<Content<'static>> {
    let spelt = text.nfkc().collect::<String>().replace("大写", "").replace("小写", "");
    let spelt = spelt.replace('¥', "(¥");
    let parts = spelt.split(['(', ')', ':']).map(str::trim).filter(|part| !["", "人民币"].contains(part));
    let (words, figure) = match *parts.take(3).collect::<Vec<_>>() {
        [words] => (amount_in_capitals(words)?, None),
        [one, other] => match amount_in_capitals(one) {
            Some(words) => (words, Some(other)),
            None => (amount_in_capitals(other)?, Some(one)),
        },
        _ => return None,
    };
    if let Some(figure) = figure {
        let (digits, unit) =
            Unit::split_amount(figure).filter(|(_, unit)| ["", "元"].contains(&unit.measure))?;
        let figure: Number = format!("{}e{}", readings(&digits).0?, unit.power).parse().ok()?;
        if figure != words {
            let message = format!("this amount is {words} in words, but {figure} in figures");
            return Some(Content::unreadable(message, "make the two agree".to_owned()));
        }
    }
    Some(scaled(&words, scale.power(Unit::parse("元"), false)))
}

/// The digits and the unit of what is more than a number.
pub fn with_unit(text: &str) -> Option<(String, Option<Unit>)> {
    let year = text.strip_suffix("年度").or(text.strip_suffix('年')).map(str::trim);
    if let Some(year) = year.filter(|year| year.chars().count() == 4 && year.chars().all(char::is_numeric)) {
        return Some((year.to_owned(), None));
    }
    // Accountants put a loss in brackets or its sign last, and show nothing as a stroke after the currency.
    let is_currency = |text: &str| text.is_empty() || Unit::parse(text).is_some_and(Unit::is_money);
    let bracketed = text.split_once('(').and_then(|(before, rest)| {
        let (inner, after) = rest.rsplit_once(')')?;
        (is_currency(before) && is_currency(after)).then(|| format!("-{before}{inner}{after}"))
    });
    let respelt = match text.strip_suffix('-') {
        Some(before) if Unit::parse(before).is_some_and(Unit::is_money) => Some(format!("{before}0")),
        // Not `12,-`, which is a round twelve.
        Some(before) if before.ends_with(|c: char| c.is_ascii_digit()) => Some(format!("-{before}")),
        _ => bracketed,
    };
    let (digits, unit) = Unit::split_amount(respelt.as_deref().unwrap_or(text))?;
    Some((digits, Some(unit).filter(|unit| *unit != Unit::default())))
}

pub fn error(text: &str) -> Content<'static> {
    Content::unreadable(
        format!("this cell holds the error `{}`", clip(text)),
        "mend its formula, or type the value".to_owned(),
    )
}

/// Text as it was before a spreadsheet saved it, where that can be told.
pub fn text(text: &str) -> Content<'_> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    // This is how an export keeps leading zeros.
    if let Some(digits) =
        text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|own| is_digits(own))
    {
        return Content::Text(digits.into());
    }
    if ERRORS.contains(&text) {
        return error(text);
    }
    // A spreadsheet shows twelve digits or more in this form, and saves no more than it shows.
    let is_cut = matches!(text.as_bytes(), [b'1'..=b'9', b'.' | b',', digits @ .., b'E', b'+', b'1', b'1'..=b'9']
        | [b'1'..=b'9', b'.' | b',', digits @ .., b'E', b'+', b'2', b'0'..=b'9']
        if digits.len() <= 5 && digits.iter().all(u8::is_ascii_digit));
    match is_cut {
        true => Content::unreadable(
            format!("`{text}` is what a spreadsheet leaves of a long number: its last digits are lost"),
            "format the column as text, and enter or import it again".to_owned(),
        ),
        false => Content::Text(text.into()),
    }
}
