//! A version's record, and what it suggests.

use iwe::Environment;
use iwe::ledger::{Channel, Cost, Payer};
use iwe::skills::{Offering, Use};
use serde_json::json;

use super::{put, refusal, shop};
use crate::support::table;

/// `a` says that it applied the skill and `f` that it fell back. A capital is work that is accepted.
fn play(environment: &mut Environment, task: &str, how: char) -> String {
    let started = environment.start(task, "bot").unwrap();
    let said = [('a', Use::Applied), ('f', Use::FellBack)]
        .into_iter()
        .find(|(letter, _)| how.eq_ignore_ascii_case(letter));
    said.into_iter()
        .for_each(|(_, said)| _ = environment.report_skill(&started.episode, "count", said).unwrap());
    put(&started.dir, task, if how.is_uppercase() { 10 } else { 0 });
    environment.submit(&started.episode).unwrap();
    started.episode
}

#[test]
fn a_record_sets_the_episodes_with_a_skill_against_the_others_of_the_same_tasks() {
    let shop = shop().skilled();
    let (mut warm, mut cold) = (shop.opened(), shop.opened().with_skills(Offering::none()));
    let charge = |episode: &str, amount: &str| {
        let cost = Cost::amount(episode, Payer::agent("bot"), Channel::SearchApi, amount.parse().unwrap());
        shop.opened().cost(cost.in_episode(episode)).unwrap();
    };
    charge(&play(&mut warm, "a", 'A'), "0.5");
    charge(&play(&mut warm, "a", 'a'), "0.25");
    play(&mut warm, "b", 'F');
    let open = warm.start("b", "bot").unwrap().episode;
    charge(&open, "9");

    let slow = cold.start("b", "bot").unwrap().episode;
    cold.step(&slow).unwrap();
    cold.step(&slow).unwrap();
    cold.submit(&slow).unwrap();
    charge(&slow, "2");
    play(&mut cold, "a", 'S');
    play(&mut cold, "c", 'S');

    let gain = warm.episodes().unwrap()[0].total.to_f64();
    let record = warm.skill("count").unwrap().version.record;
    let counts = [record.selected, record.undecided, record.applied, record.completed, record.fallen_back];
    assert_eq!(counts, [4, 1, 2, 1, 1]);
    let (with, without) = (record.with.unwrap(), record.without.unwrap());
    assert!(gain > 100.0 && (with.reward.to_f64() - gain * 2.0 / 3.0).abs() < 1e-6);
    assert_eq!(without.reward.to_f64(), gain / 2.0);
    assert_eq!(json!([with.episodes, with.steps, json!(with)["cost"]]), json!([3, 1, "0.25"]));
    assert_eq!(json!([without.episodes, without.steps, json!(without)["cost"]]), json!([2, 2, "1"]));

    assert_eq!(refusal(warm.report_skill("e1", "count", Use::FellBack)), "episode e1 has ended");
    assert_eq!(
        refusal(warm.report_skill(&open, "other", Use::Applied)),
        "the brief of e4 has no skill `other`"
    );
}

#[test]
fn work_that_was_right_at_the_start_completes_nothing() {
    let shop = shop().skilled().items(r#"[{"id": "a", "n": 10}]"#);
    play(&mut shop.opened(), "a", 'A');
    let record = shop.opened().skill("count").unwrap().version.record;
    assert_eq!((record.applied, record.completed), (1, 0));
}

#[test]
fn suggestions_begin_at_five_selections_and_just_past_each_threshold() {
    let twenty = |good: usize| "A".repeat(good) + &"a".repeat(20 - good);
    let rows = [
        ("ffff".to_owned(), ""),
        ("AAAff".to_owned(), ""),
        ("AAFFF".to_owned(), "fix: 3 of 5 selections fell back"),
        (twenty(6), "fix: 6 of 20 applications completed"),
        (twenty(7), "derive: 7 of 20 selections completed"),
        (twenty(10), "derive: 10 of 20 selections completed"),
        (twenty(11), ""),
        ("SSSSS".to_owned(), ""),
        ("SSsss".to_owned(), "derive: 2 of 5 selections completed"),
    ];
    table(&rows, |episodes| {
        let shop = shop().skilled();
        let mut environment = shop.opened();
        episodes.chars().for_each(|how| _ = play(&mut environment, "a", how));
        environment.start("a", "bot").unwrap();
        let suggestion = environment.skill("count").unwrap().version.record.suggestion;
        suggestion.map(|advice| format!("{}: {}", advice.action.as_str(), advice.why)).unwrap_or_default()
    });
}

#[test]
fn a_merge_brings_records_and_candidates_once() {
    let shop = shop().skilled();
    let mut other = shop.opened().with_state(shop.join("other"));
    play(&mut shop.opened(), "a", 'f');
    let episode = play(&mut other, "b", 'A');
    let fix = iwe::skills::Proposal::fix("count", super::counting("count", "Twice.")).from_episode(episode);
    other.propose_skill(&fix).unwrap();
    for _ in 0..2 {
        shop.opened().merge(shop.join("other")).unwrap();
        assert_eq!(shop.listed(), ["count@1 active written", "count@2 candidate fix"]);
        let record = shop.opened().skill("count").unwrap().version.record;
        assert_eq!([record.selected, record.applied, record.completed, record.fallen_back], [2, 1, 1, 1]);
        assert_eq!(shop.opened().skill("count@2").unwrap().version.episodes, ["e2"]);
    }
}

#[test]
fn a_record_is_the_same_however_often_it_was_asked_for() {
    let record = |asks: bool| {
        let (shop, mut dice) = (shop().skilled(), fastrand::Rng::with_seed(9));
        let (mut warm, mut cold) = (shop.opened(), shop.opened().with_skills(Offering::none()));
        let mut started = vec![warm.start("a", "bot").unwrap()];
        let mut tasks = vec!["a"];
        // An action that the episode's state rules out is refused, and changes nothing.
        for turn in 0..120 {
            let at = dice.usize(started.len().saturating_sub(4)..started.len());
            let episode = started[at].episode.clone();
            match dice.u8(..7) {
                0 | 1 => {
                    let task = *tasks.push_mut(super::TASKS[dice.usize(..=turn / 20)]);
                    started.push(if dice.bool() { &mut warm } else { &mut cold }.start(task, "bot").unwrap());
                }
                2 => _ = warm.report_skill(&episode, "count", [Use::Applied, Use::FellBack][dice.usize(..2)]),
                3 => {
                    let cost =
                        Cost::amount(turn.to_string(), Payer::agent("bot"), Channel::SearchApi, 1.into());
                    warm.cost(cost.in_episode(&episode)).unwrap();
                }
                _ => {
                    put(&started[at].dir, tasks[at], dice.u32(..4));
                    _ = warm.submit(&episode);
                }
            }
            if asks {
                warm.skills().unwrap();
            }
        }
        json!(warm.skill("count").unwrap().version.record)
    };
    let once = record(false);
    assert!(
        once["completed"] != 0 && once["without"]["cost"] != "0" && once["with"]["cost"] != "0",
        "{once}"
    );
    assert_eq!(record(true), once);
}
