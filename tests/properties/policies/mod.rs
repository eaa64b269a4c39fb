//! The planned evaluator against a naive one, on generated policies and data.

pub mod ast;
mod crowd;
pub mod data;
pub mod generate;
mod live;
mod many_texts;
pub mod naive;
mod print;
mod regressions;
pub mod summary;

use std::collections::BTreeMap;

use iwe::Workspace;

use crate::dice::for_cases;
use ast::Policy;
use data::Data;
use summary::Summary;

/// Loading a policy costs more than judging with it.
const DATA_SETS: usize = 3;

#[test]
fn planning_changes_no_result() {
    let mut seen = BTreeMap::<String, usize>::new();
    let ran_all = for_cases(600, |dice| {
        let policy = generate::policy(dice);
        let (_folder, workspace) =
            data::load(&policy).unwrap_or_else(|error| panic!("{policy}\ndoes not load:\n{error}"));
        for _ in 0..DATA_SETS {
            let data = Data::generate(dice);
            let expected = naive::judge(&policy, &data);
            assert!(planned(&workspace, &data) == expected, "{}", smallest_difference(policy, data));
            kinds_of_result(&policy, &expected).for_each(|kind| *seen.entry(kind).or_default() += 1);
        }
    });
    println!("{seen:#?}");
    let wanted = [
        ("passed", 2000),
        ("Error", 2000),
        ("Review", 200),
        ("Warning", 200),
        ("DivisionByZero", 200),
        ("Overflow", 20),
        ("ShareOutOfRange", 20),
        ("schema", 200),
        ("duplicate_key", 200),
        ("score range", 50),
        ("record accept", 200),
        ("record review", 100),
        ("report accept", 1),
    ];
    for (kind, least) in wanted {
        assert!(!ran_all || seen.get(kind).is_some_and(|count| *count >= least), "too few of `{kind}`");
    }
}

#[test]
fn indexes_for_ranges_elements_and_near_texts_change_no_result() {
    let mut seen = BTreeMap::<String, usize>::new();
    let ran_all = for_cases(200, |dice| {
        let (policy, data) = (generate::ties::policy(dice), crowd::generate(dice));
        let (_folder, workspace) =
            data::load(&policy).unwrap_or_else(|error| panic!("{policy}\ndoes not load:\n{error}"));
        let expected = naive::judge(&policy, &data);
        assert!(planned(&workspace, &data) == expected, "{}", smallest_difference(policy, data));
        kinds_of_result(&policy, &expected).for_each(|kind| *seen.entry(kind).or_default() += 1);
    });
    println!("{seen:#?}");
    for (kind, least) in [("passed", 2000), ("Error", 2000), ("DivisionByZero", 20), ("schema", 100)] {
        assert!(!ran_all || seen.get(kind).is_some_and(|count| *count >= least), "too few of `{kind}`");
    }
}

fn planned(workspace: &Workspace, data: &Data) -> Summary {
    Summary::of(&workspace.check_with(data.inputs()).unwrap())
}

fn kinds_of_result(policy: &Policy, summary: &Summary) -> impl Iterator<Item = String> {
    let mut kinds = vec![format!("report {}", summary.verdict)];
    kinds.extend(summary.findings.iter().map(|finding| match finding.fault {
        Some(fault) => format!("{fault:?}"),
        None if policy.rules.iter().any(|rule| rule.name == finding.rule) => {
            format!("{:?}", finding.severity)
        }
        None => finding.rule.clone(),
    }));
    for row in &summary.rows {
        kinds.push(format!("record {}", row.verdict));
        kinds.extend((row.score[0] != row.score[1]).then(|| "score range".to_owned()));
        let own = |finding: &&summary::Finding| {
            finding.collection.as_ref() == Some(&row.collection) && finding.key == row.key
        };
        let broken: Vec<_> =
            summary.findings.iter().filter(own).map(|finding| finding.rule.as_str()).collect();
        if !broken.contains(&"schema") && !broken.contains(&"duplicate_key") {
            let rules = policy.rules.iter().filter(|rule| rule.collection == Some(&row.collection));
            kinds.extend(rules.filter(|rule| !broken.contains(&&*rule.name)).map(|_| "passed".to_owned()));
        }
    }
    kinds.into_iter()
}

/// Drops rules, definitions and records for as long as the two evaluators still differ.
fn smallest_difference(policy: Policy, data: Data) -> String {
    let results = |(policy, data): &(Policy, Data)| {
        let (_folder, workspace) = data::load(policy).ok()?;
        Some((planned(&workspace, data), naive::judge(policy, data))).filter(|(a, b)| a != b)
    };
    let mut case = (policy, data);
    while let Some(smaller) = without_one_part(&case).into_iter().find(|smaller| results(smaller).is_some()) {
        case = smaller;
    }
    let (planned, naive) = results(&case).unwrap();
    let records = serde_json::to_string(&case.1.0).unwrap();
    format!("{}\n{records}\n\nplanned: {planned:?}\n\nnaive:   {naive:?}", case.0)
}

fn without_one_part(case: &(Policy, Data)) -> Vec<(Policy, Data)> {
    let mut smaller = Vec::new();
    let mut each = |count: usize, remove: &dyn Fn(&mut (Policy, Data), usize)| {
        for at in (0..count).rev() {
            let mut copy = case.clone();
            remove(&mut copy, at);
            smaller.push(copy);
        }
    };
    each(case.0.rules.len(), &|case, at| _ = case.0.rules.remove(at));
    each(case.0.definitions.len(), &|case, at| _ = case.0.definitions.remove(at));
    for (name, records) in &case.1.0 {
        each(records.len(), &|case, at| _ = case.1.0.get_mut(name).unwrap().remove(at));
    }
    smaller
}
