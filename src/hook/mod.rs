//! Claude Code's hook protocol, and the set-up of a project for a coding agent.

mod event;
mod limits;
mod reply;
mod session;
mod setup;

use std::path::{Path, PathBuf};

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

pub use event::Event;
pub use reply::{Reply, complaint};
pub use setup::Setup;

use crate::diagnostic::plural;
use crate::mcp::{Effect, Tool};
use crate::seat::ShortReport;
use crate::workspace::OUTPUTS;
use crate::{Environment, Error, Inputs, State, Verdict, store};
use event::Kind;
use reply::{joined, standing};
use session::{Session, Stop, stamp};

const TOOL: &str = "after_write";

/// `workspace` is its folder, which an episode can do without.
pub fn answer(
    environment: &mut Environment,
    workspace: Option<&Path>,
    event: &Event,
) -> Result<Reply, Error> {
    let state = real(environment.state());
    let mut hook = Hook { outputs: workspace.map(|folder| real(&folder.join(OUTPUTS))), environment };
    let episode = event.file().and_then(|file| episode_of(file, &state));
    let own_output =
        event.file().zip(hook.outputs.as_ref()).and_then(|(file, own)| file.strip_prefix(own).ok());
    if event.file().is_some()
        && episode.is_none()
        && !own_output.map_or(Ok(false), |name| hook.is_judged(name))?
    {
        return Ok(Reply::Silence);
    }
    // A mistyped workspace must not be made, nor pass for one with nothing to mend.
    if !state.exists() {
        hook.environment.workspace()?;
    }
    Session::with(&state, &event.session, |session| {
        if !std::mem::replace(&mut session.has_begun, true) {
            // It was started in an episode's folder, as `iwe run` starts a command.
            session.episodes.extend(episode_of(&event.cwd, &state));
            // With no start to compare with, outputs that episodes work on are taken to be as it found them.
            if matches!(event.kind, Kind::Began) || state.join(store::FILE).exists() {
                session.settled = hook.outputs.as_deref().map(stamp);
            }
        }
        match (&event.kind, episode) {
            (Kind::Began, _) => Ok(Reply::Silence),
            (Kind::Took(episodes), _) => {
                session.episodes.extend(episodes.iter().cloned());
                Ok(Reply::Silence)
            }
            (Kind::Wrote(_), Some(episode)) => {
                session.episodes.insert(episode.clone());
                let progress = hook.environment.catch_up(&episode)?;
                let has_errors =
                    progress.state == State::Open && progress.report.verdict() == Verdict::Reject;
                Ok(after_write(&standing(&episode, &progress), has_errors))
            }
            (Kind::Wrote(_), None) => {
                session.edits_outputs = true;
                hook.check(session).map(|(text, has_errors)| after_write(&text, has_errors))
            }
            (Kind::Stops { was_blocked }, _) => Ok(hook.stop(session, *was_blocked)),
        }
    })
}

/// Whether the event may call for the judge.
pub fn may_step(environment: &Environment, event: &Event) -> bool {
    matches!(event.kind, Kind::Stops { .. })
        || event.file().is_some_and(|file| episode_of(file, &real(environment.state())).is_some())
}

struct Hook<'e> {
    environment: &'e mut Environment,
    /// The workspace's own.
    outputs: Option<PathBuf>,
}

impl Hook<'_> {
    fn is_judged(&self, name: &Path) -> Result<bool, Error> {
        let name = Path::new(OUTPUTS).join(name);
        Ok(self
            .environment
            .workspace()?
            .0
            .feeds
            .iter()
            .any(|feed| feed.pattern.matches(&name.to_string_lossy())))
    }

    /// The report on the workspace's own outputs, and whether it rejects them.
    fn check(&self, session: &mut Session) -> Result<(String, bool), Error> {
        session.settled = None;
        let before = self.outputs.as_deref().map(stamp);
        let workspace = self.environment.workspace()?;
        let report = self.environment.check_informed(&workspace, Inputs::new())?;
        let has_errors = report.verdict() == Verdict::Reject;
        session.settled = before.filter(|_| !has_errors);
        Ok((format!("the workspace's outputs.\n{}", ShortReport::of(&report)), has_errors))
    }

    /// What cannot be judged is told to the user, and blocks nothing.
    fn stop(&mut self, session: &mut Session, was_blocked: bool) -> Reply {
        let (mut errors, mut notices, mut identity) = (Vec::new(), Vec::new(), String::new());
        for episode in &session.episodes {
            match self.environment.catch_up(episode) {
                Ok(progress) if progress.state != State::Open => {}
                Ok(progress) if progress.report.verdict() == Verdict::Reject => {
                    identity += &format!("{episode} {}", progress.report);
                    errors.push(standing(episode, &progress));
                }
                Ok(_) => notices.push(format!("iwe: episode {episode} has no errors, but is not submitted.")),
                Err(error) => notices.push(complaint(&error)),
            }
        }
        // `iwe apply` changes the outputs too, and the errors that they had are not an episode's.
        let answers_for_outputs = session.edits_outputs || session.episodes.is_empty();
        if answers_for_outputs && self.outputs.as_deref().map(stamp) != session.settled {
            match self.check(session) {
                Ok((text, true)) => {
                    identity += &text;
                    errors.push(text);
                }
                Ok((_, false)) => {}
                Err(error) => notices.push(complaint(&error)),
            }
        }
        if errors.is_empty() {
            session.stops_clean();
            return if notices.is_empty() { Reply::Silence } else { Reply::Notice(joined(&notices)) };
        }
        match session.stops_with(&identity, was_blocked) {
            Stop::Block { tries_left } => Reply::Block(format!(
                "iwe: errors remain. Mend them, or if you cannot, say why and `escalate` any episode. \
                 {}.\n\n{}",
                match tries_left {
                    0 => "This is the last time that you are held".to_owned(),
                    left => format!("You will be held at most {}", plural(left as usize, "more time")),
                },
                joined(&errors)
            )),
            Stop::LetGo => {
                Reply::Notice(format!("iwe: the agent stopped with errors left.\n\n{}", joined(&errors)))
            }
            Stop::Known => Reply::Silence,
        }
    }
}

fn after_write(text: &str, has_errors: bool) -> Reply {
    if has_errors {
        Reply::Block(format!("iwe: the file is saved, and errors remain in {text}"))
    } else {
        Reply::Context(format!("iwe: {text}"))
    }
}

/// The episode of this store in whose outputs `path` lies.
fn episode_of(path: &Path, state: &Path) -> Option<String> {
    let (own, episode) = Environment::episode_at(path)?;
    let is_output = path.strip_prefix(state).ok()?.iter().nth(2)? == OUTPUTS;
    (own == state && is_output).then_some(episode)
}

/// With the links of its existing part resolved, so that two names of one place compare equal.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = |above: &Path| {
        Some(
            above
                .canonicalize()
                .ok()?
                .components()
                .chain(path.strip_prefix(above).ok()?.components())
                .collect(),
        )
    };
    path.ancestors().find_map(resolved).unwrap_or(path)
}

#[derive(Deserialize, JsonSchema)]
struct Written {
    session_id: String,
    file_path: PathBuf,
}

/// Answers a write from within the MCP server, where the episode's snapshot is loaded already.
pub fn tool(workspace: PathBuf) -> Tool {
    let description = "For Claude Code's hook, which calls it after each write. Do not call it yourself.";
    Tool::new(TOOL, Effect::Adds, description, move |seat, Written { session_id, file_path }| {
        let file = real(&file_path);
        if let Some(episode) = episode_of(&file, &real(seat.unconfined().state())) {
            seat.reach(&episode)?;
        }
        let event = Event { session: session_id, cwd: workspace.clone(), kind: Kind::Wrote(file) };
        Ok(answer(seat.unconfined(), Some(&workspace), &event)?
            .json()
            .unwrap_or_else(|| serde_json::json!({})))
    })
}
