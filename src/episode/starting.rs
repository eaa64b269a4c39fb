//! The files that an episode starts with.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Draft, Scope, Stage, Subject};
use crate::diagnostic::{Diagnostic, clip};
use crate::facts::{Key, Record};
use crate::materials::{self, Format};
use crate::policy::CollectionId;
use crate::workspace::{Definitions, Files};

/// The records that tasks start from, read once for all of them.
pub struct StartFolder {
    files: Files,
    whole: Draft,
    /// Positions in the draft's keys.
    positions: HashMap<(CollectionId, Key), usize>,
}

impl StartFolder {
    /// What it holds of a scope, in the order of its files.
    pub fn records_of(&self, scope: &Scope) -> Draft {
        let keys = &self.whole.keys;
        let mut wanted: Vec<_> =
            scope.named.iter().filter_map(|subject| self.positions.get(&subject.id()).copied()).collect();
        for collection in &scope.open {
            wanted.extend((0..keys.len()).filter(|at| keys[*at].0.collection == *collection));
        }
        wanted.sort_unstable();
        let mut draft = Draft::default();
        for (subject, source) in wanted.into_iter().map(|at| &keys[at]) {
            for record in self.whole.records(subject) {
                draft.add(Ok(Subject::clone(subject)), record.clone(), source);
            }
        }
        draft
    }
}

impl Stage {
    pub fn start_folder(&mut self, files: Files) -> Result<Arc<StartFolder>, Diagnostic> {
        if let Some(last) = self.last_start.as_ref().filter(|last| last.files == files) {
            return Ok(Arc::clone(last));
        }
        let whole = self.read(files.clone());
        if let Some(file) = whole.problems.iter().find(|file| !file.problem.is_empty_file()) {
            let own = file.source.and_then(|id| whole.source_with(id)).map_or("", |source| &source.name);
            let message =
                format!("the task's `start` has a `{own}` that cannot be read: {}", file.problem.message);
            return Err(Diagnostic::error("task", message));
        }
        let positions = whole.keys.iter().enumerate().map(|(at, (subject, _))| (subject.id(), at)).collect();
        Ok(Arc::clone(self.last_start.insert(Arc::new(StartFolder { files, whole, positions }))))
    }

    /// The subjects in `folder`, or else in the snapshot's own outputs: as files, and as those read.
    pub fn starting_outputs(
        &mut self,
        scope: &Scope,
        folder: Option<Files>,
    ) -> Result<(Files, Draft), Diagnostic> {
        let folder = folder.map(|files| self.start_folder(files)).transpose()?;
        self.check_start(scope, folder.as_deref())?;
        let given = folder.map_or_else(|| self.own_records(scope), |folder| folder.records_of(scope));
        let outputs = cut_down(self, scope, &given)?;
        let start = self.read(outputs.clone());
        check_faithful(&given, &start)?;
        Ok((outputs, start))
    }

    /// Refuses a task that cannot start from `folder`, or with none from the snapshot's own outputs.
    pub fn check_start(&mut self, scope: &Scope, folder: Option<&StartFolder>) -> Result<(), Diagnostic> {
        scope.collections().into_iter().try_for_each(|id| check_writable(self.workspace(), id))?;
        // A record without a key cannot be copied, and may be the very one that the task is about.
        let is_absent = |subject: &Subject| match folder {
            Some(folder) => folder.whole.records(subject).is_empty(),
            None => self.original(subject).is_empty(),
        };
        let is_in_doubt = |collection: &CollectionId| {
            scope.open.contains(collection)
                || scope.named.iter().any(|subject| subject.collection == *collection && is_absent(subject))
        };
        let keyless = folder.map_or(&self.keyless, |folder| &folder.whole.keyless);
        let mut firsts = keyless.chunk_by(|a, b| a.0 == b.0).map(|run| &run[0]);
        let Some((collection, record)) = firsts.find(|(collection, _)| is_in_doubt(collection)).cloned()
        else {
            return Ok(());
        };
        folder.inspect(|folder| self.show(&folder.whole, Vec::new()));
        let place = record
            .origin()
            .and_then(|(origin, _)| self.judged.sources[origin.source].place_in(&record, "", false));
        let name = &self.workspace().program.collections[collection].name;
        let place = place.map_or_else(|| name.clone(), |place| place.location.to_string());
        let message = format!("the starting record at `{place}` has no key, so it would be left out");
        let help = "give it a key where the task starts from, or remove it".to_owned();
        Err(Diagnostic::error("task", message).with_help(help))
    }

    /// What the snapshot's outputs hold of the scope.
    pub fn own_records(&mut self, scope: &Scope) -> Draft {
        let mut draft = Draft::default();
        self.lay(&[], &draft);
        let tables = &self.judged.judgement.data.tables;
        let open = scope.open.iter().flat_map(|&id| {
            (0..tables[id].len() as u32)
                .filter(move |row| !tables[id].is_vacant(*row))
                .map(move |row| (id, row))
        });
        let named = scope
            .named
            .iter()
            .flat_map(|subject| self.rows(subject).into_iter().map(|row| (subject.collection, row)));
        for (collection, row) in named.chain(open) {
            let record = tables[collection].record(row);
            if let (Some(subject), Some((origin, _))) =
                (Subject::of(self.workspace(), collection, record), record.origin())
            {
                draft.add(Ok(subject), record.clone(), &self.judged.sources[origin.source]);
            }
        }
        draft
    }
}

/// Work that could never be applied is refused before it is done.
fn check_writable(workspace: &Definitions, collection: CollectionId) -> Result<(), Diagnostic> {
    let feed = &workspace.feeds[collection];
    if feed.mapping.is_document || !materials::is_office_file(&feed.pattern.text()) {
        return Ok(());
    }
    let message = format!(
        "records cannot be written to `{}`, so they cannot be a task's subjects",
        feed.pattern.text()
    );
    let help = "keep them in JSON, YAML, CSV or Markdown, or judge the whole file with `framework: document`";
    Err(Diagnostic::error("task", message).with_help(help.to_owned()))
}

/// The subjects' starting records, each in a file named as its own is. A collection's one file is there even if empty,
/// unless it is a document, which is copied as it is.
fn cut_down(stage: &Stage, scope: &Scope, given: &Draft) -> Result<Files, Diagnostic> {
    let (workspace, mut files) = (stage.workspace(), Files::new());
    let mut parts: BTreeMap<(String, CollectionId), Vec<Record>> = BTreeMap::new();
    for collection in scope.collections() {
        let feed = &workspace.feeds[collection];
        if !feed.pattern.is_glob() && !feed.mapping.is_document {
            parts.insert((feed.pattern.text(), collection), Vec::new());
        }
    }
    for (subject, source) in &given.keys {
        match source.document_bytes().filter(|_| workspace.feeds[subject.collection].mapping.is_document) {
            Some(bytes) => _ = files.insert(source.name.clone(), Arc::clone(bytes)),
            None => parts
                .entry((source.name.clone(), subject.collection))
                .or_default()
                .extend_from_slice(given.records(subject)),
        }
    }
    let documents: BTreeSet<_> = files.keys().cloned().collect();
    for ((name, collection), records) in parts.into_iter().filter(|((name, _), _)| !documents.contains(name))
    {
        let bytes = materials::write_records(&name, &records, workspace.target(collection));
        let bytes = bytes.map_err(|reason| {
            Diagnostic::error("task", format!("`{name}` cannot be cut down to the subjects: {reason}"))
        })?;
        // The blocks of several collections may share a Markdown file.
        let others = files.remove(&name).filter(|_| Format::of(&name) == Some(Format::Markdown));
        files.insert(name, [others.as_deref().map_or(&[][..], Vec::as_slice), &bytes].concat().into());
    }
    Ok(files)
}

/// A value that could not be read cannot be copied, and must not come out as a harmless null.
fn check_faithful(given: &Draft, start: &Draft) -> Result<(), Diagnostic> {
    for (subject, source) in &start.keys {
        let copied: Vec<_> = start.records(subject).iter().flat_map(Record::flaws).collect();
        let mut flaws = given.records(subject).iter().flat_map(Record::flaws);
        if let Some(lost) = flaws.find(|flaw| copied.iter().all(|copy| copy.pointer != flaw.pointer)) {
            let (key, pointer) = (clip(&subject.name), clip(&lost.pointer));
            let message =
                format!("`{pointer}` of `{key}` in `{}` cannot be copied: {}", source.name, lost.message);
            let help = "mend that value where the task starts from, and start again".to_owned();
            return Err(Diagnostic::error("task", message).with_help(help));
        }
    }
    Ok(())
}
