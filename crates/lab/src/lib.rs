//! Serves one live page in which to edit, watch and break a model. It knows no model.
//!
//! A [`Lab`] says how to open a [`Subject`], and [`Lab::listen`] makes a [`Server`] of it. The page
//! keeps the schedule and its history, and asks the server for every run, so it holds no simulator.
//! The server opens the subject again whenever a file changes that was read in opening it.
//!
//! ```
//! use crewlab_family::{Options, Registry};
//! use crewlab_lab::Lab;
//!
//! let registry = Registry::default(); // With your own families.
//! let open = move |options: &Options| registry.open(&options.host.read("crew.toml".as_ref())?, options);
//! let server = Lab::new("crew.toml", Options::default(), open).listen(0)?;
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! // `server.serve()` answers until the process ends.
//! # Ok::<(), std::io::Error>(())
//! ```

mod access;
mod jobs;
mod problem;
mod routes;
mod server;
mod session;
mod setup;
mod version;
mod watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(doc)]
use crewlab_family::Subject;

pub use server::Server;
pub use setup::Lab;

/// A request that panicked must not take the others with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
