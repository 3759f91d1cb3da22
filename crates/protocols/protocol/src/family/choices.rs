//! The steps that can be taken at one point of a run.

use crewlab_family::{Choice, Choices};
use itertools::Itertools;
use serde_json::json;

use crate::machine::{Act, Faults, Phase, column};
use crate::player::Player;
use crate::table::Table;
use crate::{Action, Error, FaultKind, Json, Program, Reply, Step, Turn};

/// What can follow the `turns` of a run of `program`.
pub(super) fn choices(program: &dyn Program, turns: &[Turn]) -> Result<Choices, Error> {
    let mut table = Table::new(program)?;
    let mut player = Player::new(&mut table)?;
    player.follow(&turns.iter().map(|turn| turn.step.clone()).collect_vec())?;
    let is_listed =
        |step: &&Step| step.choice.is_some() || !matches!(step.action, Action::Start { .. });
    let before = turns.iter().map(|turn| &turn.step).filter(is_listed).map(|it| json!(it));
    let mut choices = Choices { before: before.collect(), open: Vec::new() };
    let (machine, Ok(row)) = (&mut player.machine, &player.row) else { return Ok(choices) };

    let kinds = FaultKind::ALL.into_iter().filter(|kind| *kind != FaultKind::Partition);
    let faults = Faults::new(&kinds.collect_vec(), machine.numbers.everyone());
    let mut acts = machine.free_acts(row, faults);
    acts.extend(machine.fault_acts(row, faults));
    if Phase::of(row) == Phase::Running && row[column::PARTITION] == 0 {
        // There are too many partitions to list, so only those that cut off one node are.
        let everyone = machine.numbers.everyone();
        let alone = (0..machine.numbers.nodes.len()).map(|node| 1 << node);
        let sides = alone.map(|side: u32| side.min(everyone & !side)).filter(|side| *side != 0);
        acts.extend(sides.sorted().dedup().map(Act::Partition));
    }
    for act in acts {
        for (taken, _) in machine.ways(row, act, faults)? {
            let Some(action) = machine.numbers.action(taken.act) else { continue };
            let choice = describe(Step { action, choice: taken.choice, cut: taken.cut });
            if !choices.open.contains(&choice) {
                choices.open.push(choice);
            }
        }
    }
    choices.open.sort_by_key(|choice| choice.entry.get("cut").is_some());
    Ok(choices)
}

fn describe(step: Step) -> Choice {
    let way = step.choice.map(|choice| format!(", and takes its choice {choice}"));
    let cut = step.cut.map(|cut| format!(", and is interrupted at its cut {cut}"));
    let turn = Turn {
        step,
        state: Json::default(),
        disk: Json::default(),
        reply: Reply::default(),
        undeliverable: Vec::new(),
        vanished: Vec::new(),
        remarks: Vec::new(),
    };
    let clauses = [turn.happening()].into_iter().chain(way).chain(cut).join("");
    let sentence = format!("{} {clauses}", turn.subject());
    Choice { entry: json!(turn.step), sentence, is_fault: turn.is_fault() }
}
