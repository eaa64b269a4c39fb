//! Dates and times in the spellings that people use.

use jiff::civil::Time;
use unicode_normalization::UnicodeNormalization;

use super::mapping::{DateOrder, Mapping};
use super::spelling::ambiguous;
use crate::diagnostic::clip;
use crate::facts::{Clock, Content, Date};

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
];
#[rustfmt::skip]
const WEEKDAYS: [(&str, &str); 7] = [
    ("monday", "一"), ("tuesday", "二"), ("wednesday", "三"), ("thursday", "四"), ("friday", "五"),
    ("saturday", "六"), ("sunday", "日天"),
];
/// The first and last hour of each. 上午12点 is noon to some and midnight to others, and 晚上12点 is on the next day.
#[rustfmt::skip]
const PARTS_OF_DAY: [(&str, i8, i8); 12] = [
    ("am", 0, 11), ("a.m.", 0, 11), ("pm", 12, 23), ("p.m.", 12, 23), ("凌晨", 1, 6), ("早上", 1, 11), ("早晨", 1, 11),
    ("上午", 1, 11), ("中午", 11, 14), ("下午", 12, 23), ("傍晚", 16, 20), ("晚上", 17, 23),
];
const ORDER: &str = "`dates: day_first` or `month_first`";

/// `None` is for text that is no date, and an error for one that is in doubt.
type Read<T> = Option<Result<T, Content<'static>>>;

pub fn date<'t>(text: &'t str, mapping: &Mapping) -> Option<Content<'t>> {
    if text.parse::<Date>().is_ok() {
        return Some(Content::Text(text.into()));
    }
    let spelt = folded(text);
    // Spreadsheets add a midnight to dates. Any other time would be lost.
    let read = match split_time(&spelt) {
        Some((day, time)) if time == Time::midnight() => read_date(day, text, mapping)?,
        Some((day, _)) => read_date(day, text, mapping)?.and(Err(Content::unreadable(
            format!("`{}` has a time, which a date would lose", clip(text)),
            "declare the field with `format: date-time-local`, or leave the time out".to_owned(),
        ))),
        None => read_date(&spelt, text, mapping)?,
    };
    Some(read.map_or_else(|doubt| doubt, |date| Content::Text(date.to_string().into())))
}

pub fn clock<'t>(text: &'t str, clock: Clock, mapping: &Mapping, is_typed: bool) -> Option<Content<'t>> {
    if clock.fits(text) {
        return Some(Content::Text(text.into()));
    }
    let spelt = folded(text);
    if clock == Clock::Time {
        return time(&spelt).map(|time| Content::Text(time.to_string().into()));
    }
    // A sheet's own date is its midnight. A typed one has had its time left out.
    let (day, time) = split_time(&spelt).or((!is_typed).then_some((&spelt, Time::midnight())))?;
    let read = read_date(day, text, mapping)?;
    Some(read.map_or_else(|doubt| doubt, |date| Content::Text(format!("{date}T{time}").into())))
}

/// A date and time with an offset from UTC, as RFC 3339 spells it.
pub fn instant<'t>(text: &'t str, mapping: &Mapping) -> Option<Content<'t>> {
    if let [_, _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, b':', rest @ ..] = text.as_bytes()
        && matches!(rest, [.., b'0'..=b'9', b'Z'] | [.., b'0'..=b'9', b'+' | b'-', _, _, b':', _, _])
    {
        return Some(Content::Text(text.into()));
    }
    let spelt = folded(text);
    let zoned = split_offset(&spelt).and_then(|(local, offset)| Some((split_exact_time(local)?, offset)));
    let Some(((day, time), offset)) = zoned else {
        _ = read_date(split_exact_time(&spelt)?.0, text, mapping)?;
        return Some(Content::unreadable(
            format!("`{}` has no offset from UTC", clip(text)),
            "add one, such as `+08:00` or `Z`, or declare the field with `format: date-time-local`"
                .to_owned(),
        ));
    };
    let read = read_date(day, text, mapping)?;
    Some(read.map_or_else(|doubt| doubt, |date| Content::Text(format!("{date}T{time}{offset}").into())))
}

/// What stands before `Z`, `UTC`, `+08`, `+0800` or `GMT+8`, and that offset.
fn split_offset(text: &str) -> Option<(&str, String)> {
    let before_zone = |text| ["z", "utc", "gmt"].iter().find_map(|zone| str::strip_suffix(text, zone));
    if let Some(local) = before_zone(text) {
        return Some((local, "Z".to_owned()));
    }
    let (local, offset) = text.split_at(text.rfind(['+', '-'])?);
    let (sign, digits) = offset.split_at(1);
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "00"),
    };
    let (hours, minutes) = (whole(hours).filter(|n| *n <= 14)?, whole(minutes).filter(|n| *n < 60)?);
    // `09:00-12:00` is more likely a span than an offset, which follows seconds or a zone.
    let is_span = sign == "-" && local.matches(':').count() < 2 && before_zone(local).is_none();
    (!is_span).then(|| (before_zone(local).unwrap_or(local), format!("{sign}{hours:02}:{minutes:02}")))
}

/// As `split_time`, with any part of a second.
fn split_exact_time(text: &str) -> Option<(&str, String)> {
    let text = text.trim_end();
    let is_fraction = |(before, places): &(&str, &str)| {
        before.matches(':').count() == 2 && !places.is_empty() && places.bytes().all(|b| b.is_ascii_digit())
    };
    let whole_seconds = text.rsplit_once('.').filter(is_fraction).map_or(text, |(before, _)| before);
    split_time(whole_seconds).map(|(day, time)| (day, format!("{time}{}", &text[whole_seconds.len()..])))
}

fn folded(text: &str) -> String {
    text.nfkc().collect::<String>().to_lowercase()
}

/// `7:30`, `07:30:15`, `7:30 pm`, `7.30pm`, `7pm`, `19h30` or `下午7点半`.
fn time(text: &str) -> Option<Time> {
    let text: String = text.split_whitespace().collect();
    let named = PARTS_OF_DAY.iter().find_map(|(word, first, last)| {
        let digits = if word.is_ascii() { text.strip_suffix(word) } else { text.strip_prefix(word) };
        Some((digits?.replace('.', ":"), *first..=*last))
    });
    let (digits, hours) = named.map_or((text.clone(), None), |(digits, hours)| (digits, Some(hours)));
    let digits = digits.replace("点半", "点30").replace("点整", "点").replace("两点", "2点");
    let parts: Vec<_> = digits.split_terminator([':', 'h', '点', '时', '分', '秒']).map(in_digits).collect();
    // A bare number could be anything, and so could `8h`.
    let is_whole = parts.len() > 1 || hours.is_some() || digits.ends_with(['点', '时']);
    let part = |at: usize| match parts.get(at) {
        Some(part) if part.len() == 2 || at == 0 || !digits.is_ascii() => whole(part)?.try_into().ok(),
        Some(_) => None,
        None => (at > 0).then_some(0),
    };
    let written: i8 = part(0)?;
    let hour = match hours {
        Some(mut hours) => hours.find(|hour| (hour + 11) % 12 + 1 == written)?,
        None => written,
    };
    Time::new(hour, part(1)?, part(2)?, 0).ok().filter(|_| is_whole && parts.len() <= 3)
}

/// What stands before a time, and that time.
fn split_time(text: &str) -> Option<(&str, Time)> {
    let breaks = text.match_indices([' ', 't', '日']).take(12);
    breaks.into_iter().find_map(|(at, mark)| Some((&text[..at], time(&text[at + mark.len()..])?)))
}

fn whole(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// The digits of `二〇二六`, `十二`, `二十一` or `1st`. Anything else stays as it is.
fn in_digits(part: &str) -> String {
    let digit =
        |c| "〇一二三四五六七八九".chars().position(|own| own == c).or("零○".contains(c).then_some(0));
    let digits = |text: &str| text.chars().map(|c| Some(digit(c)?.to_string())).collect::<Option<String>>();
    let chinese = match part.split_once('十') {
        Some((tens, ones)) => {
            digits(tens).zip(digits(ones)).map(|(tens, ones)| format!("{tens:1>1}{ones:0>1}"))
        }
        None => digits(part),
    };
    let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|ending| part.strip_suffix(ending));
    chinese.unwrap_or_else(|| ordinal.filter(|day| whole(day).is_some()).unwrap_or(part).to_owned())
}

/// The place, from 1, of the name that starts with these three letters or more.
fn named<'n>(part: &str, names: impl IntoIterator<Item = &'n str>) -> Option<u32> {
    (1..).zip(names).find(|(_, name)| part.len() >= 3 && name.starts_with(part)).map(|(place, _)| place)
}

fn weekday(part: &str) -> Option<u32> {
    match part.strip_prefix("星期").or(part.strip_prefix('周')) {
        // A Sunday's 日 has gone with the separators.
        Some("") => Some(7),
        Some(day) => (1..).zip(WEEKDAYS).find(|(_, (_, own))| own.contains(day)).map(|(place, _)| place),
        None => named(part, WEEKDAYS.map(|(name, _)| name)),
    }
}

/// `written` is the cell, for a message.
fn read_date(text: &str, written: &str, mapping: &Mapping) -> Read<Date> {
    let parts =
        text.split(['-', '/', '.', ',', ' ', '(', ')', '年', '月', '日']).filter(|part| !part.is_empty());
    let (weekdays, parts): (Vec<_>, Vec<_>) = parts.take(8).partition(|part| weekday(part).is_some());
    let parts: Vec<_> = parts.into_iter().map(in_digits).collect();
    Some(read_parts(&parts, written, mapping)?.and_then(|date| {
        match weekdays.iter().all(|name| weekday(name) == Some(date.weekday())) {
            true => Ok(date),
            false => Err(Content::unreadable(
                format!("`{}` names another weekday than that of {date}", clip(written)),
                "mend the date or the weekday".to_owned(),
            )),
        }
    }))
}

fn read_parts(parts: &[String], written: &str, mapping: &Mapping) -> Read<Date> {
    let on =
        |year, month: &str, day: &str| Date::new(year, whole(month).or(named(month, MONTHS))?, whole(day)?);
    let doubt = |what: &str, hint: &str| {
        Some(Err(Content::unreadable(format!("`{}` {what}", clip(written)), hint.to_owned())))
    };
    match parts {
        [all] if all.len() == 8 => {
            whole(all).and_then(|n| Date::new(n / 10_000, n / 100 % 100, n % 100)).map(Ok)
        }
        // Which day it is depends on the workbook that it came from.
        [all] if all.len() == 5 && whole(all).is_some() => doubt(
            "looks like a spreadsheet's count of days, and not a date",
            "give the column a date format, and save the file again",
        ),
        [year, month, day] if year.len() == 4 && whole(year).is_some() => {
            on(whole(year)?, month, day).map(Ok)
        }
        [a, b, year] if year.len() == 4 => {
            match (on(whole(year)?, b, a), on(whole(year)?, a, b), mapping.dates) {
                (Some(one), Some(other), None) if one != other => {
                    Some(Err(ambiguous(written, one, other, ORDER)))
                }
                (one, other, Some(DateOrder::MonthFirst)) => other.or(one).map(Ok),
                (one, other, _) => one.or(other).map(Ok),
            }
        }
        [a, b, year] if year.len() == 2 && !written.contains('年') => {
            let (first, year) = (mapping.first_year.unwrap_or(2000), whole(year)?);
            let year = first + (year + 100 - first % 100) % 100;
            let (day_first, month_first) = (on(year, b, a), on(year, a, b));
            let either = day_first.or(month_first)?;
            // In `27/03/02` any part could be the year, so the order is never worked out.
            match (mapping.first_year, whole(a).and(whole(b)), mapping.dates) {
                (None, ..) => doubt(
                    "has a year of two digits, which could be in any century",
                    "write all four, or give the collection the earliest that it may be, as `first_year: 1950`",
                ),
                (_, None, _) => Some(Ok(either)),
                (.., Some(DateOrder::DayFirst)) => day_first.map(Ok),
                (.., Some(DateOrder::MonthFirst)) => month_first.map(Ok),
                _ => doubt("does not show the order of its parts", &format!("give the collection {ORDER}")),
            }
        }
        _ => None,
    }
}
