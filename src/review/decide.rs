//! A person's decision on an episode that waits, and a judge's late answers.

use std::collections::BTreeSet;

use serde::Serialize;

use super::asking::{Progress, ask};
use super::frozen::Frozen;
use super::queue::waiting;
use crate::diagnostic::{Diagnostic, clip, listing, plural};
use crate::engine::{Answers, Reviewed, rule_digest, version_digest};
use crate::episode::{Appraisal, Stage, check_name, find_episode, merit};
use crate::flow::{Cause, Outcome, check_outsider, pass_gate};
use crate::ledger::{self, Payment};
use crate::store::{
    Action, DecisionId, DecisionRow, EpisodeId, EpisodeRow, NewReply, RecordedAnswer, State, StepRow, Store,
    is_same_name,
};
use crate::{Environment, Error, Number, Severity, Verdict};

/// Bytes of a note.
const LONGEST_NOTE: usize = 64 << 10;

/// What a person makes of an episode that waits.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decision {
    action: Action,
    by: String,
    note: Option<String>,
    answers: Vec<(String, bool)>,
    step: Option<u32>,
    roles: Option<Vec<String>>,
}

/// A decision as it is kept.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RecordedDecision {
    /// The step whose version it is bound to.
    pub step: u32,
    /// What was done.
    pub decision: Action,
    /// Who did it. `None` where a judge's answers settled it.
    pub by: Option<String>,
    /// When, in RFC 3339.
    pub at: String,
    /// Why.
    pub note: Option<String>,
    /// Where it left the episode.
    pub state: State,
    /// The episode's return after it.
    #[serde(rename = "return")]
    pub total: Number,
}

/// What came of a decision.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Decided {
    /// The episode's id.
    pub episode: String,
    /// The decision.
    #[serde(flatten)]
    pub decision: RecordedDecision,
    /// `Review` unless the episode is now accepted or rejected.
    pub verdict: Verdict,
    /// What it earns now.
    pub payment: Payment,
}

impl Decision {
    /// A decision in the name of `by`.
    pub fn new(action: Action, by: impl Into<String>) -> Self {
        Self { action, by: by.into(), note: None, answers: Vec::new(), step: None, roles: None }
    }

    /// Says why.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// Answers a question, named by its id or its criterion. This goes before any judge's answer.
    pub fn answer(mut self, question: impl Into<String>, met: bool) -> Self {
        self.answers.push((question.into(), met));
        self
    }

    /// Refuses the decision unless the episode still waits at this step, which is the version that was seen.
    /// It is required where somebody else was the last to send the work back.
    pub fn at_step(self, step: u32) -> Self {
        Self { step: Some(step), ..self }
    }

    /// Refuses the decision if a rule calls for a role that is not among these.
    pub fn in_roles(self, roles: Vec<String>) -> Self {
        Self { roles: Some(roles), ..self }
    }

    fn check(&self, episode: &EpisodeRow, last: &StepRow) -> Result<(), Diagnostic> {
        check_name("a reviewer", &self.by)?;
        let id = episode.id;
        let refusal = if last.state == State::Open {
            Diagnostic::error("not_waiting", format!("episode {id} is open, so there is nothing to decide"))
        } else if !last.is_queued() {
            Diagnostic::error("not_waiting", format!("episode {id} is {} already", last.state))
                .with_help(format!("`iwe show --episode {id}` says how it came to be"))
        } else if let Some(step) = self.step.filter(|step| *step != last.step) {
            Diagnostic::error(
                "other_version",
                format!("episode {id} waits at step {}, not {step}", last.step),
            )
            .with_help("look at that version before you decide".to_owned())
        } else if is_same_name(&self.by, &episode.agent) {
            Diagnostic::error(
                "own_work",
                format!("`{}` did this work, and cannot decide on it", clip(&self.by)),
            )
        } else if self.action == Action::Answer && self.answers.is_empty() {
            Diagnostic::error("usage", "approve, reject, revise, or answer a question")
        } else if self.note.as_ref().is_some_and(|note| note.len() > LONGEST_NOTE) {
            Diagnostic::error("usage", format!("a note is at most {} KiB", LONGEST_NOTE >> 10))
        } else {
            return Ok(());
        };
        Err(refusal)
    }

    /// Somebody else may have sent the work back since this person saw it, and it is then another version.
    fn check_seen(&self, id: EpisodeId, last: &StepRow, earlier: &[DecisionRow]) -> Result<(), Diagnostic> {
        let sender =
            earlier.iter().rfind(|row| row.action == Action::Revise).and_then(|row| row.person.as_ref());
        let Some(sender) = sender.filter(|sender| self.step.is_none() && !is_same_name(sender, &self.by))
        else {
            return Ok(());
        };
        let message = format!("`{}` sent episode {id} back, and it has been submitted again", clip(sender));
        let help =
            format!("look at it with `iwe review --episode {id}`, and decide with `--step {}`", last.step);
        Err(Diagnostic::error("other_version", message).with_help(help))
    }

    /// `roles` were called for before its answers, which may not dismiss them.
    fn check_against(
        &self,
        Appraisal { graded, unanswered, .. }: &Appraisal,
        roles: Vec<String>,
    ) -> Result<(), Diagnostic> {
        let called: BTreeSet<_> =
            graded.report.findings().filter_map(|finding| finding.reviewer).chain(roles).collect();
        if let Some(role) = self.roles.as_ref().and_then(|own| called.iter().find(|role| !own.contains(role)))
        {
            return Err(Diagnostic::error("other_role", format!("this is for `{}` to decide", clip(role))));
        } else if self.action != Action::Approve {
            return Ok(());
        } else if let Some(error) =
            graded.report.findings().find(|finding| finding.severity == Severity::Error)
        {
            let message =
                format!("an approval cannot override the error of `{}`: {}", error.rule, error.message);
            return Err(
                Diagnostic::error("has_errors", message).with_help("send it back, or reject it".to_owned())
            );
        }
        let Some(open) = unanswered.as_ref().map(|unanswered| &unanswered.questions) else { return Ok(()) };
        let names = listing(open.iter().map(|each| format!("{} ({})", each.id, each.criterion)));
        let message =
            format!("an approval needs an answer to {}: {names}", plural(open.len(), "more question"));
        let help = "answer each with `--yes` or `--no`, or ask a judge with `iwe review --judge`".to_owned();
        Err(Diagnostic::error("unanswered", message).with_help(help))
    }
}

impl From<DecisionRow> for RecordedDecision {
    fn from(DecisionRow { action, person, note, standing }: DecisionRow) -> Self {
        let StepRow { step, at, state, total, .. } = standing;
        Self { step, decision: action, by: person, at, note, state, total }
    }
}

impl Environment {
    /// Decides on the frozen version of an episode that waits. A refused decision changes nothing.
    ///
    /// It is for people: no surface that an agent can reach may offer it.
    pub fn decide(&mut self, episode: &str, decision: &Decision) -> Result<Decided, Error> {
        // Loading a stage can be slow, so it is not done while others wait to write.
        let episode = self.read(|store, stages| {
            let episode = find_episode(store, episode)?;
            decision.check(&episode, &store.last_step(episode.id)?)?;
            stages.of(store, &episode).map(|_| episode)
        })?;
        self.write(|store, stages| {
            let last = store.last_step(episode.id)?;
            decision.check(&episode, &last)?;
            decision.check_seen(episode.id, &last, &store.decisions(episode.id)?)?;
            if decision.action == Action::Approve || !decision.answers.is_empty() {
                check_outsider(store, episode.id, &decision.by)?;
            }
            let mut frozen = Frozen::new(store, stages, &episode, store.outputs(episode.id, last.step)?)?;
            let answers = frozen.answers(&decision.answers, decision.note.as_deref().unwrap_or_default())?;
            let appraisal = frozen.appraise(store, answers.clone())?;
            decision.check_against(&appraisal, waiting(store, &episode)?.roles)?;

            let (id, decided) = record(store, frozen.stage, &episode, &last, &appraisal, Some(decision))?;
            for (question, opinion) in answers {
                let (by, met, at) = (decision.by.clone(), Some(opinion.met), &decided.decision.at);
                let reply = RecordedAnswer { by, is_person: true, met, reason: opinion.reason };
                store.put_reply(NewReply {
                    question,
                    reply: &reply,
                    decision: Some(id),
                    tokens: [0, 0],
                    at,
                })?;
            }
            record_versions(store, id, frozen.stage, &appraisal, decision.action)?;
            Ok(decided)
        })
    }

    /// Puts the open questions of every episode that waits to the judge, and settles those that this
    /// or any earlier answer moves. `progress` gets the episodes done, and their number.
    pub fn judge_waiting(&mut self, progress: Progress<'_>) -> Result<Vec<Decided>, Error> {
        let (judge, queue, mut settled) =
            (self.required_judge()?, self.read(|store, _| store.queue())?, Vec::new());
        for (done, id) in (1..).zip(&queue) {
            let (store, stages) = self.parts()?;
            let (episode, last) = (find_episode(store, &id.to_string())?, store.last_step(*id)?);
            let mut frozen = Frozen::new(store, stages, &episode, store.outputs(*id, last.step)?)?;
            let economy = frozen.stage.workspace().manifest.economy.as_ref();
            ask(store, &*judge, economy, &frozen.queries, &mut |_, _| ())?;
            settled.extend(store.write(|store| {
                let (now, appraisal) = (store.last_step(*id)?, frozen.appraise(store, Answers::default())?);
                let open = |row: &StepRow| serde_json::json!([row.unanswered, row.points]);
                let moves =
                    now.is_queued() && now.step == last.step && open(&now) != open(&appraisal.opening());
                moves
                    .then(|| Ok(record(store, frozen.stage, &episode, &now, &appraisal, None)?.1))
                    .transpose()
            })?);
            progress(done, queue.len());
        }
        Ok(settled)
    }
}

/// Without a decision, it records the effect of a judge's answers.
fn record(
    store: &Store,
    stage: &Stage,
    episode: &EpisodeRow,
    last: &StepRow,
    appraisal: &Appraisal,
    decision: Option<&Decision>,
) -> Result<(DecisionId, Decided), Error> {
    let (action, manifest) = (decision.map_or(Action::Answer, |own| own.action), &stage.workspace().manifest);
    let state = match action {
        Action::Approve => State::Accepted,
        Action::Reject => State::Rejected,
        Action::Revise => State::Open,
        Action::Answer if last.why.is_some() => State::Waiting,
        Action::Answer => appraisal.ending(last),
    };
    let cause =
        decision.filter(|_| action == Action::Approve).map_or(Cause::Answers, |own| Cause::Approval(&own.by));
    let (why, outputs) =
        (last.why.clone().filter(|_| state != State::Open), &store.outputs(episode.id, last.step)?);
    let (state, why) = pass_gate(store, episode, Outcome { state, why, cause, stage, appraisal, outputs })?;
    let standing = StepRow {
        why,
        reopened: if state == State::Open { last.step } else { last.reopened },
        ..appraisal.after(last, state, &store.starting_points(episode.id)?, &manifest.rewards.hitl)
    };
    let (person, note) = (decision.map(|own| own.by.clone()), decision.and_then(|own| own.note.clone()));
    let row = DecisionRow { action, person, note, standing };
    let id = store.put_decision(episode.id, &row, &appraisal.graded.report.to_json())?;
    let payment = ledger::settle(store, manifest.economy.as_ref(), episode, &merit(store, episode.id)?)?;
    Ok((
        id,
        Decided { episode: episode.id.to_string(), decision: row.into(), verdict: state.verdict(), payment },
    ))
}

fn record_versions(
    store: &Store,
    decision: DecisionId,
    stage: &Stage,
    appraisal: &Appraisal,
    action: Action,
) -> Result<(), Error> {
    let program = stage.judged.program();
    for (subject, outcome) in &appraisal.graded.subjects {
        let [record] = &stage.present(subject)[..] else { continue };
        let called = outcome.failures.iter().filter(|failure| failure.severity == Severity::Review);
        let reviewed = match action {
            Action::Approve => Reviewed::Approved(
                called.map(|each| rule_digest(program, each.rule(), outcome.score)).collect(),
            ),
            Action::Reject => Reviewed::Rejected,
            Action::Revise | Action::Answer => return Ok(()),
        };
        store.put_version(
            decision,
            version_digest(program, subject.collection, &record.value()),
            &reviewed,
        )?;
    }
    Ok(())
}
