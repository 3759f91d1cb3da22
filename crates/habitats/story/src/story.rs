//! A run that can be asked about.

use std::collections::VecDeque;
use std::sync::Arc;

use crewlab_engine::{Engine, Observer, Schedule, State};
use crewlab_experiment::{CellId, Fault, Names, Tick, ValidExperiment};
use crewlab_source::{Diagnostic, Diagnostics};

/// One run of one habitat. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Story {
    pub(crate) engine: Engine,
    pub(crate) names: Arc<Names>,
    pub(crate) schedule: Arc<Schedule>,
    /// The last tick that is told.
    pub(crate) last: Tick,
}

impl Story {
    /// The run of `experiment` under `faults`.
    ///
    /// # Errors
    /// When a fault names something that the experiment lacks.
    pub fn new(
        experiment: &ValidExperiment,
        names: &Names,
        faults: &[Fault],
    ) -> Result<Self, Diagnostics> {
        Self::of_engine(Engine::new(experiment), names, faults)
    }

    /// The same for an experiment that is already loaded, and may have driven cells.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn of_engine(engine: Engine, names: &Names, faults: &[Fault]) -> Result<Self, Diagnostics> {
        let schedule = Arc::new(Schedule::new(engine.experiment(), faults)?);
        Ok(Self {
            last: engine.experiment().ticks,
            engine,
            names: Arc::new(names.clone()),
            schedule,
        })
    }

    /// The same run, told no further than `tick`.
    #[must_use]
    pub fn until(self, tick: Tick) -> Self {
        Self { last: self.last.min(tick), ..self }
    }

    /// The cell with this name or id.
    ///
    /// # Errors
    /// `unknown_name`.
    pub fn find_cell(&self, word: &str) -> Result<CellId, Diagnostic> {
        let experiment = self.engine.experiment();
        let cell = self.names.resolve(word).ok().filter(|&cell| experiment.cell(cell).is_some());
        cell.ok_or_else(|| {
            let labels: Vec<String> =
                experiment.all_cells().map(|cell| self.names.of(cell.id)).collect();
            Diagnostic::error("unknown_name", format!("there is no cell `{word}`"))
                .with_hint(crewlab_source::suggest(word, labels.iter().map(String::as_str)))
        })
    }

    pub(crate) fn check_tick(&self, tick: Tick) -> Result<(), Diagnostic> {
        let last = self.last;
        if tick <= last {
            return Ok(());
        }
        let problem = Diagnostic::error("out_of_range", format!("the run has no tick {tick}"));
        Err(problem.with_hint(format!("use a tick from 0 to {last}")))
    }

    /// The state at the end of `tick`.
    pub(crate) fn state_at(&self, tick: Tick) -> State {
        let mut state = self.engine.start(&mut ());
        self.engine.advance(&mut state, tick, &self.schedule, &mut ());
        state
    }

    /// What `observer` gathers from `state` on, running one more tick whenever it has nothing left to give.
    pub(crate) fn stream<O: Observer, T>(
        &self,
        mut state: State,
        mut observer: O,
        gathered: fn(&mut O) -> &mut VecDeque<T>,
    ) -> impl Iterator<Item = T> + use<O, T> {
        let Self { engine, schedule, last, .. } = self.clone();
        std::iter::from_fn(move || {
            while gathered(&mut observer).is_empty()
                && !engine.is_over(&state)
                && engine.view(&state).tick() < last
            {
                let next = engine.view(&state).tick() + 1;
                engine.advance(&mut state, next, &schedule, &mut observer);
            }
            gathered(&mut observer).pop_front()
        })
    }
}
