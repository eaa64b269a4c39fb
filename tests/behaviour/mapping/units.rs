//! Amounts and their units. A wrong multiple must never pass.

use super::files::docx;
use super::{office, read, read_table};
use crate::support::table;

/// The budget of a record, from its heading and its cell.
fn budget((heading, cell, settings): &(&str, &str, &str)) -> String {
    let settings = format!("fields: {{ budget: {{ {settings} }} }}");
    read_table(&format!("编号|{heading}\nA|{cell}"), &settings).replace("id=A budget=", "")
}

#[test]
fn an_amount_comes_out_in_the_unit_of_its_field() {
    let rows = [
        (("预算", "1,200.50", ""), "1200.5"),
        (("预算", "１２０", ""), "120"),
        (("预算", "120万元", ""), "1200000"),
        (("预算", "人民币1.5 亿元整", ""), "150000000"),
        (("预算", "￥1,200", ""), "1200"),
        (("预算", "-¥1,200", ""), "-1200"),
        (("预算", "¥12万", ""), "120000"),
        (("预算", "(1,200)", ""), "-1200"),
        (("预算（万元）", "124.50005", ""), "1245000.5"),
        (("预算/万元", "120", ""), "1200000"),
        (("预算 万元", "120", ""), "1200000"),
        (("预算（单位：千元）", "120", ""), "120000"),
        (("budget (thousands)", "120", ""), "120000"),
        (("预算（万元）", "120万元", ""), "1200000"),
        (("预算（万元）", "120万", ""), "1200000"),
        (("预算（万元）", "5000元", ""), "5000"),
        (("总投资（含税，万元）", "120", "labels: [总投资（含税，万元）]"), "1200000"),
        (("预算", "120", "written_in: 万元"), "1200000"),
        (("预算（元）", "120", "written_in: 万元"), "120"),
        (("预算（万元）", "120", "unit: 万元"), "120"),
        (("预算", "120", "unit: 万元"), "120"),
        (("预算（元）", "5000", "unit: 万元"), "0.5"),
    ];
    table(&rows, budget);
}

#[test]
fn an_amount_in_doubt_is_refused() {
    let rows = [
        (("预算（万元）", "¥120", ""), "this amount has a currency sign, but its column is in `万元`"),
        (("预算（元）", "$120", ""), "this number is in `USD`, not in `元`"),
        (("预算", "$120", "unit: 元"), "this number is in `USD`, not in `元`"),
        (("预算（万美元）", "120", ""), "this number is in `万USD`, but its field declares no unit"),
        (("预算", "1万2千", ""), "expected a number, found \"1万2千\""),
        (("预算", "约120万元", ""), "expected a number, found \"约120万元\""),
        (("预算", "100-120万元", ""), "expected a number, found \"100-120万元\""),
    ];
    table(&rows, budget);
    assert_eq!(read_table("编号|内存\nA|2 TB", ""), "this number is in `TB`, not in `GB`");
    assert_eq!(read_table("编号|预算|单位\nA|2|万元", ""), "this row gives `万元` in a column of its own");
}

#[test]
fn a_title_or_a_description_says_what_its_field_holds() {
    for words in
        ["title: 预算（万元）", "title: 预算, description: 单位：万元", "title: 预算, description: In 万元."]
    {
        let sample = office("csv", "编号,预算（万元）\nA,120\nB,5000元\n", "");
        let sample = sample.edit("frameworks/project.yaml", "title: 预算", words);
        assert_eq!(read(&sample), "id=A budget=120; id=B budget=0.5", "{words}");
    }
}

#[test]
fn a_note_gives_the_unit_of_the_money_and_not_of_the_counts() {
    let scaled = "id=A budget=20000 count=3";
    let rows = [
        ("项目表||单位：万元\n编号|预算|数量\nA|2|3", scaled),
        ("|单位：|万元\n编号|预算|数量\nA|2|3", scaled),
        ("项目表（万元）|<|<\n编号|预算|数量\nA|2|3", scaled),
        ("编号|预算|数量\nA|2|3\n注：金额单位为万元。", scaled),
        ("单位：万元\n编号|预算（元）|数量\nA|2|3", "id=A budget=2 count=3"),
        ("单位：万达公司\n编号|预算|数量\nA|2|3", "id=A budget=2 count=3"),
        ("单位：万元\n编号|vCPU\nA|2", "a note gives the unit `万元`, which may or may not hold for `vCPU`"),
        ("单位：万元\n编号|年度预算|预算年度\nA|2|3", scaled),
        ("编号|投资（万元）|<\n^|预算|数量\nA|2|3", scaled),
        (
            "单位：万台\n编号|预算|数量\nA|2|3",
            "a note gives the unit `万个`, which may or may not hold for `数量`",
        ),
    ];
    let labels = "fields: { budget: { labels: [年度预算] }, count: { labels: [预算年度] } }";
    table(&rows, |text| read_table(text, labels));
    assert_eq!(read_table(rows[6].0, "fields: { size.vcpu: { unit: 1 } }"), "id=A size={vcpu:2}");

    let body = "编号|预算|数量\nA|2|3";
    let blocks: [&[&str]; 8] = [
        &[body, "单位：万元"],
        &["单位：万元", body],
        &["表1 项目（万元）", body],
        &[body, "注：单位为万元"],
        &["本报告金额单位均为万元。", "甲", "乙", body],
        &["金额单位：万元", "甲", "# 一、项目", "乙", body],
        &["金额单位：万元", "编号：A", "预算：2", "数量：3"],
        &["单位：万元", "甲|乙", "去年：2（万元）", "编号|预算|数量\nA|20000|3"],
    ];
    table(&blocks.map(|blocks| (blocks, scaled)), |blocks| read(&office("docx", docx(blocks), "")));
}

#[test]
fn apply_writes_in_the_unit_of_the_column() {
    let sample = office("csv", "项目表\n编号,预算\nA,1\nB,2\n", "fields: { budget: { written_in: 万元 } }")
        .file("tasks/all.yaml", "- { id: a, prompt: Mend A., subjects: { projects: [A] } }");
    let mut environment = iwe::Environment::new(sample.path());
    let started = environment.start("a", "script").unwrap();
    let file = started.dir.join("projects.csv");
    assert!(std::fs::read_to_string(&file).unwrap().contains("\nA,,1,"));
    std::fs::write(file, "id,budget\nA,35000元\n").unwrap();
    environment.submit(&started.episode).unwrap();
    environment.apply(&started.episode).unwrap();
    let written = std::fs::read_to_string(sample.join("outputs/projects.csv")).unwrap();
    assert_eq!(written, "项目表\n编号,预算\nA,3.5\nB,2\n");
}

#[test]
fn a_unit_is_seen_however_it_is_noted() {
    let (table_of_one, wan) = ("编号|预算\nA|2", "id=A budget=20000");
    let rows: &[(&[&str], &str)] = &[
        (&["单位：百元", table_of_one], "id=A budget=200"),
        (&["下表金额以万元计。", table_of_one], wan),
        (&["金额：万元", table_of_one], wan),
        (&["用户数以万计。", table_of_one], "id=A budget=2"),
        (&["编号|A|\n预算|2|万元（含税）"], wan),
        (&["编号|A||\n预算|2||万元"], wan),
        (&["编号|预算|备注\nA|2|万元"], "this row gives `万元` in a column of its own"),
    ];
    table(rows, |blocks| super::read(&super::office("docx", super::files::docx(blocks), "")));
}

#[test]
fn a_point_that_may_part_thousands_is_not_guessed() {
    let doubt = |text: &str| format!("`{text}` is ambiguous: it could be 1.2 or 1200");
    assert_eq!(read_table("id|budget\nA|1.200 €\nB|950 €", ""), doubt("1.200 €"));
    let rows = [
        (("id|budget\nA|1.200 €\nB|950 €", "decimal: comma"), "id=A budget=1200; id=B budget=950"),
        (("id|budget\nA|1.200 €\nB|9,50 €", ""), "id=A budget=1200; id=B budget=9.5"),
        (("id|budget\nA|1.200 €\nB|9.50 €", ""), "id=A budget=1.2; id=B budget=9.5"),
        (("id|budget\nA|€1,200", ""), "id=A budget=1200"),
        (("id|budget\nA|1.200万元", ""), "id=A budget=12000"),
        (("编号|预算\nA|1.200", ""), "id=A budget=1.2"),
    ];
    table(&rows, |(text, settings)| read_table(text, settings));

    let word = |blocks: &[&str]| read(&office("docx", docx(blocks), ""));
    assert_eq!(word(&["id|budget\nA|1.200"]), doubt("1.200"));
    assert_eq!(word(&["id: A", "budget: 1.200 €"]), doubt("1.200 €"));
    assert_eq!(word(&["id: A", "budget: 1.200 €", "count: 2,0"]), "id=A budget=1200 count=2");

    let csv = |text: &str| read(&office("csv", text, ""));
    assert_eq!(csv("id,budget,count\nA,1.200,\"2,0\"\n"), doubt("1.200"));
    assert_eq!(csv("id;budget;count\nA;1.200;2,0\n"), "id=A budget=1200 count=2");
}

#[test]
fn a_field_holds_one_currency() {
    let mixed = "this amount is in `USD`, but an earlier one of its field is in `EUR`";
    assert_eq!(read_table("id|budget\nA|5 €\nB|7\nC|$5", ""), mixed);
    assert_eq!(read_table("id|budget|count\nA|5 €|$1\nB|EUR 6|", ""), "id=A budget=5 count=1; id=B budget=6");
    let form = office("docx", docx(&["id: A", "budget: 5 €", "budget: $5"]), "");
    assert_eq!(read(&form), "`budget` is given as both `5 €` and `$5`");
}
