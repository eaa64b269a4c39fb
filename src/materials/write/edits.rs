//! Changes to a text, and how records leave and join runs of lines and bracketed lists.

use std::ops::Range;

use crate::facts::Record;

#[derive(Clone, Copy)]
pub enum Fate<'r> {
    Keep,
    Replace(&'r Record),
    Remove,
}

/// A record of the old file.
#[derive(Clone)]
pub struct Slot<'r> {
    pub span: Range<usize>,
    /// What it holds, unless a record with another key takes its place.
    pub old: Option<&'r Record>,
    pub fate: Fate<'r>,
}

impl Slot<'_> {
    pub fn stays(&self) -> bool {
        !matches!(self.fate, Fate::Remove)
    }
}

pub struct Edits<'t> {
    pub text: &'t str,
    /// The file's line end.
    pub newline: &'static str,
    /// Stretches of the text, and what takes their place.
    pub list: Vec<(Range<usize>, String)>,
    /// Every line before this offset is removed.
    bare_until: usize,
}

impl<'t> Edits<'t> {
    pub fn new(text: &'t str) -> Self {
        // The last one, since a CSV heading may hold a line end of another kind.
        let is_crlf = text.rfind('\n').is_some_and(|at| text[..at].ends_with('\r'));
        Self { text, newline: if is_crlf { "\r\n" } else { "\n" }, list: Vec::new(), bare_until: 0 }
    }

    pub fn replace(&mut self, range: Range<usize>, new: impl Into<String>) {
        self.list.push((range, new.into()));
    }

    pub fn insert(&mut self, at: usize, new: impl Into<String>) {
        self.replace(at..at, new);
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)
    }

    pub fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\n', '\r']).map_or(self.text.len(), |end| at + end)
    }

    /// Takes the line end before them, where there is one, so that the file ends as it did.
    pub fn remove_lines(&mut self, span: Range<usize>) {
        let (mut start, mut end) = (self.line_start(span.start), self.line_end(span.end));
        if start <= self.bare_until {
            end = self.text.len().min(end + 1 + usize::from(self.text[end..].starts_with("\r\n")));
            self.bare_until = end;
        } else {
            start -= 1 + usize::from(self.text[..start].ends_with("\r\n"));
        }
        self.replace(start..end, "");
    }

    /// Adds lines after the one that holds `at`.
    pub fn add_lines(&mut self, at: usize, lines: impl Iterator<Item = String>) {
        let lines: String = lines.map(|line| format!("{}{line}", self.newline)).collect();
        self.insert(self.line_end(at), lines);
    }

    /// Adds lines to a file that holds no record.
    pub fn append_lines(&mut self, lines: impl Iterator<Item = String>) {
        if self.text.is_empty() || self.text.ends_with('\n') {
            let lines: String = lines.map(|line| line + self.newline).collect();
            self.insert(self.text.len(), lines);
        } else {
            self.add_lines(self.text.len(), lines);
        }
    }

    /// Edits a list in brackets that has items. `write` is given the text of a record to imitate, and
    /// `finish` the text that is to replace one.
    pub fn bracketed(
        &mut self,
        slots: &[Slot<'_>],
        added: &[&Record],
        write: &dyn Fn(&Record, &str) -> String,
        finish: &dyn Fn(&Slot<'_>, String) -> String,
    ) {
        let (Some(first), Some(last), text) = (slots.first(), slots.last(), self.text) else { return };
        let last_staying = slots.iter().rposition(Slot::stays);
        let before = &text[text[..first.span.start].trim_end().len()..first.span.start];
        for (at, slot) in slots.iter().enumerate() {
            match slot.fate {
                Fate::Keep => {}
                Fate::Replace(record) => {
                    self.replace(slot.span.clone(), finish(slot, write(record, &text[slot.span.clone()])))
                }
                Fate::Remove => {
                    self.replace(slot.span.clone(), "");
                    if last_staying.is_some_and(|staying| at < staying) {
                        self.remove_gap(slot.span.end..slots[at + 1].span.start);
                    } else if at > 0 {
                        self.remove_gap(slots[at - 1].span.end..slot.span.start);
                    }
                }
            }
        }
        if last_staying.is_none() {
            let after = text[last.span.end..].trim_start_matches([' ', '\t', '\r', '\n', ',']);
            if text[..first.span.start].trim_end().ends_with('[') {
                self.replace(first.span.start - before.len()..first.span.start, "");
            }
            self.replace(
                last.span.end..text.len() - after.len(),
                if after.starts_with('#') { " " } else { "" },
            );
        }
        let model = &text[last.span.clone()];
        let gap = slots.iter().nth_back(1).map(|previous| &text[previous.span.end..last.span.start]);
        let separator = match gap.filter(|gap| gap.trim() == ",") {
            Some(gap) => gap.to_owned(),
            None if before.is_empty() && model.contains(": ") => ", ".to_owned(),
            None => format!(",{before}"),
        };
        let added: String = added.iter().map(|record| separator.clone() + &write(record, model)).collect();
        self.insert(last.span.end, added);
    }

    /// Removes what parts two items, other than YAML's comments.
    fn remove_gap(&mut self, gap: Range<usize>) {
        let text = &self.text[gap.clone()];
        let without_comma = |line: &str| {
            let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            code.replace(',', "") + comment
        };
        let kept = text.split_inclusive('\n').filter(|_| text.contains('#')).map(without_comma);
        self.replace(gap, kept.collect::<String>());
    }
}
