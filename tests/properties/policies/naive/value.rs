//! Values and arithmetic, on big decimals throughout.

use std::collections::BTreeMap;
use std::rc::Rc;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Signed, Zero};
use jiff::civil::Date;
use serde_json::Value as Json;

use crate::policies::summary::Fault;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Null,
    Bool(bool),
    Number(BigDecimal),
    Text(String),
    Date(Date),
    List(Rc<[Value]>),
    /// Without its null fields, which equal absent ones.
    Record(Rc<BTreeMap<String, Value>>),
}

impl Value {
    pub fn of(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => Self::Number(number.to_string().parse().unwrap()),
            Json::String(text) => match text.strip_prefix("2026-05-") {
                Some(day) => Self::in_may(day.parse().unwrap()),
                None => Self::Text(text.clone()),
            },
            Json::Array(elements) => Self::List(elements.iter().map(Self::of).collect()),
            Json::Object(fields) => {
                let filled = fields.iter().filter(|(_, value)| !value.is_null());
                Self::Record(Rc::new(filled.map(|(name, value)| (name.clone(), Self::of(value))).collect()))
            }
        }
    }

    pub fn in_may(day: u8) -> Self {
        Self::Date(jiff::civil::date(2026, 5, day as i8))
    }

    pub fn whole(number: impl TryInto<i64>) -> Self {
        Self::Number(number.try_into().ok().unwrap().into())
    }

    pub fn field(&self, name: &str) -> Self {
        match self {
            Self::Record(fields) => fields.get(name).cloned().unwrap_or(Self::Null),
            Self::Date(date) if name == "day" => Self::whole(date.day()),
            // 4 January 1970 was a Sunday.
            Self::Date(date) if name == "weekday" => {
                Self::whole(((*date - jiff::civil::date(1970, 1, 4)).get_days() - 1).rem_euclid(7) + 1)
            }
            other => panic!("{other:?} has no field `{name}`"),
        }
    }

    pub fn number(&self) -> &BigDecimal {
        if let Self::Number(number) = self { number } else { panic!("{self:?} is no number") }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { panic!("{self:?} is no text") }
    }

    pub fn list(&self) -> &[Self] {
        if let Self::List(list) = self { list } else { panic!("{self:?} is no list") }
    }
}

pub fn arithmetic(a: &BigDecimal, operator: &str, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        _ if b.is_zero() => return Err(Fault::DivisionByZero),
        "/" => divide(a, b),
        _ => ((a % b) + b) % b,
    };
    let result = result.normalized();
    let places = result.fractional_digit_count();
    if places > 120 || result.digits() as i64 - places > 30 { Err(Fault::Overflow) } else { Ok(result) }
}

/// Long division to 28 significant digits, half to even.
pub fn divide(a: &BigDecimal, b: &BigDecimal) -> BigDecimal {
    let ((top, top_scale), (bottom, bottom_scale)) = (a.as_bigint_and_exponent(), b.as_bigint_and_exponent());
    let (sign, mut scale) = (top.signum() * bottom.signum(), top_scale - bottom_scale);
    let (mut top, mut bottom, least) = (top.abs(), bottom.abs(), BigInt::from(10).pow(27));
    while !(&top % &bottom).is_zero() && &top / &bottom < least {
        (top, scale) = (top * 10, scale + 1);
    }
    while &top / &bottom >= &least * 10 {
        (bottom, scale) = (bottom * 10, scale - 1);
    }
    let (quotient, twice_rest) = (&top / &bottom, &top % &bottom * 2);
    let up = twice_rest > bottom || twice_rest == bottom && quotient.bit(0);
    BigDecimal::new((quotient + u8::from(up)) * sign, scale)
}
