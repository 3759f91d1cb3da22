//! Signals between cells: links, the queue, inboxes, and the faults that strike them.
//!
//! A [`Wiring`] is what never changes, and a [`Network`] is what does. Whether the ends of a link
//! are adjacent, and what a signal costs, are for the caller to say. Cells and links are addressed
//! by their position among all that can ever exist.
//!
//! ```
//! use crewlab_experiment::*;
//! use crewlab_net::{Message, Network, Outlet, Wiring};
//!
//! let port = Port::ALL[0];
//! let mut experiment = Experiment::new(3, 3, 9);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! experiment.cells.extend([0, 1].map(|x| Cell::new(CellId(x), Point::new(x, 0), Program::idle())));
//! experiment.links.push(Link::new(LinkId(7), Endpoint::Cell { id: CellId(0), port }, CellId(1), port));
//! let experiment = experiment.validate(Limits::CREWLAB)?;
//! let wiring = Wiring::new(&experiment);
//! let mut network = Network::new(&experiment, &wiring);
//!
//! let message = Message { bit: true, evidence: None };
//! let emission = network.plan_emission(&wiring, Outlet::Cell(0, port));
//! assert!(network.emit(&wiring, emission, message, 1, |_| true, |_, _| {}));
//! network.strike(&wiring, 0, &Fault::Flip { link: LinkId(7), tick: 1 }, |_| {});
//!
//! let signal = network.pending(&wiring).next().unwrap();
//! assert_eq!((signal.bit, signal.deliver_tick), (false, 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod arrivals;
mod faults;
mod inboxes;
mod network;
mod packet;
mod wiring;

pub use arrivals::Surroundings;
pub use network::{Emission, Network};
pub use packet::Message;
pub use wiring::{Outlet, Sender, Wire, Wiring};
