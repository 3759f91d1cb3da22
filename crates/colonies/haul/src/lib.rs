//! Hauling by consent: characters are asked, not ordered, and their agreements stay exact.
//!
//! A [`Coordinator`] is a state machine with no I/O, no clock and no map. Your game tells it the
//! facts through [`World`], makes offers of [`Terms`], passes on each pawn's [`Answer`] whenever it
//! arrives, and acts on the [`Event`]s that it polls. Pawns, stacks and cells go by your own ids.
//! Before it starts a job or moves goods, the game asks: a `false` means "do nothing", which is
//! what makes a repeated or stale message harmless. [`Coordinator::snapshot`] goes into your save.
//!
//! ```
//! use crewlab_haul::{Answer, Coordinator, End, Event, Limits, Needs, Terms, Tick, World};
//!
//! struct Yard { steel: u32, shelved: u32 }
//!
//! impl World<&str, &str, &str> for Yard {
//!     fn now(&self) -> Tick { 0 }
//!     fn supply(&self, _stack: &&str) -> u32 { self.steel }
//!     fn room(&self, _cell: &&str) -> u32 { 50 - self.shelved }
//!     fn needs(&self, _pawn: &&str) -> Needs { Needs::new(80, 80) }
//! }
//!
//! let mut yard = Yard { steel: 75, shelved: 0 };
//! let mut haul = Coordinator::new(Limits::default());
//! let terms = Terms { stack: "steel", cell: "shelf", quantity: 10, trips: 1, time_limit: 600 };
//! haul.offer(&yard, "Ada", terms)?;
//!
//! let mut ended = None;
//! while let Some(event) = haul.poll() {
//!     match event {
//!         Event::Ask { call, .. } => haul.reply(&yard, call, Answer::Accept)?,
//!         // A real game spreads these three steps over many frames.
//!         Event::Dispatch(job) if haul.begin(&yard, job.id) => {
//!             if haul.pick_up(&yard, job.id) { yard.steel -= job.quantity }
//!             if haul.deliver(&yard, job.id) { yard.shelved += job.quantity }
//!             assert!(!haul.begin(&yard, job.id), "a repeated dispatch does nothing");
//!         }
//!         Event::Ended { end, .. } => ended = Some(end),
//!         _ => {}
//!     }
//! }
//! assert_eq!((yard.shelved, ended), (10, Some(End::Fulfilled)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agreement;
mod coordinator;
mod error;
mod event;
mod holds;
mod ids;
mod limits;
mod salience;
mod snapshot;
mod terms;
#[cfg(feature = "wire")]
pub mod wire;
mod world;

pub use agreement::{Agreement, Stage};
pub use coordinator::Coordinator;
pub use error::{Discarded, Refused, SnapshotError};
pub use event::{End, Event, Failure, Job, Question, TripEnd};
pub use holds::{Hold, Prospect};
pub use ids::{AgreementId, CallId, DispatchId, Id, Tick};
pub use limits::{Limits, Reserve};
pub use salience::Cue;
pub use terms::{Answer, OutOfBounds, Terms};
pub use world::{Need, Needs, World};
