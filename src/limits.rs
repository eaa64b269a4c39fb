//! The limits of records, definitions and policies. `docs/limits.md` lists them for users.

/// Levels of lists and objects in a record, a framework or a test case.
pub const NESTING: usize = 64;
/// Bytes of one record, with YAML aliases expanded.
pub const RECORD_BYTES: usize = 64 << 20;
/// Framework findings listed for one record.
pub const RECORD_FLAWS: usize = 1000;
/// Times that the search for those may come back to values that it has often seen.
pub const REPEATED_VISITS: usize = 20_000;
/// Bytes of a file that is read whole. JSON and JSON Lines are streamed and have no such limit.
pub const FILE_BYTES: u64 = 1 << 30;
/// Bytes of the manifest, a framework, a policy or a file of test cases.
pub const DEFINITION_BYTES: u64 = 8 << 20;
/// Bytes of the outputs in an episode's folder, which a step takes into memory.
pub const EPISODE_BYTES: u64 = 2 << 30;
/// What YAML aliases may add to one file, in bytes of memory.
pub const ALIAS_BYTES: usize = 256 << 20;
/// Commas in one item of a YAML file.
pub const YAML_COMMAS: usize = 5_000_000;

/// Digits of a number before its point.
pub const WHOLE_DIGITS: i64 = 30;
/// Digits of a number after its point.
pub const FRACTION_DIGITS: i64 = 120;

/// Brackets open at once in a policy.
pub const BRACKETS: usize = 32;
/// Levels of an expression, with its names expanded. A chain of one operator is one level.
pub const EXPRESSION_DEPTH: usize = 100;
/// Terms of one rule, with its names expanded.
pub const RULE_TERMS: usize = 250_000;
/// Problems reported by one load.
pub const DIAGNOSTICS: usize = 500;

/// Steps for one rule on one record.
pub const RECORD_STEPS: u64 = 10_000_000;
/// Steps for work done once on behalf of many records: a group's aggregate, a whole-workspace rule.
pub const SHARED_STEPS: u64 = 200_000_000;
