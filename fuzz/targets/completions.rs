//! The input is a model's completion, after one byte that picks its task.

#![no_main]

use std::sync::LazyLock;

use iwe::reward::{Scorer, escalation};
use iwe::{Number, Verdict, Workspace};
use iwe_fuzz::Scratch;

/// The digit `0` picks the first.
static TASKS: LazyLock<[(Scorer, &str); 8]> = LazyLock::new(|| {
    let shipped = |name| Workspace::load(format!("{}/../workspaces/{name}", env!("CARGO_MANIFEST_DIR")));
    let own = |extension| Scratch::new("completions", extension).load();
    let tasks = [
        (own("json"), "one"),
        (own("json"), "any"),
        (own("yaml"), "any"),
        (own("csv"), "any"),
        (own("md"), "any"),
        (shipped("ict-review"), "file-0001"),
        (shipped("office-tasks"), "courier-memo"),
        (shipped("office-tasks"), "overdue-accounts"),
    ];
    let today = "2026-05-01".parse().unwrap();
    tasks.map(|(workspace, task)| (Scorer::on(&workspace.unwrap(), today).unwrap(), task))
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((pick, bytes)) = input.split_first() else { return };
    let (scorer, task) = &TASKS[usize::from(*pick) % TASKS.len()];
    let completion = String::from_utf8_lossy(bytes);
    let scored = scorer.score(task, &completion).unwrap();
    assert!((0.0..=1.0).contains(&scored.reward), "{scored:?}");
    assert!(Number::ZERO <= scored.points && scored.points <= scored.max_points, "{scored:?}");
    assert!(!scored.passed || scored.verdict != Verdict::Reject, "{scored:?}");
    assert!(escalation(&completion).is_none_or(|why| !why.is_empty()));
    if scored.malformed.is_some() {
        assert!(scored.reward == 0.0 && !scored.passed, "{scored:?}");
    } else {
        // One completion leaves nothing behind for the next.
        assert_eq!(scorer.score(task, &completion).unwrap(), scored);
    }
});
