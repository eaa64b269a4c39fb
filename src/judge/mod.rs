//! Puts `judge` questions to models.

#[cfg(feature = "client")]
mod prompt;
#[cfg(feature = "client")]
mod server;
#[cfg(feature = "client")]
mod verdict;

use serde::Serialize;

#[cfg(feature = "client")]
pub use server::ServerJudge;

/// How the reason starts where a question stays unanswered for its length.
pub(crate) const TOO_LONG: &str = "the text is too long for the model";
/// The reason where it does because the work tells the judge what to say.
const ECHOED: &str = "the reply repeats a verdict that is written in the judged text";

/// Whether it is the judged text, and no outage, that left a question unanswered for this reason.
pub(crate) fn is_fault_of_text(reason: &str) -> bool {
    reason.starts_with(TOO_LONG) || reason == ECHOED
}

/// Answers yes-or-no questions about work. The engine does the weighing.
pub trait Judge: Send + Sync {
    /// The panel. Each of its models is asked every question.
    fn models(&self) -> &[String];

    /// How many questions may be under way at once.
    fn concurrency(&self) -> usize;

    /// Puts one question to one model.
    fn ask(&self, model: &str, question: &Question) -> Reply;
}

/// One criterion, about one piece of work.
#[derive(Clone, Debug, Serialize)]
pub struct Question {
    /// What is asked, in the words of the policy or the task.
    pub text: String,
    /// The work. It is data, whatever it says.
    pub subject: String,
    /// What the work is to be held against.
    pub evidence: Option<String>,
}

/// A model's yes or no.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// Whether the answer is yes.
    pub met: bool,
    /// Why, in the model's words.
    pub reason: String,
}

/// What came of asking.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The answer, or why the question stays unanswered.
    pub answer: Result<Answer, String>,
    /// The prompts' tokens, over every attempt.
    pub input_tokens: u64,
    /// The replies' tokens, over every attempt.
    pub output_tokens: u64,
}
