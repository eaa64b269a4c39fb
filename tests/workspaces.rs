//! The shipped workspace, and the workloads against their oracles.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use iwe::review::{Action, Decision, OpenQuestion};
use iwe::{Environment, Inputs, Layer, Report, Severity, Verdict, Workspace};
use serde_json::Value;

const REVIEW: &str = "workspaces/ict-review";

#[test]
fn the_shipped_outputs_are_accepted_with_warnings_to_show() {
    let workspace = Workspace::load(REVIEW).unwrap();
    assert_eq!(workspace.warnings(), []);
    let report = workspace.check().unwrap();
    assert_eq!((report.verdict(), report.count(Severity::Warning)), (Verdict::Accept, 2));
}

#[test]
fn the_first_draft_trips_every_layer() {
    let draft = Inputs::new().outputs(Path::new(REVIEW).join("drafts/first"));
    let report = Workspace::load(REVIEW).unwrap().check_with(draft).unwrap();
    let layers: BTreeSet<_> = report.findings().map(|finding| finding.layer).collect();
    assert_eq!(report.verdict(), Verdict::Reject);
    assert_eq!(
        layers,
        [Layer::Framework, Layer::Validator, Layer::Assertion, Layer::Rubric, Layer::Hitl].into()
    );
}

#[test]
fn no_shipped_task_starts_right() {
    let state = tempfile::tempdir().unwrap();
    let mut environment = iwe::Environment::new(REVIEW).with_state(state.path());
    for task in environment.tasks().unwrap() {
        let report = environment.start(&task.id, "script").unwrap().report;
        assert!(report.points() < report.max_points(), "{}", task.id);
    }
}

#[test]
fn the_shipped_cases_pass_and_cover_every_rule_and_field() {
    let run = Workspace::load(REVIEW).unwrap().test(Inputs::new()).unwrap();
    let failed: Vec<_> = run.cases.iter().filter(|case| !case.passed).collect();
    assert!(failed.is_empty(), "{failed:#?}");
    let gaps = [run.coverage.never_failed, run.coverage.never_passed, run.coverage.unread_fields].concat();
    assert!(gaps.is_empty(), "{gaps:?}");
}

#[test]
fn the_vendors_reports_and_the_workbook_give_the_facts_that_they_were_made_from() {
    let facts: Value = serde_json::from_slice(&fs::read("scripts/ict_materials.json").unwrap()).unwrap();
    for collection in ["filings", "surveys"] {
        let records = Workspace::load(REVIEW).unwrap().records(collection).unwrap();
        assert_eq!(Value::from(records), facts[collection]);
    }
}

#[test]
fn a_review_from_the_raw_documents_is_accepted_and_applied() {
    let folder = tempfile::tempdir().unwrap();
    let files = walkdir::WalkDir::new(REVIEW).into_iter().filter_entry(|entry| entry.file_name() != ".iwe");
    for entry in files.map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let copy = folder.path().join(entry.path().strip_prefix(REVIEW).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(entry.path(), copy).unwrap();
    }
    let answers = Workspace::load(REVIEW).unwrap().records("projects").unwrap();
    let outputs = folder.path().join("outputs/projects.json");
    let mut environment = Environment::new(folder.path());
    for (at, answer) in answers.iter().enumerate() {
        let mut others = answers.clone();
        others.remove(at);
        fs::write(&outputs, Value::from(others).to_string()).unwrap();
        let started = environment.start(&format!("review-{:04}", at + 1), "script").unwrap();
        assert!(started.report.findings().any(|finding| finding.rule == "missing_subject"));
        fs::write(started.dir.join("projects.json"), answer.to_string()).unwrap();
        assert_eq!(environment.submit(&started.episode).unwrap().report.verdict(), Verdict::Accept);
        assert_eq!(environment.apply(&started.episode).unwrap().records, 1);
    }
    assert_eq!(Workspace::load(folder.path()).unwrap().check().unwrap().verdict(), Verdict::Accept);
}

/// Runs the scripts of one workload under `benches`. `None` where there is no Python with their packages.
fn scripts_of(workload: &str) -> Option<impl Fn(&str, &[&str]) -> String> {
    let Some(python) = std::env::var_os("IWE_ORACLE_PYTHON") else {
        eprintln!("skipped: the oracles need Pydantic and DuckDB, which scripts/test installs");
        return None;
    };
    let folder = Path::new("benches").join(workload);
    Some(move |script: &str, args: &[&str]| {
        let output = Command::new(&python).arg(folder.join(script)).args(args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    })
}

fn sorted(mut lines: Vec<String>) -> String {
    lines.sort();
    lines.concat()
}

/// As the oracles print them. They have no rubric.
fn findings_of(report: &Report) -> String {
    let findings = report.findings().filter(|finding| finding.layer != Layer::Rubric);
    sorted(findings.map(|finding| format!("{}\t{}\n", finding.rule, finding.key.unwrap())).collect())
}

#[test]
fn freight_findings_equal_those_of_duckdb() {
    let Some(run) = scripts_of("freight") else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    run("invoices.py", &["--records=1000", "--fault-rate=0.8", "--out", path]);
    let report = Workspace::load(path).unwrap().check().unwrap();
    assert_eq!(findings_of(&report), run("../duckdb_peer.py", &["freight", path]));
    let fired: BTreeSet<_> = report.findings().map(|finding| finding.rule).collect();
    assert!(fired.len() > 160, "only {} of the 200 rules gave a finding", fired.len());
}

#[test]
fn findings_and_scores_equal_the_oracles() {
    let Some(run) = scripts_of("ict") else { return };
    // The largest is read from disk in chunks.
    let cases =
        [(1, 1, 1.0, 0.0), (50, 2, 0.0, 0.0), (400, 3, 1.0, 0.0), (900, 4, 0.3, 0.5), (6000, 5, 0.05, 0.0)];
    for (projects, seed, faults, skew) in cases {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().to_str().unwrap();
        let options = format!("--projects={projects} --seed={seed} --fault-rate={faults} --skew={skew}");
        run("generate.py", &[options.split(' ').collect(), vec!["--out", path]].concat());

        let report = Workspace::load(path).unwrap().check().unwrap();
        assert_eq!(findings_of(&report), run("reference.py", &[path]), "{options}");
        let scores = report.records().map(|record| format!("{}\t{}\n", record.key.unwrap(), record.score));
        assert_eq!(sorted(scores.collect()), run("reference.py", &[path, "--scores"]), "{options}");
    }
}

#[test]
fn office_tasks_checks_the_figures_before_it_asks_and_pays() {
    const OFFICE: &str = "workspaces/office-tasks";
    let workspace = Workspace::load(OFFICE).unwrap();
    assert_eq!((workspace.warnings(), workspace.check().unwrap().verdict()), (&[][..], Verdict::Accept));

    let state = tempfile::tempdir().unwrap();
    let mut environment = Environment::new(OFFICE).with_state(state.path());
    for (task, files, wrong) in [
        ("variance-report", &["variance.xlsx"][..], "ageing.xlsx"),
        ("courier-memo", &["courier-memo.docx"], "reminder.docx"),
        ("overdue-accounts", &["ageing.xlsx", "reminder.docx"], "variance.xlsx"),
    ] {
        let started = environment.start(task, "script").unwrap();
        let put = |from: &str, to: &str| {
            fs::copy(Path::new(OFFICE).join("outputs").join(from), started.dir.join(to))
        };
        files.iter().for_each(|file| _ = put(file, file).unwrap());
        put(wrong, files[0]).unwrap();
        let step = environment.step(&started.episode).unwrap();
        assert_eq!(step.report.verdict(), Verdict::Reject);

        put(files[0], files[0]).unwrap();
        let questions = environment.submit(&started.episode).unwrap().questions;
        // The last criterion of each is a penalty.
        let answer = |own: Decision, (at, open): (usize, &OpenQuestion)| {
            own.answer(&open.id, at + 1 < questions.len())
        };
        let decision = questions.iter().enumerate().fold(Decision::new(Action::Approve, "desk"), answer);
        environment.decide(&started.episode, &decision).unwrap();
    }
    assert_eq!(environment.balance("script").unwrap().income.to_string(), "228.5");
}
