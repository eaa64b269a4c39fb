//! The library's error.

use crate::diagnostic::Diagnostic;
use crate::report::Report;

/// Why there is no verdict. An agent's bad work is never an error: it gives a [`Report`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The workspace is broken, or the request was refused. Every problem found is listed.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))]
    Invalid(Vec<Diagnostic>),
    /// A material cannot be read or breaks its framework. The report's findings say where, but its
    /// points mean nothing, since rules may pass for want of that material.
    #[error("a material cannot be read or breaks its framework{}", first_material_problem(.0))]
    Materials(Box<Report>),
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}

fn first_material_problem(report: &Report) -> String {
    report.material_problems().next().map(|finding| format!(": {finding}")).unwrap_or_default()
}
