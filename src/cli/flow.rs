//! `iwe flow`.

use std::io::{self, Write};

use clap::{ArgGroup, ValueEnum};
use serde_json::json;

use super::args::{Folder, ReportFormat, Today, usage};
use super::{Finished, Printer};
use crate::diagnostic::{one_line, plural, table};
use crate::flow::{AppliedRun, Node, NodeState, RunStatus, RunSummary, Workflow};
use crate::{Environment, Error};

/// Nodes that are named under "Next".
const LISTED_NODES: usize = 10;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("action").args(["start", "open", "send_back", "redo", "apply"])))]
pub struct Args {
    #[command(flatten)]
    folder: Folder,
    /// Start a run of this workflow
    #[arg(long, value_name = "NAME", conflicts_with_all = ["run", "episode", "tool"])]
    start: Option<String>,
    /// With --start: who holds a role; may be repeated
    #[arg(long, value_name = "ROLE=NAME", requires = "start", value_parser = holder)]
    role: Vec<(String, String)>,
    /// The run. Alone, it shows where the run stands and what is next
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// Open an episode on this node: STAGE, or STAGE:KEY
    #[arg(long, value_name = "NODE", requires_all = ["run", "agent"])]
    open: Option<String>,
    /// Return the work from a node to its `back_to` [default: the node whose episode's folder this is]
    #[arg(long, value_name = "NODE", num_args = 0..=1, requires = "why")]
    send_back: Option<Option<String>>,
    /// With --send-back: only this earlier node; may be repeated
    #[arg(long, value_name = "NODE", requires = "send_back")]
    to: Vec<String>,
    /// Have a node, or all of a stage, done again
    #[arg(long, value_name = "NODE", requires_all = ["run", "by", "why"])]
    redo: Option<String>,
    /// Write a finished run's deliverables into outputs/
    #[arg(long, requires = "run")]
    apply: bool,
    /// The agent that opens a node, or sends work back
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The person who asks for a redo
    #[arg(long, value_name = "NAME", requires = "redo")]
    by: Option<String>,
    /// Why the work is to be done again
    #[arg(long, alias = "note", value_name = "TEXT")]
    why: Option<String>,
    /// Declare a tool that an open episode uses; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with_all = ["send_back", "redo", "apply"])]
    tool: Vec<String>,
    /// The episode of --tool or --send-back [default: the one whose folder this is]
    #[arg(long, value_name = "ID", conflicts_with = "run")]
    episode: Option<String>,
    #[command(flatten)]
    today: Today,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: FlowFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum FlowFormat {
    #[default]
    Human,
    Json,
    Mermaid,
}

pub fn holder(text: &str) -> Result<(String, String), &'static str> {
    let (role, name) = text.split_once('=').ok_or("write it as ROLE=NAME")?;
    Ok((role.trim().to_owned(), name.trim().to_owned()))
}

impl Args {
    pub fn format(&self) -> ReportFormat {
        if self.format == FlowFormat::Json { ReportFormat::Json } else { ReportFormat::Human }
    }

    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        let mut environment = self.today.fix(self.folder.environment()?);
        let [run, agent, by, why] =
            [&self.run, &self.agent, &self.by, &self.why].map(|text| text.as_deref().unwrap_or_default());
        let status = if let Some(workflow) = &self.start {
            environment.start_run(workflow, &self.role)?
        } else if let Some(node) = &self.redo {
            environment.redo(run, node, by, why)?
        } else if let Some(node) = &self.send_back {
            let [run, node, agent] = match node {
                Some(node) if self.run.is_some() && self.agent.is_some() => {
                    [run, node, agent].map(str::to_owned)
                }
                Some(_) => return Err(usage("`--send-back NODE` needs `--run` and `--agent`")),
                None => self.own_node(&mut environment)?,
            };
            environment.send_back(&run, &node, &agent, why, &self.to)?
        } else if self.run.is_some() && self.open.is_none() && !self.apply && self.tool.is_empty() {
            environment.run_status(run)?
        } else {
            return Ok((0, self.without_status(environment, printer)?));
        };
        let written = printer.result(&status, |out| match self.format {
            FlowFormat::Mermaid => out.write_all(status.mermaid().as_bytes()),
            _ => write_status(&status, out),
        });
        Ok((0, written))
    }

    fn without_status(
        &self,
        mut environment: Environment,
        printer: &mut Printer,
    ) -> Result<io::Result<()>, Error> {
        if self.format == FlowFormat::Mermaid {
            return Err(usage("`--format mermaid` draws a run: give `--run ID` alone"));
        }
        let [run, agent] = [&self.run, &self.agent].map(|text| text.as_deref().unwrap_or_default());
        Ok(if let Some(node) = &self.open {
            let mut environment = environment.with_server_judge()?;
            let started =
                super::progress::waiting(super::progress::JUDGE, || environment.open_node(run, node, agent))?;
            if !self.tool.is_empty() {
                environment.declare_tools(&started.episode, &self.tool)?;
            }
            super::started(&started, printer)
        } else if self.apply {
            let applied = environment.apply_run(run)?;
            printer.result(&applied, |out| write_applied(&applied, out))
        } else if !self.tool.is_empty() {
            let episode = self.episode()?;
            let tools = environment.declare_tools(&episode, &self.tool)?;
            let line = format!("episode {episode} uses {}", one_line(&tools.join(", ")));
            printer.result(json!({"episode": episode, "tools": tools}), |out| writeln!(out, "{line}"))
        } else {
            let (workflows, runs) = (environment.workflows()?, environment.runs()?);
            printer.result(json!({"workflows": workflows, "runs": runs}), |out| {
                write_all(&workflows, &runs, out)
            })
        })
    }

    fn episode(&self) -> Result<String, Error> {
        let here =
            || Environment::episode_at(".").filter(|_| self.folder.workspace.is_none()).map(|(_, id)| id);
        self.folder.episode(self.episode.clone().or_else(here).as_ref())
    }

    fn own_node(&self, environment: &mut Environment) -> Result<[String; 3], Error> {
        environment.node_of(&self.episode()?)?.ok_or_else(|| usage("that episode belongs to no run"))
    }
}

fn write_all(workflows: &[Workflow], runs: &[RunSummary], out: &mut dyn Write) -> io::Result<()> {
    let workflow = |own: &Workflow| {
        let description = own.description.as_deref().unwrap_or_default().trim();
        [own.name.clone(), own.stages.len().to_string(), description.to_owned()]
    };
    match workflows {
        [] => writeln!(out, "There are no workflows. They go in workflows/*.yaml.")?,
        _ => {
            write!(out, "{}", table(["workflow", ">stages", "description"], workflows.iter().map(workflow)))?
        }
    }
    let run = |own: &RunSummary| {
        let passed =
            format!("{} of {}{}", own.passed, own.stages, if own.applied { ", applied" } else { "" });
        [own.run.clone(), own.workflow.clone(), own.started_at.clone(), passed]
    };
    match (workflows, runs) {
        ([], []) => Ok(()),
        (_, []) => writeln!(out, "\nThere are no runs. Start one with `iwe flow --start NAME`."),
        _ => {
            write!(out, "\n{}", table(["run", "workflow", "started", "stages passed"], runs.iter().map(run)))
        }
    }
}

pub fn write_status(status: &RunStatus, out: &mut dyn Write) -> io::Result<()> {
    let (mut rows, mut nodes, mut next) = (Vec::new(), status.nodes.iter().peekable(), Vec::new());
    let workable: foldhash::HashSet<_> = status.next.iter().collect();
    for stage in &status.stages {
        let own: Vec<_> = std::iter::from_fn(|| nodes.next_if(|node| node.stage == stage.stage)).collect();
        if let Some(plan) = stage.for_each.as_ref().filter(|_| own.is_empty()) {
            let note = format!("a node for each of `{plan}`");
            rows.push([stage.stage.clone(), stage.role.clone(), "blocked".to_owned(), note]);
        }
        for node in own {
            rows.push([node.node.clone(), stage.role.clone(), node.state.as_str().to_owned(), note(node)]);
            let agent = if let [only] = &stage.agents[..] { only } else { "*" };
            let agent = if agent == "*" { "NAME".to_owned() } else { quoted(agent) };
            next.extend(match (node.state, node.episodes.last()) {
                (NodeState::Waiting, Some(episode)) => Some(format!("iwe review --episode {episode}")),
                (_, Some(episode)) => Some(format!("iwe step --episode {episode}")),
                _ if !workable.contains(&node.node) => None,
                _ => Some(format!(
                    "iwe flow --run {} --open {} --agent {agent}",
                    status.run,
                    quoted(&node.node)
                )),
            });
        }
    }
    let passed = status.stages.iter().filter(|stage| stage.passed).count();
    let (stages, workflow) = (plural(status.stages.len(), "stage"), one_line(&status.workflow));
    writeln!(out, "run {} of {workflow}: {passed} of {stages} passed\n", status.run)?;
    writeln!(out, "{}", table(["node", "role", "state", "note"], rows))?;
    if status.applied {
        return writeln!(out, "It has been applied to outputs/.");
    }
    writeln!(out, "Next:")?;
    next.extend(status.done.then(|| format!("iwe flow --run {} --apply", status.run)));
    next.iter().take(LISTED_NODES).try_for_each(|line| writeln!(out, "  {}", one_line(line)))?;
    let more = next.len().saturating_sub(LISTED_NODES);
    if more > 0 { writeln!(out, "  and {more} more") } else { Ok(()) }
}

fn note(node: &Node) -> String {
    match (node.state, &node.registered, node.events.last()) {
        (NodeState::Open | NodeState::Waiting, ..) => node.episodes.join(", "),
        (NodeState::Passed | NodeState::Stale, Some(own), _) => format!("{} by {}", own.episode, own.author),
        (.., Some(event)) => format!("{}: {}", event.by, event.why.as_deref().unwrap_or_default()),
        _ => String::new(),
    }
}

/// An agent names a plan's records, and a person pastes these lines into a shell.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-:./@".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn write_applied(applied: &AppliedRun, out: &mut dyn Write) -> io::Result<()> {
    let (records, files) = (plural(applied.records, "record"), applied.files.join(", "));
    match applied.records {
        0 => writeln!(out, "run {}: outputs/ has its records already", applied.run),
        _ => writeln!(out, "run {}: wrote {records} to {}", applied.run, one_line(&files)),
    }
}
