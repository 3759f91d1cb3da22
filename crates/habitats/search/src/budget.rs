//! What a search may spend.

use crewlab_explore::Limits;

use crate::Error;

/// When a search stops, and how many threads it has. The default never stops.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    pub(crate) evaluations: Option<u64>,
    pub(crate) limits: Limits,
    threads: Option<usize>,
}

impl Budget {
    /// Stops once the whole search has judged this many candidates, counting those before a
    /// checkpoint and those of other shards. Only this budget gives the same result every time.
    #[must_use]
    pub fn evaluations(mut self, evaluations: u64) -> Self {
        self.evaluations = Some(evaluations);
        self
    }

    /// Stops when `limits` run out of time or are cancelled. Each proof keeps to their memory.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Uses this many threads, and not one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.max(1));
        self
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.limits.interruption().is_some()
    }

    pub(crate) fn pool(&self) -> Result<rayon::ThreadPool, Error> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build()?)
    }
}
