//! Documents of every kind, built here byte by byte, and what is read from them.

mod bad_input;
#[cfg(feature = "cli")]
mod command;
mod margins;
mod markdown;
#[cfg(feature = "pdf")]
mod pdf;
mod samples;
mod sheets;
mod slides;
mod word;
mod word_lists;
mod xls;

use std::io::{Cursor, Write};

use iwe::documents::{Document, ReadOptions};
use zip::write::SimpleFileOptions;

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each link is its kind and its target, which is also its id.
fn links(links: &[(&str, &str)]) -> String {
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |(kind, to): &(&str, &str)| {
        format!(r#"<Relationship Id="{to}" Type="{kinds}/{kind}" Target="{to}"/>"#)
    };
    format!("<Relationships>{}</Relationships>", links.iter().map(link).collect::<String>())
}

/// Each further part is its kind, such as `styles`, and what its root holds.
fn docx(body: &str, more: &[(&str, &str)]) -> Vec<u8> {
    let own: Vec<_> = more.iter().map(|(kind, _)| (*kind, *kind)).collect();
    let mut parts = vec![
        ("_rels/.rels".to_owned(), links(&[("officeDocument", "word/document.xml")])),
        ("word/_rels/document.xml.rels".to_owned(), links(&own)),
        ("word/document.xml".to_owned(), format!("<document><body>{body}</body></document>")),
    ];
    parts
        .extend(more.iter().map(|(kind, text)| (format!("word/{kind}"), format!("<{kind}>{text}</{kind}>"))));
    zipped(&parts.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
}

fn run(text: &str) -> String {
    format!("<r><t>{text}</t></r>")
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr>{}</p>", run(text))
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Document {
    Document::read(name, bytes.as_ref(), ReadOptions::default()).unwrap()
}

fn read_hidden(name: &str, bytes: &[u8]) -> Document {
    let mut options = ReadOptions::default();
    options.hidden = true;
    Document::read(name, bytes, options).unwrap()
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let error = Document::read(name, bytes.as_ref(), ReadOptions::default()).unwrap_err();
    assert!(error.hint.is_some(), "no advice for: {error}");
    error.message
}

/// Each cell as `row,column text`, with its spans where it is merged.
fn cells(document: &Document) -> Vec<String> {
    let rows = document.tables().flat_map(|table| &table.rows);
    let cells = rows.flat_map(|row| row.cells.iter().map(|cell| (row.index, cell)));
    let described = cells.map(|(row, cell)| match (cell.row_span, cell.column_span) {
        (1, 1) => format!("{row},{} {}", cell.column, cell.text),
        (down, across) => format!("{row},{} {down}x{across} {}", cell.column, cell.text),
    });
    described.collect()
}

/// Each section as its level and title.
fn outline(document: &Document) -> Vec<String> {
    document.sections().iter().map(|section| format!("{} {}", section.level, section.title)).collect()
}
