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
        Ok(Self::read_advising(source, limit, None)?.0)
    }

    /// Given `invariants`, this also gives what [`check`](Self::check) finds, not yet put [`in_order`].
    pub(crate) fn read_advising(
        source: &Source,
        limit: Limit,
        invariants: Option<&Invariants>,
    ) -> Result<(Self, Vec<Diagnostic>), Diagnostics> {
        let (mut value, problems) = (parse(source, limit)?, Problems::default());
        let draft = Draft::read(&mut value, &problems);
        let (fatal, wrong) = (problems.take(Weight::Fatal), problems.take(Weight::Wrong));
        // Advice about a file that is half read would be mostly wrong.
        if !fatal.is_empty() {
            return Err(Diagnostics(in_order(source, [fatal, wrong].concat())));
        }
        invariants.into_iter().for_each(|invariants| draft.advise(invariants));
        let doubts = in_order(source, wrong.iter().map(as_warning).collect());
        let odd = problems.take(Weight::Odd).iter().map(as_warning).collect();
        Ok((draft.finish(doubts), [wrong, problems.take(Weight::Wrong), odd].concat()))
    }

    /// Every error and warning in a scenario, in the order of its lines. This is stricter than
    /// [`read`](Self::read): a key that a run would ignore is an error here.
    pub fn check(source: &Source, invariants: &Invariants) -> Vec<Diagnostic> {
        match Self::read_advising(source, Limit::GENERATED, Some(invariants)) {
            Ok((_, advice)) => in_order(source, advice),
            Err(Diagnostics(problems)) => problems,
        }
    }
}

fn parse(source: &Source, limit: Limit) -> Result<Value, Diagnostic> {
    document::parse_as_pyyaml(source, limit, |key| key == "provenance" || key.starts_with("x-"))
}

/// Gives each problem its place, and sorts them by it.
pub(crate) fn in_order(source: &Source, problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut problems = document::locate(source, problems);
    problems.sort_by_key(|problem| problem.place.as_ref().map(|place| (place.line, place.column)));
    problems
}

fn as_warning(problem: &Diagnostic) -> Diagnostic {
    let warning = Diagnostic::warning(problem.code, &problem.message);
    let warning = problem.hint.iter().fold(warning, Diagnostic::with_hint);
    problem.path.iter().fold(warning, Diagnostic::at_path)
}
