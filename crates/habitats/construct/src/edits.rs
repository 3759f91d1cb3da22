//! Changing the directions of a finished copy.

use crewlab_experiment::{Limits, Program, Slot, Tick};
use crewlab_rules::{Action, Relative};
use crewlab_trace::Failure;

/// How a child's rules differ from those of its blueprint: for each rule, two bits that say by how
/// many quarters its direction was turned. An edit changes no condition, so this is all that a run
/// needs to keep of an edited program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant(pub(crate) u64);

impl Variant {
    /// Whether it is the blueprint's own program.
    #[inline]
    pub fn is_declared(self) -> bool {
        self.0 == 0
    }

    /// What the blueprint's `rule`, whose action is `declared`, has become.
    #[inline]
    pub fn action(self, rule: u8, mut declared: Action) -> Action {
        if let Some(direction) = declared.operands().direction {
            let quarters = *direction as u64 + (self.0 >> (2 * rule) & 3);
            *direction = Relative::ALL[quarters as usize % 4];
        }
        declared
    }

    /// What the `declared` program has become.
    pub fn program(self, declared: &Program) -> Program {
        if self.is_declared() {
            return declared.clone();
        }
        let mut rules = declared.rules().to_vec();
        (0..).zip(&mut rules).for_each(|(at, rule)| rule.action = self.action(at, rule.action));
        declared.with_rules(rules)
    }

    /// This variant after `edit`.
    #[must_use]
    pub fn after(self, edit: &Edit) -> Self {
        let (shift, turn) = (2 * edit.rule, 4 + edit.to as u64 - edit.from as u64);
        Self(self.0 & !(3 << shift) | (((self.0 >> shift & 3) + turn) % 4) << shift)
    }
}

/// One change to the direction of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// When.
    pub tick: Tick,
    /// The child's rule, from 0.
    pub rule: u8,
    /// The slot of the builder's memory that gave the direction.
    pub slot: Slot,
    /// What that slot held.
    pub value: u8,
    /// The rule's direction before.
    pub from: Relative,
    /// Its direction after.
    pub to: Relative,
    /// The canonical length of the body after.
    pub bytes: u64,
}

/// An edit that a builder asks for.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    tick: Tick,
    rule: u8,
    slot: Slot,
    value: u8,
    to: Relative,
}

impl Request {
    /// Asks that `rule` take the direction for `value`, which `slot` holds.
    ///
    /// # Errors
    /// [`Failure::InvalidEditValue`].
    pub fn new(tick: Tick, rule: u8, slot: Slot, value: u8) -> Result<Self, Failure> {
        let to = Relative::from_byte(value).ok_or(Failure::InvalidEditValue)?;
        Ok(Self { tick, rule, slot, value, to })
    }

    /// What it would do to a body of `bytes`, whose program is that `variant` of the `declared` one.
    ///
    /// # Errors
    /// The first precondition that fails.
    pub fn plan(self, declared: &Program, variant: Variant, bytes: u64) -> Result<Edit, Failure> {
        let Self { tick, rule, slot, value, to } = self;
        let from = (declared.rules().get(usize::from(rule)))
            .and_then(|declared| variant.action(rule, declared.action).direction())
            .ok_or(Failure::InvalidEditLocus)?;
        let bytes = bytes + to.word().len() as u64 - from.word().len() as u64;
        if from == to {
            Err(Failure::SameDirection)
        } else if bytes > Limits::BODY_BYTES {
            Err(Failure::EditedBodyTooLarge)
        } else {
            Ok(Edit { tick, rule, slot, value, from, to, bytes })
        }
    }
}
