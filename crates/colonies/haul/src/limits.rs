//! The bounds on every agreement.

use std::ops::RangeInclusive;

use crate::{OutOfBounds, Terms, Tick};

/// The bounds that a coordinator keeps. Start from the default and change fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    /// The most units on one trip: 25.
    pub quantity_max: u32,
    /// The most trips in one agreement: 3.
    pub trips_max: u32,
    /// The time limits that terms may name: 60 to 3,600 ticks.
    pub time_limit: RangeInclusive<Tick>,
    /// How often a counter may be offered back: 2.
    pub revisions_max: u32,
    /// An agreement stops when food or rest falls below this: 35 percent.
    pub need_min: u8,
    /// How long a question waits for its reply, and a counter for the host: 600 ticks.
    pub reply_ticks: Tick,
    /// How long a dispatch waits to be begun before it is sent again, under the same id: 30 ticks.
    pub resend_ticks: Tick,
    /// The allowance of calls over the coordinator's whole life: no limit.
    pub calls_max: u64,
    /// The least salience of a [`Cue`](crate::Cue) that is worth a call: 50.
    pub salience_min: u8,
    /// When goods and room are held: from the offer.
    pub reserve: Reserve,
}

/// When an agreement takes its hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reserve {
    /// An offer holds all that it names, and is refused if others hold too much already.
    AtOffer,
    /// Offers ignore holds. Each trip takes its own, and fails if others hold too much by then.
    AtDispatch,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            quantity_max: 25,
            trips_max: 3,
            time_limit: 60..=3_600,
            revisions_max: 2,
            need_min: 35,
            reply_ticks: 600,
            resend_ticks: 30,
            calls_max: u64::MAX,
            salience_min: 50,
            reserve: Reserve::AtOffer,
        }
    }
}

impl Limits {
    /// Refuses the first of `terms` that is outside these limits.
    pub(crate) fn admit<S, C>(&self, terms: &Terms<S, C>) -> Result<(), OutOfBounds> {
        let within = |term, value: u64, range: RangeInclusive<u64>| {
            let (min, max) = (*range.start(), *range.end());
            if range.contains(&value) { Ok(()) } else { Err(OutOfBounds { term, value, min, max }) }
        };
        within("quantity", terms.quantity.into(), 1..=self.quantity_max.into())?;
        // The units of all trips together must still be countable.
        let trips_max = self.trips_max.min(u32::MAX / terms.quantity);
        within("trips", terms.trips.into(), 1..=trips_max.into())?;
        within("time_limit", terms.time_limit, self.time_limit.clone())
    }
}
