//! Copies a batch, leaving out the fields that nothing will read again.

use foldhash::HashMap;

use super::batch::Entry;
use super::{Batch, Node, ShapeId, Shapes, Stored, Value};

/// The slots to keep, for each shape that loses any.
pub struct Projection(HashMap<ShapeId, Box<[bool]>>);

impl Projection {
    pub fn new(shapes: &Shapes, keeps: impl Fn(ShapeId, usize) -> bool) -> Self {
        let slots = |id: ShapeId| (0..shapes[id].layout.fields.len()).map(|slot| keeps(id, slot)).collect();
        Self(
            shapes
                .ids()
                .filter(|id| !shapes[*id].layout.fields.is_empty())
                .map(|id| (id, slots(id)))
                .collect(),
        )
    }
}

impl Batch {
    /// `digest` sees each record that has no flaw. If it returns true, the record is cut down to
    /// `projection` and keeps the numbers that `digest` wrote. Any other record stays whole.
    pub fn condensed<'a>(
        &'a self,
        projection: &Projection,
        mut digest: impl FnMut(Stored<'a>, &mut Vec<Value<'a>>) -> bool,
    ) -> Self {
        let mut copy = Self::empty(&self.shapes);
        copy.nodes.reserve(self.nodes.len());
        copy.text.reserve(self.text.len());
        let (mut notes, mut flaws) =
            (Vec::new(), self.flaws.iter().map(|(entry, _)| *entry as usize).peekable());
        let entries = self.entries.iter().enumerate().map(|(position, entry)| {
            let record = Stored { batch: self, node: self.nodes[entry.root as usize] };
            let flawed = std::iter::from_fn(|| flaws.next_if_eq(&position)).count() > 0;
            notes.clear();
            let condensed = !flawed && digest(record, &mut notes);
            let root = copy.nodes.len();
            copy.nodes.push(Node::NULL);
            for note in notes.iter().filter(|_| condensed) {
                let node =
                    if let Value::Number(number) = note { copy.store_number(number) } else { Node::NULL };
                copy.nodes.push(node);
            }
            copy.nodes[root] = copy.copy(record, Some(projection).filter(|_| condensed));
            Entry { root: root as u32 | if condensed { Entry::CONDENSED } else { 0 }, ..*entry }
        });
        let entries = entries.collect();
        // Clones are of just their length.
        Self {
            entries,
            nodes: copy.nodes.clone(),
            text: copy.text.clone(),
            flaws: self.flaws.clone(),
            ..copy
        }
    }

    #[inline(always)]
    fn copy(&mut self, from: Stored<'_>, projection: Option<&Projection>) -> Node {
        match from.node.tag() {
            Node::TEXT => self.store_text(from.batch.text_of(from.node)),
            Node::WIDE_NUMBER => self.store_number(&from.batch.numbers[from.node.low()]),
            Node::LIST | Node::OBJECT | Node::OPEN_OBJECT => self.copy_container(from, projection),
            _ => from.node,
        }
    }

    fn copy_container(&mut self, from: Stored<'_>, projection: Option<&Projection>) -> Node {
        let (node, shape) = (from.node, ShapeId(from.node.high() as u32));
        let kept = projection.filter(|_| node.is_object()).and_then(|projection| projection.0.get(&shape));
        let (tag, len) = match (node.tag(), kept) {
            (Node::LIST, _) => (Node::LIST, node.high()),
            (_, Some(kept)) => (Node::OBJECT, kept.len()),
            (tag, None) => {
                (tag, self.shapes[shape].layout.fields.len() + usize::from(tag == Node::OPEN_OBJECT))
            }
        };
        let first = self.nodes.len();
        self.nodes.resize(first + len, Node::ABSENT);
        for (at, node) in from.batch.nodes[node.low()..][..len].iter().enumerate() {
            if kept.is_none_or(|kept| kept[at]) {
                self.nodes[first + at] = self.copy(Stored { node: *node, ..from }, projection);
            }
        }
        Node::pack(tag, first, node.high())
    }
}
