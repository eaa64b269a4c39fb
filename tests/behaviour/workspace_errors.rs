//! Mistakes in the manifest and in frameworks.

use crate::support::{MANIFEST, Sample, table};

#[test]
fn mistakes_in_the_manifest_are_rendered_together() {
    let sample = Sample::new()
        .edit("iwe.yaml", "name: sample", "name: 示例\nreward: { validator: 2 }\neconomy: { pay: twice }")
        .edit("iwe.yaml", "from: outputs", "form: outputs")
        .edit("iwe.yaml", "{ framework: owner, from: materials/owners.csv, key: id }", "owners.csv");
    insta::assert_snapshot!(sample.rendered_errors());
}

#[test]
fn mistakes_in_the_manifest() {
    let rows = [
        (("format: 1", "format: 2"), "manifest 2"),
        (("format: 1", "format: one"), "manifest one"),
        (("format: 1\n", ""), "manifest name: sample"),
        (("name: sample", "name: [sample"), "syntax"),
        (("name: sample", "name: sample\nrewards: { hitl: lots }"), "manifest lots"),
        (("name: sample", "name: sample\nrewards: { hitl: -1, validator: -2 }"), "manifest -1; manifest -2"),
        (("name: sample", "name: sample\neconomy: { min_quality: 60 }"), "manifest 60"),
        (("key: id", "key: idd"), "manifest idd"),
        (("key: id", "key: tags"), "manifest tags"),
        (("key: id", "key: id, optional: perhaps"), "manifest perhaps"),
        (("framework: item", "framework: itme"), "manifest itme"),
        (("items.json", "items.txt"), "manifest outputs/items.txt"),
        (("outputs/items.json", "\"**/*.json\""), "manifest \"**/*.json\""),
    ];
    table(&rows, |(from, to)| Sample::new().edit("iwe.yaml", from, to).marked().join("; "));
}

#[test]
fn collections_that_could_not_work_are_refused() {
    let rows = [
        ((", key: id", ""), "`items` holds the agent's work, so it needs a key"),
        (("outputs/", "work/"), "no collection holds the agent's work, so there is nothing to judge"),
        (("owners:", "the-owners:"), "a policy could not name the collection `the-owners`"),
        (("owners:", "today:"), "a policy could not name the collection `today`"),
    ];
    table(&rows, |(from, to)| Sample::new().edit("iwe.yaml", from, to).errors()[0].message().to_owned());
}

#[test]
fn a_framework_named_by_its_file_gets_a_suggestion() {
    let errors = Sample::new().edit("iwe.yaml", "framework: item", "framework: item.yaml").errors();
    assert_eq!(errors[0].help(), Some("did you mean `item`?"));
}

#[test]
fn the_whole_documented_manifest_loads() {
    let more = "rewards: { validator: 1, assertion: 5, hitl: 50 }\n\
        economy: { currency: USD, opening_balance: 10, min_quality: 0.6, pay: each_agent }\n";
    assert_eq!(Sample::new().file("iwe.yaml", format!("{MANIFEST}{more}")).load().name(), "sample");
}

#[test]
fn mistakes_in_frameworks() {
    let rows = [
        ("{ type: string, minLenght: 1 }", "unknown_keyword minLenght"),
        ("{ type: int }", "framework int"),
        ("{ type: date }", "framework date"),
        ("{ type: number, minimum: low }", "framework low"),
        ("{ type: string, required: true }", "framework true"),
        ("{ type: string, pattern: \"(\" }", "framework \"(\""),
        ("{ type: string, format: dat }", "framework dat"),
        ("{ $ref: nowhere.yaml }", "framework nowhere.yaml"),
        ("{ $ref: \"#/$defs/nothing\" }", "framework \"#/$defs/nothing\""),
        ("{ type: string, x-note: fine }", ""),
    ];
    table(&rows, |schema| Sample::new().with_v(schema).marked().join("; "));
}

#[test]
fn a_framework_must_describe_a_record() {
    assert_eq!(Sample::new().file("frameworks/item.yaml", "type: array").marked(), ["framework array"]);
}

#[test]
fn a_reference_to_another_framework_types_and_checks_the_field() {
    let sample = Sample::new()
        .file("frameworks/shared/kinds.json", r#"{"$defs": {"money": {"type": "number", "minimum": 0}}}"#)
        .with_v("{ $ref: \"shared/kinds.json#/$defs/money\" }")
        .items(r#"[{"id": "A", "v": -1}, {"id": "B", "v": 9}]"#);
    assert_eq!(sample.rule("validator", "require x.v ?? 0 < 5").found(), ["schema A /v", "r B /v"]);
}

#[test]
fn what_people_expect_of_a_setting_gets_advice() {
    let rows = [
        (("iwe.yaml", "key: id", "key: [id, n]"), "a key is one field"),
        (("iwe.yaml", "framework: item", "framework: order.yaml"), "name it `order`, without its extension"),
        (
            ("iwe.yaml", "{ framework: owner, from: materials/owners.csv, key: id }", "a"),
            "the fields are `framework`",
        ),
        (
            ("frameworks/item.yaml", "format: date", "format: datetime"),
            "the usual ones are `date`, `time-local`",
        ),
        (("frameworks/item.yaml", "t: { type: string", "t: { type: time"), "a time is `type: string`"),
    ];
    for ((file, from, to), help) in rows {
        let errors = Sample::new().edit(file, from, to).errors();
        assert!(errors[0].help().unwrap().starts_with(help), "{errors:?}");
    }
    let workspace = Sample::new().with_v("{ type: number, unit: kg }").load();
    assert_eq!(workspace.warnings()[0].help(), Some("it goes in iwe.yaml, under the collection's `fields`"));
    for setting in
        ["first_year: 50", "fields: { n: { separator: x } }", "fields: { tags: { separator: '' } }"]
    {
        assert_eq!(
            Sample::new().edit("iwe.yaml", "key: id", &format!("key: id, {setting}")).errors().len(),
            1
        );
    }
}
