//! The simulation's own record: what was tried, and what the one who tried it was told.

use std::collections::BTreeMap;
use std::fs;

use iwe::ledger::{Channel, Cost, Payer};
use iwe::review::{Action, Decision};
use iwe::{Environment, Error};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::world::{self, Record, World};

/// A `mark` is a text that no other operation has, by which the audit knows its trace.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Operation {
    /// Of a task, or of a run's node.
    Start {
        task: String,
        agent: String,
    },
    Advance {
        episode: String,
        how: How,
        work: Option<Work>,
    },
    Decide {
        episode: String,
        step: u32,
        action: Action,
        by: String,
        answers: bool,
        mark: String,
    },
    JudgeWaiting,
    Cost {
        agent: String,
        key: String,
        episode: Option<String>,
    },
    Reverse {
        agent: String,
        key: String,
    },
    StartRun,
    Look {
        run: String,
    },
    SendBack {
        run: String,
        agent: String,
        mark: String,
    },
    Redo {
        run: String,
        node: String,
        mark: String,
    },
    Merge {
        from: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum How {
    Step,
    Submit,
    Escalate,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Work {
    pub mark: String,
    pub collection: String,
    pub records: Vec<Record>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Outcome {
    Acknowledged(Value),
    /// With the error's code and message.
    Refused(String, String),
    /// The answer was lost on its way, so it may or may not have been done.
    Lost,
    /// The process died first, so the same holds.
    Killed,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    pub wave: usize,
    pub worker: usize,
    pub store: usize,
    pub operation: Operation,
    pub outcome: Outcome,
}

impl Entry {
    pub fn answer(&self) -> Option<&Value> {
        if let Outcome::Acknowledged(answer) = &self.outcome { Some(answer) } else { None }
    }

    pub fn may_be_done(&self) -> bool {
        !matches!(self.outcome, Outcome::Refused(..))
    }
}

impl Operation {
    pub fn perform(&self, world: &World, store: usize, environment: &mut Environment) -> Outcome {
        match self.call(world, store, environment) {
            Ok(answer) => Outcome::Acknowledged(answer),
            Err(Error::Invalid(why)) => {
                Outcome::Refused(why[0].code().to_owned(), why[0].message().to_owned())
            }
            Err(other) => Outcome::Refused("fault".to_owned(), other.to_string()),
        }
    }

    fn call(&self, world: &World, store: usize, environment: &mut Environment) -> Result<Value, Error> {
        Ok(match self {
            Self::Start { task, agent } => {
                let started = environment.start(task, agent)?;
                let mut saw = BTreeMap::new();
                for world::Stage { collection, .. } in world::STAGES {
                    let file = started.dir.with_file_name(format!("inputs/{collection}.yaml"));
                    let records: Option<Vec<Record>> =
                        serde_yaml::from_str(&fs::read_to_string(file).unwrap_or_default()).unwrap();
                    saw.extend(
                        records
                            .into_iter()
                            .flatten()
                            .map(|own| (format!("{collection}:{}", own.id), own.text)),
                    );
                }
                json!({"episode": started.episode, "saw": saw})
            }
            Self::Advance { episode, how, work } => {
                if let Some(Work { mark, collection, records }) = work {
                    // Whole or not at all, as others may be judging the folder. One that has ended may have none.
                    let folder = world.state(store).join("episodes").join(episode);
                    _ = fs::write(folder.join(mark), format!("# {mark}\n{}\n", json!(records))).and_then(
                        |()| fs::rename(folder.join(mark), folder.join(format!("outputs/{collection}.yaml"))),
                    );
                }
                let step = match how {
                    How::Step => environment.step(episode),
                    How::Submit => environment.submit(episode),
                    How::Escalate => environment.escalate(episode, "unsure"),
                }?;
                let payment = step.ending.map(|ending| ending.payment);
                json!({"step": step.step, "reward": step.reward, "points": step.report.points(), "payment": payment})
            }
            Self::Decide { episode, step, action, by, answers, mark } => {
                let decision = Decision::new(*action, by).note(mark).at_step(*step);
                json!(
                    environment
                        .decide(episode, &if *answers { decision.answer("clear", true) } else { decision })?
                )
            }
            Self::JudgeWaiting => json!(world.environment(store, true).judge_waiting(&mut |_, _| ())?),
            Self::Cost { agent, key, episode } => {
                let amount = world::cost(agent, key).to_plain_string().parse().unwrap();
                let cost = Cost::amount(key, Payer::agent(agent), Channel::SearchApi, amount);
                json!(environment.cost(episode.iter().fold(cost, Cost::in_episode))?)
            }
            Self::Reverse { agent, key } => {
                json!(environment.reverse_cost_of(&Payer::agent(agent), key, "mistaken")?)
            }
            Self::StartRun => json!(environment.start_run("study", &[])?),
            Self::Look { run } => json!(environment.run_status(run)?),
            Self::SendBack { run, agent, mark } => {
                json!(environment.send_back(run, "critique", agent, mark, &[])?)
            }
            Self::Redo { run, node, mark } => json!(environment.redo(run, node, "desk", mark)?),
            Self::Merge { from } => json!(environment.merge(world.state(*from))?),
        })
    }
}

pub type Tally = BTreeMap<String, usize>;

/// How often each kind of thing happened.
pub fn tally(journal: &[Entry]) -> Tally {
    let mut tally = Tally::new();
    for entry in journal {
        let operation = format!("{:?}", entry.operation);
        let mut count = |what: String| *tally.entry(what).or_default() += 1;
        count("operations".to_owned());
        match &entry.outcome {
            Outcome::Lost => count("answers lost".to_owned()),
            Outcome::Killed => count("killed".to_owned()),
            Outcome::Refused(code, _) => count(format!("refused: {code}")),
            Outcome::Acknowledged(answer) => {
                count(operation.split(' ').next().unwrap().to_owned());
                answer["payment"]["status"].as_str().inspect(|status| count(format!("payment: {status}")));
                answer["decision"].as_str().inspect(|action| count(format!("decision: {action}")));
                answer["conflicts"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .for_each(|_| count("conflicts".to_owned()));
                (answer["done"] == true).then(|| count("runs seen done".to_owned()));
                (answer["repeated"] == true).then(|| count("costs repeated".to_owned()));
            }
        }
    }
    tally
}
