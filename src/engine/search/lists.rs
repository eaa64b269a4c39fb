//! The rows under each key, where a row may stand under several.

use std::sync::OnceLock;
use std::{iter, slice};

use foldhash::{HashMap, HashMapExt};

use super::{Rows, add_row, remove_row};
use crate::engine::Row;
use crate::engine::index::Memo;
use crate::facts::Key;

pub struct Lists {
    by_key: HashMap<Key, List>,
    memos: usize,
}

enum List {
    One(Row),
    /// Boxed, since most keys have one row.
    Many(Box<(Rows, Box<[OnceLock<Memo>]>)>),
}

impl Lists {
    pub fn new(memos: usize, capacity: usize, keys: impl Iterator<Item = (Row, Key)>) -> Self {
        let mut lists = Self { by_key: HashMap::with_capacity(capacity), memos };
        keys.for_each(|(row, key)| lists.insert(row, key));
        lists
    }

    /// The rows of a key and, if they are several, what has been worked out for them, by scan.
    #[inline]
    pub fn get(&self, key: Key) -> (&[Row], &[OnceLock<Memo>]) {
        match self.by_key.get(&key) {
            None => (&[], &[]),
            Some(List::One(row)) => (slice::from_ref(row), &[]),
            Some(List::Many(many)) => (&many.0, &many.1),
        }
    }

    pub fn rows(&self, key: Key) -> &[Row] {
        self.get(key).0
    }

    pub fn insert(&mut self, row: Row, key: Key) {
        match self.by_key.entry(key).or_insert(List::One(row)) {
            List::One(only) if *only == row => {}
            List::Many(many) => add_row(&mut many.0, row),
            list @ &mut List::One(first) => {
                let memos = iter::repeat_with(OnceLock::new).take(self.memos).collect();
                *list = List::Many(Box::new((Rows::from([first.min(row), first.max(row)]), memos)));
            }
        }
    }

    pub fn remove(&mut self, row: Row, key: Key) {
        match self.by_key.get_mut(&key) {
            Some(List::One(only)) if *only == row => _ = self.by_key.remove(&key),
            Some(List::Many(many)) => {
                remove_row(&mut many.0, row);
                if let [last] = many.0[..] {
                    self.by_key.insert(key, List::One(last));
                }
            }
            _ => {}
        }
    }

    pub fn forget(&mut self, key: Key) {
        if let Some(List::Many(many)) = self.by_key.get_mut(&key) {
            many.1.fill_with(OnceLock::new);
        }
    }
}
