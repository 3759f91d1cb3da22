//! Platonik's grade of a run.

mod fields;

use crewlab_engine::View;
use crewlab_experiment::{Experiment, Limits, Names, Tick};
use crewlab_grade::{Contract, Grader, Mission, Record};
use crewlab_model::Outcome;
use crewlab_source::{Diagnose, Diagnostic, Diagnostics};
use serde::Serialize;
use serde_json::Value;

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
pub struct Grade {
    /// A grade of construction has neither this nor a header.
    #[serde(skip_serializing_if = "Option::is_none")]
    schema: Option<&'static str>,
    #[serde(flatten)]
    header: Option<GradeHeader>,
    #[serde(flatten)]
    fields: Value,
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
        let world = view.experiment();
        let (schema, fields) = match mission {
            Mission::Ports(lanes) | Mission::StrictPorts(lanes) => {
                check_frame(world, 3)?;
                (Some("platonik-port-commitments-v1"), fields::ports(lanes, record, view))
            }
            Mission::FirstAnswer(roles) => {
                check_frame(world, 3).and_then(|()| check_supply(world))?;
                (Some("platonik-first-answer-v1"), fields::answer(roles, record, passed(4), view))
            }
            Mission::Construction(_) if record.construction().other_router.is_some() => {
                return Err(refusal("a run in which no cell but the child routes"));
            }
            Mission::Construction(_) => (None, fields::construction(record, passed(1), view)),
            Mission::Ark(_) => {
                check_frame(world, 3)?;
                (Some("platonik-ark-control-v1"), fields::ark(record, passed(5), view))
            }
            Mission::Bloom(roles) => {
                check_frame(world, 4)?;
                (Some("platonik-bloom-v1"), fields::bloom(roles, record, view))
            }
            _ => return Err(refusal("a ports, First Answer, construction, ark or bloom contract")),
        };
        Ok(Self { schema, header: schema.map(|_| header), fields })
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
