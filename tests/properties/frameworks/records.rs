//! Values that fit a schema, or nearly.

use serde_json::{Map, Value as Json, json};

use crate::dice::Dice;
use crate::sandbox;

pub const FIELDS: [&str; 5] = ["a", "b", "c", "预算", "x/y~"];
#[rustfmt::skip]
pub const NUMBERS: [&str; 14] = [
    "0", "1", "2", "-1", "10", "1.0", "1e1", "9007199254740993", "100000000000000000000",
    "0.3", "12.5", "12.50", "0.30000000000000004", "0.3000000000000000000001",
];
/// How many of `NUMBERS` are whole.
const WHOLE: usize = 9;
#[rustfmt::skip]
pub const TEXTS: [&str; 16] = [
    "2026-05-01", "2024-02-29", "0000-01-01",
    "2026-02-29", "2026-5-1", "2026-05-01T00:00:00Z", "+026-05-01", "2026-05-01 ",
    "", "a", "b", "ab", "é", "😀", "1", "a@b.co",
];
/// How many of `TEXTS` are dates.
const DATES: usize = 3;
const DEEPEST: usize = 6;

pub fn scalar(dice: &mut Dice) -> Json {
    match dice.below(6) {
        0 => Json::Null,
        1 => dice.percent(50).into(),
        2 | 3 => sandbox::json(dice.pick(&NUMBERS)),
        _ => dice.pick(&TEXTS).into(),
    }
}

fn anything(dice: &mut Dice) -> Json {
    match dice.below(6) {
        0 => dice.several(0, 2, scalar).into(),
        1 => json!({dice.pick(&FIELDS): scalar(dice)}),
        _ => scalar(dice),
    }
}

pub fn record(dice: &mut Dice, framework: &Json, key: &str) -> Json {
    let mut record = object(dice, framework, framework, 0);
    record["id"] = key.into();
    record
}

fn near(dice: &mut Dice, root: &Json, schema: &Json, depth: usize) -> Json {
    if depth > DEEPEST || dice.percent(5) {
        return anything(dice);
    }
    if let Some(target) = schema["$ref"].as_str() {
        return near(dice, root, root.pointer(&target[1..]).unwrap(), depth);
    }
    if let Some(choices) = schema["enum"].as_array().filter(|_| dice.percent(85)) {
        return dice.pick(choices);
    }
    if let Some(only) = schema.get("const").filter(|_| dice.percent(85)) {
        return only.clone();
    }
    let ty = schema["type"].as_array().map_or_else(|| schema["type"].clone(), |types| dice.pick(types));
    match ty.as_str() {
        Some("null") => Json::Null,
        Some("boolean") => dice.percent(50).into(),
        Some("integer") if dice.percent(85) => sandbox::json(dice.pick(&NUMBERS[..WHOLE])),
        Some("integer" | "number") => sandbox::json(dice.pick(&NUMBERS)),
        Some("string") if schema["format"] == "date" && dice.percent(70) => dice.pick(&TEXTS[..DATES]).into(),
        Some("string") => dice.pick(&TEXTS).into(),
        Some("array") => {
            let of = |at| schema["prefixItems"].get(at).unwrap_or(&schema["items"]);
            (0..dice.below(4)).map(|at| near(dice, root, of(at), depth + 1)).collect()
        }
        Some(_) => object(dice, root, schema, depth),
        None => match branches(schema).collect::<Vec<_>>().as_slice() {
            [] => anything(dice),
            branches => {
                let branch = dice.pick(branches);
                near(dice, root, branch, depth)
            }
        },
    }
}

fn branches(schema: &Json) -> impl Iterator<Item = &Json> {
    ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten()
}

fn object(dice: &mut Dice, root: &Json, schema: &Json, depth: usize) -> Json {
    let mut fields = Map::new();
    let parts: Vec<_> = branches(schema).filter(|_| dice.percent(60)).chain([schema]).collect();
    for part in parts {
        for (name, field) in part["properties"].as_object().into_iter().flatten() {
            let required = part["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            if dice.percent(if required { 96 } else { 50 }) {
                fields.insert(name.clone(), near(dice, root, field, depth + 1));
            }
        }
    }
    if dice.percent(12) {
        fields.insert(dice.pick(&FIELDS).to_owned(), anything(dice));
    }
    fields.into()
}
