//! Platonik's grade of an ark run.

use crewlab_engine::View;
use crewlab_grade::{ArkRecord, Decision, SumBit};
use serde::Serialize;

use super::{GradeHeader, phase};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Ark {
    schema: &'static str,
    #[serde(flatten)]
    header: GradeHeader,
    phase: &'static str,
    plan: &'static str,
    declared_a: u8,
    declared_b: u8,
    expected_sum: u8,
    observed_sum: Option<u8>,
    outputs: Vec<SumBit>,
    arithmetic_passed: bool,
    selected: Option<SumBit>,
    retained: bool,
    decision: Option<Decision>,
    service_passed: bool,
    control_passed: bool,
}

impl Ark {
    pub(super) fn new(
        header: GradeHeader,
        record: &ArkRecord,
        control_passed: bool,
        view: View<'_>,
    ) -> Self {
        Self {
            schema: "platonik-ark-control-v1",
            header,
            phase: phase(control_passed, view, ["complete", "failed"]),
            plan: if record.tap == 0 { "sum_lsb" } else { "carry" },
            declared_a: record.a,
            declared_b: record.b,
            expected_sum: record.a + record.b,
            observed_sum: record.observed_sum(),
            outputs: record.outputs.clone(),
            arithmetic_passed: record.arithmetic_passed,
            selected: record.selected,
            retained: record.retained,
            decision: record.decision,
            service_passed: view.service().passed,
            control_passed,
        }
    }
}
