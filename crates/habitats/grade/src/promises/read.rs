//! Reading facts at the end of a tick.

use crewlab_engine::View;
use crewlab_experiment::Spark;

use super::{ASTRAY, Deed, Test, Value, Watched};
use crate::{Comparison, Sparks};

/// A tick is [`count`](Self::count), then any number of [`holds`](Self::holds), then
/// [`remember`](Self::remember). The first and last visit every part, so `holds` may stop early.
pub(super) struct Reader<'a> {
    pub(super) view: View<'a>,
    pub(super) deeds: &'a [Option<Deed>],
    pub(super) registers: &'a mut [u32],
}

impl Reader<'_> {
    /// Brings `once` and counts up to this tick, innermost first.
    pub(super) fn count(&mut self, test: &Test) {
        test.for_each_part(|part| self.count(part));
        match test {
            Test::Once(inner, register) => {
                self.registers[*register] |= u32::from(self.holds(inner))
            }
            Test::Compare(sides) => {
                for side in [&sides.0, &sides.2] {
                    if let Value::Count { test, register, cap } = side {
                        let count = self.registers[*register] + u32::from(self.holds(test));
                        self.registers[*register] = count.min(*cap);
                    }
                }
            }
            _ => {}
        }
    }

    /// Keeps what the next tick must know of this one's acts.
    pub(super) fn remember(&mut self, test: &Test) {
        test.for_each_part(|part| self.remember(part));
        match test {
            Test::Repeats(act, register) => {
                if let Some(deed) = self.deed(*act) {
                    self.registers[*register] = u32::from(deed.value) + 1;
                }
            }
            Test::Follows(act, _, register) if self.deed(*act).is_some() => {
                let next = if self.holds(test) { self.registers[*register] + 1 } else { ASTRAY };
                self.registers[*register] = next;
            }
            _ => {}
        }
    }

    pub(super) fn holds(&self, test: &Test) -> bool {
        let cell = |id| self.view.cell(id);
        match test {
            Test::Holds(id, sparks) => {
                cell(*id).and_then(|cell| cell.cargo()).is_some_and(|spark| sparks.include(spark))
            }
            Test::HoldsMaterial(id) => cell(*id).is_some_and(|cell| cell.material().is_some()),
            Test::Alive(id) => cell(*id).is_some(),
            Test::At(id, position) => cell(*id).is_some_and(|cell| cell.position() == *position),
            Test::Contains(.., register) | Test::Once(_, register) => self.registers[*register] > 0,
            Test::Does(act, value, spark) => self.deed(*act).is_some_and(|deed| {
                value.is_none_or(|value| value == deed.value)
                    && (spark.is_none() || *spark == deed.spark)
            }),
            Test::Repeats(act, register) => self
                .deed(*act)
                .is_some_and(|deed| u32::from(deed.value) + 1 == self.registers[*register]),
            Test::Follows(act, values, register) => {
                match (self.registers[*register], self.deed(*act)) {
                    (ASTRAY, _) => false,
                    (done, deed) => {
                        deed.is_none_or(|deed| values.get(done as usize) == Some(&deed.value))
                    }
                }
            }
            Test::Compare(sides) => sides.1.holds(self.value(&sides.0), self.value(&sides.2)),
            Test::Not(inner) => !self.holds(inner),
            Test::All(parts) => parts.iter().all(|part| self.holds(part)),
            Test::Any(parts) => parts.iter().any(|part| self.holds(part)),
        }
    }

    pub(super) fn value(&self, value: &Value) -> u32 {
        match *value {
            Value::Constant(number) => number,
            Value::Tick => self.view.tick(),
            Value::Memory(cell, slot) => {
                self.view.cell(cell).map_or(0, |cell| cell.memory()[slot.index()].into())
            }
            Value::Charge(beacon) => self.view.beacon(beacon).map_or(0, |beacon| beacon.charge),
            Value::Sparks(_, register) | Value::Count { register, .. } => self.registers[register],
        }
    }

    pub(super) fn deed(&self, act: Watched) -> Option<Deed> {
        self.deeds[act.deed]
    }
}

impl Test {
    pub(super) fn for_each_part(&self, mut visit: impl FnMut(&Self)) {
        match self {
            Self::Once(inner, _) | Self::Not(inner) => visit(inner),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(visit),
            Self::Compare(sides) => {
                for side in [&sides.0, &sides.2] {
                    if let Value::Count { test, .. } = side {
                        visit(test);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Sparks {
    pub(super) fn include(self, spark: Spark) -> bool {
        match self {
            Self::Any => true,
            Self::Id(id) => spark.id == id,
            Self::Bit(bit) => spark.bit == bit,
        }
    }
}

impl Comparison {
    fn holds(self, left: u32, right: u32) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}
