//! Who built each child, and what was changed in it before its birth.

use std::collections::BTreeMap;

use crewlab_engine::View;
use crewlab_experiment::{Names, Tick};
use crewlab_rules::Relative;
use serde::Serialize;

/// A child that some cell has begun to build.
#[derive(Debug, Serialize)]
pub(super) struct Child {
    name: String,
    parent: String,
    born: Option<Tick>,
    edits: Vec<Edit>,
}

#[derive(Debug, Serialize)]
struct Edit {
    tick: Tick,
    /// From 0.
    rule: u8,
    from: Relative,
    to: Relative,
    /// The parent's name for the slot that gave the direction.
    slot: String,
    /// The rule, as the edit left it.
    text: String,
}

/// The children of a run that has come as far as `end`, in the order of their blueprints.
pub(super) fn children(end: View<'_>, names: &Names) -> Vec<Child> {
    let births: BTreeMap<_, _> =
        end.construction().births.iter().map(|birth| (birth.blueprint, birth.tick)).collect();
    let children = end.experiment().blueprints().iter().filter_map(|site| {
        let (child, parent) = (&site.body.cell, end.parent(site.id)?);
        let edits = end.edits(site.id).map(|edit| {
            let mut rule = child.program.rules()[usize::from(edit.rule)].clone();
            rule.action.operands().direction.into_iter().for_each(|it| *it = edit.to);
            Edit {
                tick: edit.tick,
                rule: edit.rule,
                from: edit.from,
                to: edit.to,
                slot: names.vocabulary(parent).slot(edit.slot).to_owned(),
                text: names.printer(child.id).rule(&rule),
            }
        });
        Some(Child {
            name: names.of(child.id),
            parent: names.of(parent),
            born: births.get(&site.id).copied(),
            edits: edits.collect(),
        })
    });
    children.collect()
}
