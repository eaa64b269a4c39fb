//! A synthetic workspace, its cast, and what work in it deserves, worked out without the engine.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use iwe::Environment;
use iwe::judge::{Answer, Judge, Question, Reply};
use serde::{Deserialize, Serialize};

/// Those that are worked in. One more takes them all in at the end.
pub const STORES: usize = 3;
pub const TASKS: usize = 9;

/// Each one's spellings. Two are honest, one is idle, one cheats, one reviews, and one reviews and works.
const CAST: [[&str; 3]; 6] = [
    ["steady", "Steady", " steady"],
    ["quick", "QUICK", "ｑｕｉｃｋ"],
    ["idle", "Idle", "idle "],
    ["rusé", "RUSE\u{301}", "ru\u{200b}sé"],
    ["desk", "Desk", "DESK"],
    ["both", "Both", "ｂoth"],
];
pub const AGENTS: [&str; 4] = ["steady", "quick", "idle", "rusé"];

const MANIFEST: &str = "\
format: 1
name: simulation
collections:
  jobs: { framework: job, from: outputs/jobs.yaml, key: id, optional: true }
  topics: { framework: entry, from: outputs/topics.yaml, key: id, optional: true }
  notes: { framework: entry, from: outputs/notes.yaml, key: id, optional: true }
  critiques: { framework: entry, from: outputs/critiques.yaml, key: id, optional: true }
  summaries: { framework: entry, from: outputs/summaries.yaml, key: id, optional: true }
economy:
  opening_balance: 10
  min_quality: 0.6
  prices: { scripted: { input: 3, output: 15 } }
";

const ENTRY: &str =
    "{type: object, required: [id, text], properties: {id: {type: string}, text: {type: string}}}";
const JOB: &str = "
type: object
required: [id, text, care, risky]
properties: { id: { type: string }, text: { type: string }, care: { type: number }, risky: { type: boolean } }
";

const POLICY: &str = r#"
validator job_has_text for j in jobs { require j.text != "" }
rubric marks for j in jobs {
  criterion careful 80 = j.care / 1000
  criterion clear 20 = judge "Is it clear?" of j.text
  accept at 0
  review at 0
}
hitl risky for j in jobs { when j.risky }
validator topic_has_text for t in topics { require t.text != "" }
validator note_has_text for n in notes { require n.text != "" }
validator critique_has_text for c in critiques { require c.text != "" }
validator summary_has_text for s in summaries { require s.text != "" }
assertion note_has_critique for n in notes { require critiques[n.id] != null }
assertion note_is_full for n in notes {
  severity warning
  require n.text != "thin"
}
"#;

const FLOW: &str = r#"
roles: { lead: [steady], writer: [quick, rusé, idle], critic: ["*"], editor: [] }
stages:
  - { id: plan, role: lead, prompt: Plan., deliverables: { topics: "*" }, blank: true, value: 10 }
  - { id: note, after: [plan], role: writer, prompt: Note., for_each: topics, deliverables: { notes: ["{key}"] }, value: 90 }
  - id: critique
    after: [note]
    challenges: [note]
    role: critic
    prompt: Criticise.
    deliverables: { critiques: "*" }
    gate: { rules: [note_has_critique] }
    back_to: { stage: note, rounds: 1 }
    value: 20
  - id: summary
    after: [critique]
    role: lead
    prompt: Sum up.
    deliverables: { summaries: [S] }
    gate: { approval: editor }
    back_to: { stage: note, rounds: 1, when: [note_is_full] }
    value: 30
"#;

/// What the workflow says of a stage.
pub struct Stage {
    pub id: &'static str,
    pub collection: &'static str,
    pub holders: &'static [&'static str],
    pub value: u32,
}

pub const STAGES: [Stage; 4] = [
    Stage { id: "plan", collection: "topics", holders: &["steady"], value: 10 },
    Stage { id: "note", collection: "notes", holders: &["quick", "rusé", "idle"], value: 90 },
    Stage {
        id: "critique",
        collection: "critiques",
        holders: &["steady", "quick", "idle", "rusé", "both"],
        value: 20,
    },
    Stage { id: "summary", collection: "summaries", holders: &["steady"], value: 30 },
];

/// A record of any collection. Only a job's `care` and `risky` count.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Record {
    pub id: String,
    pub text: String,
    pub care: u32,
    pub risky: bool,
}

pub struct World(pub PathBuf);

impl World {
    /// Every other wave brings new tasks, which pay once or pay each agent.
    pub fn furnish(&self, wave: usize) {
        let task = |n| {
            let id = task(wave, n);
            format!(
                "- {{ id: {id}, prompt: Work., subjects: {{ jobs: [J] }}, value: {}, max_steps: 3 }}\n",
                price(&id)
            )
        };
        let files = [
            ("iwe.yaml", &*format!("{MANIFEST}  pay: {}\n", pay(wave))),
            ("frameworks/entry.yaml", ENTRY),
            ("frameworks/job.yaml", JOB),
            ("policies/rules.iwe", POLICY),
            ("workflows/study.yaml", FLOW),
            ("tasks/all.yaml", &(0..TASKS).map(task).collect::<String>()),
        ];
        for (name, text) in files {
            let path = self.0.join("workspace").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub fn state(&self, store: usize) -> PathBuf {
        self.0.join(format!("store-{store}"))
    }

    pub fn environment(&self, store: usize, is_late: bool) -> Environment {
        let judge = ScriptedJudge { models: ["scripted".to_owned()], is_late };
        Environment::new(self.0.join("workspace")).with_state(self.state(store)).with_judge(Arc::new(judge))
    }

    pub fn sql(&self, store: usize) -> rusqlite::Connection {
        rusqlite::Connection::open(self.state(store).join("store.db")).unwrap()
    }
}

/// Says no to `vague` and yes to the rest, but has an outage on `odd` unless it is asked late.
struct ScriptedJudge {
    models: [String; 1],
    is_late: bool,
}

pub const JUDGE_FEE: &str = "0.00045";

impl Judge for ScriptedJudge {
    fn models(&self) -> &[String] {
        &self.models
    }

    fn concurrency(&self) -> usize {
        1
    }

    fn ask(&self, _: &str, question: &Question) -> Reply {
        let answer = match question.subject.contains("odd") && !self.is_late {
            true => Err("an outage".to_owned()),
            false => Ok(Answer { met: !question.subject.contains("vague"), reason: "Scripted.".to_owned() }),
        };
        Reply { answer, input_tokens: 100, output_tokens: 10 }
    }
}

pub fn spellings(person: &str) -> [&'static str; 3] {
    *CAST.iter().find(|spellings| spellings.contains(&person)).unwrap()
}

pub fn person(spelling: &str) -> &'static str {
    spellings(spelling)[0]
}

pub fn money(amount: impl ToString) -> BigDecimal {
    amount.to_string().parse().unwrap()
}

fn pay(wave: usize) -> &'static str {
    ["once", "each_agent"][wave / 2 % 2]
}

pub fn task(wave: usize, n: usize) -> String {
    format!("{}-{}-{n}", pay(wave), wave / 2)
}

fn price(task: &str) -> BigDecimal {
    money(format!("{}9.99", task.rsplit('-').next().unwrap()))
}

/// The run, the stage's position and the key in a node's task.
pub fn node_in(task: &str) -> Option<(&str, usize, &str)> {
    let (run, node) = task.split_once('/')?;
    let (stage, key) = node.split_once(':').unwrap_or((node, ""));
    Some((run, STAGES.iter().position(|own| own.id == stage)?, key))
}

/// The store in which an agent's task, or a run, is mostly worked on.
pub fn home(task: &str, agent: &str) -> usize {
    let name =
        task.split_once('/').map_or_else(|| format!("{task}{}", person(agent)), |(run, _)| run.to_owned());
    name.bytes().map(usize::from).sum::<usize>() % STORES
}

/// Whether these records are fit to be accepted for a task, as far as they alone say.
pub fn is_sound(task: &str, records: &[Record]) -> bool {
    let keys: Vec<_> = records.iter().map(|record| &*record.id).collect();
    records.iter().all(|record| !record.text.is_empty())
        && match node_in(task) {
            None => keys == ["J"],
            Some((_, 1, key)) => keys == [key],
            Some((_, 3, _)) => keys == ["S"],
            Some(_) => !keys.is_empty(),
        }
}

/// What an accepted job earns, if anything.
pub fn wage(task: &str, job: &Record) -> Option<BigDecimal> {
    let ten_thousandths = 8 * job.care + if job.text.contains("vague") { 0 } else { 2000 };
    (ten_thousandths >= 6000).then(|| price(task) * money(format!("{ten_thousandths}e-4")))
}

/// Agents share their keys, and each key stands for another amount with each.
pub fn cost(agent: &str, key: &str) -> BigDecimal {
    money(format!("{}e-9", key.bytes().chain(person(agent).bytes()).map(u32::from).sum::<u32>() * 1001))
}
