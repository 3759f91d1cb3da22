//! Replacing a world's programs with others.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use crewlab_experiment::{CellId, Kind, Limits, Program, Slot};
use crewlab_grade::Mission;
use crewlab_rules::{Rule, Script};
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::World;
use crate::world::Text;

impl World {
    /// The world with the programs of a submission put in, each in the
    /// [cells that it is named for](Self::cells_called).
    ///
    /// A submission is a `.rules` text of `program NAME` sections, or a JSON object of programs by
    /// name, whose `id` is ignored. One program alone takes the name of its file, except that in
    /// JSON under the construction contract it is the builder's.
    ///
    /// # Errors
    /// When the submission does not parse, names nothing here, or does not fit the cells' wiring.
    pub fn with_programs(mut self, source: &Source) -> Result<Self, Diagnostics> {
        let stem = Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy();
        let mut programs = Replacements::default();
        let read = match source.text().trim_start().starts_with('{') {
            true => self.read_json(source, &stem, &mut programs).map(|()| Vec::new()),
            false => self.read_text(source, &stem, &mut programs),
        };
        let in_file = |Diagnostics(problems)| {
            Diagnostics(
                problems.into_iter().map(|problem| problem.in_file(source.name())).collect(),
            )
        };
        let texts = read.map_err(in_file)?;
        let mut experiment = self.experiment.to_experiment();
        for cell in experiment.all_cells_mut() {
            cell.program = programs.get(&cell.id).unwrap_or(&cell.program).clone();
        }
        self.experiment = experiment.validate(Limits::CREWLAB).map_err(in_file)?;
        for text in &mut self.texts {
            text.cells.retain(|cell| !programs.contains_key(cell));
        }
        self.texts.retain(|text| !text.cells.is_empty());
        self.texts.extend(texts);
        Ok(self)
    }

    fn read_text(
        &mut self,
        source: &Source,
        stem: &str,
        programs: &mut Replacements,
    ) -> Result<Vec<Text>, Diagnostics> {
        let mut texts = Vec::new();
        for (name, script) in Script::parse_each(source)? {
            let name = name.unwrap_or_else(|| stem.to_owned());
            let cells = self.cells_called(&name)?;
            for &cell in &cells {
                self.check_fit(cell, &script)?;
                self.replace(programs, cell, self.names.link(cell, &script)?)?;
                self.names.set_vocabulary(cell, script.vocabulary());
            }
            texts.push(Text { name, script, cells });
        }
        Ok(texts)
    }

    fn read_json(
        &mut self,
        source: &Source,
        stem: &str,
        programs: &mut Replacements,
    ) -> Result<(), Diagnostics> {
        let is_construction = matches!(self.contract.mission, Mission::Construction(_));
        let Submitted(submitted) = source.json()?;
        if submitted.is_empty() {
            let hint = "give each as `\"courier\": {\"rules\": […]}`";
            return Err(Diagnostic::error("invalid_programs", "this holds no program")
                .with_hint(hint)
                .into());
        }
        for (name, program) in submitted {
            let name = name.as_deref().unwrap_or(if is_construction { "builder" } else { stem });
            for cell in self.cells_called(name)? {
                self.replace(programs, cell, program.clone())?;
                // The ports still lead where they did, but the slots may now mean anything.
                let mut vocabulary = self.names.vocabulary(cell).clone();
                (vocabulary.slots, vocabulary.values) = Default::default();
                self.names.set_vocabulary(cell, &vocabulary);
            }
        }
        Ok(())
    }

    fn replace(
        &self,
        programs: &mut Replacements,
        cell: CellId,
        program: Program,
    ) -> Result<(), Diagnostics> {
        self.experiment.check_program(&program)?;
        if programs.insert(cell, program).is_none() {
            return Ok(());
        }
        let message = format!("{} is given two programs", self.names.of(cell));
        Err(Diagnostic::error("invalid_programs", message).with_hint("remove one").into())
    }

    /// The cells that `name` stands for: a role of the contract, a cell, or a program of the file.
    ///
    /// # Errors
    /// `unknown_role`.
    pub fn cells_called(&self, name: &str) -> Result<Vec<CellId>, Diagnostic> {
        let roles = self.contract.mission.roles();
        let in_role = roles
            .iter()
            .find(|(role, _)| *role == name.replace('-', "_"))
            .map(|(_, cells)| cells.clone());
        let cell = || {
            self.names
                .find(Kind::Cell, name)
                .map(CellId)
                .filter(|&id| self.experiment.cell(id).is_some())
        };
        let running =
            || self.texts.iter().find(|text| text.name == name).map(|text| text.cells.clone());
        let cells =
            in_role.or_else(|| cell().map(|id| vec![id])).or_else(running).ok_or_else(|| {
                let known = (roles.iter().map(|(role, _)| *role))
                    .chain(self.names.all(Kind::Cell).map(|(_, cell)| cell))
                    .chain(self.texts.iter().map(|text| text.name.as_str()));
                let known = suggest(name, known.collect::<crate::Set<_>>());
                Diagnostic::error(
                    "unknown_role",
                    format!("no role, cell or program is called `{name}`"),
                )
                .with_hint(format!(
                    "name the file after one, or start it with `program NAME`; {known}"
                ))
            })?;
        Ok(BTreeSet::from_iter(cells).into_iter().collect())
    }

    /// Links and initial memory go by number. A name that the new text puts at another number would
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
            for at in Slot::ALL
                .map(Slot::index)
                .into_iter()
                .filter(|&at| keyword != "slot" || slot_matters(at))
            {
                let Some(name) =
                    old[at].as_ref().filter(|_| new[at] != old[at] && new.contains(&old[at]))
                else {
                    continue;
                };
                let message = format!(
                    "in this world, the {keyword} `{name}` of {} is number {at}",
                    self.names.of(cell)
                );
                return Err(Diagnostic::error("invalid_programs", message)
                    .with_hint(format!("add `at {at}` after its name where you declare it")));
            }
        }
        Ok(())
    }
}

type Replacements = BTreeMap<CellId, Program>;

/// The programs of a JSON submission. A bare program has no name.
struct Submitted(Vec<(Option<String>, Program)>);

impl<'de> Deserialize<'de> for Submitted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Submitted {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("programs by name")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "id" => map.next_value().map(|IgnoredAny| ())?,
                "rules" => self.0.push((None, Program::new(map.next_value::<Vec<Rule>>()?))),
                _ => self.0.push((Some(key), map.next_value()?)),
            }
        }
        Ok(self)
    }
}
