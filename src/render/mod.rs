//! Fills templates from checked records, and writes Markdown, HTML, Word and Excel files.
//!
//! ```
//! use iwe::render::{Kind, Options};
//!
//! let mut options = Options::default();
//! options.template = Some("feasibility".into());
//! options.key = Some("P-2026-0000001".into());
//! options.kind = Some(Kind::Html);
//! let rendered = iwe::Workspace::load("workspaces/ict-review")?.render(&options)?;
//! assert!(rendered.files[0].bytes.starts_with(b"<!doctype html>"));
//! # Ok::<(), iwe::Error>(())
//! ```

mod context;
mod files;
mod limits;
mod literal;
mod markup;
mod page;
mod plan;
mod records;
mod style;
mod template;
mod write;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, clip};
use crate::engine::Tracking;
use crate::workspace::{Folder, local_date};
use crate::{Date, Error, Inputs, Report, Verdict, Workspace};
pub(crate) use records::Records;

const DELIVERABLES: &str = "deliverables";

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// Markdown
    Md,
    /// One web page, with its style in it
    Html,
    /// Word
    Docx,
    /// Excel, with a sheet for each table
    Xlsx,
}

impl Kind {
    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Md => "md",
            Self::Html => "html",
            Self::Docx => "docx",
            Self::Xlsx => "xlsx",
        }
    }

    /// The kind that a path's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Ok(Self::Md),
            "html" | "htm" => Ok(Self::Html),
            "docx" => Ok(Self::Docx),
            "xlsx" => Ok(Self::Xlsx),
            _ => Err(Diagnostic::error("usage", format!("`{}` is no kind of deliverable", clip(name)))
                .with_help("the kinds are `md`, `html`, `docx` and `xlsx`".to_owned())
                .into()),
        }
    }
}

/// Is told how many files are done, and how many there are. Any thread may call it.
pub type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// What to render. Whatever is not set comes from each template's front matter.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// A name under `templates/`. By default, every template that is no partial.
    pub template: Option<String>,
    /// By default, the template's own, or else Markdown.
    pub kind: Option<Kind>,
    /// Makes a file for each record of this collection.
    pub each: Option<String>,
    /// Makes a file for this record alone.
    pub key: Option<String>,
    /// A name under `styles/`.
    pub style: Option<String>,
    /// Lets records with errors through, and marks every file as a draft.
    pub draft: bool,
    /// Reads this folder in place of `outputs/`. An episode has its own.
    pub outputs: Option<PathBuf>,
    /// The value of `today`, in place of the local date. An episode has its own.
    pub today: Option<Date>,
    /// Called after each file.
    pub progress: Option<Progress>,
}

/// One finished file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Deliverable {
    /// A safe name with its extension, which no other file of the same call has.
    pub name: String,
    /// Its kind.
    pub kind: Kind,
    /// The name of its template.
    pub template: String,
    /// The key of its record, where there is a file for each.
    pub key: Option<String>,
    /// The worst verdict on what it shows. On `Review`, the file says that it awaits a person.
    pub verdict: Verdict,
    /// Whether it is marked as a draft.
    pub draft: bool,
    /// The file.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

/// Deliverables in memory. [`Rendered::write`] saves them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rendered {
    /// By template, and then in the order of the records.
    pub files: Vec<Deliverable>,
    workspace: Workspace,
    /// The folder that holds `deliverables/`.
    home: PathBuf,
}

impl Rendered {
    pub(crate) fn new(
        workspace: Workspace,
        records: Records,
        options: &Options,
        home: PathBuf,
    ) -> Result<Self, Error> {
        Ok(Self { files: plan::render(&workspace.0.folder, records, options)?, workspace, home })
    }
}

impl Workspace {
    /// Checks the records, and fills templates from them. It writes nothing.
    ///
    /// It refuses where a file would show a record with errors, unless [`Options::draft`] is set.
    pub fn render(&self, options: &Options) -> Result<Rendered, Error> {
        let inputs = Inputs::new().today(options.today.unwrap_or_else(local_date));
        let judged = self.judge_whole(options.outputs.iter().fold(inputs, Inputs::outputs), Tracking::Off)?;
        if judged.has_broken_materials() {
            return Err(Report::broken(judged));
        }
        Rendered::new(self.clone(), Records::new(&judged), options, root(self).to_owned())
    }
}

/// A file in the default style, from Markdown that no template made. The error follows the file's name.
pub(crate) fn from_markdown(markdown: &str, kind: Kind, today: Date) -> Result<Vec<u8>, String> {
    write::file(kind, &markup::parse(markdown)?, &style::Style::default(), today)
}

fn root(workspace: &Workspace) -> &Path {
    match &workspace.0.folder {
        Folder::Disk(root) => root,
        Folder::Held(_) => unreachable!("only a stage holds its files in memory"),
    }
}
