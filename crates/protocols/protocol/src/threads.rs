//! Sharing work among the threads that were asked for, and no others.

use crewlab_explore::Limits;

use crate::Error;

/// Runs `job` within the pool that `limits` ask for, or on this thread if they ask for one.
pub(crate) fn on_threads<T: Send>(
    limits: &Limits,
    job: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    limits.on_threads(|are_several| if are_several { rayon::scope(|_| job()) } else { job() })
}

/// Whether this thread is in a pool, and so may share its work.
pub(crate) fn has_threads() -> bool {
    rayon::current_thread_index().is_some()
}
