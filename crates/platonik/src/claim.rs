//! Replaying a recorded trace.

use crewlab_audit::{Auditor, audit_result};
use crewlab_engine::{Engine, Observer, Recorder, State};
use crewlab_experiment::{Experiment, Limits, ValidExperiment};
use crewlab_trace::{Frame, RunResult};

use crate::{Hash, Refusal};

/// A trace whose labels, hashes and laws are in order, and that only a fresh run can still refute.
#[derive(Debug)]
#[must_use = "nothing is verified until it is replayed"]
pub struct Claim<'a> {
    engine: Engine,
    frames: &'a [Frame],
    /// `None` for a checkpoint.
    result: Option<&'a RunResult>,
}

impl<'a> Claim<'a> {
    pub(crate) fn finished(
        experiment: &ValidExperiment,
        result: &'a RunResult,
    ) -> Result<Self, Refusal> {
        audit_result(experiment, &[], result)?;
        Ok(Self { engine: Engine::new(experiment), frames: &result.frames, result: Some(result) })
    }

    pub(crate) fn paused(
        experiment: &ValidExperiment,
        frames: &'a [Frame],
    ) -> Result<Self, Refusal> {
        let is_early = (1..=experiment.ticks as usize).contains(&frames.len());
        if !is_early || !frames.iter().all(|frame| frame.complete) {
            return Err(Refusal::NotAPause);
        }
        let mut auditor = Auditor::new(experiment, &[]);
        frames.iter().try_for_each(|frame| auditor.frame(frame))?;
        Ok(Self { engine: Engine::new(experiment), frames, result: None })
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
        let prefix = if self.result.is_some() { "result." } else { "" };
        let differs = |path: &str| Refusal::Differs { path: format!("{prefix}{path}") };
        for (at, recorded) in self.frames.iter().enumerate() {
            if at > 0 {
                self.engine.step(&mut state, &mut observers);
            }
            let fresh = observers.0.take_frames().pop().ok_or_else(|| differs("frames"))?;
            if let Some(key) = frame_difference(recorded, &fresh) {
                return Err(differs(&format!("frames[{at}].{key}")));
            }
        }
        let Some(recorded) = self.result else { return Ok(state) };
        if self.frames.is_empty() || !self.engine.is_over(&state) {
            return Err(differs("frames"));
        }
        let fresh = observers.0.into_result(self.engine.view(&state));
        summary_difference(recorded, &fresh).map_or(Ok(state), |key| Err(differs(key)))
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

pub(crate) fn check_label(key: &'static str, found: &str, expected: &str) -> Result<(), Refusal> {
    if found == expected {
        Ok(())
    } else {
        Err(Refusal::Label { key, expected: expected.to_owned() })
    }
}

pub(crate) fn check_hash(
    key: &'static str,
    found: Hash,
    covered: &(impl serde::Serialize + ?Sized),
) -> Result<(), Refusal> {
    if found == Hash::of(covered) { Ok(()) } else { Err(Refusal::Hash { key }) }
}

pub(crate) fn check_experiment(
    experiment: &Experiment,
    hash: Hash,
    limits: Limits,
) -> Result<ValidExperiment, Refusal> {
    let valid = experiment.clone().validate(limits).map_err(Refusal::Experiment)?;
    check_hash("experiment_hash", hash, experiment)?;
    Ok(valid)
}
