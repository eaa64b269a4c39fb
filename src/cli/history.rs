//! What the commands that use the store print for a person.

use std::io::{self, Write};

use crate::diagnostic::{one_line, plural, table};
use crate::ledger::{Payment, PaymentStatus, Unpaid};
use crate::review::{OpenQuestion, RecordedDecision};
use crate::{
    Applied, Episode, EpisodeHistory, JudgeRecord, Number, Replay, State, Step, Subjects, Task, Verdict,
};

/// Changed episodes that `replay` lists.
const LISTED_CHANGES: usize = 30;

fn signed(number: &Number) -> String {
    format!("{}{number}", if *number > Number::ZERO { "+" } else { "" })
}

/// The end of a line about an episode, where there is money to speak of.
pub fn sum_earned(payment: &Payment) -> String {
    match (payment.status, payment.reason) {
        (PaymentStatus::Paid, _) => format!("; {} paid", payment.amount),
        (PaymentStatus::Held, _) if payment.amount == Number::ZERO => {
            "; its payment awaits the answers".to_owned()
        }
        (PaymentStatus::Held, _) => format!("; {} held", payment.amount),
        (_, None | Some(Unpaid::NoEconomy | Unpaid::Unpriced | Unpaid::Open | Unpaid::Rejected)) => {
            String::new()
        }
        (_, Some(reason)) => format!("; no payment: {reason}"),
    }
}

pub fn questions(questions: &[OpenQuestion], out: &mut dyn Write) -> io::Result<()> {
    questions.iter().try_for_each(|OpenQuestion { id, key, criterion, question, why, .. }| {
        writeln!(
            out,
            "{}",
            one_line(&format!("open question {id} ({criterion} on {key}): {question} ({why})"))
        )
    })
}

pub fn step(step: &Step, out: &mut dyn Write) -> io::Result<()> {
    questions(&step.questions, out)?;
    write!(out, "episode {}, step {}: reward {}; ", step.episode, step.step, signed(&step.reward))?;
    let Some(ending) = &step.ending else {
        return writeln!(out, "{} left", plural(step.steps_left as usize, "step"));
    };
    let state = match ending.verdict {
        Verdict::Accept => "accepted",
        Verdict::Review => "waiting for a person",
        Verdict::Reject => "rejected",
    };
    writeln!(out, "{state}, with a return of {}{}", ending.total, sum_earned(&ending.payment))
}

pub fn applied(applied: &Applied, out: &mut dyn Write) -> io::Result<()> {
    match applied.records {
        0 => writeln!(out, "episode {}: outputs/ has its records already", applied.episode),
        records => writeln!(
            out,
            "episode {}: wrote {} to {}",
            applied.episode,
            plural(records, "record"),
            one_line(&applied.files.join(", "))
        ),
    }
}

pub fn tasks(tasks: &[Task], pays: bool, out: &mut dyn Write) -> io::Result<()> {
    if tasks.is_empty() {
        return writeln!(out, "There are no tasks. They go in tasks/*.yaml; `iwe init` writes an example.");
    }
    let subjects = |(collection, subjects): (&String, &Subjects)| match subjects {
        Subjects::Any => format!("{collection} *"),
        Subjects::Keys(keys) if keys.len() == 1 => format!("{collection} {}", keys[0]),
        Subjects::Keys(keys) => format!("{} {collection}", keys.len()),
    };
    let row = |task: &Task| {
        let subjects: Vec<_> = task.subjects.iter().map(subjects).collect();
        [
            task.id.clone(),
            subjects.join(", "),
            task.max_steps.to_string(),
            task.price().map_or_else(|| "-".to_owned(), |price| price.to_string()),
            task.prompt.lines().next().unwrap_or_default().to_owned(),
        ]
    };
    out.write_all(
        table(["task", "subjects", ">steps", ">price", "prompt"], tasks.iter().map(row)).as_bytes(),
    )?;
    if !pays && tasks.iter().any(|task| task.price().is_some()) {
        writeln!(out, "\nNo price is paid until iwe.yaml has an `economy`.")?;
    }
    Ok(())
}

fn state(episode: &Episode) -> String {
    if episode.applied { "applied".to_owned() } else { episode.state.to_string() }
}

pub fn episodes(episodes: &[Episode], has_any: bool, out: &mut dyn Write) -> io::Result<()> {
    if episodes.is_empty() && has_any {
        return writeln!(out, "No episode is of that agent and task.");
    } else if episodes.is_empty() {
        return writeln!(out, "There are no episodes. Start one with `iwe start --task ID --agent NAME`.");
    }
    let row = |each: &Episode| {
        [
            each.episode.clone(),
            each.task.clone(),
            each.agent.clone(),
            state(each),
            each.steps.to_string(),
            each.points.to_string(),
            each.total.to_string(),
        ]
    };
    out.write_all(
        table(
            ["episode", "task", "agent", "state", ">steps", ">points", ">return"],
            episodes.iter().map(row),
        )
        .as_bytes(),
    )
}

pub fn history(
    EpisodeHistory { episode, history, decisions }: &EpisodeHistory,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Episode { episode: id, task, agent, total, today, policy, .. } = episode;
    writeln!(
        out,
        "episode {id}: task {}, by {agent}, {}, with a return of {total}",
        one_line(task),
        state(episode)
    )?;
    writeln!(out, "judged as of {today}, under the policy {policy}")?;
    for step in history {
        let (title, reward) = match step.step {
            0 => ("start".to_owned(), String::new()),
            number => (format!("step {number}"), format!(", reward {}", signed(&step.reward))),
        };
        writeln!(out, "\n{title} at {}: {}, {} points{reward}", step.at, step.verdict, step.points)?;
        step.diff.lines().try_for_each(|line| writeln!(out, "    {}", one_line(line)))?;
        for finding in step.report["findings"].as_array().into_iter().flatten() {
            let [severity, rule, key, message] = ["severity", "rule", "key", "message"]
                .map(|name| one_line(finding[name].as_str().unwrap_or_default()));
            writeln!(out, "  {}: {message}", format!("{severity}[{rule}] {key}").trim_end())?;
        }
        for RecordedDecision { decision, by, at, note, state, .. } in
            decisions.iter().filter(|own| own.step == step.step)
        {
            let (by, note) = (
                by.as_deref().unwrap_or("the judge"),
                note.as_ref().map(|note| format!(": {note}")).unwrap_or_default(),
            );
            writeln!(
                out,
                "\n{}",
                one_line(&format!("{} by {by} at {at}, leaving it {state}{note}", decision.as_str()))
            )?;
        }
    }
    episode.why.iter().try_for_each(|why| writeln!(out, "\nescalated: {}", one_line(why)))
}

pub fn replay(replay: &Replay, out: &mut dyn Write) -> io::Result<()> {
    let rows = replay.changes.iter().take(LISTED_CHANGES).map(|change| {
        let rules: Vec<_> = change
            .added
            .iter()
            .map(|rule| format!("+{rule}"))
            .chain(change.removed.iter().map(|rule| format!("-{rule}")))
            .collect();
        let lost =
            if change.state == State::Accepted && change.new_verdict == Verdict::Reject { " !" } else { "" };
        [
            change.episode.clone(),
            change.task.clone(),
            change.state.to_string(),
            format!("{} → {}{lost}", change.verdict, change.new_verdict),
            format!("{} → {}", change.points, change.new_points),
            match rules.is_empty()
                && (change.verdict, &change.points) == (change.new_verdict, &change.new_points)
            {
                true => "(only earlier steps change)".to_owned(),
                false => rules.join(" "),
            },
        ]
    });
    if !replay.changes.is_empty() {
        out.write_all(
            table(["episode", "task", "state", "last verdict", "points", "rules"], rows).as_bytes(),
        )?;
        match replay.changes.len().saturating_sub(LISTED_CHANGES) {
            0 => writeln!(out)?,
            more => writeln!(out, "… and {more} more; `--format json` lists them all\n")?,
        }
    }
    let rows = replay.rules.iter().map(|rule| {
        let [fired, now, episodes, mended, unmended] =
            [rule.fired, rule.would_fire, rule.episodes, rule.mended, rule.unmended]
                .map(|count| count.to_string());
        [
            rule.rule.clone(),
            fired,
            now,
            episodes,
            mended,
            unmended,
            rule.mean_steps_to_mend.as_ref().map(Number::to_string).unwrap_or_default(),
            if rule.decided == 0 { String::new() } else { format!("{} of {}", rule.overruled, rule.decided) },
        ]
    });
    writeln!(
        out,
        "{}",
        table(
            [
                "rule",
                ">fired",
                ">would fire",
                ">episodes",
                ">mended",
                ">unmended",
                ">steps to mend",
                ">overruled"
            ],
            rows
        )
    )?;
    if !replay.judges.is_empty() {
        let row = |judge: &JudgeRecord| {
            [
                judge.model.clone(),
                judge.answered.to_string(),
                format!("{} of {}", judge.overruled, judge.decided),
            ]
        };
        writeln!(out, "{}", table(["judge", ">answered", ">overruled"], replay.judges.iter().map(row)))?;
    }
    replay.skipped.iter().try_for_each(|(episode, reason)| {
        writeln!(out, "{episode} cannot be judged now: {}", one_line(reason))
    })?;
    let (episodes, changed) = (plural(replay.episodes, "episode"), replay.changes.len());
    writeln!(
        out,
        "{episodes} judged again: {changed} would change, and {} that were accepted would be rejected",
        replay.newly_rejected
    )
}
