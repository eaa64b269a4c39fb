//! Cells as people and their spreadsheets write them.

use super::{office, read, read_table};
use crate::support::{Sample, table};

/// The value of one cell under this heading, alike in CSV, a sheet and a Word table.
fn cell(heading: &str, text: &str, settings: &str) -> String {
    let read = read_table(&format!("编号|{heading}\nA|{text}"), settings);
    read.replace(&format!("id=A {heading}="), "")
}

/// The same for CSV alone, and a field of this schema.
fn declared(schema: &str, text: &str, settings: &str) -> String {
    let sample = office("csv", format!("id,v\nA,\"{}\"\n", text.replace('"', "\"\"")), settings);
    read(&with_v(sample, schema)).replace("id=A v=", "")
}

fn with_v(sample: Sample, schema: &str) -> Sample {
    sample.edit("frameworks/project.yaml", "properties:\n", &format!("properties:\n  v: {schema}\n"))
}

#[test]
fn amounts_in_capitals() {
    let rows = [
        ("壹万贰仟元整", "12000"),
        ("人民币壹佰元零伍分", "100.05"),
        ("⊗壹仟贰佰圆整", "1200"),
        ("拾贰元伍角", "12.5"),
        ("壹拾万零柒仟元伍角叁分", "107000.53"),
        ("壹亿零叁万零肆拾元正", "100030040"),
        ("壹万零贰元", "10002"),
        ("负叁角", "-0.3"),
        ("零元整", "0"),
        ("壹万贰仟元整（¥12,000.00）", "12000"),
        ("1.2万元（大写：壹万贰仟元整）", "12000"),
        ("（大写）壹佰元整 （小写）¥100.00", "100"),
        ("壹万贰仟元整（¥21,000.00）", "this amount is 12000 in words, but 21000 in figures"),
    ];
    table(&rows, |text| cell("budget", text, ""));
    assert_eq!(cell("budget", "壹佰贰拾万元整", "fields: { budget: { unit: 万元 } }"), "120");
    assert_eq!(read_table("编号|预算（万元）\nA|壹佰贰拾万元整", ""), "id=A budget=1200000");
    for text in [
        "壹万贰元",
        "壹佰伍元",
        "壹佰贰仟元",
        "壹贰元",
        "壹万万元",
        "壹佰",
        "元整",
        "壹元伍",
        "壹佰零元",
        "壹佰元（$100）",
    ] {
        assert_eq!(cell("budget", text, ""), format!("expected a number, found \"{text}\""));
    }
}

#[test]
fn amounts_as_accountants_export_them() {
    let rows = [
        (("12.50-", ""), "-12.5"),
        ((" $ -   ", ""), "0"),
        (("15%", "fields: { budget: { unit: 1 } }"), "0.15"),
        (("N/A", "fields: { budget: { values: { N/A: '' } } }"), "id=A"),
    ];
    table(&rows, |(text, settings)| cell("budget", text, settings));
    let hint = office("csv", "id,budget\nA,N/A\n", "").findings().remove(0).hint;
    assert!(hint.unwrap().ends_with("`values: { N/A: \"\" }`"));
}

#[test]
fn dates() {
    let rows = [
        (("Monday, March 22, 2027", ""), "2027-03-22"),
        (("Sat 1st May 2027", ""), "2027-05-01"),
        (("2027年5月2日（星期日）", ""), "2027-05-02"),
        (("2027年5月1日 周六", ""), "2027-05-01"),
        (("二〇二六年十月二十一日", ""), "2026-10-21"),
        (("5/13/2026 12:00:00 AM", ""), "2026-05-13"),
        (("1-Feb-99", "first_year: 1950"), "1999-02-01"),
        (("3/2/27", "first_year: 1950, dates: month_first"), "2027-03-02"),
        (("27/03/02", "first_year: 1950"), "`27/03/02` does not show the order of its parts"),
        (("1-Feb-99", ""), "`1-Feb-99` has a year of two digits, which could be in any century"),
        (
            ("Friday, March 22, 2027", ""),
            "`Friday, March 22, 2027` names another weekday than that of 2027-03-22",
        ),
        (("46127", ""), "`46127` looks like a spreadsheet's count of days, and not a date"),
        (("2026-05-01 09:30", ""), "`2026-05-01 09:30` has a time, which a date would lose"),
    ];
    table(&rows, |(text, settings)| cell("day", text, settings));
}

#[test]
fn times() {
    let rows = [
        ("7:30", "07:30:00"),
        ("7:30:15 PM", "19:30:15"),
        ("12 am", "00:00:00"),
        ("12:05 p.m.", "12:05:00"),
        ("19h30", "19:30:00"),
        ("7.30pm", "19:30:00"),
        ("中午12点半", "12:30:00"),
        ("中午1点", "13:00:00"),
        ("晚上八点十五分", "20:15:00"),
        ("凌晨两点整", "02:00:00"),
        ("下午3点5分", "15:05:00"),
        ("９：００", "09:00:00"),
    ];
    table(&rows, |text| declared("{ format: time-local }", text, ""));
    for text in [
        "7",
        "8h",
        "7.30",
        "7:5",
        "13:00 pm",
        "24:00",
        "上午12点",
        "晚上12点",
        "7.5pm",
        "7:30+08:00",
        "9:00-17:00",
    ] {
        let expected = format!("expected a time in the form 07:30:00, found \"{text}\"");
        assert_eq!(declared("{ format: time-local }", text, ""), expected);
    }
    let rows = [
        ("2026-05-01 9:30", "2026-05-01T09:30:00"),
        ("Sat, 2 May 2026, 7 pm", "2026-05-02T19:00:00"),
        ("2026年5月1日下午3点", "2026-05-01T15:00:00"),
        ("3/4/2026 9:30", "`3/4/2026 9:30` is ambiguous: it could be 2026-04-03 or 2026-03-04"),
        ("2026-05-01", "expected a date and time in the form 2026-05-01T07:30:00, found \"2026-05-01\""),
    ];
    table(&rows, |text| declared("{ format: date-time-local }", text, ""));
}

#[test]
fn lists() {
    let (comma, texts) = ("fields: { v: { separator: ',' } }", "{ items: { type: string } }");
    let rows = [
        ((texts, "triage", ""), "[triage]"),
        ((texts, "ICU, triage,", comma), "[ICU,triage]"),
        ((texts, "[\"a, b\"]", comma), "[a, b]"),
        ((texts, "—", ""), "id=A"),
        ((texts, "Lee, Ann", ""), "`Lee, Ann` could be one element of a list, or several"),
        (("{ items: { type: number } }", "1, 2.5", comma), "[1,2.5]"),
        (("{ items: { enum: [ICU, A/E] } }", "icu", ""), "[ICU]"),
        (("{ items: { enum: [ICU, A/E] } }", "A/E", ""), "[A/E]"),
        (("{ items: { enum: [网络, 存储] } }", "网络、存储", ""), "[网络,存储]"),
    ];
    table(&rows, |(schema, text, settings)| declared(schema, text, settings));
}

#[test]
fn text_that_a_spreadsheet_has_changed() {
    let rows = [
        ("=\"00125\"", "00125"),
        ("#N/A", "this cell holds the error `#N/A`"),
        ("#1", "#1"),
        ("1.5E+3", "1.5E+3"),
        (
            "1.23457E+11",
            "`1.23457E+11` is what a spreadsheet leaves of a long number: its last digits are lost",
        ),
    ];
    table(&rows, |text| declared("{ type: string }", text, ""));
}

#[test]
fn a_heading_may_have_marks_that_a_name_cannot() {
    let fields = "properties:\n  age_years: { type: integer }\n  paid: { type: boolean }\n  ref_no: { type: string }\n";
    let sample = office("csv", "id,Age (years),Paid?,Ref no.\nA,4,yes,7\n", "");
    let read = read(&sample.edit("frameworks/project.yaml", "properties:\n", fields));
    assert_eq!(read, "id=A age_years=4 paid=true ref_no=7");
}

#[test]
fn times_with_offsets() {
    let rows = [
        ("2026-05-01T07:30:00Z", "2026-05-01T07:30:00Z"),
        ("2026-05-01 07:30:00+08:00", "2026-05-01T07:30:00+08:00"),
        ("2026-05-01 07:30:00.250000-05", "2026-05-01T07:30:00.250000-05:00"),
        ("2026-05-01 07:30:00 UTC", "2026-05-01T07:30:00Z"),
        ("Fri, 1 May 2026 07:30:00 +0530", "2026-05-01T07:30:00+05:30"),
        ("2026/5/1 7:30 GMT+8", "2026-05-01T07:30:00+08:00"),
        ("2026-05-01 07:30:00", "`2026-05-01 07:30:00` has no offset from UTC"),
    ];
    table(&rows, |text| declared("{ type: string, format: date-time }", text, ""));
    assert!(
        declared("{ type: string, format: date-time }", "2026-05-01 09:00-12:00", "").contains("09:00-12:00")
    );
}

#[test]
fn a_currency_may_stand_outside_the_brackets_of_a_loss() {
    let rows = [
        ("$(5.00)", "-5"),
        ("$ (1,200.50)", "-1200.5"),
        ("(5,50) €", "-5.5"),
        ("(1)2", "expected a number, found \"(1)2\""),
    ];
    table(&rows, |text| cell("budget", text, ""));
}

#[test]
fn any_unit_may_be_declared() {
    let rows = [
        (("budget", "250 mL", "mL"), "250"),
        (("Budget (mL)", "1,250.5mL", "mL"), "1250.5"),
        (("Budget (mg/kg)", "5", "mg/kg"), "5"),
        (("budget", "-4 ℃", "°C"), "-4"),
        (("budget", "12 m²", "m2"), "12"),
        (("budget", "CHF 5", "CHF"), "5"),
        (("预算（千瓦时）", "2万千瓦时", "千瓦时"), "20000"),
        (("budget", "5 mm", "m"), "expected a number, found \"5 mm\""),
        (("budget", "5 km", "m"), "this number is in `km`, not in `m`"),
        (("Budget (mW)", "5", "MW"), "the heading `Budget (mW)` gives `mW`, but `budget` is in `MW`"),
    ];
    table(&rows, |(heading, text, unit)| {
        let settings = format!("layout: rows, fields: {{ budget: {{ unit: {unit} }} }}");
        read_table(&format!("id|{heading}\nA|{text}"), &settings).replace("id=A budget=", "")
    });
    assert_eq!(declared("{ type: number, title: Volume (mL) }", "250 mL", ""), "250");
    assert_eq!(
        read_table("id|count|Budget (m)\nA|1|5", ""),
        "the heading `Budget (m)` gives `m`, but `budget` declares no unit"
    );
    let noted = read_table("Costs (thousands)|<\nid|budget\nA|5", "fields: { budget: { unit: CHF } }");
    assert_eq!(noted, "id=A budget=5000");
}

#[test]
fn a_spare_column_of_a_material_is_told_of_ignore() {
    let hints = |from: &str, settings: &str| {
        let sample = office("csv", "id,Colour,Shelf\nA,red,\n", settings)
            .file("materials/projects.csv", "id,Colour,Shelf\nA,red,\n")
            .edit("iwe.yaml", "outputs/", from)
            .edit(
                "iwe.yaml",
                "collections:\n",
                "collections:\n  notes: { framework: document, from: outputs/a.md }\n",
            )
            .file("outputs/a.md", "Done.");
        match sample.load().check() {
            Err(iwe::Error::Materials(report)) => report.findings().filter_map(|own| own.hint).collect(),
            report => report.unwrap().findings().filter_map(|own| own.hint).collect::<String>(),
        }
    };
    assert!(hints("materials/", "").contains(r#"give the collection `ignore: ["Colour", "Shelf"]`"#));
    assert_eq!(hints("materials/", r#"ignore: ["Colour", "Shelf"]"#), "");
    assert!(hints("outputs/", "").starts_with("remove it"));
}
