//! Nobody both works in a run and vouches for its work, whichever comes first.

use iwe::review::{Action, Decision};

use super::{POLICY, Study, refusal, sample};

#[test]
fn one_who_has_approved_a_stage_cannot_work_in_that_run() {
    let mut study = Study::new().finished();
    study.redo("critique");
    let refused = "own_work: `The Desk` has reviewed work in this run, and cannot work in it";
    assert_eq!(refusal(study.open("critique", "The Desk")), refused);
    assert_eq!(refusal(study.env.send_back(&study.run, "critique", "The Desk", "thin", &[])), refused);

    study.run = study.env.start_run("study", &[]).unwrap().run;
    study.noted().open("critique", "The Desk").unwrap();
}

#[test]
fn a_colleague_neither_approves_nor_answers_at_a_gate_that_names_no_approver() {
    let rubric = r#"rubric tone for n in notes { criterion kind 1 = judge "Is it kind?" of n.text }"#;
    let mut study = Study::of(sample().policy(&format!("{POLICY}{rubric}")));
    study.pass("plan", "lead", &[("A", "a")]);
    let episode = study.submit("note:A", "w1", &[("A", "on a")]).episode;
    for action in [Action::Approve, Action::Answer, Action::Revise] {
        let decision = Decision::new(action, "Lead").answer("kind", true);
        assert!(refusal(study.env.decide(&episode, &decision)).starts_with("own_work"));
    }
    study.env.decide(&episode, &Decision::new(Action::Answer, "c").answer("kind", true)).unwrap();
    assert!(refusal(study.open("critique", "c")).starts_with("own_work"));
}
