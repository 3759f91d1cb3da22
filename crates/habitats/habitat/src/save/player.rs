//! The one execution of a command: it checks the stored advances, and then makes new ones.

use crewlab_audit::Watcher;
use crewlab_engine::Recorder;
use crewlab_experiment::{Fault, Limits, Tick, ValidExperiment};
use crewlab_platonik::Evidence;
use crewlab_save::History;

use super::wire::{self, Setup};
use super::{Error, Pending, SaveStatus};
use crate::HabitatRun;

/// What a replay does besides running.
#[derive(Clone, Copy, Debug)]
pub(super) struct Duties {
    pub(super) keeps_frames: bool,
    pub(super) audits: bool,
}

pub(super) struct Player<'a> {
    setup: &'a Setup,
    run: HabitatRun,
    observers: (Option<Recorder>, Option<Watcher<'a>>),
    /// How many advances are done.
    advances: usize,
    /// The tick at which the last of them left the run, and whether it was then over. A look at
    /// the past takes the run beyond this, into the next advance.
    rest: (Tick, bool),
}

impl<'a> Player<'a> {
    pub(super) fn start(setup: &'a Setup, duties: Duties) -> Result<Self, Error> {
        let Setup { habitat, faults, .. } = setup;
        if duties.keeps_frames {
            check_fit(habitat.experiment(), faults)?;
        }
        let watcher = duties.audits.then(|| Watcher::new(habitat.experiment(), faults));
        let mut observers = (duties.keeps_frames.then(Recorder::default), watcher);
        let run = habitat.start_run(faults, &mut observers)?;
        let rest = (0, run.is_over());
        Ok(Self { setup, run, observers, advances: 0, rest })
    }

    pub(super) fn run(&self) -> &HabitatRun {
        &self.run
    }

    pub(super) fn into_run(self) -> HabitatRun {
        self.run
    }

    /// Refuses an advance that cannot come next.
    pub(super) fn admit(&self, until: Tick) -> Result<(), Error> {
        let ((tick, is_over), horizon) = (self.rest, self.setup.habitat.experiment().ticks);
        if is_over {
            Err(Error::Finished { tick })
        } else if until <= tick || until > horizon {
            Err(Error::UntilOutOfRange { until, tick, horizon })
        } else {
            Ok(())
        }
    }

    /// Makes an admitted advance, and gives its outcome.
    pub(super) fn advance(&mut self, until: Tick) -> Vec<u8> {
        self.run.advance(until, &mut self.observers);
        self.advances += 1;
        self.rest = (self.run.view().tick(), self.run.is_over());
        self.setup.outcome(&self.run)
    }

    /// Checks the stored advances until `count` are done.
    pub(super) fn follow(&mut self, history: &History, count: usize) -> Result<(), Error> {
        for index in self.advances..count {
            let until = self.admit_stored(history, index)?;
            if Some(&self.advance(until)[..]) != history.requests()[index].outcome() {
                let reason = format!("a replay to tick {until} gives another result");
                return Err(Error::untrue(2 * index as u64 + 2, reason));
            }
        }
        Ok(())
    }

    /// Checks all that is left of `history`, and gives its pending advance.
    pub(super) fn follow_all(&mut self, history: &History) -> Result<Option<Pending>, Error> {
        let count = completed(history);
        self.follow(history, count)?;
        self.audit()?;
        let Some(request) = history.pending() else { return Ok(None) };
        Ok(Some(Pending { id: request.id().clone(), until: self.admit_stored(history, count)? }))
    }

    /// Checks all that is left of `history`, and gives the save as it then stands.
    pub(super) fn finish(&mut self, history: &History) -> Result<SaveStatus, Error> {
        let pending = self.follow_all(history)?;
        Ok(self.save_status(pending))
    }

    /// Checks `history` as far as `tick`, which need not be one that it paused at.
    pub(super) fn follow_to(&mut self, history: &History, tick: Tick) -> Result<(), Error> {
        for index in self.advances..completed(history) {
            if self.admit_stored(history, index)? > tick {
                self.run.advance(tick, &mut self.observers);
                break;
            }
            self.follow(history, index + 1)?;
        }
        match self.run.view().tick() {
            reached if reached == tick => Ok(()),
            reached => Err(Error::TickNotReached { asked: tick, tick: reached }),
        }
    }

    fn audit(&self) -> Result<(), Error> {
        let Some(watcher) = &self.observers.1 else { return Ok(()) };
        watcher.check(self.run.view()).map_err(|violation| Error::Habitat(violation.into()))
    }

    /// The save as it stands after the advances that are done.
    pub(super) fn save_status(&self, pending: Option<Pending>) -> SaveStatus {
        let view = self.run.view();
        SaveStatus {
            revision: 2 * self.advances as u64 + u64::from(pending.is_some()),
            request_id: None,
            pending,
            habitat: self.setup.habitat.clone(),
            faults: self.setup.faults.clone(),
            status: view.is_over().then(|| view.status()),
            service: view.service(),
            costs: view.costs(),
            state: view.snapshot(),
            report: self.run.report(),
            highlights: self.run.highlights(),
            events_digest: self.run.events_digest(),
            receipt: self.run.receipt(),
            evidence: self.evidence(),
        }
    }

    /// Every frame so far, if they are being kept.
    pub(super) fn evidence(&self) -> Option<Evidence> {
        Some(Evidence::new(self.observers.0.as_ref()?, self.run.view()))
    }

    fn admit_stored(&self, history: &History, index: usize) -> Result<Tick, Error> {
        let until = wire::until(history, index)?;
        self.admit(until).map_err(|refusal| Error::untrue(2 * index as u64 + 1, refusal))?;
        Ok(until)
    }
}

/// How many advances of `history` are done.
pub(super) fn completed(history: &History) -> usize {
    (history.revision() / 2) as usize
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
