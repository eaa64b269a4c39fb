//! Excel's zipped format, through calamine.

use std::io::{Cursor, Read};
use std::mem::replace;
use std::panic::resume_unwind;
use std::sync::mpsc;
use std::thread;

use calamine::{DataRef, Reader, Style, Xlsx, XlsxError, XlsxFormulaMetadata, expand_shared_formula};
use foldhash::HashMap;
use memchr::memmem;
use quick_xml::events::Event;

use super::excel::{cell, uncomputed, wanted_sheets};
use super::formats::Format;
use super::{Book, Region, values};
use crate::documents::package::{Package, Relationship, parts_by_id};
use crate::documents::xml::{Element, Xml};
use crate::documents::{Block, Document, ReadError, ReadOptions, margins};

/// A workbook larger than this is worth more threads.
const THREADED_BYTES: usize = 256 << 10;
const MARGINS: &str = "headerFooter";
const BATCH_CELLS: usize = 2048;
const CHUNK_BYTES: u64 = 128 << 10;

/// calamine gives a cell's formula or its style, but not both.
struct Record<'a> {
    place: (u32, u32),
    value: DataRef<'a>,
    formula: Option<XlsxFormulaMetadata>,
    style: Option<usize>,
}

type Found<'a> = Result<Record<'a>, ReadError>;

/// How the cells of a workbook are read.
struct Settings {
    /// By style.
    formats: Vec<Option<Format>>,
    is_1904: bool,
    awaits_calculation: bool,
}

/// What a sheet's XML shows without being parsed.
#[derive(Default)]
struct Survey {
    merged: Vec<Region>,
    margins: Vec<Block>,
    may_have_formulas: bool,
}

pub fn xlsx(
    bytes: &[u8],
    package: &mut Package,
    links: &[Relationship],
    xml: &mut Xml,
    root: &Element,
    options: ReadOptions,
) -> Result<Document, ReadError> {
    package.check_size()?;
    let (parts, mut part_of_sheet, mut awaits_calculation) = (parts_by_id(links), HashMap::default(), false);
    while let Some(element) = xml.descendant(root)? {
        match (element.name(), element.get("name"), element.relationship()) {
            ("sheet", Some(name), Some(id)) => {
                part_of_sheet.extend(parts.get(&*id).map(|part| (name.into_owned(), *part)))
            }
            ("calcPr", ..) => awaits_calculation = element.flag("fullCalcOnLoad") == Some(true),
            _ => {}
        }
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(ReadError::damaged)?;
    let (mut book, is_1904, mut settings) = (Book::default(), workbook.has_1904_epoch(), None);
    for name in wanted_sheets(&workbook, &mut book, options) {
        let part = part_of_sheet.get(&name);
        let damaged = |error| ReadError::damaged(format_args!("sheet `{name}`: {error}"));
        let mut reader = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
        let settings: &Settings = settings.get_or_insert_with(|| {
            let parse = |style: &Style| Format::parse(&style.number_format.as_ref()?.format_code);
            Settings { formats: reader.styles().iter().map(parse).collect(), is_1904, awaits_calculation }
        });
        let (by_style, mut has_empty) = (settings.formats.iter().any(Option::is_some), false);
        let records = std::iter::from_fn(|| {
            let next = if by_style { with_style(&mut reader) } else { with_formula(&mut reader) };
            has_empty |= matches!(next, Ok(Some(Record { value: DataRef::Empty, .. })));
            next.map_err(damaged).transpose()
        });
        let unknown = Survey { may_have_formulas: true, ..Survey::default() };
        let survey = || part.map_or(Ok(unknown), |part| survey(package, part));
        let survey = if bytes.len() <= THREADED_BYTES {
            add_cells(records, settings, &mut book)?;
            survey()?
        } else {
            // Parsing is most of the work and cannot be shared out, so this thread does nothing else.
            thread::scope(|scope| {
                let ((sender, batches), book) = (mpsc::sync_channel(4), &mut book);
                let survey = scope.spawn(survey);
                let added = scope.spawn(move || add_cells(batches.into_iter().flatten(), settings, book));
                send_in_batches(records, sender);
                added.join().unwrap_or_else(|panic| resume_unwind(panic))?;
                survey.join().unwrap_or_else(|panic| resume_unwind(panic))
            })?
        };
        drop(reader);
        // Formulas matter only where one may have no value.
        if by_style && survey.may_have_formulas && (has_empty || awaits_calculation) {
            let mut reader = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
            let records = std::iter::from_fn(|| with_formula(&mut reader).map_err(damaged).transpose());
            follow_formulas(records, settings, &mut book, |_, _| Ok(()))?;
        }
        book.end_sheet(&name, survey.merged);
        book.document.blocks.extend(survey.margins);
    }
    Ok(book.document)
}

type Cells<'a, 'b> = calamine::XlsxCellReader<'a, Cursor<&'b [u8]>>;

fn with_style<'a>(reader: &mut Cells<'a, '_>) -> Result<Option<Record<'a>>, XlsxError> {
    Ok(reader.next_cell_with_style_id()?.map(|(cell, style)| Record {
        place: cell.get_position(),
        value: cell.get_value().clone(),
        formula: None,
        style: Some(style),
    }))
}

fn with_formula<'a>(reader: &mut Cells<'a, '_>) -> Result<Option<Record<'a>>, XlsxError> {
    let next = reader.next_cell_with_formula_metadata()?;
    Ok(next.map(|cell| Record { place: cell.pos, value: cell.value, formula: cell.formula, style: None }))
}

/// Stops at the end, after an error, or once nothing listens.
fn send_in_batches<'a>(records: impl Iterator<Item = Found<'a>>, sender: mpsc::SyncSender<Vec<Found<'a>>>) {
    let mut batch = Vec::new();
    for record in records {
        let failed = record.is_err();
        batch.push(record);
        if failed
            || batch.len() == BATCH_CELLS
                && sender.send(replace(&mut batch, Vec::with_capacity(BATCH_CELLS))).is_err()
        {
            break;
        }
    }
    _ = sender.send(batch);
}

fn add_cells<'a>(
    records: impl Iterator<Item = Found<'a>>,
    settings: &Settings,
    book: &mut Book,
) -> Result<(), ReadError> {
    follow_formulas(records, settings, book, |book, Record { place: (row, column), value, style, .. }| {
        let format = style.and_then(|style| settings.formats.get(style)?.as_ref());
        book.add(row, cell(column, value.into(), format, settings.is_1904))
    })
}

/// Adds the formulas that have no value, and hands each record on to `then`.
///
/// Libraries that cannot calculate store 0 for every formula, and ask for a calculation on opening.
/// Where a workbook so asks and no formula has another value, those zeros are not values.
fn follow_formulas<'a>(
    records: impl Iterator<Item = Found<'a>>,
    settings: &Settings,
    book: &mut Book,
    then: impl Fn(&mut Book, Record<'a>) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (mut shared, mut stand_ins) = (HashMap::default(), Vec::new());
    let mut zeros_are_stand_ins = settings.awaits_calculation;
    for record in records {
        let mut record = record?;
        let (row, column) = record.place;

        if let Some(XlsxFormulaMetadata::Shared { shared_index, formula, .. }) = &record.formula {
            shared.insert(*shared_index, (formula.clone(), record.place));
        }
        let written = |formula| {
            let formula = match formula {
                XlsxFormulaMetadata::Normal { formula } | XlsxFormulaMetadata::Shared { formula, .. } => {
                    Some(formula)
                }
                derived => derived
                    .shared_index()
                    .and_then(|index| shared.get(&index))
                    .and_then(|(formula, from)| expand_shared_formula(formula, *from, (row, column)).ok()),
            };
            uncomputed(column, &formula.unwrap_or_default())
        };
        let is_zero = match &record.value {
            DataRef::Float(value) => *value == 0.0,
            DataRef::DateTime(value) => value.as_f64() == 0.0,
            _ => false,
        };
        match record.formula.take() {
            Some(formula) if record.value == DataRef::Empty => book.add(row, written(formula))?,
            Some(formula) if is_zero && zeros_are_stand_ins => {
                let stand_in = written(formula);
                book.budget.spend_on(0, stand_in.text.len())?;
                stand_ins.push((row, stand_in));
            }
            Some(_) => zeros_are_stand_ins = false,
            None => {}
        }
        then(book, record)?;
    }
    stand_ins.into_iter().filter(|_| zeros_are_stand_ins).try_for_each(|(row, cell)| book.add(row, cell))
}

/// Merged regions, headers and footers are listed after the cells. calamine would parse every cell again to get there; this only
/// unpacks them.
fn survey(package: &mut Package, part: &str) -> Result<Survey, ReadError> {
    /// Enough for a tag that a chunk cuts, with its prefix.
    const OVERLAP: usize = 64;
    let has_formula = |xml: &[u8]| ["<f", ":f"].iter().any(|tag| memmem::find(xml, tag.as_bytes()).is_some());
    let (mut stream, mut tail, mut survey) = (package.stream(part)?, Vec::new(), Survey::default());
    let start = loop {
        tail.drain(..tail.len().saturating_sub(OVERLAP));
        if stream.by_ref().take(CHUNK_BYTES).read_to_end(&mut tail).map_err(ReadError::damaged)? == 0 {
            return Ok(survey);
        }
        if let Some(start) =
            memmem::find(&tail, b"mergeCells").or_else(|| memmem::find(&tail, MARGINS.as_bytes()))
        {
            break start;
        }
        survey.may_have_formulas = survey.may_have_formulas || has_formula(&tail);
    };
    stream.read_to_end(&mut tail).map_err(ReadError::damaged)?;
    survey.may_have_formulas |= has_formula(&tail);
    survey.margins = header_and_footer(part, &tail)?;
    let mut reader = quick_xml::Reader::from_reader(&tail[start..]);
    reader.config_mut().allow_unmatched_ends = true;
    reader.config_mut().check_end_names = false;
    loop {
        match reader.read_event().map_err(ReadError::damaged)? {
            Event::Start(element) | Event::Empty(element) if element.local_name().as_ref() == "mergeCell" => {
                let corners = element.try_get_attribute("ref").ok().flatten();
                survey.merged.extend(corners.and_then(|corners| {
                    let (start, end) = corners.value.split_once(':')?;
                    Some(Region { start: values::place(start)?, end: values::place(end)? })
                }));
            }
            Event::Eof => return Ok(survey),
            _ => {}
        }
    }
}

/// `tail` is the end of a sheet's XML, from anywhere before them.
fn header_and_footer(part: &str, tail: &[u8]) -> Result<Vec<Block>, ReadError> {
    let mut tags =
        memmem::rfind_iter(tail, MARGINS).take(2).filter_map(|at| memchr::memrchr(b'<', &tail[..at]));
    let Some(start) = tags.find(|start| tail[start + 1] != b'/') else { return Ok(Vec::new()) };
    let text = String::from_utf8_lossy(&tail[start..]);
    let ((mut xml, root), mut blocks) = (Xml::open(part, &text)?, Vec::new());
    while root.name() == MARGINS
        && let Some(element) = xml.child(&root)?
    {
        let switch = match element.name() {
            "evenHeader" | "evenFooter" => root.flag("differentOddEven"),
            "firstHeader" | "firstFooter" => root.flag("differentFirst"),
            _ => Some(true),
        };
        if switch == Some(true) {
            blocks.push(margins::of_sheet(&xml.text(&element)?));
        }
    }
    Ok(blocks)
}
