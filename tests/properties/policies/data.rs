//! The collections that generated policies are about, and records with few distinct values.

use std::collections::BTreeMap;

use iwe::{Error, Inputs, Workspace};
use serde_json::{Value as Json, json};

use super::ast::Policy;
use crate::dice::Dice;
use crate::sandbox::{self, Sandbox};

/// They share a framework, so that a plan that mistakes one for another still runs.
pub const COLLECTIONS: [&str; 3] = ["items", "notes", MATERIAL];
pub const MATERIAL: &str = "owners";
/// The output collection that may not be empty.
pub const REQUIRED: &str = "items";
/// The day of May 2026 that is `today`.
pub const TODAY: u8 = 2;

pub const NUMBERS: [&str; 10] = ["0", "0.0", "1", "1", "1.00", "2", "2", "3", "12.5", "12.50"];
/// Keys are drawn from these too, so that any text may find a record.
pub const TEXTS: [&str; 9] = ["a", "b", "A", "", "ab", "é", "c", "d", "a text too long for a short key"];

#[derive(Clone, Debug)]
pub struct Data(pub BTreeMap<&'static str, Vec<Json>>);

pub fn framework() -> Json {
    let list = |items: Json| json!({"type": "array", "items": items});
    let (number, text) = (json!({"type": "number"}), json!({"type": "string"}));
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["id", "group", "link", "n", "m", "flag", "due", "sizes", "tags", "parts"],
        "properties": {
            "id": text, "group": text, "link": text, "label": text,
            "n": number, "m": number, "limit": {"type": ["number", "null"]},
            "flag": {"type": "boolean"},
            "due": {"type": "string", "format": "date"},
            "sizes": list(number.clone()), "tags": list(text.clone()),
            "parts": list(json!({"$ref": "#/$defs/part"})), "spare": {"$ref": "#/$defs/part"},
        },
        "$defs": {"part": {
            "type": "object",
            "required": ["kind", "qty"],
            "properties": {"kind": text, "qty": number, "weight": number},
        }},
    })
}

/// The workspace lasts only as long as its folder is held.
pub fn load(policy: &Policy) -> Result<(Sandbox, Workspace), Error> {
    let collections = [
        ("items", "from: outputs/items.json"),
        ("notes", "from: outputs/notes.json, optional: true"),
        ("owners", "from: materials/owners.json, optional: true"),
    ];
    let sandbox = Sandbox::new(&collections, &framework(), &policy.to_string());
    sandbox.load().map(|workspace| (sandbox, workspace))
}

impl Data {
    pub fn generate(dice: &mut Dice) -> Self {
        let mut records = |collection: &'static str| {
            let mut keys = TEXTS;
            dice.shuffle(&mut keys[..6]);
            let count =
                if dice.percent(5) { 0 } else { dice.between(2, if collection == REQUIRED { 8 } else { 5 }) };
            (collection, keys[..count].iter().map(|key| record(dice, collection, key)).collect())
        };
        Self(COLLECTIONS.map(&mut records).into())
    }

    pub fn inputs(&self) -> Inputs {
        let today = Inputs::new().today(format!("2026-05-{TODAY:02}").parse().unwrap());
        self.0.iter().fold(today, |inputs, (name, records)| inputs.records(*name, records).unwrap())
    }
}

/// An output now and then breaks its framework, or takes another's key.
pub fn record(dice: &mut Dice, collection: &str, key: &str) -> Json {
    let mut record = sound_record(dice, key);
    if collection == MATERIAL {
        return record;
    }
    match dice.below(50) {
        0 => record["n"] = json!("1"),
        1 => record["parts"] = json!([{"kind": "a"}]),
        2 => record["stray"] = json!(1),
        3 => _ = record.as_object_mut().unwrap().remove(dice.pick(&["id", "group"])),
        4..=6 => record["id"] = text(dice),
        _ => {}
    }
    record
}

fn sound_record(dice: &mut Dice, key: &str) -> Json {
    let mut record = json!({
        "id": key,
        "group": dice.pick(&["a", "a", "b"]),
        "link": text(dice),
        "n": number(dice),
        "m": dice.pick(&[1, 1, 1, 2, 2, 2, 2, 0]),
        "flag": dice.percent(50),
        "due": format!("2026-05-0{}", dice.between(1, 3)),
        "sizes": dice.several(0, 3, number),
        "tags": dice.several(0, 3, text),
        "parts": dice.several(0, 2, part),
    });
    let limit = if dice.percent(20) { Json::Null } else { number(dice) };
    for (name, value) in [("label", text(dice)), ("limit", limit), ("spare", part(dice))] {
        if dice.percent(60) {
            record[name] = value;
        }
    }
    record
}

fn part(dice: &mut Dice) -> Json {
    let mut part = json!({"kind": text(dice), "qty": number(dice)});
    if dice.percent(50) {
        part["weight"] = number(dice);
    }
    part
}

fn number(dice: &mut Dice) -> Json {
    sandbox::json(if dice.percent(8) { "-2" } else { dice.pick(&NUMBERS) })
}

fn text(dice: &mut Dice) -> Json {
    let among = dice.pick(&[2, 4, TEXTS.len()]);
    dice.pick(&TEXTS[..among]).into()
}
