//! `iwe test`.

use serde_json::json;

use crate::support::{Sample, table};

fn with_cases(cases: &str) -> Sample {
    Sample::new()
        .items(r#"[{"id": "A", "n": 1, "size": {"w": 1}, "parts": [{"qty": 1}]}, {"id": "B", "n": 2}]"#)
        .policy(
            r#"validator narrow for x in items { require x.size?.w ?? 0 < 5 }
               validator stocked for x in items { require all(p.qty > 0 for p in x.parts ?? []) }
               validator timely for x in items {
                 when x.day != null
                 require x.day >= today
                 sunset "2020-01-01"
               }
               assertion once for x in items { unique x.n }
               assertion funded { require len(items) <= sum(o.limit for o in owners) }"#,
        )
        .file("tests/cases.yaml", cases)
}

#[test]
fn cases_build_on_the_workspaces_records() {
    let run = with_cases(
        "
- { name: as it stands, expect: { verdict: accept, findings: [], score: 100, points: 221 } }
- { name: a nested field, given: { items: [{ from: A, set: { size.w: 9 } }] }, expect: { findings: [narrow] } }
- { name: a pointer, given: { items: [{ from: A, set: { /parts/0/qty: 0 } }] }, expect: { findings: [stocked] } }
- { name: a removal, given: { items: [{ from: A, remove: [size.w] }] }, expect: { findings: [schema] } }
- { name: a new record, given: { items: [{ record: { id: 007, n: 2.0 } }] }, expect: { findings: [once] } }
- { name: alone, alone: true, given: { items: [{ record: { id: C, n: 2 } }] }, expect: { verdict: accept } }
- { name: no material, without: { owners: [O1, O2] }, expect: { findings: [funded] } }
- name: another day
  today: 2030-01-02
  given: { items: [{ from: B, set: { day: 2030-01-01 } }] }
  expect: { verdict: reject, findings: [timely] }
",
    )
    .run("test");
    assert!(run.code == 0 && run.stdout.ends_with("8 passed, 0 failed\n"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_failed_case_says_what_differed_and_coverage_names_the_gaps() {
    let sample = with_cases(
        "- name: too wide
  given: { items: [{ from: A, set: { size.w: 9 } }] }
  expect: { verdict: accept, findings: [once], score: 50, points: 1 }
",
    );
    let run = sample.run("test --coverage");
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(run.stdout);
    let run = sample.run("test --coverage --format json").json();
    assert_eq!(json!([run["failed"], run["coverage"]["never_passed"]]), json!([1, ["narrow", "timely"]]));
}

#[test]
fn a_case_that_could_test_nothing_is_refused() {
    let rows = [
        ("- { name: a, expect: { findings: [narow] } }", "test narow"),
        ("- { name: a, expect: { verdict: acept } }\n- { name: b, expct: {} }", "test acept; test expct"),
        ("- { name: a, expect: {} }", "test {"),
        ("- { name: a, today: soon, expect: { score: high } }", "test soon; test high"),
        ("- { name: a, given: { items: [{ from: Z }] }, expect: { score: 1 } }", "test Z"),
        (
            "- { name: a, given: { owners: [{ from: O1, set: { limt: 1 } }] }, expect: { score: 1 } }",
            "test limt",
        ),
        ("- { name: a, name: b, expect: { score: 1 } }", "repeated_key name"),
        ("name: a", "test name: a"),
    ];
    table(&rows, |cases| {
        let sample = with_cases(cases);
        let Err(iwe::Error::Invalid(errors)) = sample.load().test(iwe::Inputs::new()) else {
            return "ran".into();
        };
        errors.iter().map(|error| sample.mark(error)).collect::<Vec<_>>().join("; ")
    });
}

#[test]
fn a_file_of_cases_that_is_not_read_is_warned_of() {
    let run = with_cases("").file("tests/more.json", "[]").run("test");
    assert!(run.stderr.contains("`tests/more.json` is ignored"), "{}", run.stderr);
}
