//! The built-in functions.

mod calendar;
mod lists;

use std::cmp::Ordering;
use std::fmt::Write;

use regex::Regex;

use super::evaluate::{Evaluated, Evaluator};
use super::scan::KEPT_ELEMENT;
use super::similarity;
use crate::facts::{Date, Fault, Number, Stored, Value, amount_in_capitals};
use crate::policy::{Expr, Function};

/// Bytes of text that one step reads, and that one step makes.
const READ_PER_STEP: usize = 256;
const MADE_PER_STEP: usize = 16;
/// For two numbers of many digits.
const STEPS_OF_A_PRODUCT: usize = 64;

impl<'a> Evaluator<'a> {
    /// The functions that rules call most, which need nothing but handles.
    #[inline(never)]
    pub(super) fn call(&mut self, function: Function, args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let part = match function {
            Function::Year => Date::year,
            Function::Month => Date::month,
            Function::Day => Date::day,
            Function::Weekday => Date::weekday,
            Function::Len => return self.len(&args[0]),
            Function::InText | Function::StartsWith | Function::EndsWith => {
                return self.search(function, args);
            }
            _ => return self.compute(function, args),
        };
        let date = self.eval(&args[0])?.as_date();
        Ok(date.map_or(self.scratch.null(), |date| self.scratch.number(i64::from(part(date)))))
    }

    #[inline(never)]
    fn len(&mut self, arg: &'a Expr) -> Evaluated<Stored<'a>> {
        let value = self.eval(arg)?;
        let (len, bytes) = match self.scratch.text(value) {
            Some(text) => (bytecount::num_chars(text.as_bytes()), text.len()),
            None => (self.scratch.list_len(value).ok_or(Fault::Absent)?, 0),
        };
        self.spend(bytes / READ_PER_STEP)?;
        Ok(self.scratch.number(len as i64))
    }

    #[inline(never)]
    fn search(&mut self, function: Function, args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let (a, b) = (self.eval(&args[0])?, self.eval(&args[1])?);
        let (a, b) = self.scratch.text(a).zip(self.scratch.text(b)).ok_or(Fault::Absent)?;
        let found = match function {
            Function::StartsWith => a.starts_with(b),
            Function::EndsWith => a.ends_with(b),
            _ => b.contains(a),
        };
        self.spend((a.len() + b.len()) / READ_PER_STEP)?;
        Ok(self.scratch.bool(found))
    }

    #[inline(never)]
    pub(super) fn matches(&mut self, regex: &Regex, text: &'a Expr) -> Evaluated<Stored<'a>> {
        self.with_text(text, |text| regex.is_match(text)).map(|found| self.scratch.bool(found))
    }

    #[inline(never)]
    fn compute(&mut self, function: Function, args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let first = &args[0];
        let value = match function {
            Function::Lower => self.rewrite(first, str::to_lowercase)?,
            Function::Upper => self.rewrite(first, str::to_uppercase)?,
            Function::Trim => self.rewrite(first, |text| text.trim().to_owned())?,
            Function::Normalize => self.rewrite(first, similarity::normalize)?,
            Function::Similarity => self.similarity(args)?,
            Function::Number => {
                let read = |text: &str| Number::from_written(text).ok().or_else(|| amount_in_capitals(text));
                self.with_text(first, read)?.map_or(Value::Null, Value::Number)
            }
            Function::Date => self.with_text(first, |text| text.parse().map_or(Value::Null, Value::Date))?,
            Function::DaysBetween => match (self.value(first)?, self.value(&args[1])?) {
                (Value::Date(from), Value::Date(to)) => Value::Number(from.days_until(to).into()),
                _ => return Err(Fault::Absent),
            },
            Function::Abs => Value::Number(self.number(first)?.abs()?),
            Function::Round => self.round(args, Number::round)?,
            Function::Floor => self.round(args, floor)?,
            Function::Ceil => self.round(args, ceil)?,
            Function::Pow => self.pow(args)?,
            Function::MonthsBetween => self.months_between(args)?,
            Function::EndOfMonth => self.end_of_month(first)?,
            Function::DateOfParts => self.date_of_parts(args)?,
            Function::AddDays | Function::AddMonths => self.shift(function, args)?,
            Function::Hour | Function::Minute | Function::DatePart | Function::TimePart => {
                self.clock_part(function, first)?
            }
            Function::DateTime => self.date_time(args)?,
            Function::AddMinutes => self.add_minutes(args)?,
            Function::MinutesBetween => self.minutes_between(args)?,
            Function::Instant | Function::Ranked => self.rank(function, first)?,
            Function::Unranked => calendar::unranked(self.value(first)?),
            Function::Replace => self.replace(args)?,
            Function::Slice => self.slice(args)?,
            Function::Range => self.range(args)?,
            Function::Median => self.median(first)?,
            Function::Least => self.pick(args, Ordering::Less)?,
            Function::Greatest => self.pick(args, Ordering::Greater)?,
            Function::Text => self.value(first)?.to_string().into(),
            Function::Split => self.split(args)?,
            Function::Join => self.join(args)?,
            Function::Concat => self.concat(args)?,
            _ => unreachable!("`call` has answered the others"),
        };
        Ok(self.scratch.keep(value))
    }

    #[inline]
    fn read<'v>(&mut self, value: &'v Value<'a>) -> Evaluated<&'v str> {
        let text = value.as_text().ok_or(Fault::Absent)?;
        self.spend(text.len() / READ_PER_STEP)?;
        Ok(text)
    }

    #[inline(always)]
    fn with_text<T>(&mut self, text: &'a Expr, work: impl FnOnce(&str) -> T) -> Evaluated<T> {
        let handle = self.eval(text)?;
        let text = self.scratch.text(handle).ok_or(Fault::Absent)?;
        let (result, bytes) = (work(text), text.len());
        self.spend(bytes / READ_PER_STEP).map(|()| result)
    }

    fn rewrite(&mut self, text: &'a Expr, rewrite: fn(&str) -> String) -> Evaluated<Value<'a>> {
        let text = self.with_text(text, rewrite)?;
        self.spend(text.len() / MADE_PER_STEP)?;
        Ok(text.into())
    }

    fn similarity(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (a, b) = (self.value(&args[0])?, self.value(&args[1])?);
        let (a, b) = (self.read(&a)?, self.read(&b)?);
        self.spend((a.len() + b.len()) / (4 * MADE_PER_STEP))?;
        self.profiles.similarity(a, b).map(Value::Number)
    }

    fn round(
        &mut self,
        args: &'a [Expr],
        round: fn(&Number, i64) -> Evaluated<Number>,
    ) -> Evaluated<Value<'a>> {
        let number = self.number(&args[0])?;
        let places = args.get(1).map_or(Ok(Number::ZERO), |places| self.number(places))?;
        let places = places.clamp((-1000).into(), 1000.into()).round(0)?.to_i64().unwrap_or(0);
        round(&number, places).map(Value::Number)
    }

    /// By squaring. Exact products would soon have too many places, so each keeps half of those allowed.
    fn pow(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        const PLACES: i64 = 60;
        let (base, exponent) = (self.number(&args[0])?.round(PLACES)?, self.number(&args[1])?);
        if !exponent.is_integer() || exponent < Number::ZERO {
            return Err(Fault::Exponent);
        }
        let (exponent, mut power) = (exponent.to_i64().ok_or(Fault::Overflow)?, Number::from(1));
        for bit in (0..i64::BITS - exponent.leading_zeros()).rev() {
            self.spend(STEPS_OF_A_PRODUCT)?;
            power = power.mul(&power)?.round(PLACES)?;
            if exponent >> bit & 1 == 1 {
                power = power.mul(&base)?.round(PLACES)?;
            }
        }
        power.div(&1.into()).map(Value::Number)
    }

    /// The result is paid for before it is made, as it may be far longer than its parts.
    fn replace(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (text, old, new) = (self.value(&args[0])?, self.value(&args[1])?, self.value(&args[2])?);
        let (text, old, new) = (self.read(&text)?, self.read(&old)?, self.read(&new)?);
        let added = text.matches(old).count().saturating_mul(new.len());
        self.spend(text.len().saturating_add(added) / MADE_PER_STEP)?;
        Ok(text.replace(old, new).into())
    }

    fn pick(&mut self, args: &'a [Expr], wanted: Ordering) -> Evaluated<Value<'a>> {
        let mut best = self.value(&args[0])?;
        for arg in &args[1..] {
            let value = self.value(arg)?;
            if value.order(&best).ok_or(Fault::Absent)? == wanted {
                best = value;
            }
        }
        Ok(best)
    }

    /// An empty separator gives the characters.
    fn split(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (text, separator) = (self.value(&args[0])?, self.value(&args[1])?);
        let (text, separator) = (self.read(&text)?, self.read(&separator)?);
        self.texts(text.split(separator).filter(|part| !part.is_empty() || !separator.is_empty()))
    }

    fn texts<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> Evaluated<Value<'a>> {
        let keep = |text: &str| {
            self.spend(KEPT_ELEMENT + text.len() / MADE_PER_STEP).map(|()| Value::OwnedText(text.into()))
        };
        texts.map(keep).collect::<Evaluated<_>>().map(Value::OwnedItems)
    }

    fn join(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (list, separator) = (self.value(&args[0])?, self.value(&args[1])?);
        let separator = self.read(&separator)?;
        let mut joined = String::new();
        for (position, element) in list.elements().enumerate() {
            let before = joined.len();
            _ = write!(joined, "{}{element}", if position == 0 { "" } else { separator });
            self.spend(1 + (joined.len() - before) / MADE_PER_STEP)?;
        }
        Ok(joined.into())
    }

    fn concat(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let parts = args.iter().map(|arg| self.value(arg)).collect::<Evaluated<Vec<_>>>()?;
        if let Some(texts) = parts.iter().map(Value::as_text).collect::<Option<Vec<_>>>() {
            self.spend(texts.iter().map(|text| text.len()).sum::<usize>() / MADE_PER_STEP)?;
            return Ok(texts.concat().into());
        }
        self.spend(
            KEPT_ELEMENT * parts.iter().map(Value::list_len).sum::<Option<usize>>().ok_or(Fault::Absent)?,
        )?;
        Ok(Value::OwnedItems(parts.iter().flat_map(Value::elements).collect()))
    }

    /// The matches, or their one group if the pattern has just one, as in Python.
    pub(super) fn find_all(&mut self, regex: &Regex, text: &'a Expr) -> Evaluated<Value<'a>> {
        let text = self.value(text)?;
        let (text, group) = (self.read(&text)?, usize::from(regex.captures_len() == 2));
        self.texts(
            regex.captures_iter(text).map(|captures| captures.get(group).map_or("", |found| found.as_str())),
        )
    }
}

fn floor(number: &Number, places: i64) -> Evaluated<Number> {
    let near = number.round(places)?;
    if near > *number { near.sub(&last_place(places)?) } else { Ok(near) }
}

fn ceil(number: &Number, places: i64) -> Evaluated<Number> {
    let near = number.round(places)?;
    if near < *number { near.add(&last_place(places)?) } else { Ok(near) }
}

fn last_place(places: i64) -> Evaluated<Number> {
    if places == 0 { Ok(1.into()) } else { format!("1e{}", -places).parse().map_err(|_| Fault::Overflow) }
}
