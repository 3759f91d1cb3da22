//! What some faults change, beside the run with none.

use std::cell::OnceCell;

use crewlab::{Comparison, Run, Schedule, Subject, compare};
use serde_json::Value;

use crate::page::Page;

/// How many differences are shown.
const SHIFTS_MAX: usize = 8;

pub(crate) struct Narrator<'a> {
    subject: &'a dyn Subject,
    fault_free: OnceCell<Option<Run>>,
}

impl<'a> Narrator<'a> {
    pub(crate) fn new(subject: &'a dyn Subject) -> Self {
        Self { subject, fault_free: OnceCell::new() }
    }

    /// A story only illustrates a confirmed result, so one that cannot be run again is left out.
    pub(crate) fn tell(&self, page: &mut Page<'_>, faults: &[Value]) {
        let Some(story) = self.story(faults).filter(|story| !story.shifts.is_empty()) else {
            return;
        };
        let absent = if story.is_of_highlights { "never" } else { "-" };
        let when = |at: Option<u64>| {
            at.map_or(absent.to_owned(), |at| self.subject.kind().unit.instant(at))
        };
        let rows = story.shifts.iter().map(|shift| {
            [format!("   {}", when(shift.fault_free)), when(shift.faulty), shift.what.clone()]
        });
        page.headed_table(["   no fault", "faulty", ""], rows);
        if story.has_more {
            page.line("     and more");
        }
    }

    fn story(&self, faults: &[Value]) -> Option<Comparison> {
        let faults = Schedule::of(faults)
            .ok()
            .filter(|it| !it.is_empty() && !self.subject.kind().lists_steps)?;
        let fault_free = self.fault_free.get_or_init(|| self.subject.run(&Schedule::none()).ok());
        compare(self.subject, &faults, fault_free.as_ref()?, SHIFTS_MAX).ok()
    }
}
