//! Scripted agents and reviewers work on several stores at once, in processes that are killed at random.
//! What they were told is then held against what the stores have.
//!
//! A long run is `IWE_SEED=100 IWE_CASES=50 cargo test --test simulation -- --nocapture`. A seed fixes each
//! worker's dice and life, but how they interleave is up to the machine. So a failure keeps its stores and
//! its journal.
#![allow(clippy::unwrap_used)]

mod audit;
mod conductor;
#[allow(dead_code)]
#[path = "../properties/dice.rs"]
mod dice;
mod journal;
mod sabotage;
mod seen;
mod worker;
mod world;

use std::{env, fs};

use seen::Seen;
use world::World;

/// The test runs itself as a worker, with its assignment in this variable.
const WORKER: &str = "IWE_SIMULATION_WORKER";
const TEST: &str = "nothing_acknowledged_is_lost_or_doubled_and_nothing_unearned_is_paid";

#[test]
fn nothing_acknowledged_is_lost_or_doubled_and_nothing_unearned_is_paid() {
    if let Ok(assignment) = env::var(WORKER) {
        return worker::work(serde_json::from_str(&assignment).unwrap());
    }
    let (mut totals, mut is_first) = (journal::Tally::new(), true);
    dice::for_cases(1, |dice| {
        let folder = tempfile::tempdir().unwrap();
        let world = World(folder.path().to_owned());
        let journal = conductor::conduct(&world, dice);
        let stores: Vec<_> = (0..=world::STORES).map(|store| Seen::read(&world, store)).collect();
        let breaches = audit::audit(&journal, &Vec::from_iter(&stores));
        if !breaches.is_empty() {
            let lines = journal.iter().map(|entry| format!("{}\n", serde_json::json!(entry)));
            fs::write(folder.path().join("journal.jsonl"), lines.collect::<String>()).unwrap();
            let checks: std::collections::BTreeSet<_> = breaches.iter().map(|(check, _)| check).collect();
            panic!("{checks:?} failed in {:?}: {:#?}", folder.keep(), &breaches[..breaches.len().min(12)]);
        }
        assert_eq!(conductor::unseen(&journal), [""; 0], "{:#?}", journal::tally(&journal));
        if std::mem::take(&mut is_first) {
            sabotage::trip_every_check(&world, &journal, &stores);
        }
        journal::tally(&journal)
            .into_iter()
            .for_each(|(what, count)| *totals.entry(what).or_default() += count);
    });
    eprintln!("{totals:#?}");
}
