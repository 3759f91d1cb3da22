//! Colonies, run through their public API.

mod agreements;
mod common;
mod deciders;
mod exploring;
mod files;
mod stored;
mod troubles;
