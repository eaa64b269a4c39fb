//! PDF.

use super::{outline, read, refusal};

/// A page for each stream of drawing commands.
fn pdf(pages: &[&str], trailer: &str) -> String {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    for page in pages {
        let common =
            "/Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >>";
        objects.push(format!("<< {common} /Contents {} 0 R >>", objects.len() + 2));
        objects.push(format!("<< /Length {} >>\nstream\n{page}\nendstream", page.len()));
    }
    let (mut file, mut offsets, size) = ("%PDF-1.4\n".to_owned(), String::new(), objects.len() + 1);
    for (object, number) in objects.iter().zip(1..) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let end =
        format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{}\n%%EOF\n", file.len());
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{offsets}{end}")
}

fn text(size: u32, x: u32, y: u32, text: &str) -> String {
    format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n")
}

const PICTURE: &str = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";

#[test]
fn a_text_layer_gives_headings_text_and_tables() {
    let sentence = "The racks take 3*4*5 units, and <b> is only a name in this sentence.";
    let mut page = text(24, 72, 760, "Budget") + &text(11, 72, 720, sentence);
    for (row, y) in [["Item", "Count", "Cost"], ["Server", "4", "1,200.50"], ["Disk", "2", "80"]]
        .iter()
        .zip([660, 640, 620])
    {
        for (cell, x) in row.iter().zip([72, 192, 312]) {
            page += &format!("{x} {y} 120 20 re S\n{}", text(11, x + 5, y + 6, cell));
        }
    }
    let document = read("a.pdf", pdf(&[&page, PICTURE], ""));
    assert_eq!(outline(&document), ["1 Budget"]);
    assert!(document.text().contains(sentence), "{}", document.text());
    assert!(document.text().contains("Count"));
    assert!(document.tables().next().unwrap().grid().any(|row| row == ["Server", "4", "1,200.50"]));
    assert_eq!(document.warnings, ["these pages have no text layer, and may be scans: 2"]);
}

#[test]
fn a_pdf_without_text_says_why() {
    assert!(refusal("a.pdf", pdf(&[PICTURE], "")).starts_with("the file is a scanned PDF"));
    let page = text(11, 72, 720, "words");
    let key = "ab".repeat(32);
    let locked =
        format!("/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<01> <01>]");
    assert_eq!(refusal("a.pdf", pdf(&[&page], &locked)), "the file is encrypted");
    assert!(refusal("a.pdf", &pdf(&[&page], "")[..400]).starts_with("the file is truncated"));
}

#[test]
fn a_page_that_cannot_be_read_whole_is_refused() {
    let page = text(11, 72, 720, "words") + &" ".repeat(1 << 16);
    let drawing = |contents: &str| pdf(&[&page], "").replace("/Contents 5 0 R", contents);
    assert_eq!(
        refusal("a.pdf", drawing(&format!("/Contents [{}]", "5 0 R ".repeat(2000)))),
        "page 1 of the file unpacks to more than the limit of 64 MiB"
    );
}
