//! An episode's report: words for its subjects' findings, and for those that only an episode has.

use super::count::Breach;
use super::grader::Grader;
use super::{Assessment, Attempt, Draft, Scope, Stage, Subject};
use crate::diagnostic::{clip, listing};
use crate::engine::{Failure, Outcome, Query, RowState, Tally};
use crate::facts::{Flaw, Record};
use crate::policy::CollectionId;
use crate::report::{Body, Excerpted, Judged, Lead, Narrator};
use crate::workspace::FileProblem;
use crate::{Finding, Layer, Number, RecordResult, Report, Severity};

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
        let graded = self.word(Attempt { scope, start, current }, &assessment);
        self.keep(assessment, start);
        graded
    }

    fn word(&mut self, attempt: Attempt<'_>, assessment: &Assessment) -> Graded {
        let (Attempt { scope, current, .. }, outside) = (attempt, self.outside(attempt, assessment));
        let no_records = |id: &CollectionId| {
            FileProblem::no_records(*id, &self.workspace().program.collections[*id], None, "")
        };
        let problems = current.problems.iter().cloned().chain(outside.empty.iter().map(no_records));
        self.show(current, problems.collect());

        let (grader, mut subjects) = (self.grader(), Vec::new());
        let mut sheet = Sheet::new(self, &grader, scope);
        self.judged.general_leads().iter().for_each(|lead| _ = sheet.add(lead));
        outside.breaches.iter().for_each(|breach| sheet.breach(breach));
        sheet.findings.extend(self.gate.call_for_approval().map(|finding| (finding, None)));
        let count = grader.count(attempt, assessment, &outside, None, |position, outcome, tally| {
            let subject = &assessment.subjects[position];
            sheet.subject(subject, &assessment.fired[position], &outcome, tally);
            subjects.push((subject.clone(), outcome));
        });
        current.keyless.iter().for_each(|(collection, record)| sheet.keyless(*collection, record));
        sheet.explain_old_errors(assessment);

        let (Sheet { findings, records, .. }, mut counts) = (sheet, [0; 3]);
        findings.iter().for_each(|(finding, _)| counts[finding.severity as usize] += 1);
        let (summary, best) = (count.summary(self, counts), count.at_best(self));
        let report = Report::new(self.judged.workspace.clone(), summary, Body::Listed { findings, records });
        Graded { report, subjects, queries: count.queries, at_best: (best.points, best.quality) }
    }
}

struct Sheet<'s> {
    stage: &'s Stage,
    judged: &'s Judged,
    scope: &'s Scope,
    narrator: Narrator<'s>,
    findings: Vec<Excerpted>,
    records: Vec<RecordResult>,
    grader: &'s Grader<'s>,
}

impl<'s> Sheet<'s> {
    fn new(stage: &'s Stage, grader: &'s Grader<'s>, scope: &'s Scope) -> Self {
        let (judged, narrator) = (&stage.judged, grader.narrator());
        Self { stage, judged, scope, narrator, findings: Vec::new(), records: Vec::new(), grader }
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

    fn breach(&mut self, breach: &Breach<'_>) {
        let out_of_scope =
            |pointer, message, hint| Flaw { rule: Flaw::OUT_OF_SCOPE, pointer, message, hint: Some(hint) };
        match *breach {
            Breach::Stray(collection, key, record) => {
                let own = self.scope.named.iter().filter(|subject| subject.collection == collection);
                let own: Vec<_> = own.map(|subject| clip(&subject.name)).collect();
                let hint = match (own.is_empty(), self.scope.open.contains(&collection)) {
                    (_, true) => {
                        "the workspace has a record with this key already; give yours another".to_owned()
                    }
                    (true, _) => "remove it".to_owned(),
                    _ => format!("remove it, or mend its key; the subjects are {}", listing(own)),
                };
                let message = "this record is no subject of the task".to_owned();
                self.add_apart(collection, key, Some(record), out_of_scope(String::new(), message, hint));
            }
            Breach::Trespass(subject, record, ref pointer) => {
                let allowed = listing(self.scope.may_change.iter().flatten());
                let message =
                    format!("`{}` has changed, but the task may change only [{allowed}]", clip(pointer));
                let flaw = out_of_scope(pointer.clone(), message, "put it back as it started".to_owned());
                self.add_apart(subject.collection, Some(&subject.name), Some(record), flaw);
            }
            Breach::Harm(ref lead) => {
                let hint = "this record is not yours, but it had no such error before your change";
                self.add(lead).hint = Some(hint.to_owned());
            }
            Breach::Gate(ref lead) => _ = self.add(lead),
        }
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

    fn subject(&mut self, subject: &Subject, fired: &[Failure], outcome: &Outcome, tally: Tally) {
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
        let own = if fired.is_empty() { outcome.clone() } else { self.grader.outcome(subject, &[]) };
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
        self.records.push(self.judged.result(collection, Some(subject.name.clone()), outcome, tally));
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
            let tally = Tally::counter(program, collection)(&Outcome::default());
            self.records.push(self.judged.result(collection, None, &Outcome::default(), tally));
        }
    }
}
