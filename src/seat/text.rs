//! Long texts and lists, a page at a time.

use std::ops::Range;

use serde::Serialize;

use super::limits::{AROUND_BYTES, ENTRIES, MATCHES, NAME_BYTES, PAGE_BYTES, SECTIONS};
use super::short::cut;
use crate::diagnostic::{Diagnostic, clip, did_you_mean, plural};
use crate::documents::{Document, ReadOptions};
use crate::materials::decode_text;

/// Which part of a text is wanted. By default, its first page.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part<'a> {
    /// A heading's title, or its number in the outline.
    pub section: Option<&'a str>,
    /// Counted from 1, within the section if one is named.
    pub page: Option<usize>,
    /// Gives the places where this text stands, and no page.
    pub find: Option<&'a str>,
}

/// One page of a list.
#[derive(Debug, Serialize)]
pub struct Page<T> {
    entries: Vec<T>,
    page: usize,
    pages: usize,
    total: usize,
}

/// A part of a text.
#[derive(Debug, Serialize)]
pub struct Excerpt {
    #[serde(flatten)]
    content: Content,
    pages: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sections: Vec<Heading>,
    /// Matches, or else sections.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<usize>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Content {
    Page { text: String, page: usize },
    Matches { matches: Vec<Content> },
}

#[derive(Clone, Debug, Serialize)]
struct Heading {
    section: usize,
    level: usize,
    title: String,
    #[serde(skip)]
    start: usize,
}

pub struct Text {
    text: String,
    headings: Vec<Heading>,
}

impl<T> Page<T> {
    pub(super) fn of(all: Vec<T>, page: Option<usize>) -> Result<Self, Diagnostic> {
        let (total, pages) = (all.len(), all.len().div_ceil(ENTRIES).max(1));
        let page = within(page, pages)?;
        Ok(Self {
            entries: all.into_iter().skip((page - 1) * ENTRIES).take(ENTRIES).collect(),
            page,
            pages,
            total,
        })
    }
}

fn within(page: Option<usize>, pages: usize) -> Result<usize, Diagnostic> {
    let page = page.unwrap_or(1);
    Some(page).filter(|page| (1..=pages).contains(page)).ok_or_else(|| {
        Diagnostic::error("usage", format!("there is no page {page}"))
            .with_help(format!("it has {}, counted from 1", plural(pages, "page")))
    })
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|each| each.eq_ignore_ascii_case(own)))
}

/// Whether a file is shown as Markdown, and not as it is written.
pub fn is_converted(name: &str) -> bool {
    Document::can_read(name) && !has_extension(name, &["md", "markdown", "txt", "text", "csv", "tsv"])
}

/// A file as a model can read it.
pub fn decoded(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let unreadable = |why: &str| Diagnostic::error("unreadable", format!("`{name}`: {why}"));
    if is_converted(name) {
        let document = Document::read(name, bytes, ReadOptions { hidden: false, prompts: true });
        return document
            .map(|document| document.markdown())
            .map_err(|error| unreadable(&error.message).with_help(error.hint));
    }
    let text = decode_text(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| unreadable("the file is neither text nor a document that can be read"))
}

impl Text {
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let text = decoded(name, bytes)?;
        let is_markdown = is_converted(name) || has_extension(name, &["md", "markdown"]);
        Ok(Self { headings: if is_markdown { headings(&text) } else { Vec::new() }, text })
    }

    pub fn excerpt(&self, part: Part<'_>) -> Result<Excerpt, Diagnostic> {
        let range = part.section.map_or(Ok(0..self.text.len()), |name| self.section(name))?;
        let text = &self.text[range.clone()];
        let ends = page_ends(text);
        if let Some(needle) = part.find.filter(|needle| !needle.is_empty()) {
            return Ok(search(text, &ends, needle));
        }
        let page = within(part.page, ends.len())?;
        let start = page.checked_sub(2).map_or(0, |before| ends[before]);
        let has_outline = page == 1 && ends.len() > 1;
        let mut sections: Vec<_> =
            self.headings.iter().filter(|heading| has_outline && range.contains(&heading.start)).collect();
        let left_out = sections.len().checked_sub(SECTIONS).filter(|more| *more > 0);
        sections.sort_by_key(|heading| heading.level);
        sections.truncate(SECTIONS);
        sections.sort_by_key(|heading| heading.section);
        let shown = |heading: &Heading| Heading { title: cut(&heading.title, NAME_BYTES), ..*heading };
        Ok(Excerpt {
            content: Content::Page { text: text[start..ends[page - 1]].to_owned(), page },
            pages: ends.len(),
            sections: sections.into_iter().map(shown).collect(),
            left_out,
        })
    }

    /// With the sections under it.
    fn section(&self, name: &str) -> Result<Range<usize>, Diagnostic> {
        let numbered = self.headings.iter().find(|heading| name.parse() == Ok(heading.section));
        let heading = numbered.or_else(|| self.headings.iter().find(|heading| heading.title == name.trim()));
        let heading = heading.ok_or_else(|| {
            let help = did_you_mean(name, self.headings.iter().map(|heading| clip(&heading.title)))
                .unwrap_or_else(|| format!("it has {}", plural(self.headings.len(), "section")));
            Diagnostic::error("usage", format!("there is no section `{}`", clip(name))).with_help(help)
        })?;
        let next = self.headings[heading.section..].iter().find(|next| next.level <= heading.level);
        Ok(heading.start..next.map_or(self.text.len(), |next| next.start))
    }
}

/// A page ends with a line, unless that would leave it half empty.
fn page_ends(text: &str) -> Vec<usize> {
    let (mut ends, mut start) = (Vec::new(), 0);
    while text.len() - start > PAGE_BYTES {
        let most = text.floor_char_boundary(start + PAGE_BYTES);
        let line = text[start..most].rfind('\n').filter(|line| *line > PAGE_BYTES / 2);
        start = line.map_or(most, |line| start + line + 1);
        ends.push(start);
    }
    ends.push(text.len());
    ends
}

fn search(text: &str, ends: &[usize], needle: &str) -> Excerpt {
    let mut places = memchr::memmem::find_iter(text.as_bytes(), needle);
    let around = |at: usize| {
        let start = text.ceil_char_boundary(at.saturating_sub(AROUND_BYTES));
        let end = text.floor_char_boundary(at + AROUND_BYTES);
        Content::Page { text: text[start..end].to_owned(), page: ends.partition_point(|end| *end <= at) + 1 }
    };
    let matches = places.by_ref().take(MATCHES).map(around).collect();
    Excerpt {
        content: Content::Matches { matches },
        pages: ends.len(),
        sections: Vec::new(),
        left_out: Some(places.count()),
    }
}

/// The lines that start with `#`, outside code.
fn headings(markdown: &str) -> Vec<Heading> {
    let (mut found, mut start, mut fence) = (Vec::new(), 0, None);
    for line in markdown.split_inclusive('\n') {
        let first = line.chars().next().filter(|first| "#`~".contains(*first));
        let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(|c| Some(c) == first).len());
        match fence {
            Some(open) if marks.starts_with(open) && rest.trim().is_empty() => fence = None,
            None if first == Some('#') && marks.len() <= 6 && rest.starts_with(' ') => found.push(Heading {
                section: found.len() + 1,
                level: marks.len(),
                title: rest.trim().to_owned(),
                start,
            }),
            None if first != Some('#') && marks.len() >= 3 && !rest.contains('`') => fence = Some(marks),
            _ => {}
        }
        start += line.len();
    }
    found
}
