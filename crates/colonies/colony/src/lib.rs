//! A small deterministic colony in which pawns are asked to haul.
//!
//! It is a host for [`crewlab_haul`]: a grid with stacks and stockpiles, pawns with needs, and a
//! planner that makes offers. A [`Colony`] is read from TOML, and is a
//! [`Model`](crewlab_model::Model) whose [`Fault`]s are lost, late and repeated messages,
//! withdrawals and restarts. A [`Simulation`] runs one tick by tick, and shows its moments and
//! its [`Scene`]. Pawns follow their scripts and then their rules, unless a [`Decider`] answers for
//! them; its replies are recorded in the colony, so that a replay asks nobody.
//!
//! ```
//! use crewlab_colony::{Colony, Simulation};
//! use crewlab_model::Outcome;
//! use crewlab_source::Source;
//!
//! let colony = Colony::parse(&Source::new("yard.toml", r#"
//!     size = [8, 3]
//!     pawns = [{ name = "Ada", at = [0, 1], trips_max = 1 }]
//!     stacks = [{ name = "steel", at = [2, 1], quantity = 75 }]
//!     stockpiles = [{ name = "shelf", item = "steel", at = [7, 1], capacity = 50 }]
//!     offers = [{ pawn = "Ada", stack = "steel", quantity = 10, trips = 2 }]
//! "#))?;
//!
//! let mut simulation = Simulation::new(&colony, &[])?;
//! while !simulation.is_over() {
//!     simulation.step(None);
//! }
//! // Ada countered with one trip, and accepted when that was offered back.
//! assert_eq!((simulation.summary().delivered, simulation.summary().calls), (10, 2));
//! assert_eq!(simulation.report().outcome(), Outcome::Pass);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod colony;
mod decider;
mod event;
#[cfg(feature = "family")]
pub mod family;
mod fault;
mod file;
mod grid;
mod lookup;
mod model;
mod monitor;
mod nearby;
mod order;
mod plan;
mod promise;
mod question;
mod record;
mod reply;
mod scene;
mod simulation;
mod site;
mod state;
mod summary;
mod turn;
mod verdicts;
mod words;

pub use colony::Colony;
pub use decider::Decider;
pub use fault::{Fault, FaultKind, Message};
pub use order::{Offer, Order};
pub use question::{Asked, Bounds, Choice, NamedTerms, OwnFacts, Question};
pub use reply::{Answer, Recorded, Reply, Response, Word};
pub use scene::{HoldView, PawnView, PileView, Scene};
pub use simulation::Simulation;
pub use state::State;
pub use summary::{Summary, Trip};
pub use words::is_detail;
