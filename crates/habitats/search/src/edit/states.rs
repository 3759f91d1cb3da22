//! Edits to a program seen as a state machine, whose states are the values of a slot.

use crewlab_rules::{Action, BitSource, Condition, Operands, Rule, Slot, Write};

use super::{Draft, fresh, palette};

/// Has another rule remember what this one spends a turn on writing.
pub(super) fn fold_write(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let write = match draft.rules[at] {
        Rule { action: Action::WriteMemory { slot, value }, .. } => Write { slot, value },
        Rule { action: Action::Turn { .. } | Action::Wait, remember, .. } => remember?,
        _ => return None,
    };
    let other = Some(draft.any_rule()).filter(|&other| other != at)?;
    draft.rules[other].remember = Some(write);
    draft.rules.remove(at);
    Some(())
}

/// Makes two states one: in what is written, which skips a state, and perhaps in what is tested.
pub(super) fn merge_states(draft: &mut Draft<'_>, _: usize) -> Option<()> {
    let (from, to) =
        (palette::write(&draft.rules, draft.dice), palette::write(&draft.rules, draft.dice));
    let tests_too = draft.dice.chance(65);
    visit(&mut draft.rules, |usage, slot, value| {
        if (*slot, *value) == (from.slot, from.value) && (tests_too || usage == Usage::Written) {
            (*slot, *value) = (to.slot, to.value);
        }
    });
    Some(())
}

/// Swaps two values of a slot. That is free, and 0 and 1 are also what a message can leave there.
pub(super) fn renumber(draft: &mut Draft<'_>, _: usize) -> Option<()> {
    let (one, other) = (palette::write(&draft.rules, draft.dice), draft.dice.below(3) as u8);
    visit(&mut draft.rules, |_, slot, value| match *value {
        _ if *slot != one.slot => {}
        same if same == one.value => *value = other,
        same if same == other => *value = one.value,
        _ => {}
    });
    Some(())
}

/// Keeps in one slot what was kept in two.
pub(super) fn rename_slot(draft: &mut Draft<'_>, _: usize) -> Option<()> {
    let (from, to) = (Slot::ALL[draft.dice.below(4)], Slot::ALL[draft.dice.below(4)]);
    let rename = |slot: &mut Slot| *slot = if *slot == from { to } else { *slot };
    visit(&mut draft.rules, |_, slot, _| rename(slot));
    for rule in &mut draft.rules {
        let Operands { read, written, .. } = rule.action.operands();
        read.into_iter().chain(written).for_each(rename);
    }
    Some(())
}

/// Stops remembering a state, and has its rules go by something that the cell can sense.
pub(super) fn forget_state(draft: &mut Draft<'_>, _: usize) -> Option<()> {
    let state = palette::write(&draft.rules, draft.dice);
    let test = Condition::Memory { slot: state.slot, value: state.value };
    let instead = fresh::fresh_condition(draft);
    for rule in &mut draft.rules {
        rule.remember.take_if(|write| *write == state);
        rule.when.iter_mut().filter(|it| **it == test).for_each(|it| *it = instead);
    }
    Some(())
}

/// Has a rule's message sent twice. One that is being passed on is first taken into memory, which
/// keeps its provenance.
pub(super) fn send_twice(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let Rule { action: Action::Send { port, mut bit }, remember: None, .. } = draft.rules[at]
    else {
        return None;
    };
    let (slot, mut owed) = (Slot::ALL[draft.dice.below(4)], 1);
    if let BitSource::Message { port } = bit {
        let held = Slot::ALL[(slot.index() + 1 + draft.dice.below(3)) % 4];
        draft.rules[at].action = Action::TakeMessage { port, slot: held };
        (bit, owed) = (BitSource::Memory { slot: held }, 2);
    }
    draft.rules[at].remember = Some(Write { slot, value: owed });
    for value in 1..=owed {
        let repeat = Rule::new([Condition::Memory { slot, value }], Action::Send { port, bit });
        draft.insert(at, repeat.remembering(slot, value - 1));
    }
    Some(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Tested,
    Written,
}

fn visit(rules: &mut [Rule], mut each: impl FnMut(Usage, &mut Slot, &mut u8)) {
    for rule in rules {
        for condition in &mut rule.when {
            if let Condition::Memory { slot, value } = condition {
                each(Usage::Tested, slot, value);
            }
        }
        if let Action::WriteMemory { slot, value } = &mut rule.action {
            each(Usage::Written, slot, value);
        }
        if let Some(Write { slot, value }) = &mut rule.remember {
            each(Usage::Written, slot, value);
        }
    }
}
