//! A null guard covers the value that it tests, however that value is reached.

#![allow(clippy::unwrap_used)]

use std::fs;

use iwe::{Error, Inputs, Workspace};

/// The keys of the records with findings.
fn failing(policy: &str) -> Result<Vec<String>, Error> {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "iwe.yaml",
            "{format: 1, name: t, collections: {bids: {framework: bid, from: outputs/b.json, key: id}}}",
        ),
        (
            "frameworks/bid.yaml",
            "{type: object, required: [n], properties: {id: {type: string}, n: {type: number}}}",
        ),
        ("policies/rules.iwe", policy),
    ];
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let bids = Inputs::new().json("bids", r#"[{"id": "low", "n": 1}, {"id": "high", "n": 5}]"#);
    Ok(Workspace::load(folder.path())?.check_with(bids)?.findings().filter_map(|each| each.key).collect())
}

fn rule(clauses: &str) -> String {
    format!(
        "let best = max(q.n for q in bids)
         def below(p) = max(q.n for q in bids if q.n < p.n)
         assertion a for p in bids {{\n{clauses}\n}}"
    )
}

#[test]
fn a_guard_covers_a_constant_or_a_def_that_holds_a_sequence() {
    assert_eq!(failing(&rule("when best != null\nrequire p.n >= best")).unwrap(), ["low"]);
    assert_eq!(failing(&rule("require below(p) == null or below(p) > 1")).unwrap(), ["high"]);
    assert_eq!(failing(&rule("require below(p) != null\nwhen below(p) > 1")).unwrap(), ["low"]);
}

#[test]
fn a_guard_covers_no_other_sequence() {
    for clauses in [
        "require all(below(q) > 1 for q in bids if below(p) != null)",
        "when best != null\nrequire min(q.n for q in bids) > 1",
        "when below(p) != null\nrequire max(q.n for q in bids if p.n < q.n) > 1",
    ] {
        assert!(failing(&rule(clauses)).unwrap_err().to_string().contains("may be null"), "{clauses}");
    }
}

#[test]
fn a_guard_through_an_optional_field_holds_in_a_def() {
    let policy = "def first(x) = [x][0].n if [x][0]?.n != null else 0
                  validator v for p in bids { require first(p) > 1 }";
    assert_eq!(failing(policy).unwrap(), ["low"]);
}
