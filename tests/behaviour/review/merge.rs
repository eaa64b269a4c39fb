use iwe::ledger::{Channel, Cost, Payer};
use iwe::review::Action;
use iwe::{Environment, PairOptions};

use super::{Desk, JUDGED, LARGE, Script, ending, item, office, to};
use crate::support::Sample;

fn worker(office: &Sample, name: &str) -> Environment {
    Environment::new(office.path()).with_state(office.join(name))
}

fn cost(key: &str, amount: i64) -> Cost {
    Cost::amount(key, Payer::agent("script"), Channel::SearchApi, amount.into())
}

fn books(environment: &mut Environment) -> String {
    assert_eq!(environment.verify().unwrap().discrepancies, []);
    let own = environment.balance("script").unwrap();
    format!("balance {}, held {}, cost {}", own.balance, own.held, own.cost)
}

#[test]
fn merging_any_number_of_times_pays_a_task_once() {
    let office = office(LARGE);
    for (name, n) in [("one", 500), ("two", 1), ("three", 2)] {
        let mut desk = Desk::start(worker(&office, name));
        desk.submit(&item(n, name));
        desk.environment.cost(cost(name, 1).in_episode("e1")).unwrap();
    }
    let mut home = Environment::new(office.path());
    home.merge(office.join("one")).unwrap();
    assert_eq!(books(&mut home), "balance 9, held 200, cost 1");
    worker(&office, "two").merge(office.join("three/store.db")).unwrap();
    for _ in 0..2 {
        for name in ["two", "three", "one", ""] {
            assert!(home.merge(office.join(name)).unwrap().conflicts.is_empty());
        }
        assert_eq!(books(&mut home), "balance 207, held 0, cost 3");
        assert_eq!(home.episodes().unwrap().len(), 3);
    }
    assert_eq!(home.write_pairs(&PairOptions::default(), std::io::sink()).unwrap().rows, 3);
    assert_eq!(home.reviews().unwrap().len(), 1);
}

#[test]
fn an_episode_goes_on_in_another_store_and_comes_back() {
    let (office, judge) = (office(JUDGED), Script::new(&["m", "other"]));
    let mut desk = Desk::start(worker(&office, "far").with_judge(judge.clone()));
    desk.step(&item(1, "clear"));
    let mut home = Environment::new(office.path()).with_judge(judge.clone());
    home.merge(office.join("far")).unwrap();
    assert_eq!(ending(&home.submit("e1").unwrap()), "review 21 held 40");
    assert_eq!(judge.calls(), 4);
    home.decide("e1", &to(Action::Approve).answer("clear", true)).unwrap();

    for continued in [1, 0] {
        assert_eq!(desk.environment.merge(office.path()).unwrap().continued, continued);
        assert_eq!(desk.account(), "190 0");
        assert_eq!(desk.environment.review("e1").unwrap().hearings[0].answers.len(), 3);
    }
}

#[test]
fn what_differs_is_named_and_left_as_it_is() {
    let office = office(LARGE);
    let mut desk = Desk::start(worker(&office, "far"));
    desk.submit(&item(500, "a"));
    let mut home = Environment::new(office.path());
    home.merge(office.join("far")).unwrap();
    home.decide("e1", &to(Action::Reject)).unwrap();
    home.cost(cost("k", 1)).unwrap();
    desk.decide(to(Action::Approve));
    desk.environment.costs([cost("k", 2), cost("other", 3)]).unwrap();

    assert_eq!(home.merge(office.join("far")).unwrap().conflicts.len(), 2);
    assert_eq!(books(&mut home), "balance 6, held 0, cost 4");
    assert!(home.merge(office.join("nowhere")).unwrap_err().to_string().contains("there is no store"));
}

#[test]
fn a_copy_of_a_store_pays_whom_that_store_paid() {
    let office = office(LARGE);
    for name in ["early", "late"] {
        Desk::start(worker(&office, name)).submit(&item(1, name));
    }
    worker(&office, "late").merge(office.join("early")).unwrap();
    let mut home = Environment::new(office.path());
    home.merge(office.join("late")).unwrap();
    let paid = home.statement("script").unwrap().entries.pop().unwrap().episode.unwrap();
    assert!(home.history(&paid).unwrap().history[1].diff.contains("late"));
}

#[test]
fn an_episode_that_arrives_gets_nothing_of_a_start_that_was_cut_short() {
    let office = office(LARGE).file(".iwe/episodes/e1/BRIEF.md", "Another task.");
    Desk::start(worker(&office, "far"));
    Environment::new(office.path()).merge(office.join("far")).unwrap();
    let folder = office.join(".iwe/episodes/e1");
    assert!(folder.join("outputs/items.json").exists() && !folder.join("BRIEF.md").exists());
}

#[test]
fn a_store_of_the_first_format_merges_once() {
    let old = include_bytes!("../../stores/1.db");
    let office = Sample::empty().file("one/store.db", old).file("two/store.db", old);
    let added = ["one", "two"].map(|name| worker(&office, "home").merge(office.join(name)).unwrap().added);
    assert_eq!(added, [3, 0]);
}
