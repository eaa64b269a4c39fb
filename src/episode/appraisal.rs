//! Judges a version of an episode's outputs under the recorded answers, and says where that leaves it.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Draft, Graded, Scope, Stage, Subject, now};
use crate::engine::{Answers, Opinions, Query};
use crate::judge::Judge;
use crate::store::{OpenQuestion, State, StepRow, Store, Unanswered};
use crate::{Error, Number, Verdict, review};

/// An episode's scope, its start, and a version of its outputs.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub scope: &'a Scope,
    pub start: &'a Draft,
    pub current: &'a Draft,
}

impl Attempt<'_> {
    fn untouched(self) -> Self {
        Self { current: self.start, ..self }
    }
}

/// The start, under the same answers as the attempt.
struct Began {
    /// The least and the most points that it may yet have.
    least: Number,
    most: Number,
    subjects: Vec<Subject>,
    queries: Vec<(usize, Query)>,
}

pub struct Appraisal {
    pub graded: Graded,
    /// The start's points under the same answers: the least and the most that they may yet be.
    baseline: Option<Number>,
    bar: Option<Number>,
    pub unanswered: Option<Unanswered>,
}

impl Stage {
    /// Asks the judge what is open, and appraises.
    pub fn consult(
        &mut self,
        store: &mut Store,
        judge: Option<&dyn Judge>,
        attempt: Attempt<'_>,
    ) -> Result<Appraisal, Error> {
        let queries = self.queries(attempt);
        if let Some(judge) = judge {
            review::ask(store, judge, self.workspace().manifest.economy.as_ref(), &queries, &mut |_, _| ())?;
        }
        self.appraise(store, attempt, &queries, Answers::default())
    }

    /// The start's too, since an answer alone must not count as the agent's gain.
    pub fn queries(&mut self, attempt: Attempt<'_>) -> Vec<Query> {
        if !self.asks_questions {
            return Vec::new();
        }
        let [own, earlier] = [attempt, attempt.untouched()].map(|attempt| self.reckon(attempt).0.queries);
        let queries = own
            .into_iter()
            .map(|(_, query)| query)
            .chain(earlier.into_iter().map(|(_, query)| of_start(query)));
        let (mut queries, mut seen) = (queries.collect::<Vec<_>>(), HashSet::default());
        queries.retain(|query| seen.insert(query.id));
        queries
    }

    /// `given` holds answers that are not recorded, and that go before those that are.
    pub fn appraise(
        &mut self,
        store: &Store,
        attempt: Attempt<'_>,
        queries: &[Query],
        given: Answers,
    ) -> Result<Appraisal, Error> {
        let Attempt { scope, start, current } = attempt;
        let mut began = None;
        if !queries.is_empty() {
            let mut answers = store.answers(queries.iter().map(|query| query.id))?;
            answers.extend(given);
            self.opinions = Arc::new(Opinions { answers, ..Opinions::default() });
            let (count, subjects) = self.reckon(attempt.untouched());
            let (least, most) = (count.summary(self, [0; 3]).points, count.at_best(self).points);
            began = Some(Began { least, most, subjects, queries: count.queries });
        }
        let graded = self.grade(scope, start, current);
        let (points, quality) = graded.at_best.clone();
        // The start's open questions are no 0 either: they are due wherever the gain hangs on them.
        let decisive = began.as_ref().filter(|began| {
            let report = &graded.report;
            report.verdict() != Verdict::Reject && report.points() <= began.most && points > began.least
        });
        let (mut questions, mut seen) = (Vec::new(), HashSet::default());
        let own = graded.queries.iter().map(|(at, query)| (&graded.subjects[*at].0, query.clone()));
        let earlier = decisive.into_iter().flat_map(|began| {
            began.queries.iter().map(|(at, query)| (&began.subjects[*at], of_start(query.clone())))
        });
        for (subject, query) in own.chain(earlier) {
            if !self.opinions.answers.contains_key(&query.id) && seen.insert(query.id) {
                questions.push(OpenQuestion {
                    id: query.short_id(),
                    collection: self.judged.program().collections[subject.collection].name.clone(),
                    key: subject.name.clone(),
                    why: store.hearing(query.id)?.opinion().err().unwrap_or_default(),
                    criterion: query.criterion,
                    question: query.text,
                });
            }
        }
        let unanswered = (!questions.is_empty()).then_some(Unanswered { questions, points, quality });
        let (baseline, bar) = began.map(|began| (began.least, began.most)).unzip();
        Ok(Appraisal { graded, baseline, bar, unanswered })
    }
}

fn of_start(query: Query) -> Query {
    Query { criterion: format!("start.{}", query.criterion), ..query }
}

impl Appraisal {
    /// Step 0.
    pub fn opening(&self) -> StepRow {
        StepRow {
            step: 0,
            at: now(),
            state: State::Open,
            verdict: self.graded.report.verdict(),
            points: self.graded.report.points(),
            reward: Number::ZERO,
            total: Number::ZERO,
            why: None,
            reopened: 0,
            baseline: self.baseline.clone(),
            unanswered: self.unanswered.clone(),
        }
    }

    /// The row that follows `last`, at the same step. `began` is the points of step 0.
    pub fn after(&self, last: &StepRow, state: State, began: &Number, bonus: &Number) -> StepRow {
        let row = self.opening();
        // An answer about the start moves both ends alike, so it is no reward.
        let gain = |row: &StepRow| row.points.minus(row.baseline.as_ref().unwrap_or(began));
        let rewards = gain(&row);
        let earns_bonus = state == State::Accepted && row.points > *self.bar.as_ref().unwrap_or(began);
        StepRow {
            step: last.step,
            state,
            reward: rewards.minus(&gain(last)),
            total: if earns_bonus { rewards.plus(bonus) } else { rewards },
            reopened: last.reopened,
            ..row
        }
    }

    /// How it ends after `last`, if nobody asked for a person.
    pub fn ending(&self, last: &StepRow) -> State {
        match self.graded.report.verdict() {
            // The rules cannot tell whether what a person objected to is mended.
            Verdict::Accept if last.was_sent_back() => State::Waiting,
            Verdict::Accept => State::Accepted,
            Verdict::Review => State::Waiting,
            Verdict::Reject => State::Rejected,
        }
    }
}
