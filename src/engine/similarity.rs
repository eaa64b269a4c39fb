//! Near-duplicate text.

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

/// Chinese punctuation that is dropped without a look at the Unicode tables.
const COMMON_MARKS: [char; 13] = ['，', '。', '、', '；', '：', '！', '？', '（', '）', '“', '”', '《', '》'];

/// Bytes of text whose profiles one thread keeps.
const KEPT_BYTES: usize = 8 << 20;

/// NFKC, case folded, without spaces and punctuation.
pub fn normalize(text: &str) -> String {
    // Unified ideographs have no case and compose with nothing, so only what lies between them is folded.
    let is_ideograph = |character: char| ('\u{4e00}'..='\u{9fff}').contains(&character);
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while !rest.is_empty() {
        let (between, after) = rest.split_at(rest.find(is_ideograph).unwrap_or(rest.len()));
        if between.chars().all(|character| character.is_ascii() || COMMON_MARKS.contains(&character)) {
            let is_kept = |byte: &u8| byte.is_ascii_alphanumeric() || b"$+<=>^`|~".contains(byte);
            kept.extend(between.bytes().filter(is_kept).map(|byte| char::from(byte.to_ascii_lowercase())));
        } else {
            kept.push_str(&folded(between));
        }
        rest = after.trim_start_matches(is_ideograph);
        kept.push_str(&after[..after.len() - rest.len()]);
    }
    kept
}

fn folded(text: &str) -> String {
    IGNORED.replace_all(&text.nfkc().default_case_fold().nfkc().collect::<String>(), "").into_owned()
}

/// Each pair of neighbouring characters, as one number.
pub fn bigrams(normalized: &str) -> impl Iterator<Item = u64> {
    let mut characters = normalized.chars().map(u64::from);
    let mut previous = characters.next().unwrap_or_default();
    characters.map(move |character| std::mem::replace(&mut previous, character) << 32 | character)
}

pub fn sorted_bigrams(normalized: &str) -> Vec<u64> {
    let mut sorted: Vec<_> = bigrams(normalized).collect();
    sorted.sort_unstable();
    sorted
}

/// How many bigrams two sorted lists have in common, counting repeats.
pub fn shared(a: &[u64], b: &[u64]) -> usize {
    let (mut left, mut right, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(left), b.get(right)) {
        shared += usize::from(x == y);
        left += usize::from(x <= y);
        right += usize::from(x >= y);
    }
    shared
}

struct Profile {
    normalized: String,
    /// Sorted, repeats included.
    bigrams: Vec<u64>,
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
        let shared = shared(&a.bigrams, &b.bigrams) as i64;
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
        let profile = Rc::new(Profile { bigrams: sorted_bigrams(&normalized), normalized });
        self.bytes += text.len();
        self.known.insert(text.into(), Rc::clone(&profile));
        profile
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cuts_give_what_the_tables_do() {
        let common: String = (0..128_u8).map(char::from).chain(COMMON_MARKS).collect();
        for text in [common.clone(), format!("中{common}文Ｅ\u{301}，ß字\u{301}"), String::new()] {
            assert_eq!(normalize(&text), folded(&text));
        }
    }
}
