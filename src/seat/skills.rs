//! An agent's part in skills. It reads the active ones and proposes candidates, and approves none.

use serde::Serialize;

use super::limits::SENTENCE_BYTES;
use super::text::Text;
use super::{Excerpt, Page, Part, Seat, cut};
use crate::Error;
use crate::diagnostic::{Diagnostic, clip};
use crate::skills::{Carried, Content, Proposal, Record, Status, Use, Version};
use crate::store::is_same_name;

/// A version of a skill in a list.
#[derive(Debug, Serialize)]
pub struct Method {
    skill: String,
    status: Status,
    description: String,
    record: Record,
}

impl From<Version> for Method {
    fn from(version: Version) -> Self {
        let (skill, description) = (version.label(), cut(&version.description, SENTENCE_BYTES));
        Self { skill, status: version.status, description, record: version.record }
    }
}

impl Seat {
    /// The active skills, and the agent's own proposals.
    pub fn skills(&mut self, page: Option<usize>) -> Result<Page<Method>, Error> {
        let versions = self.environment.skills()?.versions.into_iter();
        Ok(Page::of(versions.filter(|version| self.may_read(version)).map(Method::from).collect(), page)?)
    }

    /// A part of the text of one of [`Self::skills`].
    pub fn skill(&mut self, name: &str, part: Part<'_>) -> Result<Excerpt, Error> {
        let detail = self.environment.skill(name)?;
        if !self.may_read(&detail.version) {
            return Err(Diagnostic::error("unknown_skill", format!("`{}` is not active", clip(name))).into());
        }
        Ok(Text::read("SKILL.md", detail.text.as_bytes())?.excerpt(part)?)
    }

    /// See [`Environment::report_skill`](crate::Environment::report_skill).
    pub fn report_skill(&mut self, episode: &str, name: &str, said: Use) -> Result<Vec<Carried>, Error> {
        self.reach(episode)?.report_skill(episode, name, said)
    }

    /// Puts the text of a `SKILL.md` forward as a candidate: a fix of one skill, or else a new one from any parents.
    pub fn propose_skill(
        &mut self,
        text: String,
        fixes: Option<String>,
        parents: Vec<String>,
        why: &str,
    ) -> Result<Method, Error> {
        let content = Content::Text(text);
        let proposal = match (fixes, parents.is_empty()) {
            (Some(skill), true) => Proposal::fix(skill, content),
            (Some(_), false) => return Err(Diagnostic::error("usage", "a fix has no other parents").into()),
            (None, true) => Proposal::capture(content),
            (None, false) => Proposal::derive(parents, content),
        };
        Ok(self.environment.propose_skill(&proposal.by_agent(&self.agent).why(why))?.version.into())
    }

    /// Another's candidate may quote that agent's work.
    fn may_read(&self, version: &Version) -> bool {
        version.status == Status::Active
            || version.agent.as_ref().is_some_and(|by| is_same_name(by, &self.agent))
    }
}
