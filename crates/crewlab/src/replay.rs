//! From any path to the run that it stands for: a receipt, a save, a bundle, or a file to run.

use std::path::Path;

use crewlab_habitat::save::Standing;
use crewlab_receipt::Receipt;
use crewlab_source::{Diagnostic, display_name};

use crate::colony::Status;
use crate::form::Form;
use crate::input::{Input, example_name};
use crate::saves::{self, Saved};
use crate::{Case, Error, Options, Result, Schedule, Subject, family};

/// What [`verify`] has confirmed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Verified {
    /// A receipt, and its replay.
    Receipt(Box<Case>),
    /// A habitat's save or bundle, paused or finished.
    Habitat(Box<Standing>),
    /// A colony's save or bundle.
    Colony(Box<Status>),
}

/// Replays a receipt (ours or Platonik's), a save or a bundle from anyone, and grades the replay.
///
/// # Errors
/// When it is none of these, is damaged, or claims anything that the replay does not give.
pub fn verify(path: impl AsRef<Path>, options: &Options) -> Result<Verified> {
    let path = path.as_ref();
    let refusal = match read(path, options) {
        Ok(Found::Replayed(case)) => return Ok(Verified::Receipt(case)),
        Ok(Found::Saved(Saved::Habitat(standing))) => return Ok(Verified::Habitat(standing)),
        Ok(Found::Saved(Saved::Colony(live))) => {
            return Ok(Verified::Colony(Box::new(live.status())));
        }
        Err(error) if error.code() != "invalid_encoding" => error,
        Ok(Found::Input(_)) | Err(_) => {
            Error::from(crewlab_receipt::Error::NotAReceipt).in_file(&display_name(path))
        }
    };
    // A file to run keeps the hint that says how to make its receipt.
    Err(refusal.mistaking(path, "a receipt", |form| form.is_replayable() || form.is_model()))
}

/// The run that a path stands for: a receipt, a save or a bundle is [verified](verify), and
/// anything else is [opened](crate::open) and run under `schedule`.
///
/// # Errors
/// Those of either; when a stored run is given another schedule; or for a paused habitat.
pub fn play(path: impl AsRef<Path>, options: &Options, schedule: Schedule) -> Result<Case> {
    let path = path.as_ref();
    read(path, options).and_then(|found| found.play(options, schedule)).map_err(|error| {
        let takes = |form: Form| form.is_replayable() || form.is_model();
        error.in_file(&display_name(path)).mistaking(path, "a run", takes)
    })
}

pub(crate) enum Found {
    Replayed(Box<Case>),
    Saved(Saved),
    Input(Input),
}

pub(crate) fn read(path: &Path, options: &Options) -> Result<Found> {
    if example_name(path).is_some() {
        return Ok(Found::Input(Input::read(path)?));
    }
    if path.is_dir() {
        return Saved::of_directory(path, options).map(Found::Saved);
    }
    let bytes = crewlab_source::read(path)?;
    let replayed = |case| Found::Replayed(Box::new(case));
    let found = if Receipt::is_receipt(&bytes) {
        let receipt = Receipt::from_bytes(&bytes).map_err(Error::from);
        receipt.and_then(|receipt| Case::replay(&receipt, options)).map(replayed)
    } else if let Some(bundle) = saves::unwrapped(&bytes) {
        bundle.and_then(|bundle| Saved::of_bundle(&bundle, options)).map(Found::Saved)
    } else {
        let input = Input::decode(path, &bytes)?;
        drop(bytes);
        match family::all().find_map(|family| family.replay_foreign(&input, options)) {
            Some(case) => case.map(replayed),
            None => Ok(Found::Input(input)),
        }
    };
    found.map_err(|error| error.in_file(&display_name(path)))
}

impl Found {
    pub(crate) fn play(self, options: &Options, schedule: Schedule) -> Result<Case> {
        match self {
            Self::Input(input) => Case::new(Subject::of_input(&input, options)?, schedule),
            _ if !schedule.is_empty() => Err(Error::fixed_by_record("--schedule")),
            Self::Replayed(case) => Ok(*case),
            Self::Saved(Saved::Colony(live)) => live.case(),
            Self::Saved(Saved::Habitat(standing)) => match &standing.receipt {
                Some(receipt) => Case::replay(receipt, options),
                None => Err(paused(&standing).into()),
            },
        }
    }
}

fn paused(standing: &Standing) -> Diagnostic {
    let (tick, horizon) = (standing.tick(), standing.horizon());
    let message = format!("this is no whole run: it is paused at tick {tick} of {horizon}");
    Diagnostic::error("save_not_finished", message)
        .with_hint("`crewlab view` plays it so far, and `crewlab habitat status` shows any tick")
}
