//! Several worlds on one grid.

use crewlab_experiment::{Construction, Experiment, Point};
use serde_json::Value;

/// What [`side_by_side`] adds to the ids of each world over those of the one before.
pub const ID_STRIDE: u16 = 1000;

const ID_KEYS: [&str; 10] = [
    "id",
    "to_cell",
    "cell",
    "depot",
    "beacon_zero",
    "beacon_one",
    "valve",
    "stock",
    "blueprint",
    "units",
];

/// `worlds` from west to east with a wall between each two, and the budgets of the first.
///
/// # Panics
/// If there are none.
pub fn side_by_side(worlds: &[&Experiment]) -> Experiment {
    let mut whole = worlds[0].clone();
    let height = worlds.iter().map(|world| world.height).max().unwrap_or(0);
    for (place, world) in (1..).zip(&worlds[1..]) {
        let mut json = serde_json::to_value(world).expect("a world is plain data");
        shift(&mut json, "", whole.width + 1, place * ID_STRIDE);
        let next: Experiment = serde_json::from_value(json).expect("only numbers changed");
        whole.walls.extend((0..height).map(|y| Point::new(whole.width, y)).chain(next.walls));
        whole.sources.extend(next.sources);
        whole.depots.extend(next.depots);
        whole.beacons.extend(next.beacons);
        whole.valves.extend(next.valves);
        whole.cells.extend(next.cells);
        whole.links.extend(next.links);
        whole.events.extend(next.events);
        if let Some(Construction { stocks, blueprints }) = next.construction {
            let built = whole
                .construction
                .get_or_insert(Construction { stocks: vec![], blueprints: vec![] });
            built.stocks.extend(stocks);
            built.blueprints.extend(blueprints);
        }
        (whole.width, whole.version) =
            (whole.width + 1 + next.width, whole.version.max(next.version));
    }
    Experiment { height, ..whole }
}

fn shift(value: &mut Value, key: &str, east: u16, ids: u16) {
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| shift(field, key, east, ids))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shift(item, key, east, ids)),
        Value::Number(number) if key == "x" || ID_KEYS.contains(&key) => {
            let old = number.as_u64().unwrap_or(0) as u16;
            *value = old.wrapping_add(if key == "x" { east } else { ids }).into();
        }
        _ => {}
    }
}
