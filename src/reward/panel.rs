//! A judge for rewards, with its answers kept in memory so that the same work gets the same reward.

use std::sync::{Arc, Mutex};

use blake3::Hash;
use foldhash::{HashMap, HashSet};

use super::limits;
use crate::engine::{Opinions, Passage, Query};
use crate::judge::{Judge, TOO_LONG, is_fault_of_text};
use crate::parallel::lock;
use crate::store::Store;
use crate::{Error, review};

pub struct Panel {
    judge: Arc<dyn Judge>,
    /// With the number of questions that it holds, at most.
    memory: Mutex<Option<(Store, usize)>>,
}

/// A question about one completion.
pub struct Due {
    pub query: Query,
    /// The length of all the completion's records, as a judge would be shown them.
    pub work_bytes: usize,
}

#[derive(Default)]
pub struct Heard {
    pub opinions: Arc<Opinions>,
    /// For each question that some model failed to answer. A panel that disagrees has answered.
    silences: HashMap<(Hash, usize), Silence>,
}

/// Why a question has no answer.
#[derive(Clone)]
pub struct Silence {
    pub why: String,
    /// Work must not spare itself a low reward by tripping the judge.
    pub is_fault_of_work: bool,
}

impl Heard {
    pub fn silence(&self, due: &Due) -> Option<&Silence> {
        self.silences.get(&(due.query.id, due.work_bytes))
    }
}

impl Panel {
    pub fn new(judge: Arc<dyn Judge>) -> Self {
        Self { judge, memory: Mutex::new(None) }
    }

    pub fn hear<'q>(&self, due: impl Iterator<Item = &'q Due>) -> Result<Heard, Error> {
        let due: Vec<_> = due.collect();
        let mut memory = lock(&self.memory);
        let kept = memory.take().filter(|(_, asked)| *asked < limits::KEPT_ANSWERS);
        let (store, asked) = memory.insert(kept.map_or_else(|| Store::empty().map(|store| (store, 0)), Ok)?);
        *asked += self.ask(store, due.iter().map(|due| &due.query))?;

        let (mut opinions, mut silences, mut trials) = (Opinions::default(), HashMap::default(), Vec::new());
        for due in due {
            let (id, key) = (due.query.id, (due.query.id, due.work_bytes));
            if let Ok(opinion) = store.hearing(id)?.opinion() {
                opinions.answers.insert(id, opinion);
                continue;
            }
            let failures = self.failures(store, id)?;
            let outage = failures.iter().find(|why| !is_fault_of_text(why));
            let Some(why) = outage.or(failures.first()).cloned() else { continue };
            if outage.is_none() && failures.iter().any(|why| why.starts_with(TOO_LONG)) {
                trials.push((key, due.with_modest_work()));
            }
            silences.insert(key, Silence { why, is_fault_of_work: outage.is_none() });
        }

        // Length is the work's fault only if a modest one would have fitted.
        *asked += self
            .ask(store, trials.iter().filter(|((id, _), trial)| trial.id != *id).map(|(_, trial)| trial))?;
        for (key, trial) in trials {
            for why in self.failures(store, trial.id)? {
                if why.starts_with(TOO_LONG) {
                    let room = limits::MODEST_WORK_BYTES >> 10;
                    let why = format!(
                        "the judge has no room for the question, its evidence and {room} KiB of work: {why}"
                    );
                    silences.insert(key, Silence { why, is_fault_of_work: false });
                } else if !is_fault_of_text(&why) {
                    silences.insert(key, Silence { why, is_fault_of_work: false });
                }
            }
        }
        Ok(Heard { opinions: Arc::new(opinions), silences })
    }

    /// Gives the number of different questions.
    fn ask<'q>(&self, store: &mut Store, queries: impl Iterator<Item = &'q Query>) -> Result<usize, Error> {
        let mut seen = HashSet::default();
        review::ask(
            store,
            &*self.judge,
            None,
            queries.filter(|query| seen.insert(query.id)),
            &mut |_, _| (),
        )?;
        Ok(seen.len())
    }

    /// The reason of each model that has given no answer.
    fn failures(&self, store: &Store, question: Hash) -> Result<Vec<String>, Error> {
        let replies = store.hearing(question)?.replies;
        let last = |model: &String| replies.iter().rfind(|reply| reply.by == *model);
        let failed = self.judge.models().iter().filter_map(last).filter(|reply| reply.met.is_none());
        Ok(failed.map(|reply| reply.reason.clone()).collect())
    }
}

impl Due {
    /// The question as long as it would be for a modest work. The evidence may be drawn from the work too,
    /// so it loses what the rest of the work has in excess.
    fn with_modest_work(&self) -> Query {
        let Query { subject, evidence, .. } = &self.query;
        let cut =
            |passage: &Passage, bytes| Passage::new(&passage.text[..passage.text.floor_char_boundary(bytes)]);
        let evidence = evidence.as_ref().map(|evidence| {
            let elsewhere = if evidence.text.contains(&*subject.text) { 0 } else { subject.text.len() };
            let excess = self.work_bytes.saturating_sub(elsewhere + limits::MODEST_WORK_BYTES);
            cut(evidence, evidence.text.len().saturating_sub(excess))
        });
        // The subject may be a material, of which the work has written nothing.
        let excess = self.work_bytes.saturating_sub(limits::MODEST_WORK_BYTES);
        self.query.about(cut(subject, subject.text.len().saturating_sub(excess)), evidence)
    }
}
