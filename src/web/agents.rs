//! The API that agents reach.
//!
//! INVARIANT: for an agent's token, every handler here goes through that agent's [`Seat`] or name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};

use super::Holder;
use super::call::{Call, cursor, malformed};
use super::reply::{self, Reply, json};
use crate::diagnostic::{Diagnostic, clip};
use crate::episode::find_episode;
use crate::ledger::{Channel, Cost, Line, Payer, Spent, Tokens};
use crate::seat::{Part, Seat};
use crate::store::desk::Choice;
use crate::store::is_same_name;
use crate::{Environment, Error, Number, Report, Started, Step};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wanted {
    page: Option<usize>,
    section: Option<String>,
    find: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Work {
    /// Texts by name, which are written first.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// In place of files: a model's reply, from which the outputs are taken.
    completion: Option<String>,
    why: Option<String>,
}

impl Wanted {
    fn part(&self) -> Part<'_> {
        Part { section: self.section.as_deref(), page: self.page, find: self.find.as_deref() }
    }
}

impl Call<'_> {
    /// An agent's token stands for that agent alone, and a person names any.
    fn agent(&self, named: Option<String>) -> Result<String, Error> {
        match (self.holder, named) {
            (Holder::Agent { name }, Some(other)) if !is_same_name(&other, name) => {
                Err(Diagnostic::error("forbidden", format!("this token is not for `{}`", clip(&other)))
                    .into())
            }
            (Holder::Agent { name }, _) => Ok(name.clone()),
            (_, named) => named.ok_or_else(|| malformed("say which `agent`")),
        }
    }

    fn as_agent<T>(
        &mut self,
        agent: &str,
        work: impl FnOnce(&mut Seat) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut seat = Seat::new(self.app.environment(), agent)?.remote(self.app.converted.clone());
        // The seat borrows the environment that has its stages loaded.
        std::mem::swap(self.environment, seat.unconfined());
        let result = work(&mut seat);
        std::mem::swap(self.environment, seat.unconfined());
        result
    }

    /// Works on the episode in the path. A person sits where its agent does.
    fn seated<T>(&mut self, work: impl FnOnce(&mut Seat, &str) -> Result<T, Error>) -> Result<T, Error> {
        let episode = self.name();
        let agent = match self.holder {
            Holder::Agent { name } => name.clone(),
            _ => self.environment.read(|store, _| find_episode(store, episode))?.agent,
        };
        self.as_agent(&agent, |seat| work(seat, episode))
    }

    fn file(&self) -> String {
        self.names.last().cloned().unwrap_or_default()
    }

    fn advance(
        &mut self,
        work: &Work,
        action: impl FnOnce(&mut Environment, &str) -> Result<Step, Error>,
    ) -> Reply {
        if work.completion.is_some() && !work.files.is_empty() {
            return Err(malformed("give `files` or a `completion`, not both"));
        }
        json(self.seated(|seat, episode| {
            work.files.iter().try_for_each(|(file, text)| seat.write(episode, file, text).map(drop))?;
            let environment = seat.reach(episode)?;
            work.completion.as_ref().map(|completion| environment.answer(episode, completion)).transpose()?;
            action(environment, episode)
        })?)
    }
}

pub fn tasks(call: &mut Call<'_>) -> Reply {
    let (wanted, name) = (call.query::<Wanted>()?, call.holder.name());
    json(call.as_agent(name, |seat| seat.tasks(wanted.page))?)
}

pub fn episodes(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Query {
        agent: Option<String>,
        task: Option<String>,
        before: Option<String>,
    }
    let Query { agent, task, before } = call.query()?;
    let agent = if matches!(call.holder, Holder::Agent { .. }) { Some(call.agent(agent)?) } else { agent };
    let choice =
        Choice { agent: agent.as_deref(), task: task.as_deref(), before: cursor(before.as_deref())? };
    json(call.environment.episode_page(choice)?)
}

pub fn start(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Start {
        task: String,
        agent: Option<String>,
    }
    #[derive(Serialize)]
    struct Opened {
        episode: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        dir: Option<PathBuf>,
        brief: String,
        report: Report,
    }
    let Start { task, agent } = call.json()?;
    let agent = call.agent(agent)?;
    let Started { episode, dir, report, .. } = call.environment.start(&task, &agent)?;
    let dir = matches!(call.holder, Holder::Owner { .. }).then_some(dir);
    let opened = Opened { brief: call.environment.remote_brief(&episode)?, episode, dir, report };
    Ok((StatusCode::CREATED, json(opened)?).into_response())
}

pub fn history(call: &mut Call<'_>) -> Reply {
    json(call.seated(|seat, episode| seat.reach(episode)?.history(episode))?)
}

pub fn brief(call: &mut Call<'_>) -> Reply {
    let wanted: Wanted = call.query()?;
    json(call.seated(|seat, episode| seat.brief(episode, wanted.part()))?)
}

pub fn materials(call: &mut Call<'_>) -> Reply {
    let wanted: Wanted = call.query()?;
    json(call.seated(|seat, episode| seat.materials(episode, wanted.page))?)
}

pub fn material(call: &mut Call<'_>) -> Reply {
    let (wanted, file) = (call.query::<Wanted>()?, call.file());
    json(call.seated(|seat, episode| seat.material(episode, &file, wanted.part()))?)
}

pub fn outputs(call: &mut Call<'_>) -> Reply {
    let wanted: Wanted = call.query()?;
    json(call.seated(|seat, episode| seat.outputs(episode, wanted.page))?)
}

pub fn output(call: &mut Call<'_>) -> Reply {
    let (wanted, file) = (call.query::<Wanted>()?, call.file());
    json(call.seated(|seat, episode| seat.output(episode, &file, wanted.part()))?)
}

pub fn write(call: &mut Call<'_>) -> Reply {
    let (text, file) = (call.text()?, call.file());
    json(call.seated(|seat, episode| seat.write(episode, &file, text))?)
}

pub fn remove(call: &mut Call<'_>) -> Reply {
    let file = call.file();
    json(call.seated(|seat, episode| seat.remove(episode, &file))?)
}

pub fn check(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Check {
        #[serde(default)]
        answers: BTreeMap<String, bool>,
    }
    let answers = Vec::from_iter(call.json::<Check>()?.answers);
    json(call.seated(|seat, episode| seat.reach(episode)?.self_grade(episode, &answers))?)
}

fn without_why(call: &Call<'_>) -> Result<Work, Error> {
    Some(call.json::<Work>()?)
        .filter(|work| work.why.is_none())
        .ok_or_else(|| malformed("only `escalate` takes a `why`"))
}

pub fn step(call: &mut Call<'_>) -> Reply {
    let work = without_why(call)?;
    call.advance(&work, Environment::step)
}

pub fn submit(call: &mut Call<'_>) -> Reply {
    let work = without_why(call)?;
    call.advance(&work, Environment::submit)
}

pub fn escalate(call: &mut Call<'_>) -> Reply {
    let work: Work = call.json()?;
    let why = work.why.as_deref().ok_or_else(|| malformed("say `why` a person is needed"))?;
    call.advance(&work, |environment, episode| environment.escalate(episode, why))
}

pub fn send_back(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct SendBack {
        why: String,
        #[serde(default)]
        to: Vec<String>,
    }
    let SendBack { why, to } = call.json()?;
    json(call.seated(|seat, episode| {
        let node = seat.reach(episode)?.node_of(episode)?;
        let [run, node, _] = node.ok_or_else(|| malformed(format!("episode {episode} is in no workflow")))?;
        seat.send_back(&run, &node, &why, &to)
    })?)
}

pub fn report_skill(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Report {
        skill: String,
        said: crate::skills::Use,
    }
    let Report { skill, said } = call.json()?;
    let skills = call.seated(|seat, episode| seat.reach(episode)?.report_skill(episode, &skill, said))?;
    json(BTreeMap::from([("skills", skills)]))
}

pub fn cost(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Charge {
        id: String,
        agent: Option<String>,
        episode: Option<String>,
        channel: Option<String>,
        amount: Option<Number>,
        model: Option<String>,
        input_tokens: Option<u64>,
        output_tokens: Option<u64>,
    }
    let charge: Charge = call.json()?;
    let spent = match (charge.amount, charge.model, charge.input_tokens, charge.output_tokens) {
        (Some(amount), None, None, None) if charge.channel.is_some() => Spent::Amount(amount),
        (None, Some(model), Some(input), Some(output)) => Spent::Tokens(Tokens { model, input, output }),
        _ => {
            return Err(malformed(
                "give a `channel` and an `amount`, or a `model` with `input_tokens` and `output_tokens`",
            ));
        }
    };
    let (agent, channel) =
        (call.agent(charge.agent)?, charge.channel.as_deref().map_or(Ok(Channel::LlmTokens), str::parse)?);
    if let Some(episode) = &charge.episode {
        call.as_agent(&agent, |seat| seat.reach(episode).map(drop))?;
    }
    let cost = Cost { episode: charge.episode, ..Cost::new(&charge.id, Payer::Agent(agent), channel, spent) };
    json(call.environment.cost(cost)?)
}

pub fn balance(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Query {
        agent: Option<String>,
    }
    let agent = call.agent(call.query::<Query>()?.agent)?;
    json(call.as_agent(&agent, Seat::balance)?)
}

pub fn statement(call: &mut Call<'_>) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Query {
        agent: Option<String>,
        #[serde(default)]
        csv: bool,
    }
    let Query { agent, csv } = call.query()?;
    let agent = call.agent(agent)?;
    // The library's refusal would suggest other agents' names.
    if call.environment.read(|store, _| store.totals(&agent))?.is_none() {
        return Err(Diagnostic::error(
            "unknown_agent",
            format!("the agent `{}` has no account", clip(&agent)),
        )
        .into());
    }
    let statement = call.environment.statement(&agent)?;
    if !csv {
        return json(statement);
    }
    let rows = reply::spooled("text/csv; charset=utf-8", |out| {
        Line::write_csv(&statement.entries, out).map_err(Error::Io)
    })?;
    Ok(reply::download("statement.csv", rows))
}
