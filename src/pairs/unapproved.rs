//! Versions that the rules may accept, but a person has not.

use foldhash::HashSet;

use super::versions::Revision;
use crate::Error;
use crate::episode::Stage;
use crate::store::{Action, DecisionRow, EpisodeId, State, Store};

/// Those of one episode, as JSON.
#[derive(Default)]
pub struct Unapproved {
    versions: HashSet<String>,
    /// Whether a person has turned the work down. Otherwise it only waits for one.
    is_refused: bool,
}

impl Unapproved {
    /// What a person objects to is likely to be in the other steps too, where the rules cannot see it either.
    pub fn of(store: &Store, stage: &Stage, id: EpisodeId) -> Result<Self, Error> {
        let versions_at = |step| -> Result<Vec<_>, Error> {
            let draft = stage.read(store.outputs(id, step)?);
            let records = draft.keys.iter().filter_map(|(subject, _)| draft.version(subject));
            Ok(records.map(|record| record.value().to_string()).collect())
        };
        let (last, decisions) = (store.last_step(id)?, store.decisions(id)?);
        let mut shown: Vec<_> =
            decisions.iter().filter(|row| is_refusal(row)).map(|row| row.standing.step).collect();
        let is_refused = !shown.is_empty();
        shown.extend((last.state == State::Waiting).then_some(last.step));
        if shown.is_empty() {
            return Ok(Self::default());
        }

        let mut versions = HashSet::default();
        for step in 1..=last.step {
            versions.extend(versions_at(step)?);
        }
        let accepted = if last.state == State::Accepted { versions_at(last.step)? } else { Vec::new() };
        // The start is not the agent's work.
        versions_at(0)?.iter().chain(&accepted).for_each(|version| _ = versions.remove(version));
        for step in shown {
            versions.extend(versions_at(step)?);
        }
        // An older store may hold work that was sent back and then accepted by the rules alone.
        if decisions.last().is_some_and(|row| row.action == Action::Approve) {
            accepted.iter().for_each(|version| _ = versions.remove(version));
        }
        Ok(Self { versions, is_refused })
    }

    /// With none of these labelled as accepted, or chosen if the work was turned down.
    pub fn unlabel<'r>(&self, mut revision: Revision<'r>) -> Revision<'r> {
        let sides = [&mut revision.old, &mut revision.new].into_iter().flatten();
        for version in sides.filter(|version| self.versions.contains(&version.json)) {
            version.accepted.take_if(|accepted| *accepted);
            version.clean &= !self.is_refused;
        }
        revision
    }
}

/// A person's answers can reject the work too.
fn is_refusal(row: &DecisionRow) -> bool {
    row.person.is_some() && matches!(row.standing.state, State::Open | State::Rejected)
}
