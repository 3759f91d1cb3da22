//! From any path to the run that it stands for: a receipt, a save, a proof, or a file to run.

use std::path::Path;

use crewlab_save::{History, Journal, SaveError, bundle_in};
use crewlab_source::display_name;

use crate::{
    Case, Crewlab, Error, FileKind, Input, Options, PROOF_MAGIC, Proof, Receipt, Result, RunSoFar,
    Save, Schedule, command_of, example_name, files,
};

/// What [`Crewlab::verify`] has confirmed.
pub enum Verified {
    /// A receipt, and its replay.
    Receipt(Box<Case>),
    /// A save or a bundle, paused or finished.
    Save(Box<dyn Save>),
    /// A search, made again.
    Proof(Box<Proof>),
}

pub(crate) enum Found {
    Stored(Verified),
    Input(Input),
}

impl Crewlab {
    /// Replays a receipt (ours or Platonik's), a save, a bundle or a proof from anyone.
    ///
    /// # Errors
    /// When it is none of these, is damaged, or claims anything that the replay does not give.
    pub fn verify(&self, path: impl AsRef<Path>, options: &Options) -> Result<Verified> {
        let path = path.as_ref();
        let refusal = match self.find(path, options) {
            Ok(Found::Stored(verified)) => return Ok(verified),
            Err(error) if error.code() != "invalid_encoding" => error,
            Ok(Found::Input(_)) | Err(_) => {
                Error::from(crewlab_receipt::Error::NotAReceipt).in_file(&display_name(path))
            }
        };
        // A file to run keeps the hint that says how to make its receipt.
        Err(self.explain(refusal, path, "a receipt", is_run))
    }

    /// The run that a path stands for: a receipt, a save or a bundle is [verified](Self::verify), and
    /// anything else is [opened](Self::open) and run under `schedule`.
    ///
    /// # Errors
    /// Those of either; when a stored run is given another schedule; or for a paused habitat.
    pub fn play(
        &self,
        path: impl AsRef<Path>,
        options: &Options,
        schedule: Schedule,
    ) -> Result<Case> {
        self.played(path.as_ref(), options, schedule, |save| save.case())
    }

    /// As [`play`](Self::play), and takes a paused habitat too.
    ///
    /// # Errors
    /// As that.
    pub fn play_so_far(
        &self,
        path: &Path,
        options: &Options,
        faults: Schedule,
    ) -> Result<RunSoFar> {
        self.played(path, options, faults, |save| save.so_far())
    }

    fn played<T: From<Case>>(
        &self,
        path: &Path,
        options: &Options,
        schedule: Schedule,
        of_save: impl FnOnce(&dyn Save) -> Result<T>,
    ) -> Result<T> {
        let played = self.find(path, options).and_then(|found| match found {
            Found::Input(input) => Case::new(self.0.open(&input, options)?, schedule).map(T::from),
            Found::Stored(Verified::Proof(proof)) => {
                Case::new(proof.subject, schedule).map(T::from)
            }
            _ if !schedule.is_empty() => Err(Error::fixed_by_record("--schedule")),
            Found::Stored(Verified::Receipt(case)) => Ok(T::from(*case)),
            Found::Stored(Verified::Save(save)) => of_save(&*save),
        });
        played.map_err(|error| {
            let error = self.explain_flags(error, options).in_file(&display_name(path));
            self.explain(error, path, "a run", is_run)
        })
    }

    pub(crate) fn find(&self, path: &Path, options: &Options) -> Result<Found> {
        if example_name(path).or(command_of(path)).is_some() {
            return Ok(Found::Input(options.host.read(path)?));
        }
        if path.is_dir() {
            options.refuse_changes("a save")?;
            return self.replay_save(&Journal::read(path)?.to_bundle(), options);
        }
        let found = self.find_in(path, crewlab_source::read(path)?, options);
        found.map_err(|error| error.in_file(&display_name(path)))
    }

    fn find_in(&self, path: &Path, bytes: Vec<u8>, options: &Options) -> Result<Found> {
        let replayed = |case| Found::Stored(Verified::Receipt(Box::new(case)));
        if Receipt::is_receipt(&bytes) {
            let receipt = Receipt::from_bytes(&bytes)?;
            drop(bytes);
            return self.0.replay(&receipt, options).map(replayed);
        }
        if let Some(bundle) = bundle_in(&bytes).transpose()? {
            options.refuse_changes("a bundle")?;
            return self.replay_save(&bundle, options);
        }
        let mut provers = self.0.families().filter(|_| bytes.starts_with(PROOF_MAGIC));
        if let Some((kind, proof)) =
            provers.find_map(|it| Some((it.kind(), it.verify_proof(&bytes, options)?)))
        {
            self.0.check(options, kind)?;
            return Ok(Found::Stored(Verified::Proof(Box::new(proof?))));
        }
        let input = files::decode(path, &bytes)?;
        drop(bytes);
        let mut families = self.0.families();
        match families.find_map(|it| Some((it.kind(), it.replay_foreign(&input, options)?))) {
            Some((kind, case)) => self.0.check(options, kind).and(case).map(replayed),
            None => Ok(Found::Input(input)),
        }
    }

    fn replay_save(&self, bundle: &[u8], options: &Options) -> Result<Found> {
        let kind = History::kind_of(bundle)?;
        let family = self.0.families().find(|family| family.kind().save == Some(&*kind));
        // The first family that has saves words the refusal of any other kind.
        let family = family.or(self.0.families().find(|family| family.kind().save.is_some()));
        let save = family.ok_or(SaveError::NotABundle)?.replay_save(bundle, options)?;
        Ok(Found::Stored(Verified::Save(save)))
    }
}

/// Whether a file of this kind stands for a run.
pub(crate) fn is_run(kind: FileKind) -> bool {
    kind.is_replayable() || kind.is_model() || kind == FileKind::Proof
}
