//! Judges the recorded history again, under the present policies.

use std::collections::{BTreeMap, BTreeSet};

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::episode::{Scope, Stage, Stages};
use crate::facts::Flaw;
use crate::store::{Action, EpisodeRow, Snapshot, State, Store};
use crate::workspace::{Definitions, Files, is_definition};
use crate::{Environment, Error, Layer, Number, Report, Verdict};

/// What the present policies would make of the recorded episodes.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// The digest of the present manifest, frameworks and policies.
    pub policy: String,
    /// Episodes judged again.
    pub episodes: usize,
    /// Their steps, starts included.
    pub steps: usize,
    /// Accepted episodes that would be rejected now. They come first in `changes`.
    pub newly_rejected: usize,
    /// The episodes in which any step would get another verdict, other points, or findings from other rules.
    pub changes: Vec<ReplayChange>,
    /// Each present rule, and each other that fired, by name.
    pub rules: Vec<RuleRecord>,
    /// Each model that has judged, by name.
    pub judges: Vec<JudgeRecord>,
    /// Episodes that cannot be judged now, as when their materials break a new framework, each with the reason.
    pub skipped: Vec<(String, String)>,
}

/// How one episode's last step would change.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ReplayChange {
    /// The episode's id.
    pub episode: String,
    /// Its task's id.
    pub task: String,
    /// Where it stands on record.
    pub state: State,
    /// The recorded verdict.
    pub verdict: Verdict,
    /// The verdict now.
    pub new_verdict: Verdict,
    /// The recorded points.
    pub points: Number,
    /// The points now.
    pub new_points: Number,
    /// Rules that give a finding only now.
    pub added: Vec<String>,
    /// Rules that no longer give one.
    pub removed: Vec<String>,
    /// How many of its steps would change.
    pub steps_changed: usize,
}

/// How a rule has fared.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RuleRecord {
    /// The rule's name.
    pub rule: String,
    /// Recorded steps at which it gave a finding, starts included.
    pub fired: usize,
    /// Steps at which it would give one now.
    pub would_fire: usize,
    /// Recorded episodes in which it gave a finding.
    pub episodes: usize,
    /// Times that a record's finding went away.
    pub mended: usize,
    /// Findings that were still there at an episode's last step.
    pub unmended: usize,
    /// From a finding's first step to the first without it, on average.
    pub mean_steps_to_mend: Option<Number>,
    /// Times that a person approved, rejected or sent back a version on which it gave a finding.
    pub decided: usize,
    /// Of those, the approvals.
    pub overruled: usize,
    #[serde(skip)]
    steps_to_mend: u32,
}

/// How a judge has fared.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct JudgeRecord {
    /// The model.
    pub model: String,
    /// Questions that it answered.
    pub answered: usize,
    /// Of those, the ones that a person answered too.
    pub decided: usize,
    /// Of those, the ones that the person answered otherwise.
    pub overruled: usize,
}

/// A finding by its rule and record.
#[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    rule: String,
    collection: Option<String>,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Recorded {
    findings: Vec<RecordedFinding>,
}

#[derive(Deserialize)]
struct RecordedFinding {
    #[serde(flatten)]
    mark: Mark,
    severity: String,
}

impl Environment {
    /// Judges every recorded step under the present manifest, frameworks and policies, with the
    /// materials and other outputs that it had. It records nothing.
    pub fn replay(&mut self) -> Result<Replay, Error> {
        let workspace = self.workspace()?;
        let present = Snapshot::new(workspace.0.capture()?);
        let rules =
            workspace.0.program.rules.iter().map(|rule| (rule.name.clone(), RuleRecord::default())).collect();
        let mut replayer = Replayer {
            recorded: Stages::default(),
            workspace: &workspace.0,
            present: &present.files,
            rules,
            replay: Replay { policy: present.policy(), ..Replay::default() },
        };
        // Stages of its own, since these are not the snapshots that their digests name.
        let (mut stages, mut refused) = (Stages::default(), None::<(_, String)>);
        self.read(|store, _| {
            stages.opinions = Arc::new(store.opinions()?);
            replayer.recorded.opinions = Arc::clone(&stages.opinions);
            replayer.replay.judges = judges(store)?;
            store.each_episode(|episode| {
                let digest = store.snapshot_digest(episode.workspace)?;
                if refused.as_ref().is_none_or(|(own, _)| *own != digest) {
                    refused = None;
                    let stage = stages.get(digest, episode.today, || {
                        store.snapshot(episode.workspace).map(|old| replayer.under_present_policy(old.files))
                    });
                    match stage {
                        Ok(stage) => return replayer.episode(store, stage, &episode),
                        Err(error) => refused = Some((digest, error.headline())),
                    }
                }
                replayer
                    .replay
                    .skipped
                    .extend(refused.iter().map(|(_, reason)| (episode.id.to_string(), reason.clone())));
                Ok(())
            })
        })?;
        Ok(replayer.finish())
    }
}

fn judges(store: &Store) -> Result<Vec<JudgeRecord>, Error> {
    let mut records = BTreeMap::<_, JudgeRecord>::new();
    store.each_hearing(|_, hearing| {
        let models: BTreeSet<_> = hearing.replies.iter().map(|reply| &reply.by).collect();
        for answer in models.into_iter().filter_map(|model| hearing.answer_of(model)) {
            let (record, person) = (records.entry(answer.by.clone()).or_default(), hearing.persons_answer());
            record.answered += 1;
            record.decided += usize::from(person.is_some());
            record.overruled += usize::from(person.is_some_and(|person| person.met != answer.met));
        }
    })?;
    Ok(records.into_iter().map(|(model, record)| JudgeRecord { model, ..record }).collect())
}

/// A step's verdict, its points, and the rules that give a finding.
type Judgement = (Verdict, Number, BTreeSet<String>);

fn judgement(report: &Report) -> Judgement {
    (report.verdict(), report.points(), report.findings().map(|finding| finding.rule).collect())
}

struct Replayer<'a> {
    /// Under the policies that the episodes had.
    recorded: Stages,
    workspace: &'a Definitions,
    present: &'a Files,
    rules: BTreeMap<String, RuleRecord>,
    replay: Replay,
}

impl Replayer<'_> {
    /// A collection that the snapshot has no file for is new, and is taken as it is now.
    fn under_present_policy(&self, mut files: Files) -> Files {
        files.retain(|name, _| !is_definition(name));
        let materials = self
            .workspace
            .feeds
            .iter()
            .zip(&self.workspace.program.collections)
            .filter(|(_, collection)| !collection.is_output);
        let new: Vec<_> = materials
            .map(|(feed, _)| feed)
            .filter(|feed| !feed.optional && !files.keys().any(|name| feed.pattern.matches(name)))
            .collect();
        let taken = self
            .present
            .iter()
            .filter(|(name, _)| is_definition(name) || new.iter().any(|feed| feed.pattern.matches(name)));
        files.extend(taken.map(|(name, bytes)| (name.clone(), bytes.clone())));
        files
    }

    fn episode(&mut self, store: &Store, stage: &mut Stage, episode: &EpisodeRow) -> Result<(), Error> {
        let scope = match Scope::new(&stage.workspace().program, &episode.task) {
            Ok(scope) => scope,
            Err(reason) => {
                self.replay.skipped.push((episode.id.to_string(), reason.message().to_owned()));
                return Ok(());
            }
        };
        let start = stage.read(store.outputs(episode.id, 0)?);
        let (mut since, mut fired, mut last, mut steps_changed) = (BTreeMap::new(), BTreeSet::new(), None, 0);
        let decisions = store.decisions(episode.id)?;
        for row in store.steps(episode.id)? {
            let decision = decisions.iter().rfind(|decision| decision.standing.step == row.step);
            let row = decision.map_or(row, |decision| decision.standing.clone());
            let recorded = store.report::<Recorded>(episode.id, row.step)?.findings;
            let outputs = store.outputs(episode.id, row.step)?;
            let old: BTreeSet<_> = recorded.iter().map(|each| each.mark.rule.clone()).collect();
            let then = (row.verdict, row.points.clone(), old.clone());
            let mut now = judgement(&stage.report(&scope, &start, &stage.read(outputs.clone())));
            if now != then && self.is_moved_by_answers(store, episode, outputs, [&then, &now]) {
                now = then.clone();
            }
            steps_changed += usize::from(now != then);
            let (new_verdict, new_points, new) = now;
            old.iter().for_each(|rule| self.rule(rule).fired += 1);
            new.iter().for_each(|rule| self.rule(rule).would_fire += 1);
            if let Some(action) =
                decision.map(|decision| decision.action).filter(|action| *action != Action::Answer)
            {
                let blocking = recorded.iter().filter(|each| each.severity != "warning");
                for rule in blocking.map(|each| &each.mark.rule).collect::<BTreeSet<_>>() {
                    self.rule(rule).decided += 1;
                    self.rule(rule).overruled += usize::from(action == Action::Approve);
                }
            }
            self.follow_mending(
                &mut since,
                recorded.into_iter().map(|finding| finding.mark).collect(),
                row.step,
            );

            self.replay.steps += 1;
            last = Some(ReplayChange {
                episode: episode.id.to_string(),
                task: episode.task.id.clone(),
                state: row.state,
                verdict: row.verdict,
                new_verdict,
                points: row.points,
                new_points,
                added: new.difference(&old).cloned().collect(),
                removed: old.difference(&new).cloned().collect(),
                steps_changed,
            });
            fired.extend(old);
        }
        since.keys().for_each(|mark| self.rule(&mark.rule).unmended += 1);
        fired.iter().for_each(|rule| self.rule(rule).episodes += 1);
        self.replay.episodes += 1;
        self.replay.changes.extend(last.filter(|_| steps_changed > 0));
        Ok(())
    }

    /// Whether a step differs from its record only by answers that came after it, as it would under its own policy.
    fn is_moved_by_answers(
        &mut self,
        store: &Store,
        episode: &EpisodeRow,
        outputs: Files,
        [then, now]: [&Judgement; 2],
    ) -> bool {
        let rules = &self.workspace.program.rules;
        let heeds_answers =
            |name: &String| rules.iter().any(|rule| rule.name == *name && rule.layer > Layer::Assertion);
        if self.recorded.opinions.answers.is_empty()
            || !then.2.symmetric_difference(&now.2).all(heeds_answers)
        {
            return false;
        }
        // An old policy may no longer load.
        let again = || {
            let stage = self.recorded.of(store, episode).ok().filter(|stage| stage.asks_questions)?;
            let scope = Scope::new(&stage.workspace().program, &episode.task).ok()?;
            let [start, current] =
                [store.outputs(episode.id, 0).ok()?, outputs].map(|files| stage.read(files));
            Some(judgement(&stage.report(&scope, &start, &current)))
        };
        again().as_ref() == Some(now)
    }

    /// `since` holds each finding that is not mended, with its first step.
    fn follow_mending(&mut self, since: &mut BTreeMap<Mark, u32>, findings: BTreeSet<Mark>, step: u32) {
        // No rule runs on a record that is missing or broken, so its findings are hidden, not mended.
        let hidden: BTreeSet<_> = findings
            .iter()
            .filter(|mark| Flaw::hides_rules(&mark.rule))
            .map(|mark| (&mark.collection, &mark.key))
            .collect();
        let is_gone = |mark: &Mark, _: &mut u32| {
            !findings.contains(mark)
                && (Flaw::hides_rules(&mark.rule) || !hidden.contains(&(&mark.collection, &mark.key)))
        };
        for (mark, first) in since.extract_if(.., is_gone) {
            let record = self.rule(&mark.rule);
            (record.mended, record.steps_to_mend) = (record.mended + 1, record.steps_to_mend + step - first);
        }
        findings.into_iter().for_each(|mark| _ = since.entry(mark).or_insert(step));
    }

    fn rule(&mut self, name: &str) -> &mut RuleRecord {
        self.rules.entry(name.to_owned()).or_default()
    }

    fn finish(mut self) -> Replay {
        let is_lost =
            |change: &ReplayChange| change.state == State::Accepted && change.new_verdict == Verdict::Reject;
        self.replay.changes.sort_by_key(|change| {
            (
                !is_lost(change),
                change.verdict == change.new_verdict,
                change.episode.len(),
                change.episode.clone(),
            )
        });
        let finished = |(rule, record): (String, RuleRecord)| {
            let mean = Number::from(i64::from(record.steps_to_mend))
                .div(&(record.mended as i64).into())
                .and_then(|mean| mean.round(2));
            RuleRecord { rule, mean_steps_to_mend: mean.ok(), ..record }
        };
        Replay {
            newly_rejected: self.replay.changes.iter().filter(|change| is_lost(change)).count(),
            rules: self.rules.into_iter().map(finished).collect(),
            ..self.replay
        }
    }
}
