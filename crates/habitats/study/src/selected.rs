//! The programs that a slot holds, and a case with those that an arm selected.

use crewlab_habitat::Habitat;

use crate::entry::{Ruling, Stage};
use crate::findings::Findings;
use crate::plan::{Plan, Programs};
use crate::protocol::Variant;

impl Plan {
    /// As [`habitat`](Self::habitat), with the programs that `arm` selected.
    pub(crate) fn selected_habitat(
        &self,
        findings: &Findings<'_>,
        arm: Option<&str>,
        case: &str,
        variant: Option<&Variant>,
    ) -> Result<Habitat, String> {
        let Some(arm) = arm else { return self.habitat(case, None, variant) };
        let winner = findings.winner(arm).ok_or_else(|| format!("arm `{arm}` selected nothing"))?;
        self.habitat(case, Some(&self.programs(findings, arm, winner.sequence)?), variant)
    }

    /// The programs in a slot that was accepted.
    pub(crate) fn programs(
        &self,
        findings: &Findings<'_>,
        arm: &str,
        slot: u32,
    ) -> Result<Programs, String> {
        let submitted =
            findings.submitted(&Stage::Submission.of(arm).slot(slot)).ok_or("the slot is empty")?;
        if let Ruling::Rejected(reason) = &submitted.ruling {
            return Err(reason.clone());
        }
        let arm = self.protocol.arm(Some(arm)).map_err(|problem| problem.to_string())?;
        let (_, programs) = submitted
            .submission
            .validate(self, arm, slot)
            .map_err(|problems| problems.to_string())?;
        Ok(programs)
    }
}
