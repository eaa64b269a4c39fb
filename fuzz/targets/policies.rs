//! The input is a policy file. It is parsed, checked and planned and, if it loads, evaluated.

#![no_main]

use std::sync::LazyLock;

use iwe::{Error, Report};
use iwe_fuzz::{Scratch, assert_lies_in, inputs, sound_report};

const POLICY: &str = "policies/rules.iwe";

static SCRATCH: LazyLock<Scratch> = LazyLock::new(|| Scratch::new("policies", "json"));

/// What a report decides, whatever the order of its records.
fn outcome(report: &Report) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut findings: Vec<_> = report.findings().map(|finding| (finding.rule, finding.key)).collect();
    findings.sort();
    (findings, report.points())
}

libfuzzer_sys::fuzz_target!(|policy: &[u8]| {
    SCRATCH.write(POLICY, policy);
    let workspace = match SCRATCH.load() {
        Ok(workspace) => workspace,
        Err(Error::Invalid(problems)) => {
            assert!(!problems.is_empty());
            for problem in problems {
                assert!(problem.to_string().contains(problem.code()));
                problem.location().filter(|at| at.file == POLICY).inspect(|at| assert_lies_in(at, policy));
            }
            return;
        }
        Err(error) => panic!("{error}"),
    };
    std::hint::black_box(workspace.explain().to_string());
    let report = sound_report(&workspace);

    // The last record goes and comes back, so that the order of the list stays.
    let mut live = workspace.checker_with(inputs()).unwrap();
    live.remove("items", "D").unwrap();
    live.put("items", workspace.records("items").unwrap().last().unwrap()).unwrap();
    assert_eq!(outcome(live.report()), outcome(&report));
});
