//! Seeded property tests, through the public API.
//!
//! `IWE_SEED` picks other cases, and `IWE_CASES` sets how many each test runs. A failure names the
//! seed that replays it as the first case.

#![allow(clippy::unwrap_used)]

mod dice;
mod frameworks;
mod policies;
mod readers;
mod sandbox;
