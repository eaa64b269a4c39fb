//! Rules out texts that lack too many of a given text's bigrams, 256 of them at a time.
//!
//! Bigrams are hashed to columns, in which each text has one bit. A search adds up the columns of its own
//! bigrams, rarest first, and leaves a block as soon as every text in it has missed too many. Lists of the texts
//! with each rare bigram would do less well: in an alphabet of 26 letters, no bigram is rare enough.
//!
//! INVARIANT: a hash collision can only hide a miss, so no text that is alike is ruled out.

use std::array;
use std::ops::Range;

use smallvec::SmallVec;

use super::Term;
use crate::engine::similarity::bigrams;
use crate::parallel;
use crate::policy::Threshold;

/// Texts in a block.
pub const LANES: usize = 256;
/// Blocks that are stored together, column by column.
const SLAB: usize = 32;
/// Columns that are added in one step.
const STEP: usize = 8;

/// One bit for each text of a block.
type Bits = [u64; LANES / 64];

pub struct Sieve {
    /// A power of two. One more column follows, which no text misses.
    columns: usize,
    slabs: Vec<Slab>,
    /// By column, how many texts have it.
    counts: Vec<u32>,
    len: usize,
}

struct Slab {
    /// By column and then by block, the texts that miss it.
    misses: Vec<Bits>,
    /// By block, the fewest and the most bigrams that a text has.
    lengths: Vec<(usize, usize)>,
}

/// A text, ready to be sought.
pub struct Pattern {
    /// Rarest first.
    columns: Vec<[u16; STEP]>,
    bigrams: usize,
    threshold: Threshold,
}

impl Sieve {
    /// It works best where texts of one length stand together.
    pub fn new(texts: &[&Term]) -> Self {
        let mean_length = texts.iter().map(|text| text.bigrams).sum::<usize>() / texts.len().max(1);
        let columns = (12 * mean_length).next_power_of_two().clamp(512, 1 << 15);
        let fill = |texts: &[&Term]| {
            let (mut slab, mut counts) = (Slab::new(columns, texts.len().div_ceil(LANES)), vec![0; columns]);
            texts.iter().enumerate().for_each(|(lane, text)| slab.set(lane, text, &mut counts));
            (slab, counts)
        };
        let mut sieve = Self { columns, slabs: Vec::new(), counts: vec![0; columns], len: texts.len() };
        for (slab, counts) in parallel::consume(texts.chunks(SLAB * LANES).collect(), 1, fill) {
            sieve.slabs.push(slab);
            sieve.counts.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        sieve
    }

    pub fn push(&mut self, text: &Term) {
        let (slab, lane) = (self.len / (SLAB * LANES), self.len % (SLAB * LANES));
        if slab == self.slabs.len() {
            self.slabs.push(Slab::new(self.columns, 1));
        }
        let slab = &mut self.slabs[slab];
        if lane == slab.lengths.len() * LANES {
            *slab = slab.widened(self.columns);
        }
        slab.set(lane, text, &mut self.counts);
        self.len += 1;
    }

    pub fn pattern(&self, text: &Term, threshold: Threshold) -> Pattern {
        let mut ranked = Vec::with_capacity(text.bigrams.min(self.columns));
        columns_of(text, self.columns, |column| {
            ranked.push(u64::from(self.counts[column]) << 16 | column as u64)
        });
        ranked.sort_unstable();
        ranked.dedup();
        let step = |ranks: &[u64]| {
            array::from_fn(|at| ranks.get(at).map_or(self.columns as u16, |rank| *rank as u16))
        };
        Pattern { columns: ranked.chunks(STEP).map(step).collect(), bigrams: text.bigrams, threshold }
    }

    /// Calls `keep` with the first lane of each 64, and those of them whose texts may be like the pattern's.
    /// It may leave out texts with fewer than `least_bigrams`.
    #[inline(always)]
    pub fn sift(
        &self,
        pattern: &Pattern,
        lanes: Range<usize>,
        least_bigrams: usize,
        mut keep: impl FnMut(usize, u64),
    ) {
        let least_bigrams = least_bigrams.max(pattern.threshold.shortest_like(pattern.bigrams));
        let mut high = SmallVec::new();
        for block in lanes.start / LANES..lanes.end.div_ceil(LANES) {
            let (slab, at) = (&self.slabs[block / SLAB], block % SLAB);
            let (shortest, longest) = slab.lengths[at];
            if longest < least_bigrams {
                continue;
            }
            let needed = pattern.threshold.least_shared(pattern.bigrams + shortest.max(least_bigrams));
            let Some(allowed) = pattern.bigrams.checked_sub(needed) else { continue };
            let Some(out) = slab.ruled_out(at, pattern, allowed, &mut high) else { continue };
            for (first, out) in (block * LANES..).step_by(64).zip(out) {
                let from = |lane: usize| u64::MAX.unbounded_shl(lane.saturating_sub(first).min(64) as u32);
                keep(first, !out & from(lanes.start) & !from(lanes.end));
            }
        }
    }
}

impl Slab {
    fn new(columns: usize, blocks: usize) -> Self {
        let mut misses = vec![[u64::MAX; _]; (columns + 1) * blocks];
        misses[columns * blocks..].fill([0; _]);
        Self { misses, lengths: vec![(usize::MAX, 0); blocks] }
    }

    fn widened(&self, columns: usize) -> Self {
        let (old, new) = (self.lengths.len(), SLAB.min(2 * self.lengths.len()));
        let mut wider = Self::new(columns, new);
        wider.lengths[..old].copy_from_slice(&self.lengths);
        for (to, from) in wider.misses.chunks_mut(new).zip(self.misses.chunks(old)) {
            to[..old].copy_from_slice(from);
        }
        wider
    }

    fn set(&mut self, lane: usize, text: &Term, counts: &mut [u32]) {
        let (blocks, block) = (self.lengths.len(), lane / LANES);
        let (shortest, longest) = self.lengths[block];
        self.lengths[block] = (shortest.min(text.bigrams), longest.max(text.bigrams));
        columns_of(text, counts.len(), |column| {
            self.misses[column * blocks + block][lane % LANES / 64] &= !(1 << (lane % 64));
            counts[column] = counts[column].saturating_add(1);
        });
    }

    /// The texts of a block that miss more than `allowed` of the pattern's columns. `None` stands for all.
    ///
    /// Each text has a binary counter, spread over several `Bits`, which starts where it overflows at one
    /// miss too many. Its three low bits stay in registers, and the others are in `high`.
    #[inline(always)]
    fn ruled_out(
        &self,
        block: usize,
        pattern: &Pattern,
        allowed: usize,
        high: &mut SmallVec<Bits, 4>,
    ) -> Option<Bits> {
        let start = |bit: u32| [((allowed >> bit & 1) as u64).wrapping_sub(1); _];
        let [mut ones, mut twos, mut fours] = [0, 1, 2].map(start);
        high.clear();
        (3..usize::BITS - allowed.leading_zeros()).for_each(|bit| high.push(start(bit)));
        let (mut out, blocks) = ([0; _], self.lengths.len());
        for columns in &pattern.columns {
            let misses = |at: usize| &self.misses[usize::from(columns[at]) * blocks + block];
            let (a, b) = (add(&mut ones, misses(0), misses(1)), add(&mut ones, misses(2), misses(3)));
            let (c, d) = (add(&mut ones, misses(4), misses(5)), add(&mut ones, misses(6), misses(7)));
            let eights = add(&mut fours, &add(&mut twos, &a, &b), &add(&mut twos, &c, &d));
            let overflow = high.iter_mut().fold(eights, |carry, bit| add(bit, &carry, &[0; _]));
            out = array::from_fn(|word| out[word] | overflow[word]);
            if out.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX {
                return None;
            }
        }
        Some(out)
    }
}

/// Adds two bits to each of `sum`, and gives the carries.
#[inline(always)]
fn add(sum: &mut Bits, a: &Bits, b: &Bits) -> Bits {
    let mut carries = [0; _];
    for word in 0..sum.len() {
        let odd = a[word] ^ b[word];
        carries[word] = a[word] & b[word] | odd & sum[word];
        sum[word] ^= odd;
    }
    carries
}

/// A bigram that comes again gets another column each time, so that repeats count.
#[inline(always)]
fn columns_of(text: &Term, columns: usize, mut take: impl FnMut(usize)) {
    let mut seen = vec![0_u8; columns];
    for bigram in bigrams(&text.letters) {
        let first =
            (bigram.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(0xd6e8_feb8_6659_fd93)
                >> 40) as usize
                & (columns - 1);
        take((first + usize::from(seen[first]) * 211) & (columns - 1));
        seen[first] = seen[first].saturating_add(1);
    }
}
