//! What an entry is, and which accounts it moves.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::count;
use crate::diagnostic::{Diagnostic, clip, did_you_mean, listing};
use crate::store::EpisodeId;
use crate::{Error, Number};

/// Stands for the workspace where an agent's name would. No agent's name is blank.
pub const WORKSPACE: &str = "";

/// The accounts that every agent has, beside one for each channel.
pub mod account {
    pub const CASH: &str = "cash";
    pub const CAPITAL: &str = "capital";
    pub const INCOME: &str = "income";
    pub const HELD: &str = "held";
    pub const PENDING: &str = "pending";
}

/// What an entry in the ledger does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EntryKind {
    /// Gives an agent its opening balance.
    Opening,
    /// Sets money aside for an episode that waits.
    Hold,
    /// Ends a hold, for the payment that follows.
    Release,
    /// Ends a hold without a payment.
    Void,
    /// Pays for a task.
    Payment,
    /// Charges a cost.
    Cost,
    /// Takes a cost back.
    Reversal,
}

/// What a cost was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Channel {
    /// A language model.
    LlmTokens,
    /// Searching.
    SearchApi,
    /// Reading scans.
    OcrApi,
    /// Anything else.
    OtherApi,
}

/// What a model read and wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Tokens {
    /// Its name under `economy.prices`.
    pub model: String,
    /// Tokens read.
    #[serde(rename = "input_tokens")]
    pub input: u64,
    /// Tokens written.
    #[serde(rename = "output_tokens")]
    pub output: u64,
}

/// The columns of `entries`, which the schema describes.
#[derive(Clone)]
pub struct Entry {
    pub at: String,
    pub agent: String,
    pub kind: EntryKind,
    pub amount: Number,
    pub episode: Option<EpisodeId>,
    pub why: Option<String>,
    pub task: Option<String>,
    pub quality: Option<Number>,
    pub once: Option<bool>,
    pub key: Option<String>,
    pub channel: Option<Channel>,
    pub tokens: Option<Tokens>,
}

/// An entry as the store has it.
pub struct Posted {
    pub id: u64,
    pub debit: String,
    pub credit: String,
    pub entry: Entry,
}

impl Entry {
    pub fn new(at: String, agent: &str, kind: EntryKind, amount: Number) -> Self {
        Self {
            at,
            agent: agent.to_owned(),
            kind,
            amount,
            episode: None,
            why: None,
            task: None,
            quality: None,
            once: None,
            key: None,
            channel: None,
            tokens: None,
        }
    }

    /// The account that it debits, and the one that it credits.
    pub fn accounts(&self) -> (&'static str, &'static str) {
        let channel = self.channel.unwrap_or(Channel::OtherApi).as_str();
        match self.kind {
            EntryKind::Opening => (account::CASH, account::CAPITAL),
            EntryKind::Hold => (account::HELD, account::PENDING),
            EntryKind::Release | EntryKind::Void => (account::PENDING, account::HELD),
            EntryKind::Payment => (account::CASH, account::INCOME),
            EntryKind::Cost => (channel, account::CASH),
            EntryKind::Reversal => (account::CASH, channel),
        }
    }

    /// Whether two costs are for as much of the same. The same tokens are, though their price may have changed.
    pub fn is_as_much(&self, other: &Self) -> bool {
        (self.channel, &self.tokens) == (other.channel, &other.tokens)
            && (self.tokens.is_some() || self.amount == other.amount)
    }

    /// What it adds to its agent's totals.
    pub fn changes(&self) -> Vec<(&'static str, Number)> {
        let (debit, credit) = self.accounts();
        let mut changes = vec![(debit, self.amount.clone()), (credit, Number::ZERO.minus(&self.amount))];
        changes.extend((self.kind == EntryKind::Payment).then_some((count::TASKS, Number::ONE)));
        changes
    }
}

impl EntryKind {
    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Opening => "opening",
            Self::Hold => "hold",
            Self::Release => "release",
            Self::Void => "void",
            Self::Payment => "payment",
            Self::Cost => "cost",
            Self::Reversal => "reversal",
        }
    }
}

impl Channel {
    /// Every channel.
    pub const ALL: &[Self] = &[Self::LlmTokens, Self::SearchApi, Self::OcrApi, Self::OtherApi];

    /// Its name in JSON and on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::LlmTokens => "llm_tokens",
            Self::SearchApi => "search_api",
            Self::OcrApi => "ocr_api",
            Self::OtherApi => "other_api",
        }
    }
}

impl FromStr for Channel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|channel| channel.as_str() == name).ok_or_else(|| {
            let help = did_you_mean(name, Self::ALL.iter().map(|channel| channel.as_str()))
                .unwrap_or_else(|| format!("the channels are {}", listing(Self::ALL)));
            Diagnostic::error("unknown_channel", format!("there is no channel `{}`", clip(name)))
                .with_help(help)
                .into()
        })
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
