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
            None => Unreadable::at(error.index, format!("this is not valid JSON: {reason}")),
        };
        Self(Box::new(problem))
    }
}

pub struct Parser<'t> {
    text: &'t str,
    /// Where the bytes that `jiter` reads, and so its offsets, start.
    base: usize,
    /// No backslash lies between the present place and this offset.
    plain_until: usize,
    pub jiter: Jiter<'t>,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, base: 0, plain_until: 0, jiter: Jiter::new(text.as_bytes()) }
    }

    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.base + self.jiter.current_index()
    }

    #[inline(always)]
    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.offset()..]
    }

    #[inline(always)]
    fn resume_at(&mut self, rest: &'t [u8]) {
        (self.base, self.jiter) = (self.text.len() - rest.len(), Jiter::new(rest));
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

    /// Steps over `separator`, the field's name and its colon, if they are next. Most files keep the
    /// framework's order, and comparing a name is quicker than decoding it.
    #[inline(always)]
    fn skip_name(&mut self, separator: u8, name: Option<&[u8]>) -> Option<()> {
        let mut rest = self.rest().strip_prefix(&[separator])?;
        while let [b' ' | b'\n' | b'\r' | b'\t', after @ ..] = rest {
            rest = after;
        }
        let name = name?;
        let (head, after) = rest.split_at_checked(name.len())?;
        if !same_bytes(head, name) {
            return None;
        }
        rest = after.strip_prefix(b":")?;
        self.resume_at(rest);
        Some(())
    }

    pub fn record(
        &mut self,
        builder: &mut Builder<'_>,
        peek: Peek,
        shape: ShapeId,
    ) -> Result<Node, SyntaxError> {
        self.store(builder, peek, shape, 0)
    }

    #[inline(always)]
    fn store(
        &mut self,
        builder: &mut Builder<'_>,
        peek: Peek,
        shape: ShapeId,
        depth: usize,
    ) -> Result<Node, SyntaxError> {
        Ok(match peek {
            Peek::String => {
                // The text is known to be UTF-8, so a string without escapes is a slice of it.
                let start = self.offset() + 1;
                let end = start + self.jiter.known_bytes()?.len();
                if self.plain_until < start {
                    let ahead = &self.text.as_bytes()[start..];
                    self.plain_until = start + memchr::memchr(b'\\', ahead).unwrap_or(ahead.len());
                }
                if self.plain_until < end {
                    builder.text(shape, Jiter::new(&self.text.as_bytes()[start - 1..=end]).next_str()?)
                } else {
                    builder.text(shape, &self.text[start..end])
                }
            }
            Peek::Object | Peek::Array => self.store_container(builder, peek, shape, depth)?,
            Peek::True | Peek::False => builder.bool(shape, self.jiter.known_bool(peek)?),
            Peek::Null => {
                self.jiter.known_null()?;
                builder.null(shape)
            }
            _ => match Small::parse_prefix(self.rest()) {
                Some((number, length)) => {
                    self.resume_at(&self.rest()[length..]);
                    builder.small_number(shape, number)
                }
                None => builder.number(shape, self.jiter.known_number_bytes(peek)?),
            },
        })
    }

    fn store_container(
        &mut self,
        builder: &mut Builder<'_>,
        peek: Peek,
        shape: ShapeId,
        depth: usize,
    ) -> Result<Node, SyntaxError> {
        self.check_depth(depth)?;
        if peek == Peek::Array {
            let mut list = builder.begin_list(shape);
            let mut next = self.jiter.known_array()?;
            while let Some(peek) = next {
                let node = self.store(builder, peek, list.items, depth + 1)?;
                builder.push_element(&mut list, node);
                next = self.jiter.array_step()?;
            }
            return Ok(builder.end_list(&list));
        }
        let mut object = builder.begin_object(shape);
        let mut separator = b'{';
        loop {
            let shape = match self.skip_name(separator, object.likely_name()) {
                Some(()) => builder.begin_likely_field(&mut object),
                None => {
                    match if separator == b'{' { self.jiter.known_object() } else { self.jiter.next_key() }? {
                        Some(name) => builder.begin_field(&mut object, name),
                        None => break,
                    }
                }
            };
            let peek = self.jiter.peek()?;
            let node = self.store(builder, peek, shape, depth + 1)?;
            builder.end_field(&mut object, node);
            separator = b',';
        }
        Ok(builder.end_object(&object))
    }

    fn check_depth(&self, depth: usize) -> Result<(), SyntaxError> {
        if depth < limits::NESTING {
            Ok(())
        } else {
            Err(SyntaxError(Box::new(Unreadable::too_deep(self.jiter.current_index()))))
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
                self.check_depth(depth)?;
                let (mut elements, mut next) = (Vec::new(), self.jiter.known_array()?);
                while next.is_some() {
                    elements.push(self.tree(depth + 1)?);
                    next = self.jiter.array_step()?;
                }
                Content::List(elements)
            }
            Peek::Object => {
                self.check_depth(depth)?;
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
