//! A stored experiment. The order of fields and of variants here is frozen.

use crewlab_experiment::{
    self as declared, BeaconId, BlueprintId, CellId, DepotId, Edge, Endpoint, EventBody,
    Experiment, LinkId, Port, SourceId, Spark, SparkId, StockId, TokenId, ValidExperiment, ValveId,
};
use serde::{Deserialize, Serialize};

use super::extras::Extras;
use super::program::{HEADINGS, Program, code, word};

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
    events: Vec<(u32, Event)>,
    construction: Option<(Vec<Stock>, Vec<Blueprint>)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Point(u16, u16);

/// Id, position, and each spark's id and bit.
#[derive(Serialize, Deserialize)]
struct Source(u16, Point, Vec<(u32, bool)>);

/// Id, position, capacity.
#[derive(Serialize, Deserialize)]
struct Depot(u16, Point, u8);

/// Id, position, the bit accepted; initial charge, drain period and amount, spark charge, quota.
#[derive(Serialize, Deserialize)]
struct Beacon(u16, Point, bool, [u32; 5]);

/// Id, position, depot, the beacons for 0 and 1, enabled.
#[derive(Serialize, Deserialize)]
struct Valve(u16, Point, u16, [u16; 2], bool);

/// Id, position, heading, mobile, memory, position in `programs`.
#[derive(Serialize, Deserialize)]
struct Cell(u16, Point, u8, bool, [u8; 4], u32);

/// Id, sender, recipient and its port, delay, enabled.
#[derive(Serialize, Deserialize)]
struct Link(u16, Sender, (u16, u8), u32, bool);

#[derive(Serialize, Deserialize)]
enum Sender {
    Cell(u16, u8),
    Depot(u16),
}

#[derive(Serialize, Deserialize)]
enum Event {
    LinkEnabled(u16, bool),
    ValveEnabled(u16, bool),
    ClearMemory(u16),
    EdgeBlocked(Point, Point, bool),
}

/// Id, position, tokens.
#[derive(Serialize, Deserialize)]
struct Stock(u16, Point, Vec<u32>);

#[derive(Serialize, Deserialize)]
struct Blueprint(u16, Cell, Vec<Link>);

fn each<T, U>(items: &[T], convert: impl FnMut(&T) -> U) -> Vec<U> {
    items.iter().map(convert).collect()
}

fn all<T, U>(items: &[T], convert: impl FnMut(&T) -> Option<U>) -> Option<Vec<U>> {
    items.iter().map(convert).collect()
}

impl StoredExperiment {
    pub(super) fn store(world: &ValidExperiment) -> Self {
        let blueprint = |blueprint: &declared::Blueprint| {
            let body = &blueprint.body;
            Blueprint(
                blueprint.id.0,
                Cell::store(&body.cell, world),
                each(&body.links, Link::store),
            )
        };
        Self {
            version: world.version,
            seed: world.seed,
            size: (world.width, world.height),
            ticks: world.ticks,
            fuel: world.fuel,
            activation_fuel: world.activation_fuel,
            queue_capacity: world.queue_capacity,
            walls: each(&world.walls, |&wall| Point::store(wall)),
            sources: each(&world.sources, Source::store),
            depots: each(&world.depots, Depot::store),
            beacons: each(&world.beacons, Beacon::store),
            valves: each(&world.valves, Valve::store),
            programs: each(world.programs(), Program::store),
            cells: each(&world.cells, |cell| Cell::store(cell, world)),
            links: each(&world.links, Link::store),
            events: each(&world.events, |event| (event.tick, Event::store(event.event))),
            construction: (world.construction.as_ref()).map(|built| {
                (each(&built.stocks, Stock::store), each(&built.blueprints, blueprint))
            }),
        }
    }

    /// `None` if a word, port, slot or program is out of range. The rest is left to validation.
    pub(super) fn load(&self, extras: &Extras) -> Option<Experiment> {
        let mut programs = all(&self.programs, Program::load)?;
        extras.mark_programs(&mut programs);
        let blueprint = |Blueprint(id, cell, links): &Blueprint| {
            let body =
                declared::Body { cell: cell.load(&programs)?, links: all(links, Link::load)? };
            Some(declared::Blueprint { id: BlueprintId(*id), body })
        };
        let construction = match &self.construction {
            Some((stocks, blueprints)) => Some(declared::Construction {
                stocks: each(stocks, Stock::load),
                blueprints: all(blueprints, blueprint)?,
            }),
            None => None,
        };
        let mut world = Experiment {
            version: self.version,
            seed: self.seed,
            width: self.size.0,
            height: self.size.1,
            walls: each(&self.walls, |wall| wall.load()),
            sources: each(&self.sources, Source::load),
            depots: each(&self.depots, Depot::load),
            beacons: each(&self.beacons, Beacon::load),
            valves: each(&self.valves, Valve::load),
            cells: all(&self.cells, |cell| cell.load(&programs))?,
            links: all(&self.links, Link::load)?,
            events: each(&self.events, |(tick, event)| declared::Event {
                tick: *tick,
                event: event.load(),
            }),
            ticks: self.ticks,
            fuel: self.fuel,
            activation_fuel: self.activation_fuel,
            construction,
            queue_capacity: self.queue_capacity,
        };
        extras.mark_links(&mut world);
        Some(world)
    }
}

impl Point {
    fn store(point: declared::Point) -> Self {
        Self(point.x, point.y)
    }

    fn load(self) -> declared::Point {
        declared::Point::new(self.0, self.1)
    }
}

impl Source {
    fn store(source: &declared::Source) -> Self {
        let sparks = each(&source.sparks, |spark| (spark.id.0, spark.bit));
        Self(source.id.0, Point::store(source.position), sparks)
    }

    fn load(&self) -> declared::Source {
        let sparks = each(&self.2, |&(id, bit)| Spark { id: SparkId(id), bit });
        declared::Source { id: SourceId(self.0), position: self.1.load(), sparks }
    }
}

impl Depot {
    fn store(depot: &declared::Depot) -> Self {
        Self(depot.id.0, Point::store(depot.position), depot.capacity)
    }

    fn load(&self) -> declared::Depot {
        declared::Depot { id: DepotId(self.0), position: self.1.load(), capacity: self.2 }
    }
}

impl Beacon {
    fn store(beacon: &declared::Beacon) -> Self {
        let numbers = [
            beacon.initial_charge,
            beacon.drain_every,
            beacon.drain_amount,
            beacon.spark_charge,
            beacon.required_deliveries,
        ];
        Self(beacon.id.0, Point::store(beacon.position), beacon.accepts, numbers)
    }

    fn load(&self) -> declared::Beacon {
        let [initial_charge, drain_every, drain_amount, spark_charge, required_deliveries] = self.3;
        declared::Beacon {
            id: BeaconId(self.0),
            position: self.1.load(),
            accepts: self.2,
            initial_charge,
            drain_every,
            drain_amount,
            spark_charge,
            required_deliveries,
        }
    }
}

impl Valve {
    fn store(valve: &declared::Valve) -> Self {
        let beacons = [valve.beacon_zero.0, valve.beacon_one.0];
        Self(valve.id.0, Point::store(valve.position), valve.depot.0, beacons, valve.enabled)
    }

    fn load(&self) -> declared::Valve {
        let [beacon_zero, beacon_one] = self.3.map(BeaconId);
        let (id, position, depot) = (ValveId(self.0), self.1.load(), DepotId(self.2));
        declared::Valve { id, position, depot, beacon_zero, beacon_one, enabled: self.4 }
    }
}

impl Cell {
    fn store(cell: &declared::Cell, world: &ValidExperiment) -> Self {
        let index = world.cell_index(cell.id).expect("a declared cell has an index");
        let (heading, program) = (code(&HEADINGS, cell.heading), world.program_indices()[index]);
        Self(
            cell.id.0,
            Point::store(cell.position),
            heading,
            cell.mobile,
            cell.memory,
            program as u32,
        )
    }

    fn load(&self, programs: &[declared::Program]) -> Option<declared::Cell> {
        Some(declared::Cell {
            id: CellId(self.0),
            position: self.1.load(),
            heading: word(&HEADINGS, self.2)?,
            mobile: self.3,
            memory: self.4,
            program: programs.get(self.5 as usize)?.clone(),
        })
    }
}

impl Link {
    fn store(link: &declared::Link) -> Self {
        let from = match link.from {
            Endpoint::Cell { id, port } => Sender::Cell(id.0, port.get()),
            Endpoint::Depot { id } => Sender::Depot(id.0),
        };
        Self(link.id.0, from, (link.to_cell.0, link.to_port.get()), link.delay, link.enabled)
    }

    fn load(&self) -> Option<declared::Link> {
        let from = match self.1 {
            Sender::Cell(id, port) => Endpoint::Cell { id: CellId(id), port: Port::new(port)? },
            Sender::Depot(id) => Endpoint::Depot { id: DepotId(id) },
        };
        let (id, to_cell, to_port) = (LinkId(self.0), CellId(self.2.0), Port::new(self.2.1)?);
        Some(declared::Link {
            id,
            from,
            to_cell,
            to_port,
            delay: self.3,
            enabled: self.4,
            fifo: false,
        })
    }
}

impl Event {
    fn store(event: EventBody) -> Self {
        match event {
            EventBody::LinkEnabled { id, enabled } => Self::LinkEnabled(id.0, enabled),
            EventBody::ValveEnabled { id, enabled } => Self::ValveEnabled(id.0, enabled),
            EventBody::ClearMemory { cell } => Self::ClearMemory(cell.0),
            EventBody::EdgeBlocked { edge, blocked } => {
                Self::EdgeBlocked(Point::store(edge.a), Point::store(edge.b), blocked)
            }
        }
    }

    fn load(&self) -> EventBody {
        match *self {
            Self::LinkEnabled(id, enabled) => EventBody::LinkEnabled { id: LinkId(id), enabled },
            Self::ValveEnabled(id, enabled) => EventBody::ValveEnabled { id: ValveId(id), enabled },
            Self::ClearMemory(cell) => EventBody::ClearMemory { cell: CellId(cell) },
            Self::EdgeBlocked(a, b, blocked) => {
                EventBody::EdgeBlocked { edge: Edge { a: a.load(), b: b.load() }, blocked }
            }
        }
    }
}

impl Stock {
    fn store(stock: &declared::Stock) -> Self {
        Self(stock.id.0, Point::store(stock.position), each(&stock.units, |token| token.0))
    }

    fn load(&self) -> declared::Stock {
        let units = each(&self.2, |&token| TokenId(token));
        declared::Stock { id: StockId(self.0), position: self.1.load(), units }
    }
}
