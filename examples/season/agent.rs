//! A scripted agent. It is given the right record, spoils it, and then mends one mistake a step.

use std::fs;

use iwe::{Environment, Step};
use serde_json::Value;

use crate::{Random, Result};

/// Works one episode, and returns its last step.
pub fn work(environment: &mut Environment, task: &str, answer: &Value, random: &mut Random) -> Result<Step> {
    let mut possible = mistakes(answer, random);
    let mut left: Vec<_> = (0..3 + random.below(4)).map(|_| random.take(&mut possible)).collect();
    // One episode in ten is handed in with a mistake still in it.
    let overlooked = usize::from(random.below(10) == 0);

    let started = environment.start(task, "scripted")?;
    loop {
        let mut record = answer.clone();
        for (pointer, wrong) in &left {
            *record.pointer_mut(pointer).ok_or("the record lacks a field")? = wrong.clone();
        }
        fs::write(started.dir.join("projects.json"), serde_json::to_vec_pretty(&[record])?)?;
        if left.len() == overlooked {
            return Ok(environment.submit(&started.episode)?);
        }
        environment.step(&started.episode)?;
        left.pop();
    }
}

/// Wrong values, each for a different place in the record.
fn mistakes(answer: &Value, random: &mut Random) -> Vec<(&'static str, Value)> {
    let text = |pointer| answer.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let number = |pointer| answer.pointer(pointer).and_then(Value::as_f64).unwrap_or_default() as usize;
    let other = |pointer, [a, b]: [&str; 2]| (pointer, if text(pointer) == a { b } else { a }.into());
    let mut mistakes = vec![
        other("/type", ["科创", "普通投资"]),
        other("/stage", ["已提交", "内部审核"]),
        other("/decision", ["forward", "return"]),
        ("/submissions/0/submitted_on", format!("2026-04-{}", 10 + random.below(20)).into()),
    ];
    for pointer in ["/resources/vcpu", "/resources/memory_gb", "/resources/storage_gb"] {
        mistakes.push((pointer, (number(pointer) * [2, 4, 10, 100][random.below(4)]).into()));
    }
    for pointer in ["/budget", "/budget_items/0/amount"] {
        // In 万元 instead of yuan, or with a digit dropped or added.
        let yuan = number(pointer);
        mistakes.push((pointer, [yuan / 10_000, yuan / 10, yuan * 10][random.below(3)].into()));
    }

    let mut reasons = answer["reasons"].as_array().cloned().unwrap_or_default();
    if reasons.pop().is_none() {
        let undue = ["no_survey", "unknown_client", "over_client_cap", "duplicate_filing", "itsm_ticket"];
        reasons.push(undue[random.below(undue.len())].into());
    }
    mistakes.push(("/reasons", reasons.into()));

    let note = text("/description");
    let sentences: Vec<_> = note.split_inclusive('。').collect();
    let (advice, body) = sentences.split_last().unwrap_or((&"", &[]));
    let mut notes = vec![
        body.concat(),
        format!("材料已审阅，{advice}"),
        format!("{}{note}", body.concat()),
        note.replacen("预算", "预算1", 1),
    ];
    mistakes.push(("/description", random.take(&mut notes).into()));
    mistakes
}
