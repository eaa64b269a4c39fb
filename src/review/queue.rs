//! What waits, why, and for whom.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::frozen::Frozen;
use super::{OpenQuestion, RecordedAnswer, RecordedDecision};
use crate::diagnostic::{clip, one_line};
use crate::engine::{Answers, Passage, Query};
use crate::episode::find_episode;
use crate::facts::Record;
use crate::judge::Question;
use crate::ledger::{self, Payment, PaymentStatus};
use crate::store::{Action, DecisionRow, EpisodeRow, Store};
use crate::{Environment, Error, Number, Report, Verdict};

/// An episode that waits for a person or a judge.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Waiting {
    /// Its id.
    pub episode: String,
    /// Its task's id.
    pub task: String,
    /// Who did the work.
    pub agent: String,
    /// The step whose version is frozen.
    pub step: u32,
    /// Since when, in RFC 3339.
    pub since: String,
    /// Its report's verdict. An escalated episode may have errors.
    pub verdict: Verdict,
    /// Why it waits, a line for each cause.
    pub reasons: Vec<String>,
    /// The roles that its rules call for.
    pub roles: Vec<String>,
    /// The questions that have no answer.
    pub questions: Vec<OpenQuestion>,
    /// The money that is held.
    pub payment: Payment,
    /// What the payment would be if every open question went the work's way. In JSON, a decimal string.
    #[serde(serialize_with = "Number::as_text_or_null")]
    pub at_most: Option<Number>,
}

/// All that a person needs to decide on an episode.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// Why it waits.
    #[serde(flatten)]
    pub waiting: Waiting,
    /// What the agent was asked to do.
    pub prompt: String,
    /// The frozen subjects.
    pub subjects: Vec<FrozenRecord>,
    /// Every question about them and about their start, answered or not.
    pub hearings: Vec<HeardQuestion>,
    /// The decisions so far, oldest first.
    pub decisions: Vec<RecordedDecision>,
    /// The report on the frozen version, under the answers so far.
    pub report: Report,
}

/// A subject of a [`Case`].
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct FrozenRecord {
    /// Its collection.
    pub collection: String,
    /// Its key.
    pub key: String,
    /// A document's text, or any other record as indented JSON.
    pub text: String,
}

/// A question with its content, and all that has been said to it.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct HeardQuestion {
    /// As in [`OpenQuestion`].
    pub id: String,
    /// The criterion's name, or `cap`.
    pub criterion: String,
    /// What is asked, and of what.
    #[serde(flatten)]
    pub question: Question,
    /// The answer that counts, if there is one.
    pub met: Option<bool>,
    /// Oldest first.
    pub answers: Vec<RecordedAnswer>,
}

#[derive(Deserialize)]
struct Recorded {
    findings: Vec<RecordedFinding>,
}

#[derive(Deserialize)]
struct RecordedFinding {
    rule: String,
    severity: String,
    key: Option<String>,
    message: String,
    reviewer: Option<String>,
}

impl Environment {
    /// The episodes that wait, oldest first.
    pub fn reviews(&mut self) -> Result<Vec<Waiting>, Error> {
        self.read(|store, _| {
            store.queue()?.iter().map(|id| waiting(store, &find_episode(store, &id.to_string())?)).collect()
        })
    }

    /// One episode's last version, as its reviewer needs to see it.
    pub fn review(&mut self, episode: &str) -> Result<Case, Error> {
        self.read(|store, stages| {
            let episode = find_episode(store, episode)?;
            let mut waiting = waiting(store, &episode)?;
            let mut frozen = Frozen::new(store, stages, &episode, store.outputs(episode.id, waiting.step)?)?;
            let appraisal = frozen.appraise(store, Answers::default())?;
            let (graded, stage) = (appraisal.graded, &*frozen.stage);
            waiting.questions =
                appraisal.unanswered.map(|unanswered| unanswered.questions).unwrap_or_default();
            let subjects = graded.subjects.iter().flat_map(|(subject, _)| {
                let collection = &stage.judged.program().collections[subject.collection].name;
                let shown = move |record: Record| FrozenRecord {
                    collection: collection.clone(),
                    key: subject.name.clone(),
                    text: Passage::of_document(&record.value())
                        .unwrap_or_else(|| serde_json::to_string_pretty(&record.value()).unwrap_or_default()),
                };
                stage.present(subject).into_iter().map(shown)
            });
            Ok(Case {
                waiting,
                subjects: subjects.collect(),
                hearings: frozen.queries.iter().map(|query| heard(store, query)).collect::<Result<_, _>>()?,
                decisions: store.decisions(episode.id)?.into_iter().map(Into::into).collect(),
                prompt: episode.task.prompt,
                report: graded.report,
            })
        })
    }
}

fn heard(store: &Store, query: &Query) -> Result<HeardQuestion, Error> {
    let hearing = store.hearing(query.id)?;
    Ok(HeardQuestion {
        id: query.short_id(),
        criterion: query.criterion.clone(),
        question: query.into(),
        met: hearing.opinion().ok().map(|opinion| opinion.met),
        answers: hearing.replies,
    })
}

pub(super) fn waiting(store: &Store, episode: &EpisodeRow) -> Result<Waiting, Error> {
    let last = store.last_step(episode.id)?;
    let Recorded { mut findings } = store.report(episode.id, last.step)?;
    findings.retain(|finding| finding.severity == "review");
    let roles: BTreeSet<_> = findings.iter().filter_map(|finding| finding.reviewer.clone()).collect();
    let payment = ledger::payment_of(store, episode)?;
    let best =
        last.unanswered.as_ref().zip(episode.task.price()).filter(|_| payment.status == PaymentStatus::Held);
    let at_most = best.map(|(best, price)| ledger::share(&price, &best.quality));
    let questions = last.unanswered.map(|unanswered| unanswered.questions).unwrap_or_default();
    let of_finding = |RecordedFinding { rule, key, message, .. }| {
        format!("{rule}{}: {message}", key.map(|key| format!(" on {key}")).unwrap_or_default())
    };
    let of_question =
        |each: &OpenQuestion| format!("question {} ({}): {}", each.id, each.criterion, each.why);
    let sent_back = store.decisions(episode.id)?.into_iter().rfind(|row| row.action == Action::Revise);
    let sent_back = sent_back.map(|DecisionRow { person, note, standing, .. }| {
        let note = note.map(|note| format!(": {}", clip(&one_line(&note)))).unwrap_or_default();
        format!("sent back by {} at step {}{note}", person.unwrap_or_default(), standing.step)
    });
    let escalated = last.why.map(|why| format!("escalated: {why}"));
    Ok(Waiting {
        episode: episode.id.to_string(),
        task: episode.task.id.clone(),
        agent: episode.agent.clone(),
        step: last.step,
        since: last.at,
        verdict: last.verdict,
        reasons: escalated
            .into_iter()
            .chain(sent_back)
            .chain(findings.into_iter().map(of_finding))
            .chain(questions.iter().map(of_question))
            .collect(),
        roles: roles.into_iter().collect(),
        questions,
        payment,
        at_most,
    })
}
