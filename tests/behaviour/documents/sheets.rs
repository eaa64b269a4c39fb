//! Workbooks and CSV.

use iwe::documents::{CellKind, Document};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rust_xlsxwriter::{Format, Workbook, Worksheet};

use super::{cells, links, read, read_hidden, zipped};
use crate::support::table;

pub fn xlsx(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// Style 1 is a built-in Chinese date, style 2 a duration, and style 3 a percentage.
fn raw(settings: &str, rows: &str) -> Document {
    let workbook = format!(
        r#"<workbook>{settings}<sheets><sheet name="S" sheetId="1" r:id="s.xml"/></sheets></workbook>"#
    );
    let bytes = zipped(&[
        ("_rels/.rels", &links(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", &workbook),
        (
            "xl/_rels/workbook.xml.rels",
            &links(&[("worksheet", "worksheets/s.xml")]).replace("Id=\"worksheets/", "Id=\""),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="31"/><xf numFmtId="46"/><xf numFmtId="9"/></cellXfs></styleSheet>"#,
        ),
        ("xl/worksheets/s.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ]);
    read("a.xlsx", bytes)
}

fn stored(settings: &str, style: u8, value: &str) -> String {
    raw(settings, &format!(r#"<row><c s="{style}"><v>{value}</v></c></row>"#)).sections().remove(0).text
}

pub fn ods(tables: &str) -> Vec<u8> {
    let hidden = r#"<style name="off"><table-properties display="false"/></style>"#;
    let content = format!("<document-content>{hidden}{tables}</document-content>");
    zipped(&[("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", &content)])
}

#[test]
fn numbers_are_as_they_were_typed() {
    let rows = [
        ("0.30000000000000004", "0.3"),
        ("1200.5", "1200.5"),
        ("4.0999999999999996", "4.1"),
        ("-7.0000000000000007E-2", "-0.07"),
        ("1E+21", "1000000000000000000000"),
        ("1.5E-9", "0.0000000015"),
        ("0.33333333333333331", "0.333333333333333"),
        ("99.999999999999986", "100"),
        ("-0", "0"),
    ];
    table(&rows, |value| stored("", 0, value));
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_fifteen_digits_come_back(typed in r"-?(0|[1-9][0-9]{0,6})\.[0-9]{0,7}[1-9]") {
        let binary = format!("{:.16e}", typed.parse::<f64>().unwrap());
        prop_assert_eq!(stored("", 0, &binary), typed);
    }
}

#[test]
fn dates_are_read_in_both_systems() {
    let mac = r#"<workbookPr date1904="1"/>"#;
    let rows = [
        (("", 1, "46143"), "2026-05-01"),
        ((mac, 1, "44681"), "2026-05-01"),
        (("", 1, "46143.395833333328"), "2026-05-01 09:30:00"),
        (("", 1, "46142.999999999"), "2026-05-01"),
        (("", 1, "0.5"), "12:00:00"),
        (("", 2, "1.5"), "36:00:00"),
        (("", 1, "20260501"), "20260501"),
        (("", 1, "-3"), "-3"),
    ];
    table(&rows, |(settings, style, value)| stored(settings, *style, value));
}

#[test]
fn a_formula_with_no_stored_value_is_reported() {
    let document = raw(
        "",
        r#"<row r="4"><c r="B4"><f t="shared" si="0" ref="B4:C4">SUM(B2:B3)</f><v/></c><c r="C4"><f t="shared" si="0"/></c>
        <c r="D4"><f>1-1</f><v>0</v></c><c r="E4" t="str"><f>""</f><v></v></c><c r="F4" t="e"><f>1/0</f><v>#DIV/0!</v></c></row>"#,
    );
    assert_eq!(cells(&document), ["3,1 =SUM(B2:B3)", "3,2 =SUM(C2:C3)", "3,3 0", "3,5 #DIV/0!"]);
    let kinds = document.tables().next().unwrap().rows[0].cells.iter().map(|cell| cell.kind);
    assert!(kinds.eq([CellKind::Uncomputed, CellKind::Uncomputed, CellKind::Number, CellKind::Error]));
    assert!(document.warnings[0].starts_with("the formula in `S!B4` and 1 more have no stored value"));
}

#[test]
fn the_zero_that_a_library_stores_for_a_formula_is_not_a_value() {
    let uncalculated = xlsx(|sheet| _ = sheet.write(0, 0, 5).unwrap().write_formula(0, 1, "=A1*2").unwrap());
    assert_eq!(cells(&read("a.xlsx", uncalculated)), ["0,0 5", "0,1 =A1*2"]);
    let calculated = xlsx(|sheet| {
        sheet
            .write_formula(0, 0, "=1-1")
            .unwrap()
            .write_formula(0, 1, "=1+1")
            .unwrap()
            .set_formula_result(0, 1, "2");
    });
    assert_eq!(cells(&read("a.xlsx", calculated)), ["0,0 0", "0,1 2"]);
}

#[test]
fn merged_regions_are_kept_and_hidden_sheets_left_out() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().merge_range(1, 25, 2, 27, "标题", &Format::new()).unwrap();
    // Enough cells to put the list of regions beyond the first chunk.
    sheet.write_column(3, 0, 0..5000).unwrap();
    workbook.add_worksheet().set_name("底稿").unwrap().set_hidden(true).write(0, 0, "secret").unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    let document = read("a.xlsx", &bytes);
    assert_eq!(cells(&document)[0], "1,25 2x3 标题");
    assert!(!document.text().contains("secret"));
    assert_eq!(document.warnings, ["the hidden sheet `底稿` is left out"]);
    assert!(read_hidden("a.xlsx", &bytes).text().ends_with("底稿\nsecret"));
}

#[test]
fn cells_out_of_order_are_put_in_order() {
    let rows = r#"<row><c r="B2"><v>4</v></c><c r="A1"><v>1</v></c><c r="A2"><v>3</v></c></row>"#;
    assert_eq!(cells(&raw("", rows)), ["0,0 1", "1,0 3", "1,1 4"]);
}

#[test]
fn a_sparse_sheet_stays_small() {
    let corners = xlsx(|sheet| _ = sheet.write(0, 0, "a").unwrap().write(1_048_575, 16_383, "z").unwrap());
    assert_eq!(read("a.xlsx", corners).markdown(), "# Sheet1\n\n| a |  |\n| --- | --- |\n|  | z |\n");
    let diagonal =
        read("a.xlsx", xlsx(|sheet| (0..3000).for_each(|at| _ = sheet.write(at.into(), at, "x").unwrap())));
    assert!(diagonal.markdown().len() < 20_000);
    assert!(diagonal.warnings[0].contains("too scattered"));
}

#[test]
fn an_open_document_sheet_reads_like_excel_s() {
    let bytes = ods(r#"<table name="S">
        <table-header-rows><table-row><table-cell number-columns-spanned="2"><annotation><p>x</p></annotation><p>a<s c="2"/><span>b</span></p><p>c</p></table-cell></table-row></table-header-rows>
        <table-row number-rows-repeated="2"><table-cell/><table-cell value="0.30000000000000004" number-columns-repeated="2"><p>30%</p></table-cell></table-row>
        <table-row number-rows-repeated="1000000"><table-cell number-columns-repeated="16384"/></table-row>
        <table-row><table-cell date-value="2026-05-01T00:00:00"/><table-cell time-value="PT09H30M00S"/><table-cell formula="of:=1+1"/></table-row>
        </table><table name="H" style-name="off"><table-row><table-cell><p>secret</p></table-cell></table-row></table>"#);
    let last = ["1000003,0 2026-05-01", "1000003,1 09:30:00", "1000003,2 =1+1"];
    let first = ["0,0 1x2 a  b\nc", "1,1 0.3", "1,2 0.3", "2,1 0.3", "2,2 0.3"];
    assert_eq!(cells(&read("a.ods", &bytes)), [&first[..], &last].concat());
    assert!(read_hidden("a.ods", &bytes).text().ends_with("secret"));
}

#[test]
fn csv_reads_alike_however_it_was_saved() {
    let text = "项目名称,预算金额\n\"智慧园区,一期\",120\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tabs = "项目名称\t预算金额\r\n智慧园区,一期\t120\r\n".as_bytes();
    for bytes in [
        text.as_bytes(),
        &encoding_rs::GB18030.encode(text).0,
        &utf16,
        tabs,
        format!("sep=,\n{text}").as_bytes(),
    ] {
        let document = read("in/调研.csv", bytes);
        assert_eq!(document.text(), "项目名称\t预算金额\n智慧园区,一期\t120");
        assert_eq!(document.tables().next().unwrap().name, "调研");
    }
}

#[test]
fn a_large_workbook_is_read_whole_by_its_threads() {
    let texts: Vec<_> = (0..9000u32).map(|row| blake3::hash(&row.to_le_bytes()).to_string()).collect();
    let bytes = xlsx(|sheet| {
        sheet.merge_range(0, 0, 0, 1, "标题", &Format::new()).unwrap().write_column(1, 0, &texts).unwrap();
    });
    assert!(bytes.len() > 256 << 10);
    let document = read("a.xlsx", bytes);
    assert_eq!(cells(&document)[0], "0,0 1x2 标题");
    assert!(document.text().lines().skip(2).eq(&texts));
}

#[test]
fn an_ods_number_keeps_the_unit_that_it_is_shown_in() {
    let rows = [
        (("120", "120.00万元"), "120万元"),
        (("1234567", "123.5万"), "123.4567万"),
        (("300", "0.0万"), "0.03万"),
        (("1234567", "123.5"), "123.4567"),
        (("1200", "1.200"), "1200"),
        (("1200.5", "1.200,50 €"), "1200.5"),
        (("7", "0007"), "0007"),
    ];
    table(&rows, |(value, shown)| {
        let cell = format!(r#"<table-cell value="{value}"><p>{shown}</p></table-cell>"#);
        let content = format!(r#"<content><table name="S"><table-row>{cell}</table-row></table></content>"#);
        let parts =
            [("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", &content)];
        read("a.ods", zipped(&parts)).sections().remove(0).text
    });
}

#[test]
fn formats_and_formulas_without_a_value_are_read_together() {
    let percent = Format::new().set_num_format("0%");
    let bytes = xlsx(|sheet| {
        sheet.write_with_format(0, 0, 7, &Format::new().set_num_format("000")).unwrap();
        sheet.write_formula_with_format(0, 1, "=A1/100", &percent).unwrap();
    });
    assert_eq!(cells(&read("a.xlsx", bytes)), ["0,0 007", "0,1 =A1/100"]);
    let rows = r#"<row><c s="3"><f>1/4</f><v>0.25</v></c><c s="3"><f>A1</f></c><c s="3"/></row>"#;
    let document = raw("", rows);
    assert_eq!(cells(&document), ["0,0 0.25", "0,1 =A1"]);
    assert_eq!(document.tables().next().unwrap().rows[0].cells[0].kind, CellKind::Percent);
}
