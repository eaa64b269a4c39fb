//! Points: the arithmetic of rewards.

use std::ops::{Add, Sub};

use garde::Validate;
use serde::{Deserialize, Serialize};

use super::{Failure, Outcome, Score, Verdict};
use crate::diagnostic::Severity;
use crate::facts::Number;
use crate::policy::{CollectionId, Layer, Program, Rule};

/// The points that each kind of success earns.
#[derive(Clone, Debug, Deserialize, Serialize, Validate)]
#[serde(deny_unknown_fields, default)]
pub struct Rewards {
    #[garde(custom(Rewards::within_bounds))]
    pub validator: Number,
    #[garde(custom(Rewards::within_bounds))]
    pub assertion: Number,
    #[garde(custom(Rewards::within_bounds))]
    pub hitl: Number,
}

impl Default for Rewards {
    fn default() -> Self {
        Self { validator: 1.into(), assertion: 5.into(), hitl: 50.into() }
    }
}

impl Rewards {
    /// Low enough that no count of records overflows a sum of points.
    fn within_bounds(points: &Number, (): &()) -> garde::Result {
        let within = (Number::ZERO..=1_000_000.into()).contains(points);
        if within { Ok(()) } else { Err(garde::Error::new("must be from 0 to 1000000")) }
    }

    fn weigh(&self, rules: Counts, score_units: u64) -> Number {
        let [validators, assertions] =
            [rules.validators, rules.assertions].map(|count| Number::from(count as i64));
        let score = Number::scaled(score_units as i64, Score::PLACES);
        let points = || self.validator.mul(&validators)?.add(&self.assertion.mul(&assertions)?)?.add(&score);
        points().unwrap_or_else(|_| unreachable!("rewards are bounded"))
    }
}

/// Rules that carry points.
#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    validators: u64,
    assertions: u64,
}

impl Counts {
    fn of<'r>(rules: impl Iterator<Item = &'r Rule>) -> Self {
        rules.filter(|rule| rule.severity == Severity::Error).fold(Self::default(), |counts, rule| Self {
            validators: counts.validators + u64::from(rule.layer == Layer::Validator),
            assertions: counts.assertions + u64::from(rule.layer == Layer::Assertion),
        })
    }

    fn combine(self, other: Self, op: fn(u64, u64) -> u64) -> Self {
        Self {
            validators: op(self.validators, other.validators),
            assertions: op(self.assertions, other.assertions),
        }
    }
}

/// The sum of any number of subjects' results, in whole numbers, so that the order of adding is free.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    rules: Counts,
    passed: Counts,
    /// The scores that count towards points, and those that count towards quality.
    scored: u64,
    quality: u64,
    /// Subjects, by verdict.
    verdicts: [u64; 3],
}

impl Tally {
    /// A function from an outcome in this collection to its tally.
    pub fn counter(program: &Program, collection: CollectionId) -> impl Fn(&Outcome) -> Self + Sync {
        let rules =
            Counts::of(program.collections[collection].rules.iter().map(|rule| &program.rules[*rule]));
        move |outcome| {
            let (verdict, score) = (outcome.verdict(), u64::from(outcome.score.low));
            let mut tally = if outcome.judged {
                Self::of_rules(program, rules, &outcome.failures)
            } else {
                Self { rules, ..Self::default() }
            };
            let all_passed =
                tally.passed.validators == rules.validators && tally.passed.assertions == rules.assertions;
            tally.scored = if all_passed && outcome.failures.iter().all(|failure| failure.fault.is_none()) {
                score
            } else {
                0
            };
            tally.quality = if verdict == Verdict::Reject { 0 } else { score };
            tally.verdicts[verdict as usize] = 1;
            tally
        }
    }

    pub fn of_workspace(program: &Program, failures: &[Failure]) -> Self {
        Self::of_rules(
            program,
            Counts::of(program.rules.iter().filter(|rule| rule.collection.is_none())),
            failures,
        )
    }

    fn of_rules(program: &Program, rules: Counts, failures: &[Failure]) -> Self {
        let failed = Counts::of(failures.iter().map(|failure| &program.rules[failure.rule()]));
        Self { rules, passed: rules.combine(failed, u64::saturating_sub), ..Self::default() }
    }

    #[inline(always)]
    fn combine(self, other: Self, op: fn(u64, u64) -> u64) -> Self {
        Self {
            rules: self.rules.combine(other.rules, op),
            passed: self.passed.combine(other.passed, op),
            scored: op(self.scored, other.scored),
            quality: op(self.quality, other.quality),
            verdicts: std::array::from_fn(|verdict| op(self.verdicts[verdict], other.verdicts[verdict])),
        }
    }

    pub fn without_scores(self) -> Self {
        Self { scored: 0, ..self }
    }

    pub fn points(&self, rewards: &Rewards) -> Number {
        rewards.weigh(self.passed, self.scored)
    }

    pub fn max_points(&self, rewards: &Rewards) -> Number {
        rewards.weigh(self.rules, self.subjects() * u64::from(Score::MOST))
    }

    /// The mean of score ÷ 100, with 0 for a rejected subject.
    pub fn quality(&self) -> Number {
        Number::scaled(self.quality as i64, Score::PLACES + 2)
            .div(&(self.subjects() as i64).into())
            .unwrap_or(Number::ZERO)
    }

    pub fn subjects(&self) -> u64 {
        self.verdicts.iter().sum()
    }

    pub fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    pub fn worst(&self) -> Verdict {
        [Verdict::Reject, Verdict::Review]
            .into_iter()
            .find(|verdict| self.count(*verdict) > 0)
            .unwrap_or(Verdict::Accept)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u64::add)
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, u64::sub)
    }
}
