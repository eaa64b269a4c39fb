//! `iwe review`, `iwe decide` and `iwe grade`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use clap::{ArgGroup, Args};
use serde_json::json;

use super::args::{Folder, Output, ReportOutput};
use super::history::{questions, sum_earned};
use super::history_args::EpisodeArgs;
use super::{Finished, Printer, aside, exit_code, progress};
use crate::Error;
use crate::diagnostic::{clip, listing, one_line, plural};
use crate::review::{Action, Case, Decided, Decision, Waiting};

#[derive(Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    folder: Folder,
    /// Show this episode in full: its records, findings, questions and answers
    #[arg(long, value_name = "ID")]
    episode: Option<String>,
    /// Only what this role may decide
    #[arg(long, value_name = "ROLE", conflicts_with = "episode")]
    role: Option<String>,
    /// First put the open questions to the judge
    #[arg(long)]
    judge: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
#[command(group = ArgGroup::new("action").args(["approve", "reject", "revise"]))]
#[command(group = ArgGroup::new("any").args(["approve", "reject", "revise", "yes", "no"]).required(true).multiple(true))]
pub struct DecideArgs {
    #[command(flatten)]
    folder: Folder,
    /// The episode
    #[arg(long, value_name = "ID")]
    episode: String,
    /// Who decides
    #[arg(long, value_name = "NAME")]
    by: String,
    /// Accept it, and release its payment
    #[arg(long)]
    approve: bool,
    /// Reject it, and void its payment
    #[arg(long)]
    reject: bool,
    /// Send it back to its agent, with a fresh step budget
    #[arg(long)]
    revise: bool,
    /// Why
    #[arg(long, value_name = "TEXT", alias = "why")]
    note: Option<String>,
    #[command(flatten)]
    answers: Answers,
    /// Refuse unless it still waits at this step, which is the version that you saw
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct GradeArgs {
    #[command(flatten)]
    episode: EpisodeArgs,
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    pub output: ReportOutput,
}

#[derive(Args)]
struct Answers {
    /// Answer yes to a question, named by its id or its criterion; may be repeated
    #[arg(long, value_name = "QUESTION", value_delimiter = ',')]
    yes: Vec<String>,
    /// Answer no to a question; may be repeated
    #[arg(long, value_name = "QUESTION", value_delimiter = ',')]
    no: Vec<String>,
}

impl Answers {
    fn all(&self) -> Vec<(String, bool)> {
        let with = |names: &[String], met| names.iter().map(|name| (name.clone(), met)).collect::<Vec<_>>();
        [with(&self.yes, true), with(&self.no, false)].concat()
    }
}

impl ReviewArgs {
    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        let mut environment = self.folder.environment()?;
        if self.judge {
            environment = environment.with_server_judge()?;
            let settled = environment.judge_waiting(&mut progress::counter("judging"))?;
            settled.iter().for_each(|each| aside(decided(each)));
        }
        if let Some(episode) = &self.episode {
            let case = environment.review(episode)?;
            return Ok((0, printer.around(&case, &self::case(&case), &case.report, |out| next(&case, out))));
        }
        let (waiting, others): (Vec<_>, Vec<_>) = environment.reviews()?.into_iter().partition(|each| {
            self.role.as_ref().is_none_or(|role| each.roles.is_empty() || each.roles.contains(role))
        });
        Ok((0, printer.result(json!({"reviews": waiting}), |out| queue(&waiting, &others, out))))
    }
}

impl DecideArgs {
    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        let flags =
            [(self.approve, Action::Approve), (self.reject, Action::Reject), (self.revise, Action::Revise)];
        let action = flags.into_iter().find(|(given, _)| *given).map_or(Action::Answer, |(_, action)| action);
        let decision = self.note.iter().fold(Decision::new(action, &self.by), Decision::note);
        let decision = self.step.into_iter().fold(decision, Decision::at_step);
        let decision =
            self.answers.all().into_iter().fold(decision, |own, (name, met)| own.answer(name, met));
        let result = progress::waiting(progress::STORE, || {
            self.folder.environment()?.decide(&self.episode, &decision)
        })?;
        Ok((0, printer.result(&result, |out| writeln!(out, "{}", decided(&result)))))
    }
}

impl GradeArgs {
    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        let (mut environment, id) = self.episode.resolve()?;
        let grade = environment.self_grade(&id, &self.answers.all())?;
        let written = printer.around(&grade, "", &grade.report, |out| {
            questions(&grade.questions, out)?;
            writeln!(out, "This is your own grade. It takes no step, and releases nothing.")
        });
        Ok((exit_code(grade.report.verdict()), written))
    }
}

fn decided(Decided { episode, decision, payment, .. }: &Decided) -> String {
    format!(
        "episode {episode} is {}, with a return of {}{}",
        decision.state,
        decision.total,
        sum_earned(payment)
    )
}

fn heading(Waiting { episode, task, agent, step, since, roles, payment, at_most, .. }: &Waiting) -> String {
    let roles = if roles.is_empty() { "any reviewer".to_owned() } else { roles.join(" and ") };
    let (day, money) = (
        since.get(..10).unwrap_or(since),
        at_most.as_ref().map_or_else(|| sum_earned(payment), |most| format!("; up to {most} to pay")),
    );
    one_line(&format!("{episode}: task {task} by {agent}, step {step}, since {day}, for {roles}{money}"))
        .into_owned()
}

/// `others` wait for another role than the one that was asked for.
fn queue(waiting: &[Waiting], others: &[Waiting], out: &mut dyn Write) -> io::Result<()> {
    let Some(Waiting { episode, .. }) = waiting.first() else {
        let roles: BTreeSet<_> =
            others.iter().flat_map(|each| &each.roles).map(|role| one_line(role)).collect();
        return match roles.is_empty() {
            true => writeln!(out, "Nothing waits for review."),
            false => writeln!(out, "Nothing waits for that role, but work waits for {}.", listing(roles)),
        };
    };
    for each in waiting {
        writeln!(out, "{}", heading(each))?;
        each.reasons.iter().try_for_each(|reason| writeln!(out, "  - {}", one_line(reason)))?;
    }
    let count = plural(waiting.len(), "episode");
    writeln!(out, "\n{count} to decide. Next: iwe review --episode {episode}")
}

fn next(
    Case { waiting: Waiting { episode, step, .. }, hearings, .. }: &Case,
    out: &mut dyn Write,
) -> io::Result<()> {
    let answers = if hearings.iter().any(|each| each.met.is_none()) {
        ", and --yes or --no with each question's id"
    } else {
        ""
    };
    writeln!(
        out,
        "\nNext: iwe decide --episode {episode} --step {step} --by NAME with --approve, --reject or --revise{answers}"
    )
}

fn case(Case { waiting, prompt, subjects, hearings, .. }: &Case) -> String {
    let indented =
        |text: &str| text.lines().map(|line| format!("    {}\n", one_line(line))).collect::<String>();
    let mut page = format!("{}\n", heading(waiting));
    page.extend(waiting.reasons.iter().map(|reason| format!("  - {}\n", one_line(reason))));
    page += &format!("\nThe task:\n{}", indented(prompt));
    for subject in subjects {
        let title = format!("{} {}", subject.collection, subject.key);
        page += &format!("\n{}:\n{}", one_line(&title), indented(&subject.text));
    }
    for each in hearings {
        page += &format!("\n{} ({}): {}\n", each.id, each.criterion, one_line(&each.question.text));
        if each.criterion.starts_with("start.") && each.met.is_none() {
            page += &indented(&each.question.subject);
        } else {
            page += &indented(&format!("of: {}", one_line(&clip(&each.question.subject))));
        }
        for answer in &each.answers {
            let word = answer.met.map_or("no answer", |met| if met { "yes" } else { "no" });
            page += &indented(&one_line(&format!("{}: {word}. {}", answer.by, answer.reason)));
        }
    }
    page + "\n"
}
