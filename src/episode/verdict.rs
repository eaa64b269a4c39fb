//! An episode's report: its subjects, and the errors that only an episode has.

use foldhash::HashSet;

use super::grader::Grader;
use super::{Assessment, Draft, Scope, Stage, Subject};
use crate::diagnostic::{clip, listing};
use crate::engine::{Failure, Outcome, Query, RowState, Tally};
use crate::facts::{Flaw, Record};
use crate::policy::CollectionId;
use crate::report::{Averaged, Body, Excerpted, Judged, Lead, Narrator, Summary};
use crate::workspace::FileProblem;
use crate::{Finding, Layer, Number, RecordResult, Report, Severity, Verdict};

/// A report, with what its `judge` questions leave open.
pub struct Graded {
    pub report: Report,
    pub subjects: Vec<(Subject, Outcome)>,
    /// Those that are due to be asked, answered or not, each with the position of its first subject.
    pub queries: Vec<(usize, Query)>,
    /// The points and the quality if every open question went the work's way.
    pub at_best: (Number, Number),
}

impl Stage {
    pub fn report(&mut self, scope: &Scope, start: &Draft, current: &Draft) -> Report {
        self.grade(scope, start, current).report
    }

    pub fn grade(&mut self, scope: &Scope, start: &Draft, current: &Draft) -> Graded {
        let assessment = self.assess_again(scope, start, current);
        let is_empty = |collection: &&CollectionId| {
            !assessment.subjects.iter().any(|subject| subject.collection == **collection)
                && !current.keyless.iter().any(|(own, _)| own == *collection)
        };
        let empty: Vec<_> = scope
            .open
            .iter()
            .filter(is_empty)
            .filter(|id| !self.workspace().feeds[**id].optional)
            .copied()
            .collect();
        let no_records = |id: &CollectionId| {
            FileProblem::no_records(*id, &self.workspace().program.collections[*id], None, "")
        };
        self.show(current, current.problems.iter().cloned().chain(empty.iter().map(no_records)).collect());

        let grader = self.grader();
        let mut sheet = Sheet::new(self, &grader, scope);
        sheet.outside_errors(&assessment, start, current);
        let outside = Verdict::of(sheet.findings.iter().map(|(finding, _)| finding.severity));
        let mut subjects = Vec::new();
        for (subject, fired) in assessment.subjects.iter().cloned().zip(&assessment.fired) {
            let outcome = sheet.subject(&subject, fired, !start.records(&subject).is_empty());
            subjects.push((subject, outcome));
        }
        for (collection, record) in &current.keyless {
            sheet.keyless(*collection, record);
        }
        sheet.explain_old_errors(&assessment);
        // Writing nothing earns none of the points that a record could.
        empty.into_iter().for_each(|collection| _ = sheet.count(collection, &Outcome::default(), false));
        let (mut queries, mut seen) = (Vec::new(), HashSet::default());
        for (position, (subject, outcome)) in
            subjects.iter().enumerate().filter(|_| outside != Verdict::Reject)
        {
            let new = grader.queries(subject, outcome).into_iter().filter(|query| seen.insert(query.id));
            queries.extend(new.map(|query| (position, query)));
        }
        let best = sheet.at_best.summary(self, outside, [0; 3]);
        let report = sheet.finish(outside);
        self.keep(assessment, start);
        Graded { report, subjects, queries, at_best: (best.points, best.quality) }
    }
}

/// The records of a draft that are no subjects, with their keys.
pub fn strays<'d>(
    scope: &Scope,
    subjects: &[Subject],
    draft: &'d Draft,
) -> impl Iterator<Item = (CollectionId, Option<&'d str>, &'d Record)> {
    let wanted: HashSet<_> = subjects.iter().map(Subject::id).collect();
    let keyed = draft.keys.iter().filter(move |(subject, _)| !wanted.contains(&subject.id()));
    let keyed = keyed
        .map(|(subject, _)| (subject.collection, Some(subject.name.as_str()), &draft.records(subject)[0]));
    let keyless = draft.keyless.iter().filter(|(collection, _)| !scope.open.contains(collection));
    keyed.chain(keyless.map(|(collection, record)| (*collection, None, record)))
}

struct Sheet<'s> {
    stage: &'s Stage,
    judged: &'s Judged,
    scope: &'s Scope,
    narrator: Narrator<'s>,
    findings: Vec<Excerpted>,
    records: Vec<RecordResult>,
    grader: &'s Grader<'s>,
    sums: Sums,
    at_best: Sums,
}

#[derive(Clone)]
pub struct Sums {
    named: Tally,
    /// By open collection.
    open: Vec<Averaged>,
}

impl Sums {
    /// Of the whole-workspace assertions, before any subject.
    pub fn new(stage: &Stage, scope: &Scope) -> Self {
        Self {
            named: Tally::of_workspace(stage.judged.program(), &stage.judged.judgement.failures),
            open: vec![Averaged::default(); scope.open.len()],
        }
    }

    pub fn add(&mut self, tally: Tally, open: Option<usize>, is_starting: bool) {
        let Some(open) = open else { return self.named = self.named + tally };
        let Averaged { all, starting } = &mut self.open[open];
        *all = *all + tally;
        if is_starting {
            *starting = *starting + tally;
        }
    }

    pub fn summary(&self, stage: &Stage, outside: Verdict, findings: [usize; 3]) -> Summary {
        Summary::new(&stage.workspace().manifest.rewards, self.named, &self.open, outside, findings)
    }
}

impl<'s> Sheet<'s> {
    fn new(stage: &'s Stage, grader: &'s Grader<'s>, scope: &'s Scope) -> Self {
        let (judged, sums) = (&stage.judged, Sums::new(stage, scope));
        Self {
            stage,
            judged,
            scope,
            narrator: grader.narrator(),
            findings: Vec::new(),
            records: Vec::new(),
            grader,
            at_best: sums.clone(),
            sums,
        }
    }

    fn add(&mut self, lead: &Lead) -> &mut Finding {
        &mut self.findings.push_mut(self.narrator.finding_with_excerpt(lead)).0
    }

    fn add_apart(
        &mut self,
        collection: CollectionId,
        key: Option<&str>,
        record: Option<&Record>,
        flaw: Flaw,
    ) -> &mut Finding {
        self.add(&Lead::Apart(collection, Box::new((key.map(str::to_owned), record.cloned(), flaw))))
    }

    fn outside_errors(&mut self, assessment: &Assessment, start: &Draft, current: &Draft) {
        self.judged.general_leads().iter().for_each(|lead| _ = self.add(lead));
        let out_of_scope =
            |pointer, message, hint| Flaw { rule: Flaw::OUT_OF_SCOPE, pointer, message, hint: Some(hint) };
        for (collection, key, record) in strays(self.scope, &assessment.subjects, current) {
            let own: Vec<_> = self
                .scope
                .named
                .iter()
                .filter(|subject| subject.collection == collection)
                .map(|subject| clip(&subject.name))
                .collect();
            let hint = match (own.is_empty(), self.scope.open.contains(&collection)) {
                (_, true) => {
                    "the workspace has a record with this key already; give yours another".to_owned()
                }
                (true, _) => "remove it".to_owned(),
                _ => format!("remove it, or mend its key; the subjects are {}", listing(own)),
            };
            self.add_apart(
                collection,
                key,
                Some(record),
                out_of_scope(String::new(), "this record is no subject of the task".to_owned(), hint),
            );
        }
        for subject in &assessment.subjects {
            let Some(record) = current.version(subject) else { continue };
            for pointer in self.scope.trespasses(start.records(subject), record) {
                let allowed = self.scope.may_change.iter().flatten();
                let message = format!(
                    "`{}` has changed, but the task may change only [{}]",
                    clip(&pointer),
                    listing(allowed)
                );
                self.add_apart(
                    subject.collection,
                    Some(&subject.name),
                    Some(record),
                    out_of_scope(pointer, message, "put it back as it started".to_owned()),
                );
            }
        }
        for &(collection, row, rule) in &assessment.harm {
            let failures = self
                .judged
                .judgement
                .outcome(collection, row)
                .into_iter()
                .flat_map(|outcome| &outcome.failures);
            for failure in failures.filter(|failure| failure.rule() == rule) {
                let hint = "this record is not yours, but it had no such error before your change";
                self.add(&Lead::Failure(collection, row, *failure)).hint = Some(hint.to_owned());
            }
        }
        self.stage.gate_leads(assessment).iter().for_each(|lead| _ = self.add(lead));
        self.findings.extend(self.stage.gate.call_for_approval().map(|finding| (finding, None)));
    }

    /// Where nothing else is wrong, the task may be one that no agent can finish.
    fn explain_old_errors(&mut self, assessment: &Assessment) {
        const WHY: &str = "this rule is about the whole workspace, so it rejects the episode though it failed at the \
            start; if the subjects cannot mend it, escalate: it should be a rule for each record, as in `for r in receipts`";
        let rules = &self.judged.program().rules;
        let is_old = |finding: &Finding| {
            assessment.failed_at_start.iter().any(|rule| rules[*rule].name == finding.rule)
        };
        let findings = self.findings.iter_mut().map(|(finding, _)| finding);
        let errors: Vec<_> = findings.filter(|finding| finding.severity == Severity::Error).collect();
        if self.scope.open.is_empty() && errors.iter().all(|finding| is_old(finding)) {
            for Finding { hint, .. } in errors {
                *hint = Some(hint.as_ref().map_or_else(|| WHY.to_owned(), |own| format!("{own} ({WHY})")));
            }
        }
    }

    fn subject(&mut self, subject: &Subject, fired: &[Failure], is_starting: bool) -> Outcome {
        let (program, collection, rows) =
            (self.judged.program(), subject.collection, self.stage.rows(subject));
        if rows.is_empty() {
            let hint = format!("write it in `{}`", self.stage.workspace().feeds[collection].pattern.text());
            let flaw = Flaw {
                rule: Flaw::MISSING_SUBJECT,
                pointer: String::new(),
                message: "this subject of the task is missing".to_owned(),
                hint: Some(hint),
            };
            self.add_apart(collection, Some(&subject.name), None, flaw);
        }
        let own = self.grader.outcome(subject, &[]);
        let outcome = if fired.is_empty() { own.clone() } else { self.grader.outcome(subject, fired) };
        self.narrator.outcome = Some(own.clone());
        for &row in &rows {
            let flaws = self.judged.judgement.data.flaws(program, collection, row).into_owned();
            Lead::of_state(collection, row, RowState { outcome: Some(own.clone()), flaws })
                .for_each(|lead| _ = self.add(&lead));
        }
        for failure in &outcome.failures[own.failures.len()..] {
            let (rule, record) = (
                &program.rules[failure.rule()],
                rows.first().map(|row| self.judged.judgement.data.tables[collection].record(*row)),
            );
            let message = format!(
                "this rule fired on the starting record, so {} must still decide",
                rule.reviewer().unwrap_or("a person")
            );
            let finding = self.add_apart(
                collection,
                Some(&subject.name),
                record,
                Flaw::schema(String::new(), message, None),
            );
            (finding.rule, finding.layer, finding.severity) =
                (rule.name.clone(), Layer::Hitl, Severity::Review);
            finding.reviewer = rule.reviewer().map(str::to_owned);
        }
        let tally = self.count(collection, &outcome, is_starting);
        self.records.push(self.judged.result(collection, Some(subject.name.clone()), &outcome, tally));
        outcome
    }

    fn keyless(&mut self, collection: CollectionId, record: &Record) {
        let program = self.judged.program();
        let mut flaws = self.stage.workspace().feeds[collection].framework.flaws(record);
        if flaws.is_empty() {
            flaws.extend(
                program.collections[collection].key.map(|key| Flaw::missing_key(program.field_name(key))),
            );
        }
        flaws.into_iter().for_each(|flaw| _ = self.add_apart(collection, None, Some(record), flaw));
        if self.scope.open.contains(&collection) {
            let tally = self.count(collection, &Outcome::default(), false);
            self.records.push(self.judged.result(collection, None, &Outcome::default(), tally));
        }
    }

    fn count(&mut self, collection: CollectionId, outcome: &Outcome, is_starting: bool) -> Tally {
        let count = Tally::counter(self.judged.program(), collection);
        let (tally, open) = (count(outcome), self.scope.open.iter().position(|open| *open == collection));
        let at_best = || count(&Outcome { score: outcome.score.at_best(), ..outcome.clone() });
        self.sums.add(tally, open, is_starting);
        self.at_best.add(if outcome.score.is_range() { at_best() } else { tally }, open, is_starting);
        tally
    }

    fn finish(self, outside: Verdict) -> Report {
        let mut counts = [0; 3];
        self.findings.iter().for_each(|(finding, _)| counts[finding.severity as usize] += 1);
        let summary = self.sums.summary(self.stage, outside, counts);
        Report::new(
            self.judged.workspace.clone(),
            summary,
            Body::Listed { findings: self.findings, records: self.records },
        )
    }
}
