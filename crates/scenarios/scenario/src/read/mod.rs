//! Reads a scenario file.

mod advice;
mod draft;
mod record;
mod stored;

use crewlab_source::{Diagnostic, Diagnostics, Source, document};

use crate::invariant::Invariants;
use crate::scenario::Scenario;
use draft::Draft;
use record::{Problems, Weight};

impl Scenario {
    /// Reads a scenario in YAML or JSON.
    ///
    /// # Errors
    /// Every problem that keeps it from running, each with its line and column.
    pub fn read(source: &Source) -> Result<Self, Diagnostics> {
        let (value, problems) =
            (document::parse(source, document::GENERATED_VALUES_MAX)?, Problems::default());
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
        let value = match document::parse(source, document::GENERATED_VALUES_MAX) {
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
