//! Which schedules a search of a habitat covers.

use std::collections::BTreeSet;

use crewlab_experiment::{
    CellId, EventBody, FaultKind, Link, LinkId, Named, Names, Tick, ValidExperiment,
};
use crewlab_explore::MaxFaults;
use crewlab_source::Diagnostic;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The limit on `max_delay`, and on `per_message`.
const PARAMETER_MAX: u32 = 10_000;
/// How many ids a refusal offers.
const CHOICES_MAX: usize = 20;

/// The name of a bound that every search states, and its value when no seed fixes the order.
pub(crate) const TURN_ORDER: &str = "turn_order";
pub(crate) const ANY_ORDER: &str = "any";

/// A space of fault schedules. The default is up to two drops, delays and duplicates, anywhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Bounds {
    /// The kinds of fault; at least one.
    pub kinds: Vec<FaultKind>,
    /// The most faults in one schedule.
    pub max_faults: MaxFaults,
    /// The greatest `by`, `after` and `ticks` of a fault, from 1 to 10,000.
    pub max_delay: u32,
    /// The links that may fail; all of them if empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<LinkId>,
    /// The cells that may crash, pause or stop, or have an edge beside them blocked; all of them if empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<CellId>,
    /// The last tick at which a fault strikes, or an outage, a block or a pause goes on striking.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reliable_after: Option<Tick>,
    /// The most delays, and the most duplicates, of one message. By default it is `max_faults`, so
    /// nothing is left out; or 1 if that is `any`, since the space would have no end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_message: Option<u32>,
    /// Whether cells may take their turns in any order, and not only in the one that the seed gives.
    /// A search that runs schedules one by one keeps to the seed's all the same, and says so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub any_order: bool,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::new([FaultKind::Drop, FaultKind::Delay, FaultKind::Duplicate], 2)
    }
}

impl Bounds {
    /// Up to `max_faults` of these `kinds`, anywhere, with delays of up to four ticks.
    pub fn new(kinds: impl Into<Vec<FaultKind>>, max_faults: impl Into<MaxFaults>) -> Self {
        Self {
            kinds: kinds.into(),
            max_faults: max_faults.into(),
            max_delay: 4,
            links: Vec::new(),
            cells: Vec::new(),
            reliable_after: None,
            per_message: None,
            any_order: false,
        }
    }

    pub(super) fn has(&self, kind: FaultKind) -> bool {
        self.kinds.contains(&kind)
    }

    pub(super) fn repeats(&self) -> u32 {
        self.per_message.unwrap_or(match self.max_faults {
            MaxFaults::UpTo(most) => most.clamp(1, PARAMETER_MAX),
            MaxFaults::Any => 1,
        })
    }

    /// Whether no schedule within these bounds can fill the queue. A link takes one signal a tick.
    pub(super) fn leave_room(&self, experiment: &ValidExperiment) -> bool {
        let switched = experiment.events.iter().filter_map(|event| match event.event {
            EventBody::LinkEnabled { id, enabled: true } => Some(id),
            _ => None,
        });
        let switched: BTreeSet<LinkId> = switched.collect();
        let in_flight = |link: &Link| {
            let may_fail = self.links.is_empty() || self.links.contains(&link.id);
            let [delays, duplicates] = [FaultKind::Delay, FaultKind::Duplicate]
                .map(|kind| if may_fail && self.has(kind) { self.repeats() } else { 0 });
            if link.fifo && delays + duplicates > 0 {
                // Each holds up all that follow it, without end.
                return u64::MAX;
            }
            // A duplicate copies the earlier copies too.
            let (life, copies) = (
                u64::from(link.delay + delays * self.max_delay),
                2u64.saturating_pow(duplicates) - 1,
            );
            copies
                .saturating_mul(life + u64::from(duplicates * self.max_delay))
                .saturating_add(life)
        };
        let links =
            experiment.all_links().filter(|link| link.enabled || switched.contains(&link.id));
        links.map(in_flight).fold(0, u64::saturating_add) < experiment.queue_capacity.into()
    }

    /// These bounds with their lists sorted, if they fit `experiment`.
    pub(super) fn checked(
        &self,
        experiment: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        let refuse = |message: String, hint: String| {
            Err(Diagnostic::error("invalid_bounds", message).with_hint(hint))
        };
        if self.kinds.is_empty() {
            return refuse("no kind of fault is given".into(), "name one, such as `drop`".into());
        }
        if self.has(FaultKind::Yield) {
            return refuse(
                "`yield` is no fault".into(),
                "leave it out, and ask for any order".into(),
            );
        }
        for (name, value) in [("max_delay", self.max_delay), ("per_message", self.repeats())] {
            if !(1..=PARAMETER_MAX).contains(&value) {
                return refuse(format!("{name} is {value}"), format!("use 1 to {}", PARAMETER_MAX));
            }
        }
        if let Some(link) = self.links.iter().find(|&&link| experiment.link(link).is_none()) {
            let known = experiment.all_links().map(|link| link.id);
            return refuse(format!("there is no link {link}"), choices(names, known));
        }
        if let Some(cell) = self.cells.iter().find(|&&cell| experiment.cell(cell).is_none()) {
            let known = experiment.all_cells().map(|cell| cell.id);
            return refuse(format!("there is no cell {cell}"), choices(names, known));
        }
        Ok(Self {
            kinds: sorted(&self.kinds),
            links: sorted(&self.links),
            cells: sorted(&self.cells),
            ..self.clone()
        })
    }

    /// Each bound that applies to these kinds, in words. Only the seed's order is tried by every search.
    pub(super) fn in_words(&self, seed: u64, names: &Names) -> Vec<(&'static str, String)> {
        use FaultKind::{Block, Crash, Delay, Drop, Duplicate, Flip, Outage, Pause, Stop};
        let any_of = |kinds: &[FaultKind]| kinds.iter().any(|&kind| self.has(kind));
        let mut words = vec![("kinds", self.kinds.iter().join(", "))];
        if any_of(&[Delay, Duplicate, Outage, Block, Pause]) {
            words.push(("max_delay", super::words::ticks(self.max_delay)));
        }
        if any_of(&[Delay, Duplicate]) {
            words.push(("per_message", format!("up to {} of a kind", self.repeats())));
        }
        if any_of(&[Drop, Delay, Duplicate, Flip, Outage]) {
            words.push(("links", listed(names, &self.links)));
        }
        if any_of(&[Crash, Block, Pause, Stop]) {
            words.push(("cells", listed(names, &self.cells)));
        }
        words.extend(self.reliable_after.map(|tick| ("reliable_after", format!("tick {tick}"))));
        words.push((TURN_ORDER, format!("that of seed {seed}")));
        words
    }
}

fn sorted<T: Copy + Ord>(items: &[T]) -> Vec<T> {
    items.iter().copied().sorted().dedup().collect()
}

/// A name, or else the bare id.
fn word<I: Named>(names: &Names, id: I) -> String {
    names.name(I::KIND, id.number()).map_or_else(|| id.number().to_string(), str::to_owned)
}

fn listed<I: Named>(names: &Names, ids: &[I]) -> String {
    if ids.is_empty() { "all".to_owned() } else { ids.iter().map(|&id| word(names, id)).join(", ") }
}

fn choices<I: Named>(names: &Names, mut known: impl Iterator<Item = I>) -> String {
    let shown = known.by_ref().take(CHOICES_MAX).map(|id| word(names, id)).join(", ");
    let more = known.next().is_some();
    match shown {
        known if known.is_empty() => "this world has none".to_owned(),
        known if more => format!("this world has {known} and more"),
        known => format!("this world has {known}"),
    }
}
