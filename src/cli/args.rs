//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use iwe::{Date, Error, Inputs, Workspace};

const EXIT_CODES: &str = "Exit codes: 0 accept, 1 reject, 2 broken workspace or bad usage, 3 review.";

/// Judges an AI agent's work against a folder of schemas and policies
#[derive(Parser)]
#[command(name = "iwe", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge the outputs, and say what to mend
    #[command(after_help = EXIT_CODES)]
    Check {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        inputs: InputArgs,
        /// How to write the report
        #[arg(long, value_enum, default_value_t)]
        format: ReportFormat,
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
    workspace: Option<PathBuf>,
}

#[derive(Args)]
pub struct InputArgs {
    /// Read this folder in place of outputs/
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    outputs: Option<PathBuf>,
    /// The value of `today`, as 2026-05-01 [default: the local date]
    #[arg(long, value_name = "DATE")]
    today: Option<Date>,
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

impl Command {
    pub fn wants_json(&self) -> bool {
        match self {
            Self::Check { format, .. } => *format == ReportFormat::Json,
            Self::Init { output, .. } | Self::Explain { output, .. } | Self::Test { output, .. } => {
                output.format == TextFormat::Json
            }
            Self::Completions { .. } => false,
        }
    }
}

impl Folder {
    pub fn path(&self) -> Result<PathBuf, Error> {
        self.workspace.clone().map_or_else(|| Workspace::find("."), Ok)
    }
}

impl InputArgs {
    /// `--outputs` is a path from the working folder, or else from the workspace's.
    pub fn inputs(&self, workspace: &std::path::Path) -> Inputs {
        let inputs = self.today.into_iter().fold(Inputs::new(), Inputs::today);
        let within = |folder: &PathBuf| {
            Some(workspace.join(folder)).filter(|within| !folder.exists() && within.exists())
        };
        self.outputs
            .iter()
            .map(|folder| within(folder).unwrap_or_else(|| folder.clone()))
            .fold(inputs, Inputs::outputs)
    }
}
