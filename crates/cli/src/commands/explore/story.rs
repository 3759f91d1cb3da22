//! What some faults change, beside the run with none.

use std::cell::OnceCell;

use crewlab::explore::Beat;
use crewlab::{Run, Schedule, Subject};
use serde_json::Value;

use crate::page::Page;

/// How many differences are shown.
const BEATS_MAX: usize = 8;

pub(in crate::commands) struct Story<'a> {
    subject: &'a Subject,
    fault_free: OnceCell<Option<Run>>,
}

impl<'a> Story<'a> {
    pub(in crate::commands) fn new(subject: &'a Subject) -> Self {
        Self { subject, fault_free: OnceCell::new() }
    }

    /// Prints the highlights that `faults` move, add or remove, or else how the two runs part. A
    /// story only illustrates a confirmed result, so one that cannot be run again is left out.
    pub(in crate::commands) fn tell(&self, page: &mut Page<'_>, faults: &[Value]) {
        let Some((beats, absent)) = self.beats(faults).filter(|(beats, _)| !beats.is_empty())
        else {
            return;
        };
        let when =
            |at: Option<u64>| at.map_or(absent.to_owned(), |at| self.subject.kind().instant(at));
        let heading = ["   no fault", "faulty", ""].map(String::from);
        let rows = beats.iter().take(BEATS_MAX).map(|beat| {
            [format!("   {}", when(beat.fault_free)), when(beat.faulty), beat.what.clone()]
        });
        page.table(std::iter::once(heading).chain(rows));
        if beats.len() > BEATS_MAX {
            page.line("     and more");
        }
    }

    /// The beats, and the word for one that a run lacks.
    fn beats(&self, faults: &[Value]) -> Option<(Vec<Beat>, &'static str)> {
        let faults = Schedule::of(faults).ok().filter(|faults| !faults.is_empty())?;
        let fault_free = self.fault_free.get_or_init(|| self.subject.run(&Schedule::none()).ok());
        let mut changed = self.subject.run(&faults).ok()?.beside(fault_free.as_ref()?);
        changed.retain(|beat| beat.fault_free != beat.faulty);
        if changed.is_empty() {
            return Some((self.subject.parting(&faults, BEATS_MAX + 1).ok()?, "-"));
        }
        Some((changed, "never"))
    }
}
