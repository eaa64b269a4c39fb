//! Exact decimals: machine integers where they fit, and big ones where they do not.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::Arc;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive, Zero};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use unicode_normalization::UnicodeNormalization;

use super::small::{MAX_SCALE, POWERS, Small};
use crate::limits::{FRACTION_DIGITS, WHOLE_DIGITS};

const QUOTIENT_DIGITS: NonZeroU64 = NonZeroU64::new(28).unwrap();

/// An exact decimal. It never passes through a binary float, and `12.5` equals `12.50`.
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    Small(Small),
    /// INVARIANT: normalized, and does not fit `Small`.
    Big(Arc<BigDecimal>),
}

/// Why a rule could not be evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
// A whole word, so that a result that may be a fault is still returned in registers.
#[repr(u64)]
pub enum Fault {
    #[error("division by zero")]
    DivisionByZero,
    #[error("overflow: a result has over {WHOLE_DIGITS} digits before its point, or {FRACTION_DIGITS} after")]
    Overflow,
    #[error("overflow: a date lies outside the years 0 to 9999")]
    OffCalendar,
    #[error("an exponent is negative, or not whole")]
    Exponent,
    #[error("a criterion is outside 0 to 1")]
    ShareOutOfRange,
    #[error("its work budget is spent")]
    BudgetSpent,
    /// Type checking keeps this out of verdicts. Messages and index keys may meet it, as they are
    /// evaluated without the guards above them.
    #[error("a value is absent")]
    Absent,
}

/// Why text is not a [`Number`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    /// It is not a decimal.
    #[error("is not a number")]
    Malformed,
    /// It has too many digits.
    #[error("has over {WHOLE_DIGITS} digits before its point, or {FRACTION_DIGITS} after")]
    OutOfRange,
}

impl Number {
    /// Zero.
    pub const ZERO: Self = Self::scaled(0, 0);
    pub(crate) const ONE: Self = Self::scaled(1, 0);
    pub(crate) const HUNDRED: Self = Self::scaled(100, 0);

    /// `units` ÷ 10^`scale`, for a scale of 18 at most.
    pub(crate) const fn scaled(units: i64, scale: u8) -> Self {
        Self(Repr::Small(Small { units, scale }))
    }

    #[inline(always)]
    pub(crate) fn small(&self) -> Option<Small> {
        if let Repr::Small(small) = self.0 { Some(small) } else { None }
    }

    /// Reads a number as people write it: `1,200.50`, `１２０`, ` +3 `.
    pub(crate) fn from_written(text: &str) -> Result<Self, NumberError> {
        let text: String = text.nfkc().map(|c| if c == '−' { '-' } else { c }).collect();
        let text = text.trim();
        let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
        let mut groups = whole.trim_start_matches(['+', '-']).split(',');
        let head = groups.next().unwrap_or_default();
        let in_threes =
            (1..=3).contains(&head.len()) && !head.starts_with('0') && groups.all(|g| g.len() == 3);
        if in_threes { format!("{}{fraction}", whole.replace(',', "")).parse() } else { text.parse() }
    }

    /// The nearest binary float, for charts and trainers.
    pub fn to_f64(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    pub(crate) fn to_i64(&self) -> Option<i64> {
        self.small().map(Small::reduced).filter(|small| small.scale == 0).map(|small| small.units)
    }

    #[inline]
    pub(crate) fn is_integer(&self) -> bool {
        self.small().map_or_else(|| self.big().is_integer(), |small| small.reduced().scale == 0)
    }

    pub(crate) fn to_json(&self) -> serde_json::Number {
        self.to_string().parse().unwrap_or_else(|_| unreachable!("a plain decimal is a JSON number"))
    }

    #[inline]
    pub(crate) fn add(&self, other: &Self) -> Result<Self, Fault> {
        self.combine(other, Small::add, |a, b| a + b)
    }

    #[inline]
    pub(crate) fn sub(&self, other: &Self) -> Result<Self, Fault> {
        self.combine(other, Small::sub, |a, b| a - b)
    }

    #[inline]
    pub(crate) fn mul(&self, other: &Self) -> Result<Self, Fault> {
        self.combine(other, Small::mul, |a, b| a * b)
    }

    /// For points and rewards, which are bounded.
    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.sub(other).unwrap_or_else(|_| unreachable!("points are bounded"))
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        self.minus(&Self::ZERO.minus(other))
    }

    pub(crate) fn abs(&self) -> Result<Self, Fault> {
        if *self < Self::ZERO { Self::ZERO.sub(self) } else { Ok(self.clone()) }
    }

    /// Keeps 28 significant digits, rounding half to even.
    pub(crate) fn div(&self, divisor: &Self) -> Result<Self, Fault> {
        if *divisor == Self::ZERO {
            return Err(Fault::DivisionByZero);
        }
        self.combine(divisor, Small::div, |a, b| {
            let spare = (QUOTIENT_DIGITS.get() + 1 + b.digits()).saturating_sub(a.digits());
            let ((a, a_scale), (b, b_scale)) = (a.as_bigint_and_scale(), b.as_bigint_and_scale());
            let widened = a.as_ref() * BigInt::from(10).pow(spare as u32);
            let quotient = &widened / b.as_ref();
            // A last digit of 1 for any remainder keeps a near tie from rounding as a tie.
            let sticky = if &quotient * b.as_ref() == widened { BigInt::zero() } else { quotient.signum() };
            BigDecimal::new(quotient * 10 + sticky, a_scale - b_scale + spare as i64 + 1)
                .with_precision_round(QUOTIENT_DIGITS, RoundingMode::HalfEven)
        })
    }

    /// The quotient in units of 10^-`places`, rounded half away from zero. `None` if it does not fit.
    pub(crate) fn div_to_units(&self, divisor: &Self, places: u8) -> Option<i64> {
        let unit = POWERS[usize::from(places)];
        match self.small().zip(divisor.small()).and_then(|(a, b)| a.aligned(b)) {
            Some((a, b, _)) if a >= 0 && b > 0 => {
                let (a, b) = (i128::from(a) * i128::from(unit), i128::from(b));
                ((2 * a + b) / (2 * b)).try_into().ok()
            }
            _ => self.div(divisor).and_then(|quotient| quotient.mul(&unit.into())?.round(0)).ok()?.to_i64(),
        }
    }

    /// Takes the divisor's sign, as in Python.
    pub(crate) fn rem(&self, divisor: &Self) -> Result<Self, Fault> {
        if *divisor == Self::ZERO {
            return Err(Fault::DivisionByZero);
        }
        let rest = self.combine(divisor, Small::truncated_rem, |a, b| a % b)?;
        let signs_differ = rest != Self::ZERO && (rest < Self::ZERO) != (*divisor < Self::ZERO);
        if signs_differ { rest.add(divisor) } else { Ok(rest) }
    }

    /// Rounds half away from zero. Negative `places` round to tens, hundreds and so on.
    pub(crate) fn round(&self, places: i64) -> Result<Self, Fault> {
        match self.small() {
            Some(Small { scale, .. }) if i64::from(scale) <= places => Ok(self.clone()),
            Some(Small { units, scale }) if places >= 0 => {
                let step = POWERS[usize::from(scale) - places as usize];
                let away = i64::from((units % step).abs() >= step / 2) * units.signum();
                Ok(Self::scaled(units / step + away, places as u8))
            }
            _ => {
                let places = places.clamp(-WHOLE_DIGITS - 1, FRACTION_DIGITS);
                Self::from_big(&self.big().with_scale_round(places, RoundingMode::HalfUp))
            }
        }
    }

    #[inline(always)]
    fn combine(
        &self,
        other: &Self,
        small: fn(Small, Small) -> Option<Small>,
        big: fn(&BigDecimal, &BigDecimal) -> BigDecimal,
    ) -> Result<Self, Fault> {
        match self.small().zip(other.small()).and_then(|(a, b)| small(a, b)) {
            Some(result) => Ok(result.into()),
            None => self.combine_big(other, big),
        }
    }

    #[cold]
    fn combine_big(
        &self,
        other: &Self,
        op: fn(&BigDecimal, &BigDecimal) -> BigDecimal,
    ) -> Result<Self, Fault> {
        Self::from_big(&op(&self.big(), &other.big()))
    }

    #[cold]
    fn cmp_big(&self, other: &Self) -> Ordering {
        self.big().cmp(&other.big())
    }

    fn big(&self) -> Cow<'_, BigDecimal> {
        match &self.0 {
            Repr::Small(Small { units, scale }) => {
                Cow::Owned(BigDecimal::new((*units).into(), (*scale).into()))
            }
            Repr::Big(big) => Cow::Borrowed(big),
        }
    }

    fn from_big(big: &BigDecimal) -> Result<Self, Fault> {
        let big = big.normalized();
        let scale = big.fractional_digit_count();
        if scale > FRACTION_DIGITS || (big.digits() as i64).saturating_sub(scale) > WHOLE_DIGITS {
            return Err(Fault::Overflow);
        }
        let big = if scale < 0 { big.with_scale(0) } else { big };
        let (units, scale) = big.as_bigint_and_scale();
        Ok(match units.to_i64() {
            Some(units) if scale <= MAX_SCALE.into() => Self::scaled(units, scale as u8),
            _ => Self(Repr::Big(Arc::new(big))),
        })
    }

    /// Reads a decimal, with an optional sign and exponent.
    #[inline]
    pub(crate) fn parse(text: &[u8]) -> Result<Self, NumberError> {
        match Small::parse_prefix(text) {
            Some((small, length)) if length == text.len() => Ok(small.into()),
            _ => Self::parse_big(text),
        }
    }

    #[cold]
    fn parse_big(text: &[u8]) -> Result<Self, NumberError> {
        // The float parser is the judge of syntax only, since the decimal one lets `1_0` and `.-1` by.
        let text = str::from_utf8(text).map_err(|_| NumberError::Malformed)?;
        if text.parse::<f64>().is_err() || !text.contains(|c: char| c.is_ascii_digit()) {
            return Err(NumberError::Malformed);
        }
        let exponent = text.split_once(['e', 'E']).map_or(Ok(0), |(_, exponent)| exponent.parse::<i16>());
        if text.len() > 1000 || exponent.is_err() {
            return Err(NumberError::OutOfRange);
        }
        let big = BigDecimal::from_str(text).map_err(|_| NumberError::Malformed)?;
        Self::from_big(&big).map_err(|_| NumberError::OutOfRange)
    }
}

impl FromStr for Number {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        Self::parse(text.as_bytes())
    }
}

impl From<i64> for Number {
    fn from(units: i64) -> Self {
        Self::scaled(units, 0)
    }
}

impl From<Small> for Number {
    #[inline(always)]
    fn from(small: Small) -> Self {
        Self(Repr::Small(small))
    }
}

/// A running total, which stays in registers for as long as it fits them.
#[derive(Default)]
pub struct Sum {
    small: Small,
    rest: Option<Number>,
}

impl Sum {
    /// False if it does not fit, and is to be given to [`Self::add`].
    #[inline(always)]
    pub fn try_add(&mut self, number: Option<Small>) -> bool {
        number.and_then(|number| self.small.add(number)).map(|sum| self.small = sum).is_some()
    }

    pub fn add(&mut self, number: &Number) -> Result<(), Fault> {
        if !self.try_add(number.small()) {
            self.rest = Some(self.rest.as_ref().unwrap_or(&Number::ZERO).add(number)?);
        }
        Ok(())
    }

    /// The total, if it fits machine integers.
    #[inline(always)]
    pub fn small(&self) -> Option<Small> {
        self.rest.is_none().then_some(self.small)
    }

    #[inline]
    pub fn total(&self) -> Result<Number, Fault> {
        self.rest.as_ref().map_or(Ok(self.small.into()), |rest| rest.add(&self.small.into()))
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.small().zip(other.small()).and_then(|(a, b)| a.order(b)).unwrap_or_else(|| self.cmp_big(other))
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl fmt::Display for Number {
    /// Plain digits: no exponent, and no trailing zeros.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Small { units, scale }) = self.small().map(Small::reduced) else {
            return self.big().write_plain_string(f);
        };
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(units.unsigned_abs());
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale.into()));
        if units < 0 {
            f.write_str("-")?;
        }
        f.write_str(if whole.is_empty() { "0" } else { whole })?;
        if scale > 0 {
            f.write_str(&".000000000000000000"[..=usize::from(scale) - fraction.len()])?;
            f.write_str(fraction)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Number {
    /// As an exact JSON number.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.to_i64() {
            Some(whole) => serializer.serialize_i64(whole),
            None => self.to_json().serialize(serializer),
        }
    }
}

impl Number {
    /// For money, which in JSON is a decimal string that no reader turns into a float.
    pub(crate) fn as_text<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }

    pub(crate) fn as_text_or_null<S: Serializer>(
        number: &Option<Self>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        number.as_ref().map(Self::to_string).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Number {
    /// From text or an exact JSON number, so never through a float.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map_err(|error| de::Error::custom(format!("`{text}` {error}")))
    }
}

#[cfg(test)]
mod tests;
