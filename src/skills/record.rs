//! How a version has fared, and what that suggests.

use serde::{Serialize, Serializer};

use super::tally::{Decided, Sums, VersionTally};
use crate::store::Store;
use crate::{Error, Number};

/// Decided selections before anything is suggested.
const EVIDENCE: i64 = 5;
/// Percentages.
const MOST_FALLBACKS: i64 = 40;
const LEAST_COMPLETE_APPLICATIONS: i64 = 35;
const LEAST_COMPLETE_SELECTIONS: i64 = 55;

/// How a version has fared.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// Episodes whose brief carried it.
    pub selected: u32,
    /// Those of them that are open, or wait for a person or a judge. No mean or suggestion counts them.
    pub undecided: u32,
    /// Those whose agent said that it followed it.
    pub applied: u32,
    /// Those that were accepted with a gain, unless the agent fell back.
    pub completed: u32,
    /// Those whose agent said that it set it aside.
    pub fallen_back: u32,
    /// Over the decided episodes that carried it.
    pub with: Option<Means>,
    /// Over the other decided episodes of the same tasks.
    pub without: Option<Means>,
    /// What its numbers call for.
    pub suggestion: Option<Suggestion>,
}

/// Means over some episodes, to six places.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Means {
    /// How many there are.
    pub episodes: u32,
    /// Of their returns.
    pub reward: Number,
    /// Of their steps.
    pub steps: Number,
    /// Of what their agents were charged for them. In JSON, a decimal string.
    #[serde(serialize_with = "Number::as_text")]
    pub cost: Number,
}

/// Advice on a version that does poorly.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// What to do.
    pub action: Remedy,
    /// The numbers that say so.
    pub why: String,
}

/// What a [`Suggestion`] advises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Make a new version.
    Fix,
    /// Make a new skill from it.
    Derive,
}

impl Remedy {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        if self == Self::Fix { "fix" } else { "derive" }
    }
}

impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Means {
    fn of(Sums(episodes, sums): &Sums) -> Option<Self> {
        let [reward, steps, cost] =
            sums.each_ref().map(|sum| sum.div(&(*episodes).into()).and_then(|mean| mean.round(6)).ok());
        Some(Self { episodes: *episodes as u32, reward: reward?, steps: steps?, cost: cost? })
    }
}

impl Record {
    /// As of when the tallies last caught up.
    pub(super) fn of(store: &Store, version: &str) -> Result<Self, Error> {
        let VersionTally { selected, applied, fallen_back, decided, with, all: mut without } =
            store.tally(version)?;
        without.add(&with, -1);
        Ok(Self {
            selected: selected as u32,
            undecided: (selected - with.0) as u32,
            applied: applied as u32,
            completed: decided.completed as u32,
            fallen_back: fallen_back as u32,
            with: Means::of(&with),
            without: Means::of(&without),
            suggestion: decided.suggestion(with.0),
        })
    }
}

impl Decided {
    fn suggestion(&self, selected: i64) -> Option<Suggestion> {
        let Self { applied, fallen_back, completed, completed_applications } = *self;
        let (action, why) = if selected < EVIDENCE {
            return None;
        } else if fallen_back * 100 > selected * MOST_FALLBACKS {
            (Remedy::Fix, format!("{fallen_back} of {selected} selections fell back"))
        } else if completed_applications * 100 < applied * LEAST_COMPLETE_APPLICATIONS {
            (Remedy::Fix, format!("{completed_applications} of {applied} applications completed"))
        } else if completed * 100 < selected * LEAST_COMPLETE_SELECTIONS {
            (Remedy::Derive, format!("{completed} of {selected} selections completed"))
        } else {
            return None;
        };
        Some(Suggestion { action, why })
    }
}
