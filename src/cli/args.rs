//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::store::EpisodeId;
use crate::{Date, Diagnostic, Environment, Error, Inputs, PairFormat, Workspace};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::history_args::{EpisodeArgs, PairArgs, bare_episode};

const EXIT_CODES: &str = "Exit codes: 0 accept, 1 reject, 2 broken workspace or bad usage, 3 review.";

/// Judges an AI agent's work against a folder of schemas and policies
#[derive(Parser)]
#[command(name = "iwe", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Only the command that is called has its arguments built, which shortens every start.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Judge the outputs, and say what to mend
    #[command(after_help = EXIT_CODES)]
    Check {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        inputs: InputArgs,
        /// Put the open `judge` questions to the model in IWE_JUDGE_MODEL, and record its answers
        #[arg(long)]
        judge: bool,
        #[command(flatten)]
        output: ReportOutput,
    },
    /// Make a small workspace that passes
    Init {
        /// Where to make it
        #[arg(default_value = ".", value_name = "WORKSPACE", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Print the frameworks and rules as a brief
    Explain {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        output: Output,
    },
    /// Run the workspace's own cases
    #[command(after_help = "Exit codes: 0 all passed, 1 a case failed, 2 broken workspace or bad usage.")]
    Test {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        inputs: InputArgs,
        /// Name the rules never seen to fail or to pass, and the fields that no rule reads
        #[arg(long)]
        coverage: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Print a collection's records as they are read from its files
    Records(super::records::Args),
    /// List the workspace's tasks
    Tasks {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        output: Output,
    },
    /// Open an episode of a task, and print its brief
    Start {
        #[command(flatten)]
        folder: Folder,
        /// The task
        #[arg(long, value_name = "ID")]
        task: String,
        /// Who works on it
        #[arg(long, value_name = "NAME")]
        agent: String,
        #[command(flatten)]
        today: Today,
        #[command(flatten)]
        output: ReportOutput,
    },
    /// Judge and record an episode's folder
    #[command(after_help = EXIT_CODES)]
    Step {
        #[command(flatten)]
        episode: EpisodeArgs,
        #[command(flatten)]
        output: ReportOutput,
    },
    /// Take a last step, and end the episode
    #[command(after_help = EXIT_CODES)]
    Submit {
        #[command(flatten)]
        episode: EpisodeArgs,
        #[command(flatten)]
        output: ReportOutput,
    },
    /// End an episode by asking for a person
    Escalate {
        #[command(flatten)]
        episode: EpisodeArgs,
        /// What the person is needed for
        #[arg(long, value_name = "TEXT", alias = "note")]
        why: String,
        #[command(flatten)]
        output: ReportOutput,
    },
    /// Judge an episode's folder by your own answers to its questions, and record nothing
    #[command(after_help = EXIT_CODES)]
    Grade(super::review::GradeArgs),
    /// List what waits for a person, why, and for which role
    Review(super::review::ReviewArgs),
    /// Approve, reject or send back an episode that waits, and answer its questions
    Decide(super::review::DecideArgs),
    /// Write an accepted episode's subjects into outputs/
    Apply {
        #[command(flatten)]
        episode: EpisodeArgs,
        #[command(flatten)]
        output: Output,
    },
    /// List the episodes
    Episodes {
        #[command(flatten)]
        folder: Folder,
        /// Only this agent's; may be repeated
        #[arg(long, value_name = "NAME")]
        agent: Vec<String>,
        /// Only this task's; may be repeated
        #[arg(long, value_name = "ID")]
        task: Vec<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Show one episode step by step, with diffs
    Show {
        #[command(flatten)]
        episode: EpisodeArgs,
        #[command(flatten)]
        output: Output,
    },
    /// Export training data as JSON Lines, with a summary on standard error
    Pairs {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        pairs: PairArgs,
        #[command(flatten)]
        today: Today,
        #[command(flatten)]
        output: Output,
    },
    /// Judge the recorded episodes under the present policies, and show what would change
    Replay {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        output: Output,
    },
    /// Print a document as Markdown, or as JSON
    Extract(super::extract::Args),
    /// Fill a template from checked records, and write a deliverable
    Render(super::render::Args),
    /// Charge a cost to an agent
    Cost(super::cost::Args),
    /// Show the leaderboard or an agent's statement, or verify the books
    Ledger(super::ledger::Args),
    /// Work through tasks, with a model or a command as the agent
    Run(super::run::Args),
    /// Start a gated workflow, work on its stages, and see what is next
    Flow(super::flow::Args),
    /// List, evolve, try out and exchange skills
    Skills(super::skills::Args),
    /// Serve an agent over MCP, on standard input and output
    Mcp(super::mcp::Args),
    /// Answer one of Claude Code's hooks
    Hook(super::hook::Args),
    /// Write the hook, the MCP entry and the agent's instructions into a project
    Setup(super::setup::Args),
    /// Serve the reviewer's desk, the dashboard and the HTTP API
    #[cfg(feature = "web")]
    Serve(super::serve::Args),
    /// Make, list and revoke the tokens of `iwe serve`
    #[cfg(feature = "web")]
    Token(super::token::Args),
    /// Join other stores' episodes, decisions and costs to this one's
    Merge(super::merge::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Folder {
    /// The workspace's folder [default: the nearest above with an iwe.yaml]
    #[arg(value_hint = ValueHint::DirPath)]
    pub workspace: Option<PathBuf>,
    /// Where the store is kept [default: IWE_STATE, or .iwe/ in the workspace]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub state: Option<PathBuf>,
}

#[derive(Args)]
pub struct InputArgs {
    /// Read this folder in place of outputs/
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    outputs: Option<PathBuf>,
    #[command(flatten)]
    today: Today,
}

#[derive(Args)]
pub struct Today {
    /// The value of `today`, as 2026-05-01 [default: the local date]
    #[arg(long, value_name = "DATE")]
    pub today: Option<Date>,
}

#[derive(Args)]
pub struct ReportOutput {
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    pub format: ReportFormat,
}

#[derive(Args)]
pub struct Output {
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TextFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Human,
    Concise,
    Json,
    Sarif,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum TextFormat {
    #[default]
    Human,
    Json,
}

impl Output {
    pub fn format(&self) -> ReportFormat {
        if self.format == TextFormat::Json { ReportFormat::Json } else { ReportFormat::Human }
    }
}

impl Command {
    /// Commands without a report have only `Human` and `Json`.
    pub fn format(&self) -> ReportFormat {
        use Command::{
            Apply, Check, Completions, Episodes, Escalate, Explain, Init, Pairs, Replay, Show, Start, Step,
            Submit, Tasks, Test,
        };
        match self {
            Check { output, .. }
            | Start { output, .. }
            | Step { output, .. }
            | Submit { output, .. }
            | Escalate { output, .. } => output.format,
            Init { output, .. }
            | Explain { output, .. }
            | Test { output, .. }
            | Tasks { output, .. }
            | Apply { output, .. }
            | Episodes { output, .. }
            | Show { output, .. }
            | Pairs { output, .. }
            | Replay { output, .. } => output.format(),
            Self::Records(args) => args.output.format(),
            Self::Grade(args) => args.output.format,
            Self::Review(args) => args.output.format(),
            Self::Decide(args) => args.output.format(),
            Self::Flow(args) => args.format(),
            Self::Skills(args) => args.format(),
            Self::Mcp(args) => args.format(),
            Self::Hook(args) => args.format(),
            Self::Setup(args) => args.format(),
            #[cfg(feature = "web")]
            Self::Serve(args) => args.format(),
            #[cfg(feature = "web")]
            Self::Token(args) => args.format(),
            Self::Merge(args) => args.output.format(),
            Self::Extract(args) => args.format(),
            Self::Render(args) => args.format(),
            Self::Cost(args) => args.format(),
            Self::Ledger(args) => args.format(),
            Self::Run(args) => args.format(),
            Completions { .. } => ReportFormat::Human,
        }
    }
}

/// A mistake on the command line that its parser cannot see.
pub fn usage(message: &str) -> Error {
    Diagnostic::error("usage", message).into()
}

impl Cli {
    /// Ends the process on a mistake.
    pub fn read(arguments: impl IntoIterator<Item = OsString>) -> Self {
        let arguments: Vec<_> = arguments.into_iter().collect();
        Self::try_parse_from(&arguments).unwrap_or_else(|mut error| {
            let said = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
            let value = said(ContextKind::InvalidValue);
            let is_kind = PairFormat::from_str(&value, true).is_ok()
                || ["md", "html", "docx", "xlsx"].contains(&&*value);
            if is_kind && said(ContextKind::InvalidArg).starts_with("--format") {
                let tip = format!("what `pairs` and `render` make is chosen with `--as {value}`");
                error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
            } else if error.kind() == ErrorKind::MissingRequiredArgument
                && said(ContextKind::InvalidArg).contains("--episode")
                && let Some(word) = arguments
                    .iter()
                    .filter_map(|word| word.to_str())
                    .find(|word| EpisodeId::parse(word).is_some())
            {
                error.insert(
                    ContextKind::Suggested,
                    ContextValue::StyledStrs(vec![bare_episode(word).into()]),
                );
            }
            error.exit()
        })
    }
}

impl Folder {
    pub fn path(&self) -> Result<PathBuf, Error> {
        self.workspace.clone().map_or_else(|| Workspace::find("."), Ok)
    }

    /// A path from the working folder, or else from the workspace's.
    pub fn nearby(&self, path: &Path) -> PathBuf {
        let within = self.path().ok().map(|workspace| workspace.join(path));
        within.filter(|within| !path.exists() && within.exists()).unwrap_or_else(|| path.to_owned())
    }
}

impl InputArgs {
    pub fn inputs(&self, folder: &Folder) -> Inputs {
        let inputs = self.today.today.into_iter().fold(Inputs::new(), Inputs::today);
        self.outputs.iter().map(|outputs| folder.nearby(outputs)).fold(inputs, Inputs::outputs)
    }
}

impl Today {
    pub fn fix(&self, environment: Environment) -> Environment {
        self.today.into_iter().fold(environment, Environment::with_today)
    }
}
