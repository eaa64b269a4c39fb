//! From bytes to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GBK, REPLACEMENT, SHIFT_JIS, UTF_8, WINDOWS_1252};

use super::problem::Unreadable;

/// A byte order mark overrides this. JSON, YAML and policies are Unicode by definition, so only
/// other text has its encoding guessed. Where the guess is in doubt it is `REPLACEMENT`, which reads nothing.
pub fn encoding_of(bytes: &[u8], guess: bool) -> &'static Encoding {
    if !guess || simdutf8::basic::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // The detector gives no confidence, but shows its doubt by changing its answer with the country that it is told.
    let [chinese, western, either_script] = guesses(bytes, [CHINA, b"uk", b"hk"]);
    // Hong Kong's default is Big5, so only the bytes themselves make it GBK there.
    let has_rival = western == WINDOWS_1252 && either_script != GBK || [BIG5, SHIFT_JIS].contains(&western);
    let is_in_doubt = has_rival && western != chinese && western.decode(bytes).0 != chinese.decode(bytes).0;
    if is_in_doubt { REPLACEMENT } else { chinese }
}

/// A short table fits several encodings, and most materials are Chinese.
const CHINA: &[u8] = b"cn";

fn guesses<const N: usize>(bytes: &[u8], countries: [&[u8]; N]) -> [&'static Encoding; N] {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    countries.map(|country| detector.guess(Some(country), Utf8Detection::Allow))
}

/// For a few bytes within another format, which nobody can be asked to save anew.
pub fn likeliest_encoding(bytes: &[u8]) -> &'static Encoding {
    guesses(bytes, [CHINA])[0]
}

/// The one place where bytes become text.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> (String, Result<(), Unreadable>) {
    let (text, used, malformed) = match simdutf8::basic::from_utf8(bytes) {
        Ok(text) if encoding == UTF_8 => (text.strip_prefix('\u{feff}').unwrap_or(text).into(), UTF_8, false),
        // The finding shows the line of the first byte in doubt.
        _ => if encoding == REPLACEMENT { UTF_8 } else { encoding }.decode(bytes),
    };
    let problem = malformed.then(|| match text.find('\u{fffd}').unwrap_or(0) {
        at if encoding == REPLACEMENT => Unreadable::encoding_in_doubt(at),
        at => Unreadable::undecodable(at, used),
    });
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
