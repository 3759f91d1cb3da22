//! Starting a run.

use crewlab_experiment::Tick;
use crewlab_trace::{Category, Status};

use crate::engine::blank;
use crate::{Engine, Observer, Schedule, State};

impl Engine {
    /// Runs from the start to the end.
    pub fn run(&self, schedule: &Schedule, observer: &mut impl Observer) -> State {
        let mut state = self.start(observer);
        self.advance(&mut state, Tick::MAX, schedule, observer);
        state
    }

    /// Loads the world: tick 0. The state has room for a whole run without faults.
    pub fn start(&self, observer: &mut impl Observer) -> State {
        let mut state = blank(&self.plan.layout, &self.plan.wiring);
        self.load(&mut state, observer);
        state
    }

    /// As [`start`](Self::start), reusing the memory of a state from any engine.
    pub fn restart(&self, state: &mut State, observer: &mut impl Observer) {
        state.clone_from(&self.plan.blank);
        self.load(state, observer);
    }

    fn load(&self, state: &mut State, observer: &mut impl Observer) {
        observer.tick_began(0);
        let paid = state.meter.pay(Category::Loading, self.loading);
        if paid.and_then(|()| state.meter.pay(Category::Checking, self.plan.declared)).is_err() {
            state.status = Status::FuelExhausted;
        }
        observer.tick_ended(self.view(state));
    }
}
