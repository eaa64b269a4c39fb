//! The reference: what a report must say, worked out in the plainest way.

mod interpreter;
mod rules;
pub mod similarity;
mod value;

use std::sync::LazyLock;

use bigdecimal::{BigDecimal, Zero};
use iwe::{Severity, Verdict};
use serde_json::Value as Json;

use super::ast::{Layer, Policy, Rule, SUBJECT};
use super::data::{self, Data, MATERIAL, REQUIRED};
use super::summary::{Finding, Row, Summary};
use crate::sandbox::plain_validator;
use interpreter::{Interpreter, Names};
use rules::{Ruling, Score};
use value::{Value, divide};

pub fn judge(policy: &Policy, data: &Data) -> Summary {
    let sound = |records: &[Json]| {
        records.iter().filter(|record| flaws(record, records).is_empty()).map(Value::of).collect()
    };
    let collections = data.0.iter().map(|(name, records)| (*name, sound(records))).collect();
    let interpreter = Interpreter { policy, collections };
    let rules_of = |collection| policy.rules.iter().filter(move |rule| rule.collection == collection);

    // Findings that are no subject's own, and the points for rules passed.
    let (mut outside, mut for_rules) = (Vec::new(), 0);
    let mut most = rules_of(None).map(worth).sum::<i64>();
    for rule in rules_of(None) {
        match finding(rule, None, interpreter.rule(rule, &Names::default())) {
            Some(finding) => outside.push(finding),
            None => for_rules += worth(rule),
        }
    }
    if data.0[REQUIRED].is_empty() {
        outside.push(Finding::of_framework("no_records", REQUIRED, None));
    }

    let (mut findings, mut rows) = (Vec::new(), Vec::new());
    for (&collection, records) in &data.0 {
        for record in records {
            let judged = judge_record(&interpreter, collection, record, records);
            if collection == MATERIAL {
                outside.extend(judged.findings);
                continue;
            }
            for_rules += judged.for_rules;
            most += 100 + rules_of(Some(collection)).map(worth).sum::<i64>();
            findings.extend(judged.findings);
            rows.push(judged.row);
        }
    }

    let points = if verdict(&outside) == Verdict::Reject {
        for_rules.into()
    } else {
        let passed = |rule: &&Rule| outside.iter().all(|finding| finding.rule != rule.name);
        rows.iter().map(|row| &row.points).sum::<BigDecimal>()
            + rules_of(None).filter(passed).map(worth).sum::<i64>()
    };
    let scores: BigDecimal =
        rows.iter().filter(|row| row.verdict != Verdict::Reject).map(|row| &row.score[0]).sum();
    let quality = divide(&scores, &(100 * rows.len().max(1) as u64).into());
    findings.extend(outside);
    Summary { verdict: verdict(&findings), points, max_points: most.into(), quality, findings, rows }
        .in_order()
}

struct Judged {
    row: Row,
    findings: Vec<Finding>,
    for_rules: i64,
}

fn judge_record(interpreter: &Interpreter<'_>, collection: &str, record: &Json, records: &[Json]) -> Judged {
    let key = record["id"].as_str();
    let mut findings: Vec<_> =
        flaws(record, records).into_iter().map(|rule| Finding::of_framework(rule, collection, key)).collect();
    let (mut score, mut for_rules, mut score_counts) = (Score::default(), 0, true);
    if findings.is_empty() {
        score = [100.into(), 100.into()];
        let mut names = Names::default().with(SUBJECT, Value::of(record));
        for rule in interpreter.policy.rules.iter().filter(|rule| rule.collection == Some(collection)) {
            let ruling;
            if rule.layer == Layer::Rubric {
                (score, ruling) = interpreter.rubric(rule, &names);
            } else {
                ruling = interpreter.rule(rule, &names.with("score", Value::Number(score[0].clone())));
            }
            let passed = ruling == Ok(None);
            for_rules += if passed { worth(rule) } else { 0 };
            score_counts &= ruling.is_ok() && (passed || worth(rule) == 0);
            names = names.with(&rule.name, Value::Bool(passed));
            findings.extend(finding(rule, key, ruling));
        }
    }
    let points = if score_counts { score[0].clone() } else { BigDecimal::zero() } + for_rules;
    let (collection, key) = (collection.to_owned(), key.map(str::to_owned));
    Judged { row: Row { collection, key, verdict: verdict(&findings), points, score }, findings, for_rules }
}

/// The framework layer's rules that a record breaks.
fn flaws(record: &Json, records: &[Json]) -> Vec<&'static str> {
    static FRAMEWORK: LazyLock<jsonschema::Validator> = LazyLock::new(|| plain_validator(&data::framework()));
    let sharers =
        records.iter().filter(|other| other["id"].is_string() && other["id"] == record["id"]).count();
    let broken = [("schema", !FRAMEWORK.is_valid(record)), ("duplicate_key", sharers > 1)];
    broken.into_iter().filter_map(|(rule, broken)| broken.then_some(rule)).collect()
}

fn worth(rule: &Rule) -> i64 {
    match (rule.layer, rule.warning) {
        (Layer::Validator, false) => 1,
        (Layer::Assertion, false) => 5,
        _ => 0,
    }
}

fn finding(rule: &Rule, key: Option<&str>, ruling: Ruling) -> Option<Finding> {
    Some(Finding {
        rule: rule.name.clone(),
        collection: rule.collection.map(str::to_owned),
        key: key.map(str::to_owned),
        severity: ruling.unwrap_or(Some(Severity::Error))?,
        fault: ruling.err(),
    })
}

fn verdict(findings: &[Finding]) -> Verdict {
    match findings.iter().map(|finding| finding.severity).min() {
        Some(Severity::Error) => Verdict::Reject,
        Some(Severity::Review) => Verdict::Review,
        _ => Verdict::Accept,
    }
}
