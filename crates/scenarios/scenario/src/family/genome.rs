//! Genomes, from files and to files.

use std::path::Path;
use std::sync::Arc;

use crewlab_family::{Options, Result, Schedule};
use crewlab_model::Outcome;
use crewlab_source::{Source, display_name};
use serde::Serialize;
use serde_json::json;

use super::ScenarioSubject;
use crate::{Challenge, DECISIONS_AGREE, Genome};

/// One genome tried on a scenario, and on controls that are meant to resist it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Challenges {
    /// The genome.
    pub genome_id: String,
    /// Whether it reproduces in the scenario and every control holds.
    pub success: bool,
    /// The result in the scenario.
    pub primary: Challenge,
    /// The result in each control.
    pub controls: Vec<Challenge>,
}

impl Challenges {
    /// The worst result in any of the scenarios: `Fail` if the genome breaks one.
    pub fn outcome(&self) -> Outcome {
        Outcome::worst(self.controls.iter().chain([&self.primary]).map(|one| one.outcome))
    }
}

/// The genome of a `schedule` that fails `verdict` in the `scenario` that was opened from `path`. With no `verdict`, it
/// is that of a wrong decision or, if there is none, of the first failure.
///
/// # Errors
/// When the schedule does not fail.
pub fn extract(
    scenario: &ScenarioSubject,
    (path, options): (&Path, &Options),
    schedule: &Schedule,
    verdict: Option<&str>,
) -> Result<Genome> {
    let failed = scenario.with_run(schedule, |run| {
        let failures = run.findings().into_iter().filter(|one| one.verdict.result == Outcome::Fail);
        failures.map(|one| one.verdict.id).min_by_key(|id| id != DECISIONS_AGREE)
    })?;
    let verdict = verdict.or(failed.as_deref()).unwrap_or(DECISIONS_AGREE);
    let genome = Genome::extract(&scenario.model, &schedule.parse()?, verdict);
    let mut genome = genome.map_err(|problem| problem.in_file(schedule.source.name()))?;
    genome.origin["scenario_path"] = json!(display_name(path));
    genome.origin["invariants_path"] = json!(options.path("invariants").map(display_name));
    Ok(genome)
}

/// Tries `genome`, which was read from `source`, on the scenario `primary` and on each of `controls`.
///
/// # Errors
/// When the genome is not valid.
pub fn challenge(
    (genome, source): (Genome, Source),
    primary: &ScenarioSubject,
    controls: &[Arc<ScenarioSubject>],
) -> Result<Challenges> {
    let try_on =
        |it: &ScenarioSubject| genome.challenge(&it.model).map_err(|why| source.locate_json(why));
    let primary = try_on(primary)?;
    let controls: Vec<Challenge> =
        controls.iter().map(|it| try_on(it)).collect::<Result<_, _>>()?;
    let success =
        primary.reproduced && controls.iter().all(|control| control.outcome == Outcome::Pass);
    Ok(Challenges { genome_id: genome.id, success, primary, controls })
}
