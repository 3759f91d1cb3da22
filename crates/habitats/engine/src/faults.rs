//! Faults between ticks.

use crewlab_experiment::{Fault, Tick, ValidExperiment};
use crewlab_source::Diagnostics;
use crewlab_trace::Signal;

use crate::roster::Roster;
use crate::tick::Scratch;
use crate::{Engine, Observer, State};

/// A list of faults that has been checked against an experiment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// By tick, each with its position in the list.
    faults: Vec<(usize, Fault)>,
}

impl Schedule {
    /// No faults.
    pub const NONE: Self = Self { faults: Vec::new() };

    /// Takes `faults` in any order of tick. Those that strike together do so in list order.
    ///
    /// # Errors
    /// Those of [`ValidExperiment::check_schedule`].
    pub fn new(experiment: &ValidExperiment, faults: &[Fault]) -> Result<Self, Diagnostics> {
        experiment.check_schedule(faults)?;
        let mut faults: Vec<_> = faults.iter().copied().enumerate().collect();
        faults.sort_by_key(|(_, fault)| fault.tick());
        Ok(Self { faults })
    }
}

/// Whether `fault`, which has begun, strikes after `tick`.
fn strikes(fault: &Fault, tick: Tick) -> bool {
    match *fault {
        Fault::Outage { tick: first, ticks, .. } => tick - first < ticks,
        Fault::Drop { .. }
        | Fault::Delay { .. }
        | Fault::Duplicate { .. }
        | Fault::Flip { .. }
        | Fault::Crash { .. }
        | Fault::Block { .. }
        | Fault::Pause { .. }
        | Fault::Stop { .. }
        | Fault::Yield { .. } => fault.tick() == tick,
    }
}

/// What `fault` does after `tick`: an outage is a drop at each of its ticks.
fn at_tick(fault: Fault, tick: Tick) -> Fault {
    if let Fault::Outage { link, .. } = fault { Fault::Drop { link, tick } } else { fault }
}

impl Engine {
    /// Runs until tick `until` has ended, or the run [is over](Self::is_over).
    ///
    /// The faults of a tick strike just before the next tick runs. So the state that this leaves is
    /// the one that `tick_ended` last saw, and advancing it with the same schedule goes on exactly
    /// as an unbroken run would.
    pub fn advance(
        &self,
        state: &mut State,
        until: Tick,
        schedule: &Schedule,
        observer: &mut impl Observer,
    ) {
        let (mut waiting, mut striking) = (schedule.faults.as_slice(), Vec::new());
        Scratch::with(|scratch| {
            while state.tick < until && !self.is_over(state) {
                let tick = state.tick;
                if !striking.is_empty()
                    || waiting.first().is_some_and(|(_, fault)| fault.tick() <= tick)
                {
                    let begun;
                    (begun, waiting) = waiting
                        .split_at(waiting.partition_point(|(_, fault)| fault.tick() <= tick));
                    striking.extend_from_slice(begun);
                    self.strike_all(state, &mut striking, observer);
                }
                self.tick(state, scratch, observer);
            }
        });
    }

    /// A schedule's outage keeps its place in the list at each tick, so the state does not hold it.
    fn strike_all(
        &self,
        state: &mut State,
        striking: &mut Vec<(usize, Fault)>,
        observer: &mut impl Observer,
    ) {
        let tick = state.tick;
        striking.retain(|(_, fault)| strikes(fault, tick));
        striking.sort_unstable_by_key(|&(position, _)| position);
        for (_, fault) in striking {
            self.strike(state, &at_tick(*fault, tick), observer);
        }
    }

    /// Applies one fault now, and says whether it hit anything.
    ///
    /// It does nothing unless its tick is the one that just ended and another is to come. What
    /// remains of an outage or a block lives on in `state`; each later drop of an outage strikes as
    /// soon as its tick ends.
    pub fn strike(&self, state: &mut State, fault: &Fault, observer: &mut impl Observer) -> bool {
        if fault.tick() != state.tick || self.is_over(state) {
            return false;
        }
        let (experiment, parts) = (self.experiment(), &mut state.parts);
        let is_alive = |&cell: &usize| self.birth_tick(&parts.workshop, cell).is_some();
        let cell = match fault.cell().map(|id| experiment.cell_index(id).filter(is_alive)) {
            Some(None) => return false,
            found => found.flatten().unwrap_or_default(),
        };
        match *fault {
            Fault::Block { ticks: 0, .. }
            | Fault::Outage { ticks: 0, .. }
            | Fault::Pause { ticks: 0, .. } => return false,
            Fault::Crash { .. } => {
                let (slots, live) =
                    (self.crew.program(cell).volatile(), parts.world.cell_mut(cell));
                slots.for_each(|slot| live.write(slot, 0));
            }
            Fault::Pause { tick, ticks, .. } => {
                state.roster.rest(cell as u16, tick.saturating_add(ticks).min(experiment.ticks));
            }
            Fault::Stop { .. } => state.roster.rest(cell as u16, Roster::FOR_GOOD),
            Fault::Yield { .. } => state.roster.give_way(cell as u16),
            Fault::Block { edge, tick, ticks } => {
                let last = tick.saturating_add(ticks).min(experiment.ticks);
                parts.world.barriers_mut().block(edge, last);
            }
            Fault::Drop { .. }
            | Fault::Delay { .. }
            | Fault::Duplicate { .. }
            | Fault::Flip { .. }
            | Fault::Outage { .. } => return self.strike_link(state, fault, observer),
        }
        observer.fault(fault, None);
        true
    }

    fn strike_link(&self, state: &mut State, fault: &Fault, observer: &mut impl Observer) -> bool {
        let Some(link) = fault.link().and_then(|id| self.experiment().link_index(id)) else {
            return false;
        };
        let reported = at_tick(*fault, fault.tick());
        let mut any_hit = false;
        state.parts.network.strike(&self.plan.wiring, link, fault, |signal| {
            any_hit = true;
            observer.fault(&reported, Some(signal));
        });
        any_hit
    }

    /// Lets the faults that outlast a tick go on, or end.
    #[inline(always)]
    pub(crate) fn continue_faults(&self, state: &mut State, observer: &mut impl Observer) {
        let tick = state.tick;
        state.parts.world.barriers_mut().lift(tick);
        state.roster.end_tick(tick);
        if !state.parts.network.outages().is_empty() && !self.is_over(state) {
            let lost = |signal: &Signal| {
                observer.fault(&Fault::Drop { link: signal.link, tick }, Some(signal))
            };
            state.parts.network.continue_outages(&self.plan.wiring, tick, lost);
        }
    }
}
