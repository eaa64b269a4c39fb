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
    // A short table fits several encodings, and most materials are Chinese.
    detector.guess(Some(b"cn"), Utf8Detection::Allow)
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
