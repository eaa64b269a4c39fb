//! The value of every operator and function.

use crate::support::{Sample, table};

const ITEM: &str = r#"[{"id": "A", "n": 12.50, "t": " Hello, 世界 ", "day": "2024-02-29", "kind": "small",
  "flag": true, "owner": "O2", "tags": ["b", "a", "b"], "预算": 5000000, "unit price": 0.1, "if": 7,
  "size": {"w": 3}, "parts": [{"qty": 1}, {"qty": 2}, {"qty": 4}]}]"#;

fn sample() -> Sample {
    Sample::new()
        .requiring("n, t, day, kind, flag, owner, tags, 预算, unit price, if, size, parts")
        .items(ITEM)
}

#[track_caller]
fn values(rows: &[(&str, &str)]) {
    table(rows, |expression| {
        let sample = sample().rule("assertion", &format!("require false\nmessage \"{{{expression}}}\""));
        let errors = sample.marked();
        if errors.is_empty() { sample.messages().join("; ") } else { errors.join("; ") }
    });
}

#[test]
fn arithmetic_is_exact() {
    values(&[
        ("0.1 + 0.2", "0.3"),
        ("x[\"unit price\"] * 3 == 0.3", "true"),
        ("x.n == 12.5", "true"),
        ("x.预算 == 5_000_000", "true"),
        ("1.1 * 1.1", "1.21"),
        ("1 - 0.9", "0.1"),
        ("9007199254740993 + 0", "9007199254740993"),
        ("9223372036854775807 + 1", "9223372036854775808"),
        ("99999999999 * 99999999999", "9999999999800000000001"),
        ("1e3 + 1e-3", "1000.001"),
        ("1 / 3", "0.3333333333333333333333333333"),
        ("2 / 3", "0.6666666666666666666666666667"),
        ("10 / 4", "2.5"),
        ("7 % 3", "1"),
        ("-7 % 3", "2"),
        ("4.02 % 0.01", "0"),
        ("-x.n", "-12.5"),
    ]);
}

#[test]
fn operators_bind_in_the_documented_order() {
    values(&[
        ("1 + 2 * 3", "7"),
        ("(1 + 2) * 3", "9"),
        ("10 - 3 - 2", "5"),
        ("24 / 4 / 2", "3"),
        ("2 * x.size.h ?? 4 + 1", "9"),
        ("x.size.h ?? -1", "-1"),
        ("not 1 == 2", "true"),
        ("not false and false", "false"),
        ("true or true and false", "true"),
        ("1 if false or true else 2", "1"),
        ("1 if false else 2 if false else 3", "3"),
        ("1 if true else 2 + 10", "1"),
    ]);
}

#[test]
fn comparisons_chain_and_logic_stops_early() {
    values(&[
        ("1 < 2 <= 2 < 3", "true"),
        ("1 < 3 < 2", "false"),
        ("3 > 2 >= 2 != 1", "true"),
        ("\"a\" < \"b\"", "true"),
        ("\"a\" in x.tags", "true"),
        ("\"c\" not in x.tags", "true"),
        ("2.0 in [1, 2]", "true"),
        ("\"世界\" in x.t", "true"),
        ("\"hello\" in x.t", "false"),
        ("x.kind in [\"small\", \"large\"]", "true"),
        ("[1, 2] == [1.0, 2.00]", "true"),
        ("x.flag == (1 < 2)", "true"),
        ("false and 1 / (x.n - x.n) > 0", "false"),
        ("true or 1 / (x.n - x.n) > 0", "true"),
        ("0 if x.flag else 1 / (x.n - x.n)", "0"),
    ]);
}

#[test]
fn fields_elements_and_look_ups() {
    values(&[
        ("x.if", "7"),
        ("x.size.w", "3"),
        ("x.tags[1]", "a"),
        ("x.tags[3] == null", "true"),
        ("x.parts[2]?.qty", "4"),
        ("owners[x.owner]?.limit", "20"),
        ("owners[\"O9\"]?.limit ?? 0", "0"),
        ("owners[\"O1\"]?.boss ?? owners[\"O2\"]?.boss ?? \"none\"", "O1"),
        ("null == x.size.h", "true"),
        ("len(owners)", "2"),
    ]);
}

#[test]
fn sequences() {
    values(&[
        ("any(p.qty > 3 for p in x.parts)", "true"),
        ("all(p.qty > 1 for p in x.parts)", "false"),
        ("any(true for p in x.parts if p.qty > 9)", "false"),
        ("all(false for p in x.parts if p.qty > 9)", "true"),
        ("count(p for p in x.parts if p.qty > 1)", "2"),
        ("count(x.tags)", "3"),
        ("sum(p.qty for p in x.parts)", "7"),
        ("sum(p.qty for p in x.parts if p.qty > 9)", "0"),
        ("sum(p.qty * o.limit for p in x.parts if p.qty > 1 for o in owners if o.limit > 10 if true)", "120"),
        ("min(p.qty for p in x.parts)", "1"),
        ("max([3, 9.5, 2])", "9.5"),
        ("max(x.tags)", "b"),
        ("mean(p.qty for p in x.parts)", "2.333333333333333333333333333"),
        ("mean(p.qty for p in x.parts if p.qty > 9) == null", "true"),
        ("min(p.qty for p in x.parts if p.qty > 9) == null", "true"),
        ("join(distinct(x.tags), \"+\")", "b+a"),
        ("len(distinct([1, 1.0, 2]))", "2"),
        ("join(sorted(x.tags), \"\")", "abb"),
        ("sorted([10, 9, 1.5]) == [1.5, 9, 10]", "true"),
        ("[p.qty * 2 for p in x.parts] == [2, 4, 8]", "true"),
        ("join([o.id for o in owners], \", \")", "O1, O2"),
    ]);
}

#[test]
fn number_functions() {
    values(&[
        ("abs(-1.5)", "1.5"),
        ("round(2.5, 0)", "3"),
        ("round(-2.5, 0)", "-3"),
        ("round(1.005, 2)", "1.01"),
        ("round(1250, -2)", "1300"),
        ("min(1, 2)", "1"),
        ("max(1, x.n)", "12.5"),
    ]);
}

#[test]
fn text_functions() {
    values(&[
        ("len(\"预算𠮷\")", "3"),
        ("lower(\"ÀB\")", "àb"),
        ("trim(x.t)", "Hello, 世界"),
        ("trim(\"\u{3000}a\u{3000}\")", "a"),
        ("starts_with(x.t, \" He\")", "true"),
        ("ends_with(x.t, \"界\")", "false"),
        (r#"matches(x.t, r"l+o")"#, "true"),
        (r#"matches(x.t, r"^Hello")"#, "false"),
        (r#"join(find_all("a1 b22", r"\d+"), "|")"#, "1|22"),
        (r#"len(r"\n")"#, "2"),
        (r#"len("\n\"\\\u{4e16}")"#, "4"),
        ("number(\"1,200\")", "1200"),
        ("number(\"-0.50\")", "-0.5"),
        ("number(\"twelve\") == null", "true"),
        ("number(\"\") == null", "true"),
        ("number(\"1,2\") == null", "true"),
    ]);
}

#[test]
fn near_duplicates() {
    values(&[
        ("normalize(\"Ａ b-C，（云）!\")", "abc云"),
        ("normalize(\"Straße\")", "strasse"),
        ("normalize(\"C++ $5\")", "c++$5"),
        ("similarity(\"night\", \"nacht\")", "0.25"),
        ("similarity(\"政务云平台\", \"政务 云平台！\")", "1"),
        ("similarity(\"ab\", \"cd\")", "0"),
        ("similarity(\"a\", \"A\")", "1"),
    ]);
}

#[test]
fn dates() {
    values(&[
        ("[x.day.year, x.day.month, x.day.day] == [2024, 2, 29]", "true"),
        ("today", "2026-05-01"),
        ("x.day < date(\"2024-03-01\") <= today", "true"),
        ("days_between(x.day, date(\"2025-02-28\"))", "365"),
        ("days_between(today, date(\"2026-04-30\"))", "-1"),
        ("date(x.t) == null", "true"),
        ("date(trim(\" 2026-05-01\")) == today", "true"),
        ("max([x.day, today])", "2026-05-01"),
    ]);
}

#[test]
fn constants_and_functions_span_files_in_any_order() {
    let sample = sample()
        .file("policies/a.iwe", "validator r for x in items {\n require false\n message \"{两倍(上限)}\"\n}")
        .file("policies/deep/b.iwe", "let 上限 = base + 1\ndef 两倍(a) = plus(a, a)")
        .file("policies/c.iwe", "def plus(a, b) = (a +  # goes on\n  b)\nlet base = 20");
    assert_eq!(sample.messages(), ["42"]);
}

#[test]
fn text_is_made_and_split() {
    values(&[
        ("text(x.day) + text(x.n)", "2024-02-2912.5"),
        ("split('a,,b', ',')", r#"["a","","b"]"#),
        ("split('世界', '')", r#"["世","界"]"#),
        ("x.t + 1", "type x.t + 1"),
    ]);
}

#[test]
fn dates_have_weekdays_and_move_by_days_and_months() {
    values(&[
        ("x.day.weekday", "4"),
        ("date(\"2026-05-03\").weekday", "7"),
        ("add_days(x.day, 1)", "2024-03-01"),
        ("add_days(x.day, -0.5)", "2024-02-28"),
        ("add_days(x.day, 1 - x.day.weekday)", "2024-02-26"),
        ("add_months(x.day, 12)", "2025-02-28"),
        ("add_months(x.day, -2)", "2023-12-29"),
        ("count(n for n in range(7) if add_days(x.day, n).weekday <= 5)", "5"),
        ("end_of_month(date(\"2024-02-03\"))", "2024-02-29"),
        ("months_between(x.day, date(\"2025-02-28\"))", "12"),
        ("months_between(x.day, date(\"2024-04-28\"))", "1"),
        ("months_between(x.day, date(\"2023-12-30\"))", "-2"),
        ("months_between(x.day, date(\"2024-02-01\"))", "0"),
        ("date(x.day.year, 12, 31)", "2024-12-31"),
        ("date(2023, 2, 29) == null and date(2023, 1.5, 1) == null and date(-1, 1, 1) == null", "true"),
    ]);
}

#[test]
fn numbers_round_down_and_up() {
    values(&[
        (
            "[floor(x.n), ceil(x.n), floor(-x.n), ceil(-x.n), floor(3), ceil(3)] == [12, 13, -13, -12, 3, 3]",
            "true",
        ),
        ("floor(1.239, 2)", "1.23"),
        ("ceil(1.231, 2)", "1.24"),
        ("floor(1999, -3)", "1000"),
        ("ceil(1, -3)", "1000"),
        ("median(p.qty for p in x.parts)", "2"),
        ("median([4, 1, 2, 10])", "3"),
        ("median(p.qty for p in x.parts if p.qty > 9) == null", "true"),
        ("number(\"壹万贰仟元整\")", "12000"),
    ]);
}

#[test]
fn interest_compounds() {
    values(&[
        ("pow(1.015, 3)", "1.045678375"),
        ("[pow(0, 0), pow(0, 5), pow(-2, 3), pow(1, 9e18), pow(0.5, 9e18)] == [1, 0, -8, 1, 0]", "true"),
        // As Python's `decimal` gives it.
        ("pow(1 + 0.05 / 12, 360)", "4.467744314006132212428070111"),
    ]);
    for (power, fault) in
        [("pow(4, 0.5)", "not whole"), ("pow(4, -1)", "negative"), ("pow(10, 30)", "overflow")]
    {
        let messages = sample().rule("validator", &format!("require {power} > 0")).messages();
        assert!(messages[0].contains(fault), "{messages:?}");
    }
}

#[test]
fn texts_and_lists_have_parts() {
    values(&[
        ("replace(\"DE89 3704 00\", \" \", \"\")", "DE89370400"),
        ("slice(trim(x.t), 0, 4)", "Hell"),
        ("slice(trim(x.t), -2)", "世界"),
        ("slice(x.t, 5, 2) == \"\" and slice(\"ab\", -9, 9) == \"ab\"", "true"),
        ("join(slice(x.tags, 1), \"\")", "ab"),
        ("slice(x.parts, 0, -1)[-1]?.qty", "2"),
        ("join(range(3), \" \")", "0 1 2"),
        ("join(range(-1, 2), \" \")", "-1 0 1"),
        ("len(range(2, 1))", "0"),
    ]);
}

#[test]
fn a_result_too_large_to_make_is_a_fault() {
    let rows = [
        ("len(range(1e9)) > 0", "its work budget is spent"),
        ("len(range(-9e18, 9e18)) > 0", "its work budget is spent"),
        (
            "len(replace(join(range(9999), \"\"), \"\", join(range(9999), \"\"))) > 0",
            "its work budget is spent",
        ),
        ("add_days(x.day, 1e20) > today", "overflow: a date lies outside the years 0 to 9999"),
        ("add_months(x.day, -30000) < today", "overflow: a date lies outside the years 0 to 9999"),
    ];
    for (condition, fault) in rows {
        let messages = sample().rule("validator", &format!("require {condition}")).messages();
        assert!(messages[0].contains(fault), "{messages:?}");
    }
}

#[test]
fn a_def_takes_the_place_of_a_newer_function() {
    let names = "floor ceil pow median range slice replace add_days add_months months_between end_of_month \
        date_time minutes_between add_minutes";
    for name in names.split(' ') {
        let uses = [
            format!("def {name}(n) = n + 1\nvalidator r for x in items {{\n  require {name}(1) == 2\n}}\n"),
            format!("let {name} = 2\nvalidator r for x in items {{\n  require {name} == 2\n}}\n"),
            format!("validator {name} for {name} in items {{\n  require {name}.n > 0\n}}\n"),
        ];
        uses.iter().for_each(|policy| assert_eq!(sample().policy(policy).messages(), [""; 0], "{policy}"));
    }
    let policy = "def floor(n) = n + 1\nlet range = 2\nvalidator r for x in items {\n  require floor(1) == len(range(range))\n}\n";
    assert_eq!(sample().policy(policy).messages(), [""; 0]);
}
