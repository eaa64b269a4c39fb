//! Lays a case's records over the workspace's own.

use std::borrow::Cow;

use super::file::Case;
use crate::diagnostic::did_you_mean;
use crate::engine::Row;
use crate::facts::{Content, Member, Record, ShapeId, Shapes, Tree, pointer};
use crate::limits;
use crate::policy::{Collection, CollectionId, Program};
use crate::workspace::Collected;

pub fn key_text(collection: &Collection, record: &Record) -> Option<String> {
    collection.key_of(record).map(|key| key.to_string())
}

/// The records of the case, and its subjects: the records that it gives, if any of them is an output.
pub fn apply(
    program: &Program,
    base: &Collected,
    case: &Case,
) -> (Collected, Option<Vec<(CollectionId, Row)>>) {
    let (mut collected, mut subjects) = (base.clone(), Vec::new());
    for (id, (collection, records)) in program.collections.iter().zip(&mut collected.records).enumerate() {
        let given = || case.given.iter().filter(|(own, _)| *own == id).map(|(_, record)| record);
        let without = case.without.iter().filter(|(own, _)| *own == id).map(|(_, key)| key.clone());
        let gone: Vec<_> = given().filter_map(|record| key_text(collection, record)).chain(without).collect();
        if case.alone && collection.is_output {
            records.clear();
        } else if !gone.is_empty() {
            records.retain(|record| key_text(collection, record).is_none_or(|key| !gone.contains(&key)));
        }
        for record in given() {
            subjects.push((id, records.len() as Row));
            records.push(record.clone());
        }
    }
    // Cases are written before there are outputs, so missing ones are not held against a case that gives its own.
    let gives_outputs = subjects.iter().any(|(id, _)| program.collections[*id].is_output);
    if gives_outputs || case.alone {
        collected.problems.clear();
    }
    (collected, gives_outputs.then_some(subjects))
}

/// Sets the value at `path`, or removes it. A path is a JSON Pointer, or field names joined by dots.
/// The error is a message and a suggestion.
pub fn change<'t>(
    record: &mut Tree<'t>,
    path: &str,
    value: Option<Tree<'t>>,
    shapes: &Shapes,
    mut shape: ShapeId,
) -> Result<(), (String, Option<String>)> {
    let segments: Vec<Cow<'_, str>> = match path.starts_with('/') {
        true => pointer::segments(path).collect(),
        false if shapes[shape].layout.slot(path).is_some() => vec![path.into()],
        false => path.split('.').map(Cow::from).collect(),
    };
    let nowhere = |help| (format!("this record has no `{path}`"), help);
    let mut tree = record;
    for (depth, segment) in segments.iter().enumerate().take(limits::NESTING) {
        let (is_last, span) = (depth + 1 == segments.len(), tree.span);
        let layout = &shapes[shape].layout;
        let blank = Tree { span, content: Content::Map(Vec::new()) };
        tree = match &mut tree.content {
            Content::List(elements) => {
                let position = if segment == "-" { Some(elements.len()) } else { segment.parse().ok() };
                let position = position
                    .filter(|at| *at < elements.len() + usize::from(value.is_some()))
                    .ok_or_else(|| nowhere(None))?;
                if is_last && value.is_none() {
                    elements.remove(position);
                    return Ok(());
                }
                elements.extend((position == elements.len()).then_some(blank));
                shape = shapes[shape].items();
                &mut elements[position]
            }
            Content::Map(members) => {
                let (present, slot) =
                    (members.iter().position(|member| member.name == *segment), layout.slot(segment));
                // An open framework would take a misspelt field in silence, and the case would test nothing.
                if present.is_none()
                    && (value.is_none() || slot.is_none() && !layout.closed && !layout.fields.is_empty())
                {
                    return Err(nowhere(did_you_mean(segment, layout.names())));
                } else if let (true, None, Some(position)) = (is_last, &value, present) {
                    members.remove(position);
                    return Ok(());
                }
                let position = present.unwrap_or(members.len());
                members.extend(present.is_none().then(|| Member {
                    name: segment.to_string().into(),
                    name_span: span,
                    value: blank,
                }));
                shape = slot.map_or(ShapeId::ANY, |slot| layout.fields[slot].shape);
                &mut members[position].value
            }
            _ => break,
        };
        if let Some(value) = value.as_ref().filter(|_| is_last) {
            *tree = value.clone();
            return Ok(());
        }
    }
    Err(nowhere(None))
}
