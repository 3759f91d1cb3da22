//! Whether anything that a cell could sense leads to a rule.

use std::collections::BTreeMap;

use crate::{BlueprintId, Condition, EDITS_MAX, Port, Relative, Rule, Slot};

/// The question is as hard as satisfiability, so past this many steps the rule is given the
/// benefit of the doubt. Programs that people write need a few dozen.
const STEPS_MAX: u32 = 2000;

/// Something that a cell senses, independently of the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sense {
    Cargo,
    Material,
    Place,
    Heading,
    Blocked(Relative),
    Inbox(Port),
    Memory(Slot),
    Stage(BlueprintId),
    Edits(BlueprintId),
}

/// A set of the readings of one sense, each a number up to 255.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Readings([u128; 2]);

impl Readings {
    fn of(readings: impl IntoIterator<Item = u8>) -> Self {
        let mut halves = [0; 2];
        for reading in readings {
            halves[usize::from(reading / 128)] |= 1 << (reading % 128);
        }
        Self(halves)
    }

    fn all(sense: Sense) -> Self {
        let count = match sense {
            Sense::Memory(_) => return Self([u128::MAX; 2]),
            Sense::Cargo | Sense::Material | Sense::Blocked(_) => 2,
            // Empty, or either bit.
            Sense::Inbox(_) => 3,
            Sense::Place | Sense::Heading => 4,
            // The five stages, and a site that is out of reach.
            Sense::Stage(_) => 6,
            // Each count, and a site that is out of reach or another's.
            Sense::Edits(_) => EDITS_MAX + 2,
        };
        Self::of(0..count)
    }

    fn negated_unless(self, wanted: bool) -> Self {
        if wanted { self } else { Self(self.0.map(|half| !half)) }
    }
}

/// The sense that `condition` reads, and the readings that satisfy it.
fn meaning(condition: Condition) -> (Sense, Readings) {
    let one = |reading| Readings::of([reading]);
    let (sense, readings, wanted) = match condition {
        Condition::Carrying { value } => (Sense::Cargo, one(1), value),
        Condition::HasMaterial { value } => (Sense::Material, one(1), value),
        Condition::AtSource { value } => (Sense::Place, one(1), value),
        Condition::AtDepot { value } => (Sense::Place, one(2), value),
        Condition::AtBeacon { value } => (Sense::Place, one(3), value),
        Condition::AtReceiver { value } => (Sense::Place, Readings::of([2, 3]), value),
        Condition::Blocked { direction, value } => (Sense::Blocked(direction), one(1), value),
        Condition::HasMessage { port, value } => (Sense::Inbox(port), one(0), !value),
        Condition::MessageBit { port, value } => {
            (Sense::Inbox(port), one(1 + u8::from(value)), true)
        }
        Condition::Memory { slot, value } => (Sense::Memory(slot), one(value), true),
        Condition::Heading { direction } => (Sense::Heading, one(direction as u8), true),
        Condition::AssemblyEdits { blueprint, count } => {
            (Sense::Edits(blueprint), one(count), true)
        }
        Condition::AssemblyStage { blueprint, stage } => {
            (Sense::Stage(blueprint), one(stage as u8), true)
        }
    };
    (sense, readings.negated_unless(wanted))
}

/// The readings that are still open.
#[derive(Clone, Default)]
struct Situation(BTreeMap<Sense, Readings>);

impl Situation {
    /// Supposes that `condition` is `truth`, and says whether that can be.
    fn suppose(&mut self, condition: Condition, truth: bool) -> bool {
        let (sense, readings) = meaning(condition);
        let Readings([low, high]) = readings.negated_unless(truth);
        let open = self.0.entry(sense).or_insert_with(|| Readings::all(sense));
        *open = Readings([open.0[0] & low, open.0[1] & high]);
        open.0 != [0, 0]
    }

    fn suppose_all(&mut self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|&condition| self.suppose(condition, true))
    }

    /// Whether the readings can be narrowed so that none of `rules` applies.
    fn escapes(mut self, rules: &[Rule], steps: &mut u32) -> bool {
        let Some((first, rest)) = rules.split_first() else { return true };
        *steps += 1;
        if *steps > STEPS_MAX {
            return true;
        }
        if !self.clone().suppose_all(&first.when) {
            return self.escapes(rest, steps);
        }
        first.when.iter().any(|&condition| {
            let mut failing = self.clone();
            self.suppose(condition, true);
            failing.suppose(condition, false) && failing.escapes(rest, steps)
        })
    }
}

/// Whether the conditions can all hold at once.
pub(super) fn is_possible(conditions: &[Condition]) -> bool {
    Situation::default().suppose_all(conditions)
}

/// Whether `rule` can apply while none of `earlier` does.
pub(super) fn can_fire_after(rule: &Rule, earlier: &[Rule]) -> bool {
    let mut situation = Situation::default();
    situation.suppose_all(&rule.when) && situation.escapes(earlier, &mut 0)
}
