//! Searching a study or a world for cheaper programs, and sweeping a world's parameters.

use std::path::Path;

pub use crewlab_habitat::Bounds;
use crewlab_habitat::Trial;
pub use crewlab_search::{
    Axis, Budget, Checkpoint, Findings, Plan, Row, Search, Sweep, Task, Variation,
};
use crewlab_source::{Diagnostic, Source, display_name};
use serde_json::{Map, json};

use crate::explore::{Query, Shard};
use crate::{Error, Options, Result, Schedule, habitat, study, write_file};

/// The first line of the rules that a search writes, and that a later one may replace.
const HEADING: &str =
    "# Written by `crewlab search`. Remove this line to keep the next one from replacing it.";

/// A [`Task`] from files, and how to hand in what a search of it finds.
#[derive(Clone, Debug)]
pub struct Assignment {
    task: Task,
    first_case: Trial,
    /// The roles of a submission, editable or not.
    roles: Vec<String>,
    arm: Option<String>,
}

impl Assignment {
    /// One arm of the study in `directory`. No transfer case is read, and nothing is recorded.
    ///
    /// # Errors
    /// As [`study::open`], or when there is no such arm.
    pub fn of_study(directory: impl AsRef<Path>, arm: Option<&str>) -> Result<Self> {
        let brief = study::brief(directory, arm)?;
        let task = Task::new(brief.training.clone(), &brief.editable)?;
        let first_case = brief.training[0].1.clone();
        Ok(Self { task, first_case, roles: brief.roles, arm: Some(brief.arm) })
    }

    /// One world, in which the roles or cells that are `editable` may change.
    ///
    /// # Errors
    /// As [`habitat::open`] and [`Task::new`].
    pub fn of_world(
        path: impl AsRef<Path>,
        options: &Options,
        editable: &[String],
    ) -> Result<Self> {
        let first_case = habitat::open(&path, options)?;
        let task = Task::new(vec![(display_name(path.as_ref()), first_case.clone())], editable)?;
        let roles = editable.iter().map(|role| role.trim().to_owned()).collect();
        Ok(Self { task, first_case, roles, arm: None })
    }

    /// What to search.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// The arm, if it is of a study.
    pub fn arm(&self) -> Option<&str> {
        self.arm.as_deref()
    }

    /// The faults that `explore` would try for `query`, as a plan's tolerance.
    ///
    /// # Errors
    /// When it names a kind, a link or a cell that the first case does not have.
    pub fn tolerance(&self, query: &Query) -> Result<Bounds> {
        habitat::bounds(&self.first_case, query)
    }

    /// A search of it, or of one `shard`, which goes on from the file `checkpoint` if that exists.
    ///
    /// # Errors
    /// As [`Search::new`], [`read_checkpoint`] and [`Search::resume`].
    pub fn search(
        &self,
        plan: Plan,
        shard: Option<Shard>,
        checkpoint: Option<&Path>,
    ) -> Result<Search> {
        let mut search = Search::new(self.task.clone(), plan, shard)?;
        if let Some(path) = checkpoint.filter(|path| path.exists()) {
            let resumed = search.resume(read_checkpoint(path)?);
            resumed.map_err(|error| Error::from(error).in_file(&display_name(path)))?;
        }
        Ok(search)
    }

    /// The whole search, joined from the checkpoint files of all its shards.
    ///
    /// # Errors
    /// As [`search`](Self::search) and [`Checkpoint::merge`].
    pub fn merge(&self, plan: Plan, shards: &[impl AsRef<Path>]) -> Result<Search> {
        let mut search = self.search(plan, None, None)?;
        let parts = shards.iter().map(read_checkpoint).collect::<Result<_>>()?;
        search.resume(Checkpoint::merge(parts)?)?;
        Ok(search)
    }

    /// The crew of `row` as a `.rules` file.
    pub fn to_rules(&self, row: &Row) -> String {
        self.task.to_rules(&row.programs)
    }

    /// Refuses, before a search, a `path` that [`write`](Self::write) would refuse after it.
    ///
    /// # Errors
    /// `usage` unless it ends in `.rules` or `.json`; `output_exists` for rules that no search wrote.
    pub fn check_output(path: &Path) -> Result<()> {
        let is_ours = || Source::read(path).is_ok_and(|rules| rules.text().starts_with(HEADING));
        let problem = match path.extension().unwrap_or_default().to_ascii_lowercase() {
            end if end != "rules" && end != "json" => {
                Diagnostic::error("usage", "a submission is a .rules or a .json file")
                    .with_hint("end the name with one of them")
            }
            end if end == "rules" && path.metadata().is_ok_and(|it| it.len() > 0) && !is_ours() => {
                Diagnostic::error(
                    "output_exists",
                    "this file exists, and `search` did not write it",
                )
                .with_hint("choose another name, or remove it first")
            }
            _ => return Ok(()),
        };
        Err(problem.in_file(path.display().to_string()).into())
    }

    /// Writes the crew of `row` as rules or, if `path` ends in `.json`, as Platonik's submission.
    ///
    /// # Errors
    /// Those of [`check_output`](Self::check_output) and [`write_file`].
    pub fn write(&self, row: &Row, path: &Path) -> Result<()> {
        Self::check_output(path)?;
        let text = match path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) {
            true => self.to_json(row),
            false => format!("{HEADING}\n{}", self.to_rules(row)),
        };
        write_file(path, text.as_bytes())
    }

    /// An `id` and every role's program, or one bare program where the only role is the builder.
    fn to_json(&self, row: &Row) -> String {
        let id = format!("search-{}", row.work.unwrap_or_default());
        let program = |role: &String| {
            let found = row.programs.iter().find(|found| found.role == *role);
            json!(found.map(|found| &found.program).or(self.task.starting_program(role)))
        };
        let submission = match &self.roles[..] {
            [only] if only == "builder" => program(only),
            roles => {
                let programs = roles.iter().map(|role| (role.clone(), program(role)));
                Map::from_iter([("id".to_owned(), json!(id))].into_iter().chain(programs)).into()
            }
        };
        format!("{submission:#}\n")
    }
}

/// Reads the file that `crewlab search --checkpoint` writes.
///
/// # Errors
/// As [`Checkpoint::parse`], or when it cannot be read.
pub fn read_checkpoint(path: impl AsRef<Path>) -> Result<Checkpoint> {
    Ok(Checkpoint::parse(&Source::read(path.as_ref())?)?)
}

/// A sweep of the world at `path`, with the same `schedule` in every run.
///
/// # Errors
/// As [`habitat::open`] and [`Sweep::new`].
pub fn sweep(
    path: impl AsRef<Path>,
    options: &Options,
    schedule: &Schedule,
    axes: Vec<Axis>,
) -> Result<Sweep> {
    let trial = habitat::open(path, options)?;
    let faults = schedule.habitat_faults(&trial)?;
    Ok(Sweep::new(trial, faults, axes)?)
}
