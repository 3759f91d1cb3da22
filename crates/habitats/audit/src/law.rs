//! The twelve laws, and the report of one being broken.

use std::fmt;

use crewlab_experiment::Tick;
use crewlab_source::{Diagnose, Diagnostic};

/// A kind of thing that holds of every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Law {
    /// Ticks count up from 0 to the horizon, and only the last can be incomplete.
    Frames,
    /// Work only grows, and stays within the fuel of the run and of each activation.
    Work,
    /// The things in a state are those declared and those born.
    Identity,
    /// A cell moves only by its own unobstructed step.
    Space,
    /// Each spark is in one place, unchanged, and got there by a legal action.
    Sparks,
    /// A beacon's charge follows from its deliveries and its drains.
    Beacons,
    /// The declared events happen in order, and nothing else throws a switch.
    Events,
    /// Each signal is sent, settled and expired as the links, the queue and the faults dictate.
    Signals,
    /// Each cell acts once a tick, in the seeded order, by one of its own rules.
    Activations,
    /// Headings, memory and evidence are what the logged actions make them.
    Effects,
    /// Each token is in one place, and a child is copied, wired, edited and born as the log says.
    Material,
    /// A run's totals, status and outcome follow from its ticks.
    Summary,
}

impl fmt::Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The first thing in a trace that no run could have done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("tick {tick} breaks the law of {law}: {detail}")]
#[non_exhaustive]
pub struct Violation {
    /// Which law.
    pub law: Law,
    /// When.
    pub tick: Tick,
    /// What was claimed, and what had to be so. The wording may change between releases.
    pub detail: String,
}

impl Diagnose for Violation {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let hint = "no run gives this trace; run the experiment again to get a true one";
        vec![Diagnostic::error("law_broken", self.to_string()).with_hint(hint)]
    }
}

/// A violation before it is given its tick. Boxed, so that the usual answer fits in a register.
pub(crate) struct Breach(Box<(Law, String)>);

pub(crate) type Checked<T = ()> = Result<T, Breach>;

impl Breach {
    #[cold]
    pub(crate) fn new(law: Law, detail: fmt::Arguments<'_>) -> Self {
        Self(Box::new((law, detail.to_string())))
    }

    pub(crate) fn at(self, tick: Tick) -> Violation {
        let (law, detail) = *self.0;
        Violation { law, tick, detail }
    }
}

/// Returns a breach of the law unless the condition holds.
macro_rules! require {
    ($law:expr, $holds:expr, $($detail:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::law::Breach::new($law, format_args!($($detail)+)));
        }
    };
}
pub(crate) use require;

/// Requires a claimed value to be the lawful one.
#[inline]
pub(crate) fn same<T: PartialEq + fmt::Debug>(
    law: Law,
    what: impl fmt::Display,
    claimed: T,
    lawful: T,
) -> Checked {
    require!(law, claimed == lawful, "{what} is {claimed:?}, but must be {lawful:?}");
    Ok(())
}

/// Requires a claimed list to be the lawful one, and names only the first item that is not.
pub(crate) fn same_list<T: PartialEq + fmt::Debug>(
    law: Law,
    what: impl fmt::Display,
    claimed: impl IntoIterator<Item = T>,
    lawful: impl IntoIterator<Item = T>,
) -> Checked {
    let (mut claimed, mut lawful) = (claimed.into_iter(), lawful.into_iter());
    for place in 0_usize.. {
        match (claimed.next(), lawful.next()) {
            (Some(claimed), Some(lawful)) => {
                same(law, format_args!("item {place} of {what}"), claimed, lawful)?;
            }
            (Some(surplus), None) => {
                return Err(Breach::new(law, format_args!("{surplus:?} is surplus in {what}")));
            }
            (None, Some(missing)) => {
                return Err(Breach::new(law, format_args!("{missing:?} is missing from {what}")));
            }
            (None, None) => break,
        }
    }
    Ok(())
}
