//! Reads Word files, spreadsheets, slides, PDF and text into headings, paragraphs and tables.
//!
//! ```
//! use iwe::documents::{Document, ReadOptions};
//!
//! let document = Document::read("plan.md", "# Budget\n\n120 in all.".as_bytes(), ReadOptions::default())?;
//! assert_eq!(document.sections()[0].title, "Budget");
//! # Ok::<(), iwe::documents::ReadError>(())
//! ```

pub(crate) mod csv;
pub(crate) mod limits;
pub(crate) mod problem;
pub(crate) mod text;

mod files;
mod margins;
mod markdown;
mod model;
mod outline;
mod package;
mod pdf;
mod read;
mod refusal;
mod sheets;
mod slides;
mod split;
mod symbols;
mod to_markdown;
mod views;
mod word;
mod xml;

pub use model::{Block, Cell, CellKind, Document, ReadError, ReadOptions, Row, Section, Table, TableOrigin};
