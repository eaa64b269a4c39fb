//! Subjects' outcomes under the answers to their `judge` questions.
//!
//! INVARIANT: a stage's own judgement rests on no answer, so it holds whichever are known.

use super::{Stage, Subject};
use crate::engine::{Evaluator, Failure, Outcome, Passage, Query, Row, Work};
use crate::report::Narrator;

/// Holds for as long as the stage is left as it is.
pub struct Grader<'s> {
    pub(super) stage: &'s Stage,
    work: Option<Work>,
}

impl Stage {
    pub fn grader(&self) -> Grader<'_> {
        let work = self.task_prompt.clone().map(|prompt| {
            let mut subjects: Vec<_> = self.laid.iter().collect();
            subjects.sort_by_key(|subject| (subject.collection, &subject.name));
            let records = subjects.into_iter().flat_map(|subject| self.present(subject));
            let texts: Vec<_> = records.map(|record| Passage::of(&record.value()).text).collect();
            Work { subjects: Passage::new(&texts.join("\n\n")), prompt }
        });
        Grader { stage: self, work }
    }

    /// See [`Grader::outcome`].
    pub fn outcome(&self, subject: &Subject, fired: &[Failure]) -> Outcome {
        self.grader().outcome(subject, fired)
    }
}

impl Grader<'_> {
    /// A subject's outcome with the rules that keep firing. One that is missing, or there twice, has the default.
    pub fn outcome(&self, subject: &Subject, fired: &[Failure]) -> Outcome {
        let (stage, collection) = (self.stage, subject.collection);
        let own = self.row(subject).and_then(|row| {
            if stage.opinions.answers.is_empty() || !stage.judged.program().asks_questions_of(collection) {
                return stage.judged.judgement.outcome(collection, row).cloned();
            }
            self.evaluator().judge(collection, &[row], |_, _| ()).next()
        });
        with_fired(own.unwrap_or_default(), fired)
    }

    /// Its questions, once its validators and assertions pass.
    pub fn queries(&self, subject: &Subject, outcome: &Outcome) -> Vec<Query> {
        let program = self.stage.judged.program();
        let is_asked =
            |_: &Row| program.asks_questions_of(subject.collection) && outcome.passes_checks(program);
        let row = self.row(subject).filter(is_asked);
        row.map(|row| self.evaluator().queries(subject.collection, row)).unwrap_or_default()
    }

    /// By criterion. Empty unless the subject is there, and sound.
    #[cfg(feature = "web")]
    pub fn earnings(&self, subject: &Subject) -> Vec<Option<crate::Number>> {
        let row = self.row(subject).filter(|_| self.outcome(subject, &[]).judged);
        row.map(|row| self.evaluator().earnings(subject.collection, row)).unwrap_or_default()
    }

    pub fn narrator(&self) -> Narrator<'_> {
        Narrator::with_evaluator(&self.stage.judged, self.evaluator())
    }

    fn row(&self, subject: &Subject) -> Option<Row> {
        self.stage.rows(subject).first().copied()
    }

    fn evaluator(&self) -> Evaluator<'_> {
        let Stage { judged, opinions, .. } = self.stage;
        Evaluator::new(judged.program(), &judged.judgement.data)
            .with_answers(&opinions.answers, self.work.as_ref())
    }
}

/// With the hitl rules that keep firing.
pub fn with_fired(own: Outcome, fired: &[Failure]) -> Outcome {
    if fired.is_empty() {
        return own;
    }
    let kept = fired.iter().filter(|failure| !own.failures.contains(failure));
    Outcome { failures: own.failures.iter().chain(kept).copied().collect(), ..own }
}
