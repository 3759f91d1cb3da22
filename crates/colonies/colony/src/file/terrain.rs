//! The map of a colony file.

use crewlab_haul::Need;
use crewlab_source::Diagnostic;
use toml::Spanned;

use super::checker::{Checker, SIDE_MAX};
use super::syntax::File;
use crate::grid::{Grid, Position};
use crate::nearby::Nearby;

pub(super) fn read(checker: &mut Checker<'_>, file: &File) -> (Grid, Nearby<Need>) {
    let open = |(width, height)| (Grid::open(width, height), Nearby::default());
    let (span, problem) = match (&file.map, &file.size) {
        (None, Some(size)) => return open(checker.size(size)),
        (Some(map), None) => match drawn(map) {
            Ok(terrain) => return terrain,
            Err(problem) => (map.span(), problem),
        },
        (Some(_), Some(size)) => {
            (size.span(), invalid("there is both a `map` and a `size`", "keep one of them"))
        }
        (None, None) => {
            (0..0, invalid("the colony has no ground", "add `size = [width, height]`, or a `map`"))
        }
    };
    checker.report(span, problem);
    open((1, 1))
}

fn invalid(message: impl Into<String>, hint: &str) -> Diagnostic {
    Diagnostic::error("invalid_map", message).with_hint(hint)
}

fn drawn(map: &Spanned<String>) -> Result<(Grid, Nearby<Need>), Diagnostic> {
    let rows = map.get_ref().lines().map(str::trim).filter(|row| !row.is_empty());
    let rows: Vec<&str> = rows.take(usize::from(SIDE_MAX) + 1).collect();
    let side =
        |tiles: usize| u16::try_from(tiles).ok().filter(|side| (1..=SIDE_MAX).contains(side));
    let width = rows.first().and_then(|row| side(row.chars().count()));
    let (Some(width), Some(_)) = (width, side(rows.len())) else {
        return Err(invalid(
            "the map is empty or too large",
            &format!("draw 1 to {SIDE_MAX} rows and columns"),
        ));
    };
    let mut amenities = Nearby::default();
    for (y, row) in (0..).zip(&rows) {
        let length = row.chars().count();
        if length != usize::from(width) {
            let message =
                format!("the row at y = {y} has {length} tiles, and the first has {width}");
            return Err(invalid(message, "make all rows equally long"));
        }
        for (x, tile) in (0..).zip(row.chars()) {
            match tile.to_ascii_uppercase() {
                '.' | '#' => {}
                'F' => amenities.insert(Position { x, y }, Need::Food),
                'B' => amenities.insert(Position { x, y }, Need::Rest),
                _ => {
                    let message = format!("the map has {tile:?} at [{x}, {y}]");
                    return Err(invalid(
                        message,
                        "use `.` for floor, `#` for a wall, `F` for food and `B` for a bed",
                    ));
                }
            }
        }
    }
    Ok((Grid::drawn(width, &rows), amenities))
}
