//! A stored experiment. The order of fields and of variants here is frozen.
//!
//! Plain records, such as a [`Beacon`], are stored as they are declared. The order of their fields is
//! frozen already, since an experiment's hash covers it.

use crewlab_experiment::{
    self as declared, Beacon, BlueprintId, Body, CellId, Construction, Depot, DepotId, Edge,
    Endpoint, EventBody, Experiment, Heading, LinkId, Point, Port, Source, Stock, Tick,
    ValidExperiment, Valve, ValveId,
};
use serde::{Deserialize, Serialize};

use super::extras::Extras;
use super::program::Program;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredExperiment {
    version: u32,
    seed: u64,
    size: (u16, u16),
    ticks: u32,
    fuel: u64,
    activation_fuel: u32,
    queue_capacity: u32,
    walls: Vec<Point>,
    sources: Vec<Source>,
    depots: Vec<Depot>,
    beacons: Vec<Beacon>,
    valves: Vec<Valve>,
    programs: Vec<Program>,
    cells: Vec<Cell>,
    links: Vec<Link>,
    events: Vec<Event>,
    construction: Option<(Vec<Stock>, Vec<Blueprint>)>,
}

/// Id, position, heading, mobile, memory, position in `programs`.
#[derive(Serialize, Deserialize)]
struct Cell(CellId, Point, Heading, bool, [u8; 4], u32);

/// Id, sender, recipient and its port, delay, enabled.
#[derive(Serialize, Deserialize)]
struct Link(LinkId, #[serde(with = "Sender")] Endpoint, CellId, Port, u32, bool);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Endpoint")]
enum Sender {
    Cell { id: CellId, port: Port },
    Depot { id: DepotId },
}

#[derive(Serialize, Deserialize)]
struct Event(Tick, #[serde(with = "Change")] EventBody);

#[derive(Serialize, Deserialize)]
#[serde(remote = "EventBody")]
enum Change {
    LinkEnabled { id: LinkId, enabled: bool },
    ValveEnabled { id: ValveId, enabled: bool },
    ClearMemory { cell: CellId },
    EdgeBlocked { edge: Edge, blocked: bool },
}

#[derive(Serialize, Deserialize)]
struct Blueprint(BlueprintId, Cell, Vec<Link>);

impl StoredExperiment {
    pub(super) fn store(world: &ValidExperiment) -> Self {
        let links = |links: &[declared::Link]| links.iter().map(Link::store).collect();
        let blueprint = |declared::Blueprint { id, body }: &declared::Blueprint| {
            Blueprint(*id, Cell::store(&body.cell, world), links(&body.links))
        };
        Self {
            version: world.version,
            seed: world.seed,
            size: (world.width, world.height),
            ticks: world.ticks,
            fuel: world.fuel,
            activation_fuel: world.activation_fuel,
            queue_capacity: world.queue_capacity,
            walls: world.walls.clone(),
            sources: world.sources.clone(),
            depots: world.depots.clone(),
            beacons: world.beacons.clone(),
            valves: world.valves.clone(),
            programs: world.programs().iter().map(Program::store).collect(),
            cells: world.cells.iter().map(|cell| Cell::store(cell, world)).collect(),
            links: links(&world.links),
            events: world.events.iter().map(|it| Event(it.tick, it.event)).collect(),
            construction: (world.construction.as_ref()).map(|built| {
                (built.stocks.clone(), built.blueprints.iter().map(blueprint).collect())
            }),
        }
    }

    /// `None` if a cell's program is out of range. The rest is left to validation.
    pub(super) fn load(self, extras: &Extras) -> Option<Experiment> {
        let mut programs = Vec::from_iter(self.programs.into_iter().map(Program::load));
        extras.mark_programs(&mut programs);
        let links = |links: Vec<Link>| links.into_iter().map(|link| link.load(extras)).collect();
        let blueprint = |Blueprint(id, cell, own)| {
            Some(declared::Blueprint {
                id,
                body: Body { cell: cell.load(&programs)?, links: links(own) },
            })
        };
        let construction = match self.construction {
            Some((stocks, blueprints)) => Some(Construction {
                stocks,
                blueprints: blueprints.into_iter().map(blueprint).collect::<Option<_>>()?,
            }),
            None => None,
        };
        let event = |Event(tick, event)| declared::Event { tick, event };
        Some(Experiment {
            version: self.version,
            seed: self.seed,
            width: self.size.0,
            height: self.size.1,
            walls: self.walls,
            sources: self.sources,
            depots: self.depots,
            beacons: self.beacons,
            valves: self.valves,
            cells: self
                .cells
                .into_iter()
                .map(|cell| cell.load(&programs))
                .collect::<Option<_>>()?,
            links: links(self.links),
            events: self.events.into_iter().map(event).collect(),
            ticks: self.ticks,
            fuel: self.fuel,
            activation_fuel: self.activation_fuel,
            construction,
            queue_capacity: self.queue_capacity,
        })
    }
}

impl Cell {
    fn store(cell: &declared::Cell, world: &ValidExperiment) -> Self {
        let index = world.cell_index(cell.id).expect("a declared cell has an index");
        let program = world.program_indices()[index] as u32;
        Self(cell.id, cell.position, cell.heading, cell.mobile, cell.memory, program)
    }

    fn load(self, programs: &[declared::Program]) -> Option<declared::Cell> {
        let Self(id, position, heading, mobile, memory, program) = self;
        let program = programs.get(program as usize)?.clone();
        Some(declared::Cell { id, position, heading, mobile, memory, program })
    }
}

impl Link {
    fn store(link: &declared::Link) -> Self {
        Self(link.id, link.from, link.to_cell, link.to_port, link.delay, link.enabled)
    }

    fn load(self, extras: &Extras) -> declared::Link {
        let Self(id, from, to_cell, to_port, delay, enabled) = self;
        declared::Link { id, from, to_cell, to_port, delay, enabled, fifo: extras.is_fifo(id) }
    }
}
