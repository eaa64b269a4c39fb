//! The fields that a heading or a label may name.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::limits;
use super::mapping::{FieldMapping, Mapping};
use super::unit::{Unit, bracketed};
use crate::facts::{Kind, ShapeId, Shapes};

/// Bytes of the longest text that is tried as a label.
const LONGEST: usize = 1024;

/// The fields of a record, or of a list's elements, with nested ones after their parents.
pub struct Labels {
    pub shape: ShapeId,
    pub fields: Vec<Labelled>,
    /// By parent and loose spelling.
    index: HashMap<(Option<usize>, String), Vec<Found>>,
}

pub struct Labelled {
    /// Field names from the record down. `resources.vcpu` has two.
    pub path: Vec<String>,
    pub shape: ShapeId,
    /// Whether it is a field of the record itself, which no record may lack.
    pub is_needed: bool,
    pub unit: Option<Unit>,
    /// A unit that is not known, from its settings or its title's brackets.
    pub spelt_unit: Option<String>,
    pub settings: FieldMapping,
    /// For a record's list of objects, which a form gives as a table.
    pub elements: Option<Labels>,
}

/// How surely a label names a field. The lower, the surer.
pub type Rank = usize;
const EXACT: Rank = 0;
const MAPPED: Rank = 1;
const NAME: Rank = 2;
pub const TITLE: Rank = 3;
/// Added for each level that a label leaves out.
pub const PARTIAL: Rank = 4;

#[derive(Clone, Copy)]
pub struct Found {
    pub field: usize,
    pub rank: Rank,
}

/// Without letter case, spacing, and the marks around a label.
pub fn loosely(label: &str) -> String {
    let kept =
        label.nfkc().filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-' | '*' | ':' | '\u{200b}'));
    kept.flat_map(char::to_lowercase).collect()
}

impl Labels {
    pub fn new(shapes: &Shapes, shape: ShapeId, mapping: &Mapping, list: Option<&str>) -> Self {
        let mut labels = Self { shape, fields: Vec::new(), index: HashMap::default() };
        labels.add_children(shapes, None, mapping, list);
        // Breadth first, so that a recursive framework is cut off at its deepest fields.
        let mut next = 0;
        while next < labels.fields.len() && labels.fields.len() < limits::LABELLED_FIELDS {
            if labels.fields[next].path.len() < limits::NESTING {
                labels.add_children(shapes, Some(next), mapping, list);
            }
            next += 1;
        }
        labels
    }

    fn add_children(
        &mut self,
        shapes: &Shapes,
        parent: Option<usize>,
        mapping: &Mapping,
        list: Option<&str>,
    ) {
        let (shape, above) = parent
            .map_or((self.shape, Vec::new()), |at| (self.fields[at].shape, self.fields[at].path.clone()));
        for field in &shapes[shape].layout.fields {
            let (at, path) = (self.fields.len(), [&above[..], &[field.name.to_string()]].concat());
            let dotted =
                list.into_iter().chain(path.iter().map(String::as_str)).collect::<Vec<_>>().join(".");
            let settings = mapping.fields.get(&dotted).cloned().unwrap_or_default();
            let own =
                [(NAME, &*field.name)].into_iter().chain(field.title.as_deref().map(|title| (TITLE, title)));
            for (rank, label) in own.chain(settings.labels.iter().map(|label| (MAPPED, label.as_str()))) {
                for (rank, spelling) in
                    [(rank, loosely(label)), (TITLE, loosely(&Unit::split_label(label).0))]
                {
                    if parent.is_some() {
                        let rank = if rank == MAPPED { rank } else { rank + PARTIAL * above.len() };
                        self.index
                            .entry((None, spelling.clone()))
                            .or_default()
                            .push(Found { field: at, rank });
                    }
                    self.index.entry((parent, spelling)).or_default().push(Found { field: at, rank });
                }
            }
            let is_own = parent.is_none() && list.is_none();
            let elements = match shapes[field.shape].kind {
                Kind::List(items) if is_own && !shapes[items].layout.fields.is_empty() => {
                    Some(Self::new(shapes, items, mapping, Some(&field.name)))
                }
                _ => None,
            };
            let is_key = is_own && mapping.key.as_deref() == Some(&field.name);
            let titled = field.title.as_deref().and_then(|title| Unit::split_label(title).1);
            let described = field.description.as_deref().and_then(Unit::described);
            let declared = settings.unit.as_ref();
            let spelt_unit = match declared {
                Some(declared) => declared.spelling.clone(),
                None => (field.title.as_deref().and_then(bracketed))
                    .and_then(|(_, words)| Unit::parse(&words).is_none().then_some(words)),
            };
            self.fields.push(Labelled {
                path,
                shape: field.shape,
                is_needed: is_key || parent.is_none() && field.required,
                unit: declared
                    .map(|own| own.unit)
                    .or(titled)
                    .or_else(|| Unit::of_name(&field.name))
                    .or(described),
                spelt_unit,
                settings,
                elements,
            });
        }
    }

    /// The one field that a label names best.
    pub fn find(&self, label: &str) -> Option<Found> {
        if label.len() > LONGEST {
            return None;
        }
        self.child(None, label).or_else(|| self.walk(label.contains('.').then(|| label.split('.'))?))
    }

    /// The field that labels name from the record down.
    pub fn walk<'l>(&self, mut labels: impl Iterator<Item = &'l str>) -> Option<Found> {
        let first = self.child(None, labels.next()?)?;
        labels.try_fold(first, |parent, label| {
            self.child(Some(parent.field), label)
                .map(|child| Found { rank: child.rank.max(parent.rank), ..child })
        })
    }

    fn child(&self, parent: Option<usize>, label: &str) -> Option<Found> {
        let spelt = |spelling: String| self.index.get(&(parent, spelling));
        let (candidates, least) = match spelt(loosely(Some(label).filter(|label| label.len() <= LONGEST)?)) {
            Some(candidates) => (candidates, EXACT),
            None if label.is_ascii() && !label.contains(['(', '[', '/', '?']) && !label.ends_with('.') => {
                return None;
            }
            // `Age (years)` heads `age` or else `age_years`, and `Paid?` heads `paid`.
            None => {
                let unmarked = || loosely(label).trim_end_matches('.').replace(['(', ')', '[', ']', '?'], "");
                match spelt(loosely(&Unit::split_label(label).0)).or_else(|| spelt(unmarked())) {
                    Some(candidates) => (candidates, TITLE),
                    None => return self.with_own_unit(parent, label),
                }
            }
        };
        let ranked = candidates.iter().map(|&Found { field, rank }| {
            let is_exact = rank == NAME && self.fields[field].path.last().is_some_and(|name| name == label);
            Found { field, rank: if is_exact { EXACT } else { rank } }
        });
        let best = ranked.clone().min_by_key(|found| found.rank)?;
        let is_alone = ranked.clone().all(|other| other.rank > best.rank || other.field == best.field);
        (is_alone && !label.trim().is_empty()).then_some(Found { rank: best.rank.max(least), ..best })
    }

    /// The field that a label names before the unit that only this field knows.
    fn with_own_unit(&self, parent: Option<usize>, label: &str) -> Option<Found> {
        let (stem, unit) = bracketed(label)?;
        let candidates = self.index.get(&(parent, loosely(&stem)))?.iter();
        let fitting = candidates.filter(|found| self.fields[found.field].spelt_unit.as_ref() == Some(&unit));
        let best = fitting.clone().min_by_key(|found| found.rank)?;
        let is_alone = fitting.clone().all(|other| other.rank > best.rank || other.field == best.field);
        is_alone.then_some(Found { rank: best.rank.max(TITLE), ..*best })
    }

    /// Whether these fields include all that a record needs.
    pub fn suffice(&self, found: &[usize]) -> bool {
        let has = |needed: &Labelled| found.iter().any(|at| self.fields[*at].path[0] == needed.path[0]);
        self.fields.iter().filter(|field| field.is_needed).all(has)
    }
}
