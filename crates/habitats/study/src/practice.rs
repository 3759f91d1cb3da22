//! Trying programs on the training cases, at no cost in slots.

use crewlab_model::{Outcome, Verdict};
use serde::Serialize;

use crate::entry::{Finding, Intent, Stage};
use crate::plan::Programs;
use crate::{Error, Study, Submission, proof};

/// What [`Study::practice`] found.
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

impl Study {
    /// Checks a submission and runs the training cases, without spending a slot. An unfinished
    /// study counts the executions apart from its allowances.
    ///
    /// # Errors
    /// When the submission would be rejected.
    pub fn practice(&self, arm: Option<&str>, submission: &Submission) -> Result<Practice, Error> {
        let (protocol, arm) = (&self.plan.protocol, self.plan.protocol.arm(arm)?);
        let (entrant, programs) = submission.vet(&self.plan, arm, 1)?;
        let run_all = |executions: &mut u64| -> Result<Vec<PracticeCase>, Error> {
            *executions = 0;
            protocol
                .training
                .iter()
                .map(|case| self.practice_on(case, &programs, executions))
                .collect()
        };
        let mut cases = None;
        self.conduct(|procedure| {
            let each = 1 + protocol.tolerance.as_ref().map_or(0, |_| proof::EXECUTIONS_MAX);
            let intent = Intent {
                step: Stage::Try.of(&arm.name),
                plan: self.plan.digest,
                reserved: each * protocol.training.len() as u64,
            };
            let work = |executions: &mut u64| {
                run_all(executions).map(|ran| cases = Some(ran)).map(|()| Finding::Tried)
            };
            procedure.ledger.spend(intent, &protocol.allowances, work).map(drop)
        })?;
        // A finished study has no ledger to count them in.
        let cases = cases.map_or_else(|| run_all(&mut 0), Ok)?;
        let results = cases.iter().flat_map(|case| &case.verdicts).map(|verdict| verdict.result);
        Ok(Practice {
            arm: arm.name.clone(),
            passed: Outcome::worst(results) == Outcome::Pass,
            training_work: cases.iter().fold(0, |sum, case| sum.saturating_add(case.work)),
            program_bytes: entrant.program_bytes(),
            cases,
        })
    }

    fn practice_on(
        &self,
        case: &str,
        programs: &Programs,
        executions: &mut u64,
    ) -> Result<PracticeCase, Error> {
        let habitat = programs.put_in(&self.plan.cases[case])?;
        let run = habitat.run_through(&[], &mut ()).map_err(Error::input)?;
        *executions += 1;
        let mut report = run.report();
        if let Some(tolerance) = &self.plan.protocol.tolerance
            && report.outcome() == Outcome::Pass
        {
            report.verdicts.push(proof::verdict(&habitat, tolerance, executions)?);
        }
        Ok(PracticeCase {
            case: case.to_owned(),
            work: run.view().work(),
            verdicts: report.verdicts,
        })
    }
}
