//! Small pieces of messages.

use std::borrow::Cow;
use std::fmt::Display;

/// Suggests the candidate nearest to a misspelt name, if one is near.
pub fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let name = clip(name).to_lowercase();
    let reach = name.chars().count().max(3) / 3;
    let distance = |candidate: &str| strsim::damerau_levenshtein(&name, &candidate.to_lowercase());
    candidates
        .into_iter()
        .map(|candidate| (distance(candidate.as_ref()), candidate.as_ref().to_owned()))
        .filter(|(distance, _)| *distance <= reach)
        .min()
        .map(|(_, nearest)| format!("did you mean `{nearest}`?"))
}

/// The first of `items` in backticks, and a count of the rest.
pub fn listing<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 16;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(MOST).map(|item| format!("`{item}`")).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 error`, `2 errors`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Shortens text that is quoted in a message.
pub fn clip(text: &str) -> Cow<'_, str> {
    const MOST: usize = 80;
    match text.char_indices().nth(MOST) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Escapes what would let an agent's text start a line of its own or drive a terminal.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let unsafe_char =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // Every such character starts with one of these bytes; the test vectorizes.
    let suspect = |byte: u8| (byte < 0x20) | (byte == 0x7f) | (byte | 0x20 == 0xe2);
    if !text.bytes().fold(false, |found, byte| found | suspect(byte)) {
        return text.into();
    }
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if unsafe_char(c) { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line.into()
}
