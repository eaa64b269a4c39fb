//! Writes results in the format asked for, and complaints to standard error.

use std::io::{self, BufWriter, StdoutLock, Write};

use crate::{Diagnostic, Error, Format, Report, Severity};
use serde::Serialize;

use super::args::ReportFormat;
use crate::diagnostic::one_line;

pub struct Printer {
    pub out: BufWriter<StdoutLock<'static>>,
    format: ReportFormat,
}

/// Every JSON result says which format it has.
#[derive(Serialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    result: T,
}

impl Printer {
    pub fn new(format: ReportFormat) -> Self {
        Self { out: BufWriter::new(io::stdout().lock()), format }
    }

    pub fn is_json(&self) -> bool {
        self.format == ReportFormat::Json
    }

    /// `result` as JSON, or what `human` writes.
    pub fn result(
        &mut self,
        result: impl Serialize,
        human: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        if !self.is_json() {
            return human(&mut self.out);
        }
        serde_json::to_writer_pretty(&mut self.out, &Versioned { format: 1, result })?;
        writeln!(self.out)
    }

    /// A result that holds a report, which a person sees between `before` and `after`.
    pub fn around(
        &mut self,
        result: impl Serialize,
        before: &str,
        report: &Report,
        after: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self.format {
            ReportFormat::Json => self.result(result, after),
            ReportFormat::Sarif => self.report(report),
            _ => self
                .out
                .write_all(before.as_bytes())
                .and_then(|()| self.report(report))
                .and_then(|()| after(&mut self.out)),
        }
    }

    pub fn report(&mut self, report: &Report) -> io::Result<()> {
        let format = match self.format {
            ReportFormat::Human => Format::Human {
                color: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            },
            ReportFormat::Concise => Format::Concise,
            ReportFormat::Json => Format::Json,
            ReportFormat::Sarif => Format::Sarif,
        };
        report.write(format, &mut self.out)
    }

    /// Tells a person on standard error, and a program on standard output.
    pub fn error(&mut self, error: &Error) -> io::Result<()> {
        if let Error::Invalid(diagnostics) = error {
            match self.format {
                ReportFormat::Concise => diagnostics.iter().for_each(|each| aside(concise(each))),
                _ => show(diagnostics),
            }
            let errors =
                diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error).count();
            if errors > 1 {
                aside(format_args!("error: the workspace has {errors} errors"));
            }
            return self.result(serde_json::json!({"errors": diagnostics}), |_| Ok(()));
        }
        let written = if let Error::Materials(report) = error {
            self.report(report).and_then(|()| self.out.flush())
        } else {
            Ok(())
        };
        aside(format_args!("error: {error}"));
        written
    }
}

/// One line, as a finding has in that format.
fn concise(diagnostic: &Diagnostic) -> String {
    let place = diagnostic.location().map(|at| format!("{at}: ")).unwrap_or_default();
    let hint = diagnostic.help().map(|help| format!(" (hint: {help})")).unwrap_or_default();
    let (severity, code, message) = (diagnostic.severity().as_str(), diagnostic.code(), diagnostic.message());
    one_line(&format!("{place}{severity}[{code}]: {message}{hint}")).into_owned()
}

pub fn show(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        _ = writeln!(anstream::stderr(), "{}\n", diagnostic.styled());
    }
}

/// A line on standard error. If that is closed, there is nobody to tell.
pub fn aside(line: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{line}");
}
