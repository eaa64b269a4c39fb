//! The apostrophe that keeps a spreadsheet from running a CSV cell's text as a formula.

use std::borrow::Cow;

/// A text that already looks guarded is guarded again, so that every text reads back as it was.
fn needs_guard(text: &str) -> bool {
    let is_number = |rest: &str| rest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    let start = text.trim_start_matches('\'').trim_start();
    match start.strip_prefix(['+', '-']) {
        Some(rest) => !is_number(rest),
        None => start.starts_with(['=', '@', '＝', '＋', '－', '＠']) && start.chars().nth(1).is_some(),
    }
}

pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

#[inline]
pub fn unguarded(text: Cow<'_, str>) -> Cow<'_, str> {
    match text.strip_prefix('\'') {
        Some(rest) if needs_guard(rest) => rest.to_owned().into(),
        _ => text,
    }
}
