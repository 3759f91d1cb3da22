//! Where two runs part, and what follows from it.

use std::collections::BTreeMap;

use crewlab_model::{Moment, Outcome};
use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use crate::{Error, Progress, Result, RunSoFar};

/// Compares two runs of one kind of model, keeping the first `moments_max` differing moments.
///
/// # Errors
/// When they are of different kinds.
pub fn diff(a: &RunSoFar, b: &RunSoFar, moments_max: usize) -> Result<Diff> {
    let (kind_a, kind_b) = (a.subject.kind(), b.subject.kind());
    if kind_a != kind_b {
        let message = format!("a {kind_a} and a {kind_b} have no events in common");
        return Err(Error::usage(message, "compare two runs of one kind"));
    }
    // Putting a run into words costs many times more than making it, and one receipt is one run.
    let timelines = match (&a.progress, &b.progress) {
        (Progress::Over(a), Progress::Over(b)) if a.receipt.digest() == b.receipt.digest() => None,
        _ => Some((a.subject.timeline(&a.schedule)?, b.subject.timeline(&b.schedule)?)),
    };
    let mut differing = timelines.into_iter().flat_map(|(a, b)| differing(a, b)).peekable();
    let parts_at = differing.peek().map(|(_, moment)| moment.at);
    let moments = differing.by_ref().take(moments_max).collect();
    let verdicts = changes(&outcomes(a), &outcomes(b));
    let costs = changes(&a.report().costs, &b.report().costs);
    Ok(Diff {
        differs: parts_at.is_some() || !verdicts.is_empty() || !costs.is_empty(),
        parts_at,
        moments,
        moments_left_out: differing.count(),
        verdicts,
        costs,
        causal: a.subject.contrast(&a.schedule, (&*b.subject, &b.schedule))?,
    })
}

fn outcomes(run: &RunSoFar) -> Vec<(String, Outcome)> {
    run.report().verdicts.iter().map(|verdict| (verdict.id.clone(), verdict.result)).collect()
}

/// How two runs differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Whether they differ in any moment, verdict or cost.
    pub differs: bool,
    /// The first instant at which their timelines differ.
    pub parts_at: Option<u64>,
    /// The earliest moments that only one of them has.
    pub moments: Vec<(Side, Moment)>,
    /// How many more such moments there are.
    pub moments_left_out: usize,
    /// The verdicts whose results differ.
    pub verdicts: Vec<Change<Outcome>>,
    /// The costs that differ.
    pub costs: Vec<Change<u64>>,
    /// What the model itself says of the difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub causal: Option<serde_json::Value>,
}

/// One of the two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The first.
    A,
    /// The second.
    B,
}

/// A named value that differs. It is `None` in a run that lacks it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change<T> {
    /// The verdict's id or the cost's name.
    pub name: String,
    /// In the first run.
    pub a: Option<T>,
    /// In the second run.
    pub b: Option<T>,
}

fn changes<T: Copy + PartialEq>(a: &[(String, T)], b: &[(String, T)]) -> Vec<Change<T>> {
    let by_name = |list: &[(String, T)]| list.iter().cloned().sorted_by(|x, y| x.0.cmp(&y.0));
    by_name(a)
        .merge_join_by(by_name(b), |x, y| x.0.cmp(&y.0))
        .map(|pair| match pair {
            EitherOrBoth::Both((name, a), (_, b)) => Change { name, a: Some(a), b: Some(b) },
            EitherOrBoth::Left((name, a)) => Change { name, a: Some(a), b: None },
            EitherOrBoth::Right((name, b)) => Change { name, a: None, b: Some(b) },
        })
        .filter(|change| change.a != change.b)
        .collect()
}

/// The moments that only one timeline has. Order within one instant is no difference.
pub(crate) fn differing(
    a: impl Iterator<Item = Moment>,
    b: impl Iterator<Item = Moment>,
) -> impl Iterator<Item = (Side, Moment)> {
    let instants = by_instant(a).merge_join_by(by_instant(b), |a, b| a[0].at.cmp(&b[0].at));
    let unequal = instants.map(EitherOrBoth::or_default).filter(|(a, b)| a != b);
    unequal.flat_map(|(a, b)| [only(Side::A, &a, &b), only(Side::B, &b, &a)].into_iter().flatten())
}

/// The moments of `own` that `other` lacks, in the order of their run.
fn only(side: Side, own: &[Moment], other: &[Moment]) -> Vec<(Side, Moment)> {
    let mut spare = BTreeMap::<&Moment, isize>::new();
    other.iter().for_each(|moment| *spare.entry(moment).or_default() += 1);
    let unmatched = own.iter().filter(|&moment| {
        let left = spare.entry(moment).or_default();
        *left -= 1;
        *left < 0
    });
    unmatched.map(|moment| (side, moment.clone())).collect()
}

fn by_instant(timeline: impl Iterator<Item = Moment>) -> impl Iterator<Item = Vec<Moment>> {
    timeline.peekable().batching(|timeline| {
        let at = timeline.peek()?.at;
        Some(timeline.peeking_take_while(|moment| moment.at == at).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_a_difference_but_order_within_an_instant_is_not() {
        let timeline = |moments: &[(u64, &str)]| {
            moments.iter().map(|&(at, who)| Moment::new(at, who, "", "")).collect_vec()
        };
        let a = timeline(&[(1, "x"), (1, "y"), (2, "x"), (3, "z")]);
        let b = timeline(&[(1, "y"), (1, "x"), (2, "x"), (2, "x")]);
        let found = differing(a.into_iter(), b.into_iter())
            .map(|(side, moment)| (side, moment.at))
            .collect_vec();
        assert_eq!(found, [(Side::B, 2), (Side::A, 3)]);
    }
}
