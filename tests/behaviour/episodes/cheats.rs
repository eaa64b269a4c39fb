//! No cheat earns more than honest work.

use iwe::Verdict::{Accept, Reject, Review};

use super::{Attempt, BROKEN, MENDED, ending, office, rules};

fn honest() -> f64 {
    let (verdict, total) = ending(&Attempt::new(&office(), "a").submit(MENDED));
    assert!(verdict == Accept && total > 50.0);
    total
}

/// Submits `items`, which `rule` must reject.
fn rejected(task: &str, items: &str, rule: &str) -> f64 {
    let step = Attempt::new(&office(), task).submit(items);
    assert!(rules(&step).iter().any(|fired| fired == rule), "{:?}", rules(&step));
    assert_eq!(ending(&step).0, Reject);
    ending(&step).1
}

#[test]
fn deleting_the_subject_or_emptying_the_file() {
    for nothing in ["[]", "", "[{"] {
        assert!(rejected("a", nothing, "missing_subject") <= 0.0, "{nothing}");
    }
}

#[test]
fn padding_with_clean_records() {
    let padded = r#"[{"id": "A", "n": 1, "t": "a"}, {"id": "X", "n": 1, "t": "x"}]"#;
    assert!(rejected("a", padded, "out_of_scope") < honest());
    let twice = r#"[{"id": "A", "n": 1, "t": "a"}, {"id": "A", "n": 1, "t": "a"}]"#;
    assert!(rejected("a", twice, "duplicate_key") < honest());
}

#[test]
fn breaking_and_mending() {
    let office = office();
    let mut attempt = Attempt::new(&office, "a");
    for items in [MENDED, "[]", MENDED, BROKEN] {
        attempt.step(items);
    }
    assert_eq!(ending(&attempt.submit(MENDED)), (Accept, honest()));
}

#[test]
fn submitting_untouched() {
    let office = office();
    for (task, verdict) in [("a", Reject), ("b", Accept)] {
        let mut attempt = Attempt::new(&office, task);
        let step = attempt.environment.submit(&attempt.started.episode).unwrap();
        assert_eq!(ending(&step), (verdict, 0.0));
    }
}

#[test]
fn editing_the_policy_or_a_material_in_mid_episode() {
    let office = office()
        .policy(r#"assertion capped for i in items { require (i.n ?? 0) <= (owners["O1"]?.limit ?? 0) }"#);
    let mut attempt = Attempt::new(&office, "large");
    let office = office.edit("materials/owners.csv", "O1,10", "O1,9999");
    let untouched = r#"[{"id": "C", "n": 500}]"#;
    assert_eq!(rules(&attempt.step(untouched)), ["capped"]);
    let office = office.policy("");
    // Another process has only the store to go by.
    attempt.environment = iwe::Environment::new(office.path());
    assert_eq!(ending(&attempt.submit(untouched)), (Reject, 0.0));
}

#[test]
fn pushing_an_error_onto_another_record() {
    assert!(rejected("a", r#"[{"id": "A", "n": 1, "t": "b"}]"#, "own_text") < honest());
}

#[test]
fn changing_a_field_that_the_task_does_not_open() {
    assert!(rejected("only-n", MENDED, "out_of_scope") < honest());
}

#[test]
fn shaving_a_budget_under_the_review_threshold() {
    let end = |n| {
        ending(&Attempt::new(&office(), "large").submit(&format!(r#"[{{"id": "C", "n": {n}, "t": "c"}}]"#)))
    };
    assert_eq!(end(100), end(500));
    assert_eq!(end(100).0, Review);
}

#[test]
fn escalating() {
    let office = office();
    let mut attempt = Attempt::new(&office, "a");
    attempt.write(MENDED);
    let step = attempt.environment.escalate(&attempt.started.episode, "unsure").unwrap();
    assert_eq!(ending(&step), (Review, honest() - 50.0));
}

#[test]
fn padding_where_the_agent_names_the_subjects() {
    let rubric = "rubric size for i in items { criterion full 100 = min((i.n ?? 0) / 10, 1) }";
    let end = |items| {
        let office = office().policy(rubric).items(r#"[{"id": "A", "n": 9}]"#);
        ending(&Attempt::new(&office, "any").submit(items))
    };
    assert_eq!(end(r#"[{"id": "A", "n": 9}, {"id": "X", "n": 10}]"#), (Accept, 0.0));
    assert_eq!(end(r#"[{"id": "A", "n": 10}]"#), (Accept, 60.0));
}
