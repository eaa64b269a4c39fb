//! Translates between the command line and the library.

mod args;
mod cost;
mod extract;
mod flow;
mod history;
mod history_args;
mod hook;
mod ledger;
mod mcp;
mod merge;
mod printer;
mod progress;
mod records;
mod render;
mod review;
mod run;
#[cfg(feature = "web")]
mod serve;
mod setup;
mod skills;
mod test_run;
#[cfg(feature = "web")]
mod token;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};

use crate::diagnostic::one_line;
use crate::{Environment, Error, PairOptions, Step, Verdict, Workspace};
use clap::CommandFactory;
use serde_json::json;

use args::{Cli, Command, Folder};
use history_args::{EpisodeArgs, PairArgs};
use printer::{Printer, aside, show};
use progress::{JUDGE, STORE, waiting};

const FAILED: u8 = 1;
const BROKEN: u8 = 2;
const REVIEW: u8 = 3;

/// An exit code, and whether the result reached standard output.
type Finished = (u8, io::Result<()>);

/// Runs the command whose name and arguments these are, and gives its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Cli::read(arguments).command;
    let mut printer = Printer::new(command.format());
    let (code, written) = match execute(&command, &mut printer) {
        Ok(finished) => finished,
        Err(Error::Io(error)) => (0, Err(error)),
        Err(error) => (BROKEN, printer.error(&error)),
    };
    match written.and_then(|()| printer.out.flush()) {
        // A reader that has seen enough changes no verdict.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            aside(format_args!("error: {}", Error::Io(error)));
            BROKEN
        }
        _ => code,
    }
}

fn execute(command: &Command, printer: &mut Printer) -> Result<Finished, Error> {
    let written = match command {
        Command::Check { folder, inputs, judge, .. } => {
            let (workspace, environment, inputs) =
                (load(folder)?, folder.environment()?, inputs.inputs(folder));
            let (report, unanswered) = match judge {
                true => environment.with_server_judge()?.check_and_judge(
                    &workspace,
                    inputs,
                    &mut progress::counter("judging"),
                )?,
                false => (waiting("checking", || environment.check(&workspace, inputs))?, Vec::new()),
            };
            unanswered
                .iter()
                .for_each(|why| aside(format_args!("warning: questions stay open: {}", one_line(why))));
            let finished = (exit_code(report.verdict()), printer.report(&report));
            // Freeing a million records one by one would only delay the exit.
            std::mem::forget(report);
            return Ok(finished);
        }
        Command::Test { folder, inputs, coverage, .. } => {
            let workspace = load(folder)?;
            let run = waiting("testing", || workspace.test(inputs.inputs(folder)))?;
            show(&run.warnings);
            let written = printer
                .result(test_run::to_json(&run, *coverage), |out| test_run::write(&run, *coverage, out));
            return Ok((if run.cases.iter().all(|case| case.passed) { 0 } else { FAILED }, written));
        }
        Command::Step { episode, .. } => return advance(episode, Environment::step, printer),
        Command::Submit { episode, .. } => return advance(episode, Environment::submit, printer),
        Command::Escalate { episode, why, .. } => {
            advance(episode, |environment, id| environment.escalate(id, why), printer)?.1
        }
        Command::Init { folder, .. } => {
            let (files, name) = (Workspace::init(folder)?, folder.to_string_lossy());
            let welcome =
                format!("Made a workspace in {name}:\n\n  {}\n\nNext: iwe check {name}", files.join("\n  "));
            printer.result(json!({"workspace": name, "files": files}), |out| writeln!(out, "{welcome}"))
        }
        Command::Explain { folder, .. } => {
            let brief = load(folder)?.explain();
            printer.result(&brief, |out| writeln!(out, "{brief}"))
        }
        Command::Tasks { folder, .. } => {
            let workspace = Workspace::load(folder.path()?)?;
            let (tasks, pays) = (workspace.0.tasks()?, workspace.0.manifest.economy.is_some());
            printer.result(json!({"tasks": tasks}), |out| history::tasks(&tasks, pays, out))
        }
        Command::Start { folder, task, agent, today, .. } => {
            let mut environment = today.fix(folder.environment()?).with_server_judge()?;
            started(&waiting(JUDGE, || environment.start(task, agent))?, printer)
        }
        Command::Apply { episode, .. } => {
            let (mut environment, id) = episode.resolve()?;
            let applied = waiting(STORE, || environment.apply(&id))?;
            printer.result(&applied, |out| history::applied(&applied, out))
        }
        Command::Episodes { folder, agent, task, .. } => {
            let mut environment = folder.environment()?;
            let mut episodes = environment.episodes()?;
            let agents: Vec<_> =
                environment.read(|store, _| agent.iter().map(|name| store.agent_named(name)).collect())?;
            let (has_any, is_among) = (!episodes.is_empty(), |names: &[String], name: &String| {
                names.is_empty() || names.contains(name)
            });
            episodes.retain(|each| is_among(&agents, &each.agent) && is_among(task, &each.task));
            printer.result(json!({"episodes": episodes}), |out| history::episodes(&episodes, has_any, out))
        }
        Command::Show { episode, .. } => {
            let (mut environment, id) = episode.resolve()?;
            let history = environment.history(&id)?;
            printer.result(&history, |out| history::history(&history, out))
        }
        Command::Pairs { folder, pairs, today, .. } => {
            export(today.fix(folder.environment()?), pairs, &pairs.options(folder), printer)?
        }
        Command::Replay { folder, .. } => {
            let replay = waiting("replaying", || folder.environment()?.replay())?;
            printer.result(&replay, |out| history::replay(&replay, out))
        }
        Command::Records(args) => return args.run(printer),
        Command::Grade(args) => return args.run(printer),
        Command::Review(args) => return args.run(printer),
        Command::Decide(args) => return args.run(printer),
        Command::Extract(args) => return args.run(printer),
        Command::Render(args) => return args.run(printer),
        Command::Cost(args) => return args.run(printer),
        Command::Ledger(args) => return args.run(printer),
        Command::Run(args) => return args.run(printer),
        Command::Flow(args) => return args.run(printer),
        Command::Skills(args) => return args.run(printer),
        Command::Mcp(args) => return args.run(printer),
        Command::Hook(args) => return args.run(printer),
        Command::Setup(args) => return args.run(printer),
        #[cfg(feature = "web")]
        Command::Serve(args) => return args.run(printer),
        #[cfg(feature = "web")]
        Command::Token(args) => return args.run(printer),
        Command::Merge(args) => return args.run(printer),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "iwe", &mut script);
            printer.out.write_all(&script)
        }
    };
    Ok((0, written))
}

fn load(folder: &Folder) -> Result<Workspace, Error> {
    Workspace::load(folder.path()?).inspect(|workspace| show(workspace.warnings()))
}

fn started(started: &crate::Started, printer: &mut Printer) -> io::Result<()> {
    let before = format!("{}\n\n## How it stands\n\n", started.brief);
    printer.around(started, &before, &started.report, |out| {
        writeln!(out, "episode {}: work in {}", started.episode, started.dir.display())
    })
}

fn advance(
    episode: &EpisodeArgs,
    action: impl FnOnce(&mut Environment, &str) -> Result<Step, Error>,
    printer: &mut Printer,
) -> Result<Finished, Error> {
    let (environment, id) = episode.resolve()?;
    let step = waiting(JUDGE, || action(&mut environment.with_server_judge()?, &id))?;
    Ok((
        exit_code(step.report.verdict()),
        printer.around(&step, "", &step.report, |out| history::step(&step, out)),
    ))
}

/// The summary is the result only where the rows go to a file.
fn export(
    mut environment: Environment,
    pairs: &PairArgs,
    options: &PairOptions,
    printer: &mut Printer,
) -> Result<io::Result<()>, Error> {
    let Some(path) = &pairs.out else {
        let summary = environment.write_pairs(options, &mut printer.out)?;
        let written = printer.out.flush();
        if printer.is_json() {
            aside(json!(summary))
        } else {
            aside(summary)
        }
        return Ok(written);
    };
    let summary = waiting("pairing", || environment.export_pairs(options, path))?;
    aside(&summary);
    Ok(printer.result(&summary, |_| Ok(())))
}

fn exit_code(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Accept => 0,
        Verdict::Review => REVIEW,
        Verdict::Reject => FAILED,
    }
}
