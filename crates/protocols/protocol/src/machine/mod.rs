//! The one definition of what a step does. Runs and searches both use it.
//!
//! A state of the whole system is a short row of numbers. A [`Stepper`] turns one row into the next
//! by looking numbers up, and so can work on many threads. What it cannot look up it reports as a
//! gap, and only filling a gap calls the user's code.

mod acts;
mod inboxes;
mod learn;
mod numbers;
mod stepper;

pub(crate) use self::acts::{Act, Faults, Move, members};
pub(crate) use self::inboxes::Packet;
pub(crate) use self::numbers::{
    Effect, End, Gap, Local, Monitors, Numbers, Phase, Trigger, column,
};
pub(crate) use self::stepper::{After, Stepper};
use crate::Error;
use crate::table::Table;

/// A move, and the state that it leads to unless it ends the run.
pub(crate) type Successor = (Move, Result<Row, End>);

/// A state of the whole system.
pub(crate) type Row = smallvec::SmallVec<[u32; 24]>;

/// A protocol's numbers, with the table that fills their gaps.
pub(crate) struct Machine<'t, 'p> {
    pub(crate) numbers: Numbers,
    pub(crate) table: &'t mut Table<'p>,
    stepper: Stepper,
}

impl<'t, 'p> Machine<'t, 'p> {
    pub(crate) fn new(table: &'t mut Table<'p>) -> Self {
        Self {
            numbers: Numbers::new(table.description.clone()),
            table,
            stepper: Stepper::default(),
        }
    }

    pub(crate) fn learn(&mut self, gaps: &[Gap]) -> Result<(), Error> {
        self.numbers.learn(gaps, self.table)
    }

    /// What can happen in `row` at no cost.
    pub(crate) fn free_acts(&self, row: &[u32], faults: Faults) -> Vec<Act> {
        let mut acts = Vec::new();
        self.numbers.free_acts(row, faults, 0, |act| acts.push(act));
        acts
    }

    /// The faults that can strike in `row`.
    pub(crate) fn fault_acts(&self, row: &[u32], faults: Faults) -> Vec<Act> {
        let mut acts = Vec::new();
        self.numbers.fault_acts(row, faults, |act| acts.push(act));
        acts
    }

    /// Each way for `act` to happen in `row`, interrupted too where `faults` allow that.
    pub(crate) fn ways(
        &mut self,
        row: &[u32],
        act: Act,
        faults: Faults,
    ) -> Result<Vec<Successor>, Error> {
        self.collect(|stepper, numbers, found| {
            let mut keep = |taken, after: Result<&mut After, End>| found.push((taken, copy(after)));
            stepper.whole(numbers, row, act, &mut keep);
            stepper.cut(numbers, row, act, faults, &mut keep);
        })
    }

    /// Every move from `row` that costs `cost` faults.
    pub(crate) fn successors(
        &mut self,
        row: &[u32],
        faults: Faults,
        cost: u32,
    ) -> Result<Vec<Successor>, Error> {
        self.collect(|stepper, numbers, found| {
            stepper.each_move(numbers, row, (faults, cost, 0), |taken, after| {
                found.push((taken, copy(after)))
            });
        })
    }

    /// Runs `job` until it meets no gap.
    fn collect(
        &mut self,
        job: impl Fn(&mut Stepper, &Numbers, &mut Vec<Successor>),
    ) -> Result<Vec<Successor>, Error> {
        loop {
            let mut found = Vec::new();
            job(&mut self.stepper, &self.numbers, &mut found);
            if self.stepper.gaps.is_empty() {
                return Ok(found);
            }
            let gaps = std::mem::take(&mut self.stepper.gaps);
            self.learn(&gaps)?;
        }
    }
}

fn copy(after: Result<&mut After, End>) -> Result<Row, End> {
    after.map(|after| Row::from_slice(&after.row))
}
