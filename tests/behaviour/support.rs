//! A temporary workspace: `items` are the agent's work, and `owners` are material.

use std::fs;
use std::path::{Path, PathBuf};

use iwe::{Diagnostic, Error, Finding, Inputs, Report, Workspace};
use tempfile::TempDir;

pub const MANIFEST: &str = "\
format: 1
name: sample
collections:
  items: { framework: item, from: outputs/items.json, key: id }
  owners: { framework: owner, from: materials/owners.csv, key: id }
";

const ITEM: &str = "\
type: object
additionalProperties: false
required: [id]
properties:
  id: { type: string }
  n: { type: number }
  t: { type: string }
  day: { type: string, format: date }
  kind: { enum: [small, large] }
  flag: { type: boolean }
  owner: { type: string }
  tags: { type: array, items: { type: string } }
  预算: { type: number }
  unit price: { type: number }
  if: { type: number }
  size: { type: object, required: [w], properties: { w: { type: number }, h: { type: number } } }
  parts: { type: array, items: { type: object, required: [qty], properties: { qty: { type: integer } } } }
";

const OWNER: &str = "\
type: object
required: [id, limit]
properties: { id: { type: string }, limit: { type: number }, boss: { type: string } }
";

pub struct Sample(TempDir);

impl Sample {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn new() -> Self {
        Self::empty()
            .file("iwe.yaml", MANIFEST)
            .file("frameworks/item.yaml", ITEM)
            .file("frameworks/owner.yaml", OWNER)
            .file("materials/owners.csv", "id,limit,boss\nO1,10,\nO2,20,O1\n")
            .items(r#"[{"id": "A"}]"#)
    }

    pub fn file(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn without(self, name: &str) -> Self {
        fs::remove_file(self.join(name)).unwrap();
        self
    }

    /// Changes the first match in a file.
    pub fn edit(self, name: &str, from: &str, to: &str) -> Self {
        let text = fs::read_to_string(self.join(name)).unwrap();
        assert!(text.contains(from), "{name} has no {from}");
        self.file(name, text.replacen(from, to, 1))
    }

    pub fn policy(self, text: &str) -> Self {
        self.file("policies/rules.iwe", text)
    }

    /// One rule named `r`, about each item `x`.
    pub fn rule(self, layer: &str, clauses: &str) -> Self {
        self.policy(&format!("{layer} r for x in items {{\n{clauses}\n}}\n"))
    }

    pub fn items(self, json: &str) -> Self {
        self.file("outputs/items.json", json)
    }

    /// Takes the items from a file of another kind.
    pub fn items_as(self, extension: &str, bytes: impl AsRef<[u8]>) -> Self {
        let name = format!("outputs/items.{extension}");
        self.edit("iwe.yaml", "outputs/items.json", &name).file(&name, bytes)
    }

    /// Makes these fields required, so that rules need not guard them.
    pub fn requiring(self, fields: &str) -> Self {
        self.edit("frameworks/item.yaml", "required: [id]", &format!("required: [id, {fields}]"))
    }

    /// Gives items one more field, `v`.
    pub fn with_v(self, schema: &str) -> Self {
        self.edit("frameworks/item.yaml", "properties:\n", &format!("properties:\n  v: {schema}\n"))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn load(&self) -> Workspace {
        Workspace::load(self.path()).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn check(&self) -> Report {
        let inputs = Inputs::new().today("2026-05-01".parse().unwrap());
        self.load().check_with(inputs).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.check().findings().collect()
    }

    /// Each finding as `rule key pointer`.
    pub fn found(&self) -> Vec<String> {
        self.findings().iter().map(brief).collect()
    }

    pub fn messages(&self) -> Vec<String> {
        self.findings().into_iter().map(|finding| finding.message).collect()
    }

    /// What stops it from being loaded or checked.
    pub fn errors(&self) -> Vec<Diagnostic> {
        match Workspace::load(self.path()).and_then(|workspace| workspace.check()) {
            Err(Error::Invalid(diagnostics)) => diagnostics,
            _ => Vec::new(),
        }
    }

    /// Each error as its code and the text that it underlines.
    pub fn marked(&self) -> Vec<String> {
        self.errors().iter().map(|error| self.mark(error)).collect()
    }

    pub fn mark(&self, diagnostic: &Diagnostic) -> String {
        let Some(at) = diagnostic.location() else { return diagnostic.code().to_owned() };
        let text = fs::read_to_string(self.join(&at.file)).unwrap();
        let line = text.lines().nth(at.line as usize - 1).unwrap_or_default();
        let end = if at.end_line == at.line { at.end_column as usize - 1 } else { usize::MAX };
        let marked: String = line.chars().take(end).skip(at.column as usize - 1).collect();
        format!("{} {marked}", diagnostic.code()).trim_end().to_owned()
    }

    pub fn rendered_errors(&self) -> String {
        Error::Invalid(self.errors()).to_string()
    }
}

pub fn brief(finding: &Finding) -> String {
    let key = finding.key.as_deref().unwrap_or("-");
    format!("{} {key} {}", finding.rule, finding.pointer).trim_end().to_owned()
}

/// A JSON list of items with the keys 0, 1, 2…
pub fn many(count: usize, fields: impl Fn(usize) -> String) -> String {
    let records: Vec<_> = (0..count).map(|at| format!(r#"{{"id": "{at}", {}}}"#, fields(at))).collect();
    format!("[\n{}\n]", records.join(",\n"))
}

/// Runs every row before it fails, so that one wrong row hides no other.
#[track_caller]
pub fn table<I: std::fmt::Debug>(rows: &[(I, &str)], run: impl Fn(&I) -> String) {
    let wrong = rows.iter().filter_map(|(input, expected)| {
        let actual = run(input);
        (actual != *expected).then(|| format!("{input:?}\n  expected: {expected}\n    actual: {actual}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[cfg(feature = "cli")]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

#[cfg(feature = "cli")]
impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[cfg(feature = "cli")]
impl Sample {
    pub fn run(&self, arguments: &str) -> Run {
        self.run_in("", arguments, &[])
    }

    pub fn run_in(&self, folder: &str, arguments: &str, variables: &[(&str, &str)]) -> Run {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_iwe"))
            .args(arguments.split_whitespace())
            .current_dir(self.join(folder))
            .env("NO_COLOR", "1")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code().unwrap(), stdout, stderr }
    }
}
