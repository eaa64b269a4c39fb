//! The policy language: text is parsed, type-checked against the frameworks, and planned.

mod check;
mod criteria;
mod expr;
mod plan;
mod program;
mod ranges;
mod syntax;
mod threshold;

use std::sync::Arc;

pub use expr::{
    Aggregate, Comparison, Expr, FieldRef, Found, Function, Loop, MemoId, Op, Operator, Pick, Probe, Reuse,
    SUBJECT, Scan, Source, Var,
};
pub use program::{
    Body, Check, Collection, CollectionId, IndexId, IndexPlan, IndexRole, IndexSet, Layer, Measure, Piece,
    Program, Rubric, Rule, RuleId, Segment, Test, Wording,
};

pub use ranges::{Measured, Ranges, Region};
pub use syntax::is_name;
pub use threshold::Threshold;

use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, Span};
use crate::facts::Shapes;

/// Of one criterion: far above any real weight, and low enough that no sum of them overflows.
pub const MOST_POINTS: i64 = 1_000_000_000;

/// A span in one of the policy files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    file: usize,
    span: Span,
}

impl Site {
    fn to(self, last: Self) -> Self {
        Self { span: self.span.to(last.span), ..self }
    }

    fn text(self, files: &[SourceFile]) -> &str {
        files[self.file].slice(self.span)
    }

    fn mark(self, files: &[SourceFile], diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.within(&files[self.file], self.span)
    }
}

/// The policy files as syntax trees.
pub struct Parsed<'a> {
    files: &'a [SourceFile],
    items: Vec<syntax::ast::Item<'a>>,
}

pub fn parse<'a>(files: &'a [SourceFile], diagnostics: &mut Diagnostics) -> Parsed<'a> {
    let items = (0..files.len()).flat_map(|file| syntax::parse(files, file, diagnostics)).collect();
    Parsed { files, items }
}

/// Compiles the policy into one program, which may be run only if no error was reported.
pub fn compile(
    Parsed { files, items }: Parsed<'_>,
    shapes: Arc<Shapes>,
    collections: Vec<Collection>,
    diagnostics: &mut Diagnostics,
) -> Program {
    let mut program = check::check(&items, files, shapes, collections, diagnostics);
    if diagnostics.errors() == 0 {
        plan::plan(&mut program, files, diagnostics);
    }
    program
}
