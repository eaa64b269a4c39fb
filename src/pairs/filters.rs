//! The names that an export is narrowed to. One that names nothing is a mistake, not an empty result.

use std::collections::BTreeSet;

use super::PairOptions;
use crate::diagnostic::{Diagnostic, clip, did_you_mean};
use crate::facts::Flaw;
use crate::policy::Program;
use crate::store::is_same_name;

/// The names met in an export's source.
#[derive(Default)]
pub struct Names {
    pub agents: BTreeSet<String>,
    pub tasks: BTreeSet<String>,
    rules: BTreeSet<String>,
}

impl Names {
    pub fn add_rules(&mut self, program: &Program) {
        let built_in = [Flaw::SCHEMA, Flaw::REPEATED_FIELD, Flaw::DUPLICATE_KEY, Flaw::OUT_OF_SCOPE];
        let names = program.rules.iter().map(|rule| rule.name.as_str()).chain(built_in);
        self.rules.extend(names.map(str::to_owned));
    }

    pub fn check(&self, options: &PairOptions) -> Result<(), Diagnostic> {
        for (kind, wanted, met) in [
            ("agent", &options.agents, &self.agents),
            ("task", &options.tasks, &self.tasks),
            ("rule", &options.rules, &self.rules),
        ] {
            let is_met = |name: &String| {
                met.contains(name) || kind == "agent" && met.iter().any(|own| is_same_name(own, name))
            };
            if let Some(name) = wanted.iter().find(|name| !is_met(name)) {
                let message = format!("the work to be paired has no {kind} `{}`", clip(name));
                return Err(Diagnostic::error("usage", message).with_help(did_you_mean(name, met)));
            }
        }
        Ok(())
    }
}
