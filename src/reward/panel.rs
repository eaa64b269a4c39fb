//! A judge for rewards, with its answers kept in memory so that the same work gets the same reward.

use std::sync::{Arc, Mutex};

use blake3::Hash;
use foldhash::{HashMap, HashSet};

use super::limits;
use crate::engine::{Opinions, Query};
use crate::judge::{Judge, is_fault_of_text};
use crate::parallel::lock;
use crate::store::Store;
use crate::{Error, review};

pub struct Panel {
    judge: Arc<dyn Judge>,
    /// With the number of questions that it holds, at most.
    memory: Mutex<Option<(Store, usize)>>,
}

#[derive(Default)]
pub struct Heard {
    pub opinions: Arc<Opinions>,
    /// Why, for each question that some model failed to answer. A panel that disagrees has answered.
    pub outages: HashMap<Hash, String>,
}

impl Panel {
    pub fn new(judge: Arc<dyn Judge>) -> Self {
        Self { judge, memory: Mutex::new(None) }
    }

    pub fn hear<'q>(&self, queries: impl Iterator<Item = &'q Query>) -> Result<Heard, Error> {
        let mut seen = HashSet::default();
        let queries: Vec<_> = queries.filter(|query| seen.insert(query.id)).collect();
        let mut memory = lock(&self.memory);
        let kept = memory.take().filter(|(_, asked)| *asked < limits::KEPT_ANSWERS);
        let (store, asked) = memory.insert(kept.map_or_else(|| Store::empty().map(|store| (store, 0)), Ok)?);
        *asked += queries.len();
        review::ask(store, &*self.judge, None, queries.iter().copied(), &mut |_, _| ())?;

        let (mut opinions, mut outages) = (Opinions::default(), HashMap::default());
        for query in queries {
            let hearing = store.hearing(query.id)?;
            // Work must not spare itself a low reward by tripping the judge.
            let has_replied = |model: &String| {
                let last = hearing.replies.iter().rfind(|reply| reply.by == *model);
                last.is_some_and(|reply| reply.met.is_some() || is_fault_of_text(&reply.reason))
            };
            match hearing.opinion() {
                Ok(opinion) => _ = opinions.answers.insert(query.id, opinion),
                Err(_) if self.judge.models().iter().all(has_replied) => {}
                Err(why) => _ = outages.insert(query.id, why),
            }
        }
        Ok(Heard { opinions: Arc::new(opinions), outages })
    }
}
