//! The power of ten between a number as it is written and as its field holds it.

use unicode_normalization::UnicodeNormalization;

use super::unit::Unit;
use crate::diagnostic::clip;

/// A message and a hint.
pub type Doubt = (String, String);

/// What is known of the unit of one column, or of one value in a form.
#[derive(Clone, Copy, Default)]
pub struct Units {
    /// What the field holds.
    pub field: Option<Unit>,
    pub heading: Option<Unit>,
    /// From a note on the whole table.
    pub note: Option<Unit>,
    pub written_in: Option<Unit>,
}

impl Units {
    /// Whether a note holds for this field. One on money says nothing of counts.
    fn is_covered_by(self, note: Unit, label: &str) -> Option<bool> {
        let declared = || self.field.into_iter().chain(self.written_in);
        let is_on_money = note.is_money() || note.measure.is_empty();
        let is_alike = |own: Unit| match own.measure {
            "" => own.is_multiple(),
            measure => measure == note.measure || is_on_money && own.is_money(),
        };
        match is_about_money(label) {
            // A unit that is not known may be a currency.
            about if self.field == Some(Unit::OTHER) && note.is_multiple() => {
                about.or(note.is_money().then_some(false))
            }
            _ if declared().next().is_some() => Some(declared().any(is_alike)),
            Some(true) => Some(is_on_money),
            Some(false) if note.is_money() => Some(false),
            _ => (!note.is_multiple()).then_some(false),
        }
    }
}

/// How numbers become the field's.
#[derive(Clone)]
pub struct Scale {
    field: Unit,
    /// The field's unit, if it is not a known one.
    spelt: Option<String>,
    /// The unit of a number that names none.
    bare: Result<Unit, Doubt>,
    is_plain: bool,
    /// Whether the field is declared to hold plain numbers, so that 15% is 0.15.
    is_ratio: bool,
}

impl Scale {
    pub fn new(units: Units, spelt: Option<&str>, label: &str) -> Self {
        let field = units.field.unwrap_or_default();
        let otherwise = units.written_in.unwrap_or(field);
        let bare = match (units.heading, units.note) {
            (Some(unit), _) => Ok(unit),
            (None, None) => Ok(otherwise),
            (None, Some(note)) => match units.is_covered_by(note, label) {
                Some(true) => Ok(note),
                Some(false) => Ok(otherwise),
                None => Err((
                    format!(
                        "a note gives the unit `{}`, which may or may not hold for `{}`",
                        note.name(),
                        clip(label)
                    ),
                    format!(
                        "give the field `unit: {}` in the collection's `fields` if it does, or else `unit: 1`",
                        if note.measure.is_empty() { "元" } else { note.measure }
                    ),
                )),
            },
        };
        let is_ratio = units.field == Some(Unit::default());
        Self {
            is_plain: bare.as_ref().is_ok_and(|bare| *bare == field),
            is_ratio,
            field,
            spelt: spelt.map(str::to_owned),
            bare,
        }
    }

    /// `250` from `250 mL`, or `5` from `CHF 5`, where that is the field's unit.
    pub fn without_spelt_unit(&self, text: &str) -> Option<String> {
        // In a column of thousands, such a number may or may not be one.
        let unit = self.spelt.as_deref().filter(|_| !self.is_in_multiples())?;
        let text: String = text.nfkc().collect();
        Some(text.strip_suffix(unit).or(text.strip_prefix(unit))?.trim().to_owned())
    }

    /// Whether a number without a unit stands as it is.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Whether a number without a unit counts thousands, 万 or the like.
    pub fn is_in_multiples(&self) -> bool {
        self.bare_power().is_some_and(|power| power != 0)
    }

    pub fn bare_power(&self) -> Option<i32> {
        self.bare.as_ref().ok().map(|bare| bare.power)
    }

    /// Whether neither the field nor its heading says what it measures.
    pub fn takes_any_measure(&self) -> bool {
        self.field.measure.is_empty() && self.bare.as_ref().map_or(true, |bare| bare.measure.is_empty())
    }

    /// Whether the field holds 15 for 15%.
    pub fn is_in_percent(&self) -> bool {
        self.field.measure == "%"
    }

    /// The power of ten by which a number is multiplied. `is_symbol` is for a unit that only precedes it.
    pub fn power(&self, own: Option<Unit>, is_symbol: bool) -> Result<i32, Doubt> {
        let around = self.bare.clone();
        let unit = match own {
            None => around?,
            Some(own) if own.measure == "%" && self.is_ratio => return Ok(own.power - 2),
            Some(own) if own.measure.is_empty() => Unit { power: own.power, ..around.unwrap_or_default() },
            Some(own) => match around {
                Ok(around) if is_symbol && around.is_multiple() => {
                    return Err((
                        format!("this amount has a currency sign, but its column is in `{}`", around.name()),
                        "write its whole unit after it, or drop the sign".to_owned(),
                    ));
                }
                Ok(around)
                    if self.field.measure.is_empty() && ![own.measure, ""].contains(&around.measure) =>
                {
                    return Err(self.mismatch(own, around));
                }
                _ => own,
            },
        };
        match self.field.measure {
            measure if unit.measure.is_empty() || unit.measure == measure => {
                Ok(unit.power - self.field.power)
            }
            "" if unit.is_usual => Ok(unit.power - self.field.power),
            "" => Err((
                format!("this number is in `{}`, but its field declares no unit", unit.name()),
                format!(
                    "if that is what it holds, give it `unit: \"{}\"` under the collection's `fields` in iwe.yaml{}",
                    unit.measure,
                    if own.is_some_and(|own| own.measure == "%") {
                        "; with `unit: 1`, 15% is 0.15"
                    } else {
                        ""
                    }
                ),
            )),
            _ => Err(self.mismatch(unit, self.field)),
        }
    }

    fn mismatch(&self, found: Unit, wanted: Unit) -> Doubt {
        let spelt = self.spelt.clone().filter(|_| wanted == Unit::OTHER);
        let (found, wanted) = (found.name(), spelt.unwrap_or_else(|| wanted.name()));
        (format!("this number is in `{found}`, not in `{wanted}`"), format!("write it in `{wanted}`"))
    }
}

/// Whether a label names money, if its words tell. In Chinese the last word decides: `年度预算`, `预算年度`.
fn is_about_money(label: &str) -> Option<bool> {
    const MONEY: &str = "额 预算 概算 费 价 投资 成本 收入 支出 款 资金 amount budget price cost";
    const OTHER: &str = "数量 个数 人数 序号 编号 年度 年份 率 比 qty quantity count year";
    let label = label.to_lowercase();
    let last_of = |words: &str| {
        let ends = words.split(' ').filter_map(|word| match word.is_ascii() {
            true => {
                label.split(|c: char| !c.is_ascii_alphabetic()).any(|own| own == word).then_some(usize::MAX)
            }
            false => label.rfind(word),
        });
        ends.max()
    };
    let (money, other) = (last_of(MONEY), last_of(OTHER));
    (money != other).then_some(money > other)
}
