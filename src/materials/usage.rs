//! What a number cannot tell by itself, and those around it can: the decimal mark and the currency.

use super::mapping::DecimalMark;
use super::spelling::{may_be_grouped, readings, with_unit};
use super::unit::Unit;
use crate::facts::Number;

/// How the numbers of a column, or of a form, are written.
#[derive(Clone, Copy)]
pub struct Usage {
    /// `None` if it is in doubt.
    pub mark: Option<DecimalMark>,
    /// The first that a cell names.
    pub currency: Option<&'static str>,
}

impl Usage {
    pub const POINT: Self = Self { mark: Some(DecimalMark::Point), currency: None };
}

/// Gives a number's usage, which may take a pass over its file.
pub type Around<'a> = &'a dyn Fn() -> Usage;

/// How much a number such as `1.234` looks like thousands, from least to most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Grouping {
    #[default]
    Absent,
    /// As any program writes a fraction.
    Bare,
    /// `1.200` or `1.234 kg`.
    Styled,
    /// `1.200 €`: prices seldom have three places.
    Money,
}

/// What some numbers show of how they are written.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    point: bool,
    comma: bool,
    grouping: Grouping,
    currency: Option<&'static str>,
}

impl Evidence {
    pub fn of(text: &str) -> Self {
        if !may_be_grouped(text) && text.parse::<Number>().is_ok() {
            return Self { point: text.contains('.'), ..Self::default() };
        }
        let (digits, unit) = with_unit(text).unwrap_or_else(|| (text.to_owned(), None));
        let (point, comma) = readings(&digits);
        let grouping = match unit {
            _ if point.is_none() || comma.is_none() || !may_be_grouped(&digits) => Grouping::Absent,
            Some(unit) if is_chinese(text) || ["%", "元"].contains(&unit.measure) => Grouping::Absent,
            Some(unit) if unit.is_money() && !unit.is_multiple() => Grouping::Money,
            None if !digits.ends_with('0') => Grouping::Bare,
            _ => Grouping::Styled,
        };
        Self {
            point: point.is_some() && comma.is_none(),
            comma: comma.is_some() && point.is_none(),
            grouping,
            currency: unit.filter(|unit| unit.is_money()).map(|Unit { measure, .. }| measure),
        }
    }

    pub fn and(self, later: Self) -> Self {
        Self {
            point: self.point || later.point,
            comma: self.comma || later.comma,
            grouping: self.grouping.max(later.grouping),
            currency: self.currency.or(later.currency),
        }
    }

    /// For a sheet's own number, whose mark is not the writer's.
    pub fn of_currency(self) -> Self {
        Self { currency: self.currency, ..Self::default() }
    }

    /// The mark of a whole table. `separator` is for CSV.
    pub fn mark(self, separator: Option<u8>) -> Option<DecimalMark> {
        match (self.point, self.comma) {
            (true, true) => None,
            (false, true) => Some(DecimalMark::Comma),
            // Semicolons suggest a decimal comma.
            (false, false) if separator == Some(b';') => None,
            _ => Some(DecimalMark::Point),
        }
    }

    /// The usage of the numbers under `label`, which this is the evidence of, within `whole`.
    pub fn usage(self, label: &str, whole: Self, separator: Option<u8>) -> Usage {
        let is_in_doubt = match separator {
            _ if whole.point => false,
            // Commas between cells speak for a point as much as another column does against it.
            Some(b',') if whole.comma => !self.comma && self.grouping > Grouping::Absent,
            _ if whole.comma => false,
            _ if self.grouping == Grouping::Money => true,
            _ if is_chinese(label) => false,
            Some(b',') => false,
            Some(_) => self.grouping >= Grouping::Styled,
            None => self.grouping >= Grouping::Bare,
        };
        Usage { mark: whole.mark(separator).filter(|_| !is_in_doubt), currency: self.currency }
    }
}

/// Chinese has no decimal comma.
fn is_chinese(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{4e00}'..='\u{9fff}'))
}
