//! Platonik's grade of a bloom run.

use crewlab_engine::View;
use crewlab_experiment::{BlueprintId, CellId, DepotId, SourceId, SparkId, Tick};
use crewlab_grade::{BloomRecord, BloomRoles, Selection};
use crewlab_trace::{Edit, Hash};
use serde::Serialize;

use super::{GradeHeader, phase};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Bloom {
    schema: &'static str,
    #[serde(flatten)]
    header: GradeHeader,
    phase: &'static str,
    candidates: [Candidate; 2],
    selection: Option<Selection>,
    generated_passed: bool,
    trials_passed: bool,
    selection_passed: bool,
    confirmation_passed: bool,
    service_passed: bool,
    bloomed: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Candidate {
    id: usize,
    builder: CellId,
    child: CellId,
    blueprint: BlueprintId,
    source: SourceId,
    depot: DepotId,
    trial_parcel: SparkId,
    confirmation_parcel: SparkId,
    seed_program_hash: Option<Hash>,
    program_hash: Option<Hash>,
    edits: Vec<Edit>,
    born: Option<Tick>,
    trial_pickup: Option<Tick>,
    trial_departed: Option<Tick>,
    trial_returned: Option<Tick>,
    trial_accepted: Option<Tick>,
    trial_serviced: Option<Tick>,
    confirmation_requested: Option<Tick>,
    confirmation_pickup: Option<Tick>,
    confirmation_accepted: Option<Tick>,
    confirmation_serviced: Option<Tick>,
    changed: bool,
    family_passed: bool,
    trial_passed: bool,
    confirmation_passed: bool,
}

impl Bloom {
    pub(super) fn new(
        header: GradeHeader,
        roles: &BloomRoles,
        record: &BloomRecord,
        view: View<'_>,
    ) -> Self {
        let [generated_passed, trials_passed, selection_passed, confirmation_passed] =
            record.passed;
        let service_passed = view.service().passed;
        let bloomed = service_passed && record.passed == [true; 4];
        Self {
            schema: "platonik-bloom-v1",
            header,
            phase: phase(bloomed, view, ["bloomed", "finished_without_bloom"]),
            candidates: [0, 1].map(|at| Candidate::new(at, roles, &record.candidates[at], view)),
            selection: record.selection,
            generated_passed,
            trials_passed,
            selection_passed,
            confirmation_passed,
            service_passed,
            bloomed,
        }
    }
}

impl Candidate {
    fn new(
        at: usize,
        roles: &BloomRoles,
        record: &crewlab_grade::Candidate,
        view: View<'_>,
    ) -> Self {
        let (builder, blueprint, built) =
            (roles.builders()[at], roles.blueprints[at], view.construction());
        let birth =
            built.births.iter().find(|it| it.blueprint == blueprint && record.born.is_some());
        let assembly =
            built.assemblies.iter().find(|it| (it.blueprint, it.parent) == (blueprint, builder));
        let seed = view.experiment().blueprints().iter().find(|it| it.id == blueprint);
        Self {
            id: at,
            builder,
            child: roles.children[at],
            blueprint,
            source: roles.sources[at],
            depot: roles.depots[at],
            trial_parcel: roles.trial_parcels[at],
            confirmation_parcel: roles.confirmation_parcels[at],
            seed_program_hash: seed.map(|seed| Hash::of(&seed.body.cell.program)),
            program_hash: birth.map(|birth| Hash::of(&birth.body.cell.program)),
            edits: birth
                .map(|it| &it.edits)
                .or(assembly.map(|it| &it.edits))
                .cloned()
                .unwrap_or_default(),
            born: record.born,
            trial_pickup: record.trial.picked_up,
            trial_departed: record.departed,
            trial_returned: record.returned,
            trial_accepted: record.trial.accepted,
            trial_serviced: record.trial.serviced,
            confirmation_requested: record.requested,
            confirmation_pickup: record.confirmation.picked_up,
            confirmation_accepted: record.confirmation.accepted,
            confirmation_serviced: record.confirmation.serviced,
            changed: record.changed,
            family_passed: record.family_passed,
            trial_passed: record.trial_passed,
            confirmation_passed: record.confirmation_passed,
        }
    }
}
