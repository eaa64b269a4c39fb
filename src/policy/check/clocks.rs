//! Times of day: text whose framework, or whose spelling, says that it holds one.

use super::types::{Kind, Known, Type};
use super::{Checker, Typed};
use crate::diagnostic::{clip, listing};
use crate::facts::Clock;
use crate::policy::syntax::ast::{self, Name, Relation};
use crate::policy::{Expr, Function, Op, Scan, Site};

/// A time alone has the first two.
const PARTS: [(&str, Function); 4] = [
    ("hour", Function::Hour),
    ("minute", Function::Minute),
    ("date", Function::DatePart),
    ("time", Function::TimePart),
];

pub fn instant(time: Expr) -> Expr {
    Expr::Apply(Op::Call(Function::Instant), vec![time])
}

/// For what `min`, `max` and `sorted` take, and what they give.
pub fn ranked(time: Expr) -> Expr {
    Expr::Apply(Op::Call(Function::Ranked), vec![time])
}

pub fn unranked(result: Expr) -> Expr {
    Expr::Apply(Op::Call(Function::Unranked), vec![result])
}

impl<'a> Checker<'a> {
    pub(super) fn clock_part(&mut self, base: Expr, clock: Clock, name: Name<'a>) -> Typed {
        let parts = if clock == Clock::Time { &PARTS[..2] } else { &PARTS };
        let Some(&(_, part)) = parts.iter().find(|(part, _)| *part == name.text) else {
            let help = format!("it has {}", listing(parts.iter().map(|(part, _)| part)));
            return self.error("unknown_field", name.site, format!("a time has no `{}`", name.text), help);
        };
        let ty = match part {
            Function::DatePart => Kind::Date.into(),
            Function::TimePart => Type::of_clock(Clock::Time),
            _ => Kind::Number.into(),
        };
        Typed::new(Expr::Apply(Op::Call(part), vec![base]), ty)
    }

    pub(super) fn date_time(&mut self, date: &'a ast::Expr<'a>, written: &'a ast::Expr<'a>) -> Typed {
        let (date, time) = (self.demand(date, &Kind::Date), self.text_of_time(written));
        if time.ty.read_as_clock() == Some(Clock::DateTime) {
            let help = "its `.time` is the time alone".to_owned();
            return self.error("type", written.site, "this has a date already", help);
        }
        let ty = Type::of_clock(Clock::DateTime).or_null(time.ty.read_as_clock().is_none());
        Typed::new(Expr::Apply(Op::Call(Function::DateTime), vec![date, time.expr]), ty)
    }

    pub(super) fn minutes_between(&mut self, from: &'a ast::Expr<'a>, written: &'a ast::Expr<'a>) -> Typed {
        let (from, to) = (self.text_of_time(from), self.text_of_time(written));
        let clocks = from.ty.read_as_clock().zip(to.ty.read_as_clock());
        if clocks.is_some_and(|(one, other)| one != other) {
            return self.clocks_differ(written.site);
        }
        let is_sure = clocks.is_some() || from.ty.is_instant() && to.ty.is_instant();
        let call = Expr::Apply(Op::Call(Function::MinutesBetween), vec![from.expr, to.expr]);
        Typed::new(call, Type::from(Kind::Number).or_null(!is_sure))
    }

    pub(super) fn add_minutes(&mut self, written: &'a ast::Expr<'a>, minutes: &'a ast::Expr<'a>) -> Typed {
        let (time, minutes) = (self.expr(written), self.demand(minutes, &Kind::Number));
        let ty = match (time.ty.read_as_clock(), &time.ty.kind) {
            (Some(clock), _) => Type::of_clock(clock),
            _ if time.ty.is_instant() => Type { known: Known::Instant, ..Kind::Text.into() },
            (_, Kind::Unknown) => Kind::Unknown.into(),
            (_, kind) => {
                let help = match kind {
                    Kind::Date => "give it a time with `date_time(day, \"00:00\")`",
                    _ => "give its field `format: time-local`, `date-time-local` or `date-time`",
                };
                return self.error(
                    "type",
                    written.site,
                    format!("expected a time, found {kind}"),
                    help.to_owned(),
                );
            }
        };
        self.demand_present(&time.ty, written.site);
        Typed::new(Expr::Apply(Op::Call(Function::AddMinutes), vec![time.expr, minutes]), ty)
    }

    /// Both sides of a comparison or an `in`. As text, 09:00+08:00 would come after 02:00Z.
    pub(super) fn operands(
        &mut self,
        left: &Typed,
        relation: Relation,
        right: &Typed,
        site: Site,
    ) -> Vec<Expr> {
        let (one, other) = (left.expr.clone(), right.expr.clone());
        match (relation, &right.ty.kind) {
            _ if !left.ty.is_instant() => vec![one, other],
            (Relation::Compare(_), _) if right.ty.is_instant() => vec![instant(one), instant(other)],
            (Relation::In | Relation::NotIn, Kind::List(element)) if element.is_instant() => {
                let scan = self.scan_of(other, site);
                vec![instant(one), Expr::Scan(Box::new(Scan { element: instant(scan.element), ..scan }))]
            }
            _ => vec![one, other],
        }
    }

    fn text_of_time(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let typed = self.expr(written);
        self.demand_kind(&typed.ty, &Kind::Text, written.site);
        typed
    }

    /// Times are compared as text, which is right only where both have the one spelling.
    pub(super) fn demand_same_clock(&mut self, left: &Type, right: &Type, site: Site) {
        let (clock, literals) = match (&left.known, &right.known) {
            (Known::Clock(one), Known::Clock(other)) if one != other => {
                self.clocks_differ(site);
                return;
            }
            (Known::Clock(clock), Known::Literals(literals))
            | (Known::Literals(literals), Known::Clock(clock)) => (*clock, literals),
            _ => return,
        };
        for (literal, site) in literals {
            let Some(text) = literal.as_text().filter(|text| !clock.fits(text)) else { continue };
            let help = match (clock.respell(text), clock) {
                (Some(spelt), _) => Some(format!("write `\"{spelt}\"`")),
                (None, Clock::DateTime) => Some("or compare its `.date` or its `.time`".to_owned()),
                (None, Clock::Time) => None,
            };
            self.error("type", *site, format!("expected {}, found `{}`", clock.describe(), clip(text)), help);
        }
    }

    fn clocks_differ(&mut self, site: Site) -> Typed {
        let help = "take the `.time` of the one, or give the other a date with `date_time(day, time)`";
        self.error("type", site, "one of these times has a date, and the other has none", help.to_owned())
    }
}
