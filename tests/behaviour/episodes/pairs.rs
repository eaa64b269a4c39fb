//! Preference pairs from the history.

use std::collections::BTreeSet;

use iwe::{Environment, PairFormat, PairOptions, Split};
use serde_json::{Value, json};

use super::{Attempt, BROKEN, HALF_MENDED, MENDED, office};
use crate::support::Sample;

fn worked(episodes: &[&[&str]]) -> Sample {
    let office = office();
    for versions in episodes {
        let mut attempt = Attempt::new(&office, "a");
        let (last, earlier) = versions.split_last().unwrap();
        earlier.iter().for_each(|items| _ = attempt.step(items));
        attempt.submit(last);
    }
    office
}

fn parsed(lines: &[u8]) -> Vec<Value> {
    str::from_utf8(lines).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn rows(office: &Sample, choose: impl Fn(&mut PairOptions)) -> Vec<Value> {
    let (mut options, mut lines) = (PairOptions::default(), Vec::new());
    choose(&mut options);
    Environment::new(office.path()).write_pairs(&options, &mut lines).unwrap();
    parsed(&lines)
}

fn side(row: &Value, name: &str) -> Value {
    json!([serde_json::from_str::<Value>(row[name].as_str().unwrap()).unwrap()])
}

#[test]
fn the_better_version_is_chosen_whichever_came_first_and_only_once() {
    let rows = rows(&worked(&[&[MENDED, BROKEN, MENDED], &[MENDED]]), |_| ());
    let [row] = &rows[..] else { panic!("{rows:?}") };
    assert_eq!(
        [side(row, "chosen"), side(row, "rejected")],
        [MENDED, BROKEN].map(|text| text.parse::<Value>().unwrap())
    );
    assert_eq!(
        (&row["meta"]["rules"], &row["meta"]["margin"]),
        (&json!(["described", "positive"]), &json!(102.0))
    );
}

#[test]
fn no_pair_comes_of_a_missing_version_a_trade_or_harm_to_another_record() {
    let traded = r#"[{"id": "A", "n": 0, "t": "a"}]"#;
    assert_eq!(rows(&worked(&[&["[]", HALF_MENDED, traded]]), |_| ()), [] as [Value; 0]);
    assert_eq!(rows(&worked(&[&[r#"[{"id": "A", "n": 1, "t": "b"}]"#]]), |_| ()), [] as [Value; 0]);
}

#[test]
fn filters_narrow_the_pairs() {
    let office = worked(&[&[HALF_MENDED, MENDED], &[MENDED]]);
    let count = |choose: fn(&mut PairOptions)| rows(&office, choose).len();
    assert_eq!(count(|_| ()), 3);
    assert_eq!(count(|options| options.rules = vec!["positive".into()]), 2);
    assert_eq!(count(|options| options.accepted_only = true), 2);
    assert_eq!(count(|options| options.min_margin = "102".parse().ok()), 1);
    assert_eq!(count(|options| options.agents = vec!["script".into()]), 3);
    assert_eq!(count(|options| options.tasks = vec!["a".into()]), 3);
}

#[test]
fn episodes_of_one_task_are_paired_on_request() {
    let office = worked(&[&[HALF_MENDED], &[MENDED]]);
    assert_eq!(
        [false, true].map(|across| rows(&office, |options| options.across_episodes = across).len()),
        [2, 3]
    );
}

#[test]
fn each_format_has_its_trainers_fields() {
    let office = worked(&[&[MENDED]]);
    for (format, count, texts) in [
        (PairFormat::Trl, 1, &["/prompt", "/chosen", "/rejected"][..]),
        (PairFormat::TrlChat, 1, &["/prompt/0/role", "/chosen/0/content", "/rejected/0/content"]),
        (
            PairFormat::Openai,
            1,
            &["/input/messages/0/content", "/preferred_output/0/content", "/non_preferred_output/0/role"],
        ),
        (PairFormat::LlamaFactory, 1, &["/instruction", "/chosen", "/rejected"]),
        (PairFormat::Kto, 2, &["/prompt", "/completion"]),
        (PairFormat::Sft, 1, &["/prompt", "/completion"]),
    ] {
        let rows = rows(&office, |options| options.format = format);
        assert_eq!(rows.len(), count, "{format:?}");
        assert!(texts.iter().all(|at| rows[0].pointer(at).is_some_and(Value::is_string)), "{}", rows[0]);
    }
}

#[test]
fn a_split_is_seeded_and_keeps_a_subject_on_one_side() {
    let office = worked(&[&[MENDED]]);
    Attempt::new(&office, "long").submit(HALF_MENDED);
    Attempt::new(&office, "b").submit(r#"[{"id": "B", "n": 0, "t": "b"}]"#);
    let split = |seed| {
        let mut options = PairOptions::default();
        (options.format, options.split) = (PairFormat::LlamaFactory, Some(Split { test_share: 0.5, seed }));
        Environment::new(office.path()).export_pairs(&options, office.join("set.jsonl")).unwrap();
        ["set.train.jsonl", "set.test.jsonl"].map(|name| {
            let rows = parsed(&std::fs::read(office.join(name)).unwrap());
            rows.iter().map(|row| row["meta"]["key"].to_string()).collect::<BTreeSet<_>>()
        })
    };
    for seed in 0..6 {
        let [train, test] = split(seed);
        assert!(train.is_disjoint(&test) && train.len() + test.len() == 2);
        assert_eq!(split(seed), [train, test]);
    }
    let info = std::fs::read_to_string(office.join("dataset_info.json")).unwrap();
    assert!(info.contains("set.test.jsonl") && info.contains(r#""ranking": true"#));
}

#[test]
fn drafts_pair_with_the_outputs_without_a_store() {
    let office = office().items(MENDED).file("drafts/items.json", BROKEN);
    let rows = rows(&office, |options| options.drafts = Some(office.join("drafts")));
    assert_eq!((rows.len(), side(&rows[0], "chosen")), (1, MENDED.parse().unwrap()));
    assert!(!office.join(".iwe").exists());
}

#[test]
fn a_misspelt_filter_is_an_error() {
    let mut options = PairOptions::default();
    options.rules = vec!["positiv".into()];
    let error = Environment::new(worked(&[&[MENDED]]).path()).write_pairs(&options, Vec::new()).unwrap_err();
    assert!(error.to_string().contains("no rule `positiv`"), "{error}");
}

#[test]
fn a_draft_is_held_to_what_its_task_may_change() {
    let task = "- { id: only-n, prompt: Mend it., subjects: { items: [A] }, may_change: [/n] }";
    for (present, count) in [(MENDED, 0), (HALF_MENDED, 1)] {
        let office = office().items(present).file("drafts/items.json", BROKEN).file("tasks/all.yaml", task);
        let rows = rows(&office, |options| options.drafts = Some(office.join("drafts")));
        assert_eq!(rows.len(), count);
        assert!(rows.iter().all(|row| row["prompt"].as_str().unwrap().contains("/n")));
    }
}
