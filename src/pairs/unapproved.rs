//! Versions that the rules may accept, but a person has not: they wait, or were sent back.

use foldhash::HashSet;

use super::versions::Revision;
use crate::Error;
use crate::episode::Stage;
use crate::store::{Action, EpisodeId, State, Store};

/// Those of one episode, as JSON.
pub struct Unapproved(HashSet<String>);

impl Unapproved {
    pub fn of(store: &Store, stage: &Stage, id: EpisodeId) -> Result<Self, Error> {
        let versions_at = |step| -> Result<Vec<_>, Error> {
            let draft = stage.read(store.outputs(id, step)?);
            let records = draft.keys.iter().filter_map(|(subject, _)| draft.version(subject));
            Ok(records.map(|record| record.value().to_string()).collect())
        };
        let (last, mut versions) = (store.last_step(id)?, HashSet::default());
        for decision in store.decisions(id)?.iter().filter(|row| row.action == Action::Revise) {
            versions.extend(versions_at(decision.standing.step)?);
        }
        if last.state == State::Waiting {
            versions.extend(versions_at(last.step)?);
        } else if last.state == State::Accepted && !versions.is_empty() {
            versions_at(last.step)?.iter().for_each(|version| _ = versions.remove(version));
        }
        Ok(Self(versions))
    }

    /// With none of these labelled as accepted.
    pub fn unlabel<'r>(&self, mut revision: Revision<'r>) -> Revision<'r> {
        for version in [&mut revision.old, &mut revision.new].into_iter().flatten() {
            version.accepted.take_if(|accepted| *accepted && self.0.contains(&version.json));
        }
        revision
    }
}
