//! Finds the one answer in what a model wrote. Which text is the answer never depends on how good it is.

use std::borrow::Cow;

use memchr::{memchr2, memchr3, memmem};

use super::limits;

/// The tags around reasoning.
const THINKING: [[&str; 2]; 3] =
    [["<think>", "</think>"], ["<thinking>", "</thinking>"], ["<reasoning>", "</reasoning>"]];
const FENCE: &str = "```";

/// Why a completion holds no answer.
#[derive(Debug)]
pub enum Malformed<'c> {
    TooLong,
    StillThinking,
    Nothing,
    Several,
    /// JSON that does not parse, and why.
    Broken(Cow<'c, str>, String),
    Other(String),
}

impl std::fmt::Display for Malformed<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLong => {
                write!(f, "the reply is longer than the limit of {} MiB", limits::COMPLETION_BYTES >> 20)
            }
            Self::StillThinking => f.write_str("the reply ends before its reasoning does"),
            Self::Nothing => f.write_str("the reply holds no answer"),
            Self::Several => f.write_str("the reply holds more than one answer"),
            Self::Broken(_, reason) | Self::Other(reason) => f.write_str(reason),
        }
    }
}

/// A completion from the closing tag of the think block that it opens with, if it does.
pub fn reply(completion: &str) -> Result<&str, Malformed<'_>> {
    if completion.len() > limits::COMPLETION_BYTES {
        return Err(Malformed::TooLong);
    }
    let text = completion.trim_start_matches('\u{feff}').trim_start();
    let Some([_, closing]) = THINKING.iter().find(|[opening, _]| text.starts_with(opening)) else {
        return Ok(text);
    };
    let end = memmem::find(text.as_bytes(), closing.as_bytes()).ok_or(Malformed::StillThinking)?;
    Ok(&text[end..])
}

/// What follows the first tag that ends reasoning, or else all.
pub fn after_reasoning(reply: &str) -> &str {
    let ends = THINKING.iter().filter_map(|[_, closing]| Some(reply.find(closing)? + closing.len()));
    &reply[ends.min().unwrap_or(0)..]
}

fn ends_reasoning(text: &str) -> bool {
    THINKING.iter().any(|[_, closing]| text.starts_with(closing))
}

/// The reason given by a completion that asks for a person with `{"escalate": "why"}`, in place of an answer.
pub fn escalation(completion: &str) -> Option<String> {
    plea(completion, "escalate")
}

/// The reason given by a completion that is only `{"NAME": "why"}`.
pub(crate) fn plea(completion: &str, name: &str) -> Option<String> {
    let json = json_in(reply(completion).ok()?, &[name]).ok()?;
    let mut fields: std::collections::BTreeMap<String, String> = serde_json::from_str(json).ok()?;
    fields.remove(name).filter(|why| fields.is_empty() && !why.trim().is_empty())
}

/// From a reply's first bracket to its last. If that is one JSON value, [`json_in`] would find just that.
pub fn likely_json(reply: &str) -> Option<&str> {
    let bytes = reply.as_bytes();
    let (start, last) = (memchr2(b'{', b'[', bytes)?, memchr::memrchr2(b'}', b']', bytes)?);
    let is_alone = starts_line(reply, start) && memchr3(b'{', b'[', b'<', &bytes[last..]).is_none();
    reply.get(start..=last).filter(|json| is_alone && opens_records(json))
}

/// The one answer among a reply's JSON. Any that starts a line is an answer, and so is any within a
/// sentence that has a field with one of these `names`, unless it only leads up to one that starts a line.
pub fn json_in<'c>(reply: &'c str, names: &[&str]) -> Result<&'c str, Malformed<'c>> {
    let (mut found, mut at, mut has_thought) = (Err(Malformed::Nothing), 0, false);
    let mut has_led = false;
    while let Some(start) = memchr3(b'{', b'[', b'<', &reply.as_bytes()[at..]).map(|next| at + next) {
        let rest = &reply[start..];
        at = start + 1;
        // Some chat templates open the think block in the prompt.
        if !has_thought && ends_reasoning(rest) {
            (found, has_thought, has_led) = (Err(Malformed::Nothing), true, false);
        }
        let leads = opens_records(rest) && starts_line(reply, start);
        if !leads && !opens_field(rest) {
            continue;
        }
        let json = &rest[..extent(rest)];
        at = start + json.len();
        if leads && !std::mem::replace(&mut has_led, true) {
            found = Ok(json);
        } else if leads || names.iter().any(|name| json.contains(&format!("\"{name}\""))) {
            found = if let Err(Malformed::Nothing) = found { Ok(json) } else { Err(Malformed::Several) };
        }
    }
    found
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty()
        || before.ends_with(['\n', '\r'])
        || [FENCE, "```json"]
            .iter()
            .chain(THINKING.iter().map(|[_, closing]| closing))
            .any(|mark| before.ends_with(mark))
}

/// An object, or a list of them. A Markdown link, a footnote or a `{placeholder}` is neither.
fn opens_records(text: &str) -> bool {
    let is_placeholder = |rest: &str| {
        rest.starts_with(char::is_alphabetic)
            && rest
                .trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'))
                .starts_with('}')
    };
    text.starts_with("[]") || within_list(text).strip_prefix('{').is_some_and(|rest| !is_placeholder(rest))
}

fn opens_field(text: &str) -> bool {
    within_list(text).strip_prefix('{').is_some_and(|rest| rest.trim_ascii_start().starts_with('"'))
}

fn within_list(text: &str) -> &str {
    text.strip_prefix('[').map_or(text, str::trim_ascii_start)
}

/// The length of the value that `text` opens with, which need not be valid. One that is never closed
/// runs to the end of its code fence or think block, so that no object within it is taken for an answer.
fn extent(text: &str) -> usize {
    let (bytes, mut depth, mut is_quoted, mut at) = (text.as_bytes(), 0_usize, false, 0);
    while let Some(&byte) = bytes.get(at) {
        match (byte, is_quoted) {
            (b'\\', true) => at += 1,
            (b'"', _) | (b'\n', true) => is_quoted = !is_quoted,
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) if depth == 1 => return at + 1,
            (b'}' | b']', false) => depth -= 1,
            (b'`' | b'<', false) if text[at..].starts_with(FENCE) || ends_reasoning(&text[at..]) => {
                return at;
            }
            _ => {}
        }
        at += 1;
    }
    text.len()
}
