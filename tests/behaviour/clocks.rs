//! Times of day in frameworks and rules.

use crate::support::{Sample, table};

fn sample() -> Sample {
    let fields = "{ required: [start, end, at], properties: { start: { format: time-local }, end: { format: time-local }, \
        at: { type: string, format: date-time-local }, left: { anyOf: [{ type: 'null' }, { type: string, format: date-time-local }] } } }";
    let item = r#"[{"id": "A", "day": "2026-05-01", "t": "noon", "v": {"start": "22:30:00", "end": "06:00:00", "at": "2026-05-01T09:15:30"}}]"#;
    Sample::new().with_v(fields).requiring("v, day, t").items(item)
}

#[test]
fn times_have_parts_an_order_and_distances() {
    let rows = [
        ("x.v.start.hour * 100 + x.v.start.minute", "2230"),
        ("x.v.at.date == x.day and x.v.at.time == \"09:15:30\" and x.v.at.time.hour == 9", "true"),
        ("x.v.left?.date == null", "true"),
        ("x.v.left ?? \"never\"", "never"),
        ("x.v.end < \"07:00:00\" < x.v.start", "true"),
        ("max(x.v.start, x.v.end, \"12:00:00\").hour", "22"),
        ("minutes_between(x.v.start, x.v.end)", "-990"),
        ("minutes_between(x.v.start, x.v.end) % 1440", "450"),
        ("minutes_between(\"9:00\", x.v.at.time)", "15.5"),
        ("add_minutes(x.v.start, 120)", "00:30:00"),
        ("add_minutes(x.v.at, 24 * 60 + 0.5)", "2026-05-02T09:16:00"),
        ("add_minutes(x.v.at, -600).date", "2026-04-30"),
        ("add_minutes(\"9:00\", 60 * (1 / 3))", "09:20:00"),
        ("add_minutes(\"2026-05-01T23:30:00.5+08:00\", 45)", "2026-05-02T00:15:00.5+08:00"),
        ("add_minutes(\"2026-05-01T09:00:00+08:00\", 60) == \"2026-05-01T02:00:00Z\"", "true"),
        ("date_time(x.day, \"7:00\")", "2026-05-01T07:00:00"),
        ("minutes_between(date_time(x.day, x.v.start), date_time(add_days(x.day, 1), x.v.end)) / 60", "7.5"),
        ("minutes_between(\"2026-05-01T09:00:00+08:00\", \"2026-05-01T02:00:00Z\")", "60"),
        ("minutes_between(x.v.at, \"2026-05-01T02:00:00Z\") == null", "true"),
        ("minutes_between(x.t, x.v.end) == null and date_time(x.day, x.t) == null", "true"),
    ];
    table(&rows, |expression| {
        sample()
            .rule("validator", &format!("require false\nmessage \"{{{expression}}}\""))
            .messages()
            .join("; ")
    });
}

#[test]
fn a_comparison_that_text_would_get_wrong_does_not_load() {
    let differ = "take the `.time` of the one, or give the other a date with `date_time(day, time)`";
    let rows = [
        ("x.v.start >= \"7:00\"", "write `\"07:00:00\"`"),
        ("x.v.start in [\"06:00:00\", \"22:30\"]", "write `\"22:30:00\"`"),
        ("max(x.v.start, \"9:00\") > x.v.end", "write `\"09:00:00\"`"),
        ("x.v.at <= \"2026-05-01\"", "or compare its `.date` or its `.time`"),
        ("x.v.at > x.v.start", differ),
        ("minutes_between(x.v.at, x.v.start) > 0", differ),
        (
            "x.v.end - x.v.start > 0",
            "`minutes_between(a, b)` gives the minutes from one to another, and `add_minutes(a, n)` a later time",
        ),
        ("add_minutes(x.v.at, 5) > x.v.start", differ),
        ("add_minutes(x.day, 5) > x.v.at", "give it a time with `date_time(day, \"00:00\")`"),
        (
            "add_minutes(x.v.left, 5) > x.v.at",
            "guard it with `x.v.left != null` first, or give a default with `??`",
        ),
        ("x.v.start.date == x.day", "it has `hour`, `minute`"),
        (
            "minutes_between(x.t, x.v.end) > 0",
            "guard it with `minutes_between(x.t, x.v.end) != null` first, or give a default with `??`",
        ),
    ];
    table(&rows, |condition| {
        let errors = sample().rule("validator", &format!("require {condition}")).errors();
        errors.iter().filter_map(|error| error.help()).collect()
    });
}

#[test]
fn a_record_spells_a_time_in_one_way() {
    let rows = [
        (("time-local", "07:30:00"), ""),
        (("time-local", "7:30"), "expected a time in the form 07:30:00, found \"7:30\" write `07:30:00`"),
        (("time-local", "24:00:00"), "expected a time in the form 07:30:00, found \"24:00:00\" "),
        (("time-local", "07:30:00Z"), "expected a time in the form 07:30:00, found \"07:30:00Z\" "),
        (
            ("date-time-local", "2026-05-01 07:30"),
            "expected a date and time in the form 2026-05-01T07:30:00, found \"2026-05-01 07:30\" write `2026-05-01T07:30:00`",
        ),
        (("time", "07:30:00Z"), ""),
        (
            ("time", "07:30:00"),
            "expected a time with its offset, in the form 07:30:00+08:00, found \"07:30:00\" where times have no zone, \
             the framework should say `format: time-local`",
        ),
    ];
    table(&rows, |(format, text)| {
        let sample = Sample::new().with_v(&format!("{{ type: string, format: {format} }}"));
        let findings = sample.items(&format!(r#"[{{"id": "A", "v": "{text}"}}]"#)).findings();
        findings.into_iter().map(|own| format!("{} {}", own.message, own.hint.unwrap_or_default())).collect()
    });
}

#[test]
fn instants_compare_whatever_their_offsets() {
    let instant = "{ type: string, format: date-time }";
    let fields = format!(
        "{{ required: [sent, got], properties: {{ sent: {instant}, got: {instant}, due: {instant} }} }}"
    );
    let item =
        r#"[{"id": "A", "v": {"sent": "2026-05-01T09:00:00+08:00", "got": "2026-05-01t02:00:00.5z"}}]"#;
    let conditions = [
        "x.v.sent < x.v.got",
        "x.v.sent == \"2026-05-01T01:00:00Z\" and x.v.got > \"2026-05-01T02:00:00Z\"",
        "x.v.got < (x.v.due ?? \"9999-12-31T23:59:59Z\")",
        "x.v.due == null and x.v.due != x.v.sent",
        "minutes_between(x.v.sent, x.v.got) == 60",
        "x.v.sent >= \"2026-05-01\"",
        "x.v.sent == \"2026-05-01T01:00:00.000000000000Z\"",
        "x.v.sent.hour == 9 and x.v.got.time == \"02:00:00\" and x.v.got.date == date(2026, 5, 1)",
        "x.v.sent in [\"2026-05-01T01:00:00Z\"] and x.v.got not in [x.v.sent]",
        "ends_with(min(x.v.got, x.v.sent), \"09:00:00+08:00\") and max(x.v.got, x.v.sent) == x.v.got",
        "max(y.v.got for y in items) == x.v.got and min(t for t in [x.v.got] if false) == null",
        "join(sorted([x.v.got, x.v.sent]), \" \") == \"2026-05-01T09:00:00+08:00 2026-05-01t02:00:00.5z\"",
    ];
    for condition in conditions {
        let sample = Sample::new().with_v(&fields).requiring("v").items(item);
        assert_eq!(sample.rule("assertion", &format!("require {condition}")).messages(), [""; 0]);
    }
    let twice =
        r#"[{"id": "A", "v": "2026-05-01T09:00:00+08:00"}, {"id": "B", "v": "2026-05-01T01:00:00Z"}]"#;
    let sample = Sample::new().with_v(instant).requiring("v").items(twice);
    assert_eq!(sample.rule("assertion", "unique x.v").messages().len(), 2);
}

#[test]
fn an_unknown_function_is_shown_the_others_in_order() {
    let errors = sample().rule("validator", "require frobnicate(1)").errors();
    assert!(errors[0].help().unwrap().contains("abs, add_days, add_minutes, add_months, all"));
}
