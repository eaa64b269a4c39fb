//! The slips of someone new to the command.

use serde_json::json;

use crate::support::Sample;

fn with_task() -> Sample {
    Sample::new()
        .file("tasks/t.yaml", "- { id: fill, prompt: Fill it., subjects: { items: [O1] }, value: 5 }")
}

#[test]
fn records_shows_what_was_read() {
    let sample = Sample::new();
    let read = sample.run("records --collection owners --format json").json();
    assert_eq!(read["records"], json!([{"id": "O1", "limit": 10}, {"id": "O2", "limit": 20, "boss": "O1"}]));
    assert_eq!(sample.run("records --collection items").stdout, "{\"id\":\"A\"}\n");
    assert_eq!(sample.run("records --collection owner").code, 2);
}

#[test]
fn records_says_what_it_left_out() {
    let run = |text: &str| Sample::new().items_as("jsonl", text).run("records --collection items");
    assert_eq!(run("{\"id\": \"A\"}").stderr, "");
    let broken = run("{\"id\": \"A\"}\n{\"id\": \"B\", \"n\": \"x\"}\n{\n");
    assert_eq!(broken.stdout, "{\"id\":\"A\"}\n");
    assert_eq!(
        broken.stderr,
        "left out 1 broken record; `iwe check` says why\nleft out 1 unreadable part; `iwe check` says why\n"
    );
}

#[test]
fn a_misplaced_word_is_told_where_it_goes() {
    let sample = Sample::new().file(
        "tests/t.yaml",
        "- { name: a, given: { items: [{ id: B, n: 1 }] }, expect: { verdict: accept } }",
    );
    let rows = [
        ("show e1", "write `--episode e1`"),
        ("pairs --format trl", "`--as trl`"),
        ("render --format docx", "`--as docx`"),
        ("check outputs", "give it as `--outputs`"),
        ("check --outputs outputs/items.json", "is a file, not a folder"),
        ("test", "write `record: { … }`"),
    ];
    for (arguments, advice) in rows {
        let run = sample.run(arguments);
        assert!(run.code == 2 && run.stderr.contains(advice), "{arguments}: {}", run.stderr);
    }
    assert_eq!(sample.run("step --format json").json()["errors"][0]["code"], "usage");
}

#[test]
fn a_broken_workspace_is_concise_too() {
    let run = Sample::new().rule("validator", "require x.idd == \"a\"").run("check --format concise");
    let line = "policies/rules.iwe:2:11: error[unknown_field]: the framework declares no field `idd` here (hint: did you mean `id`?)\n";
    assert_eq!((run.code, &*run.stderr), (2, line));
}

#[test]
fn a_price_that_nothing_pays_is_pointed_out() {
    let listed = with_task().run("tasks").stdout;
    assert!(listed.contains("    5  Fill it.") && listed.ends_with("has an `economy`.\n"), "{listed}");
    let paying = with_task().edit("iwe.yaml", "name: sample", "name: sample\neconomy: { currency: GBP }");
    assert!(!paying.run("tasks").stdout.contains("economy"));
}

#[test]
fn a_task_that_a_whole_workspace_rule_blocks_says_so() {
    let sample =
        with_task().policy("assertion covered {\n  require all(items[o.id] != null for o in owners)\n}\n");
    // At the start the subject is missing, and writing it might be enough.
    assert!(!sample.run("start --task fill --agent me").stdout.contains("failed at the start"));
    let sample = sample.file(".iwe/episodes/e1/outputs/items.json", r#"[{"id": "O1"}]"#);
    for _ in 0..2 {
        let step = sample.run("step --episode e1");
        assert!(step.code == 1 && step.stdout.contains("though it failed at the start"), "{}", step.stdout);
    }
    let sample = sample.policy("assertion covered for o in owners {\n  require items[o.id] != null\n}\n");
    sample.run("start --task fill --agent me");
    let sample = sample.file(".iwe/episodes/e2/outputs/items.json", r#"[{"id": "O1"}]"#);
    assert_eq!(sample.run("submit --episode e2").code, 0);
}

#[test]
fn a_reviewer_is_led_to_a_decision() {
    let policy = "hitl look for x in items {\n  when true\n  reviewer \"charge nurse\"\n}\n\
        rubric q for x in items {\n  criterion apt 10 = judge \"Is it apt?\" of x.id\n}\n";
    let sample = with_task().policy(policy);
    sample.run("start --task fill --agent me");
    let sample = sample.file(".iwe/episodes/e1/outputs/items.json", r#"[{"id": "O1"}]"#);
    assert_eq!(sample.run("escalate --episode e1 --note unsure").code, 0);
    assert_eq!(
        sample.run("review --role nurse").stdout,
        "Nothing waits for that role, but work waits for `charge nurse`.\n"
    );
    let case = sample.run("review --episode e1").stdout;
    assert!(
        case.contains("Is it apt?\n    of: O1\n") && case.contains("Next: iwe decide --episode e1 --step 1"),
        "{case}"
    );
    assert_eq!(sample.run("decide --episode e1 --by sue --approve --yes apt --why fine").code, 0);
    assert_eq!(
        sample.run("episodes --agent me --task fill --format json").json()["episodes"][0]["state"],
        "accepted"
    );
    assert_eq!(sample.run("episodes --agent you").stdout, "No episode is of that agent and task.\n");
}

#[test]
fn yaml_that_looks_right_is_told_what_is_wrong() {
    let rows = [
        ("- id: a\n  prompt:\u{a0}Do it.\n  value: 5\n", "no-break space"),
        ("- id:\u{a0}a\n  prompt: Do it.\n", "no-break space"),
        ("- id: a\n\tprompt: Do it.\n", "indent with spaces"),
        ("- id: a\n  prompt: Note: do it.\n", "in quotes"),
    ];
    for (text, advice) in rows {
        let run = Sample::new().file("tasks/t.yaml", text).run("tasks");
        assert!(run.stderr.contains(advice), "{}", run.stderr);
    }
}
