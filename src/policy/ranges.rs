//! The plan for a scan that compares each record of a group with outer values.

use super::Expr;

/// A group is arranged once by its records' `measures`, and each scan then picks out those within a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranges {
    /// Filters that depend only on the group.
    pub fixed: Vec<Expr>,
    pub measures: Vec<Measured>,
    pub region: Region,
    /// Whether nothing else in the scan reads outer values, so that what each record adds can be kept too.
    pub is_complete: bool,
}

/// A value of each record, which depends only on the group.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    pub expr: Expr,
    /// Whether its order matters, or only which values are equal.
    pub is_ordered: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Region {
    All(Vec<Region>),
    Any(Vec<Region>),
    /// A condition on outer values alone.
    Outer(Expr),
    /// A test whose answer changes at most once as the measure grows. In it, the loop's variable is the measure.
    Bound {
        measure: usize,
        test: Expr,
    },
    /// The measure equals an outer value, or else differs from it.
    Match {
        measure: usize,
        value: Expr,
        is_equal: bool,
    },
}

impl Ranges {
    pub fn exprs(&self) -> Vec<&Expr> {
        let mut exprs: Vec<_> =
            self.fixed.iter().chain(self.measures.iter().map(|each| &each.expr)).collect();
        let mut regions = vec![&self.region];
        while let Some(region) = regions.pop() {
            match region {
                Region::All(parts) | Region::Any(parts) => regions.extend(parts),
                Region::Outer(expr)
                | Region::Bound { test: expr, .. }
                | Region::Match { value: expr, .. } => exprs.push(expr),
            }
        }
        exprs
    }

    pub(super) fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        let mut exprs: Vec<_> =
            self.fixed.iter_mut().chain(self.measures.iter_mut().map(|each| &mut each.expr)).collect();
        let mut regions = vec![&mut self.region];
        while let Some(region) = regions.pop() {
            match region {
                Region::All(parts) | Region::Any(parts) => regions.extend(parts),
                Region::Outer(expr)
                | Region::Bound { test: expr, .. }
                | Region::Match { value: expr, .. } => exprs.push(expr),
            }
        }
        exprs
    }
}

impl Region {
    /// How many bounds and equalities hold of every record within it.
    pub(super) fn sides(&self) -> usize {
        match self {
            Self::All(parts) => parts.iter().map(Self::sides).sum(),
            Self::Any(parts) => parts.iter().map(Self::sides).max().unwrap_or(0),
            Self::Outer(_) | Self::Match { is_equal: false, .. } => 0,
            Self::Bound { .. } => 1,
            Self::Match { .. } => 2,
        }
    }
}
