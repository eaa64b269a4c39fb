//! The words in which a file is refused.

use std::fmt::Display;

use super::problem::Unreadable;
use super::{ReadError, limits};

impl ReadError {
    pub(super) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: Some(hint.into()) }
    }

    pub(super) fn encrypted() -> Self {
        Self::new("the file is encrypted", "open it with its password, and save a copy that has none")
    }

    pub(super) fn truncated() -> Self {
        Self::new("the file is truncated: its end is missing", "download or copy it again")
    }

    pub(super) fn damaged(cause: impl Display) -> Self {
        let cause = cause.to_string().replace(char::is_control, " ");
        Self::new(
            format!("the file is damaged: {cause}"),
            "get it again, or let the program that made it repair it and save a copy",
        )
    }

    /// A kind of file that has no reader, and the kind to save it as.
    pub(super) fn other_kind(kind: &str, save_as: &str) -> Self {
        Self::new(
            format!("the file is {kind}, which cannot be read"),
            format!("open it in Office, WPS or LibreOffice, and save it as {save_as}"),
        )
    }

    pub(super) fn too_large(what: impl Display) -> Self {
        Self::new(format!("the file {what}"), "divide it into smaller files")
    }

    pub(super) fn too_many_pieces() -> Self {
        let millions = limits::PIECES / 1_000_000;
        Self::too_large(format!("has more than the limit of {millions} million cells and paragraphs"))
    }

    pub(super) fn too_wide() -> Self {
        Self::too_large(format!("has more than the limit of {} columns", limits::COLUMNS))
    }

    pub(super) fn unpacks_too_large() -> Self {
        Self::too_large(format!("unpacks to more than the limit of {} MiB", limits::UNPACKED_BYTES >> 20))
    }

    pub(super) fn too_deep() -> Self {
        Self::new(
            format!("the file is nested deeper than the limit of {} levels", limits::NESTING),
            "take its tables, lists or quotes out of one another",
        )
    }
}

impl From<Unreadable> for ReadError {
    fn from(problem: Unreadable) -> Self {
        Self { message: problem.message, hint: problem.hint }
    }
}
