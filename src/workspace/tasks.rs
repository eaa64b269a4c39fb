//! Units of work: the files under `tasks/`.

mod criteria;

use std::collections::BTreeMap;
use std::fmt;

use garde::Validate;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use criteria::Criterion;

use super::{Definitions, Folder, Pattern, settings};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, clip, did_you_mean};
use crate::facts::{Content, Kind, Number, ShapeId, Tree, pointer};
use crate::{Error, Layer, materials};

pub(super) const FOLDER: &str = "tasks";
pub(super) const EXTENSIONS: &[&str] = &["yaml", "yml", "json", "jsonl"];

/// One unit of work, from which any number of episodes may start.
#[derive(Clone, Debug, Deserialize, Serialize, Validate)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Task {
    /// Its name, which no other task has.
    #[garde(length(chars, min = 1, max = 200))]
    pub id: String,
    /// What the agent is asked to do.
    #[garde(length(min = 1))]
    pub prompt: String,
    /// The line of work that it belongs to.
    #[garde(skip)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupation: Option<String>,
    /// The records to be judged, by collection. A `blank` task that names none leaves them all to the agent.
    #[garde(skip)]
    #[serde(default)]
    pub subjects: BTreeMap<String, Subjects>,
    /// JSON Pointers to the only fields that may change, where it is not all of them.
    #[garde(skip)]
    pub may_change: Option<Vec<String>>,
    /// The folder that the subjects start from, in place of `outputs/`.
    #[garde(skip)]
    pub start: Option<String>,
    /// Whether it starts with no records at all.
    #[garde(skip)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blank: bool,
    /// Its own `judge` questions, which join each subject's rubric.
    #[garde(custom(criteria::can_score))]
    #[serde(default, deserialize_with = "criteria::list_or_json", skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<Criterion>,
    /// Files that the agent is pointed to.
    #[garde(skip)]
    #[serde(default)]
    pub materials: Vec<String>,
    /// Its price.
    #[garde(inner(custom(not_negative)))]
    #[serde(serialize_with = "Number::as_text_or_null")]
    pub value: Option<Number>,
    /// With `hourly_wage`, another way to give its price.
    #[garde(inner(custom(not_negative)))]
    #[serde(serialize_with = "Number::as_text_or_null")]
    pub hours: Option<Number>,
    /// See `hours`.
    #[garde(inner(custom(not_negative)))]
    #[serde(serialize_with = "Number::as_text_or_null")]
    pub hourly_wage: Option<Number>,
    /// The step at which an episode is submitted as it stands.
    #[garde(range(min = 1))]
    #[serde(default = "usual_steps")]
    pub max_steps: u32,
}

/// A task's records in one collection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subjects {
    /// Those with these keys, which need not exist yet.
    Keys(Vec<String>),
    /// `"*"`: those that it starts with, and any new ones that the agent names.
    Any,
}

impl Task {
    pub(crate) fn unknown<'t>(id: &str, known: impl IntoIterator<Item = &'t String>) -> Diagnostic {
        let help = did_you_mean(id, known)
            .unwrap_or_else(|| "`iwe tasks` lists them; they go in tasks/*.yaml".to_owned());
        Diagnostic::error("unknown_task", format!("there is no task `{}`", clip(id))).with_help(help)
    }

    /// Its `value`, or its `hours` at its `hourly_wage`.
    pub fn price(&self) -> Option<Number> {
        self.value.clone().or_else(|| self.hours.as_ref()?.mul(self.hourly_wage.as_ref()?).ok())
    }
}

pub fn usual_steps() -> u32 {
    20
}

pub fn not_negative(number: &Number, (): &()) -> garde::Result {
    if *number >= Number::ZERO { Ok(()) } else { Err(garde::Error::new("must not be negative")) }
}

impl Serialize for Subjects {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Keys(keys) => keys.serialize(serializer),
            Self::Any => serializer.serialize_str("*"),
        }
    }
}

impl<'de> Deserialize<'de> for Subjects {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct KeysOrStar;

        impl<'de> Visitor<'de> for KeysOrStar {
            type Value = Subjects;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of keys, or \"*\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Subjects, E> {
                if text == "*" {
                    Ok(Subjects::Any)
                } else {
                    Err(E::custom(format!("expected a list of keys, such as `[{text}]`, or \"*\"")))
                }
            }

            fn visit_seq<A: SeqAccess<'de>>(self, keys: A) -> Result<Subjects, A::Error> {
                match Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(keys))? {
                    keys if keys.is_empty() => Err(de::Error::custom("expected at least one key")),
                    keys if keys == ["*"] => Ok(Subjects::Any),
                    keys => Ok(Subjects::Keys(keys)),
                }
            }
        }
        deserializer.deserialize_any(KeysOrStar)
    }
}

impl Definitions {
    /// Every task, in the order of their files, with all their mistakes reported at once.
    pub fn tasks(&self) -> Result<Vec<Task>, Error> {
        self.tasks_in(&self.folder)
    }

    /// The same, from the `tasks/` of another folder.
    pub fn tasks_in(&self, folder: &Folder) -> Result<Vec<Task>, Error> {
        let mut diagnostics = Diagnostics::default();
        let (mut tasks, mut places) = (Vec::new(), BTreeMap::new());
        for file in &folder.read_all(FOLDER, EXTENSIONS, &mut diagnostics) {
            let Some(mut tree) = materials::parse_definition(file, &mut diagnostics) else { continue };
            if let Content::List(tasks) = &mut tree.content {
                tasks.iter_mut().for_each(criteria::translate);
            }
            let written: Vec<Task> =
                settings::deserialize(file, &tree, "task", &mut diagnostics).unwrap_or_default();
            for (mut task, tree) in written.into_iter().zip(tree.elements()) {
                if tree.get("subjects").is_none() && task.blank {
                    let outputs = self.program.collections.iter().filter(|collection| collection.is_output);
                    task.subjects =
                        outputs.map(|collection| (collection.name.clone(), Subjects::Any)).collect();
                    // With nothing to score it by, any file at all would be paid in full.
                    if task.criteria.is_empty()
                        && task.price().is_some()
                        && self.program.rules.iter().all(|rule| rule.layer != Layer::Rubric)
                    {
                        task.criteria = criteria::general();
                    }
                }
                settings::validate(&task, file, tree, "task", &mut diagnostics);
                let mut check = TaskCheck { workspace: self, file, tree, diagnostics: &mut diagnostics };
                check.task(&task);
                if let Some(other) = places.insert(task.id.clone(), file.name.clone()) {
                    check.error("/id", format!("`{other}` has a task `{}` already", task.id), None);
                }
                tasks.push(task);
            }
        }
        if diagnostics.errors() == 0 { Ok(tasks) } else { Err(Error::Invalid(diagnostics.into_sorted())) }
    }

    /// Reports the mistakes of a task that is written at `tree`.
    pub fn check_task(&self, task: &Task, file: &SourceFile, tree: &Tree<'_>, diagnostics: &mut Diagnostics) {
        TaskCheck { workspace: self, file, tree, diagnostics }.task(task);
    }
}

struct TaskCheck<'a> {
    workspace: &'a Definitions,
    file: &'a SourceFile,
    tree: &'a Tree<'a>,
    diagnostics: &'a mut Diagnostics,
}

impl TaskCheck<'_> {
    fn task(&mut self, task: &Task) {
        let program = &self.workspace.program;
        let outputs = || program.collections.iter().filter(|collection| collection.is_output);
        let mut shapes = Vec::new();
        if task.subjects.is_empty() {
            let help =
                "name them, as in `subjects: { claims: [C-1] }`, or say `blank: true` and let the agent"
                    .to_owned();
            self.error("/subjects", "this task has no `subjects`".to_owned(), Some(help));
        }
        if task.blank && task.start.is_some() {
            self.error("/start", "a `blank` task has no `start`".to_owned(), None);
        }
        for name in task.subjects.keys() {
            match outputs().find(|collection| collection.name == *name) {
                Some(collection) => shapes.push(collection.shape),
                None => {
                    let help = did_you_mean(name, outputs().map(|collection| &collection.name));
                    self.error(
                        &pointer::join("/subjects", name),
                        format!("`{name}` is no collection under `outputs/`"),
                        help,
                    );
                }
            }
        }
        for (position, field) in task.may_change.iter().flatten().enumerate() {
            let mut readings = shapes.iter().map(|shape| self.declares(*shape, field));
            if let Some(Err(help)) =
                readings.clone().next().filter(|_| !readings.any(|reading| reading.is_ok()))
            {
                self.error(
                    &format!("/may_change/{position}"),
                    format!("`{field}` points at no field of the subjects"),
                    help,
                );
            }
        }
        let materials = task
            .materials
            .iter()
            .enumerate()
            .map(|(position, path)| (format!("/materials/{position}"), path));
        for (place, path) in materials.chain(task.start.iter().map(|path| ("/start".to_owned(), path))) {
            let found = Pattern::parse(path).map_err(|(_, message)| message).and_then(|pattern| {
                let exists = self
                    .workspace
                    .folder
                    .resolve(&pattern.text())
                    .map_err(|error| error.message().to_owned())?
                    .exists();
                if exists { Ok(()) } else { Err(format!("there is no `{path}` in the workspace")) }
            });
            found.unwrap_or_else(|message| self.error(&place, message, None));
        }
        if task.hours.is_some() != task.hourly_wage.is_some() || task.value.is_some() && task.hours.is_some()
        {
            self.error("/hours", "a price is a `value`, or `hours` with an `hourly_wage`".to_owned(), None);
        }
    }

    /// The error is a suggestion.
    fn declares(&self, mut shape: ShapeId, field: &str) -> Result<(), Option<String>> {
        if !field.starts_with('/') {
            return Err(Some(format!("write a JSON Pointer, as in `/{}`", field.replace('.', "/"))));
        }
        for segment in pointer::segments(field) {
            let own = &self.workspace.program.shapes[shape];
            shape = match (own.kind, own.layout.slot(&segment)) {
                (_, Some(slot)) => own.layout.fields[slot].shape,
                (Kind::List(items), _) if segment == "*" || segment.parse::<usize>().is_ok() => items,
                (Kind::Any | Kind::Object, _) if own.layout.fields.is_empty() => return Ok(()),
                _ => return Err(did_you_mean(&segment, own.layout.names())),
            };
        }
        Ok(())
    }

    fn error(&mut self, pointer: &str, message: String, help: Option<String>) {
        self.diagnostics.push(
            Diagnostic::error("task", message)
                .within(self.file, self.tree.nearest(pointer).span)
                .with_help(help),
        );
    }
}
