//! Opens an episode.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::apply::origin_of;
use super::{Draft, Environment, Scope, Stage, Subject, episode_folder, now, opened};
use crate::diagnostic::{Diagnostic, clip, did_you_mean};
use crate::facts::Record;
use crate::policy::CollectionId;
use crate::store::{EpisodeId, NewEpisode, NewStep, Snapshot, State, StepRow};
use crate::workspace::{Definitions, Files, OUTPUTS};
use crate::{Date, Error, Number, Report, Task, materials, templates};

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

impl Environment {
    /// Opens an episode of a task, on a snapshot of the workspace as it is now.
    pub fn start(&mut self, task: &str, agent: &str) -> Result<Started, Error> {
        if agent.trim().is_empty() || agent.chars().count() > 200 || agent.contains(char::is_control) {
            return Err(
                Diagnostic::error("usage", "an agent's name is one line of 1 to 200 characters").into()
            );
        }
        let (workspace, today) = (self.workspace()?, self.today());
        let task = find_task(workspace.0.tasks()?, task)?;
        let snapshot = Snapshot::new(workspace.0.capture()?);
        let materials = Snapshot::new(workspace.0.capture_named(task.materials.iter().map(String::as_str))?);
        let stage = self.stages.get(snapshot.digest(), today, || Ok(snapshot.files.clone()))?;
        let scope = Scope::new(&stage.workspace().program, &task)?;

        let whole = match &task.start {
            Some(folder) => stage.read(workspace.0.capture_outputs(&self.folder.join(folder))?),
            None => stage.own_records(&scope),
        };
        if let Some(file) = whole.problems.iter().find(|file| !file.problem.is_empty_file()) {
            return Err(Diagnostic::error(
                "task",
                format!("the task's `start` cannot be read: {}", file.problem.message),
            )
            .into());
        }
        let outputs = cut_down(stage, &scope, &whole)?;
        let start = stage.read(outputs.clone());
        check_faithful(&whole, &start)?;
        let report = stage.report(&scope, &start, &start);
        let origin = origin_of(stage, &scope.subjects(&start, &start, |_| false));
        let parts = Part::all(stage, &scope);

        let (verdict, points) = (report.verdict(), report.points());
        let row = StepRow {
            step: 0,
            at: now(),
            state: State::Open,
            verdict,
            points,
            reward: Number::ZERO,
            total: Number::ZERO,
            why: None,
        };
        let new = NewEpisode {
            task: &task,
            agent,
            today,
            workspace: &snapshot,
            materials: &materials,
            origin: &origin,
        };
        opened(&mut self.store, &self.state)?.write(|store| {
            let id = store.put_episode(&new)?;
            store.put_step(id, NewStep { row: &row, outputs: &outputs, report: &report.to_json() })?;
            let folder = episode_folder(&self.state, id);
            let dir = folder.join(OUTPUTS);
            let brief = brief(id, &task, today, &workspace.0, &parts, &self.folder, &dir);
            write_folder(&folder, &outputs, &brief).map_err(|error| Error::unwritable(&folder, &error))?;
            Ok(Started { episode: id.to_string(), dir, brief, report })
        })
    }
}

fn brief(
    id: EpisodeId,
    task: &Task,
    today: Date,
    workspace: &Definitions,
    parts: &[Part],
    root: &Path,
    dir: &Path,
) -> String {
    let path = |name: &str| root.join(name).to_string_lossy().into_owned();
    let collections = workspace.program.collections.iter().zip(&workspace.feeds);
    let sources = collections.filter(|(collection, _)| !collection.is_output);
    let sources = sources.map(|(collection, feed)| {
        let path = path(&feed.pattern.text());
        serde_json::json!({"collection": collection.name, "path": path})
    });
    let brief = Brief {
        episode: id.to_string(),
        task,
        today: today.to_string(),
        dir: dir.to_string_lossy().into_owned(),
        steps_left: task.max_steps,
        parts,
        materials: task.materials.iter().map(|name| path(name)).collect(),
        sources: sources.collect(),
    };
    templates::render("episode", brief)
}

#[derive(Serialize)]
struct Brief<'a> {
    episode: String,
    task: &'a Task,
    today: String,
    dir: String,
    steps_left: u32,
    parts: &'a [Part],
    materials: Vec<String>,
    sources: Vec<serde_json::Value>,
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

impl Stage {
    /// What the snapshot's outputs hold of the scope.
    fn own_records(&mut self, scope: &Scope) -> Draft {
        let mut draft = Draft::default();
        self.lay(&[], &draft);
        let tables = &self.judged.judgement.data.tables;
        let open = scope.open.iter().flat_map(|&id| {
            (0..tables[id].len() as u32)
                .filter(move |row| !tables[id].is_vacant(*row))
                .map(move |row| (id, row))
        });
        let named = scope
            .named
            .iter()
            .flat_map(|subject| self.rows(subject).into_iter().map(|row| (subject.collection, row)));
        for (collection, row) in named.chain(open) {
            let record = tables[collection].record(row);
            if let (Some(subject), Some((origin, _))) =
                (Subject::of(self.workspace(), collection, record), record.origin())
            {
                draft.add(Ok(subject), record.clone(), &self.judged.sources[origin.source]);
            }
        }
        draft
    }
}

fn find_task(mut tasks: Vec<Task>, id: &str) -> Result<Task, Diagnostic> {
    let position = tasks.iter().position(|task| task.id == id).ok_or_else(|| {
        let help = did_you_mean(id, tasks.iter().map(|task| &task.id))
            .unwrap_or_else(|| "`iwe tasks` lists them; they go in tasks/*.yaml".to_owned());
        Diagnostic::error("unknown_task", format!("there is no task `{}`", clip(id))).with_help(help)
    })?;
    Ok(tasks.swap_remove(position))
}

/// The files of `whole` with only the subjects in them. A collection's one file is there even if empty.
fn cut_down(stage: &Stage, scope: &Scope, whole: &Draft) -> Result<Files, Diagnostic> {
    let workspace = stage.workspace();
    let mut files: BTreeMap<String, (CollectionId, Vec<Record>)> = BTreeMap::new();
    for collection in scope.collections().into_iter().filter(|id| !workspace.feeds[*id].pattern.is_glob()) {
        files.insert(workspace.feeds[collection].pattern.text(), (collection, Vec::new()));
    }
    let wanted: foldhash::HashSet<_> =
        scope.subjects(whole, whole, |_| false).iter().map(Subject::id).collect();
    for (subject, source) in whole.keys.iter().filter(|(subject, _)| wanted.contains(&subject.id())) {
        files
            .entry(source.name.clone())
            .or_insert((subject.collection, Vec::new()))
            .1
            .extend_from_slice(whole.records(subject));
    }
    let write = |(name, (collection, records)): (String, (CollectionId, Vec<Record>))| {
        let bytes = materials::write_records(&name, &records, workspace.target(collection));
        let bytes = bytes.map_err(|reason| {
            Diagnostic::error("task", format!("`{name}` cannot be cut down to the subjects: {reason}"))
        })?;
        Ok((name, bytes.into()))
    };
    files.into_iter().map(write).collect()
}

/// A value that could not be read cannot be copied, and must not come out as a harmless null.
fn check_faithful(whole: &Draft, start: &Draft) -> Result<(), Diagnostic> {
    for (subject, source) in &start.keys {
        let copied: Vec<_> = start.records(subject).iter().flat_map(Record::flaws).collect();
        let mut flaws = whole.records(subject).iter().flat_map(Record::flaws);
        if let Some(lost) = flaws.find(|flaw| copied.iter().all(|copy| copy.pointer != flaw.pointer)) {
            let (key, pointer) = (clip(&subject.name), clip(&lost.pointer));
            let message =
                format!("`{pointer}` of `{key}` in `{}` cannot be copied: {}", source.name, lost.message);
            let help = "mend that value where the task starts from, and start again".to_owned();
            return Err(Diagnostic::error("task", message).with_help(help));
        }
    }
    Ok(())
}

fn write_folder(folder: &Path, outputs: &Files, brief: &str) -> io::Result<()> {
    // A start that was cut short may have left this id's folder behind.
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder.join(OUTPUTS))?;
    for (name, bytes) in outputs {
        let path = folder.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, &**bytes)?;
    }
    fs::write(folder.join("BRIEF.md"), format!("{brief}\n"))
}
