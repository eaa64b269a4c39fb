//! A snapshot of a workspace, judged once, on which episodes take turns to lay their subjects.

use std::collections::BTreeMap;
use std::sync::Arc;

use blake3::Hash;
use foldhash::{HashMap, HashSet};

use super::assessment::Kept;
use super::{Draft, Gate, StartFolder, Subject};
use crate::diagnostic::Diagnostic;
use crate::engine::{Before, Edit, Opinions, Passage, Row, Table, Tracking};
use crate::facts::{Date, Flaw, Key, Record, SourceId};
use crate::policy::CollectionId;
use crate::report::Judged;
use crate::workspace::{Definitions, FileProblem, Files};
use crate::{Error, Inputs, Report, Workspace};

/// Each holds a whole workspace in memory.
const KEPT_STAGES: usize = 2;

pub struct Stage {
    pub judged: Judged,
    /// The workspace's own records, for each key that is covered by an episode's.
    covered: HashMap<(CollectionId, Key), Vec<Record>>,
    /// Sources from here on are an episode's.
    own_sources: SourceId,
    guides: BTreeMap<CollectionId, String>,
    pub opinions: Arc<Opinions>,
    pub(super) kept: Option<Kept>,
    /// If the snapshot's task brings criteria: its prompt, and the subjects that were laid last.
    pub(super) task_prompt: Option<Passage>,
    pub(super) laid: Vec<Subject>,
    pub gate: Gate,
    pub asks_questions: bool,
    /// The first record without a key, of each collection that has one.
    pub(super) keyless: Vec<(CollectionId, Record)>,
    pub(super) last_start: Option<Arc<StartFolder>>,
}

impl Stage {
    pub fn new(mut files: Files, today: Date) -> Result<Self, Error> {
        let gate = Gate::take_from(&mut files)?;
        let (mut workspace, task_prompt) = Workspace::from_snapshot(files)?;
        gate.adjust(&mut workspace);
        let mut judged = workspace.judge_whole(Inputs::new().today(today), Tracking::On)?;
        if judged.has_broken_materials() {
            return Err(Report::broken(judged));
        }
        // Outputs need not exist yet. But among ones that cannot be read, rules would pass for want of them.
        judged.problems.retain(|problem| {
            problem.rule != Flaw::NO_RECORDS
                && !problem.problem.is_missing_file()
                && !problem.problem.is_empty_file()
        });
        if !judged.problems.is_empty()
            && let Some(finding) = judged.narrate(|_| true).next()
        {
            return Err(Diagnostic::error(
                "unreadable",
                format!("the workspace's outputs cannot be read: {finding}"),
            )
            .into());
        }
        let keyless = |(id, table): (CollectionId, &Table)| {
            let unsound = (0..table.len() as Row).filter(|row| !table.is_sound(*row));
            let is_keyless = |record: &&Record| judged.program().collections[id].key_of(record).is_none();
            Some((id, unsound.map(|row| table.record(row)).find(is_keyless)?.clone()))
        };
        Ok(Self {
            keyless: judged.judgement.data.tables.iter().enumerate().filter_map(keyless).collect(),
            last_start: None,
            asks_questions: judged.program().asks_questions(),
            own_sources: judged.sources.len(),
            judged,
            covered: HashMap::default(),
            guides: BTreeMap::new(),
            opinions: Arc::default(),
            kept: None,
            task_prompt,
            laid: Vec::new(),
            gate,
        })
    }

    pub fn workspace(&self) -> &Definitions {
        &self.judged.workspace.0
    }

    pub fn read(&self, files: Files) -> Draft {
        Draft::read(self.workspace(), files, self.own_sources)
    }

    /// Lets findings be placed in a draft's files, and reports these problems of its files.
    pub fn show(&mut self, draft: &Draft, problems: Vec<FileProblem>) {
        self.judged.problems = problems;
        self.judged.sources.truncate(self.own_sources);
        self.judged.sources.extend(draft.sources.iter().cloned());
    }

    pub fn guide(&mut self, collection: CollectionId) -> &str {
        self.guides.entry(collection).or_insert_with(|| self.judged.workspace.0.guide(collection))
    }

    pub fn rows(&self, subject: &Subject) -> Vec<Row> {
        self.judged.judgement.data.rows_with(self.judged.program(), subject.collection, subject.key)
    }

    pub fn present(&self, subject: &Subject) -> Vec<Record> {
        let table = &self.judged.judgement.data.tables[subject.collection];
        self.rows(subject).into_iter().map(|row| table.record(row).clone()).collect()
    }

    /// The records that the snapshot itself has for a key.
    pub fn original(&self, subject: &Subject) -> Vec<Record> {
        self.covered.get(&subject.id()).cloned().unwrap_or_else(|| self.present(subject))
    }

    /// Gives the subjects their records in `draft`, and every other key the snapshot's own.
    pub fn lay(&mut self, subjects: &[Subject], draft: &Draft) -> Before {
        self.kept = None;
        if self.task_prompt.is_some() {
            self.laid = subjects.to_vec();
        }
        let wanted: HashSet<_> = subjects.iter().map(Subject::id).collect();
        let uncovered = self.covered.extract_if(|id, _| !wanted.contains(id));
        let mut edits: Vec<_> =
            uncovered.map(|((collection, key), records)| Edit { collection, key, records }).collect();
        for subject in subjects {
            let (present, records) = (self.present(subject), draft.records(subject));
            if !are_the_same(&present, records) {
                edits.push(Edit {
                    collection: subject.collection,
                    key: subject.key,
                    records: records.to_vec(),
                });
                self.covered.entry(subject.id()).or_insert(present);
            }
        }
        self.judged.edit(edits)
    }
}

/// The very same records, and not merely equal ones.
pub fn are_the_same(a: &[Record], b: &[Record]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is(b))
}

#[derive(Default)]
pub struct Stages {
    /// Those last used, most recent last.
    kept: Vec<((Hash, Date), Stage)>,
    /// What each stage is given.
    pub opinions: Arc<Opinions>,
}

impl Stages {
    pub fn get(
        &mut self,
        digest: Hash,
        today: Date,
        files: impl FnOnce() -> Result<Files, Error>,
    ) -> Result<&mut Stage, Error> {
        let entry = match self.kept.iter().position(|(key, _)| *key == (digest, today)) {
            Some(position) => self.kept.remove(position),
            None => {
                self.kept.drain(..self.kept.len().saturating_sub(KEPT_STAGES - 1));
                ((digest, today), Stage::new(files()?, today)?)
            }
        };
        let stage = &mut self.kept.push_mut(entry).1;
        stage.opinions = Arc::clone(&self.opinions);
        Ok(stage)
    }
}
