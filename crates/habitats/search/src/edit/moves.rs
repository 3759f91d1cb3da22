//! The edits. Each starts from the rule at `at`, and leaves at least one rule.

use crewlab_rules::{Action, Rule};

use super::fresh::{fresh_action, fresh_condition, opposite};
use super::{Draft, palette, states};

type Edit = fn(&mut Draft<'_>, usize) -> Option<()>;

/// Each edit, after its share of the draws.
const SAVING: &[(usize, Edit)] = &[
    (8, delete_rule),
    (10, delete_condition),
    (12, move_rule),
    (3, swap_conditions),
    (10, replace_condition),
    (6, add_condition),
    (7, replace_action),
    (7, change_remember),
    (5, split_rule),
    (3, new_rule),
    (4, merge_rules),
    (4, hoist_guard),
    (3, invert_default),
    (3, replace_everywhere),
    (2, borrow),
    (2, states::fold_write),
    (4, states::merge_states),
    (2, states::renumber),
    (2, states::rename_slot),
    (2, states::forget_state),
];

/// These only add work, so they are drawn only where a tolerance is demanded.
const HARDENING: &[(usize, Edit)] = &[(3, states::send_twice)];

pub(super) fn all(hardens: bool) -> impl Iterator<Item = (usize, Edit)> + Clone {
    SAVING.iter().chain(if hardens { HARDENING } else { &[] }).copied()
}

fn delete_rule(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    (draft.rules.len() > 1).then(|| drop(draft.rules.remove(at)))
}

/// A rule that is left with no condition goes last, where it hides no other.
fn delete_condition(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let condition = draft.any_condition(at)?;
    draft.rules[at].when.remove(condition);
    if draft.rules[at].when.is_empty() && draft.dice.chance(70) {
        let rule = draft.rules.remove(at);
        draft.rules.retain(|rule| !rule.when.is_empty());
        draft.insert(draft.rules.len(), rule);
    }
    Some(())
}

fn move_rule(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let to = Some(draft.any_rule()).filter(|&to| to != at)?;
    let rule = draft.rules.remove(at);
    draft.insert(to, rule)
}

fn swap_conditions(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let (one, other) = (draft.any_condition(at)?, draft.any_condition(at)?);
    (one != other).then(|| draft.rules[at].when.swap(one, other))
}

fn replace_condition(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let condition = draft.any_condition(at)?;
    draft.rules[at].when[condition] = fresh_condition(draft);
    if draft.dice.chance(25) {
        // One well chosen test may do the work of several.
        draft.rules[at].when = vec![draft.rules[at].when[condition]];
    }
    Some(())
}

fn add_condition(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let condition = fresh_condition(draft);
    let place = draft.dice.below(draft.rules[at].when.len() + 1);
    draft.rules[at].when.insert(place, condition);
    Some(())
}

fn replace_action(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    draft.rules[at].action = match draft.dice.chance(40) {
        true => draft.palette.reworded(draft.rules[at].action, &draft.rules, draft.dice),
        false => fresh_action(draft),
    };
    Some(())
}

fn change_remember(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let other = draft.any_rule();
    draft.rules[at].remember = match draft.rules[at].remember {
        Some(_) if draft.dice.chance(50) => None,
        _ if other != at && draft.dice.chance(30) => draft.rules[other].remember.take(),
        _ => Some(palette::write(&draft.rules, draft.dice)),
    };
    Some(())
}

/// Makes an exception to a rule: most often, to rest when there is nothing to answer.
fn split_rule(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let mut exception = draft.rules[at].clone();
    exception.when.push(fresh_condition(draft));
    exception.action = if draft.dice.chance(50) { Action::Wait } else { fresh_action(draft) };
    if draft.dice.chance(50) {
        exception.remember = None;
    }
    let place = if draft.dice.chance(25) { 0 } else { at };
    draft.insert(place, exception)
}

fn new_rule(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let when: Vec<_> = (0..=draft.dice.below(2)).map(|_| fresh_condition(draft)).collect();
    let mut rule = Rule::new(when, fresh_action(draft));
    rule.remember = draft.dice.chance(35).then(|| palette::write(&draft.rules, draft.dice));
    draft.insert(at, rule)
}

/// Has one rule stand for two, on the conditions that they share.
fn merge_rules(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let action = draft.rules[at].action;
    let others = (0..draft.rules.len()).filter(|&other| other != at);
    let alike: Vec<_> = others.clone().filter(|&it| draft.rules[it].action == action).collect();
    let others = if alike.is_empty() || draft.dice.chance(30) { others.collect() } else { alike };
    let gone = *draft.dice.pick(&others)?;
    let other = draft.rules[gone].clone();
    let fresh = fresh_condition(draft);
    let rule = &mut draft.rules[at];
    rule.when.retain(|condition| other.when.contains(condition));
    if rule.when.is_empty() && draft.dice.chance(70) {
        rule.when.push(fresh);
    }
    if draft.dice.chance(50) {
        rule.remember = other.remember.or(rule.remember);
    }
    draft.rules.remove(gone);
    draft.focus = Some(at - usize::from(gone < at));
    Some(())
}

/// Deals with the opposite of a condition first, so that no later rule has to test it.
fn hoist_guard(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let place = draft.any_condition(at)?;
    let condition = draft.rules[at].when[place];
    let mut guard = draft.rules[at].clone();
    guard.when[place] = opposite(condition)?;
    if draft.dice.chance(50) {
        guard.when = vec![guard.when[place]];
    }
    let other = draft.any_rule();
    (guard.action, guard.remember) = match draft.dice.chance(50) {
        true => (Action::Wait, None),
        false => (draft.rules[other].action, draft.rules[other].remember),
    };
    let place = if draft.dice.chance(50) { 0 } else { at };
    let followers = if draft.dice.chance(50) { at..at + 1 } else { place..draft.rules.len() };
    draft.rules[followers].iter_mut().for_each(|rule| rule.when.retain(|&it| it != condition));
    draft.insert(place, guard)
}

/// Makes a rule the default, and gives what was the default a test of its own.
fn invert_default(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let place = draft.any_condition(at)?;
    let test = opposite(draft.rules[at].when[place]).filter(|_| draft.dice.chance(50));
    let test = test.unwrap_or_else(|| fresh_condition(draft));
    let promoted = Rule { when: Vec::new(), ..draft.rules.remove(at) };
    let default = draft.rules.pop_if(|rule| rule.when.is_empty());
    let demoted = Rule { when: vec![test], ..default.unwrap_or(Rule::new([], Action::Wait)) };
    let place = draft.dice.below(draft.rules.len() + 1);
    draft.rules.push(promoted);
    draft.insert(place, demoted)
}

/// Changes or deletes one condition in every rule that has it.
fn replace_everywhere(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let place = draft.any_condition(at)?;
    let old = draft.rules[at].when[place];
    let new = draft.dice.chance(65).then(|| fresh_condition(draft));
    for rule in &mut draft.rules {
        let changed = rule.when.iter().filter_map(|&it| if it == old { new } else { Some(it) });
        rule.when = changed.collect();
    }
    Some(())
}

/// Takes a rule, or the whole program, from another crew.
fn borrow(draft: &mut Draft<'_>, at: usize) -> Option<()> {
    let rule = draft.dice.pick(draft.donor)?.clone();
    match draft.dice.below(20) {
        0 if draft.donor.len() <= 4 => draft.rules = draft.donor.to_vec(),
        0..10 => draft.rules[at] = rule,
        _ => draft.insert(at, rule)?,
    }
    Some(())
}
