//! Expressions, left to right, with nested loops and no plan.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive};
use jiff::civil::Date;

use super::similarity::similarity;
use super::value::{Value, arithmetic};
use crate::policies::ast::{Definition, Expr, Loop, Policy};
use crate::policies::data::TODAY;
use crate::policies::summary::Fault;

pub type Evaluated<T = Value> = Result<T, Fault>;

/// The names in scope, newest first.
#[derive(Clone, Default)]
pub struct Names<'p>(Option<Rc<Binding<'p>>>);

struct Binding<'p> {
    name: &'p str,
    value: OnceCell<Evaluated>,
    /// What gives the value, at its first use.
    delayed: Option<(&'p Expr, Names<'p>)>,
    rest: Names<'p>,
}

impl<'p> Names<'p> {
    pub fn with(&self, name: &'p str, value: Value) -> Self {
        Self(Some(Rc::new(Binding { name, value: Ok(value).into(), delayed: None, rest: self.clone() })))
    }

    pub fn with_lazy(&self, name: &'p str, expr: &'p Expr, names: &Self) -> Self {
        let delayed = Some((expr, names.clone()));
        Self(Some(Rc::new(Binding { name, value: OnceCell::new(), delayed, rest: self.clone() })))
    }

    fn find(&self, name: &str) -> Option<&Binding<'p>> {
        self.0.as_deref().and_then(|own| if own.name == name { Some(own) } else { own.rest.find(name) })
    }
}

pub struct Interpreter<'p> {
    pub policy: &'p Policy,
    /// The sound records of each collection.
    pub collections: BTreeMap<&'static str, Rc<[Value]>>,
}

impl<'p> Interpreter<'p> {
    pub fn holds(&self, expr: &'p Expr, names: &Names<'p>) -> Evaluated<bool> {
        match self.value(expr, names)? {
            Value::Bool(flag) => Ok(flag),
            other => panic!("`{expr}` is {other:?}"),
        }
    }

    pub fn value(&self, expr: &'p Expr, names: &Names<'p>) -> Evaluated {
        let value = |expr| self.value(expr, names);
        Ok(match expr {
            Expr::Null => Value::Null,
            Expr::Bool(flag) => Value::Bool(*flag),
            Expr::Number(number) => Value::Number(number.parse().unwrap()),
            Expr::Text(text) => Value::Text((*text).to_owned()),
            Expr::Date(day) => Value::in_may(*day),
            Expr::Name(name) | Expr::Passes(name) => self.named(name, names)?,
            Expr::Field(base, name) => value(base)?.field(name),
            Expr::OptionalField(base, name) => match value(base)? {
                Value::Null => Value::Null,
                record => record.field(name),
            },
            Expr::Lookup(collection, key) => {
                let key = value(key)?;
                let found = self.collections[collection].iter().find(|record| record.field("id") == key);
                found.cloned().unwrap_or(Value::Null)
            }
            Expr::Element(list, position) => element(value(list)?.list(), value(position)?.number()),
            Expr::Not(inner) => Value::Bool(!self.holds(inner, names)?),
            Expr::Negate(inner) => Value::Number(-value(inner)?.number()),
            Expr::Binary(left, operator, right) => match (value(left)?, *operator) {
                (Value::Bool(true), "and") | (Value::Bool(false), "or") | (Value::Null, "??") => {
                    value(right)?
                }
                (decided, "and" | "or" | "??") => decided,
                (left, _) => binary(&left, operator, &value(right)?)?,
            },
            Expr::Between(parts) => {
                let (low, middle) = (value(&parts[0])?, value(&parts[1])?);
                Value::Bool(low < middle && middle <= value(&parts[2])?)
            }
            Expr::If(parts) => value(&parts[if self.holds(&parts[1], names)? { 0 } else { 2 }])?,
            Expr::Call(name, args) => self.call(name, args, names)?,
            Expr::List(elements) => match elements.as_slice() {
                [sequence @ Expr::Sequence(..)] => value(sequence)?,
                _ => Value::List(elements.iter().map(value).collect::<Evaluated<_>>()?),
            },
            Expr::Sequence(element, loops) => {
                let mut values = Vec::new();
                self.each(loops, names, &mut |names| {
                    values.push(self.value(element, names)?);
                    Ok(false)
                })?;
                Value::List(values.into())
            }
        })
    }

    fn definition(&self, name: &str) -> Option<&'p Definition> {
        self.policy.definitions.iter().find(|definition| definition.name == name)
    }

    fn named(&self, name: &str, names: &Names<'p>) -> Evaluated {
        if let Some(Binding { value, delayed, .. }) = names.find(name) {
            let force = || delayed.as_ref().map(|(expr, names)| self.value(expr, names)).unwrap();
            return value.get_or_init(force).clone();
        }
        match self.definition(name) {
            Some(constant) => self.value(&constant.body, &Names::default()),
            None if name == "today" => Ok(Value::in_may(TODAY)),
            None => Ok(Value::List(self.collections[name].clone())),
        }
    }

    fn call(&self, name: &str, args: &'p [Expr], names: &Names<'p>) -> Evaluated {
        if let Some(Definition { parameters, body, .. }) = self.definition(name) {
            let bind = |bound: Names<'p>, (name, arg): (&'p String, _)| bound.with_lazy(name, arg, names);
            return self.value(body, &parameters.iter().zip(args).fold(Names::default(), bind));
        }
        if let ("any" | "all", [Expr::Sequence(element, loops)]) = (name, args) {
            let deciding = name == "any";
            let decided =
                self.each(loops, names, &mut |names| Ok(self.holds(element, names)? == deciding))?;
            return Ok(Value::Bool(decided == deciding));
        }
        built_in(name, &args.iter().map(|arg| self.value(arg, names)).collect::<Evaluated<Vec<_>>>()?)
    }

    /// Visits each binding that passes its filters, until `visit` returns true.
    fn each(
        &self,
        loops: &'p [Loop],
        names: &Names<'p>,
        visit: &mut dyn FnMut(&Names<'p>) -> Evaluated<bool>,
    ) -> Evaluated<bool> {
        let Some((first, rest)) = loops.split_first() else { return visit(names) };
        'elements: for element in self.value(&first.source, names)?.list() {
            let names = names.with(&first.variable, element.clone());
            for filter in &first.filters {
                if !self.holds(filter, &names)? {
                    continue 'elements;
                }
            }
            if self.each(rest, &names, visit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn element(list: &[Value], position: &BigDecimal) -> Value {
    let position = position.to_i64().filter(|_| position.is_integer());
    let position =
        position.and_then(|at| usize::try_from(if at < 0 { at + list.len() as i64 } else { at }).ok());
    position.and_then(|at| list.get(at)).cloned().unwrap_or(Value::Null)
}

fn binary(left: &Value, operator: &str, right: &Value) -> Evaluated {
    Ok(match (left, operator, right) {
        (_, "==", _) => Value::Bool(left == right),
        (_, "!=", _) => Value::Bool(left != right),
        (Value::Null, ..) | (.., Value::Null) => panic!("null reached `{operator}`"),
        (_, "<", _) => Value::Bool(left < right),
        (_, "<=", _) => Value::Bool(left <= right),
        (_, ">", _) => Value::Bool(left > right),
        (_, ">=", _) => Value::Bool(left >= right),
        (_, "in" | "not in", Value::Text(text)) => {
            Value::Bool(text.contains(left.text()) == (operator == "in"))
        }
        (_, "in" | "not in", _) => Value::Bool(right.list().contains(left) == (operator == "in")),
        (Value::Text(text), "+", _) => Value::Text(text.clone() + right.text()),
        (Value::List(list), "+", _) => Value::List(list.iter().chain(right.list()).cloned().collect()),
        _ => Value::Number(arithmetic(left.number(), operator, right.number())?),
    })
}

fn whole(number: &Value) -> i64 {
    number.number().with_scale_round(0, RoundingMode::Floor).to_i64().unwrap()
}

fn slice<T: Clone>(all: &[T], from: &Value, until: &Value) -> Vec<T> {
    let [from, until] = [from, until].map(whole).map(|at| if at < 0 { at + all.len() as i64 } else { at });
    (0..).zip(all).filter(|(at, _)| (from..until).contains(at)).map(|(_, each)| each.clone()).collect()
}

fn built_in(name: &str, args: &[Value]) -> Evaluated {
    let sum = |list: &[Value]| list.iter().try_fold(Value::whole(0), |sum, next| binary(&sum, "+", next));
    Ok(match (name, args) {
        ("any", [list]) => Value::Bool(list.list().contains(&Value::Bool(true))),
        ("all", [list]) => Value::Bool(!list.list().contains(&Value::Bool(false))),
        ("count" | "len", [Value::List(list)]) => Value::whole(list.len()),
        ("len", [text]) => Value::whole(text.text().chars().count()),
        ("sum", [list]) => sum(list.list())?,
        ("min" | "max" | "mean", [Value::List(list)]) if list.is_empty() => Value::Null,
        ("mean", [Value::List(list)]) => binary(&sum(list)?, "/", &Value::whole(list.len()))?,
        ("min" | "max", [Value::List(list)]) if list.len() == 1 => list[0].clone(),
        ("min" | "max", [Value::List(list)]) => built_in(name, list)?,
        ("min", _) => args.iter().min().unwrap().clone(),
        ("max", _) => args.iter().max().unwrap().clone(),
        ("distinct", [Value::List(list)]) => {
            let firsts = (0..list.len()).filter(|at| !list[..*at].contains(&list[*at]));
            Value::List(firsts.map(|at| list[at].clone()).collect())
        }
        ("sorted", [list]) => {
            let mut list = list.list().to_vec();
            list.sort();
            Value::List(list.into())
        }
        ("join", [list, separator]) => {
            Value::Text(list.list().iter().map(Value::text).collect::<Vec<_>>().join(separator.text()))
        }
        ("lower", [text]) => Value::Text(text.text().to_lowercase()),
        ("similarity", [a, b]) => Value::Number(similarity(a.text(), b.text())),
        ("abs", [number]) => Value::Number(number.number().abs()),
        ("round", [number, places]) => {
            let places = places.number().to_i64().unwrap();
            Value::Number(number.number().with_scale_round(places, RoundingMode::HalfUp))
        }
        ("days_between", [Value::Date(from), Value::Date(to)]) => Value::whole((*to - *from).get_days()),
        ("floor" | "ceil", [number, places]) => {
            let mode = if name == "floor" { RoundingMode::Floor } else { RoundingMode::Ceiling };
            Value::Number(number.number().with_scale_round(whole(places), mode))
        }
        ("add_days", [Value::Date(date), days]) => {
            let next = if whole(days) < 0 { Date::yesterday } else { Date::tomorrow };
            Value::Date((0..whole(days).abs()).fold(*date, |date, _| next(date).unwrap()))
        }
        ("add_months", [Value::Date(date), months]) => {
            let month = i64::from(date.year()) * 12 + i64::from(date.month()) - 1 + whole(months);
            let on = |day| Date::new((month / 12) as i16, (month % 12 + 1) as i8, day).ok();
            Value::Date((1..=date.day()).rev().find_map(on).unwrap())
        }
        ("median", [Value::List(list)]) if list.is_empty() => Value::Null,
        ("median", _) => {
            let sorted = built_in("sorted", args)?;
            let mut middle = sorted.list();
            while middle.len() > 2 {
                middle = &middle[1..middle.len() - 1];
            }
            if let [one] = middle { one.clone() } else { built_in("mean", &[Value::List(middle.into())])? }
        }
        ("range", [until]) => Value::List((0..whole(until)).map(Value::whole).collect()),
        ("replace", [text, old, new]) => Value::Text(text.text().replace(old.text(), new.text())),
        ("slice", [Value::Text(text), from, until]) => {
            Value::Text(slice(&text.chars().collect::<Vec<_>>(), from, until).into_iter().collect())
        }
        ("slice", [list, from, until]) => Value::List(slice(list.list(), from, until).into()),
        _ => panic!("no `{name}` takes {args:?}"),
    })
}
