//! The observer that keeps everything.

use std::mem::take;

use crewlab_experiment::EventBody;
use crewlab_trace::{Activation, Frame, RunResult, Signal, SignalEntry, SignalOutcome, protocol};

use crate::{Effect, Engine, Observer, Schedule, View};

/// Keeps a [`Frame`] for each tick. Its memory grows with the world times the ticks.
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    frames: Vec<Frame>,
    events: Vec<EventBody>,
    signals: Vec<SignalEntry>,
    activations: Vec<Activation>,
}

impl Recorder {
    /// The frames so far.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// Hands over the frames so far, and goes on with none.
    pub fn take_frames(&mut self) -> Vec<Frame> {
        take(&mut self.frames)
    }

    /// The result of the run that it saw, whose last state `end` shows.
    pub fn into_result(self, end: View<'_>) -> RunResult {
        RunResult {
            protocol: protocol(end.experiment().version),
            status: end.status(),
            ticks_completed: end.ticks_completed(),
            initial_sparks: end.engine.plan.layout.spark_count() as u32,
            costs: end.costs(),
            outcome: end.service(),
            frames: self.frames,
            final_state: end.snapshot(),
        }
    }
}

impl Observer for Recorder {
    fn event(&mut self, event: &EventBody) {
        self.events.push(*event);
    }

    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        self.signals.push(SignalEntry { signal: *signal, outcome });
    }

    fn activation(&mut self, activation: &Activation, _: Effect, _: View<'_>) {
        self.activations.push(*activation);
    }

    fn tick_ended(&mut self, view: View<'_>) {
        self.frames.push(Frame {
            tick: view.tick(),
            complete: view.is_complete(),
            events: take(&mut self.events),
            signals: take(&mut self.signals),
            activations: take(&mut self.activations),
            state: view.snapshot(),
            costs: view.costs(),
        });
    }
}

impl Engine {
    /// Runs from the start to the end, and keeps every frame.
    pub fn record(&self, schedule: &Schedule) -> RunResult {
        let mut recorder = Recorder::default();
        let end = self.run(schedule, &mut recorder);
        recorder.into_result(self.view(&end))
    }
}
