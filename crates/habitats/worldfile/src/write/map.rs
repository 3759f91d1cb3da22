//! Drawing the map, with a mark for each tile that something is on.

use std::collections::BTreeMap;

use crewlab_experiment::{Experiment, Names, Point};

use super::wrapped;
use crate::document::{Node, Table};

/// A grid with more tiles than this is drawn only if much of it is wall.
const TILES_DRAWN: usize = 128 * 128;

pub(super) struct Drawing {
    is_drawn: bool,
    /// Empty where there are more tiles to mark than letters.
    marks: BTreeMap<Point, char>,
}

impl Drawing {
    pub(super) fn new(experiment: &Experiment, names: &Names) -> Self {
        let tiles = usize::from(experiment.width) * usize::from(experiment.height);
        let is_drawn = tiles <= TILES_DRAWN.max(8 * experiment.walls.len());
        let marks =
            if is_drawn { marks(experiment, names).unwrap_or_default() } else { BTreeMap::new() };
        Self { is_drawn, marks }
    }

    pub(super) fn at(&self, point: Point) -> Node {
        match self.marks.get(&point) {
            Some(mark) => mark.to_string().into(),
            None => vec![point.x.into(), point.y.into()].into(),
        }
    }

    pub(super) fn describe(&self, table: Table, experiment: &Experiment) -> Table {
        let (width, walls) = (usize::from(experiment.width), &experiment.walls);
        let listed =
            |walls: &[Point]| wrapped(walls.iter().map(|wall| format!("{},{}", wall.x, wall.y)));
        if !self.is_drawn {
            let size = vec![experiment.width.into(), experiment.height.into()];
            return table.with("size", size).with_unless("walls", listed(walls), String::new());
        }
        let mut rows = vec![vec![b'.'; width]; experiment.height.into()];
        let marks = self.marks.iter().map(|(point, &mark)| (point, mark as u8));
        for (point, tile) in walls.iter().map(|wall| (wall, b'#')).chain(marks) {
            rows[usize::from(point.y)][usize::from(point.x)] = tile;
        }
        let map: String = rows
            .into_iter()
            .flat_map(|row| row.into_iter().map(char::from).chain(['\n']))
            .collect();
        // The order of walls is part of the hash. A map gives them row by row, after any listed.
        let row_by_row = |pair: &[Point]| (pair[0].y, pair[0].x) < (pair[1].y, pair[1].x);
        let out_of_order =
            walls.windows(2).rposition(|pair| !row_by_row(pair)).map_or(0, |at| at + 1);
        table.with("map", map).with_unless("walls", listed(&walls[..out_of_order]), String::new())
    }
}

/// Each tile takes the initial of what is on it where that is free, or else the last free letter.
fn marks(experiment: &Experiment, names: &Names) -> Option<BTreeMap<Point, char>> {
    let things = (experiment.sources.iter().map(|it| (it.position, names.of(it.id))))
        .chain(experiment.depots.iter().map(|it| (it.position, names.of(it.id))))
        .chain(experiment.valves.iter().map(|it| (it.position, names.of(it.id))))
        .chain(experiment.beacons.iter().map(|it| (it.position, names.of(it.id))))
        .chain(experiment.all_cells().map(|it| (it.position, names.of(it.id))))
        .chain(experiment.stocks().iter().map(|it| (it.position, names.of(it.id))));
    let (mut marks, mut free) = (BTreeMap::new(), ('A'..='Z').chain('a'..='z').collect::<Vec<_>>());
    for (point, name) in things {
        if marks.contains_key(&point) {
            continue;
        }
        let last_word = name.rsplit('-').find(|word| word.starts_with(char::is_alphabetic));
        let initial = last_word.and_then(|word| word.chars().next()).unwrap_or_default();
        let at = free.iter().position(|mark| mark.eq_ignore_ascii_case(&initial));
        let at = at.or(free.len().checked_sub(1))?;
        marks.insert(point, free.remove(at));
    }
    Some(marks)
}
