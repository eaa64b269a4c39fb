//! What judges and people have said, which is an input to the engine.
//!
//! INVARIANT: the digests made here are stored, so how they are made never changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use blake3::{Hash, Hasher};
use foldhash::HashMap;

use super::evaluate::{Evaluated, Evaluator};
use super::{Row, Score};
use crate::facts::Value;
use crate::limits;
use crate::policy::{Body, CollectionId, Measure, Program, Rubric, RuleId};

#[derive(Clone, Debug, Default)]
pub struct Opinions {
    pub answers: Answers,
    /// By [`version_digest`].
    pub versions: HashMap<Hash, Reviewed>,
}

/// By the id of a [`Query`].
pub type Answers = HashMap<Hash, Opinion>;

#[derive(Clone, Debug, PartialEq)]
pub struct Opinion {
    pub met: bool,
    pub reason: String,
}

/// What a person last made of one version of a record.
#[derive(Clone, Debug)]
pub enum Reviewed {
    /// Against the rules with these [`rule_digest`]s.
    Approved(Vec<Hash>),
    Rejected,
}

/// A `judge` question with its content.
#[derive(Clone, Debug)]
pub struct Query {
    /// The same for the same question about the same content.
    pub id: Hash,
    /// The criterion's name, or `cap`.
    pub criterion: String,
    pub text: String,
    pub subject: Passage,
    pub evidence: Option<Passage>,
}

/// Text that is put before a judge.
#[derive(Clone, Debug)]
pub struct Passage {
    pub text: Arc<str>,
    digest: Hash,
}

/// What a task's own criteria are asked of: all of an episode's subjects, against the task's prompt.
pub struct Work {
    pub subjects: Passage,
    pub prompt: Passage,
}

impl Passage {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), digest: blake3::hash(text.as_bytes()) }
    }

    /// Text as it is, a document as Markdown, and anything else as JSON.
    pub fn of(value: &Value<'_>) -> Self {
        Self::new(&Self::of_document(value).unwrap_or_else(|| value.to_string()))
    }

    pub fn of_document(value: &Value<'_>) -> Option<String> {
        let Value::Object(object) = value else { return None };
        let [Some(path), Some(text), Some(_), Some(_)] =
            ["path", "markdown", "sections", "tables"].map(|field| object.get(field))
        else {
            return None;
        };
        Some(format!("File: {path}\n\n{text}"))
    }
}

impl Query {
    /// The same question, of other content.
    pub fn about(&self, subject: Passage, evidence: Option<Passage>) -> Self {
        Self { id: question_id(&self.text, &subject, evidence.as_ref()), subject, evidence, ..self.clone() }
    }

    /// The name that people and agents use for it.
    pub fn short_id(&self) -> String {
        format!("q{}", &self.id.to_hex()[..10])
    }
}

fn question_id(text: &str, subject: &Passage, evidence: Option<&Passage>) -> Hash {
    let mut hasher = Hasher::new();
    for digest in
        [blake3::hash(text.as_bytes()), subject.digest].iter().chain(evidence.map(|each| &each.digest))
    {
        hasher.update(digest.as_bytes());
    }
    hasher.finalize()
}

/// Tells versions of a record apart as rules do: not by the order of fields, or by null against absent.
pub fn version_digest(program: &Program, collection: CollectionId, record: &Value<'_>) -> Hash {
    fn canonical(value: &Value<'_>) -> serde_json::Value {
        match value {
            Value::Object(object) => {
                let members: BTreeMap<_, _> = Value::filled_members(*object).collect();
                members.into_iter().map(|(name, value)| (name, canonical(&value))).collect()
            }
            list if list.list_len().is_some() => list.elements().map(|item| canonical(&item)).collect(),
            scalar => serde_json::json!(scalar),
        }
    }
    let name = &program.collections[collection].name;
    blake3::hash(serde_json::json!([name, canonical(record)]).to_string().as_bytes())
}

/// Changes with the rule's text, with the names that it uses, and for a rubric with the score approved.
pub fn rule_digest(program: &Program, rule: RuleId, score: Score) -> Hash {
    let rule = &program.rules[rule];
    let score = matches!(rule.body, Body::Rubric(_)).then(|| [score.low, score.high]);
    let used = program.definitions_in([rule.source.as_str()].into_iter());
    blake3::hash(serde_json::json!([rule.source, used, score]).to_string().as_bytes())
}

impl<'a> Evaluator<'a> {
    /// Takes its answers from here, and not from the dataset.
    pub fn with_answers(mut self, answers: &'a Answers, work: Option<&'a Work>) -> Self {
        (self.answers, self.work) = (answers, work);
        self
    }

    /// A sound record's `judge` questions, answered or not.
    pub fn queries(&mut self, collection: CollectionId, row: Row) -> Vec<Query> {
        let Some(rubric) = self.program.rubric_of(collection) else { return Vec::new() };
        self.set_subject(collection, row);
        self.begin_rule(limits::RECORD_STEPS);
        self.queries_of(rubric).into_iter().map(|(_, query)| query).collect()
    }

    /// Each with its number among the criteria and caps.
    pub(super) fn queries_of(&mut self, rubric: &'a Rubric) -> Vec<(usize, Query)> {
        let query = |(part, measure): (usize, &'a Measure)| {
            self.steps = limits::RECORD_STEPS;
            let (text, (subject, evidence)) = (measure.question()?, self.content(measure).ok()??);
            let criterion = rubric.criteria.get(part).map_or("cap", |each| &each.name).to_owned();
            let id = question_id(text, &subject, evidence.as_ref());
            Some((part, Query { id, criterion, text: text.to_owned(), subject, evidence }))
        };
        rubric.measures().enumerate().filter_map(query).collect()
    }

    #[inline(never)]
    pub(super) fn answer(&mut self, measure: &'a Measure) -> Evaluated<Option<bool>> {
        if self.answers.is_empty() {
            return measure.exprs().iter().try_for_each(|value| self.eval(value).map(drop)).map(|()| None);
        }
        let id = self.content(measure)?.zip(measure.question());
        let id = id.map(|((subject, evidence), text)| question_id(text, &subject, evidence.as_ref()));
        Ok(id.and_then(|id| self.answers.get(&id)).map(|opinion| opinion.met))
    }

    fn content(&mut self, measure: &'a Measure) -> Evaluated<Option<(Passage, Option<Passage>)>> {
        let Some((subject, evidence)) = measure.exprs().split_first() else {
            return Ok(self.work.map(|work| (work.subjects.clone(), Some(work.prompt.clone()))));
        };
        let mut passage = |expr| self.value(expr).map(|value| Passage::of(&value));
        Ok(Some((passage(subject)?, evidence.first().map(passage).transpose()?)))
    }

    /// Whether a person has approved the subject as it is, against this rule as it is.
    #[cold]
    pub(super) fn is_approved(&self, rule: RuleId) -> bool {
        let versions = &self.data.opinions.versions;
        let subject = self.program.rules[rule].collection.zip(self.record).filter(|_| !versions.is_empty());
        subject.is_some_and(|(collection, record)| {
            let digest = || rule_digest(self.program, rule, self.standings[self.standing].score);
            let reviewed = versions.get(&version_digest(self.program, collection, &record.value()));
            matches!(reviewed, Some(Reviewed::Approved(rules)) if rules.contains(&digest()))
        })
    }
}
