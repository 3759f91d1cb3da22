//! What is said about a log's rows.

use crewlab_source::{Diagnostic, Source, counted};
use indexmap::IndexMap;

pub(super) fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid_log", message)
}

/// Points at the rest of the line from the byte `start`.
pub(super) fn at_row(problem: Diagnostic, source: &Source, start: usize) -> Diagnostic {
    problem.at(source, start..source.text().len())
}

/// A way in which a row is not quite an event.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Note {
    NoTime,
    NoDate,
    NoKind,
    RepeatedId,
    RepeatedKey,
    MissingEvent,
    ClashingKey,
    OddCell,
}

pub(super) struct Notes<'a> {
    source: &'a Source,
    /// Where the first such row starts, and how many there are.
    rows: IndexMap<Note, (usize, u64)>,
}

impl<'a> Notes<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, rows: IndexMap::new() }
    }

    pub(super) fn add(&mut self, note: Note, start: usize) {
        let (first, count) = self.rows.entry(note).or_insert((start, 0));
        (*first, *count) = (start.min(*first), *count + 1);
    }

    pub(super) fn warnings(mut self) -> Vec<Diagnostic> {
        let warning = |(note, (first, count))| {
            let (code, what, hint) = match note {
                Note::NoTime => (
                    "no_time",
                    "no time, and so no event,",
                    "fill in the time of any row that matters",
                ),
                Note::NoDate => (
                    "no_date",
                    "no date",
                    "all are taken to be of one day; --date names the field of dates",
                ),
                Note::OddCell => (
                    "text_among_numbers",
                    "text in a column of numbers",
                    "it stays text, which no rule can compare with a number",
                ),
                Note::NoKind => {
                    ("no_kind", "no kind", "it is now `event`; --kind names the field of kinds")
                }
                Note::RepeatedId => (
                    "repeated_id",
                    "the id of an earlier event",
                    "it now ends in -2, -3 and so on; --id names another field of ids",
                ),
                Note::RepeatedKey => {
                    ("repeated_key", "a key twice in one object", "only its last value is kept")
                }
                Note::MissingEvent => (
                    "missing_event",
                    "a link to no other event of the log",
                    "it is now under `corrects_missing` or `acknowledges_missing`",
                ),
                Note::ClashingKey => (
                    "clashing_key",
                    "a key with a dot that cannot be nested",
                    "it stays beside the key that it would replace; rename it if a rule is to test it",
                ),
            };
            let message = format!("there is {what} in {}", counted(count, "row"));
            at_row(Diagnostic::warning(code, message).with_hint(hint), self.source, first)
        };
        self.rows.sort_by(|_, one, _, other| one.cmp(other));
        self.rows.into_iter().map(warning).collect()
    }
}
