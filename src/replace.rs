//! Writes files: one whole or not at all, or several into a folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

/// A hidden file that takes another's place once it is finished, with that one's permissions.
pub struct Replacement {
    path: PathBuf,
    new: NamedTempFile,
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // A plain temporary file could be read by its owner alone.
        let new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        old.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
        Ok(Self { path: path.to_owned(), new })
    }

    pub fn file(&self) -> &File {
        self.new.as_file()
    }

    pub fn finish(self) -> io::Result<()> {
        self.new.persist(self.path).map(drop).map_err(|failure| failure.error)
    }
}

pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let replacement = Replacement::of(path)?;
    replacement.file().write_all(bytes)?;
    replacement.finish()
}

/// None of the files may be there yet, so no link in the place of one is followed.
pub fn create_files<'f>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'f String, impl AsRef<Vec<u8>>)>,
) -> io::Result<()> {
    files.into_iter().try_for_each(|(name, bytes)| {
        let path = path_within(folder, name)?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(path)?.write_all(bytes.as_ref())
    })
}

/// For a name that may come from a store that somebody else made.
pub fn path_within(folder: &Path, name: &str) -> io::Result<PathBuf> {
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(io::Error::other(format!("`{}` lies outside it", crate::diagnostic::clip(name))));
    }
    Ok(folder.join(name))
}
