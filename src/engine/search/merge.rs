//! The rows of several searches, in order and each once, found only as they are asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::texts::Alike;
use crate::engine::Row;

#[derive(Default)]
pub struct Merge<'a> {
    lists: Vec<&'a [Row]>,
    searches: Vec<Alike<'a>>,
    /// Each with the least row that it may still give.
    next: BinaryHeap<Reverse<(Row, Part)>>,
    last: Option<Row>,
}

/// A list comes first, so that a search goes on only when it must.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    List(usize),
    Search(usize),
}

impl<'a> Merge<'a> {
    pub fn add_rows(&mut self, rows: &'a [Row]) {
        if let Some((first, rest)) = rows.split_first() {
            self.next.push(Reverse((*first, Part::List(self.lists.len()))));
            self.lists.push(rest);
        }
    }

    pub fn add_texts(&mut self, search: Alike<'a>) {
        self.next.push(Reverse((0, Part::Search(self.searches.len()))));
        self.searches.push(search);
    }
}

impl Iterator for Merge<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        loop {
            match self.next.pop()?.0 {
                (row, Part::List(at)) => {
                    self.next.extend(
                        self.lists[at].split_off_first().map(|next| Reverse((*next, Part::List(at)))),
                    );
                    if self.last.replace(row) != Some(row) {
                        return Some(row);
                    }
                }
                (_, Part::Search(at)) => {
                    if let Some(entry) = self.searches[at].next() {
                        self.add_rows(&entry.rows);
                        self.next.push(Reverse((entry.floor, Part::Search(at))));
                    }
                }
            }
        }
    }
}
