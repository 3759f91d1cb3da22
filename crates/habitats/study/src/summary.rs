//! What a ledger comes to. A finished study stores this, so its JSON is part of the record's format.

use crewlab_model::{Digest, Outcome};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::capacity::CapacityResult;
use crate::entry::{Entry, Finding, NOTHING, Ruling, Stage, Step};
use crate::findings::Findings;
use crate::plan::Plan;
use crate::protocol::{Arm, Variant};
use crate::transcript::Transcript;

/// Where a study stands. Until every arm is selected it holds nothing about a transfer case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The study's name.
    pub name: String,
    /// The digest of its protocol and cases. Two studies with the same one ask the same question.
    pub plan: Digest,
    /// How far it has come.
    pub phase: Phase,
    /// Whether it is finished, with every arm, trajectory, probe and capacity threshold a success.
    pub passed: bool,
    /// The cases that are drawn from a secret seed, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Hidden>,
    /// The reference programs.
    pub reference: Reference,
    /// Each arm, in the protocol's order.
    pub arms: Vec<ArmResult>,
    /// Lawful alternatives to the programs.
    pub comparisons: Vec<VariantResult>,
    /// Variants that each break one thing.
    pub controls: Vec<VariantResult>,
    /// Whether each saved trajectory agreed with its cold run.
    pub trajectories: IndexMap<String, bool>,
    /// Whether each forgery was refused.
    pub probes: IndexMap<String, bool>,
    /// Each capacity workload.
    pub capacity: Vec<CapacityResult>,
    /// Cold trials from the references to the controls.
    pub logical_cold_runs: u64,
    /// Engine executions, by the allowance that paid for them. `tries` is the runs of all arms.
    pub executions: IndexMap<String, u64>,
}

/// The cases that a study draws from a secret seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hidden {
    /// A hash of the seed, which fixes it and gives nothing away.
    pub commitment: Digest,
    /// The seed, once the study is finished.
    pub seed: Option<Digest>,
    /// The cases, once it is finished.
    pub cases: Vec<HiddenCase>,
}

/// A hidden case, revealed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HiddenCase {
    /// Its name.
    pub case: String,
    /// Its base and the value of each draw, in words.
    pub drawn: String,
    /// Who showed before the freeze that it can be won: `reference`, or a witness.
    pub won_by: String,
}

/// How far a study has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// The protocol and cases may still change.
    Draft,
    /// They are frozen, and nothing is selected yet.
    Open,
    /// The winners are chosen, and later stages remain.
    Selected,
    /// The record is written.
    Finished,
}

/// One cold trial.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case.
    pub case: String,
    /// Whether every verdict passed.
    pub passed: bool,
    /// What it cost.
    pub work: u64,
    /// The verdicts, and the other facts that a control can name.
    pub checks: IndexMap<String, Outcome>,
}

/// The trials of the reference programs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reference {
    /// On the training cases.
    pub training: Vec<CaseResult>,
    /// On the transfer cases, once every arm is selected.
    pub transfer: Vec<CaseResult>,
}

/// One arm.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ArmResult {
    /// Its name.
    pub name: String,
    /// The roles whose programs it may replace.
    pub editable: Vec<String>,
    /// Its calls, if it made any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Transcript>,
    /// The slots that are spent.
    pub slots: Vec<Slot>,
    /// How many more submissions it takes.
    pub slots_left: u32,
    /// The `sequence` of the slot that won.
    pub selected: Option<u32>,
    /// The winner's trials on the transfer cases.
    pub transfer: Vec<CaseResult>,
    /// Whether the winner succeeded in full on every one.
    pub passed: bool,
}

/// One submission and how it trained.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slot {
    /// Its place in the arm, from 1.
    pub sequence: u32,
    /// Its id, unless it was rejected.
    pub id: Option<String>,
    /// How far it got.
    pub admission: SlotState,
    /// Why it was rejected or cut short.
    pub reason: Option<String>,
    /// The length of its programs as canonical JSON.
    pub program_bytes: u64,
    /// The SHA-256 of that JSON, unless it was rejected.
    pub program_hash: Option<String>,
    /// Its trials.
    pub training: Vec<CaseResult>,
    /// Their total work.
    pub training_work: u64,
    /// Whether it was proved to have the tolerance that the study demands, if that was attempted.
    pub proved: Option<bool>,
    /// Whether it can be selected.
    pub eligible: bool,
}

/// How far a submission got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SlotState {
    /// Every training case ran, won or lost.
    Completed,
    /// It was malformed, or made a forbidden edit.
    Rejected,
    /// It did not run on every training case.
    Partial,
}

/// A comparison or a control.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VariantResult {
    /// Its name.
    pub name: String,
    /// Its trials.
    pub trials: Vec<CaseResult>,
    /// Whether every trial ran, and failed and held just where the protocol said. For a control, this is its finding.
    pub as_declared: bool,
}

impl CaseResult {
    /// The work of all of `trials`.
    pub fn total_work(trials: &[Self]) -> u64 {
        trials.iter().fold(0, |sum, trial| sum.saturating_add(trial.work))
    }

    fn all<'a>(
        findings: &Findings<'_>,
        cases: impl IntoIterator<Item = &'a String>,
        step: impl Fn(&str) -> Step,
    ) -> Vec<Self> {
        let result = |case: &String| {
            let trial = findings.trial(&step(case))?;
            Some(Self {
                case: case.clone(),
                passed: trial.passed,
                work: trial.work,
                checks: trial.checks.clone(),
            })
        };
        cases.into_iter().filter_map(result).collect()
    }
}

impl Summary {
    pub(crate) fn of(plan: &Plan, entries: &[Entry], is_finished: bool) -> Self {
        let (protocol, findings) = (&plan.protocol, &Findings::new(entries, plan.digest));
        let is_selected =
            protocol.arms.iter().all(|arm| findings.get(&Stage::Selection.of(&arm.name)).is_some());
        let phase = match findings.is_frozen() {
            _ if is_finished => Phase::Finished,
            true if is_selected => Phase::Selected,
            true => Phase::Open,
            false => Phase::Draft,
        };
        let references = |cases| CaseResult::all(findings, cases, |case| plan.reference_step(case));
        let transfer = if is_selected { references(&protocol.transfer) } else { Vec::new() };
        let variants = |declared: &[Variant]| {
            declared.iter().filter_map(|it| VariantResult::of(plan, findings, it)).collect()
        };
        let held = |stage: Stage, name: &String| {
            let held = match findings.get(&stage.of(name))? {
                Finding::Trajectory(saved_run) => saved_run.equal,
                Finding::Probe(probed) => probed.refused,
                _ => false,
            };
            Some((name.clone(), held))
        };
        let trajectories = protocol.trajectories.iter().map(|it| held(Stage::Trajectory, &it.name));
        let probes = protocol.probes.iter().map(|it| held(Stage::Probe, &it.name));
        let arms = protocol.arms.iter().map(|arm| ArmResult::of(plan, entries, findings, arm));
        let loads =
            protocol.workloads().iter().map(|it| findings.load(&Stage::Capacity.on(&it.case)));
        let accounts = [Account::Qualification, Account::Calibration, Account::Study].into_iter();
        let accounts = accounts.chain(protocol.arms.iter().map(|arm| Account::Arm(&arm.name)));
        let accounts = accounts.chain([Account::Proofs, Account::Capacity, Account::Tries]);
        let is_cold_run = |entry: &&Entry| {
            entry.intent.step.stage >= Stage::Reference
                && matches!(entry.finding, Finding::Trial(_))
        };
        let reveal = |(case, drawn): (&String, &String)| HiddenCase {
            case: case.clone(),
            drawn: drawn.clone(),
            won_by: plan.won_by(findings, case).unwrap_or_default().to_owned(),
        };
        let mut summary = Self {
            name: protocol.name.clone(),
            plan: plan.digest,
            phase,
            passed: false,
            hidden: plan.seed.map(|seed| Hidden {
                commitment: seed.commitment(),
                seed: is_finished.then_some(seed.0),
                cases: plan.drawn.iter().filter(|_| is_finished).map(reveal).collect(),
            }),
            reference: Reference { training: references(&protocol.training), transfer },
            arms: arms.collect(),
            comparisons: variants(&protocol.comparisons),
            controls: variants(&protocol.controls),
            trajectories: trajectories.flatten().collect(),
            probes: probes.flatten().collect(),
            capacity: CapacityResult::all(protocol, loads),
            logical_cold_runs: entries.iter().filter(is_cold_run).count() as u64,
            executions: accounts
                .map(|account| (account.to_string(), account.spent(entries)))
                .collect(),
        };
        summary.passed = is_finished
            && summary.arms.iter().all(|arm| arm.passed)
            && summary.trajectories.values().chain(summary.probes.values()).all(|&held| held)
            && summary.capacity.iter().all(|workload| workload.passed);
        summary
    }
}

impl ArmResult {
    fn of(plan: &Plan, entries: &[Entry], findings: &Findings<'_>, arm: &Arm) -> Self {
        let slots = Slot::all(plan, findings, &arm.name);
        let selected = findings.winner(&arm.name).map(|winner| winner.sequence);
        let transfer = CaseResult::all(findings, &plan.protocol.transfer, |case| {
            Stage::Transfer.of(&arm.name).on(case)
        });
        Self {
            name: arm.name.clone(),
            editable: arm.editable.clone(),
            transcript: Some(Transcript::of(plan, entries, &arm.name))
                .filter(|it| it.calls + it.runs > 0),
            slots_left: plan.protocol.slots.saturating_sub(slots.len() as u32),
            slots,
            selected,
            passed: selected.is_some()
                && transfer.iter().filter(|trial| trial.passed).count()
                    == plan.protocol.transfer.len(),
            transfer,
        }
    }

    /// The slot that won.
    pub fn winner(&self) -> Option<&Slot> {
        self.slots.iter().find(|slot| Some(slot.sequence) == self.selected)
    }
}

impl Slot {
    /// Whether the study was closed with this slot still empty.
    pub fn is_given_up(&self) -> bool {
        self.reason.as_deref() == Some(NOTHING)
    }

    pub(crate) fn all(plan: &Plan, findings: &Findings<'_>, arm: &str) -> Vec<Self> {
        let slots = findings.slots(arm).into_iter().zip(1..);
        slots
            .map(|(submitted, sequence)| {
                Self::of(plan, findings, &submitted.ruling, Stage::Training.of(arm).slot(sequence))
            })
            .collect()
    }

    fn of(plan: &Plan, findings: &Findings<'_>, ruling: &Ruling, step: Step) -> Self {
        let cases = &plan.protocol.training;
        let training = CaseResult::all(findings, cases, |case| step.clone().on(case));
        let refusal = cases.iter().find_map(|case| match findings.get(&step.clone().on(case))? {
            Finding::Refused(why) => Some(why.clone()),
            _ => None,
        });
        let (candidate, admission, reason) = match ruling {
            Ruling::Rejected(reason) => (None, SlotState::Rejected, Some(reason.clone())),
            Ruling::Accepted(candidate) if training.len() == cases.len() => {
                (Some(candidate), SlotState::Completed, None)
            }
            Ruling::Accepted(candidate) => (Some(candidate), SlotState::Partial, refusal),
        };
        let proofs = cases
            .iter()
            .map(|case| findings.proof(&Step { stage: Stage::Proof, ..step.clone() }.on(case)));
        let proved = proofs
            .collect::<Option<Vec<_>>>()
            .map(|proofs| proofs.iter().all(|proof| proof.proved));
        Self {
            sequence: step.slot.unwrap_or_default(),
            id: candidate.map(|candidate| candidate.id.clone()),
            admission,
            reason,
            program_bytes: candidate.map_or(0, |candidate| candidate.program_bytes()),
            program_hash: candidate.map(|candidate| candidate.program_hash()),
            training_work: CaseResult::total_work(&training),
            eligible: admission == SlotState::Completed
                && training.iter().all(|trial| trial.passed)
                && (plan.protocol.tolerance.is_none() || proved == Some(true)),
            training,
            proved,
        }
    }
}

impl VariantResult {
    fn of(plan: &Plan, findings: &Findings<'_>, variant: &Variant) -> Option<Self> {
        let (cases, step) = (plan.protocol.cases_of(variant), |case: &str| variant.step().on(case));
        findings.get(&step(cases.first()?))?;
        let as_declared = cases.iter().all(|case| {
            findings.trial(&step(case)).is_some_and(|trial| variant.mismatch(trial).is_none())
        });
        let trials = CaseResult::all(findings, cases, step);
        Some(Self { name: variant.name.clone(), trials, as_declared })
    }
}
