//! What some faults change, beside the run with none.

use std::cell::OnceCell;

use crewlab::explore::Story;
use crewlab::{Run, Schedule, Subject};
use serde_json::Value;

use crate::page::Page;

/// How many differences are shown.
const BEATS_MAX: usize = 8;

pub(in crate::commands) struct Narrator<'a> {
    subject: &'a Subject,
    fault_free: OnceCell<Option<Run>>,
}

impl<'a> Narrator<'a> {
    pub(in crate::commands) fn new(subject: &'a Subject) -> Self {
        Self { subject, fault_free: OnceCell::new() }
    }

    /// A story only illustrates a confirmed result, so one that cannot be run again is left out.
    pub(in crate::commands) fn tell(&self, page: &mut Page<'_>, faults: &[Value]) {
        let Some(story) = self.story(faults).filter(|story| !story.beats.is_empty()) else {
            return;
        };
        let absent = if story.is_of_highlights { "never" } else { "-" };
        let when =
            |at: Option<u64>| at.map_or(absent.to_owned(), |at| self.subject.kind().instant(at));
        let heading = ["   no fault", "faulty", ""].map(String::from);
        let rows = story.beats.iter().map(|beat| {
            [format!("   {}", when(beat.fault_free)), when(beat.faulty), beat.what.clone()]
        });
        page.table(std::iter::once(heading).chain(rows));
        if story.has_more {
            page.line("     and more");
        }
    }

    fn story(&self, faults: &[Value]) -> Option<Story> {
        let faults = Schedule::of(faults).ok().filter(|faults| !faults.is_empty())?;
        let fault_free = self.fault_free.get_or_init(|| self.subject.run(&Schedule::none()).ok());
        self.subject.story(&faults, fault_free.as_ref()?, BEATS_MAX).ok()
    }
}
