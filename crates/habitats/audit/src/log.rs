//! What the auditor is shown of a tick.

use crewlab_experiment::{EventBody, Tick};
use crewlab_trace::{Activation, Costs, SignalEntry};

/// What one tick logged. Tick 0 is loading, and logs nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TickLog<'a> {
    /// Which tick.
    pub(crate) tick: Tick,
    /// False when fuel ended during it.
    pub(crate) complete: bool,
    /// The events applied.
    pub(crate) events: &'a [EventBody],
    /// What happened to signals, in order.
    pub(crate) signals: &'a [SignalEntry],
    /// The cells' turns, in order.
    pub(crate) activations: &'a [Activation],
    /// The work of the run at its end.
    pub(crate) costs: &'a Costs,
}
