//! Times of day, alone or with a date, and instants.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;

use super::Date;

/// Text that holds a time with no zone.
///
/// INVARIANT: each has one spelling, so that the texts are equal and ordered as their times are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// `07:30:00`.
    Time,
    /// `2026-05-01T07:30:00`.
    DateTime,
}

impl Clock {
    pub const ALL: [Self; 2] = [Self::Time, Self::DateTime];

    pub fn of_format(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|clock| clock.format() == name)
    }

    /// Its `format` in a framework.
    pub fn format(self) -> &'static str {
        match self {
            Self::Time => "time-local",
            Self::DateTime => "date-time-local",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Time => "a time in the form 07:30:00",
            Self::DateTime => "a date and time in the form 2026-05-01T07:30:00",
        }
    }

    pub fn fits(self, text: &str) -> bool {
        Self::read(text).is_some_and(|(clock, _)| clock == self)
    }

    /// A time alone is given on the first day of the calendar.
    pub fn read(text: &str) -> Option<(Self, DateTime)> {
        let (clock, date, time) = match text.split_once('T') {
            Some((date, time)) => (Self::DateTime, date.parse().ok()?, time),
            None => (Self::Time, Date::FIRST, text),
        };
        let &[h0, h1, b':', m0, m1, b':', s0, s1] = time.as_bytes() else { return None };
        let pair = |tens: u8, ones: u8| {
            Some((char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?) as i8)
        };
        let time = Time::new(pair(h0, h1)?, pair(m0, m1)?, pair(s0, s1)?, 0).ok()?;
        Some((clock, date.civil().to_datetime(time)))
    }

    /// The one spelling of text that lacks only a leading zero, the seconds or the `T`.
    pub fn respell(self, text: &str) -> Option<String> {
        let (date, time) = match self {
            Self::Time => (String::new(), text),
            Self::DateTime => text.split_once(['T', ' ']).map(|(date, time)| (format!("{date}T"), time))?,
        };
        let (hour, rest) = time.split_once(':')?;
        let seconds = if rest.contains(':') { "" } else { ":00" };
        Some(format!("{date}{hour:0>2}:{rest}{seconds}")).filter(|spelt| !hour.is_empty() && self.fits(spelt))
    }
}

/// The time from the start of the calendar, in UTC, to a date and time with an offset.
pub fn instant(text: &str) -> Option<SignedDuration> {
    // RFC 3339 allows any number of places, and jiff nine.
    let (whole, rest) = text.split_at(text.find('.').map_or(text.len(), |point| point + 1));
    let places = rest.bytes().take_while(u8::is_ascii_digit).count();
    let text = [whole, &rest[..places.min(9)], &rest[places..]].concat();
    // A `Timestamp` ends before `9999-12-31`, which many systems write for never.
    let pieces = Pieces::parse(&text).ok()?;
    let local = Date::FIRST.civil().at(0, 0, 0, 0).duration_until(pieces.date().to_datetime(pieces.time()?));
    Some(local - SignedDuration::from_secs(pieces.to_numeric_offset()?.seconds().into()))
}
