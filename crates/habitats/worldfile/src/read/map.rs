//! The map, and the marks on it.

use std::cell::Cell;
use std::collections::BTreeMap;

use crewlab_experiment::{Beacon, BeaconId, Experiment, Limits, Point};
use crewlab_source::{Diagnostic, Words, suggest};

use crate::Set;
use crate::document::Item;

const SIDE_MAX: u16 = Limits::CREWLAB.side as u16;
const SIDE_MIN: u16 = 3;

pub(crate) struct Grid<'a> {
    pub(super) width: u16,
    pub(super) height: u16,
    pub(super) walls: Vec<Point>,
    marks: BTreeMap<char, Mark>,
    map: Option<Item<'a>>,
}

struct Mark {
    point: Point,
    /// A second tile with the same mark, which makes it useless as a place.
    again: Option<Point>,
    is_used: Cell<bool>,
}

impl<'a> Grid<'a> {
    pub(super) fn read(root: Item<'a>) -> Option<Self> {
        let map = root.get("map");
        let mut grid = Self { width: 0, height: 0, walls: Vec::new(), marks: BTreeMap::new(), map };
        match (map, root.get("size")) {
            (Some(map), None) => grid.draw(map)?,
            (None, Some(size)) => {
                let [width, height] = size.array("a width and a height")?;
                (grid.width, grid.height) = (width.number()?, height.number()?);
                if ![grid.width, grid.height].iter().all(|side| (1..=SIDE_MAX).contains(side)) {
                    return size.refuse(
                        "this size is out of range",
                        format!("use 1 to {SIDE_MAX} for each side"),
                    );
                }
            }
            (Some(_), Some(size)) => {
                return size.refuse("a map has its own size", "give `map` or `size`, not both");
            }
            (None, None) => {
                let hint =
                    "add a line such as `map = \"A B\"` above the first table, or `size = [8, 8]`";
                return root.refuse("this world has no map", hint);
            }
        }
        if let Some(listed) = root.get("walls") {
            let mut walls = listed.words("invalid_world", |words| listed_walls(words, &grid))?;
            let first: Set<Point> = if grid.walls.is_empty() {
                Set::default()
            } else {
                walls.iter().copied().collect()
            };
            walls.extend(grid.walls.iter().filter(|wall| !first.contains(*wall)));
            grid.walls = walls;
        }
        Some(grid)
    }

    fn draw(&mut self, map: Item) -> Option<()> {
        let (source, bytes) = map.passage()?;
        let mut start = bytes.start;
        for line in source.text()[bytes].split_inclusive('\n') {
            let span = start..start + line.len();
            start = span.end;
            if let Err(problem) = self.draw_row(line) {
                map.reader.note(problem.at(&source, span));
                return None;
            }
        }
        if self.height == 0 {
            return map.refuse(
                "the map is empty",
                "draw `#` for a wall, `.` for floor, and a letter to mark a tile",
            );
        }
        Some(())
    }

    fn draw_row(&mut self, line: &str) -> Result<(), Diagnostic> {
        let tiles = || line.chars().filter(|tile| !tile.is_whitespace());
        let width = tiles().count();
        if width == 0 {
            return Ok(());
        }
        if width > SIDE_MAX.into() || self.height == SIDE_MAX {
            let message = format!("a map has at most {SIDE_MAX} rows and {SIDE_MAX} columns");
            return Err(Diagnostic::error("out_of_range", message));
        }
        if self.height > 0 && width != usize::from(self.width) {
            let message = format!("this row has {width} tiles, and the first has {}", self.width);
            return Err(Diagnostic::error("invalid_world", message)
                .with_hint("spaces are not tiles; fill the row with `.` or `#`"));
        }
        for (x, tile) in (0..).zip(tiles()) {
            let point = Point::new(x, self.height);
            match tile {
                '.' => {}
                '#' => self.walls.push(point),
                mark => {
                    let first = Mark { point, again: None, is_used: Cell::new(false) };
                    self.marks
                        .entry(mark)
                        .and_modify(|old| old.again = Some(point))
                        .or_insert(first);
                }
            }
        }
        (self.width, self.height) = (width as u16, self.height + 1);
        Ok(())
    }

    /// `point`, if it is on the map as written. The experiment's grid may be larger.
    pub(super) fn within(&self, point: Point) -> Result<Point, Diagnostic> {
        let Self { width, height, .. } = *self;
        if point.x < width && point.y < height {
            return Ok(point);
        }
        let message = format!("{point} is outside the {width} by {height} grid");
        let hint = format!("x goes from 0 to {}, and y from 0 to {}", width - 1, height - 1);
        Err(Diagnostic::error("off_grid", message).with_hint(hint))
    }

    /// The tile with the mark `word`.
    pub(super) fn marked(&self, word: &str) -> Result<Point, Diagnostic> {
        let Some(mark) = word.parse().ok().and_then(|mark: char| self.marks.get(&mark)) else {
            let marks: Vec<String> = self.marks.keys().map(char::to_string).collect();
            let hint = match marks.iter().find(|mark| mark.eq_ignore_ascii_case(word)) {
                Some(mark) => suggest(word, [mark.as_str()]),
                None => "draw that one character on the map, or give the column and row as [x, y]"
                    .into(),
            };
            return Err(Diagnostic::error("unknown_name", format!("the map has no mark `{word}`"))
                .with_hint(hint));
        };
        mark.is_used.set(true);
        match mark.again {
            None => Ok(mark.point),
            Some(again) => {
                let message = format!("the mark `{word}` is at both {} and {again}", mark.point);
                Err(Diagnostic::error("invalid_world", message)
                    .with_hint("give each tile its own mark"))
            }
        }
    }

    /// The `at` of a thing: a mark, or `[x, y]`.
    pub(super) fn place_of(&self, thing: Item) -> Point {
        let place = |at: Item| {
            let found = match at.node.text() {
                Some(word) => self.marked(word),
                None => {
                    let [x, y] = at.array("a mark such as \"A\", or [x, y]")?;
                    self.within(Point::new(x.number()?, y.number()?))
                }
            };
            found.map_or_else(|problem| at.refuse_with(|| problem), Some)
        };
        thing.need("at").and_then(place).unwrap_or(Point::new(0, 0))
    }

    pub(super) fn unused_marks(&self) -> Option<Diagnostic> {
        let (mark, Mark { point, .. }) = self.marks.iter().find(|(_, mark)| !mark.is_used.get())?;
        let message = format!("nothing is at the mark `{mark}`, so {point} is plain floor");
        let hint = format!("put something there with `at = \"{mark}\"`, or draw `.` or `#`");
        Some(self.map?.locate_key(Diagnostic::warning("unused_mark", message).with_hint(hint)))
    }
}

/// `x,y`, which must be on the `grid` if there is one.
pub(super) fn coordinates(words: &mut Words, grid: Option<&Grid>) -> Result<Point, Diagnostic> {
    let start = words.peek().map_or(0, |word| word.span.start);
    let x = words.number("a column", SIDE_MAX - 1)?;
    words.expect(",", "3,4")?;
    let point = Point::new(x, words.number("a row", SIDE_MAX - 1)?);
    let checked = grid.map_or(Ok(point), |grid| grid.within(point));
    checked.map_err(|problem| words.locate(problem, start..words.offset()))
}

fn listed_walls(mut words: Words, grid: &Grid) -> Result<Vec<Point>, Diagnostic> {
    let mut walls = Vec::new();
    while words.peek().is_some() {
        walls.push(coordinates(&mut words, Some(grid))?);
    }
    Ok(walls)
}

/// An experiment needs a beacon. This one asks for nothing, and is walled off below the map so that
/// no cell can sense it.
pub(super) fn add_idle_beacon(experiment: &mut Experiment) {
    let (width, top) = (experiment.width, experiment.height);
    if top + 2 <= SIDE_MAX {
        experiment.height += 2;
        experiment.walls.extend((0..width).map(|x| Point::new(x, top)));
        experiment.beacons.push(Beacon::new(BeaconId(0), Point::new(0, top + 1), false));
    }
}

/// Walls a small map in, to the least size that an experiment may have.
pub(super) fn pad(experiment: &mut Experiment) {
    let (width, height) = (experiment.width, experiment.height);
    if width < SIDE_MIN || height < SIDE_MIN {
        (experiment.width, experiment.height) = (width.max(SIDE_MIN), height.max(SIDE_MIN));
        let tiles = (0..experiment.height)
            .flat_map(|y| (0..width.max(SIDE_MIN)).map(move |x| Point::new(x, y)));
        experiment.walls.extend(tiles.filter(|tile| tile.x >= width || tile.y >= height));
    }
}
