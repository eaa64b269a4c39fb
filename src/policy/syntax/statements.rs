//! Cuts a file into statements, and bounds their nesting before the parser recurses into it.

use std::ops::Range;

use crate::{Layer, limits};

pub enum Statement {
    Line(Range<usize>),
    /// A line that must not be parsed: the place and the reason.
    Broken(Range<usize>, Range<usize>, String),
    /// The text of a `##` line.
    Intent(Range<usize>),
    OpenBrace(usize),
    CloseBrace(usize),
}

/// A `message` or `hint` string holds expressions, so brackets and strings nest within it.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Bracket(u8),
    Template,
    Hole,
}

pub fn split(text: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut at = 0;
    loop {
        at = text.len() - text[at..].trim_start().len();
        let (statement, end) = match text.as_bytes()[at..] {
            [] => return statements,
            [b'#', b'#', ..]
                if text[..at].rsplit('\n').next().is_some_and(|before| before.trim().is_empty()) =>
            {
                (Some(Statement::Intent(at + 2..line_end(text, at))), line_end(text, at))
            }
            [b'#', ..] => (None, line_end(text, at)),
            [b'{', ..] => (Some(Statement::OpenBrace(at)), at + 1),
            [b'}', ..] => (Some(Statement::CloseBrace(at)), at + 1),
            _ => match line(text, at) {
                Ok(end) => (Some(Statement::Line(at..at + text[at..end].trim_end().len())), end),
                Err((place, reason, end)) => {
                    (Some(Statement::Broken(at..end, place..place + 1, reason)), end)
                }
            },
        };
        statements.extend(statement);
        at = end;
    }
}

fn line_end(text: &str, from: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[from..]).map_or(text.len(), |length| from + length)
}

/// Where the statement ends; or else the place of a mistake, the reason, and where to go on.
fn line(text: &str, start: usize) -> Result<usize, (usize, String, usize)> {
    let bytes = text.as_bytes();
    let has_template = ["message", "hint"].iter().any(|keyword| text[start..].starts_with(keyword));
    let mut open: Vec<(Open, usize)> = Vec::new();
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        let innermost = open.last().map(|(open, _)| *open);
        let give_up = |reason: String| Err((at, reason, line_end(text, at)));
        match (innermost, byte) {
            (None, b'{') if wants_value(&text[start..at]) => {
                return give_up("braces make no value here: a list is written `[…]`, and a table of values is a collection".to_owned());
            }
            (None, b'\n' | b'{' | b'}' | b'#') => return Ok(at),
            (Some(_), b'\n') if open[0].0 == Open::Template || starts_statement(&text[at + 1..]) => break,
            (Some(Open::Template), b'\\') if bytes[at..].starts_with(b"\\u{") => at += 2,
            (Some(Open::Template), b'\\') if bytes.get(at + 1) != Some(&b'\n') => at += 1,
            (Some(Open::Template), b'{') if bytes.get(at + 1) == Some(&b'{') => at += 1,
            (Some(Open::Template), b'{') => open.push((Open::Hole, at)),
            (Some(Open::Template), b'"') | (Some(Open::Hole), b'}') => _ = open.pop(),
            (Some(Open::Template), _) => {}
            (Some(_), b'{' | b'}') => break,
            (Some(_), b'#') => at = line_end(text, at) - 1,
            (None, b'"') if has_template => open.push((Open::Template, at)),
            (_, b'"' | b'\'') => match string_end(text, at) {
                Some(end) => at = end,
                None if innermost == Some(Open::Hole) => break,
                None => return give_up("this string is not closed on its line".to_owned()),
            },
            (_, b'(') => open.push((Open::Bracket(b')'), at)),
            (_, b'[') => open.push((Open::Bracket(b']'), at)),
            (Some(Open::Bracket(closer)), b')' | b']') if closer == byte => _ = open.pop(),
            (_, b')' | b']') => return give_up(format!("this `{}` closes nothing", byte as char)),
            _ => {}
        }
        if open.len() > limits::BRACKETS {
            let reason = format!("brackets are nested deeper than the limit of {}", limits::BRACKETS);
            return Err((at, reason, line_end(text, at)));
        }
        at += 1;
    }
    let end = at.min(text.len());
    match open.last() {
        None => Ok(end),
        Some(&(_, place)) => {
            let end = if open[0].0 == Open::Template { line_end(text, end) } else { end };
            Err((place, format!("this `{}` is never closed", bytes[place] as char), end))
        }
    }
}

/// Whether a `{` after this is Python's set or dict, and not the start of a rule's clauses.
fn wants_value(before: &str) -> bool {
    let mut words = before.split_whitespace();
    words.next().and_then(Layer::from_keyword).is_none()
        && words.next_back().is_some_and(|last| last == "in" || last.ends_with(['=', '?']))
}

/// Whether a line cannot go on an expression, so that a bracket above it was left open.
fn starts_statement(line: &str) -> bool {
    let keywords = [
        "let ",
        "def ",
        "require ",
        "criterion ",
        "message \"",
        "validator ",
        "assertion ",
        "rubric ",
        "hitl ",
    ];
    keywords.iter().any(|keyword| line.trim_start_matches([' ', '\t']).starts_with(keyword))
}

/// The closing quote of the string that opens at `start`. It agrees with `string` in the grammar.
fn string_end(text: &str, start: usize) -> Option<usize> {
    let (before, bytes) = (&text[..start], text.as_bytes());
    let raw = before
        .strip_suffix('r')
        .is_some_and(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || c == '_'));
    let escaped_quotes = before.ends_with('\\');
    let mut at = start + 1;
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' if escaped_quotes && bytes.get(at + 1) == Some(&b'"') => return Some(at + 1),
            _ if escaped_quotes => {}
            b'\\' if !raw && bytes.get(at + 1) != Some(&b'\n') => at += 1,
            quote if quote == bytes[start] => return Some(at),
            _ => {}
        }
        at += 1;
    }
}
