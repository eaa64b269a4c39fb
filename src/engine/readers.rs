//! Who has read which group of an index, so that an edit reaches just those.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::Row;
use crate::facts::Key;
use crate::parallel;
use crate::policy::IndexId;

/// Something that was worked out from a probe. Ids are narrow, as there are several for each record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reader {
    /// A record's outcome, by collection and row.
    Record(u32, Row),
    /// A record's key in an index.
    Entry(u32, Row),
    /// What is kept for the group of this row in an index.
    Group(u32, Row),
    Workspace(u32),
}

#[derive(Clone, Copy)]
pub struct Read {
    pub reader: Reader,
    pub index: u32,
    pub key: Key,
}

enum Set {
    One(Reader),
    /// Boxed, since most keys have one reader and should not pay for a set.
    Many(Box<HashSet<Reader>>),
}

#[derive(Default)]
pub struct Readers {
    /// May hold readers that have since stopped reading. They are worked out again, needlessly but once.
    by_key: HashMap<(u32, Key), Set>,
    /// What evaluators have handed in. They share the dataset, so they cannot file it themselves.
    inbox: Mutex<Vec<Vec<Read>>>,
}

impl Readers {
    pub fn hand_in(&self, reads: Vec<Read>) {
        parallel::lock(&self.inbox).push(reads);
    }

    pub fn file_inbox(&mut self) {
        let inbox = &mut *parallel::lock(&self.inbox);
        for Read { reader, index, key } in inbox.drain(..).flatten() {
            match self.by_key.entry((index, key)).or_insert(Set::One(reader)) {
                Set::One(only) if *only == reader => {}
                Set::Many(readers) => _ = readers.insert(reader),
                set @ &mut Set::One(first) => {
                    *set = Set::Many(Box::new([first, reader].into_iter().collect()))
                }
            }
        }
    }

    /// The readers of a group, who will make themselves known again when they next read it.
    pub fn take(&mut self, index: IndexId, key: Key) -> Vec<Reader> {
        self.file_inbox();
        match self.by_key.remove(&(index as u32, key)) {
            None => Vec::new(),
            Some(Set::One(reader)) => vec![reader],
            Some(Set::Many(readers)) => readers.into_iter().collect(),
        }
    }

    /// The inbox must have been filed.
    pub fn is_read(&self, index: IndexId, key: Key) -> bool {
        self.by_key.contains_key(&(index as u32, key))
    }

    pub fn keys_read(&mut self, index: IndexId) -> Vec<Key> {
        self.file_inbox();
        self.by_key.keys().filter(|(own, _)| *own as usize == index).map(|(_, key)| *key).collect()
    }
}
