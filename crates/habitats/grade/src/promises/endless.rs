//! The key of the promises in a run with no last tick.
//!
//! The tick and counts only grow, so each is kept only as far as its comparison can tell: up to just
//! past the most that the other side can be or, where both sides grow, as their difference.

use std::hash::Hasher;

use crewlab_engine::View;

use super::{Goal, PromiseMonitor, Promises, Test, Value};

impl PromiseMonitor {
    pub(crate) fn write_endless_key(
        &self,
        promises: &Promises,
        view: View<'_>,
        key: &mut impl Hasher,
    ) {
        for (plan, progress) in promises.plans.iter().zip(&self.progress) {
            key.write_u8(progress.check_state as u8);
            if progress.is_settled() {
                continue;
            }
            key.write_u32(progress.count << 1 | u32::from(progress.is_triggered));
            if let Goal::Eventually { by: Some(by), .. } = plan.goal {
                key.write_u32(view.tick().min(by));
            }
            plan.tests().for_each(|test| self.write_test(test, view, key));
        }
    }

    fn write_test(&self, test: &Test, view: View<'_>, key: &mut impl Hasher) {
        test.for_each_part(|part| self.write_test(part, view, key));
        match test {
            Test::Contains(.., register)
            | Test::Once(_, register)
            | Test::Repeats(_, register)
            | Test::Follows(.., register) => key.write_u32(self.registers[*register]),
            Test::Compare(sides) => match (&sides.0, &sides.2) {
                (Value::Tick, Value::Tick) => {}
                (&Value::Count { register: left, .. }, &Value::Count { register: right, .. }) => {
                    key.write_u32(self.registers[left].wrapping_sub(self.registers[right]));
                }
                // A count that has fallen behind the tick never catches up.
                (Value::Tick, &Value::Count { register, .. })
                | (&Value::Count { register, .. }, Value::Tick) => {
                    key.write_u32((view.tick() + 1 - self.registers[register]).min(2));
                }
                (left, right) => {
                    self.write_side(left, most(right, view), view, key);
                    self.write_side(right, most(left, view), view, key);
                }
            },
            Test::Holds(..)
            | Test::HoldsMaterial(_)
            | Test::Alive(_)
            | Test::At(..)
            | Test::Does(..)
            | Test::Not(_)
            | Test::All(_)
            | Test::Any(_) => {}
        }
    }

    /// One side of a comparison, whose other side never passes `other_max`.
    fn write_side(&self, side: &Value, other_max: u32, view: View<'_>, key: &mut impl Hasher) {
        let past = other_max.saturating_add(1);
        match *side {
            Value::Constant(_) | Value::Memory(..) => {}
            Value::Tick => key.write_u32(view.tick().min(past)),
            Value::Count { register, .. } => key.write_u32(self.registers[register].min(past)),
            Value::Sparks(_, register) => key.write_u32(self.registers[register]),
            Value::Charge(id) => {
                let Some(at) = view.experiment().beacon_index(id) else { return };
                key.write_u32(view.beacons()[at].charge);
                key.write_u32(view.tick() % view.experiment().beacons[at].drain_every);
            }
        }
    }
}

/// The most that `value` can ever be.
fn most(value: &Value, view: View<'_>) -> u32 {
    let world = view.experiment();
    let sparks = || world.sources.iter().map(|source| source.sparks.len() as u32).sum::<u32>();
    match *value {
        Value::Constant(number) => number,
        Value::Memory(..) => u8::MAX.into(),
        Value::Sparks(..) => sparks(),
        Value::Charge(id) => world.beacon_index(id).map_or(0, |at| {
            world.beacons[at].initial_charge + world.beacons[at].spark_charge * sparks()
        }),
        Value::Tick | Value::Count { .. } => u32::MAX,
    }
}
