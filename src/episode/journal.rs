//! Replaces several files so that a crash leaves all of them old, or all of them bound to be new.
//!
//! Each is written beside its place and then renamed into it. Before the first of several renames,
//! a journal lists them, and whoever comes next finishes what it lists.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::workspace::{Files, Folder, OUTPUTS, Pattern};

const JOURNAL: &str = ".applying";

/// `old` is what the files held when `new` was worked out.
pub fn replace(root: &Path, old: &Files, new: &Files) -> io::Result<()> {
    let names: Vec<_> = new.keys().cloned().collect();
    let prepared = new.iter().try_for_each(|(name, bytes)| {
        let place = place(root, name);
        write_durably(&beside(&place), bytes, Some(&place))?;
        // Nothing stops an editor, but the time in which its save could be lost is kept short.
        let is_as_it_was = fs::read(&place).ok().as_ref() == old.get(name).map(|bytes| &**bytes);
        if is_as_it_was {
            Ok(())
        } else {
            Err(io::Error::other(format!("`{name}` changed just now; try again")))
        }
    });
    let journal = root.join(OUTPUTS).join(JOURNAL);
    let committed = prepared.and_then(|()| match names.len() {
        0 | 1 => Ok(()),
        _ => write_durably(&beside(&journal), &serde_json::to_vec(&names)?, None)
            .and_then(|()| move_in(&journal)),
    });
    if committed.is_err() {
        names.iter().for_each(|name| _ = fs::remove_file(beside(&place(root, name))));
        return committed;
    }
    move_all_in(root, &names)
}

/// Completes a replacement that was cut short, if there is one.
pub fn finish(root: &Path) -> io::Result<()> {
    let names: Vec<String> = match fs::read(root.join(OUTPUTS).join(JOURNAL)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        read => serde_json::from_slice(&read?)?,
    };
    // An agent can write the journal too.
    let folder =
        Folder::open(&root.join(OUTPUTS)).map_err(|error| io::Error::other(error.message().to_owned()))?;
    let is_output = |name: &String| {
        let within = Pattern::parse(name).ok().and_then(|pattern| pattern.within(OUTPUTS));
        within.is_some_and(|pattern| folder.resolve(&pattern.text()).is_ok())
    };
    move_all_in(root, &names.into_iter().filter(is_output).collect::<Vec<_>>())
}

fn move_all_in(root: &Path, names: &[String]) -> io::Result<()> {
    names
        .iter()
        .map(|name| place(root, name))
        .filter(|place| beside(place).exists())
        .try_for_each(|place| move_in(&place))?;
    match fs::remove_file(root.join(OUTPUTS).join(JOURNAL)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

/// A link stays a link, and its target is replaced.
fn place(root: &Path, name: &str) -> PathBuf {
    root.join(name).canonicalize().unwrap_or_else(|_| root.join(name))
}

/// Hidden, so that no glob takes it for an output.
fn beside(place: &Path) -> PathBuf {
    place.with_file_name(format!(".{}.new", place.file_name().unwrap_or_default().to_string_lossy()))
}

fn write_durably(path: &Path, bytes: &[u8], like: Option<&Path>) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    // Whatever is there may be a link, which must not be written through.
    _ = fs::remove_file(path);
    let mut file = File::create_new(path)?;
    if let Some(old) = like.and_then(|old| old.metadata().ok()) {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}

fn move_in(place: &Path) -> io::Result<()> {
    fs::rename(beside(place), place)?;
    // Only Unix can open a folder to flush it.
    place.parent().filter(|_| cfg!(unix)).map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

#[cfg(test)]
mod tests {
    use super::{JOURNAL, finish, fs};

    #[test]
    fn a_replacement_cut_short_is_finished_within_the_outputs_only() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("outputs")).unwrap();
        let journal = r#"["outputs/a.json", "outputs/b.json", "iwe.yaml", "outputs/../iwe.yaml"]"#;
        let files = [
            ("outputs/a.json", "new"),
            ("outputs/b.json", "old"),
            ("outputs/.b.json.new", "new"),
            ("iwe.yaml", "old"),
            (".iwe.yaml.new", "new"),
        ];
        for (name, text) in files.into_iter().chain([(&*format!("outputs/{JOURNAL}"), journal)]) {
            fs::write(root.path().join(name), text).unwrap();
        }
        finish(root.path()).unwrap();
        let texts = ["outputs/a.json", "outputs/b.json", "iwe.yaml"]
            .map(|name| fs::read_to_string(root.path().join(name)).unwrap());
        assert_eq!(texts, ["new", "new", "old"]);
        assert_eq!(fs::read_dir(root.path().join("outputs")).unwrap().count(), 2);
    }
}
