//! A run's terms, which are fixed when it starts.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::definition::ANYONE;
use super::graph::Graph;
use super::{Deliverable, RunStatus, Stage, Workflow, limits, load, view};
use crate::diagnostic::{Diagnostic, clip, did_you_mean, listing};
use crate::episode::{self, Scope, check_name, now};
use crate::store::flows::{RunRow, StageRef};
use crate::store::{Snapshot, Store, damaged, is_same_name, unique};
use crate::{Date, Environment, Error};

#[derive(Deserialize, Serialize)]
pub struct Terms {
    /// With the run's own holders among its roles.
    pub workflow: Workflow,
    /// The plans that no stage delivers, by collection.
    pub plans: BTreeMap<String, Vec<Deliverable>>,
    pub today: Option<String>,
}

pub struct Run {
    pub row: RunRow,
    pub terms: Terms,
    pub graph: Graph,
}

pub fn is_among(holders: &[String], name: &str) -> bool {
    holders.iter().any(|holder| holder == ANYONE || is_same_name(holder, name))
}

pub fn refusal(code: &'static str, message: String, help: impl Into<String>) -> Error {
    Diagnostic::error(code, message).with_help(help.into()).into()
}

pub fn unknown<'n>(kind: &'static str, name: &str, known: impl Iterator<Item = &'n String> + Clone) -> Error {
    let all = || format!("there are {}", listing(known.clone()));
    let help = known.clone().next().map(|_| did_you_mean(name, known.clone()).unwrap_or_else(all));
    Diagnostic::error("unknown_name", format!("there is no {kind} `{}`", clip(name))).with_help(help).into()
}

impl Run {
    pub fn new(row: RunRow) -> Result<Self, Error> {
        let terms: Terms = serde_json::from_str(&row.terms).map_err(damaged)?;
        Ok(Self { row, graph: Graph::new(&terms.workflow.stages), terms })
    }

    pub fn find(store: &Store, id: &str) -> Result<Self, Error> {
        let help = "`iwe flow` lists them; if it was started with `--state` or IWE_STATE, give the same";
        let missing = || refusal("unknown_run", format!("there is no run `{}`", clip(id)), help);
        Self::new(store.run(id)?.ok_or_else(missing)?)
    }

    pub fn stages(&self) -> &[Stage] {
        &self.terms.workflow.stages
    }

    pub fn at(&self, stage: usize) -> StageRef<'_> {
        StageRef { run: &self.row.id, stage: &self.stages()[stage].id }
    }

    pub fn stage(&self, name: &str) -> Result<usize, Error> {
        self.graph
            .position(name)
            .ok_or_else(|| unknown("stage", name, self.stages().iter().map(|own| &own.id)))
    }

    /// The stage in a node's name, and the key if there is one.
    pub fn parse<'n>(&self, node: &'n str) -> Result<(usize, Option<&'n str>), Error> {
        let (stage, key) = node.split_once(':').map_or((node, None), |(stage, key)| (stage, Some(key)));
        Ok((self.stage(stage)?, key))
    }

    /// The day that the caller fixed, or else the run's, or else the local date. It is never before that of
    /// a node that has passed, or work that was sent back would not see why.
    pub fn day(&self, environment: &mut Environment) -> Result<Date, Error> {
        let own = || self.terms.today.as_ref()?.parse().ok();
        let day = environment.fixed_today().or_else(own).unwrap_or_else(|| environment.today());
        Ok(environment.read(|store, _| store.latest_day(&self.row.id))?.map_or(day, |latest| latest.max(day)))
    }

    /// Those who may work in a role. One that nobody was given is held by the agent of its own name.
    pub fn holders(&self, role: &str) -> Vec<String> {
        let named = self.terms.workflow.roles.get(role).filter(|holders| !holders.is_empty());
        named.cloned().unwrap_or_else(|| vec![role.to_owned()])
    }

    pub fn check_holds(&self, role: &str, name: &str) -> Result<(), Error> {
        let holders = self.holders(role);
        if is_among(&holders, name) {
            return Ok(());
        }
        let message = format!("`{}` does not hold the role `{role}` in this run", clip(name));
        Err(refusal("other_role", message, format!("it is held by {}", listing(holders))))
    }

    /// Whether the agent holds the node's role, and has had no hand in an approval or the other side of a challenge.
    pub fn check_may_work(&self, store: &Store, stage: usize, key: &str, agent: &str) -> Result<(), Error> {
        check_name("an agent", agent)?;
        let (stages, own) = (self.stages(), &self.stages()[stage]);
        self.check_holds(&own.role, agent)?;
        if store.has_vouched_in(&self.row.id, agent)? {
            let message = format!("`{}` has reviewed work in this run, and cannot work in it", clip(agent));
            return Err(refusal("own_work", message, "another agent must take this stage"));
        }
        for (other, theirs) in stages.iter().enumerate() {
            let (challenged, challenger) = match () {
                () if own.challenges.contains(&theirs.id) => (theirs, own),
                () if theirs.challenges.contains(&own.id) => (own, theirs),
                () => continue,
            };
            let key = self.graph.share_plan(stage, other).then_some(key);
            if store.has_worked_on(self.at(other), key, agent)? {
                let message = format!(
                    "`{}` has worked on `{}`, and `{}` challenges `{}`",
                    clip(agent),
                    theirs.id,
                    challenger.id,
                    challenged.id
                );
                return Err(refusal("own_work", message, "another agent must take this side"));
            }
        }
        Ok(())
    }
}

impl Environment {
    /// Starts a run, on the workflow, frameworks, policies and outputs as they are now. `roles` pairs a role
    /// with one who holds it, where the workflow leaves that open. A fixed `today` holds for all its nodes.
    ///
    /// Each run pays anew, so no surface that an agent can reach may offer this.
    pub fn start_run(&mut self, workflow: &str, roles: &[(String, String)]) -> Result<RunStatus, Error> {
        let workspace = self.workspace()?;
        let all = load::workflows(&workspace.0)?;
        let found = all.iter().find(|own| own.name == workflow).cloned();
        let mut workflow =
            found.ok_or_else(|| unknown("workflow", workflow, all.iter().map(|own| &own.name)))?;
        cast(&mut workflow, roles)?;

        let files = workspace.0.capture()?;
        let mut stage =
            episode::Stage::new(view::base(&workspace.0, &workflow, files.clone()), self.today())?;
        let (graph, mut plans) = (Graph::new(&workflow.stages), BTreeMap::new());
        for (at, own) in workflow.stages.iter().enumerate() {
            if let Some(plan) = own.for_each.as_ref().filter(|_| graph.planner(at).is_none()) {
                plans.insert(plan.clone(), own_plan(&mut stage, plan)?);
            }
        }
        let terms = Terms { workflow, plans, today: self.fixed_today().map(|day| day.to_string()) };
        let (id, snapshot) = (format!("r{:012x}", unique() >> 16), Snapshot::new(files));
        self.write(|store, _| {
            store.put_run(&RunRow {
                id: id.clone(),
                workflow: terms.workflow.name.clone(),
                terms: serde_json::to_string(&terms).map_err(damaged)?,
                workspace: store.put_snapshot(&snapshot)?,
                started_at: now(),
                applied: None,
                applied_digest: None,
            })
        })?;
        self.run_status(&id)
    }
}

/// A run may fill a role, or narrow it, but not give it to someone whom the workflow leaves out.
fn cast(workflow: &mut Workflow, roles: &[(String, String)]) -> Result<(), Error> {
    let mut given = BTreeMap::<_, BTreeSet<_>>::new();
    for (role, name) in roles {
        check_name("a holder", name)?;
        let allowed = workflow.roles.get(role).ok_or_else(|| unknown("role", role, workflow.roles.keys()))?;
        if !allowed.is_empty() && !is_among(allowed, name) {
            let message = format!("the workflow does not let `{}` hold `{role}`", clip(name));
            return Err(refusal("other_role", message, format!("it names {}", listing(allowed))));
        }
        given.entry(role.clone()).or_default().insert(name.clone());
    }
    workflow.roles.extend(given.into_iter().map(|(role, names)| (role, names.into_iter().collect())));
    Ok(())
}

/// With no records, the stage's gate would be passed by nobody.
fn own_plan(stage: &mut episode::Stage, collection: &str) -> Result<Vec<Deliverable>, Error> {
    let open = stage.workspace().program.collection_named(collection).into_iter().collect();
    let records = stage.own_records(&Scope { named: Vec::new(), open, may_change: None });
    if !(1..=limits::NODES).contains(&records.keys.len()) {
        let message = format!("`{collection}` has {} records to fan out over", records.keys.len());
        return Err(refusal("plan", message, format!("a stage has 1 to {} nodes", limits::NODES)));
    }
    // It never changes within the run, so it needs no digests.
    let entry =
        |key: &String| Deliverable { collection: String::new(), key: key.clone(), digest: String::new() };
    Ok(records.keys.iter().map(|(subject, _)| entry(&subject.name)).collect())
}
