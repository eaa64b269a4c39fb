//! What each clause does, and what its finding says.

use iwe::{Layer, Severity, Verdict};

use crate::support::{Sample, many, table};

fn two() -> Sample {
    Sample::new().requiring("n").items(r#"[{"id": "A", "n": 1}, {"id": "B", "n": 5}]"#)
}

#[test]
fn a_rule_applies_where_every_when_holds_and_passes_elsewhere() {
    let sample = two().rule("validator", "when x.n > 0\nlet twice = x.n * 2\nwhen twice > 2\nrequire false");
    assert_eq!(sample.found(), ["r B"]);
    assert_eq!(sample.check().records().next().unwrap().points.to_string(), "101");
}

#[test]
fn a_record_gets_one_finding_for_the_first_require_that_fails() {
    let clauses = "require x.n > 2\nmessage \"first\"\nrequire x.n > 9\nmessage \"second\"";
    assert_eq!(two().rule("validator", clauses).messages(), ["first", "second"]);
}

#[test]
fn a_message_or_hint_covers_the_requires_above_that_have_none() {
    let clauses = "require x.n > 2\nhint \"raise {x.id}\"\nrequire x.n > 9\nmessage \"{{n}} is {x.n}\"";
    let findings = two().rule("validator", clauses).findings();
    let words: Vec<_> =
        findings.iter().map(|found| (found.message.as_str(), found.hint.as_deref())).collect();
    assert_eq!(words, [("{n} is 1", Some("raise A")), ("{n} is 5", None)]);
}

#[test]
fn without_a_message_the_failed_expression_is_shown_with_its_values() {
    let sample = two().policy("let most = 3\nvalidator r for x in items { require x.n <= most }");
    assert_eq!(sample.messages(), ["`x.n <= most` does not hold: x.n is 5, most is 3"]);
}

#[test]
fn a_message_that_cannot_be_filled_in_still_gives_its_finding() {
    let sample = two().rule("validator", "require x.n > 2\nmessage \"share {1 / (x.n - 1)}\"");
    assert_eq!(sample.found(), ["r A /n"]);
}

#[test]
fn pointers() {
    let item = r#"[{"id": "A", "n": 1, "unit price": 2, "预算": 3, "size": {"w": 3}, "tags": ["a", ""],
        "parts": [{"qty": 1}, {"qty": 0}, {"qty": 0}]}]"#;
    let rows = [
        ("require x.n > x.size.w", "/n"),
        ("require 0 > x.size.w + x.n", "/size/w"),
        ("require x.n > 0\nrequire x.预算 > 9", "/预算"),
        ("require x[\"unit price\"] > 9", "/unit price"),
        ("let size = x.size\nrequire size.w > 9", "/size/w"),
        ("require x.t != null", "/t"),
        ("require all(p.qty > 0 for p in x.parts)", "/parts/1/qty"),
        ("require all(len(tag) > 0 for tag in x.tags)", "/tags/1"),
        ("require any(p.qty > 9 for p in x.parts)", "/parts"),
        ("require x.n > 9\nat x.size.w", "/size/w"),
        ("require x.n > 9\nat x.parts[2]", "/parts/2"),
        ("require x.n > 0\nat x.id\nrequire x.size.w > 9", "/size/w"),
        ("at x.id\nrequire x.n > 0\nrequire x.size.w > 9", "/id"),
        ("require false", ""),
    ];
    table(&rows, |clauses| {
        let sample = Sample::new().requiring("n, unit price, 预算, size, tags, parts").items(item);
        sample.rule("validator", clauses).findings()[0].pointer.clone()
    });
}

#[test]
fn unique_names_up_to_three_others_to_each_member() {
    let sample = Sample::new().items(&many(6, |at| format!(r#""n": {}"#, ["1", "1.0"][at % 2])));
    let sample = sample.rule("assertion", "unique x.n");
    assert_eq!(sample.found(), (0..6).map(|at| format!("r {at} /n")).collect::<Vec<_>>());
    assert_eq!(sample.messages()[1], "`x.n` is not unique: x.n is 1 (shared with 0, 2, 3 and 2 more)");
}

#[test]
fn unique_skips_nulls_and_records_that_the_rule_exempts() {
    let items = r#"[{"id": "A", "n": 1, "t": "a"}, {"id": "B", "n": 1, "t": "A"}, {"id": "C", "n": 1}, {"id": "D", "n": 1}]"#;
    let rows = [
        ("unique x.n, x.t", ""),
        ("unique x.t", ""),
        ("unique x.n, lower(x.t ?? x.id)", "A B"),
        ("when x.t == null\nunique x.n", "C D"),
        ("when x.id == \"A\"\nunique x.n", ""),
    ];
    table(&rows, |clauses| {
        let findings = Sample::new().items(items).rule("assertion", clauses).findings();
        findings.into_iter().filter_map(|finding| finding.key).collect::<Vec<_>>().join(" ")
    });
}

#[test]
fn a_warning_blocks_nothing_and_carries_no_points() {
    let report = two().rule("assertion", "require x.n > 2\nseverity warning").check();
    assert_eq!((report.verdict(), report.count(Severity::Warning)), (Verdict::Accept, 1));
    assert_eq!([report.points(), report.max_points()].map(|points| points.to_string()), ["200", "200"]);
}

#[test]
fn past_its_sunset_a_rule_still_runs_with_a_warning() {
    let rule = |day| two().rule("validator", &format!("require x.n > 2\nowner \"Li\"\nsunset \"{day}\""));
    assert_eq!(rule("2026-05-01").found(), ["r A /n"]);
    let late = rule("2026-04-30");
    assert_eq!(late.found(), ["r -", "r A /n"]);
    let warning = &late.findings()[0];
    assert_eq!(warning.severity, Severity::Warning);
    assert!(warning.message.contains("2026-04-30") && warning.hint.as_ref().unwrap().contains("Li"));
}

#[test]
fn a_hitl_rule_reads_the_score_and_other_rules() {
    let sample = two().policy(
        "validator low for x in items { require x.n < 2 }
         rubric size for x in items {
           criterion big 10 = not passes(low)
           criterion rest 90 = true
         }
         hitl look for x in items {
           when score == 100 and not passes(low) and len(owners) == 2
           reviewer \"auditor\"
           message \"{x.id} scores {score}\"
           at x.n
         }",
    );
    assert_eq!(sample.found(), ["low B /n", "look B /n"]);
    let review = &sample.findings()[1];
    assert_eq!((review.layer, review.severity), (Layer::Hitl, Severity::Review));
    assert_eq!((review.message.as_str(), review.reviewer.as_deref()), ("B scores 100", Some("auditor")));
}

#[test]
fn a_fault_is_an_error_on_that_rule_and_record_alone() {
    let rows = [
        (("validator", "require 5 / (x.n - 1) > 0"), "division by zero"),
        (("validator", "require 5 % (x.n - 1) > 0"), "division by zero"),
        (("validator", "require (5 - x.n) * 1e29 * 100 >= 0"), "overflow"),
        (("rubric", "criterion c 10 = 6 - x.n"), "outside 0 to 1"),
        (("rubric", "criterion c 10 = (x.n - 3) / 2"), "outside 0 to 1"),
        (("hitl", "when 5 / (x.n - 1) > 9"), "division by zero"),
    ];
    for ((layer, clauses), cause) in rows {
        let sample = two()
            .rule(layer, clauses)
            .file("policies/other.iwe", "validator ok for x in items { require true }");
        let [finding] = &sample.findings()[..] else { panic!("{clauses}: {:?}", sample.found()) };
        assert_eq!(
            (&*finding.rule, finding.key.as_deref(), finding.severity),
            ("r", Some("A"), Severity::Error)
        );
        assert!(finding.message.contains(cause), "{clauses}: {}", finding.message);
        let records: Vec<_> = sample.check().records().collect();
        assert_eq!((records[0].points.to_string().as_str(), records[1].verdict), ("1", Verdict::Accept));
    }
}

#[test]
fn a_spent_budget_is_a_fault() {
    let tags = vec!["\"a\""; 400].join(",");
    let sample = Sample::new()
        .requiring("tags")
        .items(&format!(r#"[{{"id": "A", "tags": [{tags}]}}, {{"id": "B", "tags": ["a"]}}]"#))
        .rule(
            "validator",
            "require count(a for a in x.tags for b in x.tags for c in x.tags if a <= b <= c) > 0",
        );
    let [finding] = &sample.findings()[..] else { panic!("one finding is expected") };
    assert_eq!(finding.key.as_deref(), Some("A"));
    assert!(finding.message.contains("budget"), "{}", finding.message);
}

#[test]
fn the_intent_of_a_criterion_that_cost_points_is_the_hint() {
    let clauses = "## Have an id.\ncriterion a 50 = x.id != \"\"\n## Raise\n## n.\ncriterion b 50 = x.n > 2";
    let hints: Vec<_> =
        two().rule("rubric", clauses).findings().into_iter().map(|found| found.hint).collect();
    assert_eq!(hints, [Some("Raise n.".to_owned())]);
}

#[test]
fn records_of_two_frameworks_compare_by_their_fields() {
    let schema = |b: &str| {
        format!(
            "{{type: object, properties: {{a: {{type: object, properties: {{w: {{type: number}}, h: {{type: number}}}}}}, b: {{type: object, properties: {{{b}}}}}}}}}"
        )
    };
    let items = r#"[{"id": "A", "v": {"a": {"w": 1, "h": 2}, "b": {"h": 2.0, "w": 1}}}, {"id": "B", "v": {"a": {"w": 3}, "b": {"h": 3}}}]"#;
    let sample = |b, clause| Sample::new().with_v(&schema(b)).items(items).rule("assertion", clause);
    let alike = "h: {type: number}, w: {type: integer}";
    assert_eq!(sample(alike, "require x.v?.a == x.v?.b").found(), ["r B /v/a"]);
    assert_eq!(sample(alike, "require any(y.v?.b == x.v?.a for y in items)").found(), ["r B /v/a"]);
    let errors = sample("h: {type: string}, w: {type: number}", "require x.v?.a == x.v?.b").errors();
    assert_eq!(errors[0].message(), "these records' frameworks differ at the field `h`");
}
