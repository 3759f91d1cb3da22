//! Saved habitats: the commands of [`Saves`] that start from a user's files.

use std::path::Path;

use crewlab_experiment::{Names, Tick, ValidExperiment};
use crewlab_grade::Contract;
use crewlab_platonik::{Bundle, Grade, GradeHeader};
use crewlab_save::SaveError;
use crewlab_source::{Source, display_name};
use crewlab_worldfile::World;

pub use crewlab_habitat::save::{LogEntry, Saves, Standing};

use super::worlds;
use super::{Habitat, platonik};
use crate::form::Form;
use crate::input::example_name;
use crate::{Error, Kind, Options, Result, Schedule};

/// Makes a save of the world or experiment in `file`.
///
/// # Errors
/// Those of [`open`](super::open) and [`Saves::init`].
pub fn init(
    saves: Saves,
    directory: &Path,
    file: &Path,
    options: &Options,
    schedule: &Schedule,
) -> Result<Standing> {
    let is_world = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let trial = if saves.platonik && !is_world && example_name(file).is_none() {
        Habitat::new(platonik::world(file, options)?)?.trial
    } else {
        super::open(file, options)?
    };
    Ok(saves.init(directory, &trial, &Habitat::of_trial(&trial).faults(schedule)?)?)
}

/// The save under `contract`, a file or the name of a built-in one. If `saves` speaks Platonik,
/// also Platonik's grade.
///
/// # Errors
/// Those of [`Saves::grade`]; or the contract cannot be read.
pub fn grade(saves: Saves, directory: &Path, contract: &str) -> Result<(Standing, Option<Grade>)> {
    let (standing, run) = saves.grade(directory, |own| {
        let world =
            World::new(own.experiment().clone(), own.names().clone(), own.contract().clone());
        worlds::read_contract(&world, contract)
    })?;
    let grade = standing.evidence.as_ref().map(|evidence| {
        let header = GradeHeader::of_evidence(run.trial().experiment(), evidence);
        Grade::new(
            header,
            &run.trial().contract().mission,
            run.record(),
            &run.outcomes(),
            run.view(),
        )
    });
    let grade = grade.transpose()?;
    Ok((standing, grade))
}

/// As [`Saves::branch`], with the later faults in a file.
///
/// # Errors
/// As that.
pub fn branch(
    saves: Saves,
    from: &Path,
    tick: Tick,
    later: Option<&Schedule>,
    to: &Path,
) -> Result<Standing> {
    let faults = match later {
        Some(later) => Some(later.habitat_faults(&saves.trial(from)?)?),
        None => None,
    };
    Ok(saves.branch(from, tick, faults.as_deref(), to)?)
}

/// Imports `file`: our bundle, bare or in an [`Envelope`](crate::Envelope), or Platonik's. That one holds no
/// contract, and takes the one of `options`.
///
/// # Errors
/// Those of [`Saves::import`]; or the file cannot be read, or is none of these.
pub fn import(saves: Saves, file: &Path, directory: &Path, options: &Options) -> Result<Standing> {
    let imported = || match read_export(file, saves)? {
        Export::Ours(_) if options.contract.is_some() => {
            let hint = "import it as it is; `habitat status --contract` grades it by another";
            Err(Error::usage("this bundle has a contract of its own", hint))
        }
        Export::Ours(bundle) => Ok(saves.import(&bundle, directory)?),
        Export::Platonik(bundle) => {
            let experiment = bundle.experiment.clone().validate(Default::default())?;
            Ok(saves.import_platonik(&bundle, contract_for(experiment, options)?, directory)?)
        }
    };
    imported().map_err(|error| {
        // Platonik's codes stay as they are.
        let takes = |form| {
            saves.platonik || matches!(form, Form::Bundle(Kind::Habitat) | Form::PlatonikBundle)
        };
        error.in_file(&display_name(file)).mistaking(file, "a habitat's bundle", takes)
    })
}

enum Export {
    Ours(Vec<u8>),
    Platonik(Box<Bundle>),
}

fn read_export(file: &Path, saves: Saves) -> Result<Export> {
    let bytes = crewlab_source::read(file)?;
    if let Some(bundle) = crate::saves::unwrapped(&bytes) {
        return Ok(Export::Ours(bundle?.into_owned()));
    }
    // Platonik reads nothing but its own bundle, and has its own words for what is not one.
    let unknown =
        |problem| if saves.platonik { problem } else { Error::from(SaveError::NotABundle) };
    let source = Source::decode(display_name(file), &bytes).map_err(|it| unknown(it.into()))?;
    drop(bytes);
    match Bundle::from_json(&source) {
        Ok(bundle) => Ok(Export::Platonik(Box::new(bundle))),
        Err(problem) if source.text().contains("-bundle-v") => Err(problem.into()),
        Err(problem) => Err(unknown(problem.into())),
    }
}

/// The same refusal by one of [`Saves`]. If that found no habitat's save at `path`, it now says what
/// is there and which command takes it.
pub fn redirect(error: Error, path: &Path) -> Error {
    if !matches!(error.code(), "not_a_save" | "wrong_save_kind") {
        return error;
    }
    error.mistaking(path, "a habitat's save", |form| form == Form::Save(Kind::Habitat))
}

/// The contract of an experiment that came with none.
fn contract_for(experiment: ValidExperiment, options: &Options) -> Result<Contract> {
    let world = World::new(experiment, Names::default(), Contract::default());
    let named = options.contract.as_ref().map(|name| worlds::read_contract(&world, name));
    named.unwrap_or(Ok(world.contract))
}
