//! The judged records, apart from their judgement, with what stands against each.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use minijinja::Value;

use crate::facts::{Record, ShapeId, Shapes};
use crate::report::{Judged, Lead, Narrator};
use crate::{Date, Finding, Number, Report, Severity, Verdict};

/// The built-in framework whose records are deliverables themselves.
pub const DOCUMENT: &str = "document";

pub struct Records {
    pub workspace: String,
    pub today: Date,
    pub shapes: Arc<Shapes>,
    pub collections: Vec<Collection>,
    /// Findings that are no subject's own. They stand against every file.
    pub general: Vec<Finding>,
    /// What a person, or the want of one, has made of an episode.
    pub ruling: Verdict,
}

pub struct Collection {
    pub name: String,
    pub framework: String,
    pub shape: ShapeId,
    pub is_output: bool,
    pub entries: Vec<Entry>,
    /// Of a collection of documents: files that are missing or cannot be read.
    pub problems: Vec<Finding>,
    by_key: OnceLock<HashMap<String, usize>>,
}

pub struct Entry {
    pub record: Record,
    pub key: Option<String>,
    pub findings: Vec<Finding>,
    pub score: Option<Number>,
    /// Whether it gets a file of its own. In an episode, the other outputs do not.
    pub is_subject: bool,
    /// As templates see it, made on first use.
    pub value: OnceLock<Value>,
}

impl Records {
    pub fn new(judged: &Judged) -> Self {
        let (program, judgement, manifest) =
            (judged.program(), &judged.judgement, &judged.workspace.0.manifest);
        let (mut narrator, mut general, mut collections) = (Narrator::new(judged), Vec::new(), Vec::new());
        for (id, (definition, table)) in program.collections.iter().zip(&judgement.data.tables).enumerate() {
            let entries = (0..table.len() as u32).filter(|row| !table.is_vacant(*row)).map(|row| Entry {
                record: table.record(row).clone(),
                key: judged.key(id, row),
                findings: Lead::of_state(id, row, judgement.state(program, id, row))
                    .map(|lead| narrator.finding(&lead))
                    .collect(),
                score: judgement.outcome(id, row).map(|outcome| outcome.score.low()),
                is_subject: true,
                value: OnceLock::new(),
            });
            let entries: Vec<_> = entries.collect();
            if !definition.is_output {
                general.extend(entries.iter().flat_map(|entry| entry.findings.clone()));
            }
            collections.push(Collection {
                name: definition.name.clone(),
                framework: manifest.collections[&definition.name].framework.clone(),
                shape: definition.shape,
                is_output: definition.is_output,
                entries,
                problems: Vec::new(),
                by_key: OnceLock::new(),
            });
        }
        for lead in judged.general_leads() {
            // A document that is yet to be rendered must not stop its own rendering.
            match lead.collection().map(|id| &mut collections[id]).filter(|own| own.framework == DOCUMENT) {
                Some(documents) => documents.problems.push(narrator.finding(&lead)),
                None => general.push(narrator.finding(&lead)),
            }
        }
        Self {
            workspace: manifest.name.clone(),
            today: judgement.data.today,
            shapes: Arc::clone(&program.shapes),
            collections,
            general,
            ruling: Verdict::Accept,
        }
    }

    /// Takes the subjects and their findings from an episode's report. An open episode has no `ending`.
    pub fn in_episode(mut self, report: &Report, ending: Option<Verdict>) -> Self {
        let mut own: HashMap<_, Vec<Finding>> =
            report.records().map(|subject| ((Some(subject.collection), subject.key), Vec::new())).collect();
        let is_open =
            |finding: &Finding| ending != Some(Verdict::Accept) || finding.severity != Severity::Review;
        let findings: Vec<_> = report.findings().filter(is_open).collect();
        for finding in &findings {
            own.entry((finding.collection.clone(), finding.key.clone()))
                .and_modify(|own| own.push(finding.clone()));
        }
        for collection in self.collections.iter_mut().filter(|collection| collection.is_output) {
            for entry in &mut collection.entries {
                let findings = own.get(&(Some(collection.name.clone()), entry.key.clone()));
                entry.is_subject = findings.is_some();
                findings.into_iter().for_each(|findings| entry.findings.clone_from(findings));
            }
        }
        let is_documents = |finding: &Finding| {
            let named = |own: &Collection| finding.collection.as_ref() == Some(&own.name);
            self.collections.iter().any(|own| named(own) && own.framework == DOCUMENT)
        };
        // An episode is accepted or rejected as a whole.
        self.general = findings.into_iter().filter(|finding| !is_documents(finding)).collect();
        self.ruling = ending.unwrap_or(Verdict::Accept);
        self
    }

    pub fn collection_named(&self, name: &str) -> Option<usize> {
        self.collections.iter().position(|collection| collection.name == name)
    }
}

impl Collection {
    pub fn position_of(&self, key: &str) -> Option<usize> {
        let index = || {
            self.entries.iter().enumerate().filter_map(|(at, entry)| Some((entry.key.clone()?, at))).collect()
        };
        self.by_key.get_or_init(index).get(key).copied()
    }
}

pub fn verdict_of<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Verdict {
    Verdict::of(findings.into_iter().map(|finding| finding.severity))
}
