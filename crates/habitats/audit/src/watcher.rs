//! Auditing a run as it happens. This file alone names the engine, and only to listen to it.

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{EventBody, Fault, ValidExperiment};
use crewlab_trace::{Activation, Signal, SignalEntry, SignalOutcome};

use crate::log::TickLog;
use crate::{Auditor, Violation};

/// An [`Auditor`] as an [`Observer`]. It holds the logs of one tick at a time.
///
/// It does not listen to what the engine says of faults, so an engine that applies one wrongly is
/// caught when the run and the shadow part.
#[derive(Debug)]
pub struct Watcher<'a> {
    auditor: Auditor<'a>,
    events: Vec<EventBody>,
    signals: Vec<SignalEntry>,
    activations: Vec<Activation>,
}

impl<'a> Watcher<'a> {
    /// A watcher for a run of `experiment` under `schedule`. Attach it from tick 0.
    pub fn new(experiment: &'a ValidExperiment, schedule: &'a [Fault]) -> Self {
        let auditor = Auditor::new(experiment, schedule);
        Self { auditor, events: Vec::new(), signals: Vec::new(), activations: Vec::new() }
    }

    /// The result of the audit: of every tick so far, of the state `reached`, and of how the run
    /// ended if it has. The run may be paused, and go on afterwards.
    ///
    /// # Errors
    /// The first law that the run broke.
    pub fn check(&self, reached: View<'_>) -> Result<(), Violation> {
        self.auditor.state(&reached.snapshot())?;
        if reached.is_over() {
            self.auditor.finish(reached.status(), reached.service())?;
        }
        Ok(())
    }
}

impl Observer for Watcher<'_> {
    #[inline]
    fn event(&mut self, event: &EventBody) {
        self.events.push(*event);
    }

    #[inline]
    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        self.signals.push(SignalEntry { signal: *signal, outcome });
    }

    #[inline]
    fn activation(&mut self, activation: &Activation, _: Effect, _: View<'_>) {
        self.activations.push(*activation);
    }

    fn tick_ended(&mut self, view: View<'_>) {
        // The auditor keeps a violation, and `check` reports it.
        let _ = self.auditor.tick(TickLog {
            tick: view.tick(),
            complete: view.is_complete(),
            events: &self.events,
            signals: &self.signals,
            activations: &self.activations,
            costs: &view.costs(),
        });
        self.events.clear();
        self.signals.clear();
        self.activations.clear();
    }
}
