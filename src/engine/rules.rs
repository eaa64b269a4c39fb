//! Runs rules on a record.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::evaluate::{Evaluated, Evaluator};
use super::index::Members;
use super::readers::Reader;
use super::{Failure, Outcome, Row, Score};
use crate::diagnostic::Severity;
use crate::facts::{Fault, Key, Stored};
use crate::limits;
use crate::policy::{Body, Check, CollectionId, Expr, IndexId, IndexRole, IndexSet, Layer, RuleId, Test};

/// Rows that are best judged together.
pub const BLOCK: usize = 64;

/// How a record has fared under the rules so far.
pub(super) struct Standing {
    pub failures: SmallVec<Failure, 2>,
    pub score: Score,
}

impl Default for Standing {
    fn default() -> Self {
        Self { failures: SmallVec::new(), score: Score::FULL }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Passed,
    /// A `when` did not hold, which counts as passed.
    Exempt,
    Failed(Failure),
}

impl Ruling {
    pub fn failure(self) -> Option<Failure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    pub(super) fn failed(rule: RuleId, part: Option<usize>, cause: Result<Severity, Fault>) -> Self {
        let (severity, fault) = (cause.unwrap_or(Severity::Error), cause.err());
        Self::Failed(Failure { rule: rule as u32, part: part.map(|part| part as u32), fault, severity })
    }
}

impl<'a> Evaluator<'a> {
    /// Judges a few rows a rule at a time, which lets their reads from memory overlap.
    /// `observe` sees each ruling but those that were settled when a record was condensed.
    pub fn judge(
        &mut self,
        collection: CollectionId,
        rows: &[Row],
        observe: impl FnMut(RuleId, Ruling),
    ) -> impl Iterator<Item = Outcome> {
        self.judge_but_validators_of(collection, rows, |_| false, observe)
    }

    /// `is_valid` names rows that are known to pass every validator.
    pub(super) fn judge_but_validators_of(
        &mut self,
        collection: CollectionId,
        rows: &[Row],
        is_valid: impl Fn(Row) -> bool,
        mut observe: impl FnMut(RuleId, Ruling),
    ) -> impl Iterator<Item = Outcome> {
        let table = &self.data.tables[collection];
        self.standings.clear();
        self.standings.resize_with(rows.len(), Standing::default);
        let sound = || rows.iter().copied().enumerate().filter(|(_, row)| table.is_sound(*row));
        let all: SmallVec<_, BLOCK> = sound().collect();
        if rows.len() == BLOCK {
            self.look_ahead(collection, &all);
        }
        let whole: SmallVec<_, BLOCK> =
            sound().filter(|(_, row)| !table.record(*row).is_condensed() && !is_valid(*row)).collect();
        for &rule in &self.program.collections[collection].rules {
            for &(position, row) in
                if self.program.rules[rule].layer == Layer::Validator { &whole } else { &all }
            {
                self.set_subject(collection, row);
                self.read_as(Reader::Record(collection as u32, row));
                self.standing = position;
                let ruling = self.run(rule, limits::RECORD_STEPS);
                if let Ruling::Failed(failure) = ruling {
                    self.standings[position].failures.push(failure);
                }
                observe(rule, ruling);
            }
        }
        self.standings.iter().zip(rows).map(|(standing, row)| match table.is_sound(*row) {
            true => {
                Outcome { failures: standing.failures.as_slice().into(), score: standing.score, judged: true }
            }
            false => Outcome::default(),
        })
    }

    /// Whether a sound record's outcome stands after these indexes have changed, going by the assertions that
    /// probe them. Where a rubric or a hitl rule does, it is taken not to.
    pub(super) fn outcome_stands(
        &mut self,
        collection: CollectionId,
        row: Row,
        outcome: &Outcome,
        changed: IndexSet,
    ) -> bool {
        let program = self.program;
        self.set_subject(collection, row);
        self.read_as(Reader::Record(collection as u32, row));
        let mut affected = program.collections[collection]
            .rules
            .iter()
            .filter(|rule| program.rules[**rule].probes.meets(changed));
        affected.all(|&rule| {
            let before = outcome.failures.iter().find(|failure| failure.rule() == rule).copied();
            program.rules[rule].layer == Layer::Assertion
                && self.run(rule, limits::RECORD_STEPS).failure() == before
        })
    }

    pub fn judge_workspace(&mut self, rule: RuleId) -> Ruling {
        self.read_as(Reader::Workspace(rule as u32));
        self.run(rule, limits::SHARED_STEPS)
    }

    /// The sound records in each group that a record's rules probe, or that it is compared within.
    pub(super) fn groups_read(&mut self, collection: CollectionId, row: Row) -> Vec<(IndexId, Vec<Row>)> {
        self.judge(collection, &[row], |_, _| ()).for_each(drop);
        let (program, data) = (self.program, self.data);
        let probed = self
            .reads
            .iter()
            .map(|read| (read.index as IndexId, data.indexes[read.index as usize].row_with(read.key, 0)));
        let plans = program.indexes.iter().enumerate();
        let own = plans
            .filter(|(_, plan)| plan.collection == collection && plan.is_read_by_members)
            .map(|(index, _)| (index, Some(row)));
        let groups: BTreeSet<_> = probed.chain(own).collect();
        let members =
            |(index, member)| Some((index, data.members(program, index, member).ok()?.rows().to_vec()));
        let mut found = BTreeMap::<_, BTreeSet<_>>::new();
        for (index, key) in self.reads.iter().map(|read| (read.index as IndexId, read.key)) {
            if let Some(search) = &data.searches[index] {
                found.entry(index).or_default().extend(search.rows_read(key));
            }
        }
        let found = found.into_iter().map(|(index, rows)| (index, rows.into_iter().collect()));
        groups.into_iter().filter_map(members).chain(found).collect()
    }

    #[inline]
    pub(super) fn run(&mut self, id: RuleId, steps: u64) -> Ruling {
        self.begin_rule(steps);
        let rule = &self.program.rules[id];
        match &rule.body {
            Body::Checks { conditions, checks } => self.run_checks(id, rule.severity, conditions, checks),
            Body::Rubric(rubric) => self.run_rubric(id, rubric),
            Body::Review { condition, .. } => match self.test(condition) {
                Ok(false) => Ruling::Passed,
                Ok(true) => self.call_for_review(id),
                Err(fault) => Ruling::failed(id, None, Err(fault)),
            },
        }
    }

    pub(super) fn call_for_review(&self, rule: RuleId) -> Ruling {
        if self.is_approved(rule) { Ruling::Passed } else { Ruling::failed(rule, None, Ok(Severity::Review)) }
    }

    #[inline]
    fn run_checks(
        &mut self,
        rule: RuleId,
        severity: Severity,
        conditions: &'a [Expr],
        checks: &'a [Check],
    ) -> Ruling {
        match self.all_hold(conditions) {
            Ok(true) => {}
            Ok(false) => return Ruling::Exempt,
            Err(fault) => return Ruling::failed(rule, None, Err(fault)),
        }
        for (part, check) in checks.iter().enumerate() {
            match self.holds(&check.test) {
                Ok(true) => {}
                failed => return Ruling::failed(rule, Some(part), failed.map(|_| severity)),
            }
        }
        Ruling::Passed
    }

    #[inline]
    pub(super) fn holds(&mut self, test: &'a Test) -> Evaluated<bool> {
        match test {
            Test::Require(condition) => self.test(condition),
            Test::Unique(_, index) => Ok(!matches!(self.sharers(*index)?, Members::Many(_))),
        }
    }

    /// The records with the subject's values in a `unique` clause, itself included.
    pub(super) fn sharers(&self, index: IndexId) -> Evaluated<Members<'a>> {
        let index = &self.data.indexes[index];
        match index.group_of(self.row) {
            Members::None => index.fault_of(self.row).map_or(Ok(Members::None), Err),
            members => Ok(members),
        }
    }

    /// The key under which an index files a row, or `Key::NONE`.
    pub(super) fn key_of(&mut self, index: IndexId, row: Row) -> Evaluated<Key> {
        let plan = &self.program.indexes[index];
        if !matches!(plan.role, IndexRole::Key) && !self.data.tables[plan.collection].is_sound(row) {
            return Ok(Key::NONE);
        }
        self.set_subject(plan.collection, row);
        self.read_as(Reader::Entry(index as u32, row));
        self.begin_rule(limits::RECORD_STEPS);
        let key = match &plan.role {
            IndexRole::Key => self.key_unless(&plan.keys, |key| !key.can_be_key()),
            IndexRole::Equality => self.key(&plan.keys),
            IndexRole::Elements | IndexRole::Texts(_) => {
                unreachable!("a search files its rows by their terms")
            }
            IndexRole::Unique(conditions) => match self.all_hold(conditions) {
                Ok(true) => self.key_unless(&plan.keys, Stored::is_null),
                other => other.map(|_| Key::NONE),
            },
        };
        // Keys are evaluated without the guards above them. Where one would have failed, the row is not wanted.
        if key == Err(Fault::Absent) { Ok(Key::NONE) } else { key }
    }
}
