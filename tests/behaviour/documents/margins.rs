//! Page headers and footers are text, and nothing else.

use super::sheets::xlsx;
use super::{docx, links, paragraph, read, run, zipped};
use crate::support::Sample;

/// A letter whose section has these further properties.
fn letter(section: &str, settings: &str) -> Vec<u8> {
    let references = r#"<headerReference type="default" r:id="header"/><headerReference type="first" r:id="first"/>
        <footerReference type="default" r:id="footer"/><footerReference type="even" r:id="even"/>"#;
    let body = format!(
        "{}<p><pPr><sectPr>{references}</sectPr></pPr></p>{}<sectPr>{section}</sectPr>",
        paragraph("", "Dear Ann"),
        paragraph(r#"<outlineLvl val="0"/>"#, "End"),
    );
    let mark = |kind| format!(r#"<r><fldChar fldCharType="{kind}"/></r>"#);
    let page = [
        mark("begin"),
        "<r><instrText> PAGE </instrText></r>".into(),
        mark("separate"),
        run("1"),
        mark("end"),
    ];
    let pages = format!(r#"<fldSimple instr="NUMPAGES">{}</fldSimple>"#, run("2"));
    let footer = format!("<p>{}{}{}{pages}</p>", run("Page "), page.concat(), run(" of "));
    let header = format!("<tbl><tr><tc>{}</tc></tr></tbl>", paragraph("", "A &amp; B &lt;Ltd>"));
    let parts = [
        ("header", &*header),
        ("footer", &(footer + &paragraph("", "A &amp; B &lt;Ltd>"))),
        ("first", &paragraph("", "Cover")),
        ("even", &paragraph("", "Left")),
        ("settings", settings),
    ];
    docx(&body, &parts)
}

#[test]
fn those_that_word_draws_come_last_and_once() {
    let document = read("a.docx", letter("", ""));
    assert_eq!(document.text(), "Dear Ann\nEnd\nA & B <Ltd>");
    assert_eq!(document.tables().count(), 0);
    assert_eq!(document.sections()[1].text, "");
    assert_eq!(read("a.md", document.markdown()), document);
    let all = read("a.docx", letter("<titlePg/>", "<evenAndOddHeaders/>"));
    assert_eq!(all.text(), "Dear Ann\nEnd\nA & B <Ltd>\nLeft\nCover");
}

#[test]
fn a_rule_sees_them() {
    let sample = Sample::empty()
        .file(
            "iwe.yaml",
            "format: 1\nname: a\ncollections:\n  letters: { framework: document, from: outputs/a.docx }",
        )
        .file("outputs/a.docx", letter("", ""))
        .policy("validator r for d in letters {\n require \"A & B\" not in d.text\n message \"named\"\n}");
    assert_eq!(sample.messages(), ["named"]);
}

#[test]
fn a_sheet_has_them_without_their_codes() {
    let bytes = xlsx(|sheet| {
        sheet.write(0, 0, "x").unwrap();
        sheet.set_header("&L&\"Arial,Bold\"&12A && &KFF0000B&R&D").set_footer("&CPage &P of &N&RSecret");
    });
    let document = read("a.xlsx", bytes);
    assert_eq!(document.text(), "Sheet1\nx\nA & B\nSecret");
    assert_eq!(document.sections()[0].text, "x");

    let styles = r#"<styles><master-page name="Default"><header><p>Acme <page-number>1</page-number></p></header>
        <footer display="false"><p>Off</p></footer></master-page>
        <master-page name="Report"><header><p>Unused</p></header></master-page></styles>"#;
    let bytes = zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("content.xml", r#"<document-content><table name="S"/></document-content>"#),
        ("styles.xml", styles),
    ]);
    assert_eq!(read("a.ods", bytes).text(), "S\nAcme");
}

#[test]
fn a_slide_has_its_footer_and_what_its_master_draws() {
    let shape = |role: &str, content: &str| {
        format!("<sp><nvSpPr><nvPr>{role}</nvPr></nvSpPr><txBody><p>{content}</p></txBody></sp>")
    };
    let slide = shape(r#"<ph type="ftr"/>"#, &run("Acme"))
        + &shape(r#"<ph type="sldNum"/>"#, r#"<fld type="slidenum"><t>1</t></fld>"#);
    let master = shape(r#"<ph type="body"/>"#, &run("Click to edit")) + &shape("", &run("Secret"));
    let text = |layout: &str| {
        let bytes = zipped(&[
            ("ppt/presentation.xml", r#"<presentation><sldId r:id="a"/></presentation>"#),
            ("ppt/_rels/presentation.xml.rels", &links(&[("slide", "a")])),
            ("ppt/a", &format!("<sld>{slide}</sld>")),
            ("ppt/_rels/a.rels", &links(&[("slideLayout", "b")])),
            ("ppt/b", &format!("<sldLayout {layout}/>")),
            ("ppt/_rels/b.rels", &links(&[("slideMaster", "c")])),
            ("ppt/c", &format!("<sldMaster>{master}</sldMaster>")),
        ]);
        read("a.pptx", bytes).text()
    };
    assert_eq!(text(""), "Slide 1\nAcme\nSecret");
    assert_eq!(text(r#"showMasterSp="0""#), "Slide 1\nAcme");
}
