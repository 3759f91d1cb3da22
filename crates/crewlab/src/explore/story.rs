//! A faulty run told beside the run with no faults.

use crewlab_model::Moment;
use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use crate::diff::{Side, differing};
use crate::{Result, Run, Schedule, Subject};

/// Something that happened, and when it did in each run. It is missing from at most one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Beat {
    /// What happened, as a sentence.
    pub what: String,
    /// When, with no faults.
    pub fault_free: Option<u64>,
    /// When, with them.
    pub faulty: Option<u64>,
}

impl Run {
    /// Its highlights paired with those of `fault_free`, in order of time.
    fn beside(&self, fault_free: &Run) -> Vec<Beat> {
        let by_sentence = |moments: &[Moment]| {
            let told = |(place, moment): (usize, &Moment)| {
                (format!("{} {}", moment.who, moment.detail), (moment.at, place))
            };
            moments.iter().enumerate().map(told).sorted()
        };
        let beat = |pair: EitherOrBoth<(String, (u64, usize))>| {
            let (fault_free, faulty) =
                pair.as_ref().map_any(|one| one.1.0, |other| other.1.0).left_and_right();
            let (what, order) = pair.reduce(|one, _| one);
            (order, Beat { what, fault_free, faulty })
        };
        by_sentence(&fault_free.highlights)
            .merge_join_by(by_sentence(&self.highlights), |one, other| one.0.cmp(&other.0))
            .map(beat)
            .sorted_by_key(|(order, _)| *order)
            .map(|(_, beat)| beat)
            .collect()
    }
}

/// What some faults change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Story {
    /// The first changes, in order of time.
    pub beats: Vec<Beat>,
    /// Whether there are more.
    pub has_more: bool,
    /// Whether the beats are highlights, so that one with no time in a run never happened in it. If
    /// the faults change no highlight, they are the moments at which the two runs part.
    pub is_of_highlights: bool,
}

impl Subject {
    /// The highlights that `faults` move, add or remove, or else how the run parts from `fault_free`,
    /// which is its run with none.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn story(&self, faults: &Schedule, fault_free: &Run, beats_max: usize) -> Result<Story> {
        let mut beats = self.run(faults)?.beside(fault_free);
        beats.retain(|beat| beat.fault_free != beat.faulty);
        let is_of_highlights = !beats.is_empty();
        if !is_of_highlights {
            beats = self.parting(faults, beats_max.saturating_add(1))?;
        }
        let has_more = beats.len() > beats_max;
        beats.truncate(beats_max);
        Ok(Story { beats, has_more, is_of_highlights })
    }

    /// The first moments that only the run under `faults`, or only the run with none, has.
    fn parting(&self, faults: &Schedule, beats_max: usize) -> Result<Vec<Beat>> {
        let beat = |(side, moment): (Side, Moment)| Beat {
            what: format!("{} {}", moment.who, moment.detail),
            fault_free: (side == Side::A).then_some(moment.at),
            faulty: (side == Side::B).then_some(moment.at),
        };
        let moments = differing(self.timeline(&Schedule::none())?, self.timeline(faults)?);
        Ok(moments.take(beats_max).map(beat).collect())
    }
}
