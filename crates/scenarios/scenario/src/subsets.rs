//! What a rule decides with no faults, had only some of the events happened.
//!
//! A run takes a rule's own answer on the whole truth to be right, so it cannot tell a sound rule from
//! a lazy or an inverted one. These decisions can be held against a truth from elsewhere.

use itertools::{Either, Itertools};

use crate::delivery::Views;
use crate::event::{Event, Received};
use crate::model::ScenarioModel;
use crate::random::Stream;
use crate::rule::Rule;

/// Up to this many events, a rule is asked about every subset.
const EVENTS_MAX: usize = 16;
/// The same for a decider outside the process.
const OUTSIDE_EVENTS_MAX: usize = 9;
/// A sample looks at about this many events in all, but has at least `SAMPLE_MIN` subsets.
const SAMPLE_VISITS_MAX: usize = 4_000_000;
const SAMPLE_MIN: usize = 64;

/// The subsets of the events that bear on one rule. Make one with [`ScenarioModel::subsets`].
#[derive(Debug)]
pub struct Subsets<'a> {
    model: &'a ScenarioModel,
    rule: &'a Rule,
    events: Vec<Received<'a>>,
}

/// One subset, and what is chosen on it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Subset<'a> {
    /// Its events, each received the instant it happens.
    pub happened: Vec<Received<'a>>,
    /// Those that reach the rule's role in time, as they do with no faults.
    pub delivered: Vec<Received<'a>>,
    /// The option on `happened`, or why an outside decider gave none.
    pub on_happened: Result<&'a str, String>,
    /// The same on `delivered`.
    pub on_delivered: Result<&'a str, String>,
}

impl ScenarioModel {
    /// The subsets of the events before `rule` decides that either it or `matters` cares about.
    pub fn subsets<'a>(&'a self, rule: &'a Rule, matters: impl Fn(&Event) -> bool) -> Subsets<'a> {
        let before = self.scenario.truth_as_of(rule.at_ns);
        let events = before.filter(|got| self.reads(rule, got.event) || matters(got.event));
        Subsets { model: self, rule, events: events.collect() }
    }
}

impl Rule {
    /// What its own condition chooses on `known`.
    pub fn choice(&self, known: &[Received<'_>]) -> &str {
        self.option(self.holds(known.iter().copied().filter(|got| got.at_ns <= self.at_ns)))
    }
}

impl Subsets<'_> {
    /// How many events there are.
    pub fn events(&self) -> usize {
        self.events.len()
    }

    /// How many subsets are drawn, if there are too many to try them all.
    pub fn sample_size(&self) -> Option<usize> {
        let is_outside = self.model.outside_decider(self.rule).is_some();
        let most = if is_outside { OUTSIDE_EVENTS_MAX } else { EVENTS_MAX };
        (self.events() > most)
            .then(|| (SAMPLE_VISITS_MAX / self.events()).clamp(SAMPLE_MIN, 1 << most))
    }

    /// The first thing that `look` finds in every subset from the smallest up, or in a sample that
    /// follows from `seed` and starts with none of the events and all of them.
    pub fn find_map<T>(
        &self,
        seed: &str,
        mut look: impl FnMut(Subset<'_>) -> Option<T>,
    ) -> Option<T> {
        let (Self { model, rule, events }, count) = (self, self.events());
        let mut stream = Stream::new(seed, format_args!("subsets/{}", rule.id));
        let mut places = match self.sample_size() {
            None => Either::Left((0..count).powerset()),
            Some(size) => {
                let drawn = std::iter::repeat_with(|| draw(&mut stream, count));
                Either::Right([vec![], (0..count).collect()].into_iter().chain(drawn).take(size))
            }
        };
        let calm = Views::root(&model.scenario);
        let option = |known: &[Received<'_>]| {
            model.ask(rule, known.iter().copied()).map(|holds| rule.option(holds))
        };
        places.find_map(|places| {
            let happened: Vec<_> = places.into_iter().map(|place| events[place]).collect();
            let has_happened = |got: &Received<'_>| {
                happened.binary_search_by_key(&got.origin, |it| it.origin).is_ok()
            };
            let delivered: Vec<_> =
                calm.known(rule.view, rule.at_ns).filter(has_happened).collect();
            let (on_happened, on_delivered) = (option(&happened), option(&delivered));
            look(Subset { happened, delivered, on_happened, on_delivered })
        })
    }
}

/// Some of `0..count`, in order. Rules turn on a few events being there or missing, which an even
/// draw would hardly ever try, so each order of magnitude of those two numbers is as likely.
fn draw(stream: &mut Stream, count: usize) -> Vec<usize> {
    let magnitude = stream.below(count.ilog2().into());
    let few = 1 + stream.below(2 << magnitude) as usize;
    let size = if stream.below(2) == 0 { few } else { count - few };
    stream.sample((0..count).collect(), size).into_iter().sorted_unstable().collect()
}
