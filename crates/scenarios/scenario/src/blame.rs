//! Which events made a decision wrong.

use std::collections::BTreeMap;
use std::fmt;

use crate::delivery::Views;
use crate::duration::show_duration;
use crate::event::{Event, Received};
use crate::run::Decision;

/// Clearing a suspect takes one more decision, so past this many they are all named.
const SUSPECTS_MAX: usize = 256;

/// An event whose delivery helped to make a decision wrong. It displays as a short clause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blame<'a> {
    /// The true event.
    pub event: &'a Event,
    what: String,
}

/// The copies of one event that are known when all goes well, and in this run.
type Copies<'a> = [Vec<Received<'a>>; 2];

impl<'a> Decision<'a> {
    /// The events whose delivery made this decision wrong; none if it is right.
    ///
    /// The decision is set beside a right one: that of the run with no faults or, if that is wrong
    /// too, the truth. Each event that reached it differently is put right in turn, and is cleared
    /// if the decision stays wrong.
    pub fn blame(&self) -> Vec<Blame<'a>> {
        if !self.is_wrong() {
            return Vec::new();
        }
        let (model, scenario, rule) = (self.run.model, self.run.scenario(), self.rule());
        let root = Views::root(scenario);
        let right: Vec<Received<'_>> = match model.root_answer(self.index) == self.true_answer() {
            true => root.known(rule.view, rule.at_ns).collect(),
            false => scenario.truth_as_of(rule.at_ns).collect(),
        };
        let mut copies: BTreeMap<usize, Copies<'_>> = BTreeMap::new();
        for (side, got) in
            right.into_iter().map(|got| (0, got)).chain(self.known().map(|got| (1, got)))
        {
            copies.entry(got.origin).or_default()[side].push(got);
        }
        copies.retain(|_, both| both.iter().flatten().any(|got| model.reads(rule, got.event)));
        let mut suspects: Vec<usize> = copies
            .iter()
            .filter(|(_, both)| self.differ(both))
            .map(|(origin, _)| *origin)
            .collect();
        let to_try = if suspects.len() <= SUSPECTS_MAX { suspects.clone() } else { Vec::new() };
        for origin in to_try {
            let others: Vec<usize> =
                suspects.iter().copied().filter(|&one| one != origin).collect();
            if !others.is_empty() && self.stays_wrong(&copies, &others) {
                suspects = others;
            }
        }
        let blame = |origin: usize| Blame {
            event: &scenario.truth[origin],
            what: self.describe(origin, &copies[&origin][1]),
        };
        suspects.into_iter().map(blame).collect()
    }

    /// A condition cannot tell two times apart unless it has `last`, or one of its cuts lies between them.
    fn differ(&self, [right, got]: &Copies<'_>) -> bool {
        if self.run.model.outside_decider(self.rule()).is_some() || self.rule().sees_order() {
            return right != got;
        }
        let cuts = self.rule().cuts();
        let stretch = |got: &Received<'_>| cuts.partition_point(|&cut| cut <= got.at_ns);
        let alike =
            |(a, b): (&Received<'_>, &Received<'_>)| a.event == b.event && stretch(a) == stretch(b);
        right.len() != got.len() || !right.iter().zip(got).all(alike)
    }

    /// Whether the decision is as wrong with only the events `kept` as they were in this run.
    fn stays_wrong(&self, copies: &BTreeMap<usize, Copies<'_>>, kept: &[usize]) -> bool {
        let side = |origin| usize::from(kept.binary_search(origin).is_ok());
        let mut known: Vec<Received<'_>> =
            copies.iter().flat_map(|(origin, both)| &both[side(origin)]).copied().collect();
        known.sort_by_key(|got| (got.at_ns, got.event.rank()));
        self.run.model.ask(self.rule(), known.into_iter()) == *self.answer()
    }

    fn describe(&self, origin: usize, known: &[Received<'_>]) -> String {
        let (scenario, rule) = (self.run.scenario(), self.rule());
        match known {
            [] if !scenario.roles[rule.view].may_see(&scenario.truth[origin]) => {
                format!("is hidden from {}", rule.role)
            }
            [] => match self.run.views.view(rule.view).find(|got| got.origin == origin) {
                Some(late) => format!("came too late, at {}", show_duration(late.at_ns)),
                None => "never came".into(),
            },
            _ if known.iter().any(|got| got.event.is_corrupted()) => "came corrupted".into(),
            [once] => format!("came at {}", show_duration(once.at_ns)),
            copies => format!("came {} times", copies.len()),
        }
    }
}

impl fmt::Display for Blame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.event.id, self.what)
    }
}
