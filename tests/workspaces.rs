//! The shipped workspace, and the workload against its oracle.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use iwe::{Inputs, Layer, Severity, Verdict, Workspace};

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
fn the_shipped_cases_pass_and_cover_every_rule_and_field() {
    let run = Workspace::load(REVIEW).unwrap().test(Inputs::new()).unwrap();
    let failed: Vec<_> = run.cases.iter().filter(|case| !case.passed).collect();
    assert!(failed.is_empty(), "{failed:#?}");
    let gaps = [run.coverage.never_failed, run.coverage.never_passed, run.coverage.unread_fields].concat();
    assert!(gaps.is_empty(), "{gaps:?}");
}

#[test]
fn findings_and_scores_equal_the_oracles() {
    let Some(python) = std::env::var_os("IWE_ORACLE_PYTHON") else {
        return eprintln!("skipped: the oracle needs Pydantic, which scripts/test installs");
    };
    let run = |script: &str, args: &[&str]| {
        let output =
            Command::new(&python).arg(Path::new("benches/ict").join(script)).args(args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines.concat()
    };
    // The largest is read from disk in chunks.
    let cases =
        [(1, 1, 1.0, 0.0), (50, 2, 0.0, 0.0), (400, 3, 1.0, 0.0), (900, 4, 0.3, 0.5), (6000, 5, 0.05, 0.0)];
    for (projects, seed, faults, skew) in cases {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().to_str().unwrap();
        let options = format!("--projects={projects} --seed={seed} --fault-rate={faults} --skew={skew}");
        run("generate.py", &[options.split(' ').collect(), vec!["--out", path]].concat());

        let report = Workspace::load(path).unwrap().check().unwrap();
        let findings = report.findings().filter(|finding| finding.layer != Layer::Rubric);
        let findings = findings.map(|finding| format!("{}\t{}\n", finding.rule, finding.key.unwrap()));
        assert_eq!(sorted(findings.collect()), run("reference.py", &[path]), "{options}");
        let scores = report.records().map(|record| format!("{}\t{}\n", record.key.unwrap(), record.score));
        assert_eq!(sorted(scores.collect()), run("reference.py", &[path, "--scores"]), "{options}");
    }
}
