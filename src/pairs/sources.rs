//! The two places that revisions come from: recorded episodes, and a folder of drafts.

use std::path::Path;

use foldhash::HashMap;

use super::exporter::{Exporter, Setting};
use super::unapproved::Unapproved;
use super::versions::revisions;
use crate::diagnostic::Diagnostic;
use crate::episode::{Draft, Scope, Stages, Subject};
use crate::store::{EpisodeRow, Snapshot, Store};
use crate::workspace::Files;
use crate::{Environment, Error};

/// Earlier episodes of a task that each one's last version is set against.
const RIVALS: usize = 32;

impl Exporter<'_> {
    pub fn episodes(&mut self, store: &Store, stages: &mut Stages) -> Result<(), Error> {
        let options = self.options;
        let wanted = |names: &[String], name: &String| names.is_empty() || names.contains(name);
        let agents: Vec<_> =
            options.agents.iter().map(|name| store.agent_named(name)).collect::<Result<_, _>>()?;
        // The last versions of episodes that had the same task, start and snapshot, and so the same prompts.
        let mut rivals = (None, Vec::<(Files, Draft, Unapproved)>::new());
        store.each_episode(|episode| {
            self.names.agents.insert(episode.agent.clone());
            self.names.tasks.insert(episode.task.id.clone());
            if !wanted(&agents, &episode.agent) || !wanted(&options.tasks, &episode.task.id) {
                return Ok(());
            }
            let stage = stages.of(store, &episode)?;
            self.names.add_rules(&stage.workspace().program);
            let (scope, materials) = (
                Scope::new(&stage.workspace().program, &episode.task)?,
                store.snapshot(episode.materials)?.files,
            );
            let setting = Setting::of(&episode, &materials);
            let unapproved = Unapproved::of(store, stage, episode.id)?;
            let start_files = store.outputs(episode.id, 0)?;
            let (start, mut last) = (stage.read(start_files.clone()), None::<(Files, Draft)>);
            for step in 1..=store.last_step(episode.id)?.step {
                let files = store.outputs(episode.id, step)?;
                let (old_files, old) =
                    last.as_ref().map_or((&start_files, &start), |(files, draft)| (files, draft));
                if files != *old_files {
                    let new = stage.read(files.clone());
                    revisions(stage, &scope, [&start, old, &new], |stage, revision| {
                        self.revision(stage, &setting, &unapproved.unlabel(revision))
                    })?;
                    last = Some((files, new));
                }
            }
            let Some((files, new)) = last.filter(|_| options.across_episodes) else { return Ok(()) };
            let footing = Some((
                episode.workspace,
                episode.today,
                episode.materials,
                serde_json::json!(episode.task),
                start_files,
            ));
            if rivals.0 != footing {
                rivals = (footing, Vec::new());
            }
            if rivals.1.iter().all(|(other, ..)| *other != files) {
                for (_, old, theirs) in &rivals.1 {
                    revisions(stage, &scope, [&start, old, &new], |stage, revision| {
                        self.revision(stage, &setting, &theirs.unlabel(unapproved.unlabel(revision)))
                    })?;
                }
                rivals.1.drain(..rivals.1.len().saturating_sub(RIVALS - 1));
                rivals.1.push((files, new, unapproved));
            }
            Ok(())
        })
    }

    /// Each draft is taken as the start of an episode of its own, which ended with the present output.
    pub fn drafts(&mut self, environment: &mut Environment, folder: &Path) -> Result<(), Error> {
        let (workspace, today) = (environment.workspace()?, environment.today());
        let (snapshot, tasks) = (Snapshot::new(workspace.0.capture()?), workspace.0.tasks()?);
        let stage = environment.stages().get(snapshot.digest(), today, || Ok(snapshot.files.clone()))?;
        let drafts = stage.read(workspace.0.capture_outputs(folder)?);
        if let Some(reason) = drafts
            .problems
            .first()
            .map(|file| file.problem.message.as_str())
            .or(drafts.sources.is_empty().then_some("it has none of the files of `outputs/`"))
        {
            return Err(Diagnostic::error(
                "unreadable",
                format!("`{}` cannot be read as drafts: {reason}", folder.display()),
            )
            .into());
        }
        self.names.add_rules(&workspace.0.program);
        self.names.tasks.extend(tasks.iter().map(|task| task.id.clone()));
        let mut task_of = HashMap::default();
        for task in tasks.iter().rev() {
            task_of.extend(
                Scope::new(&workspace.0.program, task)?.named.iter().map(|subject| (subject.id(), task)),
            );
        }
        let (policy, description) = (snapshot.policy(), workspace.0.manifest.description.as_deref());
        for (subject, source) in &drafts.keys {
            let task = task_of.get(&subject.id());
            if !self.options.tasks.is_empty()
                && task.is_none_or(|task| !self.options.tasks.contains(&task.id))
            {
                continue;
            }
            let alone = |records: &[crate::facts::Record]| {
                let mut draft = Draft::default();
                records
                    .iter()
                    .for_each(|record| draft.add(Ok(Subject::clone(subject)), record.clone(), source));
                draft
            };
            let (old, new) = (alone(drafts.records(subject)), alone(&stage.original(subject)));
            let materials = workspace
                .0
                .capture_named(task.iter().flat_map(|task| &task.materials).map(String::as_str))?;
            let prompt = task
                .map(|task| task.prompt.as_str())
                .or(description)
                .unwrap_or("Bring this record into line with the rules.");
            let may_change = task.and_then(|task| task.may_change.clone());
            let setting = Setting {
                episode: None,
                task: task.map(|task| task.id.as_str()),
                prompt,
                may_change: may_change.as_deref(),
                materials: &materials,
                policy: &policy,
            };
            let scope =
                Scope { named: vec![subject.clone()], open: Vec::new(), may_change: may_change.clone() };
            revisions(stage, &scope, [&old, &old, &new], |stage, revision| {
                self.revision(stage, &setting, &revision)
            })?;
        }
        Ok(())
    }
}

impl<'a> Setting<'a> {
    fn of(episode: &'a EpisodeRow, materials: &'a Files) -> Self {
        let task = &episode.task;
        Self {
            episode: Some(episode.id.to_string()),
            task: Some(&task.id),
            prompt: &task.prompt,
            may_change: task.may_change.as_deref(),
            materials,
            policy: &episode.policy,
        }
    }
}
