//! How alike two texts must be, as a number of bigrams that they share.

/// A similarity that must be reached, or passed.
///
/// INVARIANT: with nine places at most, it compares with a fraction as it does with its 28-digit quotient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threshold {
    billionths: u64,
    is_strict: bool,
}

impl Threshold {
    pub(super) const ONE: i64 = 1_000_000_000;

    /// `None` if any two texts meet it.
    pub(super) fn new(billionths: i64, is_strict: bool) -> Option<Self> {
        let is_strict = is_strict || billionths > Self::ONE;
        (billionths > 0 || billionths == 0 && is_strict)
            .then(|| Self { billionths: billionths.min(Self::ONE) as u64, is_strict })
    }

    pub fn is_met_by_equals(self) -> bool {
        self.least_shared(2) <= 1
    }

    /// The fewest bigrams that two texts with this many between them must share. It is never 0.
    #[inline]
    pub fn least_shared(self, bigrams: usize) -> usize {
        let (product, two) = (bigrams.max(1) as u64 * self.billionths, 2 * Self::ONE as u64);
        (if self.is_strict { product / two + 1 } else { product.div_ceil(two) }) as usize
    }

    /// No text with fewer bigrams than this is like one with so many.
    pub fn shortest_like(self, bigrams: usize) -> usize {
        (bigrams as u64 * self.billionths).div_ceil(2 * Self::ONE as u64 - self.billionths) as usize
    }
}
