//! Well-typed policies, drawn so as to reach each of the planner's rewrites.

mod conditions;
mod rules;
mod scans;
mod scope;
pub mod ties;
mod values;

use super::ast::{Definition, Expr, Name, Policy};
use crate::dice::Dice;
use scope::{Scope, Type};

pub fn policy(dice: &mut Dice) -> Policy {
    let mut generator = Generator { dice, definitions: Vec::new(), names: 0 };
    let rules = generator.rules();
    Policy { definitions: generator.definitions.into_iter().map(|each| each.definition).collect(), rules }
}

struct Generator<'d> {
    dice: &'d mut Dice,
    definitions: Vec<Signed>,
    names: usize,
}

struct Signed {
    definition: Definition,
    parameters: Vec<Type>,
    result: Type,
    nullable: bool,
    reads_collections: bool,
}

impl Generator<'_> {
    fn fresh(&mut self, stem: &str) -> Name {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// A use of a `def` or a constant, which is written on the spot unless one fits.
    fn defined(&mut self, scope: &Scope, result: &Type, nullable: bool, depth: usize) -> Expr {
        let fits = |each: &Signed| {
            each.result == *result
                && each.nullable == nullable
                && (scope.reads_collections || !each.reads_collections)
                && each.parameters.iter().all(|ty| scope.can_make(ty))
        };
        let known = self.definitions.iter().rposition(fits).filter(|_| self.dice.percent(40));
        let at = known.unwrap_or_else(|| self.define(scope, result, nullable, depth));
        let Signed { definition, parameters, .. } = &self.definitions[at];
        let (name, parameters) = (definition.name.clone(), parameters.clone());
        if parameters.is_empty() {
            return Expr::Name(name);
        }
        Expr::Call(name, parameters.iter().map(|ty| self.value(scope, ty, depth.min(1))).collect())
    }

    fn define(&mut self, caller: &Scope, result: &Type, nullable: bool, depth: usize) -> usize {
        let mut parameters: Vec<_> = (0..self.dice.below(3)).map(|_| self.any_type(caller)).collect();
        // Records cannot be written down, so the body must be given one to return one.
        if result.holds_records() {
            parameters.push(result.clone());
        }
        let names: Vec<_> = parameters.iter().map(|_| self.fresh("a")).collect();
        let mut scope = caller.emptied();
        names.iter().zip(&parameters).for_each(|(name, ty)| scope.add(Expr::name(name), ty.clone()));
        let body =
            if nullable { self.maybe(&scope, result, depth) } else { self.value(&scope, result, depth) };
        let definition = Definition { name: self.fresh("f"), parameters: names, body };
        let (result, reads_collections) = (result.clone(), scope.reads_collections);
        self.definitions.push(Signed { definition, parameters, result, nullable, reads_collections });
        self.definitions.len() - 1
    }

    fn scalar_type(&mut self) -> Type {
        match self.dice.below(10) {
            0..=4 => Type::Number,
            5..=8 => Type::Text,
            _ => Type::Date,
        }
    }

    /// A type of which `scope` can make a value.
    fn any_type(&mut self, scope: &Scope) -> Type {
        let ty = match self.dice.below(10) {
            0..=2 => self.scalar_type(),
            3 => Type::Bool,
            4 | 5 => Type::Thing,
            6 | 7 => Type::Thing.list(),
            _ => self.scalar_type().list(),
        };
        if scope.can_make(&ty) { ty } else { Type::Number }
    }
}
