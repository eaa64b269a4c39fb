//! The brief for an agent that has only the HTTP API.

use super::{Part, brief};
use crate::episode::{Scope, find_episode};
use crate::workspace::Files;
use crate::{Environment, Error, skills};

impl Environment {
    /// It names requests in place of commands, and none of this machine's paths.
    pub(crate) fn remote_brief(&mut self, episode: &str) -> Result<String, Error> {
        self.read(|store, stages| {
            let episode = find_episode(store, episode)?;
            let mut handouts = match store.node_episode(episode.id)? {
                Some(_) => store.snapshot(episode.materials)?.files,
                None => Files::new(),
            };
            handouts.retain(|name, _| ["inputs/", "previous/"].iter().any(|own| name.starts_with(own)));
            let stage = stages.of(store, &episode)?;
            let scope = Scope::new(&stage.workspace().program, &episode.task)?;
            let parts = Part::all(stage, &scope);
            let own =
                brief(episode.id, &episode.task, episode.today, stage.workspace(), &parts, &handouts, None);
            let skills = skills::plain_section(store, episode.id)?;
            Ok(skills.into_iter().fold(own, |own, skills| format!("{own}\n\n{skills}")))
        })
    }
}
