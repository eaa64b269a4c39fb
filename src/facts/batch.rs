//! Records in storage: eight bytes a value, with the text of a few hundred records in one string.

use std::sync::Arc;

use super::{Layout, Number, ShapeId, Shapes, Small, Stored, Value, pointer};
use crate::diagnostic::{Position, Span};
use crate::parallel;

/// One stored value: a tag in the low four bits, and the value or its address above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(u64);

impl Node {
    /// The slot of a field that the record leaves out.
    pub(super) const ABSENT: Self = Self(0);
    pub(super) const NULL: Self = Self(1);
    pub(super) const BOOL: u64 = 2;
    /// Five bits of scale, then the units.
    pub(super) const NUMBER: u64 = 3;
    /// A position in `Batch::numbers`.
    pub(super) const WIDE_NUMBER: u64 = 4;
    pub(super) const DATE: u64 = 5;
    /// A start and a length in `Batch::text`.
    pub(super) const TEXT: u64 = 6;
    /// A shape, and a position among its choices.
    pub(super) const CHOICE: u64 = 7;
    /// The first element's node, and their count.
    pub(super) const LIST: u64 = 8;
    /// Never stored: see `Stored::external`.
    pub(super) const EXTERNAL: u64 = 9;
    /// The first slot's node, and a shape.
    pub(super) const OBJECT: u64 = 10;
    /// An object whose slots are followed by a list of its undeclared names and values, sorted by name.
    pub(super) const OPEN_OBJECT: u64 = 11;

    const HALF: u32 = 30;

    /// The limits on records keep both halves within 30 bits.
    #[inline]
    pub(super) fn pack(tag: u64, low: usize, high: usize) -> Self {
        Self(tag | (low as u64) << 4 | (high as u64) << (4 + Self::HALF))
    }

    #[inline]
    pub(super) fn number(Small { units, scale }: Small) -> Option<Self> {
        (units << 9 >> 9 == units).then_some(Self(Self::NUMBER | u64::from(scale) << 4 | (units << 9) as u64))
    }

    #[inline]
    pub(super) fn small(self) -> Small {
        Small { units: self.0 as i64 >> 9, scale: (self.0 >> 4 & 0x1f) as u8 }
    }

    #[inline]
    pub(super) fn tag(self) -> u64 {
        self.0 & 0xf
    }

    #[inline]
    pub(super) fn low(self) -> usize {
        (self.0 >> 4 & ((1 << Self::HALF) - 1)) as usize
    }

    #[inline]
    pub(super) fn high(self) -> usize {
        (self.0 >> (4 + Self::HALF)) as usize
    }

    #[inline]
    pub(super) fn is_object(self) -> bool {
        self.tag() >= Self::OBJECT
    }
}

/// Records that were read together.
#[derive(Debug)]
pub struct Batch {
    pub(super) shapes: Arc<Shapes>,
    pub(super) nodes: Vec<Node>,
    pub(super) text: String,
    pub(super) numbers: Vec<Number>,
    pub(super) entries: Vec<Entry>,
    /// Each node's place, for formats in which a record cannot be read again on its own.
    pub(super) spans: Vec<Span>,
    /// By entry, in order.
    pub(super) flaws: Vec<(u32, Flaw)>,
    /// What the entries' places are counted from. Records given in memory have none.
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub root: u32,
    pub span: Span,
    pub position: Position,
}

impl Entry {
    /// Set in `root` for a condensed record, whose notes follow its root.
    pub const CONDENSED: u32 = 1 << 31;
}

pub type SourceId = usize;

/// A point in one of the files that were read.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub source: SourceId,
    pub offset: u64,
    pub position: Position,
}

/// A way in which a record breaks its framework.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub rule: &'static str,
    pub pointer: String,
    pub message: String,
    pub hint: Option<String>,
}

impl Flaw {
    pub const SCHEMA: &str = "schema";
    pub const REPEATED_FIELD: &str = "repeated_field";
    pub const DUPLICATE_KEY: &str = "duplicate_key";
    pub const UNREADABLE: &str = "unreadable";
    pub const NO_RECORDS: &str = "no_records";
    pub const MISSING_SUBJECT: &str = "missing_subject";
    pub const OUT_OF_SCOPE: &str = "out_of_scope";
    /// The names that policies may not give to a rule.
    pub const RULES: [&str; 7] = [
        Self::SCHEMA,
        Self::REPEATED_FIELD,
        Self::DUPLICATE_KEY,
        Self::UNREADABLE,
        Self::NO_RECORDS,
        Self::MISSING_SUBJECT,
        Self::OUT_OF_SCOPE,
    ];

    pub fn schema(pointer: String, message: String, hint: Option<String>) -> Self {
        Self { rule: Self::SCHEMA, pointer, message, hint }
    }

    /// Whether a finding of this rule means that no other ran on its record.
    pub fn hides_rules(rule: &str) -> bool {
        Self::RULES.contains(&rule) && rule != Self::OUT_OF_SCOPE
    }

    pub fn missing_key(name: &str) -> Self {
        Self::schema(pointer::join("", name), format!("this record has no `{name}`, which is its key"), None)
    }

    pub fn missing_field(parent: &str, name: &str) -> Self {
        Self::schema(pointer::join(parent, name), format!("the required field `{name}` is missing"), None)
    }
}

impl Batch {
    /// A batch with no records.
    pub fn empty(shapes: &Arc<Shapes>) -> Self {
        let (nodes, text, numbers, entries, spans, flaws) = Default::default();
        Self { shapes: Arc::clone(shapes), nodes, text, numbers, entries, spans, flaws, origin: None }
    }

    #[inline(always)]
    fn value(&self, node: Node) -> Value<'_> {
        Stored { batch: self, node }.value()
    }

    #[inline(always)]
    pub(super) fn text_of(&self, node: Node) -> &str {
        &self.text[node.low()..node.low() + node.high()]
    }

    #[inline(always)]
    pub(super) fn store_text(&mut self, text: &str) -> Node {
        let node = Node::pack(Node::TEXT, self.text.len(), text.len());
        self.text.push_str(text);
        node
    }

    pub(super) fn store_number(&mut self, number: &Number) -> Node {
        number.small().and_then(Node::number).unwrap_or_else(|| {
            self.numbers.push(number.clone());
            Node::pack(Node::WIDE_NUMBER, self.numbers.len() - 1, 0)
        })
    }

    /// The position in `nodes` of a field or an element, by its name in a pointer.
    pub(super) fn child(&self, parent: usize, segment: &str) -> Option<usize> {
        let node = self.nodes[parent];
        if node.tag() == Node::LIST {
            return segment.parse().ok().filter(|at| *at < node.high()).map(|at: usize| node.low() + at);
        }
        node.is_object().then(|| Object { batch: self, node }.position(segment))?
    }
}

/// A stored list.
#[derive(Clone, Copy)]
pub struct List<'a> {
    pub(super) batch: &'a Batch,
    pub(super) node: Node,
}

impl<'a> List<'a> {
    /// Tells this list from the other lists and objects of its record.
    pub fn id(self) -> u64 {
        self.node.0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.node.high()
    }

    #[inline]
    pub fn get(self, position: usize) -> Option<Value<'a>> {
        (position < self.len()).then(|| self.batch.value(self.batch.nodes[self.node.low() + position]))
    }
}

/// A stored object: a record, or one within a record.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub(super) batch: &'a Batch,
    pub(super) node: Node,
}

impl<'a> Object<'a> {
    /// A field by name, declared or not.
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        self.position(name).map(|position| self.batch.value(self.batch.nodes[position]))
    }

    /// The fields present: declared ones in the framework's order, then the others by name.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let batch = self.batch;
        let declared = self.layout().names().zip(&batch.nodes[self.node.low()..]);
        let others = self.undeclared().1.iter().map(|[name, node]| (batch.text_of(*name), node));
        let present = declared.filter(|(_, node)| **node != Node::ABSENT).chain(others);
        present.map(|(name, node)| (name, batch.value(*node)))
    }

    /// Tells this object from the other lists and objects of its record.
    pub fn id(self) -> u64 {
        self.node.0
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.batch, other.batch) && self.node == other.node
    }

    fn layout(self) -> &'a Layout {
        &self.batch.shapes[ShapeId(self.node.high() as u32)].layout
    }

    /// Where the undeclared names and values start, and their pairs.
    fn undeclared(self) -> (usize, &'a [[Node; 2]]) {
        if self.node.tag() != Node::OPEN_OBJECT {
            return (0, &[]);
        }
        let list = self.batch.nodes[self.node.low() + self.layout().fields.len()];
        (list.low(), self.batch.nodes[list.low()..][..list.high()].as_chunks().0)
    }

    fn position(self, name: &str) -> Option<usize> {
        if let Some(slot) = self.layout().slot(name) {
            return Some(self.node.low() + slot).filter(|at| self.batch.nodes[*at] != Node::ABSENT);
        }
        let (first, pairs) = self.undeclared();
        let pair = pairs.binary_search_by(|[other, _]| self.batch.text_of(*other).cmp(name)).ok()?;
        Some(first + 2 * pair + 1)
    }
}

/// One record, which keeps its batch alive.
#[derive(Clone, Debug)]
pub struct Record {
    batch: Arc<Batch>,
    root: u32,
    entry: u32,
}

impl Record {
    pub fn all_of(batches: impl IntoIterator<Item = Batch>) -> Vec<Self> {
        let mut count = 0;
        let with_first = |batch: Batch| {
            count += batch.entries.len();
            (count - batch.entries.len(), Arc::new(batch))
        };
        let batches: Vec<_> = batches.into_iter().map(with_first).collect();
        parallel::map(count, 1 << 14, |record| {
            let (first, batch) = &batches[batches.partition_point(|(first, _)| *first <= record) - 1];
            Self {
                batch: Arc::clone(batch),
                root: batch.entries[record - first].root,
                entry: (record - first) as u32,
            }
        })
    }

    #[inline]
    pub fn value(&self) -> Value<'_> {
        self.stored().value()
    }

    #[inline(always)]
    pub fn stored(&self) -> Stored<'_> {
        Stored { batch: &self.batch, node: self.batch.nodes[self.root()] }
    }

    #[inline(always)]
    fn root(&self) -> usize {
        (self.root & !Entry::CONDENSED) as usize
    }

    /// Brings its first fields into the cache. They follow its root.
    #[inline(always)]
    pub fn fetch(&self) {
        const NODES_PER_LINE: usize = 8;
        for line in 0..3 {
            std::hint::black_box(self.batch.nodes.get(self.root() + line * NODES_PER_LINE).copied());
        }
    }

    /// Whether both are the very same record, and not just equal ones.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.batch, &other.batch) && self.entry == other.entry
    }

    /// Whether it was cut down by [`Batch::condensed`].
    #[inline(always)]
    pub fn is_condensed(&self) -> bool {
        self.root & Entry::CONDENSED != 0
    }

    /// One of the notes that a condensed record keeps, which must have that many.
    #[inline(always)]
    pub fn note(&self, position: usize) -> Option<Stored<'_>> {
        self.is_condensed()
            .then(|| Stored { batch: &self.batch, node: self.batch.nodes[self.root() + 1 + position] })
    }

    /// What was found wrong while the record was read.
    pub fn flaws(&self) -> impl ExactSizeIterator<Item = &Flaw> {
        let flaws = &self.batch.flaws;
        let first = flaws.partition_point(|(entry, _)| *entry < self.entry);
        let end = flaws.partition_point(|(entry, _)| *entry <= self.entry);
        flaws[first..end].iter().map(|(_, flaw)| flaw)
    }

    /// Where the record starts in its file, and its length in bytes.
    pub fn origin(&self) -> Option<(Origin, usize)> {
        let (base, entry) = (self.batch.origin?, self.batch.entries[self.entry as usize]);
        let offset = base.offset + u64::from(entry.span.start);
        Some((
            Origin { offset, position: base.position.then(entry.position), ..base },
            entry.span.range().len(),
        ))
    }

    /// The bytes of the value at `pointer`, or of its nearest parent, counted from the record's
    /// start. `None` if the reader kept no spans.
    pub fn span_of(&self, pointer: &str) -> Option<Span> {
        let record = self.batch.entries[self.entry as usize].span;
        let mut at = self.root();
        let mut span = *self.batch.spans.get(at)?;
        for segment in pointer::segments(pointer) {
            let Some(child) = self.batch.child(at, &segment) else { break };
            // What a YAML alias brought in lies elsewhere; the alias is then the nearest place.
            let inner = self.batch.spans[child];
            if inner.start < record.start || inner.end > record.end {
                break;
            }
            (at, span) = (child, inner);
        }
        Some(Span { start: span.start - record.start, end: span.end - record.start })
    }
}
