//! The store under many processes, killed ones, and a disk that takes no more.

use std::process::{Command, Stdio};
use std::time::Instant;

use iwe::Environment;

use super::{Attempt, MENDED, office};
use crate::support::Sample;

const IWE: &str = env!("CARGO_BIN_EXE_iwe");

fn step(office: &Sample) -> Command {
    let mut command = Command::new(IWE);
    command.args(["step", "--episode", "e1", "--format", "json"]).current_dir(office.path());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn recorded(office: &Sample) -> Vec<u32> {
    let history = Environment::new(office.path()).history("e1").unwrap().history;
    history.iter().map(|step| step.step).collect()
}

#[test]
fn sixteen_processes_start_and_step_at_once() {
    let office = office();
    std::thread::scope(|threads| {
        for _ in 0..16 {
            threads.spawn(|| {
                let start = office.run("start --task long --agent script --format json");
                assert!(start.code != 2, "{}", start.stderr);
                for _ in 0..3 {
                    assert_eq!(String::from_utf8(step(&office).output().unwrap().stderr).unwrap(), "");
                }
            });
        }
    });
    assert_eq!(recorded(&office), (0..=48).collect::<Vec<_>>());
    assert_eq!(Environment::new(office.path()).episodes().unwrap().len(), 16);
}

#[test]
fn a_killed_step_is_whole_or_absent_and_an_acknowledged_one_is_whole() {
    let office = office();
    let dir = Attempt::new(&office, "long").started.dir;
    let began = Instant::now();
    step(&office).output().unwrap();
    let whole_step = began.elapsed();
    for n in 1..=40 {
        let items = format!(r#"[{{"id": "A", "n": {n}}}]"#);
        std::fs::write(dir.join("items.json"), &items).unwrap();
        let before = recorded(&office).len();
        let mut child = step(&office).spawn().unwrap();
        std::thread::sleep(whole_step * n / 30);
        child.kill().unwrap();
        let acknowledged = !child.wait_with_output().unwrap().stdout.is_empty();

        let history = Environment::new(office.path()).history("e1").unwrap().history;
        match &history[before..] {
            [] => assert!(!acknowledged),
            [step] => assert!(step.diff.contains(&items) && step.report["verdict"] == "reject"),
            more => panic!("{more:?}"),
        }
    }
}

#[test]
fn a_full_disk_is_a_clear_error_and_loses_nothing() {
    let office = office();
    let mut attempt = Attempt::new(&office, "long");
    attempt.write(MENDED);
    // A limit on the size of files stands in for the disk.
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" step --episode e1"#;
    let output = Command::new("sh").args(["-c", script, IWE]).current_dir(office.path()).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && stderr.contains("disk"), "{stderr}");
    assert_eq!(recorded(&office), [0]);
    assert_eq!(attempt.step(MENDED).step, 1);
}
