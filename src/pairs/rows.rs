//! Rows as the trainers take them.

use serde::Serialize;
use serde_json::{Value, json};

use crate::Number;

/// The shape of an exported row. Every row also has `meta`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum PairFormat {
    /// TRL's DPO rows: `prompt`, `chosen` and `rejected`, as text
    #[default]
    Trl,
    /// The same as lists of messages, for a model with a chat template
    TrlChat,
    /// OpenAI's preference rows
    Openai,
    /// LLaMA-Factory's Alpaca pairs
    LlamaFactory,
    /// TRL's KTO rows: each version, labelled by whether it was accepted
    Kto,
    /// TRL's SFT rows: the accepted versions
    Sft,
}

#[derive(Serialize)]
pub struct Meta<'a> {
    pub episode: Option<String>,
    pub task: Option<&'a str>,
    pub collection: &'a str,
    pub key: &'a str,
    pub rules: Vec<String>,
    #[serde(serialize_with = "with_point")]
    pub margin: Number,
    pub policy: &'a str,
}

/// A loader that has seen only whole numbers in a column fails at the first fraction.
fn with_point<S: serde::Serializer>(number: &Number, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(number.to_f64())
}

impl PairFormat {
    pub(super) fn is_paired(self) -> bool {
        !matches!(self, Self::Kto | Self::Sft)
    }

    pub(super) fn pair(self, prompt: &str, chosen: &str, rejected: &str) -> Vec<(&'static str, Value)> {
        let said = |role, content| json!([{"role": role, "content": content}]);
        let (names, values) = match self {
            Self::Openai => (
                ["input", "preferred_output", "non_preferred_output"],
                [
                    json!({"messages": said("user", prompt)}),
                    said("assistant", chosen),
                    said("assistant", rejected),
                ],
            ),
            Self::TrlChat => (
                ["prompt", "chosen", "rejected"],
                [said("user", prompt), said("assistant", chosen), said("assistant", rejected)],
            ),
            Self::LlamaFactory => {
                (["instruction", "chosen", "rejected"], [prompt, chosen, rejected].map(Value::from))
            }
            _ => (["prompt", "chosen", "rejected"], [prompt, chosen, rejected].map(Value::from)),
        };
        names
            .into_iter()
            .zip(values)
            .chain((self == Self::LlamaFactory).then(|| ("input", "".into())))
            .collect()
    }

    pub(super) fn single(self, prompt: &str, completion: &str, label: bool) -> Vec<(&'static str, Value)> {
        let label = (self == Self::Kto).then(|| ("label", label.into()));
        [("prompt", prompt.into()), ("completion", completion.into())].into_iter().chain(label).collect()
    }
}

/// One line of JSON Lines, with its fields in order.
pub fn line(fields: &[(&str, Value)], meta: &Meta<'_>) -> serde_json::Result<Vec<u8>> {
    use serde::ser::{SerializeMap, Serializer};

    let mut line = Vec::new();
    let mut serializer = serde_json::Serializer::new(&mut line);
    let mut map = serializer.serialize_map(None)?;
    fields.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
    map.serialize_entry("meta", meta)?;
    SerializeMap::end(map)?;
    line.push(b'\n');
    Ok(line)
}

/// The entry of `dataset_info.json` that makes a file usable.
pub fn dataset_entry(file_name: &str) -> Value {
    let columns =
        json!({"prompt": "instruction", "query": "input", "chosen": "chosen", "rejected": "rejected"});
    json!({"file_name": file_name, "ranking": true, "columns": columns})
}
