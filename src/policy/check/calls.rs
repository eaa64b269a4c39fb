//! The built-in functions' types.

use std::sync::Arc;

use regex::Regex;

use super::clocks::{ranked, unranked};
use super::types::{Kind, Known, Type};
use super::{Checker, Typed};
use crate::diagnostic::{did_you_mean, plural};
use crate::facts::Value;
use crate::policy::expr::Pattern;
use crate::policy::syntax::ast::{self, ExprKind, Name};
use crate::policy::{Aggregate, Expr, Function, Layer, Op, Site};

type Args<'a> = &'a [ast::Expr<'a>];

const AGGREGATES: [(&str, Aggregate); 9] = [
    ("any", Aggregate::Any),
    ("all", Aggregate::All),
    ("count", Aggregate::Count),
    ("sum", Aggregate::Sum),
    ("min", Aggregate::Min),
    ("max", Aggregate::Max),
    ("mean", Aggregate::Mean),
    ("distinct", Aggregate::Distinct),
    ("sorted", Aggregate::Sorted),
];

/// Functions with one signature: name, parameters and result.
const PLAIN: &[(&str, Function, &[Kind], Kind)] = &[
    ("abs", Function::Abs, &[Kind::Number], Kind::Number),
    ("round", Function::Round, &[Kind::Number, Kind::Number], Kind::Number),
    ("floor", Function::Floor, &[Kind::Number, Kind::Number], Kind::Number),
    ("ceil", Function::Ceil, &[Kind::Number, Kind::Number], Kind::Number),
    ("pow", Function::Pow, &[Kind::Number, Kind::Number], Kind::Number),
    ("replace", Function::Replace, &[Kind::Text, Kind::Text, Kind::Text], Kind::Text),
    ("lower", Function::Lower, &[Kind::Text], Kind::Text),
    ("upper", Function::Upper, &[Kind::Text], Kind::Text),
    ("trim", Function::Trim, &[Kind::Text], Kind::Text),
    ("starts_with", Function::StartsWith, &[Kind::Text, Kind::Text], Kind::Bool),
    ("ends_with", Function::EndsWith, &[Kind::Text, Kind::Text], Kind::Bool),
    ("number", Function::Number, &[Kind::Text], Kind::Number),
    ("normalize", Function::Normalize, &[Kind::Text], Kind::Text),
    ("similarity", Function::Similarity, &[Kind::Text, Kind::Text], Kind::Number),
    ("date", Function::Date, &[Kind::Text], Kind::Date),
    ("days_between", Function::DaysBetween, &[Kind::Date, Kind::Date], Kind::Number),
    ("months_between", Function::MonthsBetween, &[Kind::Date, Kind::Date], Kind::Number),
    ("end_of_month", Function::EndOfMonth, &[Kind::Date], Kind::Date),
    ("add_days", Function::AddDays, &[Kind::Date, Kind::Number], Kind::Date),
    ("add_months", Function::AddMonths, &[Kind::Date, Kind::Number], Kind::Date),
];

/// The others, and how many arguments each takes.
#[rustfmt::skip]
const SPECIAL: [(&str, usize); 13] = [
    ("split", 2), ("text", 1), ("len", 1), ("join", 2), ("matches", 2), ("find_all", 2), ("passes", 1),
    ("median", 1), ("range", 2), ("slice", 3), ("date_time", 2), ("minutes_between", 2), ("add_minutes", 2),
];

/// Those whose place a workspace's own `def` may take. A new function joins them, so that it breaks no policy.
#[rustfmt::skip]
const YIELDING: [&str; 14] = [
    "floor", "ceil", "replace", "add_days", "add_months", "median", "range", "slice", "date_time", "minutes_between",
    "pow", "months_between", "end_of_month", "add_minutes",
];

pub fn is_reserved(name: &str) -> bool {
    names().any(|own| own == name) && !YIELDING.contains(&name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    AGGREGATES
        .iter()
        .map(|each| each.0)
        .chain(PLAIN.iter().map(|each| each.0))
        .chain(SPECIAL.iter().map(|each| each.0))
}

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: Name<'a>, args: Args<'a>) -> Typed {
        if self.definitions.get(name.text).is_some_and(|own| own.parameters.is_some()) {
            return self.call_definition(name, args);
        }
        let aggregate = AGGREGATES.iter().find(|each| each.0 == name.text).map(|each| each.1);
        match (name.text, args, aggregate) {
            (_, [list], Some(aggregate)) => {
                let typed = self.present(list);
                self.aggregate(aggregate, typed, list)
            }
            ("min", [_, _, ..], _) => self.extreme(Function::Least, args),
            ("max", [_, _, ..], _) => self.extreme(Function::Greatest, args),
            (_, _, Some(_)) => self.wrong_count(name, "one list or sequence", args.len()),
            ("len", [value], _) => self.len(value),
            ("join", [list, separator], _) => self.join(list, separator),
            ("matches", [text, pattern], _) => self.search(text, pattern, Op::Matches, Kind::Bool.into()),
            ("find_all", [text, pattern], _) => {
                self.search(text, pattern, Op::FindAll, Type::list_of(Kind::Text.into()))
            }
            ("split", [text, separator], _) => {
                let args = vec![self.demand(text, &Kind::Text), self.demand(separator, &Kind::Text)];
                Typed::new(Expr::Apply(Op::Call(Function::Split), args), Type::list_of(Kind::Text.into()))
            }
            ("median", [list], _) => self.median(list),
            ("range", [_] | [_, _], _) => {
                self.of_numbers(Function::Range, args, Type::list_of(Kind::Number.into()))
            }
            ("date", [_, _, _], _) => {
                self.of_numbers(Function::DateOfParts, args, Type::from(Kind::Date).or_null(true))
            }
            ("slice", [whole, _] | [whole, _, _], _) => self.slice(whole, &args[1..]),
            ("date_time", [date, time], _) => self.date_time(date, time),
            ("minutes_between", [from, to], _) => self.minutes_between(from, to),
            ("add_minutes", [time, minutes], _) => self.add_minutes(time, minutes),
            ("text", [value], _) => self.text(value),
            ("passes", [rule], _) => self.passes(rule, name.site),
            _ => match (
                PLAIN.iter().find(|each| each.0 == name.text),
                SPECIAL.iter().find(|each| each.0 == name.text),
            ) {
                (Some((_, function, parameters, result)), _) => {
                    self.plain(name, *function, parameters, result, args)
                }
                (_, Some((_, count))) => self.wrong_count(name, &plural(*count, "argument"), args.len()),
                _ => self.call_definition(name, args),
            },
        }
    }

    fn plain(
        &mut self,
        name: Name<'a>,
        function: Function,
        parameters: &[Kind],
        result: &Kind,
        written: Args<'a>,
    ) -> Typed {
        let rounds = matches!(function, Function::Round | Function::Floor | Function::Ceil);
        if written.len() != parameters.len() && !(rounds && written.len() == 1) {
            return self.wrong_count(name, &plural(parameters.len(), "argument"), written.len());
        }
        let args: Vec<_> = written.iter().zip(parameters).map(|(arg, kind)| self.demand(arg, kind)).collect();
        match (function, args.as_slice()) {
            (Function::Date, [Expr::Const(Value::Null)]) => Typed::wrong(),
            (Function::Date, [Expr::Const(Value::OwnedText(text))]) => match text.parse().map(Value::Date) {
                Ok(date) => Typed::new(Expr::Const(date.clone()), Type::of_literal(&date, written[0].site)),
                Err(error) => self.error("type", written[0].site, format!("`{text}` is {error}"), None),
            },
            (_, [_, Expr::Const(Value::Number(places))]) if rounds && !places.is_integer() => {
                self.error("type", written[1].site, "the number of places must be whole", None)
            }
            _ => {
                let ty =
                    Type::from(result.clone()).or_null(matches!(function, Function::Number | Function::Date));
                Typed::new(Expr::Apply(Op::Call(function), args), ty)
            }
        }
    }

    fn aggregate(&mut self, aggregate: Aggregate, list: Typed, written: &ast::Expr<'_>) -> Typed {
        let element = self.element_type(&list.ty, written.site);
        let (mut scan, site) = match (&written.kind, list.expr) {
            (ExprKind::Sequence(element, _), Expr::Scan(scan)) => (*scan, element.site),
            (_, list) => (self.scan_of(list, written.site), written.site),
        };
        let ranks =
            element.is_instant() && matches!(aggregate, Aggregate::Min | Aggregate::Max | Aggregate::Sorted);
        let ty = match aggregate {
            Aggregate::Any | Aggregate::All => {
                self.demand_kind(&element, &Kind::Bool, site);
                Kind::Bool.into()
            }
            Aggregate::Sum | Aggregate::Mean => {
                self.demand_kind(&element, &Kind::Number, site);
                Type::from(Kind::Number).or_null(aggregate == Aggregate::Mean)
            }
            Aggregate::Min | Aggregate::Max | Aggregate::Sorted => {
                self.demand_order(&element, site);
                if aggregate == Aggregate::Sorted { Type::list_of(element) } else { element.or_null(true) }
            }
            Aggregate::Count => Kind::Number.into(),
            Aggregate::Distinct | Aggregate::List => {
                self.read_whole(&element.kind);
                Type::list_of(element)
            }
        };
        if aggregate == Aggregate::Count
            && matches!(&list.ty.kind, Kind::List(element) if matches!(element.kind, Kind::Bool))
        {
            let help = "move the condition into an `if`: `count(x for x in list if …)`".to_owned();
            return self.error(
                "type",
                site,
                "`count` counts elements, so it would count the false ones too",
                help,
            );
        }
        scan.aggregate = aggregate;
        if ranks {
            scan.element = ranked(scan.element);
            return Typed::new(unranked(Expr::Scan(Box::new(scan))), ty);
        }
        Typed::new(Expr::Scan(Box::new(scan)), ty)
    }

    fn extreme(&mut self, function: Function, written: Args<'a>) -> Typed {
        let (mut args, mut ty) = (Vec::new(), Type::never());
        for arg in written {
            let typed = self.present(arg);
            self.demand_order(&typed.ty, arg.site);
            ty = self.merge(ty, typed.ty, arg.site);
            args.push(typed.expr);
        }
        if ty.is_instant() {
            let call = Expr::Apply(Op::Call(function), args.into_iter().map(ranked).collect());
            return Typed::new(unranked(call), Type { known: Known::Instant, ..ty });
        }
        let known = if matches!(ty.known, Known::Clock(_)) { ty.known } else { Known::Nothing };
        Typed::new(Expr::Apply(Op::Call(function), args), Type { known, ..ty })
    }

    fn of_numbers(&mut self, function: Function, written: Args<'a>, ty: Type) -> Typed {
        let args = written.iter().map(|arg| self.demand(arg, &Kind::Number)).collect();
        Typed::new(Expr::Apply(Op::Call(function), args), ty)
    }

    /// The middle of `sorted(list)`, which is worked out once for a group.
    fn median(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let list = self.present(written);
        let element = self.element_type(&list.ty, written.site);
        if !element.kind.agrees(&Kind::Number) {
            return self.mismatch(written.site, "a list of numbers", &list.ty.kind);
        }
        let sorted = self.aggregate(Aggregate::Sorted, list, written).expr;
        Typed::new(
            Expr::Apply(Op::Call(Function::Median), vec![sorted]),
            Type::from(Kind::Number).or_null(true),
        )
    }

    fn slice(&mut self, written: &'a ast::Expr<'a>, bounds: Args<'a>) -> Typed {
        let whole = self.text_or_list(written);
        let bounds = bounds.iter().map(|bound| self.demand(bound, &Kind::Number));
        let args = [whole.expr].into_iter().chain(bounds).collect();
        Typed::new(Expr::Apply(Op::Call(Function::Slice), args), whole.ty.kind)
    }

    fn text_or_list(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let value = self.present(written);
        match value.ty.kind {
            Kind::Text | Kind::List(_) | Kind::Unknown => value,
            other => self.mismatch(written.site, "text or a list", &other),
        }
    }

    fn len(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let value = self.text_or_list(written);
        Typed::new(Expr::Apply(Op::Call(Function::Len), vec![value.expr]), Kind::Number)
    }

    fn text(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let value = self.present(written);
        if !value.ty.kind.is_scalar() {
            return self.mismatch(written.site, "a number, a date or a bool", &value.ty.kind);
        }
        Typed::new(Expr::Apply(Op::Call(Function::Text), vec![value.expr]), Kind::Text)
    }

    fn join(&mut self, written: &'a ast::Expr<'a>, separator: &'a ast::Expr<'a>) -> Typed {
        let list = self.present(written);
        let element = self.element_type(&list.ty, written.site);
        if !element.kind.is_scalar() {
            self.mismatch(written.site, "a list of texts, numbers or dates", &list.ty.kind);
        } else if element.nullable {
            let help = "leave them out with `if x != null`, or give a default with `??`".to_owned();
            self.error("maybe_null", written.site, "elements of this list may be null", help);
        }
        Typed::new(
            Expr::Apply(Op::Call(Function::Join), vec![list.expr, self.demand(separator, &Kind::Text)]),
            Kind::Text,
        )
    }

    fn search(
        &mut self,
        text: &'a ast::Expr<'a>,
        written: &'a ast::Expr<'a>,
        op: fn(Pattern) -> Op,
        ty: Type,
    ) -> Typed {
        let text = self.demand(text, &Kind::Text);
        let regex = match self.demand(written, &Kind::Text) {
            Expr::Const(Value::OwnedText(pattern)) => Regex::new(&pattern),
            Expr::Const(_) => return Typed { ty, ..Typed::wrong() },
            _ => {
                return self.error(
                    "pattern",
                    written.site,
                    "a pattern must be a literal, or a constant that is one",
                    None,
                );
            }
        };
        match regex {
            Ok(regex) => Typed::new(Expr::Apply(op(Pattern(Arc::new(regex))), vec![text]), ty),
            Err(error) => {
                let reason = error.to_string();
                let reason = reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
                self.error("pattern", written.site, format!("this pattern is not valid: {reason}"), None)
            }
        }
    }

    fn passes(&mut self, written: &ast::Expr<'a>, site: Site) -> Typed {
        let ExprKind::Name(name) = written.kind else {
            return self.error(
                "type",
                written.site,
                "`passes` takes the name of a rule, without quotes",
                None,
            );
        };
        let Some(&(id, rule)) = self.rules.get(name) else {
            let help = did_you_mean(name, self.rules.keys());
            return self.error("unknown_name", written.site, format!("there is no rule `{name}`"), help);
        };
        let theirs = rule.subject.map(|(_, collection)| self.collection_named(collection.text));
        if self.scope.layer.is_some_and(|layer| layer < Layer::Rubric) {
            self.error("misplaced", site, "only a rubric or a hitl rule may call `passes`", None)
        } else if rule.layer >= Layer::Rubric {
            self.error("type", written.site, format!("`{name}` is not a validator or an assertion"), None)
        } else if self.scope.collection.is_some()
            && theirs.is_none_or(|theirs| theirs.is_some() && theirs != self.scope.collection)
        {
            self.error("type", written.site, format!("`{name}` is not about this collection's records"), None)
        } else {
            Typed::new(Expr::Apply(Op::Passes(id), Vec::new()), Kind::Bool)
        }
    }
}
