//! One rule on one record.

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use iwe::Severity;

use super::interpreter::{Evaluated, Interpreter, Names};
use super::value::{Value, divide};
use crate::policies::ast::{Clause, Expr, Layer, Rule, SUBJECT};
use crate::policies::summary::Fault;

/// The severity of a rule's finding, if it has one.
pub type Ruling = Evaluated<Option<Severity>>;

/// The low and high ends of a score.
pub type Score = [BigDecimal; 2];

impl<'p> Interpreter<'p> {
    /// Names are unique and lazy, so all can be bound at once.
    fn bind(&self, rule: &'p Rule, names: &Names<'p>) -> Names<'p> {
        rule.clauses.iter().fold(names.clone(), |names, clause| match clause {
            Clause::Let(name, value) => names.with_lazy(name, value, &names),
            _ => names,
        })
    }

    fn applies(&self, rule: &'p Rule, names: &Names<'p>) -> Evaluated<bool> {
        for clause in &rule.clauses {
            let Clause::When { condition, leans_on } = clause else { continue };
            let leaned_on = leans_on.as_ref().map(|value| self.value(value, names)).transpose()?;
            if leaned_on != Some(Value::Null) && !self.holds(condition, names)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A validator, an assertion or a hitl rule.
    pub fn rule(&self, rule: &'p Rule, names: &Names<'p>) -> Ruling {
        let names = self.bind(rule, names);
        if !self.applies(rule, &names)? {
            return Ok(None);
        }
        for clause in &rule.clauses {
            let holds = match clause {
                Clause::Require(condition) => self.holds(condition, &names)?,
                Clause::Unique(keys) => self.is_unique(rule, keys, &names)?,
                _ => true,
            };
            if !holds {
                return Ok(Some(if rule.warning { Severity::Warning } else { Severity::Error }));
            }
        }
        Ok((rule.layer == Layer::Hitl).then_some(Severity::Review))
    }

    fn is_unique(&self, rule: &'p Rule, keys: &'p [Expr], names: &Names<'p>) -> Evaluated<bool> {
        let values = |names: &Names<'p>| keys.iter().map(|key| self.value(key, names)).collect();
        let own: Evaluated<Vec<_>> = values(names);
        let shares = |record: &&Value| {
            let names = self.bind(rule, &Names::default().with(SUBJECT, (*record).clone()));
            self.applies(rule, &names) == Ok(true) && values(&names) == own
        };
        let sharers = self.collections[rule.collection.unwrap()].iter().filter(shares).count();
        Ok(own?.contains(&Value::Null) || sharers == 1)
    }

    pub fn rubric(&self, rule: &'p Rule, names: &Names<'p>) -> (Score, Ruling) {
        let (names, mut first_fault) = (self.bind(rule, names), None);
        // The share that is worst for the record, and the best.
        let mut shares = |measure: &'p Option<Expr>, harms: bool| {
            let (worst, best) = (BigDecimal::from(u8::from(harms)), BigDecimal::from(u8::from(!harms)));
            match measure.as_ref().map(|expr| self.share(expr, &names)) {
                None => [worst, best],
                Some(Ok(share)) => [share.clone(), share],
                Some(Err(fault)) => {
                    first_fault.get_or_insert(fault);
                    [worst.clone(), worst]
                }
            }
        };
        let (mut earned, mut ceilings, mut total) = (Score::default(), [100; 2], 0);
        let (mut accept_at, mut review_at) = (85, 60);
        for clause in &rule.clauses {
            match clause {
                Clause::Criterion(_, points, measure) => {
                    total += points.max(&0);
                    earned
                        .iter_mut()
                        .zip(shares(measure, *points < 0))
                        .for_each(|(end, share)| *end += share * points);
                }
                Clause::Cap(limit, measure) => {
                    let capped =
                        ceilings.iter_mut().zip(shares(measure, true)).filter(|(_, share)| !share.is_zero());
                    capped.for_each(|(ceiling, _)| *ceiling = *limit.min(ceiling));
                }
                Clause::Bands { accept, review } => (accept_at, review_at) = (*accept, *review),
                _ => {}
            }
        }
        let score = [0, 1].map(|end| {
            let score =
                divide(&(&earned[end] * 100), &total.into()).with_scale_round(4, RoundingMode::HalfUp);
            score.clamp(BigDecimal::zero(), ceilings[end].into())
        });
        let severity = if score[1] >= review_at { Severity::Review } else { Severity::Error };
        let finding = (score[0] < accept_at).then_some(severity);
        (score, first_fault.map_or(Ok(finding), Err))
    }

    fn share(&self, expr: &'p Expr, names: &Names<'p>) -> Evaluated<BigDecimal> {
        match self.value(expr, names)? {
            Value::Bool(met) => Ok(u8::from(met).into()),
            share if (Value::whole(0)..=Value::whole(1)).contains(&share) => Ok(share.number().clone()),
            _ => Err(Fault::ShareOutOfRange),
        }
    }
}
