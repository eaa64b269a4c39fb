//! Handles for computed values, so that every result is as cheap to pass as a stored one.

use std::cmp::Ordering;

use crate::facts::{Batch, Small, Stored, Value};

pub struct Scratch<'a> {
    /// Holds nothing. Every handle needs a batch, whether or not it reads from one.
    empty: &'a Batch,
    /// Values that no handle can carry in itself: text, lists and long numbers.
    values: Vec<Value<'a>>,
    /// How many of them outlive the loop that made them.
    pinned: usize,
}

impl<'a> Scratch<'a> {
    pub fn new(empty: &'a Batch) -> Self {
        Self { empty, values: Vec::new(), pinned: 0 }
    }

    #[inline(always)]
    pub fn null(&self) -> Stored<'a> {
        Stored::null(self.empty)
    }

    #[inline(always)]
    pub fn bool(&self, flag: bool) -> Stored<'a> {
        Stored::bool(flag, self.empty)
    }

    #[inline(always)]
    pub fn number(&mut self, number: impl Into<Small>) -> Stored<'a> {
        let number = number.into();
        Stored::number(number, self.empty).unwrap_or_else(|| self.keep(Value::Number(number.into())))
    }

    #[inline(always)]
    pub fn lend(&mut self, value: &'a Value<'a>) -> Stored<'a> {
        match value {
            Value::OwnedText(text) => self.values.push(Value::Text(text)),
            Value::OwnedItems(items) => self.values.push(Value::Items(items)),
            other => return Stored::of(other, self.empty).unwrap_or_else(|| self.keep(other.clone())),
        }
        Stored::external(self.values.len() - 1, self.empty)
    }

    #[inline(never)]
    pub fn keep(&mut self, value: Value<'a>) -> Stored<'a> {
        Stored::of(&value, self.empty).unwrap_or_else(|| {
            self.values.push(value);
            Stored::external(self.values.len() - 1, self.empty)
        })
    }

    #[inline]
    pub fn value(&self, handle: Stored<'a>) -> Value<'a> {
        handle.as_external().map_or_else(|| handle.value(), |position| self.values[position].clone())
    }

    #[inline(always)]
    pub fn text(&self, handle: Stored<'a>) -> Option<&str> {
        match handle.as_external() {
            None => handle.as_text(),
            Some(position) => self.values[position].as_text(),
        }
    }

    #[inline(always)]
    pub fn list_len(&self, list: Stored<'a>) -> Option<usize> {
        list.as_external().map_or_else(|| list.list_len(), |position| self.values[position].list_len())
    }

    /// An element of a list, which must have one there.
    #[inline(always)]
    pub fn element(&mut self, list: Stored<'a>, position: usize) -> Stored<'a> {
        match list.as_external().map(|list| &self.values[list]) {
            None => list.element(position),
            Some(&Value::Items(items)) => self.lend(&items[position]),
            Some(list) => self.keep(list.element(position).unwrap_or_default()),
        }
    }

    #[inline(always)]
    pub fn equal(&self, a: Stored<'a>, b: Stored<'a>) -> bool {
        if let Some(order) = a.as_small().zip(b.as_small()).and_then(|(a, b)| a.order(b)) {
            order.is_eq()
        } else if a.is_null() || b.is_null() {
            a.is_null() == b.is_null()
        } else if let Some(same) = a.same_choice(b) {
            same
        } else if let Some(text) = self.text(a) {
            Some(text) == self.text(b)
        } else {
            self.equal_values(a, b)
        }
    }

    #[inline(always)]
    pub fn order(&self, a: Stored<'a>, b: Stored<'a>) -> Option<Ordering> {
        a.as_small().zip(b.as_small()).and_then(|(a, b)| a.order(b)).or_else(|| self.order_values(a, b))
    }

    #[inline(never)]
    fn equal_values(&self, a: Stored<'a>, b: Stored<'a>) -> bool {
        self.value(a) == self.value(b)
    }

    #[inline(never)]
    fn order_values(&self, a: Stored<'a>, b: Stored<'a>) -> Option<Ordering> {
        self.value(a).order(&self.value(b))
    }

    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.values.len()
    }

    /// Frees what was made since `mark`, unless it is pinned.
    #[inline(always)]
    pub fn release(&mut self, mark: usize) {
        if self.values.len() > mark.max(self.pinned) {
            self.values.truncate(mark.max(self.pinned));
        }
    }

    /// Keeps a handle good until [`Self::clear`].
    #[inline(always)]
    pub fn pin(&mut self, handle: Stored<'a>) {
        self.pinned = self.pinned.max(handle.as_external().map_or(0, |position| position + 1));
    }

    /// Keeps every handle good until [`Self::clear`], for a finding to show the variables of its loops.
    pub fn pin_all(&mut self) {
        self.pinned = usize::MAX;
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.pinned = 0;
        self.release(0);
    }
}
