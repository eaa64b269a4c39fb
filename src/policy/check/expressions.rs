//! The walk over expressions, and the demands that each construct makes of its parts.

use super::types::{Kind, Type};
use super::{Checker, Typed};
use crate::diagnostic::clip;
use crate::facts::{Number, Value};
use crate::limits;
use crate::policy::program::NamedValue;
use crate::policy::syntax::ast::{self, ExprKind, Name};
use crate::policy::{Aggregate, Expr, Loop, Op, Operator, SUBJECT, Scan, Site, Source};

impl<'a> Checker<'a> {
    pub(super) fn expr(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        if !self.afford((1, 1), written.site) {
            return Typed::wrong();
        }
        self.scope.depth += 1;
        let mut typed = self.construct(written);
        self.scope.depth -= 1;
        if typed.ty.nullable && self.is_guarded(&typed.expr) {
            typed.ty.nullable = false;
        }
        self.note_value(written, &typed);
        typed
    }

    /// Charges terms and levels to the rule. Past a limit, nothing more of it is checked.
    pub(super) fn afford(&mut self, (terms, levels): (usize, usize), site: Site) -> bool {
        if self.scope.terms > limits::RULE_TERMS {
            return false;
        }
        self.scope.terms += terms;
        let message = if self.scope.depth + levels > limits::EXPRESSION_DEPTH {
            format!(
                "with its names expanded, this is nested deeper than the limit of {} levels",
                limits::EXPRESSION_DEPTH
            )
        } else if self.scope.terms > limits::RULE_TERMS {
            format!(
                "with its names expanded, this rule is larger than the limit of {} terms",
                limits::RULE_TERMS
            )
        } else {
            return true;
        };
        self.scope.terms = usize::MAX;
        self.error("limit", site, message, None);
        false
    }

    fn construct(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let site = written.site;
        match &written.kind {
            ExprKind::Literal(value) => Typed::new(Expr::Const(value.clone()), Type::of_literal(value, site)),
            ExprKind::Name(text) => self.name(Name { text, site }),
            ExprKind::Field { base, name, optional } => self.field(base, *name, *optional),
            ExprKind::Subscript(base, index) => self.subscript(base, index),
            ExprKind::Call(name, args) => self.call(*name, args),
            ExprKind::List(elements) => self.list(elements),
            ExprKind::Sequence(element, loops) => self.sequence(element, loops, site),
            ExprKind::Not(inner) => {
                Typed::new(Expr::Apply(Op::Not, vec![self.demand(inner, &Kind::Bool)]), Kind::Bool)
            }
            ExprKind::Negate(inner) => self.negate(inner, site),
            ExprKind::And(operands) => self.connect(Op::And, operands, true),
            ExprKind::Or(operands) => self.connect(Op::Or, operands, false),
            ExprKind::Default(operands) => self.default(operands),
            ExprKind::Compare(operands, relations) => self.compare(operands, relations),
            ExprKind::Arithmetic(operands, operators) => self.arithmetic(operands, operators),
            ExprKind::If(parts) => self.scoped(|checker| checker.conditional(parts)),
        }
    }

    /// Remembers a value worth showing if its clause fails with no message.
    fn note_value(&mut self, written: &ast::Expr<'_>, typed: &Typed) {
        const MOST: usize = 12;
        let telling = match (&written.kind, &typed.ty.kind) {
            (ExprKind::Call(..), Kind::Bool | Kind::List(_)) => false,
            (ExprKind::Call(..), _) if matches!(typed.expr, Expr::Const(_)) => false,
            (
                ExprKind::Name(_) | ExprKind::Field { .. } | ExprKind::Subscript(..) | ExprKind::Call(..),
                kind,
            ) => match kind {
                Kind::List(element) => element.kind.is_scalar() && !typed.expr.reads_collections(),
                Kind::Record(_) => typed.ty.nullable,
                _ => true,
            },
            _ => false,
        };
        if telling && self.scope.expanding.is_empty() && self.scope.values.len() < MOST {
            let source = self.source(written.site);
            if self.scope.values.iter().all(|value| value.source != source) {
                let needs = typed.expr.free_vars(&[]).into_iter().filter(|var| *var != SUBJECT).collect();
                self.scope.values.push(NamedValue { source, expr: typed.expr.clone(), needs });
            }
        }
    }

    /// An expression that must be of this kind, and not null.
    pub(super) fn demand(&mut self, written: &'a ast::Expr<'a>, kind: &Kind) -> Expr {
        let typed = self.expr(written);
        self.demand_kind(&typed.ty, kind, written.site);
        typed.expr
    }

    /// An expression of any kind that must not be null.
    pub(super) fn present(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let mut typed = self.expr(written);
        self.demand_present(&typed.ty, written.site);
        typed.ty.nullable = false;
        typed
    }

    pub(super) fn demand_kind(&mut self, ty: &Type, kind: &Kind, site: Site) {
        if ty.kind.agrees(kind) {
            self.demand_present(ty, site)
        } else {
            _ = self.mismatch(site, &kind.to_string(), &ty.kind)
        }
    }

    pub(super) fn demand_present(&mut self, ty: &Type, site: Site) {
        if !ty.nullable || self.scope.guards_unknown || matches!(ty.kind, Kind::Untyped) {
            return;
        }
        if let Some(unguarded) = &mut self.scope.unguarded {
            *unguarded = true;
        } else {
            let source = clip(&self.source(site)).into_owned();
            let help = format!("guard it with `{source} != null` first, or give a default with `??`");
            self.error("maybe_null", site, format!("`{source}` may be null"), help);
        }
    }

    pub(super) fn mismatch(&mut self, site: Site, expected: &str, found: &Kind) -> Typed {
        let help = match (expected, found) {
            (_, Kind::Untyped) => Some("give it one `type` in its framework"),
            ("a date", Kind::Text) => {
                Some("write `date(\"2026-05-01\")`, or declare the field with `format: date`")
            }
            ("a date", Kind::Number) => Some("a date is written `date(\"2026-05-01\")`"),
            ("a list, a record or a collection", Kind::Text) => {
                Some("a part of a text is `slice(t, from, until)`")
            }
            ("a number", Kind::Text) => Some("`number(text)` reads a number from text"),
            ("a bool", Kind::List(element)) if matches!(element.kind, Kind::Bool) => {
                Some("wrap it in `all(…)` or `any(…)`")
            }
            ("a bool", _) => Some("nothing counts as true by itself; compare it with something"),
            ("a record", Kind::Record(_)) => {
                Some("these records have different frameworks, so only `==` and `!=` can take both")
            }
            _ => None,
        };
        self.error("type", site, format!("expected {expected}, found {found}"), help.map(str::to_owned))
    }

    /// The type of the elements of a list.
    pub(super) fn element_type(&mut self, list: &Type, site: Site) -> Type {
        match &list.kind {
            Kind::List(element) => (**element).clone(),
            Kind::Unknown => Kind::Unknown.into(),
            other => self.mismatch(site, "a list", other).ty,
        }
    }

    /// Widens `ty` to take in `other`, which stands at `site`.
    pub(super) fn merge(&mut self, ty: Type, other: Type, site: Site) -> Type {
        if ty.kind.agrees(&other.kind) {
            // A default such as "none" is no misspelt time.
            if ty.read_as_clock().and(other.read_as_clock()).is_some() {
                self.demand_same_clock(&ty, &other, site);
            }
            return ty.either(other, self.shapes);
        }
        self.mismatch(site, &ty.kind.to_string(), &other.kind);
        ty
    }

    fn negate(&mut self, inner: &'a ast::Expr<'a>, site: Site) -> Typed {
        let inner = self.demand(inner, &Kind::Number);
        if let Expr::Const(Value::Number(number)) = &inner
            && let Ok(negated) = Number::ZERO.sub(number).map(Value::Number)
        {
            return Typed::new(Expr::Const(negated.clone()), Type::of_literal(&negated, site));
        }
        let operands = vec![Expr::Const(Value::Number(Number::ZERO)), inner];
        Typed::new(Expr::Apply(Op::Arithmetic(vec![Operator::Subtract]), operands), Kind::Number)
    }

    /// `and` or `or`, each operand of which is reached only if those before it came out as `goes_on`.
    fn connect(&mut self, op: Op, operands: &'a [ast::Expr<'a>], goes_on: bool) -> Typed {
        let args = self
            .scoped(|checker| operands.iter().map(|operand| checker.condition(operand, goes_on)).collect());
        Typed::new(Expr::Apply(op, args), Kind::Bool)
    }

    /// A bool, after which it is known to have come out as `outcome`.
    pub(super) fn condition(&mut self, written: &'a ast::Expr<'a>, outcome: bool) -> Expr {
        let condition = self.demand(written, &Kind::Bool);
        self.assume(&condition, outcome);
        condition
    }

    fn default(&mut self, operands: &'a [ast::Expr<'a>]) -> Typed {
        let (mut args, mut ty, mut nullable) = (Vec::new(), Type::never(), true);
        for operand in operands {
            let typed = self.expr(operand);
            nullable &= typed.ty.nullable;
            ty = self.merge(ty, typed.ty, operand.site);
            args.push(typed.expr);
        }
        Typed::new(Expr::Apply(Op::Default, args), Type { nullable, ..ty })
    }

    fn conditional(&mut self, parts: &'a [ast::Expr<'a>]) -> Typed {
        let (mut args, mut ty) = (Vec::new(), Type::never());
        for branch in parts.chunks(2) {
            let condition = branch.get(1).map(|condition| self.demand(condition, &Kind::Bool));
            let value = self.scoped(|checker| {
                condition.iter().for_each(|condition| checker.assume(condition, true));
                checker.expr(&branch[0])
            });
            condition.iter().for_each(|condition| self.assume(condition, false));
            ty = self.merge(ty, value.ty, branch[0].site);
            args.extend([value.expr].into_iter().chain(condition));
        }
        Typed::new(Expr::Apply(Op::If, args), ty)
    }

    fn list(&mut self, elements: &'a [ast::Expr<'a>]) -> Typed {
        if let [sequence @ ast::Expr { kind: ExprKind::Sequence(..), .. }] = elements {
            return self.expr(sequence);
        }
        let (mut args, mut ty) = (Vec::new(), Type::never());
        for element in elements {
            let typed = self.expr(element);
            ty = self.merge(ty, typed.ty, element.site);
            args.push(typed.expr);
        }
        let constant = |arg: &Expr| if let Expr::Const(value) = arg { Some(value.clone()) } else { None };
        let constants: Option<_> = args.iter().map(constant).collect();
        Typed::new(
            constants.map_or(Expr::Apply(Op::List, args), |all| Expr::Const(Value::OwnedItems(all))),
            Type::list_of(ty),
        )
    }

    fn sequence(&mut self, element: &'a ast::Expr<'a>, written: &'a [ast::Loop<'a>], site: Site) -> Typed {
        // Loops nest as they run, though they are written side by side.
        if !self.afford((written.len(), written.len()), site) {
            return Typed::wrong();
        }
        self.scope.depth += written.len();
        let (loops, element) = self.scoped(|checker| {
            (written.iter().map(|each| checker.each(each)).collect(), checker.expr(element))
        });
        self.scope.depth -= written.len();
        let scan = Scan {
            aggregate: Aggregate::List,
            guards: Vec::new(),
            loops,
            element: element.expr,
            reuse: None,
            site,
        };
        Typed::new(Expr::Scan(Box::new(scan)), Type::list_of(element.ty))
    }

    fn each(&mut self, written: &'a ast::Loop<'a>) -> Loop {
        let list = self.present(&written.source);
        let (var, element) = (self.new_var(), self.element_type(&list.ty, written.source.site));
        self.scope.locals.push((written.variable.text, Typed::new(Expr::var(var), element)));
        let filters = written.filters.iter().map(|filter| self.condition(filter, true)).collect();
        Loop { var, source: Source::List(list.expr), filters }
    }
}
