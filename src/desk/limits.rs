//! How much is shown at once. `docs/limits.md` lists these for users.

/// Rows on a page of a list.
pub const ROWS: u32 = 50;
/// The newest episodes that a rule's record and the reward curve cover, and the entries of a balance curve.
pub const WINDOW: u32 = 200;
/// Findings, and records, of a check that can be searched.
pub const SEARCHED: usize = 100_000;
/// Subjects of a review that are set beside their sources.
pub const SUBJECTS: usize = 50;
/// Values of a record that are shown, or searched for a match.
pub const FIELDS: usize = 2_000;
/// Files of sources in a review.
pub const SOURCES: usize = 12;
/// The first paragraphs, or rows of each table, that are shown: of a source with marks, of one with none,
/// and of a subject.
pub const MARKED: u32 = 60;
pub const UNMARKED: u32 = 600;
pub const DELIVERED: u32 = 5_000;
/// Characters that are kept at each end of a very long stretch of a line.
pub const REACH: usize = 400;
/// Roles of one reviewer.
pub const ROLES: usize = 100;
