//! Writes entity blocks in Markdown.

use std::ops::Range;

use super::comments::carry_over;
use super::edits::{Edits, Fate, Slot};
use super::yaml::Block;
use crate::facts::{Record, Value};
use crate::materials::Mapping;
use crate::materials::entities::signature;

pub fn document(records: &[Record], mapping: &Mapping) -> String {
    let blocks: Vec<_> =
        records.iter().map(|record| block(record, &mapping.entity, "", "\n", mapping) + "\n").collect();
    blocks.join("\n")
}

/// Leaves the prose and the other blocks as they are. New blocks go at the end.
pub fn splice(edits: &mut Edits<'_>, slots: &[Slot<'_>], added: &[&Record], mapping: &Mapping) {
    let (text, newline) = (edits.text, edits.newline);
    let kind_of = |slot: &Slot<'_>| {
        let opening = &text[slot.span.start..edits.line_end(slot.span.start)];
        opening.split_once("entity").map_or(mapping.entity.as_str(), |(_, info)| signature(info).0)
    };
    let kinds: Vec<_> = slots.iter().map(kind_of).collect();
    for (Slot { span, old, fate }, kind) in slots.iter().zip(&kinds) {
        let indent = " ".repeat(span.start - edits.line_start(span.start));
        match fate {
            Fate::Keep => {}
            Fate::Replace(record) => {
                let mut new = block(record, kind, &indent, newline, mapping);
                let (before, body) = (old.map_or("", |_| &text[span.clone()]), body_of(&new));
                let commented =
                    carry_over(&before[body_of(before)], new[body.clone()].to_owned(), 0, newline);
                new.replace_range(body, &commented);
                edits.replace(span.clone(), new);
            }
            Fate::Remove => edits.remove_lines(span.clone()),
        }
    }
    let kind = kinds.last().copied().unwrap_or(&mapping.entity);
    edits.append_lines(
        added.iter().map(|record| format!("{newline}{}", block(record, kind, "", newline, mapping))),
    );
}

/// The lines between a block's fences.
fn body_of(block: &str) -> Range<usize> {
    let [start, end] = [block.find('\n'), block.rfind('\n')].map(|at| at.map_or(0, |at| at + 1));
    start..end
}

fn block(record: &Record, kind: &str, indent: &str, newline: &'static str, mapping: &Mapping) -> String {
    let (style, mut id, mut body) =
        (Block { newline, map_indent: 2, list_indent: 2 }, String::new(), String::new());
    let Value::Object(object) = record.value() else {
        return format!("```entity {kind}{newline}{indent}{}{newline}{indent}```", record.value());
    };
    for (name, value) in object.members() {
        // A key that an info string could not hold stays in the body.
        let is_plain = |text: &String| {
            text.starts_with(char::is_alphanumeric)
                && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
                && !text.eq_ignore_ascii_case("null")
        };
        match Some(value.to_string()).filter(|text| mapping.key.as_deref() == Some(name) && is_plain(text)) {
            Some(key) => id = format!(": {key}"),
            None => {
                body.push_str(indent);
                style.push_member(&mut body, name, &value, indent.len());
                body.push_str(newline);
            }
        }
    }
    format!("```entity {kind}{id}{newline}{body}{indent}```")
}
