//! Frameworks: JSON Schemas, compiled to shapes for types and storage, and to validators for the rest.

mod adapter;
mod documents;
mod lint;
mod outline;
mod shaper;
mod tracing;
mod validator;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use documents::Document;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::facts::{Flaw, Kind, Record, ShapeId, Shapes, Stored};
use crate::limits;
use documents::{Documents, Schema};
use shaper::Shaper;
use validator::Validator;

#[derive(Clone)]
pub struct Framework {
    pub shape: ShapeId,
    /// Absent where the shape says all that the schema does, so that reading a record checks it in full.
    validator: Option<Arc<Validator>>,
}

impl Framework {
    /// Whether a record that was read without a flaw fits the rest of the schema too.
    #[inline]
    pub fn accepts(&self, record: Stored<'_>) -> bool {
        self.validator.as_ref().is_none_or(|validator| validator.accepts(record.value()))
    }

    /// Every way in which a record breaks this framework.
    pub fn flaws(&self, record: &Record) -> Vec<Flaw> {
        let mut flaws: Vec<_> = record.flaws().cloned().collect();
        if let Some(validator) =
            self.validator.as_ref().filter(|_| !record.is_condensed() && !self.accepts(record.stored()))
        {
            let known: BTreeSet<_> = record.flaws().map(|flaw| flaw.pointer.as_str()).collect();
            flaws.extend(
                validator
                    .flaws(record.value())
                    .into_iter()
                    .filter(|flaw| !known.contains(flaw.pointer.as_str())),
            );
            flaws.truncate(limits::RECORD_FLAWS);
        }
        flaws
    }
}

/// Compiles each document. One with errors yields `None`.
pub fn compile(
    documents: &[Document<'_>],
    diagnostics: &mut Diagnostics,
) -> (Shapes, Vec<Option<Framework>>) {
    let documents = Documents(documents);
    let errors = diagnostics.errors();
    documents.roots().for_each(|root| lint::check(documents, root, diagnostics));
    let linted = diagnostics.errors() == errors;

    let mut shaper = Shaper::new(documents);
    let roots: Vec<_> = documents.roots().map(|root| (root, shaper.shape_of(root))).collect();
    let shapes = shaper.finish();
    let frameworks = roots.into_iter().map(|(root, shape)| {
        let needs_validator = linted && !shapes.reachable(shape).all(|shape| shape.complete);
        let validator = needs_validator.then(|| Validator::build(documents, root).map(Arc::new));
        Some(Framework { shape, validator: diagnostics.keep(validator.transpose())? })
    });
    let frameworks = frameworks.collect();
    (shapes, frameworks)
}

/// Refuses a framework that cannot be a collection's, as its records would have no fields.
pub fn require_object(
    shapes: &Shapes,
    framework: &Framework,
    document: &Document<'_>,
) -> Result<(), Diagnostic> {
    let shape = &shapes[framework.shape];
    if shape.kind == Kind::Object {
        return Ok(());
    }
    let root = Schema { document, tree: &document.tree };
    Err(root
        .child("type")
        .unwrap_or(root)
        .error("a collection's framework must describe one record")
        .with_help("give it `type: object` and `properties`".to_owned()))
}
