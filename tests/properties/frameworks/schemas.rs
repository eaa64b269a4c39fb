//! Schemas, each with an explicit `type` wherever its keywords imply one.

use serde_json::{Map, Value as Json, json};

use super::records::{FIELDS, NUMBERS, TEXTS, scalar};
use crate::dice::Dice;
use crate::sandbox;

const DEFINITIONS: usize = 2;
const TYPES: [&str; 8] = ["string", "string", "number", "integer", "boolean", "null", "array", "object"];

/// A framework with the key `id`. A `plain` one has only keywords that are checked while reading.
pub fn framework(dice: &mut Dice, plain: bool) -> Json {
    let mut writer = Writer { dice, plain, referable: 0 };
    let mut definitions = Map::new();
    for at in 0..DEFINITIONS {
        definitions.insert(format!("d{at}"), writer.schema(2));
        writer.referable += 1;
    }
    let mut root = writer.object(3);
    root["type"] = json!("object");
    root["properties"]["id"] = json!({"type": "string"});
    root["required"].as_array_mut().unwrap().push(json!("id"));
    root["$defs"] = definitions.into();
    root
}

struct Writer<'d> {
    dice: &'d mut Dice,
    plain: bool,
    /// The definitions that may be named here without a cycle that never descends into the record.
    referable: usize,
}

impl Writer<'_> {
    fn schema(&mut self, depth: usize) -> Json {
        let less = depth.saturating_sub(1);
        match self.dice.below(20) {
            0 | 1 if self.referable > 0 => self.reference(self.referable),
            2 => self.dice.pick(&[json!(true), json!({}), json!({"description": "anything"})]),
            3 => json!({"enum": self.choices(scalar)}),
            4..=7 if !self.plain && depth > 0 => {
                let (keyword, same) = (self.combinator(), self.dice.pick(&TYPES));
                let branch = |this: &mut Self| {
                    if keyword == "allOf" || this.dice.percent(40) {
                        this.typed(same, less)
                    } else {
                        this.schema(less)
                    }
                };
                json!({keyword: (0..self.dice.between(1, 3)).map(|_| branch(self)).collect::<Vec<_>>()})
            }
            8 if !self.plain && self.referable > 0 => {
                let ty = self.dice.pick(&TYPES);
                let mut schema = self.typed(ty, less);
                schema["$ref"] = self.reference(self.referable)["$ref"].take();
                schema
            }
            _ => {
                let ty = if depth > 0 && self.dice.percent(25) { "object" } else { self.dice.pick(&TYPES) };
                self.typed(ty, depth)
            }
        }
    }

    fn combinator(&mut self) -> &'static str {
        self.dice.pick(&["allOf", "anyOf", "anyOf", "oneOf"])
    }

    fn reference(&mut self, among: usize) -> Json {
        json!({"$ref": format!("#/$defs/d{}", self.dice.below(among))})
    }

    /// A schema for a field or an element, which may recur.
    fn child(&mut self, depth: usize) -> Json {
        match self.dice.below(30) {
            0 => json!({"$ref": "#"}),
            1..=3 => self.reference(DEFINITIONS),
            4 if !self.plain => json!(false),
            _ => self.schema(depth.saturating_sub(1)),
        }
    }

    fn choices(&mut self, make: impl FnMut(&mut Dice) -> Json) -> Vec<Json> {
        self.dice.several(1, 4, make)
    }

    fn typed(&mut self, ty: &'static str, depth: usize) -> Json {
        let mut schema = match ty {
            "string" => self.string(),
            "number" | "integer" => self.number(),
            "array" if depth > 0 => self.array(depth),
            "object" if depth > 0 => self.object(depth),
            _ => json!({}),
        };
        let other = if self.plain || self.dice.percent(70) { "null" } else { self.dice.pick(&TYPES) };
        schema["type"] = if other != ty && self.dice.percent(25) { json!([ty, other]) } else { json!(ty) };
        let member = |dice: &mut Dice| match ty {
            _ if dice.percent(15) => scalar(dice),
            "string" => dice.pick(&TEXTS).into(),
            "boolean" => dice.percent(50).into(),
            "array" => json!([scalar(dice)]),
            _ => sandbox::json(dice.pick(&NUMBERS)),
        };
        if ty != "object" && !(ty == "array" && self.plain) {
            if self.dice.percent(15) {
                schema["enum"] = self.choices(member).into();
            }
            if self.dice.percent(4) {
                schema["const"] = member(self.dice);
            }
        }
        schema
    }

    /// Sometimes sets a keyword that needs the full validator.
    fn sometimes(&mut self, schema: &mut Json, keyword: &str, value: impl FnOnce(&mut Self) -> Json) {
        if !self.plain && self.dice.percent(10) {
            schema[keyword] = value(self);
        }
    }

    fn string(&mut self) -> Json {
        let mut schema = if self.dice.percent(30) { json!({"format": "date"}) } else { json!({}) };
        self.sometimes(&mut schema, "format", |this| this.dice.pick(&["email", "date-time"]).into());
        self.sometimes(&mut schema, "pattern", |this| {
            this.dice.pick(&["^a", "^\\d{4}-", "^.$", "b|2"]).into()
        });
        self.sometimes(&mut schema, "minLength", |this| this.dice.below(3).into());
        self.sometimes(&mut schema, "maxLength", |this| this.dice.pick(&[1, 2, 10]).into());
        schema
    }

    fn number(&mut self) -> Json {
        let mut schema = json!({});
        for bound in ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] {
            self.sometimes(&mut schema, bound, |this| sandbox::json(this.dice.pick(&NUMBERS)));
        }
        self.sometimes(&mut schema, "multipleOf", |this| {
            sandbox::json(this.dice.pick(&["2", "0.1", "0.01", "2.5"]))
        });
        schema
    }

    fn array(&mut self, depth: usize) -> Json {
        let mut schema = json!({"items": self.child(depth)});
        self.sometimes(&mut schema, "prefixItems", |this| json!([this.child(depth), this.child(depth)]));
        self.sometimes(&mut schema, "contains", |this| this.child(depth));
        self.sometimes(&mut schema, "uniqueItems", |_| json!(true));
        self.sometimes(&mut schema, "minItems", |_| json!(1));
        self.sometimes(&mut schema, "maxItems", |_| json!(2));
        schema
    }

    fn object(&mut self, depth: usize) -> Json {
        let mut names = FIELDS;
        self.dice.shuffle(&mut names);
        let names = &names[..self.dice.between(1, 3)];
        let fields: Map<_, _> = names.iter().map(|name| ((*name).to_owned(), self.child(depth))).collect();
        let from = if !self.plain && self.dice.percent(10) { &FIELDS } else { names };
        let required: Vec<_> = from.iter().filter(|_| self.dice.percent(35)).collect();
        let mut schema = json!({"properties": fields, "required": required});
        // Closed to a field that it requires, a framework would not load.
        if self.dice.percent(40) && required.iter().all(|name| names.contains(name)) {
            schema["additionalProperties"] = self.dice.percent(20).into();
        }
        let closing = ["unevaluatedProperties", "additionalProperties"];
        let keyword = self.dice.pick(&closing[..if from == names { 2 } else { 1 }]);
        self.sometimes(&mut schema, keyword, |this| {
            if this.dice.percent(50) { json!(false) } else { this.child(1) }
        });
        self.sometimes(&mut schema, "patternProperties", |this| json!({"^[ab]": this.child(1)}));
        self.sometimes(&mut schema, "dependentRequired", |_| json!({"a": ["b"]}));
        self.sometimes(&mut schema, "maxProperties", |_| json!(3));
        if depth > 1 {
            let keyword = self.combinator();
            self.sometimes(&mut schema, keyword, |this| {
                json!([this.typed("object", 1), this.typed("object", 1)])
            });
            self.sometimes(&mut schema, "not", |this| this.typed("object", 1));
            self.sometimes(&mut schema, "if", |this| this.typed("object", 1));
            if schema.get("if").is_some() {
                schema[self.dice.pick(&["then", "else"])] = self.typed("object", 1);
            }
        }
        schema
    }
}
