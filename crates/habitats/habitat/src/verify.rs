//! Holding a stranger's receipt to one audited replay.

use crewlab_audit::Watcher;
use crewlab_engine::Observer;
use crewlab_experiment::Fault;
use crewlab_receipt::Receipt;

use crate::{Error, Habitat, HabitatRun};

/// Replays `receipt` once, with the auditor attached, and gives the finished run.
///
/// # Errors
/// When it is no habitat's, asks for too long a run, or claims anything that the replay does not
/// give. To allow any length, use [`Habitat::of_receipt`] and [`Habitat::replay`].
pub fn verify(receipt: &Receipt) -> Result<HabitatRun, Error> {
    let habitat = Habitat::of_receipt(receipt)?;
    habitat.check_length()?;
    habitat.replay(receipt, &mut ())
}

impl Habitat {
    /// The habitat that `receipt` speaks of. Nothing runs.
    ///
    /// # Errors
    /// When it is no habitat's, or as [`from_bytes`](Self::from_bytes).
    pub fn of_receipt(receipt: &Receipt) -> Result<Self, Error> {
        if receipt.model() != Self::MODEL {
            return Err(Error::OtherModel { model: receipt.model().to_owned() });
        }
        Self::from_bytes(receipt.input())
    }

    /// As [`verify`], however long it takes, for the receipt that this habitat was read from.
    ///
    /// # Errors
    /// When the replay breaks a law, or differs from the claim.
    pub fn replay(
        &self,
        receipt: &Receipt,
        observer: &mut impl Observer,
    ) -> Result<HabitatRun, Error> {
        let faults: Vec<Fault> = receipt.schedule()?;
        // The auditor trusts the faults that it is given.
        self.experiment().check_schedule(&faults)?;
        let mut auditor = Watcher::new(self.experiment(), &faults);
        let run = self.run_through(&faults, &mut (&mut auditor, observer))?;
        auditor.check(run.view())?;
        run.confirm(receipt)?;
        Ok(run)
    }
}
