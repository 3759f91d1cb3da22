//! The rules that an experiment must obey.
//!
//! Paths travel as `fmt::Arguments`, so a sound experiment formats none of them.

mod crew;
mod layout;
mod size;
mod timeline;

use std::fmt::{Arguments, Display};
use std::ops::RangeInclusive;

use crewlab_source::{Diagnostic, Diagnostics};
use foldhash::fast::RandomState;
use indexmap::IndexSet;

pub use self::size::check_version;
pub(crate) use self::size::sizes;
use crate::{Experiment, Index, Kind, Limits, Point};

/// More would bury the first, which often causes the rest.
const PROBLEMS_MAX: usize = 50;

/// Where a value is in the JSON document.
type Path<'a> = Arguments<'a>;

#[derive(Default)]
struct Problems(Vec<Diagnostic>);

impl Problems {
    fn add(&mut self, code: &'static str, path: Path, message: impl Display, hint: impl Display) {
        if self.0.len() < PROBLEMS_MAX {
            let problem = Diagnostic::error(code, message.to_string());
            self.0.push(problem.with_hint(hint.to_string()).at_path(path.to_string()));
        }
    }

    fn range(&mut self, path: Path, value: impl Into<u64>, range: RangeInclusive<u64>) {
        let (value, least, most) = (value.into(), range.start(), range.end());
        if !range.contains(&value) {
            let hint = format_args!("use a number from {least} to {most}");
            self.add("out_of_range", path, format_args!("{value} is out of range"), hint);
        }
    }

    fn count(&mut self, path: Path, things: &str, count: usize, range: RangeInclusive<u64>) {
        let (count, most) = (count as u64, *range.end());
        if count < *range.start() {
            self.add("too_few", path, format_args!("there are no {things}"), "add at least one");
        } else if count > most {
            let message = format_args!("there are {count} {things}, and the limit is {most}");
            self.add("too_many", path, message, format_args!("remove {}", count - most));
        }
    }

    fn finish(self) -> Result<(), Diagnostics> {
        if self.0.is_empty() { Ok(()) } else { Err(Diagnostics(self.0)) }
    }
}

/// Values that may each occur once.
type Seen<T> = IndexSet<T, RandomState>;

/// Checks an experiment whose [`sizes`] are sound.
pub(crate) struct Checker<'a> {
    experiment: &'a Experiment,
    index: &'a Index,
    /// One bit for each tile, row by row.
    walls: Vec<u64>,
    problems: Problems,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(experiment: &'a Experiment, index: &'a Index) -> Self {
        let mut checker = Self::without_grid(experiment, index);
        checker.raise_walls();
        checker
    }

    /// For checks that look at no tile, and should not pay for a large grid.
    pub(crate) fn without_grid(experiment: &'a Experiment, index: &'a Index) -> Self {
        Self { experiment, index, walls: Vec::new(), problems: Problems::default() }
    }

    pub(crate) fn experiment(
        mut self,
        program_of_cell: &[usize],
        canonical_len: u64,
        limits: Limits,
    ) -> Result<(), Diagnostics> {
        size::budgets(&mut self.problems, self.experiment, limits);
        self.stations();
        self.stocks();
        self.crew(program_of_cell);
        self.events();
        if canonical_len > limits.bytes {
            let message = format!(
                "the experiment has {canonical_len} canonical bytes, and the limit is {}",
                limits.bytes
            );
            let problem = Diagnostic::error("too_large", message);
            self.problems.0.push(problem.with_hint("shorten its programs"));
        }
        self.finish()
    }

    pub(crate) fn finish(self) -> Result<(), Diagnostics> {
        self.problems.finish()
    }

    fn unique(&mut self, path: Path, kind: Kind, id: u16, position: usize) {
        if self.index.get(kind, id) != Some(position) {
            self.repeated(format_args!("{path}.id"), kind.noun(), id.into());
        }
    }

    fn repeated(&mut self, path: Path, kind: &str, id: u32) {
        let message = format_args!("there is already a {kind} {id}");
        let hint = format_args!("give each {kind} its own id");
        self.problems.add("duplicate_id", path, message, hint);
    }

    /// The position of `id` among those of its kind, or a problem.
    fn known(&mut self, path: Path, kind: Kind, id: u16) -> Option<usize> {
        let position = self.index.get(kind, id);
        if position.is_none() {
            let (message, hint) =
                (format_args!("there is no {kind} {id}"), "declare it, or name another");
            self.problems.add("unknown_id", path, message, hint);
        }
        position
    }

    /// As `known`, for the first `initial` declarations only: the rest belong to blueprints.
    fn initial(&mut self, path: Path, kind: Kind, id: u16, initial: usize) -> Option<usize> {
        let position = self.known(path, kind, id)?;
        if position >= initial {
            let message = format_args!("{kind} {id} does not exist until its blueprint is built");
            let hint = format_args!("name a {kind} that exists from the start");
            self.problems.add("not_initial", path, message, hint);
            return None;
        }
        Some(position)
    }

    fn adjacent(&mut self, path: Path, what: impl Display, one: Point, other: Point) {
        if !one.is_adjacent(other) {
            let message = format_args!("{what} are at {one} and {other}, which are not adjacent");
            self.problems.add("not_adjacent", path, message, "put them on tiles that share a side");
        }
    }

    fn needs_version(&mut self, path: Path, what: &str, version: u32) {
        if self.experiment.version < version {
            let message = format_args!("{what} is not in version {}", self.experiment.version);
            let hint = format_args!("set `version` to {version}");
            self.problems.add("needs_version", path, message, hint);
        }
    }
}
