//! Programs for the roles of a contract.

use std::fmt;

use crewlab_experiment::{CellId, Kind, Limits, Names, Program, ValidExperiment};
use crewlab_grade::Mission;
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};
use serde::Deserialize;
use serde::de::{self, IgnoredAny, MapAccess, Visitor};

use crate::{Error, Habitat};

/// Programs that replace those of a world, each for all the cells that play one role.
///
/// In JSON it is an object with a program for each role and an optional `id`, or else one bare
/// program, which is the builder's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Submission {
    /// What its author calls it.
    pub id: Option<String>,
    /// Each role of the mission, or name or id of a cell, with its program.
    pub programs: Vec<(String, Program)>,
}

impl Submission {
    /// A submission with no id.
    pub fn new(programs: impl IntoIterator<Item = (String, Program)>) -> Self {
        Self { id: None, programs: programs.into_iter().collect() }
    }

    /// Reads either JSON form.
    ///
    /// # Errors
    /// `invalid_json`.
    pub fn from_json(source: &Source) -> Result<Self, Diagnostic> {
        #[derive(Deserialize)]
        struct Head {
            rules: Option<IgnoredAny>,
        }
        match source.json::<Head>()?.rules {
            Some(_) => Ok(Self::new([("builder".to_owned(), source.json()?)])),
            None => Ok(source.json::<ByRole>()?.0),
        }
    }

    /// `world` with these programs put in. Nothing else changes.
    ///
    /// # Errors
    /// `unknown_role`; `invalid_submission` if there is no program, or two for one cell; and the
    /// codes of validation, at paths that start with the role.
    pub fn apply(
        &self,
        world: &ValidExperiment,
        mission: &Mission,
        names: &Names,
    ) -> Result<ValidExperiment, Diagnostics> {
        let invalid = |message: String| {
            Diagnostic::error("invalid_submission", message)
                .with_hint("give one program for each role")
        };
        if self.programs.is_empty() {
            return Err(invalid("the submission has no program".to_owned()).into());
        }
        let mut chosen: Vec<Option<&(String, Program)>> = vec![None; world.program_indices().len()];
        for entry @ (role, program) in &self.programs {
            let cells = cells_of(role, mission, world, names).map_err(|it| it.at_path(role))?;
            world.check_program(program).map_err(|problems| within(role, problems))?;
            for at in cells.into_iter().filter_map(|cell| world.cell_index(cell)) {
                if let Some((other, _)) = chosen[at].replace(entry) {
                    return Err(invalid(format!("`{other}` and `{role}` name the same cell"))
                        .at_path(role)
                        .into());
                }
            }
        }
        let mut changed = world.to_experiment();
        for (cell, entry) in changed.all_cells_mut().zip(chosen) {
            if let Some((_, program)) = entry {
                cell.program = program.clone();
            }
        }
        changed.validate(Limits::CREWLAB)
    }
}

impl Habitat {
    /// This habitat with the programs of `submission`.
    ///
    /// # Errors
    /// As [`Submission::apply`].
    pub fn with_submission(&self, submission: &Submission) -> Result<Self, Error> {
        let world = submission.apply(self.experiment(), &self.contract().mission, self.names())?;
        Self::new(world, self.contract().clone(), self.names().clone())
    }

    /// The cells that play `role`, or else the one with that name or id. There is at least one.
    ///
    /// # Errors
    /// `unknown_role`.
    pub fn cells_of(&self, role: &str) -> Result<Vec<CellId>, Diagnostic> {
        cells_of(role, &self.contract().mission, self.experiment(), self.names())
    }
}

fn cells_of(
    role: &str,
    mission: &Mission,
    world: &ValidExperiment,
    names: &Names,
) -> Result<Vec<CellId>, Diagnostic> {
    let named = || Vec::from_iter(names.find(Kind::Cell, role).map(CellId));
    let cells = mission.cells_of(role).unwrap_or_else(named);
    if !cells.is_empty() && cells.iter().all(|&cell| world.cell(cell).is_some()) {
        return Ok(cells);
    }
    let roles = mission.roles();
    let known = roles.iter().map(|&(role, _)| role).chain(names.all(Kind::Cell).map(|it| it.1));
    let hint = if mission.cells_of(role).is_some() {
        "choose the contract that this world was made for".to_owned()
    } else if roles.is_empty() && names.is_empty() {
        "give the id of a cell, or name a contract with --contract".to_owned()
    } else {
        suggest(role, known)
    };
    let message = format!("no role or cell of this world is called `{role}`");
    Err(Diagnostic::error("unknown_role", message).with_hint(hint))
}

fn within(role: &str, problems: Diagnostics) -> Diagnostics {
    let moved = |problem: Diagnostic| {
        let path = problem.path.as_deref().unwrap_or("program").replacen("program", role, 1);
        problem.at_path(path)
    };
    Diagnostics(problems.0.into_iter().map(moved).collect())
}

struct ByRole(Submission);

impl<'de> Deserialize<'de> for ByRole {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Submission::default()))
    }
}

impl<'de> Visitor<'de> for ByRole {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a program for each role")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "id" if self.0.id.is_some() => return Err(de::Error::duplicate_field("id")),
                "id" => self.0.id = Some(map.next_value()?),
                _ => self.0.programs.push((key, map.next_value()?)),
            }
        }
        Ok(self)
    }
}
