//! The rules of a habitat, written the slow and obvious way, to hold the engine against.
//!
//! It shares only record types with the engine. It searches lists by id, pays one charge at a time,
//! and undoes a stopped activation by restoring a copy of the state.

mod act;
mod build;
mod faults;

use crewlab_experiment::*;
use crewlab_trace::Category::*;
use crewlab_trace::*;

type Paid = Result<(), Failure>;

/// Finds the element of a list that has an id.
macro_rules! find {
    ($list:expr, $id:expr) => {
        $list.into_iter().find(|item| item.id == $id).unwrap()
    };
}
use find;

struct Run<'a> {
    world: &'a Experiment,
    faults: &'a [Fault],
    state: Snapshot,
    costs: Costs,
    /// The work at which the current activation began.
    activation_start: Option<u64>,
    events: Vec<EventBody>,
    signals: Vec<SignalEntry>,
    activations: Vec<Activation>,
}

pub(crate) fn run(world: &Experiment, faults: &[Fault]) -> RunResult {
    let (events, signals, activations) = Default::default();
    let (state, costs) = (initial_state(world), Costs::default());
    let mut run =
        Run { world, faults, state, costs, activation_start: None, events, signals, activations };
    let mut complete = run.load().is_ok();
    let mut frames = vec![run.frame(complete)];
    while complete && run.state.tick < world.ticks {
        run.strike();
        run.state.tick += 1;
        complete = run.tick().is_ok();
        frames.push(run.frame(complete));
    }
    summarize(world, frames)
}

fn new_cell(cell: &Cell) -> CellState {
    let Cell { id, position, heading, memory, .. } = *cell;
    CellState {
        id,
        position,
        heading,
        memory,
        evidence: [None; 4],
        cargo: None,
        inbox: [None; 4],
        material: None,
    }
}

fn initial_state(world: &Experiment) -> Snapshot {
    let beacon = |b: &Beacon| BeaconState {
        id: b.id,
        charge: b.initial_charge,
        delivered: 0,
        drained: 0,
        exhausted: false,
    };
    Snapshot {
        tick: 0,
        cells: world.cells.iter().map(new_cell).collect(),
        sources: world
            .sources
            .iter()
            .map(|s| Store { id: s.id, sparks: s.sparks.clone() })
            .collect(),
        depots: world.depots.iter().map(|d| Store { id: d.id, sparks: vec![] }).collect(),
        beacons: world.beacons.iter().map(beacon).collect(),
        valves: world.valves.iter().map(|v| Switch { id: v.id, enabled: v.enabled }).collect(),
        links: world.links.iter().map(|l| Switch { id: l.id, enabled: l.enabled }).collect(),
        pending: vec![],
        delivered: vec![],
        next_signal: 1,
        closed_edges: vec![],
        construction: world.construction.as_ref().map(|c| ConstructionState {
            stocks: c
                .stocks
                .iter()
                .map(|s| StockState { id: s.id, units: s.units.clone() })
                .collect(),
            assemblies: vec![],
            births: vec![],
        }),
    }
}

fn summarize(world: &Experiment, frames: Vec<Frame>) -> RunResult {
    let Frame { state, costs, complete, .. } = frames.last().unwrap().clone();
    let limited = frames
        .iter()
        .flat_map(|f| &f.activations)
        .any(|a| a.error == Some(Failure::ActivationLimit));
    let status = match (complete, limited) {
        (false, _) => Status::FuelExhausted,
        (true, true) => Status::ActivationLimit,
        (true, false) => Status::Complete,
    };
    let ticks_completed = frames[1..].iter().filter(|frame| frame.complete).count() as u32;
    let all_beacons_positive = state.beacons.iter().all(|b| b.charge > 0 && !b.exhausted);
    let quotas_met = world
        .beacons
        .iter()
        .all(|b| find!(&state.beacons, b.id).delivered >= b.required_deliveries);
    let sparks = state.sources.iter().flat_map(|s| &s.sparks).count()
        + state.depots.iter().flat_map(|d| &d.sparks).count()
        + state.cells.iter().flat_map(|c| c.cargo).count()
        + state.delivered.len();
    let conserved = sparks == world.sparks().count();
    let finished = status == Status::Complete && ticks_completed == world.ticks;
    let passed = all_beacons_positive && quotas_met && conserved && finished;
    RunResult {
        protocol: format!("platonik-habitat-v{}", world.version),
        status,
        ticks_completed,
        initial_sparks: world.sparks().count() as u32,
        costs,
        outcome: Service { all_beacons_positive, quotas_met, conserved, passed },
        frames,
        final_state: state,
    }
}

fn adjacent(a: Point, b: Point) -> bool {
    (i32::from(a.x) - i32::from(b.x)).abs() + (i32::from(a.y) - i32::from(b.y)).abs() == 1
}

fn order_key(seed: u64, tick: u32, cell: CellId) -> u64 {
    let z =
        (seed ^ (u64::from(tick) * (1 << 32)) ^ u64::from(cell.0)).wrapping_add(0x9E3779B97F4A7C15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58476D1CE4E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D049BB133111EB);
    z ^ (z >> 31)
}

impl Run<'_> {
    fn frame(&mut self, complete: bool) -> Frame {
        Frame {
            tick: self.state.tick,
            complete,
            events: std::mem::take(&mut self.events),
            signals: std::mem::take(&mut self.signals),
            activations: std::mem::take(&mut self.activations),
            state: self.state.clone(),
            costs: self.costs,
        }
    }

    fn pay(&mut self, category: Category, amount: usize) -> Paid {
        let work = self.costs.work();
        let fuel = self.world.fuel - work;
        let own = self
            .activation_start
            .map_or(u64::MAX, |start| u64::from(self.world.activation_fuel) - (work - start));
        self.costs[category] += (amount as u64).min(fuel).min(own);
        match (amount as u64 <= fuel.min(own), fuel <= own) {
            (true, _) => Ok(()),
            (false, true) => Err(Failure::FuelExhausted),
            (false, false) => Err(Failure::ActivationLimit),
        }
    }

    fn material_count(&self) -> usize {
        self.world.stocks().iter().map(|stock| 1 + stock.units.len()).sum()
    }

    fn load(&mut self) -> Paid {
        let w = self.world;
        self.pay(Loading, w.canonical_bytes().len())?;
        let stations = w.sources.len() + w.depots.len() + w.beacons.len() + w.valves.len();
        let blueprints: usize = w.blueprints().iter().map(|b| 1 + b.body.links.len()).sum();
        let rest =
            w.walls.len() + w.cells.len() + w.links.len() + w.events.len() + w.sparks().count();
        self.pay(Checking, stations + blueprints + rest + self.material_count())
    }

    fn tick(&mut self) -> Paid {
        let (world, tick) = (self.world, self.state.tick);
        self.pay(Scheduling, 1)?;
        self.expire()?;
        for event in world.events.iter().filter(|event| event.tick == tick) {
            self.event(event.event)?;
        }
        while let Some(at) =
            self.state.pending.iter().position(|signal| signal.deliver_tick <= tick)
        {
            self.arrive(at)?;
        }
        let mut order: Vec<CellId> = self.state.cells.iter().map(|cell| cell.id).collect();
        order.sort_by_key(|&id| (order_key(world.seed, tick, id), id));
        self.amend(&mut order);
        order.into_iter().try_for_each(|id| self.activation(id))?;
        world.beacons.iter().try_for_each(|beacon| self.drain(beacon))?;
        let built = self.state.construction.as_ref().map_or(0, |c| {
            let edits =
                c.assemblies.iter().map(|it| &it.edits).chain(c.births.iter().map(|it| &it.edits));
            edits.map(|edits| 1 + edits.len()).sum()
        });
        let bodies = self.state.cells.len() + world.beacons.len() + world.sparks().count();
        self.pay(Checking, bodies + self.state.closed_edges.len() + self.material_count() + built)
    }

    fn expire(&mut self) -> Paid {
        for (cell, port) in
            (0..self.state.cells.len()).flat_map(|cell| (0..4).map(move |port| (cell, port)))
        {
            if let Some(signal) = self.state.cells[cell].inbox[port] {
                self.pay(Messages, 1)?;
                self.state.cells[cell].inbox[port] = None;
                self.signals.push(SignalEntry { signal, outcome: SignalOutcome::Expired });
            }
        }
        Ok(())
    }

    fn event(&mut self, event: EventBody) -> Paid {
        self.pay(Checking, 1)?;
        match event {
            EventBody::LinkEnabled { id, enabled } => {
                self.pay(Actions, 1)?;
                find!(&mut self.state.links, id).enabled = enabled;
            }
            EventBody::ValveEnabled { id, enabled } => {
                self.pay(Actions, 1)?;
                find!(&mut self.state.valves, id).enabled = enabled;
            }
            EventBody::ClearMemory { cell } => {
                self.pay(MemoryWrites, 4)?;
                (self.cell(cell).memory, self.cell(cell).evidence) = ([0; 4], [None; 4]);
            }
            EventBody::EdgeBlocked { edge, blocked } => {
                self.pay(Checking, self.state.closed_edges.len())?;
                self.pay(Actions, 1)?;
                self.state.closed_edges.retain(|&closed| closed != edge);
                self.state.closed_edges.extend(blocked.then_some(edge));
                self.state.closed_edges.sort_by_key(|e| (e.a.x, e.a.y, e.b.x, e.b.y));
            }
        }
        self.events.push(event);
        Ok(())
    }

    fn arrive(&mut self, at: usize) -> Paid {
        self.pay(Messages, 1)?;
        self.pay(Checking, 1)?;
        let signal = self.state.pending.remove(at);
        let trouble = self.link_trouble(&signal);
        let port = &mut self.cell(signal.to_cell).inbox[signal.to_port.index()];
        let outcome =
            trouble.or(port.map(|_| SignalOutcome::Full)).unwrap_or(SignalOutcome::Delivered);
        if outcome == SignalOutcome::Delivered {
            *port = Some(signal);
        }
        self.signals.push(SignalEntry { signal, outcome });
        Ok(())
    }

    fn link_trouble(&self, signal: &Signal) -> Option<SignalOutcome> {
        if !find!(&self.state.links, signal.link).enabled {
            return Some(SignalOutcome::Disabled);
        }
        (!self.ends_adjacent(signal.from, signal.to_cell)).then_some(SignalOutcome::NotAdjacent)
    }

    fn ends_adjacent(&self, from: Endpoint, to: CellId) -> bool {
        let position = |id| match self.state.cells.iter().find(|cell| cell.id == id) {
            Some(cell) => cell.position,
            None => find!(self.world.all_cells(), id).position,
        };
        match from {
            Endpoint::Cell { id, .. } => adjacent(position(id), position(to)),
            Endpoint::Depot { id } => {
                adjacent(find!(&self.world.depots, id).position, position(to))
            }
        }
    }

    fn drain(&mut self, beacon: &Beacon) -> Paid {
        self.pay(Checking, 1)?;
        if self.state.tick.is_multiple_of(beacon.drain_every) {
            self.pay(Draining, 1)?;
            let state = find!(&mut self.state.beacons, beacon.id);
            let amount = state.charge.min(beacon.drain_amount);
            (state.charge, state.drained) = (state.charge - amount, state.drained + amount);
            state.exhausted |= state.charge == 0;
        }
        Ok(())
    }

    fn cell(&mut self, id: CellId) -> &mut CellState {
        find!(&mut self.state.cells, id)
    }
}
