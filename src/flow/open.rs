//! Opens a node: an episode of a task made from its stage.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::board::{Board, Standing};
use super::run::{Run, refusal};
use super::{Stage, limits, view};
use crate::diagnostic::{Diagnostic, clip, one_line};
use crate::episode::{self, Gate, Opening, Subject, check_name, find_episode, still_open};
use crate::facts::Record;
use crate::materials::Bytes;
use crate::policy::{CollectionId, Program};
use crate::store::flows::NodeEpisode;
use crate::store::{Snapshot, Store};
use crate::workspace::{Files, OUTPUTS, is_definition, is_output};
use crate::{Environment, Error, Layer, Number, Severity, Started, Subjects, Task, Workspace, templates};

/// The terms on which a node opens. They are worked out again in the transaction that opens it.
#[derive(PartialEq)]
struct Ticket {
    turn: u32,
    inputs: String,
    plan: u32,
    price: Option<Number>,
}

/// What a node's episode is made from.
struct Sources {
    /// The workspace as the run began.
    began: Files,
    layers: Vec<Files>,
    previous: Option<Files>,
    resumes: bool,
    notes: Vec<Note>,
    rounds_left: u32,
}

#[derive(Serialize)]
struct Note {
    by: String,
    why: String,
}

impl Environment {
    /// Opens an episode on a node, named `STAGE` or `STAGE:KEY`, if all that it builds on has passed and the
    /// agent may work on it. It is then stepped and submitted as any other. Materials are read as they are now.
    pub fn open_node(&mut self, run: &str, node: &str, agent: &str) -> Result<Started, Error> {
        let (run, at, key, ticket, sources) = self.read(|store, _| {
            let run = Run::find(store, run)?;
            let (board, at, key) = Board::for_node(store, &run, node)?;
            let (ticket, sources) =
                (Ticket::new(store, &board, at, key, agent)?, Sources::new(store, &board, at)?);
            Ok((run, at, key, ticket, sources))
        })?;
        let (present, stage) = (self.workspace()?, &run.stages()[at]);
        let fixed = Workspace::from_files(sources.began.clone())?;
        let is_fixed = |name: &String| is_definition(name) || is_output(name);
        let mut files = view::base(&fixed.0, &run.terms.workflow, sources.began.clone());
        files.retain(|name, _| is_fixed(name));
        files.extend(present.0.capture()?.into_iter().filter(|(name, _)| !is_fixed(name)));
        let mut files = view::overlay(&fixed.0, files, &sources.layers, |_| true)?;
        files.extend([gate(&run, &fixed.0.program, at, key).file()]);

        let plan = stage.for_each.as_ref().and_then(|plan| fixed.0.program.collection_named(plan));
        let is_own = |subject: &Subject| Some(subject.collection) != plan || subject.name == key;
        let inputs = view::overlay(&fixed.0, Files::new(), &sources.layers, is_own)?;
        let previous = sources.previous.iter().flatten().filter(|_| !sources.resumes);
        let renamed =
            |folder, (name, bytes): (&String, &_)| (name.replacen(OUTPUTS, folder, 1), Clone::clone(bytes));
        let handouts = inputs.iter().map(|file| renamed("inputs", file));
        let mut handouts: Files = handouts.chain(previous.map(|file| renamed("previous", file))).collect();
        let (snapshot, today) = (Snapshot::new(files), run.day(self)?);
        if let Some(plan) = plan.filter(|_| run.graph.planner(at).is_none()) {
            let judged = self.stages().get(snapshot.digest(), today, || Ok(snapshot.files.clone()))?;
            handouts.extend([own_record(judged, plan, key)]);
        }

        let prompt = prompt(&run, &fixed.0.program, at, key, &sources);
        let opening = Opening {
            task: Task { prompt, value: ticket.price.clone(), ..stage.task(&run.row.id, key) },
            agent,
            today,
            snapshot,
            start: sources.previous.filter(|_| sources.resumes),
            handouts,
        };
        self.open(&present, opening, |store, episode| {
            let (board, ..) = Board::for_node(store, &run, node)?;
            if Ticket::new(store, &board, at, key, agent)? != ticket {
                return Err(refusal("stale", format!("`{}` changed just now", clip(node)), "open it again"));
            }
            let Ticket { turn, inputs, plan, .. } = ticket;
            let (run, tools, stage) = (run.row.id.clone(), stage.tools.clone(), stage.id.clone());
            let (key, agent) = (key.to_owned(), agent.to_owned());
            store.put_node_episode(&NodeEpisode {
                episode,
                run,
                stage,
                key,
                agent,
                turn,
                inputs,
                plan,
                tools,
            })
        })
    }

    /// Adds to the tools that are registered if this open episode passes, and gives them all.
    pub fn declare_tools(&mut self, episode: &str, tools: &[String]) -> Result<Vec<String>, Error> {
        tools.iter().try_for_each(|tool| check_name("a tool", tool))?;
        let id = self.read(|store, _| find_episode(store, episode))?.id;
        self.write(|store, _| {
            still_open(id, &store.last_step(id)?)?;
            let outside = || Diagnostic::error("usage", format!("episode {id} belongs to no run"));
            let declared = store.node_episode(id)?.ok_or_else(outside)?.tools;
            let all: Vec<_> =
                declared.iter().chain(tools).collect::<BTreeSet<_>>().into_iter().cloned().collect();
            if all.len() > limits::TOOLS {
                return Err(Diagnostic::error(
                    "limit",
                    format!("an episode has at most {} tools", limits::TOOLS),
                )
                .into());
            }
            store.set_tools(id, &all).map(|()| all)
        })
    }
}

/// A node's record in a plan that no stage delivers.
fn own_record(stage: &episode::Stage, collection: CollectionId, key: &str) -> (String, Bytes) {
    let program = &stage.workspace().program;
    let records = stage.original(&Subject {
        collection,
        key: program.key_from_text(collection, key),
        name: key.to_owned(),
    });
    let json = serde_json::json!(records.iter().map(Record::value).collect::<Vec<_>>());
    (
        format!("inputs/{}.record.json", program.collections[collection].name),
        format!("{json:#}\n").into_bytes().into(),
    )
}

impl Ticket {
    fn new(store: &Store, board: &Board<'_>, at: usize, key: &str, agent: &str) -> Result<Self, Error> {
        let (run, node) = (board.run, &board.lanes[at].nodes[0]);
        let (stage, id) = (&run.stages()[at], run.stages()[at].task(&run.row.id, key).id);
        board.check_follows(at, Some(key))?;
        if node.passed().is_some() {
            let message = format!("`{}` has passed", clip(&stage.node_name(key)));
            return Err(refusal("passed", message, "it opens again if it is sent back, or after `--redo`"));
        }
        run.check_may_work(store, at, key, agent)?;

        // Even where each agent is paid, a later round is not.
        let is_unpaid = store.payment_for(&id, None)?.is_none();
        let (mut price, mut plan) = (stage.value.clone().filter(|_| is_unpaid), 0);
        if let Some(fan) = &board.lanes[at].fan {
            // Neither padding a plan nor renaming its records may raise what the stage pays.
            let priced = board.plan(at, fan, store.first_plan(run.at(at))?).1;
            let is_priced = priced.iter().any(|record| record.key == key);
            price = price.filter(|_| is_priced).and_then(|price| share(&price, priced.len()));
            plan = board.plan(at, fan, None).0;
        }
        Ok(Self { turn: node.turn(), inputs: node.inputs.clone().unwrap_or_default(), plan, price })
    }
}

/// Rounded down to the six places of a payment, so that the shares never add up to more.
fn share(price: &Number, nodes: usize) -> Option<Number> {
    let nodes = Number::from(nodes as i64);
    let share = price.div(&nodes).and_then(|share| share.round(6)).ok()?;
    Some(if share.mul(&nodes).ok()? > *price { share.minus(&Number::scaled(1, 6)) } else { share })
}

impl Sources {
    fn new(store: &Store, board: &Board<'_>, at: usize) -> Result<Self, Error> {
        let (run, node) = (board.run, &board.lanes[at].nodes[0]);
        let (stage, earlier, last) = (&run.stages()[at], run.graph.ancestors(at), node.last_pass());
        let reworks = |other: &usize| {
            run.stages()[*other].deliverables.keys().any(|name| stage.deliverables.contains_key(name))
        };
        // Starting from its own last version would undo what an earlier stage has changed since.
        let is_outdated = last.is_some_and(|(_, own)| Some(&own.inputs) != node.inputs.as_ref())
            && earlier.iter().any(reworks);
        Ok(Self {
            began: store.snapshot(run.row.workspace)?.files,
            layers: view::layers(store, board, earlier.into_iter())?,
            previous: last.map(|(_, own)| view::files_of(store, own)).transpose()?,
            resumes: !stage.blank && !is_outdated,
            notes: notes(node),
            rounds_left: run.rounds_left(store, at, &node.key)?,
        })
    }
}

/// What has been said to the node since it last passed.
fn notes(node: &Standing) -> Vec<Note> {
    let since = node.last_pass().map_or(0, |(turn, _)| turn as usize);
    let said = node.events[since..].iter();
    said.filter_map(|event| Some(Note { by: event.author.clone(), why: event.why.clone()? })).collect()
}

fn gate(run: &Run, program: &Program, at: usize, key: &str) -> Gate {
    let (stages, stage) = (run.stages(), &run.stages()[at]);
    let rules_of = |at: usize| &stages[at].gate.rules;
    let counted: BTreeSet<_> = run.graph.ancestors(at).into_iter().chain([at]).flat_map(rules_of).collect();
    let named: BTreeSet<_> = (0..stages.len()).flat_map(rules_of).collect();
    let blocking =
        program.rules.iter().filter(|rule| rule.severity != Severity::Warning).map(|rule| &rule.name);

    let mut own = BTreeMap::<_, BTreeSet<_>>::new();
    if let Some((fan, plan)) = run.graph.fan(at).zip(stage.for_each.clone()) {
        own.entry(plan).or_default().insert(key.to_owned());
        for (collection, subjects) in
            fan.own.iter().chain([&at]).flat_map(|at| stages[*at].task("", key).subjects)
        {
            if let Subjects::Keys(keys) = subjects {
                own.entry(collection).or_default().extend(keys);
            }
        }
    }
    Gate {
        is_node: true,
        rules: stage.gate.rules.clone(),
        deferred: blocking.filter(|name| named.contains(name) && !counted.contains(name)).cloned().collect(),
        watched: stage.watched().to_vec(),
        own,
        approval: stage.gate.approval.clone(),
    }
}

fn prompt(run: &Run, program: &Program, at: usize, key: &str, sources: &Sources) -> String {
    #[derive(Serialize)]
    struct Prompt<'a> {
        prompt: String,
        stage: &'a Stage,
        key: &'a str,
        rules: Vec<[&'a str; 2]>,
        notes: &'a [Note],
        rounds_left: u32,
    }
    let (stage, key) = (&run.stages()[at], &*one_line(key));
    let rules = program
        .rules
        .iter()
        .filter(|rule| rule.layer <= Layer::Assertion && stage.gate.rules.contains(&rule.name));
    let rules =
        rules.map(|rule| [&*rule.name, if rule.intent.is_empty() { &rule.gist } else { &rule.intent }]);
    let (prompt, notes, rounds_left) = (stage.fill(&stage.prompt, key), &sources.notes, sources.rounds_left);
    templates::render("flow-node", Prompt { prompt, stage, key, rules: rules.collect(), notes, rounds_left })
}
