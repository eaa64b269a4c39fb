//! The library's side of `benches/matrix.py`: `matrix_bench WORKSPACE STATE`.
//!
//! Each line of standard input is a call, and is answered with the seconds that it took. A result is
//! saved only where the call names a file for it, in `out`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use iwe::documents::{Document, ReadOptions};
use iwe::ledger::{Channel, Cost, Payer};
use iwe::{Checker, Environment, Format, Inputs, PairOptions, Workspace, render};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    op: String,
    out: Option<PathBuf>,
    /// With nothing loaded, as in a new process.
    afresh: bool,
    format: String,
    task: String,
    episode: String,
    agent: String,
    node: String,
    run: String,
    file: PathBuf,
    /// A collection as JSON, or each of some edits.
    records: Vec<String>,
    count: usize,
}

struct Bench {
    folder: PathBuf,
    state: PathBuf,
    environment: Environment,
    checker: Option<Checker>,
    bare: Option<Connection>,
}

fn main() -> Result<()> {
    let [folder, state] = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))
        .try_into()
        .map_err(|_| "benches/matrix.py runs this, with a workspace and a state folder")?;
    let environment = Environment::new(&folder).with_state(&state);
    let mut bench = Bench { folder, state, environment, checker: None, bare: None };
    for line in io::stdin().lines() {
        let call: Call = serde_json::from_str(&line?)?;
        let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(match &call.out {
            Some(path) => Box::new(File::create(path)?),
            None => Box::new(io::sink()),
        });
        let took = bench.time(call, &mut out)?;
        out.flush()?;
        println!("{}", took.as_secs_f64());
    }
    Ok(())
}

impl Bench {
    fn time(&mut self, call: Call, out: &mut impl Write) -> Result<Duration> {
        if call.afresh {
            self.environment = Environment::new(&self.folder).with_state(&self.state);
        }
        let (environment, began) = (&mut self.environment, Instant::now());
        let mut done = Done { began, out, is_wanted: call.out.is_some() };
        match call.op.as_str() {
            "check" | "check_records" => {
                let given = call.records.into_iter();
                let inputs = given.fold(Inputs::new(), |inputs, json| inputs.json("projects", json));
                let report = environment.check(&Workspace::load(&self.folder)?, inputs)?;
                report.write(format(&call.format), done.out)?;
            }
            "edit" => {
                if self.checker.is_none() {
                    self.checker = Some(Workspace::load(&self.folder)?.checker()?);
                }
                let checker = self.checker.as_mut().ok_or("no checker")?;
                let put = |json| Ok(checker.put_json("projects", json)?.reward);
                return done.with(call.records.into_iter().map(put).collect::<Result<Vec<_>>>()?);
            }
            "start" => return done.with(environment.start(&call.task, &call.agent)?),
            "grade" => return done.with(environment.self_grade(&call.episode, &[])?),
            "step" => return done.with(environment.step(&call.episode)?),
            "pairs" => drop(environment.write_pairs(&PairOptions::default(), done.out)?),
            "replay" => return done.with(environment.replay()?),
            "extract" => {
                let document = Document::open(self.folder.join(call.file), ReadOptions::default())?;
                done.out.write_all(document.markdown().as_bytes())?;
            }
            "render" => {
                let rendered = Workspace::load(&self.folder)?.render(&render::Options::default())?;
                rendered.write(Some(&call.file))?;
            }
            "leaderboard" => return done.with(environment.ledger()?),
            "balance" => return done.with(environment.balance(&call.agent)?),
            "statement" => return done.with(environment.statement(&call.agent)?),
            "verify" => return done.with(environment.verify()?),
            "run_status" => return done.with(environment.run_status(&call.run)?),
            "open_node" => return done.with(environment.open_node(&call.run, &call.node, &call.agent)?),
            "skills" => return done.with(environment.skills()?),
            "costs" => drop(environment.costs((0..call.count).map(cost))?),
            "commit" => self.commit()?,
            other => return Err(format!("there is no call `{other}`").into()),
        }
        Ok(began.elapsed())
    }

    /// The least that a durable step could cost.
    fn commit(&mut self) -> Result<()> {
        let bare = match &mut self.bare {
            Some(bare) => bare,
            None => {
                let bare = Connection::open(self.state.join("bare.db"))?;
                bare.pragma_update(None, "journal_mode", "WAL")?;
                bare.execute_batch("PRAGMA synchronous = FULL; CREATE TABLE turns (id INTEGER PRIMARY KEY)")?;
                self.bare.insert(bare)
            }
        };
        bare.prepare_cached("INSERT INTO turns DEFAULT VALUES")?.execute([])?;
        Ok(())
    }
}

struct Done<'o, W> {
    began: Instant,
    out: &'o mut W,
    is_wanted: bool,
}

impl<W: Write> Done<'_, W> {
    /// A program in Rust needs no JSON, so making it is not timed.
    fn with(&mut self, result: impl Serialize) -> Result<Duration> {
        let took = self.began.elapsed();
        if self.is_wanted {
            serde_json::to_writer(&mut self.out, &result)?;
        }
        Ok(took)
    }
}

fn format(name: &str) -> Format {
    match name {
        "human" => Format::Human { color: false },
        "concise" => Format::Concise,
        "sarif" => Format::Sarif,
        _ => Format::Json,
    }
}

/// One of a store's synthetic costs, which twenty agents share.
fn cost(number: usize) -> Cost {
    let (payer, tokens) = (Payer::agent(format!("agent-{}", number % 20)), number as u64 * 7919 % 50_000);
    let mut cost = Cost::tokens(format!("call-{number}"), payer, "m", tokens, tokens / 10);
    cost.channel = Channel::ALL[number / 20 % Channel::ALL.len()];
    cost
}
