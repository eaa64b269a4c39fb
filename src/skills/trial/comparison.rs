//! What came of a trial.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::plural;
use crate::episode::{find_episode, merit};
use crate::ledger::Merit;
use crate::run::{Outcome, Row, Summary};
use crate::skills::{Carried, Difference};
use crate::store::skills::VersionRow;
use crate::{Environment, Error, Number};

/// With fewer tasks, even a win on every one comes by chance more than once in twenty.
const LEAST_TASKS: usize = 6;
/// Recorded trials are told to be losses by these words.
const NO_BETTER: &str = "it did not do measurably better";

/// An agent's work on the same tasks, cold and warm.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The agent's name.
    pub agent: String,
    /// Holds the two state folders, `cold` and `warm`.
    pub folder: PathBuf,
    /// Over all the pairs.
    #[serde(flatten)]
    pub measures: Measures,
    /// The tasks that ended on both sides.
    pub pairs: Vec<Pair>,
    /// The tasks that did not, each with the reason.
    pub unfinished: BTreeMap<String, String>,
    /// The tasks that were not run, since the candidate was drawn from them or from their records.
    pub left_out: Vec<String>,
    /// Whether a server or a command failed.
    pub has_failed: bool,
    /// What became of the candidate, if one was tried.
    pub candidate: Option<Ruling>,
}

/// The differences between the sides. Each is `None` where no task has it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measures {
    /// From 0 to 1.
    pub quality: Option<Difference>,
    /// Steps taken.
    pub steps: Option<Difference>,
    /// Input and output together.
    pub tokens: Option<Difference>,
    /// What the work would be paid, before costs.
    pub income: Option<Difference>,
}

/// One task on both sides.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// Its id.
    pub task: String,
    /// Without the skills, or without the candidate.
    pub cold: Side,
    /// With them.
    pub warm: Side,
}

/// One episode of a trial.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// Its id in its side's store.
    pub episode: String,
    /// The skills in its brief.
    pub skills: Vec<Carried>,
    /// 0 if it was rejected, escalated or gained nothing. One that a rule sent for review counts as it stands.
    pub quality: Number,
    /// Its steps.
    pub steps: u32,
    /// `None` for an episode of an earlier run, where there is no economy to have kept them.
    pub tokens: Option<u64>,
    /// What would be paid or held for it. In JSON, a decimal string.
    #[serde(serialize_with = "Number::as_text")]
    pub income: Number,
    /// What its agent spent on it. In JSON, a decimal string.
    #[serde(serialize_with = "Number::as_text")]
    pub cost: Number,
}

/// Whether a candidate earned its place.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ruling {
    /// Its id.
    pub version: String,
    /// Its `NAME@NUMBER`.
    pub label: String,
    /// Over the tasks whose warm brief carried it, which alone decide.
    #[serde(flatten)]
    pub measures: Measures,
    /// Whether it is now active.
    pub activated: bool,
    /// Why, or why not.
    pub why: String,
}

impl Comparison {
    /// The other trials that were lost. The same results, looked at again, are the same trial.
    fn losses_among(&self, recorded: &[Value]) -> usize {
        let is_loss =
            |trial: &&Value| trial["candidate"]["why"].as_str().is_some_and(|why| why.starts_with(NO_BETTER));
        let mut losses: BTreeSet<_> = (recorded.iter().filter(is_loss))
            .filter_map(|trial| {
                Some((Path::new(trial["folder"].as_str()?).file_name(), trial["pairs"].as_array()?.len()))
            })
            .collect();
        losses.remove(&(self.folder.file_name(), self.pairs.len()));
        losses.len()
    }

    pub(super) fn new(folder: PathBuf, pairs: Vec<Pair>, left_out: Vec<String>, runs: [&Summary; 2]) -> Self {
        let mut unfinished = BTreeMap::new();
        for (side, run) in ["cold", "warm"].into_iter().zip(runs) {
            for row in run.tasks.iter().filter(|row| row.verdict.is_none()) {
                let why = row.note.clone().or(run.stopped.map(|stop| stop.to_string()));
                unfinished.insert(
                    row.task.clone(),
                    format!("{side}: {}", why.unwrap_or_else(|| row.outcome.to_string())),
                );
            }
        }
        Self {
            agent: runs[0].agent.clone(),
            folder,
            measures: Measures::of(&Vec::from_iter(&pairs)),
            pairs,
            unfinished,
            left_out,
            has_failed: runs.into_iter().any(Summary::has_failed),
            candidate: None,
        }
    }
}

impl Measures {
    fn of(pairs: &[&Pair]) -> Self {
        let by = |measure: fn(&Side) -> Option<f64>| {
            Difference::of(pairs.iter().filter_map(|pair| Some([measure(&pair.cold)?, measure(&pair.warm)?])))
        };
        Self {
            quality: by(|side| Some(side.quality.to_f64())),
            steps: by(|side| Some(side.steps.into())),
            tokens: by(|side| side.tokens.map(|tokens| tokens as f64)),
            income: by(|side| Some(side.income.to_f64())),
        }
    }
}

impl Side {
    pub(super) fn new(environment: &mut Environment, row: &Row) -> Result<Self, Error> {
        let episode = row.episode.clone().unwrap_or_default();
        let deserved = environment.read(|store, _| {
            let id = find_episode(store, &episode)?.id;
            // Handing good work to a person saves a step, and is no method.
            if store.last_step(id)?.why.is_some() { Ok(Merit::None) } else { merit(store, id) }
        })?;
        let quality = match deserved {
            Merit::None => Number::ZERO,
            Merit::Pending { quality, .. } | Merit::Earned { quality } => quality,
        };
        let is_counted = row.cost.is_some() || row.outcome != Outcome::Skipped;
        Ok(Self {
            skills: environment.skills_of(&episode)?,
            episode,
            quality,
            steps: row.steps,
            tokens: is_counted.then(|| row.tokens.input_tokens.saturating_add(row.tokens.output_tokens)),
            income: row.payment.as_ref().map_or(Number::ZERO, |payment| payment.amount.clone()),
            cost: row.cost.clone().unwrap_or(Number::ZERO),
        })
    }
}

impl Ruling {
    /// `due` tasks ended cold. Dropping those that did not end warm would flatter the candidate.
    pub(super) fn new(candidate: &VersionRow, trial: &Comparison, due: usize, earlier: &[Value]) -> Self {
        let (pairs, losses) = (&trial.pairs, trial.losses_among(earlier));
        let carries = |pair: &&Pair| pair.warm.skills.iter().any(|skill| skill.version == candidate.id);
        let counted: Vec<_> = pairs.iter().filter(carries).collect();
        let (measures, tasks) = (Measures::of(&counted), plural(counted.len(), "task"));
        let interval = |measure: Option<Difference>| {
            measure.and_then(|measure| measure.interval_after(losses)).unwrap_or_default()
        };
        // Giving up is quick too.
        let is_as_good =
            |Pair { cold, warm, .. }: &&Pair| warm.quality >= cold.quality && warm.quality > Number::ZERO;
        let (activated, why) = if pairs.len() < due {
            (false, format!("{} did not end on the warm side", plural(due - pairs.len(), "task")))
        } else if counted.len() < LEAST_TASKS {
            (false, format!("it was carried on {tasks} that it was not drawn from, and needs {LEAST_TASKS}"))
        } else if interval(measures.quality)[0] > 0.0 {
            (true, format!("quality was higher over {tasks}"))
        } else if interval(measures.steps)[1] < 0.0 && counted.iter().all(is_as_good) {
            (true, format!("steps were fewer over {tasks}, and quality was lower on none"))
        } else {
            let after = (losses > 0).then(|| format!(", having lost {}", plural(losses, "trial")));
            (false, format!("{NO_BETTER} over {tasks}{}", after.unwrap_or_default()))
        };
        Self { version: candidate.id.clone(), label: candidate.label(), measures, activated, why }
    }
}
