//! How a run reports what happens.

use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, DepotId, EventBody, Fault, SourceId, Spark, StockId, Tick,
    TokenId,
};
use crewlab_rules::Relative;
use crewlab_trace::{Activation, Signal, SignalOutcome};

use crate::View;

/// Is told of everything that happens, in order, and only once it cannot be undone.
///
/// Each tick is [`tick_began`](Self::tick_began); expiries; events; arrivals; for each cell, the
/// signals that it sent or took and then its activation; and [`tick_ended`](Self::tick_ended),
/// even if fuel ran out on the way. Loading is tick 0, with nothing between the two. Faults come
/// after the tick that they follow.
///
/// `()` observes nothing, a pair tells both of its observers, and `None` tells nobody.
#[expect(unused_variables, reason = "the names document the defaults")]
pub trait Observer {
    /// A tick is starting.
    #[inline(always)]
    fn tick_began(&mut self, tick: Tick) {}

    /// One of the experiment's events took effect.
    #[inline(always)]
    fn event(&mut self, event: &EventBody) {}

    /// Something happened to a signal.
    #[inline(always)]
    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {}

    /// The tick's signals have arrived, and no cell has acted yet.
    #[inline(always)]
    fn turns_began(&mut self, view: View<'_>) {}

    /// A cell had its turn. `view` shows the state just after it.
    #[inline(always)]
    fn activation(&mut self, activation: &Activation, effect: Effect, view: View<'_>) {}

    /// A tick is over, or was cut short.
    #[inline(always)]
    fn tick_ended(&mut self, view: View<'_>) {}

    /// A fault hit something: once for a cell or an edge, and once for each `signal` that was
    /// lost, changed or made. Each loss to an outage is reported as a drop.
    #[inline(always)]
    fn fault(&mut self, fault: &Fault, signal: Option<&Signal>) {}
}

/// What an activation moved or changed, which its record does not name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Effect {
    /// None.
    None,
    /// The cell took `spark` from `source`.
    PickedUp { spark: Spark, source: SourceId },
    /// The cell dropped `spark` into `depot`.
    Stored { spark: Spark, depot: DepotId },
    /// The cell dropped `spark` on `beacon`.
    Delivered { spark: Spark, beacon: BeaconId },
    /// The cell had a valve pass `spark` from `depot` to `beacon`.
    Routed { spark: Spark, depot: DepotId, beacon: BeaconId },
    /// The cell took `token` from `stock`.
    Gathered { token: TokenId, stock: StockId },
    /// The cell changed the direction of the child's `rule`, from 0, in its copy of `blueprint`.
    Edited { blueprint: BlueprintId, rule: u8, from: Relative, to: Relative },
    /// The cell activated `blueprint`, and `token` became `child`.
    Born { blueprint: BlueprintId, child: CellId, token: TokenId },
}

impl Observer for () {}

/// Implements every method by making the same call on each `$part`.
macro_rules! forward {
    ($this:ident => $($part:expr),*) => {
        forward!(@ $this tick_began(tick: Tick) (tick) $($part),*);
        forward!(@ $this event(event: &EventBody) (event) $($part),*);
        forward!(@ $this signal(signal: &Signal, outcome: SignalOutcome) (signal, outcome) $($part),*);
        forward!(@ $this turns_began(view: View<'_>) (view) $($part),*);
        forward!(@ $this activation(record: &Activation, effect: Effect, view: View<'_>) (record, effect, view) $($part),*);
        forward!(@ $this tick_ended(view: View<'_>) (view) $($part),*);
        forward!(@ $this fault(fault: &Fault, signal: Option<&Signal>) (fault, signal) $($part),*);
    };
    (@ $this:ident $method:ident($($parameters:tt)*) $arguments:tt $($part:expr),*) => {
        #[inline(always)]
        fn $method(&mut $this, $($parameters)*) {
            $(if let Some(observer) = $part {
                observer.$method $arguments;
            })*
        }
    };
}

impl<O: Observer + ?Sized> Observer for &mut O {
    forward!(self => Some(&mut **self));
}

impl<O: Observer> Observer for Option<O> {
    forward!(self => self.as_mut());
}

impl<A: Observer, B: Observer> Observer for (A, B) {
    forward!(self => Some(&mut self.0), Some(&mut self.1));
}
