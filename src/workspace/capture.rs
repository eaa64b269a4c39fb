//! A workspace's files, taken into memory so that later edits do not reach them.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use positioned_io::ReadAt;

use super::folder::has_extension;
use super::load::OUTPUTS;
use super::{Definitions, Files, Folder, Pattern, manifest, tasks};
use crate::diagnostic::Diagnostic;
use crate::limits::EPISODE_BYTES;
use crate::materials::Input;
use crate::parallel;

/// What is compared at a time stays in the cache.
const BLOCK: usize = 128 << 10;
/// A smaller file is compared on one thread.
const PARALLEL_BYTES: usize = 4 << 20;

/// Whether a file is one of those that say what good work is.
pub fn is_definition(name: &str) -> bool {
    name == manifest::FILE || name.starts_with("frameworks/") || name.starts_with("policies/")
}

/// Whether a file is part of the agent's work.
pub fn is_output(name: &str) -> bool {
    name.split('/').next() == Some(OUTPUTS)
}

impl Definitions {
    /// All that a check reads.
    pub fn capture(&self) -> Result<Files, Diagnostic> {
        self.capture_again(&Files::new())
    }

    /// Like [`Self::capture`]. A file that has not changed shares its bytes with `known`.
    pub fn capture_again(&self, known: &Files) -> Result<Files, Diagnostic> {
        let definitions =
            [manifest::FILE].into_iter().chain(self.framework_files.iter().map(|file| file.name.as_str()));
        let mut files =
            self.capture_named(definitions.chain(self.policy_files.iter().map(String::as_str)))?;
        let _hold = self.folder.hold_finished()?;
        for feed in &self.feeds {
            take(&self.folder, &feed.pattern, "", known, &mut files)?;
        }
        Ok(files)
    }

    pub fn capture_named<'n>(&self, paths: impl IntoIterator<Item = &'n str>) -> Result<Files, Diagnostic> {
        let mut files = Files::new();
        for path in paths {
            take(&self.folder, &Pattern::literal(path), "", &Files::new(), &mut files)?;
        }
        Ok(files)
    }

    /// The files of a folder that stands in for `outputs/`, under their names there.
    pub fn capture_outputs(&self, path: &Path) -> Result<Files, Diagnostic> {
        self.outputs_in(&Folder::open(path)?, &Files::new())
    }

    /// The same for a task's `start` folder.
    pub fn capture_start(&self, folder: &str, known: &Files) -> Result<Files, Diagnostic> {
        match &self.folder {
            Folder::Disk(root) => {
                // It may be `outputs/` itself.
                let _hold = self.folder.hold_finished()?;
                self.outputs_in(&Folder::open(&root.join(folder))?, known)
            }
            Folder::Held(files) => {
                let prefix = Pattern::literal(folder).text() + "/";
                let within =
                    files.iter().filter_map(|(name, bytes)| Some((name.strip_prefix(&prefix)?, bytes)));
                Ok(within.map(|(name, bytes)| (format!("{OUTPUTS}/{name}"), Arc::clone(bytes))).collect())
            }
        }
    }

    /// The files that tasks are read from.
    pub fn capture_tasks(&self, known: &Files) -> Result<Files, Diagnostic> {
        let mut files = Files::new();
        let names = self.folder.walk(tasks::FOLDER, usize::MAX, |_| true)?;
        for name in names.iter().filter(|name| has_extension(name, tasks::EXTENSIONS)) {
            take(&self.folder, &Pattern::literal(name), "", known, &mut files)?;
        }
        Ok(files)
    }

    fn outputs_in(&self, folder: &Folder, known: &Files) -> Result<Files, Diagnostic> {
        let patterns: Vec<_> = self.feeds.iter().filter_map(|feed| feed.pattern.within(OUTPUTS)).collect();
        check_size(folder, &patterns)?;
        let mut files = Files::new();
        for pattern in patterns {
            take(folder, &pattern, &format!("{OUTPUTS}/"), known, &mut files)?;
        }
        Ok(files)
    }
}

fn check_size(folder: &Folder, patterns: &[Pattern]) -> Result<(), Diagnostic> {
    let mut names = BTreeSet::new();
    for pattern in patterns {
        names.extend(folder.matching(pattern)?);
    }
    if names.iter().map(|name| folder.input(name).len()).fold(0, u64::saturating_add) > EPISODE_BYTES {
        let message = format!("the outputs are larger than the limit of {} MiB", EPISODE_BYTES >> 20);
        return Err(Diagnostic::error("limit", message));
    }
    Ok(())
}

/// What is no file is left out, to be found missing.
fn take(
    folder: &Folder,
    pattern: &Pattern,
    prefix: &str,
    known: &Files,
    files: &mut Files,
) -> Result<(), Diagnostic> {
    for own in folder.matching(pattern)? {
        let (input, name) = (folder.input(&own), format!("{prefix}{own}"));
        let same = known.get(&name).filter(|bytes| holds(&input, bytes));
        match same.map_or_else(|| input.read(u64::MAX), |bytes| Ok(Arc::clone(bytes))) {
            Ok(bytes) => _ = files.insert(name, bytes),
            Err(_) if !matches!(&input, Input::Path(path) if path.is_file()) => {}
            Err(error) => {
                return Err(Diagnostic::error("unreadable", format!("`{name}` cannot be read: {error}")));
            }
        }
    }
    Ok(())
}

/// Every byte is compared, since a file can change and keep its size and its dates.
fn holds(input: &Input, bytes: &[u8]) -> bool {
    let Input::Path(path) = input else { return false };
    let is_alike = path.metadata().is_ok_and(|own| own.is_file() && own.len() == bytes.len() as u64);
    let Some(Ok(file)) = is_alike.then(|| File::open(path)) else { return false };
    let (blocks, buffer) = (bytes.len().div_ceil(BLOCK), || vec![0; BLOCK.min(bytes.len())]);
    let compared = parallel::map_with(blocks, PARALLEL_BYTES / BLOCK, buffer, |buffer, block| {
        let own = &bytes[block * BLOCK..bytes.len().min((block + 1) * BLOCK)];
        let read = &mut buffer[..own.len()];
        file.read_exact_at((block * BLOCK) as u64, read).is_ok() && read == own
    });
    !compared.contains(&false)
}
