//! From a file and its options to a world.

use std::collections::BTreeMap;
use std::path::Path;

use crewlab_experiment::{Limits, Names, ValidExperiment};
use crewlab_family::{FileKind, Input, Options, Result, unknown_extension};
use crewlab_grade::{Contract, Mission};
use crewlab_source::{Diagnostic, Source, suggest};
use crewlab_worldfile::World;

use super::experiments;
use crate::{Habitat, Submission};

/// Reads a world file or a Platonik experiment, then applies `--contract` and `--programs`.
/// `limits` bound an experiment in JSON.
pub(crate) fn open(input: &Input, options: &Options, limits: Limits) -> Result<World> {
    let mut world = match input.extension().as_str() {
        "toml" => World::load(&input.source, loader(input, options))?,
        "json" => {
            let (bare, contract) = experiments::split(&input.source)?.unzip();
            let source = bare.as_ref().unwrap_or(&input.source);
            let experiment = ValidExperiment::from_json(source, limits)?;
            World::new(experiment, Names::default(), contract.unwrap_or_default())
        }
        "rules" => return Err(FileKind::Programs.in_place_of("a world", "invalid_input").into()),
        _ => return Err(unknown_extension(input)),
    };
    world.contract = contract(&world, options)?;
    match options.path("programs") {
        Some(path) => with_submission(world, &options.host.read(path)?),
        None => Ok(world),
    }
}

/// The world of a habitat that was not read from a file.
pub(crate) fn of_habitat(habitat: &Habitat) -> World {
    World::new(habitat.experiment().clone(), habitat.names().clone(), habitat.contract().clone())
}

/// The contract of an experiment that came with none.
pub(crate) fn contract_for(experiment: ValidExperiment, options: &Options) -> Result<Contract> {
    contract(&World::new(experiment, Names::default(), Contract::default()), options)
}

fn with_submission(world: World, input: &Input) -> Result<World> {
    let source = &input.source;
    if input.extension() != "json" {
        return Ok(world.with_programs(source)?);
    }
    let changed = Submission::from_json(source)?.apply(
        &world.experiment,
        &world.contract.mission,
        &world.names,
    );
    let changed = changed.map_err(|problems| source.locate_each_json(problems))?;
    Ok(world.with_experiment(changed))
}

/// The text of a world with the files that it names folded in.
pub(crate) fn standalone(input: &Input, options: &Options) -> Result<String> {
    match input.extension().as_str() {
        "toml" => Ok(crewlab_worldfile::standalone(&input.source, loader(input, options))?),
        _ => Ok(input.source.text().to_owned()),
    }
}

/// The contract that `--contract` names: a built-in one, over the world's own roles where it has
/// them, or a file. With no such flag, the world's own.
pub(crate) fn contract(world: &World, options: &Options) -> Result<Contract> {
    let Some(name) = &options.text("contract") else { return Ok(world.contract.clone()) };
    if let Some(mission) = world.contract.mission.renamed(&name.to_lowercase()) {
        return Ok(Contract::new(mission));
    }
    let path = Path::new(name);
    if path.extension().is_none() && name != "-" {
        return Err(Diagnostic::error(
            "unknown_contract",
            format!("there is no contract called `{name}`"),
        )
        .with_hint(format!(
            "name a .toml or .json file, or {}",
            suggest(name, Mission::NAMES.iter().copied())
        ))
        .into());
    }
    let input = options.host.read(path)?;
    // Grading by service alone would pass nearly any crew.
    if input.source.text().lines().map(str::trim).all(|it| it.is_empty() || it.starts_with('#')) {
        return Err(Diagnostic::error("invalid_input", "this declares no contract and no promise")
            .with_hint("declare one, or give `--contract service` to ask for neither")
            .in_file(input.source.name())
            .into());
    }
    match input.extension().as_str() {
        "toml" => Ok(world.read_contract(&input.source, loader(&input, options))?),
        _ => Ok(input.source.json()?),
    }
}

/// Finds each file from the one that names it, on disk or among the built-in ones.
fn loader(
    input: &Input,
    options: &Options,
) -> impl FnMut(&Source, &str) -> Result<Source, Diagnostic> {
    let mut opened = BTreeMap::from([(input.source.name().to_owned(), input.clone())]);
    move |from, name| {
        let found = options.host.read_beside(&opened[from.name()], name)?;
        let source = found.source.clone();
        opened.insert(source.name().to_owned(), found);
        Ok(source)
    }
}
