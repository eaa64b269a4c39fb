use iwe::Environment;
use iwe::ledger::{Channel, Cost, Payer};

use super::Study;

/// Goes on in the store `name`, which takes in all that the present one has.
fn move_to(study: &mut Study, from: &str, name: &str) -> Vec<String> {
    study.env = Environment::new(study.sample.path()).with_state(study.sample.join(name));
    let conflicts = study.env.merge(study.sample.join(from)).unwrap().conflicts;
    study.verify();
    conflicts
}

#[test]
fn nodes_that_passed_in_different_stores_come_together() {
    let mut study = Study::new();
    study.pass("plan", "lead", &[("A", "a"), ("B", "b")]);
    for (store, node, key) in [("one", "note:A", "A"), ("two", "note:B", "B")] {
        move_to(&mut study, ".iwe", store);
        study.pass(node, "w1", &[(key, "a note")]);
    }
    for store in ["one", "two", "one"] {
        assert!(move_to(&mut study, store, ".iwe").is_empty());
    }
    assert_eq!(study.unpassed(), "critique ready, summary blocked");
    assert!(study.open("critique", "w1").is_err());
}

#[test]
fn a_node_that_passed_in_both_counts_and_pays_once() {
    let mut study = Study::new();
    for store in ["one", "two"] {
        move_to(&mut study, ".iwe", store);
        study.pass("plan", "lead", &[(store, "a topic")]);
    }
    let mut one = Environment::new(study.sample.path()).with_state(study.sample.join("one"));
    one.cost(Cost::amount("k", Payer::agent("lead"), Channel::OcrApi, 1.into()).in_episode("e1")).unwrap();
    let other = one.start_run("study", &[]).unwrap().run;

    let merged = study.env.merge(study.sample.join("one")).unwrap();
    assert!(matches!(&merged.conflicts[..], [only] if only.contains(&study.run)) && merged.added == 0);
    let lead = study.env.balance("lead").unwrap();
    assert_eq!((lead.income, lead.cost), (10.into(), 1.into()));
    assert!(study.unpassed().starts_with("note:two ready") && study.env.run_status(&other).is_ok());
    assert_eq!(one.merge(study.sample.join("two")).unwrap().conflicts.len(), 1);
    study.verify();
}

#[test]
fn a_stage_that_two_stores_priced_on_different_plans_does_not_pay_for_both() {
    let mut study = Study::new();
    study.pass("plan", "lead", &[("A", "a")]);
    move_to(&mut study, ".iwe", "one");
    assert_eq!(study.pass("note:A", "w1", &[("A", "a note")]), "100");
    move_to(&mut study, ".iwe", "two");
    study.redo("plan");
    study.pass("plan", "lead", &[("B", "b")]);
    assert_eq!(study.pass("note:B", "w1", &[("B", "a note")]), "100");
    assert_eq!(move_to(&mut study, "one", "two").len(), 1);
    assert_eq!(study.env.balance("w1").unwrap().income, 100.into());
}

#[test]
fn tools_that_were_declared_in_another_store_are_registered() {
    let mut study = Study::new();
    let episode = study.draft("plan", "lead", &[("A", "a")]);
    study.env.step(&episode).unwrap();
    move_to(&mut study, ".iwe", "far");
    study.env.declare_tools(&episode, &["abacus".to_owned()]).unwrap();
    study.env.submit(&episode).unwrap();
    move_to(&mut study, "far", ".iwe");
    assert_eq!(study.status().nodes[0].registered.as_ref().unwrap().tools, ["abacus"]);
}
