//! Files as people, Windows and spreadsheets save them.

use crate::support::{Sample, table};

/// The values read, or else the framework's complaint.
fn read(kind: &str, bytes: impl AsRef<[u8]>) -> String {
    let show = r#"require false
        message "{join([x.id, x.t ?? "-"], "|")}|{x.n ?? 0}""#;
    Sample::new().items_as(kind, bytes).rule("validator", show).messages().join("; ")
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

const TWO: &str = "007|Café 预算|1234.5; B|-|0";
const FILES: [(&str, &str); 4] = [
    ("csv", "id,t,n\n007,Café 预算,1234.50\nB,,\n"),
    ("json", "[\n{\"id\": \"007\", \"t\": \"Café 预算\", \"n\": 1234.50},\n{\"id\": \"B\"}\n]\n"),
    ("jsonl", "{\"id\": \"007\", \"t\": \"Café 预算\", \"n\": 1234.50}\n{\"id\": \"B\"}\n"),
    ("yaml", "- id: 007\n  t: Café 预算\n  n: 1234.50\n- id: B\n"),
];

#[test]
fn every_reader_takes_windows_line_ends_and_byte_order_marks() {
    for (kind, text) in FILES {
        let respelt = [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), format!("\n{text}\n\n")];
        for bytes in respelt.map(String::into_bytes).into_iter().chain([text.trim_end().into(), utf16(text)])
        {
            assert_eq!(read(kind, &bytes), TWO, "{kind}: {:?}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_bare_carriage_return_ends_a_line() {
    for (kind, text) in FILES {
        let lines = |text: &str| {
            let findings = Sample::new().items_as(kind, text).rule("validator", "require false").findings();
            findings.into_iter().map(|finding| (finding.key, finding.at.unwrap().line)).collect::<Vec<_>>()
        };
        assert_eq!(lines(&text.replace('\n', "\r")), lines(text), "{kind}");
    }
}

#[test]
fn only_csv_has_its_encoding_guessed() {
    let name = "政务云平台扩容项目，第二期建设";
    let text = format!("id,t\nA,{name}\n");
    assert_eq!(read("csv", encoding_rs::GBK.encode(&text).0), format!("A|{name}|0"));
    assert_eq!(read("csv", b"id,t\nA,Caf\xe9 M\xfcller\n"), "A|Café Müller|0");
    for kind in ["json", "jsonl", "yaml"] {
        assert_eq!(read(kind, b"{\"id\": \"Caf\xe9\"}"), "these bytes are not UTF-8 text");
    }
}

#[test]
fn a_value_is_placed_by_line_and_code_point() {
    let rows = [
        (("csv", "id,t,n\r\nA,\"a\r\nb\",1\r\n𠮷预,,-1\r\n"), "4:5-7"),
        (("json", "[{\"id\": \"A\", \"n\": 1},\n {\"id\": \"𠮷预\", \"n\": -1}]"), "2:20-22"),
        (("jsonl", "\u{feff}{\"id\": \"𠮷预\", \"n\": -1}"), "1:19-21"),
        (("yaml", "# 说明\n- { id: 𠮷预, n: -1 }"), "2:16-18"),
    ];
    table(&rows, |(kind, text)| {
        let sample = Sample::new().items_as(kind, text).rule("validator", "require x.n ?? 0 > 0");
        let at = sample.findings().remove(0).at.unwrap();
        format!("{}:{}-{}", at.line, at.column, at.end_column)
    });
}

#[test]
fn csv_layouts() {
    let rows = [
        ("id;t;n\nA;a, b;1,5\n", "A|a, b|1.5"),
        ("sep=;\nid;n\nA;2\n", "A|-|2"),
        ("id\tt\tn\nA\ta, b\t1.5\n", "A|a, b|1.5"),
        ("id|n\nA|2\n", "A|-|2"),
        ("Items, May 2026\n\nid,n\nA,2\n,\n\nid,n\nB,3\n", "A|-|2; B|-|3"),
        (" N ,ID,,\n2,A,,\n", "A|-|2"),
        ("\"id\",\"t\"\n\"A\",\"say \"\"hi\"\"\"\n", "A|say \"hi\"|0"),
        ("id, t, n\nA, \"a, b\", 2\n", "A|a, b|2"),
        ("id,t\nA,5\" disk\n", "A|5\" disk|0"),
        ("id,t\nA,\"say \"hi\" now\"\n", "this quote is not closed at the end of its cell"),
        ("id,n\nA,1,200\n", "this row has 3 cells, but the header has 2"),
        ("id,n\nA\n", "this row has 1 cell, but the header has 2"),
    ];
    table(&rows, |text| read("csv", text));
}

#[test]
fn the_decimal_mark_comes_from_the_other_cells() {
    let rows = [
        ("id,n\nA,\"1,200\"\nB,1.200\n", "A|-|1200; B|-|1.2"),
        ("id;n\nA;1.200\nB;3,5\n", "A|-|1200; B|-|3.5"),
        ("id;n\nA;1.200\nB;3.5\n", "A|-|1.2; B|-|3.5"),
        ("id\tn\nA\t1.200\nB\t3,5\n", "A|-|1200; B|-|3.5"),
        ("id,n\nA,\"1,200\"\nB,\"3,5\"\n", "A|-|1.2; B|-|3.5"),
        ("id\tn\nA\t1.200 €\nB\t3,50 €\n", "A|-|1200; B|-|3.5"),
        ("id\tn\nA\t1.234\nB\t950\n", "A|-|1.234; B|-|950"),
        ("id\tn\nA\t1.200\nB\t950\n", "`1.200` is ambiguous: it could be 1.2 or 1200; B|-|950"),
        ("id\tn\nA\t1.200 €\nB\t950 €\n", "`1.200 €` is ambiguous: it could be 1.2 or 1200; B|-|950"),
        ("id;n\nA;1.200\n", "`1.200` is ambiguous: it could be 1.2 or 1200"),
        (
            "id\tn\nA\t1.200\nB\t3,5\nC\t3.5\n",
            "`1.200` is ambiguous: it could be 1.2 or 1200; B|-|3.5; C|-|3.5",
        ),
    ];
    table(&rows, |text| read("csv", text));
}

#[test]
fn a_cell_takes_its_declared_type() {
    let rows = [
        (("n", "1,234.50"), "1234.5"),
        (("n", "1 234,5"), "1234.5"),
        (("n", "１２"), "12"),
        (("n", "1.5E+3"), "1500"),
        (("n", "n/a"), "expected a number, found \"n/a\""),
        (("t", "0123"), "0123"),
        (("flag", "TRUE"), "true"),
        (("flag", "否"), "false"),
        (("kind", "Small"), "small"),
        (("day", "2026/5/1"), "2026-05-01"),
        (("day", "2026年5月1日"), "2026-05-01"),
        (("day", "1 May 2026"), "2026-05-01"),
        (("day", "14/05/2026"), "2026-05-14"),
        (("day", "2026-05-01 00:00:00"), "2026-05-01"),
        (("day", "02/01/2026"), "`02/01/2026` is ambiguous: it could be 2026-01-02 or 2026-02-01"),
        (("day", "46156"), "`46156` looks like a spreadsheet's count of days, and not a date"),
    ];
    table(&rows, |(field, cell)| {
        let sample = Sample::new().items_as("csv", format!("id,{field}\nA,\"{cell}\"\n"));
        sample.rule("validator", &format!("require false\nmessage \"{{x.{field}}}\"")).messages().join("; ")
    });
}

#[test]
fn csv_reaches_nested_fields_and_an_empty_cell_is_absent() {
    let sample =
        Sample::new().items_as("csv", "id,size.w,size.h,tags,Unit Price\nA,2, ,\"[\"\"a\"\"]\",3\n").rule(
            "validator",
            r#"require x.size?.w == 2 and x.size?.h == null and x.tags == ["a"] and x["unit price"] == 3"#,
        );
    assert_eq!(sample.found(), [""; 0]);
    assert_eq!(Sample::new().requiring("n").items_as("csv", "id,n\nA,\n").found(), ["schema A /n"]);
}

#[test]
fn yaml_layouts() {
    let rows = [
        ("id: A\nn: 2\n", "A|-|2"),
        ("---\nid: A\n---\nid: B\n...\n", "A|-|0; B|-|0"),
        ("- &first { id: A, n: 2 }\n- <<: *first\n  id: B\n", "A|-|2; B|-|2"),
        ("- id: A  # note\n  t: >-\n    one\n    two\n", "A|one two|0"),
        ("- id: A\n  n: \"2\"\n", "expected a number, found \"2\""),
    ];
    table(&rows, |text| read("yaml", text));
}

#[test]
fn a_markdown_fence_around_yaml_is_named() {
    let findings = Sample::new().items_as("yaml", "```yaml\n- id: A\n```\n").findings();
    assert!(findings[0].hint.as_ref().unwrap().contains("Markdown fence"));
}

#[test]
fn a_glob_gathers_files_of_any_kind_in_order() {
    let sample = Sample::new()
        .edit("iwe.yaml", "outputs/items.json", "\"outputs/*\"")
        .file("outputs/a.CSV", "id\nB\n")
        .file("outputs/one.json", r#"{"id": "C"}"#)
        .file("outputs/.DS_Store", "?");
    assert_eq!(sample.rule("validator", "require false").found(), ["r B", "r A", "r C"]);
}

#[test]
fn places_stay_right_where_a_file_is_read_in_pieces() {
    const COUNT: usize = 3000;
    let padding = "预".repeat(90);
    let rows = |row: &dyn Fn(usize) -> String| (1..=COUNT).map(row).collect::<String>();
    let record = |at| format!(r#"{{"id": "{at}", "t": "{padding}", "n": {at}}}"#);
    let files = [
        ("csv", format!("id,t,n\r\n{}", rows(&|at| format!("{at},\"{padding}\",{at}\r\n")))),
        ("json", format!("[\n{}{{\"id\": \"last\"}}]", rows(&|at| record(at) + ",\n"))),
        ("jsonl", format!("\n{}", rows(&|at| record(at) + "\r\n"))),
        ("yaml", format!("\n{}", rows(&|at| format!("- {}\n", record(at))))),
    ];
    for (kind, text) in files {
        let findings = Sample::new().items_as(kind, text).rule("validator", "require x.n == null").findings();
        let lines = findings.into_iter().map(|finding| finding.at.unwrap().line as usize);
        assert!(lines.eq(2..COUNT + 2), "{kind}");
    }
}

#[test]
fn a_few_chinese_words_are_not_taken_for_japanese_or_korean() {
    for word in ["世界你好", "预算", "栏位", "云主机"] {
        let text = format!("id,t\nA,{word}\n");
        let sample = Sample::new().items_as("csv", encoding_rs::GB18030.encode(&text).0);
        assert_eq!(sample.load().records("items").unwrap()[0]["t"], word);
    }
}
