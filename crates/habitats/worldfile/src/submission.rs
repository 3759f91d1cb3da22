//! Replacing a world's programs with others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crewlab_experiment::{CellId, Kind, Limits, Slot, ValidExperiment};
use crewlab_rules::Script;
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};

use crate::World;
use crate::world::Text;

impl World {
    /// The world with the programs of a `.rules` file put in. Each `program NAME` section, or else
    /// the whole file under its own name, goes to the cells so called: by a role of the contract, by
    /// their own name, or by that of the program that they run.
    ///
    /// # Errors
    /// When the text does not parse, names nothing here, or does not fit the cells' wiring.
    pub fn with_programs(self, source: &Source) -> Result<Self, Diagnostics> {
        self.with_scripts(source).map_err(|Diagnostics(problems)| {
            Diagnostics(
                problems.into_iter().map(|problem| problem.in_file(source.name())).collect(),
            )
        })
    }

    fn with_scripts(mut self, source: &Source) -> Result<Self, Diagnostics> {
        let stem = Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy();
        let (mut programs, mut texts) = (BTreeMap::new(), Vec::new());
        for (name, script) in Script::parse_each(source)? {
            let name = name.unwrap_or_else(|| stem.to_string());
            let cells = self.cells_called(&name)?;
            for &cell in &cells {
                let program = self.names.link(cell, &script)?;
                self.experiment.check_program(&program)?;
                if programs.insert(cell, program).is_some() {
                    let message = format!("{} is given two programs", self.names.of(cell));
                    return Err(Diagnostic::error("invalid_submission", message)
                        .with_hint("remove one")
                        .into());
                }
                self.check_fit(cell, &script)?;
                self.names.set_vocabulary(cell, script.vocabulary());
            }
            texts.push(Text { name, script, cells });
        }
        let mut experiment = self.experiment.to_experiment();
        for cell in experiment.all_cells_mut() {
            cell.program = programs.get(&cell.id).unwrap_or(&cell.program).clone();
        }
        self.experiment = experiment.validate(Limits::CREWLAB)?;
        self.forget_texts(|cell| programs.contains_key(cell));
        self.texts.extend(texts);
        Ok(self)
    }

    /// The world around `experiment`, which is this one with some programs replaced. Their cells
    /// keep the names of their ports, which lead where they did, but not those of their slots.
    #[must_use]
    pub fn with_experiment(mut self, experiment: ValidExperiment) -> Self {
        let changed = self
            .experiment
            .all_cells()
            .filter(|old| experiment.cell(old.id).is_none_or(|new| new.program != old.program));
        let changed: BTreeSet<CellId> = changed.map(|cell| cell.id).collect();
        for &cell in &changed {
            let mut vocabulary = self.names.vocabulary(cell).clone();
            (vocabulary.slots, vocabulary.values) = Default::default();
            self.names.set_vocabulary(cell, &vocabulary);
        }
        self.forget_texts(|cell| changed.contains(cell));
        Self { experiment, ..self }
    }

    fn forget_texts(&mut self, is_replaced: impl Fn(&CellId) -> bool) {
        self.texts.iter_mut().for_each(|text| text.cells.retain(|cell| !is_replaced(cell)));
        self.texts.retain(|text| !text.cells.is_empty());
    }

    /// The cells that `name` stands for: a role of the contract, a cell, or a program of the file.
    fn cells_called(&self, name: &str) -> Result<Vec<CellId>, Diagnostic> {
        let in_role = self.contract.mission.cells_of(name);
        let cell =
            self.names.find(Kind::Cell, name).filter(|&id| self.experiment.has(Kind::Cell, id));
        let cells = match (in_role, cell, self.texts.iter().find(|text| text.name == name)) {
            (Some(cells), ..) => cells,
            (None, None, Some(text)) => text.cells.clone(),
            (None, Some(id), _) => vec![CellId(id)],
            (None, None, None) => {
                let known = (self.contract.mission.roles().into_iter().map(|(role, _)| role))
                    .chain(self.names.all(Kind::Cell).map(|(_, cell)| cell))
                    .chain(self.texts.iter().map(|text| text.name.as_str()));
                let known = suggest(name, known.collect::<crate::Set<_>>());
                let message = format!("no role, cell or program is called `{name}`");
                let hint =
                    format!("name the file after one, or start it with `program NAME`; {known}");
                return Err(Diagnostic::error("unknown_role", message).with_hint(hint));
            }
        };
        Ok(BTreeSet::from_iter(cells).into_iter().collect())
    }

    /// Links, initial memory and promises go by number. A name that the new text puts at another number would
    /// silently be wired to something else.
    fn check_fit(&self, cell: CellId, script: &Script) -> Result<(), Diagnostic> {
        let (old, new) = (self.names.vocabulary(cell), script.vocabulary());
        let memory = self.experiment.cell(cell).map(|cell| cell.memory).unwrap_or_default();
        let slot_matters = |at: usize| memory[at] != 0 || !self.contract.promises.is_empty();
        for (keyword, old, new) in [
            ("input", &old.inputs, &new.inputs),
            ("output", &old.outputs, &new.outputs),
            ("slot", &old.slots, &new.slots),
        ] {
            let has_moved = |at: usize| new[at] != old[at] && new.contains(&old[at]);
            for at in (0..old.len()).filter(|&at| keyword != "slot" || slot_matters(at)) {
                let Some(name) = old[at].as_ref().filter(|_| has_moved(at)) else { continue };
                let message = format!(
                    "in this world, the {keyword} `{name}` of {} is number {at}",
                    self.names.of(cell)
                );
                return Err(Diagnostic::error("invalid_submission", message)
                    .with_hint(format!("add `at {at}` after its name where you declare it")));
            }
        }
        for slot in Slot::ALL.into_iter().filter(|slot| slot_matters(slot.index())) {
            let mut values = old.values[slot.index()].iter();
            let moved = values
                .find(|(value, name)| new.find_value(slot, name).is_some_and(|now| now != *value));
            if let Some((value, name)) = moved {
                let message =
                    format!("in this world, the value `{name}` of `{}` is {value}", old.slot(slot));
                let hint = format!("declare it as `{name} = {value}`");
                return Err(Diagnostic::error("invalid_submission", message).with_hint(hint));
            }
        }
        Ok(())
    }
}
