//! A run that can give its evidence at any tick.

use crewlab_engine::{Engine, Recorder, Schedule, State};
use crewlab_experiment::{Tick, ValidExperiment};

use crate::Evidence;

/// One run without faults, with every frame kept.
#[derive(Clone, Debug)]
pub struct Recording {
    engine: Engine,
    state: State,
    recorder: Recorder,
}

impl Recording {
    /// Loads `experiment`: tick 0.
    pub fn start(experiment: &ValidExperiment) -> Self {
        let (engine, mut recorder) = (Engine::new(experiment), Recorder::default());
        let state = engine.start(&mut recorder);
        Self { engine, state, recorder }
    }

    /// Runs until tick `until` has ended, or the run is over.
    pub fn advance(&mut self, until: Tick) {
        self.engine.advance(&mut self.state, until, &Schedule::NONE, &mut self.recorder);
    }

    /// All that has happened.
    pub fn evidence(&self) -> Evidence {
        Evidence::new(&self.recorder, self.engine.view(&self.state))
    }
}
