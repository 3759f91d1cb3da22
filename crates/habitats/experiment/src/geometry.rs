//! Tiles, and the edges between them.

use std::fmt;

use crewlab_rules::Heading;
use serde::{Deserialize, Serialize};

/// A tile. The origin is at the top left. Points are ordered by `x`, then `y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    /// Grows eastwards.
    pub x: u16,
    /// Grows southwards.
    pub y: u16,
}

impl Point {
    /// The tile in column `x` and row `y`.
    #[inline]
    pub const fn new(x: u16, y: u16) -> Self {
        Self { x, y }
    }

    /// Whether the two tiles share a side.
    #[inline]
    pub const fn is_adjacent(self, other: Self) -> bool {
        self.x.abs_diff(other.x) as u32 + self.y.abs_diff(other.y) as u32 == 1
    }

    /// The next tile towards `heading`, if it has coordinates. It may be off any given grid.
    #[inline]
    pub fn neighbour(self, heading: Heading) -> Option<Self> {
        let (east, south) = [(0, -1), (1, 0), (0, 1), (-1, 0)][heading as usize];
        Some(Self::new(self.x.checked_add_signed(east)?, self.y.checked_add_signed(south)?))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// The side that two adjacent tiles share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    /// The lesser point.
    pub a: Point,
    /// The greater point.
    pub b: Point,
}

impl Edge {
    /// The edge between two tiles, given in either order.
    #[inline]
    pub fn between(one: Point, other: Point) -> Self {
        Self { a: one.min(other), b: one.max(other) }
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.a, self.b)
    }
}
