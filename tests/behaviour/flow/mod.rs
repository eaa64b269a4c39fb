//! Workflows, on a small study: a plan of topics, a note on each, a critique and a summary.

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod driving;
mod gates;
mod loading;
mod merging;
mod pay;
mod reviewers;
mod rounds;
#[cfg(feature = "cli")]
mod shipped;

use std::fmt::Debug;
use std::fs;

use iwe::flow::RunStatus;
use iwe::review::{Action, Decided, Decision};
use iwe::{Environment, Error, Started, Step, Verdict};
use serde_json::json;

use crate::support::Sample;

const MANIFEST: &str = "\
format: 1
name: study
economy: { currency: USD, opening_balance: 10, pay: once }
collections:
  topics: { framework: entry, from: outputs/topics.json, key: id }
  notes: { framework: entry, from: outputs/notes.json, key: id }
  critiques: { framework: entry, from: outputs/critiques.json, key: id }
  summaries: { framework: entry, from: outputs/summaries.json, key: id }
  alarms: { framework: entry, from: materials/alarms.json, key: id, optional: true }
";

const POLICY: &str = r#"
validator topic_has_text for t in topics { require t.text != "" }
validator note_has_text for n in notes { require n.text != "" }
assertion topic_has_note for t in topics { require notes[t.id] != null }
assertion note_has_critique for n in notes { require critiques[n.id] != null }
assertion summary_exists { require count(s for s in summaries) == 1 }
assertion alarm_is_answered for t in topics {
  severity warning
  require alarms[t.id] == null or notes[t.id]?.text == "answered"
  message "{t.id} has an alarm"
}
"#;

const FLOW: &str = r#"
roles: { lead: [], writer: [w1, w2], critic: ["*"], editor: [] }
stages:
  - id: plan
    role: lead
    prompt: List the topics.
    deliverables: { topics: "*" }
    blank: true
    value: 10
  - id: note
    after: [plan]
    role: writer
    prompt: Write a note on {key}.
    for_each: topics
    deliverables: { notes: ["{key}"] }
    gate: { rules: [topic_has_note] }
    tools: [pen]
    value: 100
  - id: critique
    after: [note]
    role: critic
    prompt: Criticise each note.
    challenges: [note]
    deliverables: { critiques: "*" }
    gate: { rules: [note_has_critique] }
    back_to: { stage: note, rounds: 2 }
    value: 20
  - id: summary
    after: [critique]
    role: lead
    prompt: Sum up.
    deliverables: { summaries: [S] }
    gate: { rules: [summary_exists], approval: editor }
    back_to: { stage: note, rounds: 1, when: [alarm_is_answered] }
    value: 30
"#;

const FILE: &str = "workflows/study.yaml";

fn sample() -> Sample {
    let entry =
        "{type: object, required: [id, text], properties: {id: {type: string}, text: {type: string}}}";
    Sample::empty()
        .file("iwe.yaml", MANIFEST)
        .file("frameworks/entry.yaml", entry)
        .policy(POLICY)
        .file(FILE, FLOW)
}

fn entries(entries: &[(&str, &str)]) -> String {
    json!(entries.iter().map(|(id, text)| json!({"id": id, "text": text})).collect::<Vec<_>>()).to_string()
}

/// The code and the message of a refusal.
#[track_caller]
fn refusal(result: Result<impl Debug, Error>) -> String {
    match result {
        Err(Error::Invalid(errors)) => format!("{}: {}", errors[0].code(), errors[0].message()),
        other => panic!("it was not refused: {other:?}"),
    }
}

/// A run, worked by a scripted agent.
struct Study {
    sample: Sample,
    env: Environment,
    run: String,
}

impl Study {
    fn new() -> Self {
        Self::of(sample())
    }

    fn of(sample: Sample) -> Self {
        let mut env = Environment::new(sample.path());
        let run = env.start_run("study", &[]).unwrap_or_else(|error| panic!("{error}")).run;
        Self { sample, env, run }
    }

    /// With the topics `A` and `B`, and a note on each.
    fn noted(mut self) -> Self {
        self.pass("plan", "lead", &[("A", "a"), ("B", "b")]);
        self.pass("note:A", "w1", &[("A", "on a")]);
        self.pass("note:B", "w1", &[("B", "on b")]);
        self
    }

    fn criticised(self) -> Self {
        let mut study = self.noted();
        study.criticise();
        study
    }

    fn criticise(&mut self) {
        self.pass("critique", "c", &[("A", "no"), ("B", "no")]);
    }

    fn finished(self) -> Self {
        let mut study = self.criticised();
        let episode = study.submit("summary", "lead", &[("S", "all")]).episode;
        study.approve(&episode).unwrap();
        study
    }

    fn open(&mut self, node: &str, agent: &str) -> Result<Started, Error> {
        self.env.open_node(&self.run, node, agent)
    }

    /// Opens a node, and writes its one file.
    #[track_caller]
    fn draft(&mut self, node: &str, agent: &str, records: &[(&str, &str)]) -> String {
        let started = self.open(node, agent).unwrap_or_else(|error| panic!("{error}"));
        let file = fs::read_dir(&started.dir).unwrap().next().unwrap().unwrap();
        fs::write(file.path(), entries(records)).unwrap();
        started.episode
    }

    #[track_caller]
    fn submit(&mut self, node: &str, agent: &str, records: &[(&str, &str)]) -> Step {
        let episode = self.draft(node, agent, records);
        self.env.submit(&episode).unwrap()
    }

    /// Gives the payment.
    #[track_caller]
    fn pass(&mut self, node: &str, agent: &str, records: &[(&str, &str)]) -> String {
        let step = self.submit(node, agent, records);
        let ending = step.ending.unwrap();
        assert_eq!(ending.verdict, Verdict::Accept, "{:?}", step.report.findings().collect::<Vec<_>>());
        ending.payment.amount.to_string()
    }

    fn approve(&mut self, episode: &str) -> Result<Decided, Error> {
        self.env.decide(episode, &Decision::new(Action::Approve, "the desk"))
    }

    fn redo(&mut self, node: &str) {
        self.env.redo(&self.run, node, "the desk", "once more").unwrap();
    }

    fn status(&mut self) -> RunStatus {
        self.env.run_status(&self.run).unwrap()
    }

    /// Each node that has not passed, with its state.
    fn unpassed(&mut self) -> String {
        let states =
            self.status().nodes.into_iter().map(|node| format!("{} {}", node.node, node.state.as_str()));
        states.filter(|line| !line.ends_with("passed")).collect::<Vec<_>>().join(", ")
    }

    #[track_caller]
    fn verify(&mut self) {
        assert_eq!(self.env.verify().unwrap().discrepancies, []);
    }
}
