//! The part that an event plays in a rule, which is the same whatever its kind is called.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::challenge::past_decision_ns;
use super::{Genome, Relation, Step};
use crate::delivery::Views;
use crate::event::{ACKNOWLEDGES, CORRECTS, Event, Received};
use crate::fault::corruptions;
use crate::fault::{Intervention, Op, Params};
use crate::field::Field;
use crate::rule::Rule;
use crate::scenario::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    /// It withdraws something that the rule reads.
    Correction,
    /// It answers something that the rule wants answered.
    Acknowledgement,
    /// A call's filters take it in.
    Counted,
    /// As `Counted`, but it comes before the window, and a delay carries it in.
    Stale,
    /// The rule reads it, in whatever way.
    Read,
    /// Any event will do.
    Any,
}

impl Part {
    pub(super) fn of(scenario: &Scenario, broken: Option<&Rule>, fault: &Intervention) -> Self {
        let Some(rule) = broken else { return Self::Any };
        let Some(origin) = scenario.aimed_at(fault) else { return Self::Read };
        let root = Views::root(scenario);
        let Some(got) = root.view(rule.view).find(|got| got.origin == origin) else {
            return Self::Any;
        };
        let stale = fault.size_ns().map(|_| Self::Stale);
        let parts =
            [Some(Self::Correction), Some(Self::Acknowledgement), stale, Some(Self::Counted)];
        parts
            .into_iter()
            .flatten()
            .find(|part| part.is_played(scenario, rule, got))
            .unwrap_or(Self::Any)
    }

    fn is_played(self, scenario: &Scenario, rule: &Rule, got: Received<'_>) -> bool {
        let (event, calls) = (got.event, rule.calls());
        match self {
            Self::Correction => {
                rule.reads(event) && scenario.corrected_by(event).is_some_and(|old| rule.reads(old))
            }
            Self::Acknowledgement => calls.iter().any(|call| call.ack_kind() == Some(&event.kind)),
            Self::Counted => calls.iter().any(|call| call.may_count(event)),
            Self::Stale => {
                got.at_ns < rule.window_start_ns() && Self::Counted.is_played(scenario, rule, got)
            }
            Self::Read => rule.reads(event),
            Self::Any => true,
        }
    }
}

impl Genome {
    /// Every way to give each step to an event that plays its part in `rule`, the latest first.
    pub(super) fn by_structure(
        &self,
        root: &Views<'_>,
        rule: &Rule,
        params: &[Params],
    ) -> impl Iterator<Item = Vec<Intervention>> + use<> {
        let choices =
            self.mechanism.iter().zip(params).enumerate().map(|(index, (step, params))| {
                let part = self.part(index);
                let known = root.known(rule.view, rule.at_ns).rev();
                let playing = known.filter(|got| part.is_played(root.scenario, rule, *got));
                playing.flat_map(|got| step.forms(params, part, rule, got)).collect::<Vec<_>>()
            });
        let choices: Vec<Vec<Intervention>> = choices.collect();
        choices.into_iter().multi_cartesian_product()
    }

    /// A genome from WORLDLINE states no parts, so they are taken from its relations.
    fn part(&self, index: usize) -> Part {
        let stated = self
            .origin
            .get("structure")
            .and_then(|parts| Part::deserialize(parts.get(index)?).ok());
        stated.unwrap_or(match self.mechanism[index].selector.relation {
            Relation::CorrectsDependency => Part::Correction,
            Relation::Dependency => Part::Read,
            Relation::AnyOfKind => Part::Any,
        })
    }
}

impl Step {
    /// The step as it could happen to `got`, with its times and fields made to fit `rule`.
    fn forms(
        &self,
        params: &Params,
        part: Part,
        rule: &Rule,
        got: Received<'_>,
    ) -> Vec<Intervention> {
        let late_ns = match part {
            Part::Stale => rule.window_start_ns().saturating_sub(got.at_ns),
            _ => past_decision_ns(params, rule, got),
        };
        let (event, as_it_was) = (got.event, self.aimed(params, rule, got));
        let late = Intervention::delay(self.op, &event.id, late_ns).in_role(&rule.role);
        match self.op {
            Op::Delay | Op::Reorder => [late, as_it_was].into_iter().dedup().collect(),
            Op::Drop | Op::Duplicate => vec![as_it_was],
            Op::Corrupt => {
                [as_it_was].into_iter().chain(like_corruptions(params, rule, event)).collect()
            }
            Op::Revoke => vec![Intervention::revoke(&rule.role, got.at_ns)],
            Op::ClockSkew => vec![Intervention::skew(&event.source_id, late_ns)],
        }
    }
}

/// A corrupted link stays a corrupted link, and any other field becomes one that the rule tests.
fn like_corruptions(params: &Params, rule: &Rule, event: &Event) -> Vec<Intervention> {
    let is_link = |path: &str| [CORRECTS, ACKNOWLEDGES].contains(&path);
    let was_link =
        params.field.as_ref().and_then(|field| field.strip_prefix("payload.")).is_some_and(is_link);
    let is_tested = |path: &String| {
        let field = Field::Payload(path.clone());
        rule.calls().iter().flat_map(|call| call.tests()).any(|filter| filter.field == field)
    };
    let mut faults = Vec::new();
    for (path, value) in event.leaves() {
        if if was_link { is_link(&path) } else { is_tested(&path) } {
            let corrupt =
                |value| Intervention::corrupt(&event.id, &path, value).in_role(&rule.role);
            faults.extend(corruptions(value).into_iter().map(corrupt));
        }
    }
    faults
}
