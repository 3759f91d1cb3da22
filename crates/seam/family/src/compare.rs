//! What some faults change, beside the run without them.

use crewlab_model::Moment;
use itertools::{EitherOrBoth, Itertools};

use crate::diff::{Side, differing};
use crate::{Result, Run, Schedule, Subject};

/// What some faults change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The first changes, in order of time.
    pub shifts: Vec<Shift>,
    /// Whether there are more.
    pub has_more: bool,
    /// Whether they are of highlights, so that one with no time in a run never happened in it. If
    /// the faults change no highlight, they are the moments at which the two runs part.
    pub is_of_highlights: bool,
}

/// Something that happened, and when it did in each run. It is missing from at most one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shift {
    /// What happened, as a sentence.
    pub what: String,
    /// When, with no faults.
    pub fault_free: Option<u64>,
    /// When, with them.
    pub faulty: Option<u64>,
}

/// The highlights that `faults` move, add or remove, or else how the run parts from `fault_free`,
/// which is the run with none.
///
/// # Errors
/// When the faults do not fit.
pub fn compare(
    subject: &dyn Subject,
    faults: &Schedule,
    fault_free: &Run,
    shifts_max: usize,
) -> Result<Comparison> {
    let mut shifts = paired(&fault_free.highlights, &subject.run(faults)?.highlights);
    shifts.retain(|shift| shift.fault_free != shift.faulty);
    let is_of_highlights = !shifts.is_empty();
    if !is_of_highlights {
        let shift = |(side, moment): (Side, Moment)| Shift {
            what: moment.sentence(),
            fault_free: (side == Side::A).then_some(moment.at),
            faulty: (side == Side::B).then_some(moment.at),
        };
        let moments = differing(subject.timeline(&Schedule::none())?, subject.timeline(faults)?);
        shifts = moments.take(shifts_max.saturating_add(1)).map(shift).collect();
    }
    let has_more = shifts.len() > shifts_max;
    shifts.truncate(shifts_max);
    Ok(Comparison { shifts, has_more, is_of_highlights })
}

/// The moments of two runs, paired by their sentences, in order of time.
fn paired(fault_free: &[Moment], faulty: &[Moment]) -> Vec<Shift> {
    let by_sentence = |moments: &[Moment]| {
        let told = |(place, moment): (usize, &Moment)| (moment.sentence(), (moment.at, place));
        moments.iter().enumerate().map(told).sorted()
    };
    let shift = |pair: EitherOrBoth<(String, (u64, usize))>| {
        let (fault_free, faulty) =
            pair.as_ref().map_any(|one| one.1.0, |other| other.1.0).left_and_right();
        let (what, order) = pair.reduce(|one, _| one);
        (order, Shift { what, fault_free, faulty })
    };
    by_sentence(fault_free)
        .merge_join_by(by_sentence(faulty), |one, other| one.0.cmp(&other.0))
        .map(shift)
        .sorted_by_key(|(order, _)| *order)
        .map(|(_, shift)| shift)
        .collect()
}
