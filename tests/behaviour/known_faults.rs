//! Faults that the users of other engines have reported. Those of depth are in `limits`.

use iwe::Verdict;

use crate::support::{Sample, many, table};

/// `ok`, or the findings on an item whose field `v` is `value`, which JSON and YAML must agree on.
fn against(schema: &str, value: &str) -> String {
    let item = format!(r#"[{{"id": "A", "v": {value}}}]"#);
    let [json, yaml] =
        ["json", "yaml"].map(|kind| Sample::new().with_v(schema).items_as(kind, &item).found());
    assert_eq!(json, yaml, "{schema} {value}");
    if json.is_empty() { "ok".to_owned() } else { json.join("; ") }
}

const REFUSED: &str = "schema A /v";

#[test]
fn a_misspelt_or_absent_field_cannot_silence_a_rule() {
    let rule = |clauses| Sample::new().rule("validator", clauses);
    assert_eq!(rule("when x.knd == \"large\"\nrequire false").marked(), ["unknown_field knd"]);
    assert_eq!(rule("when x.n > 100\nrequire false").marked(), ["maybe_null x.n"]);
    assert_eq!(rule("require x.n ?? 0 < 100").items(r#"[{"id": "A", "nn": 500}]"#).found(), ["schema A /nn"]);
}

#[test]
fn an_evaluation_error_is_never_a_pass() {
    for clauses in [
        "require 1 / x.n > 0",
        "require not (1 / x.n > 0)",
        "require 1 / x.n > 0 or true",
        "when 1 / x.n > 0\nrequire true",
        "unique 1 / x.n",
        "require not any(1 / o.n > 0 for o in items)",
        "require count(o for o in items if 1 / o.n == x.n) == 0",
        "require 1 / x.n > 0\nseverity warning",
    ] {
        let sample =
            Sample::new().requiring("n").items(r#"[{"id": "A", "n": 0}]"#).rule("assertion", clauses);
        assert_eq!(sample.check().verdict(), Verdict::Reject, "{clauses}");
        assert!(sample.messages()[0].contains("division by zero"), "{clauses}");
    }
}

#[test]
fn a_framework_checks_numbers_exactly() {
    let rows = [
        (("multipleOf: 0.01", "4.02"), "ok"),
        (("multipleOf: 0.01", "19.99"), "ok"),
        (("multipleOf: 0.01", "-4.02"), "ok"),
        (("multipleOf: 0.01", "123456789012345678901.23"), "ok"),
        (("multipleOf: 0.01", "4.021"), REFUSED),
        (("multipleOf: 0.01", "4.0200000000000000001"), REFUSED),
        (("maximum: 0.3", "0.30"), "ok"),
        (("maximum: 0.3", "0.30000000000000000001"), REFUSED),
        (("minimum: 0.1", "0.09999999999999999999"), REFUSED),
        (("minimum: 0.10000000000000000001", "0.1"), REFUSED),
        (("exclusiveMinimum: 0.1", "0.10000000000000000001"), "ok"),
        (("exclusiveMaximum: 100", "1e2"), REFUSED),
        (("maximum: 9007199254740992", "9007199254740993"), REFUSED),
        (("enum: [0.1]", "0.10"), "ok"),
        (("const: 0.1", "0.10000000000000000001"), REFUSED),
    ];
    table(&rows, |(keyword, value)| against(&format!("{{ type: number, {keyword} }}"), value));
    // Under a combinator, the general validator does the checking.
    table(&rows, |(keyword, value)| {
        against(&format!("{{ oneOf: [{{ type: number, {keyword} }}, false] }}"), value)
    });
}

#[test]
fn a_repeated_key_in_a_record_is_a_finding() {
    let rows = [
        (("json", r#"[{"id": "A", "n": 900, "n": 1}]"#), "repeated_field A /n"),
        (("json", r#"[{"id": "A", "n": 900, "\u006e": 1}]"#), "repeated_field A /n"),
        (("json", r#"[{"id": "A", "size": {"w": 1, "z": 1, "z": 1}}]"#), "repeated_field A /size/z"),
        (("jsonl", r#"{"id": "A", "parts": [{"qty": 1, "qty": 1}]}"#), "repeated_field A /parts/0/qty"),
        (("yaml", "- id: A\n  n: 900\n  \"n\": 1\n"), "repeated_field A /n"),
        (("csv", "id,n,N\nA,900,1\n"), "unreadable -"),
    ];
    table(&rows, |(kind, text)| Sample::new().items_as(kind, text).found().join("; "));
}

#[test]
fn a_repeated_key_in_a_definition_is_an_error() {
    assert_eq!(Sample::new().edit("iwe.yaml", "owners:", "items:").marked(), ["repeated_key items"]);
    assert_eq!(Sample::new().with_v("{ maximum: 1, maximum: 9 }").marked(), ["repeated_key maximum"]);
    let json = Sample::new().file("frameworks/more.json", r#"{"type": "object", "type": "array"}"#);
    assert_eq!(json.marked(), ["repeated_key \"type\""]);
}

#[test]
fn yaml_scalars_keep_their_text() {
    for text in ["no", "NO", "on", "true", "0123", "1.10", "1e3", "0x1F", "12:30", "2026-05-01", ".inf"] {
        let sample = Sample::new().items_as("yaml", format!("- id: A\n  t: {text}\n"));
        assert_eq!(sample.rule("validator", "require false\nmessage \"{x.t}\"").messages(), [text]);
    }
    assert_eq!(against("{ enum: [no, se] }", "\"no\""), "ok");
    assert_eq!(against("{ type: string, enum: [0123] }", "\"0123\""), "ok");
    assert_eq!(Sample::new().items_as("yaml", "- { id: A, n: 0123 }").found(), ["schema A /n"]);
}

#[test]
fn only_a_real_day_is_a_date() {
    let rows = [
        ("", REFUSED),
        (" ", REFUSED),
        ("2026-02-29", REFUSED),
        ("2026-5-1", REFUSED),
        ("2026-05-01T00:00:00", REFUSED),
        ("2024-02-29", "ok"),
    ];
    table(&rows, |day| against("{ type: string, format: date }", &format!("\"{day}\"")));
}

#[test]
fn length_counts_code_points() {
    let rows = [("预", REFUSED), ("预算", "ok"), ("𠮷𠮷𠮷", "ok"), ("预算预算", REFUSED)];
    table(&rows, |text| against("{ type: string, minLength: 2, maxLength: 3 }", &format!("\"{text}\"")));
    let sample =
        Sample::new().items(r#"[{"id": "预\ud842\udfb7"}]"#).rule("validator", "require len(x.id) == 2");
    assert_eq!(sample.found(), [""; 0]);
}

#[test]
fn one_error_hides_no_other() {
    let definitions = Sample::new()
        .edit("iwe.yaml", "owners.csv", "owners.txt")
        .edit("frameworks/owner.yaml", "type: number", "type: numbr")
        .file("policies/a.iwe", "validator a for x in items {\n require (1 >\n require x.nope\n}")
        .file("policies/b.iwe", "validator b for x in items { require one > two }");
    let expected = [
        "framework numbr",
        "manifest materials/owners.txt",
        "syntax (",
        "unknown_field nope",
        "unknown_name one",
        "unknown_name two",
    ];
    assert_eq!(definitions.marked(), expected);

    let records = Sample::new()
        .items_as("jsonl", "{\"id\": \"A\", \"n\": \"1\", \"t\": 2}\n{\"id\": \n{\"id\": \"C\"}\n")
        .policy("validator a for x in items { require false }\nassertion b for x in items { require false }");
    assert_eq!(records.found(), ["unreadable -", "schema A /n", "schema A /t", "a C", "b C"]);
}

/// Done afresh for each record, any of these would take 400 million steps and spend the rule's budget.
#[test]
fn a_group_is_worked_out_once_however_large() {
    let items = many(20_000, |at| format!(r#""owner": "O1", "n": {at}"#));
    let sample = Sample::new().requiring("owner, n").items(&items).policy(
        "assertion total {
           require all(sum(o.n for o in items if o.owner == x.owner) == 199_990_000 for x in items)
         }
         assertion greatest {
           require count(x for x in items if all(o.n <= x.n for o in items if o.owner == x.owner)) == 1
         }
         assertion joined {
           require all(count(o for o in items if o.n == x.n) == 1 for x in items)
         }",
    );
    assert_eq!(sample.messages(), [""; 0]);
}

#[test]
fn malformed_outputs_give_a_finding_with_a_place() {
    let rows = [
        (("json", ""), "unreadable 1:1"),
        (("json", "[{\"id\": \"A\"},\n {\"id\": \"预"), "unreadable 2:11"),
        (("json", "[{\"id\": \"A\"}] done"), "unreadable 1:15"),
        (("json", "[{\"id\": \"A\"},]"), "unreadable 1:14"),
        (("json", "[{\"id\": \"A\", \"n\": NaN}]"), "unreadable 1:19"),
        (("json", "```json\n[]\n```"), "unreadable 1:1"),
        (("json", "null"), "unreadable 1:1"),
        (("json", "[]"), "no_records 1:1"),
        (("json", "{}"), "schema 1:1"),
        (("json", "[\n  7]"), "schema 2:3"),
        (("json", "[[{\"id\": \"A\"}]]"), "schema 1:2"),
        (("jsonl", ""), "no_records 1:1"),
        (("jsonl", "{\"id\": \"A\"}\n{\"id\""), "unreadable 2:6"),
        (("yaml", ""), "unreadable 1:1"),
        (("yaml", "# to do\n"), "no_records 1:1"),
        (("yaml", "- id: A\n- id: \"B"), "unreadable 2:7"),
        (("yaml", "I could not finish."), "schema 1:1"),
        (("csv", ""), "unreadable 1:1"),
        (("csv", "id,n\n"), "no_records 1:1"),
        (("csv", "A,1\n"), "unreadable 1:1"),
        (("csv", "id,n,t\nA,1,a\nB,2"), "schema 3:1"),
        (("csv", "id,t\nA,\"cut"), "unreadable 2:3"),
    ];
    table(&rows, |(kind, text)| {
        let report = Sample::new().items_as(kind, text).check();
        assert_eq!(report.verdict(), Verdict::Reject, "{text}");
        let placed = report.findings().map(|finding| {
            let at = finding.at.unwrap();
            assert_eq!(at.file, format!("outputs/items.{kind}"));
            format!("{} {}:{}", finding.rule, at.line, at.column)
        });
        placed.collect::<Vec<_>>().join("; ")
    });
}

#[test]
fn json_cut_at_any_byte_is_rejected() {
    let whole = r#"[{"id": "预算", "n": -1.5e2, "tags": ["\u00e9"], "size": {"w": 1}, "flag": true}]"#;
    let mut sample = Sample::new();
    let workspace = sample.load();
    for end in 0..whole.len() {
        sample = sample.file("outputs/items.json", &whole.as_bytes()[..end]);
        let report = workspace.check().unwrap();
        assert_eq!(report.verdict(), Verdict::Reject, "{end}");
        assert!(report.findings().all(|finding| finding.at.is_some()), "{end}");
    }
}
