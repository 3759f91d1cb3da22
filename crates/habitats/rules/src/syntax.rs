//! Rules as data. The order of fields here is the order of keys in canonical JSON.

use serde::{Deserialize, Deserializer, Serialize};

use crate::{BlueprintId, Heading, Port, Relative, Slot, Stage, StockId, ValveId};

/// When some conditions hold, do one thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Tested in order until one is false. With none, the rule always applies.
    pub when: Vec<Condition>,
    /// What to attempt.
    pub action: Action,
    /// Written after the action, even if the action failed.
    pub remember: Option<Write>,
    /// Whether `remember` is instead written only if the action succeeded. It costs the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_success: bool,
}

impl Rule {
    /// A rule that remembers nothing.
    pub fn new(when: impl Into<Vec<Condition>>, action: Action) -> Self {
        Self { when: when.into(), action, remember: None, on_success: false }
    }

    /// Makes the rule set `slot` to `value` after its action.
    #[must_use]
    pub fn remembering(self, slot: Slot, value: u8) -> Self {
        Self { remember: Some(Write { slot, value }), ..self }
    }
}

/// A value for one byte of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    /// Which byte.
    pub slot: Slot,
    /// What it becomes.
    pub value: u8,
}

/// A test of what a cell senses. A `value` of `false` asks for the opposite fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Condition {
    /// The cell holds a spark.
    Carrying { value: bool },
    /// It stands on a source, empty or not.
    AtSource { value: bool },
    /// It stands on a depot.
    AtDepot { value: bool },
    /// It stands on a beacon.
    AtBeacon { value: bool },
    /// It stands on a depot or a beacon.
    AtReceiver { value: bool },
    /// A step in `direction` is obstructed.
    Blocked { direction: Relative, value: bool },
    /// A message waits at `port`.
    HasMessage { port: Port, value: bool },
    /// A message waits at `port` and its bit is `value`. An empty port fails for both values.
    MessageBit { port: Port, value: bool },
    /// `slot` holds exactly `value`.
    Memory { slot: Slot, value: u8 },
    /// The cell faces `direction`.
    Heading { direction: Heading },
    /// It holds a token of material.
    HasMaterial { value: bool },
    /// It is next to the site of `blueprint`, which is at `stage`.
    AssemblyStage { blueprint: BlueprintId, stage: Stage },
    /// It is next to the site of `blueprint`, no other cell began that, and it has had `count` edits.
    AssemblyEdits { blueprint: BlueprintId, count: u8 },
}

/// What a cell can attempt in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant describes its fields")]
// A tag of its own is quicker to dispatch on than one hidden in a field.
#[repr(u8)]
pub enum Action {
    /// Step one tile in `direction`, and face that way.
    Move { direction: Relative },
    /// Face `direction`.
    Turn { direction: Relative },
    /// Take the first spark of the source underfoot.
    #[serde(deserialize_with = "no_fields")]
    Pickup,
    /// Give the carried spark to the depot or beacon underfoot.
    #[serde(deserialize_with = "no_fields")]
    Drop,
    /// Do nothing.
    #[serde(deserialize_with = "no_fields")]
    Wait,
    /// Set `slot` to `value`.
    WriteMemory { slot: Slot, value: u8 },
    /// Move the bit of the message at `port` into `slot`.
    TakeMessage { port: Port, slot: Slot },
    /// Send `bit` on every link that leaves `port`.
    Send { port: Port, bit: BitSource },
    /// Have an adjacent `valve` pass its depot's first spark to the beacon for `bit`.
    Route { valve: ValveId, bit: BitSource },
    /// Take a token from `stock`, which must be underfoot.
    GatherMaterial { stock: StockId },
    /// Do the next piece of work on `blueprint`.
    Build { blueprint: BlueprintId },
    /// Bring the finished `blueprint` to life.
    Activate { blueprint: BlueprintId },
    /// In the finished copy of `blueprint`, have the child's `rule`, from 0, move or turn in the
    /// direction that `slot` [stands for](Relative::from_byte).
    EditDirection { blueprint: BlueprintId, rule: u8, slot: Slot },
}

/// Where an action gets its bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum BitSource {
    /// Always `value`.
    Constant { value: bool },
    /// True unless `slot` holds 0.
    Memory { slot: Slot },
    /// The bit of the message at `port`, which stays there.
    Message { port: Port },
}

/// serde lets a variant without fields ignore any key, which would hide a misplaced one.
fn no_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct NoFields {}
    NoFields::deserialize(deserializer).map(|NoFields {}| ())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_come_in_any_order_and_leave_in_canonical_order() {
        let text =
            r#"{"action":{"bit":{"slot":1,"kind":"memory"},"port":0,"kind":"send"},"when":[]}"#;
        assert_eq!(
            serde_json::to_string(&serde_json::from_str::<Rule>(text).unwrap()).unwrap(),
            r#"{"when":[],"action":{"kind":"send","port":0,"bit":{"kind":"memory","slot":1}},"remember":null}"#
        );
    }

    #[test]
    fn malformed_actions_are_refused() {
        assert_eq!(serde_json::from_str::<Action>(r#"{"kind":"drop"}"#).unwrap(), Action::Drop);
        for text in [
            r#"{"kind":"drop","port":1}"#,
            r#"{"kind":"drop","kind":"drop"}"#,
            r#"{"kind":"take_message","port":4,"slot":0}"#,
            r#"{"kind":"write_memory","slot":0,"value":1.0}"#,
            r#"{"kind":"write_memory","slot":0,"slot":0,"value":1}"#,
        ] {
            assert!(serde_json::from_str::<Action>(text).is_err(), "{text}");
        }
    }
}
