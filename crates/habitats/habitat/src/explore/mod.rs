//! Breaking or proving a habitat within [`Bounds`].

mod bounds;
mod fired;
mod forever;
mod menu;
mod milder;
mod parts;
mod steps;
mod stored;
mod words;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use crewlab_experiment::{Fault, FaultKind};
use crewlab_explore::{Conclusion, Exploration, Explorer, Limits, MaxFaults, Method, Tolerance};
use crewlab_source::Diagnostic;

pub use self::bounds::Bounds;
pub(crate) use self::bounds::{ANY_ORDER, TURN_ORDER};
use self::fired::Fired;
#[cfg(feature = "family")]
pub(crate) use self::forever::{EXTEND_TO, TICKS, TO_LAST_TICK};
use self::menu::Menu;
use self::steps::Peak;
use crate::{Error, Habitat};

impl Habitat {
    /// Proves that every schedule within `bounds` passes, or finds shortest ones that do not. A
    /// tolerance is met if the result's [`outcome`](Exploration::outcome) is a pass.
    ///
    /// # Errors
    /// When the bounds do not fit the world. A budget that runs out gives an undecided result.
    pub fn prove(&self, bounds: &Bounds, limits: &Limits) -> Result<Exploration<Fault>, Error> {
        let bounded = self.within(bounds)?;
        Ok(bounded.search(&bounded.explorer().limits(limits.clone()))?)
    }

    /// This habitat as a model whose faults are those within `bounds`, for any kind of search.
    ///
    /// # Errors
    /// When the bounds do not fit the world.
    pub fn within(&self, bounds: &Bounds) -> Result<Bounded, Error> {
        let experiment = self.experiment();
        let bounds = bounds.checked(experiment, self.names())?;
        let (is_roomy, fired) = (bounds.leave_room(experiment), Fired::new(experiment));
        Ok(Bounded::new(self.clone(), bounds, is_roomy, Arc::new(fired)))
    }
}

/// A [`Habitat`] with [`Bounds`] on its faults: a [`Stepwise`](crewlab_model::Stepwise) model.
#[derive(Debug)]
pub struct Bounded {
    habitat: Habitat,
    menu: Menu,
    /// Whether the queue can never fill.
    is_roomy: bool,
    state_bytes: usize,
    /// This and the rest are what its runs have shown.
    fired: Arc<Fired>,
    peak: Peak,
    /// The first tick with too many orders to try, or else the greatest number.
    crowded_at: AtomicU32,
    is_starved: AtomicBool,
    executions: AtomicU64,
}

impl Bounded {
    fn new(habitat: Habitat, bounds: Bounds, is_roomy: bool, fired: Arc<Fired>) -> Self {
        Self {
            menu: Menu::new(habitat.experiment(), bounds),
            is_roomy,
            state_bytes: steps::state_bytes(&habitat),
            fired,
            peak: Peak::default(),
            crowded_at: AtomicU32::new(u32::MAX),
            is_starved: AtomicBool::new(false),
            executions: AtomicU64::new(0),
            habitat,
        }
    }

    /// Covers the space of `explorer`, which is [this model's](Self::explorer), and
    /// [annotates](Self::annotate) the result. Parts that cannot interact are searched apart.
    ///
    /// # Errors
    /// Those of [`Explorer::merge_states`].
    pub fn search(
        &self,
        explorer: &Explorer<'_, Self>,
    ) -> Result<Exploration<Fault>, crewlab_explore::Error> {
        let bounded =
            |part| Self::new(part, self.menu.bounds.clone(), self.is_roomy, self.fired.clone());
        let parts: Vec<Self> = self.habitat.parts().into_iter().map(bounded).collect();
        let capacity = self.habitat.experiment().queue_capacity as usize;
        let fit =
            || self.is_roomy || parts.iter().map(|part| part.peak.get()).sum::<usize>() < capacity;
        Ok(self.annotate(explorer.merge_parts(&parts, fit)?))
    }

    /// How often searches of this model have started a run from tick 0.
    pub fn executions(&self) -> u64 {
        self.executions.load(Relaxed)
    }

    fn count_execution(&self) {
        self.executions.fetch_add(1, Relaxed);
    }

    /// A search of the whole space, which states its bounds and takes faults of one kind on one
    /// link, cell or edge for one cause.
    pub fn explorer(&self) -> Explorer<'_, Self> {
        let (bounds, names) = (&self.menu.bounds, self.habitat.names());
        let explorer = Explorer::new(self)
            .max_faults(bounds.max_faults)
            .cause(|fault| words::cause(names, fault));
        (bounds.in_words(self.habitat.experiment().seed, names).into_iter())
            .fold(explorer, |explorer, (name, bound)| explorer.bound(name, bound))
    }

    /// Adds to a search of this model each fault in words, that it tried every order if it did and, if
    /// it covered its space and found no failure, the rules that never fired.
    pub fn annotate(&self, mut found: Exploration<Fault>) -> Exploration<Fault> {
        found.narrate(|fault| self.habitat.describe(fault));
        let is_of_states = matches!(found.method, Method::Merged | Method::Reached);
        if is_of_states && self.menu.bounds.any_order {
            found.space.bounds.insert(TURN_ORDER.to_owned(), ANY_ORDER.to_owned());
        }
        if is_of_states
            && found.covered == Some(found.space.max_faults)
            && found.result != Conclusion::Broken
        {
            found.unused = self.fired.never(self.habitat.experiment(), self.habitat.names());
        }
        found
    }

    /// For each kind within bounds, the most faults of it alone that never fail one of `verdicts`
    /// (or any, if none is named). Each kind is searched past `max_faults`, for as far as `limits`
    /// allow, so give them a budget of [`steps`](Limits::steps).
    ///
    /// # Errors
    /// If a verdict is unknown.
    pub fn tolerance(&self, verdicts: &[String], limits: &Limits) -> Result<Vec<Tolerance>, Error> {
        let bounds = &self.menu.bounds;
        let of_kind = |&kind: &FaultKind| {
            let alone = self.habitat.within(&Bounds {
                kinds: vec![kind],
                max_faults: MaxFaults::Any,
                per_message: Some(bounds.repeats()),
                ..bounds.clone()
            })?;
            let explorer = alone.explorer().verdicts(verdicts).counterexamples(1);
            Ok(alone.search(&explorer.limits(limits.clone()))?.tolerance_of(kind.word()))
        };
        bounds.kinds.iter().map(of_kind).collect()
    }
}

impl Habitat {
    /// `fault` as a sentence, with this world's names.
    pub fn describe(&self, fault: &Fault) -> String {
        words::sentence(self.experiment(), self.names(), fault)
    }
}

impl From<crewlab_explore::Error> for Error {
    fn from(error: crewlab_explore::Error) -> Self {
        Diagnostic::error(error.code(), error.to_string()).into()
    }
}
