//! Readers: from the bytes of a file to records that know their place in it.

mod asides;
mod boxes;
mod cell;
mod csv;
mod dates;
mod entities;
mod form;
mod formula;
mod grid;
mod header;
mod input;
mod json;
mod json_stream;
mod labels;
mod limits;
mod mapping;
mod office;
mod phrases;
mod scale;
mod sequel;
mod source;
mod spelling;
mod table;
mod unit;
mod usage;
mod write;
mod yaml;

pub mod document;

use std::sync::Arc;

use foldhash::HashSet;

pub use crate::documents::problem::Unreadable;
pub use crate::documents::text::decode_text;
pub use input::{Bytes, Input};
pub use mapping::{Arrangement, DateOrder, DecimalMark, FieldMapping, Mapping, Totals};
pub use source::{Place, Source, decode_definition};
pub use write::{splice, write_records};

use crate::diagnostic::{Diagnostic, Diagnostics, Position, SourceFile, Span};
use crate::documents::{Document, ReadOptions};
use crate::facts::{Batch, Content, Origin, Record, ShapeId, Shapes, SourceId, Tree};
use grid::Listing;
use labels::Labels;

/// How much of a file one thread reads at a time. It stays in that core's cache.
const CHUNK_BYTES: usize = 256 << 10;

/// The workbooks and Word files that records are read from. None is written.
pub const OFFICE_EXTENSIONS: [&str; 5] = ["xlsx", "xlsm", "xls", "ods", "docx"];

/// A kind of text file that holds records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    JsonLines,
    Yaml,
    Csv,
    Markdown,
}

impl Format {
    pub const EXTENSIONS: [(&str, Self); 10] = [
        ("json", Self::Json),
        ("jsonl", Self::JsonLines),
        ("ndjson", Self::JsonLines),
        ("yaml", Self::Yaml),
        ("yml", Self::Yaml),
        ("csv", Self::Csv),
        ("tsv", Self::Csv),
        ("md", Self::Markdown),
        ("markdown", Self::Markdown),
        ("td", Self::Markdown),
    ];

    pub fn of(name: &str) -> Option<Self> {
        Self::EXTENSIONS.iter().find(|(known, _)| ends_in(name, known)).map(|(_, format)| *format)
    }

    /// JSON and YAML are Unicode by definition.
    fn guesses_encoding(self) -> bool {
        matches!(self, Self::Csv | Self::Markdown)
    }
}

fn ends_in(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

pub fn is_office_file(name: &str) -> bool {
    OFFICE_EXTENSIONS.iter().any(|extension| ends_in(name, extension))
}

/// Whether a file is a document whose bytes are not its text.
pub fn is_packed(name: &str) -> bool {
    Document::can_read(name) && Format::of(name).is_none() && !ends_in(name, "txt") && !ends_in(name, "text")
}

/// A file as a person would read it: Markdown for a packed document, and otherwise its text.
pub fn readable_text(name: &str, bytes: &[u8]) -> Option<String> {
    match str::from_utf8(bytes) {
        _ if is_packed(name) => {
            Document::read(name, bytes, ReadOptions::default()).ok().map(|read| read.markdown())
        }
        Ok(text) => Some(text.to_owned()),
        Err(_) => Document::can_read(name).then(|| decode_text(bytes).ok())?,
    }
}

/// The shape that records are read into.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub shapes: &'a Arc<Shapes>,
    pub shape: ShapeId,
    pub mapping: &'a Mapping,
    /// The file's name in the workspace, where it is read from a folder that stands in for `outputs/`.
    pub path: Option<&'a str>,
    /// Makes a smaller copy of a batch of JSON records, on the thread that has just read it.
    pub condense: Option<&'a (dyn Fn(&Batch) -> Batch + Sync)>,
}

impl<'a> Target<'a> {
    fn labels(self) -> &'a Labels {
        self.mapping.labels.get_or_init(|| Labels::new(self.shapes, self.shape, self.mapping, None))
    }
}

/// What one file held.
pub struct Reading {
    pub source: Source,
    pub records: Vec<Record>,
    pub problems: Vec<Unreadable>,
}

/// A reader's batches, each with the offset and position that its records' places are counted from.
#[derive(Default)]
struct Parsed {
    batches: Vec<(Batch, u64, Position)>,
    /// Parts that could not be read, where the format lets the rest be read all the same.
    problems: Vec<Unreadable>,
}

pub fn read_file(input: &Input, name: String, id: SourceId, target: Target<'_>) -> Reading {
    if target.mapping.is_document || is_office_file(&name) {
        return read_document(input, name, id, target);
    }
    let Some(format) = Format::of(&name) else {
        let problem = Unreadable::at(0, "records cannot be read from this kind of file")
            .with_hint("records come from JSON, JSON Lines, YAML, CSV, Markdown, workbooks and .docx files");
        return finish(Source::from_text(name, String::new()), None, Err(problem));
    };
    let (source, opened) = Source::open(input, name, format);
    let parsed = opened.and_then(|()| parse(&source, format, target));
    finish(source, Some(id), parsed)
}

fn read_document(input: &Input, name: String, id: SourceId, target: Target<'_>) -> Reading {
    let (listing, parsed) = match input.read(crate::limits::FILE_BYTES) {
        Err(error) => (Listing::new(), Err(error.into())),
        Ok(bytes) if !target.mapping.is_document => office::read_records(&name, &bytes, target),
        Ok(bytes) => match document::read_record(target.path.unwrap_or(&name), &bytes, target) {
            Ok((listing, parsed)) => (listing, Ok(parsed)),
            Err(problem) => (Listing::new(), Err(problem)),
        },
    };
    finish(Source::from_listing(name, listing, input), Some(id), parsed)
}

/// Reads JSON that stands in no file, so its records have no place.
pub fn read_memory(name: String, json: String, target: Target<'_>) -> Reading {
    let source = Source::from_text(name, json);
    let parsed = match target.mapping.is_document {
        true => document::read_given(source.text(), target),
        false => parse(&source, Format::Json, target),
    };
    finish(source, None, parsed)
}

fn parse(source: &Source, format: Format, target: Target<'_>) -> Result<Parsed, Unreadable> {
    match format {
        Format::Json => json_stream::read_document(source, target),
        Format::JsonLines => json_stream::read_lines(source, target),
        Format::Yaml => yaml::read_records(source.text(), target),
        Format::Csv => csv::read_records(source.text(), target),
        Format::Markdown => entities::read_records(source.text(), target),
    }
}

fn finish(source: Source, id: Option<SourceId>, parsed: Result<Parsed, Unreadable>) -> Reading {
    let Parsed { batches, mut problems } =
        parsed.unwrap_or_else(|problem| Parsed { batches: Vec::new(), problems: vec![problem] });
    source.settle_positions(&mut problems);
    let place = |(mut batch, offset, position): (Batch, _, _)| {
        batch.origin = id.map(|source| Origin { source, offset, position });
        batch
    };
    let records = Record::all_of(batches.into_iter().map(place));
    Reading { source, records, problems }
}

/// Parses the manifest, a framework or a file of tests. `None` comes with a diagnostic.
pub fn parse_definition<'a>(file: &'a SourceFile, diagnostics: &mut Diagnostics) -> Option<Tree<'a>> {
    let parsed = match Format::of(&file.name) {
        Some(Format::Json) => json::parse_tree(&file.text),
        Some(Format::JsonLines) => parse_lines(&file.text),
        _ => yaml::parse_tree(&file.text),
    };
    let tree = diagnostics.keep(parsed.map_err(|problem| problem.into_diagnostic(file)))?;
    let errors = diagnostics.errors();
    report_repeats(&tree, file, diagnostics);
    (diagnostics.errors() == errors).then_some(tree)
}

/// JSON Lines as a list.
fn parse_lines(text: &str) -> Result<Tree<'_>, Unreadable> {
    let (mut elements, mut offset) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if !line.trim().is_empty() {
            let mut tree =
                json::parse_tree(line.trim_end()).map_err(|problem| problem.shifted(offset.into()))?;
            tree.move_spans(&|span| Span { start: span.start + offset, end: span.end + offset });
            elements.push(tree);
        }
        offset += line.len() as u32;
    }
    Ok(Tree { span: (0..text.len()).into(), content: Content::List(elements) })
}

fn report_repeats(tree: &Tree<'_>, file: &SourceFile, diagnostics: &mut Diagnostics) {
    let mut seen = HashSet::default();
    for member in tree.members() {
        if !seen.insert(&member.name) && !diagnostics.is_full() {
            let message = format!("`{}` is given more than once", member.name);
            diagnostics.push(Diagnostic::error("repeated_key", message).within(file, member.name_span));
        }
        report_repeats(&member.value, file, diagnostics);
    }
    tree.elements().iter().for_each(|element| report_repeats(element, file, diagnostics));
}

/// Follows a reader forward through a text, counting lines and columns once.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: Position::default() }
    }

    fn advance_to(&mut self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset).max(self.offset);
        self.position = self.position.then(Position::after(&self.text[self.offset..offset]));
        self.offset = offset;
        self.position
    }
}
