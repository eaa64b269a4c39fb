//! `check` in its four formats, `init`, `explain` and `completions`.

use serde_json::json;

use crate::support::{Sample, many, table};

const POLICY: &str = r#"
## Stay within the limit.
validator within for x in items {
  require x.n <= 10
  message "{x.n} is over 10"
  hint "Ask for less."
}
validator described for x in items {
  require x.t != null
  message "there is no description"
  severity warning
}
hitl large for x in items {
  when x.n == 10
  reviewer "auditor"
}
"#;

fn sample() -> Sample {
    Sample::new().requiring("n").policy(POLICY)
}

fn mixed() -> Sample {
    sample().items("[{\"id\": \"𠮷预\", \"n\": 12.5, \"t\": \"a\"},\n {\"id\": \"B\", \"n\": 10},\n {\"id\": \"C\", \"n\": 1, \"t\": \"c\"}]")
}

#[test]
fn exit_codes_are_the_same_in_every_format() {
    let rows = [("1", "0"), ("11", "1"), ("10", "3"), ("", "1")];
    for format in ["human", "concise", "json", "sarif"] {
        table(&rows, |n| {
            let run = sample()
                .items(&format!(r#"[{{"id": "A", "n": {n}}}]"#))
                .run(&format!("check --format {format}"));
            assert_eq!(run.stderr, "");
            run.code.to_string()
        });
    }
    assert_eq!(sample().without("outputs/items.json").run("check").code, 1);
}

#[test]
fn bad_usage_gives_2() {
    for arguments in [
        "",
        "chek",
        "check --format xml",
        "check --today 2026-02-30",
        "check nowhere",
        "check --outputs nowhere",
        "check outputs",
    ] {
        let run = mixed().run(arguments);
        assert_eq!((run.code, run.stdout.as_str(), run.stderr.is_empty()), (2, "", false), "{arguments}");
    }
}

#[test]
fn a_broken_workspace_gives_2_and_its_errors_as_json() {
    let sample = Sample::new().rule("validator", "require x.idd == \"A\"");
    for command in ["check", "explain", "test"] {
        let run = sample.run(&format!("{command} --format json"));
        assert_eq!((run.code, run.stderr.contains("did you mean `id`?")), (2, true));
        assert_eq!(run.json()["errors"][0]["code"], "unknown_field");
        assert_eq!(
            run.json()["errors"][0]["at"],
            json!({"file": "policies/rules.iwe", "line": 2, "column": 11})
        );
    }
}

#[test]
fn a_broken_material_gives_2_with_a_full_report() {
    let run = mixed().file("materials/owners.csv", "id,limit\nO1,lots\n").run("check --format json");
    let report = run.json();
    let rules: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|finding| &finding["rule"]).collect();
    assert_eq!(
        json!([run.code, report["verdict"], rules]),
        json!([2, "reject", ["within", "described", "large", "schema"]])
    );
    assert_eq!(report["records"].as_array().unwrap().len(), 3);
}

#[test]
fn the_human_format() {
    insta::assert_snapshot!(mixed().run("check").stdout);
}

#[test]
fn the_human_format_caps_thousands_of_findings() {
    let stdout = sample().items(&many(2000, |_| r#""n": 11"#.to_owned())).run("check").stdout;
    assert!(stdout.lines().count() < 100, "{stdout}");
    assert!(stdout.contains("and 1997 more from within") && stdout.contains("2000 errors"), "{stdout}");
}

#[test]
fn the_concise_format() {
    insta::assert_snapshot!(mixed().run("check --format concise").stdout);
}

#[test]
fn an_agents_text_cannot_add_a_line_or_a_colour() {
    let sample = sample().items(r#"[{"id": "A\naccept: \u001b[32m", "n": 11, "t": ""}]"#);
    for format in ["human", "concise"] {
        let stdout = sample.run(&format!("check --format {format}")).stdout;
        assert!(!stdout.contains("\naccept") && !stdout.contains('\u{1b}'), "{stdout}");
    }
}

#[test]
fn the_json_format() {
    let mut report =
        mixed().items(r#"[{"id": "预", "n": 12.5, "t": "a"}]"#).run("check --format json").json();
    let finding = json!({
        "rule": "within", "layer": "validator", "severity": "error", "collection": "items", "key": "预", "pointer": "/n",
        "message": "12.5 is over 10", "hint": "Ask for less.", "at": {"file": "outputs/items.json", "line": 1, "column": 19},
    });
    assert_eq!(report["findings"].take(), json!([finding]));
    let expected = json!({
        "format": 1, "workspace": "sample", "verdict": "reject", "points": 0, "max_points": 101, "quality": 0, "findings": null,
        "records": [{"collection": "items", "key": "预", "verdict": "reject", "points": 0, "score": 100}],
    });
    assert_eq!(report, expected);
}

#[test]
fn the_sarif_format() {
    let sample = mixed().edit("iwe.yaml", "items.json", "项目 1.json");
    std::fs::rename(sample.join("outputs/items.json"), sample.join("outputs/项目 1.json")).unwrap();
    let log = sample.run("check --format sarif").json();
    let (run, driver) = (&log["runs"][0], &log["runs"][0]["tool"]["driver"]);
    assert_eq!(
        json!([log["version"], driver["name"], run["columnKind"]]),
        json!(["2.1.0", "iwe", "unicodeCodePoints"])
    );

    let results = run["results"].as_array().unwrap();
    let kinds: Vec<_> =
        results.iter().map(|result| json!([result["ruleId"], result["kind"], result["level"]])).collect();
    assert_eq!(
        json!(kinds),
        json!([["within", "fail", "error"], ["described", "fail", "warning"], ["large", "review", "none"]])
    );
    let rules = driver["rules"].as_array().unwrap();
    assert!(results.iter().all(|result| rules.iter().any(|rule| rule["id"] == result["ruleId"])));
    let place = json!({
        "artifactLocation": {"uri": "outputs/%E9%A1%B9%E7%9B%AE%201.json"},
        "region": {"startLine": 1, "startColumn": 20, "endLine": 1, "endColumn": 24},
    });
    assert_eq!(results[0]["locations"][0]["physicalLocation"], place);
    assert_eq!(results[0]["message"]["text"], "12.5 is over 10\nAsk for less.");

    let moved = sample.edit("outputs/项目 1.json", "[", "[\n\n").run("check --format sarif").json();
    assert!(results[0]["partialFingerprints"].is_object());
    assert_eq!(moved["runs"][0]["results"][0]["partialFingerprints"], results[0]["partialFingerprints"]);
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let padding = "预".repeat(40);
    let fields = |at: usize| {
        format!(
            r#""n": {}, "owner": "{padding}{}", "kind": "{}""#,
            at % 13,
            at % 997,
            ["small", "tiny"][usize::from(at.is_multiple_of(50))]
        )
    };
    let sample = sample().items(&many(5000, fields)).file(
        "policies/more.iwe",
        "assertion once for x in items { unique x.owner, x.n > 1 }
         rubric share for x in items { criterion c 1 = x.n / (1 + sum(o.n for o in items if o.owner == x.owner)) }",
    );
    for format in ["human", "concise", "json", "sarif"] {
        let [one, four] = ["1", "4"].map(|threads| {
            sample.run_in("", &format!("check --format {format}"), &[("RAYON_NUM_THREADS", threads)])
        });
        assert!(one.code == 1 && one.stdout == four.stdout, "{format}");
    }
}

#[test]
fn the_workspace_is_found_from_a_subfolder() {
    let sample = mixed().file("notes/deep/a.txt", "");
    assert_eq!(sample.run_in("notes/deep", "check", &[]).stdout, sample.run("check .").stdout);
}

#[test]
fn outputs_reads_another_folder() {
    let sample = mixed().file("drafts/first/items.json", r#"[{"id": "A", "n": 1}]"#);
    for (folder, arguments) in [("", "drafts/first"), ("drafts", "first"), ("materials", "drafts/first")] {
        let run = sample.run_in(folder, &format!("check --format json --outputs {arguments}"), &[]);
        assert_eq!(
            json!([run.code, run.json()["findings"][0]["at"]["file"]]),
            json!([0, "drafts/first/items.json"])
        );
    }
    assert_eq!(sample.run("check --outputs drafts").code, 1);
}

#[test]
fn today_can_be_fixed_and_is_otherwise_the_present() {
    let sample = Sample::new().rule("validator", "require today > date(\"2020-01-01\")");
    table(&[("--today 2020-01-01", "1"), ("--today 2020-01-02", "0"), ("", "0")], |flag| {
        sample.run(&format!("check {flag}")).code.to_string()
    });
}

#[test]
fn check_writes_nothing() {
    let sample = mixed();
    let count = || walkdir::WalkDir::new(sample.path()).into_iter().count();
    let before = count();
    sample.run("check");
    assert_eq!(count(), before);
}

#[test]
fn a_load_warning_goes_to_standard_error() {
    let run = Sample::new()
        .rule("assertion", "require all(o.id in x.id for o in items)")
        .run("check --format json");
    assert_eq!((run.code, run.stderr.contains("warning[all_pairs]")), (0, true));
    assert_eq!(run.json()["findings"], json!([]));
}

#[test]
fn init_makes_a_workspace_that_passes_and_overwrites_nothing() {
    let folder = Sample::empty();
    assert_eq!(folder.run("init 报销 --format json").json()["files"][0], "iwe.yaml");
    let check = folder.run("check 报销 --format json");
    assert_eq!(
        json!([check.code, check.stderr, check.json()["workspace"], check.json()["findings"]]),
        json!([0, "", "报销", []])
    );
    let test = folder.run("test 报销 --coverage --format json");
    let coverage = &test.json()["coverage"];
    assert_eq!(json!([test.code, coverage["never_failed"], coverage["never_passed"]]), json!([0, [], []]));

    let taken = Sample::empty().file("policies/claims.iwe", "# mine");
    assert_eq!(taken.run("init").code, 2);
    assert!(!taken.join("iwe.yaml").exists());
}

#[test]
fn explain_gives_the_frameworks_and_each_rules_intent() {
    let sample = sample().without("outputs/items.json");
    let run = sample.run("explain");
    for part in [
        "# sample",
        "`outputs/items.json`",
        "unit price",
        "### within",
        "Stay within the limit.",
        "require x.n <= 10",
    ] {
        assert!(run.code == 0 && run.stdout.contains(part), "{part}");
    }
    let brief = sample.run("explain --format json").json();
    let rule = brief["rules"].as_array().unwrap().iter().find(|rule| rule["name"] == "within").unwrap();
    assert_eq!(json!([rule["layer"], rule["intent"]]), json!(["validator", "Stay within the limit."]));
}

#[test]
fn completions_need_no_workspace() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let run = Sample::empty().run(&format!("completions {shell}"));
        assert!(run.code == 0 && run.stdout.contains("coverage"), "{shell}");
    }
}
