//! What `check` says of a valid world: its warnings, and what its programs expand to.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_experiment::{Cell, CellId, Endpoint, EventBody, Program};
use crewlab_rules::{Rule, Script, Surroundings};
use crewlab_source::Diagnostic;
use serde::Serialize;

use crate::{Map, World};

/// One program, as the rules that run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ProgramReport {
    /// Its name, or that of its first cell.
    pub name: String,
    /// How many cells run it.
    pub cells: usize,
    /// What each of them adds to the work of loading.
    pub bytes: u64,
    /// Its lines, in order.
    pub lines: Vec<Expansion>,
}

/// One written line, as the rules that run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Expansion {
    /// The line.
    pub written: String,
    /// The ordinary rules that it stands for.
    pub rules: Vec<String>,
    /// What those add to the work of loading one cell.
    pub bytes: u64,
    /// The most work that testing them takes in one tick, leaving closed edges aside.
    pub testing_work_max: u64,
}

impl Expansion {
    fn new(written: String, texts: Vec<String>, rules: &[Rule]) -> Self {
        Self {
            written,
            rules: texts,
            // Each rule brings a comma with it.
            bytes: rules.iter().map(|rule| crewlab_rules::canonical_len(rule) + 1).sum(),
            testing_work_max: rules.iter().map(|rule| 1 + 2 * rule.when.len() as u64).sum(),
        }
    }
}

impl ProgramReport {
    /// Reports on a script that no world holds.
    pub fn of_script(name: &str, script: &Script) -> Self {
        Self::written(name, script, &script.program(), 1)
    }

    fn written(name: &str, script: &Script, program: &Program, cells: usize) -> Self {
        let lines = script.lines().iter().map(|line| {
            let written = script.source().text()[line.span.clone()].to_owned();
            let rules = program.rules().get(line.rules.clone()).unwrap_or_default();
            Expansion::new(written, script.expansion(line), rules)
        });
        Self {
            name: name.to_owned(),
            cells,
            bytes: program.canonical_len(),
            lines: lines.collect(),
        }
    }
}

impl World {
    /// What is valid but probably not meant: a rule that can never fire, a port with no link, a
    /// `then` that takes success for granted, a mark or a program that nothing uses.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let unwritten = self.unwritten();
        let groups = self.texts.iter().map(|text| &text.cells).chain(unwritten.values());
        let surroundings = self.surroundings(groups);
        let (of_texts, of_others) = surroundings.split_at(self.texts.len());
        let mut warnings = self.file_warnings.clone();
        for (text, around) in self.texts.iter().zip(of_texts) {
            warnings.extend(text.script.warnings(Some(around)));
        }
        for ((program, cells), around) in unwritten.iter().zip(of_others) {
            let path = self.path_of(cells[0]);
            let found = program.warnings(Some(around)).into_iter();
            warnings.extend(
                found.map(|(rule, warning)| {
                    warning.at_path(format!("{path}.program.rules[{rule}]"))
                }),
            );
        }
        warnings
    }

    /// Each distinct program, with what its lines expand to and cost.
    pub fn programs(&self) -> Vec<ProgramReport> {
        let written = self.texts.iter().filter_map(|text| {
            let program = &self.experiment.cell(*text.cells.first()?)?.program;
            Some(ProgramReport::written(&text.name, &text.script, program, text.cells.len()))
        });
        let unwritten = self.unwritten().into_iter().map(|(program, cells)| {
            let printer = self.names.printer(cells[0]);
            let line = |rule| {
                Expansion::new(
                    printer.rule(rule),
                    vec![printer.rule(rule)],
                    std::slice::from_ref(rule),
                )
            };
            let (name, lines) =
                (self.names.of(cells[0]), program.rules().iter().map(line).collect());
            ProgramReport { name, cells: cells.len(), bytes: program.canonical_len(), lines }
        });
        written.chain(unwritten).collect()
    }

    /// The programs that came with no text, and the cells that run each.
    fn unwritten(&self) -> Map<&Program, Vec<CellId>> {
        let written: BTreeSet<&CellId> = self.texts.iter().flat_map(|text| &text.cells).collect();
        let mut groups: Map<_, Vec<_>> = Map::default();
        for Cell { id, program, .. } in
            self.experiment.all_cells().filter(|cell| !written.contains(&cell.id))
        {
            groups.entry(program).or_default().push(*id);
        }
        groups
    }

    fn surroundings<'a>(&self, groups: impl Iterator<Item = &'a Vec<CellId>>) -> Vec<Surroundings> {
        let (mut surroundings, mut group_of) = (Vec::new(), BTreeMap::new());
        for cells in groups {
            let mut around = Surroundings::default();
            for cell in cells.iter().filter_map(|&id| self.experiment.cell(id)) {
                around.memories.push(cell.memory);
                group_of.insert(cell.id, surroundings.len());
            }
            surroundings.push(around);
        }
        let switched = self.experiment.events.iter().filter_map(|event| match event.event {
            EventBody::LinkEnabled { id, enabled: false } => Some(id),
            _ => None,
        });
        let switched: BTreeSet<_> = switched.collect();
        let moves = |id| self.experiment.cell(id).is_some_and(|cell| cell.mobile);
        for link in self.experiment.all_links() {
            surroundings[group_of[&link.to_cell]].inputs[link.to_port.index()] = true;
            if let Endpoint::Cell { id, port } = link.from {
                let sender = &mut surroundings[group_of[&id]];
                sender.outputs[port.index()] = true;
                sender.unsteady_outputs[port.index()] |=
                    switched.contains(&link.id) || moves(id) || moves(link.to_cell);
            }
        }
        surroundings
    }

    /// Where the cell is in the experiment's JSON.
    fn path_of(&self, cell: CellId) -> String {
        let at = self.experiment.cell_index(cell).unwrap_or_default();
        match at.checked_sub(self.experiment.cells.len()) {
            Some(blueprint) => format!("construction.blueprints[{blueprint}].body.cell"),
            None => format!("cells[{at}]"),
        }
    }
}
