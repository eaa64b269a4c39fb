//! A skill's folder, read and written. No link is followed, so nothing leads outside it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::document::{self, Document, FILE};
use super::{digest, limits};
use crate::Error;
use crate::diagnostic::Diagnostic;
use crate::materials::{self, Input};
use crate::replace::{Replacement, path_within};
use crate::store::skills::{NewVersion, Origin, VersionRow};
use crate::store::{Snapshot, Store};
use crate::workspace::Files;

/// Holds the skill's id, which goes along when the folder is renamed.
pub const ID_FILE: &str = ".skill-id";
pub const LINEAGE_FILE: &str = "lineage.json";

/// What a version consists of.
pub struct Package {
    pub document: Document,
    /// All but `SKILL.md`.
    pub files: Snapshot,
}

/// A folder as far as it must be read to tell whether it has changed.
pub struct Glance {
    pub stamp: [u8; 32],
    /// The id that it says that it has.
    pub claim: Option<String>,
    path: PathBuf,
    /// For messages.
    shown: String,
    text: materials::Bytes,
    names: Vec<String>,
}

impl Glance {
    pub fn at(path: &Path, shown: &str) -> Result<Self, Diagnostic> {
        let (entries, mut hasher) = (entries(path, shown)?, blake3::Hasher::new());
        let (mut names, mut text, mut claim) = (Vec::new(), None, None);
        for (name, metadata) in entries {
            let read = |limit| Input::Path(path.join(&name)).read(limit);
            if name == FILE {
                if metadata.len() > limits::TEXT_BYTES {
                    return Err(document::too_long(&format!("{shown}/{FILE}")));
                }
                text = Some(read(limits::TEXT_BYTES).map_err(|error| unreadable(shown, &name, &error))?);
            } else if name == ID_FILE {
                let id = read(64).ok().and_then(|bytes| materials::decode_text(&bytes).ok());
                claim = id.map(|id| id.trim().to_owned()).filter(|id| is_id(id));
            } else if name != LINEAGE_FILE {
                hasher.update(
                    format!("{name}\0{}\0{:?}\0", metadata.len(), metadata.modified().ok()).as_bytes(),
                );
                names.push(name);
            }
        }
        let text = text.ok_or_else(|| Diagnostic::error("skill", format!("`{shown}` has no {FILE}")))?;
        let stamp = hasher.update(format!("{claim:?}").as_bytes()).update(&text).finalize().into();
        Ok(Self { stamp, claim, path: path.to_owned(), shown: shown.to_owned(), text, names })
    }

    pub fn document(&self) -> Result<Document, Error> {
        read_document(&format!("{}/{FILE}", self.shown), &self.text)
    }

    pub fn read(&self) -> Result<Package, Error> {
        let (document, mut files) = (self.document()?, Files::new());
        for name in &self.names {
            let bytes = Input::Path(self.path.join(name)).read(limits::FOLDER_BYTES);
            files.insert(name.clone(), bytes.map_err(|error| unreadable(&self.shown, name, &error))?);
        }
        Ok(Package { document, files: Snapshot::new(files) })
    }
}

pub fn read_document(path: &str, bytes: &[u8]) -> Result<Document, Error> {
    let undecodable = |problem: materials::Unreadable| {
        Diagnostic::error("unreadable", format!("`{path}` cannot be read: {}", problem.message))
            .with_help(problem.hint)
    };
    Document::parse(path, &materials::decode_text(bytes).map_err(undecodable)?)
}

pub fn is_id(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// What editors, file managers and interpreters leave behind.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || ["__pycache__", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"].contains(&name)
}

fn unreadable(shown: &str, name: &str, error: &io::Error) -> Diagnostic {
    let path = format!("{shown}/{name}");
    Diagnostic::error("unreadable", format!("`{}` cannot be read: {error}", path.trim_end_matches('/')))
}

/// The files, in order of their names.
fn entries(path: &Path, shown: &str) -> Result<Vec<(String, fs::Metadata)>, Diagnostic> {
    let beyond =
        |limit: String| Err(Diagnostic::error("skill", format!("`{shown}` is past the limit of {limit}")));
    let (mut found, mut pending, mut count, mut bytes) = (Vec::new(), vec![(String::new(), 1)], 0, 0);
    while let Some((parent, depth)) = pending.pop() {
        let failed = |error| unreadable(shown, &parent, &error);
        for entry in path.join(&parent).read_dir().map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let own = entry.file_name().to_string_lossy().into_owned();
            let name = format!("{parent}{own}");
            if is_litter(&own) && name != ID_FILE {
                continue;
            }
            let metadata = entry.metadata().map_err(failed)?;
            count += 1;
            bytes += if metadata.is_file() && name != LINEAGE_FILE { metadata.len() } else { 0 };
            if count > limits::ENTRIES {
                return beyond(format!("{} files", limits::ENTRIES));
            } else if bytes > limits::FOLDER_BYTES {
                return beyond(format!("{} MiB", limits::FOLDER_BYTES >> 20));
            } else if depth > limits::DEPTH {
                return beyond(format!("{} levels of folders", limits::DEPTH));
            } else if metadata.is_dir() {
                pending.push((format!("{name}/"), depth + 1));
            } else if metadata.is_file() {
                found.push((name, metadata));
            } else {
                return Err(no_plain_file(&format!("{shown}/{name}")));
            }
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(found)
}

pub fn no_plain_file(shown: &str) -> Diagnostic {
    Diagnostic::error("skill", format!("`{shown}` is a link or a special file"))
        .with_help("a skill holds only plain files and folders; copy it in instead".to_owned())
}

impl Package {
    pub fn of(store: &Store, version: &VersionRow) -> Result<Self, Error> {
        Ok(Self { document: Document::parse(FILE, &version.text)?, files: store.snapshot(version.files)? })
    }

    /// The name is left out, so that a renamed skill keeps its version and its record.
    pub fn version_id(&self, skill: &str) -> String {
        let text = self.document.renamed("");
        digest([skill.as_bytes(), text.trim().as_bytes(), self.files.digest().as_bytes()])
    }

    /// Gives the version's id, and whether it is new. `name` is for a skill that is new.
    pub fn keep(
        &self,
        store: &Store,
        skill: &str,
        name: &str,
        origin: &Origin,
    ) -> Result<(String, bool), Error> {
        let (id, Document { description, file, .. }) = (self.version_id(skill), &self.document);
        let new =
            NewVersion { id: &id, skill, name, description, origin, files: &self.files, text: &file.text };
        let is_new = store.put_skill_version(&new)?;
        Ok((id, is_new))
    }

    /// Into a folder that holds no links. Each file is whole, and `SKILL.md` comes last.
    pub fn write(&self, path: &Path, skill: &str, name: &str) -> Result<(), Error> {
        let (id, text) = (format!("{skill}\n"), self.document.renamed(name));
        let files = self.files.files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()));
        let mut files = files.chain([(ID_FILE, id.as_bytes()), (FILE, text.as_bytes())]);
        files
            .try_for_each(|(name, bytes)| write_file(path, name, bytes))
            .map_err(|error| Error::unwritable(path, &error))
    }
}

/// Removes these files, and the folders that this leaves empty.
pub fn remove_files<'n>(path: &Path, names: impl IntoIterator<Item = &'n str>) -> Result<(), Error> {
    for file in names.into_iter().map(|name| path.join(name)).filter(|file| file.is_file()) {
        fs::remove_file(&file).map_err(|error| Error::unwritable(&file, &error))?;
        let mut parents = file.ancestors().skip(1).take_while(|parent| parent.starts_with(path));
        _ = parents.try_for_each(fs::remove_dir);
    }
    Ok(())
}

pub fn write_file(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let replacement = Replacement::of(&path_within(folder, name)?)?;
    let mut file = replacement.file();
    #[cfg(unix)]
    if bytes.starts_with(b"#!") {
        use std::os::unix::fs::PermissionsExt;
        // Whoever may read a script may run it.
        let mode = file.metadata()?.permissions().mode();
        file.set_permissions(fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    replacement.finish()
}
