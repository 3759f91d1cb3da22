//! Starting a new save from the past of another.

use std::path::Path;

use crewlab_experiment::{Fault, Tick};
use crewlab_model::Report;
use crewlab_receipt::Receipt;
use crewlab_save::{Driver, Journal};

use super::player::{check_fit, status_at};
use super::saves::open;
use super::wire::{self, Setup};
use super::{Error, SaveStatus, Saves};

const REQUEST_ID: &str = "branch";

impl Saves {
    /// Makes a save in `to` that stands where the one in `from` stood at `tick`, and leaves that
    /// one alone. The branch has one advance, called `branch`, or none at tick 0.
    ///
    /// Faults before `tick` have struck, and stay. `later` replaces the rest; `None` keeps them.
    /// It may also be a whole schedule whose faults before `tick` are those that struck.
    ///
    /// # Errors
    /// The save has not reached `tick`; `later` does not fit the world, or changes the past; or
    /// `to` holds anything but this branch.
    pub fn branch(
        self,
        from: &Path,
        tick: Tick,
        later: Option<&[Fault]>,
        to: &Path,
    ) -> Result<SaveStatus, Error> {
        let (journal, setup) = open(from)?;
        let faults = match later {
            Some(later) => {
                setup.habitat.experiment().check_schedule(later).map_err(Error::Schedule)?;
                splice(&setup.faults, tick, later)?
            }
            None => setup.faults.clone(),
        };
        let (branch, mut branch_history) = Setup::new(&setup.habitat, &faults)?;
        if self.platonik {
            check_fit(setup.habitat.experiment(), &faults)?;
        }

        // The two runs are one up to `tick`, so the replay of the old serves for the new.
        let mut save = Driver::on_disk(journal, self.player(&setup)?);
        let mut saved = status_at(&mut save, tick)?;
        if tick > 0 {
            branch_history.begin(REQUEST_ID.parse()?, wire::command(tick))?;
            branch_history.complete(branch.outcome(&save.player.run))?;
        }
        saved.revision = branch_history.revision();
        saved.receipt = saved.receipt.map(|receipt| under(&faults, &receipt, &saved.report));
        saved.faults = faults;
        save.replay()?;
        Journal::create(to, branch_history)?;
        Ok(saved)
    }
}

fn splice(old: &[Fault], tick: Tick, new: &[Fault]) -> Result<Vec<Fault>, Error> {
    let past = |faults: &[Fault]| -> Vec<Fault> {
        faults.iter().copied().filter(|fault| fault.tick() < tick).collect()
    };
    match (past(old), past(new)) {
        (struck, claimed) if claimed.is_empty() => Ok([&struck, new].concat()),
        (struck, claimed) if claimed == struck => Ok(new.to_vec()),
        _ => Err(Error::FaultInThePast { tick }),
    }
}

/// The receipt of a run that ended before the faults in which two schedules differ.
fn under(faults: &[Fault], receipt: &Receipt, report: &Report) -> Receipt {
    let (input, points) = (receipt.input().to_vec(), receipt.points().to_vec());
    Receipt::new(receipt.model(), input, faults, report, points).expect("a fault has a JSON form")
}
