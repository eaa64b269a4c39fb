//! Episodes, and what is made of their history.

mod apply;
mod cheats;
#[cfg(all(feature = "cli", unix))]
mod durability;
mod folders;
#[cfg(unix)]
mod interrupted;
mod pairs;
mod starts;
mod steps;

use iwe::{Environment, Started, Step};

use crate::support::Sample;

const POLICY: &str = r#"
validator positive for i in items { require (i.n ?? 0) > 0 }
validator described for i in items { require i.t != null }
assertion own_text for i in items {
  require i.id != "B" or count(o for o in items if o.t == i.t) == 1
}
hitl large for i in items { when (i.n ?? 0) > 100 }
"#;

const TASKS: &str = "
- { id: a, prompt: Mend A., subjects: { items: [A] }, max_steps: 5 }
- { id: b, prompt: Mend B., subjects: { items: [B] } }
- { id: large, prompt: Mend C., subjects: { items: [C] } }
- { id: only-n, prompt: Mend A's number., subjects: { items: [A] }, may_change: [/n] }
- { id: any, prompt: Mend them all., subjects: { items: '*' } }
- { id: long, prompt: Mend A at leisure., subjects: { items: [A] }, max_steps: 1000 }
";

const ITEMS: &str = r#"[
  {"id": "A", "n": 0},
  {"id": "B",   "n": 1.50, "t": "b"},
  {"id": "C", "n": 500}
]
"#;
const BROKEN: &str = r#"[{"id": "A", "n": 0}]"#;
const HALF_MENDED: &str = r#"[{"id": "A", "n": 1}]"#;
const MENDED: &str = r#"[{"id": "A", "n": 1, "t": "a"}]"#;

fn office() -> Sample {
    Sample::new().policy(POLICY).items(ITEMS).file("tasks/all.yaml", TASKS)
}

/// Its framework allows fields that it does not declare.
fn open_office() -> Sample {
    office().edit("frameworks/item.yaml", "additionalProperties: false", "")
}

/// One episode, worked by a script.
struct Attempt {
    environment: Environment,
    started: Started,
}

impl Attempt {
    fn new(office: &Sample, task: &str) -> Self {
        let mut environment = Environment::new(office.path());
        Self { started: environment.start(task, "script").unwrap(), environment }
    }

    fn write(&self, items: &str) {
        std::fs::write(self.started.dir.join("items.json"), items).unwrap();
    }

    fn step(&mut self, items: &str) -> Step {
        self.write(items);
        self.environment.step(&self.started.episode).unwrap()
    }

    fn submit(&mut self, items: &str) -> Step {
        self.write(items);
        self.environment.submit(&self.started.episode).unwrap()
    }

    fn apply(&mut self) -> Result<usize, String> {
        let applied = self.environment.apply(&self.started.episode);
        applied.map(|applied| applied.records).map_err(|error| error.to_string())
    }
}

fn rules(step: &Step) -> Vec<String> {
    step.report.findings().map(|finding| finding.rule).collect()
}

/// The verdict and the return.
fn ending(step: &Step) -> (iwe::Verdict, f64) {
    let ending = step.ending.as_ref().unwrap();
    (ending.verdict, ending.total.to_string().parse().unwrap())
}
