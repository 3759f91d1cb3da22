//! Draws runs, explorations and studies as pages that open offline.
//!
//! A [`Film`] is everything that a run showed, tick by tick. A [`Run`] adds its verdicts, and a
//! [`Page`] holds one or more of them. All of it is computed here: the page's script only looks
//! values up and draws them, so it cannot disagree with the engine.
//!
//! ```
//! use crewlab_habitat::Trial;
//! use crewlab_view::{Film, Page, Run, Span};
//!
//! let world = crewlab_testkit::crews::squads(5, 20).validate(crewlab_experiment::Limits::CREWLAB)?;
//! let trial = Trial::new(world, Default::default(), Default::default())?;
//! let report = trial.run_through(&[], &mut ())?.report();
//!
//! let run = Run::new(Film::habitat(&trial, &[], Span::ALL)?, "one squad", &report);
//! let html = Page::run("Squad", run, None).to_html();
//! assert!(html.contains("<title>Squad · crewlab</title>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod colony;
mod exploration;
mod film;
mod habitat;
mod html;
mod page;
mod scenario;
mod span;
mod still;
mod track;

pub use exploration::FaultMap;
pub use film::Film;
pub use page::{Page, Run};
pub use span::Span;
