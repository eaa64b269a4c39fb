//! A document as GitHub's Markdown. Agents read it raw, so only what would turn into markup is escaped.

use std::borrow::Cow;

use quick_xml::escape::partial_escape;

use super::views::labelled;
use super::{Block, Document, Table};

pub(super) const BULLET: &str = "•";
/// Opens a line of a page's header or footer, so that it joins no section when the Markdown is read.
pub(super) const MARGIN: &str = "<div class=\"page-margin\">";

impl Document {
    /// Its content as Markdown.
    pub fn markdown(&self) -> String {
        markdown_of(&self.blocks)
    }
}

pub(super) fn markdown_of(blocks: &[Block]) -> String {
    let mut out = String::new();
    // The list items that are open: each one's depth, and the column where its text starts.
    let mut open: Vec<(u8, usize)> = Vec::new();
    for block in blocks {
        let item = list_item(block);
        let follows_sibling = item.is_some_and(|(_, depth, _)| open.iter().any(|(open, _)| *open == depth));
        if !out.is_empty() && !follows_sibling {
            out.push('\n');
        }
        open.retain(|(open, _)| item.is_some_and(|(_, depth, _)| *open < depth));
        if let Some((marker, depth, text)) = item {
            let indent = open.last().map_or(0, |(_, column)| *column);
            let column = indent + marker.len() + 1;
            out.extend([&" ".repeat(indent), marker, " "]);
            paragraph(text, column, &mut out);
            open.push((depth, column));
            continue;
        }
        match block {
            Block::Heading { level, label, text } => {
                heading(*level, &labelled(label.as_deref(), text), &mut out)
            }
            Block::Paragraph { label: Some(label), text, .. } if label.starts_with("[^") => {
                out.extend([label, " "]);
                paragraph(text, 4, &mut out);
            }
            Block::Paragraph { label, text, .. } => paragraph(&labelled(label.as_deref(), text), 0, &mut out),
            Block::Code { info, text } => {
                let longest = text.split(|other| other != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                out.extend([&fence, &info.replace('`', ""), "\n", text, "\n", &fence, "\n"]);
            }
            Block::Table(rows) => table(rows, &mut out),
            Block::Margin { text } => out.extend([MARGIN, &partial_escape(text), "</div>\n"]),
        }
    }
    out
}

/// The marker, depth and text of an item whose label Markdown has a marker for.
fn list_item(block: &Block) -> Option<(&str, u8, &str)> {
    let Block::Paragraph { label: Some(label), depth, text } = block else { return None };
    let is_number = label.strip_suffix(['.', ')']).is_some_and(is_item_number);
    (label == BULLET || is_number).then_some((if is_number { label } else { "-" }, *depth, text))
}

fn is_item_number(text: &str) -> bool {
    (1..=9).contains(&text.len()) && text.bytes().all(|digit| digit.is_ascii_digit())
}

fn heading(level: u8, text: &str, out: &mut String) {
    let text = text.replace(['\n', '\r'], " ");
    let text = escaped(&text);
    // Marks at the end, after a space, would be taken for the heading's closing ones.
    let before_marks = text.trim_end_matches('#');
    let closes =
        before_marks.len() < text.len() && (before_marks.is_empty() || before_marks.ends_with([' ', '\t']));
    out.extend([&"######"[..usize::from(level.clamp(1, 6))], " ", &text, if closes { " #\n" } else { "\n" }]);
}

fn paragraph(text: &str, indent: usize, out: &mut String) {
    let text = escaped(text);
    for (index, line) in lines(&text).enumerate() {
        if index > 0 {
            out.extend(["  \n", &" ".repeat(indent)]);
        }
        match block_mark(line) {
            Some(at) => out.extend([&line[..at], "\\", &line[at..]]),
            None => out.push_str(line),
        }
    }
    out.push('\n');
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

/// Where a line has a mark that would start a heading, a list, a quote, a rule or the like.
fn block_mark(line: &str) -> Option<usize> {
    let ends_word = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t']);
    let only = |marks: &str| line.chars().all(|mark| marks.contains(mark) || mark == ' ' || mark == '\t');
    let starts_block = match line.bytes().next()? {
        b'0'..=b'9' => {
            let at = line.find(['.', ')'])?;
            return (is_item_number(&line[..at]) && ends_word(&line[at + 1..])).then_some(at);
        }
        b'>' => true,
        b'#' => ends_word(line.trim_start_matches('#')),
        b'+' | b'*' => ends_word(&line[1..]),
        b'-' => ends_word(&line[1..]) || only("-|:"),
        b'|' | b':' => only("-|:"),
        b'=' | b'_' => only("=_"),
        b'[' => line.contains("]:") || ["[ ]", "[x]", "[X]"].iter().any(|task| line.starts_with(task)),
        _ => false,
    };
    starts_block.then_some(0)
}

/// With a backslash before whatever would be a tag, a link, an entity, code or emphasis.
pub(super) fn escaped(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| matches!(byte, b'\\' | b'<' | b'&' | b']' | b'*' | b'`' | b'~' | b'_')) {
        return text.into();
    }
    let pairs = ['*', '`', '~', '_'].map(|mark| (mark, text.matches(mark).nth(1).is_some()));
    let mut out = String::with_capacity(text.len() + 8);
    let (mut previous, mut escaped_previous) = (' ', false);
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let paired = pairs.contains(&(character, true));
        let escape = match character {
            '\\' => !rest.starts_with(|next: char| next.is_alphanumeric()),
            '<' => rest.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next)),
            '&' => rest
                .trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '#')
                .starts_with(';'),
            '(' => previous == ']',
            '_' if previous == '_' => escaped_previous,
            // One within a word, or before a space, opens nothing: `unit_price`, and a form's `____`.
            '_' => {
                let opens = rest.trim_start_matches('_').starts_with(|next: char| !next.is_whitespace());
                paired && opens && !previous.is_alphanumeric()
            }
            _ => paired,
        };
        if escape {
            out.push('\\');
        }
        out.push(character);
        (previous, escaped_previous) = (character, escape);
    }
    out.into()
}

/// The first row stands as the header, which Markdown cannot do without.
fn table(table: &Table, out: &mut String) {
    let longest = table.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    for (index, mut row) in table.grid().enumerate() {
        if index == 0 {
            row.resize(row.len().max(longest), "");
        }
        for text in &row {
            out.push_str("| ");
            cell(text, out);
            out.push(' ');
        }
        out.push_str("|\n");
        if index == 0 {
            out.extend([&"| --- ".repeat(row.len()), "|\n"]);
        }
    }
}

fn cell(text: &str, out: &mut String) {
    let text = escaped(text);
    if memchr::memchr3(b'|', b'\n', b'\r', text.as_bytes()).is_none() {
        return out.push_str(&text);
    }
    out.push_str(&lines(&text).collect::<Vec<_>>().join("<br>").replace('|', "\\|"));
}
