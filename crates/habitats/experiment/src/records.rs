//! The records of an experiment. The order of fields here is the order of keys in canonical JSON.

use crewlab_rules::{BlueprintId, Heading, Port, Program, StockId, ValveId, canonical_bytes};
use serde::{Deserialize, Serialize};

use crate::{
    BeaconId, CellId, DepotId, Edge, Kind, LinkId, Point, QUEUE_CAPACITY_DEFAULT, SourceId,
    SparkId, Tick, TokenId, VERSION_DEFAULT,
};

/// A world and its budgets, not yet checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// 1 is the base world, 2 adds closed edges, and 3 adds construction.
    pub version: u32,
    /// Decides the order in which cells act, and nothing else.
    pub seed: u64,
    /// Columns of the grid.
    pub width: u16,
    /// Rows of the grid.
    pub height: u16,
    /// Tiles that nothing can stand on.
    pub walls: Vec<Point>,
    /// Where sparks start.
    pub sources: Vec<Source>,
    /// Where sparks wait for a valve.
    pub depots: Vec<Depot>,
    /// Where sparks are wanted.
    pub beacons: Vec<Beacon>,
    /// What moves sparks from depots to beacons.
    pub valves: Vec<Valve>,
    /// The cells alive at the start.
    pub cells: Vec<Cell>,
    /// The links that exist at the start.
    pub links: Vec<Link>,
    /// Changes that the world undergoes, in any order of tick.
    pub events: Vec<Event>,
    /// The last tick.
    pub ticks: Tick,
    /// Work allowed for the whole run.
    pub fuel: u64,
    /// Work allowed for one cell in one tick.
    pub activation_fuel: u32,
    /// What cells can build, and from what.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub construction: Option<Construction>,
    /// The most signals that can be in flight at once.
    #[serde(default = "default_queue_capacity", skip_serializing_if = "is_default_queue_capacity")]
    pub queue_capacity: u32,
}

fn default_queue_capacity() -> u32 {
    QUEUE_CAPACITY_DEFAULT
}

fn is_default_queue_capacity(capacity: &u32) -> bool {
    *capacity == QUEUE_CAPACITY_DEFAULT
}

impl Experiment {
    /// An empty grid of version 3, with seed 0, 2,000,000 fuel and 128 activation fuel. To be valid it
    /// needs a cell and a beacon.
    pub fn new(width: u16, height: u16, ticks: Tick) -> Self {
        Self {
            version: VERSION_DEFAULT,
            seed: 0,
            width,
            height,
            walls: Vec::new(),
            sources: Vec::new(),
            depots: Vec::new(),
            beacons: Vec::new(),
            valves: Vec::new(),
            cells: Vec::new(),
            links: Vec::new(),
            events: Vec::new(),
            ticks,
            fuel: 2_000_000,
            activation_fuel: 128,
            construction: None,
            queue_capacity: QUEUE_CAPACITY_DEFAULT,
        }
    }

    /// Its canonical JSON.
    pub fn canonical_bytes(&self) -> Vec<u8> {
        canonical_bytes(self)
    }

    /// The stocks; none without construction.
    pub fn stocks(&self) -> &[Stock] {
        self.construction.as_ref().map_or(&[], |construction| &construction.stocks)
    }

    /// The blueprints; none without construction.
    pub fn blueprints(&self) -> &[Blueprint] {
        self.construction.as_ref().map_or(&[], |construction| &construction.blueprints)
    }

    /// Every cell that can ever live: the initial ones, then each blueprint's child.
    pub fn all_cells(&self) -> impl Iterator<Item = &Cell> + Clone {
        self.cells.iter().chain(self.blueprints().iter().map(|blueprint| &blueprint.body.cell))
    }

    /// [`all_cells`](Self::all_cells), to edit.
    pub fn all_cells_mut(&mut self) -> impl Iterator<Item = &mut Cell> {
        let blueprints = self.construction.iter_mut().flat_map(|built| &mut built.blueprints);
        self.cells.iter_mut().chain(blueprints.map(|blueprint| &mut blueprint.body.cell))
    }

    /// Every link that can ever exist: the initial ones, then each blueprint's.
    pub fn all_links(&self) -> impl Iterator<Item = &Link> + Clone {
        self.links.iter().chain(self.blueprints().iter().flat_map(|built| &built.body.links))
    }

    /// [`all_links`](Self::all_links), to edit.
    pub fn all_links_mut(&mut self) -> impl Iterator<Item = &mut Link> {
        let blueprints = self.construction.iter_mut().flat_map(|built| &mut built.blueprints);
        self.links.iter_mut().chain(blueprints.flat_map(|blueprint| &mut blueprint.body.links))
    }

    /// The id of everything of one kind, in the order of its list. Built cells and links come last.
    pub fn ids(&self, kind: Kind) -> Vec<u16> {
        match kind {
            Kind::Cell => self.all_cells().map(|it| it.id.0).collect(),
            Kind::Link => self.all_links().map(|it| it.id.0).collect(),
            Kind::Source => self.sources.iter().map(|it| it.id.0).collect(),
            Kind::Depot => self.depots.iter().map(|it| it.id.0).collect(),
            Kind::Beacon => self.beacons.iter().map(|it| it.id.0).collect(),
            Kind::Valve => self.valves.iter().map(|it| it.id.0).collect(),
            Kind::Stock => self.stocks().iter().map(|it| it.id.0).collect(),
            Kind::Blueprint => self.blueprints().iter().map(|it| it.id.0).collect(),
        }
    }

    /// Every spark, source by source.
    pub fn sparks(&self) -> impl Iterator<Item = Spark> + Clone {
        self.sources.iter().flat_map(|source| source.sparks.iter().copied())
    }

    /// The most activations that a run can hold.
    pub fn activations_max(&self) -> u64 {
        let cells = (self.cells.len() + self.blueprints().len()) as u64;
        // Each activation but the last costs at least one unit of work.
        cells.saturating_mul(self.ticks.into()).min(self.fuel)
    }
}

/// A parcel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spark {
    /// Seen by observers, never by cells.
    pub id: SparkId,
    /// Which beacons take it.
    pub bit: bool,
}

/// A station that cells pick sparks from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Unique among sources.
    pub id: SourceId,
    /// Its tile.
    pub position: Point,
    /// In the order they are picked up.
    pub sparks: Vec<Spark>,
}

/// A station that stores sparks, and reports each one on its links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Depot {
    /// Unique among depots.
    pub id: DepotId,
    /// Its tile.
    pub position: Point,
    /// The most sparks it holds.
    pub capacity: u8,
}

/// A station that drains, and that sparks recharge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Beacon {
    /// Unique among beacons.
    pub id: BeaconId,
    /// Its tile.
    pub position: Point,
    /// The bit of the sparks it takes.
    pub accepts: bool,
    /// Its charge at tick 0.
    pub initial_charge: u32,
    /// It drains at each tick that is a multiple of this.
    pub drain_every: u32,
    /// What one drain takes.
    pub drain_amount: u32,
    /// What one spark adds.
    pub spark_charge: u32,
    /// How many sparks it must get for the run to pass.
    pub required_deliveries: u32,
}

impl Beacon {
    /// A beacon that needs no delivery, and drains as slowly as one can.
    pub fn new(id: BeaconId, position: Point, accepts: bool) -> Self {
        Self {
            id,
            position,
            accepts,
            initial_charge: 10_000,
            drain_every: 128,
            drain_amount: 1,
            spark_charge: 1,
            required_deliveries: 0,
        }
    }
}

/// A station that passes sparks from an adjacent depot to one of two adjacent beacons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Valve {
    /// Unique among valves.
    pub id: ValveId,
    /// Its tile.
    pub position: Point,
    /// Where it takes sparks from.
    pub depot: DepotId,
    /// Where sparks with a false bit go.
    pub beacon_zero: BeaconId,
    /// Where sparks with a true bit go.
    pub beacon_one: BeaconId,
    /// Whether it starts switched on.
    pub enabled: bool,
}

/// A member of the crew.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cell {
    /// Unique among cells, initial and built.
    pub id: CellId,
    /// Where it starts.
    pub position: Point,
    /// The way it first faces.
    pub heading: Heading,
    /// Whether it can move.
    pub mobile: bool,
    /// What it first remembers.
    pub memory: [u8; 4],
    /// What it runs.
    pub program: Program,
}

impl Cell {
    /// A mobile cell that faces east, with a memory of zeros.
    pub fn new(id: CellId, position: Point, program: Program) -> Self {
        Self { id, position, heading: Heading::East, mobile: true, memory: [0; 4], program }
    }
}

/// A one-way channel that works while its ends are adjacent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// Unique among links, initial and built.
    pub id: LinkId,
    /// The sender.
    pub from: Endpoint,
    /// The recipient.
    pub to_cell: CellId,
    /// Where the recipient finds its messages.
    pub to_port: Port,
    /// Ticks from sending to arrival.
    pub delay: u32,
    /// Whether it starts switched on.
    pub enabled: bool,
    /// Whether it keeps order: each signal is due at least a tick after the one queued before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fifo: bool,
}

impl Link {
    /// A link that is switched on, with a delay of one tick.
    pub fn new(id: LinkId, from: Endpoint, to_cell: CellId, to_port: Port) -> Self {
        Self { id, from, to_cell, to_port, delay: 1, enabled: true, fifo: false }
    }
}

/// The sending end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Endpoint {
    /// What the cell `id` sends on `port`.
    Cell { id: CellId, port: Port },
    /// The reports of the depot `id`.
    Depot { id: DepotId },
}

/// A change to the world at a set time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// It happens before any signal arrives in this tick.
    pub tick: Tick,
    /// What happens.
    pub event: EventBody,
}

/// What an [`Event`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum EventBody {
    /// Switches the link `id` on or off.
    LinkEnabled { id: LinkId, enabled: bool },
    /// Switches the valve `id` on or off.
    ValveEnabled { id: ValveId, enabled: bool },
    /// Clears the memory of `cell`, and the evidence beside it.
    ClearMemory { cell: CellId },
    /// Closes `edge` to movement, or opens it.
    EdgeBlocked { edge: Edge, blocked: bool },
}

/// What cells can build, and from what.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Construction {
    /// Where material starts.
    pub stocks: Vec<Stock>,
    /// Each can be built once.
    pub blueprints: Vec<Blueprint>,
}

/// A pile of material. One token builds one cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stock {
    /// Unique among stocks.
    pub id: StockId,
    /// Its tile.
    pub position: Point,
    /// In the order they are gathered.
    pub units: Vec<TokenId>,
}

/// A cell that can be built.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blueprint {
    /// Unique among blueprints.
    pub id: BlueprintId,
    /// What a builder copies, byte by byte of its canonical JSON.
    pub body: Body,
}

/// A child and its links.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    /// The child. Its position is the building site.
    pub cell: Cell,
    /// Each has the child at one end.
    pub links: Vec<Link>,
}
