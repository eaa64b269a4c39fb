//! The time of a step, a decision or an entry.

/// In RFC 3339, to the millisecond, so that times sort as text.
pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
