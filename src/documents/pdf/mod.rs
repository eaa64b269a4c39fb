//! Reads the text layer of a PDF.

#[cfg(feature = "pdf")]
mod page;
#[cfg(feature = "pdf")]
mod size;

use super::{Document, ReadError};

#[cfg(not(feature = "pdf"))]
pub fn read(_bytes: &[u8]) -> Result<Document, ReadError> {
    Err(ReadError::new("the file is a PDF, which this build cannot read", "build iwe with its `pdf` feature"))
}

#[cfg(feature = "pdf")]
pub fn read(bytes: &[u8]) -> Result<Document, ReadError> {
    // The library would rebuild what is left of a cut file, and say nothing of the rest.
    if memchr::memmem::rfind(bytes, b"%%EOF").is_none() {
        return Err(ReadError::truncated());
    }
    let pdf = pdf_oxide::PdfDocument::from_bytes(bytes.to_vec()).map_err(ReadError::damaged)?;
    if pdf.is_encrypted() && !pdf.is_authenticated() {
        return Err(ReadError::encrypted());
    }
    let options = pdf_oxide::converters::ConversionOptions::default();
    let (mut document, mut blank, mut budget) =
        (Document::default(), Vec::new(), super::limits::Budget::default());
    let pages = pdf.page_count().map_err(ReadError::damaged)?;
    size::check(&pdf, pages)?;
    for number in 0..pages {
        let failed = |error| ReadError::damaged(format_args!("page {}: {error}", number + 1));
        let spans = pdf.extract_spans(number).map_err(failed)?;
        size::check_nothing_was_cut(&pdf, number)?;
        if spans.iter().all(|span| span.text.trim().is_empty()) {
            blank.push((number + 1).to_string());
            continue;
        }
        // Its plain text runs a table's cells together. Its Markdown does not.
        let marked = pdf.to_markdown(number, &options).map_err(failed)?;
        budget.spend(&marked)?;
        page::read(&marked, spans.iter().any(|span| span.text.contains('*')), &mut document.blocks);
    }
    if document.blocks.is_empty() {
        return Err(ReadError::new(
            "the file is a scanned PDF: its pages are pictures, with no text layer",
            "run it through OCR, or ask for the file that it was printed from",
        ));
    }
    if !blank.is_empty() {
        document
            .warnings
            .push(format!("these pages have no text layer, and may be scans: {}", blank.join(", ")));
    }
    Ok(document)
}
