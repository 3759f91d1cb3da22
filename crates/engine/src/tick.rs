//! One tick, phase by phase.

use std::cell::Cell;

use crewlab_experiment::EventBody;
use crewlab_net::{Surroundings, Wire};
use crewlab_trace::{Category, Failure, Signal, SignalOutcome, Status};
use crewlab_world::{Meter, World};

use crate::activation::Forecast;
use crate::decision::Memo;
use crate::state::{Habitat, ends_are_adjacent};
use crate::{ActivationOrder, Engine, Observer, State};

/// How many turns are forecast together: few enough that their cells stay in the fastest cache.
const BATCH: usize = 64;

/// About the largest crew whose network stays in a processor's own cache.
const CACHED_CELLS_MAX: usize = 6000;

/// Buffers that ticks reuse. They belong to the thread so that no state has to carry them, and
/// nothing left in them affects a result.
pub(crate) struct Scratch {
    order: ActivationOrder,
    memo: Memo,
    forecasts: [Forecast; BATCH],
}

impl Scratch {
    /// An observer may run another engine, so the buffers are taken out, and not borrowed.
    #[inline(always)]
    pub(crate) fn with(work: impl FnOnce(&mut Self)) {
        thread_local! {
            static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
        }
        let mut scratch = SCRATCH.take().unwrap_or_else(Self::new);
        work(&mut scratch);
        SCRATCH.set(Some(scratch));
    }

    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self {
            order: ActivationOrder::default(),
            memo: Memo::new(),
            forecasts: [Forecast::BLANK; BATCH],
        })
    }
}

/// Every phase ends early with [`Failure::FuelExhausted`], or not at all. Those with a hot loop are
/// kept out of line, so that each has the registers to itself.
type Phase = Result<(), Failure>;

impl Engine {
    /// Runs the next tick, unless the run [is over](Self::is_over).
    pub fn step(&self, state: &mut State, observer: &mut impl Observer) {
        if !self.is_over(state) {
            Scratch::with(|scratch| self.tick(state, scratch, observer));
        }
    }

    pub(crate) fn tick(
        &self,
        state: &mut State,
        scratch: &mut Scratch,
        observer: &mut impl Observer,
    ) {
        state.tick += 1;
        observer.tick_began(state.tick);
        if self.phases(state, scratch, observer).is_err() {
            state.status = Status::FuelExhausted;
        }
        observer.tick_ended(self.view(state));
        self.continue_faults(state, observer);
    }

    #[inline(always)]
    fn phases(
        &self,
        state: &mut State,
        scratch: &mut Scratch,
        observer: &mut impl Observer,
    ) -> Phase {
        state.meter.pay(Category::Scheduling, 1)?;
        if state.habitat.network.unread() > 0 {
            self.expire(state, observer)?;
        }
        self.apply_events(state, observer)?;
        if state.habitat.network.pending(&self.plan.wiring).len() > 0 {
            self.settle_arrivals(state, observer)?;
        }
        self.activate_all(state, scratch, observer)?;
        self.drain(state)?;
        self.audit(state)
    }

    #[inline(never)]
    fn expire(&self, state: &mut State, observer: &mut impl Observer) -> Phase {
        let Habitat { world, network, workshop } = &mut state.habitat;
        let (mut cells, mut born) = (0..self.experiment().cells.len(), workshop.born());
        let first_child = cells.end;
        loop {
            while let Some((cell, port)) = network.first_unread(cells.clone()) {
                state.meter.pay(Category::Messages, 1)?;
                world.cell_mut(cell).hear(port, None);
                if let Some(signal) = network.take(&self.plan.wiring, cell, port) {
                    observer.signal(&signal, SignalOutcome::Expired);
                }
                cells.start = cell;
            }
            let Some(blueprint) = born.next() else { return Ok(()) };
            cells = first_child + blueprint..first_child + blueprint + 1;
        }
    }

    #[inline(always)]
    fn apply_events(&self, state: &mut State, observer: &mut impl Observer) -> Phase {
        while let Some(event) =
            self.plan.events.get(state.events_applied).filter(|event| event.tick == state.tick)
        {
            self.apply_event(state, event.event)?;
            state.events_applied += 1;
            observer.event(&event.event);
        }
        Ok(())
    }

    fn apply_event(&self, state: &mut State, event: EventBody) -> Phase {
        const VALID: &str = "a valid event has its target";
        let (experiment, meter) = (self.experiment(), &mut state.meter);
        let Habitat { world, network, .. } = &mut state.habitat;
        meter.pay(Category::Checking, 1)?;
        match event {
            EventBody::LinkEnabled { id, enabled } => {
                meter.pay(Category::Actions, 1)?;
                network.set_enabled(experiment.link_index(id).expect(VALID), enabled);
            }
            EventBody::ValveEnabled { id, enabled } => {
                meter.pay(Category::Actions, 1)?;
                world.stations_mut().set_valve(experiment.valve_index(id).expect(VALID), enabled);
            }
            EventBody::ClearMemory { cell } => {
                meter.pay(Category::MemoryWrites, 4)?;
                world.cell_mut(experiment.cell_index(cell).expect(VALID)).forget();
            }
            EventBody::EdgeBlocked { edge, blocked } => {
                meter.pay(Category::Checking, world.barriers().closed_count())?;
                meter.pay(Category::Actions, 1)?;
                world.barriers_mut().set_closed(&self.plan.layout, edge, blocked);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn settle_arrivals(&self, state: &mut State, observer: &mut impl Observer) -> Phase {
        let Habitat { world, network, .. } = &mut state.habitat;
        let mut landing = Landing { world, meter: &mut state.meter, observer };
        network.settle(&self.plan.wiring, state.tick, &mut landing)
    }

    #[inline(never)]
    fn activate_all(
        &self,
        state: &mut State,
        scratch: &mut Scratch,
        observer: &mut impl Observer,
    ) -> Phase {
        let (tick, Scratch { order, memo, forecasts }) = (state.tick, scratch);
        let order = self.plan.timetable.get(tick).unwrap_or_else(|| self.sort_living(state, order));
        let (initial, limit) =
            (self.experiment().cells.len(), self.experiment().activation_fuel.into());
        for batch in order.chunks(BATCH) {
            let mut count = 0;
            for cell in batch.iter().map(|&cell| usize::from(cell)) {
                // A timetable also lists children that are not yet born, or are born in this tick.
                if cell < initial
                    || self
                        .birth_tick(&state.habitat.workshop, cell)
                        .is_some_and(|born| born < tick)
                {
                    forecasts[count] = self.forecast(&state.habitat, cell, memo);
                    count += 1;
                }
            }
            if order.len() > CACHED_CELLS_MAX {
                let warm = |&cell: &u16| state.habitat.network.warm(&self.plan.wiring, cell.into());
                std::hint::black_box(batch.iter().map(warm).fold(0, u16::wrapping_add));
            }
            for forecast in &mut forecasts[..count] {
                self.activate(state, forecast, limit, memo, observer)?;
            }
        }
        Ok(())
    }

    fn sort_living<'a>(&self, state: &State, order: &'a mut ActivationOrder) -> &'a [u16] {
        let (experiment, members) = (self.experiment(), self.crew.members());
        let (initial, children) = members.split_at(experiment.cells.len());
        let born =
            state.habitat.workshop.born().map(|at| (children[at].id, (initial.len() + at) as u16));
        let cells = initial.iter().enumerate().map(|(at, member)| (member.id, at as u16));
        order.sort(experiment.seed, state.tick, cells.chain(born))
    }

    #[inline(always)]
    fn drain(&self, state: &mut State) -> Phase {
        let (layout, beacons) = (&self.plan.layout, &self.experiment().beacons);
        let (stations, meter) = (state.habitat.world.stations_mut(), &mut state.meter);
        if meter.left() >= 2 * beacons.len() as u64 {
            // Nothing can stop, so the beacons that do not drain need no visit.
            meter.pay(Category::Checking, beacons.len() as u64)?;
            return meter.pay(Category::Draining, stations.drain_due(layout, state.tick));
        }
        for (at, beacon) in beacons.iter().enumerate() {
            meter.pay(Category::Checking, 1)?;
            if state.tick.is_multiple_of(beacon.drain_every) {
                meter.pay(Category::Draining, 1)?;
                stations.drain(layout, at);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn audit(&self, state: &mut State) -> Phase {
        let Habitat { world, workshop, .. } = &state.habitat;
        // A blueprint that is begun counts as an assembly or a birth, and a born one also as a cell.
        let built = (workshop.begun().len() + workshop.born().len()) as u64;
        state
            .meter
            .pay(Category::Checking, self.plan.audited + built + world.barriers().closed_count())
    }
}

/// What the arrival phase changes, besides the network.
struct Landing<'a, O> {
    world: &'a mut World,
    meter: &'a mut Meter,
    observer: &'a mut O,
}

impl<O: Observer> Surroundings for Landing<'_, O> {
    type Stop = Failure;

    #[inline(always)]
    fn pay(&mut self) -> Phase {
        self.meter.pay(Category::Messages, 1)?;
        self.meter.pay(Category::Checking, 1)
    }

    #[inline(always)]
    fn is_adjacent(&self, wire: &Wire) -> bool {
        ends_are_adjacent(self.world, wire)
    }

    #[inline(always)]
    fn settled(&mut self, wire: &Wire, signal: &Signal, outcome: SignalOutcome) {
        if outcome == SignalOutcome::Delivered {
            self.world.cell_mut(wire.recipient.into()).hear(wire.port, Some(signal.bit));
        }
        self.observer.signal(signal, outcome);
    }
}
