//! Skills as plain folders with their lineage, to be handed on by whatever means.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::catalog::{ancestry, status};
use super::document::{Document, FILE};
use super::folder::{Glance, LINEAGE_FILE, Package, is_id, write_file};
use super::propose::shown;
use super::reference::find;
use super::survey::new_id;
use super::{Action, Detail, Kind, Signature, Status, limits};
use crate::diagnostic::{Diagnostic, clip};
use crate::materials::{self, Input};
use crate::store::skills::Origin;
use crate::store::{Snapshot, Store};
use crate::workspace::Files;
use crate::{Environment, Error};

#[derive(Default, Deserialize, Serialize)]
struct Lineage {
    format: u32,
    /// Each after its parents. The last is the folder's own.
    versions: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    id: String,
    skill: String,
    #[serde(flatten)]
    origin: Origin,
    text: String,
}

impl Environment {
    /// Writes a version as a new folder in `into`, with its lineage, and gives that folder.
    pub fn export_skill(&mut self, reference: &str, into: impl AsRef<Path>) -> Result<PathBuf, Error> {
        self.with_shelf(|store, _| {
            let version = find(store, reference)?;
            super::document::check_name(&version.name)?;
            let path = into.as_ref().join(&version.name);
            if path.symlink_metadata().is_ok() {
                return Err(
                    Diagnostic::error("exists", format!("`{}` is there already", path.display())).into()
                );
            }
            let mut lineage = Lineage { format: 1, versions: Vec::new() };
            for row in ancestry(store, &version)? {
                let text = Document::parse(FILE, &row.text)?.renamed(&row.name);
                lineage.versions.push(Entry { id: row.id, skill: row.skill, origin: row.origin, text });
            }
            let json = format!("{:#}\n", serde_json::json!(lineage));
            write_file(&path, LINEAGE_FILE, json.as_bytes())
                .map_err(|error| Error::unwritable(&path, &error))?;
            Package::of(store, &version)?.write(&path, &version.skill, &version.name)?;
            Ok(path)
        })
    }

    /// Takes in a skill's folder, with its lineage if it has one. It is a candidate, unless a person approves it.
    pub fn import_skill(
        &mut self,
        folder: impl AsRef<Path>,
        approval: Option<&Signature>,
    ) -> Result<Detail, Error> {
        let (folder, shown) = (folder.as_ref(), shown(folder.as_ref()));
        let glance = Glance::at(folder, &shown)?;
        let (package, file) = (glance.read()?, format!("{shown}/{LINEAGE_FILE}"));
        let lineage = Lineage::read(&folder.join(LINEAGE_FILE)).map_err(|why| unsound(&file, &why))?;
        self.change_skills(|store, shelf| {
            let name = package.document.name();
            let claimed = lineage.versions.last().map(|own| own.skill.clone()).or(glance.claim);
            let named = store.skill_named(name)?.map(|row| row.id);
            claimed.iter().chain(&named).try_for_each(|skill| check_not_rejected(store, &package, skill))?;
            let skill = claimed.or(named).map_or_else(|| new_id(store, name), Ok)?;
            let origin = lineage.keep(store, &package.version_id(&skill), &file)?;
            let (id, _) = package.keep(store, &skill, name, &origin)?;
            let events = store.skill_events(&skill)?;
            if events.iter().all(|event| event.version != id || event.action == Action::Inherited) {
                store.put_skill_event(&id, Action::Imported, None, Some(&format!("from {shown}")))?;
            }
            let version = store.skill_version(&id)?;
            match approval {
                Some(signature) if status(store, &version)? != Status::Active => {
                    signature.approve(store, shelf, &version)
                }
                _ => Ok(id),
            }
        })
    }
}

/// A rejection is for good, by whatever way the same files come back.
fn check_not_rejected(store: &Store, package: &Package, skill: &str) -> Result<(), Error> {
    match store.find_skill_version(&package.version_id(skill))? {
        Some(version) if status(store, &version)? == Status::Rejected => {
            let label = version.label();
            let message = format!("this is the same as `{label}`, which is rejected");
            let help = format!("`iwe skills --show {label}` says why; a changed version can be imported");
            Err(Diagnostic::error("rejected", message).with_help(help).into())
        }
        _ => Ok(()),
    }
}

fn unsound(file: &str, why: &str) -> Diagnostic {
    Diagnostic::error("lineage", format!("`{file}` cannot be used: {why}"))
        .with_help("export the skill again, or remove that file to import it without its lineage".to_owned())
}

impl Lineage {
    fn read(path: &Path) -> Result<Self, String> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let bytes =
            Input::Path(path.to_owned()).read(limits::LINEAGE_BYTES).map_err(|error| error.to_string())?;
        let text = materials::decode_text(&bytes).map_err(|problem| problem.message)?;
        let lineage: Self = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        if lineage.format != 1 {
            Err(format!("it has format {}, and this iwe reads 1", lineage.format))
        } else if lineage.versions.len() > limits::LINEAGE_VERSIONS {
            Err(format!("it has more than {} versions", limits::LINEAGE_VERSIONS))
        } else if let Some(entry) = lineage.versions.iter().find(|entry| !is_id(&entry.skill)) {
            Err(format!("`{}` is no skill's id", clip(&entry.skill)))
        } else {
            Ok(lineage)
        }
    }

    /// Keeps the ancestors, and gives the origin of the version `own`.
    ///
    /// Ids are worked out afresh, so that no text can pass for another version's.
    fn keep(self, store: &Store, own: &str, file: &str) -> Result<Origin, Error> {
        let (mut ids, mut last) = (HashMap::<String, String>::new(), None);
        for Entry { id, skill, mut origin, text } in self.versions {
            for parent in &mut origin.parents {
                let missing = || {
                    unsound(file, &format!("the parent `{}` is not listed before its child", clip(parent)))
                };
                *parent = ids.get(parent).ok_or_else(missing)?.clone();
            }
            if id == own {
                return Ok(origin);
            }
            let mut here = id.clone();
            if store.find_skill_version(&id)?.is_none() {
                let document =
                    Document::parse(FILE, &text).map_err(|error| unsound(file, &error.headline()))?;
                let package = Package { document, files: Snapshot::new(Files::new()) };
                let is_new;
                (here, is_new) = package.keep(store, &skill, package.document.name(), &origin)?;
                if is_new {
                    store.put_skill_event(&here, Action::Inherited, None, None)?;
                }
            }
            ids.insert(id, here.clone());
            last = Some(here);
        }
        // It has no lineage, or was edited after it was exported.
        Ok(Origin { parents: last.into_iter().collect(), ..Origin::new(Kind::Written) })
    }
}
