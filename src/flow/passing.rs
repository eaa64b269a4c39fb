//! The gate itself: what happens to a node when its episode ends, or is decided.

use super::board::Board;
use super::run::{Run, refusal};
use super::{Deliverable, EventKind, limits};
use crate::diagnostic::{clip, one_line};
use crate::engine::version_digest;
use crate::episode::{Appraisal, Stage, Subject, now};
use crate::store::flows::{Event, NodeEpisode, Registration};
use crate::store::{EpisodeId, EpisodeRow, State, Store};
use crate::workspace::Files;
use crate::{Error, Finding};

/// Findings that are quoted to the stage that gets the work back.
const QUOTED_FINDINGS: usize = 20;

/// What moves an episode.
#[derive(Clone, Copy)]
pub enum Cause<'a> {
    Agent,
    /// Answers to its questions, which stand whatever becomes of the node.
    Answers,
    Approval(&'a str),
}

/// Where an episode is about to be left, with its last version laid on the stage.
pub struct Outcome<'a> {
    pub state: State,
    pub why: Option<String>,
    pub cause: Cause<'a>,
    pub stage: &'a Stage,
    pub appraisal: &'a Appraisal,
    pub outputs: &'a Files,
}

/// Gives the state that the episode may take, and why it waits. If that passes a node, it is registered.
///
/// INVARIANT: whatever ends or decides an episode calls this in the same transaction, before it settles.
pub fn pass_gate(
    store: &Store,
    episode: &EpisodeRow,
    outcome: Outcome<'_>,
) -> Result<(State, Option<String>), Error> {
    if !outcome.stage.gate.is_node || matches!(outcome.state, State::Open | State::Rejected) {
        return Ok((outcome.state, outcome.why));
    }
    let elsewhere = || {
        let message = format!("episode {} belongs to a run that is not in this store", episode.id);
        refusal("unknown_run", message, "finish it in the store where it began")
    };
    let node = store.node_episode(episode.id)?.ok_or_else(elsewhere)?;
    let run = Run::find(store, &node.run)?;
    let at = run.stage(&node.stage)?;
    let stage = &run.stages()[at];
    if let Err(obstacle) =
        check_current(&Board::around(store, &run, at, &node.key)?, at, &node, outcome.cause)
    {
        let Cause::Answers = outcome.cause else { return Err(obstacle) };
        return Ok((State::Waiting, outcome.why.or_else(|| Some(obstacle.headline()))));
    }
    // Where the role names nobody, any person may approve.
    if let (Cause::Approval(person), Some(role)) = (outcome.cause, &stage.gate.approval)
        && run.terms.workflow.roles.get(role).is_some_and(|holders| !holders.is_empty())
    {
        run.check_holds(role, person)?;
    }
    let report = &outcome.appraisal.graded.report;
    let fired: Vec<Finding> = report.findings().filter(|own| stage.watched().contains(&own.rule)).collect();
    let has_rounds = fired.is_empty() || run.rounds_left(store, at, &node.key)? > 0;
    if !has_rounds && !matches!(outcome.cause, Cause::Approval(_)) {
        let why = || format!("`{}` would send the work back, but no round is left", fired[0].rule);
        return Ok((State::Waiting, outcome.why.or_else(|| Some(why()))));
    } else if outcome.state == State::Waiting || outcome.appraisal.unanswered.is_some() {
        return Ok((outcome.state, outcome.why));
    }

    let subjects = outcome.appraisal.graded.subjects.iter();
    let deliverables: Vec<_> = subjects.map(|(subject, _)| deliverable(&outcome, subject)).collect();
    check_plans(&run, at, &deliverables)?;
    let NodeEpisode { key, inputs, tools, .. } = node;
    let registration = Some(Registration { episode: episode.id, inputs, tools, deliverables });
    let (kind, author) = (EventKind::Passed, episode.agent.clone());
    store.put_event(run.at(at), &key, &Event { kind, author, at: now(), why: None, registration })?;
    if has_rounds && !fired.is_empty() {
        send_back_for(store, &run, (at, &key), &episode.agent, &fired)?;
    }
    Ok((outcome.state, outcome.why))
}

#[cfg(feature = "client")]
impl crate::Environment {
    /// Whether this is a node's episode that could not pass now, however good its work.
    pub(crate) fn is_superseded(&mut self, episode: EpisodeId) -> Result<bool, Error> {
        self.read(|store, _| {
            let Some(node) = store.node_episode(episode)? else { return Ok(false) };
            let run = Run::find(store, &node.run)?;
            let at = run.stage(&node.stage)?;
            Ok(check_current(&Board::around(store, &run, at, &node.key)?, at, &node, Cause::Agent).is_err())
        })
    }
}

fn check_current(board: &Board<'_>, at: usize, opened: &NodeEpisode, cause: Cause<'_>) -> Result<(), Error> {
    let (name, id) = (board.run.stages()[at].node_name(&opened.key), opened.episode);
    let what = match board.node(at, &opened.key) {
        None => "is no longer in the plan",
        Some(node) if node.turn() != opened.turn && node.passed().is_some() => {
            "was passed by another episode"
        }
        Some(node) if node.turn() != opened.turn => "has moved on to another round",
        Some(node) if node.inputs.is_none() => return board.check_follows(at, Some(&opened.key)),
        Some(node) if node.inputs.as_ref() != Some(&opened.inputs) => "builds on work that has changed",
        Some(_) => return Ok(()),
    };
    let help = match cause {
        Cause::Agent => format!("`iwe flow --run {}` says what is next", opened.run),
        _ => "reject it, which voids its payment".to_owned(),
    };
    Err(refusal("stale", format!("episode {id} cannot pass: `{}` {what}", clip(&name)), help))
}

fn deliverable(outcome: &Outcome<'_>, subject: &Subject) -> Deliverable {
    let (program, collection) = (outcome.stage.judged.program(), subject.collection);
    // A document is keyed by its file, and has more in it than its record.
    let of_file = outcome.outputs.get(&subject.name).map(|bytes| blake3::hash(bytes));
    let of_record =
        || Some(version_digest(program, collection, &outcome.stage.present(subject).first()?.value()));
    Deliverable {
        collection: program.collections[collection].name.clone(),
        key: subject.name.clone(),
        digest: of_file.or_else(of_record).map(|digest| digest.to_string()).unwrap_or_default(),
    }
}

/// An empty plan would take the work past the gates of its nodes.
fn check_plans(run: &Run, at: usize, deliverables: &[Deliverable]) -> Result<(), Error> {
    let stages = run.stages();
    for (other, stage) in stages.iter().enumerate().skip(at + 1) {
        let Some(plan) = stage.for_each.as_ref().filter(|_| run.graph.planner(other) == Some(at)) else {
            continue;
        };
        let count = deliverables.iter().filter(|own| own.collection == *plan).count();
        if !(1..=limits::NODES).contains(&count) {
            let message = format!("`{plan}` has {count} records for `{}` to fan out over", stage.id);
            return Err(refusal("plan", message, format!("a stage has 1 to {} nodes", limits::NODES)));
        }
    }
    Ok(())
}

/// A finding on a record of the earlier stage's plan, or on a node's deliverable, reopens that node alone.
fn send_back_for(
    store: &Store,
    run: &Run,
    from: (usize, &str),
    by: &str,
    fired: &[Finding],
) -> Result<(), Error> {
    let (board, (target, _)) = (Board::whole(store, run)?, run.way_back(from.0)?);
    let mut owners = foldhash::HashMap::default();
    for node in &board.lanes[target].nodes {
        let delivered = node.last_pass().into_iter().flat_map(|(_, own)| &own.deliverables);
        let planned = run.stages()[target].for_each.as_ref().map(|plan| (plan, &node.key));
        let records = delivered.map(|own| (&own.collection, &own.key)).chain(planned);
        owners.extend(records.map(|record| (record, node.key.as_str())));
    }
    let owner =
        |finding: &Finding| owners.get(&finding.collection.as_ref().zip(finding.key.as_ref())?).copied();
    let keys = fired.iter().map(owner).collect::<Option<_>>().unwrap_or_default();
    let line = |own: &Finding| format!("{}: {}", own.rule, one_line(&own.message));
    let why: Vec<_> = fired.iter().take(QUOTED_FINDINGS).map(line).collect();
    board.send_back(store, from, keys, by, &why.join("\n"))
}

/// Refuses one who has worked in the episode's run, who would approve it or answer its questions.
pub fn check_outsider(store: &Store, episode: EpisodeId, person: &str) -> Result<(), Error> {
    let Some(node) = store.node_episode(episode)? else { return Ok(()) };
    let run = Run::find(store, &node.run)?;
    for at in 0..run.stages().len() {
        if store.has_worked_on(run.at(at), None, person)? {
            let message = format!("`{}` has worked in this run, and cannot approve its stages", clip(person));
            return Err(refusal("own_work", message, "someone else must approve"));
        }
    }
    Ok(())
}
