//! Where a schema leaves out `type`, its keywords imply one for their own branch only.

#![allow(clippy::unwrap_used)]

use std::fs;

use iwe::{Inputs, Verdict, Workspace};

fn fits(schema: &str, value: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let manifest =
        "{format: 1, name: t, collections: {things: {framework: thing, from: outputs/t.json, key: id}}}";
    fs::write(folder.path().join("iwe.yaml"), manifest).unwrap();
    fs::create_dir(folder.path().join("frameworks")).unwrap();
    let framework = format!("{{type: object, properties: {{id: {{type: string}}, field: {schema}}}}}");
    fs::write(folder.path().join("frameworks/thing.yaml"), framework).unwrap();
    let things = Inputs::new().json("things", format!(r#"[{{"id": "k", "field": {value}}}]"#));
    Workspace::load(folder.path()).unwrap().check_with(things).unwrap().verdict() == Verdict::Accept
}

#[test]
fn one_branch_does_not_narrow_another() {
    assert!(fits("{anyOf: [{type: object, properties: {a: {}}}, {}]}", "1"));
    assert!(fits("{anyOf: [{properties: {a: {}}}, {type: 'null'}]}", "null"));
    assert!(fits("{anyOf: [{format: date}, {type: number}]}", "1"));
}

#[test]
fn a_type_is_still_implied() {
    assert!(!fits("{properties: {a: {}}}", "1"));
    assert!(!fits("{allOf: [{items: {type: number}}, {minItems: 1}]}", "1"));
    assert!(!fits("{anyOf: [{properties: {a: {}}}, {properties: {b: {}}}]}", "1"));
}
