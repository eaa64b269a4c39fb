//! A task's own criteria, and the forms in which other projects write tasks.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Error;
use crate::diagnostic::Diagnostic;
use crate::engine::Passage;
use crate::facts::{Content, Member, Number, Tree};
use crate::materials::Bytes;
use crate::policy::MOST_POINTS;
use crate::workspace::{Files, Task, Workspace};

/// In a snapshot, the task whose criteria join the policy.
const FILE: &str = ".task.json";

/// A yes-or-no question that a task asks of the whole work.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Criterion {
    /// What the work should do, or for a penalty should not.
    pub criterion: String,
    /// Negative for a penalty.
    #[serde(alias = "score")]
    pub points: Number,
}

/// For a task that says nothing of how it is scored.
pub fn general() -> Vec<Criterion> {
    let criteria = [
        ("The work delivers everything that the task asks for.", 40),
        ("The work's facts, figures and reasoning are correct for the task.", 30),
        ("The work answers the task clearly, and could be used as it is.", 20),
        ("The work meets the standards of the profession that the task calls for.", 10),
    ];
    criteria.map(|(text, points)| Criterion { criterion: text.to_owned(), points: points.into() }).into()
}

/// A list, or as in GDPval a list written out as JSON text.
pub fn list_or_json<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Criterion>, D::Error> {
    struct Criteria;

    impl<'de> Visitor<'de> for Criteria {
        type Value = Vec<Criterion>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a list of criteria")
        }

        fn visit_str<E: de::Error>(self, json: &str) -> Result<Self::Value, E> {
            serde_json::from_str(json)
                .map_err(|error| E::custom(format!("this is no list of criteria: {error}")))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, criteria: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(criteria))
        }
    }
    deserializer.deserialize_any(Criteria)
}

pub fn can_score(criteria: &[Criterion], (): &()) -> garde::Result {
    let problem = if criteria.iter().any(|each| each.criterion.trim().is_empty()) {
        "a criterion has no text"
    } else if criteria.iter().any(|each| !((-MOST_POINTS).into()..=MOST_POINTS.into()).contains(&each.points))
    {
        "points lie within 1000000000 of 0"
    } else if !criteria.is_empty() && criteria.iter().all(|each| each.points <= Number::ZERO) {
        "no criterion has positive points"
    } else {
        return Ok(());
    };
    Err(garde::Error::new(problem))
}

/// Rewrites a task of ClawWork's, or criteria of GDPval's or HealthBench's, with our names.
pub fn translate(task: &mut Tree<'_>) {
    let is_foreign = task.get("task_id").is_some() && task.get("subjects").is_none();
    let (span, has_prompt) = (task.span, task.get("prompt").is_some());
    let Content::Map(members) = &mut task.content else { return };
    members.retain(|member| !is_foreign || !matches!(member.value.content, Content::Null));
    // ClawWork pays `max_payment` where a task has both.
    let price = ["max_payment", "task_value_usd"]
        .into_iter()
        .find(|name| members.iter().any(|each| each.name == *name));
    members.retain_mut(|member| {
        member.name = Cow::Borrowed(match &*member.name {
            "task_id" => "id",
            "rubric_json" | "rubrics" | "criteria" => "criteria",
            "task_summary" if is_foreign && !has_prompt => "prompt",
            name if Some(name) == price => "value",
            name => {
                return !is_foreign
                    || ["prompt", "occupation", "materials", "max_steps", "value"].contains(&name);
            }
        });
        if let ("criteria", Content::List(criteria)) = (&*member.name, &mut member.value.content) {
            criteria.iter_mut().for_each(drop_notes);
        }
        true
    });
    if is_foreign {
        members.push(Member {
            name: "blank".into(),
            name_span: span,
            value: Tree { span, content: Content::Bool(true) },
        });
    }
}

/// Both forms add tags and ids to a criterion.
fn drop_notes(criterion: &mut Tree<'_>) {
    if let Content::Map(members) = &mut criterion.content {
        members.retain(|member| ["criterion", "points", "score"].contains(&&*member.name));
    }
}

impl Task {
    /// What a snapshot must hold besides the workspace, if the task brings criteria.
    pub(crate) fn criteria_file(&self) -> Option<(String, Bytes)> {
        let json = || serde_json::json!(self).to_string().into_bytes().into();
        (!self.criteria.is_empty()).then(|| (FILE.to_owned(), json()))
    }
}

impl Workspace {
    /// With the criteria of the snapshot's task among its rubrics, and that task's prompt, if it has any.
    pub(crate) fn from_snapshot(mut files: Files) -> Result<(Self, Option<Passage>), Error> {
        let task = files.remove(FILE).map(|json| serde_json::from_slice::<Task>(&json)).transpose();
        let task =
            task.map_err(|error| Diagnostic::error("task", format!("the task cannot be read: {error}")))?;
        let mut workspace = Self::from_files(files)?;
        let Some((task, definitions)) = task.zip(Arc::get_mut(&mut workspace.0)) else {
            return Ok((workspace, None));
        };
        let criteria: Vec<_> = task.criteria.into_iter().map(|each| (each.criterion, each.points)).collect();
        for name in task.subjects.keys() {
            if let Some(collection) = definitions.program.collection_named(name) {
                definitions.program.add_criteria(collection, &criteria);
            }
        }
        Ok((workspace, Some(Passage::new(&task.prompt))))
    }
}
