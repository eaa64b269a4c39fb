//! Copies a batch, leaving out the fields that nothing will read again.

use super::batch::Entry;
use super::{Batch, Node, ShapeId, Shapes, Stored, Value};

/// The slots to keep, by shape.
pub struct Projection(Vec<Box<[usize]>>);

impl Projection {
    pub fn new(shapes: &Shapes, keeps: impl Fn(ShapeId, usize) -> bool) -> Self {
        let slots =
            |id: ShapeId| (0..shapes[id].layout.fields.len()).filter(|slot| keeps(id, *slot)).collect();
        Self(shapes.ids().map(slots).collect())
    }
}

impl Batch {
    /// The records that have no flaw, each with its position.
    pub fn sound_records(&self) -> impl Iterator<Item = (usize, Stored<'_>)> {
        let mut flaws = self.flaws.iter().map(|(entry, _)| *entry as usize).peekable();
        let is_sound =
            move |(position, _): &(usize, _)| std::iter::from_fn(|| flaws.next_if_eq(position)).count() == 0;
        self.entries.iter().map(|entry| self.root_of(entry)).enumerate().filter(is_sound)
    }

    fn root_of(&self, entry: &Entry) -> Stored<'_> {
        Stored { batch: self, node: self.nodes[entry.root as usize] }
    }

    /// `digest` sees each record in order, with its position. If it returns true, the record is cut down
    /// to `projection` and keeps the numbers that `digest` wrote. Any other record stays whole.
    pub fn condensed<'a>(
        &'a self,
        projection: &Projection,
        mut digest: impl FnMut(usize, Stored<'a>, &mut Vec<Value<'a>>) -> bool,
    ) -> Self {
        let mut copy = Self::empty(&self.shapes);
        copy.nodes.reserve(self.nodes.len());
        copy.text.reserve(self.text.len());
        let mut notes = Vec::new();
        let entries = self.entries.iter().enumerate().map(|(position, entry)| {
            let record = self.root_of(entry);
            notes.clear();
            let condensed = digest(position, record, &mut notes);
            let root = copy.nodes.len();
            copy.nodes.push(Node::NULL);
            for note in notes.iter().filter(|_| condensed) {
                let node =
                    if let Value::Number(number) = note { copy.store_number(number) } else { Node::NULL };
                copy.nodes.push(node);
            }
            copy.nodes[root] = copy.copy(record, condensed.then_some(projection));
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
        let fields = || from.batch.shapes[shape].layout.fields.len();
        let kept = projection.filter(|_| node.is_object() && fields() > 0).map(|kept| &kept.0[node.high()]);
        let (tag, len) = match (node.tag(), kept) {
            (Node::LIST, _) => (Node::LIST, node.high()),
            (_, Some(_)) => (Node::OBJECT, fields()),
            (tag, None) => (tag, fields() + usize::from(tag == Node::OPEN_OBJECT)),
        };
        let (first, children) = (self.nodes.len(), &from.batch.nodes[node.low()..][..len]);
        self.nodes.resize(first + len, Node::ABSENT);
        for at in 0..kept.map_or(len, |kept| kept.len()) {
            let at = kept.map_or(at, |kept| kept[at]);
            self.nodes[first + at] = self.copy(Stored { node: children[at], ..from }, projection);
        }
        Node::pack(tag, first, node.high())
    }
}
