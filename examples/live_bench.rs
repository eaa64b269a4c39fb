//! Times an agent's inner loop. Build it with `--release`.
//!
//! - `live_bench WORKSPACE` times `Checker` edits, on a workspace from `benches/ict/generate.py`.
//! - `live_bench --episodes WORKSPACE` gives such a workspace a task, and weighs the store of many episodes.
//! - `live_bench --steps` times recorded steps beside bare durable commits. Both are written under
//!   `TMPDIR`, which must be on a real disk for a commit to cost anything.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use iwe::{Environment, Workspace};
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const EDITS: usize = 2000;
const EPISODES: usize = 1000;
const STEPS: usize = 500;
/// Over the limit, as in the Pydantic loop.
const TOO_MANY_VCPUS: usize = 20_000;
const ICT_REVIEW: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/workspaces/ict-review");

fn main() -> Result<()> {
    match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [flag] if flag == "--steps" => steps(),
        [flag, folder] if flag == "--episodes" => episodes(Path::new(folder)),
        [folder] if !folder.starts_with('-') => edits(Path::new(folder)),
        _ => Err("usage: live_bench WORKSPACE | --episodes WORKSPACE | --steps".into()),
    }
}

/// Breaks and then mends projects spread evenly over the workspace. An edit is timed from JSON text
/// to worded findings.
fn edits(folder: &Path) -> Result<()> {
    let text = fs::read_to_string(folder.join("outputs/projects.json"))?;
    let lines: Vec<_> = text.lines().filter(|line| line.starts_with('{')).collect();
    if lines.is_empty() {
        return Err("expected one project a line, as benches/ict/generate.py writes them".into());
    }
    let mut live = Workspace::load(folder)?.checker()?;
    let (mut breaks, mut mends, mut added, mut removed) = (Vec::new(), Vec::new(), 0, 0);
    for turn in 0..EDITS / 2 {
        let original = lines[turn * lines.len() / (EDITS / 2)].trim_end_matches(',');
        let mut broken: Value = serde_json::from_str(original)?;
        broken["resources"]["vcpu"] = TOO_MANY_VCPUS.into();
        for (json, times) in [(broken.to_string(), &mut breaks), (original.to_owned(), &mut mends)] {
            let change = timed(times, || live.put_json("projects", json))?;
            added += change.added.len();
            removed += change.removed.len();
        }
    }
    println!("{} projects, {EDITS} edits, {added} findings added, {removed} removed", lines.len());
    println!("edit\t{:.1} us", median_us([breaks.as_slice(), &mends].concat()));
    println!("  breaking\t{:.1} us", median_us(breaks));
    println!("  mending\t{:.1} us", median_us(mends));
    Ok(())
}

fn episodes(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("tasks"))?;
    fs::write(
        folder.join("tasks/new.yaml"),
        "- { id: new, prompt: File it., subjects: { projects: [P-new] } }",
    )?;
    let state = tempfile::tempdir()?;
    for (total, more) in [(1, 1), (EPISODES, EPISODES - 1)] {
        let (mut environment, mut starts) = (Environment::new(folder).with_state(state.path()), Vec::new());
        for _ in 0..more {
            timed(&mut starts, || environment.start("new", "script"))?;
        }
        // Closing the store moves its log into the file.
        drop(environment);
        let mebibytes = fs::metadata(state.path().join("store.db"))?.len() as f64 / f64::from(1 << 20);
        println!("after {total} episodes\t{mebibytes:.1} MiB\tstart {:.0} us", median_us(starts));
    }
    Ok(())
}

/// Steps and commits take turns, so that a disk whose speed drifts slows them alike.
fn steps() -> Result<()> {
    let state = tempfile::tempdir()?;
    let bare = rusqlite::Connection::open(state.path().join("bare.sqlite"))?;
    bare.pragma_update(None, "journal_mode", "WAL")?;
    bare.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216;
         CREATE TABLE turns (turn INTEGER PRIMARY KEY)",
    )?;
    let mut insert = bare.prepare("INSERT INTO turns DEFAULT VALUES")?;
    let mut environment = Environment::new(ICT_REVIEW).with_state(state.path().join("state"));

    let (mut steps, mut commits) = (Vec::new(), Vec::new());
    while steps.len() < STEPS {
        let started = environment.start("file-0007", "live-bench")?;
        let file = started.dir.join("projects.json");
        let mut records: Value = serde_json::from_slice(&fs::read(&file)?)?;
        let mut done = false;
        while !done && steps.len() < STEPS {
            // No version repeats, so the store has new outputs and a new report to keep each time.
            records[0]["resources"]["vcpu"] = (TOO_MANY_VCPUS + steps.len()).into();
            fs::write(&file, serde_json::to_vec_pretty(&records)?)?;
            done = timed(&mut steps, || environment.step(&started.episode))?.done;
            timed(&mut commits, || insert.execute([]))?;
        }
    }
    let (step, commit) = (median_us(steps), median_us(commits));
    println!("{STEPS} of each, under {}", env::temp_dir().display());
    println!("step\t{step:.1} us\ncommit\t{commit:.1} us\nratio\t{:.2}", step / commit);
    Ok(())
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    times.push(start.elapsed());
    result
}

fn median_us(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e6
}
