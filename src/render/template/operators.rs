//! The operators, which a rewritten template calls as filters.

use std::cmp::Ordering;

use minijinja::value::{Object, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value, context};

use super::errors::{or_absent, refuse};
use super::numbers::{as_number, calculated, checked, number, number_value, order};
use super::text::{concatenate, defined, present};
use crate::facts::Number;
use crate::render::context::{Fields, Listing};
use crate::render::limits::NESTING;
use crate::render::literal::reveal;

pub const COMPARISON: u8 = 1;

type Apply = fn(&State, &Value, &Value) -> Result<Value, Error>;

pub struct Operator {
    pub symbol: &'static str,
    pub filter: &'static str,
    pub precedence: u8,
    apply: Apply,
}

const fn operator(symbol: &'static str, filter: &'static str, precedence: u8, apply: Apply) -> Operator {
    Operator { symbol, filter, precedence, apply }
}

/// A symbol comes before any that it starts with.
pub const OPERATORS: [Operator; 16] = [
    operator("==", "__eq", COMPARISON, |_, a, b| Ok(is_equal(a, b)?.into())),
    operator("!=", "__ne", COMPARISON, |_, a, b| Ok((!is_equal(a, b)?).into())),
    operator("<=", "__le", COMPARISON, |_, a, b| Ok(order(a, b)?.is_le().into())),
    operator(">=", "__ge", COMPARISON, |_, a, b| Ok(order(a, b)?.is_ge().into())),
    operator("<", "__lt", COMPARISON, |_, a, b| Ok(order(a, b)?.is_lt().into())),
    operator(">", "__gt", COMPARISON, |_, a, b| Ok(order(a, b)?.is_gt().into())),
    operator("in", "__in", COMPARISON, |state, a, b| Ok(is_within(state, a, b)?.into())),
    operator("not in", "__not_in", COMPARISON, |state, a, b| Ok((!is_within(state, a, b)?).into())),
    operator("+", "__add", 2, add),
    operator("-", "__sub", 2, |_, a, b| calculated(number(a)?.sub(&number(b)?))),
    operator("~", "__concat", 3, |_, a, b| concatenate([a, b])),
    operator("**", "__pow", 5, power),
    operator("*", "__mul", 4, multiply),
    operator("//", "__floor_div", 4, floor_divide),
    operator("/", "__div", 4, |_, a, b| calculated(number(a)?.div(&number(b)?))),
    operator("%", "__rem", 4, |_, a, b| calculated(number(a)?.rem(&number(b)?))),
];

/// What a chain of comparisons hands on once one of them has failed.
#[derive(Debug)]
struct Failed;

impl Object for Failed {}

pub fn install(environment: &mut Environment<'static>, draft: bool) {
    for Operator { filter, apply, .. } in OPERATORS {
        environment.add_filter(
            filter,
            move |state: &State, left: &Value, right: &Value, goes_on: Option<bool>| {
                let has_failed = left.downcast_object_ref::<Failed>().is_some();
                let result = if has_failed {
                    Value::from(false)
                } else {
                    or_absent(draft, apply(state, left, right))?
                };
                Ok::<_, Error>(match goes_on {
                    None => result,
                    Some(_) if result.is_true() => right.clone(),
                    Some(_) => Value::from_object(Failed),
                })
            },
        );
    }
    environment.add_filter("__negated", |value: &Value| calculated(Number::ZERO.sub(&number(value)?)));
    environment.add_filter("__shallow", |value: &Value| match is_too_deep(value, 0, &mut 0) {
        true => Err(refuse(format!("this value is nested deeper than the limit of {NESTING} levels"))),
        false => Ok(value.clone()),
    });
    environment.add_filter("__decimal", |text: &str| {
        text.parse().map(|number| number_value(&number)).map_err(|error| refuse(format!("`{text}` {error}")))
    });
    let tests = [
        (["lt", "lessthan", "<"].as_slice(), Ordering::is_lt as fn(Ordering) -> bool),
        (&["le", "<="], Ordering::is_le),
        (&["gt", "greaterthan", ">"], Ordering::is_gt),
        (&["ge", ">="], Ordering::is_ge),
    ];
    for (name, holds) in
        tests.into_iter().flat_map(|(names, holds)| names.iter().map(move |name| (*name, holds)))
    {
        environment.add_test(name, move |left: &Value, right: &Value| {
            or_absent(draft, order(left, right).map(holds).map(Value::from))
        });
    }
}

/// Looks only at a value's start, so that gathering a long list stays cheap.
fn is_too_deep(value: &Value, depth: usize, seen: &mut usize) -> bool {
    let is_ours =
        value.downcast_object_ref::<Listing>().is_some() || value.downcast_object_ref::<Fields>().is_some();
    let is_map = value.kind() == ValueKind::Map;
    let Some(items) = value.as_object().filter(|_| !is_ours).and_then(|object| object.try_iter()) else {
        return false;
    };
    depth == NESTING
        || items.take((8 * NESTING).saturating_sub(*seen)).any(|item| {
            *seen += 1;
            is_too_deep(
                &if is_map { value.get_item(&item).unwrap_or_default() } else { item },
                depth + 1,
                seen,
            )
        })
}

fn is_equal(left: &Value, right: &Value) -> Result<bool, Error> {
    Ok(match (defined(left)?.as_str(), defined(right)?.as_str()) {
        (Some(left), Some(right)) => reveal(left) == reveal(right),
        _ => left == right,
    })
}

fn is_within(state: &State, item: &Value, container: &Value) -> Result<bool, Error> {
    if container.downcast_object_ref::<Listing>().is_some() && defined(item)?.kind() != ValueKind::Map {
        return Ok(!container.get_item(item)?.is_none());
    }
    minijinja::tests::is_in(state, defined(item)?, present(container)?)
}

fn add(state: &State, left: &Value, right: &Value) -> Result<Value, Error> {
    match (left.kind(), right.kind()) {
        (ValueKind::String, ValueKind::String) => concatenate([left, right]),
        (ValueKind::Seq | ValueKind::Iterable, _) => as_minijinja(state, "left + right", left, right),
        _ => calculated(number(left)?.add(&number(right)?)),
    }
}

fn multiply(state: &State, left: &Value, right: &Value) -> Result<Value, Error> {
    match (as_number(present(left)?), as_number(present(right)?)) {
        (Some(left), Some(right)) => calculated(left.mul(&right)),
        _ => as_minijinja(state, "left * right", left, right),
    }
}

fn floor_divide(_: &State, left: &Value, right: &Value) -> Result<Value, Error> {
    let (left, right) = (number(left)?, number(right)?);
    calculated(left.rem(&right).and_then(|rest| left.sub(&rest)?.div(&right)))
}

fn power(_: &State, base: &Value, exponent: &Value) -> Result<Value, Error> {
    let (base, exponent) =
        (number(base)?, number(exponent)?.to_i64().filter(|own| own.unsigned_abs() <= 400));
    let exponent = exponent.ok_or_else(|| refuse("an exponent must be a whole number from -400 to 400"))?;
    let product = checked((0..exponent.abs()).try_fold(Number::ONE, |product, _| product.mul(&base)))?;
    calculated(if exponent < 0 { Number::ONE.div(&product) } else { Ok(product) })
}

/// For lists and text, where no number is made.
fn as_minijinja(state: &State, source: &'static str, left: &Value, right: &Value) -> Result<Value, Error> {
    let operands = context! { left => left.clone(), right => right.clone() };
    let result = state.env().compile_expression(source).and_then(|expression| expression.eval(operands));
    result.map_err(|error| match error.kind() {
        ErrorKind::OutOfFuel => ErrorKind::OutOfFuel.into(),
        kind => refuse(error.detail().map_or_else(|| kind.to_string(), str::to_owned)),
    })
}
