//! Presentations.

use super::{cells, links, read, read_hidden, run, zipped};

fn shape(role: &str, paragraphs: &str) -> String {
    format!("<sp><nvSpPr><nvPr><ph {role}/></nvPr></nvSpPr><txBody>{paragraphs}</txBody></sp>")
}

#[test]
fn slides_are_sections_in_the_order_shown() {
    let line = |properties, text| format!("<p>{properties}{}</p>", run(text));
    let numbered = r#"<pPr lvl="1"><buAutoNum type="arabicPeriod" startAt="3"/></pPr>"#;
    let first = [
        shape(r#"idx="1""#, &[line("", "要点"), line(numbered, "甲"), line(numbered, "乙")].concat()),
        shape(r#"type="title""#, &line("", "概览")),
        shape(r#"type="sldNum""#, r#"<p><fld type="slidenum"><t>1</t></fld></p>"#),
    ];
    let cell = |properties, text| format!("<tc {properties}><txBody>{}</txBody></tc>", line("", text));
    let table = [cell(r#"gridSpan="2""#, "头"), cell(r#"hMerge="1""#, ""), cell("", "尾")].concat();
    let order = ["c", "a", "b"].map(|id| format!(r#"<sldId id="256" r:id="{id}"/>"#)).concat();
    let bytes = zipped(&[
        ("ppt/presentation.xml", &format!("<presentation><sldIdLst>{order}</sldIdLst></presentation>")),
        ("ppt/_rels/presentation.xml.rels", &links(&[("slide", "a"), ("slide", "b"), ("slide", "c")])),
        ("ppt/a", &format!("<sld><graphicFrame><tbl><tblGrid/><tr>{table}</tr></tbl></graphicFrame></sld>")),
        ("ppt/b", &format!(r#"<sld show="0">{}</sld>"#, shape(r#"type="title""#, &line("", "备用")))),
        ("ppt/c", &format!("<sld><grpSp>{}</grpSp></sld>", first.concat())),
        ("ppt/_rels/c.rels", &links(&[("notesSlide", "../notes")])),
        ("notes", &format!("<notes>{}</notes>", shape(r#"type="body""#, &line("", "讲稿")))),
    ]);
    let document = read("a.pptx", &bytes);
    assert_eq!(document.text(), "概览\n• 要点\n3. 甲\n4. 乙\nNotes: 讲稿\nSlide 2\n头\t尾");
    assert_eq!(cells(&document), ["0,0 1x2 头", "0,2 尾"]);
    assert!(read_hidden("a.pptx", &bytes).headings().eq(["概览", "Slide 2", "备用"]));
}
