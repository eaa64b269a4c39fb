//! Deliverables from an episode's records.

use super::{Environment, Scope, find_episode};
use crate::diagnostic::Diagnostic;
use crate::render::{Options, Records, Rendered};
use crate::workspace::OUTPUTS;
use crate::{Error, State, Verdict};

impl Environment {
    /// Like [`Workspace::render`](crate::Workspace::render), from an episode's subjects laid on its snapshot:
    /// as they are in its folder, or as its end froze them. Templates and styles are the present ones.
    pub fn render(&mut self, episode: &str, options: &Options) -> Result<Rendered, Error> {
        if options.outputs.is_some() || options.today.is_some() {
            return Err(Diagnostic::error("usage", "an episode has its own outputs and its own day").into());
        }
        let episode = self.read(|store, _| find_episode(store, episode))?;
        let (workspace, home) = (self.workspace()?, self.folder_of(episode.id));
        let records = self.read(|store, stages| {
            let last = store.last_step(episode.id)?;
            let stage = stages.of(store, &episode)?;
            let outputs = match last.state {
                State::Open => stage.workspace().capture_outputs(&home.join(OUTPUTS))?,
                _ => store.outputs(episode.id, last.step)?,
            };
            let scope = Scope::new(&stage.workspace().program, &episode.task)?;
            let (start, current) = (stage.read(store.outputs(episode.id, 0)?), stage.read(outputs));
            let report = stage.report(&scope, &start, &current);
            let ending = match last.state {
                State::Open => None,
                State::Accepted => Some(Verdict::Accept),
                State::Waiting => Some(Verdict::Review),
                State::Rejected => Some(Verdict::Reject),
            };
            Ok(Records::new(&stage.judged).in_episode(&report, ending))
        })?;
        Rendered::new(workspace, records, options, home)
    }
}
