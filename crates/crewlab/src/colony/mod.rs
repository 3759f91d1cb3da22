//! Colonies: the deciders outside the process, and live colonies kept in a save.
//!
//! [`open`](crate::open) reads a colony file like any other. Set
//! [`Options::decider`](crate::Options::decider) to have an [`Outside`] decider answer for its pawns.

mod account;
mod adapter;
mod chat;
mod connection;
mod live;
mod outside;
mod program;
mod save;
mod stored;
#[cfg(test)]
mod tests;

pub use crewlab_colony::{Offer, Order, PawnView, PileView, Scene, Summary, Trip, is_detail};

pub(crate) use self::adapter::Colonies;
pub(crate) use self::live::Live;
pub use self::live::Status;
pub use self::outside::Outside;
pub use self::save::{Answering, Save, Until};
pub(crate) use self::stored::KIND as SAVE_KIND;
