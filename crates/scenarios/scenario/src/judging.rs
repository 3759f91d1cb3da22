//! A scenario as a [`Model`]: what the generic tools ask of a whole run.

use std::sync::Arc;

use crewlab_model::{Chain, Model, Outcome, Rejected, Report};
use itertools::Itertools;

use crate::decider::{Decider, Recorder, Transcript};
use crate::fault::{Intervention, Op, Params};
use crate::model::ScenarioModel;
use crate::search::bounds::Bounds;
use crate::search::reduced::Reduced;

impl Model for ScenarioModel {
    type Fault = Intervention;

    fn verdict_ids(&self) -> Vec<String> {
        self.invariants.iter().map(|invariant| invariant.id.clone()).collect()
    }

    fn horizon(&self) -> u64 {
        self.scenario.horizon_ns as u64
    }

    fn run(&self, schedule: &[Intervention], chain: &mut Chain) -> Result<Report, Rejected> {
        let run = self.play(schedule)?;
        run.record(chain);
        let roles = 0..self.scenario.roles.len();
        let deliveries = roles.map(|role| run.views.view(role).len() as u64).sum();
        let verdicts = run.findings().into_iter().map(|finding| finding.verdict).collect();
        Ok(Report::new(verdicts).with_costs([("deliveries", deliveries)]))
    }

    fn judge(&self, schedule: &[Intervention]) -> Result<Vec<Outcome>, Rejected> {
        let run = self.play(schedule)?;
        Ok(self.invariants.iter().map(|invariant| invariant.judge(&run)).collect())
    }

    fn faults(&self, schedule: &[Intervention]) -> Vec<Intervention> {
        Reduced::new(self, &Bounds::default()).faults(schedule)
    }

    fn milder(&self, fault: &Intervention) -> Vec<Intervention> {
        let count = fault.params.count.filter(|_| fault.op == Op::Duplicate).unwrap_or(0);
        let fewer = |count| Params { count: Some(count), ..fault.params.clone() };
        // Shrinking repeats, so steps that halve the way to `count` reach any number below it.
        let counts = (1..4).chain((1..u32::BITS).map(|halvings| count - (count >> halvings)));
        let counts = counts.filter(|&fewer| fewer < count).unique();
        counts.map(|count| Intervention { params: fewer(count), ..fault.clone() }).collect()
    }

    fn is_self_contained(&self) -> bool {
        self.decider.is_none()
    }
}

impl ScenarioModel {
    /// All that the outside decider, if there is one, says in the run under `schedule`.
    pub fn transcript(&self, schedule: &[Intervention]) -> Option<Transcript> {
        let recorder = Arc::new(Recorder::new(self.decider.clone()?));
        let model = self.clone().decided_by(recorder.clone());
        if let Ok(run) = model.play(schedule) {
            run.findings();
            run.decisions().for_each(|decision| _ = (decision.true_option(), decision.blame()));
        }
        let mut transcript = recorder.transcript().clone();
        let rules = self.scenario.rules.iter().filter(|rule| recorder.decides(rule));
        transcript.rules.extend(rules.map(|rule| rule.id.clone()));
        let kinds = self.scenario.truth.iter().map(|event| &event.kind);
        transcript.kinds.extend(kinds.filter(|kind| recorder.reads(kind)).cloned());
        Some(transcript)
    }
}
