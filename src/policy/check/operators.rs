//! Comparisons and arithmetic.

use super::access::whole_collection;
use super::types::{Kind, Known, Type};
use super::{Checker, Typed};
use crate::diagnostic::{did_you_mean, listing};
use crate::facts::Value;
use crate::policy::syntax::ast::{self, Relation};
use crate::policy::{Comparison, Expr, Function, Op, Operator, Site};

type Operand = (Typed, Site);

impl<'a> Checker<'a> {
    /// `a < b < c` is `a < b and b < c`.
    pub(super) fn compare(&mut self, written: &'a [ast::Expr<'a>], relations: &[Relation]) -> Typed {
        let operands: Vec<Operand> =
            written.iter().map(|operand| (self.expr(operand), operand.site)).collect();
        if !operands[1..operands.len() - 1].iter().all(|(typed, site)| self.afford(typed.expr.size(), *site))
        {
            return Typed::wrong();
        }
        let mut links: Vec<_> = operands
            .windows(2)
            .zip(relations)
            .map(|(pair, relation)| self.relate(&pair[0], *relation, &pair[1]))
            .collect();
        Typed::new(
            if links.len() == 1 { links.swap_remove(0) } else { Expr::Apply(Op::And, links) },
            Kind::Bool,
        )
    }

    fn relate(
        &mut self,
        (left, left_site): &Operand,
        relation: Relation,
        (right, right_site): &Operand,
    ) -> Expr {
        let args = self.operands(left, relation, right, *right_site);
        match relation {
            Relation::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)) => {
                self.demand_comparable(&left.ty, &right.ty, *right_site);
                Expr::Apply(Op::Compare(comparison), args)
            }
            Relation::Compare(comparison) => {
                if self.demand_order(&left.ty, *left_site) {
                    let kind =
                        if matches!(left.ty.kind, Kind::Unknown) { &right.ty.kind } else { &left.ty.kind };
                    self.demand_kind(&right.ty, kind, *right_site);
                    self.demand_same_clock(&left.ty, &right.ty, *right_site);
                }
                Expr::Apply(Op::Compare(comparison), args)
            }
            Relation::In => Expr::Apply(self.membership((left, *left_site), (right, *right_site)), args),
            Relation::NotIn => {
                Expr::Apply(self.membership((left, *left_site), (right, *right_site)), args).negated()
            }
        }
    }

    fn membership(&mut self, (needle, needle_site): (&Typed, Site), (within, site): (&Typed, Site)) -> Op {
        self.demand_present(&within.ty, site);
        if matches!(within.ty.kind, Kind::Text) {
            self.demand_kind(&needle.ty, &Kind::Text, needle_site);
            return Op::Call(Function::InText);
        }
        self.demand_present(&needle.ty, needle_site);
        if whole_collection(&within.expr).is_some()
            && needle.ty.kind.is_scalar()
            && !matches!(needle.ty.kind, Kind::Unknown)
        {
            let help = format!(
                "to look for a key, write `{}[{}] != null`",
                self.source(site),
                self.source(needle_site)
            );
            self.error(
                "type",
                site,
                format!("`{}` holds records, not {}", self.source(site), needle.ty.kind),
                help,
            );
        } else {
            let element = self.element_type(&within.ty, site);
            self.demand_comparable(&element, &needle.ty, needle_site);
        }
        Op::InList
    }

    /// Whether values of this type can be ordered, as they must be.
    pub(super) fn demand_order(&mut self, ty: &Type, site: Site) -> bool {
        if ty.kind.has_order() {
            self.demand_present(ty, site)
        } else {
            _ = self.mismatch(site, "a number, a date or text", &ty.kind)
        }
        ty.kind.has_order()
    }

    /// Refuses a test for equality that could never hold.
    pub(super) fn demand_comparable(&mut self, left: &Type, right: &Type, site: Site) {
        match (&left.kind, &right.kind) {
            (Kind::List(left), Kind::List(right)) => return self.demand_comparable(left, right, site),
            (Kind::Untyped, Kind::Bool | Kind::Number | Kind::Text)
            | (Kind::Bool | Kind::Number | Kind::Text, Kind::Untyped) => {}
            (Kind::Record(a), Kind::Record(b)) => {
                self.read_whole(&left.kind);
                if let Some(field) = self.shapes.first_difference(*a, *b) {
                    let help = "compare their fields one by one".to_owned();
                    self.error(
                        "type",
                        site,
                        format!("these records' frameworks differ at the field `{field}`"),
                        help,
                    );
                }
            }
            (left, right) if left.agrees(right) => {}
            (left, right) => {
                self.mismatch(site, &left.to_string(), right);
                return;
            }
        }
        self.demand_same_clock(left, right, site);
        let ((Known::Enum(shape), Known::Literals(literals))
        | (Known::Literals(literals), Known::Enum(shape))) = (&left.known, &right.known)
        else {
            return;
        };
        let choices = self.shapes[*shape].choices.as_deref().unwrap_or_default();
        for (literal, site) in literals.iter().filter(|(literal, _)| !choices.contains(literal)) {
            let nearest = literal
                .as_text()
                .and_then(|text| did_you_mean(text, choices.iter().filter_map(Value::as_text)));
            let help = nearest.unwrap_or_else(|| format!("its values are {}", listing(choices)));
            self.error(
                "not_in_enum",
                *site,
                format!("the field that this is compared with is never {}", literal.quoted()),
                help,
            );
        }
    }

    pub(super) fn arithmetic(&mut self, written: &'a [ast::Expr<'a>], operators: &[Operator]) -> Typed {
        let operands: Vec<_> = written.iter().map(|operand| self.present(operand)).collect();
        let first_known =
            operands.iter().map(|operand| &operand.ty.kind).find(|kind| !matches!(kind, Kind::Unknown));
        let only_adds = operators.iter().all(|operator| *operator == Operator::Add);
        let (op, mut ty) = match first_known {
            Some(Kind::Text)
                if only_adds
                    && operands
                        .iter()
                        .any(|operand| matches!(operand.ty.kind, Kind::Number | Kind::Date)) =>
            {
                let help = "convert one side with `text(x)` or `number(t)`".to_owned();
                return self.error(
                    "type",
                    written[0].site.to(written[written.len() - 1].site),
                    "only text can be added to text",
                    help,
                );
            }
            Some(Kind::Text) if !only_adds && operands[0].ty.read_as_clock().is_some() => {
                let help = "`minutes_between(a, b)` gives the minutes from one to another, and `add_minutes(a, n)` a later time".to_owned();
                return self.error("type", written[0].site, "times cannot be subtracted", help);
            }
            Some(Kind::Text) if only_adds => (Op::Call(Function::Concat), Kind::Text.into()),
            Some(Kind::List(_)) if only_adds => (Op::Call(Function::Concat), Type::list_of(Type::never())),
            Some(Kind::Date) => {
                let help =
                    "write `add_days(day, n)`, or `days_between(a, b)` for the days from one to another"
                        .to_owned();
                return self.error("type", written[0].site, "dates cannot be added or subtracted", help);
            }
            None if only_adds => return Typed::wrong(),
            _ => (Op::Arithmetic(operators.to_vec()), Kind::Number.into()),
        };
        let mut args = Vec::new();
        for (operand, written) in operands.into_iter().zip(written) {
            ty = self.merge(ty, operand.ty, written.site);
            args.push(operand.expr);
        }
        Typed::new(Expr::Apply(op, args), ty)
    }
}
