//! Rules and their clauses.

use std::collections::BTreeSet;

use super::types::Kind;
use super::{Checker, Scope, Typed, guards, pointing};
use crate::diagnostic::{Excerpt, Severity, did_you_mean, listing};
use crate::facts::Date;
use crate::policy::program::{Cap, Criterion};
use crate::policy::syntax::ast::{self, Clause, ClauseKind, Name};
use crate::policy::{Body, Check, Expr, Layer, Op, Piece, Rule, SUBJECT, Segment, Site, Test, Wording};

/// What a rule's clauses have said so far.
#[derive(Default)]
pub(super) struct Draft<'a> {
    conditions: Vec<Expr>,
    checks: Vec<DraftCheck>,
    /// The guards that come from `require`s.
    required: Vec<Expr>,
    /// Each `at`, with the number of checks above it.
    pointers: Vec<(usize, Vec<Segment>)>,
    /// A hitl rule's wording, which is checked once all its conditions are known.
    review_wording: Vec<&'a Clause<'a>>,
    review_source: Vec<String>,
    warning: bool,
    owner: Option<String>,
    sunset: Option<Date>,
    reviewer: Option<String>,
    pub criteria: Vec<Criterion>,
    pub caps: Vec<Cap>,
    pub accept_at: Option<(crate::facts::Number, Site)>,
    pub review_at: Option<(crate::facts::Number, Site)>,
}

struct DraftCheck {
    check: Check,
    /// How many guards held above it.
    guards: usize,
}

impl<'a> Checker<'a> {
    pub(super) fn rule(&mut self, written: &'a ast::Rule<'a>) -> Rule {
        let broken = written.clauses.iter().any(|clause| matches!(clause.kind, ClauseKind::Broken(_)));
        self.scope =
            Scope { layer: Some(written.layer), vars: 1, guards_unknown: broken, ..Scope::default() };
        self.bind_subject(written);
        let errors = self.diagnostics.errors();
        let (mut draft, mut seen) = (Draft::default(), BTreeSet::new());
        for clause in &written.clauses {
            if self.belongs(clause, written.layer, &mut seen) {
                self.clause(clause, written.layer, &mut draft);
            }
        }
        let incomplete = broken || self.diagnostics.errors() > errors;
        let file = &self.files[written.name.site.file];
        let (warning, owner, sunset) = (draft.warning, draft.owner.take(), draft.sunset);
        let body = match written.layer {
            Layer::Rubric => Body::Rubric(self.finish_rubric(draft, written.name, incomplete)),
            Layer::Hitl => self.finish_review(draft, written.name, incomplete),
            _ => self.finish_checks(draft, written.name, incomplete),
        };
        Rule {
            name: written.name.text.into(),
            layer: written.layer,
            severity: match written.layer {
                Layer::Hitl => Severity::Review,
                _ if warning => Severity::Warning,
                _ => Severity::Error,
            },
            collection: self.scope.collection,
            intent: written.intent.clone(),
            owner,
            sunset,
            source: written.site.text(self.files).to_owned(),
            gist: self.gist(written),
            location: file.locate(written.name.site.span),
            excerpt: Excerpt::cut(&file.text, written.name.site.span.range()),
            reads: body.fields_read(),
            probes: Default::default(),
            body,
        }
    }

    fn gist(&self, written: &ast::Rule<'a>) -> String {
        let wording = ["message", "hint", "at", "owner", "sunset", "reviewer"];
        let deciding = written.clauses.iter().filter(|clause| !wording.contains(&clause.keyword.text));
        let clauses: Vec<_> = deciding.map(|clause| self.source(clause.site)).collect();
        let subject = written
            .subject
            .map(|(variable, collection)| format!("for {} in {}: ", variable.text, collection.text));
        subject.unwrap_or_default() + &clauses.join("; ")
    }

    fn bind_subject(&mut self, written: &ast::Rule<'a>) {
        let Some((variable, collection)) = written.subject else {
            if written.layer != Layer::Assertion {
                let help =
                    format!("write `{} {} for x in COLLECTION`", written.layer.as_str(), written.name.text);
                self.error(
                    "syntax",
                    written.name.site,
                    "only an assertion may be about the whole workspace",
                    help,
                );
            }
            return;
        };
        self.scope.collection = self.collection_named(collection.text);
        let subject = match self.scope.collection {
            Some(id) => Typed::new(Expr::var(SUBJECT), self.record_type(id)),
            None => {
                let names = || self.collections.iter().map(|collection| &collection.name);
                let help = did_you_mean(collection.text, names())
                    .unwrap_or_else(|| format!("iwe.yaml has {}", listing(names())));
                self.error(
                    "unknown_name",
                    collection.site,
                    format!("there is no collection `{}`", collection.text),
                    help,
                )
            }
        };
        self.scope.locals.push((variable.text, subject));
    }

    fn belongs(&mut self, clause: &Clause<'a>, layer: Layer, seen: &mut BTreeSet<&'a str>) -> bool {
        use Layer::{Assertion, Hitl, Rubric, Validator};
        let Name { text: keyword, site } = clause.keyword;
        let (layers, repeats): (&[Layer], bool) = match clause.kind {
            ClauseKind::Let(..) | ClauseKind::Broken(_) => return true,
            ClauseKind::When(_) => (&[Validator, Assertion, Hitl], true),
            ClauseKind::At(_) | ClauseKind::Message(_) | ClauseKind::Hint(_) => {
                (&[Validator, Assertion, Hitl], layer != Hitl)
            }
            ClauseKind::Require(_) => (&[Validator, Assertion], true),
            ClauseKind::Unique(_) => (&[Assertion], true),
            ClauseKind::Severity { .. } => (&[Validator, Assertion], false),
            ClauseKind::Owner(_) | ClauseKind::Sunset(..) => (&[Validator, Assertion, Rubric, Hitl], false),
            ClauseKind::Reviewer(_) => (&[Hitl], false),
            ClauseKind::Criterion(..) | ClauseKind::Cap(..) => (&[Rubric], true),
            ClauseKind::AcceptAt(_) | ClauseKind::ReviewAt(_) => (&[Rubric], false),
        };
        if !layers.contains(&layer) {
            let help = format!("it belongs in {}", listing(layers.iter().map(|layer| layer.as_str())));
            self.error(
                "misplaced",
                site,
                format!("`{keyword}` cannot stand in this {}", layer.as_str()),
                help,
            );
            return false;
        }
        if !seen.insert(keyword) && !repeats {
            self.error("misplaced", site, format!("this rule already has `{keyword}`"), None);
            return false;
        }
        true
    }

    fn clause(&mut self, clause: &'a Clause<'a>, layer: Layer, draft: &mut Draft<'a>) {
        if layer != Layer::Hitl {
            self.scope.values.clear();
        }
        match &clause.kind {
            ClauseKind::Let(name, value) => self.bind(*name, value),
            ClauseKind::Broken(name) => {
                self.scope.locals.extend(name.map(|name| (name.text, Typed::wrong())))
            }
            ClauseKind::When(written) => {
                draft.review_source.push(self.source(written.site));
                draft.conditions.push(guards::independent_of(&draft.required, self.condition(written, true)));
            }
            ClauseKind::Require(written) => {
                let guards = self.scope.guards.len();
                let test = Test::Require(self.condition(written, true));
                draft.required.extend_from_slice(&self.scope.guards[guards..]);
                draft.checks.push(DraftCheck { check: self.check(test, written.site), guards });
            }
            ClauseKind::Unique(keys) => self.unique(keys, clause.keyword.site, draft),
            ClauseKind::At(written) => draft.pointers.push((draft.checks.len(), self.pointer(written))),
            ClauseKind::Message(_) | ClauseKind::Hint(_) if layer == Layer::Hitl => {
                draft.review_wording.push(clause)
            }
            ClauseKind::Message(_) | ClauseKind::Hint(_) => self.word_checks(clause, draft),
            ClauseKind::Severity { warning } => draft.warning = *warning,
            ClauseKind::Owner(owner) => draft.owner = Some(owner.clone()),
            ClauseKind::Reviewer(reviewer) => draft.reviewer = Some(reviewer.as_str().into()),
            ClauseKind::Sunset(text, site) => match text.parse() {
                Ok(day) => draft.sunset = Some(day),
                Err(error) => _ = self.error("type", *site, format!("`{text}` is {error}"), None),
            },
            ClauseKind::Criterion(name, points, measure) => {
                self.criterion(*name, points, measure, &clause.intent, draft)
            }
            ClauseKind::Cap(limit, measure) => self.cap(limit, measure, &clause.intent, draft),
            ClauseKind::AcceptAt(score) => draft.accept_at = Some((self.score(score), score.site)),
            ClauseKind::ReviewAt(score) => draft.review_at = Some((self.score(score), score.site)),
        }
    }

    fn bind(&mut self, name: Name<'a>, written: &'a ast::Expr<'a>) {
        let values = self.scope.values.len();
        let mut value = self.expr(written);
        self.scope.values.truncate(values);
        if matches!(value.expr, Expr::Apply(..) | Expr::Scan(_)) {
            value.expr = Expr::Apply(Op::Named(self.scope.names), vec![value.expr]);
            self.scope.names += 1;
        }
        self.scope.locals.push((name.text, value));
    }

    fn unique(&mut self, written: &'a [ast::Expr<'a>], site: Site, draft: &mut Draft<'a>) {
        if self.scope.locals.first().is_none_or(|(_, subject)| {
            subject.expr != Expr::var(SUBJECT) && !matches!(subject.ty.kind, Kind::Unknown)
        }) {
            self.error(
                "misplaced",
                site,
                "`unique` needs records to compare",
                "add `for x in COLLECTION` to the rule".to_owned(),
            );
        }
        let keys = written.iter().map(|key| self.whole(key));
        let keys =
            keys.map(|key| if key.ty.is_instant() { super::clocks::instant(key.expr) } else { key.expr });
        let test = Test::Unique(keys.collect(), 0);
        let check = self.check(test, written[0].site.to(written[written.len() - 1].site));
        draft.checks.push(DraftCheck { check, guards: self.scope.guards.len() });
    }

    fn check(&mut self, test: Test, site: Site) -> Check {
        let wording = self.wording(self.source(site), test.exprs());
        Check { test, wording }
    }

    fn wording(&mut self, source: String, exprs: &[Expr]) -> Wording {
        Wording {
            source,
            values: std::mem::take(&mut self.scope.values),
            at: pointing::first_field(exprs),
            message: None,
            hint: None,
        }
    }

    fn pointer(&mut self, written: &'a ast::Expr<'a>) -> Vec<Segment> {
        let (errors, values) = (self.diagnostics.errors(), self.scope.values.len());
        let typed = self.expr(written);
        self.scope.values.truncate(values);
        let pointer = pointing::named_field(&typed.expr);
        if pointer.is_none() && self.diagnostics.errors() == errors && !matches!(typed.ty.kind, Kind::Unknown)
        {
            self.error("type", written.site, "`at` must name a field of the record being judged", None);
        }
        pointer.unwrap_or_default()
    }

    /// Gives a message or a hint to each check above it that has none. It may lean on their guards,
    /// and then passes over a check that fails for want of one.
    fn word_checks(&mut self, clause: &'a Clause<'a>, draft: &mut Draft<'a>) {
        let mut covered = false;
        for DraftCheck { check, guards } in draft.checks.iter_mut().rev() {
            let (slot, template) = wording_slot(&mut check.wording, clause);
            if slot.is_some() {
                break;
            }
            let condition = if let Test::Require(condition) = &check.test { Some(condition) } else { None };
            let may_hold_in_part = !covered && matches!(condition, Some(Expr::Apply(Op::And, _)));
            let later =
                self.scope.guards.split_off(if may_hold_in_part { self.scope.guards.len() } else { *guards });
            self.scope.unguarded = covered.then_some(false);
            let pieces = self.scoped(|checker| {
                condition.inspect(|condition| checker.assume(condition, false));
                checker.template(template)
            });
            *slot = (self.scope.unguarded.take() != Some(true)).then_some(pieces);
            self.scope.guards.extend(later);
            covered = true;
        }
        if !covered && !self.scope.guards_unknown {
            let Name { text: keyword, site } = clause.keyword;
            self.error(
                "misplaced",
                site,
                format!("this `{keyword}` covers nothing"),
                "put it below its `require`".to_owned(),
            );
        }
    }

    fn template(&mut self, written: &'a [ast::Piece<'a>]) -> Vec<Piece> {
        let piece = |piece: &'a ast::Piece<'a>| match piece {
            ast::Piece::Text(text) => Piece::Text(text.clone()),
            ast::Piece::Hole(hole) => Piece::Hole(self.whole(hole).expr),
        };
        written.iter().map(piece).collect()
    }

    fn finish_checks(&mut self, draft: Draft<'a>, name: Name<'_>, incomplete: bool) -> Body {
        if draft.checks.is_empty() && !incomplete {
            self.error(
                "empty_rule",
                name.site,
                format!("`{}` has no `require`, so it could never fail", name.text),
                None,
            );
        }
        let checks = draft.checks.into_iter().enumerate().map(|(position, DraftCheck { mut check, .. })| {
            let below = draft.pointers.iter().find(|(above, _)| position < *above);
            if let Some((_, pointer)) = below.or(draft.pointers.first().filter(|(above, _)| *above == 0)) {
                check.wording.at.clone_from(pointer);
            }
            check
        });
        Body::Checks { checks: checks.collect(), conditions: draft.conditions }
    }

    fn finish_review(&mut self, mut draft: Draft<'a>, name: Name<'_>, incomplete: bool) -> Body {
        if draft.conditions.is_empty() && !incomplete {
            let help = "to send every record to a person, write `when true`".to_owned();
            self.error("empty_rule", name.site, format!("`{}` has no `when`", name.text), help);
        }
        let mut wording = self.wording(draft.review_source.join("` and `"), &draft.conditions);
        for clause in draft.review_wording {
            let (slot, template) = wording_slot(&mut wording, clause);
            *slot = Some(self.template(template));
        }
        if let Some((_, pointer)) = draft.pointers.pop() {
            wording.at = pointer;
        }
        Body::Review { condition: Expr::Apply(Op::And, draft.conditions), reviewer: draft.reviewer, wording }
    }
}

fn wording_slot<'w, 'a>(
    wording: &'w mut Wording,
    clause: &'a Clause<'a>,
) -> (&'w mut Option<Vec<Piece>>, &'a [ast::Piece<'a>]) {
    match &clause.kind {
        ClauseKind::Hint(template) => (&mut wording.hint, template),
        ClauseKind::Message(template) => (&mut wording.message, template),
        _ => unreachable!("only messages and hints have wording"),
    }
}
