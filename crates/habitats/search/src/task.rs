//! What is to be improved.

use crewlab_experiment::{CellId, Program, canonical_bytes};
use crewlab_habitat::Habitat;
use crewlab_model::Digest;
use crewlab_source::Diagnostic;
use itertools::Itertools;
use serde::Serialize;

use crate::Error;

/// A program for each editable role, in the task's order.
pub(crate) type Crew = Vec<Program>;

/// A program for all the cells of a role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RoleProgram {
    /// The role, as the task named it.
    pub role: String,
    /// Its program.
    pub program: Program,
}

/// The cases that a crew must win, and the roles whose programs may change.
#[derive(Clone, Debug)]
pub struct Task {
    pub(crate) cases: Vec<Case>,
    pub(crate) roles: Vec<String>,
    pub(crate) start: Crew,
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) habitat: Habitat,
    /// The cells of each role.
    pub(crate) cells: Vec<Vec<CellId>>,
}

impl Task {
    /// Each of `editable` is a role of the contract, or the name or id of a cell. All the cells of a
    /// role get one program, and the search starts from that of its first cell in the first case.
    ///
    /// # Errors
    /// `unknown_role`; `invalid_task` if there is no case or no role, or two roles share a cell;
    /// and those of a run that is too long, or of a program that does not fit every case.
    pub fn new(cases: Vec<(String, Habitat)>, editable: &[impl AsRef<str>]) -> Result<Self, Error> {
        let roles = editable.iter().map(|role| role.as_ref().trim().to_owned()).collect_vec();
        if cases.is_empty() || roles.is_empty() {
            return Err(invalid("a search needs a case and a role whose program it may change"));
        }
        let cases = cases.into_iter().map(|(name, habitat)| Case::new(name, habitat, &roles));
        let cases: Vec<Case> = cases.try_collect()?;
        let first = &cases[0];
        let program = |cells: &Vec<CellId>| first.habitat.engine().program(cells[0]).cloned();
        let task = Self { start: first.cells.iter().filter_map(program).collect(), cases, roles };
        task.cases.iter().try_for_each(|case| case.with_crew(&task.start).map(drop))?;
        Ok(task)
    }

    /// `programs` as a file of `program ROLE` sections, in the words of the first case.
    pub fn to_rules(&self, programs: &[RoleProgram]) -> String {
        let first = &self.cases[0];
        let section = |RoleProgram { role, program }: &RoleProgram| {
            let cell = *first.habitat.cells_of(role).ok()?.first()?;
            let rules = first.habitat.names().printer(cell).program(program);
            Some(format!("program {role}\n{rules}"))
        };
        programs.iter().filter_map(section).join("\n")
    }

    /// The program that `role`, editable or not, has in the first case.
    pub fn starting_program(&self, role: &str) -> Option<&Program> {
        let habitat = &self.cases[0].habitat;
        habitat.engine().program(*habitat.cells_of(role).ok()?.first()?)
    }

    pub(crate) fn digest(&self) -> Digest {
        let roles = Digest::of(&canonical_bytes(&self.roles));
        self.cases.iter().fold(roles, |digest, case| digest.then(&case.habitat.to_bytes()))
    }

    /// How many times one byte of a role's program is loaded, over all the cases.
    pub(crate) fn copies(&self, role: usize) -> u64 {
        self.cases.iter().map(|case| case.cells[role].len() as u64).sum()
    }
}

impl Case {
    fn new(name: String, habitat: Habitat, roles: &[String]) -> Result<Self, Error> {
        habitat.check_length()?;
        let cells = roles.iter().map(|role| habitat.cells_of(role).map_err(|it| it.in_file(&name)));
        let cells: Vec<Vec<CellId>> = cells.try_collect()?;
        if let Some(&cell) = cells.iter().flatten().duplicates().next() {
            let cell = habitat.names().of(cell);
            return Err(invalid(format!("{cell} is named twice as editable")));
        }
        Ok(Self { name, habitat, cells })
    }

    pub(crate) fn with_crew(&self, crew: &[Program]) -> Result<Habitat, Error> {
        let mut engine = self.habitat.engine().clone();
        for (cells, program) in self.cells.iter().zip(crew) {
            engine.set_program(cells, program)?;
        }
        Ok(self.habitat.with_experiment(engine.to_experiment())?)
    }
}

fn invalid(message: impl Into<String>) -> Error {
    let hint = "name each editable role or cell once";
    Diagnostic::error("invalid_task", message).with_hint(hint).into()
}
