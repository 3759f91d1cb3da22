//! What some faults change, beside the run with none.

use std::cell::OnceCell;

use crewlab::{Run, Schedule, Subject};
use serde_json::Value;

use crate::page::Page;

/// How many changed highlights are shown.
const BEATS_MAX: usize = 8;

pub(in crate::commands) struct Story<'a> {
    subject: &'a Subject,
    fault_free: OnceCell<Option<Run>>,
}

impl<'a> Story<'a> {
    pub(in crate::commands) fn new(subject: &'a Subject) -> Self {
        Self { subject, fault_free: OnceCell::new() }
    }

    /// Prints the highlights that `faults` move, add or remove. A story only illustrates a result
    /// that is already confirmed, so one that cannot be run again is left out.
    pub(in crate::commands) fn tell(&self, page: &mut Page<'_>, faults: &[Value]) {
        let run = |faults| Schedule::of(faults).and_then(|faults| self.subject.run(&faults)).ok();
        let (Some(fault_free), Some(faulty)) =
            (self.fault_free.get_or_init(|| run(&[])), run(faults))
        else {
            return;
        };
        let mut beats = faulty.beside(fault_free);
        beats.retain(|beat| beat.fault_free != beat.faulty);
        if beats.is_empty() {
            return;
        }
        let when =
            |at: Option<u64>| at.map_or("never".to_owned(), |at| self.subject.kind().instant(at));
        let heading = ["   no fault", "faulty", ""].map(String::from);
        let rows = beats.iter().take(BEATS_MAX).map(|beat| {
            [format!("   {}", when(beat.fault_free)), when(beat.faulty), beat.what.clone()]
        });
        page.table(std::iter::once(heading).chain(rows));
        if beats.len() > BEATS_MAX {
            page.line(format_args!("     and {} more changes", beats.len() - BEATS_MAX));
        }
    }
}
