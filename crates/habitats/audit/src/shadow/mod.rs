//! The auditor's own copy of the world.
//!
//! It changes only by lawful steps, so a claimed state obeys every law of states exactly when it
//! equals the shadow. It shares no code with the engine, and favours the plain way over the fast,
//! but for keeping small what a turn reads.

mod actions;
mod beacons;
mod building;
mod compare;
mod faults;
mod ground;
mod prefetch;
mod signals;

use std::collections::VecDeque;

use crewlab_experiment::{
    Cell, CellId, EventBody, Fault, Heading, Point, Port, Slot, Spark, SparkId, Tick,
    ValidExperiment,
};
use crewlab_rules::Rule;
use crewlab_trace::{CellState, Delivery};

use self::beacons::Gauge;
use self::building::Works;
use self::faults::Faults;
use self::ground::Ground;
use self::signals::{Post, Slip};

/// How many entries of a log lie between a fetch and the use of what it fetched.
pub(crate) const AHEAD: usize = 8;

const DECLARED: &str = "a valid experiment names only what it declares";

#[derive(Debug)]
pub(crate) struct Shadow<'a> {
    experiment: &'a ValidExperiment,
    tick: Tick,
    ground: Ground,
    /// Every declared cell. A `usize` named `cell` is a place in this list, and in the next two.
    cells: Vec<Resident>,
    /// An unborn child is at its site.
    positions: Vec<Point>,
    is_alive: Vec<bool>,
    /// The living, in order of birth.
    born: Vec<usize>,
    sources: Vec<VecDeque<Spark>>,
    depots: Vec<VecDeque<Spark>>,
    valves: Vec<bool>,
    gauges: Vec<Gauge>,
    /// The last tick whose drains are all done.
    drained_through: Tick,
    delivered: Vec<Delivery>,
    post: Post,
    works: Works,
    faults: Faults<'a>,
}

/// One cell, in one line of a processor's cache.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Resident {
    id: CellId,
    /// Its place among the experiment's distinct programs.
    program: u16,
    /// How many cells were born before it.
    seniority: u16,
    mobile: bool,
    heading: Heading,
    memory: [u8; 4],
    evidence: [Option<SparkId>; 4],
    cargo: Option<Spark>,
    /// For each port, the place of its signal among the arrivals of this tick.
    inbox: [Slip; 4],
}

const _: () = assert!(size_of::<Resident>() == 64);

impl<'a> Shadow<'a> {
    pub(crate) fn new(experiment: &'a ValidExperiment, schedule: &'a [Fault]) -> Self {
        let resident = |(declared, &program): (&Cell, &usize)| {
            let &Cell { id, mobile, heading, memory, .. } = declared;
            let (program, evidence, inbox) = (program as u16, [None; 4], [None; 4]);
            Resident {
                id,
                program,
                seniority: 0,
                mobile,
                heading,
                memory,
                evidence,
                cargo: None,
                inbox,
            }
        };
        let cells: Vec<_> =
            experiment.all_cells().zip(experiment.program_indices()).map(resident).collect();
        let mut shadow = Self {
            experiment,
            tick: 0,
            ground: Ground::new(experiment),
            positions: experiment.all_cells().map(|cell| cell.position).collect(),
            is_alive: vec![false; cells.len()],
            born: Vec::with_capacity(cells.len()),
            cells,
            sources: experiment.sources.iter().map(|source| source.sparks.clone().into()).collect(),
            depots: vec![VecDeque::new(); experiment.depots.len()],
            valves: experiment.valves.iter().map(|valve| valve.enabled).collect(),
            gauges: experiment.beacons.iter().map(Gauge::new).collect(),
            drained_through: 0,
            delivered: Vec::new(),
            post: Post::new(experiment),
            works: Works::new(experiment),
            faults: Faults::new(schedule),
        };
        experiment.cells.iter().for_each(|cell| shadow.bring_to_life(cell.id));
        experiment.links.iter().for_each(|link| shadow.connect(link));
        shadow
    }

    /// Suffers the faults of the tick before, and enters `tick`.
    pub(crate) fn begin(&mut self, tick: Tick) {
        self.suffer_faults();
        self.post.begin_tick(self.experiment);
        self.works.bytes_copied = 0;
        self.tick = tick;
    }

    pub(crate) fn apply(&mut self, event: EventBody) {
        match event {
            EventBody::LinkEnabled { id, enabled } => {
                self.post.lines[self.experiment.link_index(id).expect(DECLARED)].enabled = enabled;
            }
            EventBody::ValveEnabled { id, enabled } => {
                self.valves[self.experiment.valve_index(id).expect(DECLARED)] = enabled;
            }
            EventBody::ClearMemory { cell } => self.forget(cell, &[]),
            EventBody::EdgeBlocked { edge, blocked: true } => _ = self.ground.closed.insert(edge),
            EventBody::EdgeBlocked { edge, blocked: false } => _ = self.ground.closed.remove(&edge),
        }
    }

    /// The ids of the living, in order of birth.
    pub(crate) fn cells(&self) -> impl ExactSizeIterator<Item = CellId> {
        self.born.iter().map(|&cell| self.cells[cell].id)
    }

    #[inline]
    pub(crate) fn living(&self, id: CellId) -> Option<usize> {
        self.experiment.cell_index(id).filter(|&cell| self.is_alive[cell])
    }

    pub(crate) fn rules(&self, cell: usize) -> &[Rule] {
        if let Some(blueprint) = cell.checked_sub(self.experiment.cells.len()) {
            return self.body(blueprint).0.cell.program.rules();
        }
        self.experiment.programs()[usize::from(self.cells[cell].program)].rules()
    }

    pub(crate) fn position_of(&self, cell: usize) -> Point {
        self.positions[cell]
    }

    pub(crate) fn write(&mut self, cell: usize, slot: Slot, value: u8, evidence: Option<SparkId>) {
        self.cells[cell].memory[slot.index()] = value;
        self.cells[cell].evidence[slot.index()] = evidence;
    }

    fn forget(&mut self, id: CellId, kept: &[Slot]) {
        if let Some(cell) = self.living(id) {
            let lost = Slot::ALL.into_iter().filter(|slot| !kept.contains(slot));
            lost.for_each(|slot| self.write(cell, slot, 0, None));
        }
    }

    fn bring_to_life(&mut self, id: CellId) {
        let cell = self.experiment.cell_index(id).expect(DECLARED);
        self.is_alive[cell] = true;
        self.cells[cell].seniority = self.born.len() as u16;
        self.born.push(cell);
        self.ground.set(self.positions[cell], ground::CELL);
    }

    fn state_of(&self, cell: usize) -> CellState {
        let Resident { id, heading, memory, evidence, cargo, .. } = self.cells[cell];
        let (position, material) = (self.positions[cell], self.works.held[cell]);
        let inbox = Port::ALL.map(|port| self.inbox(cell, port).copied());
        CellState { id, position, heading, memory, evidence, cargo, inbox, material }
    }
}

/// `Err(failure)` unless `holds`.
fn need<E>(holds: bool, failure: E) -> Result<(), E> {
    if holds { Ok(()) } else { Err(failure) }
}
