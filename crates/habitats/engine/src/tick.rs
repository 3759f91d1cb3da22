//! One tick, phase by phase.

use std::cell::Cell;

use crewlab_experiment::{CellId, EventBody, Port, Tick};
use crewlab_net::{Surroundings, Wire};
use crewlab_trace::{Category, Failure, Signal, SignalOutcome, Status};
use crewlab_world::{Bill, Physics};

use crate::activation::Forecast;
use crate::decision::Memo;
use crate::state::{Parts, ends_are_adjacent};
use crate::{ActivationOrder, Engine, Observer, State};

/// How many turns are forecast together: few enough that their cells stay in the fastest cache.
const BATCH: usize = 64;

/// About the largest crew that stays in a processor's own cache. Larger ones are fetched ahead.
const CACHED_CELLS_MAX: usize = 5000;

/// Buffers that ticks reuse. They belong to the thread so that no state has to carry them, and
/// nothing left in them affects a result.
pub(crate) struct Scratch {
    pub(crate) order: ActivationOrder,
    /// The order, where a schedule has changed it.
    amended: Vec<u16>,
    /// A copy of a state, to look ahead in.
    pub(crate) probe: Option<State>,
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
            amended: Vec::new(),
            probe: None,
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

    /// Between ticks: rearranges `state`, so that more of those with the same future have the same
    /// key. With `sheds` it also removes the signals that nobody will get, and pays for them now.
    ///
    /// The rest of the run is the same but for the order and number of signals refused, provided that
    /// fuel does not end and, with `sheds`, that the queue would never have been full.
    pub fn tidy(&self, state: &mut State, sheds: bool) {
        state.parts.network.sort(&self.plan.wiring, state.tick);
        self.shed(state, sheds);
    }

    /// As [`tidy`](Self::tidy), once no fault before the next tick will strike a signal that is bound
    /// for a port up to `last`, in order of cell id and port.
    pub fn close_ports(&self, state: &mut State, last: (CellId, Port), sheds: bool) {
        state.parts.network.close(&self.plan.wiring, state.tick, last);
        self.shed(state, sheds);
    }

    fn shed(&self, state: &mut State, sheds: bool) {
        if sheds {
            let arrivals = state.parts.network.shed(state.tick, self.experiment().ticks);
            // A payment that falls short leaves no fuel, which the caller must look out for anyway.
            let _ = state.meter.pay(Category::Messages, arrivals);
            let _ = state.meter.pay(Category::Checking, arrivals);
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
        self.before_turns(state, observer)?;
        self.activate_all(state, scratch, observer)?;
        self.drain(state)?;
        self.audit(state)
    }

    #[inline(always)]
    pub(crate) fn before_turns(&self, state: &mut State, observer: &mut impl Observer) -> Phase {
        state.meter.pay(Category::Scheduling, 1)?;
        if state.parts.network.unread() > 0 {
            self.expire(state, observer)?;
        }
        self.apply_events(state, observer)?;
        if state.parts.network.pending(&self.plan.wiring).len() > 0 {
            self.settle_arrivals(state, observer)?;
        }
        observer.turns_began(self.view(state));
        Ok(())
    }

    /// Every cell that can ever live, in the order that the seed gives them at `tick`.
    #[inline(always)]
    pub(crate) fn seeded_order<'a>(
        &'a self,
        tick: Tick,
        order: &'a mut ActivationOrder,
    ) -> &'a [u16] {
        self.plan.timetable.get(tick).unwrap_or_else(|| {
            let ids = self.crew.members().iter().map(|member| member.id);
            order.sort(self.experiment().seed, tick, ids)
        })
    }

    #[inline(never)]
    fn expire(&self, state: &mut State, observer: &mut impl Observer) -> Phase {
        let Parts { world, network, workshop } = &mut state.parts;
        let (initial, mut born) = (self.experiment().cells.len(), workshop.born());
        let mut cells = 0..initial;
        loop {
            let expired = network.expire(
                &self.plan.wiring,
                cells,
                state.meter.left(),
                |cell, port, signal| {
                    world.cell_mut(cell).hear(port, None);
                    observer.signal(signal, SignalOutcome::Expired);
                },
            );
            state.meter.pay(Category::Messages, expired)?;
            if network.unread() == 0 {
                return Ok(());
            }
            // Only a lack of fuel leaves signals after the last child.
            let child = initial + born.next().ok_or(Failure::FuelExhausted)?;
            cells = child..child + 1;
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
        let Parts { world, network, .. } = &mut state.parts;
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
        let Parts { world, network, .. } = &mut state.parts;
        let (meter, charges) = (&mut state.meter, [Category::Messages, Category::Checking]);
        let landing = &mut Landing { world, observer };
        match network.settle(&self.plan.wiring, state.tick, meter.left() / 2, landing) {
            Ok(arrivals) => meter.trust(2 * arrivals, |tab| tab.pay_by_turns(charges, arrivals)),
            Err(arrivals) => meter.allow(u64::MAX, |bill| bill.pay_by_turns(charges, arrivals + 1)),
        }
    }

    #[inline(never)]
    fn activate_all(
        &self,
        state: &mut State,
        scratch: &mut Scratch,
        observer: &mut impl Observer,
    ) -> Phase {
        let Scratch { order, amended, memo, forecasts, .. } = scratch;
        let mut order = self.seeded_order(state.tick, order);
        if !state.roster.is_empty() {
            order.clone_into(amended);
            state.roster.amend(amended);
            order = amended;
        }
        let limit = self.experiment().activation_fuel.into();
        for (at, batch) in order.chunks(BATCH).enumerate() {
            let forecasts = self.forecast_all(state, batch, forecasts, memo);
            if order.len() > CACHED_CELLS_MAX {
                let next = order.chunks(BATCH).nth(at + 1).unwrap_or_default();
                self.prefetch(&state.parts, forecasts, next);
            }
            for forecast in forecasts {
                self.activate(state, forecast, limit, memo, observer)?;
            }
        }
        Ok(())
    }

    /// The order also lists children that are not yet born, or are born in this tick.
    #[inline(never)]
    fn forecast_all<'a>(
        &self,
        state: &State,
        batch: &[u16],
        forecasts: &'a mut [Forecast; BATCH],
        memo: &mut Memo,
    ) -> &'a [Forecast] {
        let (parts, initial, mut count) = (&state.parts, self.experiment().cells.len(), 0);
        let born_at = |cell: u16| self.birth_tick(&parts.workshop, cell.into());
        for &cell in batch {
            let is_child = usize::from(cell) >= initial;
            if !is_child || born_at(cell).is_some_and(|born| born < state.tick) {
                let forecast = &mut forecasts[count % BATCH];
                *forecast = self.forecast(parts, cell, memo);
                if is_child {
                    self.apply_edits(parts, forecast);
                }
                count += 1;
            }
        }
        &forecasts[..count]
    }

    /// Fetches what this batch will act on, and the cells of the `next`.
    #[inline(never)]
    fn prefetch(&self, parts: &Parts, batch: &[Forecast], next: &[u16]) {
        for (forecast, &cell) in batch.iter().zip(next) {
            self.prefetch_action(parts, forecast);
            self.prefetch_cell(parts, cell.into());
        }
    }

    #[inline(always)]
    fn drain(&self, state: &mut State) -> Phase {
        let (layout, beacons) = (&self.plan.layout, &self.experiment().beacons);
        let (stations, meter) = (state.parts.world.stations_mut(), &mut state.meter);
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
        let Parts { world, workshop, .. } = &state.parts;
        // A blueprint that is begun counts as an assembly or a birth, and a born one also as a cell.
        let built = (workshop.begun().len() + workshop.born().len() + workshop.edit_count()) as u64;
        state
            .meter
            .pay(Category::Checking, self.plan.audited + built + world.barriers().closed_count())
    }
}

/// What the arrival phase changes, besides the network.
struct Landing<'a, O> {
    world: &'a mut Physics,
    observer: &'a mut O,
}

impl<O: Observer> Surroundings for Landing<'_, O> {
    #[inline(always)]
    fn expect(&self, cell: usize) {
        self.world.prefetch_cell(cell);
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
