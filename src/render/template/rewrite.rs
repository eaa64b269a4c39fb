//! Rewrites a template's source, so that its arithmetic is exact and its lines end where they are seen to.
//!
//! minijinja calculates in binary floats, and orders an object after every number whatever it holds. So each
//! operator becomes a filter of ours: `a + b > 1.5` is run as `a |__add( b )|__gt( ("1.5"|__decimal) )`.

use std::ops::Range;

use minijinja::Environment;

use super::tags::Tag;
use crate::diagnostic::Diagnostic;
use crate::render::limits::CHAIN;

pub struct Rewritten {
    pub text: String,
    /// For each stretch that was kept: where it starts here, and what it was in the original.
    kept: Vec<(usize, Range<usize>)>,
}

/// Replacements, in the order of the source.
pub type Edits = Vec<(Range<usize>, String)>;

/// Where a chain passes its limit.
pub struct TooLong(pub usize);

impl TooLong {
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::error(
            "too_large",
            format!("this chain has more than the limit of {CHAIN} operators or `elif`s"),
        )
        .with_help("work it out in parts with `set`, or in a loop".to_owned())
    }
}

impl Rewritten {
    /// From `start` on. A template with a syntax error is left as it is, to be reported when it is used.
    pub fn new(environment: &Environment<'_>, source: &str, start: usize) -> Result<Self, TooLong> {
        let error_before = |end: usize| environment.template_from_str(&source[start..end]).err();
        let is_cut_off =
            |error: minijinja::Error| error.detail().is_some_and(|why| why.contains("end of input"));
        let (source, edits) = match edits(source, start) {
            Ok(edits) if error_before(source.len()).is_none() => (source, edits),
            Ok(_) => (source, Edits::new()),
            Err(TooLong(at)) if error_before(at).is_none_or(is_cut_off) => return Err(TooLong(at)),
            // A bracket that is never closed only makes its tag look long.
            Err(TooLong(at)) => (&source[..at], Edits::new()),
        };
        let (mut own, mut from) = (Self { text: String::new(), kept: Vec::new() }, start);
        for (replaced, text) in edits.into_iter().chain([(source.len()..source.len(), String::new())]) {
            own.kept.push((own.text.len(), from..replaced.start));
            own.text.extend([&source[from..replaced.start], &text]);
            from = replaced.end;
        }
        Ok(own)
    }

    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let back = |offset: usize| {
            let (start, was) = &self.kept[self.kept.partition_point(|(start, _)| *start <= offset) - 1];
            was.end.min(was.start + offset - start)
        };
        back(range.start)..back(range.end)
    }
}

fn edits(source: &str, mut at: usize) -> Result<Edits, TooLong> {
    let (mut edits, mut line_has_text) = (Edits::new(), false);
    // The `elif`s of all the `if`s that are open, and how many there were when each was opened.
    let (mut branches, mut before) = (0, Vec::new());
    while let Some(open) = next_tag(source, at) {
        let text = &source[at..open];
        line_has_text = match text.rsplit_once('\n') {
            Some((_, last)) => !last.trim().is_empty(),
            None => line_has_text || !text.trim().is_empty(),
        };
        let (kind, inside) = (source.as_bytes()[open + 1], &source[open + 2..]);
        match (kind, first_word(inside)) {
            (b'%', "if") => before.push(branches),
            (b'%', "elif") if branches == CHAIN => return Err(TooLong(open)),
            (b'%', "elif") => branches += 1,
            (b'%', "endif") => branches = before.pop().unwrap_or(0),
            _ => {}
        }
        let close = match kind {
            b'#' => inside.find("#}").map_or(source.len(), |length| open + 2 + length),
            b'%' if first_word(inside) == "raw" => end_of_raw(source, open),
            _ => Tag::new(source, &mut edits).rewrite(open + 2, kind == b'%')?,
        };
        // A line that holds only tags leaves nothing. After any other, the line break stays.
        let keeps_break = line_has_text || kind == b'%' && first_word(inside) == "raw";
        if kind != b'{' && keeps_break && !source[..close].ends_with(['-', '+']) {
            edits.push((close..close, "+".to_owned()));
        }
        line_has_text |= kind == b'{';
        at = source.len().min(close + 2);
        // Spaces that nobody sees would leave a blank line, which ends a table.
        let rest = source[at..].trim_start_matches([' ', '\t']);
        if !line_has_text && rest.starts_with(['\r', '\n']) {
            edits.push((at..source.len() - rest.len(), String::new()));
        }
    }
    Ok(edits)
}

fn next_tag(source: &str, from: usize) -> Option<usize> {
    let is_opening = |pair: &[u8]| matches!(pair, [b'{', b'{' | b'%' | b'#']);
    source.as_bytes()[from..].windows(2).position(is_opening).map(|length| from + length)
}

fn first_word(inside: &str) -> &str {
    let inside = inside.trim_start_matches(['-', '+']).trim_start();
    inside.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

fn end_of_raw(source: &str, open: usize) -> usize {
    let mut tags = source[open..].match_indices("{%").map(|(length, _)| open + length + 2);
    let end = tags.find(|at| first_word(&source[*at..]) == "endraw");
    end.and_then(|at| Some(at + source[at..].find("%}")?)).unwrap_or(source.len())
}
