//! Arithmetic on dates and times.

use jiff::{Span, Timestamp};

use crate::engine::evaluate::{Evaluated, Evaluator};
use crate::facts::{Clock, Date, Fault, Number, Value};
use crate::policy::{Expr, Function};

impl<'a> Evaluator<'a> {
    /// `add_days` and `add_months`.
    pub(super) fn shift(&mut self, function: Function, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let date = self.eval(&args[0])?.as_date().ok_or(Fault::Absent)?;
        let count = super::floor(&self.number(&args[1])?, 0)?.to_i64().ok_or(Fault::OffCalendar)?;
        let span = match function {
            Function::AddDays => Span::new().try_days(count),
            _ => Span::new().try_months(count),
        };
        let shifted = span.and_then(|span| date.civil().checked_add(span)).ok().and_then(Date::of_civil);
        shifted.map(Value::Date).ok_or(Fault::OffCalendar)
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
        let Some((_, at)) = self.value(time)?.as_text().and_then(Clock::read) else { return Ok(Value::Null) };
        Ok(match part {
            Function::Hour => Value::Number(i64::from(at.hour()).into()),
            Function::Minute => Value::Number(i64::from(at.minute()).into()),
            Function::TimePart => at.time().to_string().into(),
            _ => Date::of_civil(at.date()).map_or(Value::Null, Value::Date),
        })
    }

    pub(super) fn date_time(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let date = self.eval(&args[0])?.as_date().ok_or(Fault::Absent)?;
        let time = self.with_text(&args[1], |text| Clock::Time.respell(text))?;
        Ok(time.map_or(Value::Null, |time| format!("{date}T{time}").into()))
    }

    pub(super) fn minutes_between(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (from, to) = (self.value(&args[0])?, self.value(&args[1])?);
        match seconds_between(self.read(&from)?, self.read(&to)?) {
            Some(seconds) => Number::from(seconds).div(&60.into()).map(Value::Number),
            None => Ok(Value::Null),
        }
    }
}

/// Between two times, two dates with times, or two with offsets as well.
fn seconds_between(from: &str, to: &str) -> Option<i64> {
    let local = |text: &str| {
        Clock::read(text).or_else(|| Clock::ALL.iter().find_map(|clock| Clock::read(&clock.respell(text)?)))
    };
    let duration = match local(from).zip(local(to)) {
        Some(((one, from), (other, to))) => (one == other).then(|| from.duration_until(to))?,
        None => from.parse::<Timestamp>().ok()?.duration_until(to.parse().ok()?),
    };
    Some(duration.as_secs())
}
