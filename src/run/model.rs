//! A model as the agent: it drafts from the task's prompt, and mends from the findings.

use serde::{Deserialize, Serialize};

use super::lost::Call;
use super::{Agent, Fault, Stop, Turn};
use crate::documents::Document;
use crate::materials::Format;
use crate::model::{Client, Completion, Failure, Message, Request, Usage};
use crate::store::unique;
use crate::workspace::Definitions;
use crate::{Error, flow, reward};

const MEND: &str = "Reply with the whole answer again, mended, in the form that the task asks for.";
const SEND_BACK: &str =
    r#"You can run no command. To send the work back, reply with only {"send_back": "why"}."#;

/// A model on an OpenAI-compatible server. It has no tools: each turn is one reply.
#[derive(Clone, Debug)]
pub struct ModelAgent {
    client: Client,
    model: String,
    max_tokens: Option<u32>,
    may_judge_itself: bool,
}

/// A reply as it is kept beside the episode. It is saved before it is charged or used, so that after an
/// interruption it is neither asked for nor charged a second time.
#[derive(Deserialize, Serialize)]
struct Kept {
    key: String,
    model: String,
    input_tokens: u64,
    output_tokens: u64,
    #[serde(default)]
    is_estimate: bool,
    text: String,
    flaw: Option<String>,
}

impl ModelAgent {
    /// The model of this name on the client's server.
    pub fn new(client: Client, model: impl Into<String>) -> Self {
        Self { client, model: model.into(), max_tokens: None, may_judge_itself: false }
    }

    /// The most that one reply may take, reasoning included. By default the server decides.
    #[must_use]
    pub fn with_max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }

    /// Whether its own verdicts may release accepts and money. By default they may not.
    #[must_use]
    pub fn judging_itself(self, allowed: bool) -> Self {
        Self { may_judge_itself: allowed, ..self }
    }

    fn ask(&self, turn: &mut Turn<'_>) -> Result<Kept, Fault> {
        if let Some(file) = beyond_a_reply(turn) {
            let message =
                format!("a model's reply cannot be written to `{file}`; give this task to a command");
            return Err(Fault::of_task(message));
        }
        // No two calls share a key, not even in stores that are merged later.
        let key = format!("run-{}-{}-{:016x}", turn.episode, turn.step, unique());
        let mut usage = Usage::default();
        let mut reply = Err(Failure::TooLong(String::new()));
        for messages in conversations(turn)? {
            let mut request = Request::new(&self.model, messages);
            Call::begin(turn, &key, &request)?;
            request.max_completion_tokens = self.max_tokens;
            let (result, used) = self.client.chat(&request, with_text);
            usage.add(used);
            reply = result;
            if !matches!(reply, Err(Failure::TooLong(_))) {
                break;
            }
        }
        let Usage { input_tokens, output_tokens, is_estimate } = usage;
        match reply {
            Ok(Completion { text, flaw }) => {
                let kept = Kept {
                    key,
                    model: self.model.clone(),
                    input_tokens,
                    output_tokens,
                    is_estimate,
                    text,
                    flaw,
                };
                kept.save(turn)?;
                Call::end(turn)?;
                Ok(kept)
            }
            Err(failure) => {
                if usage != Usage::default() {
                    turn.spend(&key, &self.model, input_tokens, output_tokens)?;
                }
                Call::end(turn)?;
                let is_of_task = matches!(failure, Failure::TooLong(_));
                Err(Fault { message: failure.to_string(), is_general: !is_of_task })
            }
        }
    }
}

impl Agent for ModelAgent {
    fn model(&self) -> Option<&str> {
        Some(&self.model)
    }

    fn may_judge_itself(&self) -> bool {
        self.may_judge_itself
    }

    fn work(&self, turn: &mut Turn<'_>) -> Result<(), Fault> {
        let kept = Kept::read(turn, turn.step);
        Call::book_if_lost(turn, kept.as_ref().map(|kept| &*kept.key))?;
        let mut kept = kept.map_or_else(|| self.ask(turn), Ok)?;
        turn.spend(&kept.key, &kept.model, kept.input_tokens, kept.output_tokens)?;
        if kept.is_estimate && turn.brake.economy.is_some() {
            turn.row.note = Some("the server counted no tokens, so the cost is an estimate".to_owned());
            // An estimate cannot see hidden reasoning, which may be most of the bill.
            if turn.brake.run.budget.is_some() {
                turn.brake.pull(Stop::Unmetered);
            }
        }
        if let Some(why) = reward::escalation(&kept.text) {
            turn.environment.escalate(turn.episode, &why)?;
        } else if let Some(why) = reward::plea(&kept.text, "send_back")
            && let Some([run, node]) = way_back(turn)?
        {
            turn.environment.send_back(
                &run,
                &node,
                turn.agent,
                &why[..why.floor_char_boundary(flow::REASON)],
                &[],
            )?;
        } else if let Some(why) = turn.environment.answer(turn.episode, &kept.text)?.malformed {
            kept.flaw.get_or_insert(why);
            kept.save(turn)?;
        }
        Ok(())
    }
}

impl Kept {
    fn name(step: u32) -> String {
        format!("reply-{step}.json")
    }

    fn read(turn: &Turn<'_>, step: u32) -> Option<Self> {
        serde_json::from_str(&turn.notes.read(&Self::name(step))?).ok()
    }

    fn save(&self, turn: &Turn<'_>) -> Result<(), Error> {
        turn.notes.write(&Self::name(turn.step), &format!("{:#}\n", serde_json::json!(self))).map(drop)
    }
}

/// What to send, and then what to send if that is too long. Only the last reply is recalled, so a
/// conversation does not grow.
fn conversations(turn: &mut Turn<'_>) -> Result<Vec<Vec<Message>>, Error> {
    let prompt = turn.environment.skills_prompt(turn.episode)? + &turn.environment.prompt(turn.episode)?;
    let prompt = if way_back(turn)?.is_some() { format!("{prompt}\n{SEND_BACK}\n") } else { prompt };
    if turn.step == 1 {
        return Ok(vec![vec![Message::User(prompt)]]);
    }
    let last = (1..turn.step).rev().find_map(|step| Kept::read(turn, step));
    let flaw = last.as_ref().and_then(|last| last.flaw.as_ref());
    let flaw = flaw
        .map(|flaw| format!("Your last reply could not be used as it is: {flaw}\n\n"))
        .unwrap_or_default();
    let mend = format!("{flaw}{}\n\n{MEND}", turn.feedback);
    let short = vec![Message::User(format!("{prompt}\n{mend}"))];
    let whole =
        last.map(|last| vec![Message::User(prompt), Message::Assistant(last.text), Message::User(mend)]);
    Ok(whole.into_iter().chain([short]).collect())
}

/// The episode's run and node, if that may still send the work back.
fn way_back(turn: &mut Turn<'_>) -> Result<Option<[String; 2]>, Error> {
    let Some([run, node, _]) = turn.environment.node_of(turn.episode)? else { return Ok(None) };
    Ok((turn.environment.node(&run, &node)?.rounds_left > Some(0)).then_some([run, node]))
}

/// An output that no reply could become, such as a Word file. Trying would cost the model money and the task.
fn beyond_a_reply(turn: &Turn<'_>) -> Option<String> {
    let Definitions { program, feeds, .. } = turn.workspace;
    let collections = turn.task.subjects.keys().filter_map(|name| program.collection_named(name));
    collections
        .map(|id| feeds[id].pattern.text())
        .find(|file| Document::can_read(file) && Format::of(file).is_none())
}

/// A reply that is cut off is the model's work all the same. One with no text may be the server's doing.
fn with_text(completion: Completion) -> Result<Completion, String> {
    match completion.flaw {
        Some(flaw) if completion.text.trim().is_empty() => Err(flaw),
        _ => Ok(completion),
    }
}
