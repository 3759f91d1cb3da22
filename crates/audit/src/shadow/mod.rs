//! The auditor's own copy of the world.
//!
//! It changes only by lawful steps, so a claimed state obeys every law of states exactly when it
//! equals the shadow. It shares no code with the engine, and favours the plain way over the fast.

mod actions;
mod beacons;
mod building;
mod compare;
mod faults;
mod ground;
mod signals;

use std::collections::VecDeque;

use crewlab_experiment::{
    Cell, CellId, EventBody, Fault, Slot, Spark, SparkId, Tick, ValidExperiment,
};
use crewlab_trace::{CellState, Delivery};

use self::beacons::Gauge;
use self::building::Works;
use self::faults::Faults;
use self::ground::Ground;
use self::signals::Post;

const DECLARED: &str = "a valid experiment names only what it declares";

#[derive(Debug)]
pub(crate) struct Shadow<'a> {
    experiment: &'a ValidExperiment,
    tick: Tick,
    ground: Ground,
    /// The living, in order of birth. A `usize` named `cell` is a place in this list.
    cells: Vec<CellState>,
    declarations: Vec<&'a Cell>,
    /// For each declared cell, its place among the living.
    places: Vec<Option<usize>>,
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

impl<'a> Shadow<'a> {
    pub(crate) fn new(experiment: &'a ValidExperiment, schedule: &'a [Fault]) -> Self {
        let cells_max = experiment.cells.len() + experiment.blueprints().len();
        let mut shadow = Self {
            experiment,
            tick: 0,
            ground: Ground::new(experiment),
            cells: Vec::with_capacity(cells_max),
            declarations: Vec::with_capacity(cells_max),
            places: vec![None; cells_max],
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
        experiment.cells.iter().for_each(|cell| shadow.bring_to_life(cell));
        experiment.links.iter().for_each(|link| shadow.connect(link));
        shadow
    }

    /// Suffers the faults of the tick before, and enters `tick`.
    pub(crate) fn begin(&mut self, tick: Tick) {
        self.suffer_faults();
        self.post.begin_tick();
        self.works.bytes_copied = 0;
        self.tick = tick;
    }

    pub(crate) fn apply(&mut self, event: EventBody) {
        match event {
            EventBody::LinkEnabled { id, enabled } => {
                self.post.enabled[self.experiment.link_index(id).expect(DECLARED)] = enabled;
            }
            EventBody::ValveEnabled { id, enabled } => {
                self.valves[self.experiment.valve_index(id).expect(DECLARED)] = enabled;
            }
            EventBody::ClearMemory { cell } => self.forget(cell),
            EventBody::EdgeBlocked { edge, blocked: true } => _ = self.ground.closed.insert(edge),
            EventBody::EdgeBlocked { edge, blocked: false } => _ = self.ground.closed.remove(&edge),
        }
    }

    pub(crate) fn cells(&self) -> &[CellState] {
        &self.cells
    }

    #[inline]
    pub(crate) fn living(&self, id: CellId) -> Option<usize> {
        self.places[self.experiment.cell_index(id)?]
    }

    pub(crate) fn declaration(&self, cell: usize) -> &'a Cell {
        self.declarations[cell]
    }

    pub(crate) fn write(&mut self, cell: usize, slot: Slot, value: u8, evidence: Option<SparkId>) {
        self.cells[cell].memory[slot.index()] = value;
        self.cells[cell].evidence[slot.index()] = evidence;
    }

    fn forget(&mut self, id: CellId) {
        if let Some(cell) = self.living(id) {
            Slot::ALL.into_iter().for_each(|slot| self.write(cell, slot, 0, None));
        }
    }

    fn bring_to_life(&mut self, declared: &'a Cell) {
        let &Cell { id, position, heading, memory, .. } = declared;
        self.places[self.experiment.cell_index(id).expect(DECLARED)] = Some(self.cells.len());
        self.declarations.push(declared);
        self.ground.set(position, ground::CELL);
        self.cells.push(CellState {
            id,
            position,
            heading,
            memory,
            evidence: [None; 4],
            cargo: None,
            inbox: [None; 4],
            material: None,
        });
    }
}

/// `Err(failure)` unless `holds`.
fn need<E>(holds: bool, failure: E) -> Result<(), E> {
    if holds { Ok(()) } else { Err(failure) }
}
