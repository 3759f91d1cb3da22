//! Genomes: a failure restated without event ids, so that it can be tried on another scenario.

mod challenge;
mod structure;

use std::collections::BTreeSet;

use crewlab_model::Outcome;
use crewlab_source::Diagnostic;
use crewlab_source::canonical;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use challenge::{Challenge, Transfer};
use structure::Part;

use crate::duration::SECOND;
use crate::event::{CORRECTS, Event};
use crate::fault::{Intervention, Op, schedule_hash};
use crate::model::ScenarioModel;
use crate::rule::Rule;
use crate::run::rejected;
use crate::scenario::Scenario;

const HAS_RULE: &str = "has_decision_rule";
const READS_CORRECTED: &str = "decision_rule_depends_on_a_corrected_kind";
const READS_KIND: &str = "decision_rule_depends_on_kind:";
const HAS_KIND: &str = "exists_kind:";
const WITH_FIELD: &str = ":with_payload_field:";
const KNOWS_SOMETHING: &str = "event_received_by_decision_role_before_decision";
/// The kind of a step that is aimed at no event.
const ANY_KIND: &str = "*";

/// A way to break an invariant. Its JSON form is WORLDLINE's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Genome {
    /// `genome:` and the start of the hash of the invariant, the mechanism and the preconditions.
    pub id: String,
    /// The id of the invariant that it breaks.
    pub violated_invariant: String,
    mechanism: Vec<Step>,
    #[serde(default)]
    preconditions: BTreeSet<String>,
    #[serde(default)]
    witness_shape: Map<String, Value>,
    /// Where it was found. Our own addition, `structure`, is kept here, outside the id.
    #[serde(default)]
    pub origin: Map<String, Value>,
    #[serde(default)]
    evidence_kind: String,
    #[serde(default)]
    claim_ceiling: String,
    /// The mechanism in words.
    #[serde(default)]
    pub mechanism_sentence: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Step {
    op: Op,
    selector: Selector,
    #[serde(default)]
    params: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Selector {
    kind: String,
    relation: Relation,
    position: Position,
    role: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Relation {
    CorrectsDependency,
    Dependency,
    AnyOfKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Position {
    #[serde(rename = "first_before_decision")]
    First,
    #[serde(rename = "last_before_decision")]
    Last,
}

impl Genome {
    /// Restates a `schedule` that fails `invariant`. Shrink it first: every fault becomes a step.
    ///
    /// # Errors
    /// `unknown_invariant`, `invalid_schedule`, or `schedule_not_failing`.
    pub fn extract(
        model: &ScenarioModel,
        schedule: &[Intervention],
        invariant: &str,
    ) -> Result<Self, Diagnostic> {
        let model = model.checking([invariant])?;
        let (scenario, run) = (model.scenario(), model.play(schedule).map_err(rejected)?);
        let failure = run.findings().into_iter().find(|one| one.verdict.result == Outcome::Fail);
        let finding = failure.ok_or_else(|| {
            Diagnostic::error(
                "schedule_not_failing",
                format!("the schedule does not fail {invariant}"),
            )
            .with_hint("`crewlab explore` finds schedules that do")
        })?;
        let broken = run.decisions().find(|one| one.is_wrong()).map(|one| one.rule());
        let mut preconditions = BTreeSet::from([HAS_RULE.to_owned()]);
        let mechanism: Vec<Step> = schedule
            .iter()
            .map(|fault| Step::of(scenario, broken, fault, &mut preconditions))
            .collect();
        let structure: Vec<Part> =
            schedule.iter().map(|fault| Part::of(scenario, broken, fault)).collect();
        let hash = canonical::hash(&json!({
            "violated_invariant": invariant, "mechanism": mechanism, "preconditions": preconditions,
        }));
        let sentences: Vec<String> = mechanism.iter().map(Step::sentence).collect();
        Ok(Self {
            id: format!("genome:{}", &hash["sha256:".len()..][..16]),
            violated_invariant: invariant.to_owned(),
            mechanism,
            preconditions,
            witness_shape: object(json!({
                "kind": "truth_events_missing_from_decision_role_view_at_decision_time",
                "n_witness_events": finding.worldline_witness.len(),
                "decision_rule": broken.map(|rule| &rule.id),
                "decision_actor": broken.map(|rule| &rule.actor),
            })),
            origin: object(json!({
                "scenario_id": scenario.id, "seed": scenario.seed, "branch_id": run.branch_id(),
                "trace_digest": run.trace_digest(), "fault_schedule_hash": schedule_hash(schedule),
                "invariant_version": finding.version, "witness": finding.worldline_witness,
                "minimal_schedule_hash": schedule_hash(schedule), "code_commit": null,
                "scenario_path": null, "invariants_path": null, "structure": structure,
            })),
            evidence_kind: "EMPIRICALLY_VALIDATED".into(),
            claim_ceiling:
                "Seen in one scenario. It says nothing of another until it is tried there.".into(),
            mechanism_sentence: sentences.join(", then "),
        })
    }
}

impl Step {
    fn of(
        scenario: &Scenario,
        broken: Option<&Rule>,
        fault: &Intervention,
        preconditions: &mut BTreeSet<String>,
    ) -> Self {
        let mut params = object(json!(fault.params));
        params.shift_remove("role");
        let (kind, relation, position) =
            match scenario.aimed_at(fault).map(|at| &scenario.truth[at]) {
                Some(event) => {
                    let stands = |relation: &Relation| {
                        broken.is_some_and(|rule| relation.holds(scenario, rule, event))
                    };
                    let relation = [Relation::CorrectsDependency, Relation::Dependency]
                        .into_iter()
                        .find(stands);
                    let relation = relation.unwrap_or(Relation::AnyOfKind);
                    preconditions.extend(relation.preconditions(&event.kind));
                    (&*event.kind, relation, Position::Last)
                }
                None => {
                    params.shift_remove("source_id");
                    (ANY_KIND, Relation::AnyOfKind, Position::First)
                }
            };
        if fault.op == Op::Delay && broken.is_some() && kind != ANY_KIND {
            params = object(json!({"until": "after_decision", "margin_ns": SECOND}));
            preconditions.insert(KNOWS_SOMETHING.to_owned());
        }
        let selector =
            Selector { kind: kind.to_owned(), relation, position, role: "decision_role".into() };
        Self { op: fault.op, selector, params }
    }

    fn sentence(&self) -> String {
        let (op, kind) = (self.op.name(), &self.selector.kind);
        let until =
            if self.params.contains_key("until") { " until after the decision" } else { "" };
        match self.selector.relation {
            Relation::CorrectsDependency => {
                format!("{op} a correction of what the rule reads{until}")
            }
            Relation::Dependency => format!("{op} an event that the rule reads ({kind}){until}"),
            Relation::AnyOfKind if kind == ANY_KIND => format!("apply {op} to the deciding role"),
            Relation::AnyOfKind => format!("{op} an event of kind {kind}{until}"),
        }
    }
}

impl Relation {
    fn holds(self, scenario: &Scenario, rule: &Rule, event: &Event) -> bool {
        let depends_on = |event: &Event| rule.dependency_kinds().contains(&*event.kind);
        match self {
            Self::CorrectsDependency => scenario.corrected_by(event).is_some_and(depends_on),
            Self::Dependency => depends_on(event),
            Self::AnyOfKind => true,
        }
    }

    fn preconditions(self, kind: &str) -> Vec<String> {
        match self {
            Self::CorrectsDependency => {
                vec![READS_CORRECTED.into(), format!("{HAS_KIND}{kind}{WITH_FIELD}{CORRECTS}")]
            }
            Self::Dependency => vec![format!("{READS_KIND}{kind}")],
            Self::AnyOfKind => vec![format!("{HAS_KIND}{kind}")],
        }
    }
}

impl Scenario {
    /// The first true event that `fault` names or selects.
    fn aimed_at(&self, fault: &Intervention) -> Option<usize> {
        match &fault.target.event_id {
            Some(id) => self.position(id),
            None if fault.target.is_abstract() => self.select(&fault.target).first().copied(),
            None => None,
        }
    }

    /// The true event that `payload.corrects` names, whatever the kind of `event`.
    fn corrected_by(&self, event: &Event) -> Option<&Event> {
        Some(&self.truth[self.position(&event.link(CORRECTS)?)?])
    }
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(map) = value { map } else { Map::new() }
}
