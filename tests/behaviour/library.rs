//! The Rust API.

use iwe::{Error, Format, Inputs, Report, Verdict, Workspace};
use serde_json::{Value, json};

use crate::support::{Sample, brief};

fn sample() -> Sample {
    Sample::new().rule("assertion", "require x.n == owners[\"O1\"]?.limit")
}

#[test]
fn a_workspace_is_shared_between_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Workspace, Report, Error)>();

    let sample = sample();
    let workspace = &sample.load();
    let verdict = |n| workspace.check_with(Inputs::new().records("items", &[json!({"id": "A", "n": n})])?);
    let verdicts = std::thread::scope(|scope| {
        [10, 11]
            .map(|n| scope.spawn(move || verdict(n)))
            .map(|thread| thread.join().unwrap().unwrap().verdict())
    });
    assert_eq!(verdicts, [Verdict::Accept, Verdict::Reject]);
}

#[test]
fn records_in_memory_need_no_files() {
    let sample = sample().without("outputs/items.json").without("materials/owners.csv");
    let inputs = Inputs::new()
        .json("owners", r#"{"id": "O1", "limit": 0.10}"#)
        .records("items", &[json!({"id": "A", "n": 0.1}), json!({"id": "B", "n": 0.2})]);
    let findings: Vec<_> = sample.load().check_with(inputs.unwrap()).unwrap().findings().collect();
    assert_eq!(findings.iter().map(brief).collect::<Vec<_>>(), ["r B /n"]);
    assert_eq!(findings[0].at, None);
}

#[test]
fn malformed_json_is_a_finding_but_an_unknown_collection_is_an_error() {
    let sample = sample();
    let check = |name| sample.load().check_with(Inputs::new().json(name, "[{"));
    assert_eq!(check("items").unwrap().verdict(), Verdict::Reject);
    let Err(Error::Invalid(errors)) = check("item") else { panic!("an error is expected") };
    assert_eq!(errors[0].help(), Some("did you mean `items`?"));
}

#[test]
fn each_check_reads_the_records_afresh() {
    let sample = sample();
    let workspace = sample.load();
    assert_eq!(workspace.check().unwrap().verdict(), Verdict::Reject);
    let _sample = sample.items(r#"[{"id": "A", "n": 10}]"#);
    assert_eq!(workspace.check().unwrap().verdict(), Verdict::Accept);
}

#[test]
fn a_broken_material_is_an_error_that_holds_the_report() {
    let from = |name: &str| Sample::new().edit("iwe.yaml", "materials/owners.csv", name);
    for sample in [
        Sample::new().without("materials/owners.csv"),
        Sample::new().file("materials/owners.csv", "id,limit\nO1,lots\n"),
        Sample::new().file("materials/owners.csv", "id,limit\nO1,1\nO1,2\n"),
        from("materials/owners.yaml").file("materials/owners.yaml", ""),
        from("\"materials/*.json\""),
    ] {
        let Err(Error::Materials(report)) = sample.load().check() else { panic!("an error is expected") };
        assert_eq!(report.findings().next().unwrap().collection.as_deref(), Some("owners"));
    }
}

#[test]
fn a_report_serializes_as_its_json_format() {
    let (report, mut written) = (sample().check(), Vec::new());
    report.write(Format::Json, &mut written).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&written).unwrap(), serde_json::to_value(&report).unwrap());
}
