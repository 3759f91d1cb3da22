//! A habitat with what it is graded by.

use std::sync::Arc;

use crewlab_engine::{Engine, Schedule, View};
use crewlab_experiment::{Experiment, Fault, Limits, Names, Tick, ValidExperiment};
use crewlab_grade::{Contract, Grader, Monitor, Record};
use crewlab_model::{Chain, Model, Outcome, Rejected, Report};
use crewlab_source::{ACTIVATIONS_MAX, Diagnostic};

use crate::Error;
use crate::chain_writer::ChainWriter;

/// An experiment, its contract and its names, ready to run under any faults. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Habitat(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    engine: Engine,
    grader: Grader,
    contract: Contract,
}

impl Habitat {
    /// What a receipt calls this model.
    pub const MODEL: &str = "habitat";

    /// Binds `contract` to `experiment`. The `names` reach explanations and nothing else.
    ///
    /// # Errors
    /// When the contract is invalid, or does not fit the world.
    pub fn new(
        experiment: ValidExperiment,
        contract: Contract,
        names: Names,
    ) -> Result<Self, Error> {
        Self::of_engine(Engine::new(&experiment), contract, names)
    }

    pub(crate) fn of_engine(
        engine: Engine,
        contract: Contract,
        names: Names,
    ) -> Result<Self, Error> {
        let grader = Grader::new(&contract, engine.experiment(), names)?;
        Ok(Self(Arc::new(Parts { engine, grader, contract })))
    }

    pub(crate) fn with_engine(&self, engine: Engine) -> Result<Self, Error> {
        Self::of_engine(engine, self.contract().clone(), self.names().clone())
    }

    /// Another world under the same contract and names.
    ///
    /// # Errors
    /// When it is not valid, or the contract does not fit it.
    pub fn with_experiment(&self, world: Experiment) -> Result<Self, Error> {
        self.with_engine(Engine::new(&world.validate(Limits::CREWLAB)?))
    }

    /// The same world under another contract.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_contract(&self, contract: Contract) -> Result<Self, Error> {
        Self::of_engine(self.engine().clone(), contract, self.names().clone())
    }

    /// The same world, run to tick `last` if that is later than its own last, with fuel that never ends.
    ///
    /// # Errors
    /// When that is too many ticks, or cells were driven.
    pub fn extended(&self, last: Tick) -> Result<Self, Error> {
        if !self.is_self_contained() {
            let message = "the choices of driven cells end with their run";
            return Err(Diagnostic::error("invalid_drive", message)
                .with_hint("give them programs")
                .into());
        }
        let mut world = self.experiment().to_experiment();
        (world.ticks, world.fuel) = (world.ticks.max(last), u64::MAX);
        self.with_experiment(world)
    }

    /// The world.
    #[inline]
    pub fn experiment(&self) -> &ValidExperiment {
        self.engine().experiment()
    }

    /// What its crew is asked to do.
    pub fn contract(&self) -> &Contract {
        &self.0.contract
    }

    /// What its parts are called.
    pub fn names(&self) -> &Names {
        self.grader().names()
    }

    /// The engine, for a caller that drives runs itself.
    #[inline]
    pub fn engine(&self) -> &Engine {
        &self.0.engine
    }

    /// The grader, likewise.
    #[inline]
    pub fn grader(&self) -> &Grader {
        &self.0.grader
    }

    /// Refuses a habitat whose run may pass [`ACTIVATIONS_MAX`]. A few bytes from a stranger can ask
    /// for hours of work. Links, beacons, and the lanes and facts of the contract can each take a
    /// visit in every tick, so they are held to the limit as cells are.
    ///
    /// # Errors
    /// [`Error::TooLong`].
    pub fn check_length(&self) -> Result<(), Error> {
        let world = self.experiment();
        let (cells, ticks) = (world.activations_max(), u64::from(world.ticks).min(world.fuel));
        // A message and a beacon's turn cost work, but grading is free.
        let things = world.all_links().count().max(world.beacons.len()) as u64;
        let visits = ticks.saturating_mul(things).min(world.fuel);
        match cells.max(visits).max(ticks.saturating_mul(self.grader().effort())) {
            ..=ACTIVATIONS_MAX => Ok(()),
            activations => Err(Error::TooLong { activations }),
        }
    }

    pub(crate) fn report(&self, monitor: &Monitor, record: &Record, view: View<'_>) -> Report {
        Report::new(self.grader().verdicts(monitor, record, view)).with_costs(view.costs().named())
    }

    fn schedule(&self, faults: &[Fault]) -> Result<Schedule, Rejected> {
        Schedule::new(self.experiment(), faults)
            .map_err(|problems| Rejected::new(problems.to_string()))
    }
}

impl Model for Habitat {
    type Fault = Fault;

    fn verdict_ids(&self) -> Vec<String> {
        self.grader().verdict_ids().to_vec()
    }

    fn horizon(&self) -> u64 {
        self.experiment().ticks.into()
    }

    fn is_sometimes(&self, verdict: usize) -> bool {
        self.grader().is_sometimes(verdict)
    }

    fn is_self_contained(&self) -> bool {
        self.engine().driven().is_empty()
    }

    fn is_free(&self, entry: &Fault) -> bool {
        matches!(entry, Fault::Yield { .. })
    }

    fn run(&self, faults: &[Fault], chain: &mut Chain) -> Result<Report, Rejected> {
        let (schedule, grader) = (self.schedule(faults)?, self.grader());
        let (mut monitor, mut record) = (grader.monitor(), grader.record());
        let writer = chain.is_on().then(|| ChainWriter::new(chain));
        let end = self
            .engine()
            .run(&schedule, &mut (grader.watch(&mut monitor, Some(&mut record)), writer));
        Ok(self.report(&monitor, &record, self.engine().view(&end)))
    }

    fn judge(&self, faults: &[Fault]) -> Result<Vec<Outcome>, Rejected> {
        let (schedule, grader) = (self.schedule(faults)?, self.grader());
        let mut monitor = grader.monitor();
        let end = self.engine().run(&schedule, &mut grader.watch(&mut monitor, None));
        Ok(grader.outcomes(&monitor, self.engine().view(&end)))
    }
}
