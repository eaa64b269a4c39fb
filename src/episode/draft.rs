//! One version of an episode's outputs, read into records.

use std::sync::Arc;

use foldhash::HashMap;

use crate::facts::{Flaw, Key, Record, SourceId};
use crate::materials::{self, Source};
use crate::policy::CollectionId;
use crate::workspace::{Definitions, FileProblem, Files, Folder};

/// A key in a collection.
#[derive(Clone, Debug)]
pub struct Subject {
    pub collection: CollectionId,
    pub key: Key,
    /// The key as text.
    pub name: String,
}

impl Subject {
    pub fn id(&self) -> (CollectionId, Key) {
        (self.collection, self.key)
    }

    pub fn of(workspace: &Definitions, collection: CollectionId, record: &Record) -> Option<Self> {
        let key = workspace.program.collections[collection].key_of(record)?;
        Some(Self { collection, key: Key::of(&key), name: key.to_string() })
    }
}

#[derive(Default)]
pub struct Draft {
    /// In the order of their files, each with the file of its first record.
    pub keys: Vec<(Subject, Arc<Source>)>,
    records: HashMap<(CollectionId, Key), Vec<Record>>,
    pub keyless: Vec<(CollectionId, Record)>,
    pub sources: Vec<Arc<Source>>,
    first_source: SourceId,
    pub problems: Vec<FileProblem>,
}

impl Draft {
    /// The sources are numbered from `first_source` on.
    pub fn read(workspace: &Definitions, files: Files, first_source: SourceId) -> Self {
        let (folder, mut draft) = (Folder::Held(files), Self { first_source, ..Self::default() });
        let outputs = (0..workspace.feeds.len())
            .filter(|collection| workspace.program.collections[*collection].is_output);
        for collection in outputs {
            let names = folder.matching(&workspace.feeds[collection].pattern).unwrap_or_default();
            for (input, name) in
                names.into_iter().map(|name| (folder.input(&name), name)).filter(|(input, _)| input.exists())
            {
                let id = first_source + draft.sources.len();
                let reading = materials::read_file(&input, name, id, workspace.target(collection));
                let source = Arc::new(reading.source);
                for record in reading.records {
                    draft.add(Subject::of(workspace, collection, &record).ok_or(collection), record, &source);
                }
                let unreadable =
                    |problem| FileProblem { collection, rule: Flaw::UNREADABLE, source: Some(id), problem };
                draft.problems.extend(reading.problems.into_iter().map(unreadable));
                draft.sources.push(source);
            }
        }
        draft
    }

    /// The error is the collection of a record without a key.
    pub fn add(&mut self, subject: Result<Subject, CollectionId>, record: Record, source: &Arc<Source>) {
        match subject {
            Err(collection) => self.keyless.push((collection, record)),
            Ok(subject) => {
                let records = self.records.entry(subject.id()).or_default();
                self.keys.extend(records.is_empty().then(|| (subject, Arc::clone(source))));
                records.push(record);
            }
        }
    }

    pub fn records(&self, subject: &Subject) -> &[Record] {
        self.records.get(&subject.id()).map_or(&[], Vec::as_slice)
    }

    /// The file of the subject's first record.
    pub fn source(&self, subject: &Subject) -> Option<&Source> {
        self.source_with(self.records(subject).first()?.origin()?.0.source)
    }

    pub fn source_with(&self, id: SourceId) -> Option<&Source> {
        self.sources.get(id.checked_sub(self.first_source)?).map(Arc::as_ref)
    }

    /// The subject's record, if it has exactly one.
    pub fn version(&self, subject: &Subject) -> Option<&Record> {
        if let [only] = self.records(subject) { Some(only) } else { None }
    }
}
