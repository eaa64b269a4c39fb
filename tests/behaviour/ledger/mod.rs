//! Payments, costs, and the books.

mod clawwork;
#[cfg(feature = "cli")]
mod commands;
mod costs;
mod holds;
mod names;
mod payments;
mod tampering;

use std::path::Path;

use iwe::ledger::{Channel, Cost, Payer};
use iwe::{Environment, Error, Number, Started};

use crate::support::Sample;

const MANIFEST: &str = "\
format: 1
name: market
collections:
  jobs: { framework: job, from: outputs/jobs.json, key: id }
economy:
  currency: USD
  opening_balance: 10
  min_quality: 0.6
  pay: once
  prices: { small-1.5: { input: 0.5, output: 1.5 }, tiny: { input: 0.0005, output: 0 } }
";

const JOB: &str = "\
type: object
required: [id, quality, verdict]
properties: { id: { type: string }, quality: { type: number }, verdict: { enum: [accept, review, reject] } }
";

/// The work says what quality and verdict it is to get.
const POLICY: &str = r#"
validator sound for j in jobs { require j.verdict != "reject" }
rubric marks for j in jobs {
  criterion stated 100 = j.quality
  accept at 0
  review at 0
}
hitl doubtful for j in jobs { when j.verdict == "review" }
"#;

fn task(id: &str, price: &str) -> String {
    format!("- {{ id: '{id}', prompt: Do the job., subjects: {{ jobs: [J] }}, {price} }}\n")
}

fn market() -> Sample {
    let tasks = [
        task("a", "value: 120.50"),
        task("b", "hours: 3.5, hourly_wage: 44.96"),
        task("free", "max_steps: 5"),
        task("odd", "value: 0.5"),
        task("vast", "value: 999999999999999"),
    ];
    Sample::empty()
        .file("iwe.yaml", MANIFEST)
        .file("frameworks/job.yaml", JOB)
        .file("policies/jobs.iwe", POLICY)
        .file("tasks/all.yaml", tasks.concat())
}

fn write_job(dir: &Path, quality: &str, verdict: &str) {
    let job = format!(r#"[{{"id": "J", "quality": {quality}, "verdict": "{verdict}"}}]"#);
    std::fs::write(dir.join("jobs.json"), job).unwrap();
}

/// A market, and scripted agents at work in it.
struct Books {
    market: Sample,
    environment: Environment,
}

impl Books {
    fn new() -> Self {
        Self::of(market())
    }

    fn of(market: Sample) -> Self {
        Self { environment: Environment::new(market.path()), market }
    }

    fn edit(self, name: &str, from: &str, to: &str) -> Self {
        Self { market: self.market.edit(name, from, to), ..self }
    }

    fn start(&mut self, task: &str, agent: &str) -> Started {
        self.environment.start(task, agent).unwrap()
    }

    /// Gives the payment in words.
    fn submit(&mut self, started: &Started, quality: &str, verdict: &str) -> String {
        write_job(&started.dir, quality, verdict);
        self.environment.submit(&started.episode).unwrap().ending.unwrap().payment.to_string()
    }

    fn work(&mut self, task: &str, agent: &str, quality: &str, verdict: &str) -> String {
        let started = self.start(task, agent);
        self.submit(&started, quality, verdict)
    }

    fn spend(&mut self, key: &str, agent: &str, amount: &str) {
        self.environment.cost(search(key, agent, amount)).unwrap();
    }

    /// As `balance / held`, from books that verify.
    fn has(&mut self, agent: &str) -> String {
        assert_eq!(self.environment.verify().unwrap().discrepancies, []);
        let standing = self.environment.balance(agent).unwrap();
        format!("{} / {}", standing.balance, standing.held)
    }

    /// Each as `kind amount`.
    fn entries(&mut self, agent: &str) -> Vec<String> {
        let entries = self.environment.statement(agent).unwrap().entries;
        entries.iter().map(|line| format!("{} {}", line.kind.as_str(), line.amount)).collect()
    }

    fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.market.join(".iwe/store.db")).unwrap()
    }
}

fn number(text: &str) -> Number {
    text.parse().unwrap()
}

fn search(key: &str, agent: &str, amount: &str) -> Cost {
    Cost::amount(key, Payer::agent(agent), Channel::SearchApi, number(amount))
}

/// As `code: message`.
fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    match result {
        Err(Error::Invalid(diagnostics)) => {
            format!("{}: {}", diagnostics[0].code(), diagnostics[0].message())
        }
        other => format!("{other:?}"),
    }
}
