//! Carries the comments within a YAML record over to the text that replaces it.

use std::ops::Range;

use super::edits::Edits;
use super::yaml_splice::quoted_len;
use crate::facts::{Content, Tree, pointer};
use crate::materials::yaml::parse_tree;

struct Comment<'t> {
    text: &'t str,
    /// Of the value that it stands after, or on a line of its own above.
    pointer: String,
    is_above: bool,
}

/// `new` with the comments of `old`, each by its field or else that field's nearest parent. Both start at
/// `column`, and `new` has each of its texts on one line.
pub fn carry_over(old: &str, new: String, column: usize, newline: &str) -> String {
    if !old.contains('#') {
        return new;
    }
    let [old, mut new] = [old, &new].map(|text| " ".repeat(column) + text);
    let (Some(comments), Ok(tree)) = (comments_in(&old), parse_tree(&new)) else {
        return new.split_off(column);
    };
    let (lines, mut insertions) = (Edits::new(&new), Vec::new());
    let is_flow = new[column..].starts_with('{');
    for Comment { text, pointer, is_above } in comments {
        let at = start_of(&tree, &pointer);
        let line = lines.line_start(at)..lines.line_end(at);
        let margin = &new[line.start..line.end - new[line.clone()].trim_start().len()];
        insertions.push(match is_above && (line.start > 0 || column == 0) {
            // What follows it on its line may be the rest of a list.
            _ if is_flow => (column + 1, format!(" {text}{newline}{margin} ")),
            true => (line.start, format!("{margin}{text}{newline}")),
            false => (line.end, format!(" {text}")),
        });
    }
    insertions.sort_by_key(|(at, _)| *at);
    let (mut out, mut copied) = (String::new(), column);
    for (at, text) in insertions {
        out.extend([&new[copied..at], &text]);
        copied = at;
    }
    out + &new[copied..]
}

fn comments_in(text: &str) -> Option<Vec<Comment<'_>>> {
    // An alias may name an anchor in another record. As a word, it takes the same room.
    let plain = text.replace('*', "_").replace("<<", "__");
    let (mut words, mut comments, mut end) = (Vec::new(), Vec::new(), 0);
    words_in(&parse_tree(&plain).ok()?, "", &mut words);
    let parts = |(word, at): (_, String)| without_comments(text, word).map(move |part| (part, at.clone()));
    let mut words: Vec<_> = words.into_iter().flat_map(parts).collect();
    words.push((text.len()..text.len(), words.last().map(|(_, last)| last.clone()).unwrap_or_default()));
    for (position, (word, next)) in words.iter().enumerate() {
        let mut at = end;
        while let Some(start) = text.get(at..word.start).and_then(|gap| Some(at + gap.find('#')?)) {
            at = text[start..].find(['\n', '\r']).map_or(text.len(), |len| start + len);
            let is_above = position == 0 || text[end..start].contains(['\n', '\r']);
            let pointer = if is_above { next } else { &words[position - 1].1 };
            comments.push(Comment { text: &text[start..at], pointer: pointer.clone(), is_above });
        }
        end = end.max(word.end);
    }
    Some(comments)
}

/// The parser's place for a scalar takes in a comment after its closing quote, or after a block's `|`.
fn without_comments(text: &str, word: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let own = text[word.clone()].trim_end();
    let (first, rest) = match own.bytes().next() {
        Some(b'"' | b'\'') => (quoted_len(own), None),
        Some(b'|' | b'>') => (1, own.find(['\n', '\r'])),
        _ => (own.len(), None),
    };
    let rest = rest.map(|rest| word.start + rest..word.start + own.len());
    std::iter::once(word.start..word.start + first).chain(rest)
}

/// The names and the scalars in order, each with its pointer.
fn words_in(tree: &Tree<'_>, at: &str, words: &mut Vec<(Range<usize>, String)>) {
    match &tree.content {
        Content::Map(members) => {
            for member in members {
                let at = pointer::join(at, &member.name);
                words.push((member.name_span.range(), at.clone()));
                words_in(&member.value, &at, words);
            }
        }
        Content::List(elements) => {
            for (position, element) in elements.iter().enumerate() {
                words_in(element, &pointer::join(at, &position.to_string()), words);
            }
        }
        // A value that is left out has no place of its own.
        Content::Plain(text) if text.is_empty() || tree.span.range().is_empty() => {}
        _ => words.push((tree.span.range(), at.to_owned())),
    }
}

/// Where the field's name or the element starts.
fn start_of(mut tree: &Tree<'_>, at: &str) -> usize {
    let mut start = tree.span.start;
    for segment in pointer::segments(at) {
        let Some(child) = tree.child(&segment) else { break };
        let member = tree.members().iter().find(|member| member.name == *segment);
        (start, tree) = (member.map_or(child.span, |member| member.name_span).start, child);
    }
    start as usize
}
