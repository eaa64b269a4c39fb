//! What one agent may do, with replies that fit a context window.
//!
//! A [`Seat`] reaches that agent's episodes and balance, and nothing else. It cannot decide a review,
//! and it reads no file but an episode's materials and its own outputs.

mod converted;
mod flows;
mod limits;
mod materials;
mod outputs;
mod progress;
mod short;
mod skills;
mod text;

use std::path::PathBuf;

use serde::Serialize;

pub(crate) use converted::Converted;
pub use flows::Course;
pub use materials::{Briefing, Listed};
pub use progress::Progress;
pub use short::ShortReport;
pub(crate) use short::cut;
pub use skills::Method;
pub use text::{Excerpt, Page, Part};

use crate::diagnostic::{Diagnostic, clip};
use crate::episode::check_name;
use crate::ledger::Status;
use crate::render::{Deliverable, Options};
use crate::store::{EpisodeId, EpisodeRow, OpenQuestion, is_same_name};
use crate::{Ending, Environment, Episode, Error, Number, Report, Started, Step, Task};
use limits::{ENTRIES, QUESTIONS, SENTENCE_BYTES};

/// An [`Environment`] as one agent sees it. It stays loaded between calls.
pub struct Seat {
    environment: Environment,
    agent: String,
    converted: Converted,
    /// Whether the agent has only the HTTP API.
    is_remote: bool,
}

/// A task in a list.
#[derive(Debug, Serialize)]
pub struct Offer {
    task: String,
    prompt: String,
    value: Option<String>,
    max_steps: u32,
}

/// An episode that has just opened, with the first page of its brief.
#[derive(Debug, Serialize)]
pub struct Opened {
    episode: String,
    dir: PathBuf,
    brief: Excerpt,
    report: ShortReport,
}

/// A short report, with the `judge` questions that are open.
#[derive(Debug, Serialize)]
pub struct Checked {
    report: ShortReport,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    questions: Vec<OpenQuestion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    questions_left_out: Option<usize>,
}

/// A [`Step`], with a short report.
#[derive(Debug, Serialize)]
pub struct Stepped {
    episode: String,
    step: u32,
    reward: Number,
    done: bool,
    steps_left: u32,
    #[serde(flatten)]
    ending: Option<Ending>,
    #[serde(flatten)]
    checked: Checked,
}

/// The deliverables that were saved.
#[derive(Debug, Serialize)]
pub struct Delivered {
    dir: Option<PathBuf>,
    files: Vec<Deliverable>,
    left_out: usize,
}

/// An agent's money, as decimal strings.
#[derive(Debug, Serialize)]
pub struct Balance {
    agent: String,
    currency: String,
    balance: String,
    income: String,
    cost: String,
    held: String,
    status: Status,
}

impl Seat {
    /// For the agent of this name, for good.
    pub fn new(environment: Environment, agent: &str) -> Result<Self, Error> {
        check_name("an agent", agent)?;
        Ok(Self { environment, agent: agent.to_owned(), converted: Converted::default(), is_remote: false })
    }

    /// For one request to the server, whose seats share what they have converted.
    #[cfg(feature = "web")]
    pub(crate) fn remote(self, converted: Converted) -> Self {
        Self { converted, is_remote: true, ..self }
    }

    /// The workspace's tasks.
    pub fn tasks(&self, page: Option<usize>) -> Result<Page<Offer>, Error> {
        let offer = |task: Task| Offer {
            prompt: cut(task.prompt.trim(), SENTENCE_BYTES),
            value: task.price().map(|price| price.to_string()),
            max_steps: task.max_steps,
            task: task.id,
        };
        Ok(Page::of(self.environment.tasks()?.into_iter().map(offer).collect(), page)?)
    }

    /// The agent's episodes, newest first.
    pub fn episodes(&mut self, page: Option<usize>) -> Result<Page<Episode>, Error> {
        let own = self
            .environment
            .episodes()?
            .into_iter()
            .rev()
            .filter(|episode| is_same_name(&episode.agent, &self.agent));
        let short = |episode: Episode| Episode {
            why: episode.why.as_deref().map(|why| cut(why, SENTENCE_BYTES)),
            ..episode
        };
        Ok(Page::of(own.map(short).collect(), page)?)
    }

    /// See [`Environment::start`].
    pub fn start(&mut self, task: &str) -> Result<Opened, Error> {
        let started = self.environment.start(task, &self.agent)?;
        self.opened(started)
    }

    fn opened(&mut self, started: Started) -> Result<Opened, Error> {
        let row = self.own(&started.episode)?;
        Ok(Opened {
            brief: self.brief_text(&row)?.excerpt(Part::default())?,
            report: ShortReport::of(&started.report),
            episode: started.episode,
            dir: started.dir,
        })
    }

    /// See [`Environment::self_grade`].
    pub fn check(&mut self, episode: &str, answers: &[(String, bool)]) -> Result<Checked, Error> {
        let graded = self.reach(episode)?.self_grade(episode, answers)?;
        Ok(Checked::new(&graded.report, graded.questions))
    }

    /// See [`Environment::step`].
    pub fn step(&mut self, episode: &str) -> Result<Stepped, Error> {
        self.reach(episode)?.step(episode).map(Stepped::new)
    }

    /// See [`Environment::submit`].
    pub fn submit(&mut self, episode: &str) -> Result<Stepped, Error> {
        self.reach(episode)?.submit(episode).map(Stepped::new)
    }

    /// See [`Environment::escalate`].
    pub fn escalate(&mut self, episode: &str, why: &str) -> Result<Stepped, Error> {
        self.reach(episode)?.escalate(episode, why).map(Stepped::new)
    }

    /// Saves deliverables beside the episode's outputs. Their text is not given, since a template may show
    /// the workspace's other outputs.
    pub fn render(&mut self, episode: &str, options: &Options) -> Result<Delivered, Error> {
        let rendered = self.reach(episode)?.render(episode, options)?;
        let paths = rendered.write(None)?;
        Ok(Delivered {
            dir: paths.first().and_then(|path| path.parent()).map(PathBuf::from),
            files: rendered.files.into_iter().take(ENTRIES).collect(),
            left_out: paths.len().saturating_sub(ENTRIES),
        })
    }

    /// Before its first episode, an agent has the opening balance.
    pub fn balance(&mut self) -> Result<Balance, Error> {
        let agent = self.agent.clone();
        let (account, currency) =
            self.environment.read(|store, _| Ok((store.totals(&agent)?, store.currency()?)))?;
        let (currency, amounts) = match account.and(currency) {
            Some(currency) => {
                let own = self.environment.balance(&agent)?;
                (currency, [own.balance, own.income, own.cost, own.held])
            }
            None => {
                let workspace = self.environment.workspace()?;
                let economy = workspace.0.manifest.economy.as_ref();
                let economy =
                    economy.ok_or_else(|| Diagnostic::error("no_economy", "this workspace has no money"))?;
                (
                    economy.currency().to_owned(),
                    [economy.opening_balance(), Number::ZERO, Number::ZERO, Number::ZERO],
                )
            }
        };
        let status = Status::of(&amounts[0]);
        let [balance, income, cost, held] = amounts.map(|amount| amount.to_string());
        Ok(Balance { agent, currency, balance, income, cost, held, status })
    }

    /// The environment, for work on one of the agent's own episodes.
    pub(crate) fn reach(&mut self, episode: &str) -> Result<&mut Environment, Error> {
        let episode = self.own(episode)?;
        outputs::unlinked(&self.environment.folder_of(episode.id), crate::workspace::OUTPUTS)?;
        Ok(&mut self.environment)
    }

    /// The environment with no limits. The caller keeps to the agent's own work.
    #[cfg(feature = "cli")]
    pub(crate) fn unconfined(&mut self) -> &mut Environment {
        &mut self.environment
    }

    /// Another agent's episode is refused in the same words as one that does not exist.
    fn own(&mut self, name: &str) -> Result<EpisodeRow, Error> {
        let found = self
            .environment
            .read(|store, _| EpisodeId::parse(name).map_or(Ok(None), |id| store.episode(id)))?;
        found.filter(|episode| is_same_name(&episode.agent, &self.agent)).ok_or_else(|| {
            let message = format!("`{}` has no episode `{}`", clip(&self.agent), clip(name));
            Diagnostic::error("unknown_episode", message)
                .with_help("list them, or start one".to_owned())
                .into()
        })
    }
}

impl Checked {
    fn new(report: &Report, questions: Vec<OpenQuestion>) -> Self {
        let questions_left_out = questions.len().checked_sub(QUESTIONS).filter(|more| *more > 0);
        let short = |open: OpenQuestion| {
            let [key, question, why] =
                [&open.key, &open.question, &open.why].map(|text| cut(text, SENTENCE_BYTES));
            OpenQuestion { key, question, why, ..open }
        };
        let questions = questions.into_iter().take(QUESTIONS).map(short).collect();
        Self { report: ShortReport::of(report), questions, questions_left_out }
    }
}

impl Stepped {
    fn new(step: Step) -> Self {
        let Step { episode, step, reward, done, steps_left, ending, questions, report } = step;
        Self { episode, step, reward, done, steps_left, ending, checked: Checked::new(&report, questions) }
    }
}
