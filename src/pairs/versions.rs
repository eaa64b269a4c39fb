//! Sets two versions of a subject side by side, among the same other records.

use std::collections::BTreeSet;

use super::context::Context;
use crate::diagnostic::Severity;
use crate::engine::{Before, Edit, Failure, Outcome, Reviewed, Tally, version_digest};
use crate::episode::{Assessment, Draft, Scope, Stage, Subject, new_errors, strays};
use crate::facts::{Flaw, Record};
use crate::policy::{Layer, Program};
use crate::{Number, Verdict};

pub struct Version {
    pub json: String,
    points: Number,
    /// If every open `judge` question went its way.
    best_points: Number,
    /// Whether any rule ran.
    judged: bool,
    /// Its own failed rules, and the whole-workspace ones. Warnings and hitl rules are not failures.
    pub failed: BTreeSet<String>,
    /// Whether it brings none of the errors that only an episode has, and no reviewer has turned it down.
    pub clean: bool,
    /// Whether it gives another subject an error that the other version does not.
    harms_subjects: bool,
    /// `None` while only a person stands between it and acceptance.
    pub accepted: Option<bool>,
    pub context: Context,
}

/// A subject that a step changed.
pub struct Revision<'a> {
    pub subject: &'a Subject,
    pub start: Option<&'a Record>,
    pub start_context: Context,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

pub struct Preference<'v> {
    pub chosen: &'v Version,
    pub rejected: &'v Version,
    pub margin: Number,
    /// The rules that decided it.
    pub rules: Vec<String>,
}

impl Preference<'_> {
    /// The same wherever the same two versions of a subject meet.
    ///
    /// INVARIANT: it is stored, so how it is made never changes.
    pub fn id(&self, program: &Program, subject: &Subject) -> String {
        let mut hasher = blake3::Hasher::new();
        for part in [
            &program.collections[subject.collection].name,
            &subject.name,
            &self.chosen.json,
            &self.rejected.json,
        ] {
            hasher.update(blake3::hash(part.as_bytes()).as_bytes());
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }
}

impl Revision<'_> {
    /// The pair, if one version beats the other outright.
    pub fn preference(&self, program: &Program) -> Option<Preference<'_>> {
        let (old, new) = self.old.as_ref().zip(self.new.as_ref())?;
        let (chosen, rejected) = if new.points > old.points { (new, old) } else { (old, new) };
        let fails_no_more = !rejected.judged || chosen.failed.is_subset(&rejected.failed);
        if chosen.points <= rejected.best_points || !fails_no_more || !chosen.clean || chosen.harms_subjects {
            return None;
        }
        let mut rules: Vec<_> = rejected.failed.difference(&chosen.failed).cloned().collect();
        if rules.is_empty() {
            let mut own =
                program.collections[self.subject.collection].rules.iter().map(|rule| &program.rules[*rule]);
            rules.extend(own.find(|rule| rule.layer == Layer::Rubric).map(|rule| rule.name.clone()));
        }
        Some(Preference { chosen, rejected, margin: chosen.points.minus(&rejected.points), rules })
    }
}

/// Visits each subject whose record differs between two drafts. Both are judged among the others of `new`.
pub fn revisions<E>(
    stage: &mut Stage,
    scope: &Scope,
    [start, old, new]: [&Draft; 3],
    mut visit: impl FnMut(&mut Stage, Revision<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let json =
        |draft: &Draft, subject: &Subject| draft.version(subject).map(|record| record.value().to_string());
    let mut changed = Vec::new();
    let assessment = stage.assess(scope, start, new, |stage, subjects| {
        let differs = |(_, subject): &(usize, &Subject)| json(old, subject) != json(new, subject);
        changed.extend(
            subjects
                .iter()
                .enumerate()
                .filter(differs)
                .map(|(position, subject)| (position, Context::of(stage, subject))),
        );
    });
    let is_tidy = |draft: &Draft| {
        let subjects = scope.subjects(start, draft, |subject| !stage.original(subject).is_empty());
        draft.problems.is_empty() && strays(scope, &subjects, draft).next().is_none()
    };
    let (old_is_tidy, new_is_tidy) = (is_tidy(old), is_tidy(new));

    for (position, start_context) in changed {
        let (subject, fired) = (&assessment.subjects[position], &assessment.fired[position]);
        let within_scope = |record: &Record| scope.trespasses(start.records(subject), record).is_empty();
        let mut newer = new.version(subject).map(|record| {
            Version::on_stage(
                stage,
                subject,
                record,
                fired,
                new_is_tidy && assessment.harm.is_empty() && within_scope(record),
            )
        });
        let older = old.version(subject).map(|record| {
            let swap = stage.judged.edit(vec![Edit {
                collection: subject.collection,
                key: subject.key,
                records: vec![record.clone()],
            }]);
            let clean = old_is_tidy
                && within_scope(record)
                && assessment.harm_after(stage, &swap, Some(subject)).is_empty();
            let mut older = Version::on_stage(stage, subject, record, fired, clean);
            older.harms_subjects = harms_subjects(stage, &assessment, subject, &swap);
            let back = stage.judged.edit(swap.undo);
            newer
                .iter_mut()
                .for_each(|newer| newer.harms_subjects = harms_subjects(stage, &assessment, subject, &back));
            older
        });
        visit(
            stage,
            Revision {
                subject,
                start: start.records(subject).first(),
                start_context,
                old: older,
                new: newer,
            },
        )?;
    }
    Ok(())
}

/// Whether an edit of one subject has given another an error.
fn harms_subjects(stage: &Stage, assessment: &Assessment, edited: &Subject, edit: &Before) -> bool {
    let own = stage.rows(edited);
    let mut others = edit
        .rows
        .iter()
        .filter(|((collection, row), _)| *collection != edited.collection || !own.contains(row));
    others.any(|(&(collection, row), before)| {
        assessment.is_subject((collection, row))
            && new_errors(before.outcome.as_ref(), stage.judged.judgement.outcome(collection, row))
                .next()
                .is_some()
    })
}

impl Version {
    fn on_stage(stage: &Stage, subject: &Subject, record: &Record, fired: &[Failure], clean: bool) -> Self {
        let (workspace, judgement) = (stage.workspace(), &stage.judged.judgement);
        let (program, outcome) = (&workspace.program, stage.outcome(subject, fired));
        let points = |outcome: &Outcome| {
            Tally::counter(program, subject.collection)(outcome).points(&workspace.manifest.rewards)
        };
        let is_failure = |failure: &&Failure| {
            failure.fault.is_some()
                || failure.severity != Severity::Warning && program.rules[failure.rule()].layer != Layer::Hitl
        };
        let rules = outcome
            .failures
            .iter()
            .chain(&judgement.failures)
            .filter(is_failure)
            .map(|failure| program.rules[failure.rule()].name.clone());
        let failed: BTreeSet<_> =
            if outcome.judged { rules.collect() } else { [Flaw::SCHEMA.to_owned()].into() };
        let versions = &stage.opinions.versions;
        let digest =
            (!versions.is_empty()).then(|| version_digest(program, subject.collection, &record.value()));
        let reviewed = digest.and_then(|digest| versions.get(&digest));
        let clean = clean && !matches!(reviewed, Some(Reviewed::Rejected));
        let awaits_judge = outcome.score.is_range() && outcome.verdict() == Verdict::Review;
        let accepted = match outcome.verdict() {
            _ if !clean || judgement.failures.iter().any(|failure| failure.severity == Severity::Error) => {
                Some(false)
            }
            Verdict::Review if reviewed.is_some() => Some(true),
            Verdict::Review if failed.is_empty() || awaits_judge => None,
            verdict => Some(verdict == Verdict::Accept),
        };
        Self {
            json: record.value().to_string(),
            points: points(&outcome),
            best_points: points(&Outcome { score: outcome.score.at_best(), ..outcome.clone() }),
            judged: outcome.judged,
            failed,
            clean,
            harms_subjects: false,
            accepted,
            context: Context::of(stage, subject),
        }
    }
}
