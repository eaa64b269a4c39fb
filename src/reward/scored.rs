//! What a completion earns.

use serde::Serialize;

use super::completion::Malformed;
use crate::engine::{Failure, Outcome, Query};
use crate::episode::{Assessment, Attempt, Stage};
use crate::report::Summary;
use crate::{Layer, Number, Severity, Verdict};

/// What one completion earned.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scored {
    /// Points ÷ max_points. It is 0 where the completion is malformed, or no subject fits its framework.
    pub reward: f64,
    /// For an all-or-nothing reward: there is no error, and every score reaches its `accept at`. A hitl
    /// rule may have fired, or a model would learn to dodge the reviewer.
    pub passed: bool,
    /// The verdict of an episode's report.
    pub verdict: Verdict,
    /// The points of an episode's report, or 0 where the completion is malformed.
    pub points: Number,
    /// The most points to be had, or 0 where the completion is malformed.
    pub max_points: Number,
    /// Why no answer could be taken from the completion.
    pub malformed: Option<String>,
    /// Why the judge gave no answer. The rest is then only a lower bound, and nothing to train on.
    pub outage: Option<String>,
    /// Why the work itself kept the judge from answering a question, which then counts against it.
    pub unjudged: Option<String>,
}

impl Scored {
    pub(super) fn malformed(why: &Malformed<'_>) -> Self {
        Self {
            reward: 0.0,
            passed: false,
            verdict: Verdict::Reject,
            points: Number::ZERO,
            max_points: Number::ZERO,
            malformed: Some(why.to_string()),
            outage: None,
            unjudged: None,
        }
    }
}

impl Stage {
    /// Words no finding. The `judge` questions that are due go into `queries`, if that is given.
    /// `stand_in` is the outcome of the one subject, where its record was not laid.
    pub(crate) fn scored(
        &self,
        attempt: Attempt<'_>,
        assessment: &Assessment,
        stand_in: Option<Outcome>,
        queries: Option<&mut Vec<Query>>,
    ) -> Scored {
        let only_asks_a_person = |failure: &Failure| match failure.severity {
            Severity::Review => self.workspace().program.rules[failure.rule()].layer == Layer::Hitl,
            severity => severity == Severity::Warning,
        };
        let (outside, mut is_clear, mut is_judged) = (self.outside(attempt, assessment), true, false);
        let count = self.grader().count(attempt, assessment, &outside, stand_in, |_, outcome, _| {
            is_clear &= outcome.failures.iter().all(only_asks_a_person);
            is_judged |= outcome.judged;
        });
        let Summary { verdict, points, max_points, tally, .. } = count.summary(self, [0; 3]);
        if let Some(queries) = queries {
            queries.extend(count.queries.into_iter().map(|(_, query)| query));
        }
        let earns = (is_judged || tally.subjects() == 0) && max_points > Number::ZERO;
        Scored {
            reward: if earns { float(&points) / float(&max_points) } else { 0.0 },
            passed: is_clear && verdict != Verdict::Reject,
            verdict,
            points,
            max_points,
            malformed: None,
            outage: None,
            unjudged: None,
        }
    }
}

/// [`Number::to_f64`], without the trip through text where one division is exact.
fn float(number: &Number) -> f64 {
    match number.small() {
        Some(small) if small.units.unsigned_abs() < 1 << f64::MANTISSA_DIGITS && small.scale <= 18 => {
            small.units as f64 / 10_u64.pow(small.scale.into()) as f64
        }
        _ => number.to_f64(),
    }
}
