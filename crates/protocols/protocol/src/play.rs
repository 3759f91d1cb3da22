//! Runs a protocol once.

use crewlab_explore::Dice;

use crate::machine::Faults;
use crate::player::Player;
use crate::table::Table;
use crate::{Error, FaultKind, Program, ProtocolRun, Step, StoredSteps};

/// How many states are searched to judge what is owed when a run ends. Receipts rely on it.
pub(crate) const DEBT_STATES_MAX: usize = 1_000_000;

/// A run that has come to hold this much draws no more steps: something in it grows without end.
const BYTES_MAX: usize = 32 << 20;

/// One run, ready to start: a schedule, and then free steps drawn from a seed.
pub struct Play<'a> {
    program: &'a dyn Program,
    schedule: &'a [Step],
    is_loose: bool,
    seed: u64,
    steps: usize,
}

impl<'a> Play<'a> {
    /// The most steps in a run, unless [`steps`](Self::steps) says otherwise.
    pub const STEPS_DEFAULT: usize = 10_000;

    /// A run of `program` with no faults.
    pub fn new(program: &'a dyn Program) -> Self {
        Self { program, schedule: &[], is_loose: false, seed: 0, steps: Self::STEPS_DEFAULT }
    }

    /// Takes these steps first.
    #[must_use]
    pub fn schedule(self, schedule: &'a [Step]) -> Self {
        Self { schedule, ..self }
    }

    /// Leaves out a step of the schedule that cannot be taken, where it would be refused. A schedule
    /// that was kept from before a fix can then still be played.
    #[must_use]
    pub fn loosely(self) -> Self {
        Self { is_loose: true, ..self }
    }

    /// Draws the free steps from this seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws no more free steps once this many have been taken in all.
    #[must_use]
    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    /// Runs it.
    ///
    /// # Errors
    /// When a step of the schedule cannot be taken, or the program is broken or impure.
    pub fn run(&self) -> Result<ProtocolRun, Error> {
        self.record().map(|(run, _)| run)
    }

    /// Runs it, and gives too the steps that replay the run without the program.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn record(&self) -> Result<(ProtocolRun, StoredSteps), Error> {
        let mut table = Table::new(self.program)?;
        let mut player = Player::new(&mut table)?.follow(self.schedule, self.is_loose)?;
        let (mut dice, crashes) =
            (Dice::new(self.seed), Faults::new(&[FaultKind::Crash], u32::MAX));
        while player.steps() < self.steps
            && player.bytes() < BYTES_MAX
            && player.wander(&mut dice, crashes)?
        {}
        let run = player.finish(DEBT_STATES_MAX)?;
        table.confirm(table.len())?;
        Ok((run, StoredSteps::of(&table, table.len())))
    }
}
