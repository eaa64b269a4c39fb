//! The input is the XML of a Word file's body. `<styles>`, `<numbering>` and `<footnotes>` start those parts.
//!
//! `</>` closes any element, as the end of a part closes all, so that most mutations leave the XML well formed.

#![no_main]

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use iwe::documents::{Document, ReadOptions};
use iwe_fuzz::Reader;
use zip::write::SimpleFileOptions;

const PARTS: [&str; 3] = ["footnotes", "numbering", "styles"];

static READER: LazyLock<Reader> = LazyLock::new(|| Reader::new("word", "docx"));

fn closed(short: &str) -> String {
    let (mut xml, mut open) = (String::new(), Vec::new());
    for piece in short.split('<').skip(1) {
        let Some((tag, text)) = piece.split_once('>') else { continue };
        match tag {
            "/" if open.len() > 1 => xml.extend(["</", open.pop().unwrap(), ">"]),
            "/" => {}
            _ => xml.extend(["<", tag, ">"]),
        }
        if !tag.ends_with('/') && tag.starts_with(char::is_alphabetic) {
            open.extend(tag.split_ascii_whitespace().next());
        }
        xml.push_str(text);
    }
    open.iter().rev().fold(xml, |xml, name| xml + "</" + name + ">")
}

fn docx(mut body: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(format!("word/{name}"), stored).unwrap();
        archive.write_all(closed(xml).as_bytes()).unwrap();
    };
    let mut links = "<Relationships>".to_owned();
    for part in PARTS {
        if let Some(at) = body.find(&format!("<{part}>")) {
            add(part, &body[at..]);
            links += &format!(r#"<Relationship Type="{part}" Target="{part}"/>"#);
            body = &body[..at];
        }
    }
    add("_rels/document.xml.rels", &links);
    add("document.xml", &format!("<document>{body}"));
    archive.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bytes = docx(&String::from_utf8_lossy(input));
    let Ok(document) = Document::read("a.docx", &bytes, ReadOptions::default()) else { return };
    let text = document.text();
    assert!(document.sections().iter().all(|section| section.text.len() <= text.len()));
    for table in document.tables() {
        assert!(table.rows.is_sorted_by(|a, b| a.index < b.index));
        assert!(table.rows.iter().all(|row| row.cells.is_sorted_by(|a, b| a.column < b.column)));
        assert_eq!(table.grid().count(), table.rows.len());
    }
    // The document's own text must not turn into markup.
    let again = Document::read("a.md", document.markdown().as_bytes(), ReadOptions::default());
    if let Ok(again) = again {
        assert_eq!(again.tables().count(), document.tables().count());
    }
    for at in READER.check(&bytes).findings().filter_map(|finding| finding.at) {
        assert!(at.table().is_none_or(|number| number as usize <= document.tables().count()), "{at:?}");
    }
});
