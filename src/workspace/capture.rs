//! A workspace's files, taken into memory so that later edits do not reach them.

use std::collections::BTreeSet;
use std::path::Path;

use super::load::OUTPUTS;
use super::{Definitions, Files, Folder, Pattern, manifest};
use crate::diagnostic::Diagnostic;
use crate::limits::EPISODE_BYTES;
use crate::materials::Input;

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
        let definitions =
            [manifest::FILE].into_iter().chain(self.framework_files.iter().map(|file| file.name.as_str()));
        let mut files =
            self.capture_named(definitions.chain(self.policy_files.iter().map(String::as_str)))?;
        for feed in &self.feeds {
            take(&self.folder, &feed.pattern, "", &mut files)?;
        }
        Ok(files)
    }

    pub fn capture_named<'n>(&self, paths: impl IntoIterator<Item = &'n str>) -> Result<Files, Diagnostic> {
        let mut files = Files::new();
        for path in paths {
            take(&self.folder, &Pattern::literal(path), "", &mut files)?;
        }
        Ok(files)
    }

    /// The files of a folder that stands in for `outputs/`, under their names there.
    pub fn capture_outputs(&self, path: &Path) -> Result<Files, Diagnostic> {
        let (folder, mut files) = (Folder::open(path)?, Files::new());
        let patterns: Vec<_> = self.feeds.iter().filter_map(|feed| feed.pattern.within(OUTPUTS)).collect();
        check_size(&folder, &patterns)?;
        for pattern in patterns {
            take(&folder, &pattern, &format!("{OUTPUTS}/"), &mut files)?;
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
fn take(folder: &Folder, pattern: &Pattern, prefix: &str, files: &mut Files) -> Result<(), Diagnostic> {
    for name in folder.matching(pattern)? {
        let input = folder.input(&name);
        match input.read(u64::MAX) {
            Ok(bytes) => _ = files.insert(format!("{prefix}{name}"), bytes),
            Err(_) if !matches!(&input, Input::Path(path) if path.is_file()) => {}
            Err(error) => {
                return Err(Diagnostic::error(
                    "unreadable",
                    format!("`{prefix}{name}` cannot be read: {error}"),
                ));
            }
        }
    }
    Ok(())
}
