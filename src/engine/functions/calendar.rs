//! Arithmetic on dates and times.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Span};

use crate::engine::evaluate::{Evaluated, Evaluator};
use crate::facts::{Clock, Date, Fault, Number, Value, instant};
use crate::policy::{Expr, Function};

const LOCAL_BYTES: usize = "2026-05-01T07:30:00".len();
const RANK_DIGITS: usize = 22;
/// More nanoseconds than any instant lies before the start of the calendar.
const RANK_OF_START: i128 = 10_i128.pow(21);

impl<'a> Evaluator<'a> {
    /// `add_days` and `add_months`.
    pub(super) fn shift(&mut self, function: Function, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let date = self.date(&args[0])?;
        let count = super::floor(&self.number(&args[1])?, 0)?.to_i64().ok_or(Fault::OffCalendar)?;
        let span = match function {
            Function::AddDays => Span::new().try_days(count),
            _ => Span::new().try_months(count),
        };
        let shifted = span.and_then(|span| date.civil().checked_add(span)).ok().and_then(Date::of_civil);
        shifted.map(Value::Date).ok_or(Fault::OffCalendar)
    }

    /// The most months that `add_months` can add to the earlier without passing the later.
    pub(super) fn months_between(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (from, to) = (self.date(&args[0])?.civil(), self.date(&args[1])?.civil());
        let (first, last) = (from.min(to), from.max(to));
        let months = i64::from(last.year() - first.year()) * 12 + i64::from(last.month() - first.month());
        let whole = months - i64::from(last.day() < first.day().min(last.days_in_month()));
        Ok(Value::Number((if from > to { -whole } else { whole }).into()))
    }

    pub(super) fn end_of_month(&mut self, date: &'a Expr) -> Evaluated<Value<'a>> {
        Date::of_civil(self.date(date)?.civil().last_of_month()).map(Value::Date).ok_or(Fault::OffCalendar)
    }

    fn date(&mut self, date: &'a Expr) -> Evaluated<Date> {
        self.eval(date)?.as_date().ok_or(Fault::Absent)
    }

    pub(super) fn date_of_parts(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let mut part = |at: usize| {
            self.number(&args[at]).map(|part| part.to_i64().and_then(|part| u32::try_from(part).ok()))
        };
        let date = part(0)?.zip(part(1)?).zip(part(2)?).and_then(|((y, m), d)| Date::new(y, m, d));
        Ok(date.map_or(Value::Null, Value::Date))
    }

    /// Passes null along, as `?.` does.
    pub(super) fn clock_part(&mut self, part: Function, time: &'a Expr) -> Evaluated<Value<'a>> {
        let read = |text: &str| Clock::read(text).map(|(_, at)| at).or_else(|| on_own_clock(text));
        let Some(at) = self.value(time)?.as_text().and_then(read) else { return Ok(Value::Null) };
        Ok(match part {
            Function::Hour => Value::Number(i64::from(at.hour()).into()),
            Function::Minute => Value::Number(i64::from(at.minute()).into()),
            Function::TimePart => at.time().to_string().into(),
            _ => Date::of_civil(at.date()).map_or(Value::Null, Value::Date),
        })
    }

    pub(super) fn date_time(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let date = self.date(&args[0])?;
        let time = self.with_text(&args[1], |text| Clock::Time.respell(text))?;
        Ok(time.map_or(Value::Null, |time| format!("{date}T{time}").into()))
    }

    /// `Instant` and `Ranked`. They pass null along, for `==`.
    pub(super) fn rank(&mut self, function: Function, time: &'a Expr) -> Evaluated<Value<'a>> {
        let time = self.value(time)?;
        let Some(text) = time.as_text() else { return Ok(Value::Null) };
        let rank = instant(text).ok_or(Fault::OffCalendar)?.as_nanos() + RANK_OF_START;
        let own = if function == Function::Ranked { text } else { "" };
        Ok(format!("{rank:0RANK_DIGITS$}{own}").into())
    }

    pub(super) fn add_minutes(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let time = self.value(&args[0])?;
        let seconds = self.number(&args[1])?.mul(&60.into())?.round(0)?.to_i64().ok_or(Fault::OffCalendar)?;
        let later = shifted(self.read(&time)?, SignedDuration::from_secs(seconds));
        later.map(Value::from).ok_or(Fault::OffCalendar)
    }

    pub(super) fn minutes_between(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (from, to) = (self.value(&args[0])?, self.value(&args[1])?);
        match seconds_between(self.read(&from)?, self.read(&to)?) {
            Some(seconds) => Number::from(seconds).div(&60.into()).map(Value::Number),
            None => Ok(Value::Null),
        }
    }
}

/// A time alone goes round the clock, and an instant keeps its offset.
fn shifted(text: &str, by: SignedDuration) -> Option<String> {
    let (at, rest) = match local(text) {
        Some((Clock::Time, at)) => return Some(at.time().wrapping_add(by).to_string()),
        Some((Clock::DateTime, at)) => (at, ""),
        None => (on_own_clock(text)?, text.get(LOCAL_BYTES..)?),
    };
    let at = at.checked_add(by).ok()?;
    Some(format!("{}T{}{rest}", Date::of_civil(at.date())?, at.time()))
}

fn local(text: &str) -> Option<(Clock, DateTime)> {
    Clock::read(text).or_else(|| Clock::ALL.iter().find_map(|clock| Clock::read(&clock.respell(text)?)))
}

/// A date and time as it is written, without its offset or a part of a second.
fn on_own_clock(text: &str) -> Option<DateTime> {
    text.get(..LOCAL_BYTES)?.parse().ok()
}

pub(super) fn unranked(ranked: Value<'_>) -> Value<'_> {
    match ranked.as_text().and_then(|text| text.get(RANK_DIGITS..)) {
        Some(own) => own.to_owned().into(),
        None if ranked.list_len().is_some() => Value::OwnedItems(ranked.elements().map(unranked).collect()),
        None => ranked,
    }
}

/// Between two times, two dates with times, or two with offsets as well.
fn seconds_between(from: &str, to: &str) -> Option<i64> {
    let duration = match local(from).zip(local(to)) {
        Some(((one, from), (other, to))) => (one == other).then(|| from.duration_until(to))?,
        None => instant(to)? - instant(from)?,
    };
    Some(duration.as_secs())
}
