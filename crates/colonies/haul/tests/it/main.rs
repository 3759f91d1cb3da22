//! The coordinator, driven as a host would drive it.

mod agreements;
mod host;
mod laws;
mod snapshots;
#[cfg(feature = "wire")]
mod wire;
