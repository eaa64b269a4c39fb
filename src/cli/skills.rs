//! `iwe skills`.

mod text;

use std::env;
use std::path::PathBuf;

use clap::{ArgGroup, ValueHint};
use serde_json::json;

use super::args::{Folder, Output, ReportFormat, Today};
use super::printer::show;
use super::worker::WorkerArgs;
use super::{BROKEN, FAILED, Finished, Printer, progress};
use crate::skills::{Content, Detail, Proposal, Signature, Trial, Use};
use crate::{Diagnostic, Environment, Error, Number, Severity};

const NOTES: &str = "With no action, it lists the skills and their records. A SKILL is NAME, NAME@NUMBER or a \
version's id.\n\nExit codes: 0 done, 1 a comparison's server or command failed, 2 a broken skill or a refusal.";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
#[command(group = ArgGroup::new("action").args(
    ["all", "show", "applied", "fell_back", "fix", "derive", "capture", "approve", "reject", "rollback", "compare", "export", "import"]
))]
#[command(group = ArgGroup::new("proposal").args(["fix", "derive", "capture"]))]
#[command(group = ArgGroup::new("decision").args(["approve", "reject", "rollback", "import"]))]
#[command(group = ArgGroup::new("worker").args(["model", "command"]).requires("compare"))]
pub struct Args {
    #[command(flatten)]
    folder: Folder,
    /// List retired and rejected versions too
    #[arg(long)]
    all: bool,
    /// Show a version's record, lineage, text and diff
    #[arg(long, value_name = "SKILL")]
    show: Option<String>,
    /// Say that you followed a skill in your brief
    #[arg(long, value_name = "NAME")]
    applied: Option<String>,
    /// Say that you set a skill in your brief aside
    #[arg(long, value_name = "NAME")]
    fell_back: Option<String>,
    /// Propose a new version of a skill
    #[arg(long, value_name = "SKILL", requires = "from")]
    fix: Option<String>,
    /// Propose a new skill made from these
    #[arg(long, value_name = "SKILL", value_delimiter = ',', requires = "from")]
    derive: Vec<String>,
    /// Propose a new skill: the one in --from, or one drafted from how episodes mended a recurring finding
    #[arg(long)]
    capture: bool,
    /// The proposed SKILL.md, or its whole folder
    #[arg(long, value_name = "PATH", requires = "proposal", value_hint = ValueHint::AnyPath)]
    from: Option<PathBuf>,
    /// The rule whose finding is captured [default: the most mended that has no skill]
    #[arg(long, value_name = "NAME", requires = "capture", conflicts_with = "from")]
    rule: Option<String>,
    /// The episode that is reported on, or that a proposal comes from [default: the one whose folder this is]
    #[arg(long, value_name = "ID")]
    episode: Option<String>,
    /// The agent that proposes, or that is compared
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Make a candidate active
    #[arg(long, value_name = "SKILL", requires = "by")]
    approve: Option<String>,
    /// Turn a candidate down
    #[arg(long, value_name = "SKILL", requires = "by")]
    reject: Option<String>,
    /// Go back to the version before, or to NAME@NUMBER
    #[arg(long, value_name = "SKILL", requires = "by")]
    rollback: Option<String>,
    /// The person who decides. With --import, it approves what is imported
    #[arg(long, value_name = "NAME", requires_all = ["why", "decision"])]
    by: Option<String>,
    /// The reason for a decision or a proposal
    #[arg(long, value_name = "TEXT", alias = "note")]
    why: Option<String>,
    /// Write a version and its lineage as a folder
    #[arg(long, value_name = "SKILL", requires = "out")]
    export: Option<String>,
    /// Where that folder is made
    #[arg(long, value_name = "DIR", requires = "export", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Take in a skill's folder, as a candidate
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    import: Option<PathBuf>,
    /// Run tasks without skills and then with them, and compare. Nobody is paid
    #[arg(long, requires_all = ["agent", "worker"], help_heading = "Comparing")]
    compare: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "Comparing")]
    trial: Box<TrialArgs>,
}

#[derive(clap::Args)]
struct TrialArgs {
    /// Compare without and with this candidate instead, and make it active if it does better
    #[arg(long, value_name = "SKILL", requires = "compare")]
    candidate: Option<String>,
    /// Compare on this task; may be repeated [default: all]
    #[arg(long, value_name = "ID", requires = "compare")]
    task: Vec<String>,
    /// Tasks at once [default: 1]
    #[arg(long, short, value_name = "N", requires = "compare")]
    jobs: Option<usize>,
    /// What each side may spend
    #[arg(long, value_name = "AMOUNT", requires = "compare")]
    budget: Option<Number>,
    #[command(flatten)]
    today: Today,
    #[command(flatten)]
    worker: WorkerArgs,
}

impl Args {
    pub fn format(&self) -> ReportFormat {
        self.output.format()
    }

    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        if (self.by.is_some() || self.compare)
            && (own_episode().is_some() || env::var_os("IWE_EPISODE").is_some())
        {
            let help = "an agent may propose a skill; deciding and comparing are for a person".to_owned();
            return Err(Diagnostic::error("own_work", "this cannot be done from within an episode")
                .with_help(help)
                .into());
        }
        let mut environment = self.folder.environment()?;
        let said = [(&self.applied, Use::Applied), (&self.fell_back, Use::FellBack)];
        let written = if let Some((Some(skill), said)) = said.into_iter().find(|(skill, _)| skill.is_some()) {
            let episode = self.folder.episode(self.episode().as_ref())?;
            let skills = environment.report_skill(&episode, skill, said)?;
            printer.result(json!({"episode": episode, "skills": skills}), |out| text::carried(&skills, out))
        } else if let Some(skill) = &self.show {
            let detail = environment.skill(skill)?;
            printer.result(&detail, |out| text::detail(&detail, out))
        } else if let Some((skill, into)) = self.export.as_ref().zip(self.out.as_ref()) {
            let folder = environment.export_skill(skill, into)?.to_string_lossy().into_owned();
            printer.result(json!({"folder": folder}), |out| writeln!(out, "wrote {folder}"))
        } else if let Some(agent) = self.agent.as_ref().filter(|_| self.compare) {
            return self.trial.run(agent, &self.folder, printer);
        } else if let Some(detail) = self.change(&mut environment)? {
            printer.result(&detail, |out| text::changed(&detail.version, out))
        } else {
            let catalog = environment.skills()?;
            show(&catalog.problems);
            let is_broken = catalog.problems.iter().any(|problem| problem.severity() == Severity::Error);
            let written = printer.result(&catalog, |out| text::catalog(&catalog, self.all, out));
            return Ok((if is_broken { BROKEN } else { 0 }, written));
        };
        Ok((0, written))
    }

    fn episode(&self) -> Option<String> {
        let is_here = self.folder.workspace.is_none() && self.folder.state.is_none();
        self.episode.clone().or_else(|| own_episode().filter(|_| is_here))
    }

    /// `None` if no flag asks for one.
    fn change(&self, environment: &mut Environment) -> Result<Option<Detail>, Error> {
        let signature =
            self.by.as_ref().zip(self.why.as_ref()).map(|(by, why)| Signature::new(by, why)).transpose()?;
        let changed = if let Some(folder) = &self.import {
            environment.import_skill(folder, signature.as_ref())
        } else if let Some((skill, signature)) = self.approve.as_ref().zip(signature.as_ref()) {
            environment.approve_skill(skill, signature)
        } else if let Some((skill, signature)) = self.reject.as_ref().zip(signature.as_ref()) {
            environment.reject_skill(skill, signature)
        } else if let Some((skill, signature)) = self.rollback.as_ref().zip(signature.as_ref()) {
            environment.roll_back_skill(skill, signature)
        } else if let Some(path) = &self.from {
            let proposal = self.proposal(Content::Path(path.clone()), environment)?;
            environment.propose_skill(&proposal)
        } else if self.capture {
            environment.capture_skill(self.rule.as_deref())
        } else {
            return Ok(None);
        };
        changed.map(Some)
    }

    fn proposal(&self, content: Content, environment: &mut Environment) -> Result<Proposal, Error> {
        let proposal = match &self.fix {
            Some(skill) => Proposal::fix(skill, content),
            None if self.capture => Proposal::capture(content),
            None => Proposal::derive(&self.derive, content),
        };
        // From within an episode, it is that episode's agent who proposes.
        let own = self
            .episode()
            .filter(|_| own_episode().is_some())
            .map(|id| environment.history(&id))
            .transpose()?;
        let agent = own.map(|own| own.episode.agent).or_else(|| self.agent.clone());
        let proposal = self.episode().into_iter().fold(proposal, Proposal::from_episode);
        Ok(self.why.iter().fold(agent.into_iter().fold(proposal, Proposal::by_agent), Proposal::why))
    }
}

fn own_episode() -> Option<String> {
    Environment::episode_at(".").map(|(_, episode)| episode)
}

impl TrialArgs {
    fn run(&self, agent: &str, folder: &Folder, printer: &mut Printer) -> Result<Finished, Error> {
        let trial =
            self.candidate.iter().fold(Trial::new(agent).jobs(self.jobs.unwrap_or(1)), Trial::candidate);
        let trial = self.budget.iter().cloned().fold(trial, Trial::budget);
        let trial = if self.task.is_empty() { trial } else { trial.tasks(&self.task) };
        let (worker, bar) = (self.worker.agent()?, progress::bar(0, "comparing"));
        let environment = || self.today.fix(folder.environment()?).with_server_judge();
        let comparison = trial.watch(environment, &*worker, |total, row| match row {
            Some(_) => bar.inc(1),
            // Each task is done twice.
            None => bar.set_length(bar.position().max(total as u64) + total as u64),
        });
        bar.finish_and_clear();
        let comparison = comparison?;
        let written = printer.result(&comparison, |out| text::comparison(&comparison, out));
        Ok((if comparison.has_failed { FAILED } else { 0 }, written))
    }
}
