//! Tiles, and the ways between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

/// A tile. Rows come first in the order, as in reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    pub(crate) y: u16,
    pub(crate) x: u16,
}

impl Position {
    pub(crate) fn distance(self, other: Self) -> u32 {
        u32::from(self.x.abs_diff(other.x)) + u32::from(self.y.abs_diff(other.y))
    }

    pub(crate) fn pair(self) -> [u16; 2] {
        [self.x, self.y]
    }

    /// North, east, south and west. Past the top or left they wrap to beyond any grid.
    pub(crate) fn neighbours(self) -> [Self; 4] {
        let Self { x, y } = self;
        [(x, y.wrapping_sub(1)), (x + 1, y), (x, y + 1), (x.wrapping_sub(1), y)]
            .map(|(x, y)| Self { x, y })
    }
}

const WALL: u32 = 0;
const UNVISITED: u32 = u32::MAX;

/// The floor and the walls. Pawns do not block each other, so it never changes.
#[derive(Debug)]
pub(crate) struct Grid {
    pub(crate) width: u16,
    pub(crate) height: u16,
    /// For each tile, `WALL` or the number of its connected region.
    regions: Vec<u32>,
}

impl Grid {
    pub(crate) fn new(width: u16, height: u16, is_wall: impl Fn(Position) -> bool) -> Self {
        let tiles = || (0..height).flat_map(|y| (0..width).map(move |x| Position { x, y }));
        let regions = tiles().map(|at| if is_wall(at) { WALL } else { UNVISITED }).collect();
        let mut grid = Self { width, height, regions };
        let mut frontier = std::collections::VecDeque::new();
        for (region, start) in (1..).zip(tiles()) {
            frontier.push_back(start);
            while let Some(at) = frontier.pop_front() {
                if grid.region(at) == UNVISITED {
                    let index = grid.index(at);
                    grid.regions[index] = region;
                    frontier.extend(at.neighbours());
                }
            }
        }
        grid
    }

    /// With no walls there is one region, and nothing to flood.
    pub(crate) fn open(width: u16, height: u16) -> Self {
        Self { width, height, regions: vec![1; usize::from(width) * usize::from(height)] }
    }

    fn index(&self, at: Position) -> usize {
        usize::from(at.y) * usize::from(self.width) + usize::from(at.x)
    }

    fn region(&self, at: Position) -> u32 {
        if at.x < self.width && at.y < self.height { self.regions[self.index(at)] } else { WALL }
    }

    pub(crate) fn is_floor(&self, at: Position) -> bool {
        self.region(at) != WALL
    }

    pub(crate) fn connects(&self, from: Position, to: Position) -> bool {
        self.is_floor(from) && self.region(from) == self.region(to)
    }

    /// A shortest way, last step first and without `from`. Receipts depend on how ties are broken.
    pub(crate) fn route(&self, from: Position, to: Position) -> Option<Vec<Position>> {
        self.connects(from, to)
            .then(|| self.straight(from, to).unwrap_or_else(|| self.search(from, to)))
    }

    /// Along the row and then the column, if no wall is in the way.
    fn straight(&self, from: Position, to: Position) -> Option<Vec<Position>> {
        let toward = |at: u16, goal: u16| if at < goal { at + 1 } else { at - 1 };
        let mut route = Vec::with_capacity(from.distance(to) as usize);
        let mut at = to;
        while at != from {
            route.push(self.is_floor(at).then_some(at)?);
            if at.y == from.y { at.x = toward(at.x, from.x) } else { at.y = toward(at.y, from.y) }
        }
        Some(route)
    }

    /// A*, between tiles that connect. Its memory follows the search, not the grid.
    fn search(&self, from: Position, to: Position) -> Vec<Position> {
        // Only looked up, never iterated, so its order cannot matter.
        let mut reached = HashMap::with_capacity(8 * from.distance(to) as usize);
        reached.insert(from, (0u32, from));
        let mut frontier = BinaryHeap::from([Reverse((from.distance(to), 0, from))]);
        while let Some(Reverse((_, _, at))) = frontier.pop().filter(|next| next.0.2 != to) {
            let steps = reached[&at].0 + 1;
            for next in at.neighbours().into_iter().filter(|&next| self.is_floor(next)) {
                if reached.get(&next).is_none_or(|&(best, _)| steps < best) {
                    reached.insert(next, (steps, at));
                    let left = next.distance(to);
                    frontier.push(Reverse((steps + left, left, next)));
                }
            }
        }
        std::iter::successors(Some(to), |at| Some(reached[at].1))
            .take_while(|&at| at != from)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Steps from `from` to every tile, by flooding.
    fn flood(grid: &Grid, from: Position) -> std::collections::BTreeMap<Position, usize> {
        let mut steps = std::collections::BTreeMap::new();
        let mut frontier = std::collections::VecDeque::from([(from, 0)]);
        while let Some((at, count)) = frontier.pop_front() {
            if grid.is_floor(at) && !steps.contains_key(&at) {
                steps.insert(at, count);
                frontier.extend(at.neighbours().map(|next| (next, count + 1)));
            }
        }
        steps
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_route_is_a_shortest_walk_and_exists_whenever_there_is_one(
            walls in prop::collection::vec(prop::bool::weighted(0.3), 64),
            ends in [(0..8u16, 0..8u16), (0..8u16, 0..8u16)],
        ) {
            let grid = Grid::new(8, 8, |at| walls[usize::from(at.y * 8 + at.x)]);
            let [from, to] = ends.map(|(x, y)| Position { x, y });
            let route = grid.route(from, to);
            prop_assert_eq!(route.as_ref().map(Vec::len), flood(&grid, from).get(&to).copied());
            if let Some(mut route) = route {
                route.push(from);
                prop_assert_eq!(route[0], to);
                prop_assert!(route.windows(2).all(|w| w[0].distance(w[1]) == 1 && grid.is_floor(w[0])));
            }
        }
    }
}
