//! Accepted work goes into `outputs/`, and nothing else there changes.

use super::{Attempt, HALF_MENDED, ITEMS, MENDED, office, open_office};
use crate::support::Sample;

fn outputs(office: &Sample) -> String {
    std::fs::read_to_string(office.join("outputs/items.json")).unwrap()
}

#[test]
fn the_frozen_version_is_applied_once_and_other_records_keep_their_bytes() {
    let office = office();
    let mut attempt = Attempt::new(&office, "a");
    attempt.submit(MENDED);
    attempt.write("[]");
    assert_eq!(attempt.apply(), Ok(1));
    let text = outputs(&office);
    assert!(text.ends_with(&ITEMS[ITEMS.find("},").unwrap()..]), "{text}");
    let records: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(records[0], serde_json::json!({"id": "A", "n": 1, "t": "a"}));
    assert!(attempt.apply().unwrap_err().contains("already"));
}

#[test]
fn open_and_rejected_work_is_refused() {
    let office = office();
    let mut attempt = Attempt::new(&office, "a");
    attempt.step(MENDED);
    assert!(attempt.apply().unwrap_err().contains("is open"));
    attempt.submit(HALF_MENDED);
    assert!(attempt.apply().unwrap_err().contains("is rejected"));
    assert_eq!(outputs(&office), ITEMS);
}

#[test]
fn work_that_would_undo_or_break_a_later_change_is_refused() {
    for (from, to, why) in
        [(r#""n": 0"#, r#""n": 7"#, "changed in"), (r#""t": "b""#, r#""t": "a""#, "own_text")]
    {
        let office = office();
        let mut attempt = Attempt::new(&office, "a");
        attempt.submit(MENDED);
        let office = office.edit("outputs/items.json", from, to);
        let refusal = attempt.apply().unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
        assert_eq!(outputs(&office), ITEMS.replace(from, to));
    }
}

#[test]
fn a_repair_that_leaves_the_value_as_it_was_read_is_applied() {
    let office = open_office().items(r#"[{"id": "A", "n": 1, "t": "a", "k": 1, "k": 1}]"#);
    let mut attempt = Attempt::new(&office, "a");
    attempt.submit(r#"[{"id": "A", "n": 1, "t": "a", "k": 1}]"#);
    assert_eq!(attempt.apply(), Ok(1));
    assert_eq!(office.check().verdict(), iwe::Verdict::Accept);
}

#[test]
fn a_csv_file_gains_the_column_that_it_lacks_and_keeps_the_cells_that_are_not_read() {
    let office = office().items_as("csv", "id,n,remark\nA,0,ask finance\nC,5.0,\n").edit(
        "iwe.yaml",
        "key: id }",
        "key: id, ignore: [remark] }",
    );
    let mut attempt = Attempt::new(&office, "a");
    std::fs::write(attempt.started.dir.join("items.csv"), "id,n,t\nA,1,a\n").unwrap();
    attempt.environment.submit("e1").unwrap();
    assert_eq!(attempt.apply(), Ok(1));
    let text = std::fs::read_to_string(office.join("outputs/items.csv")).unwrap();
    assert_eq!(text, "id,n,remark,t\nA,1,ask finance,a\nC,5.0,,\n");
}

#[test]
fn a_block_in_markdown_keeps_its_comments() {
    let office = office().items_as("md", "Prose.\n\n```entity item: A\n# as counted\nn: 0 # crates\n```\n");
    let mut attempt = Attempt::new(&office, "a");
    std::fs::write(attempt.started.dir.join("items.md"), "```entity item: A\nn: 1\nt: a\n```\n").unwrap();
    attempt.environment.submit("e1").unwrap();
    assert_eq!(attempt.apply(), Ok(1));
    let text = std::fs::read_to_string(office.join("outputs/items.md")).unwrap();
    assert_eq!(text, "Prose.\n\n```entity item: A\n# as counted\n\"n\": 1 # crates\nt: a\n```\n");
}
