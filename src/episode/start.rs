//! Opens an episode.

mod remote;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::apply::origin_of;
use super::{Attempt, Environment, Scope, Stage, check_name, clear_folder, episode_folder, opened};
use crate::diagnostic::one_line;
use crate::materials::Bytes;
use crate::policy::CollectionId;
use crate::replace::create_files;
use crate::store::{EpisodeId, NewEpisode, NewStep, Snapshot, Store};
use crate::workspace::{Definitions, Files, OUTPUTS};
use crate::{Date, Error, Report, Task, Workspace, ledger, skills, templates};

/// How much of its handouts a brief quotes, for an agent that reads no files.
const QUOTED_BYTES: usize = 32 << 10;

/// An episode that has just opened.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Started {
    /// Its id.
    pub episode: String,
    /// Its own outputs folder: the workspace's file names, cut down to the subjects.
    pub dir: PathBuf,
    /// All that an agent needs to know, in Markdown. It is also saved as `BRIEF.md` beside `dir`.
    pub brief: String,
    /// The report on the subjects as they start.
    pub report: Report,
}

/// What an episode is opened on.
pub struct Opening<'a> {
    pub task: Task,
    pub agent: &'a str,
    pub today: Date,
    pub snapshot: Snapshot,
    /// Outputs that its subjects start from, whatever the task says.
    pub start: Option<Files>,
    /// Files for the agent to read, by their paths from the episode's folder.
    pub handouts: Files,
}

impl Environment {
    /// Opens an episode of a task, on a snapshot of the workspace as it is now.
    ///
    /// The task of a run's node is `RUN/NODE`, and opens as by [`Self::open_node`].
    pub fn start(&mut self, task: &str, agent: &str) -> Result<Started, Error> {
        check_name("an agent", agent)?;
        if let Some((run, node)) = task.split_once('/')
            && self.read(|store, _| store.run(run))?.is_some()
        {
            return self.open_node(run, node, agent);
        }
        let (workspace, today) = (self.workspace()?, self.today());
        let (task, snapshot) = self.known.task(&workspace.0, task)?;
        let opening = Opening { task, agent, today, snapshot, start: None, handouts: Files::new() };
        self.open(&workspace, opening, |_, _| Ok(()))
    }

    /// `enrol` runs in the transaction that opens the episode, and may still refuse it.
    pub(crate) fn open(
        &mut self,
        workspace: &Workspace,
        Opening { task, agent, today, snapshot, start, handouts }: Opening<'_>,
        enrol: impl FnOnce(&Store, EpisodeId) -> Result<(), Error>,
    ) -> Result<Started, Error> {
        let materials = workspace.0.capture_named(task.materials.iter().map(String::as_str))?;
        // As materials, handouts are in a model's prompt and in a pair's.
        let materials = Snapshot::new(materials.into_iter().chain(handouts.clone()).collect());
        let stage = self.stages.get(snapshot.digest(), today, || Ok(snapshot.files.clone()))?;
        let scope = Scope::new(&stage.workspace().program, &task)?;

        let folder = || task.start.as_ref().map(|folder| self.known.start(&workspace.0, folder));
        let folder = start.map(Ok).or_else(folder).or(task.blank.then(|| Ok(Files::new())));
        let (outputs, start) = stage.starting_outputs(&scope, folder.transpose()?)?;
        let store = opened(&mut self.store, &self.state)?;
        let attempt = Attempt { scope: &scope, start: &start, current: &start };
        let appraisal = stage.consult(store, self.judge.as_deref(), attempt)?;
        let (row, report) = (appraisal.opening(), appraisal.graded.report);
        let origin = origin_of(stage, &scope.subjects(&start, &start, |_| false));
        let parts = Part::all(stage, &scope);

        let new = NewEpisode {
            task: &task,
            agent,
            today,
            workspace: &snapshot,
            materials: &materials,
            origin: &origin,
        };
        store.write(|store| {
            ledger::admit(store, stage.workspace().manifest.economy.as_ref(), &task, agent)?;
            let id = store.put_episode(&new)?;
            enrol(store, id)?;
            store.put_step(id, NewStep { row: &row, outputs: &outputs, report: &report.to_json() })?;
            let folder = episode_folder(&self.state, id);
            let skills = skills::offer(store, &workspace.0, &self.offering, id, &task, &report)?;
            let brief =
                brief(id, &task, today, &workspace.0, &parts, &handouts, Some([&self.folder, &folder]))
                    + &skills;
            clear_folder(&self.state, id)
                .and_then(|()| write_folder(&folder, outputs.iter().chain(&handouts), &brief))
                .map_err(|error| Error::unwritable(&folder, &error))?;
            Ok(Started { episode: id.to_string(), dir: folder.join(OUTPUTS), brief, report })
        })
    }
}

/// `places` are the folders of the workspace and the episode, for an agent on this machine.
fn brief(
    id: EpisodeId,
    task: &Task,
    today: Date,
    workspace: &Definitions,
    parts: &[Part],
    handouts: &Files,
    places: Option<[&Path; 2]>,
) -> String {
    let [root, folder] = places.unwrap_or([Path::new(""); 2]);
    let path = |name: &str| root.join(name).to_string_lossy().into_owned();
    let collections = workspace.program.collections.iter().zip(&workspace.feeds);
    let sources = collections.filter(|(collection, _)| !collection.is_output);
    let sources = sources.map(|(collection, feed)| {
        let path = path(&feed.pattern.text());
        serde_json::json!({"collection": collection.name, "path": path})
    });
    let mut room = QUOTED_BYTES;
    let handouts = handouts.iter().map(|(name, bytes)| {
        let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= room);
        room -= text.map_or(0, str::len);
        serde_json::json!({"path": one_line(&folder.join(name).to_string_lossy()), "text": text.map(str::trim_end)})
    });
    let brief = Brief {
        episode: id.to_string(),
        task,
        today: today.to_string(),
        dir: places.map(|_| folder.join(OUTPUTS).to_string_lossy().into_owned()),
        steps_left: task.max_steps,
        parts,
        materials: task.materials.iter().map(|name| path(name)).collect(),
        sources: sources.collect(),
        handouts: handouts.collect(),
    };
    templates::render("episode", brief)
}

#[derive(Serialize)]
struct Brief<'a> {
    episode: String,
    task: &'a Task,
    today: String,
    dir: Option<String>,
    steps_left: u32,
    parts: &'a [Part],
    materials: Vec<String>,
    sources: Vec<serde_json::Value>,
    handouts: Vec<serde_json::Value>,
}

/// What the brief says of one collection of subjects.
#[derive(Serialize)]
struct Part {
    collection: String,
    file: String,
    key: String,
    open: bool,
    subjects: Vec<String>,
    guide: String,
}

impl Part {
    fn all(stage: &mut Stage, scope: &Scope) -> Vec<Self> {
        let part = |id: CollectionId| {
            let guide = stage.guide(id).to_owned();
            let (program, pattern) = (&stage.workspace().program, &stage.workspace().feeds[id].pattern);
            Self {
                collection: program.collections[id].name.clone(),
                file: pattern.within(OUTPUTS).map(|pattern| pattern.text()).unwrap_or_default(),
                key: program.collections[id]
                    .key
                    .map(|key| program.field_name(key).to_owned())
                    .unwrap_or_default(),
                open: scope.open.contains(&id),
                subjects: scope
                    .named
                    .iter()
                    .filter(|subject| subject.collection == id)
                    .map(|subject| subject.name.clone())
                    .collect(),
                guide,
            }
        };
        scope.collections().into_iter().map(part).collect()
    }
}

fn write_folder<'f>(
    folder: &Path,
    files: impl Iterator<Item = (&'f String, &'f Bytes)>,
    brief: &str,
) -> io::Result<()> {
    fs::create_dir_all(folder.join(OUTPUTS))?;
    create_files(folder, files)?;
    fs::write(folder.join("BRIEF.md"), format!("{brief}\n"))
}
