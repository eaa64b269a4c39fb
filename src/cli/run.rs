//! `iwe run`.

use std::io::{self, Write};
use std::time::Duration;

use clap::ArgGroup;

use super::args::{Folder, Output, ReportFormat, Today};
use super::printer::aside;
use super::worker::WorkerArgs;
use super::{FAILED, Finished, Printer, progress};
use crate::diagnostic::{one_line, plural, table};
use crate::run::{FlowRun, Outcome, Row, Run, Summary};
use crate::{Error, Number, PaymentStatus, Verdict};

const EXIT_CODES: &str = "A model's server is named by IWE_MODEL_URL and IWE_MODEL_KEY, or OPENAI_BASE_URL and \
OPENAI_API_KEY.\n\nExit codes: 0 whatever the verdicts, 1 a server or the command failed, 2 broken workspace or bad usage.";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, group(ArgGroup::new("worker").required(true).args(["model", "command"])))]
pub struct Args {
    #[command(flatten)]
    folder: Folder,
    /// The name under which episodes and money are kept
    #[arg(long, value_name = "NAME", required_unless_present = "flow")]
    agent: Option<String>,
    /// Work on this run of a workflow, until it is done or a person must decide
    #[arg(long, value_name = "RUN", conflicts_with_all = ["agent", "task"])]
    flow: Option<String>,
    /// With --flow: the agent for a role [default: its first holder]; may be repeated
    #[arg(long, value_name = "ROLE=NAME", conflicts_with = "agent", value_parser = super::flow::holder)]
    role: Vec<(String, String)>,
    /// Only this task; may be repeated
    #[arg(long, value_name = "ID")]
    task: Vec<String>,
    /// How many tasks are worked at once
    #[arg(long, short, value_name = "N", default_value_t = 1)]
    jobs: usize,
    /// Begin no further turn once this run has cost so much
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true)]
    budget: Option<Number>,
    #[command(flatten)]
    today: Today,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    worker: WorkerArgs,
}

impl Args {
    pub fn format(&self) -> ReportFormat {
        self.output.format()
    }

    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        if let Some(run) = &self.flow {
            return self.run_flow(run, printer);
        }
        let run = Run::new(self.agent.clone().unwrap_or_default()).jobs(self.jobs);
        let run = if self.task.is_empty() { run } else { run.tasks(&self.task) };
        let run = self.budget.iter().cloned().fold(run, Run::budget);
        let (agent, bar) = (self.worker.agent()?, progress::bar(0, "working"));
        let environment = || self.today.fix(self.folder.environment()?).with_server_judge();
        let summary = run.watch(environment, &*agent, |total, row| {
            bar.set_length(total as u64);
            let Some(row) = row else { return bar.enable_steady_tick(Duration::from_millis(500)) };
            bar.inc(1);
            if matches!(row.outcome, Outcome::Done | Outcome::Failed) {
                bar.suspend(|| aside(one_line(&news(row))));
            }
        });
        bar.finish_and_clear();
        let summary = summary?;
        let code = if summary.has_failed() { FAILED } else { 0 };
        Ok((code, printer.result(&summary, |out| write(&summary, out))))
    }

    fn run_flow(&self, run: &str, printer: &mut Printer) -> Result<Finished, Error> {
        let run = self.role.iter().fold(FlowRun::new(run), |run, (role, agent)| run.role(role, agent));
        let run = self.budget.iter().cloned().fold(run.jobs(self.jobs), FlowRun::budget);
        let environment = || self.today.fix(self.folder.environment()?).with_server_judge();
        let summary = run.work(environment, &*self.worker.agent()?, |row| {
            if matches!(row.outcome, Outcome::Done | Outcome::Failed) {
                aside(one_line(&news(row)));
            }
        })?;
        let written = printer.result(&summary, |out| {
            for own in &summary.agents {
                writeln!(out, "{}:", one_line(&own.agent))?;
                write(own, out).and_then(|()| writeln!(out))?;
            }
            super::flow::write_status(&summary.status, out)
        });
        Ok((if summary.has_failed() { FAILED } else { 0 }, written))
    }
}

fn news(row: &Row) -> String {
    match row.verdict {
        Some(verdict) => format!("{}: {verdict} after {}", row.task, plural(row.steps as usize, "step")),
        None => format!("{}: failed: {}", row.task, row.note.as_deref().unwrap_or_default()),
    }
}

fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    if summary.tasks.is_empty() {
        return super::history::tasks(&[], false, out);
    }
    let headings =
        ["task", "episode", "outcome", "verdict", ">return", ">payment", ">cost", ">steps", ">tokens"];
    writeln!(out, "{}", table(headings, summary.tasks.iter().map(cells)))?;
    for row in &summary.tasks {
        row.note.iter().try_for_each(|note| writeln!(out, "{}: {}", one_line(&row.task), one_line(note)))?;
    }
    let count = |verdict| summary.tasks.iter().filter(|row| row.verdict == verdict).count();
    let [accepted, waiting, rejected] =
        [Verdict::Accept, Verdict::Review, Verdict::Reject].map(Some).map(count);
    write!(out, "{accepted} accepted, {waiting} waiting, {rejected} rejected, {} unfinished", count(None))?;
    if let Some((spent, balance)) = summary.spent.as_ref().zip(summary.balance.as_ref()) {
        write!(out, "; this run cost {spent}, and the balance is {balance}")?;
    }
    writeln!(out)?;
    summary.stopped.iter().try_for_each(|why| writeln!(out, "stopped: {why}"))
}

fn cells(row: &Row) -> [String; 9] {
    let payment = row.payment.as_ref().map(|payment| match payment.status {
        PaymentStatus::Held => format!("{} held", payment.amount),
        _ => payment.amount.to_string(),
    });
    let if_started = |text: String| row.episode.as_ref().map(|_| text);
    let tokens = row.tokens.input_tokens.saturating_add(row.tokens.output_tokens);
    [
        Some(row.task.clone()),
        row.episode.clone(),
        Some(row.outcome.to_string()),
        row.verdict.map(|verdict| verdict.to_string()),
        if_started(row.total.to_string()),
        payment,
        row.cost.as_ref().map(Number::to_string),
        if_started(row.steps.to_string()),
        if_started(tokens.to_string()),
    ]
    .map(Option::unwrap_or_default)
}
