//! Records in Markdown: fenced blocks whose info string is `entity Type: id`, with a YAML body.

use std::ops::Range;

use comrak::nodes::NodeValue;
use comrak::{Arena, Options, parse_document};

use super::labels::loosely;
use super::limits;
use super::{Cursor, Parsed, Target, Unreadable, yaml};
use crate::diagnostic::{Span, clip, did_you_mean};
use crate::facts::{Builder, Content, Member, Tree};

struct Entity {
    /// From its opening fence to the end of its closing one.
    whole: Range<usize>,
    info: Range<usize>,
    body: Range<usize>,
    is_closed: bool,
}

pub fn read_records(text: &str, target: Target<'_>) -> Result<Parsed, Unreadable> {
    crate::documents::limits::check_marks(text)?;
    let (mut parsed, mut builder, mut cursor) =
        (Parsed::default(), Builder::new(target.shapes), Cursor::new(text));
    for entity in entities(text) {
        match record(text, &entity, target) {
            Ok(Some(tree)) => builder.add_tree(&tree, target.shape, cursor.advance_to(entity.whole.start)),
            Ok(None) => {}
            Err(problem) => parsed.problems.push(problem),
        }
        parsed.batches.extend(builder.is_full().then(|| (builder.take(), 0, Default::default())));
    }
    parsed.batches.push((builder.take(), 0, Default::default()));
    Ok(parsed)
}

/// A block's type and id, from what follows the word `entity`.
pub fn signature(info: &str) -> (&str, &str) {
    let info = info.trim_start_matches([':', ' ', '\t']);
    let (kind, id) = info.split_once([':', '：']).unwrap_or((info, &info[info.len()..]));
    (kind.trim(), id.trim())
}

fn entities(text: &str) -> Vec<Entity> {
    let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    let starts: Vec<_> = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
    let start_of = |line: usize| starts.get(line - 1).copied().unwrap_or(text.len());
    let end_of = |line: usize| text[..start_of(line + 1)].trim_end_matches(['\r', '\n']).len();
    let arena = Arena::new();
    let blocks = parse_document(&arena, text, &Options::default()).descendants().filter_map(|node| {
        let node = node.data();
        let NodeValue::CodeBlock(block) = &node.value else { return None };
        block.info.strip_prefix("entity").filter(|rest| rest.starts_with([' ', '\t', ':']))?;
        let (first, last) = (node.sourcepos.start.line, node.sourcepos.end.line);
        let opening = &text[start_of(first)..end_of(first)];
        Some(Entity {
            whole: start_of(first) + opening.find(['`', '~'])?..end_of(last),
            info: start_of(first) + opening.find("entity")? + "entity".len()..end_of(first),
            body: start_of(first + 1)..start_of(last).max(start_of(first + 1)),
            is_closed: block.closed,
        })
    });
    blocks.collect()
}

/// `None` for a block of another type.
fn record<'t>(text: &'t str, entity: &Entity, target: Target<'t>) -> Result<Option<Tree<'t>>, Unreadable> {
    let (mapping, info, start) = (target.mapping, &text[entity.info.clone()], entity.whole.start);
    let (kind, id) = signature(info);
    if !entity.is_closed {
        // Whatever its type, it has swallowed the blocks below it.
        return Err(
            Unreadable::at(start, "this block is not closed").with_hint("end it with a fence like its first")
        );
    } else if loosely(kind) != loosely(&mapping.entity) {
        let is_another = mapping.other_entities.iter().any(|other| loosely(other) == loosely(kind));
        let meant =
            did_you_mean(kind.split(' ').next().unwrap_or(kind), [&mapping.entity]).filter(|_| !is_another);
        return meant.map_or(Ok(None), |meant| {
            Err(Unreadable::at(start, format!("no collection takes blocks of the type `{}`", clip(kind)))
                .with_hint(format!("{meant} A block opens with `entity Type: id`")))
        });
    } else if entity.whole.len() > limits::RECORD_BYTES {
        return Err(Unreadable::too_large(start));
    }
    let offset = entity.body.start as u32;
    let mut tree =
        yaml::parse_tree(&text[entity.body.clone()]).map_err(|problem| problem.shifted(offset.into()))?;
    tree.move_spans(&|span| Span { start: span.start + offset, end: span.end + offset });
    if tree.scalar().is_some_and(|value| value.is_null()) {
        tree.content = Content::Map(Vec::new());
    }
    let key = mapping.key.as_deref().or(target.shapes[target.shape].layout.slot("id").map(|_| "id"));
    if let (Content::Map(members), Some(key), false) = (&mut tree.content, key, id.is_empty()) {
        let end = entity.info.start + info.trim_end().len();
        let span = (end - id.len()..end).into();
        match members.iter_mut().find(|member| member.name == key).map(|member| &mut member.value) {
            Some(own) if own.as_text() == Some(id) => {}
            Some(own) => {
                let message = format!("`{key}` differs from the block's id, `{}`", clip(id));
                own.content =
                    Content::unreadable(message, format!("the id is the key, so remove `{key}` here"));
            }
            None => {
                let value = Tree { span, content: Content::Plain(id.into()) };
                members.push(Member { name: key.into(), name_span: span, value });
            }
        }
    }
    Ok(Some(Tree { span: entity.whole.clone().into(), content: tree.content }))
}
