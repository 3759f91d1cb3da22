//! The files that a search starts from and ends in.

use std::path::Path;

use crewlab::{Crewlab, Error, Options, Query, Result, study};
use crewlab_explore::Shard;
use crewlab_habitat::{Bounds, Habitat, family as habitat};
use crewlab_search::{Checkpoint, Plan, Row, Search, Task};
use crewlab_source::{Diagnostic, Source, display_name};

use crate::outputs::write_file;

/// The first line of the rules that a search writes, and that a later one may replace.
const HEADING: &str =
    "# Written by `crewlab search`. Remove this line to keep the next one from replacing it.";

/// A [`Task`] from files, and how to hand in what a search of it finds.
#[derive(Clone, Debug)]
pub(super) struct Assignment {
    task: Task,
    first_case: Habitat,
    /// The roles of a submission, editable or not.
    roles: Vec<String>,
    arm: Option<String>,
}

impl Assignment {
    /// One arm of the study in `directory`. No transfer case is read, and nothing is recorded.
    pub(super) fn of_study(directory: impl AsRef<Path>, arm: Option<&str>) -> Result<Self> {
        let brief = study::brief(directory, arm)?;
        let task = Task::new(brief.training.clone(), &brief.editable)?;
        let first_case = brief.training[0].1.clone();
        Ok(Self { task, first_case, roles: brief.roles, arm: Some(brief.arm) })
    }

    /// One world, in which the roles or cells that are `editable` may change.
    pub(super) fn of_world(
        lab: &Crewlab,
        path: impl AsRef<Path>,
        options: &Options,
        editable: &[String],
    ) -> Result<Self> {
        let first_case = lab.habitat(path.as_ref(), options)?;
        let task = Task::new(vec![(display_name(path.as_ref()), first_case.clone())], editable)?;
        let roles = editable.iter().map(|role| role.trim().to_owned()).collect();
        Ok(Self { task, first_case, roles, arm: None })
    }

    /// The arm, if it is of a study.
    pub(super) fn arm(&self) -> Option<&str> {
        self.arm.as_deref()
    }

    /// The faults that `explore` would try for `query`, as a plan's tolerance.
    pub(super) fn tolerance(&self, query: &Query) -> Result<Bounds> {
        habitat::bounds(&self.first_case, query)
    }

    /// A search of it, or of one `shard`, which goes on from the file `checkpoint` if that exists.
    pub(super) fn search(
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
    pub(super) fn merge(&self, plan: Plan, shards: &[impl AsRef<Path>]) -> Result<Search> {
        let mut search = self.search(plan, None, None)?;
        let parts = shards.iter().map(read_checkpoint).collect::<Result<_>>()?;
        search.resume(Checkpoint::merge(parts)?)?;
        Ok(search)
    }

    /// The crew of `row` as a `.rules` file.
    pub(super) fn to_rules(&self, row: &Row) -> String {
        self.task.to_rules(&row.programs)
    }

    /// Refuses, before a search, a `path` that [`write`](Self::write) would refuse after it.
    pub(super) fn check_output(path: &Path) -> Result<()> {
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
    pub(super) fn write(&self, row: &Row, path: &Path) -> Result<()> {
        Self::check_output(path)?;
        let text = match path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) {
            true => self.task.to_submission(row, &self.roles),
            false => format!("{HEADING}\n{}", self.to_rules(row)),
        };
        write_file(path, text.as_bytes())
    }
}

/// Reads the file that `crewlab search --checkpoint` writes.
fn read_checkpoint(path: impl AsRef<Path>) -> Result<Checkpoint> {
    Ok(Checkpoint::parse(&Source::read(path.as_ref())?)?)
}
