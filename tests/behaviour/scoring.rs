//! Scores, points, verdicts and the report's totals.

use iwe::{Layer, Report};

use crate::support::{MANIFEST, Sample, table};

const RULES: &str = "
validator positive for x in items { require x.n > 0 }
validator small for x in items { require x.n < 100 }
assertion within for x in items { require x.n <= sum(o.limit for o in owners) }
rubric worth for x in items {
  criterion base 50 = true
  criterion size 50 = min(abs(x.n) / 10, 1)
}
";

fn scored(values: &[i32]) -> Sample {
    let items: Vec<_> =
        values.iter().zip('A'..).map(|(n, id)| format!(r#"{{"id": "{id}", "n": {n}}}"#)).collect();
    Sample::new().requiring("n").policy(RULES).items(&format!("[{}]", items.join(",")))
}

fn totals(report: &Report) -> String {
    format!("{} {}/{} {}", report.verdict(), report.points(), report.max_points(), report.quality())
}

/// Each record as `verdict score points`.
fn rows(report: &Report) -> String {
    let rows = report.records().map(|record| {
        let high = record.score_high.map(|high| format!("..{high}")).unwrap_or_default();
        format!("{} {}{high} {}", record.verdict, record.score, record.points)
    });
    rows.collect::<Vec<_>>().join("; ")
}

#[test]
fn the_score_counts_only_where_every_rule_passes() {
    let expected = [
        (10, "accept 100 107"),
        (7, "accept 85 92"),
        (6, "review 80 87"),
        (2, "review 60 67"),
        (1, "reject 55 62"),
        (-10, "reject 100 6"),
        (50, "reject 100 2"),
        (100, "reject 100 1"),
    ];
    table(&expected, |n| rows(&scored(&[*n]).check()));
}

#[test]
fn the_report_sums_points_and_takes_the_worst_verdict() {
    let expected = [
        (&[10, 8][..], "accept 204/214 0.95"),
        (&[10, 6], "review 194/214 0.9"),
        (&[10, 6, 50, 1], "reject 258/428 0.45"),
    ];
    table(&expected, |values| totals(&scored(values).check()));
}

#[test]
fn rubrics() {
    let expected = [
        ("criterion a 2 = true\ncriterion b 1 = false", "review 66.6667 66.6667"),
        ("criterion a 0.5 = 0.9", "accept 90 90"),
        ("criterion a 10 = true\ncriterion b -2 = true", "review 80 80"),
        ("criterion a 10 = true\ncriterion b -2 = 0.5", "accept 90 90"),
        ("criterion a 10 = true\ncriterion b -20 = true", "reject 0 0"),
        ("criterion a 1 = true\ncap 70 when true\ncap 65 when true\ncap 0 when false", "review 65 65"),
        ("criterion a 1 = 0.62\ncap 70 when true", "review 62 62"),
        ("criterion a 1 = 0.849999", "review 84.9999 84.9999"),
        ("criterion a 1 = 0.5\naccept at 50\nreview at 50", "accept 50 50"),
        ("criterion a 1 = 0.49\naccept at 50\nreview at 50", "reject 49 49"),
        ("criterion a 1 = 0.2\nreview at 20", "review 20 20"),
    ];
    table(&expected, |clauses| rows(&Sample::new().rule("rubric", clauses).check()));
}

#[test]
fn an_unanswered_question_makes_the_score_a_range() {
    let expected = [
        ("criterion a 90 = true\ncriterion b 10 = judge \"Clear?\" of x.id", "accept 90..100 90"),
        (
            "criterion a 10 = true\ncriterion b 90 = judge \"True?\" of x.id against owners",
            "review 10..100 10",
        ),
        ("criterion a 50 = false\ncriterion b 50 = judge \"Clear?\" of x", "reject 0..50 0"),
        ("criterion a 10 = true\ncriterion b -3 = judge \"Rude?\" of x.id", "review 70..100 70"),
        ("criterion a 10 = true\ncap 30 when judge \"Made up?\" of x.id", "review 30..100 30"),
    ];
    table(&expected, |clauses| rows(&Sample::new().rule("rubric", clauses).check()));
}

#[test]
fn a_low_score_names_the_points_lost() {
    let clauses = "criterion kept 70 = true\ncriterion missed 20 = false\ncriterion half 10 = 0.5";
    let findings = Sample::new().rule("rubric", clauses).findings();
    assert_eq!(findings[0].layer, Layer::Rubric);
    let expected = "the score is 75, under the 85 needed to accept: missed lost 20 of 20; half lost 5 of 10";
    assert_eq!(findings[0].message, expected);
}

#[test]
fn a_hitl_rule_fires_on_rejected_records_too_and_costs_no_points() {
    let sample = scored(&[10, 50]).file("policies/look.iwe", "hitl look for x in items { when x.n >= 10 }");
    assert_eq!(sample.found(), ["look A /n", "within B /n", "look B /n"]);
    assert_eq!(rows(&sample.check()), "review 100 107; reject 100 2");
}

#[test]
fn a_broken_or_repeated_record_earns_nothing_and_no_rule_sees_it() {
    let sample = scored(&[])
        .items(r#"[{"id": "A", "n": 10}, {"id": "B", "n": "ten"}, {"id": "C", "n": 0}, {"id": "C", "n": 0}]"#)
        .file(
            "policies/alone.iwe",
            "assertion alone for x in items { require len(items) == 1 and items[\"C\"] == null }",
        );
    assert_eq!(sample.found(), ["schema B /n", "duplicate_key C /id", "duplicate_key C /id"]);
    assert_eq!(rows(&sample.check()), "accept 100 112; reject 0 0; reject 0 0; reject 0 0");
    assert_eq!(totals(&sample.check()), "reject 112/448 0.25");
}

#[test]
fn an_error_that_is_no_records_own_leaves_every_score_out() {
    let expected = [
        ("assertion whole { require len(items) == 2 }", "accept 219/219 1"),
        ("assertion whole { require len(items) == 3 }", "reject 14/219 1"),
        ("assertion whole { require 1 / (len(items) - 2) > 0 }", "reject 14/219 1"),
        ("assertion whole { require false\nseverity warning }", "accept 214/214 1"),
        ("validator rich for o in owners { require o.limit > 0 }", "accept 214/214 1"),
        ("validator rich for o in owners { require o.limit > 10 }", "reject 14/214 1"),
    ];
    table(&expected, |policy| {
        let report = scored(&[10, 10]).file("policies/more.iwe", policy).check();
        assert_eq!(rows(&report), "accept 100 107; accept 100 107");
        totals(&report)
    });
}

#[test]
fn an_unreadable_file_among_good_ones_leaves_every_score_out() {
    let sample = scored(&[10]).edit("iwe.yaml", "outputs/items.json", "\"outputs/*.json\"");
    let report = sample.file("outputs/more.json", "[{").check();
    assert_eq!((totals(&report), rows(&report)), ("reject 7/107 1".into(), "accept 100 107".into()));
}

#[test]
fn the_manifest_sets_the_rewards() {
    let manifest = format!("{MANIFEST}rewards: {{ validator: 0.1, assertion: 20 }}");
    assert_eq!(totals(&scored(&[8]).file("iwe.yaml", manifest).check()), "accept 110.2/120.2 0.9");
}

#[test]
fn outputs_may_be_empty_or_missing_only_if_optional() {
    assert_eq!(scored(&[]).found(), ["no_records -"]);
    let optional = || scored(&[]).edit("iwe.yaml", "key: id", "key: id, optional: true");
    assert_eq!(totals(&optional().check()), "accept 0/0 0");
    assert_eq!(totals(&optional().without("outputs/items.json").check()), "accept 0/0 0");
}
