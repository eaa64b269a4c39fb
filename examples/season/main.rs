//! A filing season from start to finish: 120 synthetic filings, a scripted agent, and the preference
//! pairs that its episodes yield. Run it with `cargo run --release --example season [NEW_FOLDER]`.
//!
//! The filings are ten variations of ict-review's twelve, so the pairs show the export at work, and
//! are too alike to train or test a model on.

mod agent;
mod filings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use iwe::{Date, Environment, PairOptions};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SEED: u64 = 2026;
const EPISODES_PER_TASK: usize = 6;

fn main() -> Result<()> {
    let folder = new_folder()?;
    let mut random = Random(SEED);
    let tasks = filings::write_workspace(&folder, &mut random)?;
    println!("{} synthetic filings in {}", tasks.len(), folder.display());

    let today = Date::new(2026, 9, 15).ok_or("no such date")?;
    let mut environment = Environment::new(&folder).with_today(today);
    let (mut steps, mut verdicts) = (0, BTreeMap::<_, usize>::new());
    for (task, answer) in &tasks {
        for _ in 0..EPISODES_PER_TASK {
            let last = agent::work(&mut environment, task, answer, &mut random)?;
            steps += last.step;
            *verdicts.entry(last.report.verdict().to_string()).or_default() += 1;
        }
    }
    let verdicts: Vec<_> = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    let episodes = tasks.len() * EPISODES_PER_TASK;
    println!("A scripted agent took {steps} steps in {episodes} episodes: {}\n", verdicts.join(", "));

    println!("{}", environment.export_pairs(&PairOptions::default(), folder.join("pairs.jsonl"))?);
    Ok(())
}

fn new_folder() -> Result<PathBuf> {
    match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [] => {
            let target = Path::new(env!("CARGO_MANIFEST_DIR")).join("target");
            fs::create_dir_all(&target)?;
            Ok(tempfile::Builder::new().prefix("season-").tempdir_in(target)?.keep())
        }
        [folder] if !folder.starts_with('-') => {
            fs::create_dir(folder).map_err(|error| format!("cannot make {folder}: {error}"))?;
            Ok(folder.into())
        }
        _ => Err("usage: season [NEW_FOLDER]".into()),
    }
}

/// A linear congruential generator, so that a seed gives the same season everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    /// Takes one of `items`, which must not be empty.
    fn take<T>(&mut self, items: &mut Vec<T>) -> T {
        items.swap_remove(self.below(items.len()))
    }
}
