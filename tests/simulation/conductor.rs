//! Starts the workers, kills them, and keeps the journal.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use crate::dice::Dice;
use crate::journal::{Entry, Operation, Outcome, tally};
use crate::worker::{ANSWERED, Assignment, TRYING};
use crate::world::{STORES, World};

const WORKERS: usize = 4;
/// It goes on past the least until all of `WANTED` has been seen.
const WAVES: std::ops::Range<usize> = 8..80;
const WANTED: [&str; 12] = [
    "payment: paid",
    "payment: held",
    "decision: approve",
    "decision: reject",
    "decision: revise",
    "refused: own_work",
    "refused: gate",
    "costs repeated",
    "runs seen done",
    "Reverse",
    "SendBack",
    "Merge",
];

pub fn conduct(world: &World, dice: &mut Dice) -> Vec<Entry> {
    let (mut journal, mut wave) = (Vec::<Entry>::new(), 0);
    let mut unanswered = vec![None; WORKERS];
    while wave < WAVES.start || wave < WAVES.end && !unseen(&journal).is_empty() {
        world.furnish(wave);
        let lives = thread::scope(|threads| {
            let start = |(worker, retry)| {
                let (folder, seed) = (world.0.clone(), dice.below(1 << 30) as u64);
                let assignment = Assignment { folder, seed, wave, worker, retry };
                let (life, grace) = (dice.between(10, 60), Duration::from_micros(dice.below(30_000) as u64));
                threads.spawn(move || run_and_kill(&assignment, life, grace))
            };
            let workers: Vec<_> = unanswered.drain(..).enumerate().map(start).collect();
            workers.into_iter().map(|worker| worker.join().unwrap()).collect::<Vec<_>>()
        });
        for life in lives {
            let last = life.last().filter(|entry| matches!(entry.outcome, Outcome::Killed | Outcome::Lost));
            unanswered.push(last.map(|entry| (entry.store, entry.operation.clone())));
            journal.extend(life);
        }
        wave += 1;
    }
    let mut all = world.environment(STORES, false);
    for operation in (0..STORES).map(|from| Operation::Merge { from }) {
        let outcome = operation.perform(world, STORES, &mut all);
        journal.push(Entry { wave, worker: 0, store: STORES, operation, outcome });
    }
    journal
}

/// What never happened in a run, which then proves too little.
pub fn unseen(journal: &[Entry]) -> Vec<&'static str> {
    let tally = tally(journal);
    WANTED.into_iter().filter(|what| !tally.contains_key(*what)).collect()
}

/// The worker gets `SIGKILL` a moment after it has begun so many operations.
fn run_and_kill(assignment: &Assignment, life: usize, grace: Duration) -> Vec<Entry> {
    let mut child = Command::new(env::current_exe().unwrap())
        .args([crate::TEST, "--exact", "--nocapture", "--quiet"])
        .env(crate::WORKER, serde_json::to_string(assignment).unwrap())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut entries, mut is_killed) = (Vec::<Entry>::new(), false);
    for line in BufReader::new(child.stdout.take().unwrap()).split(b'\n') {
        // The last line may be cut short.
        let line = String::from_utf8_lossy(&line.unwrap()).into_owned();
        if let Some((_, json)) = line.split_once(TRYING) {
            entries.extend(serde_json::from_str::<Entry>(json));
        } else if let Some(Ok(outcome)) = line.strip_prefix(ANSWERED).map(serde_json::from_str) {
            entries.last_mut().unwrap().outcome = outcome;
        }
        if entries.len() >= life && !std::mem::replace(&mut is_killed, true) {
            thread::sleep(grace);
            child.kill().unwrap();
        }
    }
    assert!(child.wait().unwrap().code() != Some(101) && is_killed, "a worker failed: {:?}", entries.last());
    entries
}
