//! Draws runs and explorations as pages that open offline. It knows no model.
//!
//! A [`Replay`] is everything that a run showed: a model's own [`ReplayData`] with the [`Script`]
//! that draws it, or just its moments. A [`RunView`] adds its verdicts, and a [`Page`] holds one or
//! more of them. All of it is computed in Rust. The script only looks values up and draws them, so
//! it cannot disagree with the model.
//!
//! ```
//! use crewlab_model::{Moment, Report, TimeUnit, Verdict};
//! use crewlab_view::{Page, Replay, RunView, Span};
//!
//! let moments = [Moment::new(2, "bank", "charge", "charges order 12")];
//! let replay = Replay::of_moments(moments.into_iter(), TimeUnit::Tick, Vec::new(), Span::ALL)?;
//! let report = Report::new(vec![Verdict::pass("once", "it was charged once")]);
//!
//! let html = Page::run("Payment", RunView::new(replay, "2 ticks", &report), None).to_html();
//! assert!(html.contains("<title>Payment · crewlab</title>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fault_map;
mod log;
mod page;
mod parting;
mod replay;
mod script;
mod span;
mod survey;
mod track;

pub use fault_map::{FaultMap, MappedFault};
pub use page::{Page, RunView};
pub use parting::Parting;
pub use replay::{Replay, ReplayData};
pub use script::Script;
pub use span::{SAMPLES_MAX, Span};
pub use survey::Survey;
pub use track::{Sampler, Track};
