//! Near-duplicate text.

use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::LazyLock;

use caseless::Caseless;
use foldhash::HashMap;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::facts::{Fault, Number};

/// Invisible characters go too, or a zero-width space would make a duplicate look new.
static IGNORED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Punctuation}\p{White_Space}\p{Control}\p{Default_Ignorable_Code_Point}]+")
        .unwrap_or_else(|error| unreachable!("the pattern is valid: {error}"))
});

/// Bytes of text whose profiles one thread keeps.
const KEPT_BYTES: usize = 8 << 20;

/// NFKC, case folded, without spaces and punctuation.
pub fn normalize(text: &str) -> String {
    // Unified ideographs have no case and compose with nothing, so only what lies between them is folded.
    let is_ideograph = |character: char| ('\u{4e00}'..='\u{9fff}').contains(&character);
    let mut folded = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_ideograph) {
        let between = piece.trim_end_matches(is_ideograph);
        if !between.is_empty() {
            folded.extend(between.nfkc().default_case_fold().nfkc());
        }
        folded.push_str(&piece[between.len()..]);
    }
    IGNORED.replace_all(&folded, "").into_owned()
}

struct Profile {
    normalized: String,
    /// Sorted, repeats included.
    bigrams: Vec<(char, char)>,
}

/// Remembers texts, as a scan compares each with many others.
#[derive(Default)]
pub struct Profiles {
    known: HashMap<Box<str>, Rc<Profile>>,
    bytes: usize,
}

impl Profiles {
    /// The Dice coefficient of the bigrams. Texts too short to have any are alike only if equal.
    pub fn similarity(&mut self, a: &str, b: &str) -> Result<Number, Fault> {
        let (a, b) = (self.profile(a), self.profile(b));
        if a.normalized == b.normalized {
            return Ok(Number::ONE);
        }
        let (mut left, mut right, mut shared) = (0, 0, 0);
        while let (Some(x), Some(y)) = (a.bigrams.get(left), b.bigrams.get(right)) {
            let order = x.cmp(y);
            shared += i64::from(order == Ordering::Equal);
            left += usize::from(order.is_le());
            right += usize::from(order.is_ge());
        }
        Number::from(2 * shared).div(&((a.bigrams.len() + b.bigrams.len()).max(1) as i64).into())
    }

    fn profile(&mut self, text: &str) -> Rc<Profile> {
        if let Some(profile) = self.known.get(text) {
            return Rc::clone(profile);
        }
        if self.bytes > KEPT_BYTES {
            *self = Self::default();
        }
        let normalized = normalize(text);
        let mut bigrams: Vec<_> = normalized.chars().zip(normalized.chars().skip(1)).collect();
        bigrams.sort_unstable();
        let profile = Rc::new(Profile { normalized, bigrams });
        self.bytes += text.len();
        self.known.insert(text.into(), Rc::clone(&profile));
        profile
    }
}
