//! Books the call to a model that was under way when a run died, which the server may well have billed.

use serde::{Deserialize, Serialize};

use super::Turn;
use crate::Error;
use crate::ledger::{Cost, Payer};
use crate::model::Request;

const NOTE: &str = "call.json";

/// It is noted beside the episode for as long as it is under way.
#[derive(Deserialize, Serialize)]
pub struct Call {
    key: String,
    model: String,
    input_tokens: u64,
}

impl Call {
    pub fn begin(turn: &Turn<'_>, key: &str, request: &Request) -> Result<(), Error> {
        let call = Self {
            key: key.to_owned(),
            model: request.model.clone(),
            input_tokens: request.estimated_tokens(),
        };
        turn.notes.write(NOTE, &serde_json::json!(call).to_string()).map(drop)
    }

    pub fn end(turn: &Turn<'_>) -> Result<(), Error> {
        turn.notes.remove(NOTE)
    }

    /// `saved` is the key of the reply that this turn has already. The workspace pays, since the agent did
    /// not stop the run.
    pub fn book_if_lost(turn: &mut Turn<'_>, saved: Option<&str>) -> Result<(), Error> {
        let noted = turn.notes.read(NOTE).and_then(|json| serde_json::from_str(&json).ok());
        let Some(Self { key, model, input_tokens }) = noted else { return Ok(()) };
        if saved != Some(&key) && turn.brake.economy.is_some_and(|economy| economy.price_of(&model).is_ok()) {
            let key = format!("estimate-{key}");
            turn.environment.cost(
                Cost::tokens(&key, Payer::Workspace, &model, input_tokens, 0).in_episode(turn.episode),
            )?;
            turn.row.note = Some(format!(
                "a reply was lost when a run stopped; the workspace's cost `{key}` is an estimate of its prompt"
            ));
        }
        Self::end(turn)
    }
}
