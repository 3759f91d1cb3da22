//! Trying programs on the training cases, at no cost in slots.

use crewlab_habitat::Habitat;
use crewlab_model::{Outcome, Verdict};
use serde::Serialize;

use crate::entry::Submission;
use crate::plan::Plan;
use crate::protocol::Arm;
use crate::{Error, proof};

/// What [`Study::practice`](crate::Study::practice) found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Practice {
    /// The arm whose rules the programs obey.
    pub arm: String,
    /// Whether every verdict passed on every training case.
    pub passed: bool,
    /// The total, which selection minimises.
    pub training_work: u64,
    /// What breaks a tie.
    pub program_bytes: u64,
    /// Each training case.
    pub cases: Vec<PracticeCase>,
}

/// One case of a [`Practice`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PracticeCase {
    /// The case.
    pub case: String,
    /// What it cost.
    pub work: u64,
    /// Its verdicts, and `tolerance` if the study demands one.
    pub verdicts: Vec<Verdict>,
}

impl Plan {
    /// A run of each training case, and a proof if one is demanded. A proof counts as one run, so that
    /// an entrant knows the price beforehand.
    pub(crate) fn practice_runs_max(&self) -> u64 {
        self.protocol.training.len() as u64 * (1 + u64::from(self.protocol.tolerance.is_some()))
    }

    /// The size of `submission`, and each training case with its programs put in. Nothing runs.
    pub(crate) fn fit(
        &self,
        arm: &Arm,
        submission: &Submission,
    ) -> Result<(u64, Vec<Habitat>), Error> {
        let (candidate, programs) = submission.validate(self, arm, 1)?;
        let cases = self.protocol.training.iter().map(|case| programs.put_in(&self.cases[case]));
        Ok((candidate.program_bytes(), cases.collect::<Result<_, _>>()?))
    }

    /// Adds what it takes to `runs`.
    pub(crate) fn practice(
        &self,
        arm: &Arm,
        submission: &Submission,
        runs: &mut u64,
    ) -> Result<Practice, Error> {
        let (program_bytes, habitats) = self.fit(arm, submission)?;
        let mut cases = Vec::new();
        for (case, habitat) in self.protocol.training.iter().zip(habitats) {
            let run = habitat.run_through(&[], &mut ()).map_err(Error::input)?;
            *runs += 1;
            let mut report = run.report();
            if let Some(tolerance) = &self.protocol.tolerance
                && report.outcome() == Outcome::Pass
            {
                *runs += 1;
                report.verdicts.push(proof::verdict(&habitat, tolerance)?);
            }
            cases.push(PracticeCase {
                case: case.clone(),
                work: run.view().work(),
                verdicts: report.verdicts,
            });
        }
        let results = cases.iter().flat_map(|case| &case.verdicts).map(|verdict| verdict.result);
        Ok(Practice {
            arm: arm.name.clone(),
            passed: Outcome::worst(results) == Outcome::Pass,
            training_work: cases.iter().fold(0, |sum, case| sum.saturating_add(case.work)),
            program_bytes,
            cases,
        })
    }
}
