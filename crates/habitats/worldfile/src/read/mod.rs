//! From a document to a world.

mod cells;
mod contract;
mod events;
mod ids;
mod links;
mod map;
mod mission;
mod origin;
mod programs;
mod promise;
mod scope;
mod stations;

use crewlab_experiment::{
    Construction, Experiment, Limits, QUEUE_CAPACITY_DEFAULT, Tick, VERSION_DEFAULT,
};
use crewlab_grade::Contract;
use crewlab_source::{Diagnostic, Diagnostics, Source};

use self::cells::Crew;
pub(crate) use self::cells::moves;
use self::map::Grid;
use self::origin::Origins;
pub(crate) use self::promise::COMPARISONS;
use self::scope::Scope;
pub(crate) use self::stations::CAPACITY_DEFAULT;
use crate::World;
use crate::document::{Document, Item, Loader, Reader};

pub(crate) const TICKS_DEFAULT: Tick = 128;

const EVENT_CODE: &str = "invalid_event";

const KEYS: [&str; 23] = [
    "map",
    "cells",
    "links",
    "programs",
    "promises",
    "contract",
    "ticks",
    "extends",
    "remove",
    "sources",
    "depots",
    "beacons",
    "valves",
    "stocks",
    "blueprints",
    "events",
    "seed",
    "fuel",
    "activation_fuel",
    "queue_capacity",
    "version",
    "size",
    "walls",
];

/// A world that was written before cells could edit keeps the bytes, and so the work, that it had.
pub(crate) fn version_default(experiment: &Experiment) -> u32 {
    if experiment.all_cells().any(|cell| cell.program.edits()) { 4 } else { VERSION_DEFAULT }
}

/// Enough for any crew: a world of Platonik's size gets the most that Platonik allows, so that it
/// converts, and a larger one more than it could spend.
pub(crate) fn fuel_default(experiment: &Experiment) -> u64 {
    let small = Limits::PLATONIK;
    let Experiment { sources, depots, beacons, valves, .. } = experiment;
    let stations = sources.len().max(depots.len()).max(beacons.len()).max(valves.len());
    let sizes = [
        (experiment.all_cells().count(), small.cells),
        (experiment.all_links().count(), small.links),
        (experiment.ticks as usize, small.ticks),
        (experiment.walls.len(), small.walls),
        (experiment.events.len(), small.events),
        (experiment.sparks().count(), small.sparks),
        (stations, small.stations),
        (experiment.stocks().len().max(experiment.blueprints().len()), small.blueprints),
        (experiment.stocks().iter().map(|stock| stock.units.len()).sum(), small.tokens),
    ];
    let is_small = sizes.iter().all(|&(size, most)| size as u64 <= most);
    if is_small { small.fuel } else { 10u64.pow(18) }
}

impl World {
    /// Reads a world file. `load` is given a file and a name that stands in it, and returns the
    /// file so named; see [`beside`](crate::beside).
    ///
    /// # Errors
    /// Up to 30 problems, each at its place in whichever file holds it.
    pub fn load(
        source: &Source,
        mut load: impl FnMut(&Source, &str) -> Result<Source, Diagnostic>,
    ) -> Result<Self, Diagnostics> {
        world(source, &mut load)
    }

    /// Reads a world file that names no other file.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn parse(source: &Source) -> Result<Self, Diagnostics> {
        Self::load(source, |_, _| {
            Err(Diagnostic::error("input_io", "no other file can be read here")
                .with_hint("put its text in this file"))
        })
    }

    /// Reads a file that holds only `[contract]` and `[promises]`, in terms of this world.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_contract(
        &self,
        source: &Source,
        mut load: impl FnMut(&Source, &str) -> Result<Source, Diagnostic>,
    ) -> Result<Contract, Diagnostics> {
        let reader = Reader::new(Document::read(source, &mut load)?);
        let root = reader.root().with_keys(&["contract", "promises"]);
        let contract = contract::read(root, &Scope::new(&self.experiment, &self.names, None));
        reader.finish().map(|()| contract)
    }
}

fn world(source: &Source, load: &mut Loader) -> Result<World, Diagnostics> {
    let reader = Reader::new(Document::read(source, load)?);
    let root = reader.root().with_keys(&KEYS);
    let (grid, names) = (Grid::read(root), ids::assign(root));
    let (Some(mut grid), Some(mut names)) = (grid, names) else {
        return Err(reader.finish().expect_err("a reading that fails notes its problem"));
    };
    let mut experiment = settings(root, &mut grid);
    let mut origins = Origins::new(root);
    stations::read(root, &names, &grid, &mut experiment);
    let stocks = stations::stocks(root, &names, &grid);
    let mut crew = Crew::read(root, &mut names, &grid, load);
    let mut outages = links::read(root, &names, &mut crew, &mut experiment, &mut origins);
    outages.extend(stations::outages(root, &names, experiment.ticks));
    let Crew { cells, blueprints, programs, unread } = crew;
    experiment.cells = cells;
    if !(stocks.is_empty() && blueprints.is_empty()) {
        experiment.construction = Some(Construction { stocks, blueprints });
    }
    if root.section("beacons").next().is_none() {
        map::add_idle_beacon(&mut experiment);
    }
    map::pad(&mut experiment);

    let scope = Scope::new(&experiment, &names, Some(&grid));
    let events = events::read(root, &scope, outages, &mut origins);
    // A promise speaks of slots and ports, which are unknown where a program did not parse.
    let contract =
        if unread.is_empty() { contract::read(root, &scope) } else { Contract::default() };
    experiment.events = events;
    experiment.version = root.number_or("version", version_default(&experiment));
    experiment.activation_fuel =
        root.number_or("activation_fuel", Limits::activation_fuel(experiment.version));
    experiment.fuel = root.number_or("fuel", fuel_default(&experiment));
    reader.finish()?;

    let experiment = experiment.validate(Limits::CREWLAB).map_err(|Diagnostics(problems)| {
        Diagnostics(problems.iter().map(|problem| origins.locate(problem, &names)).collect())
    })?;
    let (texts, mut file_warnings) = programs.finish();
    file_warnings.extend(grid.unused_marks());
    let states_seed = root.get("seed").is_some();
    Ok(World { experiment, names, contract, states_seed, texts, file_warnings })
}

fn settings(root: Item, grid: &mut Grid) -> Experiment {
    Experiment {
        seed: root.number_or("seed", 0),
        walls: std::mem::take(&mut grid.walls),
        queue_capacity: root.number_or("queue_capacity", QUEUE_CAPACITY_DEFAULT),
        ..Experiment::new(grid.width, grid.height, root.number_or("ticks", TICKS_DEFAULT))
    }
}
