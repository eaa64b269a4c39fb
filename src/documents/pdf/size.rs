//! Measures what a PDF unpacks to. pdf_oxide bounds each stream but not their sum, and drops what is past its
//! own bounds without an error.

use foldhash::HashMap;
use pdf_oxide::PdfDocument;
use pdf_oxide::content::parse_and_execute_text_only;
use pdf_oxide::extractors::warnings::WarningCategory;
use pdf_oxide::object::{Object, ObjectRef};

use crate::documents::{ReadError, limits};

/// Streams that no text is taken from.
const UNREAD: [&str; 2] = ["Image", "EmbeddedFile"];
/// How the library words a stream that is past its bound.
const PAST_BOUND: &str = "safety limit";
/// The library's bound on the commands of a page or a form. Each takes two bytes at least.
const COMMANDS: usize = 1_000_000;

struct Sizes<'p> {
    pdf: &'p PdfDocument,
    /// By object. The error is the library's.
    known: HashMap<u32, Result<u64, String>>,
    total: u64,
}

/// A stream counts again for each further page that draws it.
pub fn check(pdf: &PdfDocument, pages: usize) -> Result<(), ReadError> {
    let mut sizes = Sizes { pdf, known: HashMap::default(), total: 0 };
    for number in 0..pages {
        let failed = |error: String| ReadError::damaged(format_args!("page {}: {error}", number + 1));
        let mut bytes = 0;
        for stream in contents(pdf, number) {
            bytes += match sizes.add(stream)? {
                Err(error) if error.contains(PAST_BOUND) => limits::PAGE_BYTES + 1,
                size => size.map_err(failed)?,
            };
            if bytes > limits::PAGE_BYTES {
                let limit = limits::PAGE_BYTES >> 20;
                return Err(too_full(number, &format!("unpacks to more than the limit of {limit} MiB")));
            }
        }
        if bytes > 2 * COMMANDS as u64 && pdf.get_page_content_data(number).is_ok_and(|page| is_cut(&page)) {
            return Err(too_many_commands(number));
        }
    }
    for id in pdf.all_object_ids() {
        if !sizes.known.contains_key(&id)
            && sizes.add(ObjectRef::new(id, 0))?.is_err_and(|error| error.contains(PAST_BOUND))
        {
            return Err(ReadError::unpacks_too_large());
        }
    }
    Ok(())
}

/// After a page has been read.
pub fn check_nothing_was_cut(pdf: &PdfDocument, number: usize) -> Result<(), ReadError> {
    let warnings = pdf.take_structured_warnings();
    if warnings.iter().any(|warning| warning.category == WarningCategory::OperatorCapExceeded) {
        return Err(too_many_commands(number));
    }
    Ok(())
}

/// Within one block of text, the library stops at its bound without even a warning.
fn is_cut(content: &[u8]) -> bool {
    let mut commands = 0;
    if content.len() > 2 * COMMANDS {
        _ = parse_and_execute_text_only(content, |_| {
            commands += 1;
            Ok(())
        });
    }
    commands >= COMMANDS
}

fn too_many_commands(number: usize) -> ReadError {
    too_full(number, "has more than the limit of 1 million drawing commands")
}

fn too_full(number: usize, what: &str) -> ReadError {
    ReadError::new(format!("page {} of the file {what}", number + 1), "save a copy without that page")
}

fn contents(pdf: &PdfDocument, number: usize) -> Vec<ObjectRef> {
    let page = pdf.get_page(number).ok();
    let Some(contents) = page.as_ref().and_then(|page| page.as_dict()?.get("Contents")) else {
        return Vec::new();
    };
    match pdf.resolve_object(contents) {
        Ok(Object::Array(streams)) => streams.iter().filter_map(Object::as_reference).collect(),
        _ => contents.as_reference().into_iter().collect(),
    }
}

impl Sizes<'_> {
    fn add(&mut self, reference: ObjectRef) -> Result<Result<u64, String>, ReadError> {
        let size = self.known.entry(reference.id).or_insert_with(|| unpacked(self.pdf, reference)).clone();
        self.total += size.as_ref().unwrap_or(&0);
        if self.total > limits::UNPACKED_BYTES { Err(ReadError::unpacks_too_large()) } else { Ok(size) }
    }
}

fn unpacked(pdf: &PdfDocument, reference: ObjectRef) -> Result<u64, String> {
    let object = pdf.load_object(reference).unwrap_or(Object::Null);
    let Object::Stream { dict, data } = &object else { return Ok(0) };
    let mut kinds = ["Type", "Subtype"].into_iter().filter_map(|key| dict.get(key)?.as_name());
    if kinds.any(|kind| UNREAD.contains(&kind)) {
        Ok(0)
    } else if pdf.is_encrypted() {
        // The library lends no key, so this counts as it is stored.
        Ok(data.len() as u64)
    } else {
        let bytes = object.decode_stream_data().map_err(|error| error.to_string())?;
        let is_form = dict.get("Subtype").and_then(Object::as_name) == Some("Form");
        if is_form && is_cut(&bytes) { Err(PAST_BOUND.to_owned()) } else { Ok(bytes.len() as u64) }
    }
}
