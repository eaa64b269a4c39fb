//! The clauses of a rubric.

use super::Checker;
use super::rules::Draft;
use super::types::Kind;
use crate::facts::{Number, Value};
use crate::policy::program::{Cap, Criterion};
use crate::policy::syntax::ast::{self, Name};
use crate::policy::{Expr, MOST_POINTS, Measure, Rubric};

impl<'a> Checker<'a> {
    pub(super) fn criterion(
        &mut self,
        name: Name<'a>,
        points: &'a ast::Expr<'a>,
        written: &'a ast::Measure<'a>,
        intent: &str,
        draft: &mut Draft<'a>,
    ) {
        if draft.criteria.iter().any(|earlier| earlier.name == name.text) {
            self.error(
                "duplicate_name",
                name.site,
                format!("this rubric already has a criterion `{}`", name.text),
                None,
            );
        }
        let points = self.constant_within(points, -MOST_POINTS, MOST_POINTS);
        let measure = self.measure(written, |checker, share| {
            let typed = checker.present(share);
            if !matches!(typed.ty.kind, Kind::Bool | Kind::Number | Kind::Unknown) {
                checker.mismatch(share.site, "a bool, or a number from 0 to 1", &typed.ty.kind);
            }
            typed.expr
        });
        draft.criteria.push(Criterion {
            name: name.text.to_owned(),
            points,
            measure,
            intent: intent.to_owned(),
        });
    }

    pub(super) fn cap(
        &mut self,
        limit: &'a ast::Expr<'a>,
        written: &'a ast::Measure<'a>,
        intent: &str,
        draft: &mut Draft<'a>,
    ) {
        let source = match written {
            ast::Measure::Computed(condition) => self.source(condition.site),
            ast::Measure::Judged(question, _) => question.clone(),
        };
        let (limit, measure) = (
            self.score(limit),
            self.measure(written, |checker, condition| checker.demand(condition, &Kind::Bool)),
        );
        draft.caps.push(Cap { limit, source, measure, intent: intent.to_owned() });
    }

    fn measure(
        &mut self,
        written: &'a ast::Measure<'a>,
        computed: fn(&mut Self, &'a ast::Expr<'a>) -> Expr,
    ) -> Measure {
        match written {
            ast::Measure::Computed(expr) => Measure::Computed(computed(self, expr)),
            ast::Measure::Judged(question, values) => Measure::Judged {
                question: question.clone(),
                values: values.iter().map(|value| self.present(value).expr).collect(),
            },
        }
    }

    pub(super) fn score(&mut self, written: &'a ast::Expr<'a>) -> Number {
        self.constant_within(written, 0, 100)
    }

    fn constant_within(&mut self, written: &'a ast::Expr<'a>, least: i64, most: i64) -> Number {
        match self.demand(written, &Kind::Number) {
            Expr::Const(Value::Number(number)) if (least.into()..=most.into()).contains(&number) => {
                return number;
            }
            Expr::Const(Value::Null) => {}
            _ => {
                _ = self.error(
                    "type",
                    written.site,
                    format!("expected a fixed number from {least} to {most}"),
                    None,
                )
            }
        }
        Number::ONE
    }

    pub(super) fn finish_rubric(&mut self, draft: Draft<'a>, name: Name<'_>, incomplete: bool) -> Rubric {
        let positive =
            draft.criteria.iter().map(|criterion| &criterion.points).filter(|points| **points > Number::ZERO);
        let total = positive.fold(Number::ZERO, |total, points| total.add(points).unwrap_or(total));
        if total == Number::ZERO && !incomplete {
            self.error(
                "empty_rule",
                name.site,
                format!("`{}` has no criterion with positive points", name.text),
                None,
            );
        }
        // A default band gives way to the other band, where that is set past it.
        let (accept_at, review_at) = match (draft.accept_at, draft.review_at) {
            (Some((accept, _)), Some((review, site))) => {
                if review > accept && !incomplete {
                    self.error(
                        "type",
                        site,
                        format!("`review at {review}` is above `accept at {accept}`"),
                        None,
                    );
                }
                (accept, review)
            }
            (Some((accept, _)), None) => (accept.clone(), accept.min(Rubric::REVIEW_AT.into())),
            (None, Some((review, _))) => (review.clone().max(Rubric::ACCEPT_AT.into()), review),
            (None, None) => (Rubric::ACCEPT_AT.into(), Rubric::REVIEW_AT.into()),
        };
        Rubric { criteria: draft.criteria, caps: draft.caps, total, accept_at, review_at }
    }
}
