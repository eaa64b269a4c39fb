//! One process, which plays every part by turns until it is killed.

use std::path::PathBuf;

use iwe::review::Action;
use iwe::{Environment, State};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::dice::Dice;
use crate::journal::{Entry, How, Operation, Outcome, Work};
use crate::seen::Status;
use crate::world::{self, AGENTS, Record, STAGES, STORES, TASKS, World, home, node_in, person};

pub const TRYING: &str = "trying ";
pub const ANSWERED: &str = "answered ";

#[derive(Deserialize, Serialize)]
pub struct Assignment {
    pub folder: PathBuf,
    pub seed: u64,
    pub wave: usize,
    pub worker: usize,
    /// What the last worker in its place died of, with the store.
    pub retry: Option<(usize, Operation)>,
}

struct Worker {
    world: World,
    dice: Dice,
    wave: usize,
    number: usize,
    marks: usize,
    environments: Vec<Environment>,
    /// The one that it is working in.
    store: usize,
}

pub fn work(Assignment { folder, seed, wave, worker: number, retry }: Assignment) {
    let world = World(folder);
    let environments = (0..STORES).map(|store| world.environment(store, false)).collect();
    let mut worker = Worker { world, dice: Dice::new(seed), wave, number, marks: 0, environments, store: 0 };
    if let Some((store, operation)) = retry {
        worker.store = store;
        worker.ask(operation);
    }
    loop {
        worker.store = worker.dice.below(STORES);
        match worker.dice.below(100) {
            0..17 => worker.job(),
            17..50 => worker.node(),
            50..60 => worker.resume(),
            60..82 => worker.review(),
            82..94 => worker.spend(),
            94 => worker.ask(Operation::JudgeWaiting).map(drop),
            _ => worker.merge(),
        };
    }
}

impl Worker {
    /// Tries until an answer arrives. `None` for a refusal.
    fn ask(&mut self, operation: Operation) -> Option<Value> {
        let (wave, worker, store) = (self.wave, self.number, self.store);
        let entry = Entry { wave, worker, store, operation, outcome: Outcome::Killed };
        loop {
            println!("{TRYING}{}", json!(entry));
            let outcome = entry.operation.perform(&self.world, store, &mut self.environments[store]);
            let outcome = if self.dice.percent(6) { Outcome::Lost } else { outcome };
            println!("{ANSWERED}{}", json!(outcome));
            match outcome {
                Outcome::Acknowledged(answer) => return Some(answer),
                Outcome::Refused(..) => return None,
                Outcome::Lost | Outcome::Killed => {}
            }
        }
    }

    fn mark(&mut self) -> String {
        self.marks += 1;
        format!("mark-{}-{}-{}", self.wave, self.number, self.marks)
    }

    fn one_of(&mut self, people: &[&str]) -> String {
        let person = self.dice.pick(people);
        self.dice.pick(&world::spellings(person)).to_owned()
    }

    /// One of the newest few that belong in this store, and now and then one that does not.
    fn pick<T>(&mut self, mut all: Vec<T>, home: impl Fn(&T) -> usize) -> Option<T> {
        let strays = self.dice.percent(5);
        all.retain(|each| strays || home(each) == self.store);
        let back = self.dice.below(all.len().clamp(1, 3));
        all.into_iter().nth_back(back)
    }

    fn job(&mut self) -> Option<()> {
        let (task, agent) = (world::task(self.wave, self.dice.below(TASKS)), self.one_of(&AGENTS));
        self.store = home(&task, &agent);
        self.start(task, agent)
    }

    fn node(&mut self) -> Option<()> {
        let mut runs = self.environments[self.store].runs().unwrap();
        let revisits = self.dice.percent(15);
        runs.retain(|run| revisits || run.passed < run.stages);
        let (few, run) = (runs.len() < 4, self.pick(runs, |run| home(&format!("{}/", run.run), "")));
        let Some(run) = run.map(|run| run.run) else {
            return if few || self.dice.percent(10) {
                self.ask(Operation::StartRun).map(drop)
            } else {
                self.merge()
            };
        };
        let status: Status = serde_json::from_value(self.ask(Operation::Look { run: run.clone() })?).unwrap();
        let (any, mark) = (self.dice.pick(&status.nodes).node, self.mark());
        let node = if status.next.is_empty() || self.dice.percent(12) {
            any.clone()
        } else {
            self.dice.pick(&status.next)
        };
        let task = format!("{run}/{node}");
        let agent = match node_in(&task)?.1 {
            _ if self.dice.percent(10) => self.one_of(&["rusé", "both"]),
            1 if self.dice.percent(60) => self.one_of(&["quick"]),
            2 if self.dice.percent(60) => self.one_of(&["steady", "both"]),
            stage => self.one_of(STAGES[stage].holders),
        };
        if self.dice.percent(if status.done { 50 } else { 3 }) {
            self.ask(Operation::Redo { run, node: any, mark }).map(drop)
        } else if node == "critique" && self.dice.percent(30) {
            self.ask(Operation::SendBack { run, agent, mark }).map(drop)
        } else {
            self.start(task, agent)
        }
    }

    fn start(&mut self, task: String, agent: String) -> Option<()> {
        let started = self.ask(Operation::Start { task: task.clone(), agent: agent.clone() })?;
        // The rest are left for others to race over.
        self.dice.percent(85).then(|| self.carry_on(started["episode"].as_str()?, &task, &agent))?
    }

    fn resume(&mut self) -> Option<()> {
        let (mut episodes, any) = (self.environments[self.store].episodes().unwrap(), self.dice.percent(10));
        episodes.retain(|episode| any || episode.state == State::Open);
        let episode = self.pick(episodes, |episode| home(&episode.task, &episode.agent))?;
        self.carry_on(&episode.episode, &episode.task, &episode.agent)
    }

    fn carry_on(&mut self, episode: &str, task: &str, agent: &str) -> Option<()> {
        loop {
            if self.dice.percent(8) {
                let (agent, key) = (self.one_of(&[agent]), self.mark());
                self.ask(Operation::Cost { agent, key, episode: Some(episode.to_owned()) });
            }
            let how = match self.dice.below(100) {
                0..30 => How::Step,
                30..38 => How::Escalate,
                _ => How::Submit,
            };
            let work = (person(agent) != "idle").then(|| self.write(task, person(agent) == "rusé"));
            let step = self.ask(Operation::Advance { episode: episode.to_owned(), how, work })?;
            if !step["payment"].is_null() {
                return Some(());
            }
        }
    }

    fn write(&mut self, task: &str, may_cheat: bool) -> Work {
        let (mark, node) = (self.mark(), node_in(task));
        let mut keys = match node {
            None => vec!["J"],
            Some((_, 0, _)) => self.dice.pick(&[vec!["A"], vec!["A", "B"], vec!["B", "C"]]),
            Some((_, 1, key)) => vec![key],
            Some((_, 2, _)) => vec!["A", "B", "C"],
            Some(_) => vec!["S"],
        };
        // A node's texts recur, so that a redo sometimes passes with the digest that it had.
        let mut text = match node {
            None => format!("{} {mark}", self.dice.pick(&["clear", "clear", "vague", "odd"])),
            Some(_) => self.dice.pick(&["x", "x", "x", "y", "y", "thin"]).to_owned(),
        };
        match self.dice.below(if may_cheat { 6 } else { 40 }) {
            0 => text.clear(),
            1 => keys.push("Z"),
            2 => keys = vec!["Z"],
            3 => keys.clear(),
            _ => {}
        }
        let (care, risky) = (self.dice.between(400, 1000) as u32, self.dice.percent(40));
        let records = keys.iter().map(|id| Record { id: (*id).to_owned(), text: text.clone(), care, risky });
        let collection = node.map_or("jobs", |(_, stage, _)| STAGES[stage].collection).to_owned();
        Work { mark, collection, records: records.collect() }
    }

    fn review(&mut self) -> Option<()> {
        let queue = self.environments[self.store].reviews().unwrap();
        let case = self.pick(queue, |case| home(&case.task, &case.agent))?;
        let by = match self.dice.below(10) {
            0 => self.one_of(&[&case.agent]),
            1 => self.one_of(&AGENTS),
            2..5 => self.one_of(&["both"]),
            _ => self.one_of(&["desk"]),
        };
        let has_questions = !case.questions.is_empty();
        let action = match self.dice.below(10) {
            0..2 => Action::Reject,
            2..4 => Action::Revise,
            4 if has_questions => Action::Answer,
            _ => Action::Approve,
        };
        let answers = has_questions && (action == Action::Answer || self.dice.percent(80));
        let (episode, step, mark) = (case.episode, case.step, self.mark());
        self.ask(Operation::Decide { episode, step, action, by, answers, mark }).map(drop)
    }

    fn spend(&mut self) -> Option<()> {
        let (agent, key) = (self.one_of(&AGENTS), format!("key-{}", self.dice.below(2 + self.wave / 2)));
        let is_mistake = self.dice.percent(25);
        let operation = if is_mistake {
            Operation::Reverse { agent, key }
        } else {
            Operation::Cost { agent, key, episode: None }
        };
        self.ask(operation).map(drop)
    }

    fn merge(&mut self) -> Option<()> {
        let from = (self.store + self.dice.between(1, STORES - 1)) % STORES;
        self.ask(Operation::Merge { from }).map(drop)
    }
}
