//! What a search may spend, and how it is watched and stopped.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::Error;

/// Budgets, threads, cancellation and progress. Clones share one deadline, so several searches can
/// live within one budget. By default only memory is limited, to 2 GiB.
#[derive(Clone)]
pub struct Limits {
    threads: Option<usize>,
    deadline: Option<Instant>,
    pub(crate) memory_bytes: u64,
    pub(crate) steps: u64,
    cancelled: Option<Arc<AtomicBool>>,
    progress: Option<Listener>,
}

type Listener = Arc<dyn Fn(&Progress) + Send + Sync>;

/// How far a search has come. It covers no faults, then one, and so on, in a pass each.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The most faults in the schedules of this pass.
    pub faults: crate::MaxFaults,
    /// Steps or schedules done in this pass.
    pub done: u64,
    /// About how many the pass will take.
    pub total: u64,
    /// States or runs so far.
    pub visited: u64,
}

impl Progress {
    /// A report with these fields.
    pub fn new(faults: crate::MaxFaults, done: u64, total: u64, visited: u64) -> Self {
        Self { faults, done, total, visited }
    }
}

/// Why a search ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// See [`Limits::time`].
    Time,
    /// See [`Limits::memory_bytes`].
    Memory,
    /// See [`Limits::steps`].
    Steps,
    /// See [`Limits::cancelled_by`].
    Cancelled,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            threads: None,
            deadline: None,
            memory_bytes: 2 << 30,
            steps: u64::MAX,
            cancelled: None,
            progress: None,
        }
    }
}

impl Limits {
    /// Uses this many threads, and not those of the current rayon pool.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.max(1));
        self
    }

    /// Stops when this much time has passed, counted from now, or at an earlier time already set.
    #[must_use]
    pub fn time(mut self, budget: Duration) -> Self {
        self.deadline = self.deadline.into_iter().chain(now().checked_add(budget)).min();
        self
    }

    /// Stops before the states held would take more than this. They are weighed, not measured, so
    /// that the search stops at the same place every time.
    #[must_use]
    pub fn memory_bytes(mut self, bytes: u64) -> Self {
        self.memory_bytes = bytes;
        self
    }

    /// Stops after this many steps of a model, or whole runs in a search that takes no steps: a
    /// budget that is the same on every machine. If memory runs out in the same step, either may be
    /// named as the reason.
    #[must_use]
    pub fn steps(mut self, steps: u64) -> Self {
        self.steps = self.steps.min(steps);
        self
    }

    /// Stops soon after `flag` is set.
    #[must_use]
    pub fn cancelled_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancelled = Some(flag);
        self
    }

    /// Calls `listener` often; it should be quick.
    #[must_use]
    pub fn on_progress(mut self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(listener));
        self
    }

    /// Whether the time is up or the search has been cancelled.
    pub fn interruption(&self) -> Option<Stop> {
        if self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Stop::Cancelled);
        }
        self.deadline.is_some_and(|deadline| now() >= deadline).then_some(Stop::Time)
    }

    /// Why a search that holds `bytes` and has taken `steps` must stop, if it must.
    pub fn exceeded(&self, bytes: u64, steps: u64) -> Option<Stop> {
        let over = |is_over: bool, stop| is_over.then_some(stop);
        (over(bytes > self.memory_bytes, Stop::Memory).or(over(steps > self.steps, Stop::Steps)))
            .or_else(|| self.interruption())
    }

    /// Tells whoever listens how far a search has come.
    pub fn report(&self, progress: &Progress) {
        if let Some(listener) = &self.progress {
            listener(progress);
        }
    }

    /// Runs `search` where rayon uses the threads that were asked for, telling it whether there are
    /// several.
    ///
    /// # Errors
    /// When the threads cannot be started, or `search` fails.
    pub fn on_threads<T: Send, E: From<Error> + Send>(
        &self,
        search: impl FnOnce(bool) -> Result<T, E> + Send,
    ) -> Result<T, E> {
        match self.threads {
            None => search(rayon::current_num_threads() > 1),
            Some(1) => search(false),
            Some(threads) => rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .map_err(|error| Error::Threads(error.to_string()))?
                .install(|| search(true)),
        }
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Limits")
            .field("threads", &self.threads)
            .field("deadline", &self.deadline)
            .field("memory_bytes", &self.memory_bytes)
            .field("steps", &self.steps)
            .finish_non_exhaustive()
    }
}

#[expect(clippy::disallowed_methods, reason = "a time budget can only make a result undecided")]
fn now() -> Instant {
    Instant::now()
}
