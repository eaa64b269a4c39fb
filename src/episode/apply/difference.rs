//! Writes into the workspace's outputs what tells one version of them from another.

use super::{Origin, origin_of, write};
use crate::episode::{Stage, Subject};
use crate::store::damaged;
use crate::workspace::{Files, is_output};
use crate::{Date, Environment, Error};

impl Environment {
    /// For whoever has the turn to apply. Gives the files that changed, and the number of records.
    pub(crate) fn write_difference(
        &mut self,
        before: Files,
        after: Files,
        today: Date,
    ) -> Result<(Vec<String>, usize), Error> {
        let present = self.known.snapshot(&self.workspace()?.0)?;
        let stage = self.stages.get(present.digest(), today, || Ok(present.files.clone()))?;
        let (old, new) = (stage.read(before.clone()), stage.read(after.clone()));
        // A record may be taken out of its file, but no file is deleted.
        let is_record = |subject: &Subject| !stage.workspace().feeds[subject.collection].mapping.is_document;
        let gone =
            old.keys.iter().filter(|(subject, _)| new.records(subject).is_empty() && is_record(subject));
        let mut subjects: Vec<_> = new.keys.iter().chain(gone).map(|(subject, _)| subject.clone()).collect();

        let with = |outputs: Files| {
            let rest = present.files.clone().into_iter().filter(|(name, _)| !is_output(name));
            versions(&Stage::new(rest.chain(outputs).collect(), today)?, &subjects)
        };
        let (was, wanted, is) = (with(before)?, with(after)?, versions(stage, &subjects)?);
        subjects.retain(|subject| {
            let collection = &stage.workspace().program.collections[subject.collection].name;
            let [was, wanted, is] = [&was, &wanted, &is].map(|own| own.get(collection)?.get(&subject.name));
            wanted != was && wanted != is
        });
        Ok((write(&self.folder, stage, &present.files, &subjects, &was, &new)?, subjects.len()))
    }
}

fn versions(stage: &Stage, subjects: &[Subject]) -> Result<Origin, Error> {
    serde_json::from_str(&origin_of(stage, subjects)).map_err(damaged)
}
