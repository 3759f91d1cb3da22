//! Genomes, from files and to files.

use std::path::Path;

use crewlab_model::Outcome;
use crewlab_scenario::{Challenge, DECISIONS_AGREE, Genome};
use crewlab_source::{Source, display_name};
use serde::Serialize;
use serde_json::json;

use super::{drill_of, with_run};
use crate::form::Form;
use crate::{Error, Options, Result, Schedule};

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

/// The genome of a `schedule` that fails `verdict` in the scenario at `path`. With no `verdict`, it
/// is that of a wrong decision or, if there is none, of the first failure.
///
/// # Errors
/// When the file is not a scenario, or the schedule does not fail.
pub fn extract(
    path: impl AsRef<Path>,
    options: &Options,
    schedule: &Schedule,
    verdict: Option<&str>,
) -> Result<Genome> {
    let subject = crate::open(&path, options)?;
    let drill = drill_of(&subject)?;
    let failed = with_run(drill, schedule, |run| {
        let failures = run.findings().into_iter().filter(|one| one.verdict.result == Outcome::Fail);
        failures.map(|one| one.verdict.id).min_by_key(|id| id != DECISIONS_AGREE)
    })?;
    let verdict = verdict.or(failed.as_deref()).unwrap_or(DECISIONS_AGREE);
    let genome = Genome::extract(drill, &schedule.parse()?, verdict);
    let mut genome = genome.map_err(|problem| problem.in_file(schedule.source.name()))?;
    genome.origin["scenario_path"] = json!(display_name(path.as_ref()));
    genome.origin["invariants_path"] = json!(options.invariants.as_deref().map(display_name));
    Ok(genome)
}

/// Tries the genome in the file `genome` on the scenario `primary` and on each of `controls`.
///
/// # Errors
/// When a file cannot be read, or is not what it should be.
pub fn challenge(
    genome: &Path,
    primary: &Path,
    controls: &[impl AsRef<Path>],
    options: &Options,
) -> Result<Challenges> {
    let read = || Source::read(genome).and_then(|source| Ok((source.json::<Genome>()?, source)));
    let (genome, source) = read().map_err(|problem| {
        Error::from(problem).mistaking(genome, "a genome", |form| form == Form::Genome)
    })?;
    let try_on = |path: &Path| -> Result<Challenge> {
        let subject = crate::open(path, options)?;
        Ok(genome.challenge(drill_of(&subject)?).map_err(|problem| source.locate_json(problem))?)
    };
    let primary = try_on(primary)?;
    let controls: Vec<Challenge> =
        controls.iter().map(|path| try_on(path.as_ref())).collect::<Result<_>>()?;
    let success =
        primary.reproduced && controls.iter().all(|control| control.outcome == Outcome::Pass);
    Ok(Challenges { genome_id: genome.id, success, primary, controls })
}
