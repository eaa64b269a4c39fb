//! Reads Markdown. What a page would not show, such as a comment or front matter, is not text.

use comrak::nodes::{ListDelimType, ListType, Node, NodeValue};
use comrak::{Arena, Options};

use super::limits::{self, Budget};
use super::to_markdown::{BULLET, MARGIN};
use super::{Block, Cell, CellKind, Document, ReadError, Row};

pub fn read(text: &str) -> Result<Document, ReadError> {
    limits::check_marks(text)?;
    let mut options = Options::default();
    options.extension.table = true;
    options.extension.tasklist = true;
    options.extension.footnotes = true;
    options.extension.strikethrough = true;
    options.extension.cjk_friendly_emphasis = true;
    options.extension.front_matter_delimiter = Some("---".to_owned());
    let arena = Arena::new();
    let mut reader = Reader::default();
    reader.blocks_in(comrak::parse_document(&arena, text, &options), 0)?;
    Ok(Document { blocks: reader.blocks, warnings: Vec::new() })
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    budget: Budget,
    /// For the first paragraph of the item or the note being read.
    label: Option<String>,
    lists: usize,
    html: Html,
}

impl Reader {
    fn blocks_in(&mut self, parent: Node, nesting: usize) -> Result<(), ReadError> {
        if nesting > limits::NESTING {
            return Err(ReadError::too_deep());
        }
        for node in parent.children() {
            match &node.data().value {
                NodeValue::Heading(heading) => {
                    let text = self.inline(node, nesting)?;
                    if !text.is_empty() {
                        self.blocks.push(Block::Heading {
                            level: heading.level,
                            label: self.label.take(),
                            text,
                        });
                    }
                }
                NodeValue::Paragraph => {
                    let text = self.inline(node, nesting)?;
                    self.paragraph(text);
                }
                NodeValue::HtmlBlock(block) => {
                    let mut text = String::new();
                    self.html.add(&block.literal, &mut text);
                    match block.literal.starts_with(MARGIN) {
                        true => self.blocks.push(Block::Margin { text }),
                        false => self.paragraph(text.trim().to_owned()),
                    }
                }
                NodeValue::CodeBlock(code) if self.html.is_shown() => {
                    self.blocks.push(Block::Code {
                        info: code.info.clone(),
                        text: code.literal.trim_end().to_owned(),
                    });
                }
                NodeValue::Table(_) if self.html.is_shown() => self.table(node, nesting)?,
                NodeValue::List(list) => {
                    self.lists += 1;
                    for (item, number) in node.children().zip(list.start..) {
                        self.label = Some(match (&item.data().value, list.list_type, list.delimiter) {
                            (NodeValue::TaskItem(task), ..) => {
                                if task.symbol.is_some() { "☑" } else { "☐" }.to_owned()
                            }
                            (_, ListType::Bullet, _) => BULLET.to_owned(),
                            (.., ListDelimType::Period) => format!("{number}."),
                            (.., ListDelimType::Paren) => format!("{number})"),
                        });
                        self.blocks_in(item, nesting + 1)?;
                    }
                    (self.lists, self.label) = (self.lists - 1, None);
                }
                NodeValue::FootnoteDefinition(note) => {
                    self.label = Some(format!("[^{}]:", note.name));
                    self.blocks_in(node, nesting + 1)?;
                }
                NodeValue::BlockQuote => self.blocks_in(node, nesting + 1)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, text: String) {
        if !text.is_empty() {
            let depth = u8::try_from(self.lists.saturating_sub(1)).unwrap_or(u8::MAX);
            self.blocks.push(Block::Paragraph { label: self.label.take(), depth, text });
        }
    }

    fn table(&mut self, table: Node, nesting: usize) -> Result<(), ReadError> {
        let mut rows = Vec::new();
        for (row, index) in table.children().zip(0..) {
            let cell = |(cell, column)| Ok(Cell::new(column, CellKind::Text, self.inline(cell, nesting)?));
            rows.push(Row {
                index,
                cells: row.children().zip(0..).map(cell).collect::<Result<_, ReadError>>()?,
            });
        }
        self.blocks.push(Block::table(rows));
        Ok(())
    }

    fn inline(&mut self, parent: Node, nesting: usize) -> Result<String, ReadError> {
        let mut text = String::new();
        self.add_inline(parent, nesting, &mut text)?;
        self.budget.spend(&text)?;
        Ok(text.trim().to_owned())
    }

    fn add_inline(&mut self, parent: Node, nesting: usize, out: &mut String) -> Result<(), ReadError> {
        if nesting > limits::NESTING {
            return Err(ReadError::too_deep());
        }
        for node in parent.children() {
            match &node.data().value {
                NodeValue::HtmlInline(tag) => self.html.add(tag, out),
                NodeValue::Image(_) => {}
                _ if node.first_child().is_some() => self.add_inline(node, nesting + 1, out)?,
                _ if !self.html.is_shown() => {}
                NodeValue::Text(text) => out.push_str(text),
                NodeValue::Code(code) => out.push_str(&code.literal),
                NodeValue::SoftBreak | NodeValue::LineBreak => out.push('\n'),
                NodeValue::FootnoteReference(note) => out.extend(["[^", &note.name, "]"]),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Takes the text out of the HTML in a page, which comes in pieces.
#[derive(Default)]
struct Html {
    /// The name of the element whose content is not shown, and how many of that name are open.
    hiding: Option<(String, usize)>,
}

impl Html {
    fn is_shown(&self) -> bool {
        self.hiding.is_none()
    }

    fn add(&mut self, mut html: &str, out: &mut String) {
        while !html.is_empty() {
            let opens_tag = |(at, _): &(usize, &str)| {
                html[at + 1..].starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
            };
            let (text, rest) =
                html.split_at(html.match_indices('<').find(opens_tag).map_or(html.len(), |(at, _)| at));
            if self.is_shown() {
                let entity = |name: &str| {
                    if name == "nbsp" { Some(" ") } else { quick_xml::escape::resolve_xml_entity(name) }
                };
                out.push_str(&quick_xml::escape::unescape_with(text, entity).unwrap_or(text.into()));
            }
            let (tag, after) =
                rest.split_once(if rest.starts_with("<!--") { "-->" } else { ">" }).unwrap_or_default();
            self.tag(&tag.trim_start_matches('<').to_ascii_lowercase(), out);
            html = after;
        }
    }

    fn tag(&mut self, tag: &str, out: &mut String) {
        let closes = tag.starts_with('/');
        let mut words = tag.split(|between: char| between.is_whitespace() || "/=".contains(between));
        let name = words.find(|word| !word.is_empty()).unwrap_or_default();
        let style = tag.replace(' ', "");
        let hides = matches!(name, "script" | "style" | "template")
            || words.any(|word| word == "hidden")
            || style.contains("display:none")
            || style.contains("visibility:hidden");
        match (&mut self.hiding, name) {
            (Some((hidden, 1)), _) if hidden == name && closes => self.hiding = None,
            (Some((hidden, open)), _) if hidden == name => *open = if closes { *open - 1 } else { *open + 1 },
            (Some(_), _) | (_, "img" | "input" | "hr") => {}
            (None, "br") => out.push('\n'),
            (None, _) if hides && !closes && !name.starts_with(['!', '?']) => {
                self.hiding = Some((name.to_owned(), 1))
            }
            (None, "td" | "th") if closes => out.push('\t'),
            (None, "p" | "div" | "tr" | "li" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6") if closes => {
                out.push('\n')
            }
            _ => {}
        }
    }
}
