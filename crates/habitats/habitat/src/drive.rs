//! A run in which some cells are told what to do, tick by tick.

use crewlab_engine::{Effect, Engine, Observer, Schedule, State, View};
use crewlab_experiment::{CellId, Fault, Limits, Program, Tick};
use crewlab_grade::Monitor;
use crewlab_model::Outcome;
use crewlab_source::Diagnostic;
use crewlab_trace::{Activation, Failure};
use itertools::Itertools;

use crate::{DrivenCell, Error, Habitat, HabitatRun};

/// A habitat with some of its cells driven from outside, paused before a tick.
///
/// A driven cell keeps the actions of its rules and loses their conditions. Read its
/// [`senses`](Self::senses), pass one of its [`DrivenCell::actions`] to [`step`](Self::step), and at the end
/// [`finish`](Self::finish) for a run whose receipt holds every choice.
#[derive(Debug)]
pub struct Drive {
    /// With no choices made.
    habitat: Habitat,
    driven_cells: Vec<DrivenCell>,
    /// With the choices so far.
    engine: Engine,
    faults: Vec<Fault>,
    schedule: Schedule,
    state: State,
    /// Where the next tick is tried out, to learn what arrives in it.
    ahead: State,
    monitor: Monitor,
    senses: Vec<Vec<u8>>,
    /// For each cell of the world.
    failures: Vec<Option<Failure>>,
}

impl Drive {
    /// Takes over `cells`, and pauses before the first tick of a run with no faults.
    ///
    /// # Errors
    /// When there are none, one is named twice or is not there at the start, or no tick can run.
    pub fn new(habitat: &Habitat, cells: &[CellId]) -> Result<Self, Error> {
        let (declared, names) = (habitat.experiment(), habitat.names());
        let refuse = |why: String| Diagnostic::error("invalid_drive", why);
        if cells.is_empty() {
            return Err(refuse("no cell is named to be driven".into()).into());
        } else if let Some(&twice) = cells.iter().duplicates().next() {
            return Err(refuse(format!("{} is named twice", names.of(twice))).into());
        }
        let (mut world, mut driven_cells) = (declared.to_experiment(), Vec::new());
        for &id in cells {
            let cell = declared.cell_index(id).and_then(|at| world.cells.get_mut(at));
            let cell = cell.ok_or_else(|| {
                refuse(format!("{} is not there at the start", names.of(id)))
                    .with_hint("only a cell that the world starts with can be driven")
            })?;
            let (driven, menu) = DrivenCell::new(cell, names);
            let idle = Program::idle();
            cell.program =
                cell.program.with_rules(if menu.is_empty() { idle.rules() } else { &menu });
            driven_cells.push(driven);
        }
        let engine = Engine::driving(&world.validate(Limits::CREWLAB)?, cells)?;
        Self::start(habitat.with_engine(engine)?, driven_cells, &[])
    }

    /// Goes back to before the first tick, under `faults`. A `seed` replaces the world's from now on.
    ///
    /// # Errors
    /// When the faults do not fit the world. Then nothing changes.
    pub fn reset(&mut self, seed: Option<u64>, faults: &[Fault]) -> Result<(), Error> {
        let mut habitat = self.habitat.clone();
        if let Some(seed) = seed {
            let mut world = habitat.experiment().to_experiment();
            world.seed = seed;
            let engine = Engine::driving(&world.validate(Limits::CREWLAB)?, self.engine.driven())?;
            habitat = habitat.with_engine(engine)?;
        }
        *self = Self::start(habitat, self.driven_cells.clone(), faults)?;
        Ok(())
    }

    fn start(
        habitat: Habitat,
        driven_cells: Vec<DrivenCell>,
        faults: &[Fault],
    ) -> Result<Self, Error> {
        let (engine, mut monitor) = (habitat.engine().clone(), habitat.grader().monitor());
        let state = engine.start(&mut habitat.grader().watch(&mut monitor, None));
        if engine.is_over(&state) {
            let problem =
                Diagnostic::error("invalid_drive", "the run is over before its first tick");
            return Err(problem.with_hint("give the world more fuel").into());
        }
        let mut drive = Self {
            schedule: Schedule::new(habitat.experiment(), faults)?,
            faults: faults.to_vec(),
            senses: vec![Vec::new(); driven_cells.len()],
            failures: vec![None; habitat.experiment().all_cells().count()],
            ahead: state.clone(),
            habitat,
            driven_cells,
            engine,
            state,
            monitor,
        };
        drive.look_ahead();
        Ok(drive)
    }

    /// Runs one tick, with one of its [`DrivenCell::actions`] for each driven cell.
    ///
    /// # Errors
    /// When the run is over, or the actions do not fit. Then nothing changes.
    pub fn step(&mut self, actions: &[u8]) -> Result<(), Error> {
        if self.view().is_over() {
            let problem = Diagnostic::error("run_over", "the run is over");
            return Err(problem.with_hint("reset it to run again").into());
        }
        for (driven, &action) in self.driven_cells.iter().zip(actions) {
            driven.check(action)?;
        }
        self.engine.choose(actions)?;
        self.failures.fill(None);
        let (next, watch) =
            (self.state.tick() + 1, self.habitat.grader().watch(&mut self.monitor, None));
        let mut observers = (watch, Failures(&mut self.failures));
        self.engine.advance(&mut self.state, next, &self.schedule, &mut observers);
        self.look_ahead();
        Ok(())
    }

    /// A message can be read only in the tick in which it arrives, so a driver must see into that tick.
    fn look_ahead(&mut self) {
        let mut sensor =
            Sensor { driven_cells: &self.driven_cells, senses: &mut self.senses, has_read: false };
        self.ahead.clone_from(&self.state);
        self.engine.advance(&mut self.ahead, self.state.tick() + 1, &self.schedule, &mut sensor);
        if !sensor.has_read {
            sensor.turns_began(self.engine.view(&self.ahead));
        }
    }

    /// The world that is run, in which each driven cell's rules are its actions from 1.
    pub fn habitat(&self) -> &Habitat {
        &self.habitat
    }

    /// The driven cells, in the order that they were given.
    pub fn driven_cells(&self) -> &[DrivenCell] {
        &self.driven_cells
    }

    /// For each driven cell, the value of each of its [`DrivenCell::senses`] in the coming tick: after its
    /// faults, events and arrivals, and before any cell acts.
    pub fn senses(&self) -> &[Vec<u8>] {
        &self.senses
    }

    /// For each driven cell, why its latest action failed.
    pub fn failures(&self) -> impl Iterator<Item = Option<Failure>> {
        let index = |driven: &DrivenCell| self.habitat.experiment().cell_index(driven.cell);
        self.driven_cells.iter().map(move |driven| self.failures[index(driven)?])
    }

    /// The world as the latest tick left it.
    pub fn view(&self) -> View<'_> {
        self.engine.view(&self.state)
    }

    /// The worst result among the verdicts, once the run is over.
    pub fn outcome(&self) -> Option<Outcome> {
        let outcomes = || self.habitat.grader().outcomes(&self.monitor, self.view());
        self.view().is_over().then(|| Outcome::worst(outcomes()))
    }

    /// Plays the recorded choices again, for their explanations and their receipt.
    ///
    /// # Errors
    /// When the run is not over.
    pub fn finish(&self) -> Result<HabitatRun, Error> {
        let (tick, ticks): (Tick, Tick) = (self.state.tick(), self.habitat.experiment().ticks);
        if !self.view().is_over() {
            let problem =
                format!("the run is at tick {tick} of {ticks}, so it has no verdicts yet");
            return Err(Diagnostic::error("run_not_over", problem)
                .with_hint("step it to its end")
                .into());
        }
        self.habitat.with_engine(self.engine.clone())?.run_through(&self.faults, &mut ())
    }
}

struct Sensor<'a> {
    driven_cells: &'a [DrivenCell],
    senses: &'a mut [Vec<u8>],
    has_read: bool,
}

impl Observer for Sensor<'_> {
    fn turns_began(&mut self, view: View<'_>) {
        self.has_read = true;
        self.driven_cells
            .iter()
            .zip(&mut *self.senses)
            .for_each(|(driven, values)| driven.read(view, values));
    }
}

struct Failures<'a>(&'a mut [Option<Failure>]);

impl Observer for Failures<'_> {
    fn activation(&mut self, turn: &Activation, _: Effect, view: View<'_>) {
        if let Some(cell) = turn.error.and_then(|_| view.experiment().cell_index(turn.cell)) {
            self.0[cell] = turn.error;
        }
    }
}
