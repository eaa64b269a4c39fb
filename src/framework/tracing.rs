//! Bounds the search for a record's flaws.
//!
//! `jsonschema` tells quickly whether a record fits. To say why not, it follows every branch of an `anyOf` or a
//! `oneOf` at every level, which under a recursive framework doubles with each level of the record.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::limits;

/// Times that one list or object may be opened before that counts as a repeat.
const FREE_VISITS: u32 = 64;

#[derive(Default)]
struct Visits {
    by_value: HashMap<u64, u32>,
    repeats: usize,
}

thread_local! {
    /// The library hands its reader no state.
    static VISITS: RefCell<Option<Visits>> = const { RefCell::new(None) };
}

/// `None` if the search was cut short, since what it found then means nothing.
pub fn bounded<T>(search: impl FnOnce() -> T) -> Option<T> {
    /// Ends the count after a panic too, or it would cut short the next record's verdict.
    struct Counting;
    impl Drop for Counting {
        fn drop(&mut self) {
            VISITS.set(None);
        }
    }
    VISITS.set(Some(Visits::default()));
    let (_counting, found) = (Counting, search());
    VISITS.take().is_some_and(|visits| visits.repeats <= limits::REPEATED_VISITS).then_some(found)
}

/// Always true outside [`bounded`].
#[inline]
pub fn may_open(value: impl FnOnce() -> u64) -> bool {
    VISITS.with_borrow_mut(|visits| {
        visits.as_mut().is_none_or(|Visits { by_value, repeats }| {
            let count = by_value.entry(value()).or_default();
            *count += 1;
            *repeats += usize::from(*count > FREE_VISITS);
            *repeats <= limits::REPEATED_VISITS
        })
    })
}
