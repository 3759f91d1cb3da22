//! Replaying a recorded trace.

use crewlab_audit::audit_result;
use crewlab_engine::{Engine, Observer, Recorder, State};
use crewlab_experiment::ValidExperiment;
use crewlab_trace::{Frame, RunResult};

use crate::Refusal;

/// A trace whose labels, hashes and laws are in order, and that only a fresh run can still refute.
#[derive(Debug)]
#[must_use = "nothing is verified until it is replayed"]
pub struct Claim<'a> {
    engine: Engine,
    result: &'a RunResult,
}

impl<'a> Claim<'a> {
    pub(crate) fn new(
        experiment: &ValidExperiment,
        result: &'a RunResult,
    ) -> Result<Self, Refusal> {
        audit_result(experiment, &[], result)?;
        Ok(Self { engine: Engine::new(experiment), result })
    }

    /// The engine that will replay it.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Runs once, showing `observer` everything, and gives the state at the trace's last frame. It
    /// stops at the first frame that differs, so it takes time in proportion to the trace.
    ///
    /// # Errors
    /// [`Refusal::Differs`]. What `observer` saw is then not evidence of anything.
    pub fn replay(&self, observer: &mut impl Observer) -> Result<State, Refusal> {
        let mut observers = (Recorder::default(), observer);
        let mut state = self.engine.start(&mut observers);
        let differs = |path: &str| Refusal::Differs { path: format!("result.{path}") };
        for (at, recorded) in self.result.frames.iter().enumerate() {
            if at > 0 {
                self.engine.step(&mut state, &mut observers);
            }
            let fresh = observers.0.take_frames().pop().ok_or_else(|| differs("frames"))?;
            if let Some(key) = frame_difference(recorded, &fresh) {
                return Err(differs(&format!("frames[{at}].{key}")));
            }
        }
        if self.result.frames.is_empty() || !self.engine.is_over(&state) {
            return Err(differs("frames"));
        }
        let fresh = observers.0.into_result(self.engine.view(&state));
        summary_difference(self.result, &fresh).map_or(Ok(state), |key| Err(differs(key)))
    }
}

/// The first of the listed fields that differs. The pattern makes the list complete.
macro_rules! first_difference {
    ($recorded:ident, $record:ident { $($field:ident),* $(; $skipped:ident)? } = $fresh:ident) => {{
        let $record { $($field,)* $($skipped: _)? } = $fresh;
        [$((stringify!($field), *$field == $recorded.$field)),*]
            .into_iter()
            .find_map(|(key, is_same)| (!is_same).then_some(key))
    }};
}

fn frame_difference(recorded: &Frame, fresh: &Frame) -> Option<&'static str> {
    first_difference!(
        recorded,
        Frame { tick, complete, events, signals, activations, state, costs } = fresh
    )
}

fn summary_difference(recorded: &RunResult, fresh: &RunResult) -> Option<&'static str> {
    first_difference!(
        recorded,
        RunResult { protocol, status, ticks_completed, initial_sparks, costs, outcome, final_state; frames } = fresh
    )
}
