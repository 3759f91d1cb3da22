//! The one execution of a command: it checks the stored advances, and then makes new ones.

use crewlab_audit::Watcher;
use crewlab_engine::Recorder;
use crewlab_experiment::{Fault, Limits, Tick, ValidExperiment};
use crewlab_platonik::Evidence;
use crewlab_save::{Driver, Player};

use super::wire::{self, Setup};
use super::{Error, Pending, SaveStatus};
use crate::HabitatRun;

/// What a replay does besides running.
#[derive(Clone, Copy, Debug)]
pub(super) struct Duties {
    pub(super) keeps_frames: bool,
    pub(super) audits: bool,
}

/// A saved habitat. An intent only names a tick, and the run goes there when it is completed.
pub(super) struct Live<'a> {
    setup: &'a Setup,
    pub(super) run: HabitatRun,
    observers: (Option<Recorder>, Option<Watcher<'a>>),
    /// The tick that the latest intent asked for.
    pub(super) until: Tick,
}

impl<'a> Live<'a> {
    pub(super) fn start(setup: &'a Setup, duties: Duties) -> Result<Self, Error> {
        let Setup { habitat, faults, .. } = setup;
        if duties.keeps_frames {
            check_fit(habitat.experiment(), faults)?;
        }
        let watcher = duties.audits.then(|| Watcher::new(habitat.experiment(), faults));
        let mut observers = (duties.keeps_frames.then(Recorder::default), watcher);
        let run = habitat.start_run(faults, &mut observers)?;
        Ok(Self { setup, run, observers, until: 0 })
    }

    /// Takes the intent of an advance, unless it cannot come next.
    pub(super) fn intend(&mut self, until: Tick) -> Result<(), Error> {
        let (tick, horizon) = (self.run.view().tick(), self.setup.habitat.experiment().ticks);
        if self.run.is_over() {
            return Err(Error::Finished { tick });
        } else if until <= tick || until > horizon {
            return Err(Error::UntilOutOfRange { until, tick, horizon });
        }
        self.until = until;
        Ok(())
    }

    /// Every frame so far, if they are being kept.
    pub(super) fn evidence(&self) -> Option<Evidence> {
        Some(Evidence::new(self.observers.0.as_ref()?, self.run.view()))
    }
}

impl Player for Live<'_> {
    type Error = Error;

    fn begin(&mut self, command: &[u8]) -> Result<(), String> {
        let until = wire::until(command).ok_or("its command is not an advance")?;
        self.intend(until).map_err(|refusal| refusal.to_string())
    }

    fn complete(&mut self) -> Vec<u8> {
        self.run.advance(self.until, &mut self.observers);
        self.setup.outcome(&self.run)
    }

    fn confirm(&self) -> Result<(), Error> {
        let Some(watcher) = &self.observers.1 else { return Ok(()) };
        watcher.check(self.run.view()).map_err(|violation| Error::Habitat(violation.into()))
    }
}

/// The save as it stands where its replay has come to.
pub(super) fn status(save: &Driver<Live<'_>>) -> SaveStatus {
    let Live { setup, run, until, .. } = &save.player;
    let (view, pending) = (run.view(), save.request().filter(|_| save.revision() % 2 == 1));
    SaveStatus {
        revision: save.revision(),
        request_id: None,
        pending: pending.map(|request| Pending { id: request.id().clone(), until: *until }),
        habitat: setup.habitat.clone(),
        faults: setup.faults.clone(),
        status: view.is_over().then(|| view.status()),
        service: view.service(),
        costs: view.costs(),
        state: view.snapshot(),
        report: run.report(),
        highlights: run.highlights(),
        events_digest: run.events_digest(),
        receipt: run.receipt(),
        evidence: save.player.evidence(),
    }
}

/// As [`status`], as the answer to the request that brought it there.
pub(super) fn answer(save: &Driver<Live<'_>>) -> SaveStatus {
    let id = save.request().map_or("init", |request| request.id().as_str());
    SaveStatus { request_id: Some(id.to_owned()), ..status(save) }
}

/// Checks all that is left of the history, and gives the save as it then stands.
pub(super) fn finish(save: &mut Driver<Live<'_>>) -> Result<SaveStatus, Error> {
    save.replay().map(|()| status(save))
}

/// Replays as far as `tick`, which need not be one that the save paused at, and gives how it stood.
pub(super) fn status_at(save: &mut Driver<Live<'_>>, tick: Tick) -> Result<SaveStatus, Error> {
    let completed = save.history().revision() & !1;
    while save.revision() < completed && save.player.run.view().tick() < tick {
        save.step()?;
        if save.player.until > tick {
            save.player.run.advance(tick, &mut save.player.observers);
            break;
        }
        save.step()?;
    }
    match save.player.run.view().tick() {
        reached if reached != tick => Err(Error::TickNotReached { asked: tick, tick: reached }),
        _ => Ok(SaveStatus { revision: save.revision() & !1, pending: None, ..status(save) }),
    }
}

/// Refuses a run whose frames Platonik could not have made.
pub(super) fn check_fit(experiment: &ValidExperiment, faults: &[Fault]) -> Result<(), Error> {
    if !faults.is_empty() {
        return Err(beyond("it has faults".into()));
    }
    let validated = experiment.to_experiment().validate(Limits::PLATONIK);
    validated.map(drop).map_err(|problems| beyond(problems.0[0].to_string()))
}

pub(super) fn beyond(reason: String) -> Error {
    Error::BeyondPlatonik { reason }
}
