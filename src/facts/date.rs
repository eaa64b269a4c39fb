//! Calendar dates.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

/// A day of the calendar, written `2026-05-01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(u32);

/// Text that is not a [`Date`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a date in the form 2026-05-01")]
pub struct DateError;

impl Date {
    pub(crate) const FIRST: Self = Self(1 << 5 | 1);

    /// The day, if the calendar has it. Years run from 0 to 9999.
    #[inline]
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        jiff::civil::Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        Some(Self(year << 9 | month << 5 | day))
    }

    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    pub(crate) fn year(self) -> u32 {
        self.0 >> 9
    }

    pub(crate) fn month(self) -> u32 {
        self.0 >> 5 & 0xf
    }

    pub(crate) fn day(self) -> u32 {
        self.0 & 0x1f
    }

    /// From 1 for Monday to 7 for Sunday.
    pub(crate) fn weekday(self) -> u32 {
        self.civil().weekday().to_monday_one_offset() as u32
    }

    pub(crate) fn days_until(self, later: Self) -> i64 {
        self.civil().duration_until(later.civil()).as_hours() / 24
    }

    pub(crate) fn civil(self) -> jiff::civil::Date {
        jiff::civil::date(self.year() as i16, self.month() as i8, self.day() as i8)
    }

    pub(crate) fn of_civil(date: jiff::civil::Date) -> Option<Self> {
        Self::new(date.year().try_into().ok()?, date.month() as u32, date.day() as u32)
    }
}

impl FromStr for Date {
    type Err = DateError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, DateError> {
        let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = text.as_bytes() else {
            return Err(DateError);
        };
        let digits = [y0, y1, y2, y3, m0, m1, d0, d1].map(|byte| u32::from(byte.wrapping_sub(b'0')));
        if digits.iter().any(|digit| *digit > 9) {
            return Err(DateError);
        }
        let [y0, y1, y2, y3, m0, m1, d0, d1] = digits;
        Self::new(y0 * 1000 + y1 * 100 + y2 * 10 + y3, m0 * 10 + m1, d0 * 10 + d1).ok_or(DateError)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year(), self.month(), self.day())
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
