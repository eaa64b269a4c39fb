//! Finds how records are laid out in a YAML file, and edits them in kind.
//!
//! The reader gives a record's start. Its end is found here, as the reader's leaves out closing braces.

use std::ops::Range;

use super::comments::carry_over;
use super::edits::{Edits, Fate, Slot};
use super::inline::Inline;
use super::yaml::Block;
use crate::facts::Record;

/// What brings a record in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lead {
    Dash(usize),
    /// With the place of its `---`.
    Document(Option<usize>),
    Bracket,
    Comma,
}

pub fn splice(edits: &mut Edits<'_>, slots: &[Slot<'_>], added: &[&Record]) {
    let (text, newline, style) = (edits.text, edits.newline, style_of(edits));
    let write = |record: &Record, model: &str, column: usize| {
        if model.starts_with('{') {
            return flow(record, model);
        }
        let mut out = String::new();
        style.push(&mut out, &record.value(), column);
        out
    };
    let commented = |slot: &Slot<'_>, new: String| {
        let column = slot.span.start - text[..slot.span.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        carry_over(slot.old.map_or("", |_| &text[slot.span.clone()]), new, column, newline)
    };
    let (mut slots, mut leads, mut end) = (slots.to_vec(), Vec::new(), 0);
    for Slot { span, .. } in &mut slots {
        let lead = lead_in(text, end.min(span.start)..span.start);
        // A record's span starts at its anchor or tag.
        let first = text[span.clone()].split_whitespace().find(|word| !word.starts_with(['&', '!']));
        end = match lead {
            _ if first.is_some_and(|word| word.starts_with('{')) => flow_end(text, span.start),
            Lead::Bracket | Lead::Comma => span.end,
            Lead::Dash(dash) => block_end(edits, span.start, Some(dash - edits.line_start(dash))),
            Lead::Document(_) => block_end(edits, span.start, None),
        };
        span.end = end;
        leads.push(lead);
    }
    if slots.is_empty() && !added.is_empty() {
        let mut items = added.iter().map(|record| format!("- {}", write(record, "", 2)));
        match words(text, 0..text.len()).filter(|(_, word)| word.starts_with('[')).last() {
            Some((at, "[]")) if at == edits.line_start(at) => {
                edits.replace(at..at + 2, items.next().unwrap_or_default());
                edits.add_lines(at, items);
            }
            Some((at, _)) => {
                let items: Vec<_> = added.iter().map(|record| flow(record, "")).collect();
                edits.insert(at + 1, items.join(", "));
            }
            None => edits.append_lines(items),
        }
    }

    let (is_emptied, mut next) = (!slots.iter().any(Slot::stays), 0);
    // Whether the last record that stays takes the line ends below it for part of a text.
    let mut is_open_ended = false;
    for run in leads.chunk_by(|_, lead| *lead == Lead::Comma) {
        let run_slots = &slots[next..next + run.len()];
        next += run.len();
        let (Slot { span, fate, .. }, is_last) = (&run_slots[0], next == slots.len());
        let (added, model) = (if is_last { added } else { &[] }, &text[span.clone()]);
        let is_adjacent = |at: usize, mark: &str| text[at..span.start].trim_end() == mark;
        let start = match run[0] {
            Lead::Bracket | Lead::Comma => {
                edits.bracketed(run_slots, added, &flow, &commented);
                continue;
            }
            Lead::Dash(dash) => dash,
            Lead::Document(mark) => mark.filter(|at| is_adjacent(*at, "---")).unwrap_or(span.start),
        };
        let column = span.start - edits.line_start(span.start);
        match fate {
            Fate::Keep => {}
            Fate::Replace(record) => {
                edits.replace(span.clone(), commented(&run_slots[0], write(record, model, column)))
            }
            // An empty file is not readable.
            Fate::Remove if is_emptied && is_last => {
                edits.replace(if run[0] == Lead::Dash(start) { start } else { span.start }..span.end, "[]");
            }
            Fate::Remove if is_open_ended => {
                edits.replace(edits.line_start(start)..after_blank_lines(text, span.end), "");
            }
            Fate::Remove => edits.remove_lines(start..span.end),
        }
        if run_slots[0].stays() {
            is_open_ended = matches!(fate, Fate::Keep) && counts_line_ends(model, text.ends_with('\n'));
        }
        if !added.is_empty() {
            let margin = &text[edits.line_start(start)..start];
            let (lead, column) = match run[0] {
                Lead::Dash(_) if is_adjacent(start, "-") => {
                    (margin.to_owned() + &text[start..span.start], column)
                }
                Lead::Dash(_) => (format!("{margin}- "), margin.len() + 2),
                _ => (format!("---{newline}"), 0),
            };
            let gap = slots.iter().nth_back(1).and_then(|previous| text.get(previous.span.end..start));
            let is_spaced = gap.is_some_and(|gap| gap.contains(&newline.repeat(2)));
            let items = added.iter().map(|record| format!("{lead}{}", write(record, model, column)));
            let below = after_blank_lines(text, span.end);
            if is_open_ended && text[..below].ends_with('\n') {
                edits.insert(below, items.map(|item| item + newline).collect::<String>());
            } else {
                let blank = if is_spaced { newline } else { "" };
                edits.add_lines(span.end, items.map(|item| format!("{blank}{item}")));
            }
        }
    }
}

/// Whether a record may end in a block of text that would change with the line ends below it.
fn counts_line_ends(record: &str, file_has_last_one: bool) -> bool {
    let indicators = record.split_whitespace().filter_map(|word| word.strip_prefix(['|', '>']));
    indicators
        .filter(|rest| rest.chars().all(|c| c == '+' || c.is_ascii_digit()))
        .any(|rest| rest.contains('+') || !file_has_last_one)
}

/// The start of the first line that is not blank, after the one that holds `at`.
fn after_blank_lines(text: &str, at: usize) -> usize {
    let lines = text[at..].split_inclusive('\n').enumerate();
    at + lines
        .take_while(|(below, line)| *below == 0 || line.trim().is_empty())
        .map(|(_, line)| line.len())
        .sum::<usize>()
}

pub fn has_aliases(text: &str) -> bool {
    let mut events = saphyr_parser::Parser::new_from_str(text).map_while(Result::ok);
    text.contains('&') && events.any(|(event, _)| matches!(event, saphyr_parser::Event::Alias(_)))
}

fn flow(record: &Record, model: &str) -> String {
    Inline::yaml(model).write(&record.value())
}

/// The words outside comments, and their places, in a stretch that holds no values.
fn words(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let on_line = |line| str::split_whitespace(line).take_while(|word| !word.starts_with('#'));
    text[range].lines().flat_map(on_line).map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn lead_in(text: &str, gap: Range<usize>) -> Lead {
    words(text, gap).fold(Lead::Document(None), |lead, (at, word)| match word {
        "-" => Lead::Dash(at),
        "---" => Lead::Document(Some(at)),
        "..." => Lead::Document(None),
        _ if word.starts_with('[') => Lead::Bracket,
        _ if word.starts_with(',') => Lead::Comma,
        _ => lead,
    })
}

/// The end of a record's last line. Comments below it are left out, unless they stand further in than its
/// fields, where they may be lines of a text.
fn block_end(edits: &Edits<'_>, start: usize, dash_column: Option<usize>) -> usize {
    let (column, mut end) = (start - edits.line_start(start), edits.line_end(start));
    let mut at = end;
    for line in edits.text[end..].split_inclusive(['\n', '\r']) {
        let content = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        if !(content.is_empty() || content.starts_with('#') && indent <= column) {
            let is_marker = indent == 0 && matches!(content.split_whitespace().next(), Some("---" | "..."));
            if is_marker || dash_column.is_some_and(|dash| indent <= dash) {
                break;
            }
            end = edits.line_end(at);
        }
        at += line.len();
    }
    end
}

/// Just past the brace that closes the one at `start`.
fn flow_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let (mut at, mut depth, mut in_plain) = (start, 0, false);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'}' | b']' if depth == 1 => return at,
            b'{' | b'[' => (depth, in_plain) = (depth + 1, false),
            b'}' | b']' => (depth, in_plain) = (depth - 1, false),
            b',' => in_plain = false,
            b':' => in_plain &= !bytes.get(at).is_some_and(u8::is_ascii_whitespace),
            b'#' if bytes[at - 2].is_ascii_whitespace() => at += text[at..].find('\n').unwrap_or(0),
            b'&' | b'!' if !in_plain => at += text[at..].find([' ', '\n', ',', ']', '}']).unwrap_or(0),
            b'"' | b'\'' if !in_plain => at += quoted_len(&text[at - 1..]) - 1,
            _ => in_plain |= !byte.is_ascii_whitespace(),
        }
    }
    text.len()
}

/// The length of the quoted text that `text` opens with.
pub fn quoted_len(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while let Some(&byte) = bytes.get(at) {
        match (bytes[0], byte, bytes.get(at + 1)) {
            (b'"', b'\\', _) | (b'\'', b'\'', Some(b'\'')) => at += 2,
            (quote, byte, _) if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

/// The indents of the file's first nested map and list.
fn style_of(edits: &Edits<'_>) -> Block {
    let lines = edits.text.lines().filter(|line| !matches!(line.trim().bytes().next(), None | Some(b'#')));
    let (mut map, mut list) = (None, None);
    for (name, below) in lines.clone().zip(lines.skip(1)).filter(|(name, _)| name.ends_with(':')) {
        let column = name.len() - name.trim_start_matches([' ', '-']).len();
        let indent = (below.len() - below.trim_start().len()).checked_sub(column);
        if below.trim_start().starts_with("- ") {
            list = list.or(indent);
        } else {
            map = map.or(indent.filter(|indent| *indent > 0));
        }
    }
    let map_indent = map.or(list.filter(|indent| *indent > 0)).unwrap_or(2);
    Block { newline: edits.newline, map_indent, list_indent: list.unwrap_or(map_indent) }
}
