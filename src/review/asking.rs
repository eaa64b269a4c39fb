//! Puts questions to a panel, and keeps each reply with its cost.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use crate::Error;
use crate::engine::Query;
use crate::episode::now;
use crate::judge::{Judge, Question, Reply};
use crate::ledger::{self, Cost, Payer};
use crate::store::{NewReply, RecordedAnswer, Store, unique};
use crate::workspace::Economy;

/// Called with the replies that have come, and the number that are due.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize);

/// Asks each model the questions that neither it nor a person has answered.
pub fn ask<'q>(
    store: &mut Store,
    judge: &dyn Judge,
    economy: Option<&Economy>,
    queries: impl IntoIterator<Item = &'q Query>,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let (panel, mut jobs, mut convened) = (judge.models(), Vec::new(), Vec::new());
    for query in queries {
        let hearing = store.hearing(query.id)?;
        if hearing.persons_answer().is_none() {
            convened.extend((hearing.panel != panel).then_some(query.id));
            jobs.extend(
                panel
                    .iter()
                    .filter(|model| hearing.answer_of(model).is_none())
                    .map(|model| (query, model.as_str())),
            );
        }
    }
    if !convened.is_empty() {
        store.write(|store| convened.iter().try_for_each(|id| store.put_panel(*id, panel)))?;
    }
    // Nothing is spent that could not be booked.
    let ask_one = |query: &Query, model: &str| match economy.map(|economy| economy.price_of(model)) {
        Some(Err(error)) => {
            Reply { answer: Err(error.message().to_owned()), input_tokens: 0, output_tokens: 0 }
        }
        _ => judge.ask(model, &query.into()),
    };
    let (mut done, total) = (0, jobs.len());
    ask_all(&jobs, judge.concurrency(), ask_one, |query, model, reply| {
        store.write(|store| keep(store, economy, query, model, reply))?;
        done += 1;
        progress(done, total);
        Ok(())
    })
}

/// `take` gets each reply on the calling thread, as it comes. Its error stops the asking.
pub fn ask_all(
    jobs: &[(&Query, &str)],
    concurrency: usize,
    ask: impl Fn(&Query, &str) -> Reply + Sync,
    mut take: impl FnMut(&Query, &str, Reply) -> Result<(), Error>,
) -> Result<(), Error> {
    let (next, ask) = (&AtomicUsize::new(0), &ask);
    thread::scope(|scope| {
        let (sender, replies) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, concurrency.max(1).min(jobs.len())) {
            scope.spawn(move || {
                while let Some(&(query, model)) = jobs.get(next.fetch_add(1, Ordering::Relaxed))
                    && sender.send((query, model, ask(query, model))).is_ok()
                {}
            });
        }
        replies.into_iter().try_for_each(|(query, model, reply)| take(query, model, reply))
    })
}

fn keep(
    store: &Store,
    economy: Option<&Economy>,
    query: &Query,
    model: &str,
    reply: Reply,
) -> Result<(), Error> {
    let (tokens, at) = ([reply.input_tokens, reply.output_tokens], now());
    let (met, reason) =
        reply.answer.map_or_else(|why| (None, why), |answer| (Some(answer.met), answer.reason));
    let reply = RecordedAnswer { by: model.to_owned(), is_person: false, met, reason };
    store.put_reply(NewReply { question: query.id, reply: &reply, decision: None, tokens, at: &at })?;
    match economy.filter(|_| tokens != [0, 0]) {
        Some(economy) => {
            // Each reply was paid for, even to a question that was asked before.
            let key = format!("judge-{}-{:016x}", query.short_id(), unique());
            ledger::charge(store, economy, &Cost::tokens(key, Payer::Workspace, model, tokens[0], tokens[1]))
                .map(drop)
        }
        None => Ok(()),
    }
}

impl From<&Query> for Question {
    fn from(query: &Query) -> Self {
        Self {
            text: query.text.clone(),
            subject: query.subject.text.to_string(),
            evidence: query.evidence.as_ref().map(|evidence| evidence.text.to_string()),
        }
    }
}
