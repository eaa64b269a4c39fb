//! YAML, as trees in which every scalar keeps its text.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use saphyr_parser::{Event, Marker, ScalarStyle, StrInput, Tag};

use super::{CHUNK_BYTES, Cursor, Parsed, Target, Unreadable};
use crate::diagnostic::{Position, Span};
use crate::facts::{Batch, Builder, Content, Member, Tree};
use crate::limits;

/// Parses a file that holds one document. An empty one is null.
pub fn parse_tree(text: &str) -> Result<Tree<'_>, Unreadable> {
    let mut parser = Parser::new(text);
    let Some(first) = parser.next_document()? else {
        return Ok(Tree { span: Span::default(), content: Content::Null });
    };
    let tree = parser.tree(first, 0)?;
    match parser.next_document()? {
        Some((_, span)) => Err(Unreadable::at(span.start as usize, "a second YAML document starts here")),
        None => Ok(tree),
    }
}

/// Reads documents that are each a list of records, or one record.
pub fn read_records(text: &str, target: Target<'_>) -> Result<Parsed, Unreadable> {
    if text.trim().is_empty() {
        return Err(Unreadable::empty_file());
    }
    check_commas(text)?;
    let pieces = split_list(text);
    // A piece that is no list, or that fails on its own (an alias may reach back into another),
    // sends the whole file to one thread.
    let read_piece =
        |piece: &Range<usize>| read_whole(&text[piece.clone()], target).ok().filter(|(_, lists)| *lists);
    let apart: Option<Vec<_>> =
        if pieces.len() > 1 { pieces.par_iter().map(read_piece).collect() } else { None };
    let pieces: Vec<_> = match apart {
        Some(read) => pieces.iter().map(|piece| piece.start).zip(read).collect(),
        None => vec![(0, read_whole(text, target)?)],
    };
    let (mut parsed, mut cursor) = (Parsed::default(), Cursor::new(text));
    for (start, (batches, _)) in pieces {
        let position = cursor.advance_to(start);
        parsed.batches.extend(batches.into_iter().map(|batch| (batch, start as u64, position)));
    }
    Ok(parsed)
}

/// The parser holds all that stands within brackets before it gives any of it.
fn check_commas(text: &str) -> Result<(), Unreadable> {
    let mut start = 0;
    for end in memchr::memmem::find_iter(text.as_bytes(), b"\n-").chain([text.len()]) {
        let item = &text.as_bytes()[start..end];
        if item.len() > limits::YAML_COMMAS && bytecount::count(item, b',') > limits::YAML_COMMAS {
            let millions = limits::YAML_COMMAS / 1_000_000;
            let message = format!("this item has more than the limit of {millions} million commas");
            return Err(
                Unreadable::at(start, message).with_hint("start each record with `- `, or write JSON")
            );
        }
        start = end;
    }
    Ok(())
}

/// Cuts before items of a list that stands at the margin. Aliases share one budget, so a file with
/// anchors stays whole.
fn split_list(text: &str) -> Vec<Range<usize>> {
    let has_anchors = text.len() > CHUNK_BYTES && memchr::memmem::find(text.as_bytes(), b" &").is_some();
    let next_cut = |from: &usize| {
        let from = from + CHUNK_BYTES;
        memchr::memmem::find(text.as_bytes().get(from..).filter(|_| !has_anchors)?, b"\n- ")
            .map(|at| from + at + 1)
    };
    let cuts: Vec<_> = std::iter::successors(Some(0), next_cut).chain([text.len()]).collect();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Also tells whether every document was a list.
fn read_whole(text: &str, target: Target<'_>) -> Result<(Vec<Batch>, bool), Unreadable> {
    let (mut parser, mut cursor) = (Parser::new(text), Cursor::new(text));
    let (mut builder, mut batches, mut only_lists) = (Builder::new(target.shapes), Vec::new(), true);
    let mut add = |parser: &mut Parser<'_>, tree: &Tree<'_>| {
        parser.weight = 0;
        if tree.span.range().len() > limits::RECORD_BYTES {
            return Err(Unreadable::too_large(tree.span.start as usize));
        }
        let position: Position = cursor.advance_to(tree.span.start as usize);
        builder.add_tree(tree, target.shape, position);
        batches.extend(builder.is_full().then(|| builder.take()));
        Ok(())
    };
    while let Some(first) = parser.next_document()? {
        if matches!(first.0, Event::SequenceStart(..)) {
            while let Some(event) = parser.next_within()? {
                let tree = parser.tree(event, 0)?;
                add(&mut parser, &tree)?;
            }
        } else {
            let tree = parser.tree(first, 0)?;
            only_lists = false;
            if !tree.scalar().is_some_and(|value| value.is_null()) {
                add(&mut parser, &tree)?;
            }
        }
    }
    batches.push(builder.take());
    Ok((batches, only_lists))
}

struct Parser<'t> {
    text: &'t str,
    events: saphyr_parser::Parser<'t, StrInput<'t>>,
    /// A character's index and its byte offset. The parser counts characters.
    mark: (usize, usize),
    anchors: HashMap<usize, Anchor<'t>>,
    /// Bytes of memory in the trees made since this was last reset.
    weight: usize,
    /// Bytes of memory that anchors and aliases have copied.
    copied: usize,
    deepest: usize,
}

struct Anchor<'t> {
    tree: Tree<'t>,
    weight: usize,
    height: usize,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Self {
        let events = saphyr_parser::Parser::new_from_str(text);
        Self { text, events, mark: (0, 0), anchors: HashMap::default(), weight: 0, copied: 0, deepest: 0 }
    }

    fn offset(&mut self, marker: Marker) -> usize {
        let (index, offset) = self.mark;
        let moved = match marker.index().checked_sub(index) {
            Some(ahead) => self.text[offset..].char_indices().nth(ahead).map(|(at, _)| offset + at),
            None => self.text[..offset].char_indices().nth_back(index - marker.index() - 1).map(|(at, _)| at),
        };
        self.mark = moved.map_or(self.mark, |offset| (marker.index(), offset));
        moved.unwrap_or(self.text.len())
    }

    fn next(&mut self) -> Result<(Event<'t>, Span), Unreadable> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                let start = self.offset(span.start);
                Ok((event, (start..self.offset(span.end).max(start)).into()))
            }
            Some(Err(error)) => {
                let at = self.offset(*error.marker());
                let problem = Unreadable::at(at, format!("this is not valid YAML: {}", error.info()));
                Err(match advice(self.text, at, error.info()) {
                    Some(hint) => problem.with_hint(hint),
                    None => problem,
                })
            }
            None => Ok((Event::StreamEnd, Span::default())),
        }
    }

    /// The first event of the next document's value.
    fn next_document(&mut self) -> Result<Option<(Event<'t>, Span)>, Unreadable> {
        loop {
            match self.next()?.0 {
                Event::DocumentStart(_) => return self.next().map(Some),
                Event::StreamEnd => return Ok(None),
                _ => {}
            }
        }
    }

    /// The next event, unless it closes a list or a map.
    fn next_within(&mut self) -> Result<Option<(Event<'t>, Span)>, Unreadable> {
        let next = self.next()?;
        Ok(Some(next)
            .filter(|(event, _)| !matches!(event, Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd)))
    }

    fn tree(&mut self, (event, mut span): (Event<'t>, Span), depth: usize) -> Result<Tree<'t>, Unreadable> {
        let start = span.start as usize;
        if depth > limits::NESTING {
            return Err(Unreadable::too_deep(start));
        }
        if self.weight > 16 * limits::RECORD_BYTES {
            return Err(Unreadable::too_large(start));
        }
        let (weight_before, deepest_before) = (self.weight, std::mem::replace(&mut self.deepest, depth));
        self.weight += size_of::<Member<'_>>();
        let (content, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.weight += text.len();
                (scalar(text, style, tag.as_deref(), start)?, anchor)
            }
            Event::SequenceStart(anchor, _) => {
                let mut elements = Vec::new();
                while let Some(event) = self.next_within()? {
                    elements.push(self.tree(event, depth + 1)?);
                }
                span.end = elements.last().map_or(span.end, |last| last.span.end.max(span.end));
                (Content::List(elements), anchor)
            }
            Event::MappingStart(anchor, _) => (Content::Map(self.members(&mut span, depth + 1)?), anchor),
            Event::Alias(anchor) => (self.expand(anchor, start, depth)?, 0),
            _ => (Content::Null, 0),
        };
        let tree = Tree { span, content };
        if anchor != 0 {
            let weight = self.weight - weight_before;
            self.charge(weight, start)?;
            self.anchors.insert(anchor, Anchor { tree: tree.clone(), weight, height: self.deepest - depth });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(tree)
    }

    fn members(&mut self, span: &mut Span, depth: usize) -> Result<Vec<Member<'t>>, Unreadable> {
        let (mut members, mut merged) = (Vec::new(), Vec::new());
        while let Some(event) = self.next_within()? {
            let key = self.tree(event, depth)?;
            let event = self.next()?;
            let value = self.tree(event, depth)?;
            span.end = span.end.max(key.span.end).max(value.span.end);
            match key.content {
                Content::Plain(name) if name == "<<" && merged.is_empty() => merged = merge_sources(value)?,
                Content::Plain(name) if name == "<<" => {
                    return Err(Unreadable::at(key.span.start as usize, "`<<` is given more than once"));
                }
                Content::Plain(name) | Content::Text(name) => {
                    members.push(Member { name, name_span: key.span, value })
                }
                _ => return Err(Unreadable::at(key.span.start as usize, "a field's name must be text")),
            }
        }
        for source in merged {
            let taken: HashSet<_> = members.iter().map(|member| member.name.clone()).collect();
            members.extend(source.into_iter().filter(|member| !taken.contains(&member.name)));
        }
        Ok(members)
    }

    fn expand(&mut self, anchor: usize, at: usize, depth: usize) -> Result<Content<'t>, Unreadable> {
        let Some(&Anchor { weight, height, .. }) = self.anchors.get(&anchor) else {
            return Err(Unreadable::at(at, "this alias names no finished value"));
        };
        if depth + height > limits::NESTING {
            return Err(Unreadable::too_deep(at));
        }
        self.charge(weight, at)?;
        (self.weight, self.deepest) = (self.weight + weight, depth + height);
        Ok(self.anchors[&anchor].tree.content.clone())
    }

    fn charge(&mut self, weight: usize, at: usize) -> Result<(), Unreadable> {
        self.copied += weight;
        if self.copied > limits::ALIAS_BYTES {
            return Err(Unreadable::at(
                at,
                format!("aliases expand past the limit of {} MiB", limits::ALIAS_BYTES >> 20),
            ));
        }
        Ok(())
    }
}

fn scalar<'t>(
    text: Cow<'t, str>,
    style: ScalarStyle,
    tag: Option<&Tag>,
    at: usize,
) -> Result<Content<'t>, Unreadable> {
    match tag {
        Some(tag) if !tag.is_yaml_core_schema() => {
            Err(Unreadable::at(at, format!("the tag `{tag}` has no meaning here")))
        }
        Some(tag) if tag.suffix == "str" => Ok(Content::Text(text)),
        None if style != ScalarStyle::Plain => Ok(Content::Text(text)),
        _ => Ok(Content::Plain(text)),
    }
}

/// The maps that a `<<` key brings in.
fn merge_sources(value: Tree<'_>) -> Result<Vec<Vec<Member<'_>>>, Unreadable> {
    let sources = if let Content::List(sources) = value.content { sources } else { vec![value] };
    let members = sources.into_iter().map(|source| match source.content {
        Content::Map(members) => Ok(members),
        _ => Err(Unreadable::at(source.span.start as usize, "`<<` takes a map, or a list of maps")),
    });
    members.collect()
}

/// For what the parser's complaint at `at` does not name.
fn advice(text: &str, at: usize, complaint: &str) -> Option<&'static str> {
    let (before, rest) = text.split_at(at);
    // The parser may notice only on the next line.
    let mut near = before.rsplit('\n').take(2).chain(rest.lines().next());
    if rest.starts_with("```") {
        Some("write only the YAML, without a Markdown fence")
    } else if complaint.contains("tab") {
        Some("indent with spaces, not tabs")
    } else if near.any(|line| line.contains(":\u{a0}")) || rest.starts_with(":\u{a0}") {
        Some("a `:` here has a no-break space after it, as copied text often has; type a plain space")
    } else if complaint.starts_with("mapping values are not allowed") {
        Some("check the indent, and put a value that holds `: ` in quotes")
    } else {
        None
    }
}
