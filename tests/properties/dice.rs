//! Seeded choices, and the loop over cases.

use std::{env, thread};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end as u32) as usize
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn several<T>(&mut self, least: usize, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.between(least, most)).map(|_| make(self)).collect()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at + 1)));
    }
}

/// Runs `test` on `cases` seeds. Returns whether that many ran, so that their mix can be judged.
pub fn for_cases(cases: u64, mut test: impl FnMut(&mut Dice)) -> bool {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse::<u64>().unwrap());
    let (first, count) = (setting("IWE_SEED", 1), setting("IWE_CASES", cases));
    for seed in (0..count).map(|case| first.wrapping_add(case)) {
        let _replay = Replay(seed);
        test(&mut Dice::new(seed));
    }
    count >= cases
}

/// Names the seed on any panic, the engine's included.
struct Replay(u64);

impl Drop for Replay {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("replay with IWE_SEED={} IWE_CASES=1", self.0);
        }
    }
}
