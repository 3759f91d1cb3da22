//! What every built-in contract is made of.
//!
//! A mission is roles, as data; a *plan*, which binds them to one world; a small *monitor* that folds
//! events into a [`CheckState`] for each verdict; and a *record* of what only people and Platonik's
//! grades need. [`MissionMonitor`] says so once, and `missions.rs` lists those that there are.

use std::fmt::Debug;
use std::hash::Hasher;

use crewlab_engine::{Effect, View};
use crewlab_experiment::{CellId, Endpoint, LinkId, Names, Port, Spark, Tick};
use crewlab_model::Moment;
use crewlab_source::Diagnostic;
use crewlab_trace::{Activation, Signal, SignalOutcome};
use serde::Serialize;
use smallvec::SmallVec;

use crate::check_state::CheckState;
use crate::words::Reason;

/// One for each verdict of a mission.
pub(crate) type Standings = SmallVec<[CheckState; 8]>;

/// All that a mission must remember of a run to decide its verdicts. The defaults are those of a
/// mission that asks for nothing. No standing may depend on a `record`, which is `None` in a search.
#[expect(unused_variables, reason = "the names document the defaults")]
pub(crate) trait MissionMonitor: Clone + Debug {
    type Plan: Debug;
    type Record: Clone + Debug + Default;

    /// The ids of its verdicts.
    fn ids(plan: &Self::Plan) -> &'static [&'static str];

    /// For a run that has not started.
    fn new(plan: &Self::Plan) -> Self;

    /// For a run that has not started.
    fn record(plan: &Self::Plan) -> Self::Record {
        Self::Record::default()
    }

    /// The turns that it must see, beside those with an [`Effect`].
    fn sieve(plan: &Self::Plan) -> Sieve {
        Sieve::default()
    }

    /// Whether any verdict can depend on this event. With a record, it is told of the others too.
    #[inline(always)]
    fn hears(plan: &Self::Plan, signal: &Signal, outcome: SignalOutcome) -> bool {
        false
    }

    fn signal(
        &mut self,
        plan: &Self::Plan,
        signal: &Signal,
        outcome: SignalOutcome,
        tick: Tick,
        record: Option<&mut Self::Record>,
    ) {
    }

    fn activation(
        &mut self,
        plan: &Self::Plan,
        activation: &Activation,
        effect: Effect,
        view: View<'_>,
        record: Option<&mut Self::Record>,
    ) {
    }

    fn tick_ended(&mut self, plan: &Self::Plan, view: View<'_>, record: Option<&mut Self::Record>) {
    }

    /// One for each of [`ids`](Self::ids), and perhaps more, which are ignored.
    fn check_states(&self) -> Standings {
        Standings::new()
    }

    #[inline]
    fn is_lost(&self) -> bool {
        self.check_states().contains(&CheckState::Lost)
    }

    /// Between ticks: writes all that can affect a standing, and that the world's own key lacks.
    fn write_key(&self, plan: &Self::Plan, view: View<'_>, key: &mut impl Hasher) {}

    /// Why each verdict stands as it does.
    fn reasons(
        &self,
        plan: &Self::Plan,
        record: &Self::Record,
        view: View<'_>,
        names: &Names,
    ) -> Vec<Reason> {
        Vec::new()
    }

    /// The few moments that tell its story, in any order.
    fn highlights(
        plan: &Self::Plan,
        record: &Self::Record,
        view: View<'_>,
        names: &Names,
    ) -> Vec<Moment> {
        Vec::new()
    }
}

/// Beacon service alone, which the engine's state decides.
impl MissionMonitor for () {
    type Plan = ();
    type Record = ();

    fn ids((): &()) -> &'static [&'static str] {
        &[]
    }

    fn new((): &()) {}
}

/// Turns that move nothing, and that a mission must still see. Most it need not, and those never
/// leave the engine's loop.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sieve {
    pub(crate) sends: bool,
    pub(crate) takes: bool,
    pub(crate) routes: bool,
    pub(crate) first_turn_of: Option<CellId>,
}

/// One link, between the ends that a mission expects of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub(crate) link: LinkId,
    pub(crate) from: Endpoint,
    pub(crate) to: (CellId, Port),
}

impl Hop {
    /// From a cell's output to a cell's input, each by its number.
    pub(crate) fn new(
        link: LinkId,
        (id, output): (CellId, usize),
        (to, input): (CellId, usize),
    ) -> Self {
        Self {
            link,
            from: Endpoint::Cell { id, port: Port::ALL[output] },
            to: (to, Port::ALL[input]),
        }
    }

    #[inline]
    pub(crate) fn carries(&self, signal: &Signal) -> bool {
        signal.link == self.link
            && signal.from == self.from
            && (signal.to_cell, signal.to_port) == self.to
    }
}

/// The consumption of a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Heard {
    /// When.
    pub tick: Tick,
    /// The signal's id.
    pub signal: u64,
}

/// The verdicts that are lost for good, one bit each.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Losses(u8);

/// What first lost each verdict.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blame([Option<Reason>; 4]);

impl Losses {
    #[inline]
    pub(crate) fn has(self, verdict: usize) -> bool {
        self.0 >> verdict & 1 == 1
    }

    #[inline]
    pub(crate) fn any(self) -> bool {
        self.0 != 0
    }

    /// Loses `verdict`. `why` is asked only if there is `blame` to keep, and none yet.
    #[cold]
    pub(crate) fn add(
        &mut self,
        verdict: usize,
        blame: Option<&mut Blame>,
        why: impl FnOnce() -> Reason,
    ) {
        self.0 |= 1 << verdict;
        if let Some(blame) = blame {
            blame.0[verdict].get_or_insert_with(why);
        }
    }
}

impl Blame {
    /// For each verdict, what lost it, or else how it stands.
    pub(crate) fn or(&self, check_state: [Reason; 4]) -> Vec<Reason> {
        self.0
            .iter()
            .zip(check_state)
            .map(|(lost, stands)| lost.clone().unwrap_or(stands))
            .collect()
    }
}

/// Puts a milestone into a story, if it was reached.
pub(crate) fn moment(
    tick: Option<Tick>,
    who: &str,
    event: &str,
    detail: impl Into<String>,
) -> Option<Moment> {
    Some(Moment::new(tick?.into(), who, event, detail))
}

pub(crate) fn mismatch(message: String) -> Diagnostic {
    Diagnostic::error("contract_mismatch", message).with_hint(
        "choose the contract that this world was made for, or declare its roles in a contract file",
    )
}

/// The refusal of a world in which `role` is played by something that it does not have.
pub(crate) fn lacking(role: &str, what: String) -> Diagnostic {
    mismatch(format!("the {role} is {what}, which this world does not have"))
}

pub(crate) fn spark_of(effect: Effect) -> Option<Spark> {
    match effect {
        Effect::PickedUp { spark, .. }
        | Effect::Stored { spark, .. }
        | Effect::Delivered { spark, .. }
        | Effect::Routed { spark, .. } => Some(spark),
        Effect::None | Effect::Gathered { .. } | Effect::Edited { .. } | Effect::Born { .. } => {
            None
        }
    }
}
