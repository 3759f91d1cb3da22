//! Breaking or proving a habitat within [`Bounds`].

mod bounds;
mod fired;
mod menu;
mod milder;
mod steps;
mod stored;
mod words;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crewlab_experiment::{Fault, FaultKind};
use crewlab_explore::{Conclusion, Exploration, Explorer, Limits, MaxFaults, Method, Tolerance};
use crewlab_source::Diagnostic;

pub use self::bounds::Bounds;
use self::fired::Fired;
use self::menu::Menu;
use crate::{Error, Habitat};

impl Habitat {
    /// Proves that every schedule within `bounds` passes, or finds shortest ones that do not. A
    /// tolerance is met if the result's [`outcome`](Exploration::outcome) is a pass.
    ///
    /// # Errors
    /// When the bounds do not fit the world. A budget that runs out gives an undecided result.
    pub fn prove(&self, bounds: &Bounds, limits: &Limits) -> Result<Exploration<Fault>, Error> {
        let bounded = self.within(bounds)?;
        let found = bounded.explorer().limits(limits.clone()).merge_states()?;
        Ok(bounded.annotate(found))
    }

    /// This habitat as a model whose faults are those within `bounds`, for any kind of search.
    ///
    /// # Errors
    /// When the bounds do not fit the world.
    pub fn within(&self, bounds: &Bounds) -> Result<Bounded, Error> {
        let experiment = self.experiment();
        Ok(Bounded {
            menu: Menu::new(experiment, bounds.checked(experiment, self.names())?),
            fired: Fired::new(experiment),
            state_bytes: steps::state_bytes(self),
            habitat: self.clone(),
            executions: AtomicU64::new(0),
        })
    }
}

/// A [`Habitat`] with [`Bounds`] on its faults: a [`Stepwise`](crewlab_model::Stepwise) model.
#[derive(Debug)]
pub struct Bounded {
    habitat: Habitat,
    menu: Menu,
    fired: Fired,
    state_bytes: usize,
    executions: AtomicU64,
}

impl Bounded {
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
        (bounds.in_words(names).into_iter())
            .fold(explorer, |explorer, (name, bound)| explorer.bound(name, bound))
    }

    /// Adds to a search of this model each fault in words and, if it covered its space and found no
    /// failure, the rules that never fired.
    pub fn annotate(&self, mut found: Exploration<Fault>) -> Exploration<Fault> {
        found.narrate(|fault| self.habitat.describe(fault));
        if found.method == Method::Merged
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
            Ok(explorer.limits(limits.clone()).merge_states()?.tolerance_of(kind.word()))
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
