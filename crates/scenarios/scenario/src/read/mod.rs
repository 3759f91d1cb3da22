//! Reads a scenario file.

mod advice;
mod draft;
mod record;
mod stored;

use crewlab_source::document::{self, Limit};
use crewlab_source::{Diagnostic, Diagnostics, Source};
use serde_json::Value;

use crate::invariant::Invariants;
use crate::scenario::Scenario;
use draft::Draft;
use record::{Problems, Weight};

impl Scenario {
    /// Reads a scenario in YAML or JSON, within [`Limit::GENERATED`].
    ///
    /// # Errors
    /// Every problem that keeps it from running, each with its line and column.
    pub fn read(source: &Source) -> Result<Self, Diagnostics> {
        Self::read_within(source, Limit::GENERATED)
    }

    /// As [`read`](Self::read), within another `limit`.
    ///
    /// # Errors
    /// As that.
    pub fn read_within(source: &Source, limit: Limit) -> Result<Self, Diagnostics> {
        let (value, problems) = (parse(source, limit)?, Problems::default());
        let draft = Draft::read(&value, &problems);
        let (fatal, wrong) = (problems.take(Weight::Fatal), problems.take(Weight::Wrong));
        if !fatal.is_empty() {
            return Err(Diagnostics(in_order(source, [fatal, wrong].concat())));
        }
        Ok(draft.finish(in_order(source, wrong.iter().map(as_warning).collect())))
    }

    /// Every error and warning in a scenario, in the order of its lines. This is stricter than
    /// [`read`](Self::read): a key that a run would ignore is an error here.
    pub fn check(source: &Source, invariants: &Invariants) -> Vec<Diagnostic> {
        Self::check_within(source, invariants, Limit::GENERATED)
    }

    /// As [`check`](Self::check), within another `limit`.
    pub fn check_within(source: &Source, invariants: &Invariants, limit: Limit) -> Vec<Diagnostic> {
        let value = match parse(source, limit) {
            Ok(value) => value,
            Err(problem) => return vec![problem],
        };
        let problems = Problems::default();
        let draft = Draft::read(&value, &problems);
        let mut found = problems.take(Weight::Fatal);
        // Advice about a file that is half read would be mostly wrong.
        if found.is_empty() {
            draft.advise(invariants);
        }
        found.extend(problems.take(Weight::Wrong));
        found.extend(problems.take(Weight::Odd).iter().map(as_warning));
        in_order(source, found)
    }
}

fn parse(source: &Source, limit: Limit) -> Result<Value, Diagnostic> {
    document::parse_as_pyyaml(source, limit, |key| key == "provenance" || key.starts_with("x-"))
}

fn in_order(source: &Source, problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut problems = document::locate(source, problems);
    problems.sort_by_key(|problem| problem.place.as_ref().map(|place| (place.line, place.column)));
    problems
}

fn as_warning(problem: &Diagnostic) -> Diagnostic {
    let warning = Diagnostic::warning(problem.code, &problem.message);
    let warning = problem.hint.iter().fold(warning, Diagnostic::with_hint);
    problem.path.iter().fold(warning, Diagnostic::at_path)
}
