//! Records with awkward values, and rules that point at their fields.

use iwe::{Report, Workspace};
use serde_json::{Value as Json, json};

use super::writers::Format;
use crate::dice::Dice;
use crate::sandbox::{self, Sandbox};

/// Each could be taken for syntax by some reader.
#[rustfmt::skip]
const TEXTS: [&str; 18] = [
    "plain", "two words", "预算", "é😀", "},{", "\"},{\"id\":\"ghost\"},{\"", "}\n{", "a,b", "a;b\tc|d", "say \"hi\"",
    "back\\slash\\", "one\r\ntwo", "null", "12", "# no: comment", " padded ", "- [x]", "it's",
];
#[rustfmt::skip]
const NUMBERS: [&str; 9] =
    ["0", "7", "-3", "12.5", "12.50", "1.250", "0.1", "123456789012345678901234.5", "0.3000000000000000000001"];

/// The messages show what was read, so that reports differ if any value does.
const POLICY: &str = r#"
validator short for t in things {
  require len(t.name) < 5
  message "{t.name} {t.note} {t.done} {t.due} {t.amount}"
}
validator cheap for t in things {
  require t.amount < 10
}
validator early for t in things {
  when t.due != null
  require t.due < date("2026-05-03")
}
validator light for t in things {
  when t.parts != null
  require all(part.qty < 100 for part in t.parts)
  message "{t.parts}"
}
assertion one_note for t in things {
  when len(t.id) < 3
  unique t.note
}
"#;

pub struct Reader {
    sandbox: Sandbox,
    workspace: Workspace,
    file: String,
}

impl Reader {
    pub fn new(format: Format) -> Self {
        let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
        let parts = json!({"type": "array", "items": {"$ref": "#/$defs/part"}});
        let framework = json!({
            "type": "object",
            "additionalProperties": false,
            "required": ["id", "name", "amount"],
            "properties": {
                "id": text, "name": text, "note": text, "amount": number, "parts": parts,
                "done": {"type": "boolean"}, "due": {"type": "string", "format": "date"},
            },
            "$defs": {"part": {
                "type": "object",
                "required": ["id", "qty"],
                "properties": {"id": text, "qty": number, "parts": parts},
            }},
        });
        let file = format!("outputs/things.{}", format.extension());
        let sandbox = Sandbox::new(&[("things", &format!("from: {file}"))], &framework, POLICY);
        Self { workspace: sandbox.load().unwrap(), sandbox, file }
    }

    pub fn check(&self, content: impl AsRef<[u8]>) -> Report {
        self.sandbox.write(&self.file, content);
        self.workspace.check().unwrap()
    }
}

/// A `flat` record has no lists, so that it fits a CSV row.
pub fn record(dice: &mut Dice, position: usize, flat: bool) -> Json {
    let mut record = json!({"id": format!("k{position}"), "name": dice.pick(&TEXTS), "amount": number(dice)});
    let due = format!("2026-05-0{}", dice.between(1, 4));
    for (name, value) in
        [("note", json!(dice.pick(&TEXTS))), ("done", json!(dice.percent(50))), ("due", json!(due))]
    {
        if dice.percent(60) {
            record[name] = value;
        }
    }
    if !flat && dice.percent(70) {
        record["parts"] = parts(dice, 2);
    }
    match dice.below(30) {
        0 => record["amount"] = json!("plenty"),
        1 => record["due"] = json!("soon"),
        2 => _ = record.as_object_mut().unwrap().remove("name"),
        3 if !flat => record["parts"] = json!([{"id": "p", "qty": 1}, {"id": "q", "qty": [1]}]),
        _ => {}
    }
    record
}

fn parts(dice: &mut Dice, depth: usize) -> Json {
    let part = |dice: &mut Dice| {
        let mut part = json!({"id": dice.pick(&TEXTS), "qty": number(dice)});
        if depth > 0 && dice.percent(30) {
            part["parts"] = parts(dice, depth - 1);
        }
        part
    };
    dice.several(0, 3, part).into()
}

fn number(dice: &mut Dice) -> Json {
    sandbox::json(dice.pick(&NUMBERS))
}

/// Grows a record by about `bytes`, with what looks like the start of other records.
pub fn pad(dice: &mut Dice, record: &mut Json, bytes: usize, flat: bool) {
    if flat || bytes > 500_000 || dice.percent(60) {
        let filler = dice.pick(&["},{", "},{}],[{预算", "a line,\n", "😀😀😀 "]);
        record["note"] = format!("<{}>", filler.repeat(bytes / filler.len())).into();
    } else {
        let name = "a part that looks like a record ".repeat(6);
        record["parts"] = vec![json!({"id": name, "qty": 1}); bytes / name.len()].into();
    }
}
