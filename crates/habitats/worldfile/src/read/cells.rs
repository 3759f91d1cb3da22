//! Cells and blueprints.

use std::collections::BTreeSet;

use crewlab_experiment::{
    Blueprint, BlueprintId, Body, Cell, CellId, Heading, Names, Program, StockId, ValveId,
};
use crewlab_rules::{Action, Script, Thing, Vocabulary};
use crewlab_source::suggest;

use super::ids::{child_name, id_of, reference};
use super::map::Grid;
use super::programs::Programs;
use crate::document::{Item, Loader, Value};

const KEYS: [&str; 9] =
    ["at", "program", "facing", "memory", "bind", "mobile", "id", "child", "child_id"];
/// The last two keys are for blueprints only.
const CELL_KEYS: &[&str] = KEYS.split_at(7).0;

pub(super) struct Crew<'a> {
    pub(super) cells: Vec<Cell>,
    pub(super) blueprints: Vec<Blueprint>,
    pub(super) programs: Programs<'a>,
    /// The cells whose programs did not parse, and whose slots and ports are therefore unknown.
    pub(super) unread: BTreeSet<CellId>,
}

/// Whether a cell with this program is mobile, unless it says.
pub(crate) fn moves(program: &Program) -> bool {
    program.rules().iter().any(|rule| matches!(rule.action, Action::Move { .. }))
}

impl<'a> Crew<'a> {
    pub(super) fn read(root: Item<'a>, names: &mut Names, grid: &Grid, load: &mut Loader) -> Self {
        let programs = Programs::new(root, load);
        let mut crew =
            Self { cells: Vec::new(), blueprints: Vec::new(), programs, unread: BTreeSet::new() };
        for item in root.section("cells") {
            let cell =
                crew.cell(item.with_keys(CELL_KEYS), id_of(names, item.key), names, grid, load);
            crew.cells.push(cell);
        }
        for item in root.section("blueprints") {
            let cell =
                crew.cell(item.with_keys(&KEYS), id_of(names, child_name(item)), names, grid, load);
            let body = Body { cell, links: Vec::new() };
            crew.blueprints.push(Blueprint { id: id_of(names, item.key), body });
        }
        crew
    }

    fn cell(
        &mut self,
        item: Item<'a>,
        id: CellId,
        names: &mut Names,
        grid: &Grid,
        load: &mut Loader,
    ) -> Cell {
        let script =
            item.need("program").and_then(|program| self.programs.find(program, item.key, load));
        let program = script.and_then(|script| {
            bind(item, id, self.programs.script(script), names)?;
            self.programs.install(script, id, item, names)
        });
        let memory = item.get("memory").filter(|_| program.is_some());
        if program.is_none() {
            self.unread.insert(id);
        }
        let program = program.unwrap_or_else(Program::idle);
        let facing = |facing: Item| facing.one_of(&Heading::ALL.map(|to| (to.word(), to)));
        Cell {
            id,
            position: grid.place_of(item),
            heading: item.get("facing").and_then(facing).unwrap_or(Heading::East),
            mobile: item.flag_or("mobile", moves(&program)),
            memory: memory
                .and_then(|item| self::memory(item, names.vocabulary(id)))
                .unwrap_or_default(),
            program,
        }
    }
}

/// `bind = { gate = "north-valve" }` says what a word in the program means in this cell.
fn bind(item: Item, cell: CellId, script: &Script, names: &mut Names) -> Option<()> {
    for alias in item.section("bind") {
        let things = script.mentions().filter(|(_, word)| *word == alias.key);
        let things: Vec<Thing> = things.map(|(thing, _)| thing).collect();
        if things.is_empty() {
            let message = format!("the program names no valve, stock or blueprint `{}`", alias.key);
            return alias
                .refuse(message, suggest(alias.key, script.mentions().map(|(_, word)| word)));
        }
        for thing in things {
            let id = match thing {
                Thing::Valve => reference::<ValveId>(names, alias)?.0,
                Thing::Stock => reference::<StockId>(names, alias)?.0,
                Thing::Blueprint => reference::<BlueprintId>(names, alias)?.0,
            };
            names.set_alias(cell, thing, alias.key, id);
        }
    }
    Some(())
}

/// `{ slot = value, … }`, or all four bytes as a list.
fn memory(item: Item, vocabulary: &Vocabulary) -> Option<[u8; 4]> {
    if !matches!(item.node.value, Value::Table(_)) {
        let bytes: [Item; 4] =
            item.array("slots by name, as in `{ state = 1 }`, or four numbers")?;
        return Some(bytes.map(|byte| byte.number().unwrap_or(0)));
    }
    let mut memory = [0; 4];
    for entry in item.entries() {
        let Some(slot) = vocabulary.find_slot(entry.key) else {
            let slots = crewlab_experiment::Slot::ALL.map(|slot| vocabulary.slot(slot));
            return entry.refuse(
                format!("the program has no slot `{}`", entry.key),
                suggest(entry.key, slots),
            );
        };
        memory[slot.index()] = match entry.node.text() {
            None => entry.number()?,
            Some(word) => vocabulary.find_value(slot, word).or_else(|| {
                let values = vocabulary.values[slot.index()].iter().map(|(_, name)| name.as_str());
                entry
                    .refuse(format!("`{}` has no value `{word}`", entry.key), suggest(word, values))
            })?,
        };
    }
    Some(memory)
}
