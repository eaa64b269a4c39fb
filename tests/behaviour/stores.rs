//! Stores that earlier versions made, in `tests/stores`. `scripts/store_fixture.py` makes one for a new format.

use std::fs;
use std::path::{Path, PathBuf};

use iwe::review::{Action, Decision};
use iwe::{Environment, State};
use rusqlite::Connection;
use serde_json::{Map, Value, json};

use crate::support::Sample;

fn stores() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores")
}

fn formats() -> Vec<u32> {
    let format = |name: std::ffi::OsString| name.to_str()?.strip_suffix(".db")?.parse().ok();
    fs::read_dir(stores()).unwrap().filter_map(|file| format(file.unwrap().file_name())).collect()
}

/// The workspace that they were made in, with a copy of one.
fn office(format: u32) -> Sample {
    let (root, store) =
        (stores().join("workspace"), fs::read(stores().join(format!("{format}.db"))).unwrap());
    let files =
        walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|file| file.path().is_file());
    files.fold(Sample::empty().file(".iwe/store.db", store), |office, file| {
        office
            .file(file.path().strip_prefix(&root).unwrap().to_str().unwrap(), fs::read(file.path()).unwrap())
    })
}

fn sql(office: &Sample) -> Connection {
    Connection::open(office.join(".iwe/store.db")).unwrap()
}

/// Where `now` lacks something of `then`. It may have more fields.
fn difference(then: &Value, now: &Value) -> Option<String> {
    let within = |place: String, then, now| difference(then, now).map(|rest| format!("/{place}{rest}"));
    match (then, now) {
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().find_map(|(name, then)| within(name.clone(), then, &now[name]))
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).enumerate().find_map(|(at, (then, now))| within(at.to_string(), then, now))
        }
        (Value::Number(_), Value::Number(_)) if then.as_f64() == now.as_f64() => None,
        _ => (then != now).then(|| format!(" was {then}, and is {now}")),
    }
}

#[test]
fn every_fixture_reads_as_it_did_in_the_version_that_made_it() {
    for format in formats() {
        let (office, readings) = (office(format), fs::read(stores().join(format!("{format}.json"))).unwrap());
        for (line, mut then) in serde_json::from_slice::<Map<_, _>>(&readings).unwrap() {
            let run = office.run(&format!("{line} --format json"));
            assert_eq!(run.code, 0, "format {format}, `{line}`: {}{}", run.stdout, run.stderr);
            let rows = || json!(run.stdout.lines().map(|row| row.parse().unwrap()).collect::<Vec<Value>>());
            let now = if line == "pairs" { rows() } else { run.json() };
            // e6 was sent back, and its work is no longer chosen.
            if let Some(pairs) = then.as_array_mut().filter(|_| line == "pairs") {
                pairs.retain(|pair| pair["meta"]["episode"] != "e6");
            }
            assert_eq!(difference(&then, &now), None, "format {format}, `{line}`");
        }
    }
}

#[test]
fn work_goes_on_in_every_fixture_and_in_a_store_that_it_is_merged_into() {
    for (format, state) in formats().into_iter().flat_map(|format| [(format, ".iwe"), (format, "merged")]) {
        let office = office(format);
        let mut environment = Environment::new(office.path()).with_state(office.join(state));
        if state == "merged" {
            assert_eq!(environment.merge(office.path()).unwrap().conflicts, [""; 0]);
        }
        let approved = environment.decide("e2", &Decision::new(Action::Approve, "the desk")).unwrap();
        assert_eq!(approved.decision.state, State::Accepted);
        assert_eq!(environment.step("e3").unwrap().step, 2);
        let again = environment.start("dinner", "SCRIPT").unwrap().episode;
        assert_eq!(environment.history(&again).unwrap().episode.agent, "script");
        for run in environment.runs().unwrap() {
            environment.open_node(&run.run, "sum", "Bo").unwrap();
        }
        assert_eq!(environment.verify().unwrap().discrepancies, []);
    }
}

#[test]
fn a_check_leaves_an_older_store_as_it_is() {
    for format in formats() {
        let (office, path) = (office(format), stores().join(format!("{format}.db")));
        Environment::new(office.path()).check(&office.load(), iwe::Inputs::new()).unwrap();
        assert!(fs::read(office.join(".iwe/store.db")).unwrap() == fs::read(path).unwrap(), "{format}");
    }
}

#[test]
fn accounts_that_an_older_store_has_for_two_spellings_of_a_name_are_both_kept() {
    let office = office(6);
    let rename = "DROP TRIGGER entries_never_change; UPDATE entries SET agent = 'ADA' WHERE agent = 'bo';
        UPDATE totals SET agent = 'ADA' WHERE agent = 'bo'; UPDATE episodes SET agent = 'ADA' WHERE agent = 'bo'";
    sql(&office).execute_batch(rename).unwrap();
    let mut environment = Environment::new(office.path());
    assert_eq!(
        ["ada", "ADA", "Ada"].map(|name| environment.balance(name).unwrap().agent),
        ["ada", "ADA", "ada"]
    );
    assert_eq!(environment.verify().unwrap().discrepancies, []);
}

#[test]
fn the_newest_format_has_a_fixture_with_rows_in_every_table() {
    let upgraded = office(1);
    Environment::new(upgraded.path()).episodes().unwrap();
    let newest = sql(&upgraded).pragma_query_value(None, "user_version", |row| row.get(0)).unwrap();
    let advice = "run `python3 scripts/store_fixture.py target/debug/iwe`";
    assert!(formats().contains(&newest), "format {newest} has no fixture: {advice}");

    let office = office(newest);
    let store = sql(&office);
    // That table holds only the path of a large `skills/`.
    let mut tables = store
        .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'skill_survey'")
        .unwrap();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        let has_rows = store.prepare(&format!("SELECT 1 FROM {table}")).unwrap().exists([]).unwrap();
        assert!(has_rows, "`{table}` is empty: have the script fill it, and {advice}");
    }
}
