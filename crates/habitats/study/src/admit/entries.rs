//! Each entry of the ledger, recomputed.

use std::collections::BTreeMap;

use crewlab_habitat::Habitat;
use crewlab_model::Digest;
use crewlab_receipt::Receipt;

use super::{Objection, require};
use crate::entry::{
    Bytes, Entry, Finding, Graded, Proof, Ruling, Stage, Step, Submitted, Winner, compact,
};
use crate::findings::Findings;
use crate::plan::Plan;
use crate::probe::Originals;
use crate::trajectory::Route;
use crate::{Error, capacity, cold, proof};

pub(super) struct Examiner<'a> {
    pub(super) plan: &'a Plan,
    pub(super) findings: &'a Findings<'a>,
    /// What each distinct receipt gave, so that it is replayed once.
    replayed: BTreeMap<Bytes, Graded>,
    /// What the probes forge, made and shown to be acceptable once.
    originals: Option<Originals>,
    /// The proofs that held by the rules of an earlier release, in words.
    pub(super) corrected: Vec<String>,
    /// How often it has started the engine.
    pub(super) executions: u64,
}

impl<'a> Examiner<'a> {
    pub(super) fn new(plan: &'a Plan, findings: &'a Findings<'a>) -> Self {
        let (replayed, corrected) = Default::default();
        Self { plan, findings, replayed, originals: None, corrected, executions: 0 }
    }

    pub(super) fn receipts(&self) -> u64 {
        self.replayed.len() as u64
    }

    pub(super) fn examine(&mut self, entry: &Entry) -> Result<(), Objection> {
        let (step, is_current) = (&entry.intent.step, entry.intent.plan == self.plan.digest);
        let needed = match &entry.finding {
            // Transcripts are checked as a whole.
            _ if step.stage == Stage::Call => entry.executions,
            // It was paid for when it was taken again.
            Finding::Interrupted if entry.executions == 0 => 0,
            Finding::Interrupted => entry.intent.reserved,
            Finding::Stopped(_) => entry.executions,
            Finding::Tried if step.stage == Stage::Try => entry.executions,
            // A draft's cases are gone, but its receipts hold them.
            Finding::Trial(graded) if !is_current => {
                self.replay(step, graded).map(|()| cold::EXECUTIONS)?
            }
            _ if !is_current => entry.executions,
            Finding::Proof(recorded) if step.stage == Stage::Proof => {
                self.proof(entry, recorded)?
            }
            finding => self.recompute(step, finding)?,
        };
        let is_paid = entry.executions == needed
            && (needed <= entry.intent.reserved || !entry.finding.is_final());
        require(is_paid, "wrong_count", || {
            format!("{step} takes {needed} executions, and is charged {}", entry.executions)
        })
    }

    /// Checks one finding, and gives the executions that reaching it takes.
    fn recompute(&mut self, step: &Step, finding: &Finding) -> Result<u64, Objection> {
        let name = step.name.as_deref().unwrap_or_default();
        match (step.stage, finding) {
            (Stage::Freeze, Finding::Freeze(_)) => Ok(0),
            (Stage::Submission, Finding::Submission(submitted)) => {
                self.submission(step, submitted).map(|()| 0)
            }
            (Stage::Selection, Finding::Selection(winner)) => {
                let reason = || format!("the selection of `{name}` is not the best eligible slot");
                require(*winner == self.true_winner(name), "wrong_winner", reason).map(|()| 0)
            }
            (Stage::Calibration | Stage::Trajectory, _) => self.trajectory(step, finding),
            (Stage::Probe, _) => self.probe(step, finding),
            (Stage::Capacity, Finding::Capacity(load)) => {
                let samples = self.plan.protocol.samples();
                let case = &self.plan.cases[step.case.as_deref().unwrap_or_default()];
                self.executions += capacity::SAVE_EXECUTIONS;
                let follows =
                    capacity::follows(case, samples, load).map_err(|error| failed(step, &error))?;
                if follows { Ok(capacity::executions(samples)) } else { Err(differs(step)) }
            }
            (
                Stage::Try
                | Stage::Freeze
                | Stage::Submission
                | Stage::Selection
                | Stage::Capacity
                | Stage::Proof,
                _,
            ) => Err(differs(step)),
            _ => self.trial(step, finding),
        }
    }

    /// Repeats a proof, and gives the executions that it takes.
    fn proof(&mut self, entry: &Entry, recorded: &Proof) -> Result<u64, Objection> {
        let (step, tolerance) = (&entry.intent.step, self.plan.protocol.tolerance.as_ref());
        let (habitat, tolerance) =
            self.declared_habitat(step).ok().zip(tolerance).ok_or_else(|| differs(step))?;
        let before = self.executions;
        let (today, is_corrected) =
            proof::repeat(&habitat, tolerance, recorded, &mut self.executions)
                .map_err(|error| failed(step, &error))?;
        if !is_corrected {
            let executions = self.executions - before;
            return if today == *recorded { Ok(executions) } else { Err(differs(step)) };
        }
        if today.counterexample.is_none() {
            let was = if recorded.proved { "proved" } else { "not proved" };
            self.corrected.push(format!("{step} was {was}; today it is undecided"));
        }
        // That release searched differently, so its count cannot be reached again.
        Ok(entry.executions)
    }

    fn submission(&self, step: &Step, submitted: &Submitted) -> Result<(), Objection> {
        require(
            submitted.digest == Digest::of(&compact(&submitted.submission)),
            "changed_result",
            || format!("{step} has another digest"),
        )?;
        let arm = self.plan.protocol.arm(step.name.as_deref()).map_err(|_| differs(step))?;
        let slots = self.findings.slots(&arm.name);
        let earlier =
            slots.get(..step.slot.unwrap_or(1) as usize - 1).ok_or_else(|| differs(step))?;
        match (submitted.submission.ruling(self.plan, arm, earlier), &submitted.ruling) {
            (Ruling::Rejected(why), Ruling::Accepted(_)) => Err(Objection::new(
                "forbidden_edit",
                format!("{step} should have been rejected: {why}"),
            )),
            (Ruling::Rejected(_), Ruling::Rejected(_)) => Ok(()),
            (ours, recorded) if ours == *recorded => Ok(()),
            _ => Err(differs(step)),
        }
    }

    fn true_winner(&self, arm: &str) -> Option<Winner> {
        let protocol = &self.plan.protocol;
        let contender = |(submitted, sequence): (&Submitted, u32)| {
            let Ruling::Accepted(candidate) = &submitted.ruling else { return None };
            let mut training_work = 0u64;
            for case in &protocol.training {
                let step = |stage: Stage| stage.of(arm).slot(sequence).on(case);
                let trial = self.findings.trial(&step(Stage::Training)).filter(|it| it.passed)?;
                training_work = training_work.saturating_add(trial.work);
                if protocol.tolerance.is_some() {
                    self.findings.proof(&step(Stage::Proof)).filter(|proof| proof.proved)?;
                }
            }
            Some(Winner {
                sequence,
                candidate: candidate.clone(),
                program_hash: candidate.program_hash(),
                training_work,
            })
        };
        let contenders = self.findings.slots(arm).into_iter().zip(1..).filter_map(contender);
        contenders.min_by_key(|winner| {
            (winner.training_work, winner.candidate.program_bytes(), winner.sequence)
        })
    }

    fn trial(&mut self, step: &Step, finding: &Finding) -> Result<u64, Objection> {
        match (self.declared_habitat(step), finding) {
            (Err(_), Finding::Refused(_)) => Ok(0),
            (Ok(declared), Finding::Trial(graded)) => {
                // Before the replay, since a stranger's receipt can ask for a very long run.
                let receipt = Receipt::from_bytes(&graded.receipt.0)
                    .map_err(|error| failed(step, &Error::input(error)))?;
                let is_declared = receipt.input() == declared.to_bytes();
                let reason = || {
                    format!(
                        "the receipt of {step} is not of the frozen case with the declared programs and edits"
                    )
                };
                require(is_declared, "changed_case", reason)?;
                self.replay(step, graded).map(|()| cold::EXECUTIONS)
            }
            _ => Err(differs(step)),
        }
    }

    /// What the protocol says is run at `step`.
    fn declared_habitat(&self, step: &Step) -> Result<Habitat, String> {
        let (plan, name, case) =
            (self.plan, step.name.as_deref(), step.case.as_deref().unwrap_or_default());
        let variant = name.and_then(|name| plan.protocol.variant(name));
        match (step.stage, name, step.slot) {
            (_, Some(arm), Some(slot)) => {
                plan.habitat(case, Some(&plan.programs(self.findings, arm, slot)?), None)
            }
            (Stage::Witness, Some(name), _) => plan.witness_habitat(name, case),
            (Stage::Transfer, ..) => plan.selected_habitat(self.findings, name, case, None),
            (Stage::Qualification | Stage::Reference, ..) => plan.habitat(case, None, variant),
            _ => plan.selected_habitat(
                self.findings,
                variant.and_then(|variant| variant.arm.as_deref()),
                case,
                variant,
            ),
        }
    }

    /// Verifies a receipt afresh, and holds the recorded result to it.
    fn replay(&mut self, step: &Step, graded: &Graded) -> Result<(), Objection> {
        if !self.replayed.contains_key(&graded.receipt) {
            self.executions += 1;
            let ours = cold::verify(&graded.receipt.0).map_err(|error| failed(step, &error))?;
            self.replayed.insert(graded.receipt.clone(), ours);
        }
        if self.replayed[&graded.receipt] == *graded { Ok(()) } else { Err(differs(step)) }
    }

    fn trajectory(&mut self, step: &Step, finding: &Finding) -> Result<u64, Objection> {
        let route = Route::of_step(self.plan, self.findings, step);
        match (route, finding) {
            (Err(_), Finding::Refused(_)) if step.stage == Stage::Trajectory => Ok(0),
            (Ok(route), Finding::Trajectory(saved_run))
                if saved_run.equal || step.stage == Stage::Trajectory =>
            {
                // The cold run, and a replay of each export.
                self.executions += 1 + saved_run.exports.len() as u64;
                let agrees = route.agrees_with(saved_run).map_err(|error| failed(step, &error))?;
                if agrees == saved_run.equal {
                    Ok(saved_run.executions())
                } else {
                    Err(differs(step))
                }
            }
            _ => Err(differs(step)),
        }
    }

    fn probe(&mut self, step: &Step, finding: &Finding) -> Result<u64, Objection> {
        let probe =
            self.plan.protocol.probes.iter().find(|probe| step.name.as_ref() == Some(&probe.name));
        let (Some(probe), Ok(route)) = (probe, Route::probed(self.plan, self.findings)) else {
            return if matches!(finding, Finding::Refused(_)) { Ok(0) } else { Err(differs(step)) };
        };
        if self.originals.is_none() {
            let originals = Originals::of(&route);
            self.executions += Originals::EXECUTIONS;
            // Were even the true files refused, refusing a forgery would show nothing.
            originals.check_accepted(&mut self.executions).map_err(|error| failed(step, &error))?;
            self.originals = Some(originals);
        }
        let originals = self.originals.as_ref().ok_or_else(|| differs(step))?;
        let before = self.executions;
        let ours = originals.probe(&probe.forge, &mut self.executions);
        match (ours.map_err(|error| failed(step, &error))?, finding) {
            (Finding::Refused(_), Finding::Refused(_)) => {}
            (ours, _) if ours == *finding => {}
            _ => return Err(differs(step)),
        }
        Ok(Originals::EXECUTIONS + self.executions - before)
    }
}

fn differs(step: &Step) -> Objection {
    Objection::new("changed_result", format!("{step} does not come out as recorded"))
}

fn failed(step: &Step, error: &Error) -> Objection {
    Objection::new("changed_result", format!("{step} does not verify: {error}"))
}
