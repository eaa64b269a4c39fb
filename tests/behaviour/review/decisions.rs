use iwe::review::{Action, Decision};
use iwe::{Environment, Inputs, PairFormat, PairOptions, Verdict};

use super::{Desk, JUDGED, LARGE, Script, checked, ending, item, office, to};
use crate::support::Sample;

fn waiting(office: &Sample) -> Desk {
    let mut desk = Desk::new(office);
    assert_eq!(ending(&desk.submit(&item(500, "a"))), "review 101 held 200");
    desk
}

#[test]
fn an_approval_releases_the_payment_once() {
    let office = office(LARGE);
    let mut desk = waiting(&office);
    let queue = desk.environment.reviews().unwrap();
    assert_eq!(queue[0].roles, ["finance"]);
    assert!(queue[0].reasons[0].starts_with("large on A: finance must decide"), "{queue:?}");
    assert_eq!(desk.account(), "10 200");

    assert_eq!(desk.decide(to(Action::Approve).note("within the plan")), "accepted 151 paid 200");
    for action in [Action::Approve, Action::Reject, Action::Revise] {
        assert_eq!(desk.decide(to(action)), "not_waiting");
    }
    assert_eq!(desk.account(), "210 0");
    assert!(desk.environment.reviews().unwrap().is_empty());
    let [kept] = &desk.environment.review("e1").unwrap().decisions[..] else { panic!() };
    assert_eq!(
        (kept.by.as_deref(), kept.note.as_deref(), kept.step),
        (Some("desk"), Some("within the plan"), 1)
    );
}

#[test]
fn a_decision_is_about_the_frozen_version() {
    let office = office(LARGE);
    let mut desk = waiting(&office);
    std::fs::write(desk.dir.join("items.json"), item(9_000_000, "a")).unwrap();
    assert_eq!(desk.decide(to(Action::Approve).at_step(7)), "other_version");
    desk.decide(to(Action::Approve).at_step(1));
    desk.environment.apply("e1").unwrap();
    assert!(std::fs::read_to_string(office.join("outputs/items.json")).unwrap().contains("500"));
}

#[test]
fn a_refused_decision_changes_nothing() {
    let office = office(LARGE);
    let mut desk = waiting(&office);
    for (decision, code) in [
        (Decision::new(Action::Approve, "Script "), "own_work"),
        (Decision::new(Action::Approve, " "), "usage"),
        (to(Action::Answer), "usage"),
        (to(Action::Approve).answer("clear", true), "unknown_question"),
        (to(Action::Reject).in_roles(vec!["legal".into()]), "other_role"),
    ] {
        assert_eq!(desk.decide(decision), code);
    }
    assert_eq!(desk.account(), "10 200");
    assert_eq!(desk.decide(to(Action::Reject).in_roles(vec!["finance".into()])), "rejected 101 none 0");
    assert_eq!(desk.account(), "10 0");
}

#[test]
fn an_approval_cannot_override_an_error() {
    let office = office(LARGE);
    let mut desk = Desk::new(&office);
    assert_eq!(desk.decide(to(Action::Approve)), "not_waiting");
    desk.environment.escalate("e1", "stuck").unwrap();
    assert_eq!(desk.environment.reviews().unwrap()[0].reasons, ["escalated: stuck"]);
    assert_eq!(desk.decide(to(Action::Approve)), "has_errors");
}

#[test]
fn sending_back_voids_the_hold_and_gives_a_fresh_budget() {
    let office = office(LARGE);
    let mut desk = Desk::new(&office);
    desk.step(&item(0, "a"));
    assert_eq!(ending(&desk.step(&item(500, "a"))), "review 101 held 200");
    assert_eq!(desk.decide(to(Action::Revise).note("too much")), "open 101 none 0");
    assert_eq!(desk.account(), "10 0");
    assert_eq!(desk.decide(to(Action::Approve)), "not_waiting");

    let third = desk.step(&item(0, "a"));
    assert_eq!((third.step, third.steps_left, third.reward.to_string()), (3, 1, "-101".to_owned()));
    assert_eq!(ending(&desk.step(&item(50, "a"))), "review 101 held 200");
    assert_eq!(desk.decide(to(Action::Approve)), "accepted 151 paid 200");
    assert_eq!(desk.account(), "210 0");
}

/// It scores `doubtful` above `sound`.
const BLIND: &str = r#"
validator positive for i in items { require (i.n ?? 0) > 0 }
rubric prose for i in items {
  criterion base 90 = true
  criterion long 10 = len(i.t ?? "") > 6
}
"#;

/// Two steps that the rules accept, of which the second is put before a person.
fn escalated(office: &Sample) -> Desk {
    let mut desk = Desk::new(office);
    desk.step(&item(5, "doubtful"));
    std::fs::write(desk.dir.join("items.json"), item(5, "doubtful.")).unwrap();
    desk.environment.escalate("e1", "unsure").unwrap();
    desk
}

/// Whether any row holds up the doubtful text, and the sound one.
fn held_up(desk: &mut Desk, format: PairFormat) -> [bool; 2] {
    let (mut options, mut rows) = (PairOptions::default(), Vec::new());
    options.format = format;
    desk.environment.write_pairs(&options, &mut rows).unwrap();
    let rows = serde_json::Deserializer::from_slice(&rows).into_iter::<serde_json::Value>();
    let good = rows.map(Result::unwrap).filter(|row| row["label"] != false);
    let good: String = good.map(|row| format!("{}{}", row["chosen"], row["completion"])).collect();
    ["doubtful", "sound"].map(|text| good.contains(text))
}

#[test]
fn work_that_was_sent_back_returns_to_a_person_unless_the_rules_reject_it() {
    for text in ["doubtful.", "doubtful!"] {
        let office = office(BLIND);
        let mut desk = escalated(&office);
        desk.decide(to(Action::Revise).note("it is\nrude"));
        assert_eq!(ending(&desk.submit(&item(5, text))), "review 101 held 200");
        assert_eq!(
            desk.environment.reviews().unwrap()[0].reasons,
            ["sent back by desk at step 2: it is\\nrude"]
        );
        assert!(desk.environment.apply("e1").is_err());
        desk.decide(to(Action::Revise));
        assert_eq!(ending(&desk.submit(&item(0, text))), "reject 0 none 0");
        assert_eq!(desk.account(), "10 0");
    }
}

#[test]
fn answers_do_not_accept_work_that_was_sent_back() {
    let office = office(JUDGED);
    let mut desk = escalated(&office);
    desk.decide(to(Action::Revise));
    desk.submit(&item(5, "clear and kind"));
    let mut judged = Environment::new(office.path()).with_judge(Script::new(&["m"]));
    assert_eq!(judged.judge_waiting(&mut |_, _| ()).unwrap()[0].verdict, Verdict::Review);
    assert_eq!(desk.decide(to(Action::Approve)), "accepted 151 paid 200");
}

#[test]
fn no_step_of_work_that_a_person_turned_down_is_held_up() {
    for action in [Action::Reject, Action::Revise] {
        let office = office(BLIND);
        let mut desk = escalated(&office);
        assert_eq!(held_up(&mut desk, PairFormat::Sft), [false, false]);
        desk.decide(to(action));
        if action == Action::Revise {
            desk.step(&item(5, "doubtful!"));
            desk.submit(&item(5, "sound"));
            desk.decide(to(Action::Approve));
        }
        assert_eq!(held_up(&mut desk, PairFormat::Trl), [false, false]);
        for format in [PairFormat::Sft, PairFormat::Kto] {
            assert_eq!(held_up(&mut desk, format), [false, action == Action::Revise]);
        }
    }
}

#[test]
fn work_that_was_sent_back_and_then_approved_as_it_was_is_held_up() {
    let office = office(BLIND);
    let mut desk = escalated(&office);
    desk.decide(to(Action::Revise));
    desk.submit(&item(5, "doubtful."));
    desk.decide(to(Action::Approve));
    assert_eq!(held_up(&mut desk, PairFormat::Sft), [true, false]);
}

#[test]
fn work_that_somebody_else_sent_back_is_not_decided_unseen() {
    for (sender, unseen) in [("Desk", "accepted 151 paid 200"), ("colleague", "other_version")] {
        let office = office(LARGE);
        let mut desk = waiting(&office);
        desk.decide(Decision::new(Action::Revise, sender));
        desk.submit(&item(9_000_000, "a"));
        assert_eq!(desk.decide(to(Action::Approve)), unseen);
        desk.decide(to(Action::Approve).at_step(2));
        assert_eq!(desk.account(), "210 0");
    }
}

#[test]
fn a_check_honours_an_approval_while_the_record_and_its_rule_are_unchanged() {
    let office = office(LARGE);
    let mut desk = waiting(&office);
    let office = office.items(r#"[{"t": "a", "id": "A", "n": 500.0}]"#);
    assert_eq!(checked(&office), Verdict::Review);
    desk.decide(to(Action::Approve));
    assert_eq!(checked(&office), Verdict::Accept);

    let office = office.policy(&format!("{LARGE}\nvalidator more for i in items {{ require true }}"));
    assert_eq!(checked(&office), Verdict::Accept);
    let office = office.edit("policies/rules.iwe", "LIMIT = 100", "LIMIT = 99");
    assert_eq!(checked(&office), Verdict::Review);
    let office = office.policy(LARGE).items(&item(500, "another text"));
    assert_eq!(checked(&office), Verdict::Review);

    let office = office.items(&item(500, "a"));
    let mut again = Desk::new(&office);
    assert_eq!(again.submit(&item(500, "a")).report.verdict(), Verdict::Review);
    again.decide(to(Action::Reject));
    assert_eq!(checked(&office), Verdict::Review);
}

#[test]
fn a_rejection_withdraws_the_pairs_that_chose_that_version() {
    let rows = |action, format| {
        let office = office(LARGE);
        let mut desk = waiting(&office);
        desk.decide(to(action));
        let (mut options, mut rows) = (PairOptions::default(), Vec::new());
        options.format = format;
        desk.environment.write_pairs(&options, &mut rows).unwrap();
        String::from_utf8(rows).unwrap().lines().count()
    };
    assert_eq!([Action::Approve, Action::Reject].map(|action| rows(action, PairFormat::Trl)), [1, 0]);
    assert_eq!([Action::Approve, Action::Revise].map(|action| rows(action, PairFormat::Sft)), [1, 0]);
}

#[test]
fn replay_counts_how_often_people_overrule_a_rule() {
    let office = office(LARGE);
    waiting(&office).decide(to(Action::Reject));
    waiting(&office).decide(to(Action::Approve));
    let replay = Environment::new(office.path()).replay().unwrap();
    let large = replay.rules.iter().find(|rule| rule.rule == "large").unwrap();
    assert_eq!((large.decided, large.overruled, replay.changes.len()), (2, 1, 0));
}

#[test]
fn replay_takes_no_later_answer_for_a_change() {
    let office = office(JUDGED);
    let mut desk = Desk::new(&office);
    desk.step(&item(5, "a"));
    desk.submit(&item(5, "a"));
    desk.decide(to(Action::Approve).answer("clear", true).answer("kind", true));
    let changed = |office: &Sample| {
        let changes = Environment::new(office.path()).replay().unwrap().changes;
        changes.iter().map(|change| change.steps_changed).sum::<usize>()
    };
    assert_eq!(changed(&office), 0);
    let office = office.edit("policies/rules.iwe", "validator", "# The same.\nvalidator");
    assert_eq!(changed(&office), 0);
    assert_eq!(changed(&office.edit("policies/rules.iwe", "20 = true", "20 = false")), 2);
}

#[test]
fn a_check_says_what_a_priced_task_would_pay() {
    let quote = |n| {
        let office = office(LARGE).items(&item(n, "a"));
        let report = Environment::new(office.path()).check(&office.load(), Inputs::new()).unwrap();
        assert!(!office.join(".iwe").exists());
        (report.quotes()[0].amount.to_string(), report.quotes()[0].held)
    };
    assert_eq!([0, 5, 500].map(quote), [("0".into(), false), ("200".into(), false), ("200".into(), true)]);
}

#[cfg(feature = "cli")]
#[test]
fn the_commands_list_and_decide() {
    let office = office(LARGE);
    waiting(&office);
    assert_eq!(office.run("review --format json").json()["reviews"][0]["payment"]["amount"], "200");
    assert!(office.run("review --role legal").stdout.starts_with("Nothing waits"));
    assert!(office.run("review --episode e1").stdout.contains("\"n\": 500"));
    for usage in ["", "--approve --reject"] {
        assert_eq!(office.run(&format!("decide --episode e1 --by desk {usage}")).code, 2);
    }
    for line in ["show e1", "decide e1", "decide e1 --by desk --approve"] {
        assert!(office.run(line).stderr.contains("write `--episode e1`"), "{line}");
    }
    let decide = || office.run("decide --episode e1 --by desk --approve");
    assert_eq!(decide().stdout, "episode e1 is accepted, with a return of 151; 200 paid\n");
    assert_eq!(decide().code, 2);
    assert_eq!(office.items(&item(500, "a")).run("check").code, 0);
}

#[cfg(unix)]
#[test]
fn a_persons_own_lock_on_the_workspace_stops_nothing() {
    let office = office(LARGE);
    let folder = std::fs::File::open(office.path()).unwrap();
    folder.lock().unwrap();
    let mut desk = Desk::new(&office);
    desk.submit(&item(5, "a"));
    desk.environment.apply("e1").unwrap();
    assert_eq!(checked(&office), Verdict::Accept);
}

#[cfg(feature = "cli")]
#[test]
fn a_filter_finds_an_agent_under_any_spelling() {
    let office = office(LARGE);
    waiting(&office);
    for (agent, count) in [("SCRIPT", 1), ("ｓcript", 1), ("other", 0)] {
        let listed = office.run(&format!("episodes --agent {agent} --format json")).json();
        assert_eq!(listed["episodes"].as_array().unwrap().len(), count);
        assert_eq!(office.run(&format!("pairs --agent {agent}")).stdout.lines().count(), count);
    }
}
