//! Writes records in each format, noting where every value goes.

use std::collections::HashMap;
use std::fmt::Write;

use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Compact,
    Pretty,
    /// With `\u` escapes, and Windows line ends.
    Ascii,
    Lines,
    Yaml,
    Csv,
}

impl Format {
    /// CSV is last, as it takes only flat records.
    pub const ALL: [Self; 6] = [Self::Compact, Self::Pretty, Self::Ascii, Self::Lines, Self::Yaml, Self::Csv];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Compact | Self::Pretty | Self::Ascii => "json",
            Self::Lines => "jsonl",
            Self::Yaml => "yaml",
            Self::Csv => "csv",
        }
    }
}

pub struct Written {
    format: Format,
    pub text: String,
    /// The line and column of each value, by a pointer that starts with its record's position.
    pub places: HashMap<String, (u32, u32)>,
    /// The offset just past each record.
    pub ends: Vec<usize>,
    /// The last place noted, and its offset.
    last: ((u32, u32), usize),
}

impl Written {
    pub fn new(format: Format, records: &[Json]) -> Self {
        let mut out =
            Self { format, text: String::new(), places: HashMap::new(), ends: Vec::new(), last: ((1, 1), 0) };
        let (open, between, close) = match format {
            Format::Compact => ("[", ",", "]"),
            Format::Pretty => ("[\n  ", ",\n  ", "\n]\n"),
            Format::Ascii => ("[\r\n", " ,\r\n", "\r\n]"),
            Format::Lines => ("", "\n", "\n"),
            Format::Yaml => ("- ", "\n- ", "\n"),
            Format::Csv => ("id,name,note,done,due,amount\r\n", "\r\n", "\r\n"),
        };
        for (position, record) in records.iter().enumerate() {
            out.text += if position == 0 { open } else { between };
            let pointer = format!("/{position}");
            match format {
                Format::Yaml => out.yaml(record, &pointer, 1),
                Format::Csv => out.row(record, &pointer, open.trim_end()),
                _ => out.json(record, &pointer, 1),
            }
            out.ends.push(out.text.len());
        }
        out.text += close;
        out
    }

    fn note(&mut self, pointer: &str) {
        let ((line, column), offset) = self.last;
        let new = &self.text[offset..];
        let place = match new.rsplit_once('\n') {
            Some((_, last)) => (line + new.matches('\n').count() as u32, 1 + last.chars().count() as u32),
            None => (line, column + new.chars().count() as u32),
        };
        self.last = (place, self.text.len());
        self.places.insert(pointer.to_owned(), place);
    }

    fn new_line(&mut self, depth: usize) {
        write!(self.text, "\n{}", "  ".repeat(depth)).unwrap();
    }

    fn json(&mut self, value: &Json, pointer: &str, depth: usize) {
        self.note(pointer);
        let (children, pretty) = (children(value), self.format == Format::Pretty);
        if children.is_empty() {
            return self.json_leaf(value);
        }
        let (open, close) = if value.is_object() { ('{', '}') } else { ('[', ']') };
        for (position, (name, child)) in children.into_iter().enumerate() {
            self.text.push(if position == 0 { open } else { ',' });
            if pretty {
                self.new_line(depth + 1);
            }
            if value.is_object() {
                write!(self.text, "\"{name}\":{}", if pretty { " " } else { "" }).unwrap();
            }
            self.json(child, &format!("{pointer}/{name}"), depth + 1);
        }
        if pretty {
            self.new_line(depth);
        }
        self.text.push(close);
    }

    fn json_leaf(&mut self, value: &Json) {
        if self.format != Format::Ascii {
            return self.text += &value.to_string();
        }
        for unit in value.to_string().encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => self.text.push(byte.into()),
                _ => write!(self.text, "\\u{unit:04x}").unwrap(),
            }
        }
    }

    fn yaml(&mut self, value: &Json, pointer: &str, depth: usize) {
        self.note(pointer);
        match value.as_str() {
            Some(text) if text != "null" && text.chars().all(char::is_alphabetic) => self.text += text,
            Some(text) if text.len() % 2 == 0 && !text.contains(char::is_control) => {
                write!(self.text, "'{}'", text.replace('\'', "''")).unwrap();
            }
            _ if children(value).is_empty() => self.json_leaf(value),
            _ => {}
        }
        for (position, (name, child)) in children(value).into_iter().enumerate() {
            if position > 0 {
                self.new_line(depth);
            }
            if value.is_array() {
                self.text += "- ";
            } else if children(child).is_empty() {
                write!(self.text, "{name}: ").unwrap();
            } else {
                write!(self.text, "{name}:").unwrap();
                self.new_line(depth + 1);
            }
            self.yaml(child, &format!("{pointer}/{name}"), depth + 1);
        }
    }

    fn row(&mut self, record: &Json, pointer: &str, header: &str) {
        self.note(pointer);
        for (position, name) in header.split(',').enumerate() {
            self.text += if position == 0 { "" } else { "," };
            let Some(value) = record.get(name) else { continue };
            self.note(&format!("{pointer}/{name}"));
            match value.as_str() {
                Some(text) if text.contains([',', '"', '\n']) || text.trim() != text => {
                    write!(self.text, "\"{}\"", text.replace('"', "\"\"")).unwrap();
                }
                Some(text) => self.text += text,
                None => self.json_leaf(value),
            }
        }
    }
}

fn children(value: &Json) -> Vec<(String, &Json)> {
    match value {
        Json::Array(elements) => {
            elements.iter().enumerate().map(|(at, each)| (at.to_string(), each)).collect()
        }
        Json::Object(fields) => fields.iter().map(|(name, each)| (name.clone(), each)).collect(),
        _ => Vec::new(),
    }
}
