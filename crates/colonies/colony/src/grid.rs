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

/// The floor and the walls. Pawns do not block each other, so it never changes.
#[derive(Debug)]
pub(crate) struct Grid {
    pub(crate) width: u16,
    pub(crate) height: u16,
    /// For each tile, `WALL` or the number of its strip: a stretch of floor within one row.
    strips: Vec<u32>,
    /// For each strip, the first that it connects with.
    regions: Vec<u32>,
}

impl Grid {
    /// Takes rows of one length, with `#` for a wall. Strips are joined to those above them, so
    /// the map is read once and in order, where a flood would wander over it.
    pub(crate) fn drawn(width: u16, rows: &[&str]) -> Self {
        let across = usize::from(width);
        let (mut strips, mut regions) = (Vec::with_capacity(across * rows.len()), vec![WALL]);
        for stretch in rows.iter().flat_map(|row| row.split_inclusive('#')) {
            let (start, floor) = (strips.len(), stretch.trim_end_matches('#').len());
            if floor > 0 {
                let strip = regions.len() as u32;
                regions.push(strip);
                strips.resize(start + floor, strip);
                let above = start.checked_sub(across).map_or(&[][..], |at| &strips[at..at + floor]);
                for touching in above.chunk_by(u32::eq).filter(|tiles| tiles[0] != WALL) {
                    join(&mut regions, strip, touching[0]);
                }
            }
            strips.resize(start + stretch.len(), WALL);
        }
        // Each strip points to an earlier one, which by then points to the first of its region.
        for strip in 0..regions.len() {
            regions[strip] = regions[regions[strip] as usize];
        }
        Self { width, height: rows.len() as u16, strips, regions }
    }

    /// With no walls, one strip stands for all.
    pub(crate) fn open(width: u16, height: u16) -> Self {
        let strips = vec![1; usize::from(width) * usize::from(height)];
        Self { width, height, strips, regions: vec![WALL, 1] }
    }

    fn strip(&self, Position { x, y }: Position) -> u32 {
        let index = usize::from(y) * usize::from(self.width) + usize::from(x);
        if x < self.width && y < self.height { self.strips[index] } else { WALL }
    }

    fn region(&self, at: Position) -> u32 {
        self.regions[self.strip(at) as usize]
    }

    pub(crate) fn is_floor(&self, at: Position) -> bool {
        self.strip(at) != WALL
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

/// Makes one region of two, in a forest whose roots are the least of their trees.
fn join(parents: &mut [u32], one: u32, other: u32) {
    let [one, other] = [one, other].map(|mut strip| {
        while parents[strip as usize] != strip {
            parents[strip as usize] = parents[parents[strip as usize] as usize];
            strip = parents[strip as usize];
        }
        strip
    });
    parents[one.max(other) as usize] = one.min(other);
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
            rows in prop::collection::vec(r"(\.|\.|#){8}", 8),
            ends in [(0..8u16, 0..8u16), (0..8u16, 0..8u16)],
        ) {
            let grid = Grid::drawn(8, &rows.iter().map(String::as_str).collect::<Vec<_>>());
            let [from, to] = ends.map(|(x, y)| Position { x, y });
            let route = grid.route(from, to);
            let steps = flood(&grid, from);
            prop_assert_eq!(route.as_ref().map(Vec::len), steps.get(&to).copied());
            for at in (0..64).map(|tile| Position { x: tile % 8, y: tile / 8 }) {
                let tile = rows[usize::from(at.y)].as_bytes()[usize::from(at.x)];
                prop_assert_eq!(grid.is_floor(at), tile == b'.');
                prop_assert_eq!(grid.connects(from, at), steps.contains_key(&at));
            }
            if let Some(mut route) = route {
                route.push(from);
                prop_assert_eq!(route[0], to);
                prop_assert!(route.windows(2).all(|w| w[0].distance(w[1]) == 1 && grid.is_floor(w[0])));
            }
        }
    }
}
