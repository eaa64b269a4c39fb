//! An episode's verdict and points, before any finding has words. Reports and rewards both rest on it.

use foldhash::HashSet;

use super::grader::{Grader, with_fired};
use super::{Assessment, Attempt, Draft, Scope, Stage, Subject};
use crate::engine::{Outcome, Query, Tally};
use crate::facts::Record;
use crate::policy::CollectionId;
use crate::report::{Averaged, Lead, Summary};
use crate::{Severity, Verdict};

/// What is found of an attempt, and is no subject's own.
pub struct Outside<'a> {
    pub verdict: Verdict,
    /// The open collections that must have a record, and have none.
    pub empty: Vec<CollectionId>,
    pub breaches: Vec<Breach<'a>>,
}

pub enum Breach<'a> {
    /// A record that is no subject, with its key.
    Stray(CollectionId, Option<&'a str>, &'a Record),
    /// With the pointer to a change outside `may_change`.
    Trespass(&'a Subject, &'a Record, String),
    /// A new error on another record.
    Harm(Lead),
    Gate(Lead),
}

pub struct Count {
    outside: Verdict,
    least: Sums,
    /// If every open question went the work's way.
    most: Sums,
    /// Those that are due to be asked, answered or not, each with the position of its first subject.
    pub queries: Vec<(usize, Query)>,
}

#[derive(Clone)]
struct Sums {
    named: Tally,
    /// By open collection.
    open: Vec<Averaged>,
}

impl Stage {
    pub fn outside<'a>(
        &self,
        Attempt { scope, start, current }: Attempt<'a>,
        assessment: &'a Assessment,
    ) -> Outside<'a> {
        let (program, judgement, subjects) =
            (self.judged.program(), &self.judged.judgement, &assessment.subjects);
        let is_empty = |id: &CollectionId| {
            !self.workspace().feeds[*id].optional
                && !subjects.iter().any(|subject| subject.collection == *id)
                && !current.keyless.iter().any(|(own, _)| own == id)
        };
        let empty: Vec<_> = scope.open.iter().copied().filter(is_empty).collect();
        let mut breaches: Vec<_> = strays(scope, subjects, current)
            .map(|(id, key, record)| Breach::Stray(id, key, record))
            .collect();
        for subject in subjects.iter().filter(|_| scope.may_change.is_some()) {
            let Some(record) = current.version(subject) else { continue };
            let pointers = scope.trespasses(start.records(subject), record);
            breaches.extend(pointers.into_iter().map(|pointer| Breach::Trespass(subject, record, pointer)));
        }
        for &(collection, row, rule) in &assessment.harm {
            let failures = judgement.outcome(collection, row).into_iter().flat_map(|own| &own.failures);
            let own = failures.filter(|failure| failure.rule() == rule);
            breaches.extend(own.map(|failure| Breach::Harm(Lead::Failure(collection, row, *failure))));
        }
        breaches.extend(self.gate_leads(assessment).into_iter().map(Breach::Gate));

        let severity = |breach: &Breach<'_>| match breach {
            Breach::Stray(..) | Breach::Trespass(..) => Severity::Error,
            Breach::Harm(lead) | Breach::Gate(lead) => lead.heading(program).2,
        };
        let severities = (judgement.failures.iter().map(|failure| failure.severity))
            .chain((!current.problems.is_empty() || !empty.is_empty()).then_some(Severity::Error))
            .chain(breaches.iter().map(severity))
            .chain(self.gate.approval.as_ref().map(|_| Severity::Review));
        Outside { verdict: Verdict::of(severities), empty, breaches }
    }

    /// The count of an attempt, with its subjects.
    pub(super) fn reckon(&mut self, attempt: Attempt<'_>) -> (Count, Vec<Subject>) {
        let assessment = self.assess_again(attempt.scope, attempt.start, attempt.current);
        let outside = self.outside(attempt, &assessment);
        let count = self.grader().count(attempt, &assessment, &outside, None, |_, _, _| ());
        let subjects = assessment.subjects.clone();
        self.keep(assessment, attempt.start);
        (count, subjects)
    }
}

impl Grader<'_> {
    /// `stand_in` is the outcome of the one subject, where its record was not laid. `each` gets every
    /// subject's position, outcome and tally.
    pub fn count(
        &self,
        Attempt { scope, start, current }: Attempt<'_>,
        assessment: &Assessment,
        outside: &Outside<'_>,
        mut stand_in: Option<Outcome>,
        mut each: impl FnMut(usize, Outcome, Tally),
    ) -> Count {
        let (program, judgement) = (self.stage.judged.program(), &self.stage.judged.judgement);
        let sums = Sums {
            named: Tally::of_workspace(program, &judgement.failures),
            open: vec![Averaged::default(); scope.open.len()],
        };
        let (mut least, mut most, mut queries) = (sums.clone(), sums, Vec::new());
        let mut add = |collection, outcome: &Outcome, is_starting: bool| {
            let counter = Tally::counter(program, collection);
            let (tally, open) = (counter(outcome), scope.open.iter().position(|open| *open == collection));
            let at_best = || counter(&Outcome { score: outcome.score.at_best(), ..outcome.clone() });
            least.add(tally, open, is_starting);
            most.add(if outcome.score.is_range() { at_best() } else { tally }, open, is_starting);
            tally
        };
        for (position, (subject, fired)) in assessment.subjects.iter().zip(&assessment.fired).enumerate() {
            let outcome =
                stand_in.take().map_or_else(|| self.outcome(subject, fired), |own| with_fired(own, fired));
            let is_starting = !scope.open.is_empty() && !start.records(subject).is_empty();
            let tally = add(subject.collection, &outcome, is_starting);
            if outside.verdict != Verdict::Reject && self.stage.asks_questions {
                queries.extend(self.queries(subject, &outcome).into_iter().map(|query| (position, query)));
            }
            each(position, outcome, tally);
        }
        // Writing nothing, or a record with no key, earns none of the points that a record could.
        let keyless = current.keyless.iter().map(|(id, _)| id).filter(|id| scope.open.contains(id));
        keyless.chain(&outside.empty).for_each(|id| _ = add(*id, &Outcome::default(), false));
        if queries.len() > 1 {
            let mut seen = HashSet::default();
            queries.retain(|(_, query)| seen.insert(query.id));
        }
        Count { outside: outside.verdict, least, most, queries }
    }
}

impl Count {
    /// `findings` are by severity.
    pub fn summary(&self, stage: &Stage, findings: [usize; 3]) -> Summary {
        self.least.summary(stage, self.outside, findings)
    }

    pub fn at_best(&self, stage: &Stage) -> Summary {
        self.most.summary(stage, self.outside, [0; 3])
    }
}

impl Sums {
    fn add(&mut self, tally: Tally, open: Option<usize>, is_starting: bool) {
        let Some(open) = open else { return self.named = self.named + tally };
        let Averaged { all, starting } = &mut self.open[open];
        *all = *all + tally;
        if is_starting {
            *starting = *starting + tally;
        }
    }

    fn summary(&self, stage: &Stage, outside: Verdict, findings: [usize; 3]) -> Summary {
        Summary::new(&stage.workspace().manifest.rewards, self.named, &self.open, outside, findings)
    }
}

/// The records of a draft that are no subjects, with their keys.
pub fn strays<'d>(
    scope: &Scope,
    subjects: &[Subject],
    draft: &'d Draft,
) -> impl Iterator<Item = (CollectionId, Option<&'d str>, &'d Record)> {
    // Most drafts hold just their subjects, in order.
    let same = draft.keys.iter().zip(subjects).take_while(|((own, _), subject)| own.id() == subject.id());
    let rest = &draft.keys[same.count()..];
    let wanted: HashSet<_> = subjects.iter().filter(|_| !rest.is_empty()).map(Subject::id).collect();
    let keyed = rest.iter().filter(move |(subject, _)| !wanted.contains(&subject.id()));
    let keyed = keyed
        .map(|(subject, _)| (subject.collection, Some(subject.name.as_str()), &draft.records(subject)[0]));
    let keyless = draft.keyless.iter().filter(|(collection, _)| !scope.open.contains(collection));
    keyed.chain(keyless.map(|(collection, record)| (*collection, None, record)))
}
