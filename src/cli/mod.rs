//! Translates between the command line and the library.

mod args;
mod test_run;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use iwe::{Diagnostic, Error, Format, Report, Severity, Verdict, Workspace};
use serde::Serialize;
use serde_json::json;

use args::{Cli, Command, ReportFormat};

const FAILED: u8 = 1;
const BROKEN: u8 = 2;
const REVIEW: u8 = 3;

/// An exit code, and whether the result reached standard output.
type Finished = (u8, io::Result<()>);

pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::new(io::stdout().lock());
    let (code, written) =
        execute(&command, &mut out).unwrap_or_else(|error| (BROKEN, complain(&error, &command, &mut out)));
    match written.and_then(|()| out.flush()) {
        // A reader that has seen enough changes no verdict.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            _ = writeln!(io::stderr(), "error: the result cannot be written: {error}");
            BROKEN.into()
        }
        _ => code.into(),
    }
}

fn execute(command: &Command, out: &mut dyn Write) -> Result<Finished, Error> {
    let json = command.wants_json();
    Ok(match command {
        Command::Check { folder, inputs, format } => {
            let path = folder.path()?;
            let report = load(&path)?.check_with(inputs.inputs(&path))?;
            let finished = (exit_code(report.verdict()), write_report(&report, *format, out));
            // Freeing a million records one by one would only delay the exit.
            std::mem::forget(report);
            finished
        }
        Command::Init { folder, .. } => {
            let files = Workspace::init(folder)?;
            (
                0,
                if json {
                    write_json(
                        &json!({"format": 1, "workspace": folder.to_string_lossy(), "files": files}),
                        out,
                    )
                } else {
                    welcome(folder, &files, out)
                },
            )
        }
        Command::Explain { folder, .. } => {
            let brief = load(&folder.path()?)?.explain();
            (0, if json { write_json(&brief, out) } else { writeln!(out, "{brief}") })
        }
        Command::Test { folder, inputs, coverage, .. } => {
            let path = folder.path()?;
            let run = load(&path)?.test(inputs.inputs(&path))?;
            let written = if json {
                write_json(&test_run::to_json(&run, *coverage), out)
            } else {
                test_run::write(&run, *coverage, out)
            };
            (if run.cases.iter().all(|case| case.passed) { 0 } else { FAILED }, written)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "iwe", &mut script);
            (0, out.write_all(&script))
        }
    })
}

fn load(path: &Path) -> Result<Workspace, Error> {
    Workspace::load(path).inspect(|workspace| show(workspace.warnings()))
}

fn exit_code(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Accept => 0,
        Verdict::Review => REVIEW,
        Verdict::Reject => FAILED,
    }
}

fn write_report(report: &Report, format: ReportFormat, out: &mut dyn Write) -> io::Result<()> {
    let format = match format {
        ReportFormat::Human => Format::Human {
            color: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        },
        ReportFormat::Concise => Format::Concise,
        ReportFormat::Json => Format::Json,
        ReportFormat::Sarif => Format::Sarif,
    };
    report.write(format, out)
}

fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

fn welcome(folder: &Path, files: &[&str], out: &mut dyn Write) -> io::Result<()> {
    let folder = folder.display();
    writeln!(out, "Made a workspace in {folder}:\n\n  {}\n\nNext: iwe check {folder}", files.join("\n  "))
}

fn show(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        _ = writeln!(anstream::stderr(), "{}\n", diagnostic.styled());
    }
}

/// Tells a person on standard error, and a program on standard output.
fn complain(error: &Error, command: &Command, out: &mut dyn Write) -> io::Result<()> {
    if let Error::Invalid(diagnostics) = error {
        show(diagnostics);
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error).count();
        if errors > 1 {
            _ = writeln!(io::stderr(), "error: the workspace has {errors} errors");
        }
        return if command.wants_json() {
            write_json(&json!({"format": 1, "errors": diagnostics}), out)
        } else {
            Ok(())
        };
    }
    let written = match (error, command) {
        (Error::Materials(report), Command::Check { format, .. }) => write_report(report, *format, out),
        (Error::Materials(report), _) => write_report(
            report,
            if command.wants_json() { ReportFormat::Json } else { ReportFormat::Human },
            out,
        ),
        _ => Ok(()),
    };
    let written = written.and_then(|()| out.flush());
    _ = writeln!(io::stderr(), "error: {error}");
    written
}
