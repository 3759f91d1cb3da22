//! Saved habitats: the commands of [`Saves`] that start from a user's files.

use std::path::Path;
use std::sync::Arc;

use crewlab_experiment::Tick;
use crewlab_family::{
    Case, Error, Options, Page, Progress, Result, RunSoFar, Save, Schedule, Span,
};
use crewlab_platonik::{Bundle, Grade, GradeHeader};
use crewlab_save::SaveError;
use crewlab_source::{Diagnostic, Source, display_name};
use crewlab_view::RunView;

use super::worlds::{self, contract_for};
use super::{HabitatSubject, faults_of, platonik, receipts, replay};
use crate::save::{SaveStatus, Saves};
use crate::{Habitat, HabitatRun};

/// A habitat's save, with the replay that confirmed it.
#[derive(Debug)]
pub struct VerifiedSave {
    /// How it stands.
    pub status: SaveStatus,
    pub(super) run: HabitatRun,
}

impl Save for VerifiedSave {
    fn case(&self) -> Result<Case> {
        let (tick, horizon) = (self.status.tick(), self.status.horizon());
        let receipt = self.status.receipt.clone().ok_or_else(|| {
            let message = format!("this is no whole run: it is paused at tick {tick} of {horizon}");
            Diagnostic::error("save_not_finished", message).with_hint(
                "`crewlab view` plays it so far, and `crewlab habitat status` shows any tick",
            )
        })?;
        receipts::case(&self.run, receipt)
    }

    fn so_far(&self) -> Result<RunSoFar> {
        let saved = &self.status;
        if saved.is_finished() {
            return self.case().map(Into::into);
        }
        Ok(RunSoFar {
            subject: Arc::new(HabitatSubject::of_habitat(&saved.habitat).until(saved.tick())),
            schedule: Schedule::of(&saved.faults)?,
            progress: Progress::Paused { at: saved.tick().into(), report: saved.report.clone() },
        })
    }

    fn page(&self, title: &str, span: Span) -> Result<Page> {
        let saved = &self.status;
        let (tick, horizon) = (saved.tick(), saved.horizon());
        let replay = replay::replay(&saved.habitat, &saved.faults, span.until(tick.into())?)?;
        let summary = format!("a save, {} at tick {tick} of {horizon}", saved.phase());
        let mut run =
            RunView::new(replay, summary, &saved.report).with_highlights(&saved.highlights);
        if let Some(receipt) = &saved.receipt {
            run = run.with_receipt(&receipt.to_bytes());
        }
        Ok(Page::run(title, run, None))
    }
}

/// Makes a save of the habitat that `open` finds in `file`. If `saves` speaks Platonik, an
/// experiment is read as Platonik reads it.
///
/// # Errors
/// Those of reading the file, and of [`Saves::init`].
pub fn init(
    saves: Saves,
    directory: &Path,
    (file, options): (&Path, &Options),
    schedule: &Schedule,
    open: impl FnOnce(&Path, &Options) -> Result<Habitat>,
) -> Result<SaveStatus> {
    let habitat = if saves.platonik && !platonik::is_ours(file) {
        HabitatSubject::new(platonik::world(file, options)?)?.habitat
    } else {
        open(file, options)?
    };
    Ok(saves.init(directory, &habitat, &faults_of(schedule, &habitat)?)?)
}

/// The save under the contract of `options`. If `saves` speaks Platonik,
/// also Platonik's grade.
///
/// # Errors
/// Those of [`Saves::grade`]; or the contract cannot be read.
pub fn grade(
    saves: Saves,
    directory: &Path,
    options: &Options,
) -> Result<(SaveStatus, Option<Grade>)> {
    let (saved, run) =
        saves.grade(directory, |own| worlds::contract(&worlds::of_habitat(own), options))?;
    let header = |evidence| GradeHeader::of_evidence(run.habitat().experiment(), evidence);
    let grade = saved.evidence.as_ref().map(|it| platonik::grade(header(it), &run)).transpose()?;
    Ok((saved, grade))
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
) -> Result<SaveStatus> {
    let faults = match later {
        Some(later) => Some(faults_of(later, &saves.habitat(from)?)?),
        None => None,
    };
    Ok(saves.branch(from, tick, faults.as_deref(), to)?)
}

/// Imports `file`: our bundle, bare or in an [`Envelope`](crewlab_save::Envelope), or Platonik's. That one holds no
/// contract, and takes the one of `options`.
///
/// # Errors
/// Those of [`Saves::import`]; or the file cannot be read, or is none of these.
pub fn import(
    saves: Saves,
    file: &Path,
    directory: &Path,
    options: &Options,
) -> Result<SaveStatus> {
    let imported = || match read_export(file, saves)? {
        Export::Ours(_) if options.has("contract") => {
            let hint = "import it as it is; `habitat status --contract` grades it by another";
            Err(Error::usage("this bundle has a contract of its own", hint))
        }
        Export::Ours(bundle) => Ok(saves.import(&bundle, directory)?),
        Export::Platonik(bundle) => {
            let experiment = bundle.experiment.clone().validate(Default::default())?;
            Ok(saves.import_platonik(&bundle, contract_for(experiment, options)?, directory)?)
        }
    };
    imported().map_err(|error| error.in_file(&display_name(file)))
}

enum Export {
    Ours(Vec<u8>),
    Platonik(Box<Bundle>),
}

fn read_export(file: &Path, saves: Saves) -> Result<Export> {
    let bytes = crewlab_source::read(file)?;
    if let Some(bundle) = crewlab_save::bundle_in(&bytes) {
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
