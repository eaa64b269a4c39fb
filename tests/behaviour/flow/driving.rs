//! `iwe run --flow`.

use std::fs;
use std::sync::Barrier;

use iwe::ledger::{Channel, Cost, Payer};
use iwe::run::{Agent, Fault, FlowRun, FlowSummary, ModelAgent, Outcome, Stop, Turn};
use iwe::{Environment, Verdict};

use super::{Study, entries, refusal, sample};
use crate::judge::server::{Response, Server};

/// Writes what each stage needs, once `first` has had its turn and says to go on.
struct Scripted<F>(F);

impl<F: Fn(&str, &mut Turn<'_>) -> bool + Sync> Agent for Scripted<F> {
    fn work(&self, turn: &mut Turn<'_>) -> Result<(), Fault> {
        let node = turn.task.id.split_once('/').unwrap().1;
        let (file, keys) = match node {
            "plan" => ("topics.json", vec!["A", "B"]),
            "critique" => ("critiques.json", vec!["A", "B"]),
            "summary" => ("summaries.json", vec!["S"]),
            note => ("notes.json", vec![&note[5..]]),
        };
        if self.0(node, turn) {
            let records: Vec<_> = keys.into_iter().map(|key| (key, "text")).collect();
            fs::write(turn.dir.join(file), entries(&records)).unwrap();
        }
        Ok(())
    }
}

fn drive(study: &Study, run: FlowRun, first: impl Fn(&str, &mut Turn<'_>) -> bool + Sync) -> FlowSummary {
    run.work(|| Ok(Environment::new(study.sample.path())), &Scripted(first), |_| ()).unwrap()
}

#[test]
fn nodes_run_side_by_side_until_a_person_must_decide() {
    let mut study = Study::new();
    let (run, both) = (FlowRun::new(&study.run).role("writer", "w2").jobs(3), Barrier::new(2));
    let summary = drive(&study, run.clone(), |node, _| {
        if node.starts_with("note") {
            both.wait();
        }
        true
    });
    let agents: Vec<_> = summary.agents.iter().map(|own| (&*own.agent, own.tasks.len())).collect();
    assert_eq!(agents, [("lead", 2), ("w2", 2), ("critic", 1)]);
    assert_eq!(study.unpassed(), "summary waiting");
    assert!(!summary.has_failed());

    assert!(drive(&study, run, |_, _| panic!("there is nothing to do")).agents.is_empty());
    study.approve("e5").unwrap();
    assert!(study.status().done);
}

#[test]
fn a_rejected_node_holds_up_only_what_follows_it_and_is_tried_again_next_time() {
    let mut study = Study::of(sample().edit(super::FILE, "tools: [pen]", "max_steps: 2"));
    let summary = drive(&study, FlowRun::new(&study.run), |node, _| node != "note:A");
    assert_eq!(summary.agents[1].tasks[0].verdict, Some(Verdict::Reject));
    assert_eq!(study.unpassed(), "note:A ready, critique blocked, summary blocked");
    drive(&study, FlowRun::new(&study.run), |_, _| true);
    assert_eq!(study.unpassed(), "summary waiting");
}

#[test]
fn an_agent_that_always_sends_back_runs_out_of_rounds() {
    let mut study = Study::new();
    let summary = drive(&study, FlowRun::new(&study.run).jobs(2), |node, turn| {
        node != "critique" || turn.environment.send_back(&study.run, node, turn.agent, "thin", &[]).is_err()
    });
    let outcomes: Vec<_> = summary.agents[2].tasks.iter().map(|row| row.outcome).collect();
    assert_eq!(outcomes, [Outcome::Superseded, Outcome::Superseded, Outcome::Done]);
    assert_eq!(study.env.balance("w1").unwrap().income, 100.into());
    study.verify();
}

#[test]
fn a_model_sends_work_back_while_it_has_rounds() {
    let mut study =
        Study::of(sample().edit("iwe.yaml", "pay: once", "prices: { m: { input: 0, output: 0 } }")).noted();
    let server = Server::new(|call| match call.prompt() {
        prompt if prompt.contains("Write a note on A") => Response::text(&entries(&[("A", "more")])),
        prompt if prompt.contains("Write a note on B") => Response::text(&entries(&[("B", "more")])),
        prompt if prompt.contains("Sum up") => Response::text(&entries(&[("S", "all")])),
        prompt if prompt.contains(r#"{"send_back""#) => Response::text(r#"{"send_back": "too thin"}"#),
        _ => Response::text(&entries(&[("A", "no"), ("B", "no")])),
    });
    let (model, environment) =
        (ModelAgent::new(server.client(), "m"), || Ok(Environment::new(study.sample.path())));
    let summary = FlowRun::new(&study.run).work(environment, &model, |_| ()).unwrap();
    let critic = summary.agents.iter().find(|own| own.agent == "critic").unwrap();
    let outcomes: Vec<_> = critic.tasks.iter().map(|row| row.outcome).collect();
    assert_eq!(outcomes, [Outcome::Superseded, Outcome::Superseded, Outcome::Done]);
    assert!(server.calls()[1].prompt().contains("too thin"));
    assert_eq!(study.unpassed(), "summary waiting");
}

#[test]
fn the_agents_share_one_budget() {
    let mut study = Study::new();
    let summary = drive(&study, FlowRun::new(&study.run).budget(2.into()), |node, turn| {
        let cost = Cost::amount(node, Payer::agent(turn.agent), Channel::OtherApi, 1.into());
        turn.environment.cost(cost).is_ok()
    });
    assert_eq!(summary.agents[1].stopped, Some(Stop::Budget));
    assert!(study.unpassed().starts_with("note:B ready"));
}

#[test]
fn driving_gives_nobody_a_role_or_both_sides_of_a_challenge() {
    let mut study = Study::new();
    let environment = || Ok(Environment::new(study.sample.path()));
    let stranger = FlowRun::new(&study.run).role("writer", "w3").work(
        environment,
        &Scripted(|_: &str, _: &mut Turn<'_>| true),
        |_| (),
    );
    assert!(refusal(stranger).starts_with("other_role"));
    assert!(drive(&study, FlowRun::new(&study.run).role("critic", "w1"), |_, _| true).has_failed());
    assert_eq!(study.unpassed(), "critique ready, summary blocked");
}

#[cfg(unix)]
#[test]
fn a_command_is_the_agent_of_every_role() {
    let script = r#"
one() { printf '{"id": "%s", "text": "by %s"}' "$1" "$IWE_AGENT"; }
for file in *.json; do
  case $file in summaries.json) one S ;; *) one A ;; esac > "$file"
done"#;
    let study = Study::of(sample().file("agent.sh", script));
    let arguments = format!(
        "run --flow {} --role critic=c -j 2 -- sh {}",
        study.run,
        study.sample.join("agent.sh").display()
    );
    let run = study.sample.run(&arguments);
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert!(
        run.stdout.contains("e3 by c") && run.stdout.ends_with("Next:\n  iwe review --episode e4\n"),
        "{}",
        run.stdout
    );
}
