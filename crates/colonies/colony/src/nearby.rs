//! Finding things near a tile, at a cost that follows the neighbourhood and not the colony.

use std::collections::BTreeMap;

use crate::grid::Position;

const BLOCK_TILES: u32 = 8;

/// Things that do not move, sorted into square blocks by row and column.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Nearby<T>(BTreeMap<(u32, u32), Vec<(Position, T)>>);

impl<T> Default for Nearby<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy> Nearby<T> {
    pub(crate) fn insert(&mut self, at: Position, thing: T) {
        let block = (u32::from(at.y) / BLOCK_TILES, u32::from(at.x) / BLOCK_TILES);
        self.0.entry(block).or_default().push((at, thing));
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Position, T)> {
        self.0.values().flatten().copied()
    }

    /// All that is at most `distance` steps from `centre`, walls aside.
    pub(crate) fn within(
        &self,
        centre: Position,
        distance: u32,
    ) -> impl Iterator<Item = (Position, T)> {
        let blocks = |middle: u16| {
            let middle = u32::from(middle);
            (middle.saturating_sub(distance) / BLOCK_TILES, (middle + distance) / BLOCK_TILES)
        };
        let ((top, bottom), (left, right)) = (blocks(centre.y), blocks(centre.x));
        (top..=bottom)
            .flat_map(move |row| self.0.range((row, left)..=(row, right)))
            .flat_map(|(_, things)| things.iter().copied())
            .filter(move |(at, _)| at.distance(centre) <= distance)
    }
}
