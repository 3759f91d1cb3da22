//! The tolerance that a study can demand of its candidates.

use crewlab_experiment::{Fault, Kind, LinkId};
use crewlab_explore::{Exploration, Limits};
use crewlab_habitat::{Bounded, Bounds, Habitat};
use crewlab_model::{Chain, Model, Outcome, Verdict};
use itertools::Itertools;

use crate::Error;
use crate::entry::Proof;
use crate::protocol::Tolerance;
use crate::roles::Roles;

/// A search starts the engine a few times, and once more for each schedule that it shrinks or confirms.
pub(crate) const EXECUTIONS_MAX: u64 = 256;

/// Adds what it takes to `executions`.
pub(crate) fn attempt(
    habitat: &Habitat,
    tolerance: &Tolerance,
    executions: &mut u64,
) -> Result<Proof, Error> {
    Ok(proof_of(&explore(habitat, tolerance, executions)?))
}

/// Repeats a `recorded` proof. Gives today's, and whether the two differ only because the first
/// release failed a deadline after the last tick, and proved a promise that a fault made vacuous.
pub(crate) fn repeat(
    habitat: &Habitat,
    tolerance: &Tolerance,
    recorded: &Proof,
    executions: &mut u64,
) -> Result<(Proof, bool), Error> {
    let found = explore(habitat, tolerance, executions)?;
    let is_older = recorded.unsettled.is_none() && !found.unsettled.is_empty();
    let was_failure = |verdict: &Verdict| verdict.result == Outcome::Fail || verdict.due.is_some();
    let mut held_then = || match &recorded.counterexample {
        Some(schedule) => {
            let faults = serde_json::from_value::<Vec<Fault>>(schedule.clone()).ok();
            let report = faults.and_then(|faults| habitat.run(&faults, &mut Chain::off()).ok());
            *executions += u64::from(report.is_some());
            !recorded.proved && report.is_some_and(|it| it.verdicts.iter().any(was_failure))
        }
        None => {
            let is_whole = found.stopped.is_none() && found.unmet().next().is_none();
            let owes = found.unsettled.iter().any(|open| open.due.is_some());
            found.failing.is_zero() && !owes && recorded.proved == is_whole
        }
    };
    Ok((proof_of(&found), is_older && held_then()))
}

fn proof_of(found: &Exploration<Fault>) -> Proof {
    let counterexample =
        found.counterexamples.first().map(|least| serde_json::json!(least.schedule));
    let unsettled = found.unsettled.first().map(|least| serde_json::json!(least.schedule));
    Proof { proved: found.outcome() == Outcome::Pass, counterexample, unsettled }
}

/// The same, for an author who wants to know why.
pub(crate) fn verdict(habitat: &Habitat, tolerance: &Tolerance) -> Result<Verdict, Error> {
    let found = explore(habitat, tolerance, &mut 0)?;
    let explanation = match found.counterexamples.first() {
        Some(least) => {
            let mut faults = least.schedule.iter().map(|fault| habitat.describe(fault));
            format!("`{}` fails if {}", least.verdict, faults.join(", and "))
        }
        None if found.outcome() == Outcome::Pass => {
            "no faults within the study's bounds break it".to_owned()
        }
        None => match found.unsettled.first() {
            Some(open) if open.story.is_empty() => open.explanation.clone(),
            Some(open) => format!("if {}, {}", open.story.join(", and "), open.explanation),
            None => "the search could not settle it".to_owned(),
        },
    };
    Ok(Verdict::new("tolerance", found.outcome(), explanation))
}

fn explore(
    habitat: &Habitat,
    tolerance: &Tolerance,
    executions: &mut u64,
) -> Result<Exploration<Fault>, Error> {
    let bounded = tolerance.bound(habitat)?;
    // Neither a clock nor a race between threads may change who is eligible, or at what charge.
    // Parts are searched together, since admission expects the very counterexample that was recorded.
    let found = bounded.explorer().limits(Limits::default().threads(1)).merge_states();
    *executions += bounded.executions();
    Ok(bounded.annotate(found.map_err(|error| Error::input(crewlab_habitat::Error::from(error)))?))
}

impl Tolerance {
    /// `case` with these faults open to it.
    pub(crate) fn bound(&self, case: &Habitat) -> Result<Bounded, Error> {
        let mut bounds = Bounds::new(self.kinds.clone(), self.max_faults);
        bounds.max_delay = self.max_delay.unwrap_or(bounds.max_delay);
        for role in &self.links {
            let ids = Roles::of(case).ids(Kind::Link, role).map_err(Error::Step)?;
            bounds.links.extend(ids.into_iter().map(LinkId));
        }
        case.within(&bounds).map_err(Error::input)
    }
}
