//! Platonik's grade documents. The order of fields here is the order of their keys.

mod ark;
mod bloom;

use crewlab_engine::View;
use crewlab_experiment::{
    BeaconId, CellId, DepotId, Experiment, Limits, Names, SourceId, SparkId, Tick,
};
use crewlab_grade::{AnswerRoles, Contract, Grader, Heard, Lane, LaneRecord, Mission, Record};
use crewlab_model::Outcome;
use crewlab_rules::Stage;
use crewlab_source::{Diagnose, Diagnostic, Diagnostics};
use serde::Serialize;

use self::ark::Ark;
use self::bloom::Bloom;
use crate::{Evidence, Hash, Receipt};

/// Which run a grade is of: the fields that follow its `schema`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct GradeHeader {
    experiment_hash: Hash,
    evidence_hash: Hash,
    result_hash: Option<Hash>,
    tick: Tick,
    horizon: Tick,
}

impl GradeHeader {
    /// For a run of `experiment`, paused or finished.
    pub fn of_evidence(experiment: &Experiment, evidence: &Evidence) -> Self {
        Self {
            experiment_hash: Hash::of(experiment),
            evidence_hash: Hash::of(evidence),
            result_hash: match evidence {
                Evidence::Paused(_) => None,
                Evidence::Finished(result) => Some(Hash::of(result)),
            },
            tick: evidence.frames().last().map_or(0, |frame| frame.tick),
            horizon: experiment.ticks,
        }
    }

    /// For the run of a verified receipt.
    pub fn of_receipt(receipt: &Receipt) -> Self {
        Self {
            experiment_hash: receipt.experiment_hash,
            evidence_hash: Evidence::finished_hash(&receipt.result),
            result_hash: Some(receipt.result_hash),
            tick: receipt.result.final_state.tick,
            horizon: receipt.experiment.ticks,
        }
    }
}

/// A grade as Platonik writes it. Serialize it, or read its verdicts from the grader instead.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Grade(Document);

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Document {
    Ports(Ports),
    Answer(Answer),
    Construction(Construction),
    Ark(Ark),
    Bloom(Box<Bloom>),
}

impl Grade {
    /// The document for `mission`, from the `record` and `outcomes` of a grader of that mission,
    /// which has watched the run up to `view`.
    ///
    /// # Errors
    /// `contract_mismatch`, where Platonik would refuse to grade.
    pub fn new(
        header: GradeHeader,
        mission: &Mission,
        record: &Record,
        outcomes: &[Outcome],
        view: View<'_>,
    ) -> Result<Self, Diagnostic> {
        let passed =
            |verdicts| outcomes.iter().take(verdicts).all(|&outcome| outcome == Outcome::Pass);
        Ok(Self(match mission {
            Mission::Ports(lanes) | Mission::StrictPorts(lanes) => {
                check_frame(view.experiment(), 3)?;
                Document::Ports(Ports::new(header, lanes, record, view))
            }
            Mission::FirstAnswer(roles) => {
                check_frame(view.experiment(), 3).and_then(|()| check_supply(view.experiment()))?;
                Document::Answer(Answer::new(header, roles, record, passed(4), view))
            }
            Mission::Construction(_) => {
                Document::Construction(Construction::new(record, passed(1), view)?)
            }
            Mission::Ark(_) => {
                check_frame(view.experiment(), 3)?;
                Document::Ark(Ark::new(header, record.ark(), passed(5), view))
            }
            Mission::Bloom(roles) => {
                check_frame(view.experiment(), 4)?;
                Document::Bloom(Box::new(Bloom::new(header, roles, record.bloom(), view)))
            }
            _ => return Err(refusal("a ports, First Answer, construction, ark or bloom contract")),
        }))
    }
}

impl Receipt {
    /// Verifies it, and grades it from the same fresh run.
    ///
    /// # Errors
    /// Those of [`verify`](Self::verify) and of [`Grade::new`].
    pub fn grade(&self, mission: &Mission, limits: Limits) -> Result<Grade, Diagnostics> {
        let refused = |refusal: crate::Refusal| Diagnostics(refusal.diagnostics());
        let claim = self.claim(limits).map_err(refused)?;
        let grader = Grader::new(
            &Contract::new(mission.clone()),
            claim.engine().experiment(),
            Names::default(),
        )?;
        let (mut monitor, mut record) = (grader.monitor(), grader.record());
        let end =
            claim.replay(&mut grader.watch(&mut monitor, Some(&mut record))).map_err(refused)?;
        let view = claim.engine().view(&end);
        let outcomes = grader.outcomes(&monitor, view);
        Ok(Grade::new(GradeHeader::of_receipt(self), mission, &record, &outcomes, view)?)
    }
}

fn refusal(needs: &str) -> Diagnostic {
    Diagnostic::error("contract_mismatch", format!("Platonik's grade needs {needs}"))
        .with_hint("--format text and --format json grade any world")
}

fn check_frame(world: &Experiment, version: u32) -> Result<(), Diagnostic> {
    match (world.version, world.ticks) == (version, 128) {
        true => Ok(()),
        false => Err(refusal(&format!("an experiment of version {version} with 128 ticks"))),
    }
}

/// The word for a run that has `passed`, for one that ended otherwise, or else `in_progress`.
fn phase(passed: bool, view: View<'_>, [won, lost]: [&'static str; 2]) -> &'static str {
    match (passed, view.is_over()) {
        (true, _) => won,
        (false, true) => lost,
        (false, false) => "in_progress",
    }
}

fn check_supply(world: &Experiment) -> Result<(), Diagnostic> {
    let is_pair = matches!(&world.beacons[..], [one, other] if one.accepts != other.accepts);
    let want_three = world.beacons.iter().all(|beacon| beacon.required_deliveries == 3);
    match is_pair && want_three && world.sparks().count() == 6 {
        true => Ok(()),
        false => {
            Err(refusal("six sparks, and two beacons for opposite bits that each require three"))
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct Ports {
    schema: &'static str,
    #[serde(flatten)]
    header: GradeHeader,
    phase: &'static str,
    commitments: Vec<Commitment>,
    custody_passed: bool,
    acknowledgments_passed: bool,
    safety_passed: bool,
    service_passed: bool,
    commitments_passed: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Commitment {
    lane: u32,
    parcel: SparkId,
    spare: SparkId,
    bit: bool,
    source: SourceId,
    courier: CellId,
    requester: CellId,
    depot: DepotId,
    beacon: BeaconId,
    requested: Option<Heard>,
    picked_up: Option<Tick>,
    accepted: Option<Tick>,
    acknowledged: Option<Heard>,
    serviced: Option<Tick>,
    custody_passed: bool,
    acknowledgment_passed: bool,
    spare_preserved: bool,
    safety_passed: bool,
    request_attempts: u32,
    ack_attempts: u32,
}

impl Ports {
    fn new(header: GradeHeader, lanes: &[Lane], record: &Record, view: View<'_>) -> Self {
        let all = |holds: fn(&LaneRecord) -> bool| record.lanes().iter().all(holds);
        let (acknowledgments_passed, safety_passed) =
            (all(LaneRecord::acknowledgment_passed), all(LaneRecord::safety_passed));
        let service_passed = view.service().passed;
        let commitments_passed = acknowledgments_passed
            && safety_passed
            && service_passed
            && all(|lane| lane.serviced.is_some());
        Self {
            schema: "platonik-port-commitments-v1",
            header,
            phase: phase(commitments_passed, view, ["complete", "failed"]),
            commitments: lanes.iter().zip(record.lanes()).map(Commitment::new).collect(),
            custody_passed: all(LaneRecord::custody_passed),
            acknowledgments_passed,
            safety_passed,
            service_passed,
            commitments_passed,
        }
    }
}

impl Commitment {
    fn new((lane, record): (&Lane, &LaneRecord)) -> Self {
        Self {
            lane: lane.id,
            parcel: lane.parcel,
            spare: lane.spare,
            bit: record.bit,
            source: lane.source,
            courier: lane.courier,
            requester: lane.requester,
            depot: lane.depot,
            beacon: lane.beacons[usize::from(record.bit)],
            requested: record.requested,
            picked_up: record.picked_up,
            accepted: record.accepted,
            acknowledged: record.acknowledged,
            serviced: record.serviced,
            custody_passed: record.custody_passed(),
            acknowledgment_passed: record.acknowledgment_passed(),
            spare_preserved: record.spare_preserved(),
            safety_passed: record.safety_passed(),
            request_attempts: record.request_attempts,
            ack_attempts: record.ack_attempts,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct Answer {
    schema: &'static str,
    #[serde(flatten)]
    header: GradeHeader,
    phase: &'static str,
    service_passed: bool,
    answered: bool,
    milestones: Vec<crewlab_grade::Milestone>,
    answer: Option<String>,
}

impl Answer {
    fn new(
        header: GradeHeader,
        roles: &AnswerRoles,
        record: &Record,
        answered: bool,
        view: View<'_>,
    ) -> Self {
        Self {
            schema: "platonik-first-answer-v1",
            header,
            phase: phase(answered, view, ["answered", "finished_without_answer"]),
            service_passed: view.service().passed,
            answered,
            milestones: record.answer().milestones(roles),
            answer: answered.then(|| roles.ending().to_owned()),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct Construction {
    construction_passed: bool,
    useful_child: bool,
    passed: bool,
    report_used: bool,
    milestone_passed: bool,
    inactive_ready: bool,
    birth_tick: Option<Tick>,
    delivered: usize,
    child_routed_sparks: Vec<SparkId>,
    report_guided_sparks: Vec<SparkId>,
    reported_and_read_sparks: Vec<SparkId>,
}

impl Construction {
    fn new(record: &Record, construction_passed: bool, view: View<'_>) -> Result<Self, Diagnostic> {
        let record = record.construction();
        if record.other_router.is_some() {
            return Err(refusal("a run in which no cell but the child routes"));
        }
        let (useful_child, passed) = (!record.routed.is_empty(), view.service().passed);
        let mut blueprints = view.experiment().blueprints().iter();
        Ok(Self {
            construction_passed,
            useful_child,
            passed,
            report_used: !record.guided.is_empty(),
            milestone_passed: construction_passed && useful_child && passed,
            inactive_ready: blueprints
                .any(|blueprint| view.stage(blueprint.id) == Some(Stage::Ready)),
            birth_tick: record.birth_tick,
            delivered: view.deliveries().len(),
            child_routed_sparks: record.routed.iter().copied().collect(),
            report_guided_sparks: record.guided.iter().copied().collect(),
            reported_and_read_sparks: record.read.iter().copied().collect(),
        })
    }
}
