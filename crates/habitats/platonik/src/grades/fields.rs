//! What follows the header in each of Platonik's grades, with the keys in their order.

use crewlab_engine::View;
use crewlab_grade::{AnswerRoles, BloomRoles, Candidate, Lane, LaneRecord, Record};
use crewlab_rules::Stage;
use serde_json::{Value, json};

use crate::Hash;

pub(super) fn ports(lanes: &[Lane], record: &Record, view: View<'_>) -> Value {
    let all = |holds: fn(&LaneRecord) -> bool| record.lanes().iter().all(holds);
    let (acknowledged, safe) =
        (all(LaneRecord::acknowledgment_passed), all(LaneRecord::safety_passed));
    let served = view.service().passed;
    let passed = acknowledged && safe && served && all(|lane| lane.serviced.is_some());
    json!({
        "phase": phase(passed, view, ["complete", "failed"]),
        "commitments": Value::from_iter(lanes.iter().zip(record.lanes()).map(commitment)),
        "custody_passed": all(LaneRecord::custody_passed),
        "acknowledgments_passed": acknowledged,
        "safety_passed": safe,
        "service_passed": served,
        "commitments_passed": passed,
    })
}

fn commitment((lane, record): (&Lane, &LaneRecord)) -> Value {
    json!({
        "lane": lane.id,
        "parcel": lane.parcel,
        "spare": lane.spare,
        "bit": record.bit,
        "source": lane.source,
        "courier": lane.courier,
        "requester": lane.requester,
        "depot": lane.depot,
        "beacon": lane.beacons[usize::from(record.bit)],
        "requested": record.requested,
        "picked_up": record.picked_up,
        "accepted": record.accepted,
        "acknowledged": record.acknowledged,
        "serviced": record.serviced,
        "custody_passed": record.custody_passed(),
        "acknowledgment_passed": record.acknowledgment_passed(),
        "spare_preserved": record.spare_preserved(),
        "safety_passed": record.safety_passed(),
        "request_attempts": record.request_attempts,
        "ack_attempts": record.ack_attempts,
    })
}

pub(super) fn answer(roles: &AnswerRoles, record: &Record, passed: bool, view: View<'_>) -> Value {
    json!({
        "phase": phase(passed, view, ["answered", "finished_without_answer"]),
        "service_passed": view.service().passed,
        "answered": passed,
        "milestones": record.answer().milestones(roles),
        "answer": passed.then(|| roles.ending()),
    })
}

pub(super) fn construction(record: &Record, passed: bool, view: View<'_>) -> Value {
    let record = record.construction();
    let (is_useful, served) = (!record.routed.is_empty(), view.service().passed);
    let mut blueprints = view.experiment().blueprints().iter();
    json!({
        "construction_passed": passed,
        "useful_child": is_useful,
        "passed": served,
        "report_used": !record.guided.is_empty(),
        "milestone_passed": passed && is_useful && served,
        "inactive_ready": blueprints.any(|it| view.stage(it.id) == Some(Stage::Ready)),
        "birth_tick": record.birth_tick,
        "delivered": view.deliveries().len(),
        "child_routed_sparks": record.routed,
        "report_guided_sparks": record.guided,
        "reported_and_read_sparks": record.read,
    })
}

pub(super) fn ark(record: &Record, passed: bool, view: View<'_>) -> Value {
    let record = record.ark();
    json!({
        "phase": phase(passed, view, ["complete", "failed"]),
        "plan": if record.tap == 0 { "sum_lsb" } else { "carry" },
        "declared_a": record.a,
        "declared_b": record.b,
        "expected_sum": record.a + record.b,
        "observed_sum": record.observed_sum(),
        "outputs": record.outputs,
        "arithmetic_passed": record.arithmetic_passed,
        "selected": record.selected,
        "retained": record.retained,
        "decision": record.decision,
        "service_passed": view.service().passed,
        "control_passed": passed,
    })
}

pub(super) fn bloom(roles: &BloomRoles, record: &Record, view: View<'_>) -> Value {
    let (record, served) = (record.bloom(), view.service().passed);
    let [generated, tried, selected, confirmed] = record.passed;
    let bloomed = served && record.passed == [true; 4];
    let candidates = [0, 1].map(|at| candidate(at, roles, &record.candidates[at], view));
    json!({
        "phase": phase(bloomed, view, ["bloomed", "finished_without_bloom"]),
        "candidates": candidates,
        "selection": record.selection,
        "generated_passed": generated,
        "trials_passed": tried,
        "selection_passed": selected,
        "confirmation_passed": confirmed,
        "service_passed": served,
        "bloomed": bloomed,
    })
}

fn candidate(at: usize, roles: &BloomRoles, record: &Candidate, view: View<'_>) -> Value {
    let (builder, blueprint, built) =
        (roles.builders()[at], roles.blueprints[at], view.construction());
    let birth = built.births.iter().find(|it| it.blueprint == blueprint && record.born.is_some());
    let assembly =
        built.assemblies.iter().find(|it| (it.blueprint, it.parent) == (blueprint, builder));
    let edits = birth.map(|it| &it.edits).or(assembly.map(|it| &it.edits));
    let seed = view.experiment().blueprints().iter().find(|it| it.id == blueprint);
    json!({
        "id": at,
        "builder": builder,
        "child": roles.children[at],
        "blueprint": blueprint,
        "source": roles.sources[at],
        "depot": roles.depots[at],
        "trial_parcel": roles.trial_parcels[at],
        "confirmation_parcel": roles.confirmation_parcels[at],
        "seed_program_hash": seed.map(|seed| Hash::of(&seed.body.cell.program)),
        "program_hash": birth.map(|birth| Hash::of(&birth.body.cell.program)),
        "edits": edits.cloned().unwrap_or_default(),
        "born": record.born,
        "trial_pickup": record.trial.picked_up,
        "trial_departed": record.departed,
        "trial_returned": record.returned,
        "trial_accepted": record.trial.accepted,
        "trial_serviced": record.trial.serviced,
        "confirmation_requested": record.requested,
        "confirmation_pickup": record.confirmation.picked_up,
        "confirmation_accepted": record.confirmation.accepted,
        "confirmation_serviced": record.confirmation.serviced,
        "changed": record.changed,
        "family_passed": record.family_passed,
        "trial_passed": record.trial_passed,
        "confirmation_passed": record.confirmation_passed,
    })
}

/// The word for a run that has `passed`, for one that ended otherwise, or else `in_progress`.
fn phase(passed: bool, view: View<'_>, [won, lost]: [&'static str; 2]) -> &'static str {
    match (passed, view.is_over()) {
        (true, _) => won,
        (false, true) => lost,
        (false, false) => "in_progress",
    }
}
