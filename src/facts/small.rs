//! Decimals that fit machine integers, which is nearly all of them. An operation that does not fit gives `None`.

use std::cmp::Ordering;

pub const MAX_SCALE: u8 = 18;
pub const POWERS: [i64; MAX_SCALE as usize + 1] = {
    let (mut powers, mut exponent) = ([1; MAX_SCALE as usize + 1], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// `units` ÷ 10^`scale`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Small {
    pub units: i64,
    pub scale: u8,
}

impl Small {
    /// Reads a number in JSON's plainest form from the start of `text`, and tells its length.
    #[inline(always)]
    pub fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
        let mut units = 0_i64;
        let mut digits = |from: usize| {
            let mut end = from;
            while let Some(digit @ 0..=9) = text.get(end).map(|byte| byte.wrapping_sub(b'0')) {
                (units, end) = (units.wrapping_mul(10).wrapping_add(digit.into()), end + 1);
            }
            (end > from).then_some(end)
        };
        let sign = usize::from(text.first() == Some(&b'-'));
        let point = digits(sign)?;
        let end = if text.get(point) == Some(&b'.') { digits(point + 1)? } else { point };
        let padded = text[sign] == b'0' && point > sign + 1;
        let plain = !padded && end - sign <= MAX_SCALE.into() && !matches!(text.get(end), Some(b'e' | b'E'));
        plain.then(|| {
            (
                Self {
                    units: if sign == 1 { -units } else { units },
                    scale: end.saturating_sub(point + 1) as u8,
                },
                end,
            )
        })
    }

    /// Without trailing zeros, so that equal numbers are alike.
    #[inline]
    pub fn reduced(mut self) -> Self {
        while self.scale > 0 && self.units % 10 == 0 {
            self = Self { units: self.units / 10, scale: self.scale - 1 };
        }
        self
    }

    /// Both numbers' units at one scale.
    #[inline(always)]
    pub fn aligned(self, other: Self) -> Option<(i64, i64, u8)> {
        let widened =
            |number: Self, scale: u8| number.units.checked_mul(POWERS[usize::from(scale - number.scale)]);
        match self.scale.cmp(&other.scale) {
            Ordering::Equal => Some((self.units, other.units, self.scale)),
            Ordering::Less => Some((widened(self, other.scale)?, other.units, other.scale)),
            Ordering::Greater => Some((self.units, widened(other, self.scale)?, self.scale)),
        }
    }

    #[inline(always)]
    pub fn order(self, other: Self) -> Option<Ordering> {
        self.aligned(other).map(|(a, b, _)| a.cmp(&b))
    }

    #[inline(always)]
    pub fn add(self, other: Self) -> Option<Self> {
        self.aligned(other).and_then(|(a, b, scale)| Some(Self { units: a.checked_add(b)?, scale }))
    }

    #[inline(always)]
    pub fn sub(self, other: Self) -> Option<Self> {
        self.aligned(other).and_then(|(a, b, scale)| Some(Self { units: a.checked_sub(b)?, scale }))
    }

    #[inline(always)]
    pub fn mul(self, other: Self) -> Option<Self> {
        let scale = Some(self.scale + other.scale).filter(|scale| *scale <= MAX_SCALE)?;
        Some(Self { units: self.units.checked_mul(other.units)?, scale })
    }

    /// A quotient that comes out even within a few places.
    #[inline]
    pub fn div(self, divisor: Self) -> Option<Self> {
        let (a, b, _) = self.aligned(divisor)?;
        [0, 2, 6].into_iter().find_map(|scale| {
            let widened = a.checked_mul(POWERS[usize::from(scale)])?;
            (widened.checked_rem(b)? == 0).then(|| Self { units: widened / b, scale })
        })
    }

    /// Takes the dividend's sign.
    pub fn truncated_rem(self, divisor: Self) -> Option<Self> {
        self.aligned(divisor).and_then(|(a, b, scale)| Some(Self { units: a.checked_rem(b)?, scale }))
    }
}

impl From<i64> for Small {
    #[inline(always)]
    fn from(units: i64) -> Self {
        Self { units, scale: 0 }
    }
}
