//! From bytes to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::problem::Unreadable;

/// A byte order mark overrides this. JSON, YAML and policies are Unicode by definition, so only
/// other text has its encoding guessed.
pub fn encoding_of(bytes: &[u8], guess: bool) -> &'static Encoding {
    if !guess || simdutf8::basic::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    // A table fits several encodings, so the detector needs to be told where it may be from.
    let country = match has_accents(bytes) {
        false => Some(&b"cn"[..]),
        // Left to itself, it reads `£12` as the Polish `Ł12`.
        true if bytes.windows(2).any(|pair| matches!(pair, [0xa3, b'0'..=b'9'])) => Some(&b"uk"[..]),
        true => None,
    };
    detector.guess(country, Utf8Detection::Allow)
}

/// Whether the bytes beyond ASCII mostly stand alone or within a word, as in `£12` and `Größe`. Chinese comes in pairs.
fn has_accents(bytes: &[u8]) -> bool {
    let (mut lead, mut at) = (0_isize, 0);
    for run in bytes.chunk_by(|one, next| one.is_ascii() == next.is_ascii()) {
        let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        if !run.is_ascii() {
            let is_accent =
                run.len() == 1 || run.len() == 2 && at > 0 && is_letter(at - 1) && is_letter(at + 2);
            lead += if is_accent { 1 } else { -1 };
        }
        at += run.len();
    }
    lead > 0
}

/// The one place where bytes become text.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> (String, Result<(), Unreadable>) {
    let (text, encoding, malformed) = match simdutf8::basic::from_utf8(bytes) {
        Ok(text) if encoding == UTF_8 => (text.strip_prefix('\u{feff}').unwrap_or(text).into(), UTF_8, false),
        _ => encoding.decode(bytes),
    };
    let problem = malformed.then(|| Unreadable::undecodable(text.find('\u{fffd}').unwrap_or(0), encoding));
    let ends_lines_with_cr = !text.contains('\n') && text.contains('\r');
    (
        if ends_lines_with_cr { text.replace('\r', "\n") } else { text.into_owned() },
        problem.map_or(Ok(()), Err),
    )
}

/// Text in whatever encoding it was saved.
pub fn decode_text(bytes: &[u8]) -> Result<String, Unreadable> {
    let (text, decoded) = decode(bytes, encoding_of(bytes, true));
    decoded.map(|()| text)
}
