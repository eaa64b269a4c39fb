//! Reads a JSON array, or JSON Lines, on every core and without holding the file in memory.
//!
//! Each thread takes a chunk of the file, guesses where its first record starts, and reads the
//! records that start in the chunk. A run is kept only if it starts exactly where the one before it
//! ended; otherwise that chunk is read again from the true place. A wrong guess costs only time.

use jiter::Peek;

use super::json::{Parser, SyntaxError};
use super::source::Window;
use super::{CHUNK_BYTES, Cursor, Parsed, Source, Target, Unreadable};
use crate::diagnostic::Position;
use crate::facts::{Batch, Builder};
use crate::{limits, parallel};

/// How far past its chunk a window reaches at first, for the record that straddles the end.
const OVERHANG: usize = 16 << 10;
/// An error this near to a window's end may be the window's fault, not the file's.
const EDGE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Framing {
    /// One record, and nothing else.
    Single,
    Array,
    Lines,
}

/// Consecutive records.
struct Run {
    start: u64,
    /// Where the next record starts, if there is one.
    next: Option<u64>,
    extent: Position,
    batch: Batch,
    problems: Vec<Unreadable>,
}

pub fn read_lines(source: &Source, target: Target<'_>) -> Result<Parsed, Unreadable> {
    let mut buffer = Vec::new();
    if source.window(0, 64, &mut buffer)?.text.trim_start().starts_with('[') {
        return Err(Unreadable::at(0, "this is a JSON list, not JSON Lines")
            .with_hint("write one record on each line, with no brackets or commas around them"));
    }
    read_from(source, target, Framing::Lines, "")
}

/// Reads a list of records, or a single one.
pub fn read_document(source: &Source, target: Target<'_>) -> Result<Parsed, Unreadable> {
    let mut buffer = Vec::new();
    let head = source.window(0, CHUNK_BYTES, &mut buffer)?;
    let mut parser = Parser::new(head.text);
    let framing = match parser.jiter.peek() {
        Ok(Peek::Object) => Framing::Single,
        Ok(Peek::Array) => Framing::Array,
        Ok(_) => {
            let problem = Unreadable::at(parser.offset(), "expected a JSON list of records, or one record");
            return Err(problem.with_hint("write only the JSON, starting with `[` or `{`"));
        }
        Err(_) => return Err(Unreadable::empty_file()),
    };
    if framing == Framing::Array
        && parser.jiter.known_array().map_err(|error| parser.explain(error))?.is_none()
    {
        parser.jiter.finish().map_err(|error| parser.explain(error))?;
        if head.reaches_end {
            return Ok(Parsed::default());
        }
    }
    read_from(source, target, framing, &head.text[..parser.offset()])
}

/// `head` is the text before the first record.
fn read_from(
    source: &Source,
    target: Target<'_>,
    framing: Framing,
    head: &str,
) -> Result<Parsed, Unreadable> {
    let (first, mut position) = (head.len() as u64, Position::after(head));
    let indent = head.rfind('\n').map_or("", |line| &head[line..]).as_bytes();
    // A large file gets larger batches, for which the allocator asks the system less often.
    let chunk_bytes = (source.len() / 256).clamp(CHUNK_BYTES as u64, 4 * CHUNK_BYTES as u64);
    let chunks = if framing == Framing::Single { 1 } else { source.len().div_ceil(chunk_bytes) };
    let chunk_start = |chunk: u64| chunk * chunk_bytes;
    let new_reader = || Reader { source, target, framing, indent, builder: Builder::new(target.shapes) };
    let guess = |(reader, buffer): &mut (Reader<'_>, Vec<u8>), chunk: usize| {
        let chunk = chunk as u64;
        let (from, until) = (chunk_start(chunk), chunk_start(chunk + 1));
        if chunk == 0 {
            reader.read(first, until, false, buffer)
        } else {
            reader.read(from, until, true, buffer)
        }
        .ok()
    };
    let guesses = match chunks {
        0 | 1 => vec![None],
        _ => parallel::map_with(chunks as usize, 1, || (new_reader(), Vec::new()), guess),
    };

    let (mut parsed, mut next) = (Parsed::default(), Some(first));
    let (mut reader, mut buffer) = (new_reader(), Vec::new());
    for (chunk, guess) in (1..).zip(guesses) {
        let Some(start) = next.filter(|start| *start < chunk_start(chunk)) else { continue };
        let run = match guess.filter(|run| run.start == start) {
            Some(run) => run,
            None => reader.read(start, chunk_start(chunk), false, &mut buffer)?,
        };
        parsed.batches.push((run.batch, start, position));
        parsed.problems.extend(run.problems);
        (next, position) = (run.next, position.then(run.extent));
    }
    Ok(parsed)
}

struct Reader<'a> {
    source: &'a Source,
    target: Target<'a>,
    framing: Framing,
    /// The line break and indent before the first record, which tell records from objects within them.
    indent: &'a [u8],
    builder: Builder<'a>,
}

impl Reader<'_> {
    /// Reads the records that start before `until`, widening the window until the last one fits.
    fn read(
        &mut self,
        from: u64,
        until: u64,
        guessing: bool,
        buffer: &mut Vec<u8>,
    ) -> Result<Run, Unreadable> {
        let mut overhang = OVERHANG;
        loop {
            let window = self.source.window(from, (until - from) as usize + overhang, buffer)?;
            let at_edge = |problem: &Unreadable| {
                !window.reaches_end && problem.offset + EDGE as u64 >= window.start + window.text.len() as u64
            };
            let mut start = if guessing { self.candidate(&window, 0, until)? } else { 0 };
            let problem = loop {
                match self.run(&window, start, until) {
                    Ok(run) => return Ok(run),
                    Err(problem) if guessing && !at_edge(&problem) => {
                        start = self.candidate(
                            &window,
                            ((problem.offset - window.start) as usize).max(start + 1),
                            until,
                        )?;
                    }
                    Err(problem) => break problem,
                }
            };
            if !at_edge(&problem) {
                return Err(problem);
            } else if overhang >= limits::RECORD_BYTES || guessing && overhang >= 16 * CHUNK_BYTES {
                return Err(Unreadable::too_large(0).shifted(until.min(from + CHUNK_BYTES as u64)));
            }
            overhang *= 4;
        }
    }

    /// The first place from `offset` on that looks like the start of a record.
    fn candidate(&self, window: &Window<'_>, offset: usize, until: u64) -> Result<usize, Unreadable> {
        let bytes = window.text.as_bytes();
        let chunk = &bytes[..bytes.len().min((until - window.start) as usize)];
        let find =
            |byte| memchr::memchr_iter(byte, chunk.get(offset..).unwrap_or_default()).map(|at| offset + at);
        let found = match self.framing {
            Framing::Lines => find(b'\n').next().map(|at| at + 1),
            _ => {
                let mut after_commas =
                    find(b'{').filter(|at| matches!(bytes[..*at].trim_ascii_end().last(), None | Some(b',')));
                let first = after_commas.next();
                first
                    .into_iter()
                    .chain(after_commas.take(64))
                    .find(|at| bytes[..*at].ends_with(self.indent))
                    .or(first)
            }
        };
        found.ok_or_else(|| Unreadable::at(0, "no record starts in this chunk"))
    }

    fn run(&mut self, window: &Window<'_>, start: usize, until: u64) -> Result<Run, Unreadable> {
        self.builder.clear();
        let (text, start) = (&window.text[start..], window.start + start as u64);
        let until = (until - start) as usize;
        let mut cursor = Cursor::new(text);
        let mut problems = Vec::new();
        let next = match self.framing {
            Framing::Lines => self.lines(&mut cursor, until, &mut problems),
            _ => {
                let mut parser = Parser::new(text);
                self.values(&mut parser, &mut cursor, until).map_err(|error| parser.explain(error))
            }
        };
        let next = next.map_err(|problem| problem.shifted(start))?;
        if next.is_none() && !window.reaches_end {
            return Err(Unreadable::at(text.len(), "the window ends before the file").shifted(start));
        }
        Ok(Run {
            start,
            extent: cursor.advance_to(next.unwrap_or(0)),
            next: next.map(|next| start + next as u64),
            batch: match self.target.condense {
                Some(condense) => condense(self.builder.batch()),
                None => self.builder.take(),
            },
            problems: problems.into_iter().map(|problem| problem.shifted(start)).collect(),
        })
    }

    fn values(
        &mut self,
        parser: &mut Parser<'_>,
        cursor: &mut Cursor<'_>,
        until: usize,
    ) -> Result<Option<usize>, SyntaxError> {
        let mut next = Some(parser.jiter.peek()?);
        while next.is_some() {
            let start = parser.offset();
            if start >= until {
                return Ok(Some(start));
            }
            self.builder.begin_record();
            let node = parser.record(&mut self.builder, self.target.shape)?;
            self.builder.end_record(node, (start..parser.offset()).into(), cursor.advance_to(start));
            next = if self.framing == Framing::Array { parser.jiter.array_step()? } else { None };
        }
        parser.jiter.finish().map_err(|error| {
            let hint = "a .json file holds one list or one record; name it .jsonl for a record on each line";
            SyntaxError(Box::new(SyntaxError::from(error).0.with_hint(hint)))
        })?;
        Ok(None)
    }

    fn lines(
        &mut self,
        cursor: &mut Cursor<'_>,
        until: usize,
        problems: &mut Vec<Unreadable>,
    ) -> Result<Option<usize>, Unreadable> {
        let text = cursor.text;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            if start >= until {
                return Ok(Some(start));
            }
            let mut parser = Parser::new(text[start..end].trim_ascii_end());
            if let Err(error) = self.line(&mut parser, cursor, start) {
                problems.push(parser.explain(error).shifted(start as u64));
            }
            start = end + 1;
        }
        Ok(None)
    }

    fn line(
        &mut self,
        parser: &mut Parser<'_>,
        cursor: &mut Cursor<'_>,
        offset: usize,
    ) -> Result<(), SyntaxError> {
        if parser.jiter.peek().is_err() {
            return Ok(());
        }
        let start = offset + parser.offset();
        self.builder.begin_record();
        let node = parser.record(&mut self.builder, self.target.shape)?;
        parser.jiter.finish()?;
        self.builder.end_record(node, (start..offset + parser.offset()).into(), cursor.advance_to(start));
        Ok(())
    }
}
