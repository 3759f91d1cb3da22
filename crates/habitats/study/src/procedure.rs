//! The stages of a study. Each step is looked up before it is taken, so running again resumes.

use crewlab_habitat::Habitat;
use crewlab_model::Digest;

use crate::answers::{Answerer, Reply};
use crate::entry::{
    Call, Exchange, Finding, Intent, Ruling, Stage, Step, Submitted, Winner, compact,
};
use crate::findings::Findings;
use crate::ledger::Ledger;
use crate::plan::Plan;
use crate::probe::Originals;
use crate::protocol::{Arm, Trajectory, Variant, Workload};
use crate::record;
use crate::summary::Slot;
use crate::trajectory::Route;
use crate::{Error, Submission, budget, capacity, cold, proof, transcript};

/// What one arm's transcript may hold, so that no entrant can make the record too large to read.
const CALLS_MAX: usize = 2_000;
const TRANSCRIPT_BYTES_MAX: usize = 4 << 20;

pub(crate) struct Procedure<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) progress: &'a dyn Fn(&str),
}

impl Procedure<'_> {
    /// Qualification, calibration, the freeze and the references, then any slot that a kill left unfinished.
    pub(crate) fn prepare(&mut self) -> Result<(), Error> {
        self.qualify()?;
        self.calibrate()?;
        let step = Stage::Freeze.step();
        let freeze = self.plan.freeze(record::untimed_digest(self.ledger.before(&step)));
        self.once(step, 0, |_| Ok(Finding::Freeze(freeze)))?;
        let protocol = &self.plan.protocol;
        for case in protocol.cases() {
            self.trial(self.plan.reference_step(case), self.plan.habitat(case, None, None))?;
        }
        for arm in &protocol.arms {
            self.fill_owed_slot(arm)?;
            (1..=self.findings().slots(&arm.name).len() as u32)
                .try_for_each(|slot| self.train(arm, slot))?;
        }
        Ok(())
    }

    pub(crate) fn qualify(&mut self) -> Result<(), Error> {
        budget::check(self.plan, self.ledger.entries())?;
        let protocol = &self.plan.protocol;
        for case in protocol.cases() {
            self.trial(Stage::Qualification.on(case), self.plan.habitat(case, None, None))?;
        }
        for case in protocol.cases() {
            for name in self.plan.witnesses.keys() {
                if self.plan.won_by(&self.findings(), case).is_none() {
                    let habitat = self.plan.witness_habitat(name, case);
                    self.trial(Stage::Witness.of(name).on(case), habitat)?;
                }
            }
        }
        for (control, case) in protocol.qualifying_controls() {
            let habitat = self.plan.habitat(case, None, Some(control));
            self.trial(Stage::Qualification.of(&control.name).on(case), habitat)?;
        }
        self.plan
            .disqualification(&self.findings())
            .or_else(|| self.dead_end())
            .map_or(Ok(()), |reason| Err(Error::Unqualified(reason)))
    }

    /// What would spoil the study only after its slots were spent. Once it is frozen nothing can be
    /// repaired, so nothing is looked for.
    fn dead_end(&self) -> Option<String> {
        let (protocol, findings) = (&self.plan.protocol, self.findings());
        if findings.is_frozen() {
            return None;
        }
        let of_tolerance = |case: &String| {
            let why = protocol.tolerance.as_ref()?.bound(&self.plan.cases[case]).err()?;
            Some(format!("the tolerance cannot be proved on `{case}`: {why}"))
        };
        // Only the cuts are known beforehand where the programs are an arm's.
        let of_trajectory = |trajectory: &Trajectory| match trajectory.arm {
            Some(_) => Route::cuts(&findings, trajectory).err(),
            None => Route::of(self.plan, &findings, trajectory).err(),
        };
        (protocol.cases().find_map(of_tolerance))
            .or_else(|| protocol.trajectories.iter().find_map(of_trajectory))
    }

    fn calibrate(&mut self) -> Result<(), Error> {
        for (step, route) in Route::calibrating(self.plan, &self.findings()) {
            self.play(step.clone(), Ok(route.map_err(Error::Unqualified)?))?;
            if !self.findings().saved_run(&step).is_some_and(|saved_run| saved_run.equal) {
                return Err(Error::Unqualified(format!("{step} does not reproduce the cold run")));
            }
        }
        Ok(())
    }

    /// Finishes the arm's latest slot if it holds `submission` and was cut off, and says whether it did.
    pub(crate) fn resume(&mut self, arm: &Arm, submission: &Submission) -> Result<bool, Error> {
        let done = self.findings().count();
        self.fill_owed_slot(arm)?;
        let slots = self.findings().slots(&arm.name);
        if slots.last().is_none_or(|submitted| submitted.submission != *submission) {
            return Ok(false);
        }
        self.train(arm, slots.len() as u32)?;
        Ok(self.findings().count() > done)
    }

    /// Answers `call`, and commits both with the charge before anyone can read the answer.
    pub(crate) fn answer_call(&mut self, arm: &Arm, call: Call) -> Result<Reply, Error> {
        let (plan, answerer) = (self.plan, Answerer::new(self.plan, arm, self.ledger.entries()));
        let said = Vec::from_iter(transcript::exchanges(plan, self.ledger.entries(), &arm.name));
        let bytes: usize = said.iter().map(|exchange| compact(exchange).len()).sum();
        // The slots bound the submissions, and the look at each that follows it.
        let is_bounded = || match &call {
            Call::Submit { .. } => answerer.answer(call.clone()).exchange.slot.is_some(),
            _ => said.last().is_some_and(|last| last.slot.is_some()),
        };
        if (said.len() >= CALLS_MAX || bytes >= TRANSCRIPT_BYTES_MAX) && !is_bounded() {
            return Err(Error::TranscriptFull(arm.name.clone()));
        }
        let intent = Intent {
            step: Stage::Call.of(&arm.name),
            plan: plan.digest,
            reserved: answerer.reservation(&call),
        };
        let mut reply = None;
        self.ledger.spend(intent, &plan.protocol.allowances, |runs| {
            let reply = reply.insert(answerer.answer(call));
            *runs = reply.runs;
            Ok(Finding::Call(reply.exchange.clone()))
        })?;
        Ok(reply.expect("a step that was charged was taken"))
    }

    /// Spends the arm's next slot, whatever follows. For an arm that has made calls, this is one more.
    pub(crate) fn submit(&mut self, arm: &Arm, submission: Submission) -> Result<(), Error> {
        let has_called =
            transcript::exchanges(self.plan, self.ledger.entries(), &arm.name).next().is_some();
        if has_called && !submission.files.is_empty() {
            self.answer_call(arm, Call::Submit { submission: submission.clone() })?.found?;
        }
        self.fill_slot(arm, submission)
    }

    /// Fills the slot that a call has spent, if that is still to do.
    fn fill_owed_slot(&mut self, arm: &Arm) -> Result<(), Error> {
        let next = self.findings().slots(&arm.name).len() as u32 + 1;
        let owed = transcript::exchanges(self.plan, self.ledger.entries(), &arm.name)
            .find(|it| it.slot == Some(next));
        match owed.cloned() {
            Some(Exchange { call: Call::Submit { submission }, .. }) => {
                self.fill_slot(arm, submission)
            }
            _ => Ok(()),
        }
    }

    fn fill_slot(&mut self, arm: &Arm, submission: Submission) -> Result<(), Error> {
        let earlier = self.findings().slots(&arm.name);
        let slot = earlier.len() as u32 + 1;
        if slot > self.plan.protocol.slots {
            return Err(Error::SlotsSpent(arm.name.clone()));
        }
        let ruling = submission.ruling(self.plan, arm, &earlier);
        let submitted = Submitted { digest: Digest::of(&compact(&submission)), submission, ruling };
        self.once(Stage::Submission.of(&arm.name).slot(slot), 0, |_| {
            Ok(Finding::Submission(submitted))
        })?;
        self.train(arm, slot)
    }

    fn train(&mut self, arm: &Arm, slot: u32) -> Result<(), Error> {
        let plan = self.plan;
        let Ok(programs) = plan.programs(&self.findings(), &arm.name, slot) else { return Ok(()) };
        let step = |stage: Stage, case| stage.of(&arm.name).slot(slot).on(case);
        let mut succeeded = true;
        for case in &plan.protocol.training {
            self.trial(step(Stage::Training, case), plan.habitat(case, Some(&programs), None))?;
            let Some(trial) = self.findings().trial(&step(Stage::Training, case)) else {
                return Ok(());
            };
            succeeded &= trial.passed;
        }
        let Some(tolerance) = plan.protocol.tolerance.as_ref().filter(|_| succeeded) else {
            return Ok(());
        };
        for case in &plan.protocol.training {
            let habitat = plan.habitat(case, Some(&programs), None).map_err(Error::Step)?;
            self.once(step(Stage::Proof, case), proof::EXECUTIONS_MAX, |executions| {
                *executions = 0;
                proof::attempt(&habitat, tolerance, executions).map(Finding::Proof)
            })?;
        }
        Ok(())
    }

    /// Everything from selection on. No arm is selected before all are full, so that no author sees
    /// a transfer result while still able to submit.
    pub(crate) fn conclude(&mut self) -> Result<(), Error> {
        let protocol = &self.plan.protocol;
        for arm in &protocol.arms {
            let winner = self.select(arm);
            self.once(Stage::Selection.of(&arm.name), 0, |_| Ok(Finding::Selection(winner)))?;
        }
        for Arm { name, .. } in &protocol.arms {
            for case in &protocol.transfer {
                self.selected_trial(Stage::Transfer.of(name), Some(name), case, None)?;
            }
        }
        for variant in protocol.variants() {
            for case in protocol.cases_of(variant) {
                self.selected_trial(variant.step(), variant.arm.as_deref(), case, Some(variant))?;
            }
        }
        if protocol.arms.iter().all(|arm| self.findings().winner(&arm.name).is_some()) {
            self.saves_and_probes()?;
        }
        for Workload { case, .. } in protocol.workloads() {
            let (habitat, samples) = (&self.plan.cases[case], protocol.samples());
            self.once(Stage::Capacity.on(case), capacity::executions(samples), |_| {
                capacity::measure(habitat, samples).map(Finding::Capacity)
            })?;
        }
        Ok(())
    }

    fn select(&self, arm: &Arm) -> Option<Winner> {
        let findings = self.findings();
        let slots = Slot::all(self.plan, &findings, &arm.name);
        let eligible = slots.iter().filter(|slot| slot.eligible);
        let best = eligible.min_by_key(|it| (it.training_work, it.program_bytes, it.sequence))?;
        let Ruling::Accepted(candidate) =
            findings.slots(&arm.name)[best.sequence as usize - 1].ruling.clone()
        else {
            return None;
        };
        Some(Winner {
            sequence: best.sequence,
            program_hash: candidate.program_hash(),
            candidate,
            training_work: best.training_work,
        })
    }

    /// A trial of the programs that `arm` selected, if it selected any, or with no arm, of the reference's.
    fn selected_trial(
        &mut self,
        step: Step,
        arm: Option<&str>,
        case: &str,
        variant: Option<&Variant>,
    ) -> Result<(), Error> {
        let findings = self.findings();
        if arm.is_some_and(|arm| findings.winner(arm).is_none()) {
            return Ok(());
        }
        self.trial(step.on(case), self.plan.selected_habitat(&findings, arm, case, variant))
    }

    fn saves_and_probes(&mut self) -> Result<(), Error> {
        let protocol = &self.plan.protocol;
        for trajectory in &protocol.trajectories {
            let route = Route::of(self.plan, &self.findings(), trajectory);
            self.play(Stage::Trajectory.of(&trajectory.name), route)?;
        }
        let route = Route::probed(self.plan, &self.findings());
        for probe in &protocol.probes {
            self.once(Stage::Probe.of(&probe.name), Originals::EXECUTIONS + 1, |executions| {
                *executions = route.as_ref().map_or(0, |_| Originals::EXECUTIONS);
                match &route {
                    Ok(route) => Originals::of(route).probe(&probe.forge, executions),
                    Err(why) => Ok(Finding::Refused(why.clone())),
                }
            })?;
        }
        Ok(())
    }

    fn play(&mut self, step: Step, route: Result<Route, String>) -> Result<(), Error> {
        match route {
            Ok(route) => self.once(step, route.executions(), |executions| {
                route.play().inspect(|it| *executions = it.executions()).map(Finding::Trajectory)
            }),
            Err(why) => self.once(step, 0, |_| Ok(Finding::Refused(why))),
        }
    }

    fn trial(&mut self, step: Step, habitat: Result<Habitat, String>) -> Result<(), Error> {
        match habitat {
            Ok(habitat) => {
                self.once(step, cold::EXECUTIONS, |_| cold::trial(&habitat).map(Finding::Trial))
            }
            Err(why) => self.once(step, 0, |_| Ok(Finding::Refused(why))),
        }
    }

    fn once(
        &mut self,
        step: Step,
        reserved: u64,
        work: impl FnOnce(&mut u64) -> Result<Finding, Error>,
    ) -> Result<(), Error> {
        if self.findings().get(&step).is_none() {
            (self.progress)(&step.to_string());
            let intent = Intent { step, plan: self.plan.digest, reserved };
            self.ledger.spend(intent, &self.plan.protocol.allowances, work)?;
        }
        Ok(())
    }

    pub(crate) fn findings(&self) -> Findings<'_> {
        Findings::new(self.ledger.entries(), self.plan.digest)
    }
}
