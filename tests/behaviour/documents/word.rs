//! Word's text, headings and tables.

use iwe::documents::{Document, ReadOptions, TableOrigin};

use super::{cells, docx, outline, paragraph, read, run};
use crate::support::table;

fn word(body: &str) -> Document {
    read("a.docx", docx(body, &[]))
}

fn line(content: &str) -> String {
    word(&format!("<p>{content}</p>")).text()
}

fn field(data: &str, instruction: &str, result: Option<&str>) -> String {
    let result = result.map(|text| format!(r#"<r><fldChar fldCharType="separate"/></r>{}"#, run(text)));
    format!(
        r#"<r><fldChar fldCharType="begin"><ffData>{data}</ffData></fldChar></r><r><instrText>{instruction}</instrText></r>{}<r><fldChar fldCharType="end"/></r>"#,
        result.unwrap_or_default()
    )
}

fn cell(properties: &str, text: &str) -> String {
    format!("<tc><tcPr>{properties}</tcPr>{}</tc>", paragraph("", text))
}

#[test]
fn headings_are_found_however_they_are_marked() {
    let styles = r#"
        <style styleId="1"><name val="heading 1"/></style>
        <style styleId="a3"><name val="标题 2"/></style>
        <style styleId="own"><name val="公司标题"/><basedOn val="a3"/></style>
        <style styleId="deep"><name val="条"/><pPr><outlineLvl val="2"/></pPr></style>
        <style styleId="toc"><name val="TOC Heading"/><basedOn val="1"/><pPr><outlineLvl val="9"/></pPr></style>
        <style styleId="loop"><name val="x"/><basedOn val="loop"/></style>"#;
    let styled = ["1", "a3", "own", "deep", "toc", "loop", "Heading5"]
        .map(|id| paragraph(&format!(r#"<pStyle val="{id}"/>"#), id));
    let body = styled.concat()
        + &paragraph(r#"<outlineLvl val="3"/>"#, "direct")
        + &paragraph(r#"<pPrChange><pPr><pStyle val="1"/></pPr></pPrChange>"#, "once a heading");
    let document = read("a.docx", docx(&body, &[("styles", styles)]));
    assert_eq!(outline(&document), ["1 1", "2 a3", "2 own", "3 deep", "5 Heading5", "4 direct"]);
    assert_eq!(document.sections()[3].text, "toc\nloop");
}

#[test]
fn typed_headings_count_only_where_none_are_marked() {
    let typed = ["一、概况", "（一）背景", "一、这是一句话。", "二、预算\t3"]
        .map(|text| paragraph("", text))
        .concat();
    assert_eq!(outline(&word(&typed)), ["1 一、概况", "2 （一）背景"]);
    let marked = paragraph(r#"<outlineLvl val="0"/>"#, "甲").repeat(2);
    assert_eq!(outline(&word(&(marked + &typed))), ["1 甲", "1 甲"]);
}

#[test]
fn tracked_changes_are_accepted() {
    let body = format!(
        "<p>{}<del><r><delText>x</delText><tab/></r></del><ins>{}</ins><moveFrom>{}</moveFrom><moveTo>{}</moveTo></p>{}{}\
         <tbl><tr><trPr><del/></trPr>{}</tr><tr>{}{}</tr></tbl>",
        run("a"),
        run("b"),
        run("x"),
        run("c"),
        paragraph("<rPr><del/></rPr>", "one "),
        paragraph("", "line"),
        cell("", "x"),
        cell("<cellDel/>", "x"),
        cell("", "kept"),
    );
    assert_eq!(word(&body).text(), "abc\none line\nkept");
    assert_eq!(cells(&word(&body)), ["0,0 kept"]);
}

#[test]
fn hidden_text_is_not_text() {
    let styles =
        r#"<style styleId="h"><rPr><vanish/></rPr></style><style styleId="heir"><basedOn val="h"/></style>"#;
    let body = format!(
        r#"<p><r><rPr><vanish/></rPr><t>x</t><pict><txbxContent>{}</txbxContent></pict></r>
        <r><rPr><rStyle val="heir"/></rPr><t>x</t></r>
        <r><rPr><rStyle val="h"/><vanish val="0"/></rPr><t>seen</t></r>
        <r><drawing><anchor><docPr hidden="1"/><txbxContent>{0}</txbxContent></anchor></drawing></r></p>{}"#,
        paragraph("", "x"),
        paragraph(r#"<pStyle val="h"/><outlineLvl val="0"/>"#, "x"),
    );
    assert_eq!(read("a.docx", docx(&body, &[("styles", styles)])).markdown(), "seen\n");
}

#[test]
fn ticked_and_unticked_boxes_are_told_apart() {
    let symbol = |font, code| format!(r#"<r><sym font="{font}" char="{code}"/></r>"#);
    let typed = |font, text| format!(r#"<r><rPr><rFonts ascii="{font}"/></rPr><t>{text}</t></r>"#);
    let control = |state, text| {
        format!(
            r#"<sdt><sdtPr><checkbox><checked val="{state}"/></checkbox></sdtPr><sdtContent>{}</sdtContent></sdt>"#,
            run(text)
        )
    };
    let rows = [
        (symbol("Wingdings", "F0FE"), "☑"),
        (symbol("Wingdings", "F0A8"), "☐"),
        (symbol("Wingdings 2", "0052"), "☑"),
        (symbol("Wingdings 2", "00A3"), "☐"),
        (typed("Wingdings 2", "R£"), "☑☐"),
        (typed("Wingdings", "\u{f0fe}o是"), "☑☐是"),
        (typed("Arial", "R£"), "R£"),
        (field(r#"<checkBox><default val="0"/><checked/></checkBox>"#, "FORMCHECKBOX", None), "☑"),
        (
            field(r#"<checkBox><default val="1"/><checked val="0"/></checkBox>"#, "FORMCHECKBOX", Some("")),
            "☐",
        ),
        (field("", r"eq \o\ac(□,√)", None), "☑"),
        (field("", r#"SYMBOL 254 \f "Wingdings" \s 10"#, None), "☑"),
        (control(1, "√"), "☑"),
        (control(0, "□"), "☐"),
        (control(1, "☒"), "☒"),
    ];
    table(&rows, |content| line(content));
}

#[test]
fn a_line_holds_what_is_drawn_in_it() {
    let list = r#"<ddList><result val="1"/><listEntry val="甲"/><listEntry val="乙"/></ddList>"#;
    let fraction = format!(
        "<oMath><f><num>{}</num><den><sSup><e>{}</e><sup>{}</sup></sSup></den></f></oMath>",
        run("a+b"),
        run("x"),
        run("2")
    );
    let rows = [
        (field("", "PAGEREF _Toc1", Some("7")), "7"),
        (field(list, "FORMDROPDOWN", None), "乙"),
        (fraction, "(a+b)/(x^2)"),
        (format!("<r><ruby><rt>{}</rt><rubyBase>{}</rubyBase></ruby></r>", run("yù"), run("预")), "预"),
        ("<r><t>a&amp;&#x4e2d;</t><br/><t>b</t><noBreakHyphen/><tab/><t>c</t></r>".to_owned(), "a&中\nb-\tc"),
        (format!("<unknown><smartTag>{}</smartTag></unknown>", run("kept")), "kept"),
    ];
    table(&rows, |content| line(content));
    let unclosed = format!(r#"<p><r><fldChar fldCharType="begin"/></r></p>{}"#, paragraph("", "rest"));
    assert_eq!(word(&unclosed).text(), "rest");
}

#[test]
fn a_prompt_is_not_a_value() {
    let control = format!(
        "<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{}</sdtContent></sdt>",
        cell("", "单击此处输入")
    );
    let bytes = docx(&format!("<tbl><tr>{}{control}</tr></tbl>", cell("", "名称")), &[]);
    assert_eq!(cells(&read("a.docx", &bytes)), ["0,0 名称", "0,1 "]);
    let mut options = ReadOptions::default();
    options.prompts = true;
    let shown = Document::read("a.docx", &bytes, options).unwrap();
    assert_eq!((&*shown.text(), shown.warnings.len()), ("名称\t单击此处输入", 1));
}

#[test]
fn text_boxes_and_notes_are_read_once() {
    let inside = format!("<txbxContent>{}</txbxContent>", paragraph("", "box"));
    let body = format!(
        r#"<p>{}<r><AlternateContent><Choice Requires="wps">{inside}</Choice><Fallback>{inside}</Fallback></AlternateContent></r>
        <r><endnoteReference id="2"/></r>{}<r><footnoteReference id="2"/></r><del><r><footnoteReference id="3"/></r></del></p>"#,
        run("a"),
        run("b"),
    );
    let note = |id, text| format!(r#"<note id="{id}">{}</note>"#, paragraph("", text));
    let bytes =
        docx(&body, &[("footnotes", &(note(2, "foot") + &note(3, "x"))), ("endnotes", &note(2, "end"))]);
    assert_eq!(read("a.docx", bytes).markdown(), "a[^1]b[^2]\n\nbox\n\n[^1]: end\n\n[^2]: foot\n");
}

#[test]
fn merged_cells_keep_their_places() {
    let rows = [
        cell(r#"<gridSpan val="2"/><vMerge val="restart"/>"#, "a") + &cell("", "b"),
        cell(r#"<gridSpan val="2"/><vMerge/>"#, "covered") + &cell("", ""),
        r#"<trPr><gridBefore val="1"/></trPr>"#.to_owned()
            + &cell(r#"<hMerge val="restart"/>"#, "c")
            + &cell("<hMerge/>", ""),
        cell("<vMerge/>", "nothing above"),
    ];
    let document = word(&format!("<tbl><tr>{}</tr></tbl>", rows.join("</tr><tr>")));
    assert_eq!(cells(&document), ["0,0 2x2 a", "0,2 b", "1,2 ", "2,1 1x2 c", "3,0 nothing above"]);
    let grid: Vec<_> = document.tables().next().unwrap().grid().collect();
    assert_eq!(grid, [["a", "", "b"], ["", "", ""], ["", "c", ""], ["nothing above", "", ""]]);
}

#[test]
fn tables_are_numbered_and_named() {
    let simple = |text| format!("<tbl><tr>{}</tr></tbl>", cell("", text));
    let body = [
        paragraph(r#"<outlineLvl val="0"/>"#, "预算"),
        paragraph("", "表 1 投资估算"),
        paragraph("", "单位：万元"),
        format!("<tbl><tr><tc>{}{}</tc></tr></tbl>", paragraph("", "outer"), simple("inner")),
        paragraph("", "明细如下。"),
        simple("last"),
    ];
    let document = word(&body.concat());
    let tables: Vec<_> =
        document.tables().map(|table| (table.origin, &*table.name, &*table.rows[0].cells[0].text)).collect();
    let at = TableOrigin::Numbered;
    assert_eq!(
        tables,
        [(at(1), "表 1 投资估算", "outer"), (at(2), "预算", "inner"), (at(3), "预算", "last")]
    );
}

#[test]
fn smart_art_follows_its_paragraph() {
    let art = r#"<p><r><t>before</t><drawing><relIds r:dm="diagramData"/></drawing></r></p>"#;
    let points = format!("<pt><t>{}</t></pt>", paragraph("", "立项"));
    let document =
        read("a.docx", docx(&(art.to_owned() + &paragraph("", "after")), &[("diagramData", &points)]));
    assert_eq!(document.text(), "before\n立项\nafter");
}

#[test]
fn content_that_word_has_yet_to_merge_is_not_passed_over() {
    let refusal = super::refusal("a.docx", docx(&(paragraph("", "a") + r#"<altChunk r:id="page"/>"#), &[]));
    assert!(refusal.starts_with("the file has content in another format"), "{refusal}");
}
