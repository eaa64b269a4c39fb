//! A person's decisions on skills, and the writing of a version into `skills/`.

use std::fs;

use super::document::FILE;
use super::folder::{ID_FILE, Package, remove_files};
use super::reference::{find, find_candidate};
use super::survey::Shelf;
use super::{Action, Detail, Kind, terms};
use crate::diagnostic::{Diagnostic, clip};
use crate::episode::check_name;
use crate::store::skills::VersionRow;
use crate::store::{Store, is_same_name};
use crate::{Environment, Error};

/// Who decides, and why. The name proves nothing, so no surface for agents may make one.
#[derive(Clone, Debug)]
pub struct Signature {
    by: String,
    why: String,
}

impl Signature {
    /// Neither may be empty.
    pub fn new(by: impl Into<String>, why: impl Into<String>) -> Result<Self, Error> {
        let (by, why) = (by.into(), why.into());
        check_name("a person", &by)?;
        if why.trim().is_empty() {
            return Err(Diagnostic::error("usage", "say why").into());
        }
        Ok(Self { by: by.trim().to_owned(), why })
    }

    fn record(&self, store: &Store, version: &VersionRow, action: Action) -> Result<String, Error> {
        let is_proposer = version.origin.agent.as_ref().is_some_and(|agent| is_same_name(agent, &self.by));
        if is_proposer || !store.tasks_of_agent(&self.by)?.is_empty() {
            let message = format!("`{}` is an agent, and only a person decides on a skill", clip(&self.by));
            return Err(Diagnostic::error("own_work", message).into());
        }
        store.put_skill_event(&version.id, action, Some(&self.by), Some(&self.why))?;
        Ok(version.id.clone())
    }

    pub(super) fn approve(
        &self,
        store: &Store,
        shelf: &Shelf<'_>,
        version: &VersionRow,
    ) -> Result<String, Error> {
        let id = self.record(store, version, Action::Approved)?;
        install(store, shelf, version).map(|()| id)
    }
}

impl Environment {
    /// Makes a candidate active, and writes it into `skills/`.
    pub fn approve_skill(&mut self, candidate: &str, signature: &Signature) -> Result<Detail, Error> {
        self.change_skills(|store, shelf| signature.approve(store, shelf, &find_candidate(store, candidate)?))
    }

    /// Turns a candidate down for good.
    pub fn reject_skill(&mut self, candidate: &str, signature: &Signature) -> Result<Detail, Error> {
        self.change_skills(|store, _| {
            signature.record(store, &find_candidate(store, candidate)?, Action::Rejected)
        })
    }

    /// Makes an earlier version active again: the one named, or for a bare name the one before the present.
    /// A derived or captured skill with none before is taken out of `skills/`, and that version is given.
    pub fn roll_back_skill(&mut self, reference: &str, signature: &Signature) -> Result<Detail, Error> {
        self.change_skills(|store, shelf| {
            let named = find(store, reference)?;
            let mut past = store.skill_events(&named.skill)?;
            past.retain(|event| event.action.activates());
            let target = match (named.name == reference, named.is_active) {
                (true, true) => past.iter().take_while(|event| event.version != named.id).last(),
                (true, false) => past.last(),
                (false, true) => return Err(no_way_back(&named, "is active already")),
                (false, false) => past.iter().find(|event| event.version == named.id),
            };
            if let Some(target) = target {
                let target = store.skill_version(&target.version)?;
                let id = signature.record(store, &target, Action::Restored)?;
                return install(store, shelf, &target).map(|()| id);
            } else if !named.is_active {
                return Err(no_way_back(&named, "has never been active here"));
            } else if named.origin.kind == Kind::Written
                && past.first().is_none_or(|first| first.action == Action::Written)
            {
                return Err(no_way_back(&named, "is the first version, and was written by hand"));
            }
            let (id, files) =
                (signature.record(store, &named, Action::Withdrawn)?, store.snapshot(named.files)?.files);
            remove_files(&shelf.path(&named.name), files.keys().map(String::as_str).chain([FILE, ID_FILE]))?;
            store.deactivate_skill(&named.skill).map(|()| id)
        })
    }
}

fn no_way_back(version: &VersionRow, why: &str) -> Error {
    Diagnostic::error("no_rollback", format!("`{}` {why}", version.label())).into()
}

/// `skills/` has just been looked over, so what this writes over is in the store.
pub fn install(store: &Store, shelf: &Shelf<'_>, version: &VersionRow) -> Result<(), Error> {
    let VersionRow { name, skill, .. } = version;
    super::document::check_name(name)?;
    let (package, path) = (Package::of(store, version)?, shelf.path(name));
    match store
        .skill_named(name)?
        .and_then(|row| row.active)
        .map(|id| store.skill_version(&id))
        .transpose()?
    {
        Some(other) if other.skill != *skill => {
            let help = format!("rename or remove skills/{name} first");
            return Err(Diagnostic::error("skill_exists", format!("another skill has the name `{name}`"))
                .with_help(help)
                .into());
        }
        Some(old) => {
            let old = store.snapshot(old.files)?.files;
            remove_files(
                &path,
                old.keys().filter(|name| !package.files.files.contains_key(*name)).map(String::as_str),
            )?;
        }
        // A broken folder is in no version, so it is kept.
        None if path.symlink_metadata().is_ok() => {
            let aside = tempfile::Builder::new().prefix(".broken-").tempdir_in(&shelf.root);
            aside
                .and_then(|aside| fs::rename(&path, aside.keep().join(name)))
                .map_err(|error| Error::unwritable(&path, &error))?;
        }
        None => {}
    }
    package.write(&path, skill, name)?;
    store.activate_skill(
        skill,
        name,
        &version.id,
        shelf.glance(name)?.stamp,
        &terms::of_skill(name, &package.document),
    )
}
