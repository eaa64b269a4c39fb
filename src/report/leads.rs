//! Findings before they have words, in blocks that threads can take, and the step that words them.

use std::ops::Range;

use super::{Excerpted, Finding, Judged, RecordResult};
use crate::diagnostic::Severity;
use crate::engine::{Evaluator, Explanation, Failure, Outcome, Row, RowState, Tally};
use crate::facts::{Flaw, Record};
use crate::materials::{Place, Source};
use crate::policy::{CollectionId, Layer, Program, RuleId};

const BLOCK_ROWS: usize = 1024;

#[derive(Clone)]
pub(super) enum Block {
    /// Findings that belong to no record.
    General,
    Rows(CollectionId, Range<Row>),
}

pub enum Lead {
    /// A position in the problems.
    File(usize, CollectionId, &'static str),
    Workspace(Failure),
    Sunset(RuleId),
    Flaw(CollectionId, Row, Box<Flaw>),
    Failure(CollectionId, Row, Failure),
    /// A framework finding about a record that is in no table, or that is missing.
    Apart(CollectionId, Box<(Option<String>, Option<Record>, Flaw)>),
}

impl Lead {
    pub fn of_state(collection: CollectionId, row: Row, state: RowState) -> impl Iterator<Item = Self> {
        let failures = state.outcome.into_iter().flat_map(|outcome| outcome.failures);
        let flaws = state.flaws.into_iter().map(move |flaw| Self::Flaw(collection, row, Box::new(flaw)));
        flaws.chain(failures.map(move |failure| Self::Failure(collection, row, failure)))
    }

    /// The rule's name, the layer and the severity.
    pub fn heading<'p>(&self, program: &'p Program) -> (&'p str, Layer, Severity) {
        let of_rule =
            |rule: RuleId, severity| (program.rules[rule].name.as_str(), program.rules[rule].layer, severity);
        match self {
            Self::File(_, _, rule) => (rule, Layer::Framework, Severity::Error),
            Self::Flaw(_, _, flaw) => (flaw.rule, Layer::Framework, Severity::Error),
            Self::Apart(_, apart) => (apart.2.rule, Layer::Framework, Severity::Error),
            Self::Workspace(failure) | Self::Failure(_, _, failure) => {
                of_rule(failure.rule(), failure.severity)
            }
            Self::Sunset(rule) => of_rule(*rule, Severity::Warning),
        }
    }

    pub fn collection(&self) -> Option<CollectionId> {
        match self {
            Self::File(_, collection, _)
            | Self::Apart(collection, _)
            | Self::Flaw(collection, ..)
            | Self::Failure(collection, ..) => Some(*collection),
            Self::Workspace(_) | Self::Sunset(_) => None,
        }
    }

    pub fn row(&self) -> Option<Row> {
        if let Self::Flaw(_, row, _) | Self::Failure(_, row, _) = self { Some(*row) } else { None }
    }
}

impl Judged {
    pub(super) fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::General];
        if let Some(focus) = &self.focus {
            blocks.extend(focus.iter().map(|(collection, row)| Block::Rows(*collection, *row..row + 1)));
            return blocks;
        }
        for (collection, table) in self.judgement.data.tables.iter().enumerate() {
            let rows = |start: usize| start as Row..table.len().min(start + BLOCK_ROWS) as Row;
            blocks.extend(
                (0..table.len()).step_by(BLOCK_ROWS).map(|start| Block::Rows(collection, rows(start))),
            );
        }
        blocks
    }

    pub(super) fn leads(&self) -> impl Iterator<Item = Lead> {
        self.blocks().into_iter().flat_map(|block| self.leads_in(&block))
    }

    pub(super) fn leads_in(&self, block: &Block) -> Vec<Lead> {
        let (program, judgement) = (self.program(), &self.judgement);
        let mut leads = Vec::new();
        let Block::Rows(collection, rows) = block.clone() else {
            leads.extend(
                self.problems
                    .iter()
                    .enumerate()
                    .map(|(at, problem)| Lead::File(at, problem.collection, problem.rule)),
            );
            leads.extend(judgement.failures.iter().copied().map(Lead::Workspace));
            let overdue = |rule: &RuleId| {
                program.rules[*rule].sunset.is_some_and(|sunset| sunset < judgement.data.today)
            };
            leads.extend((0..program.rules.len()).filter(overdue).map(Lead::Sunset));
            return leads;
        };
        for row in rows {
            if !judgement.data.tables[collection].is_sound(row) {
                leads.extend(Lead::of_state(collection, row, judgement.state(program, collection, row)));
            } else if let Some(outcome) = judgement.outcome(collection, row) {
                leads.extend(outcome.failures.iter().map(|failure| Lead::Failure(collection, row, *failure)));
            }
        }
        leads
    }

    /// The findings that belong to no record.
    pub fn general_leads(&self) -> Vec<Lead> {
        self.leads_in(&Block::General)
    }

    pub fn narrate(&self, wanted: impl Fn(&Lead) -> bool) -> impl Iterator<Item = Finding> {
        let mut narrator = Narrator::new(self);
        self.leads().filter(wanted).map(move |lead| narrator.finding(&lead))
    }

    pub fn material_problems(&self) -> impl Iterator<Item = Finding> {
        let program = self.program();
        self.narrate(|lead| {
            lead.heading(program).1 == Layer::Framework
                && lead.collection().is_some_and(|id| !program.collections[id].is_output)
        })
    }

    pub(super) fn subjects_in(
        &self,
        block: &Block,
    ) -> impl Iterator<Item = (CollectionId, Row, &Outcome)> + use<'_> {
        let (collection, rows) = match block.clone() {
            Block::Rows(collection, rows) if self.program().collections[collection].is_output => {
                (collection, rows)
            }
            _ => (0, 0..0),
        };
        rows.filter_map(move |row| Some((collection, row, self.judgement.outcome(collection, row)?)))
    }

    pub(super) fn results_in(&self, block: &Block) -> Vec<RecordResult> {
        let Block::Rows(collection, _) = block else { return Vec::new() };
        let tally = Tally::counter(self.program(), *collection);
        self.subjects_in(block)
            .map(|(collection, row, outcome)| {
                self.result(collection, self.key(collection, row), outcome, tally(outcome))
            })
            .collect()
    }

    pub fn result(
        &self,
        collection: CollectionId,
        key: Option<String>,
        outcome: &Outcome,
        tally: Tally,
    ) -> RecordResult {
        RecordResult {
            collection: self.program().collections[collection].name.clone(),
            key,
            verdict: outcome.verdict(),
            points: tally.points(&self.workspace.0.manifest.rewards),
            score: outcome.score.low(),
            score_high: outcome.score.is_range().then(|| outcome.score.high()),
        }
    }

    pub fn key(&self, collection: CollectionId, row: Row) -> Option<String> {
        let key = self.judgement.data.key(self.program(), collection, row)?;
        Some(key.as_text().map_or_else(|| key.to_string(), str::to_owned))
    }
}

/// Gives leads their words and places.
pub struct Narrator<'r> {
    judged: &'r Judged,
    evaluator: Evaluator<'r>,
    /// Stands in for the judgement's outcome of the record whose leads come next.
    pub outcome: Option<Outcome>,
}

/// What a finding underlines.
enum Mark<'r> {
    Nothing,
    Source(&'r Source, Place),
    Rule(RuleId),
}

impl<'r> Narrator<'r> {
    pub fn new(judged: &'r Judged) -> Self {
        Self::with_evaluator(judged, Evaluator::new(judged.program(), &judged.judgement.data))
    }

    pub fn with_evaluator(judged: &'r Judged, evaluator: Evaluator<'r>) -> Self {
        Self { judged, evaluator, outcome: None }
    }

    pub fn finding(&mut self, lead: &Lead) -> Finding {
        let (explanation, mark) = self.explain(lead);
        self.assemble(lead, explanation, mark)
    }

    pub fn finding_with_excerpt(&mut self, lead: &Lead) -> Excerpted {
        let (explanation, mark) = self.explain(lead);
        let excerpt = match &mark {
            Mark::Nothing => None,
            Mark::Source(source, place) => source.excerpt(place),
            Mark::Rule(rule) => Some(self.judged.program().rules[*rule].excerpt.clone()),
        };
        (self.assemble(lead, explanation, mark), excerpt)
    }

    fn explain(&mut self, lead: &Lead) -> (Explanation, Mark<'r>) {
        let judged = self.judged;
        let record = |collection: &CollectionId, row: &Row| {
            Some(judged.judgement.data.tables[*collection].record(*row))
        };
        let of_flaw = |record, flaw: &Flaw| {
            let Flaw { rule, pointer, message, hint } = flaw.clone();
            (record, Explanation { message, hint, pointer }, rule == Flaw::REPEATED_FIELD)
        };
        let (record, explanation, last) = match lead {
            Lead::File(at, ..) => {
                let file = &judged.problems[*at];
                let source = file.source.map(|source| &*judged.sources[source]);
                let mark = source.map_or(Mark::Nothing, |source| {
                    Mark::Source(source, source.place_of_problem(&file.problem))
                });
                return (
                    Explanation {
                        message: file.problem.message.clone(),
                        hint: file.problem.hint.clone(),
                        pointer: String::new(),
                    },
                    mark,
                );
            }
            Lead::Workspace(failure) => {
                return (self.evaluator.explain_workspace(*failure), Mark::Rule(failure.rule()));
            }
            Lead::Sunset(id) => {
                let rule = &judged.program().rules[*id];
                let day = rule.sunset.map(|day| day.to_string()).unwrap_or_default();
                let hint = format!(
                    "{} should renew or retire it; it still runs",
                    rule.owner.as_deref().unwrap_or("its owner")
                );
                let message = format!("this rule was due for another look on {day}");
                return (Explanation { message, hint: Some(hint), pointer: String::new() }, Mark::Rule(*id));
            }
            Lead::Flaw(collection, row, flaw) => of_flaw(record(collection, row), flaw),
            Lead::Apart(_, apart) => of_flaw(apart.1.as_ref(), &apart.2),
            Lead::Failure(collection, row, failure) => {
                let outcome = self
                    .outcome
                    .as_ref()
                    .unwrap_or_else(|| &judged.judgement.outcomes[*collection][*row as usize]);
                (record(collection, row), self.evaluator.explain(*collection, *row, outcome, *failure), false)
            }
        };
        let mark = record.and_then(|record| {
            let source = &*judged.sources[record.origin()?.0.source];
            Some(Mark::Source(source, source.place_in(record, &explanation.pointer, last)?))
        });
        (explanation, mark.unwrap_or(Mark::Nothing))
    }

    fn assemble(
        &self,
        lead: &Lead,
        Explanation { message, hint, pointer }: Explanation,
        mark: Mark<'_>,
    ) -> Finding {
        let program = self.judged.program();
        let (rule, layer, severity) = lead.heading(program);
        let reviewer = match lead {
            Lead::Failure(_, _, failure) if failure.fault.is_none() => {
                program.rules[failure.rule()].reviewer()
            }
            _ => None,
        };
        Finding {
            rule: rule.to_owned(),
            layer,
            severity,
            collection: lead.collection().map(|collection| program.collections[collection].name.clone()),
            key: match lead {
                Lead::Apart(_, apart) => apart.0.clone(),
                _ => lead
                    .collection()
                    .zip(lead.row())
                    .and_then(|(collection, row)| self.judged.key(collection, row)),
            },
            pointer,
            message,
            hint,
            reviewer: reviewer.map(str::to_owned),
            at: match mark {
                Mark::Nothing => None,
                Mark::Source(_, place) => Some(place.location),
                Mark::Rule(rule) => Some(program.rules[rule].location.clone()),
            },
        }
    }
}
