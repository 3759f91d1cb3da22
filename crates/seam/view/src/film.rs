//! A run as it can be drawn, whatever its model.

use crewlab_model::Moment;
use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use crate::colony::ColonyFilm;
use crate::habitat::HabitatFilm;
use crate::scenario::ScenarioFilm;

/// Everything that one run showed, within a [`Span`](crate::Span).
#[derive(Debug, Serialize)]
pub struct Film {
    /// One sentence for each fault.
    pub(crate) faults: Vec<String>,
    #[serde(flatten)]
    pub(crate) reel: Reel,
    #[serde(skip)]
    pub(crate) samples: u64,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Reel {
    Habitat(HabitatFilm),
    Scenario(ScenarioFilm),
    Colony(ColonyFilm),
}

/// The first thing that faults changed, apart from the messages that they struck.
#[derive(Debug, Serialize)]
pub(crate) struct Parting {
    pub(crate) at: u64,
    who: String,
    sentence: String,
}

impl Parting {
    /// `fault_free` and `faulty` each finish a sentence about `who`.
    pub(crate) fn new(at: u64, who: &str, fault_free: &str, faulty: &str) -> Self {
        let sentence = format!("{who} {faulty}. With no faults, it {fault_free}.");
        Self { at, who: who.to_owned(), sentence }
    }
}

impl Film {
    pub(crate) fn parts_from(&self, fault_free: &Self) -> Option<Parting> {
        match (&fault_free.reel, &self.reel) {
            (Reel::Habitat(one), Reel::Habitat(other)) => other.parts_from(one),
            (Reel::Scenario(one), Reel::Scenario(other)) => in_logs(&one.log, &other.log),
            (Reel::Colony(one), Reel::Colony(other)) => in_logs(&one.log, &other.log),
            _ => None,
        }
    }
}

fn in_logs(fault_free: &[Moment], faulty: &[Moment]) -> Option<Parting> {
    let faulty = faulty.iter().filter(|moment| moment.event != "fault").sorted();
    let mut merged = fault_free.iter().sorted().merge_join_by(faulty, Ord::cmp);
    let lone = merged.find(|pair| !pair.is_both())?;
    let (when, Moment { at, who, detail, .. }) = match lone {
        EitherOrBoth::Right(moment) => ("with the faults", moment),
        EitherOrBoth::Left(moment) | EitherOrBoth::Both(moment, _) => ("with no faults", moment),
    };
    Some(Parting { at: *at, who: who.clone(), sentence: format!("only {when}, {who} {detail}.") })
}
