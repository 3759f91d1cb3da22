//! A colony as an input: its file, and all that came from outside since.

use std::collections::BTreeMap;
use std::sync::Arc;

use crewlab_haul::{AgreementId, CallId};
use crewlab_source::{ACTIVATIONS_MAX, Diagnostic, Diagnostics, Source, grouped};
use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::{FaultKind, Order, Recorded, Response, State, file, scene};

const FORMAT: &str = "crewlab-colony";
const VERSION: u32 = 1;

/// A checked colony file, with any orders and outside replies that were recorded since. A run
/// depends on nothing but this and a schedule. Cloning shares the file's part.
#[derive(Clone, Debug)]
pub struct Colony {
    pub(crate) plan: Arc<Plan>,
    /// By tick: the file's orders, then the later ones.
    pub(crate) orders: BTreeMap<u64, Vec<Order>>,
    later_orders: Vec<(u64, Order)>,
    pub(crate) responses: BTreeMap<CallId, Response>,
    pub(crate) until: Option<u64>,
    pub(crate) fault_kinds: Vec<FaultKind>,
    pub(crate) delay_max: u64,
    pub(crate) reliable_after: u64,
    /// A bug for tests to find: pawns begin every dispatch, whatever the coordinator says.
    #[cfg(test)]
    pub(crate) is_careless: bool,
}

/// The stored form. It is frozen: a change needs a new version.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: String,
    version: u32,
    file: String,
    orders: Vec<(u64, Order)>,
    replies: Vec<Recorded>,
    until: Option<u64>,
}

impl Colony {
    /// Reads a colony file.
    ///
    /// # Errors
    /// Each problem in it, with its place and its fix.
    pub fn parse(source: &Source) -> Result<Self, Diagnostics> {
        let (plan, orders) = file::load(source)?;
        Ok(Self {
            plan: Arc::new(plan),
            orders,
            later_orders: Vec::new(),
            responses: BTreeMap::new(),
            until: None,
            fault_kinds: FaultKind::ALL.to_vec(),
            delay_max: 4,
            reliable_after: u64::MAX,
            #[cfg(test)]
            is_careless: false,
        })
    }

    /// Its `name`.
    pub fn name(&self) -> &str {
        &self.plan.name
    }

    /// Its rows from the top: `.` is floor, `#` a wall, `F` food and `B` a bed.
    pub fn map(&self) -> Vec<String> {
        scene::map(&self.plan)
    }

    /// The names of its pawns, in order.
    pub fn pawns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.plan.pawns.iter().map(|pawn| pawn.name.as_str())
    }

    /// Whether anything in it will ever make an offer.
    pub fn makes_offers(&self) -> bool {
        let is_offer = |order: &Order| matches!(order, Order::Offer(_));
        self.plan.planner.automatic || self.orders.values().flatten().any(is_offer)
    }

    /// Refuses a run in which the pawns could take more than 10⁹ turns in all. A few bytes from a
    /// stranger can ask for hours of work. For a save, check the colony [`until`](Self::until) its tick.
    ///
    /// # Errors
    /// `run_too_long`.
    pub fn check_length(&self) -> Result<(), Diagnostic> {
        let activations = self.last_tick() * self.plan.pawns.len() as u64;
        if activations <= ACTIVATIONS_MAX {
            return Ok(());
        }
        let (activations, limit) = (grouped(activations), grouped(ACTIVATIONS_MAX));
        let message = format!("this may take {activations} activations, and the limit is {limit}");
        Err(Diagnostic::error("run_too_long", message)
            .with_hint("add --allow-long-run to run it all the same"))
    }

    /// How many replies of an outside decider it holds.
    pub fn replies_recorded(&self) -> usize {
        self.responses.len()
    }

    /// The same colony, run to exactly `tick` (or its last), even if all is settled sooner.
    #[must_use]
    pub fn until(mut self, tick: u64) -> Self {
        self.until = Some(tick.min(self.plan.ticks));
        self
    }

    /// Bounds the faults that an exploration tries: by default every kind, and delays up to 4
    /// ticks. It has no effect on a run, and is not stored.
    #[must_use]
    pub fn exploring(mut self, kinds: &[FaultKind], delay_max: u64) -> Self {
        (self.fault_kinds, self.delay_max) = (kinds.to_vec(), delay_max);
        self
    }

    /// Has an exploration try no fault after `tick`. It has no effect on a run, and is not stored.
    #[must_use]
    pub fn reliable_after(mut self, tick: u64) -> Self {
        self.reliable_after = tick;
        self
    }

    /// Adds an order, to be followed after `tick` and after those that it already has for then.
    pub(crate) fn add_order(&mut self, tick: u64, order: Order) {
        self.orders.entry(tick).or_default().push(order.clone());
        self.later_orders.push((tick, order));
    }

    /// Adds an outside decider's reply, to be used in place of asking.
    pub(crate) fn add_reply(&mut self, recorded: Recorded) {
        let call = CallId { agreement: AgreementId(recorded.agreement), number: recorded.call };
        self.responses.insert(call, recorded.response);
    }

    /// The form that receipts and saves store.
    pub fn to_bytes(&self) -> Vec<u8> {
        let replies = self.responses.iter().map(|(call, said)| Recorded::new(*call, said.clone()));
        let stored = Stored {
            format: FORMAT.to_owned(),
            version: VERSION,
            file: self.plan.text.clone(),
            orders: self.later_orders.clone(),
            replies: replies.collect(),
            until: self.until,
        };
        serde_json::to_vec(&stored).expect("its keys are all strings")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// `corrupt_colony`, `unsupported_version`, or the problems of the file inside.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostics> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let corrupt = |why: String| {
            Diagnostic::error("corrupt_colony", format!("this is not a stored colony: {why}"))
        };
        let header: Header =
            serde_json::from_slice(bytes).map_err(|error| corrupt(error.to_string()))?;
        if header.format != FORMAT {
            return Err(corrupt(format!("its format is `{}`", header.format)).into());
        }
        if header.version != VERSION {
            return Err(file::unsupported_version(header.version.into()).into());
        }
        let stored: Stored =
            serde_json::from_slice(bytes).map_err(|error| corrupt(error.to_string()))?;
        let mut colony = Self::parse(&Source::new("stored colony", stored.file))?;
        stored.orders.into_iter().for_each(|(tick, order)| colony.add_order(tick, order));
        stored.replies.into_iter().for_each(|recorded| colony.add_reply(recorded));
        Ok(match stored.until {
            Some(tick) => colony.until(tick),
            None => colony,
        })
    }

    pub(crate) fn last_tick(&self) -> u64 {
        self.until.unwrap_or(self.plan.ticks)
    }

    /// At the last tick, or when nothing is open, on its way or still to be ordered.
    pub(crate) fn is_over(&self, state: &State) -> bool {
        let tick = state.site.tick;
        let is_settled = || {
            let may_offer =
                self.plan.planner.automatic && state.haul.calls_made() < self.plan.limits.calls_max;
            self.until.is_none()
                && !may_offer
                && state.mail.is_empty()
                && state.haul.agreements().len() == 0
                && self.orders.range(tick + 1..).next().is_none()
        };
        tick >= self.last_tick() || is_settled()
    }
}
