//! An apply of two files that stops between them. Nothing judges the mix.

use std::fs::{self, File};
use std::time::Duration;

use iwe::{Environment, Verdict};

use crate::support::Sample;

const POLICY: &str = "
validator positive for i in items { require (i.n ?? 0) > 0 }
assertion alike { require count(i for i in items if i.n == 0) != 1 }
";

fn item(id: &str, n: u32) -> String {
    format!(r#"[{{"id": "{id}", "n": {n}}}]"#)
}

fn read(office: &Sample, name: &str) -> String {
    fs::read_to_string(office.join(name)).unwrap()
}

/// `A.json` is new, and `B.json` is old.
fn half_applied() -> Sample {
    let office = Sample::new()
        .policy(POLICY)
        .without("outputs/items.json")
        .edit("iwe.yaml", "outputs/items.json", "'outputs/*.json'")
        .file("outputs/A.json", item("A", 0))
        .file("outputs/B.json", item("B", 0))
        .file("tasks/all.yaml", "- { id: both, prompt: Mend them., subjects: { items: [A, B] } }");
    let mut environment = Environment::new(office.path());
    let dir = environment.start("both", "script").unwrap().dir;
    ["A", "B"].iter().for_each(|id| fs::write(dir.join(format!("{id}.json")), item(id, 1)).unwrap());
    environment.submit("e1").unwrap();

    // A reader holds the renames up. Meanwhile the second is made to fail.
    let (reader, staged) = (File::open(office.join("outputs")).unwrap(), office.join("outputs/.B.json.new"));
    reader.lock_shared().unwrap();
    std::thread::scope(|threads| {
        let apply = threads.spawn(|| Environment::new(office.path()).apply("e1").map(drop));
        while fs::read_to_string(&staged).ok() != Some(item("B", 1)) {
            assert!(!apply.is_finished());
            std::thread::sleep(Duration::from_millis(5));
        }
        assert_eq!(office.found(), ["positive A /n", "positive B /n"]);
        fs::rename(&staged, office.join("aside")).unwrap();
        fs::create_dir(&staged).unwrap();
        reader.unlock().unwrap();
        apply.join().unwrap().unwrap_err();
    });
    fs::remove_dir(&staged).unwrap();
    fs::rename(office.join("aside"), &staged).unwrap();
    assert_eq!(
        [read(&office, "outputs/A.json"), read(&office, "outputs/B.json")],
        [item("A", 1), item("B", 0)]
    );
    office
}

#[test]
fn a_check_refuses_and_writes_nothing_until_the_apply_is_run_again() {
    let office = half_applied();
    assert_eq!(office.marked(), ["half_applied"]);
    assert!(office.load().checker().is_err());
    assert_eq!(read(&office, "outputs/B.json"), item("B", 0));
    let mut environment = Environment::new(office.path());
    environment.apply("e1").unwrap();
    assert!(environment.episodes().unwrap()[0].applied);
    assert_eq!(office.check().verdict(), Verdict::Accept);
}

#[test]
fn a_start_finishes_it() {
    let office = half_applied();
    let started = Environment::new(office.path()).start("both", "script").unwrap();
    assert_eq!(started.report.verdict(), Verdict::Accept);
    assert_eq!(fs::read_dir(office.join("outputs")).unwrap().count(), 2);
}

#[test]
fn an_edit_made_since_is_not_written_over() {
    let office = half_applied().file("outputs/B.json", item("B", 7));
    let refusal = Environment::new(office.path()).start("both", "script").unwrap_err().to_string();
    assert!(refusal.contains("`outputs/B.json` has been edited since"), "{refusal}");
    assert_eq!(read(&office, "outputs/B.json"), item("B", 7));
    assert_eq!(office.without("outputs/.applying").check().verdict(), Verdict::Accept);
}

#[test]
fn a_journal_moves_nothing_outside_the_outputs() {
    for name in ["policies/rules.iwe", "outputs/../policies/rules.iwe"] {
        let was = blake3::hash(POLICY.as_bytes());
        let journal = format!(r#"{{"{name}": "{was}"}}"#);
        let office = half_applied().file("outputs/.applying", journal).file("policies/.rules.iwe.new", "");
        let refusal = Environment::new(office.path()).apply("e1").unwrap_err().to_string();
        assert!(refusal.contains("leads outside"), "{refusal}");
        assert_eq!(read(&office, "policies/rules.iwe"), POLICY);
    }
}
