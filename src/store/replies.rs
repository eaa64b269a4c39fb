//! What models and people have answered.

use blake3::Hash;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::decisions::DecisionId;
use super::steps::convert;
use super::{Store, damaged};
use crate::Error;

/// A model's reply to a question, or a person's answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RecordedAnswer {
    /// The model, or the person.
    pub by: String,
    /// Whether it is a person's.
    pub is_person: bool,
    /// Whether the answer is yes. `None` where a model gave none.
    pub met: Option<bool>,
    /// The reason for the answer, or for there being none.
    pub reason: String,
}

/// All that has been said to one question.
#[derive(Default)]
pub struct Hearing {
    /// The models that it was last put to.
    pub panel: Vec<String>,
    /// Oldest first.
    pub replies: Vec<RecordedAnswer>,
}

pub struct NewReply<'a> {
    pub question: Hash,
    pub reply: &'a RecordedAnswer,
    pub decision: Option<DecisionId>,
    pub tokens: [u64; 2],
    pub at: &'a str,
}

impl Store {
    pub fn put_reply(
        &self,
        NewReply { question, reply, decision, tokens, at }: NewReply<'_>,
    ) -> Result<(), Error> {
        let [input, output] = tokens.map(|count| i64::try_from(count).unwrap_or(i64::MAX));
        let values =
            params![question.as_bytes(), reply.by, decision, reply.met, reply.reason, input, output, at];
        Ok(self
            .0
            .prepare_cached("INSERT INTO replies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(values)
            .map(drop)?)
    }

    pub fn put_panel(&self, question: Hash, models: &[String]) -> Result<(), Error> {
        let values = params![question.as_bytes(), serde_json::to_string(models).map_err(damaged)?];
        Ok(self.0.prepare_cached("REPLACE INTO panels VALUES (?, ?)")?.execute(values).map(drop)?)
    }

    pub fn hearing(&self, question: Hash) -> Result<Hearing, Error> {
        let mut select = self.0.prepare_cached("SELECT models FROM panels WHERE question = ?")?;
        let panel =
            select.query_row([question.as_bytes()], |row| convert(row, 0, |json| serde_json::from_str(json)));
        let mut select = self.0.prepare_cached(
            "SELECT author, decision NOT NULL, met, reason FROM replies WHERE question = ? ORDER BY at, id",
        )?;
        let replies = select.query_map([question.as_bytes()], |row| {
            Ok(RecordedAnswer {
                by: row.get(0)?,
                is_person: row.get(1)?,
                met: row.get(2)?,
                reason: row.get(3)?,
            })
        })?;
        Ok(Hearing {
            panel: panel.optional()?.unwrap_or_default(),
            replies: replies.collect::<Result<_, _>>()?,
        })
    }

    pub fn count_replies(&self) -> Result<i64, Error> {
        // None is ever removed.
        Ok(self.0.query_row("SELECT coalesce(max(id), 0) FROM replies", [], |row| row.get(0))?)
    }

    pub fn each_hearing(&self, mut visit: impl FnMut(Hash, Hearing)) -> Result<(), Error> {
        let mut select = self.0.prepare_cached("SELECT DISTINCT question FROM replies")?;
        for question in select.query_map([], |row| row.get::<_, [u8; 32]>(0))? {
            let question = question?.into();
            visit(question, self.hearing(question)?);
        }
        Ok(())
    }
}
