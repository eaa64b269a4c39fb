//! A blocking client for OpenAI-compatible chat servers.

mod address;
mod limits;
mod retry;
mod secrets;
mod variables;
mod wire;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use ureq::tls::TlsConfig;

pub(crate) use variables::Variables;

use crate::Error;
use crate::diagnostic::Diagnostic;
use address::Address;
use retry::Retry;
use secrets::Secrets;

/// One server. It may be shared between threads, and never shows its key or its address's credentials.
#[derive(Clone)]
pub struct Client {
    http: ureq::Agent,
    address: Address,
    key: Option<String>,
    secrets: Secrets,
    timeout: Duration,
    backoff: Duration,
}

/// What a model is asked.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// The model, as the server names it.
    pub model: String,
    /// The conversation so far.
    pub messages: Vec<Message>,
    /// The most that the reply may take, reasoning included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_completion_tokens: Option<u32>,
    /// The form that the reply should have, as JSON. Some servers ignore it.
    #[serde(skip)]
    pub(crate) response_format: Option<&'static str>,
}

/// One turn of a conversation.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
pub enum Message {
    /// Standing instructions.
    System(String),
    /// What the model is told.
    User(String),
    /// What the model said.
    Assistant(String),
}

/// What a model replied.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion {
    /// Empty where it gave none.
    pub text: String,
    /// Why the text is not a whole reply, if it is not: it was cut off, refused or left empty.
    pub flaw: Option<String>,
}

/// The tokens that the server counted, over every attempt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Those of the prompts.
    pub input_tokens: u64,
    /// Those of the replies, reasoning included.
    pub output_tokens: u64,
    /// Whether the server left a count out, which was then worked out from the length of the text.
    #[serde(skip)]
    pub is_estimate: bool,
}

/// Why a request came to nothing. Each holds one line that says so.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The prompt is too long for the model: the server said so, or counted only a part of it.
    #[error("{why}: {0}", why = crate::judge::TOO_LONG)]
    TooLong(String),
    /// The server will not take the request as it is.
    #[error("{0}")]
    Refused(String),
    /// The server failed, was late, or could not be reached.
    #[error("{0}")]
    Outage(String),
    /// The model replied, but not with what was needed.
    #[error("{0}")]
    Unusable(String),
}

impl Request {
    /// With the server's own defaults for all else.
    pub fn new(model: &str, messages: Vec<Message>) -> Self {
        Self { model: model.to_owned(), messages, ..Self::default() }
    }
}

impl Message {
    fn text(&self) -> &str {
        let (Self::System(text) | Self::User(text) | Self::Assistant(text)) = self;
        text
    }
}

impl Request {
    pub(crate) fn estimated_tokens(&self) -> u64 {
        estimated_tokens(self.messages.iter().map(|message| message.text().len()).sum())
    }
}

/// About what tokenizers make of so many bytes of English text and JSON.
fn estimated_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(4) as u64
}

impl Usage {
    /// A reply that the server did not count is not free.
    fn or_estimate(self, request: &Request, reply: &Completion) -> Self {
        let or = |counted, estimate| if counted == 0 { estimate } else { counted };
        let filled = Self {
            input_tokens: or(self.input_tokens, request.estimated_tokens()),
            output_tokens: or(self.output_tokens, estimated_tokens(reply.text.len())),
            ..self
        };
        Self { is_estimate: filled != self, ..filled }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.is_estimate |= other.is_estimate;
    }
}

impl Client {
    /// For the server whose base address is `url`, such as `http://127.0.0.1:8080/v1`. Nothing is sent yet.
    pub fn new(url: &str, key: Option<&str>) -> Result<Self, Error> {
        let address = Address::parse(url)?;
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            let message = "the server's key holds a space, or a character that is not ASCII";
            return Err(Diagnostic::error("settings", message).into());
        }
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .user_agent(concat!("iwe/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // A redirect would take the work, if not the key, to a server that the user never named.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !address.is_loopback()))
            .timeout_connect(Some(limits::CONNECT))
            .max_idle_connections_per_host(10);
        Ok(Self {
            http: config.build().new_agent(),
            secrets: Secrets::new(key.into_iter().chain(address.credentials())),
            key: key.map(str::to_owned),
            address,
            timeout: limits::TIMEOUT,
            backoff: retry::FIRST_WAIT,
        })
    }

    /// The server that `IWE_MODEL_URL`, `IWE_MODEL_KEY` and `IWE_MODEL_TIMEOUT` describe, or else
    /// `OPENAI_BASE_URL` and `OPENAI_API_KEY`.
    pub fn from_env() -> Result<Self, Error> {
        Variables::MODEL.client()
    }

    /// How long one attempt may take, to the end of its reply. Ten minutes by default.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(limits::LONGEST_TIMEOUT), ..self }
    }

    /// The wait before the first retry, where the server names none. Half a second by default.
    #[must_use]
    pub fn with_backoff(self, backoff: Duration) -> Self {
        Self { backoff, ..self }
    }

    /// Asks until `read` takes a reply, three times at most. A passing failure of the server, and a reply
    /// that `read` turns down, each use up an attempt.
    pub fn chat<T>(
        &self,
        request: &Request,
        read: impl Fn(Completion) -> Result<T, String>,
    ) -> (Result<T, Failure>, Usage) {
        let mut usage = Usage::default();
        let body = match wire::body(request) {
            Ok(body) => body,
            Err(failure) => return (Err(failure), usage),
        };
        let mut attempts = 0;
        loop {
            let mut used = Usage::default();
            let (completion, retry) = self.attempt(&body, &mut used);
            usage.add(completion.as_ref().map_or(used, |reply| used.or_estimate(request, reply)));
            if let Some(failure) = wire::shortening(request, used.input_tokens, &self.address) {
                return (Err(failure), usage);
            }
            let result = completion.and_then(|completion| read(completion).map_err(Failure::Unusable));
            attempts += 1;
            match retry.wait(attempts, self.backoff).filter(|_| result.is_err()) {
                Some(wait) => std::thread::sleep(wait),
                None => return (result, usage),
            }
        }
    }

    /// `text` with the key and the address's credentials hidden.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.secrets.hide_in_message(text)
    }

    fn attempt(&self, body: &[u8], usage: &mut Usage) -> (Result<Completion, Failure>, Retry) {
        let post = self.http.post(self.address.endpoint()).content_type("application/json");
        let post =
            self.key.iter().fold(post, |post, key| post.header("authorization", format!("Bearer {key}")));
        let mut response = match post.config().timeout_global(Some(self.timeout)).build().send(body) {
            Ok(response) => response,
            Err(error) => return (Err(self.outage(&error)), Retry::Soon),
        };
        let (status, retry) = (response.status(), Retry::advised(response.status(), response.headers()));
        let bytes = response.body_mut().with_config().limit(limits::REPLY_BYTES).read_to_vec();
        if !status.is_success() {
            let failure = wire::failure(status, &bytes.unwrap_or_default(), &self.address, &self.secrets);
            let retry = if matches!(failure, Failure::TooLong(_)) { Retry::Never } else { retry };
            return (Err(failure), retry);
        }
        let bytes = bytes.map_err(|error| self.outage(&error));
        (bytes.and_then(|bytes| wire::completion(&bytes, usage, &self.address, &self.secrets)), retry)
    }

    fn outage(&self, error: &ureq::Error) -> Failure {
        let what = match error {
            ureq::Error::Timeout(ureq::Timeout::Global) => {
                format!("gave no reply within {} s", self.timeout.as_secs_f64())
            }
            ureq::Error::BodyExceedsLimit(limit) => format!("sent a reply of over {} MiB", limit >> 20),
            other => format!("cannot be reached: {}", self.secrets.quote(&other.to_string())),
        };
        Failure::Outage(format!("{} {what}", self.address))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("server", &format_args!("{}", self.address))
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}
