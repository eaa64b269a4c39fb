//! Finds and reads the records of every collection.

use std::sync::Arc;

use super::load::OUTPUTS;
use super::{Definitions, Folder, Inputs};
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};
use crate::engine::Condenser;
use crate::facts::{Batch, Flaw, Record, SourceId};
use crate::materials::{self, Format, Source, Target, Unreadable};
use crate::policy::{Collection, CollectionId};
use crate::{Error, parallel};

/// Below this many bytes in all, files are read on one thread.
const PARALLEL_BYTES: u64 = 512 << 10;
/// About how many times its size a packed document is, once unpacked.
const PACKING: u64 = 10;

/// The records as they were read, before any is judged.
#[derive(Clone)]
pub struct Collected {
    /// By collection.
    pub records: Vec<Vec<Record>>,
    pub sources: Vec<Arc<Source>>,
    pub problems: Vec<FileProblem>,
}

/// Something wrong with a file, and not with one of its records.
#[derive(Clone)]
pub struct FileProblem {
    pub collection: CollectionId,
    pub rule: &'static str,
    /// `None` for JSON given in memory.
    pub source: Option<SourceId>,
    pub problem: Unreadable,
}

impl FileProblem {
    pub fn no_records(
        collection: CollectionId,
        definition: &Collection,
        source: Option<SourceId>,
        reason: &str,
    ) -> Self {
        let problem = Unreadable::at(0, format!("`{}` has no records{reason}", definition.name));
        Self { collection, rule: Flaw::NO_RECORDS, source, problem }
    }
}

struct Job {
    collection: CollectionId,
    name: String,
    /// Its name in the workspace, where it is read from elsewhere.
    path: Option<String>,
    input: Input,
}

enum Input {
    File(materials::Input),
    Memory(String),
    /// A glob that matched no file.
    Nothing,
}

/// Without a condenser, every record stays whole.
pub fn collect(
    workspace: &Definitions,
    inputs: Inputs,
    condenser: Option<&Condenser<'_>>,
) -> Result<Collected, Error> {
    let _hold = inputs.outputs.is_none().then(|| workspace.folder.hold()).transpose()?;
    let jobs = plan(workspace, inputs)?;
    let mut bytes = jobs.iter().map(|job| match &job.input {
        Input::File(file) if materials::is_packed(&job.name) => PACKING * file.len(),
        Input::File(file) => file.len(),
        _ => 0,
    });
    let mut total = 0;
    let is_large = bytes.any(|bytes| {
        total += bytes;
        total > PARALLEL_BYTES
    });
    let readings = parallel::map(jobs.len(), if is_large { 1 } else { 64 }, |id| {
        let Job { collection, name, path, input } = &jobs[id];
        let framework = &workspace.feeds[*collection].framework;
        let condense =
            condenser.map(|condenser| |batch: &Batch| condenser.condense(*collection, framework, batch));
        let target = Target {
            condense: condense.as_ref().map(|condense| condense as _),
            path: path.as_deref(),
            ..workspace.target(*collection)
        };
        match input {
            Input::File(file) => materials::read_file(file, name.clone(), id, target),
            Input::Memory(json) => materials::read_memory(name.clone(), json.clone(), target),
            Input::Nothing => materials::read_memory(name.clone(), "[]".to_owned(), target),
        }
    });

    let mut collected = Collected {
        records: vec![Vec::new(); workspace.feeds.len()],
        sources: Vec::new(),
        problems: Vec::new(),
    };
    let place = |id: SourceId| Some(id).filter(|id| !matches!(jobs[*id].input, Input::Memory(_)));
    for (id, (job, mut reading)) in jobs.iter().zip(readings).enumerate() {
        let (collection, records) = (job.collection, &mut collected.records[job.collection]);
        if records.is_empty() {
            *records = reading.records
        } else {
            records.append(&mut reading.records)
        }
        collected.sources.push(Arc::new(reading.source));
        let unreadable =
            |problem| FileProblem { collection, rule: Flaw::UNREADABLE, source: place(id), problem };
        collected.problems.extend(reading.problems.into_iter().map(unreadable));
    }
    for (collection, definition) in workspace.program.collections.iter().enumerate() {
        let Some(id) = jobs.iter().position(|job| job.collection == collection) else { continue };
        let unmatched = matches!(jobs[id].input, Input::Nothing);
        let explained = collected.problems.iter().any(|problem| problem.collection == collection);
        // Any Markdown can be read, so there it is the want of blocks that shows a mistake.
        let is_prose = Format::of(&jobs[id].name) == Some(Format::Markdown);
        if collected.records[collection].is_empty()
            && (definition.is_output || unmatched || is_prose)
            && !workspace.feeds[collection].optional
            && !explained
        {
            let no_blocks =
                format!(": no block opens with `entity {}: id`", workspace.feeds[collection].mapping.entity);
            let reason = match (unmatched, is_prose) {
                (true, _) => ": no file matches",
                (_, true) => &no_blocks,
                _ => "",
            };
            collected.problems.push(FileProblem::no_records(collection, definition, place(id), reason));
        }
    }
    Ok(collected)
}

fn plan(workspace: &Definitions, mut inputs: Inputs) -> Result<Vec<Job>, Error> {
    let mut diagnostics = Diagnostics::default();
    let elsewhere = inputs.outputs.as_ref().map(|path| {
        Folder::open(path).map(|folder| {
            let name =
                workspace.folder.name_of(&folder).unwrap_or_else(|| path.to_string_lossy().into_owned());
            (folder, if name.is_empty() { name } else { format!("{}/", name.trim_end_matches('/')) })
        })
    });
    let elsewhere = elsewhere.transpose()?;

    let mut jobs = Vec::new();
    for (collection, (feed, definition)) in
        workspace.feeds.iter().zip(&workspace.program.collections).enumerate()
    {
        if let Some(json) = inputs.json.remove(&definition.name) {
            jobs.push(Job {
                collection,
                name: definition.name.clone(),
                path: None,
                input: Input::Memory(json),
            });
            continue;
        }
        let (folder, prefix, pattern) = match (&elsewhere, feed.pattern.within(OUTPUTS)) {
            (Some((folder, prefix)), Some(pattern)) => (folder, prefix.as_str(), pattern),
            _ => (&workspace.folder, "", feed.pattern.clone()),
        };
        let Some(names) = diagnostics.keep(folder.matching(&pattern)) else { continue };
        if names.is_empty() {
            jobs.push(Job {
                collection,
                name: format!("{prefix}{}", pattern.text()),
                path: None,
                input: Input::Nothing,
            });
        }
        let files = names.iter().map(|name| (name, folder.input(name)));
        let present = files.filter(|(_, file)| !feed.optional || pattern.is_glob() || file.exists());
        jobs.extend(present.map(|(name, file)| Job {
            collection,
            name: format!("{prefix}{name}"),
            path: (elsewhere.is_some() && definition.is_output).then(|| format!("{OUTPUTS}/{name}")),
            input: Input::File(file),
        }));
    }
    inputs.json.keys().for_each(|name| diagnostics.push(unknown(workspace, name)));
    if diagnostics.errors() == 0 { Ok(jobs) } else { Err(Error::Invalid(diagnostics.into_sorted())) }
}

pub fn unknown(workspace: &Definitions, collection: &str) -> Diagnostic {
    let help = did_you_mean(collection, workspace.manifest.collections.keys());
    Diagnostic::error("usage", format!("there is no collection `{collection}`")).with_help(help)
}
