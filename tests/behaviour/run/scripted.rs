//! The loop itself, through the library.

use std::sync::{Barrier, Mutex};

use iwe::run::{Agent, Fault, Run, Turn};
use iwe::{Environment, Error};
use serde_json::{Value, json};

use super::{item, priced_shop, rows, shop};
use crate::support::{Sample, table};

struct Script<F>(F);

impl<F: Fn(&mut Turn<'_>) -> Result<(), Fault> + Sync> Agent for Script<F> {
    fn work(&self, turn: &mut Turn<'_>) -> Result<(), Fault> {
        self.0(turn)
    }
}

fn work(
    shop: &Sample,
    run: &Run,
    script: impl Fn(&mut Turn<'_>) -> Result<(), Fault> + Sync,
) -> Result<Value, Error> {
    run.work(|| Ok(Environment::new(shop.path())), &Script(script)).map(|summary| json!(summary))
}

fn write(turn: &Turn<'_>, n: i32) -> Result<(), Fault> {
    let written = std::fs::write(turn.dir.join("items.json"), format!("[{}]", item(&turn.task.id, n)));
    written.map_err(|error| Fault::general(error.to_string()))
}

fn bot() -> Run {
    Run::new("bot")
}

#[test]
fn work_is_mended_while_steps_are_left_and_submitted_once_it_passes() {
    let summary = work(&shop(), &bot().tasks(["c", "a", "b", "a"]), |turn| {
        assert!(turn.feedback.contains("error[positive]"), "{}", turn.feedback);
        assert_eq!(turn.step + turn.steps_left, 5);
        write(turn, i32::from(matches!((&*turn.task.id, turn.step), ("c", 2) | ("a", 4))))
    });
    assert_eq!(rows(&summary.unwrap()), ["done accept 3", "done accept 4", "done reject 4"]);
}

#[test]
fn a_step_that_the_agent_took_is_not_taken_again_unless_it_wrote_more() {
    let summary = work(&shop(), &bot(), |turn| {
        write(turn, i32::from(turn.task.id != "b"))?;
        match &*turn.task.id {
            "c" => turn.environment.submit(turn.episode)?,
            "d" => turn.environment.escalate(turn.episode, "Unsure.")?,
            _ => turn.environment.step(turn.episode)?,
        };
        write(turn, 1)
    });
    assert_eq!(rows(&summary.unwrap()), ["done accept 2", "done accept 3", "done accept 1", "done review 1"]);
}

#[test]
fn a_second_run_continues_what_is_open_and_skips_what_has_ended() {
    let shop = priced_shop("10");
    let flaky = |turn: &mut Turn<'_>| match (&*turn.task.id, turn.step) {
        ("b", 1) => write(turn, 0),
        ("b", _) => Err(Fault::general("down")),
        _ => write(turn, 1),
    };
    let first = work(&shop, &bot().tasks(["a", "b"]), flaky).unwrap();
    assert_eq!(rows(&first), ["done accept 2", "failed - 1"]);

    let second = work(&shop, &bot().tasks(["a", "b", "c"]), |turn| write(turn, 1)).unwrap();
    assert_eq!(rows(&second), ["skipped accept 2", "done accept 3", "done accept 2"]);
    assert_eq!((&second["tasks"][1]["episode"], &second["balance"]), (&json!("e2"), &json!("19")));
    let other = work(&shop, &Run::new("other").tasks(["a"]), |turn| write(turn, 1)).unwrap();
    assert_eq!(rows(&other), ["done accept 2"]);
}

#[test]
fn three_general_faults_in_a_row_stop_a_run_and_a_tasks_own_do_not() {
    let general = work(&shop(), &bot(), |_| Err(Fault::general("down"))).unwrap();
    assert_eq!(rows(&general), ["failed - 0", "failed - 0", "failed - 0", "not_started - 0"]);
    assert_eq!(general["stopped"], "failures");
    let own = work(&shop(), &bot(), |_| Err(Fault::of_task("long"))).unwrap();
    assert_eq!(rows(&own), ["failed - 0"; 4]);
}

#[test]
fn jobs_work_at_once_and_another_run_keeps_off_their_tasks() {
    let (shop, all_here, other) = (shop(), Barrier::new(2), Mutex::new(Value::Null));
    let summary = work(&shop, &bot().tasks(["a", "b"]).jobs(2), |turn| {
        if all_here.wait().is_leader() {
            *other.lock().unwrap() = work(&shop, &bot(), |turn| write(turn, 1)).unwrap();
        }
        all_here.wait();
        write(turn, 1)
    });
    assert_eq!(rows(&summary.unwrap()), ["done accept 2"; 2]);
    assert_eq!(rows(&other.lock().unwrap()), ["busy - 0", "busy - 0", "done accept 2", "done accept 2"]);
    assert_eq!(Environment::new(shop.path()).episodes().unwrap().len(), 4);
}

#[test]
fn racing_runs_start_and_pay_each_task_once() {
    let shop = priced_shop("10");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| work(&shop, &bot().jobs(2), |turn| write(turn, 1)).unwrap());
        }
    });
    let mut environment = Environment::new(shop.path());
    assert_eq!(environment.episodes().unwrap().iter().map(|each| each.steps).collect::<Vec<_>>(), [2; 4]);
    assert_eq!(environment.balance("bot").unwrap().balance.to_string(), "22");
}

#[test]
fn work_that_a_reviewer_sends_back_gets_a_turn_with_the_note() {
    let (shop, run) = (shop(), bot().tasks(["a"]));
    let escalate = |turn: &mut Turn<'_>| {
        write(turn, 1)?;
        Ok(turn.environment.escalate(turn.episode, "Is one enough?").map(drop)?)
    };
    assert_eq!(rows(&work(&shop, &run, escalate).unwrap()), ["done review 1"]);
    assert_eq!(shop.run("decide --episode e1 --by reviewer --revise --note Double-it.").stderr, "");
    let summary = work(&shop, &run, |turn| {
        assert!(turn.feedback.contains("Double-it."), "{}", turn.feedback);
        write(turn, 2)
    });
    assert_eq!(rows(&summary.unwrap()), ["done review 3"]);
}

#[test]
fn a_run_that_cannot_be_kept_to_is_refused_before_anything_starts() {
    let rows = [
        (bot().tasks(["a", "e"]), "unknown_task"),
        (bot().jobs(0), "usage"),
        (bot().jobs(257), "usage"),
        (Run::new(" "), "usage"),
        (bot().budget("-1".parse().unwrap()), "amount"),
        (bot().budget("1".parse().unwrap()), "no_economy"),
    ];
    table(&rows, |run| {
        let shop = shop();
        let Err(Error::Invalid(problems)) = work(&shop, run, |turn| write(turn, 1)) else { panic!("it ran") };
        assert!(!shop.join(".iwe").exists());
        problems[0].code().to_owned()
    });
}
