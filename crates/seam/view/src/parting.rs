//! Where two runs of one model first differ.

use crewlab_model::Moment;
use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

/// The first thing that goes differently under another schedule, apart from the faults themselves.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Parting {
    /// When.
    pub at: u64,
    who: String,
    /// Each finishes a sentence about `who`. With none, that does not happen then in that run.
    own: Option<String>,
    other: Option<String>,
}

impl Parting {
    /// `own` and `other` each finish a sentence about `who`, for one of the runs.
    pub fn new(at: u64, who: &str, own: &str, other: &str) -> Self {
        Self { at, who: who.to_owned(), own: Some(own.to_owned()), other: Some(other.to_owned()) }
    }

    /// The first moment that only one of two timelines has, other than a `fault`. Within an instant
    /// their order does not count.
    pub fn of_timelines<I: Iterator<Item = Moment>>(own: I, other: I) -> Option<Self> {
        let mut merged = in_order(own).merge_join_by(in_order(other), Ord::cmp);
        let (is_own, Moment { at, who, detail, .. }) = match merged.find(|it| !it.is_both())? {
            EitherOrBoth::Left(moment) => (true, moment),
            EitherOrBoth::Right(moment) | EitherOrBoth::Both(moment, _) => (false, moment),
        };
        let (own, other) = if is_own { (Some(detail), None) } else { (None, Some(detail)) };
        Some(Self { at, who, own, other })
    }
}

fn in_order(timeline: impl Iterator<Item = Moment>) -> impl Iterator<Item = Moment> {
    let instants = timeline.filter(|moment| moment.event != "fault").peekable().batching(|rest| {
        let at = rest.peek()?.at;
        Some(rest.peeking_take_while(|moment| moment.at == at).sorted())
    });
    instants.flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_one_run_lacks_parts_them() {
        let parting = |own: &[(u64, &str)], other: &[(u64, &str)]| {
            let moment = |&(at, event): &(u64, &str)| Moment::new(at, "ada", event, event);
            let [own, other] = [own, other].map(|all| all.iter().map(moment).collect_vec());
            Parting::of_timelines(own.into_iter(), other.into_iter()).map(|it| (it.at, it.other))
        };
        assert_eq!(parting(&[(1, "b"), (1, "a"), (2, "fault")], &[(1, "a"), (1, "b")]), None);
        assert_eq!(parting(&[(5, "hears")], &[(2, "hears")]), Some((2, Some("hears".into()))));
    }
}
