//! Every node that passed had earned it, and whatever counted at any look rested on what counted then.

use std::collections::{BTreeMap, BTreeSet};

use iwe::review::Action;
use serde::Deserialize;

use super::money::is_accepted;
use super::{Audit, Check};
use crate::journal::Operation;
use crate::seen::{Episode, Status};
use crate::world::{STAGES, node_in, person};

/// Texts, by `COLLECTION:KEY`.
type Texts = BTreeMap<String, String>;

impl<'a> Audit<'a> {
    pub(super) fn gates(&self, store: usize) {
        let seen = self.stores[store];
        for status in &seen.runs {
            self.rests_on_what_counts(store, status);
            for node in &status.nodes {
                let rounds = node.events.iter().filter(|event| event.kind == "sent_back").count();
                let what = format_args!("{}/{} has had {rounds} rounds", status.run, node.node);
                self.require(rounds <= 1, Check::DoubledEvent, store, what);
                for id in node.events.iter().filter_map(|event| event.episode.as_ref()) {
                    let episode = &seen.episodes[id];
                    let is_own = episode.all.episode.task == format!("{}/{}", status.run, node.node);
                    self.require(is_own && self.deserves_pass(episode), Check::UnearnedPass, store, id);
                }
            }
        }
        for (id, episode) in seen.episodes.iter().filter(|(_, episode)| is_accepted(episode)) {
            let Some((run, stage, key)) = node_in(&episode.all.episode.task) else { continue };
            let is_shown = stage != 1 || seen.events(run).any(|(node, _)| node.node == format!("note:{key}"));
            let is_registered = seen.events(run).any(|(_, event)| event.episode.as_ref() == Some(id));
            self.require(is_registered || !is_shown, Check::LostEvent, store, id);
        }
        let own = self.journal.iter().filter(|entry| entry.store == store);
        for entry in own.filter(|entry| matches!(entry.operation, Operation::Look { .. })) {
            entry
                .answer()
                .inspect(|answer| self.rests_on_what_counts(store, &Status::deserialize(*answer).unwrap()));
        }
        self.sides(store);
    }

    /// What it was handed as it opened, unless that answer was lost.
    fn saw(&self, episode: &Episode) -> Option<Texts> {
        self.tried_on(episode).find_map(|entry| Texts::deserialize(&entry.answer()?["saw"]).ok())
    }

    fn deserves_pass(&self, episode: &'a Episode) -> bool {
        let own = &episode.all.episode;
        let Some((_, stage, _)) = node_in(&own.task) else { return false };
        let is_criticised = |note: &str| self.records(episode).iter().any(|critique| critique.id == note);
        let saw = self.saw(episode).filter(|_| stage == 2).unwrap_or_default();
        is_accepted(episode)
            && self.deserves_accept(episode)
            && STAGES[stage].holders.contains(&person(&own.agent))
            && saw.keys().filter_map(|name| name.strip_prefix("notes:")).all(is_criticised)
    }

    fn rests_on_what_counts(&self, store: usize, status: &Status) {
        let (mut counts, mut all_passed) = (Texts::new(), true);
        for stage in &STAGES {
            let (before, mut stage_passed) = (counts.clone(), true);
            for node in status.nodes.iter().filter(|node| node.stage == stage.id) {
                stage_passed &= node.state == "passed";
                let pass = node
                    .events
                    .last()
                    .and_then(|last| last.episode.as_ref())
                    .filter(|_| node.state == "passed");
                let Some(episode) = pass.and_then(|id| self.stores[store].episodes.get(id)) else { continue };
                let mut inputs = before.clone();
                if let Some(key) = node.node.strip_prefix("note:") {
                    inputs.retain(|name, _| name.strip_prefix("topics:") == Some(key));
                }
                let is_current = all_passed && self.saw(episode).is_none_or(|saw| saw == inputs);
                let what = format_args!("{}/{} by {pass:?}, on {inputs:?}", status.run, node.node);
                self.require(is_current, Check::StalePass, store, what);
                let records = self.records(episode).iter();
                counts.extend(
                    records.map(|own| (format!("{}:{}", stage.collection, own.id), own.text.clone())),
                );
            }
            all_passed &= stage_passed;
        }
        self.require(status.done == all_passed, Check::StalePass, store, &status.run);
    }

    /// A store knows only of what was done in it, or merged into it, so each is held to its own acts.
    fn sides(&self, store: usize) {
        let mut sides = BTreeMap::<_, BTreeSet<_>>::new();
        for entry in self.journal.iter().filter(|entry| entry.store == store && entry.answer().is_some()) {
            let node = self.episode_of(entry).and_then(|episode| node_in(&episode.all.episode.task));
            let (name, run, side) = match (&entry.operation, node) {
                (Operation::Start { agent, .. }, Some((run, stage, _))) => (agent, run, STAGES[stage].id),
                (Operation::Decide { by, action: Action::Approve, .. }, Some((run, ..))) => {
                    (by, run, "approval")
                }
                _ => continue,
            };
            sides.entry((run, person(name))).or_default().insert(side);
        }
        for (who, sides) in sides {
            let has_both = sides.contains("approval") && sides.len() > 1
                || sides.contains("note") && sides.contains("critique");
            self.require(!has_both, Check::OwnWork, store, format_args!("{who:?} took {sides:?}"));
        }
    }
}
