//! The files under `frameworks/`, and the references between them.

use std::hash::{Hash, Hasher};

use percent_encoding::percent_decode_str;

use crate::diagnostic::{Diagnostic, SourceFile, did_you_mean};
use crate::facts::{Tree, pointer};

pub struct Document<'a> {
    pub file: &'a SourceFile,
    pub tree: Tree<'a>,
}

#[derive(Clone, Copy)]
pub struct Documents<'a>(pub &'a [Document<'a>]);

/// A schema, or a keyword's value, within a document. Two are equal if they are the same place.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub document: &'a Document<'a>,
    pub tree: &'a Tree<'a>,
}

impl<'a> Documents<'a> {
    pub fn roots(self) -> impl Iterator<Item = Schema<'a>> {
        self.0.iter().map(|document| Schema { document, tree: &document.tree })
    }

    /// What a `$ref` points at. `None` is for an anchor, which only the validator resolves.
    pub fn resolve(self, reference: Schema<'a>) -> Result<Option<Schema<'a>>, Diagnostic> {
        let target = reference.tree.as_text().ok_or_else(|| reference.error("`$ref` must be text"))?;
        let (path, fragment) = target.split_once('#').unwrap_or((target, ""));
        let [path, fragment] = [path, fragment].map(|part| percent_decode_str(part).decode_utf8_lossy());
        let name = sibling(&reference.document.file.name, &path).ok_or_else(|| {
            Diagnostic::error(
                "outside_workspace",
                format!("`{target}` leads outside the workspace's frameworks"),
            )
            .within(reference.document.file, reference.tree.span)
            .with_help("a `$ref` names a file under `frameworks/`, by its path from this one".to_owned())
        })?;
        let mut schema = self.roots().find(|root| root.document.file.name == name).ok_or_else(|| {
            let names = self.0.iter().map(|document| &document.file.name);
            reference.error(format!("there is no `{name}`")).with_help(did_you_mean(&name, names))
        })?;
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return Ok(None);
        }
        for segment in pointer::segments(&fragment) {
            schema = schema.child(&segment).ok_or_else(|| {
                let names = schema.tree.members().iter().map(|member| &member.name);
                reference
                    .error(format!("`{target}` points at nothing"))
                    .with_help(did_you_mean(&segment, names))
            })?;
        }
        Ok(Some(schema))
    }
}

/// `path` as seen from the file `from`, if it stays within that file's top folder.
fn sibling(from: &str, path: &str) -> Option<String> {
    if path.is_empty() {
        return Some(from.to_owned());
    }
    if path.starts_with('/') || path.contains([':', '\\']) {
        return None;
    }
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    (parts.first().copied() == from.split('/').next()).then(|| parts.join("/"))
}

impl<'a> Schema<'a> {
    pub fn at(self, tree: &'a Tree<'a>) -> Self {
        Self { tree, ..self }
    }

    pub fn child(self, segment: &str) -> Option<Self> {
        self.tree.child(segment).map(|tree| self.at(tree))
    }

    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.tree.members().iter().map(move |member| (member.name.as_ref(), self.at(&member.value)))
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.tree.elements().iter().map(move |tree| self.at(tree))
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("framework", message).within(self.document.file, self.tree.span)
    }
}

impl PartialEq for Schema<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for Schema<'_> {}

impl Hash for Schema<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.tree, state);
    }
}
