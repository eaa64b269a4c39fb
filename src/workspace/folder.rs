//! The one way to a workspace's files, which lets nothing lead outside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile};
use crate::materials::{self, Bytes, Input};

/// Files by their names, which are paths from a workspace's folder.
pub type Files = BTreeMap<String, Bytes>;

pub enum Folder {
    /// With every symlink resolved.
    Disk(PathBuf),
    Held(Files),
}

/// A path or a glob, from a folder down.
#[derive(Clone)]
pub struct Pattern {
    /// The leading parts, which hold no wildcard.
    fixed: Vec<String>,
    glob: Option<Glob>,
}

#[derive(Clone)]
struct Glob {
    text: String,
    matcher: GlobMatcher,
}

impl Pattern {
    /// The error is a code and a message.
    pub fn parse(text: &str) -> Result<Self, (&'static str, String)> {
        let parts: Vec<_> = text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        if text.starts_with(['/', '\\', '~']) || text.contains(':') || parts.contains(&"..") {
            return Err((
                "outside_workspace",
                format!("`{text}` must be a path within the workspace, without `..`"),
            ));
        }
        let (fixed, rest) =
            parts.split_at(parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{'])).count());
        let glob = (!rest.is_empty()).then(|| {
            let text = rest.join("/");
            // `REPORT.JSON` must not be passed over in silence.
            let glob = GlobBuilder::new(&text).literal_separator(true).case_insensitive(true).build();
            glob.map(|glob| Glob { text, matcher: glob.compile_matcher() })
                .map_err(|error| ("manifest", error.to_string()))
        });
        if fixed.is_empty() && (rest.len() != 1 || text.contains("**")) {
            return Err((
                "manifest",
                format!("`{text}` must start with a folder, so that outputs and materials stay apart"),
            ));
        }
        Ok(Self { fixed: fixed.iter().map(|part| (*part).to_owned()).collect(), glob: glob.transpose()? })
    }

    /// The same pattern from within `folder`, if it starts there.
    pub fn within(&self, folder: &str) -> Option<Self> {
        let (first, rest) = self.fixed.split_first()?;
        (first == folder).then(|| Self { fixed: rest.to_vec(), glob: self.glob.clone() })
    }

    /// A path in which no character is a wildcard.
    pub fn literal(path: &str) -> Self {
        Self {
            fixed: path
                .split(['/', '\\'])
                .filter(|part| !matches!(*part, "" | "."))
                .map(str::to_owned)
                .collect(),
            glob: None,
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        let rest = Path::new(name).strip_prefix(self.fixed.join("/"));
        rest.is_ok_and(|rest| {
            self.glob.as_ref().map_or(rest.as_os_str().is_empty(), |glob| glob.matcher.is_match(rest))
        })
    }

    pub fn is_glob(&self) -> bool {
        self.glob.is_some()
    }

    pub fn text(&self) -> String {
        let parts: Vec<_> =
            self.fixed.iter().chain(self.glob.iter().map(|glob| &glob.text)).map(String::as_str).collect();
        parts.join("/")
    }
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let root = path.canonicalize().ok().filter(|root| root.is_dir());
        root.map(Self::Disk).ok_or_else(|| match path.is_file() {
            true => Diagnostic::error("usage", format!("`{}` is a file, not a folder", path.display())),
            false => Diagnostic::error("usage", format!("there is no folder `{}`", path.display())),
        })
    }

    /// The name of `other` in reports: its path from here, if it lies within.
    pub fn name_of(&self, other: &Self) -> Option<String> {
        let (Self::Disk(root), Self::Disk(other)) = (self, other) else { return None };
        other.strip_prefix(root).ok().map(slashed)
    }

    /// The file of a name that [`Self::matching`] gave.
    pub fn input(&self, name: &str) -> Input {
        match self {
            Self::Disk(root) => Input::Path(root.join(name)),
            Self::Held(files) => Input::Held(files.get(name).cloned()),
        }
    }

    /// A file, which need not exist.
    pub fn resolve(&self, name: &str) -> Result<Input, Diagnostic> {
        let Self::Disk(root) = self else { return Ok(self.input(name)) };
        let path = root.join(name);
        let leads_out = || {
            !path
                .ancestors()
                .find_map(|existing| existing.canonicalize().ok())
                .is_some_and(|real| real.starts_with(root))
        };
        if path.ancestors().take_while(|part| part != root).any(Path::is_symlink) && leads_out() {
            let message = format!("`{name}` is a link that leads outside the workspace");
            return Err(Diagnostic::error("outside_workspace", message)
                .with_help("copy the file in instead".to_owned()));
        }
        Ok(Input::Path(path))
    }

    /// The names of the files that a pattern stands for, in order. A plain path stands for itself.
    pub fn matching(&self, pattern: &Pattern) -> Result<Vec<String>, Diagnostic> {
        let fixed = pattern.fixed.join("/");
        let Some(glob) = &pattern.glob else { return self.resolve(&fixed).map(|_| vec![fixed]) };
        let depth = if glob.text.contains("**") { usize::MAX } else { glob.text.split('/').count() };
        self.walk(&fixed, depth, |name| glob.matcher.is_match(name))
    }

    /// The wanted files under `folder`. Hidden files and Office's lock files are left out.
    pub(super) fn walk(
        &self,
        folder: &str,
        depth: usize,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Vec<String>, Diagnostic> {
        let hidden = |part: &str| part.starts_with('.') || part.starts_with("~$");
        let root = match self {
            Self::Disk(root) => root,
            Self::Held(files) => {
                let within = |name: &&String| {
                    Path::new(name).strip_prefix(folder).is_ok_and(|rest| {
                        wanted(rest) && !rest.iter().any(|part| hidden(&part.to_string_lossy()))
                    })
                };
                let mut names: Vec<_> = files.keys().filter(within).cloned().collect();
                names.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
                return Ok(names);
            }
        };
        let start = self.resolve(folder).map(|_| root.join(folder))?;
        if !start.is_dir() {
            return Ok(Vec::new());
        }
        let unlistable = |reason: String| {
            Diagnostic::error("unreadable", format!("`{folder}` cannot be listed: {reason}"))
        };
        let (mut found, mut pending) = (Vec::new(), vec![(start.clone(), 1)]);
        while let Some((parent, level)) = pending.pop() {
            let name_of = |path: &Path| slashed(path.strip_prefix(root).unwrap_or(path));
            let failed = |error: std::io::Error| unlistable(format!("`{}`: {error}", name_of(&parent)));
            let mut entries =
                parent.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(failed)?;
            entries.sort_by_cached_key(std::fs::DirEntry::file_name);
            for entry in entries.iter().filter(|entry| !hidden(&entry.file_name().to_string_lossy())) {
                let (path, kind) = (entry.path(), entry.file_type().map_err(failed)?);
                // A link to nothing is a missing file, for its reader to report.
                let is_folder = kind.is_dir() || kind.is_symlink() && path.is_dir();
                let is_wanted = !is_folder && path.strip_prefix(&start).is_ok_and(&wanted);
                if kind.is_symlink() && (is_wanted || is_folder) {
                    self.resolve(&name_of(&path))?;
                    let real = path.canonicalize().ok().filter(|_| is_folder);
                    if real.is_some() && parent.ancestors().any(|above| above.canonicalize().ok() == real) {
                        return Err(unlistable(format!("the link `{}` makes a loop", name_of(&path))));
                    }
                }
                if is_wanted {
                    found.push(name_of(&path));
                } else if is_folder && level < depth {
                    pending.push((path, level + 1));
                }
            }
        }
        found.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
        Ok(found)
    }

    pub fn read(&self, name: &str) -> Result<SourceFile, Diagnostic> {
        materials::decode_definition(&self.resolve(name)?, name.to_owned())
    }

    /// Reads the files under `folder` that have one of these extensions, and warns of others that look meant to be read.
    pub fn read_all(
        &self,
        folder: &str,
        extensions: &[&str],
        diagnostics: &mut Diagnostics,
    ) -> Vec<SourceFile> {
        let mut files = Vec::new();
        for name in diagnostics.keep(self.walk(folder, usize::MAX, |_| true)).unwrap_or_default() {
            if has_extension(&name, extensions) {
                files.extend(diagnostics.keep(materials::decode_definition(&self.input(&name), name)));
            } else if !has_extension(&name, &["md"]) {
                let help = format!("only `.{}` files are read there", extensions.join("`, `."));
                diagnostics.push(
                    Diagnostic::warning("ignored_file", format!("`{name}` is ignored")).with_help(help),
                );
            }
        }
        files
    }
}

pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|each| own.eq_ignore_ascii_case(each)))
}

fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
