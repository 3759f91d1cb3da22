//! The steps that can be taken at one point of a run.

use crewlab_family::{Choice, Choices};
use itertools::Itertools;
use serde_json::json;

use crate::machine::Faults;
use crate::player::Player;
use crate::table::Table;
use crate::{Error, FaultKind, Json, Program, Step};

/// What can follow the steps that were `taken` in a run of `program`, starts included.
pub(super) fn choices(program: &dyn Program, taken: &[Step]) -> Result<Choices, Error> {
    let mut table = Table::new(program)?;
    let mut player = Player::new(&mut table)?.follow(taken, false)?;
    let before = taken.iter().filter(|step| step.is_listed()).map(|step| json!(step));
    let mut choices = Choices { before: before.collect(), open: Vec::new() };
    let (machine, Ok(row)) = (&mut player.machine, &player.row) else { return Ok(choices) };

    let kinds = FaultKind::ALL.into_iter().filter(|kind| *kind != FaultKind::Partition);
    let faults = Faults::new(&kinds.collect_vec(), machine.numbers.everyone());
    let mut acts = machine.free_acts(row, faults);
    acts.extend(machine.fault_acts(row, faults));
    // There are too many partitions to list, so only those that cut off one node are.
    let nodes = 0..machine.numbers.nodes.len();
    acts.extend(nodes.filter_map(|node| machine.numbers.partition(row, 1 << node)));
    for act in acts {
        for (taken, _) in machine.ways(row, act, faults)? {
            let choice = machine.numbers.step(taken).map(describe);
            let new = choice.filter(|choice| !choices.open.contains(choice));
            choices.open.extend(new);
        }
    }
    choices.open.sort_by_key(|choice| choice.entry.get("cut").is_some());
    Ok(choices)
}

fn describe(step: Step) -> Choice {
    let way = step.choice.map(|choice| format!(", and takes its choice {choice}"));
    let cut = step.cut.map(|cut| format!(", and is interrupted at its cut {cut}"));
    let clauses = [step.action.happening(&Json::default())].into_iter().chain(way).chain(cut);
    let sentence = format!("{} {}", step.action.subject(), clauses.format(""));
    Choice { entry: json!(step), sentence, is_fault: step.is_fault() }
}
