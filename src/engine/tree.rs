//! A k-d tree over ranks, which finds the records of a group that lie in a region without visiting the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Points in a node that is not split.
const LEAF: usize = 4;

/// Points are named by their position, in an order in which each node's stand together.
pub struct Tree {
    dimensions: usize,
    /// By position and dimension.
    ranks: Vec<u32>,
    /// By node and dimension, the least and the greatest rank. A node's children are `2n` and `2n + 1`.
    boxes: Vec<(u32, u32)>,
    /// By position and by node: the priority, or the least of them.
    priorities: Vec<u32>,
    least: Vec<u32>,
}

pub enum Shape<'a> {
    All(Vec<Shape<'a>>),
    Any(Vec<Shape<'a>>),
    Fixed(bool),
    Within {
        dimension: usize,
        ranks: Range<u32>,
    },
    /// These positions, which are in order, or else all others.
    Among {
        positions: &'a [u32],
        is_inside: bool,
    },
}

/// How much of a node a shape covers. They are in order, so that `min` is `and`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cover {
    None,
    Some,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    /// 0 for a single point.
    number: u32,
    start: u32,
    end: u32,
}

impl Node {
    fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    fn is_leaf(self) -> bool {
        self.span().len() <= LEAF
    }

    fn halves(self) -> [Self; 2] {
        let middle = self.start.midpoint(self.end);
        [
            Self { number: 2 * self.number, end: middle, ..self },
            Self { number: 2 * self.number + 1, start: middle, ..self },
        ]
    }

    fn for_children(self, mut visit: impl FnMut(Self)) {
        if self.is_leaf() {
            (self.start..self.end).for_each(|start| visit(Self { number: 0, start, end: start + 1 }));
        } else {
            self.halves().into_iter().for_each(visit);
        }
    }
}

impl Tree {
    /// `columns` holds each dimension's ranks by point, and the tree is split by those in `splits`, in turn.
    /// It also gives the point at each position.
    pub fn new(columns: &[&[u32]], splits: &[&[u32]], priorities: &[u32]) -> (Self, Vec<u32>) {
        let mut points: Vec<_> = (0..priorities.len() as u32).collect();
        if let [only] = splits {
            points.sort_by_key(|point| only[*point as usize]);
        } else if !splits.is_empty() {
            arrange(&mut points, splits, 0);
        }
        let nodes = 2 * points.len().div_ceil(LEAF).next_power_of_two();
        let mut tree = Self {
            dimensions: columns.len(),
            ranks: points
                .iter()
                .flat_map(|point| columns.iter().map(|ranks| ranks[*point as usize]))
                .collect(),
            boxes: vec![(u32::MAX, 0); nodes * columns.len()],
            priorities: points.iter().map(|point| priorities[*point as usize]).collect(),
            least: vec![u32::MAX; nodes],
        };
        tree.sum_up(tree.root());
        (tree, points)
    }

    fn root(&self) -> Node {
        Node { number: 1, start: 0, end: self.priorities.len() as u32 }
    }

    fn sum_up(&mut self, node: Node) {
        let number = node.number as usize;
        node.for_children(|child| {
            if child.number != 0 {
                self.sum_up(child);
            }
            self.least[number] = self.least[number].min(self.least_of(child));
            for dimension in 0..self.dimensions {
                let (low, high) = self.extent(child, dimension);
                let own = &mut self.boxes[number * self.dimensions + dimension];
                *own = (own.0.min(low), own.1.max(high));
            }
        });
    }

    #[inline]
    fn extent(&self, node: Node, dimension: usize) -> (u32, u32) {
        if node.number != 0 {
            return self.boxes[node.number as usize * self.dimensions + dimension];
        }
        let rank = self.ranks[node.start as usize * self.dimensions + dimension];
        (rank, rank)
    }

    fn least_of(&self, node: Node) -> u32 {
        if node.number == 0 { self.priorities[node.start as usize] } else { self.least[node.number as usize] }
    }

    fn cover(&self, shape: &Shape<'_>, node: Node) -> Cover {
        let graded = |is_none, is_all| match (is_none, is_all) {
            (true, _) => Cover::None,
            (_, true) => Cover::All,
            _ => Cover::Some,
        };
        match shape {
            Shape::All(parts) => parts.iter().fold(Cover::All, |cover, part| {
                if cover == Cover::None { cover } else { cover.min(self.cover(part, node)) }
            }),
            Shape::Any(parts) => parts.iter().fold(Cover::None, |cover, part| {
                if cover == Cover::All { cover } else { cover.max(self.cover(part, node)) }
            }),
            Shape::Fixed(holds) => graded(!holds, true),
            Shape::Within { dimension, ranks } => {
                let (low, high) = self.extent(node, *dimension);
                graded(high < ranks.start || low >= ranks.end, low >= ranks.start && high < ranks.end)
            }
            Shape::Among { positions, is_inside } => {
                let [start, end] =
                    [node.start, node.end].map(|end| positions.partition_point(|at| *at < end));
                let inside = if *is_inside { end - start } else { node.span().len() - (end - start) };
                graded(inside == 0, inside == node.span().len())
            }
        }
    }

    /// Calls `visit` with runs of positions, which together are those in the shape.
    pub fn runs(&self, shape: &Shape<'_>, visit: &mut impl FnMut(Range<usize>)) {
        self.runs_under(self.root(), shape, visit);
    }

    fn runs_under(&self, node: Node, shape: &Shape<'_>, visit: &mut impl FnMut(Range<usize>)) {
        match self.cover(shape, node) {
            Cover::None => {}
            Cover::All => visit(node.span()),
            Cover::Some => node.for_children(|child| self.runs_under(child, shape, visit)),
        }
    }

    /// The positions in the shape by priority, each found only when it is asked for.
    pub fn in_order<'t>(&'t self, shape: &'t Shape<'_>) -> impl Iterator<Item = usize> + 't {
        let mut waiting = BinaryHeap::with_capacity(32);
        let mut next = Some(self.root()).filter(|root| self.cover(shape, *root) != Cover::None);
        std::iter::from_fn(move || {
            loop {
                let node = next.take().or_else(|| waiting.pop().map(|Reverse((_, node))| node))?;
                if node.number == 0 {
                    return Some(node.start as usize);
                }
                node.for_children(|child| match self.cover(shape, child) {
                    Cover::None => {}
                    // Nothing that waits can come before it.
                    _ if next.is_none() && self.least_of(child) == self.least_of(node) => next = Some(child),
                    _ => waiting.push(Reverse((self.least_of(child), child))),
                });
            }
        })
    }
}

/// Splits where [`Node::halves`] does.
fn arrange(points: &mut [u32], splits: &[&[u32]], depth: usize) {
    if points.len() > LEAF {
        let (middle, ranks) = (points.len() / 2, splits[depth % splits.len()]);
        points.select_nth_unstable_by_key(middle, |point| (ranks[*point as usize], *point));
        let (low, high) = points.split_at_mut(middle);
        [low, high].into_iter().for_each(|half| arrange(half, splits, depth + 1));
    }
}
