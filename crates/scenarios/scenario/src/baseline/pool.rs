//! The candidates that WORLDLINE's strategies draw from.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::duration::SECOND;
use crate::event::Event;
use crate::fault::{Intervention, Op, corruptions, schedule_hash};
use crate::random::Stream;
use crate::scenario::Scenario;

const COPIES_MAX: usize = 3;
const DELAYS_S: [i64; 5] = [1, 5, 30, 60, 300];
const SKEWS_S: [i64; 4] = [-60, -5, 5, 60];

/// Says which of so many options to take: one drawn at random, or each in turn.
type Choose<'a> = &'a mut dyn FnMut(usize) -> Vec<usize>;

struct Pool<'a> {
    scenario: &'a Scenario,
    roles: Vec<&'a str>,
    sources: Vec<&'a str>,
}

/// Up to `budget` candidates for each operation, each group from its own stream.
pub(super) fn draw(
    scenario: &Scenario,
    budget: usize,
    stream_of: impl Fn(Op) -> Stream,
) -> Vec<Intervention> {
    let (pool, mut drawn) = (Pool::new(scenario), Vec::new());
    for &op in Op::ALL {
        let mut stream = stream_of(op);
        let origins = match op {
            Op::ClockSkew if !scenario.truth.is_empty() => vec![0; budget],
            _ => stream.sample(pool.eligible(op), budget),
        };
        let mut one = |count: usize| {
            (count > 0).then(|| stream.below(count as u64) as usize).into_iter().collect()
        };
        origins.into_iter().for_each(|origin| drawn.extend(pool.candidates(op, origin, &mut one)));
    }
    drawn
}

/// Every distinct fault that WORLDLINE's strategies could propose.
pub fn single_faults(scenario: &Scenario) -> Vec<Intervention> {
    let (pool, mut faults) = (Pool::new(scenario), Vec::new());
    for &op in Op::ALL {
        for origin in pool.eligible(op) {
            faults.extend(pool.candidates(op, origin, &mut |count| (0..count).collect()));
        }
    }
    let mut seen = BTreeSet::new();
    faults.retain(|fault| seen.insert(schedule_hash(std::slice::from_ref(fault))));
    faults
}

impl<'a> Pool<'a> {
    fn new(scenario: &'a Scenario) -> Self {
        let roles: BTreeSet<&str> = scenario.roles.iter().map(|role| &*role.id).collect();
        let sources: BTreeSet<&str> =
            scenario.truth.iter().map(|event| &*event.source_id).collect();
        Self {
            scenario,
            roles: roles.into_iter().collect(),
            sources: sources.into_iter().collect(),
        }
    }

    fn eligible(&self, op: Op) -> Vec<usize> {
        let is_eligible = |&origin: &usize| match op {
            Op::Reorder => self.scenario.gap_ns(origin).is_some(),
            Op::Corrupt => !scalars(&self.scenario.truth[origin]).is_empty(),
            // A skew is aimed at no event, so any one stands for all.
            Op::ClockSkew => origin == 0,
            _ => true,
        };
        (0..self.scenario.truth.len()).filter(is_eligible).collect()
    }

    fn candidates(&self, op: Op, origin: usize, choose: Choose<'_>) -> Vec<Intervention> {
        let event = &self.scenario.truth[origin];
        let (id, mut faults) = (&event.id, Vec::new());
        match op {
            Op::Delay => {
                for at in choose(DELAYS_S.len()) {
                    faults.extend(
                        self.in_a_role(Intervention::delay(op, id, DELAYS_S[at] * SECOND), choose),
                    );
                }
            }
            Op::Drop => faults = self.in_a_role(Intervention::lose(id), choose),
            Op::Duplicate => {
                let counts = choose(COPIES_MAX).into_iter();
                faults.extend(counts.map(|at| Intervention::duplicate(id, at as u32 + 1, 0)));
            }
            Op::Reorder => {
                let gap_ns = self.scenario.gap_ns(origin);
                faults.extend(
                    gap_ns.map(|gap_ns| Intervention::delay(op, id, gap_ns.saturating_add(1))),
                );
            }
            Op::Corrupt => {
                let scalars = scalars(event);
                for (key, value) in choose(scalars.len()).into_iter().map(|at| scalars[at]) {
                    let values = corruptions(value);
                    let chosen = if value.is_boolean() { vec![0] } else { choose(values.len()) };
                    faults.extend(
                        chosen
                            .into_iter()
                            .map(|at| Intervention::corrupt(id, key, values[at].clone())),
                    );
                }
            }
            Op::Revoke => {
                let roles = choose(self.roles.len()).into_iter().map(|at| self.roles[at]);
                faults.extend(roles.map(|role| Intervention::revoke(role, event.event_time_ns)));
            }
            Op::ClockSkew => {
                for source in choose(self.sources.len()).into_iter().map(|at| self.sources[at]) {
                    let offsets = choose(SKEWS_S.len()).into_iter().map(|at| SKEWS_S[at] * SECOND);
                    faults.extend(offsets.map(|offset_ns| Intervention::skew(source, offset_ns)));
                }
            }
        }
        faults
    }

    /// `fault` in all roles, or in one.
    fn in_a_role(&self, fault: Intervention, choose: Choose<'_>) -> Vec<Intervention> {
        let restricted = |at: usize| {
            let mut fault = fault.clone();
            fault.params.role = at.checked_sub(1).map(|role| Some(self.roles[role].to_owned()));
            fault
        };
        choose(self.roles.len() + 1).into_iter().map(restricted).collect()
    }
}

/// The numbers, texts and booleans at the top of the payload, by key.
fn scalars(event: &Event) -> Vec<(&String, &Value)> {
    let is_scalar = |value: &Value| value.is_number() || value.is_string() || value.is_boolean();
    let mut scalars: Vec<_> = event.payload.iter().filter(|(_, value)| is_scalar(value)).collect();
    scalars.sort_by_key(|(key, _)| *key);
    scalars
}
