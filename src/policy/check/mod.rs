//! The type checker. It expands names, resolves fields to slots, and reports every mistake it can.

mod access;
mod calls;
mod clocks;
mod expressions;
mod guards;
mod habits;
mod names;
mod operators;
mod pointing;
mod rubrics;
mod rules;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::program::NamedValue;
use super::syntax::ast::{self, Item, Name};
use super::{Collection, CollectionId, Expr, Layer, Program, RuleId, Site};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile};
use crate::facts::{Flaw, Shapes, Value};
use types::{Kind, Type};

#[derive(Clone)]
struct Typed {
    expr: Expr,
    ty: Type,
}

impl Typed {
    fn new(expr: Expr, ty: impl Into<Type>) -> Self {
        Self { expr, ty: ty.into() }
    }

    /// Stands in for something already reported, and draws no further error.
    fn wrong() -> Self {
        Self::new(Expr::Const(Value::Null), Kind::Unknown)
    }
}

struct Checker<'a> {
    files: &'a [SourceFile],
    shapes: &'a Shapes,
    collections: &'a [Collection],
    definitions: BTreeMap<&'a str, &'a ast::Definition<'a>>,
    /// Definitions whose mistakes are reported already.
    broken: BTreeSet<&'a str>,
    rules: BTreeMap<&'a str, (RuleId, &'a ast::Rule<'a>)>,
    diagnostics: &'a mut Diagnostics,
    reads_today: bool,
    reads_whole_records: bool,
    scope: Scope<'a>,
}

/// The state of one rule's check.
#[derive(Default)]
struct Scope<'a> {
    /// `None` while a definition is checked on its own.
    layer: Option<Layer>,
    collection: Option<CollectionId>,
    locals: Vec<(&'a str, Typed)>,
    /// Expressions known not to be null here.
    guards: Vec<Expr>,
    /// A clause did not parse, and may have been a guard.
    guards_unknown: bool,
    /// While set, a value that may be null is noted here instead of being reported.
    unguarded: Option<bool>,
    /// The definitions being expanded, by their uses.
    expanding: Vec<Name<'a>>,
    /// The values met in the present clause.
    values: Vec<NamedValue>,
    vars: usize,
    names: usize,
    terms: usize,
    depth: usize,
}

pub fn check<'a>(
    items: &'a [Item<'a>],
    files: &'a [SourceFile],
    shapes: Arc<Shapes>,
    collections: Vec<Collection>,
    diagnostics: &mut Diagnostics,
) -> Program {
    let (definitions, broken, rules, scope) = Default::default();
    let mut checker = Checker {
        files,
        shapes: &shapes,
        collections: &collections,
        definitions,
        broken,
        rules,
        diagnostics,
        reads_today: false,
        reads_whole_records: false,
        scope,
    };
    let written = checker.declare(items);
    checker.check_definitions();

    let (mut rules, mut vars) = (Vec::new(), 1);
    for rule in written {
        rules.push(checker.rule(rule));
        vars = checker.scope.vars.max(vars);
    }
    let definitions = checker
        .definitions
        .values()
        .map(|definition| (definition.name.text.to_owned(), definition.site.text(files).to_owned()))
        .collect();
    let reads_today = checker.reads_today || rules.iter().any(|rule| rule.sunset.is_some());
    let reads_whole_records = checker.reads_whole_records;
    Program {
        shapes,
        collections,
        rules,
        indexes: Vec::new(),
        definitions,
        vars,
        compares_all_pairs: false,
        reads_today,
        reads_whole_records,
    }
}

impl<'a> Checker<'a> {
    /// Fills the namespaces, and returns the rules in the order of their ids.
    fn declare(&mut self, items: &'a [Item<'a>]) -> Vec<&'a ast::Rule<'a>> {
        let mut rules = Vec::new();
        for item in items {
            match item {
                Item::Rule(rule) => rules.push(rule),
                Item::Definition(definition) => self.declare_definition(definition),
            }
        }
        rules.sort_by_key(|rule| (rule.layer, rule.name.text));
        let mut rubrics = BTreeMap::new();
        for (id, rule) in rules.iter().enumerate() {
            if Flaw::RULES.contains(&rule.name.text) {
                self.error(
                    "duplicate_name",
                    rule.name.site,
                    format!("`{}` names a built-in check", rule.name.text),
                    None,
                );
            } else if let Some((_, earlier)) = self.rules.insert(rule.name.text, (id, rule)) {
                self.defined_twice(rule.name, earlier.name.site);
            } else if let Some((_, collection)) = rule.subject.filter(|_| rule.layer == Layer::Rubric)
                && let Some(earlier) = rubrics.insert(collection.text, rule.name.text)
            {
                let message = format!("`{}` already has the rubric `{earlier}`", collection.text);
                self.error(
                    "duplicate_name",
                    rule.name.site,
                    message,
                    "a collection has one rubric; merge them".to_owned(),
                );
            }
        }
        rules
    }

    fn declare_definition(&mut self, definition: &'a ast::Definition<'a>) {
        let name = definition.name;
        let builtin = definition.parameters.is_some() && calls::is_reserved(name.text);
        if builtin || ["today", "score"].contains(&name.text) {
            self.error("duplicate_name", name.site, format!("`{}` is built in", name.text), None);
        } else if self.collection_named(name.text).is_some() {
            self.error("duplicate_name", name.site, format!("`{}` names a collection", name.text), None);
        } else if let Some(earlier) = self.definitions.insert(name.text, definition) {
            self.defined_twice(name, earlier.name.site);
        }
    }

    fn defined_twice(&mut self, name: Name<'_>, other: Site) {
        let help = format!("the other is at {}", self.files[other.file].locate(other.span));
        self.error("duplicate_name", name.site, format!("`{}` is defined twice", name.text), help);
    }

    /// Notes that a value of this kind is compared or shown.
    fn read_whole(&mut self, kind: &Kind) {
        match kind {
            Kind::List(element) => self.read_whole(&element.kind),
            Kind::Record(_) => self.reads_whole_records |= self.scope.layer > Some(Layer::Validator),
            _ => {}
        }
    }

    /// An expression that is compared or shown.
    fn whole(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let typed = self.expr(written);
        self.read_whole(&typed.ty.kind);
        typed
    }

    fn collection_named(&self, name: &str) -> Option<CollectionId> {
        self.collections.iter().position(|collection| *collection.name == *name)
    }

    fn source(&self, site: Site) -> String {
        let lines: Vec<_> = site.text(self.files).lines().map(str::trim).collect();
        lines.join(" ")
    }

    fn error(
        &mut self,
        code: &'static str,
        site: Site,
        message: impl Into<String>,
        help: impl Into<Option<String>>,
    ) -> Typed {
        let mut message = message.into();
        if let Some(used) = self.scope.expanding.first().filter(|_| self.scope.layer.is_some()) {
            let place = self.files[used.site.file].locate(used.site.span);
            message += &format!(", where `{}` is used at {place}", used.text);
        }
        let diagnostic = Diagnostic::error(code, message).with_help(help);
        self.diagnostics.push(if self.diagnostics.is_full() {
            diagnostic
        } else {
            site.mark(self.files, diagnostic)
        });
        Typed::wrong()
    }
}
