//! Charges a cost once, and takes one back once.

use serde::Serialize;

use super::{Channel, EntryKind, Tokens, account, limits, owner};
use crate::diagnostic::{Diagnostic, clip};
use crate::episode::{check_line, check_name, find_episode, now};
use crate::store::Store;
use crate::store::ledger::{Entry, WORKSPACE, account::CASH};
use crate::workspace::{Economy, Folder, MANIFEST};
use crate::{Environment, Error, Number};

/// Something that was spent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// Tells it from every other cost of its payer, so that a retry is not charged again.
    pub key: String,
    /// Who pays.
    pub payer: Payer,
    /// What it was for.
    pub channel: Channel,
    /// How much.
    pub spent: Spent,
    /// The episode that it was spent on. Where an agent pays, it must be that agent's.
    pub episode: Option<String>,
}

/// Who pays a [`Cost`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Payer {
    /// The agent of this name.
    Agent(String),
    /// The workspace itself, as for its judge.
    Workspace,
}

/// The size of a [`Cost`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spent {
    /// In the workspace's currency, to nine places at most.
    Amount(Number),
    /// At the model's price under `economy.prices`.
    Tokens(Tokens),
}

/// A cost that is in the books, or was taken back.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Charged {
    /// Its key.
    #[serde(rename = "id")]
    pub key: String,
    /// Who paid. `None` is the workspace.
    pub agent: Option<String>,
    /// What it was for.
    pub channel: Channel,
    /// How much.
    #[serde(serialize_with = "Number::as_text")]
    pub amount: Number,
    /// Whether it was there already, so that nothing changed.
    pub repeated: bool,
    /// The payer's balance now.
    #[serde(serialize_with = "Number::as_text")]
    pub balance: Number,
}

impl Payer {
    /// The agent of this name.
    pub fn agent(name: impl Into<String>) -> Self {
        Self::Agent(name.into())
    }

    fn name(&self) -> Result<&str, Diagnostic> {
        match self {
            Self::Agent(name) => check_name("an agent", name).map(|()| &**name),
            Self::Workspace => Ok(WORKSPACE),
        }
    }
}

impl Cost {
    /// A cost of any kind, for no episode.
    pub fn new(key: impl Into<String>, payer: Payer, channel: Channel, spent: Spent) -> Self {
        Self { key: key.into(), payer, channel, spent, episode: None }
    }

    /// A cost that is known in money.
    pub fn amount(key: impl Into<String>, payer: Payer, channel: Channel, amount: Number) -> Self {
        Self::new(key, payer, channel, Spent::Amount(amount))
    }

    /// The cost of the tokens that a model read and wrote, in the channel `llm_tokens`.
    pub fn tokens(key: impl Into<String>, payer: Payer, model: &str, input: u64, output: u64) -> Self {
        let tokens = Tokens { model: model.to_owned(), input, output };
        Self::new(key, payer, Channel::LlmTokens, Spent::Tokens(tokens))
    }

    /// Says which episode it was spent on.
    #[must_use]
    pub fn in_episode(self, episode: impl Into<String>) -> Self {
        Self { episode: Some(episode.into()), ..self }
    }
}

impl Environment {
    /// Charges a cost, once for each payer and key. A repeat changes nothing, and another cost under them is refused.
    pub fn cost(&mut self, cost: Cost) -> Result<Charged, Error> {
        let economy = self.economy()?;
        self.write(|store, _| charge(store, &economy, &cost))
    }

    /// Charges many costs with one write to the disk: all of them, or none.
    pub fn costs(&mut self, costs: impl IntoIterator<Item = Cost>) -> Result<Vec<Charged>, Error> {
        let economy = self.economy()?;
        self.write(|store, _| costs.into_iter().map(|cost| charge(store, &economy, &cost)).collect())
    }

    /// Takes a cost back with a new entry, once. Its key stays used. It is refused if several payers have the key.
    pub fn reverse_cost(&mut self, key: &str, why: &str) -> Result<Charged, Error> {
        let mut costs = self.read(|store, _| store.costs_with_key(key))?;
        if let [one, other] = &costs[..] {
            let message =
                format!("{} and {} both have a cost `{}`", owner(&one.agent), owner(&other.agent), clip(key));
            let help = "say whose it is with `--agent NAME`".to_owned();
            return Err(Diagnostic::error("ambiguous", message).with_help(help).into());
        }
        self.reverse(costs.pop(), key, why)
    }

    /// As [`Self::reverse_cost`], among the costs of one payer.
    pub fn reverse_cost_of(&mut self, payer: &Payer, key: &str, why: &str) -> Result<Charged, Error> {
        let cost = self.read(|store, _| store.keyed_entry(EntryKind::Cost, payer.name()?, key))?;
        self.reverse(cost, key, why)
    }

    /// The cost was read beforehand: costs never go, and a mistake should make no store.
    fn reverse(&mut self, cost: Option<Entry>, key: &str, why: &str) -> Result<Charged, Error> {
        check_line("the reason for a reversal", why, limits::WHY_CHARS)?;
        let cost = cost.ok_or_else(|| {
            Diagnostic::error("unknown_cost", format!("there is no cost `{}`", clip(key)))
                .with_help("`iwe ledger --agent NAME` lists an agent's costs with their keys".to_owned())
        })?;
        self.write(|store, _| {
            if let Some(reversal) = store.keyed_entry(EntryKind::Reversal, &cost.agent, key)? {
                let message = format!("the cost `{}` was reversed at {}", clip(key), reversal.at);
                return Err(Diagnostic::error("reversed", message).into());
            }
            let reversal = Entry { at: now(), kind: EntryKind::Reversal, why: Some(why.to_owned()), ..cost };
            store.post(&reversal)?;
            Charged::new(store, reversal, false)
        })
    }

    /// From the manifest alone, so that a broken policy loses no cost.
    fn economy(&self) -> Result<Economy, Error> {
        let manifest = Folder::open(self.folder())?.read(MANIFEST)?;
        Economy::in_manifest(manifest.text.into_bytes())?.ok_or_else(|| {
            let help = "add `economy: { currency: USD, opening_balance: 10 }` to iwe.yaml".to_owned();
            Diagnostic::error("no_economy", "the workspace has no economy, so it keeps no money")
                .with_help(help)
                .into()
        })
    }
}

/// Charges a cost within a transaction. A repeat changes nothing.
pub fn charge(store: &Store, economy: &Economy, cost: &Cost) -> Result<Charged, Error> {
    check_line("a cost's key", &cost.key, limits::KEY_CHARS)?;
    let agent = &*store.agent_named(cost.payer.name()?)?;
    let episode = cost.episode.as_deref().map(|name| find_episode(store, name)).transpose()?;
    if let Some(other) = episode.as_ref().filter(|episode| agent != WORKSPACE && episode.agent != agent) {
        let message = format!("episode {} is by `{}`, not `{}`", other.id, clip(&other.agent), clip(agent));
        return Err(Diagnostic::error("other_agent", message).into());
    }
    let episode = episode.map(|episode| episode.id);

    let first = store.keyed_entry(EntryKind::Cost, agent, &cost.key)?;
    let (tokens, amount) = match (&cost.spent, &first) {
        // A repeat needs no price, which may have gone since.
        (Spent::Tokens(tokens), Some(first)) => (Some(tokens.clone()), first.amount.clone()),
        (Spent::Tokens(tokens), None) => (Some(tokens.clone()), cost.spent.amount(economy)?),
        (Spent::Amount(_), _) => (None, cost.spent.amount(economy)?),
    };
    let (key, channel) = (Some(cost.key.clone()), Some(cost.channel));
    let entry = Entry { episode, key, channel, tokens, ..Entry::new(now(), agent, EntryKind::Cost, amount) };
    match first {
        Some(first) if first.is_as_much(&entry) && first.episode == episode => {
            return Charged::new(store, first, true);
        }
        Some(first) => return Err(taken(&cost.key, &first).into()),
        None => {}
    }
    account::open(store, economy, agent)?;
    store.post(&entry)?;
    Charged::new(store, entry, false)
}

impl Spent {
    fn amount(&self, economy: &Economy) -> Result<Number, Diagnostic> {
        let amount = match self {
            Self::Amount(amount) => amount.clone(),
            Self::Tokens(Tokens { model, input, output }) => economy
                .price_of(model)?
                .of(*input, *output)
                .ok_or_else(|| Diagnostic::error("amount", "there are too many tokens to count"))?,
        };
        let Some(objection) = Economy::objection_to(&amount) else { return Ok(amount) };
        let help = if amount < Number::ZERO {
            "to take a cost back, use `iwe cost --reverse KEY --why TEXT`"
        } else {
            "an amount is under 10^15, to nine places; round a float before you pass it"
        };
        Err(Diagnostic::error("amount", format!("the amount `{amount}` {objection}"))
            .with_help(help.to_owned()))
    }
}

impl Charged {
    fn new(store: &Store, entry: Entry, repeated: bool) -> Result<Self, Error> {
        Ok(Self {
            balance: store.totals(&entry.agent)?.unwrap_or_default().get(CASH),
            key: entry.key.unwrap_or_default(),
            agent: Some(entry.agent).filter(|agent| agent != WORKSPACE),
            channel: entry.channel.unwrap_or(Channel::OtherApi),
            amount: entry.amount,
            repeated,
        })
    }
}

fn taken(key: &str, first: &Entry) -> Diagnostic {
    let message = format!(
        "the key `{}` was used for another cost: {} to {} for {}{}",
        clip(key),
        first.amount,
        owner(&first.agent),
        first.accounts().0,
        first.episode.map(|episode| format!(", in episode {episode}")).unwrap_or_default(),
    );
    let help = "give each cost a key of its own; to correct one, reverse it and charge it under a new key";
    Diagnostic::error("key_taken", message).with_help(help.to_owned())
}
