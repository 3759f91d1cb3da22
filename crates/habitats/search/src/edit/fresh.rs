//! Drawing a condition or an action for a rule.

use crewlab_rules::{Action, Condition};

use super::Draft;

/// One that the program already makes, its opposite, or any that the role can make.
pub(super) fn fresh_condition(draft: &mut Draft<'_>) -> Condition {
    let rule = draft.any_rule();
    match (draft.dice.pick(&draft.rules[rule].when).copied(), draft.dice.below(10)) {
        (Some(known), 0..2) => known,
        (Some(known), 2..4) => opposite(known).unwrap_or(known),
        _ => draft.palette.condition(&draft.rules, draft.dice),
    }
}

pub(super) fn fresh_action(draft: &mut Draft<'_>) -> Action {
    let rule = draft.any_rule();
    match draft.dice.below(10) {
        0..4 => draft.rules[rule].action,
        4 => Action::Wait,
        _ => draft.palette.action(&draft.rules, draft.dice),
    }
}

/// For memory, the opposite of a flag.
pub(super) fn opposite(mut condition: Condition) -> Option<Condition> {
    match &mut condition {
        Condition::Carrying { value }
        | Condition::AtSource { value }
        | Condition::AtDepot { value }
        | Condition::AtBeacon { value }
        | Condition::AtReceiver { value }
        | Condition::Blocked { value, .. }
        | Condition::HasMessage { value, .. }
        | Condition::MessageBit { value, .. }
        | Condition::HasMaterial { value } => *value = !*value,
        Condition::Memory { value, .. } => *value = u8::from(*value == 0),
        Condition::Heading { .. }
        | Condition::AssemblyStage { .. }
        | Condition::AssemblyEdits { .. } => return None,
    }
    Some(condition)
}
