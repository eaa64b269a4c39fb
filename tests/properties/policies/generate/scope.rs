//! Types, and the values that an expression may read.

use crate::policies::ast::Expr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Number,
    Text,
    Date,
    /// A record of any collection.
    Thing,
    Part,
    List(Box<Type>),
}

pub struct Field {
    pub name: &'static str,
    pub ty: Type,
    pub optional: bool,
}

impl Type {
    pub fn list(self) -> Self {
        Self::List(self.into())
    }

    pub fn holds_records(&self) -> bool {
        match self {
            Self::List(element) => element.holds_records(),
            other => matches!(other, Self::Thing | Self::Part),
        }
    }

    pub fn has_order(&self) -> bool {
        matches!(self, Self::Number | Self::Text | Self::Date)
    }

    pub fn fields(&self) -> Vec<Field> {
        let required = |name, ty| Field { name, ty, optional: false };
        let optional = |name, ty| Field { name, ty, optional: true };
        match self {
            Self::Thing => vec![
                required("id", Self::Text),
                // Twice, as it makes the largest groups.
                required("group", Self::Text),
                required("group", Self::Text),
                required("link", Self::Text),
                required("n", Self::Number),
                required("m", Self::Number),
                required("flag", Self::Bool),
                required("due", Self::Date),
                required("sizes", Self::Number.list()),
                required("tags", Self::Text.list()),
                required("parts", Self::Part.list()),
                optional("label", Self::Text),
                optional("limit", Self::Number),
                optional("spare", Self::Part),
            ],
            Self::Part => vec![
                required("kind", Self::Text),
                required("qty", Self::Number),
                optional("weight", Self::Number),
            ],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    /// Names, and whatever a guard has shown not to be null. The newest is last.
    present: Vec<(Expr, Type)>,
    /// Names that may be null.
    pub nullable: Vec<(Expr, Type)>,
    pub reads_collections: bool,
    /// Loops open around this point, which the naive evaluator pays for.
    pub loops: usize,
}

impl Scope {
    pub fn new(reads_collections: bool) -> Self {
        Self { reads_collections, ..Self::default() }
    }

    pub fn emptied(&self) -> Self {
        Self { loops: self.loops, ..Self::new(self.reads_collections) }
    }

    pub fn add(&mut self, value: Expr, ty: Type) {
        self.present.push((value, ty));
    }

    /// What is in scope and of this type, and such fields of it: one list for each thing in scope.
    pub fn paths(&self, wanted: &Type, optional: bool) -> Vec<Vec<Expr>> {
        let of = |(value, ty): &(Expr, Type)| {
            let fields =
                ty.fields().into_iter().filter(|field| field.ty == *wanted && field.optional == optional);
            let whole = (ty == wanted && !optional).then(|| value.clone());
            fields.map(|field| value.clone().field(field.name)).chain(whole).collect::<Vec<_>>()
        };
        self.present.iter().map(of).filter(|paths| !paths.is_empty()).collect()
    }

    pub fn can_make(&self, ty: &Type) -> bool {
        match ty {
            Type::List(element) => {
                **element == Type::Thing && self.reads_collections
                    || self.can_make(element)
                    || !self.paths(ty, false).is_empty()
            }
            Type::Thing | Type::Part => !self.paths(ty, false).is_empty(),
            _ => true,
        }
    }
}
