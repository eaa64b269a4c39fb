//! The Dice coefficient, for the few letters that generated texts have.

use std::cell::RefCell;
use std::collections::BTreeMap;

use bigdecimal::BigDecimal;

use super::value::divide;

thread_local! {
    /// Long division is most of the cost.
    static QUOTIENTS: RefCell<BTreeMap<(u64, u64), BigDecimal>> = RefCell::default();
}

pub fn similarity(a: &str, b: &str) -> BigDecimal {
    let (top, bottom) = fraction(a, b);
    QUOTIENTS.with_borrow_mut(|known| {
        known.entry((top, bottom)).or_insert_with(|| divide(&top.into(), &bottom.into())).clone()
    })
}

pub fn fraction(a: &str, b: &str) -> (u64, u64) {
    let [a, b] = [a, b].map(|text| {
        let folded = text.replace('Ａ', "a").to_lowercase();
        folded.chars().filter(|letter| letter.is_alphanumeric()).collect::<Vec<_>>()
    });
    if a == b {
        return (1, 1);
    }
    let mut unmatched: Vec<_> = b.windows(2).collect();
    let bigrams = a.windows(2).len() + unmatched.len();
    let mut take =
        |bigram| unmatched.iter().position(|other| *other == bigram).map(|at| unmatched.remove(at));
    (2 * a.windows(2).filter_map(&mut take).count() as u64, bigrams.max(1) as u64)
}
