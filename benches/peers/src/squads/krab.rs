//! The squads under krABMaga's scheduler.
//!
//! A repeating agent keeps one place in that schedule, so each agent here stands for a place, and
//! acts for whichever cell has it in this tick. The crew and the sort are those of the fastest plain
//! Rust, so nothing is slower than krABMaga makes it.

use std::any::Any;

use crewlab_engine::ActivationOrder;
use crewlab_experiment::{CellId, Tick};
use krabmaga::engine::agent::Agent;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;

use super::SEED;
use super::plain::Crew;

pub fn run(cells: u16, ticks: Tick) -> u64 {
    let mut field = Field {
        crew: Crew::new(cells, ticks),
        cells,
        tick: 0,
        sorter: ActivationOrder::default(),
        order: Vec::new(),
    };
    let mut schedule = Schedule::new();
    field.init(&mut schedule);
    (0..ticks).for_each(|_| schedule.step(&mut field));
    field.crew.answer()
}

struct Field {
    crew: Crew,
    cells: u16,
    tick: Tick,
    sorter: ActivationOrder,
    order: Vec<u16>,
}

#[derive(Clone)]
struct Turn(usize);

impl Agent for Turn {
    fn step(&mut self, state: &mut dyn State) {
        let field: &mut Field = state.as_any_mut().downcast_mut().expect("the only state");
        field.crew.act(field.order[self.0], field.tick);
    }
}

impl State for Field {
    fn init(&mut self, schedule: &mut Schedule) {
        for place in 0..self.cells {
            schedule.schedule_repeating(Box::new(Turn(place.into())), 0.0, place.into());
        }
    }

    fn before_step(&mut self, _: &mut Schedule) {
        self.tick += 1;
        let order = self.sorter.sort(SEED, self.tick, (0..self.cells).map(CellId));
        order.clone_into(&mut self.order);
    }

    fn update(&mut self, _: u64) {}

    fn reset(&mut self) {}

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }
}
