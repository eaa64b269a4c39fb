//! The API that only people reach, and its description.

use std::collections::BTreeMap;

use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use clap::ValueEnum;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::app::App;
use super::call::{Call, cursor, malformed, unreadable};
use super::reply::{self, JSON, Reply};
use super::{Holder, html, posted};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, clip};
use crate::episode::find_episode;
use crate::review::{Action, Decision};
use crate::{Error, Format, Inputs, PairFormat, PairOptions, materials};

pub fn description(_: &App, _: &Parts, _: &[u8]) -> Reply {
    let file =
        SourceFile { name: "openapi.yaml".to_owned(), text: html::text("openapi.yaml").unwrap_or_default() };
    let tree = materials::parse_definition(&file, &mut Diagnostics::default());
    let mut description = tree.map(|tree| tree.to_json()).unwrap_or_default();
    description["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    Ok(([(CONTENT_TYPE, JSON)], description.to_string()).into_response())
}

pub fn me(call: &mut Call<'_>) -> Reply {
    reply::json(call.holder)
}

pub fn version(call: &mut Call<'_>) -> Reply {
    reply::json(json!({"version": call.app.version()?}))
}

pub fn check(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Check {
        #[serde(default)]
        outputs: BTreeMap<String, IgnoredAny>,
        today: Option<String>,
    }
    let Check { outputs, today } = call.json()?;
    let parse = |day: String| {
        day.parse().map_err(|_| malformed(format!("`{}` is no date such as 2026-05-01", clip(&day))))
    };
    let inputs = Inputs::new().today(today.map_or(Ok(call.environment.today()), parse)?);
    let posted = posted::outputs(call.json_text()?).map_err(unreadable)?;
    if posted.len() > outputs.len() {
        return Err(malformed("`outputs` names a collection twice"));
    }
    let inputs = posted.into_iter().fold(inputs, |inputs, (name, records)| inputs.json(name, records));
    let report = call.environment.check(&call.environment.workspace()?, inputs)?;
    reply::spooled(JSON, |out| report.write(Format::Json, out).map_err(Error::Io))
}

pub fn leaderboard(call: &mut Call<'_>) -> Reply {
    reply::json(call.environment.ledger()?)
}

pub fn reviews(call: &mut Call<'_>) -> Reply {
    reply::json(json!({"reviews": call.environment.reviews()?}))
}

pub fn review(call: &mut Call<'_>) -> Reply {
    let episode = call.name();
    reply::json(call.environment.review(episode)?)
}

pub fn decide(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Decide {
        decision: Action,
        step: u32,
        note: Option<String>,
        #[serde(default)]
        answers: BTreeMap<String, bool>,
    }
    let (Decide { decision, step, note, answers }, episode) = (call.json()?, call.name());
    let decision = Decision::new(decision, call.holder.name()).at_step(step);
    let decision = note.into_iter().filter(|note| !note.trim().is_empty()).fold(decision, Decision::note);
    let decision = answers.into_iter().fold(decision, |own, (question, met)| own.answer(question, met));
    let decision = match call.holder {
        Holder::Owner { .. } => decision,
        Holder::Reviewer { roles, .. } => decision.in_roles(roles.clone()),
        Holder::Agent { .. } => unreachable!("no agent is let in here"),
    };
    match call.environment.decide(episode, &decision) {
        Err(Error::Invalid(refusals)) if refusals.iter().any(|each| each.code() == "not_waiting") => {
            Err(forestalled(call, step)?.map_or(Error::Invalid(refusals), Error::from))
        }
        decided => reply::json(decided?),
    }
}

/// Says who was first, if somebody has decided on this step.
fn forestalled(call: &mut Call<'_>, step: u32) -> Result<Option<Diagnostic>, Error> {
    let episode = call.name();
    let decisions = call.environment.read(|store, _| store.decisions(find_episode(store, episode)?.id))?;
    Ok(decisions.into_iter().rfind(|each| each.standing.step == step).map(|first| {
        let done = match first.action {
            Action::Approve => "approved",
            Action::Reject => "rejected",
            Action::Revise => "sent back",
            Action::Answer => "settled",
        };
        let by = first.person.map_or_else(|| "a judge".to_owned(), |name| format!("`{name}`"));
        let message =
            format!("episode {episode} was already {done} by {by}, so your decision was not recorded");
        Diagnostic::error("not_waiting", message)
    }))
}

pub fn pairs(call: &mut Call<'_>) -> Reply {
    let mut options = PairOptions::default();
    for (name, value) in call.query::<Vec<(String, String)>>()? {
        let unfit = || malformed(format!("`{}` cannot be `{}`", clip(&name), clip(&value)));
        match name.as_str() {
            "as" => options.format = PairFormat::from_str(&value, false).map_err(|_| unfit())?,
            "min_margin" => options.min_margin = Some(value.parse().map_err(|_| unfit())?),
            "accepted_only" => options.accepted_only = value.parse().map_err(|_| unfit())?,
            "across_episodes" => options.across_episodes = value.parse().map_err(|_| unfit())?,
            "rule" => options.rules.push(value),
            "agent" => options.agents.push(value),
            "task" => options.tasks.push(value),
            _ => return Err(malformed(format!("pairs have no option `{}`", clip(&name)))),
        }
    }
    let rows =
        reply::spooled("application/jsonl", |out| call.environment.write_pairs(&options, out).map(drop))?;
    Ok(reply::download("pairs.jsonl", rows))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Before {
    pub before: Option<String>,
}

pub fn recent_pairs(call: &mut Call<'_>) -> Reply {
    let before = cursor(call.query::<Before>()?.before.as_deref())?;
    reply::json(call.environment.pair_page(before)?)
}

pub fn drop_pair(call: &mut Call<'_>) -> Reply {
    let (pair, by) = (call.name(), (call.request.method == Method::PUT).then(|| call.holder.name()));
    call.environment.drop_pair(pair, by)?;
    reply::json(json!({"id": pair, "dropped": by.is_some()}))
}

pub fn run(call: &mut Call<'_>) -> Reply {
    let run = call.name();
    reply::json(call.environment.run_status(run)?)
}
