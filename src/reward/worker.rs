//! Judges one completion after another, on a stage of its own.

use std::sync::Arc;

use super::panel::Due;
use super::{Answer, Scored, files};
use crate::engine::{Outcome, Passage, StandIn};
use crate::episode::{Assessment, Attempt, Draft, Scope, Stage, StartFolder};
use crate::workspace::Files;
use crate::{Date, Error};

/// A task as a worker needs it.
pub struct Setting {
    /// Its position among the scorer's tasks.
    pub id: usize,
    pub scope: Scope,
    /// `None` where it starts from the workspace's own outputs.
    pub start: Option<Arc<StartFolder>>,
    /// The task's own criteria are compiled into its stage, which then suits no other task.
    pub has_criteria: bool,
}

pub struct Job<'a> {
    /// Its position in the batch.
    pub at: usize,
    pub setting: &'a Setting,
    pub completion: &'a str,
}

pub struct Worker {
    pub stage: Stage,
    /// The task whose criteria the stage holds, if any.
    pub criteria_of: Option<usize>,
    /// The task that the stage is set for.
    set: Option<Set>,
    /// By collection.
    is_verbatim: Vec<bool>,
    stand_ins: Vec<Option<StandIn>>,
    /// Bytes of the completions judged so far.
    pub wear: usize,
}

struct Set {
    task: usize,
    start: Draft,
    /// Of what is on the stage now.
    assessment: Assessment,
}

impl Worker {
    pub fn new(files: Files, today: Date, criteria_of: Option<usize>) -> Result<Self, Error> {
        let stage = Stage::new(files, today)?;
        let is_verbatim = stage.workspace().feeds.iter().map(files::is_verbatim).collect();
        let program = &stage.workspace().program;
        // A judge's questions are asked of what is on the stage.
        let stand_in = |id| StandIn::new(program, id).filter(|_| !program.asks_questions());
        let stand_ins = (0..program.collections.len()).map(stand_in).collect();
        Ok(Self { stage, criteria_of, set: None, is_verbatim, stand_ins, wear: 0 })
    }

    /// The task's starting records. The stage is then free for any use.
    pub fn start(&mut self, setting: &Setting) -> Draft {
        self.set = None;
        match &setting.start {
            Some(folder) => folder.records_of(&setting.scope),
            None => self.stage.own_records(&setting.scope),
        }
    }

    /// Scores completions of one task, in any order. Each comes with its `judge` questions if it `asks`.
    pub fn score(&mut self, jobs: &[Job<'_>], asks: bool, done: &mut Vec<(usize, Scored, Vec<Due>)>) {
        let Some(Job { setting, .. }) = jobs.first() else { return };
        let set = self.set.take().filter(|set| set.task == setting.id);
        let Set { task, start, mut assessment } = set.unwrap_or_else(|| self.set_for(setting));
        let (scope, mut edits) = (&setting.scope, Vec::new());
        for job in jobs {
            self.wear += job.completion.len();
            let answer = Answer::read(self.stage.workspace(), scope, job.completion);
            match answer.and_then(|answer| answer.into_draft(&self.stage, &start, &self.is_verbatim)) {
                Err(malformed) => done.push((job.at, Scored::malformed(&malformed), Vec::new())),
                Ok(current) => match self.stand_in(scope, &current) {
                    None => edits.push((job.at, current)),
                    outcome => {
                        let attempt = Attempt { scope, start: &start, current: &current };
                        done.push((
                            job.at,
                            self.stage.scored(attempt, &assessment, outcome, None),
                            Vec::new(),
                        ));
                    }
                },
            }
        }
        // These come last, since after one of them the others could no longer stand in.
        for (at, current) in edits {
            if scope.open.is_empty() {
                let before = self.stage.lay(&assessment.subjects, &current);
                assessment.follow(&self.stage, before);
            } else {
                assessment = self.stage.assess(scope, &start, &current, |_, _| ());
            }
            let (attempt, mut queries) = (Attempt { scope, start: &start, current: &current }, Vec::new());
            let scored = self.stage.scored(attempt, &assessment, None, asks.then_some(&mut queries));
            let records = current.keys.iter().flat_map(|(subject, _)| current.records(subject));
            let lengths = records.map(|record| Passage::of(&record.value()).text.len());
            let work_bytes = if queries.is_empty() { 0 } else { lengths.sum() };
            done.push((at, scored, queries.into_iter().map(|query| Due { query, work_bytes }).collect()));
        }
        self.set = Some(Set { task, start, assessment });
    }

    fn set_for(&mut self, setting: &Setting) -> Set {
        let (scope, start) = (&setting.scope, self.start(setting));
        self.stage.lay(&[], &start);
        let assessment = match self.stand_in(scope, &start) {
            Some(outcome) => Assessment {
                subjects: scope.named.clone(),
                fired: vec![self.stage.fired(outcome)],
                ..Assessment::default()
            },
            None => self.stage.assess(scope, &start, &start, |_, _| ()),
        };
        Set { task: setting.id, start, assessment }
    }

    /// The outcome of a task's one subject, if laying its record would change nothing else on the stage.
    fn stand_in(&self, scope: &Scope, draft: &Draft) -> Option<Outcome> {
        let ([subject], []) = (&scope.named[..], &scope.open[..]) else { return None };
        let (workspace, stand_in) = (self.stage.workspace(), self.stand_ins[subject.collection].as_ref()?);
        let framework = &workspace.feeds[subject.collection].framework;
        let record = draft
            .version(subject)
            .filter(|record| record.flaws().len() == 0 && framework.accepts(record.stored()))?;
        stand_in.judge(
            &workspace.program,
            &self.stage.judged.judgement,
            *self.stage.rows(subject).first()?,
            record,
        )
    }
}
