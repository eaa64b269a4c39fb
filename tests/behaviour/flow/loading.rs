//! A workflow's mistakes, each with its place.

use iwe::{Environment, Error};

use super::{FILE, FLOW, sample};
use crate::support::{Sample, table};

/// Each error as the text that it underlines, and its message. A list is marked up to its last item.
fn errors(sample: &Sample) -> String {
    let Err(Error::Invalid(errors)) = Environment::new(sample.path()).workflows() else {
        return String::new();
    };
    let line = |error| {
        format!(
            "{}: {}",
            sample.mark(error).split_once(' ').unwrap_or_default().1.trim_end_matches(']'),
            error.message()
        )
    };
    errors.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_mistake_is_placed() {
    let rows = [
        (("after: [plan]", "after: [paln]"), "paln: there is no stage `paln`"),
        (("role: critic", "role: cynic"), "cynic: there is no role `cynic`"),
        (("approval: editor", "approval: boss"), "boss: there is no role `boss`"),
        (("[topic_has_note]", "[has_note]"), "has_note: there is no rule `has_note`"),
        (("for_each: topics", "for_each: topic"), "topic: there is no collection `topic`"),
        (("summaries: [S]", "alarms: [S]"), "[S: `alarms` is no collection under `outputs/`"),
        (
            ("blank: true", "after: [critique]"),
            "[critique: the stages make a cycle: plan after critique after note after plan",
        ),
        (
            ("after: [critique]", "after: [summary]"),
            "[summary: the stages make a cycle: summary after summary",
        ),
        (("challenges: [note]", "challenges: [summary]"), "summary: `critique` does not follow `summary`"),
        (
            ("stage: note, rounds: 2", "stage: critique, rounds: 2"),
            "critique: `critique` does not follow `critique`",
        ),
        (("rounds: 2", "rounds: 0"), "0: `back_to.rounds`: lower than 1"),
        (("id: summary", "id: a/b"), "a/b: `id`: must be 1 to 64 letters, digits, `_` and `-`"),
        (("value: 10", "value: -1"), "-1: `value`: must not be negative"),
        (("value: 10", "price: 10"), "price: there is no field `price` here"),
        (
            ("summaries: [S]", "summaries: [\"{key}\"]"),
            "[\"{key}\": `{key}` means nothing in a stage without `for_each`",
        ),
        (
            ("notes: [\"{key}\"]", "notes: [N]"),
            "[N: each node delivers one record of its own here, so write one key with `{key}` in it",
        ),
        (
            ("when: [alarm_is_answered]", "when: [note_has_text]"),
            "note_has_text: `note_has_text` would stop this stage, and so never send it back",
        ),
        (
            ("stages:", "stages:\n  - { id: rival, role: lead, prompt: p, deliverables: { notes: [A] } }"),
            "[\"{key}\": `rival` runs side by side, and may write the same records",
        ),
    ];
    table(&rows, |(from, to)| errors(&sample().edit(FILE, from, to)));
}

#[test]
fn all_mistakes_come_at_once() {
    let sample = sample().edit(FILE, "role: critic", "role: cynic").edit(FILE, "[summary_exists]", "[x]");
    let sample = sample
        .edit(FILE, "after: [plan]", "after: [plan, note]")
        .file("workflows/other.yaml", "roles: {}\nstages: []");
    assert_eq!(errors(&sample).lines().count(), 4, "{}", errors(&sample));
}

#[test]
fn stages_may_be_written_in_any_order_and_saved_in_any_way() {
    let (head, stages) = FLOW.split_once("  - id: plan").unwrap();
    let (plan, rest) = stages.split_once("  - id: note").unwrap();
    let text = format!("\u{feff}{head}  - id: note{rest}  - id: plan{plan}").replace('\n', "\r\n");
    let sample = sample().file(FILE, text);
    let workflows = Environment::new(sample.path()).workflows().unwrap();
    let ids: Vec<_> = workflows[0].stages.iter().map(|stage| &stage.id).collect();
    assert_eq!(ids, ["plan", "note", "critique", "summary"]);
}

#[test]
fn a_person_cannot_be_put_off_to_a_stage_that_would_never_call_them() {
    let sample = sample().file("policies/hitl.iwe", "hitl long_note for n in notes { when len(n.text) > 9 }");
    let sample = sample.edit(FILE, "[summary_exists]", "[summary_exists, long_note]");
    assert!(errors(&sample).contains("`long_note` would never judge these records"));
    assert_eq!(errors(&sample.edit(FILE, "summaries: [S]", "summaries: [S], notes: \"*\"")), "");
}

#[test]
fn a_check_refuses_a_workspace_with_a_broken_workflow() {
    let sample = sample().edit(FILE, "after: [plan]", "after: [plot]");
    let checked = iwe::Environment::new(sample.path()).check(&sample.load(), iwe::Inputs::new());
    assert!(super::refusal(checked).contains("`plot`"));
}
