//! The library's error.

use std::io;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::report::Report;

/// Why there is no verdict. An agent's bad work is never an error: it gives a [`Report`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The workspace or its store is broken, or the request was refused. Every problem found is listed.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))]
    Invalid(Vec<Diagnostic>),
    /// A material cannot be read or breaks its framework. The report's findings say where, but its
    /// points mean nothing, since rules may pass for want of that material.
    #[error("a material cannot be read or breaks its framework{}", first_material_problem(.0))]
    Materials(Box<Report>),
    /// The writer that was given failed.
    #[error("the result cannot be written: {0}")]
    Io(#[source] io::Error),
}

impl Error {
    pub(crate) fn unwritable(path: &Path, error: &io::Error) -> Self {
        Diagnostic::error("unwritable", format!("`{}` cannot be written: {error}", path.display())).into()
    }

    /// The first problem, in one line.
    pub(crate) fn headline(&self) -> String {
        match self {
            Self::Invalid(diagnostics) => {
                diagnostics.first().map(|first| first.message().to_owned()).unwrap_or_default()
            }
            other => other.to_string(),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}

fn first_material_problem(report: &Report) -> String {
    report
        .judged()
        .and_then(|judged| judged.material_problems().next())
        .map(|finding| format!(": {finding}"))
        .unwrap_or_default()
}
