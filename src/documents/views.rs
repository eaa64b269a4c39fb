//! A document as plain text, sections and grids.

use std::borrow::Cow;

use super::{Block, Document, ReadError, Section, Table, limits};

/// A grid may have this many places, or else this many for each cell that it holds.
const FREE_PLACES: usize = 4_000_000;
const PLACES_PER_CELL: usize = 32;

impl Document {
    /// All of its text without markup: a line for each paragraph, and a table's cells parted by tabs.
    /// Page headers and footers come last.
    pub fn text(&self) -> String {
        text_of(&self.blocks)
    }

    /// The text of each heading, without the number that the application draws.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Heading { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }

    /// Its tables and sheets.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Table(table) => Some(table),
            _ => None,
        })
    }

    /// One for each heading, up to the next heading of any level.
    pub fn sections(&self) -> Vec<Section> {
        let section = |blocks: &[Block]| match blocks {
            [Block::Heading { level, text, .. }, rest @ ..] => {
                Section { title: text.clone(), level: *level, text: text_of(rest) }
            }
            _ => Section { title: String::new(), level: 0, text: text_of(blocks) },
        };
        let end = self.blocks.iter().rposition(|block| !matches!(block, Block::Margin { .. }));
        by_heading(&self.blocks[..end.map_or(0, |last| last + 1)]).map(section).collect()
    }

    /// Empty places cost nothing in a file, but do in every view of it.
    pub(super) fn check_grids(&mut self) -> Result<(), ReadError> {
        let (mut places, mut warnings) = (0, Vec::new());
        for table in self.tables() {
            let width = table.places().1;
            if table.is_too_sparse(width) {
                warnings.push(format!(
                    "`{}` is too scattered for a grid, so each row lists only its own cells",
                    table.name
                ));
            } else {
                places += table.rows.len() * width;
            }
        }
        if places > limits::GRID_PLACES {
            let millions = limits::GRID_PLACES / 1_000_000;
            return Err(ReadError::too_large(format!(
                "has more than the limit of {millions} million places in its tables"
            )));
        }
        self.warnings.append(&mut warnings);
        Ok(())
    }

    pub(super) fn section_blocks(&self) -> impl Iterator<Item = &[Block]> {
        by_heading(&self.blocks)
    }
}

fn by_heading(blocks: &[Block]) -> impl Iterator<Item = &[Block]> {
    blocks.chunk_by(|_, next| !matches!(next, Block::Heading { .. }))
}

impl Table {
    /// The texts of its cells, in rows of one length.
    ///
    /// Rows and columns in which no cell starts are left out. A merged region has its text in its top left
    /// corner alone, so that a sum counts it once. Where a huge grid would still be all but empty, each row
    /// lists only its own cells, and the document has a warning.
    pub fn grid(&self) -> impl Iterator<Item = Vec<&str>> {
        let (places, width) = self.places();
        let scattered = self.is_too_sparse(width);
        self.rows.iter().map(move |row| {
            if scattered {
                return row.cells.iter().map(|cell| cell.text.as_str()).collect();
            }
            let mut texts = vec![""; width];
            for cell in &row.cells {
                texts[places[cell.column as usize]] = &cell.text;
            }
            texts
        })
    }

    fn is_too_sparse(&self, width: usize) -> bool {
        let cells: usize = self.rows.iter().map(|row| row.cells.len()).sum();
        self.rows.len().saturating_mul(width) > FREE_PLACES.max(cells * PLACES_PER_CELL)
    }

    /// Each column's place in the grid, and the grid's width.
    fn places(&self) -> (Vec<usize>, usize) {
        let mut places = Vec::new();
        for cell in self.rows.iter().flat_map(|row| &row.cells) {
            let column = cell.column as usize;
            if column >= places.len() {
                places.resize(column + 1, 0);
            }
            places[column] = 1;
        }
        let mut width = 0;
        for place in &mut places {
            width += std::mem::replace(place, width);
        }
        (places, width)
    }
}

/// A heading or an item as it is drawn.
pub(super) fn labelled<'a>(label: Option<&str>, text: &'a str) -> Cow<'a, str> {
    match label {
        None => text.into(),
        Some(label) if label.ends_with(['、', '）', '．', '：']) => format!("{label}{text}").into(),
        Some(label) => format!("{label} {text}").trim_end().to_owned().into(),
    }
}

pub(super) fn text_of(blocks: &[Block]) -> String {
    let mut whole = String::new();
    let mut add = |line: &str| {
        if !line.is_empty() {
            whole.extend([line, "\n"]);
        }
    };
    for block in blocks {
        match block {
            Block::Heading { label, text, .. } | Block::Paragraph { label, text, .. } => {
                add(&labelled(label.as_deref(), text));
            }
            Block::Code { text, .. } | Block::Margin { text } => add(text),
            Block::Table(table) => table.grid().for_each(|row| add(row.join("\t").trim_end_matches('\t'))),
        }
    }
    whole.pop();
    whole
}
