//! The check that admits a study.

use crewlab_evidence::Claim;
use crewlab_model::Outcome;
use crewlab_study::Error::{NotAdmitted, Unfinished};
use serde_json::json;

use super::job::Job;
use crate::Result;

/// The claim that a study follows from its record, and passed. One that failed can be admitted too.
pub(super) fn admit(Job { check, stage, .. }: &Job, claim: &mut Claim) -> Result<()> {
    let admission = match crate::study::open(stage.file(check.task().1)?)?.admit() {
        Ok(admission) => admission,
        Err(refusal @ (NotAdmitted { .. } | Unfinished)) => {
            claim.object(Outcome::Fail, "study_not_admitted", refusal.to_string());
            return Ok(());
        }
        Err(other) => return Err(other.into()),
    };
    let (summary, receipts) = (admission.summary, admission.receipts);
    claim.inputs.insert("plan".into(), summary.plan.to_string());
    claim.inputs.insert("record".into(), admission.record.to_string());
    let winners = summary.arms.iter().map(|arm| (arm.name.clone(), json!(arm.selected)));
    claim.note("selected", winners.collect::<serde_json::Map<_, _>>());
    claim.explanation = format!("{} is admitted, from {receipts} receipts", summary.name);
    claim.assumptions.push("cases: those of the study, and no others".to_owned());
    if !summary.passed {
        claim.object(Outcome::Fail, "study_failed", "it is admitted, and did not pass");
    }
    Ok(())
}
