//! A handle on one stored value. It is two machine words, so rules pass it in registers.

use super::{Batch, Date, List, Node, Number, Object, ShapeId, Small, Value};

#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub(super) batch: &'a Batch,
    pub(super) node: Node,
}

impl<'a> Stored<'a> {
    /// A value that needs no storage, or that is stored already. Any batch serves for the former.
    #[inline(always)]
    pub fn of(value: &Value<'a>, batch: &'a Batch) -> Option<Self> {
        let node = match value {
            Value::Number(number) => Node::number(number.small()?)?,
            Value::Null => Node::NULL,
            Value::Bool(flag) => Node::pack(Node::BOOL, (*flag).into(), 0),
            Value::Date(date) => Node::pack(Node::DATE, date.bits() as usize, 0),
            Value::List(List { batch, node }) | Value::Object(Object { batch, node }) => {
                return Some(Self { batch, node: *node });
            }
            _ => return None,
        };
        Some(Self { batch, node })
    }

    #[inline(always)]
    pub fn null(batch: &'a Batch) -> Self {
        Self { batch, node: Node::NULL }
    }

    #[inline(always)]
    pub fn bool(flag: bool, batch: &'a Batch) -> Self {
        Self { batch, node: Node::pack(Node::BOOL, flag.into(), 0) }
    }

    #[inline(always)]
    pub fn number(number: Small, batch: &'a Batch) -> Option<Self> {
        Node::number(number).map(|node| Self { batch, node })
    }

    /// Stands for a value that the caller keeps, by its position there.
    #[inline(always)]
    pub fn external(position: usize, batch: &'a Batch) -> Self {
        Self { batch, node: Node::pack(Node::EXTERNAL, position, 0) }
    }

    #[inline(always)]
    pub fn as_external(self) -> Option<usize> {
        (self.node.tag() == Node::EXTERNAL).then(|| self.node.low())
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.node == Node::NULL || self.node == Node::ABSENT
    }

    /// Whether both are the same value of one `enum`. `None` unless both are values of one.
    #[inline(always)]
    pub fn same_choice(self, other: Self) -> Option<bool> {
        let of_one_enum = self.node.tag() == Node::CHOICE
            && other.node.tag() == Node::CHOICE
            && self.node.low() == other.node.low();
        of_one_enum.then_some(self.node == other.node)
    }

    /// Whether this is text, a number or a date.
    #[inline(always)]
    pub fn can_be_key(self) -> bool {
        matches!(self.node.tag(), Node::TEXT | Node::CHOICE | Node::NUMBER | Node::WIDE_NUMBER | Node::DATE)
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.node.tag() == Node::BOOL).then(|| self.node.low() != 0)
    }

    #[inline(always)]
    pub fn as_small(self) -> Option<Small> {
        (self.node.tag() == Node::NUMBER).then(|| self.node.small())
    }

    #[inline(always)]
    pub fn as_date(self) -> Option<Date> {
        (self.node.tag() == Node::DATE).then(|| Date::from_bits(self.node.low() as u32))
    }

    #[inline(always)]
    pub fn as_text(self) -> Option<&'a str> {
        match self.node.tag() {
            Node::TEXT => Some(self.batch.text_of(self.node)),
            Node::CHOICE => self.choice()?.as_text(),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn list_len(self) -> Option<usize> {
        (self.node.tag() == Node::LIST).then(|| self.node.high())
    }

    /// An element of a list, which must have one there.
    #[inline(always)]
    pub fn element(self, position: usize) -> Self {
        Self { node: self.batch.nodes[self.node.low() + position], ..self }
    }

    /// A field of an object. Anything else has only nulls.
    #[inline(always)]
    pub fn field(self, slot: usize) -> Self {
        Self {
            node: if self.node.is_object() { self.batch.nodes[self.node.low() + slot] } else { Node::NULL },
            ..self
        }
    }

    #[inline(always)]
    pub fn value(self) -> Value<'a> {
        let Self { batch, node } = self;
        match node.tag() {
            Node::BOOL => Value::Bool(node.low() != 0),
            Node::NUMBER => Value::Number(Number::from(node.small())),
            Node::WIDE_NUMBER => Value::Number(batch.numbers[node.low()].clone()),
            Node::DATE => Value::Date(Date::from_bits(node.low() as u32)),
            Node::TEXT | Node::CHOICE => self.as_text().map_or(Value::Null, Value::Text),
            Node::LIST => Value::List(List { batch, node }),
            Node::OBJECT | Node::OPEN_OBJECT => Value::Object(Object { batch, node }),
            _ => Value::Null,
        }
    }

    #[inline(always)]
    fn choice(self) -> Option<&'a Value<'static>> {
        self.batch.shapes[ShapeId(self.node.low() as u32)].choices.as_ref()?.get(self.node.high())
    }
}
