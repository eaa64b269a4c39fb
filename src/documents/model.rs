//! What every kind of document is read into.

/// A document's content, in reading order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// Its headings, paragraphs and tables.
    pub blocks: Vec<Block>,
    /// What was left out or could not be worked out, a line each.
    pub warnings: Vec<String>,
}

/// One part of a [`Document`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Block {
    /// The start of a section.
    Heading {
        /// From 1.
        level: u8,
        /// The number that the application draws before it, such as `2.1` or `一、`.
        label: Option<String>,
        /// Without the label.
        text: String,
    },
    /// Running text, or an item of a list.
    Paragraph {
        /// An item's number or bullet.
        label: Option<String>,
        /// An item's depth in its list, from 0.
        depth: u8,
        /// Without the label.
        text: String,
    },
    /// A block of code in Markdown.
    Code {
        /// What follows its opening fence.
        info: String,
        /// Its lines.
        text: String,
    },
    /// A table, or a sheet.
    Table(Table),
    /// A line of a page's header or footer. These come last, each once, and belong to no section.
    Margin {
        /// Without page numbers.
        text: String,
    },
}

/// A heading with the text below it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Section {
    /// Empty for what stands before the first heading.
    pub title: String,
    /// 0 for what stands before the first heading.
    pub level: u8,
    /// Plain text.
    pub text: String,
}

/// A table. A sheet keeps only its filled cells; any other table keeps its empty ones too.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// A sheet's name, or else the caption or heading above it.
    pub name: String,
    /// How a place in it is named.
    pub origin: TableOrigin,
    /// The rows with a cell, in order.
    pub rows: Vec<Row>,
}

/// Where a [`Table`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableOrigin {
    /// It is a sheet.
    Sheet,
    /// It is this table of its file, counted from 1. One inside a cell follows the table that holds it.
    Numbered(u32),
}

/// A row of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Counted from 0, empty rows included.
    pub index: u32,
    /// The cells that start in this row, from left to right.
    pub cells: Vec<Cell>,
}

/// A cell, or a merged region at its top left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// Counted from 0, on the table's grid.
    pub column: u32,
    /// 1 unless it is merged.
    pub row_span: u32,
    /// 1 unless it is merged.
    pub column_span: u32,
    /// What the file says it is.
    pub kind: CellKind,
    /// Paragraphs are parted by line feeds.
    pub text: String,
}

/// What a [`Cell`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellKind {
    /// Text as it was typed.
    Text,
    /// A sheet's number, written with a decimal point and no grouping. An amount's unit follows it where its
    /// format shows one, as in `120万元`.
    Number,
    /// A sheet's number that is shown as a percentage. The text is `0.15` for 15%.
    Percent,
    /// A sheet's number that its format divides, by 1,000 or 10,000 say, without naming a unit. The text is as shown.
    Scaled,
    /// A sheet's date, time or duration, as `2026-05-01` or `2026-05-01 09:30:00`.
    Date,
    /// `TRUE` or `FALSE`.
    Bool,
    /// A failed formula, such as `#DIV/0!`.
    Error,
    /// A formula with no stored value. The text is the formula, after `=`.
    Uncomputed,
}

/// What to read besides the visible content.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Hidden sheets and slides too.
    pub hidden: bool,
    /// The prompts in a Word form's unfilled controls too. A person sees them, but they are not values.
    pub prompts: bool,
}

/// Why a file gives no [`Document`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ReadError {
    /// What is wrong with the file.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Block {
    /// Running text.
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self::Paragraph { label: None, depth: 0, text: text.into() }
    }

    /// Its name and number are given once the whole document is read.
    pub(super) fn table(rows: Vec<Row>) -> Self {
        Self::Table(Table { name: String::new(), origin: TableOrigin::Numbered(0), rows })
    }
}

impl Cell {
    pub(super) fn new(column: u32, kind: CellKind, text: String) -> Self {
        Self { column, row_span: 1, column_span: 1, kind, text }
    }
}
