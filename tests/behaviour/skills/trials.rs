//! Cold against warm. The agents are scripted, so these test the arithmetic and show no gain.

use std::fs;

use iwe::run::{Agent, Fault, Turn};
use iwe::skills::{Comparison, Difference, Proposal, Trial};

use super::{TASKS, counting, put, shop};
use crate::support::{Sample, table};

/// Gives an item's `n` from the brief, the task's position and the step. 99 is an outage.
struct Script<F>(F);

impl<F: Fn(&str, usize, u32) -> u32 + Sync> Agent for Script<F> {
    fn work(&self, turn: &mut Turn<'_>) -> Result<(), Fault> {
        let (brief, task) = (fs::read_to_string(&turn.brief).unwrap(), &turn.task.id);
        match self.0(&brief, TASKS.iter().position(|id| id == task).unwrap(), turn.step) {
            99 => return Err(Fault::of_task("down")),
            n => put(turn.dir, task, n),
        }
        let key = format!("{}-{}", turn.episode, turn.step);
        Ok(turn.spend(&key, "m", if brief.contains("## Skills") { 120 } else { 90 }, 10)?)
    }
}

fn compare(shop: &Sample, trial: &Trial, script: impl Fn(&str, usize, u32) -> u32 + Sync) -> Comparison {
    trial.work(|| Ok(shop.opened()), &Script(script)).unwrap()
}

#[test]
fn the_differences_and_intervals_are_those_worked_out_by_hand_and_nobody_is_paid() {
    let (shop, trial) = (shop().skilled(), Trial::new("bot").tasks(TASKS[..6].to_vec()).jobs(2));
    let first = compare(&shop, &trial, |brief, task, step| match brief.contains("row by row") {
        true => [8, 7, 10, 9, 9, 8][task],
        false if task < 3 && step == 1 => 0,
        false => [5, 6, 7, 8, 6, 7][task],
    });
    // Each measure has three differences at h above their mean and three at h below, so the standard error is
    // h / √5. With t = 2.570582 for five degrees of freedom, the interval reaches 1.149599 h to each side.
    let check = |measure: Option<Difference>, expected: [f64; 5]| {
        let Difference { cold, warm, difference, interval, .. } = measure.unwrap();
        let actual = [cold, warm, difference, interval.unwrap()[0], interval.unwrap()[1]];
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{actual:?}");
    };
    for comparison in [first, compare(&shop, &trial, |_, _, _| unreachable!("it is all done"))] {
        check(comparison.measures.quality, [0.65, 0.85, 0.2, 0.08504, 0.31496]);
        check(comparison.measures.steps, [2.5, 2.0, -0.5, -1.0748, 0.0748]);
        check(comparison.measures.tokens, [150.0, 130.0, -20.0, -77.47995, 37.47995]);
        check(comparison.measures.income, [6.5, 8.5, 2.0, 0.8504, 3.1496]);
    }
    assert!(
        shop.opened().episodes().unwrap().is_empty() && shop.opened().ledger().unwrap().agents.is_empty()
    );
    let one = compare(&shop, &Trial::new("other").tasks(["a"]), |_, _, _| 5);
    assert_eq!(one.measures.quality.unwrap().interval, None);
}

/// A fix of `count` by an agent that has worked on these tasks.
fn proposed(shop: Sample, seen: &[&str]) -> Sample {
    seen.iter().for_each(|task| _ = shop.opened().start(task, "author").unwrap());
    shop.opened()
        .propose_skill(&Proposal::fix("count", counting("count", "By the dozen.")).by_agent("author"))
        .unwrap();
    shop
}

#[test]
fn a_candidate_becomes_active_only_by_beating_the_active_skills_on_unseen_tasks() {
    // With the active version the script gives 5, after a wasted step on the tasks below `slow`.
    let rows = [
        ((&["a", "b"][..], [0, 0, 8, 7, 8, 7, 8, 7], 0), "true quality was higher over 6 tasks"),
        (
            (&["a", "b", "c"], [9; 8], 0),
            "false it was carried on 5 tasks that it was not drawn from, and needs 6",
        ),
        ((&["a", "b"], [9, 9, 5, 5, 5, 5, 5, 5], 0), "false it did not do measurably better over 6 tasks"),
        ((&[], [9, 3, 9, 3, 9, 3, 9, 3], 0), "false it did not do measurably better over 8 tasks"),
        ((&[], [5; 8], 7), "true steps were fewer over 8 tasks, and quality was lower on none"),
        ((&[], [4; 8], 7), "false it did not do measurably better over 8 tasks"),
        ((&[], [9, 9, 9, 9, 9, 9, 9, 99], 0), "false 1 task did not end on the warm side"),
    ];
    table(&rows, |(seen, warm, slow)| {
        let shop = proposed(shop().skilled(), seen);
        let comparison = compare(&shop, &Trial::new("bot").candidate("count"), |brief, task, step| {
            assert_ne!(brief.contains("dozen"), brief.contains("row by row"));
            if brief.contains("dozen") { warm[task] } else { 5 * u32::from(task >= *slow || step > 1) }
        });
        let ruling = comparison.candidate.unwrap();
        assert_eq!(comparison.left_out, *seen);
        assert_eq!(shop.brief().contains("dozen"), ruling.activated);
        assert_eq!(shop.opened().skill("count@2").unwrap().trials.len(), 1);
        format!("{} {}", ruling.activated, ruling.why)
    });
}

#[test]
fn bad_results_cannot_be_dropped_and_a_task_about_a_seen_record_is_left_out() {
    let again = "- { id: again, prompt: Count the crates., subjects: { items: [a] } }";
    let shop = proposed(shop().skilled().file("tasks/more.yaml", again), &["again"]);
    let script = |brief: &str, task: usize, _| {
        if brief.contains("dozen") { [0, 6, 6, 6, 6, 6, 6, 1][task] } else { 5 }
    };
    let trial = Trial::new("bot").candidate("count");
    assert_eq!(compare(&shop, &trial, script).left_out, ["a", "again"]);
    let chosen = compare(&shop, &trial.tasks(TASKS[1..7].to_vec()), script);
    assert_eq!((chosen.pairs.len(), chosen.candidate.unwrap().activated), (7, false));
}

#[cfg(feature = "cli")]
#[test]
fn a_model_gets_the_skills_on_the_warm_side_alone() {
    use crate::judge::server::{Response, Server};

    let (shop, server) = (shop().skilled(), Server::new(|_| Response::text(r#"{"id": "a", "n": 5}"#)));
    let agent = iwe::run::ModelAgent::new(server.client(), "m");
    let comparison = Trial::new("bot").tasks(["a"]).work(|| Ok(shop.opened()), &agent).unwrap();
    assert_eq!(comparison.pairs[0].warm.tokens, Some(110));
    let prompts: Vec<_> = server.calls().iter().map(|call| call.prompt()).collect();
    assert!(
        !prompts[0].contains("row by row")
            && prompts[1].contains("row by row")
            && prompts[1].ends_with(&prompts[0])
    );
    assert!(!prompts[1].contains("iwe skills"));
}

/// Does every task well, and with the candidate hands it to a person.
struct Punter(&'static str);

impl Agent for Punter {
    fn identity(&self) -> String {
        self.0.to_owned()
    }

    fn work(&self, turn: &mut Turn<'_>) -> Result<(), Fault> {
        put(turn.dir, &turn.task.id, 9);
        if fs::read_to_string(&turn.brief).unwrap().contains("By the dozen") {
            turn.environment.escalate(turn.episode, "yours")?;
        }
        Ok(())
    }
}

#[test]
fn escalating_wins_no_trial_and_another_agent_starts_one_afresh() {
    let (shop, trial) = (proposed(shop().skilled(), &[]), Trial::new("bot").candidate("count"));
    let [first, second] = ["one", "two"].map(|name| trial.work(|| Ok(shop.opened()), &Punter(name)).unwrap());
    assert_ne!(first.folder, second.folder);
    assert_eq!((first.measures.quality.unwrap().warm, first.candidate.unwrap().activated), (0.0, false));
}

#[test]
fn tasks_that_the_proposer_saw_in_a_comparison_are_left_out() {
    let shop = shop().skilled();
    compare(&shop, &Trial::new("author").tasks(["a", "b"]), |_, _, _| 5);
    let comparison = compare(&proposed(shop, &[]), &Trial::new("bot").candidate("count"), |_, _, _| 5);
    assert_eq!(comparison.left_out, ["a", "b"]);
}

#[test]
fn a_candidate_that_has_lost_a_trial_needs_a_clearer_win() {
    let tried = |shop: &Sample, agent, warm: [u32; 8]| {
        let script = |brief: &str, task: usize, _| if brief.contains("dozen") { warm[task] } else { 5 };
        compare(shop, &Trial::new(agent).candidate("count"), script).candidate.unwrap()
    };
    // t is 2.65, between 2.36 for the first trial and 3.34 for the second.
    let narrow = [6, 6, 6, 6, 5, 5, 5, 5];
    assert!(tried(&proposed(shop().skilled(), &[]), "one", narrow).activated);
    let shop = proposed(shop().skilled(), &[]);
    for _ in 0..3 {
        assert_eq!(tried(&shop, "one", [5; 8]).why, "it did not do measurably better over 8 tasks");
    }
    assert!(tried(&shop, "two", narrow).why.ends_with("having lost 1 trial"));
    assert!(tried(&shop, "three", [8, 9, 8, 9, 8, 9, 8, 9]).activated);
}
