//! All that a report decides, without its wording.

use bigdecimal::BigDecimal;
use iwe::{Number, Report, Severity, Verdict};

/// Why a rule could not be evaluated. No generated case is large enough to spend a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    DivisionByZero,
    Overflow,
    ShareOutOfRange,
    /// "A value is absent". The naive evaluator never gives it, so it is always a difference.
    Internal,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Summary {
    pub verdict: Verdict,
    pub points: BigDecimal,
    pub max_points: BigDecimal,
    pub quality: BigDecimal,
    pub findings: Vec<Finding>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub rule: String,
    pub collection: Option<String>,
    pub key: Option<String>,
    pub severity: Severity,
    pub fault: Option<Fault>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    pub collection: String,
    pub key: Option<String>,
    pub verdict: Verdict,
    pub points: BigDecimal,
    /// The low end and the high.
    pub score: [BigDecimal; 2],
}

impl Summary {
    pub fn of(report: &Report) -> Self {
        let exact = |number: &Number| number.to_string().parse::<BigDecimal>().unwrap();
        let findings = report.findings().map(|finding| Finding {
            fault: fault_in(&finding.message),
            rule: finding.rule,
            collection: finding.collection,
            key: finding.key,
            severity: finding.severity,
        });
        let rows = report.records().map(|row| Row {
            score: [&row.score, row.score_high.as_ref().unwrap_or(&row.score)].map(exact),
            points: exact(&row.points),
            collection: row.collection,
            key: row.key,
            verdict: row.verdict,
        });
        Self {
            verdict: report.verdict(),
            points: exact(&report.points()),
            max_points: exact(&report.max_points()),
            quality: exact(&report.quality()),
            findings: findings.collect(),
            rows: rows.collect(),
        }
        .in_order()
    }

    /// Sorts the findings. A record may break its framework in any number of ways, which count as one.
    pub fn in_order(mut self) -> Self {
        self.findings.sort();
        self.findings.dedup_by(|a, b| a == b && a.rule == "schema");
        self
    }
}

impl Finding {
    pub fn of_framework(rule: &str, collection: &str, key: Option<&str>) -> Self {
        let (collection, key) = (Some(collection.to_owned()), key.map(str::to_owned));
        Self { rule: rule.to_owned(), collection, key, severity: Severity::Error, fault: None }
    }
}

fn fault_in(message: &str) -> Option<Fault> {
    if message.contains("a value is absent") {
        return Some(Fault::Internal);
    }
    let (_, reason) = message.split_once("cannot be evaluated (")?;
    let known = [
        ("division by zero", Fault::DivisionByZero),
        ("overflow", Fault::Overflow),
        ("a criterion is outside 0 to 1", Fault::ShareOutOfRange),
    ];
    let found = known.into_iter().find(|(words, _)| reason.starts_with(words));
    Some(found.unwrap_or_else(|| panic!("an unexpected fault: {message}")).1)
}
