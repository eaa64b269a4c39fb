//! `iwe cost`.

use super::args::{Folder, Output, ReportFormat};
use super::progress::{STORE, waiting};
use super::{Finished, Printer};
use crate::diagnostic::{clip, one_line};
use crate::ledger::{Channel, Charged, Cost, Payer, Spent, Tokens};
use crate::{Diagnostic, Error};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    folder: Folder,
    /// Who pays. With --reverse: whose cost it is, where several have the key
    #[arg(long, value_name = "NAME", required_unless_present = "reverse")]
    agent: Option<String>,
    /// llm_tokens, search_api, ocr_api or other_api [default with --model: llm_tokens]
    #[arg(long, required_unless_present_any = ["model", "reverse"])]
    channel: Option<String>,
    /// How much, to nine places at most
    #[arg(long, allow_negative_numbers = true, required_unless_present_any = ["model", "reverse"])]
    amount: Option<String>,
    /// Charge tokens at this model's price in iwe.yaml, in place of an amount
    #[arg(long, value_name = "NAME", conflicts_with = "amount", requires_all = ["input_tokens", "output_tokens"])]
    model: Option<String>,
    /// Tokens that the model read
    #[arg(long, value_name = "COUNT", allow_negative_numbers = true, conflicts_with = "amount")]
    input_tokens: Option<u64>,
    /// Tokens that the model wrote
    #[arg(long, value_name = "COUNT", allow_negative_numbers = true, conflicts_with = "amount")]
    output_tokens: Option<u64>,
    /// A key that the agent has for no other cost. A repeat changes nothing
    #[arg(long, value_name = "KEY", required_unless_present = "reverse")]
    id: Option<String>,
    /// The agent's episode that it was spent on
    #[arg(long, value_name = "ID")]
    episode: Option<String>,
    /// Take back the cost with this key, by a new entry
    #[arg(long, value_name = "KEY", requires = "why", conflicts_with_all = CHARGING)]
    reverse: Option<String>,
    /// Why it is taken back
    #[arg(long, alias = "note", value_name = "TEXT", requires = "reverse", conflicts_with_all = CHARGING)]
    why: Option<String>,
    #[command(flatten)]
    output: Output,
}

const CHARGING: [&str; 7] = ["channel", "amount", "model", "input_tokens", "output_tokens", "id", "episode"];

impl Args {
    pub fn format(&self) -> ReportFormat {
        self.output.format()
    }

    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        let mut environment = self.folder.environment()?;
        let (charged, verb) =
            waiting(STORE, || match (self.reverse.as_ref().zip(self.why.as_ref()), &self.agent) {
                (Some((key, why)), Some(name)) => {
                    (environment.reverse_cost_of(&Payer::agent(name), key, why), "gave back")
                }
                (Some((key, why)), None) => (environment.reverse_cost(key, why), "gave back"),
                (None, _) => (self.cost().and_then(|cost| environment.cost(cost)), "charged"),
            });
        let charged = charged?;
        let Charged { key, agent, channel, amount, repeated, balance } = &charged;
        let (verb, payer) =
            (if *repeated { "already charged" } else { verb }, agent.as_deref().unwrap_or("the workspace"));
        let line = format!("{key}: {verb} {amount} to {payer} for {channel}; the balance is {balance}");
        Ok((0, printer.result(&charged, |out| writeln!(out, "{}", one_line(&line)))))
    }

    /// The parser has seen to it that what is needed was given.
    fn cost(&self) -> Result<Cost, Error> {
        let given = |text: &Option<String>| text.clone().unwrap_or_default();
        let spent = match &self.amount {
            Some(text) => Spent::Amount(text.trim().parse().map_err(|error| {
                Diagnostic::error("amount", format!("the amount `{}` {error}", clip(text)))
                    .with_help("write digits and a point, as in `1200.05`".to_owned())
            })?),
            None => Spent::Tokens(Tokens {
                model: given(&self.model),
                input: self.input_tokens.unwrap_or_default(),
                output: self.output_tokens.unwrap_or_default(),
            }),
        };
        let channel = self.channel.as_deref().map_or(Ok(Channel::LlmTokens), str::parse)?;
        let cost = Cost::new(given(&self.id), Payer::Agent(given(&self.agent)), channel, spent);
        Ok(self.episode.iter().fold(cost, Cost::in_episode))
    }
}
