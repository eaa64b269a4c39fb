//! `iwe ledger`.

use std::io::{self, Write};

use serde_json::json;

use super::args::{Folder, ReportFormat, usage};
use super::{FAILED, Finished, Printer};
use crate::diagnostic::{one_line, plural, table};
use crate::ledger::{Ledger, Line, Standing, Statement, Verification};
use crate::{Error, Number};

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 done, 1 the books do not verify, 2 broken store or bad usage.")]
pub struct Args {
    #[command(flatten)]
    folder: Folder,
    /// Show this agent's statement
    #[arg(long, value_name = "NAME", group = "view")]
    agent: Option<String>,
    /// List the costs that the workspace itself has paid, as for its judge
    #[arg(long, group = "view")]
    workspace_costs: bool,
    /// Check that the books balance, and that each payment follows from its episode
    #[arg(long, group = "view")]
    verify: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Csv,
}

impl Args {
    pub fn format(&self) -> ReportFormat {
        if self.format == Format::Json { ReportFormat::Json } else { ReportFormat::Human }
    }

    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        let (mut environment, is_csv) = (self.folder.environment()?, self.format == Format::Csv);
        if self.verify {
            if is_csv {
                return Err(usage("`--verify` has no CSV; use `--format json`"));
            }
            let verified = environment.verify()?;
            let code = if verified.ok { 0 } else { FAILED };
            return Ok((code, printer.result(&verified, |out| verification(&verified, out))));
        }
        let written = if let Some(agent) = &self.agent {
            let own = environment.statement(agent)?;
            printer.result(&own, |out| {
                if is_csv { Line::write_csv(&own.entries, out) } else { statement(&own, out) }
            })
        } else if self.workspace_costs {
            let lines = environment.workspace_costs()?;
            printer.result(json!({"entries": lines}), |out| {
                if is_csv { Line::write_csv(&lines, out) } else { entries(&lines, out) }
            })
        } else {
            let ledger = environment.ledger()?;
            printer
                .result(&ledger, |out| if is_csv { ledger.write_csv(out) } else { leaderboard(&ledger, out) })
        };
        Ok((0, written))
    }
}

fn leaderboard(ledger: &Ledger, out: &mut dyn Write) -> io::Result<()> {
    let Some(currency) = &ledger.currency else {
        return writeln!(
            out,
            "The books are empty. With an `economy` in iwe.yaml, episodes and costs fill them."
        );
    };
    let or_dash = |number: &Option<Number>| number.as_ref().map_or_else(|| "-".to_owned(), Number::to_string);
    let row = |each: &Standing| {
        [
            each.agent.clone(),
            each.balance.to_string(),
            each.income.to_string(),
            each.cost.to_string(),
            each.held.to_string(),
            or_dash(&each.return_on_cost),
            or_dash(&each.pay_per_hour),
            or_dash(&each.mean_quality),
            each.tasks.to_string(),
            each.status.to_string(),
        ]
    };
    let headings = [
        "agent",
        ">balance",
        ">income",
        ">cost",
        ">held",
        ">return on cost",
        ">pay per hour",
        ">quality",
        ">tasks",
        "status",
    ];
    writeln!(out, "{}", table(headings, ledger.agents.iter().map(row)))?;
    writeln!(out, "in {}; the workspace itself has spent {}", one_line(currency), ledger.workspace_cost)
}

fn statement(statement: &Statement, out: &mut dyn Write) -> io::Result<()> {
    let Standing { agent, balance, income, cost, held, status, costs, .. } = &statement.standing;
    entries(&statement.entries, out)?;
    let (agent, currency) = (one_line(agent), one_line(statement.currency.as_deref().unwrap_or_default()));
    writeln!(
        out,
        "\n{agent} is {status}, with {balance} {currency}: income {income}, cost {cost}, held {held}"
    )?;
    let costs: Vec<_> = costs.iter().map(|(channel, cost)| format!("{channel} {cost}")).collect();
    writeln!(out, "costs: {}", costs.join(", "))
}

fn entries(lines: &[Line], out: &mut dyn Write) -> io::Result<()> {
    let row = |line: &Line| {
        let details = [
            line.task.clone(),
            line.quality.as_ref().and_then(|quality| Some(format!("quality {}", quality.round(4).ok()?))),
            line.key.clone(),
            line.channel.map(|channel| channel.to_string()),
            line.tokens.as_ref().map(|used| format!("{} {} in, {} out", used.model, used.input, used.output)),
            line.why.clone(),
        ];
        [
            line.entry.to_string(),
            line.at.clone(),
            line.kind.as_str().to_owned(),
            line.amount.to_string(),
            line.balance.to_string(),
            line.episode.clone().unwrap_or_default(),
            details.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    };
    let headings = [">entry", "at", "kind", ">amount", ">balance", "episode", "for"];
    out.write_all(table(headings, lines.iter().map(row)).as_bytes())
}

fn verification(verified: &Verification, out: &mut dyn Write) -> io::Result<()> {
    for each in &verified.discrepancies {
        writeln!(out, "error[{}]: {}", each.code, one_line(&each.message))?;
    }
    let outcome = if verified.ok { "the books are right" } else { "the books are wrong" };
    let entries = if verified.entries == 1 { "entry" } else { "entries" };
    let episodes = plural(verified.episodes as usize, "episode");
    writeln!(out, "{outcome}: checked {} {entries} and {episodes}", verified.entries)
}
