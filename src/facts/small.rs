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
    /// Reads plain digits with an optional sign and point.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        if digits.len() > usize::from(MAX_SCALE) || !digits.first()?.is_ascii_digit() {
            return None;
        }
        let (mut units, mut scale) = (0, None);
        for (index, byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => units = units * 10 + i64::from(byte - b'0'),
                b'.' if scale.is_none() => scale = Some((digits.len() - index - 1) as u8),
                _ => return None,
            }
        }
        Some(Self {
            units: if digits.len() < text.len() { -units } else { units },
            scale: scale.unwrap_or(0),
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
