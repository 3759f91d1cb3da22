//! Integrity probes: forged files, with every hash recomputed, that must still be refused.
//!
//! They are made in Platonik's formats, which store every frame and so have the most to forge.

use crewlab_experiment::{Limits, Tick};
use crewlab_habitat::Habitat;
use crewlab_habitat::save::{self, Saves};
use crewlab_model::Digest;
use crewlab_platonik::{Bundle, Checkpoint, Evidence, Leg, Receipt, Recording};
use crewlab_source::Source;

use crate::Error;
use crate::entry::{Finding, Probed};
use crate::forgery::Forgery;
use crate::roles::Roles;
use crate::trajectory::{Route, scratch};

/// The true receipt of a route, and its true export at its first restore.
pub(crate) struct Originals {
    habitat: Habitat,
    export: Bundle,
    finished: Evidence,
}

impl Originals {
    /// What making them takes.
    pub(crate) const EXECUTIONS: u64 = 1;
    /// What [`check_accepted`](Self::check_accepted) takes.
    pub(crate) const ACCEPTANCE_EXECUTIONS: u64 = 2;

    pub(crate) fn of(route: &Route) -> Self {
        let experiment = route.habitat.experiment();
        let mut recording = Recording::start(experiment);
        let start = recording.evidence();
        let mut reach = |until| {
            recording.advance(until);
            recording.evidence()
        };
        let before_restore = route
            .cuts
            .iter()
            .filter(|&cut| route.restores.first().is_some_and(|restore| cut <= restore));
        let legs = before_restore.map(|&until| Leg {
            request_id: format!("leg-{until}"),
            until,
            reached: Some(reach(until)),
        });
        let export = Bundle { experiment: experiment.to_experiment(), start, legs: legs.collect() };
        Self { habitat: route.habitat.clone(), export, finished: reach(Tick::MAX) }
    }

    /// Adds one to `executions` if the forgery gets as far as a replay.
    pub(crate) fn probe(&self, forgery: &Forgery, executions: &mut u64) -> Result<Finding, Error> {
        let forge = |edit: Option<&Forgery>| {
            if forgery.is_of_export() { self.export(edit) } else { self.receipt(edit) }
        };
        let forged = match forge(Some(forgery)) {
            Ok(forged) if Ok(&forged) != forge(None).as_ref() => forged,
            Ok(_) => return Ok(Finding::Refused("this forgery changes nothing".to_owned())),
            Err(why) => return Ok(Finding::Refused(why)),
        };
        let refused = if forgery.is_of_export() {
            self.is_import_refused(&forged, executions)?
        } else {
            is_receipt_refused(&forged, executions)
        };
        Ok(Finding::Probe(Probed { forgery: Digest::of(&forged), refused }))
    }

    pub(crate) fn check_accepted(&self, executions: &mut u64) -> Result<(), Error> {
        let (receipt, export) =
            (self.receipt(None).map_err(Error::Step)?, self.export(None).map_err(Error::Step)?);
        if is_receipt_refused(&receipt, executions)
            || self.is_import_refused(&export, executions)?
        {
            return Err(Error::Step(
                "the files are refused even before they are forged".to_owned(),
            ));
        }
        Ok(())
    }

    fn receipt(&self, forgery: Option<&Forgery>) -> Result<Vec<u8>, String> {
        let Evidence::Finished(mut result) = self.finished.clone() else {
            return Err("the run has not ended".to_owned());
        };
        let mut experiment = self.export.experiment.clone();
        if let Some(forgery) = forgery {
            forgery.apply(&Roles::of(&self.habitat), &mut experiment, &mut result.frames)?;
        }
        if let Some(last) = result.frames.last() {
            result.final_state = last.state.clone();
        }
        Ok(Receipt::new(experiment, *result).to_bytes())
    }

    fn export(&self, forgery: Option<&Forgery>) -> Result<Vec<u8>, String> {
        let mut export = self.export.clone();
        let Some(Evidence::Paused(checkpoint)) =
            export.legs.last_mut().and_then(|leg| leg.reached.as_mut())
        else {
            return Err("the run is over by its first restore".to_owned());
        };
        let Checkpoint { mut experiment, mut frames, .. } = (**checkpoint).clone();
        if let Some(forgery) = forgery {
            forgery.apply(&Roles::of(&self.habitat), &mut experiment, &mut frames)?;
        }
        **checkpoint = Checkpoint::new(experiment, frames);
        Ok(export.to_bytes())
    }

    /// A refusal that leaves anything behind does not count.
    fn is_import_refused(&self, file: &[u8], executions: &mut u64) -> Result<bool, Error> {
        let scratch = scratch()?;
        let destination = scratch.path().join("imported");
        let Ok(bundle) = Bundle::from_json(&Source::decode("export", file)?) else {
            return Ok(true);
        };
        let imported = Saves::default().import_platonik(
            &bundle,
            self.habitat.contract().clone(),
            &destination,
        );
        *executions += u64::from(!matches!(imported, Err(save::Error::Habitat(_))));
        Ok(imported.is_err() && !destination.exists())
    }
}

fn is_receipt_refused(file: &[u8], executions: &mut u64) -> bool {
    let receipt = Source::decode("receipt", file).and_then(|source| Receipt::from_json(&source));
    let claim = receipt.as_ref().ok().and_then(|receipt| receipt.claim(Limits::CREWLAB).ok());
    *executions += u64::from(claim.is_some());
    claim.is_none_or(|claim| claim.replay(&mut ()).is_err())
}
