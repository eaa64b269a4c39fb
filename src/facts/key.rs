//! Fixed-size keys for indexes, so that a probe never has to visit a record to compare it.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use siphasher::sip128::SipHasher13;

use super::{Small, Value};

/// Stands for a tuple of values within this process: equal tuples have equal keys.
///
/// A short tuple is its own key. A longer one is represented by 127 bits of SipHash under a secret
/// drawn at start-up, so a collision cannot be constructed, and has a chance under 10^-20 among a
/// billion tuples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u64, u64);

static FINGERPRINT: LazyLock<SipHasher13> = LazyLock::new(|| {
    let random = RandomState::new();
    SipHasher13::new_with_keys(random.hash_one(0), random.hash_one(1))
});

impl Key {
    /// The key of no tuple.
    pub const NONE: Self = Self(0, 1 << 62);

    pub fn of(value: &Value<'_>) -> Self {
        let mut writer = KeyWriter::default();
        writer.push(value);
        writer.finish(0)
    }

    /// Whether a text is short enough to be its own key.
    #[inline(always)]
    pub fn holds(text: &str) -> bool {
        text.len() < 15
    }

    /// The key of one text that it [holds](Self::holds). Bytes that were just written are slow to read as a word.
    #[inline(always)]
    pub fn of_short_text(text: &str) -> Self {
        Self::from_bits(u128::from(KeyWriter::SHORT_TEXT + text.len() as u8) | packed(text.as_bytes()) << 8)
    }

    #[inline(always)]
    fn from_bits(bits: u128) -> Self {
        Self(bits as u64, (bits >> 64) as u64)
    }
}

/// Up to 16 bytes as a little-endian number. Two reads that overlap cover a range of lengths.
#[inline(always)]
fn packed(bytes: &[u8]) -> u128 {
    if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(*first))
            | u128::from(u64::from_le_bytes(*last)) << (8 * (bytes.len() - 8))
    } else if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(*first))
            | u64::from(u32::from_le_bytes(*last)) << (8 * (bytes.len() - 4)))
            .into()
    } else {
        bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte)).into()
    }
}

/// Builds keys on a stack, so that one key may be made while another is half written.
#[derive(Default)]
pub struct KeyWriter(Vec<u8>);

impl KeyWriter {
    const NULL: u8 = 1;
    const BOOL: u8 = 2;
    const DATE: u8 = 4;
    const SMALL_NUMBER: u8 = 5;
    const NUMBER: u8 = 6;
    const BIG_NUMBER: u8 = 7;
    const LONG_TEXT: u8 = 8;
    const LIST: u8 = 9;
    const OBJECT: u8 = 10;
    const END: u8 = 11;
    /// Plus the text's length.
    const SHORT_TEXT: u8 = 16;

    /// Where the next key starts.
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    /// INVARIANT: no value's bytes are a prefix of another's.
    pub fn push(&mut self, value: &Value<'_>) {
        match value {
            Value::Text(text) => self.push_text(text),
            Value::OwnedText(text) => self.push_text(text),
            Value::Null => self.0.push(Self::NULL),
            Value::Bool(flag) => self.0.push(Self::BOOL + u8::from(*flag)),
            Value::Date(date) => self.push_tagged(&[Self::DATE], &date.bits().to_le_bytes()),
            Value::Number(number) => match number.small() {
                Some(small) => self.push_small(small),
                None => {
                    self.0.push(Self::BIG_NUMBER);
                    self.push_text(&number.to_string());
                }
            },
            container => self.push_container(container),
        }
    }

    /// The key of all that was pushed since `mark`.
    #[inline]
    pub fn finish(&mut self, mark: usize) -> Key {
        let bytes = &self.0[mark..];
        let bits =
            if bytes.len() < 16 { packed(bytes) } else { FINGERPRINT.hash(bytes).as_u128() | 1 << 127 };
        self.0.truncate(mark);
        Key::from_bits(bits)
    }

    fn push_container(&mut self, container: &Value<'_>) {
        if let Value::Object(object) = container {
            self.0.push(Self::OBJECT);
            // By name, since two frameworks may declare the same fields in another order.
            let mut members: Vec<_> = Value::filled_members(*object).collect();
            members.sort_unstable_by_key(|(name, _)| *name);
            for (name, value) in members {
                self.push_text(name);
                self.push(&value);
            }
        } else {
            self.0.push(Self::LIST);
            container.elements().for_each(|element| self.push(&element));
        }
        self.0.push(Self::END);
    }

    #[inline(always)]
    pub fn push_small(&mut self, number: Small) {
        let Small { units, scale } = number.reduced();
        match i32::try_from(units) {
            Ok(units) => self.push_tagged(&[Self::SMALL_NUMBER, scale], &units.to_le_bytes()),
            Err(_) => self.push_tagged(&[Self::NUMBER, scale], &units.to_le_bytes()),
        }
    }

    #[inline(always)]
    pub fn push_text(&mut self, text: &str) {
        match u8::try_from(text.len()).ok().and_then(|len| len.checked_add(Self::SHORT_TEXT)) {
            Some(tag) => self.0.push(tag),
            None => self.push_tagged(&[Self::LONG_TEXT], &text.len().to_le_bytes()),
        }
        self.0.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    fn push_tagged(&mut self, tag: &[u8], bytes: &[u8]) {
        self.0.extend_from_slice(tag);
        self.0.extend_from_slice(bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_has_one_key_however_it_is_made() {
        let texts = (0..).map(|len| &"abcdefghijklmnopq"[..len]).take_while(|text| Key::holds(text));
        for text in texts {
            assert_eq!(Key::of_short_text(text), Key::of(&Value::Text(text)), "{text}");
        }
    }
}
