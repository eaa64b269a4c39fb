//! Judges' answers and people's decisions, in episodes and in checks.

mod criteria;
mod decisions;
mod merge;
mod questions;

use std::sync::{Arc, Mutex};

use iwe::judge::{Answer, Judge, Question, Reply};
use iwe::review::{Action, Decided, Decision};
use iwe::{Environment, Inputs, Payment, Step, Verdict};

use crate::support::Sample;

const ECONOMY: &str = "economy: { prices: { m: { input: 1, output: 2 }, other: { input: 0, output: 0 } } }\n";

const LARGE: &str = r#"
let LIMIT = 100
validator positive for i in items { require (i.n ?? 0) > 0 }
hitl large for i in items {
  when (i.n ?? 0) > LIMIT
  reviewer "finance"
}
"#;

const JUDGED: &str = r#"
validator positive for i in items { require (i.n ?? 0) > 0 }
rubric prose for i in items {
  criterion base 20 = true
  criterion clear 70 = judge "Is it clear?" of i.t ?? ""
  criterion kind 10 = judge "Is it kind?" of i.t ?? "" against i.id
}
"#;

fn office(policy: &str) -> Sample {
    Sample::new()
        .file("iwe.yaml", format!("{}{ECONOMY}", crate::support::MANIFEST))
        .policy(policy)
        .items(r#"[{"id": "A", "n": 0}]"#)
        .file(
            "tasks/all.yaml",
            "- { id: a, prompt: Mend A., subjects: { items: [A] }, value: 200, max_steps: 2 }",
        )
}

fn item(n: i64, text: &str) -> String {
    format!(r#"[{{"id": "A", "n": {n}, "t": "{text}"}}]"#)
}

/// A scripted judge. It says yes where the work holds the question's last word; `other` always says no.
struct Script {
    models: Vec<String>,
    asked: Mutex<Vec<Question>>,
}

impl Script {
    fn new(models: &[&str]) -> Arc<Self> {
        Arc::new(Self {
            models: models.iter().map(|&name| name.to_owned()).collect(),
            asked: Mutex::default(),
        })
    }

    fn calls(&self) -> usize {
        self.asked.lock().unwrap().len()
    }
}

impl Judge for Script {
    fn models(&self) -> &[String] {
        &self.models
    }

    fn concurrency(&self) -> usize {
        2
    }

    fn ask(&self, model: &str, question: &Question) -> Reply {
        self.asked.lock().unwrap().push(question.clone());
        let word = question.text.trim_end_matches('?').rsplit(' ').next().unwrap();
        let met = model != "other" && question.subject.contains(word);
        let answer = match question.subject.contains("outage") {
            true => Err("the server is down".to_owned()),
            false => Ok(Answer { met, reason: format!("looked for {word}") }),
        };
        Reply { answer, input_tokens: 1000, output_tokens: 100 }
    }
}

struct Desk {
    environment: Environment,
    episode: String,
    dir: std::path::PathBuf,
}

impl Desk {
    fn new(office: &Sample) -> Self {
        Self::start(Environment::new(office.path()))
    }

    fn judged_by(office: &Sample, judge: &Arc<Script>) -> Self {
        Self::start(Environment::new(office.path()).with_judge(judge.clone()))
    }

    fn start(mut environment: Environment) -> Self {
        let started = environment.start("a", "script").unwrap();
        Self { environment, episode: started.episode, dir: started.dir }
    }

    fn step(&mut self, items: &str) -> Step {
        std::fs::write(self.dir.join("items.json"), items).unwrap();
        self.environment.step(&self.episode).unwrap()
    }

    fn submit(&mut self, items: &str) -> Step {
        std::fs::write(self.dir.join("items.json"), items).unwrap();
        self.environment.submit(&self.episode).unwrap()
    }

    /// The state, the return and the payment; or else the code of the refusal.
    fn decide(&mut self, decision: Decision) -> String {
        match self.environment.decide(&self.episode, &decision) {
            Ok(Decided { decision, payment, .. }) => {
                format!("{} {} {}", decision.state, decision.total, money(&payment))
            }
            Err(iwe::Error::Invalid(problems)) => problems[0].code().to_owned(),
            Err(other) => panic!("{other}"),
        }
    }

    /// The balance and the money held, in books that hold up.
    fn account(&mut self) -> String {
        assert!(self.environment.verify().unwrap().ok);
        let own = self.environment.ledger().unwrap().agents.remove(0);
        format!("{} {}", own.balance, own.held)
    }
}

fn to(action: Action) -> Decision {
    Decision::new(action, "desk")
}

fn money(payment: &Payment) -> String {
    format!("{:?} {}", payment.status, payment.amount).to_lowercase()
}

fn ending(step: &Step) -> String {
    let ending = step.ending.as_ref().unwrap();
    format!("{} {} {}", ending.verdict, ending.total, money(&ending.payment))
}

fn checked(office: &Sample) -> Verdict {
    Environment::new(office.path()).check(&office.load(), Inputs::new()).unwrap().verdict()
}
