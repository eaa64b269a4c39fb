//! Judging: records and a program in, outcomes out. It knows nothing of files or clocks.

mod condense;
mod dataset;
mod edit;
mod evaluate;
mod explain;
mod functions;
mod grade;
mod index;
mod indexing;
mod lookahead;
mod opinions;
mod outcome;
mod ranges;
mod readers;
mod rules;
mod scan;
mod scratch;
mod search;
mod similarity;
mod stand_in;
mod table;
mod tally;
mod tree;

pub use condense::Condenser;
pub use dataset::{Circumstances, Dataset, Tracking};
pub use edit::{Before, Edit, RowState};
pub use evaluate::Evaluator;
pub use explain::Explanation;
pub use opinions::{Answers, Opinion, Opinions, Passage, Query, Reviewed, Work, rule_digest, version_digest};
pub use outcome::{Failure, Outcome, Score, Verdict};
pub use rules::Ruling;
pub use stand_in::StandIn;
pub use table::{Row, Table};
pub use tally::{Rewards, Tally};

use crate::parallel;
use crate::policy::{CollectionId, IndexId, Program};

/// Records that one thread judges faster than two.
const GRAIN: usize = 256;

/// Every rule's outcome on every record.
pub struct Judgement {
    pub data: Dataset,
    /// By collection and row.
    pub outcomes: Vec<Vec<Outcome>>,
    /// The whole-workspace assertions that failed.
    pub failures: Vec<Failure>,
}

impl Judgement {
    pub fn new(program: &Program, mut data: Dataset) -> Self {
        let evaluator = || Evaluator::new(program, &data);
        let judge_collection = |collection: usize| {
            let rows = data.tables[collection].len();
            let judged = program.collections[collection].is_judged();
            let rows: Vec<_> = (0..if judged { rows as Row } else { 0 }).collect();
            judge_rows(program, &data, collection, &rows, &|_| false)
        };
        let outcomes = (0..data.tables.len()).map(judge_collection).collect();
        let whole: Vec<_> =
            (0..program.rules.len()).filter(|rule| program.rules[*rule].collection.is_none()).collect();
        let rulings = parallel::map_with(whole.len(), data.task_grain(), evaluator, |evaluator, at| {
            evaluator.judge_workspace(whole[at])
        });
        let failures = rulings.into_iter().filter_map(Ruling::failure).collect();
        data.readers.iter_mut().for_each(|readers| readers.file_inbox());
        Self { data, outcomes, failures }
    }

    /// Vacant rows, and materials without rules, have none.
    pub fn outcome(&self, collection: usize, row: Row) -> Option<&Outcome> {
        self.outcomes[collection].get(row as usize).filter(|_| !self.data.tables[collection].is_vacant(row))
    }

    /// The groups that a sound record's rules read, by index.
    pub fn groups_read(
        &self,
        program: &Program,
        collection: CollectionId,
        row: Row,
    ) -> Vec<(IndexId, Vec<Row>)> {
        Evaluator::new(program, &self.data).groups_read(collection, row)
    }
}

fn judge_rows(
    program: &Program,
    data: &Dataset,
    collection: CollectionId,
    rows: &[Row],
    is_valid: &(impl Fn(Row) -> bool + Sync),
) -> Vec<Outcome> {
    // With a rule that compares every pair, even a few records are much work.
    let (block, grain) = if program.compares_all_pairs { (4, 8) } else { (rules::BLOCK, GRAIN) };
    let mut outcomes = parallel::map(rows.len(), 64 * GRAIN, |_| Outcome::default());
    let blocks = rows.chunks(block).zip(outcomes.chunks_mut(block)).collect();
    parallel::consume_with(
        blocks,
        grain / block,
        || Evaluator::new(program, data),
        |evaluator, (rows, outcomes)| {
            evaluator
                .judge_but_validators_of(collection, rows, is_valid, |_, _| ())
                .zip(outcomes)
                .for_each(|(outcome, slot)| *slot = outcome);
        },
    );
    outcomes
}
