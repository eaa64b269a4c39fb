//! The distinct texts of a collection, and a search for all that are like a given one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::sieve::{LANES, Pattern, Sieve};
use super::{Rows, Term, add_row, remove_row};
use crate::engine::Row;
use crate::engine::similarity::{shared, sorted_bigrams};
use crate::facts::Key;
use crate::parallel;
use crate::policy::Threshold;

/// Texts that are sifted at once, and so the most that a search passes over after it has what it needs.
const STRETCH: usize = 32 * LANES;

pub struct Texts {
    threshold: Threshold,
    /// By lane of the sieve. The first `filed` stand by group and floor, but within a stretch by length.
    /// The others came later, and have a floor of 0.
    entries: Vec<Entry>,
    filed: usize,
    groups: HashMap<Key, Range<usize>>,
    by_key: HashMap<Key, usize>,
    sieve: Sieve,
    /// By lane, one bit: whether another filed text may be like this one. Empty until worked out.
    paired: Vec<AtomicU64>,
    /// Texts that were sought and are not here. An edit must find those too, to reach their readers.
    sought: Mutex<HashMap<Key, Term>>,
}

pub struct Entry {
    pub text: Term,
    pub rows: Rows,
    /// No row of this entry is lower, nor of any that a search gives after it.
    pub floor: Row,
}

impl Texts {
    /// `terms` are in the order of their rows.
    pub fn new(threshold: Threshold, terms: impl Iterator<Item = (Row, Term)>) -> Self {
        let (mut entries, mut by_key) = (Vec::new(), HashMap::default());
        for (row, text) in terms {
            let at = *by_key.entry(text.key).or_insert_with(|| {
                entries.push(Entry { text, rows: Rows::new(), floor: row });
                entries.len() - 1
            });
            add_row(&mut entries[at].rows, row);
        }
        drop(by_key);
        Self::file(threshold, entries)
    }

    /// `entries` are in the order of their floors.
    fn file(threshold: Threshold, mut entries: Vec<Entry>) -> Self {
        let mut numbers = HashMap::default();
        entries.sort_by_cached_key(|entry| {
            let next = numbers.len();
            *numbers.entry(entry.text.group).or_insert(next)
        });
        let (mut groups, mut filed) = (HashMap::default(), 0);
        for group in entries.chunk_by_mut(|a, b| a.text.group == b.text.group) {
            groups.insert(group[0].text.group, filed..filed + group.len());
            filed += group.len();
            group
                .chunks_mut(STRETCH)
                .for_each(|stretch| stretch.sort_by_cached_key(|entry| entry.text.bigrams));
        }
        let by_key = entries.iter().enumerate().map(|(at, entry)| (entry.text.key, at)).collect();
        let sieve = Sieve::new(&entries.iter().map(|entry| &entry.text).collect::<Vec<_>>());
        Self {
            threshold,
            entries,
            filed,
            groups,
            by_key,
            sieve,
            paired: Vec::new(),
            sought: Mutex::default(),
        }
    }

    /// Sifts each text against its whole group, so that most searches for them have nothing left to do.
    /// That takes a fraction of their time: a pair is tried once, from its shorter side, and a stretch stays in the cache.
    pub fn pair_up(&mut self) {
        self.paired.resize_with(self.filed.div_ceil(64), AtomicU64::default);
        let mark = |lane: usize, bits: u64| {
            let word = &self.paired[lane / 64];
            if bits & !word.load(Ordering::Relaxed) != 0 {
                word.fetch_or(bits, Ordering::Relaxed);
            }
        };
        let pieces = |group: &Range<usize>, len: usize| {
            let end = group.end;
            group.clone().step_by(len).map(move |start| start..end.min(start + len))
        };
        let groups = self.groups.values().filter(|group| group.len() > 1);
        let batches = groups.flat_map(|group| pieces(group, STRETCH / 4).map(move |own| (group, own)));
        let grain = if self.filed > 8 * LANES { 1 } else { usize::MAX };
        parallel::consume(batches.collect(), grain, |(group, own)| {
            let texts = self.entries[own.clone()].iter().map(|entry| &entry.text);
            let patterns: Vec<_> =
                texts.map(|text| (self.sieve.pattern(text, self.threshold), text.bigrams)).collect();
            for stretch in pieces(group, STRETCH) {
                for (lane, (pattern, bigrams)) in own.clone().zip(&patterns) {
                    let (word, bit) = (lane - lane % 64, 1 << (lane % 64));
                    self.sieve.sift(pattern, stretch.clone(), *bigrams, |first, left| {
                        let others = if first == word { left & !bit } else { left };
                        if others != 0 {
                            mark(first, others);
                            mark(word, bit);
                        }
                    });
                }
            }
        });
    }

    fn is_alone(&self, lane: usize) -> bool {
        let is_clear = |word: &AtomicU64| word.load(Ordering::Relaxed) >> (lane % 64) & 1 == 0;
        lane < self.filed && self.paired.get(lane / 64).is_some_and(is_clear)
    }

    pub fn text(&self, key: Key) -> Option<Term> {
        match self.by_key.get(&key) {
            Some(at) => Some(self.entries[*at].text.clone()),
            None => parallel::lock(&self.sought).get(&key).cloned(),
        }
    }

    pub fn note_sought(&self, text: &Term) {
        if !self.by_key.contains_key(&text.key) {
            parallel::lock(&self.sought).entry(text.key).or_insert_with(|| text.clone());
        }
    }

    pub fn insert(&mut self, row: Row, text: Term) {
        let at = match self.by_key.get(&text.key) {
            Some(&at) if self.entries[at].floor <= row => at,
            known => {
                let rows = known.map(|at| mem::take(&mut self.entries[*at].rows)).unwrap_or_default();
                self.push(text, rows)
            }
        };
        add_row(&mut self.entries[at].rows, row);
    }

    pub fn remove(&mut self, row: Row, key: Key) {
        self.by_key.get(&key).into_iter().for_each(|at| remove_row(&mut self.entries[*at].rows, row));
    }

    fn push(&mut self, text: Term, rows: Rows) -> usize {
        self.sieve.push(&text);
        self.by_key.insert(text.key, self.entries.len());
        self.entries.push(Entry { text, rows, floor: 0 });
        self.entries.len() - 1
    }

    /// Takes in the texts that were sought. Once many have come, it files again all that someone has or reads.
    pub fn settle(&mut self, is_read: impl Fn(Key) -> bool) {
        let sought = mem::take(&mut *parallel::lock(&self.sought));
        sought.into_values().for_each(|text| _ = self.push(text, Rows::new()));
        if self.entries.len() - self.filed <= LANES / 2 + self.filed / 8 {
            return;
        }
        let is_wanted = |(at, entry): &(usize, Entry)| {
            self.by_key[&entry.text.key] == *at && (!entry.rows.is_empty() || is_read(entry.text.key))
        };
        let wanted = mem::take(&mut self.entries).into_iter().enumerate().filter(is_wanted);
        let mut entries: Vec<_> = wanted
            .map(|(_, entry)| Entry { floor: *entry.rows.first().unwrap_or(&Row::MAX), ..entry })
            .collect();
        entries.sort_by_key(|entry| entry.floor);
        *self = Self::file(self.threshold, entries);
    }

    /// The entries of its group that are like `text`, in the order of their floors.
    pub fn like(&self, text: Term) -> Alike<'_> {
        let equal = self.by_key.get(&text.key).copied();
        let (later, filed) = (self.filed..self.entries.len(), self.groups.get(&text.group).cloned());
        let (later, filed, known) = match equal {
            // Without bigrams, a text is like none but its equal.
            _ if text.bigrams == 0 => (0..0, 0..0, equal),
            Some(lane) if self.is_alone(lane) => (later, 0..0, equal),
            _ => (later, filed.unwrap_or_default(), None),
        };
        let waiting = BinaryHeap::new();
        Alike { texts: self, text, pattern: None, bigrams: Vec::new(), later, filed, known, waiting }
    }
}

pub struct Alike<'a> {
    texts: &'a Texts,
    text: Term,
    /// These two are made when first needed.
    pattern: Option<Pattern>,
    bigrams: Vec<u64>,
    /// The lanes that are still to be sifted, in this order.
    later: Range<usize>,
    filed: Range<usize>,
    /// An equal text that needs no sifting.
    known: Option<usize>,
    /// What the sieve has let through, by floor.
    waiting: BinaryHeap<Reverse<(Row, usize)>>,
}

impl<'a> Iterator for Alike<'a> {
    type Item = &'a Entry;

    fn next(&mut self) -> Option<&'a Entry> {
        let Texts { entries, sieve, threshold, .. } = self.texts;
        loop {
            while let Some(Reverse((_, at))) = self.waiting.pop() {
                if self.is_like(&entries[at].text) {
                    return Some(&entries[at]);
                }
            }
            let mut lanes = mem::take(&mut self.later);
            if lanes.is_empty() {
                lanes = self.filed.start..self.filed.end.min(self.filed.start + STRETCH);
                self.filed.start = lanes.end;
            }
            if lanes.is_empty() {
                return self.known.take().filter(|_| threshold.is_met_by_equals()).map(|at| &entries[at]);
            }
            let pattern = self.pattern.get_or_insert_with(|| sieve.pattern(&self.text, *threshold));
            let mut kept = mem::take(&mut self.waiting).into_vec();
            sieve.sift(pattern, lanes, 0, |first, mut left| {
                while left != 0 {
                    let at = first + left.trailing_zeros() as usize;
                    kept.push(Reverse((entries[at].floor, at)));
                    left &= left - 1;
                }
            });
            self.waiting = kept.into();
        }
    }
}

impl Alike<'_> {
    fn is_like(&mut self, other: &Term) -> bool {
        let (threshold, both) = (self.texts.threshold, self.text.bigrams + other.bigrams);
        if other.key == self.text.key {
            return threshold.is_met_by_equals();
        }
        let needed = threshold.least_shared(both);
        if other.group != self.text.group || needed > other.bigrams.min(self.text.bigrams) {
            return false;
        }
        if self.bigrams.is_empty() {
            self.bigrams = sorted_bigrams(&self.text.letters);
        }
        shared(&self.bigrams, &sorted_bigrams(&other.letters)) >= needed
    }
}
