//! A workspace in a temporary folder.

use std::fs;

use iwe::{Error, Workspace};
use serde_json::Value as Json;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

impl Sandbox {
    /// Every collection has the one framework, and the key `id`. Each is a name and the rest of its entry.
    pub fn new(collections: &[(&str, &str)], framework: &Json, policy: &str) -> Self {
        let entry =
            |(name, rest): &(&str, &str)| format!("  {name}: {{ framework: thing, key: id, {rest} }}\n");
        let entries: String = collections.iter().map(entry).collect();
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("iwe.yaml", format!("format: 1\nname: generated\ncollections:\n{entries}"));
        sandbox.write("frameworks/thing.json", framework.to_string());
        sandbox.write("policies/rules.iwe", policy);
        sandbox
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn load(&self) -> Result<Workspace, Error> {
        Workspace::load(self.0.path())
    }
}

/// JSON with its numbers spelt as they are here.
pub fn json(text: &str) -> Json {
    serde_json::from_str(text).unwrap()
}

/// The reference for what fits a framework.
pub fn plain_validator(schema: &Json) -> jsonschema::Validator {
    jsonschema::options().should_validate_formats(true).build(schema).unwrap()
}
