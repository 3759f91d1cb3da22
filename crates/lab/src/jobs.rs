//! The searches that are under way, for a page to watch and to cancel.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crewlab_explore::{Limits, Progress};

use crate::lock;

/// By the name that their pages gave them.
#[derive(Default)]
pub(crate) struct Jobs(Mutex<BTreeMap<String, Job>>);

#[derive(Default)]
struct Job {
    cancelled: Arc<AtomicBool>,
    progress: Arc<Mutex<Option<Progress>>>,
}

/// Dropping it cancels the search, so none goes on for a page that has left.
pub(crate) struct Running<'a> {
    jobs: &'a Jobs,
    name: String,
}

impl Jobs {
    /// Gives the `limits` to search with.
    pub(crate) fn start(&self, name: String, limits: Limits) -> (Running<'_>, Limits) {
        let mut jobs = lock(&self.0);
        let job = jobs.entry(name.clone()).or_default();
        let latest = job.progress.clone();
        let limits = limits.cancelled_by(job.cancelled.clone()).on_progress(move |progress| {
            // The search must not wait for a reader.
            if let Ok(mut latest) = latest.try_lock() {
                *latest = Some(*progress);
            }
        });
        (Running { jobs: self, name }, limits)
    }

    /// How far a search has come, unless it has not said or is over.
    pub(crate) fn look(&self, name: &str, cancels: bool) -> Option<Progress> {
        lock(&self.0).get(name).and_then(|job| {
            job.cancelled.fetch_or(cancels, Ordering::Relaxed);
            *lock(&job.progress)
        })
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Some(job) = lock(&self.jobs.0).remove(&self.name) {
            job.cancelled.store(true, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_stops_when_it_is_cancelled_or_its_page_leaves() {
        let jobs = Jobs::default();
        let (_one, cancelled) = jobs.start("one".to_owned(), Limits::default());
        let (other, left) = jobs.start("other".to_owned(), Limits::default());
        left.report(&Progress::new(1.into(), 2, 3, 4));
        assert_eq!(jobs.look("other", false).unwrap().visited, 4);

        jobs.look("one", true);
        assert!(cancelled.interruption().is_some() && left.interruption().is_none());
        drop(other);
        assert!(left.interruption().is_some());
    }
}
