//! The bodies of requests and responses.

use serde_json::Value;
use ureq::http::StatusCode;

use super::{Address, Completion, Failure, Request, Secrets, Usage, limits, retry};

/// How servers say that a prompt does not fit. They share no code for it.
const TOO_LONG: [&str; 9] = [
    "context length",
    "context size",
    "context window",
    "context limit",
    "model length",
    "too long",
    "too many tokens",
    "maximum number of tokens",
    "above max length",
];

pub fn body(request: &Request) -> Result<Vec<u8>, Failure> {
    let mut body = serde_json::to_vec(request).map_err(|error| Failure::Refused(error.to_string()))?;
    if let Some(format) = request.response_format {
        body.pop();
        body.extend(format!(r#","response_format":{format}}}"#).bytes());
    }
    if body.len() > limits::REQUEST_BYTES {
        let limit = limits::REQUEST_BYTES >> 20;
        return Err(Failure::TooLong(format!("it is {} bytes, and the limit is {limit} MiB", body.len())));
    }
    Ok(body)
}

/// The failure of a server that counted only `tokens` of a request's prompt, if it must have cut that.
pub fn shortening(request: &Request, tokens: u64, server: &Address) -> Option<Failure> {
    let least: u64 = request.messages.iter().map(|message| least_tokens(message.text())).sum();
    (limits::SMALLEST_CONTEXT..least).contains(&tokens).then(|| {
        Failure::TooLong(format!(
            "{server} read {tokens} tokens of at least {least}, so it cut the prompt; give it a larger context"
        ))
    })
}

/// Tokenizers part text at its spaces, and take well under three Chinese characters at a time.
fn least_tokens(text: &str) -> u64 {
    let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    let han = |word: &str| word.chars().filter(|c| ('\u{4e00}'..='\u{9fff}').contains(c)).count() as u64;
    words.map(|word| (han(word) / 3).max(1)).sum()
}

/// Reads a response that claims success. Its tokens count even where it holds nothing of use.
pub fn completion(
    bytes: &[u8],
    usage: &mut Usage,
    server: &Address,
    secrets: &Secrets,
) -> Result<Completion, Failure> {
    let body: Value = serde_json::from_slice(bytes).unwrap_or_default();
    let count = |name: &str| body["usage"][name].as_u64().unwrap_or(0);
    usage.add(Usage {
        input_tokens: count("prompt_tokens"),
        output_tokens: count("completion_tokens"),
        is_estimate: false,
    });

    let choice = match body["choices"].as_array().map(Vec::as_slice) {
        Some([choice]) if choice["message"].is_object() && choice["finish_reason"] != "error" => choice,
        _ => {
            let said = complaint(&body, secrets);
            return Err(Failure::Outage(format!(
                "{server} sent something other than one chat completion{said}"
            )));
        }
    };
    let text = match &choice["message"]["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter(|part| part["type"] == "text")
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let refusal = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    let flaw = match (refusal, choice["finish_reason"].as_str()) {
        (Some(refusal), _) => Some(format!("the model refused: {}", secrets.quote(refusal))),
        (_, Some("content_filter" | "refusal")) => Some("the server's filter withheld the reply".to_owned()),
        (_, Some("length" | "model_length" | "abort")) => Some("the reply was cut off".to_owned()),
        _ => text.trim().is_empty().then(|| "the reply is empty".to_owned()),
    };
    Ok(Completion { text: secrets.hide_in_work(&text), flaw })
}

pub fn failure(status: StatusCode, bytes: &[u8], server: &Address, secrets: &Secrets) -> Failure {
    let said = match status.as_u16() {
        // Servers quote a part of a wrong key, which could not be recognised.
        401 | 403 => ": the key is missing, wrong, or not allowed this model".to_owned(),
        300..=399 => ": redirects are not followed, so give the address that it leads to".to_owned(),
        _ => complaint(&serde_json::from_slice(bytes).unwrap_or_default(), secrets),
    };
    let message = format!("{server} answered {}{said}", status.as_u16());
    let words = String::from_utf8_lossy(bytes).to_lowercase().replace('_', " ");
    match status.as_u16() {
        413 => Failure::TooLong(message),
        400 | 422 if TOO_LONG.iter().any(|phrase| words.contains(phrase)) => Failure::TooLong(message),
        _ if retry::is_passing(status) => Failure::Outage(message),
        _ => Failure::Refused(message),
    }
}

/// An error's message after a colon. A body that is not JSON is left out, as it may spell a key in any way.
fn complaint(body: &Value, secrets: &Secrets) -> String {
    let places = ["/error/message", "/error", "/message", "/detail", "/0/error/message"];
    let said = places.into_iter().find_map(|place| body.pointer(place)?.as_str());
    said.map(|said| format!(": {}", secrets.quote(said))).unwrap_or_default()
}
