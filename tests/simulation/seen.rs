//! What a store has at the end, read through the product.

use std::collections::BTreeMap;
use std::fs;

use iwe::ledger::{Line, Statement};
use iwe::{EpisodeHistory, Payment, State};
use serde::Deserialize;

use crate::world::{Record, World, node_in};

pub struct Seen {
    /// By their ids here.
    pub episodes: BTreeMap<String, Episode>,
    /// Their ids here, by their names in every store.
    pub ids: BTreeMap<String, String>,
    pub runs: Vec<Status>,
    pub accounts: Vec<Statement>,
    pub judge_costs: Vec<Line>,
    pub judge_replies: usize,
    /// What `iwe ledger --verify` says.
    pub discrepancies: Vec<String>,
}

pub struct Episode {
    pub uid: String,
    pub all: EpisodeHistory,
    /// By step: the mark of the work that it judged. `None` for what the episode started with.
    pub marks: Vec<Option<String>>,
    /// Its payment, while it is in the review queue.
    pub queued: Option<Payment>,
    /// The subjects of a node that passed as it started.
    pub untouched: Vec<Record>,
    pub has_wrong_brief: bool,
}

#[derive(Deserialize)]
pub struct Status {
    pub run: String,
    pub done: bool,
    pub nodes: Vec<Node>,
    pub next: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub struct Node {
    pub node: String,
    pub stage: String,
    pub state: String,
    pub events: Vec<Event>,
}

#[derive(Clone, Deserialize)]
pub struct Event {
    pub kind: String,
    pub why: Option<String>,
    pub episode: Option<String>,
}

impl Seen {
    pub fn read(world: &World, store: usize) -> Self {
        let (mut environment, sql) = (world.environment(store, false), world.sql(store));
        let mut select = sql.prepare("SELECT uid, 'e' || id FROM episodes").unwrap();
        let ids: BTreeMap<String, String> =
            select.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
        let queue = environment.reviews().unwrap_or_default();
        let mut read = |(uid, id): (&String, &String)| {
            let (all, mut marks) = (environment.history(id).unwrap(), Vec::<Option<String>>::new());
            for step in &all.history {
                let own = step.diff.lines().find_map(|line| line.strip_prefix("+# ")).map(str::to_owned);
                marks.push(if step.diff.is_empty() { marks.last().cloned().flatten() } else { own });
            }
            let mut untouched = Vec::new();
            if node_in(&all.episode.task).is_some()
                && all.episode.state == State::Accepted
                && marks.last() == Some(&None)
            {
                let subjects = environment.review(id).unwrap().subjects;
                untouched.extend(
                    subjects.iter().map(|subject| serde_json::from_str::<Record>(&subject.text).unwrap()),
                );
            }
            let brief = fs::read_to_string(world.state(store).join(format!("episodes/{id}/BRIEF.md")));
            let has_wrong_brief = brief.is_ok_and(|brief| !brief.contains(&all.episode.task));
            let queued = queue.iter().find(|case| case.episode == *id).map(|case| case.payment.clone());
            (id.clone(), Episode { uid: uid.clone(), all, marks, queued, untouched, has_wrong_brief })
        };
        let episodes = ids.iter().map(&mut read).collect();

        let verified = environment.verify().unwrap();
        let accounts =
            verified.ledger.agents.iter().map(|own| environment.statement(&own.agent).unwrap()).collect();
        let runs = environment.runs().unwrap().into_iter().map(|run| {
            serde_json::from_value(serde_json::json!(environment.run_status(&run.run).unwrap())).unwrap()
        });
        let count = "SELECT count(*) FROM replies WHERE decision IS NULL";
        Self {
            episodes,
            ids,
            runs: runs.collect(),
            accounts,
            judge_costs: environment.workspace_costs().unwrap(),
            judge_replies: sql.query_row(count, [], |row| row.get::<_, u32>(0)).unwrap() as usize,
            discrepancies: verified.discrepancies.into_iter().map(|each| each.message).collect(),
        }
    }

    /// Each entry of the agents' books, with its agent.
    pub fn lines(&self) -> impl Iterator<Item = (&'static str, &Line)> {
        self.accounts.iter().flat_map(|account| {
            account.entries.iter().map(|line| (crate::world::person(&account.standing.agent), line))
        })
    }

    pub fn events<'s>(&'s self, run: &'s str) -> impl Iterator<Item = (&'s Node, &'s Event)> {
        let nodes = self.runs.iter().filter(move |own| own.run == run).flat_map(|own| &own.nodes);
        nodes.flat_map(|node| node.events.iter().map(move |event| (node, event)))
    }
}
