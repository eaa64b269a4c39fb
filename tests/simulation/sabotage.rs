//! Shows that each check can fail: one thing is broken in a copy of a store, or of the journal.

use std::fs;

use serde_json::json;

use crate::audit::{Check, audit};
use crate::journal::{Entry, Operation, Outcome};
use crate::seen::Seen;
use crate::world::{STORES, World};

const UNGUARD: &str = "PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF;
    DROP TRIGGER entries_never_change; DROP TRIGGER entries_never_go; DROP TRIGGER decisions_stay;
    DROP TRIGGER decisions_last; DROP TRIGGER node_events_stay; DROP TRIGGER node_events_last;
    DROP INDEX charged_once; DROP INDEX paid_once; DROP INDEX paid_once_each";

/// Whether an operation is the one to be undone or repeated, by its `Debug` text.
type Target = &'static [&'static str];

/// `$E` is the episode of the first acknowledged operation that is a target, `$S` its step and `$K` its key or mark.
fn damages() -> Vec<(Check, Target, String)> {
    let copy = |table: &str, rows: &str, changes: &str| {
        format!(
            "CREATE TEMP TABLE copy AS SELECT * FROM {table} WHERE {rows} LIMIT 1;
             UPDATE copy SET {changes}; INSERT INTO {table} SELECT * FROM copy; DROP TABLE copy;"
        )
    };
    let (paid, payment): (Target, _) =
        (&["Advance", "\"jobs\"", "\"paid\""], "kind = 'payment' AND episode = $E");
    let summary: Target = &["Decide", "Approve", "String(\"30\")"];
    let steps = |by| copy("steps", "episode = $E AND step = $S", &format!("step = step + {by}"));
    vec![
        (
            Check::LostEpisode,
            &["Start {", "once-"],
            "UPDATE episodes SET agent = 'desk' WHERE id = $E".into(),
        ),
        (Check::LostStep, paid, "DELETE FROM steps WHERE episode = $E AND step = $S".into()),
        (Check::LostDecision, &["Decide", "Reject"], "DELETE FROM decisions WHERE note = '$K'".into()),
        (Check::LostCost, &["Cost {"], "DELETE FROM entries WHERE key = '$K'".into()),
        (Check::LostPayment, paid, format!("DELETE FROM entries WHERE {payment}")),
        (Check::LostEvent, &["SendBack"], "DELETE FROM node_events WHERE why = '$K'".into()),
        (Check::DoubledStep, paid, (1..12).map(steps).collect()),
        (Check::DoubledDecision, &["Decide", "Reject"], copy("decisions", "note = '$K'", "id = NULL")),
        (Check::DoubledCost, &["Cost {"], copy("entries", "key = '$K'", "id = NULL")),
        (Check::DoubledPayment, paid, copy("entries", payment, "id = NULL")),
        (
            Check::DoubledEvent,
            &["SendBack"],
            copy("node_events", "why = '$K' AND kind = 'sent_back'", "turn = 999"),
        ),
        (Check::Books, paid, "UPDATE totals SET total = total || '1' WHERE name = 'income'".into()),
        (Check::UnearnedPayment, paid, format!("UPDATE entries SET amount = '1' || amount WHERE {payment}")),
        (
            Check::UnearnedAccept,
            &["Decide", "Reject"],
            "UPDATE decisions SET state = 'accepted', why = 'x', unanswered = NULL WHERE note = '$K'".into(),
        ),
        (
            Check::UnearnedPass,
            summary,
            "UPDATE decisions SET kind = 'answer', note = NULL WHERE note = '$K'".into(),
        ),
        (Check::OwnWork, summary, "UPDATE decisions SET person = 'Steady' WHERE note = '$K'".into()),
    ]
}

pub fn trip_every_check(world: &World, journal: &[Entry], stores: &[Seen]) {
    let trips = |check, journal: &[Entry], stores: &[&Seen]| {
        assert!(audit(journal, stores).iter().any(|(own, _)| *own == check), "{check:?} did not fail");
    };
    let texts: Vec<_> = journal.iter().map(|entry| format!("{entry:?}")).collect();
    let find = |target: Target| {
        let is_meant = |at: &usize| {
            journal[*at].answer().is_some() && target.iter().all(|part| texts[*at].contains(part))
        };
        (0..journal.len()).find(is_meant).unwrap_or_else(|| panic!("no operation has {target:?}"))
    };
    for (spare, (check, target, sql)) in (STORES + 1..).zip(damages()) {
        let entry = &journal[find(target)];
        let answer = entry.answer().unwrap();
        let (episode, key) = match &entry.operation {
            Operation::Advance { episode, .. } => (&**episode, ""),
            Operation::Decide { mark: key, .. }
            | Operation::SendBack { mark: key, .. }
            | Operation::Cost { key, .. } => ("e", &**key),
            _ => (answer["episode"].as_str().unwrap(), ""),
        };
        let sql =
            sql.replace("$E", &episode[1..]).replace("$S", &answer["step"].to_string()).replace("$K", key);
        fs::create_dir(world.state(spare)).unwrap();
        world
            .sql(entry.store)
            .execute("VACUUM INTO ?", [world.state(spare).join("store.db").to_str()])
            .unwrap();
        world.sql(spare).execute_batch(&format!("{UNGUARD}; {sql}")).unwrap();
        let (damaged, mut stores) = (Seen::read(world, spare), Vec::from_iter(stores));
        stores[entry.store] = &damaged;
        trips(check, journal, &stores);
    }

    // These are as if the product had answered otherwise.
    let retold = |check, target, retell: &dyn Fn(&mut Outcome)| {
        let mut journal = journal.to_vec();
        retell(&mut journal[find(target)].outcome);
        trips(check, &journal, &Vec::from_iter(stores));
    };
    retold(Check::Fault, &["Cost {"], &|outcome| *outcome = Outcome::Refused("store".into(), String::new()));
    retold(Check::FalseConflict, &["Merge"], &|outcome| {
        *outcome = Outcome::Acknowledged(json!({"conflicts": ["r0"]}))
    });
    retold(Check::StalePass, &["Look", "\"done\": Bool(true)"], &|outcome| {
        if let Outcome::Acknowledged(status) = outcome {
            (status["nodes"][1]["state"], status["done"]) = (json!("ready"), json!(false));
        }
    });
    let again = [journal, &[journal[find(&["Start {"])].clone()]].concat();
    trips(Check::DoubledEpisode, &again, &Vec::from_iter(stores));
}
