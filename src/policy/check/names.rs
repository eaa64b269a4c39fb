//! Variables, constants, collections and `def`s.

use super::types::{Kind, Type};
use super::{Checker, Scope, Typed, calls, habits};
use crate::diagnostic::{did_you_mean, listing, plural};
use crate::facts::ShapeId;
use crate::policy::syntax::ast::{self, Name};
use crate::policy::{Aggregate, CollectionId, Expr, Layer, Loop, Op, Scan, Site, Source, Var};

impl<'a> Checker<'a> {
    /// Checks each definition with arguments that fit anywhere, so that an unused one has no typo either.
    pub(super) fn check_definitions(&mut self) {
        for definition in self.definitions.clone().into_values() {
            self.scope = Scope { vars: 1, ..Scope::default() };
            let parameters = definition.parameters.as_deref().unwrap_or_default();
            for (position, parameter) in parameters.iter().enumerate() {
                if let Some(earlier) =
                    parameters[..position].iter().find(|earlier| earlier.text == parameter.text)
                {
                    self.defined_twice(*parameter, earlier.site);
                }
            }
            let errors = self.diagnostics.errors();
            self.expand(definition.name, definition, vec![Typed::wrong(); parameters.len()]);
            if self.diagnostics.errors() > errors {
                self.broken.insert(definition.name.text);
            }
        }
    }

    pub(super) fn name(&mut self, name: Name<'a>) -> Typed {
        if let Some((_, local)) = self.scope.locals.iter().rev().find(|(local, _)| *local == name.text) {
            let local = local.clone();
            return if self.afford(local.expr.size(), name.site) { local } else { Typed::wrong() };
        }
        if let Some(&definition) = self.definitions.get(name.text) {
            return match definition.parameters {
                None => self.expand(name, definition, Vec::new()),
                Some(_) => self.error(
                    "type",
                    name.site,
                    format!("`{0}` is a function; call it as `{0}(…)`", name.text),
                    None,
                ),
            };
        }
        match (self.collection_named(name.text), name.text) {
            (Some(collection), _) => self.collection(collection, name.site),
            (None, "today") => {
                self.reads_today = true;
                Typed::new(Expr::Apply(Op::Today, Vec::new()), Kind::Date)
            }
            (None, "score") if self.scope.layer.is_none_or(|layer| layer == Layer::Hitl) => {
                Typed::new(Expr::Apply(Op::Score, Vec::new()), Kind::Number)
            }
            (None, "score") => self.error("misplaced", name.site, "only a hitl rule may read `score`", None),
            _ => self.error(
                "unknown_name",
                name.site,
                format!("there is no `{}` here", name.text),
                self.help_for_name(name.text),
            ),
        }
    }

    fn help_for_name(&self, name: &str) -> Option<String> {
        let owner = self.scope.locals.iter().rev().find(|(_, local)| match local.ty.kind {
            Kind::Record(shape) => self.shapes[shape].layout.slot(name).is_some(),
            _ => false,
        });
        if let Some((owner, _)) = owner {
            return Some(format!("did you mean `{owner}.{name}`?"));
        }
        let locals = || self.scope.locals.iter().map(|(local, _)| *local);
        let collections = self.collections.iter().map(|collection| &*collection.name);
        let known = locals()
            .chain(self.definitions.keys().copied())
            .chain(collections)
            .chain(["today", "true", "false", "null"]);
        did_you_mean(if name.eq_ignore_ascii_case("none") { "null" } else { name }, known).or_else(|| {
            locals().next().map(|_| format!("the names here are {}; text goes in quotes", listing(locals())))
        })
    }

    pub(super) fn record_type(&self, collection: CollectionId) -> Type {
        match self.collections[collection].shape {
            ShapeId::ANY => Kind::Unknown.into(),
            shape => Kind::Record(shape).into(),
        }
    }

    /// A collection as a value is the list `[x for x in collection]`.
    fn collection(&mut self, collection: CollectionId, site: Site) -> Typed {
        if self.scope.layer == Some(Layer::Validator) {
            let message =
                format!("a validator reads only its own record, not `{}`", self.collections[collection].name);
            return self.error("misplaced", site, message, "make this rule an `assertion`".to_owned());
        }
        let records = Expr::Apply(Op::Collection(collection), Vec::new());
        Typed::new(
            Expr::Scan(Box::new(self.scan_of(records, site))),
            Type::list_of(self.record_type(collection)),
        )
    }

    /// `[x for x in list]`.
    pub(super) fn scan_of(&mut self, list: Expr, site: Site) -> Scan {
        let var = self.new_var();
        let loops = vec![Loop { var, source: Source::List(list), filters: Vec::new() }];
        Scan {
            aggregate: Aggregate::List,
            guards: Vec::new(),
            loops,
            element: Expr::var(var),
            reuse: None,
            site,
        }
    }

    pub(super) fn new_var(&mut self) -> Var {
        self.scope.vars += 1;
        self.scope.vars - 1
    }

    pub(super) fn call_definition(&mut self, name: Name<'a>, args: &'a [ast::Expr<'a>]) -> Typed {
        let args: Vec<_> = args.iter().map(|arg| self.expr(arg)).collect();
        let Some(&definition) = self.definitions.get(name.text) else {
            let defined = self.definitions.iter().filter(|(_, definition)| definition.parameters.is_some());
            let known = defined.map(|(name, _)| *name).chain(calls::names().map(|name| -> &str { name }));
            let help =
                habits::advice(name.text).or_else(|| did_you_mean(name.text, known)).unwrap_or_else(|| {
                    let mut names: Vec<_> = calls::names().collect();
                    names.sort_unstable();
                    format!("the built-in ones are {}", names.join(", "))
                });
            return self.error(
                "unknown_name",
                name.site,
                format!("there is no function `{}`", name.text),
                help,
            );
        };
        match &definition.parameters {
            _ if definition.body.is_none() => Typed::wrong(),
            None => {
                self.error("type", name.site, format!("`{}` is a constant, not a function", name.text), None)
            }
            Some(parameters) if parameters.len() == args.len() => self.expand(name, definition, args),
            Some(parameters) => self.wrong_count(name, &plural(parameters.len(), "argument"), args.len()),
        }
    }

    pub(super) fn wrong_count(&mut self, name: Name<'_>, expected: &str, given: usize) -> Typed {
        self.error("type", name.site, format!("`{}` takes {expected}, not {given}", name.text), None)
    }

    /// Checks a definition's body where it is used, with its parameters standing for the arguments.
    fn expand(&mut self, used: Name<'a>, definition: &'a ast::Definition<'a>, args: Vec<Typed>) -> Typed {
        let Some(body) = definition.body.as_ref().filter(|_| !self.broken.contains(used.text)) else {
            return Typed::wrong();
        };
        if self.scope.expanding.iter().any(|outer| outer.text == used.text) {
            self.broken.extend(self.scope.expanding.iter().map(|outer| outer.text));
            return self.error(
                "recursion",
                used.site,
                format!("`{}` is defined in terms of itself", used.text),
                None,
            );
        }
        let parameters = definition.parameters.iter().flatten().map(|parameter| parameter.text);
        let callers = std::mem::replace(&mut self.scope.locals, parameters.zip(args).collect());
        self.scope.expanding.push(used);
        let typed = self.expr(body);
        self.scope.expanding.pop();
        self.scope.locals = callers;
        typed
    }
}
