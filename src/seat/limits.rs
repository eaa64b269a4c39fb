//! The limits on what an agent is told and may write. `docs/limits.md` lists them for users.

/// Findings in a short report.
pub const FINDINGS: usize = 20;
/// Bytes of those findings together, as JSON or as lines.
pub const FINDINGS_BYTES: usize = 7_000;
/// Bytes of a finding's message or hint, of a question, or of a prompt in a list.
pub const SENTENCE_BYTES: usize = 500;
/// Bytes of a name, a key or a title in a reply.
pub const NAME_BYTES: usize = 200;
/// Open questions in a reply.
pub const QUESTIONS: usize = 10;
/// Entries on a page of a list.
pub const ENTRIES: usize = 25;
/// Bytes on a page of text.
pub const PAGE_BYTES: usize = 16_000;
/// Sections in an outline.
pub const SECTIONS: usize = 60;
/// Places shown of a text that was searched for.
pub const MATCHES: usize = 10;
/// Bytes shown on either side of each.
pub const AROUND_BYTES: usize = 600;
/// Materials that stay converted, and the bytes of all but the last.
pub const CONVERTED: usize = 64;
pub const CONVERTED_BYTES: usize = 64 << 20;
/// Bytes of a file that an agent writes.
pub const FILE_BYTES: usize = 8 << 20;
/// Bytes of an episode's outputs after a write.
pub const OUTPUT_BYTES: usize = 64 << 20;
/// Files among them.
pub const OUTPUT_FILES: usize = 1_000;
