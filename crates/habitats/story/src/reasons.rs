//! Why every cell passes over rules, in one run of the engine.

use std::collections::BTreeMap;

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{CellId, EventBody, Experiment, Fault, Names, Point, Slot};
use crewlab_rules::{Place, Rule};
use crewlab_trace::{Activation, Signal, SignalOutcome};

use crate::senses::{Perception, Witness, places};

/// An observer that knows what each cell sensed before its turn in one tick.
pub struct Witnesses {
    places: BTreeMap<Point, Place>,
    watching: BTreeMap<CellId, Witness>,
}

/// All that one cell's rules could ask about, just before one of its turns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sensed(Perception);

impl Witnesses {
    /// It watches nothing until it is told to.
    pub fn new(experiment: &Experiment) -> Self {
        Self { places: places(experiment), watching: BTreeMap::new() }
    }

    /// Watches the tick that follows `view`.
    pub fn watch_next(&mut self, view: View<'_>) {
        let witness = |id| Some((id, Witness::new(view, id, &self.places)?));
        self.watching = view.cells().filter_map(|cell| witness(cell.id())).collect();
    }

    /// What `cell` sensed in that tick, if it had a turn.
    pub fn take(&mut self, cell: CellId) -> Option<Sensed> {
        let witness = self.watching.remove(&cell)?;
        witness.turn.map(|_| Sensed(witness.perception))
    }
}

impl Sensed {
    /// Its memory.
    pub fn memory(&self) -> [u8; 4] {
        Slot::ALL.map(|slot| self.0.senses.memory(slot))
    }

    /// For each of `rules` before the first that holds, what was so instead.
    pub fn reasons(&self, rules: &[Rule], names: &Names) -> Vec<String> {
        let unmet = rules.iter().map_while(|rule| self.0.unmet(rule));
        unmet.map(|condition| self.0.instead(condition, names)).collect()
    }
}

impl Observer for Witnesses {
    fn event(&mut self, event: &EventBody) {
        if let EventBody::ClearMemory { cell } = event {
            self.watching.get_mut(cell).event(event);
        }
    }

    fn fault(&mut self, fault: &Fault, signal: Option<&Signal>) {
        if let Fault::Crash { cell, .. } = fault {
            self.watching.get_mut(cell).fault(fault, signal);
        }
    }

    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        self.watching.get_mut(&signal.to_cell).signal(signal, outcome);
    }

    fn activation(&mut self, turn: &Activation, effect: Effect, view: View<'_>) {
        self.watching.get_mut(&turn.cell).activation(turn, effect, view);
    }
}
