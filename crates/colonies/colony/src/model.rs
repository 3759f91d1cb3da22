//! A colony as a model, for receipts and explorations.

use crewlab_haul::Stage;
use crewlab_model::{Chain, Key, Model, Outcome, Rejected, Report, Stepwise};

use crate::promise::Promise;
use crate::turn::Turn;
use crate::{Colony, Fault, FaultKind, Simulation, State};

impl Model for Colony {
    type Fault = Fault;

    fn verdict_ids(&self) -> Vec<String> {
        Promise::ALL.map(|promise| promise.id().to_owned()).into()
    }

    fn horizon(&self) -> u64 {
        self.last_tick()
    }

    fn run(&self, schedule: &[Fault], chain: &mut Chain) -> Result<Report, Rejected> {
        let mut simulation = Simulation::new(self, schedule)?;
        simulation.record(chain);
        while !simulation.is_over() {
            simulation.step(None);
            simulation.record(chain);
        }
        Ok(simulation.report())
    }

    fn faults(&self, schedule: &[Fault]) -> Vec<Fault> {
        self.open_along(schedule)
    }

    fn milder(&self, fault: &Fault) -> Vec<Fault> {
        let Some(&mut lag) = fault.clone().lag_mut() else { return Vec::new() };
        let with_lag = |shorter| {
            let mut milder = fault.clone();
            milder.lag_mut().into_iter().for_each(|lag| *lag = shorter);
            milder
        };
        // Halving the gap each time lets a shrinker reach any value in a few rounds.
        let mut lags: Vec<u64> =
            (0..u64::BITS).map(|halvings| lag - (lag.saturating_sub(1) >> halvings)).collect();
        lags.dedup();
        lags.into_iter().filter(|&shorter| shorter < lag).map(with_lag).collect()
    }

    fn is_self_contained(&self) -> bool {
        self.responses.is_empty()
    }
}

impl Stepwise for Colony {
    type State = State;

    fn start(&self) -> State {
        let mut state = State::new(&self.plan);
        Turn::new(self, &mut state).close_tick();
        state
    }

    fn open_faults(&self, state: &State, open: &mut Vec<Fault>) {
        let tick = state.site.tick;
        let tries = |kind| tick <= self.reliable_after && self.fault_kinds.contains(&kind);
        let name = |pawn| self.plan.character(pawn).name.clone();
        if tries(FaultKind::Restart) {
            open.push(Fault::Restart { tick });
        }
        if tries(FaultKind::Withdraw) {
            let agreed = state.haul.agreements().filter(|it| it.stage() >= Stage::Agreed);
            open.extend(agreed.map(|it| Fault::Withdraw { pawn: name(*it.pawn()), tick }));
        }
        let mut sent = Vec::from_iter(state.just_sent());
        sent.sort_unstable();
        sent.dedup();
        // A longer delay than this is a loss.
        let lags = 1..=self.delay_max.min(self.last_tick());
        for (message, pawn) in sent {
            let delay = |by| Fault::Delay { message, pawn: name(pawn), tick, by };
            let duplicate = |after| Fault::Duplicate { message, pawn: name(pawn), tick, after };
            if tries(FaultKind::Drop) {
                open.push(Fault::Drop { message, pawn: name(pawn), tick });
            }
            if tries(FaultKind::Delay) {
                open.extend(lags.clone().map(delay));
            }
            if tries(FaultKind::Duplicate) {
                open.extend(lags.clone().map(duplicate));
            }
        }
    }

    fn inject(&self, state: &mut State, fault: &Fault) {
        Turn::new(self, state).strike(fault);
    }

    fn step(&self, state: &mut State) {
        Turn::new(self, state).step();
    }

    fn outcomes(&self, state: &State) -> Option<Vec<Outcome>> {
        let outcome = |promise: Promise| promise.outcome(&self.plan, state);
        self.is_over(state).then(|| Promise::ALL.map(outcome).into())
    }

    /// Order matters within a tick: a restart sends again what a drop has lost, but not the reverse.
    fn may_follow(&self, struck: &[Fault], next: &Fault) -> bool {
        !struck.contains(next)
    }

    fn key(&self, state: &State, key: &mut Key) {
        state.key(key);
    }
}

#[cfg(test)]
mod tests;
