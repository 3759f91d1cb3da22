//! The tolerance that a study can demand of its candidates.

use crewlab_experiment::{Fault, Kind, LinkId};
use crewlab_explore::{Exploration, Limits};
use crewlab_habitat::{Bounds, Trial};
use crewlab_model::{Outcome, Verdict};

use crate::Error;
use crate::protocol::Tolerance;
use crate::record::Proof;
use crate::roles::Cast;

/// A search starts the engine a few times, and once more for each schedule that it shrinks or confirms.
pub(crate) const EXECUTIONS_MAX: u64 = 256;

pub(crate) fn attempt(trial: &Trial, tolerance: &Tolerance) -> Result<Proof, Error> {
    let found = explore(trial, tolerance)?;
    let counterexample =
        found.counterexamples.first().map(|least| serde_json::json!(least.schedule));
    Ok(Proof { proved: found.outcome() == Outcome::Pass, counterexample })
}

/// The same, for an author who wants to know why.
pub(crate) fn verdict(trial: &Trial, tolerance: &Tolerance) -> Result<Verdict, Error> {
    let found = explore(trial, tolerance)?;
    let explanation = match found.counterexamples.first() {
        Some(least) => {
            let faults: Vec<String> =
                least.schedule.iter().map(|fault| trial.describe(fault)).collect();
            format!("`{}` fails if {}", least.verdict, faults.join(", and "))
        }
        None if found.outcome() == Outcome::Pass => {
            "no faults within the study's bounds break it".to_owned()
        }
        None => "the search could not settle it".to_owned(),
    };
    Ok(Verdict::new("tolerance", found.outcome(), explanation))
}

fn explore(trial: &Trial, tolerance: &Tolerance) -> Result<Exploration<Fault>, Error> {
    // Executions are counted by thread, and no clock may decide who is eligible.
    trial.prove(&tolerance.bounds(trial)?, &Limits::default().threads(1)).map_err(Error::input)
}

impl Tolerance {
    pub(crate) fn bounds(&self, case: &Trial) -> Result<Bounds, Error> {
        let mut bounds = Bounds::new(self.kinds.clone(), self.max_faults);
        bounds.max_delay = self.max_delay.unwrap_or(bounds.max_delay);
        for role in &self.links {
            bounds.links.extend(
                Cast::of(case).ids(Kind::Link, role).map_err(Error::Step)?.into_iter().map(LinkId),
            );
        }
        Ok(bounds)
    }
}
