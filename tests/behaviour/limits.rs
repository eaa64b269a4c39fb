//! Long and deep input, up to each limit and past it, on a test thread's small stack.

use iwe::{Format, Verdict};

use crate::support::{Sample, table};

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

/// The first error's code, or else the verdict once the findings have been put into words.
fn outcome(sample: &Sample) -> String {
    if let Some(error) = sample.errors().first() {
        return error.code().to_owned();
    }
    let report = sample.check();
    report.write(Format::Human { color: false }, std::io::sink()).unwrap();
    report.verdict().to_string()
}

fn requiring(condition: &str) -> Sample {
    Sample::new()
        .requiring("n")
        .items(r#"[{"id": "A", "n": 1}]"#)
        .rule("assertion", &format!("require {condition}"))
}

#[test]
fn a_long_chain_of_one_operator_is_evaluated() {
    let rows = [
        (("x.n + ", "0 == 5000"), "accept"),
        (("x.n + ", "0 == 1"), "reject"),
        (("x.n * ", "1 == 1"), "accept"),
        (("true and ", "x.n == 2"), "reject"),
        (("false or ", "x.n == 1"), "accept"),
        (("1 <= ", "x.n"), "accept"),
        (("x.预算 ?? ", "1 == 1"), "accept"),
        (("false if x.n == 2 else ", "true"), "accept"),
    ];
    table(&rows, |(link, end)| outcome(&requiring(&nest(link, end, "", 5000))));
}

#[test]
fn brackets_nest_up_to_their_limit() {
    for (open, close) in [("(", ")"), ("abs(", ")"), ("(1 * ", " + 0)")] {
        let rows = [(32, "reject"), (33, "syntax"), (100_000, "syntax")];
        let at_depth =
            |depth: &usize| outcome(&requiring(&format!("{} == 7", nest(open, "x.n", close, *depth))));
        table(&rows, at_depth);
    }
}

#[test]
fn sequences_nest_until_an_expression_is_too_deep() {
    let at_depth = |depth| {
        outcome(&requiring(&format!(
            "{} == 7",
            nest("sum(", "x.n", " for o in owners if o.limit == 10)", depth)
        )))
    };
    let mut outcomes: Vec<_> = (1..=33).map(at_depth).collect();
    outcomes.dedup();
    assert_eq!(outcomes, ["reject", "limit", "syntax"]);
}

#[test]
fn prefixes_nest_up_to_their_limit() {
    let rows = [(90, "reject"), (101, "limit"), (20_000, "limit")];
    table(&rows, |depth| outcome(&requiring(&nest("not ", "x.n == 2", "", *depth))));
    table(&rows, |depth| outcome(&requiring(&nest("-", "x.n == 2", "", *depth))));
}

#[test]
fn limits_do_not_multiply() {
    let open = format!("{}(", "not ".repeat(90));
    assert_eq!(outcome(&requiring(&nest(&open, "true", ")", 32))), "limit");
    let loops: String = (0..3000).map(|at| format!(" for o{at} in [1]")).collect();
    assert_eq!(outcome(&requiring(&format!("any(true{loops})"))), "limit");
}

#[test]
fn names_nest_up_to_their_limit() {
    let chain = |length: usize, link: fn(usize) -> String| (1..=length).map(link).collect::<String>();
    let rows = [(30, "accept"), (2000, "limit")];
    table(&rows, |length| {
        let names = chain(*length, |at| format!("def f{at}(a) = f{}(a) + 1\n", at - 1));
        outcome(
            &requiring(&format!("f{length}(x.n) > 0")).file("policies/names.iwe", names + "def f0(a) = a"),
        )
    });
    table(&rows, |length| {
        let names = chain(*length, |at| format!("let c{at} = c{} + 1\n", at + 1));
        outcome(&requiring("c1 > 0").file("policies/names.iwe", format!("{names}let c{} = 0", length + 1)))
    });
    table(&rows, |length| {
        let names = chain(*length, |at| format!("let v{at} = [v{}]\n", at - 1));
        outcome(
            &Sample::new().rule("validator", &format!("let v0 = x.id\n{names}require len(v{length}) == 1")),
        )
    });
}

#[test]
fn functions_that_double_are_stopped() {
    let names: String =
        (1..=24).map(|at| format!("def f{at}(a) = f{0}(a) + f{0}(a + 1)\n", at - 1)).collect();
    assert_eq!(
        outcome(&requiring("f24(x.n) > 0").file("policies/names.iwe", names + "def f0(a) = a")),
        "limit"
    );
}

#[test]
fn records_nest_up_to_their_limit() {
    for kind in ["json", "jsonl", "yaml"] {
        for (open, close) in [("[", "]"), ("{\"a\": ", "}")] {
            table(&[(63, "accept"), (64, "reject"), (100_000, "reject")], |depth| {
                let item = format!(r#"{{"id": "A", "v": {}}}"#, nest(open, "1", close, *depth));
                outcome(&Sample::new().with_v("{}").items_as(kind, item))
            });
        }
    }
    let cell = format!("id,v\nA,{}\n", nest("[", "1", "]", 100_000));
    assert_eq!(outcome(&Sample::new().with_v("{ type: array }").items_as("csv", cell)), "reject");
    assert_eq!(outcome(&Sample::new().items_as("yaml", nest("- ", "a", "", 100_000))), "reject");
}

#[test]
fn frameworks_nest_up_to_their_limit() {
    table(&[(60, "reject"), (65, "syntax"), (100_000, "syntax")], |depth| {
        let item = format!(r#"[{{"id": "A", "v": {}}}]"#, nest("[", "1", "]", 60));
        let schema = nest("{ type: array, items: ", "{ type: string }", " }", *depth);
        outcome(&Sample::new().with_v(&schema).items(&item))
    });
}

#[test]
fn a_recursive_framework_checks_a_deep_record() {
    let item = format!(r#"[{{"id": "A", "v": {}}}]"#, nest("[", "1", "]", 62));
    let schema = "{ anyOf: [{ type: string }, { type: array, items: { $ref: \"#/properties/v\" } }] }";
    assert_eq!(outcome(&Sample::new().with_v(schema).items(&item)), "reject");
}

#[test]
fn references_in_a_ring_or_a_long_chain_end() {
    let referring = |definitions: String| {
        let sample = Sample::new().file("frameworks/links.yaml", format!("$defs:\n{definitions}"));
        outcome(&sample.with_v("{ $ref: \"links.yaml#/$defs/d0\" }").items(r#"[{"id": "A", "v": 1}]"#))
    };
    let chain = |length: usize| {
        let links: String =
            (0..length).map(|at| format!("  d{at}: {{ $ref: \"#/$defs/d{}\" }}\n", at + 1)).collect();
        format!("{links}  d{length}: {{ type: string }}\n")
    };
    assert_eq!(referring(chain(20)), "reject");
    assert_ne!(referring(chain(3000)), "accept");
    referring("  d0: { allOf: [{ $ref: \"#/$defs/d0\" }] }\n".to_owned());
}

#[test]
fn yaml_aliases_cannot_multiply_without_end() {
    let levels: String = (1..30).map(|at| format!("  - &a{at} [*a{0}, *a{0}, *a{0}]\n", at - 1)).collect();
    let text = format!("id: A\nv:\n  - &a0 {}\n{levels}", "x".repeat(100_000));
    let messages = Sample::new().with_v("{}").items_as("yaml", text).messages();
    assert!(messages[0].contains("aliases expand past the limit"), "{messages:?}");
}

#[test]
fn numbers_have_a_limit_of_digits() {
    let rows = [
        ("9".repeat(30), Verdict::Accept),
        ("9".repeat(31), Verdict::Reject),
        (format!("0.{}", "1".repeat(120)), Verdict::Accept),
        (format!("0.{}", "1".repeat(121)), Verdict::Reject),
        ("1e999999999999".to_owned(), Verdict::Reject),
    ];
    for (number, verdict) in rows {
        assert_eq!(
            Sample::new().items(&format!(r#"[{{"id": "A", "n": {number}}}]"#)).check().verdict(),
            verdict
        );
        let expected = if verdict == Verdict::Accept { "accept" } else { "limit" };
        assert_eq!(outcome(&requiring(&format!("{number} > 0"))), expected);
    }
}

#[test]
fn a_load_lists_a_limited_number_of_problems() {
    assert_eq!(Sample::new().policy(&"oops\n".repeat(2000)).errors().len(), 500);
}

#[test]
fn recursive_alternatives_do_not_multiply_the_search_for_a_flaw() {
    let list = |bound| format!("{{ type: array, items: {{ $ref: \"#/properties/v\" }}, {bound} }}");
    let schema =
        format!("{{ anyOf: [{}, {}, {{ type: string }}] }}", list("minItems: 1"), list("maxItems: 5"));
    let found = |depth, core| {
        let item = format!(r#"[{{"id": "A", "v": {}}}]"#, nest("[", core, "]", depth));
        Sample::new().with_v(&schema).items(&item).found()
    };
    assert_eq!(found(3, "1"), ["schema A /v"]);
    assert_eq!(found(60, "1"), ["schema A"]);
    assert_eq!(found(60, r#""a""#), [""; 0]);
}
