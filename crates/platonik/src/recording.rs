//! A run that can give its evidence at any tick.

use crewlab_engine::{Engine, Observer, Recorder, Schedule, State, View};
use crewlab_experiment::{Tick, ValidExperiment};

use crate::{Checkpoint, Evidence};

/// One run without faults, with every frame kept.
#[derive(Clone, Debug)]
pub struct Recording {
    engine: Engine,
    state: State,
    recorder: Recorder,
}

impl Recording {
    /// Loads `experiment`: tick 0. Give the same `observer` here and to each advance, or `()`.
    pub fn start(experiment: &ValidExperiment, observer: &mut impl Observer) -> Self {
        let (engine, mut recorder) = (Engine::new(experiment), Recorder::default());
        let state = engine.start(&mut (&mut recorder, observer));
        Self { engine, state, recorder }
    }

    /// Runs until tick `until` has ended, or the run is over.
    pub fn advance(&mut self, until: Tick, observer: &mut impl Observer) {
        let mut observers = (&mut self.recorder, observer);
        self.engine.advance(&mut self.state, until, &Schedule::NONE, &mut observers);
    }

    /// The state that it has reached.
    pub fn view(&self) -> View<'_> {
        self.engine.view(&self.state)
    }

    /// A copy of all that has happened. It depends on the tick reached, and not on earlier pauses.
    pub fn evidence(&self) -> Evidence {
        if self.view().is_over() {
            return Evidence::Finished(Box::new(self.recorder.clone().into_result(self.view())));
        }
        let checkpoint =
            Checkpoint::new(self.engine.to_experiment(), self.recorder.frames().to_vec());
        Evidence::Paused(Box::new(checkpoint))
    }
}
