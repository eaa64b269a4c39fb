//! A report's rows, as its formats ask for them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::leads::{Block, Narrator};
use super::{Finding, Judged, RecordResult};
use crate::diagnostic::{Excerpt, Severity};
use crate::engine::{Outcome, Tally};
use crate::policy::Layer;

pub type Excerpted = (Finding, Option<Excerpt>);
/// By rule: its first findings, and how many it has.
pub type Groups<'r> = BTreeMap<(Severity, Layer, &'r str), (Vec<Excerpted>, usize)>;

pub enum Body {
    /// Worded as it is read, since it may have a million rows.
    Judged(Box<Judged>),
    /// An episode's, which is worded at once, since its records are about to change.
    Listed { findings: Vec<Excerpted>, records: Vec<RecordResult> },
}

impl Body {
    pub(super) fn blocks(&self) -> Vec<Block> {
        match self {
            Self::Judged(judged) => judged.blocks(),
            Self::Listed { .. } => vec![Block::General],
        }
    }

    pub(super) fn findings_in(&self, block: &Block) -> Box<dyn Iterator<Item = Finding> + '_> {
        match self {
            Self::Judged(judged) => {
                let mut narrator = Narrator::new(judged);
                Box::new(judged.leads_in(block).into_iter().map(move |lead| narrator.finding(&lead)))
            }
            Self::Listed { findings, .. } => Box::new(findings.iter().map(|(finding, _)| finding.clone())),
        }
    }

    pub(super) fn results_in(&self, block: &Block) -> Vec<RecordResult> {
        match self {
            Self::Judged(judged) => judged.results_in(block),
            Self::Listed { records, .. } => records.clone(),
        }
    }

    pub(super) fn groups(&self, shown: usize) -> Groups<'_> {
        let mut groups = Groups::new();
        let mut add = |heading, word: &mut dyn FnMut() -> Excerpted| {
            let (first, count) = groups.entry(heading).or_default();
            *count += 1;
            first.extend((*count <= shown).then(word));
        };
        match self {
            Self::Judged(judged) => {
                let mut narrator = Narrator::new(judged);
                for lead in judged.leads() {
                    let (rule, layer, severity) = lead.heading(judged.program());
                    add((severity, layer, rule), &mut || narrator.finding_with_excerpt(&lead));
                }
            }
            Self::Listed { findings, .. } => {
                findings.iter().for_each(|each| {
                    add((each.0.severity, each.0.layer, &each.0.rule), &mut || each.clone())
                });
            }
        }
        groups
    }

    /// Every record in order or, past `most`, the worst.
    pub(super) fn worst_records(&self, most: usize) -> Vec<RecordResult> {
        match self {
            Self::Judged(judged) => {
                let subjects = judged.blocks().iter().flat_map(|block| judged.subjects_in(block)).collect();
                let rank = |(collection, row, outcome): &(_, _, &Outcome)| {
                    (Reverse(outcome.verdict()), outcome.score.low(), *collection, *row)
                };
                let result = |(collection, row, outcome)| {
                    judged.result(
                        collection,
                        judged.key(collection, row),
                        outcome,
                        Tally::counter(judged.program(), collection)(outcome),
                    )
                };
                least(subjects, most, rank).into_iter().map(result).collect()
            }
            Self::Listed { records, .. } => least(records.clone(), most, |record| {
                (Reverse(record.verdict), record.score.clone(), record.key.clone())
            }),
        }
    }
}

fn least<T, K: Ord>(mut items: Vec<T>, most: usize, rank: impl Fn(&T) -> K) -> Vec<T> {
    if items.len() > most {
        items.select_nth_unstable_by_key(most, &rank);
        items.truncate(most);
        items.sort_by_key(rank);
    }
    items
}
