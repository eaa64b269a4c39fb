//! Writes JSON and JSON Lines.

use serde::Serializer as _;
use serde_json::Serializer;

use super::edits::{Edits, Fate, Slot};
use super::inline::Inline;
use crate::facts::Record;

pub fn document(records: &[Record]) -> serde_json::Result<Vec<u8>> {
    let mut out = Vec::new();
    Serializer::pretty(&mut out).collect_seq(records.iter().map(Record::value))?;
    out.push(b'\n');
    Ok(out)
}

pub fn lines(records: &[Record]) -> serde_json::Result<Vec<u8>> {
    let mut out = Vec::new();
    for record in records {
        serde_json::to_writer(&mut out, &record.value())?;
        out.push(b'\n');
    }
    Ok(out)
}

pub fn splice_document(edits: &mut Edits<'_>, slots: &[Slot<'_>], added: &[&Record]) {
    let (text, newline) = (edits.text, edits.newline);
    let write = |record: &Record, model: &str| imitate(record, model, newline);
    let open = text.len() - text.trim_start().len();
    match slots {
        [] if added.is_empty() => {}
        [] => {
            let items: Vec<_> =
                added.iter().map(|record| format!("{newline}  {}", write(record, "{\n    _\n  }"))).collect();
            edits.replace(open + 1..text.trim_end().len() - 1, items.join(",") + newline);
        }
        [bare] if bare.span.start == open && !bare.stays() => edits.replace(bare.span.clone(), "[]"),
        [bare] if bare.span.start == open && !added.is_empty() => {
            edits.insert(open, "[");
            edits.bracketed(slots, added, &write, &|_, new| new);
            edits.insert(bare.span.end, "]");
        }
        _ => edits.bracketed(slots, added, &write, &|_, new| new),
    }
}

pub fn splice_lines(edits: &mut Edits<'_>, slots: &[Slot<'_>], added: &[&Record]) {
    let text = edits.text;
    let write = |record: &Record, model: &str| Inline::json(model).write(&record.value());
    for Slot { span, fate, .. } in slots {
        match fate {
            Fate::Keep => {}
            Fate::Replace(record) => edits.replace(span.clone(), write(record, &text[span.clone()])),
            Fate::Remove => edits.remove_lines(span.clone()),
        }
    }
    let model = slots.last().map_or("", |last| &text[last.span.clone()]);
    let lines = added.iter().map(|record| write(record, model));
    match slots.last() {
        Some(last) => edits.add_lines(last.span.end, lines),
        None => edits.append_lines(lines),
    }
}

/// A record laid out as `model` is.
fn imitate(record: &Record, model: &str, newline: &str) -> String {
    fn indent(line: &str) -> &str {
        &line[..line.len() - line.trim_start().len()]
    }
    let mut lines = model.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent);
    let Some(inner) = lines.next() else { return Inline::json(model).write(&record.value()) };
    let margin = lines.last().unwrap_or(inner);
    let step = inner.strip_prefix(margin).filter(|step| !step.is_empty()).unwrap_or("  ");
    let pretty = serde_json::to_string_pretty(&record.value()).unwrap_or_default();
    let lines = pretty.lines().map(|line| step.repeat(indent(line).len() / 2) + line.trim_start());
    lines.collect::<Vec<_>>().join(&format!("{newline}{margin}"))
}
