//! Mistakes in policies.

use crate::support::{Sample, table};

#[test]
fn several_mistakes_are_rendered_in_one_run() {
    let sample = Sample::new().policy(
        r#"let limit = 5,000

validator sized for x in items {
  require x.sise != null
  require x.n <= 10
  require x.kind == "smal"
}

assertion owned for x in item {
  requires true
}
"#,
    );
    insta::assert_snapshot!(sample.rendered_errors());
}

#[test]
fn chinese_names_are_underlined_and_suggested() {
    let policy = "let 预算上限 = 100\nvalidator 限额 for 项目 in items {\n  require (项目.预筭 ?? 0) <= 预算上线\n  require len（项目.id） > 0\n}\n";
    insta::assert_snapshot!(Sample::new().file("policies/规则.iwe", policy).rendered_errors());
}

#[test]
fn habits_from_other_languages_get_advice() {
    let rows = [
        ("require x.id = \"a\"", "to compare, write `==`"),
        ("require true && true", "write `and`"),
        ("require true AND true", "keywords are in lower case"),
        ("require 1 > 15%", "there are no percentages: write 0.15 for 15%"),
        ("require 1 > $15", "a number has no currency sign"),
        ("require x.id[0:2] == \"a\"", "a part of a text or a list is `slice(x, from, until)`"),
        ("require x.id < 07:30", "a time goes in quotes, as `\"07:30:00\"`"),
        ("require if true then 1 else 2", "write `a if condition else b`"),
        (
            "require all(true for i, t in [1])",
            "a loop has one variable; for positions, write `for i in range(len(list))`",
        ),
        ("require today > 2026-05-01", "a date is written `date(\"2026-05-01\")`"),
        ("require today.week > 1", "the Monday of a date's week is `add_days(d, 1 - d.weekday)`"),
        ("require WEEKDAY(today) > 1", "a date has `.year`, `.month`, `.day` and `.weekday`"),
        ("require 2 ** 3 > 1", "write `pow(x, n)`"),
        ("require 2 between 1 and 3", "comparisons chain: write `low <= x <= high`"),
        ("require years_between(today, today) > 1", "write `floor(months_between(a, b) / 12)`"),
        ("require avg([1]) > 1", "write `mean(…)`"),
        ("require contains(x.id, \"a\")", "write `part in whole`"),
        ("require 1 <> 2", "write `!=`"),
        ("require x.n is None", "write `== null` or `!= null`"),
        ("require x.n == None", "did you mean `null`?"),
        ("require x.id.lower() == \"a\"", "there are no methods: write `lower(x)`, not `x.lower()`"),
        ("require x.tags.0 == \"a\"", "an element is reached as `list[0]`"),
        ("require .5 < 1", "write a digit before the point, as in 0.5"),
        ("require true\nmessage f\"{x.id}\"", "write one string, which fills in each `{expression}`"),
        ("criterion c = true", "a criterion is written `criterion some_name 10 = …`"),
    ];
    table(&rows, |clauses| {
        Sample::new().rule("validator", clauses).errors()[0].help().unwrap_or("").to_owned()
    });
}

#[test]
fn mistakes_in_clauses() {
    let rows = [
        ("require (1 > 2", "syntax ("),
        ("require 1 > 2)", "syntax )"),
        ("require x.id == \"a", "syntax \""),
        ("require x.id in {\"a\"}", "syntax {"),
        ("require true\nand false", "syntax and"),
        ("require matches(x.id, \"\\d\")", "syntax \\d"),
        ("require true\nmessage \"{x.id\"", "syntax {"),
        ("require true\nseverity warnings", "syntax warnings"),
        ("require true\nmessage \"{x.idd}\"", "unknown_field idd"),
        ("require x[\"unit prize\"] == 1", "unknown_field \"unit prize\""),
        ("require x.size?.d == 1", "unknown_field d"),
        ("require today.week == 1", "unknown_field week"),
        ("require y.id == \"a\"", "unknown_name y"),
        ("require lenn(x.id) > 0", "unknown_name lenn"),
        ("require a > 0\nlet a = 1", "unknown_name a"),
        ("require x.id", "type x.id"),
        ("require 1 + x.id > 0", "type x.id"),
        ("require x.id == 1", "type 1"),
        ("require today > \"2026-01-01\"", "type \"2026-01-01\""),
        ("require date(\"2026-02-30\") < today", "type \"2026-02-30\""),
        ("require count(o.limit > 1 for o in owners) > 0", "type o.limit > 1"),
        ("require abs(1, 2) > 0", "type abs"),
        ("require owners[1] != null", "type 1"),
        ("require x.kind != \"huge\"", "not_in_enum \"huge\""),
        ("require x.kind != null and x.kind in [\"small\", \"huge\"]", "not_in_enum \"huge\""),
        ("require matches(x.id, r\"(\")", "pattern r\"(\""),
        ("require matches(x.id, x.id)", "pattern x.id"),
        ("require true\nsunset \"soon\"", "type \"soon\""),
        ("require true\nat owners", "type owners"),
        ("require score > 0", "misplaced score"),
        ("require true\nreviewer \"a\"", "misplaced reviewer"),
        ("require true\ncriterion c 1 = true", "misplaced criterion"),
        ("when true", "empty_rule r"),
    ];
    table(&rows, |clauses| Sample::new().rule("assertion", clauses).marked().join("; "));
}

#[test]
fn mistakes_in_rules_and_definitions() {
    let rows = [
        ("validator r for x in items { require len(owners) > 0 }", "misplaced owners"),
        ("def n() = len(owners)\nvalidator r for x in items { require n() > 0 }", "misplaced owners"),
        ("let n = len(owners)\nvalidator r for x in items { require n > 0 }", "misplaced owners"),
        ("validator r for x in items { unique x.id }", "misplaced unique"),
        ("validator r { require true }", "syntax r"),
        ("assertion r { unique 1 }", "misplaced unique"),
        ("validator r for x in items { require true", "syntax {"),
        ("validator for x in items { require true }", "syntax for"),
        ("validater r for x in items { require true }", "syntax validater"),
        ("validator r for x in things { require x.any }", "unknown_name things"),
        ("assertion r { require true }\nassertion r { require true }", "duplicate_name r"),
        ("let a = 1\nlet a = 2", "duplicate_name a"),
        ("let items = 1", "duplicate_name items"),
        ("def len(a) = 1", "duplicate_name len"),
        ("let a = a + 1", "recursion a"),
        ("def f(a) = f(a)\nassertion r { require f(1) }", "recursion f"),
        ("let unused = nope", "unknown_name nope"),
        ("def unused(a) = a + nope", "unknown_name nope"),
        ("def f(a) = a\nassertion r { require f(1, 2) }", "type f"),
        ("hitl r for x in items { reviewer \"a\" }", "empty_rule r"),
        ("hitl r for x in items { when passes(nope) }", "unknown_name nope"),
        ("assertion a for o in owners { require true }\nhitl r for x in items { when passes(a) }", "type a"),
        ("rubric r for x in items { criterion c 1 = x.id }", "type x.id"),
        ("rubric r for x in items { criterion c 1 = score > 1 }", "misplaced score"),
        ("rubric r for x in items { criterion c -1 = true }", "empty_rule r"),
        ("rubric r for x in items { criterion c 1 = true\nmessage \"a\" }", "misplaced message"),
        ("rubric r for x in items { criterion c 1 = true\ncriterion c 1 = true }", "duplicate_name c"),
        ("rubric r for x in items { criterion c 1 = true\naccept at 101 }", "type 101"),
        ("rubric r for x in items { criterion c 1 = true\naccept at 50\nreview at 70 }", "type 70"),
        (
            "rubric r for x in items { criterion c 1 = true }\nrubric s for x in items { criterion c 1 = true }",
            "duplicate_name s",
        ),
    ];
    table(&rows, |policy| Sample::new().policy(policy).marked().join("; "));
}

#[test]
fn only_a_rule_that_must_compare_every_pair_is_warned_of() {
    let rows = [
        ("require not any(similarity(o.t, x.t) < 0.1 for o in items)", "all_pairs"),
        ("require not any(similarity(o.t, x.t) > x.n for o in items)", "all_pairs"),
        ("require sum(similarity(o.t, x.t) for o in items) < 2", "all_pairs"),
        ("require count(o for o in items if (o.n + x.n) % 2 == 0) < 2", "all_pairs"),
        ("require sum(o.n * x.n for o in items if o.n < x.n) < 2", "all_pairs"),
        ("require not any(x.t in o.t for o in items)", "all_pairs"),
        ("require not any(similarity(o.t, x.t) > 0.9 for o in items if o.id != x.id)", ""),
        ("require (max(similarity(o.t, x.t) for o in items if o.id != x.id) ?? 0) < 0.9", ""),
        ("require count(o for o in items if 100 * similarity(o.t, x.t) >= 90) < 2", ""),
        ("require count(o for o in items if o.n + x.n == 9) < 2", ""),
        ("require count(o for o in items if o.t == x.t or o.n == x.n) < 2", ""),
        ("require count(o for o in items if x.id in o.tags) < 2", ""),
        ("require not any(a == b for a in x.tags for o in items if o.id != x.id for b in o.tags)", ""),
        ("require sum(o.n for o in items if o.n <= x.n) < 9", ""),
        ("require count(o for o in items if abs(o.n - x.n) < 3) < 9", ""),
        ("require sum(o.n for o in items if o.id != x.id) < 9", ""),
        ("unique x.t", ""),
        ("require any(o.id == x.owner for o in owners)", ""),
        ("require x.owner in [o.id for o in owners]", ""),
        ("require sum(o.n for o in items if o.owner == x.owner) < 9", ""),
        ("require sum(o.n for o in items if x.owner == o.owner and o.t == x.t and o.n > 0) < 9", ""),
        ("require count(o for o in items if normalize(o.t) == normalize(x.t)) < 2", ""),
        ("require not any(o.t == x.t and o.id != x.id for o in items)", ""),
        ("require all(o.n <= x.n for o in items if o.owner == x.owner)", ""),
        ("require not any(o.n > x.n for o in items)", ""),
        ("require x.n < sum(o.n for o in items)", ""),
        ("require all(any(o.id == tag for o in owners) for tag in x.tags)", ""),
        ("require any(o.id == i.owner for i in items if i.t == x.t for o in owners)", ""),
    ];
    table(&rows, |clauses| {
        let workspace = Sample::new().requiring("n, t, owner, tags").rule("assertion", clauses).load();
        workspace.warnings().iter().map(|warning| warning.code()).collect::<Vec<_>>().join("; ")
    });
}

#[test]
fn a_policy_loads_with_any_line_end_or_a_byte_order_mark() {
    let policy = "# A comment.\nvalidator r for x in items {\n  require false  # why\n}\n";
    for text in [policy.replace('\n', "\r\n"), policy.replace('\n', "\r"), format!("\u{feff}{policy}")] {
        assert_eq!(Sample::new().policy(&text).found(), ["r A"], "{text:?}");
    }
}

#[test]
fn a_policy_file_that_is_not_read_is_warned_of() {
    let workspace = Sample::new().file("policies/rules.iwe.txt", "").load();
    assert_eq!(workspace.warnings()[0].code(), "ignored_file");
}
