//! Replaces several outputs so that a reader finds all of them old or all of them new, even after a crash.
//!
//! Each is written beside its place and then renamed into it. Before the first of several renames,
//! a journal lists them.
//!
//! INVARIANT: the renames have the [`Hold`] alone, and readers share it. So a
//! journal that a reader finds is one that was cut short.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::hold::Hold;
use super::{Files, Folder, OUTPUTS, Pattern};
use crate::diagnostic::Diagnostic;

const JOURNAL: &str = ".applying";

/// Each file's name, with the digest of what it held, if it was there.
type Journal = BTreeMap<String, Option<String>>;

impl Folder {
    /// For a reader of a workspace's outputs that writes nothing.
    pub fn hold(&self) -> Result<Hold, Diagnostic> {
        let Self::Disk(root) = self else { return Ok(Hold::default()) };
        let hold = Hold::shared(root).map_err(locked)?;
        if journal_of(root).exists() {
            let help = "run that `iwe apply` again, or `iwe start`: either finishes it".to_owned();
            return Err(cut_short("`outputs/` holds only a part of its work").with_help(help));
        }
        Ok(hold)
    }

    /// Like [`Self::hold`], but it finishes a replacement that was cut short.
    pub fn hold_finished(&self) -> Result<Hold, Diagnostic> {
        let Self::Disk(root) = self else { return Ok(Hold::default()) };
        let hold = Hold::shared(root).map_err(locked)?;
        if !journal_of(root).exists() {
            return Ok(hold);
        }
        drop(hold);
        let hold = Hold::alone(&root.join(OUTPUTS)).map_err(locked)?;
        let help = format!(
            "its files wait beside their places as `.NAME.new`; merge them in, and remove `{OUTPUTS}/{JOURNAL}`"
        );
        let failed = |error| cut_short(&format!("it cannot be finished: {error}")).with_help(help);
        finish(root).map(|()| hold).map_err(failed)
    }
}

fn locked(error: io::Error) -> Diagnostic {
    Diagnostic::error("locked", error.to_string())
}

fn cut_short(rest: &str) -> Diagnostic {
    Diagnostic::error("half_applied", format!("an apply was cut short, and {rest}"))
}

/// For whoever has the turn to apply. `old` is what the files held when `new` was worked out.
pub fn replace_outputs(root: &Path, old: &Files, new: &Files) -> io::Result<()> {
    let places: Vec<_> = new.keys().map(|name| place(root, name)).collect();
    let commit = || {
        // Those who began to read before there was an `outputs/` hold the folder above it.
        let outputs = root.join(OUTPUTS);
        let above = (!outputs.exists()).then(|| Hold::alone(root)).transpose()?;
        places.iter().zip(new.values()).try_for_each(|(place, bytes)| write_beside(place, bytes))?;
        sync_folders(&places)?;
        let hold = (above, Hold::alone(&outputs)?);
        // Nothing stops an editor, but the time in which its save could be lost is kept short.
        for (name, place) in new.keys().zip(&places) {
            if fs::read(place).ok().as_ref() != old.get(name).map(|bytes| &**bytes) {
                return Err(io::Error::other(format!("`{name}` changed just now; try again")));
            }
        }
        if places.len() > 1 {
            let entry = |name: &String| (name.clone(), old.get(name).map(|bytes| digest(bytes)));
            let journal: Journal = new.keys().map(entry).collect();
            write_beside(&journal_of(root), &serde_json::to_vec(&journal)?)?;
            move_in(&[journal_of(root)])?;
        }
        Ok(hold)
    };
    let _hold =
        commit().inspect_err(|_| places.iter().for_each(|place| _ = fs::remove_file(beside(place))))?;
    conclude(root, &places)
}

fn finish(root: &Path) -> io::Result<()> {
    let journal: Journal = match fs::read(journal_of(root)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        read => serde_json::from_slice(&read?)?,
    };
    let outputs =
        Folder::open(&root.join(OUTPUTS)).map_err(|error| io::Error::other(error.message().to_owned()))?;
    let mut places = Vec::new();
    for (name, was) in journal {
        // An agent can write the journal too.
        let within = Pattern::parse(&name).ok().and_then(|pattern| pattern.within(OUTPUTS));
        if within.is_none_or(|pattern| outputs.resolve(&pattern.text()).is_err()) {
            return Err(io::Error::other(format!("`{name}` leads outside `{OUTPUTS}/`")));
        }
        let place = place(root, &name);
        if beside(&place).exists() {
            if fs::read(&place).ok().map(|bytes| digest(&bytes)) != was {
                return Err(io::Error::other(format!("`{name}` has been edited since")));
            }
            places.push(place);
        }
    }
    conclude(root, &places)
}

fn conclude(root: &Path, places: &[PathBuf]) -> io::Result<()> {
    move_in(places)?;
    match fs::remove_file(journal_of(root)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

fn journal_of(root: &Path) -> PathBuf {
    root.join(OUTPUTS).join(JOURNAL)
}

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// A link stays a link, and its target is replaced.
fn place(root: &Path, name: &str) -> PathBuf {
    root.join(name).canonicalize().unwrap_or_else(|_| root.join(name))
}

/// Hidden, so that no glob takes it for an output.
fn beside(place: &Path) -> PathBuf {
    place.with_file_name(format!(".{}.new", place.file_name().unwrap_or_default().to_string_lossy()))
}

fn write_beside(place: &Path, bytes: &[u8]) -> io::Result<()> {
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    // Whatever is there may be a link, which must not be written through.
    _ = fs::remove_file(beside(place));
    let mut file = File::create_new(beside(place))?;
    if let Ok(old) = place.metadata() {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}

fn move_in(places: &[PathBuf]) -> io::Result<()> {
    places.iter().try_for_each(|place| fs::rename(beside(place), place))?;
    sync_folders(places)
}

/// Only Unix can open a folder to flush it.
fn sync_folders(places: &[PathBuf]) -> io::Result<()> {
    let folders: BTreeSet<_> = places.iter().filter_map(|place| place.parent()).collect();
    folders.into_iter().filter(|_| cfg!(unix)).try_for_each(|folder| File::open(folder)?.sync_all())
}
