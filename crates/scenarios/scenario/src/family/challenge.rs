//! The check that carries a failure to other scenarios.

use crewlab_family::gate::{Claim, Job, is_reporters, sha256};
use crewlab_family::{Family, Result};
use crewlab_model::Outcome;
use crewlab_source::Diagnostic;
use serde_json::json;

use super::gate::admit;
use super::{ScenarioSubject, Scenarios};
use crate::Genome;

/// The claim that a genome breaks each scenario that it should, and none that should resist it.
///
/// # Errors
/// When a file cannot be read, or is not what the policy says.
pub fn check_genome(job: &Job, claim: &mut Claim) -> Result<()> {
    let Job { check, stage, .. } = job;
    let source = stage.input(check.task().1)?.source;
    let genome: Genome = source.json()?;
    claim.inputs.insert("genome".into(), sha256(source.text()));
    let invariants = check.invariants.as_ref().map(|path| stage.path(path)).transpose()?;
    let options = job.options.clone().with("invariants", invariants);

    let susceptible = check.reproduces_on.iter().map(|file| (file, true));
    let mut results = Vec::new();
    for (file, should) in susceptible.chain(check.resisted_by.iter().map(|file| (file, false))) {
        let input = stage.input(file)?;
        if !Scenarios.claims(&input) {
            let message = format!("a genome applies to a scenario, and {file} is none");
            return Err(Diagnostic::error("invalid_policy", message).into());
        }
        let model = &ScenarioSubject::read(&input, &options)?.model;
        // A rule that never changes its mind resists every genome.
        if !should && is_reporters(file) {
            admit(job, file, model, claim)?.require(job, model, claim);
        }
        let tried = genome.challenge(model)?;
        claim.inputs.insert(file.clone(), sha256(input.source.text()));
        claim.inputs.insert("invariants".into(), sha256(model.declared().to_json()));
        // A genome is not reproduced on what fails without it either, and that is no resistance.
        let is_as_claimed = if should { tried.reproduced } else { tried.outcome == Outcome::Pass };
        if !is_as_claimed {
            let code = if should { "not_reproduced" } else { "not_resisted" };
            claim.object(Outcome::Fail, code, format!("{file}: {}", tried.explanation));
        }
        results.push(json!({
            "scenario_id": tried.scenario_id,
            "reproduced": tried.reproduced,
            "counterexample_digest": tried.counterexample_digest,
        }));
    }
    let (broken, resisted) = (check.reproduces_on.len(), check.resisted_by.len());
    claim.explanation = format!("scenarios that it breaks: {broken}; that resist it: {resisted}");
    claim.note("genome_id", genome.id);
    claim.note("challenges", results);
    claim.assumptions.push("model: the scenario stands for the real system".to_owned());
    Ok(())
}
