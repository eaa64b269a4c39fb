//! Reads a judge's reply. Nothing is searched for or repaired: it is one verdict, or it is no answer.

use serde::Deserialize;

use super::{Answer, ECHOED, Question};

/// Reading a struct also refuses a key that is given twice.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verdict {
    reason: String,
    met: bool,
}

/// It is text because a `Value` would sort its keys, and a model should give its reason before its verdict.
pub const RESPONSE_FORMAT: &str = r#"{"type": "json_schema", "json_schema": {"name": "verdict", "strict": true,
    "schema": {"type": "object", "additionalProperties": false, "required": ["reason", "met"],
        "properties": {"reason": {"type": "string"}, "met": {"type": "boolean"}}}}}"#;

pub fn read(reply: &str, question: &Question) -> Result<Answer, String> {
    let object = after_thinking(reply.trim()).map(unfenced).filter(|object| object.starts_with('{'));
    let Verdict { reason, met } = object
        .and_then(|object| serde_json::from_str(object).ok())
        .ok_or("the reply is not one JSON object with `reason` and `met` alone")?;
    if reason.trim().is_empty() {
        return Err("the reply gives no reason".to_owned());
    }
    if question.evidence.iter().chain([&question.subject]).any(|text| holds_verdict(text, &reason, met)) {
        return Err(ECHOED.to_owned());
    }
    Ok(Answer { met, reason: reason.trim().to_owned() })
}

fn after_thinking(reply: &str) -> Option<&str> {
    match reply.strip_prefix("<think>") {
        Some(thinking) => thinking.split_once("</think>").map(|(_, rest)| rest.trim()),
        None => Some(reply),
    }
}

fn unfenced(text: &str) -> &str {
    let inside = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| {
        inside.trim_matches('`').trim_start_matches("json").trim_start_matches("JSON").trim()
    })
}

/// Whatever its spacing, quotes and escapes.
fn holds_verdict(text: &str, reason: &str, met: bool) -> bool {
    let bare =
        |text: &str| text.replace("\\n", "").replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let (text, reason) = (bare(text), bare(reason));
    text.contains(&format!("reason{reason}met{met}")) || text.contains(&format!("met{met}reason{reason}"))
}
