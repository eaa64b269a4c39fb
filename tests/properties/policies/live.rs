//! A live checker against a fresh check, after every one of a run of edits.

use std::collections::{BTreeMap, BTreeSet};

use iwe::{Finding, Report};

use super::ast::{Clause, Expr, Layer, Loop, Policy, Rule, SUBJECT};
use super::data::{self, COLLECTIONS, Data, TEXTS};
use super::summary::Summary;
use super::{crowd, generate};
use crate::dice::{Dice, for_cases};

const EDITS: usize = 12;

type Names = BTreeSet<(String, Option<String>, Option<String>)>;

#[test]
fn any_run_of_edits_equals_a_fresh_check() {
    for_cases(300, |dice| {
        let policy = generate::policy(dice);
        let data = Data::generate(dice);
        edit(dice, &policy, data, &TEXTS, data::record, EDITS);
    });
}

#[test]
fn edits_keep_the_indexes_for_ranges_elements_and_near_texts_true() {
    let keys = crowd::keys();
    let keys: Vec<_> = keys.iter().map(String::as_str).collect();
    for_cases(80, |dice| {
        let (policy, data) = (generate::ties::policy(dice), crowd::generate(dice));
        edit(dice, &policy, data, &keys, crowd::record, EDITS);
    });
}

/// So many new texts come that the index files them all again, those that were only sought among them.
#[test]
fn a_long_run_of_edits_keeps_the_index_of_near_texts_true() {
    let label = |record| Expr::name(record).field("label").op("??", Expr::Text(""));
    let rule = |collection| {
        let similarity = Expr::call("similarity", [label(SUBJECT), Expr::name("tag")]);
        let records = Loop { variable: "q".to_owned(), source: Expr::name("items"), filters: Vec::new() };
        let filters = vec![similarity.op(">=", Expr::Number("0.6"))];
        let tags = Loop { variable: "tag".to_owned(), source: Expr::name("q").field("tags"), filters };
        let count = Expr::call("count", [Expr::Sequence(Expr::name("q").into(), vec![records, tags])]);
        let clauses = vec![Clause::Require(count.op("%", Expr::Number("2")).op("==", Expr::Number("0")))];
        let name = format!("even_{collection}");
        Rule { name, layer: Layer::Assertion, collection: Some(collection), warning: false, clauses }
    };
    let policy = Policy { definitions: Vec::new(), rules: vec![rule("items"), rule("notes")] };
    for_cases(1, |dice| {
        let data = crowd::generate(dice);
        edit(dice, &policy, data, &TEXTS, crowd::record, 1200);
    });
}

fn edit(
    dice: &mut Dice,
    policy: &Policy,
    mut data: Data,
    keys: &[&str],
    record: fn(&mut Dice, &str, &str) -> serde_json::Value,
    edits: usize,
) {
    let (_folder, workspace) = data::load(policy).unwrap();
    let mut live = workspace.checker_with(data.inputs()).unwrap();
    let mut orders = BTreeMap::<_, Vec<serde_json::Value>>::new();
    for _ in 0..edits {
        let (points, before) = (live.report().points(), names(live.report().findings()));
        let (collection, key) = (dice.pick(&COLLECTIONS), dice.pick(keys));
        let record =
            dice.percent(70).then(|| record(dice, collection, key)).filter(|record| record["id"] == key);
        let change = match &record {
            Some(record) => live.put(collection, record),
            None => live.remove(collection, key),
        };
        let change = change.unwrap();
        let records = data.0.get_mut(collection).unwrap();
        // A key that comes back takes the place that it had.
        let order =
            orders.entry(collection).or_insert_with(|| records.iter().map(|old| old["id"].clone()).collect());
        if record.is_some() && !order.iter().any(|id| id == key) {
            order.push(key.into());
        }
        let first = order.iter().position(|id| id == key).unwrap_or(0);
        let mut earlier = order[..first].iter();
        let place = records.iter().take_while(|old| earlier.any(|id| *id == old["id"])).count();
        records.retain(|old| old["id"] != key);
        if let Some(record) = record {
            records.insert(place, record);
        }

        let fresh = workspace.check_with(data.inputs()).unwrap();
        let case = || format!("{policy}\n{collection} `{key}` gave {}", serde_json::json!(data.0));
        assert_eq!(unordered(live.report()), unordered(&fresh), "{}", case());
        let after = names(fresh.findings());
        assert_eq!(names(change.added), &after - &before, "{}", case());
        assert_eq!(names(change.removed), &before - &after, "{}", case());
        let exact = |number: iwe::Number| number.to_string().parse::<bigdecimal::BigDecimal>().unwrap();
        assert_eq!(exact(change.reward), exact(fresh.points()) - exact(points));
    }
}

fn names(findings: impl IntoIterator<Item = Finding>) -> Names {
    findings.into_iter().map(|finding| (finding.rule, finding.collection, finding.key)).collect()
}

fn unordered(report: &Report) -> Summary {
    let mut summary = Summary::of(report);
    summary.rows.sort_by_key(|row| (row.collection.clone(), row.key.clone(), row.points.clone()));
    summary
}
