//! The built-in functions.

use std::cmp::Ordering;
use std::fmt::Write;

use regex::Regex;

use super::evaluate::{Evaluated, Evaluator};
use super::scan::KEPT_ELEMENT;
use super::similarity;
use crate::facts::{Date, Fault, Number, Value};
use crate::policy::{Expr, Function};

/// Bytes of text that one step reads, and that one step makes.
const READ_PER_STEP: usize = 256;
const MADE_PER_STEP: usize = 16;

impl<'a> Evaluator<'a> {
    pub(super) fn call(&mut self, function: Function, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let first = &args[0];
        Ok(match function {
            Function::Year => self.date_part(first, Date::year)?,
            Function::Month => self.date_part(first, Date::month)?,
            Function::Day => self.date_part(first, Date::day)?,
            Function::Len => {
                let value = self.value(first)?;
                match value.list_len() {
                    Some(len) => len.into(),
                    None => self.read(&value)?.chars().count().into(),
                }
            }
            Function::InText => Value::Bool(self.with_texts(args, |needle, text| text.contains(needle))?),
            Function::StartsWith => {
                Value::Bool(self.with_texts(args, |text, prefix| text.starts_with(prefix))?)
            }
            Function::EndsWith => Value::Bool(self.with_texts(args, |text, suffix| text.ends_with(suffix))?),
            Function::Lower => self.rewrite(first, str::to_lowercase)?,
            Function::Upper => self.rewrite(first, str::to_uppercase)?,
            Function::Trim => self.rewrite(first, |text| text.trim().to_owned())?,
            Function::Normalize => self.rewrite(first, similarity::normalize)?,
            Function::Similarity => self.similarity(args)?,
            Function::Number => {
                self.with_text(first, |text| Number::from_written(text).map_or(Value::Null, Value::Number))?
            }
            Function::Date => self.with_text(first, |text| text.parse().map_or(Value::Null, Value::Date))?,
            Function::DaysBetween => match (self.value(first)?, self.value(&args[1])?) {
                (Value::Date(from), Value::Date(to)) => Value::Number(from.days_until(to).into()),
                _ => return Err(Fault::Absent),
            },
            Function::Abs => {
                let number = self.number(first)?;
                Value::Number(if number < Number::ZERO { Number::ZERO.sub(&number)? } else { number })
            }
            Function::Round => self.round(args)?,
            Function::Least => self.pick(args, Ordering::Less)?,
            Function::Greatest => self.pick(args, Ordering::Greater)?,
            Function::Join => self.join(args)?,
            Function::Concat => self.concat(args)?,
        })
    }

    #[inline(always)]
    fn date_part(&mut self, date: &'a Expr, part: fn(Date) -> u32) -> Evaluated<Value<'a>> {
        Ok(match self.value(date)? {
            Value::Date(date) => Value::Number(i64::from(part(date)).into()),
            _ => Value::Null,
        })
    }

    #[inline]
    fn read<'v>(&mut self, value: &'v Value<'a>) -> Evaluated<&'v str> {
        let text = value.as_text().ok_or(Fault::Absent)?;
        self.spend(text.len() / READ_PER_STEP)?;
        Ok(text)
    }

    #[inline]
    pub(super) fn with_text<T>(&mut self, text: &'a Expr, work: impl FnOnce(&str) -> T) -> Evaluated<T> {
        let value = self.value(text)?;
        self.read(&value).map(work)
    }

    #[inline]
    fn with_texts<T>(&mut self, args: &'a [Expr], work: impl FnOnce(&str, &str) -> T) -> Evaluated<T> {
        let (a, b) = (self.value(&args[0])?, self.value(&args[1])?);
        Ok(work(self.read(&a)?, self.read(&b)?))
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

    fn round(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let number = self.number(&args[0])?;
        let places = args.get(1).map_or(Ok(Number::ZERO), |places| self.number(places))?;
        let places = places.clamp((-1000).into(), 1000.into()).round(0)?.to_i64().unwrap_or(0);
        number.round(places).map(Value::Number)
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
        let found = regex.captures_iter(text).map(|captures| {
            let found = captures.get(group).map_or("", |found| found.as_str());
            self.spend(KEPT_ELEMENT + found.len() / MADE_PER_STEP).map(|()| Value::OwnedText(found.into()))
        });
        found.collect::<Evaluated<_>>().map(Value::OwnedItems)
    }
}
