//! A zipped document: its parts, and the relationships between them.

use std::io::{Cursor, Read};
use std::sync::Arc;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use zip::ZipArchive;
use zip::read::ZipFile;

use super::xml::Xml;
use super::{ReadError, limits};

#[derive(Clone)]
pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By name, as `key` spells it.
    indexes: Arc<HashMap<String, usize>>,
    /// Parts may be read more than once, so this is counted apart from their declared sizes.
    unpacked: u64,
}

pub struct Relationship {
    pub id: String,
    /// The last word of its type, which strict and transitional files share.
    pub kind: String,
    pub part: String,
}

/// Part names ignore case, and some programs write them as Windows paths.
fn key(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().replace('\\', "/").trim_start_matches('/').to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
            // The directory at a zip's end closes with this mark, 18 bytes and a comment.
            let end = memchr::memmem::rfind(bytes, b"PK\x05\x06").map(|at| bytes.len() - at);
            if end.is_some_and(|len| (22..1024).contains(&len)) {
                ReadError::damaged(error)
            } else {
                ReadError::truncated()
            }
        })?;
        let names = archive.file_names_raw().map(|name| key(&String::from_utf8_lossy(name)));
        let indexes = Arc::new(names.zip(0..).collect());
        Ok(Self { archive, indexes, unpacked: 0 })
    }

    /// For a package that another library will unpack, whichever parts it picks.
    ///
    /// INVARIANT: `zip` fails on a part that is larger than it declares.
    pub fn check_size(&self) -> Result<(), ReadError> {
        let sizes = (0..self.archive.len()).filter_map(|index| self.archive.by_index_data(index).ok());
        let total = sizes.fold(0, |total: u64, part| total.saturating_add(part.size()));
        if total > limits::UNPACKED_BYTES { Err(ReadError::unpacks_too_large()) } else { Ok(()) }
    }

    pub fn has(&self, name: &str) -> bool {
        self.indexes.contains_key(&key(name))
    }

    pub fn stream(&mut self, name: &str) -> Result<ZipFile<'_, Cursor<&'a [u8]>>, ReadError> {
        let missing = || ReadError::damaged(format_args!("`{name}` is missing from it"));
        let index = *self.indexes.get(&key(name)).ok_or_else(missing)?;
        let entry = self.archive.by_index_data(index).map_err(ReadError::damaged)?;
        if entry.encrypted() {
            return Err(ReadError::encrypted());
        }
        self.unpacked = self.unpacked.saturating_add(entry.size());
        if self.unpacked > limits::UNPACKED_BYTES {
            return Err(ReadError::unpacks_too_large());
        }
        self.archive.by_index(index).map_err(ReadError::damaged)
    }

    pub fn text(&mut self, name: &str) -> Result<String, ReadError> {
        let mut part = self.stream(name)?;
        let mut bytes = Vec::with_capacity(part.size() as usize);
        part.read_to_end(&mut bytes)
            .map_err(|error| ReadError::damaged(format_args!("`{name}`: {error}")))?;
        // UTF-8 is taken over as it is, to spare a copy of the largest thing in memory.
        String::from_utf8(bytes).or_else(|other| Ok(super::text::decode_text(other.as_bytes())?))
    }

    /// Those of `part` that lead to a part that is there. The package's own are those of `""`.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>, ReadError> {
        let (folder, file) = part.rsplit_once('/').unwrap_or(("", part));
        let name = format!("{folder}/_rels/{file}.rels");
        if !self.has(&name) {
            return Ok(Vec::new());
        }
        let text = self.text(&name)?;
        let (mut xml, root) = Xml::open(&name, &text)?;
        let mut found = Vec::new();
        while let Some(link) = xml.child(&root)? {
            let [id, kind, target] = ["Id", "Type", "Target"].map(|name| link.get(name).unwrap_or_default());
            let part = resolve(folder, &target);
            if self.has(&part) {
                let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                found.push(Relationship { id: id.into_owned(), kind, part });
            }
        }
        Ok(found)
    }

    /// The name of the part that holds the document, the workbook or the presentation.
    pub fn main_part(&mut self) -> Result<Option<String>, ReadError> {
        let links = self.relationships("")?;
        let usual = ["word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"];
        let linked = part_of_kind(&links, "officeDocument");
        Ok(linked.or_else(|| usual.into_iter().find(|name| self.has(name))).map(str::to_owned))
    }
}

pub fn part_of_kind<'a>(links: &'a [Relationship], kind: &str) -> Option<&'a str> {
    links.iter().find(|link| link.kind == kind).map(|link| &*link.part)
}

pub fn parts_by_id(links: &[Relationship]) -> HashMap<&str, &str> {
    links.iter().map(|link| (&*link.id, &*link.part)).collect()
}

fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with(['/', '\\']) { "" } else { folder };
    let mut path = Vec::new();
    for step in folder.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => _ = path.pop(),
            _ => path.push(step),
        }
    }
    path.join("/")
}
