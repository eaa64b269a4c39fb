//! What `iwe explain` prints.

use std::fmt;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::Definitions;
use super::load::framework_name;
use crate::diagnostic::{Diagnostics, Location, Severity};
use crate::engine::Rewards;
use crate::materials;
use crate::policy::{Body, Layer, Rule};

/// A workspace's collections, frameworks and rules. `Display` gives Markdown, and it serializes to JSON.
#[derive(Debug, Serialize)]
pub struct Brief {
    format: u32,
    workspace: String,
    description: Option<String>,
    collections: Vec<CollectionBrief>,
    frameworks: Vec<FrameworkBrief>,
    definitions: Vec<String>,
    rules: Vec<RuleBrief>,
    rewards: Rewards,
}

#[derive(Debug, Serialize)]
struct CollectionBrief {
    name: String,
    framework: String,
    from: String,
    key: Option<String>,
    output: bool,
    optional: bool,
}

#[derive(Debug, Serialize)]
struct FrameworkBrief {
    name: String,
    file: String,
    schema: serde_json::Value,
    source: String,
}

#[derive(Debug, Serialize)]
struct RuleBrief {
    name: String,
    layer: Layer,
    severity: Severity,
    collection: Option<String>,
    intent: String,
    owner: Option<String>,
    sunset: Option<String>,
    reviewer: Option<String>,
    /// A rubric's bands, as decimal text.
    accept_at: Option<String>,
    review_at: Option<String>,
    at: Location,
    source: String,
}

impl Brief {
    pub(super) fn new(workspace: &Definitions) -> Self {
        let (manifest, program) = (&workspace.manifest, &workspace.program);
        let collections =
            manifest.collections.iter().zip(&program.collections).map(|((name, entry), collection)| {
                CollectionBrief {
                    name: name.clone(),
                    framework: entry.framework.clone(),
                    from: entry.from.clone(),
                    key: entry.key.clone(),
                    output: collection.is_output,
                    optional: entry.optional,
                }
            });
        let frameworks = workspace.framework_files.iter().map(|file| FrameworkBrief {
            name: framework_name(file).to_owned(),
            file: file.name.clone(),
            schema: materials::parse_definition(file, &mut Diagnostics::default())
                .map(|tree| tree.to_json())
                .unwrap_or_default(),
            source: file.text.trim().to_owned(),
        });
        let rule = |rule: &Rule| {
            let rubric = if let Body::Rubric(rubric) = &rule.body { Some(rubric) } else { None };
            RuleBrief {
                name: rule.name.clone(),
                layer: rule.layer,
                severity: rule.severity,
                collection: rule.collection.map(|collection| program.collections[collection].name.clone()),
                intent: rule.intent.clone(),
                owner: rule.owner.clone(),
                sunset: rule.sunset.map(|day| day.to_string()),
                reviewer: rule.reviewer().map(str::to_owned),
                accept_at: rubric.map(|rubric| rubric.accept_at.to_string()),
                review_at: rubric.map(|rubric| rubric.review_at.to_string()),
                at: rule.location.clone(),
                source: rule.source.clone(),
            }
        };
        Self {
            format: 1,
            workspace: manifest.name.clone(),
            description: manifest.description.clone(),
            collections: collections.collect(),
            frameworks: frameworks.collect(),
            definitions: program.definitions.clone(),
            rules: program.rules.iter().map(rule).collect(),
            rewards: manifest.rewards.clone(),
        }
    }
}

impl fmt::Display for Brief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build().map_err(|_| fmt::Error)?);
        environment.add_filter("fenced", fenced);
        // As text, since a template's numbers are floats.
        environment.add_global("validator_points", self.rewards.validator.to_string());
        environment.add_global("assertion_points", self.rewards.assertion.to_string());
        let brief = environment.render_str(include_str!("../../templates/explain.md"), Serde(self));
        f.write_str(brief.map_err(|_| fmt::Error)?.trim_end())
    }
}

/// A code block that nothing in `text` can close.
fn fenced(text: &str, language: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
