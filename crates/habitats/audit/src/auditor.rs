//! The audit of a run, one tick at a time.

use crewlab_experiment::{Event, Fault, Tick, ValidExperiment};
use crewlab_trace::{Costs, Failure, Frame, RunResult, Service, Snapshot, Status, protocol};

use crate::law::{Checked, require, same, same_list};
use crate::log::TickLog;
use crate::shadow::Shadow;
use crate::{Law, Violation, turns, work};

/// Audits the full trace of a finished run: every log, every state, and the summary.
///
/// # Errors
/// The first law that it breaks.
pub fn audit_result(
    experiment: &ValidExperiment,
    schedule: &[Fault],
    result: &RunResult,
) -> Result<(), Violation> {
    let mut auditor = Auditor::new(experiment, schedule);
    result.frames.iter().try_for_each(|frame| auditor.frame(frame))?;
    auditor.finish(result.status, result.outcome)?;
    auditor.located(auditor.check_totals(result))
}

/// Follows one run from tick 0. After a violation it repeats that violation, whatever it is shown.
#[derive(Debug)]
pub struct Auditor<'a> {
    experiment: &'a ValidExperiment,
    shadow: Shadow<'a>,
    /// The events still to come, the next one last.
    events: Vec<Event>,
    /// The last tick shown, and whether it was complete.
    last: Option<(Tick, bool)>,
    costs: Costs,
    status: Status,
    violation: Option<Violation>,
}

impl<'a> Auditor<'a> {
    /// An auditor for a run of `experiment` under `schedule`.
    pub fn new(experiment: &'a ValidExperiment, schedule: &'a [Fault]) -> Self {
        let mut events = experiment.events.clone();
        events.sort_by_key(|event| event.tick);
        events.reverse();
        Self {
            experiment,
            shadow: Shadow::new(experiment, schedule),
            events,
            last: None,
            costs: Costs::default(),
            status: Status::Complete,
            violation: None,
        }
    }

    /// Checks the logs of the next tick, and moves the shadow by them.
    pub(crate) fn tick(&mut self, log: TickLog<'_>) -> Result<(), Violation> {
        self.located(Ok(()))?;
        let due = self.last.map_or(0, |(tick, _)| tick + 1);
        let checked = self.check_tick(due, &log).map_err(|breach| breach.at(due));
        self.violation = checked.clone().err();
        checked
    }

    /// Checks a claimed state against the shadow as the last tick left it, before that tick's
    /// faults. This takes time in proportion to the world, so a long run may show only its last.
    pub(crate) fn state(&self, claimed: &Snapshot) -> Result<(), Violation> {
        self.located(self.shadow.compare(claimed))
    }

    /// Checks the next frame: its logs, then its state.
    ///
    /// # Errors
    /// The first law that it breaks.
    pub fn frame(&mut self, frame: &Frame) -> Result<(), Violation> {
        let Frame { tick, complete, ref events, ref signals, ref activations, ref costs, .. } =
            *frame;
        self.tick(TickLog { tick, complete, events, signals, activations, costs })?;
        self.state(&frame.state)
    }

    /// Checks that the run is over, and that it ended as claimed.
    pub(crate) fn finish(&self, status: Status, service: Service) -> Result<(), Violation> {
        self.located(self.check_ending(status, service))
    }

    fn located(&self, checked: Checked) -> Result<(), Violation> {
        match &self.violation {
            Some(violation) => Err(violation.clone()),
            None => checked.map_err(|breach| breach.at(self.last.map_or(0, |(tick, _)| tick))),
        }
    }

    fn check_tick(&mut self, due: Tick, log: &TickLog<'_>) -> Checked {
        same(Law::Frames, "the number of the tick", log.tick, due)?;
        require!(Law::Frames, due <= self.experiment.ticks, "it lies past the horizon");
        require!(Law::Frames, self.status != Status::FuelExhausted, "the run had already ended");
        work::check(self.experiment, &self.costs, log)?;
        if due == 0 {
            let is_quiet =
                log.events.is_empty() && log.signals.is_empty() && log.activations.is_empty();
            require!(Law::Frames, is_quiet, "something is logged while the world is loading");
        } else {
            self.follow(log)?;
        }
        if !log.complete {
            self.status = Status::FuelExhausted;
        }
        (self.last, self.costs) = (Some((due, log.complete)), *log.costs);
        Ok(())
    }

    /// Moves the shadow through the phases of a tick. An incomplete tick stops in some phase, and
    /// its logs say where: a later phase may then log nothing.
    fn follow(&mut self, log: &TickLog<'_>) -> Checked {
        let entries_max = if log.complete { usize::MAX } else { log.signals.len() };
        self.shadow.begin(log.tick);
        let mut is_going = self.shadow.expire(entries_max);
        is_going = self.follow_events(log, is_going)? && self.shadow.settle(entries_max);
        require!(
            Law::Signals,
            is_going || log.activations.is_empty(),
            "cells act before every event and signal of the tick is dealt with"
        );
        is_going &= turns::follow(self.experiment, &mut self.shadow, log)?;
        same_list(Law::Signals, "the signal log", log.signals, self.shadow.signal_log())?;

        let (copied, paid) = (self.shadow.bytes_copied(), log.costs.copying - self.costs.copying);
        require!(Law::Work, copied <= paid, "{copied} bytes were copied, and {paid} paid for");
        let drains = log.costs.draining - self.costs.draining;
        require!(
            Law::Beacons,
            is_going || drains == 0,
            "beacons drain before all cells have acted"
        );
        self.shadow.drain(log.complete, drains)?;
        if log.activations.iter().any(|turn| turn.error == Some(Failure::ActivationLimit)) {
            self.status = Status::ActivationLimit;
        }
        Ok(())
    }

    /// Whether the tick got through its events.
    fn follow_events(&mut self, log: &TickLog<'_>, is_going: bool) -> Checked<bool> {
        for claimed in log.events {
            let due = self.events.pop_if(|event| is_going && event.tick == log.tick);
            same(Law::Events, "the next event", Some(*claimed), due.map(|event| event.event))?;
            self.shadow.apply(*claimed);
        }
        let skipped = self.events.last().filter(|event| event.tick == log.tick);
        require!(Law::Events, !log.complete || skipped.is_none(), "it leaves out {skipped:?}");
        Ok(is_going && skipped.is_none())
    }

    fn check_ending(&self, status: Status, service: Service) -> Checked {
        let is_over =
            self.last.is_some_and(|(tick, complete)| tick == self.experiment.ticks || !complete);
        require!(Law::Frames, is_over, "the run ends early, with no fuel stop");
        same(Law::Summary, "the status", status, self.status)?;
        let (all_beacons_positive, quotas_met) = self.shadow.service();
        let passed = all_beacons_positive && quotas_met && self.status == Status::Complete;
        // The shadow only ever moves sparks from one place to another.
        let lawful = Service { all_beacons_positive, quotas_met, conserved: true, passed };
        same(Law::Summary, "the outcome", service, lawful)
    }

    fn check_totals(&self, result: &RunResult) -> Checked {
        let completed = result.frames.iter().skip(1).filter(|frame| frame.complete).count();
        let sparks = self.experiment.sparks().count();
        same(Law::Summary, "`protocol`", &result.protocol, &protocol(self.experiment.version))?;
        same(Law::Summary, "`ticks_completed`", result.ticks_completed as usize, completed)?;
        same(Law::Summary, "`initial_sparks`", result.initial_sparks as usize, sparks)?;
        same(Law::Summary, "`costs`", result.costs, self.costs)?;
        let is_last = result.frames.last().is_some_and(|last| last.state == result.final_state);
        require!(Law::Summary, is_last, "the final state is not that of the last frame");
        Ok(())
    }
}
