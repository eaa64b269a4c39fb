//! Absence must be handled before a policy loads.

use crate::support::{Sample, table};

#[test]
fn every_guard_is_accepted_and_holds_at_run_time() {
    let items = r#"[{"id": "A"}, {"id": "B", "n": 5, "t": "2026-01-01", "owner": "O2", "tags": ["a"], "size": {"w": 1, "h": 2}}]"#;
    let rows = [
        ("when x.n != null\nrequire x.n > 1", ""),
        ("when null != x.n\nrequire x.n > 1", ""),
        ("require x.n != null\nrequire x.n > 1", "A"),
        ("require x.n != null and x.n > 1", "A"),
        ("require x.n == null or x.n > 1", ""),
        ("require not (x.n == null) and x.n > 1", "A"),
        ("require x.n > 1 if x.n != null else true", ""),
        ("require false if x.n == null else x.n > 1", "A"),
        ("when x.n != null and x.t != null\nrequire x.n < len(x.t)", ""),
        ("require x.n == null or x.t == null or x.n < len(x.t)", ""),
        ("require x.n ?? 0 > 1", "A"),
        ("require x.size?.h ?? 0 > 1", "A"),
        ("require x.n == 5", "A"),
        ("require x.n != 5", "B"),
        ("let n = x.n\nwhen n != null\nrequire n > 1", ""),
        ("when x.size != null and x.size.h != null\nrequire x.size.h > x.size.w", ""),
        ("when x.owner != null\nrequire owners[x.owner] != null\nrequire owners[x.owner].limit == 20", ""),
        ("when x.tags != null and x.tags[0] != null\nrequire len(x.tags[0]) == 1", ""),
        ("let most = max(o.limit for o in owners)\nrequire most != null and most == 20", ""),
        ("when x.t != null\nlet day = date(x.t)\nrequire day != null and day < today", ""),
        ("require sum(i.n for i in items if i.n != null) == 5", ""),
        ("require all(o.boss == null or len(o.boss) == 2 for o in owners)", ""),
        ("require len(x.tags ?? []) == 1", "A"),
    ];
    table(&rows, |clauses| {
        let findings = Sample::new().items(items).rule("assertion", clauses).findings();
        assert!(findings.iter().all(|finding| finding.message.contains("does not hold")), "{findings:?}");
        findings.into_iter().filter_map(|finding| finding.key).collect::<Vec<_>>().join(" ")
    });
}

#[test]
fn every_unguarded_use_is_refused() {
    let rows = [
        ("require x.n > 1", "x.n"),
        ("require x.n + 1 == 2", "x.n"),
        ("require -x.n == 2", "x.n"),
        ("require x.flag", "x.flag"),
        ("require not x.flag", "x.flag"),
        ("when x.flag\nrequire true", "x.flag"),
        ("require len(x.t) > 0", "x.t"),
        ("require \"a\" in x.tags", "x.tags"),
        ("require any(true for tag in x.tags)", "x.tags"),
        ("require x.size.w > 0", "x.size"),
        ("require x.size?.w > 0", "x.size?.w"),
        ("require x.day.year > 0", "x.day"),
        ("require owners[x.id].limit > 0", "owners[x.id]"),
        ("require [1][0] > 0", "[1][0]"),
        ("require min(o.limit for o in owners) > 0", "min(o.limit for o in owners)"),
        ("require max(o.limit for o in owners) > 0", "max(o.limit for o in owners)"),
        ("require mean(o.limit for o in owners) > 0", "mean(o.limit for o in owners)"),
        ("require number(x.id) > 0", "number(x.id)"),
        ("require date(x.id) < today", "date(x.id)"),
        ("require sum(i.n for i in items) > 0", "i.n"),
        ("require x.n ?? x.预算 > 0", "x.n ?? x.预算"),
        // Guards that prove nothing about the use.
        ("require x.n > 1 and x.n != null", "x.n"),
        ("require x.n > 1\nrequire x.n != null", "x.n"),
        ("require x.n != null or x.n > 1", "x.n"),
        ("require x.n == null and x.n > 1", "x.n"),
        ("require true if x.n != null else x.n > 1", "x.n"),
        ("when x.n != null or x.t != null\nrequire x.n > 1", "x.n"),
        ("when x.预算 != null\nrequire x.n > 1", "x.n"),
        ("when x.n != null\nrequire all(i.n > 0 for i in items)", "i.n"),
        ("when owners[\"O1\"] != null\nrequire owners[\"O2\"].limit > 0", "owners[\"O2\"]"),
        ("when x.size != null\nrequire x.size.h > 0", "x.size.h"),
    ];
    table(&rows, |clauses| {
        Sample::new().rule("assertion", clauses).marked().join("; ").replacen("maybe_null ", "", 1)
    });
}

#[test]
fn a_function_is_checked_at_each_use() {
    let policy =
        |argument| format!("def big(n) = n > 9\nvalidator r for x in items {{ require big({argument}) }}");
    assert_eq!(Sample::new().policy(&policy("x.n ?? 10")).found(), [""; 0]);
    assert_eq!(Sample::new().policy(&policy("x.n")).errors()[0].code(), "maybe_null");
}

#[test]
fn a_required_field_that_allows_null_needs_a_guard_too() {
    let sample = Sample::new().with_v("{ type: [number, \"null\"] }").requiring("v");
    assert_eq!(sample.rule("validator", "require x.v > 0").marked(), ["maybe_null x.v"]);
}

#[test]
fn a_message_leans_on_the_guards_that_it_covers() {
    let items = r#"[{"id": "A"}, {"id": "B", "size": {"w": 1}}]"#;
    let sample = |clauses| Sample::new().items(items).rule("validator", clauses);
    let messages =
        sample("require x.size != null\nrequire x.size.w > 2\nmessage \"w is {x.size.w}\"").messages();
    assert_eq!(messages, ["`x.size != null` does not hold: x.size is null", "w is 1"]);
    assert_eq!(
        sample("require x.size != null and x.size.w > 2\nmessage \"{x.size.w}\"").messages(),
        ["null", "1"]
    );
    assert_eq!(sample("require x.size == null\nmessage \"{x.size.w}\"").messages(), ["1"]);
    assert_eq!(sample("require x.size != null\nmessage \"{x.size.w}\"").errors()[0].code(), "maybe_null");
}
