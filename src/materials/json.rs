//! One JSON value at a time: into a record, into a tree, or searched for a place.

use jiter::{Jiter, JiterError, Peek};

use super::Unreadable;
use crate::diagnostic::Span;
use crate::facts::{Builder, Content, Member, Node, ShapeId, Small, Tree, pointer};
use crate::limits;

/// Boxed, to keep results in registers. [`Parser::explain`] gives it its place.
pub struct SyntaxError(pub Box<Unreadable>);

impl From<JiterError> for SyntaxError {
    #[cold]
    fn from(error: JiterError) -> Self {
        let reason = error.error_type.to_string();
        let problem = match reason.strip_prefix("EOF while parsing ") {
            Some(part) => Unreadable::at(error.index, format!("the JSON ends in the middle of {part}"))
                .with_hint("it may have been cut short; write it out whole"),
            None if reason == "number out of range" => {
                Unreadable::at(error.index, format!("this number {}", crate::NumberError::OutOfRange))
            }
            None => Unreadable::at(error.index, format!("this is not valid JSON: {reason}")),
        };
        Self(Box::new(problem))
    }
}

/// A stored value, and the offset after it.
type Step = Result<(Node, usize), SyntaxError>;

pub struct Parser<'t> {
    text: &'t str,
    /// Where the bytes that `jiter` reads, and so its offsets, start.
    base: usize,
    pub jiter: Jiter<'t>,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, base: 0, jiter: Jiter::new(text.as_bytes()) }
    }

    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.base + self.jiter.current_index()
    }

    /// Moves `jiter` to an offset in the text.
    #[inline]
    fn jiter_at(&mut self, at: usize) -> &mut Jiter<'t> {
        (self.base, self.jiter) = (at, Jiter::new(&self.text.as_bytes()[at..]));
        &mut self.jiter
    }

    /// The first byte from `at` on that is not white space, and its offset.
    #[inline(always)]
    fn token(&self, mut at: usize) -> (Option<u8>, usize) {
        loop {
            match self.text.as_bytes().get(at) {
                Some(&byte) if byte > b' ' => return (Some(byte), at),
                Some(b' ' | b'\n' | b'\r' | b'\t') => at += 1,
                other => return (other.copied(), at),
            }
        }
    }

    /// Places the error that this parser has just returned.
    pub fn explain(&self, error: impl Into<SyntaxError>) -> Unreadable {
        let problem = error.into().0.shifted(self.base as u64);
        let found = self.text.get(problem.offset as usize..).unwrap_or_default();
        let habits = [
            (&["```"][..], "leave out the Markdown fence"),
            (&["//", "/*", "#"], "JSON has no comments"),
            (
                &["NaN", "Infinity", "None", "True", "False"],
                "JSON has only numbers, `null`, `true` and `false`",
            ),
            (&["'", "“"], "JSON text goes in straight double quotes"),
        ];
        match habits.iter().find(|(marks, _)| marks.iter().any(|mark| found.starts_with(mark))) {
            Some((_, hint)) => problem.with_hint(*hint),
            None => problem,
        }
    }

    /// The offset after `name` and its colon, if they are next. Most files keep the framework's order,
    /// and comparing a name is quicker than decoding it.
    #[inline(always)]
    fn after_name(&self, at: usize, name: &[u8]) -> Option<usize> {
        let (_, at) = self.token(at);
        let (colon, found) = self.text.as_bytes().get(at..at + name.len() + 1)?.split_last()?;
        (*colon == b':' && same_bytes(found, name)).then_some(at + name.len() + 1)
    }

    /// Stores the next value. Its plainest forms are read here, and `jiter` is left the rest, and so
    /// every mistake.
    pub fn record(&mut self, builder: &mut Builder<'_>, shape: ShapeId) -> Result<Node, SyntaxError> {
        let (node, end) = self.store(builder, self.offset(), shape, 0)?;
        self.jiter_at(end);
        Ok(node)
    }

    #[inline(always)]
    fn store(&mut self, builder: &mut Builder<'_>, at: usize, shape: ShapeId, depth: usize) -> Step {
        let (first, at) = self.token(at);
        match first {
            Some(b'"') => {
                if let Some(end) = plain_text_end(self.text.as_bytes(), at + 1) {
                    return Ok((builder.text(shape, &self.text[at + 1..end]), end + 1));
                }
            }
            Some(b'{') => return self.store_object(builder, at, shape, depth),
            Some(b'[') => return self.store_list(builder, at, shape, depth),
            _ => {
                if let Some((number, length)) = Small::parse_prefix(&self.text.as_bytes()[at..]) {
                    return Ok((builder.small_number(shape, number), at + length));
                }
            }
        }
        self.store_scalar(builder, at, shape)
    }

    #[inline(never)]
    fn store_scalar(&mut self, builder: &mut Builder<'_>, at: usize, shape: ShapeId) -> Step {
        let jiter = self.jiter_at(at);
        let node = match jiter.peek()? {
            Peek::String => builder.text(shape, jiter.known_str()?),
            peek @ (Peek::True | Peek::False) => builder.bool(shape, jiter.known_bool(peek)?),
            Peek::Null => jiter.known_null().map(|()| builder.null(shape))?,
            peek => builder.number(shape, jiter.known_number_bytes(peek)?),
        };
        Ok((node, self.offset()))
    }

    #[inline(never)]
    fn store_list(&mut self, builder: &mut Builder<'_>, mut at: usize, shape: ShapeId, depth: usize) -> Step {
        self.check_depth(depth, at)?;
        let mut list = builder.begin_list(shape);
        let mut separator = b'[';
        let end = loop {
            let (found, next) = self.token(at);
            let start = match (found, self.token(next + 1)) {
                (Some(b']'), _) => break next + 1,
                (_, (Some(first), start)) if found == Some(separator) && first != b']' => start,
                _ => {
                    let jiter = self.jiter_at(at);
                    match if separator == b'[' { jiter.known_array() } else { jiter.array_step() }? {
                        Some(_) => self.offset(),
                        None => break self.offset(),
                    }
                }
            };
            let (node, end) = self.store(builder, start, list.items, depth + 1)?;
            builder.push_element(&mut list, node);
            (at, separator) = (end, b',');
        };
        Ok((builder.end_list(&list), end))
    }

    #[inline(never)]
    fn store_object(
        &mut self,
        builder: &mut Builder<'_>,
        mut at: usize,
        shape: ShapeId,
        depth: usize,
    ) -> Step {
        self.check_depth(depth, at)?;
        let mut object = builder.begin_object(shape);
        let mut separator = b'{';
        let end = loop {
            let (found, next) = self.token(at);
            let (shape, start) = if found == Some(separator)
                && let Some(start) = object.likely_name().and_then(|name| self.after_name(next + 1, name))
            {
                (builder.begin_likely_field(&mut object), start)
            } else if found == Some(b'}') {
                break next + 1;
            } else {
                let jiter = self.jiter_at(at);
                match if separator == b'{' { jiter.known_object() } else { jiter.next_key() }? {
                    Some(name) => (builder.begin_field(&mut object, name), self.offset()),
                    None => break self.offset(),
                }
            };
            let (node, end) = self.store(builder, start, shape, depth + 1)?;
            builder.end_field(&mut object, node);
            (at, separator) = (end, b',');
        };
        Ok((builder.end_object(&object), end))
    }

    #[inline(always)]
    fn check_depth(&self, depth: usize, at: usize) -> Result<(), SyntaxError> {
        if depth < limits::NESTING {
            Ok(())
        } else {
            Err(SyntaxError(Box::new(Unreadable::too_deep(at - self.base))))
        }
    }

    fn tree(&mut self, depth: usize) -> Result<Tree<'static>, SyntaxError> {
        let peek = self.jiter.peek()?;
        let start = self.offset();
        let content = match peek {
            Peek::String => Content::Text(self.jiter.known_str()?.to_owned().into()),
            Peek::True | Peek::False => Content::Bool(self.jiter.known_bool(peek)?),
            Peek::Null => self.jiter.known_null().map(|()| Content::Null)?,
            Peek::Array => {
                self.check_depth(depth, start)?;
                let (mut elements, mut next) = (Vec::new(), self.jiter.known_array()?);
                while next.is_some() {
                    elements.push(self.tree(depth + 1)?);
                    next = self.jiter.array_step()?;
                }
                Content::List(elements)
            }
            Peek::Object => {
                self.check_depth(depth, start)?;
                let (mut members, mut after) = (Vec::new(), start);
                let mut next = self.jiter.known_object()?.map(str::to_owned);
                while let Some(name) = next {
                    let before_colon = &self.text[after..self.offset() - 1];
                    let name_span =
                        after + before_colon.find('"').unwrap_or(0)..after + before_colon.trim_end().len();
                    members.push(Member {
                        name: name.into(),
                        name_span: name_span.into(),
                        value: self.tree(depth + 1)?,
                    });
                    after = self.offset();
                    next = self.jiter.next_key()?.map(str::to_owned);
                }
                Content::Map(members)
            }
            _ => Content::Number(
                String::from_utf8_lossy(self.jiter.known_number_bytes(peek)?).into_owned().into(),
            ),
        };
        Ok(Tree { span: (start..self.offset()).into(), content })
    }
}

/// The offset of a string's closing quote, unless an escape, a control character or the text's last few
/// bytes come first.
#[inline(always)]
fn plain_text_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let stops_at = |byte: u8| (byte == b'"') | (byte == b'\\') | (byte < b' ');
    loop {
        // Written without branches, so that it compiles to a few vector instructions.
        let chunk: &[u8; 16] = bytes.get(at..)?.first_chunk()?;
        let mut marks = *chunk;
        for byte in &mut marks {
            *byte = if stops_at(*byte) { 0xff } else { 0 };
        }
        let stops = u128::from_le_bytes(marks);
        if stops != 0 {
            let stop = stops.trailing_zeros() as usize / 8;
            return (chunk[stop] == b'"').then_some(at + stop);
        }
        at += chunk.len();
    }
}

/// For slices of one length. Most names are too short to repay a call to `memcmp`.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        _ => a == b,
    }
}

pub fn parse_tree(text: &str) -> Result<Tree<'static>, Unreadable> {
    let mut parser = Parser::new(text);
    let parsed = parser.tree(0).and_then(|tree| Ok(parser.jiter.finish().map(|()| tree)?));
    parsed.map_err(|error| parser.explain(error))
}

/// The bytes of the value at `pointer` in a record, or of its nearest parent.
pub fn span_of(record: &str, pointer: &str, last: bool) -> Option<Span> {
    let record = record.as_bytes();
    let mut start = 0;
    for segment in pointer::segments(pointer) {
        match child_offset(&record[start..], &segment, last).ok()? {
            Some(offset) => start += offset,
            None => break,
        }
    }
    let mut jiter = Jiter::new(&record[start..]);
    jiter.next_skip().ok()?;
    Some((start..start + jiter.current_index()).into())
}

fn child_offset(value: &[u8], segment: &str, last: bool) -> Result<Option<usize>, JiterError> {
    let mut jiter = Jiter::new(value);
    match (jiter.peek()?, segment.parse::<usize>()) {
        (Peek::Array, Ok(position)) => {
            let mut next = jiter.known_array()?;
            for _ in 0..position {
                let Some(peek) = next else { break };
                jiter.known_skip(peek)?;
                next = jiter.array_step()?;
            }
            Ok(next.map(|_| jiter.current_index()))
        }
        (Peek::Object, _) => {
            let (mut found, mut next) = (None, jiter.known_object()?.map(|name| name == segment));
            while let Some(matches) = next {
                let peek = jiter.peek()?;
                if matches {
                    found = Some(jiter.current_index());
                    if !last {
                        break;
                    }
                }
                jiter.known_skip(peek)?;
                next = jiter.next_key()?.map(|name| name == segment);
            }
            Ok(found)
        }
        _ => Ok(None),
    }
}
