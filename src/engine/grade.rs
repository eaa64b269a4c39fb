//! Rubrics: from criteria and caps to a score and its band.

use super::evaluate::{Evaluated, Evaluator};
use super::{Ruling, Score};
use crate::diagnostic::Severity;
use crate::facts::{Fault, Number};
use crate::limits;
use crate::policy::{Measure, Rubric, RuleId};

/// How far a criterion is met, or a cap's condition.
pub(super) enum Share {
    Known(Number),
    Unanswered,
    Faulted(Fault),
}

impl<'a> Evaluator<'a> {
    pub(super) fn run_rubric(&mut self, rule: RuleId, rubric: &'a Rubric) -> Ruling {
        let mut fault = None;
        let score = self.grade(rubric, |part, share| {
            if let (None, Share::Faulted(first)) = (fault, share) {
                fault = Some((part, *first));
            }
        });
        self.score = score.unwrap_or(Score::NONE);
        match (fault, score) {
            (Some((part, fault)), _) => Ruling::failed(rule, Some(part), Err(fault)),
            (None, Err(fault)) => Ruling::failed(rule, None, Err(fault)),
            (None, Ok(score)) if score.low() >= rubric.accept_at => Ruling::Passed,
            (None, Ok(score)) if score.high() >= rubric.review_at => {
                Ruling::failed(rule, None, Ok(Severity::Review))
            }
            (None, Ok(_)) => Ruling::failed(rule, None, Ok(Severity::Error)),
        }
    }

    /// Shows `observe` each criterion and then each cap, numbered together. What is unknown counts
    /// against the low end of the score; what faults counts against both ends.
    pub(super) fn grade(
        &mut self,
        rubric: &'a Rubric,
        mut observe: impl FnMut(usize, &Share),
    ) -> Evaluated<Score> {
        let (mut earned, mut open) = (Number::ZERO, Number::ZERO);
        for (part, criterion) in rubric.criteria.iter().enumerate() {
            let (share, points) = (self.share_of(part, &criterion.measure), &criterion.points);
            observe(part, &share);
            let penalty = *points < Number::ZERO;
            match share {
                Share::Known(share) => earned = earned.add(&points.mul(&share)?)?,
                Share::Unanswered if penalty => (earned, open) = (earned.add(points)?, open.sub(points)?),
                Share::Unanswered => open = open.add(points)?,
                Share::Faulted(_) if penalty => earned = earned.add(points)?,
                Share::Faulted(_) => {}
            }
        }
        let low = units(&earned, &rubric.total);
        let mut score = Score {
            low,
            high: if open == Number::ZERO { low } else { units(&earned.add(&open)?, &rubric.total) },
        };
        for (part, cap) in (rubric.criteria.len()..).zip(&rubric.caps) {
            let (share, limit) = (self.share_of(part, &cap.measure), units(&cap.limit, &Number::HUNDRED));
            observe(part, &share);
            match share {
                Share::Known(share) if share == Number::ZERO => {}
                Share::Unanswered => score.low = score.low.min(limit),
                _ => score = Score { low: score.low.min(limit), high: score.high.min(limit) },
            }
        }
        Ok(score)
    }

    #[inline(always)]
    fn share_of(&mut self, part: usize, measure: &'a Measure) -> Share {
        let noted = self.record.and_then(|record| record.note(part)?.value().into_number().ok());
        noted.map_or_else(|| self.measure(measure), Share::Known)
    }

    /// Each criterion and cap has a budget of its own.
    pub(super) fn measure(&mut self, measure: &'a Measure) -> Share {
        self.steps = limits::RECORD_STEPS;
        let Measure::Computed(expr) = measure else { return Share::Unanswered };
        let share = match self.eval(expr) {
            Ok(share) => share,
            Err(fault) => return Share::Faulted(fault),
        };
        match share
            .as_bool()
            .map_or_else(|| self.scratch.value(share).into_number(), |met| Ok(i64::from(met).into()))
        {
            Ok(share) if Number::ZERO <= share && share <= Number::ONE => Share::Known(share),
            _ => Share::Faulted(Fault::ShareOutOfRange),
        }
    }
}

/// 100 × `earned` ÷ `total`, held within 0 to 100, in a score's units.
fn units(earned: &Number, total: &Number) -> u32 {
    let units = earned.clamp(&Number::ZERO, total).div_to_units(total, Score::PLACES + 2);
    units.and_then(|units| units.try_into().ok()).unwrap_or(0)
}
