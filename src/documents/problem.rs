//! Why a file could not be read.

use std::io;

use encoding_rs::Encoding;

use super::ReadError;
use crate::diagnostic::{Diagnostic, Position, SourceFile};
use crate::limits;

/// Why a file, or a line of one, could not be read.
#[derive(Clone, Debug)]
pub struct Unreadable {
    pub message: String,
    pub hint: Option<String>,
    pub(crate) offset: u64,
    pub(crate) position: Position,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Missing,
    Empty,
    Malformed,
}

impl Unreadable {
    pub fn empty_file() -> Self {
        Self { kind: Kind::Empty, ..Self::at(0, "the file is empty") }
    }

    pub fn is_empty_file(&self) -> bool {
        self.kind == Kind::Empty
    }

    pub fn is_missing_file(&self) -> bool {
        self.kind == Kind::Missing
    }

    pub fn at(offset: usize, message: impl Into<String>) -> Self {
        let (message, offset) = (message.into(), offset as u64);
        Self { message, hint: None, offset, position: Position::default(), kind: Kind::Malformed }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(crate) fn shifted(self, by: u64) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    pub(crate) fn too_large(offset: usize) -> Self {
        Self::at(offset, format!("a record is larger than the limit of {} MiB", limits::RECORD_BYTES >> 20))
    }

    pub(crate) fn too_deep(offset: usize) -> Self {
        Self::at(offset, format!("values are nested deeper than the limit of {} levels", limits::NESTING))
    }

    pub(crate) fn undecodable(offset: usize, encoding: &'static Encoding) -> Self {
        Self::at(offset, format!("these bytes are not {} text", encoding.name()))
            .with_hint("save the file as UTF-8")
    }

    pub(crate) fn into_diagnostic(self, file: &SourceFile) -> Diagnostic {
        let at = self.offset as usize;
        Diagnostic::error("syntax", self.message).within(file, (at..at).into()).with_help(self.hint)
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self { kind: Kind::Missing, ..Self::at(0, "the file is missing") },
            _ => Self::at(0, format!("the file cannot be read: {error}")),
        }
    }
}

impl From<ReadError> for Unreadable {
    fn from(error: ReadError) -> Self {
        Self { hint: error.hint, ..Self::at(0, error.message) }
    }
}
