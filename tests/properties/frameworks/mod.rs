//! The engine's own schema checks against plain `jsonschema`.

mod records;
mod schemas;

use iwe::Inputs;

use crate::dice::for_cases;
use crate::sandbox::{Sandbox, plain_validator};

const RECORDS: usize = 25;

#[test]
fn a_record_breaks_its_framework_exactly_when_jsonschema_rejects_it() {
    // By whether the schema is plain, and whether the record fits.
    let mut seen = [[0; 2]; 2];
    let ran_all = for_cases(300, |dice| {
        let plain = dice.percent(40);
        let schema = schemas::framework(dice, plain);
        let sandbox = Sandbox::new(&[("things", "from: outputs/things.json")], &schema, "");
        let workspace = sandbox.load().unwrap_or_else(|error| panic!("{schema}\ndoes not load:\n{error}"));
        let records: Vec<_> =
            (0..RECORDS).map(|at| records::record(dice, &schema, &format!("k{at}"))).collect();
        let report = workspace.check_with(Inputs::new().records("things", &records).unwrap()).unwrap();
        let findings: Vec<_> = report.findings().collect();
        assert!(
            findings.iter().all(|finding| finding.rule == "schema" && finding.key.is_some()),
            "{findings:?}"
        );

        let reference = plain_validator(&schema);
        for record in &records {
            let own: Vec<_> =
                findings.iter().filter(|each| each.key.as_deref() == record["id"].as_str()).collect();
            let error = reference.validate(record).err();
            assert_eq!(
                own.is_empty(),
                error.is_none(),
                "\n{schema}\n{record}\nengine: {own:?}\njsonschema: {error:?}"
            );
            seen[usize::from(plain)][usize::from(own.is_empty())] += 1;
        }
    });
    println!("{seen:?}");
    assert!(!ran_all || seen.as_flattened().iter().all(|count| *count >= 500), "a poor mix: {seen:?}");
}
