//! The ledger's limits, beside those of an amount, which `Economy` has. `docs/limits.md` lists them.

/// Characters of a cost's key.
pub const KEY_CHARS: usize = 200;
/// Characters of the reason for a reversal.
pub const WHY_CHARS: usize = 2000;
/// Discrepancies that one verification lists.
pub const DISCREPANCIES: usize = 1000;
