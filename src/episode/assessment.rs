//! Judges one version of an episode's outputs against its start.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::stage::are_the_same;
use super::{Draft, Scope, Stage, Subject};
use crate::diagnostic::Severity;
use crate::engine::{Before, Failure, Outcome, Row};
use crate::facts::Record;
use crate::policy::{CollectionId, Layer, RuleId};

/// Holds for as long as the stage is left as it is.
#[derive(Default)]
pub struct Assessment {
    pub subjects: Vec<Subject>,
    /// By subject: the hitl rules that fired on its starting record, and so keep firing.
    pub fired: Vec<Vec<Failure>>,
    /// The outcome at the start, of each other record whose outcome has changed since.
    pub at_start: BTreeMap<(CollectionId, Row), Outcome>,
    pub subject_rows: HashSet<(CollectionId, Row)>,
    /// The errors on other records that they did not have at the start.
    pub harm: BTreeSet<(CollectionId, Row, RuleId)>,
    /// The whole-workspace assertions that failed at the start.
    pub failed_at_start: Vec<RuleId>,
}

/// An assessment of what is on the stage now, with the starting records of each of its subjects.
pub struct Kept(Assessment, Vec<Vec<Record>>);

impl Stage {
    /// As [`Self::assess`], but it goes on from the one that was kept, if that had the same subjects and start.
    pub(super) fn assess_again(&mut self, scope: &Scope, start: &Draft, current: &Draft) -> Assessment {
        let subjects = scope.subjects(start, current, |subject| !self.original(subject).is_empty());
        let is_same = |Kept(kept, began): &Kept| {
            kept.subjects.iter().map(Subject::id).eq(subjects.iter().map(Subject::id))
                && subjects
                    .iter()
                    .zip(began)
                    .all(|(subject, began)| are_the_same(start.records(subject), began))
        };
        let Some(Kept(mut assessment, _)) = self.kept.take().filter(is_same) else {
            return self.assess(scope, start, current, |_, _| ());
        };
        let before = self.lay(&subjects, current);
        assessment.subjects = subjects;
        assessment.follow(self, before);
        assessment
    }

    /// Until anything else is laid. Where there are questions, the start's outcome may change with an answer.
    pub(super) fn keep(&mut self, assessment: Assessment, start: &Draft) {
        let began = assessment.subjects.iter().map(|subject| start.records(subject).to_vec()).collect();
        self.kept = (!self.asks_questions).then_some(Kept(assessment, began));
    }

    /// The hitl rules that fired.
    pub fn fired(&self, outcome: Outcome) -> Vec<Failure> {
        let is_review = |failure: &Failure| {
            self.judged.program().rules[failure.rule()].layer == Layer::Hitl && failure.fault.is_none()
        };
        outcome.failures.into_iter().filter(is_review).collect()
    }

    /// `at_start` sees the stage with the starting records on it.
    pub fn assess(
        &mut self,
        scope: &Scope,
        start: &Draft,
        current: &Draft,
        at_start: impl FnOnce(&Self, &[Subject]),
    ) -> Assessment {
        let subjects = scope.subjects(start, current, |subject| !self.original(subject).is_empty());
        self.lay(&subjects, start);
        at_start(self, &subjects);
        let failed_at_start = self.judged.judgement.failures.iter().map(|failure| failure.rule()).collect();
        let grader = self.grader();
        let fired = subjects.iter().map(|subject| self.fired(grader.outcome(subject, &[]))).collect();

        let before = self.lay(&subjects, current);
        let rows = |subject: &Subject| {
            let collection = subject.collection;
            self.rows(subject).into_iter().map(move |row| (collection, row))
        };
        let subject_rows = subjects.iter().flat_map(rows).collect();
        let mut assessment = Assessment {
            subjects,
            fired,
            at_start: BTreeMap::new(),
            subject_rows,
            harm: BTreeSet::new(),
            failed_at_start,
        };
        assessment.harm = assessment.harm_after(self, &before, None);
        assessment.at_start =
            before.rows.into_iter().filter_map(|(row, state)| Some((row, state.outcome?))).collect();
        assessment
    }
}

impl Assessment {
    /// Follows an edit of the same subjects, so that their start need not be laid again.
    pub fn follow(&mut self, stage: &Stage, edit: Before) {
        self.subject_rows.clear();
        for subject in &self.subjects {
            self.subject_rows.extend(stage.rows(subject).into_iter().map(|row| (subject.collection, row)));
        }
        self.harm = self.harm_after(stage, &edit, None);
        for (row, outcome) in edit.rows.into_iter().filter_map(|(row, state)| Some((row, state.outcome?))) {
            self.at_start.entry(row).or_insert(outcome);
        }
    }

    /// The harm after a further edit, of `edited` alone if it is given. That one may have had no row before.
    pub fn harm_after(
        &self,
        stage: &Stage,
        edit: &Before,
        edited: Option<&Subject>,
    ) -> BTreeSet<(CollectionId, Row, RuleId)> {
        let is_edited = |(collection, row)| {
            edited.is_some_and(|own| own.collection == collection && stage.rows(own).contains(&row))
        };
        let mut harm = self.harm.clone();
        harm.retain(|(collection, row, _)| !edit.rows.contains_key(&(*collection, *row)));
        for (&(collection, row), state) in
            edit.rows.iter().filter(|(row, _)| !self.is_subject(**row) && !is_edited(**row))
        {
            let excused = self.at_start.get(&(collection, row)).or(state.outcome.as_ref());
            let now = stage.judged.judgement.outcome(collection, row);
            harm.extend(new_errors(excused, now).map(|rule| (collection, row, rule)));
        }
        harm
    }

    pub fn is_subject(&self, row: (CollectionId, Row)) -> bool {
        self.subject_rows.contains(&row)
    }
}

/// The rules that give an error in `now`, and gave none in `before`.
pub fn new_errors<'a>(before: Option<&'a Outcome>, now: Option<&'a Outcome>) -> impl Iterator<Item = RuleId> {
    let errors = |outcome: Option<&'a Outcome>| {
        outcome
            .into_iter()
            .flat_map(|outcome| &outcome.failures)
            .filter(|failure| failure.severity == Severity::Error)
            .map(|failure| failure.rule())
    };
    errors(now).filter(move |rule| !errors(before).any(|old| old == *rule))
}
