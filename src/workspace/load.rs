//! Loads a workspace's definitions, going on past each mistake to find the rest.

use std::path::Path;
use std::sync::Arc;

use super::manifest::{self, CollectionEntry, Manifest};
use super::{Definitions, Feed, Folder, Pattern, mapping};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, did_you_mean, listing};
use crate::facts::{Kind, ShapeId, Shapes, Tree};
use crate::framework::{self, Document, Framework};
use crate::materials::{self, Format, Mapping, document};
use crate::policy::{self, Collection, FieldRef};
use crate::{Error, documents};

pub const OUTPUTS: &str = "outputs";
const FRAMEWORKS: &str = "frameworks";

pub fn open(path: &Path) -> Result<Definitions, Error> {
    let folder = Folder::open(path)?;
    if !folder.resolve(manifest::FILE)?.exists() {
        let help = match super::Workspace::find(path) {
            Ok(above) => format!(
                "it lies in the workspace `{}`; to judge its files, give it as `--outputs`",
                above.display()
            ),
            Err(_) => "make a workspace with `iwe init`".to_owned(),
        };
        return Err(Diagnostic::error("no_workspace", format!("`{}` has no iwe.yaml", path.display()))
            .with_help(help)
            .into());
    }
    load(folder)
}

pub fn load(folder: Folder) -> Result<Definitions, Error> {
    let mut diagnostics = Diagnostics::default();
    let file = folder.read(manifest::FILE)?;
    let tree = materials::parse_definition(&file, &mut diagnostics);
    let manifest = tree.as_ref().and_then(|tree| Manifest::parse(&file, tree, &mut diagnostics)).zip(tree);

    let mut framework_files = folder.read_all(FRAMEWORKS, &["yaml", "yml", "json"], &mut diagnostics);
    let mut entries = manifest.iter().flat_map(|(manifest, _)| manifest.collections.values());
    let has_built_in = entries.any(|entry| entry.framework == document::FRAMEWORK)
        && !framework_files.iter().any(|file| framework_name(file) == document::FRAMEWORK);
    framework_files.extend(has_built_in.then(|| SourceFile {
        name: format!("{FRAMEWORKS}/{}.yaml", document::FRAMEWORK),
        text: document::SCHEMA.to_owned(),
    }));
    let parse = |file| Some(Document { file, tree: materials::parse_definition(file, &mut diagnostics)? });
    let documents: Vec<_> = framework_files.iter().filter_map(parse).collect();
    let (shapes, frameworks) = framework::compile(&documents, &mut diagnostics);
    let policies = folder.read_all("policies", &["iwe"], &mut diagnostics);
    let policy = policy::parse(&policies, &mut diagnostics);
    let Some((manifest, tree)) = manifest else {
        return Err(Error::Invalid(diagnostics.into_sorted()));
    };

    let context = Context {
        file: &file,
        tree: &tree,
        shapes: &shapes,
        framework_files: &framework_files,
        documents: &documents,
        frameworks: &frameworks,
    };
    let (collections, feeds): (Vec<_>, Vec<_>) = manifest
        .collections
        .iter()
        .map(|(name, entry)| {
            let mapping = entry.mapping(&manifest, has_built_in && entry.framework == document::FRAMEWORK);
            context.collection(name, entry, mapping, &mut diagnostics)
        })
        .unzip();
    if diagnostics.errors() == 0 && !collections.iter().any(|collection| collection.is_output) {
        let help = "add one whose `from` is under `outputs/`".to_owned();
        diagnostics.push(
            context
                .error("", "", "no collection holds the agent's work, so there is nothing to judge")
                .with_help(help),
        );
    }
    let program = policy::compile(policy, Arc::new(shapes), collections, &mut diagnostics);
    drop(documents);
    match feeds.into_iter().collect() {
        Some(feeds) if diagnostics.errors() == 0 => Ok(Definitions {
            folder,
            manifest,
            program,
            feeds,
            framework_files,
            policy_files: policies.into_iter().map(|file| file.name).collect(),
            warnings: diagnostics.into_sorted(),
        }),
        _ => Err(Error::Invalid(diagnostics.into_sorted())),
    }
}

/// `frameworks/sales/order.yaml` is the framework `sales/order`.
pub fn framework_name(file: &SourceFile) -> &str {
    let name = &file.name[FRAMEWORKS.len() + 1..];
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

struct Context<'a> {
    file: &'a SourceFile,
    tree: &'a Tree<'a>,
    shapes: &'a Shapes,
    framework_files: &'a [SourceFile],
    documents: &'a [Document<'a>],
    /// By document.
    frameworks: &'a [Option<Framework>],
}

impl Context<'_> {
    /// A collection with mistakes still gets a name, so that policies are not blamed for using it.
    fn collection(
        &self,
        name: &str,
        entry: &CollectionEntry,
        mapping: Mapping,
        diagnostics: &mut Diagnostics,
    ) -> (Collection, Option<Feed>) {
        if !policy::is_name(name) || ["today", "score"].contains(&name) {
            let help = "use letters, digits and `_`, and no word of the policy language".to_owned();
            diagnostics.push(
                self.error(name, "", format!("a policy could not name the collection `{name}`"))
                    .with_help(help),
            );
        }
        let pattern = diagnostics.keep(self.pattern(name, &entry.from, mapping.is_document));
        let is_output = pattern.as_ref().is_some_and(|pattern| pattern.within(OUTPUTS).is_some());
        let framework = diagnostics.keep(self.framework(name, &entry.framework)).flatten();
        let mut shape = framework.as_ref().map_or(ShapeId::ANY, |framework| framework.shape);
        if framework.is_some() {
            mapping::check(&mapping, (self.shapes, shape), (self.file, self.place(name, "")), diagnostics);
        }
        let key = match &mapping.key {
            Some(_) if framework.is_none() => None,
            Some(key) => diagnostics.keep(self.key(name, shape, key)),
            None => None,
        };
        if mapping.key.is_some() && key.is_none() {
            shape = ShapeId::ANY;
        } else if mapping.key.is_none() && is_output {
            let help = "add `key:` with the field that tells its records apart".to_owned();
            diagnostics.push(
                self.error(name, "", format!("`{name}` holds the agent's work, so it needs a key"))
                    .with_help(help),
            );
        }
        let feed = pattern.zip(framework).map(|(pattern, framework)| Feed {
            pattern,
            framework,
            optional: entry.optional,
            mapping: Mapping { is_material: !is_output, ..mapping },
        });
        (
            Collection {
                name: name.to_owned(),
                shape,
                key,
                is_output,
                rules: Vec::new(),
                key_index: None,
                exposed: None,
            },
            feed,
        )
    }

    fn pattern(&self, collection: &str, from: &str, is_document: bool) -> Result<Pattern, Diagnostic> {
        let place = self.place(collection, "from").span;
        let pattern = Pattern::parse(from)
            .map_err(|(code, message)| Diagnostic::error(code, message).within(self.file, place))?;
        let is_readable = match is_document {
            true => documents::Document::can_read(from),
            false => Format::of(from).is_some() || materials::is_office_file(from),
        };
        if !is_readable && !from.ends_with(['*', '}', ']', '?']) {
            let extensions = Format::EXTENSIONS.map(|(extension, _)| extension);
            let help = match is_document {
                true => "a document is a file that `iwe extract` reads".to_owned(),
                false => format!(
                    "they come from files that end in {}",
                    listing(extensions.into_iter().chain(materials::OFFICE_EXTENSIONS))
                ),
            };
            return Err(self
                .error(collection, "from", format!("records cannot be read from `{from}`"))
                .with_help(help));
        }
        Ok(pattern)
    }

    /// `None` if the framework's own mistakes are reported already.
    fn framework(&self, collection: &str, name: &str) -> Result<Option<Framework>, Diagnostic> {
        let files: Vec<_> = self.framework_files.iter().filter(|file| framework_name(file) == name).collect();
        let file = match files[..] {
            [file] => file,
            [] => {
                let meant = self
                    .framework_files
                    .iter()
                    .find(|file| file.name == name || file.name == format!("{FRAMEWORKS}/{name}"));
                let help = did_you_mean(
                    meant.map_or(name, framework_name),
                    self.framework_files.iter().map(framework_name),
                )
                .unwrap_or_else(|| match name.rsplit_once('.') {
                    Some((stem, "yaml" | "yml" | "json")) => {
                        format!("name it `{stem}`, without its extension")
                    }
                    _ => format!("write its schema in `{FRAMEWORKS}/{name}.yaml`"),
                });
                return Err(self
                    .error(collection, "framework", format!("there is no framework `{name}`"))
                    .with_help(help));
            }
            _ => {
                let names = listing(files.iter().map(|file| &file.name));
                return Err(self.error(
                    collection,
                    "framework",
                    format!("more than one file is the framework `{name}`: {names}"),
                ));
            }
        };
        let found =
            self.documents.iter().zip(self.frameworks).find(|(document, _)| document.file.name == file.name);
        let Some((document, Some(framework))) = found else { return Ok(None) };
        framework::require_object(self.shapes, framework, document).map(|()| Some(framework.clone()))
    }

    fn key(&self, collection: &str, shape: ShapeId, name: &str) -> Result<FieldRef, Diagnostic> {
        let layout = &self.shapes[shape].layout;
        let slot = layout.slot(name).ok_or_else(|| {
            self.error(collection, "key", format!("the framework declares no field `{name}`"))
                .with_help(did_you_mean(name, layout.names()))
        })?;
        match self.shapes[layout.fields[slot].shape].kind {
            Kind::Text | Kind::Integer | Kind::Number | Kind::Date => Ok(FieldRef { shape, slot }),
            _ => Err(self.error(
                collection,
                "key",
                format!("the key `{name}` must be declared as text, a number or a date"),
            )),
        }
    }

    fn place(&self, collection: &str, field: &str) -> &Tree<'_> {
        ["collections", collection, field].iter().fold(self.tree, |tree, name| tree.get(name).unwrap_or(tree))
    }

    fn error(&self, collection: &str, field: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("manifest", message).within(self.file, self.place(collection, field).span)
    }
}
